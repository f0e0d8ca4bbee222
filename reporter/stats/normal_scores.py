"""The rank-based inverse normal transform."""

import math

import numpy as np
from scipy import special

from reporter._typing import Array

NORMALITY_ALPHA = 0.05
# Royston's approximation holds for 5 to 5,000 values.
_MIN_TESTED_COUNT = 5
_MAX_TESTED_COUNT = 5000


def compute_normal_scores(values: Array) -> Array:
    """Replace each column of `values` by Blom's normal scores. Ties share their mean rank, and NaN stays NaN."""
    scores = np.full(values.shape, np.nan, order="F")
    for column, column_scores in zip(values.T, scores.T, strict=True):
        is_observed = ~np.isnan(column)
        _, indices, counts = np.unique(column[is_observed], return_inverse=True, return_counts=True)
        ranks = counts.cumsum() - (counts - 1) / 2
        column_scores[is_observed] = _convert_ranks(ranks, len(indices))[indices]
    return scores


def normalise_if_needed(values: Array) -> Array:
    """Return the normal scores of `values` if their columns, taken together or singly, are not normal; else `values`.

    Ranks lose a little information in small normal samples. The test is Shapiro and Francia's, with Royston's (1993)
    z-scores combined by Stouffer's method.
    """
    rows = values[:: math.ceil(len(values) / _MAX_TESTED_COUNT)]
    z_scores = [_compute_normality_z(column[~np.isnan(column)]) for column in rows.T]
    p_values = special.ndtr(-np.array([sum(z_scores) / np.sqrt(len(z_scores)), max(z_scores)]))
    is_normal = min(p_values[0], p_values[1] * len(z_scores)) >= NORMALITY_ALPHA
    return values if is_normal else compute_normal_scores(values)


def _compute_normality_z(values: Array) -> float:
    count = len(values)
    if count < _MIN_TESTED_COUNT or not np.ptp(values):
        return 0.0
    correlation = np.corrcoef(np.sort(values), _convert_ranks(np.arange(1, count + 1), count))[0, 1]
    log_count = np.log(count)
    mean = -1.2725 + 1.0521 * (np.log(log_count) - log_count)
    standard_deviation = 1.0308 - 0.26758 * (np.log(log_count) + 2 / log_count)
    return float((np.log(max(1 - correlation**2, 1e-12)) - mean) / standard_deviation)


def _convert_ranks(ranks: Array, count: int) -> Array:
    return np.asarray(special.ndtri((ranks - 0.375) / (count + 0.25)))
