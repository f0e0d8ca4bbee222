"""The input of every multivariate statistic."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.linalg import safe_divide
from reporter.stats.rng import sort_axes

type Estimator = Literal["pearson", "spearman", "polychoric"]

MIN_RESULTS = 3


@dataclass(frozen=True)
class Sample:
    """Athlete × metric `values`, with NaN where a result is missing.

    `estimator` names the correlation coefficient. `removed_df` is the number of regressors, besides the mean, whose
    effect has been removed from `values`. `unadjusted` then holds the values before that, and `strata` each athlete's
    group among those removed.
    """

    values: pd.DataFrame
    estimator: Estimator = field(default="pearson", kw_only=True)
    removed_df: int = field(default=0, kw_only=True)
    unadjusted: pd.DataFrame | None = field(default=None, kw_only=True)
    strata: pd.Series | None = field(default=None, kw_only=True)

    @cached_property
    def missing_count(self) -> int:
        return int(np.isnan(self.values.to_numpy()).sum())

    @cached_property
    def standardised_values(self) -> pd.DataFrame:
        """Z-scores, sorted by athlete and by metric."""
        return _standardise_frame(self.values)

    @cached_property
    def unadjusted_values(self) -> pd.DataFrame:
        """`standardised_values` as they were before any adjustment."""
        return self.standardised_values if self.unadjusted is None else _standardise_frame(self.unadjusted)

    @cached_property
    def equalised_values(self) -> pd.DataFrame:
        """`standardised_values` with the same variance in each stratum, for tests of significance.

        Where one group varies more than another, correlations of pooled residuals vary more than such tests assume.
        """
        values = self.standardised_values
        if self.strata is None:
            return values
        squares = (values**2).groupby(self.strata)
        variances = safe_divide(squares.transform("sum"), np.maximum(squares.transform("count") - 1, 1))
        return values * safe_divide(1.0, np.sqrt(np.where(variances > 1e-12, variances, 0)))


def _standardise_frame(values: pd.DataFrame) -> pd.DataFrame:
    frame = sort_axes(values)
    return pd.DataFrame(standardise_columns(frame.to_numpy()), frame.index, frame.columns)


def standardise_columns(values: Array) -> Array:
    """Return the z-scores (divisor n) of each column of `values`. NaN stays NaN, and a constant column becomes 0."""
    observed_mask = ~np.isnan(values)
    if observed_mask.all() and len(values):
        centred, standard_deviations = values - values.mean(axis=0), values.std(axis=0)
    else:
        counts = observed_mask.sum(axis=0)
        centred = values - safe_divide(np.nansum(values, axis=0), counts)
        standard_deviations = np.sqrt(safe_divide(np.nansum(centred**2, axis=0), counts))
    # Rounding in the mean leaves a constant column with a standard deviation just above zero.
    is_varying = standard_deviations > 1e-15 * np.fmax.reduce(np.abs(values), initial=0)
    return np.asarray(centred / np.where(is_varying, standard_deviations, np.inf))
