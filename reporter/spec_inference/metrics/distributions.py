"""Tests on the distribution of results: strong skew, and the ordinal scale of questionnaire items."""

import numpy as np
import pandas as pd

from reporter._typing import Array

_MIN_SKEW_SAMPLE = 15
_STRONG_SKEWNESS = 1.0
_MIN_LOG_LIKELIHOOD_RATIO = 4.0
_MIN_ITEMS = 3
_MAX_ITEM_SCORE = 10


def is_strongly_skewed(values: Array) -> bool:
    """Return whether `values` are positive, right-skewed beyond one outlier, and clearly nearer to log-normal."""
    values = np.sort(values[np.isfinite(values)])
    if len(values) < _MIN_SKEW_SAMPLE or values[0] <= 0 or len(np.unique(values)) <= _MAX_ITEM_SCORE:
        return False
    logarithms = np.log(values)
    log_likelihood_ratio = len(values) * (np.log(values.std() / logarithms.std()) - logarithms.mean())
    skewness = _compute_skewness(values)
    return bool(
        skewness > _STRONG_SKEWNESS
        and _compute_skewness(values[:-1]) > _STRONG_SKEWNESS / 2
        and abs(_compute_skewness(logarithms)) < 0.6 * skewness
        and log_likelihood_ratio > _MIN_LOG_LIKELIHOOD_RATIO
    )


def is_questionnaire(results: pd.DataFrame) -> bool:
    """Return whether every column of `results` holds whole scores on what is evidently one short scale."""
    lowest, highest = results.min(), results.max()
    if results.shape[1] < _MIN_ITEMS or lowest.min() < -_MAX_ITEM_SCORE / 2 or (results % 1 > 0).any(axis=None):
        return False
    # Counts such as goals and cards are small whole numbers too, but share no upper bound and begin at zero.
    has_common_bound = (highest == highest.max()).mean() >= 0.7 or (lowest.min() >= 1 and highest.max() <= 7)
    return bool(highest.max() - min(lowest.min(), 0) <= _MAX_ITEM_SCORE and has_common_bound)


def _compute_skewness(values: Array) -> float:
    return float(np.mean(((values - values.mean()) / values.std()) ** 3))
