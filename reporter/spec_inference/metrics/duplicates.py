"""Detection of metrics that are nearly a linear function of another, and would count twice in the analysis."""

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.correlation import compute_pearson

_DUPLICATE_CORRELATION = 0.97
# One extreme athlete can make any two metrics correlate, but not their ranks.
_DUPLICATE_RANK_CORRELATION = 0.85
# Among fewer athletes than _MIN_CORRELATED_ATHLETES, only an exact copy is beyond chance.
_EXACT_CORRELATION = 0.9999
_MIN_CORRELATED_ATHLETES = 10
_MIN_ATHLETES = 5
_SAMPLE_ATHLETES = 1000


def find_near_duplicates(results: pd.DataFrame) -> pd.DataFrame:
    """Return metric × metric correlations where the row's metric can be replaced by the column's, else NaN."""
    sample = results.iloc[:: max(1, len(results) // _SAMPLE_ATHLETES)]
    correlations, rank_correlations = _correlate_columns(sample), _correlate_columns(sample.rank())
    is_observed = sample.notna().to_numpy(np.float32)
    pair_counts = is_observed.T @ is_observed
    thresholds = np.where(pair_counts >= _MIN_CORRELATED_ATHLETES, _DUPLICATE_CORRELATION, _EXACT_CORRELATION)
    # Dropping a metric must not lose the athletes who have only that one.
    is_covered = pair_counts >= np.maximum(_MIN_ATHLETES, 0.9 * np.diag(pair_counts)[:, None])
    is_duplicate = (np.abs(correlations) >= thresholds) & (np.abs(rank_correlations) > _DUPLICATE_RANK_CORRELATION)
    np.fill_diagonal(is_duplicate, False)
    return pd.DataFrame(np.where(is_duplicate & is_covered, correlations, np.nan), results.columns, results.columns)


def _correlate_columns(frame: pd.DataFrame) -> Array:
    return compute_pearson(((frame - frame.mean()) / frame.std()).to_numpy())
