"""One-way analysis of variance, for each metric and for all metrics together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.stats.linalg import safe_divide
from reporter.stats.sample import standardise_columns

# Shared equally by the joint test and the Bonferroni-corrected tests of single metrics.
GROUP_ALPHA = 0.05
_MIN_TESTED_GROUP_SIZE = 2


@dataclass(frozen=True)
class GroupTest:
    """`eta2` is each metric's proportion of variance between groups. `joint_p_value` tests their mean."""

    eta2: pd.Series
    p_values: pd.Series
    joint_p_value: float

    @property
    def is_significant(self) -> pd.Series:
        """By metric, allowing for the number of metrics."""
        return self.p_values < GROUP_ALPHA / 2 / max(len(self.p_values), 1)

    @property
    def differs(self) -> bool:
        return self.joint_p_value < GROUP_ALPHA / 2 or bool(self.is_significant.any())


def compare_groups(values: pd.DataFrame, labels: pd.Series, min_size: int = _MIN_TESTED_GROUP_SIZE) -> GroupTest:
    """Test whether the means of athlete × metric `values` differ by the non-empty `labels` that `min_size` share."""
    labels = labels.reindex(values.index)
    is_tested = (labels != "") & (labels.map(labels.value_counts()) >= min_size)
    z_scores = standardise_columns(values.to_numpy()[is_tested.to_numpy()])
    codes, levels = pd.factorize(labels[is_tested])
    by_group = pd.DataFrame(z_scores).groupby(codes)
    sums, counts = by_group.sum().to_numpy(float), by_group.count().to_numpy(float)
    total_squares = np.nansum(z_scores**2, axis=0)
    eta2 = np.minimum(safe_divide(safe_divide(sums**2, counts).sum(axis=0), total_squares), 1)
    between_df = (counts > 0).sum(axis=0) - 1
    within_df = counts.sum(axis=0) - 1 - between_df
    p_values = np.where(
        (between_df > 0) & (within_df > 0),
        special.betainc(np.maximum(within_df, 1) / 2, np.maximum(between_df, 1) / 2, 1 - eta2),
        1.0,
    )
    joint_p_value = 1.0
    if 1 < len(levels) < len(codes) and total_squares.any():
        between_squares = (sums**2 / np.bincount(codes)[:, None]).sum()
        joint_p_value = _test_jointly(np.nan_to_num(z_scores), between_squares, len(levels) - 1)
    return GroupTest(pd.Series(eta2, values.columns), pd.Series(p_values, values.columns), joint_p_value)


def _test_jointly(centred: Array, between_squares: float, between_df: int) -> float:
    """Return the p-value of `between_squares` as a proportion of the sum of squares of `centred`.

    The null distribution is the beta with the proportion's mean and variance under a random rotation of the rows. It
    allows for the correlations between columns, and for more columns than rows.
    """
    df = len(centred) - 1
    gram = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    mean = between_df / df
    concentration = (gram**2).sum() / np.trace(gram) ** 2 - 1 / df
    variance = 2 * between_df * (df - between_df) / (df * (df - 1) * (df + 2)) * concentration
    if variance < 1e-30:
        return 1.0
    precision = mean * (1 - mean) / variance - 1
    return float(special.betaincc(mean * precision, (1 - mean) * precision, min(between_squares / np.trace(gram), 1)))
