"""Ranks, percentiles, z-scores and quantiles of values against a reference sample, column by column."""

from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.stats.linalg import safe_divide

QUANTILES = (0, 0.25, 0.5, 0.75, 1)
# Holds NaN, and counts exactly up to 16 million.
COUNT_DTYPE = np.float32
_SIGNIFICANT_DIGITS = 13


@dataclass(frozen=True)
class RankArrays:
    """Row × column arrays, NaN where a value is missing.

    Rank 1 is the highest value. `tie_counts` counts the other equal values, and `sizes` all ranked values.
    """

    ranks: Array
    tie_counts: Array
    sizes: Array
    percentiles: Array

    @classmethod
    def from_counts(cls, counts: Array) -> RankArrays:
        """Build the arrays from `counts`, as `count_ranks` returns them."""
        higher_counts, tie_counts, sizes = counts
        # 100 (size - midrank + 1/2) / size, in place.
        percentiles = sizes.astype(float)
        percentiles -= higher_counts
        percentiles -= (tie_counts + 1) / 2
        percentiles *= 100
        percentiles /= sizes
        return cls(higher_counts + 1, tie_counts, sizes, percentiles)


def round_to_significant_digits(values: Array) -> Array:
    """Round `values` to 13 digits of each column's maximum, so that floating-point error cannot break ties."""
    maxima = np.fmax.reduce(np.abs(values), initial=1e-290)
    unit = 10.0 ** (np.ceil(np.log10(maxima)) - _SIGNIFICANT_DIGITS)
    return np.asarray(np.round(values / unit) * unit)


def count_ranks(sorted_reference: Array, values: Array, is_member: Array) -> Array:
    """Return three arrays shaped like `values`: the counts of higher values, of other equal values, and of all.

    Each column of `sorted_reference` ascends, with NaN last. `is_member` marks the rows of `values` that are in it.
    """
    reference_counts = np.isfinite(sorted_reference).sum(axis=0)
    counts = np.empty((3, *values.shape), COUNT_DTYPE)
    for column, reference_count in enumerate(reference_counts):
        # Searching for sorted keys is several times faster in a large sample.
        reference, rows = np.ascontiguousarray(sorted_reference[:reference_count, column]), values[:, column].argsort()
        keys = values[rows, column]
        stops = reference.searchsorted(keys, "right")
        counts[0, rows, column], counts[1, rows, column] = reference_count - stops, stops - reference.searchsorted(keys)
    counts[1] -= is_member[:, None]
    counts[2] = reference_counts + ~is_member[:, None]
    counts[:, np.isnan(values)] = np.nan
    return counts


def compute_moments(values: Array) -> tuple[Array, Array, Array]:
    """Return the count, mean and sample SD of each column of `values`, ignoring NaN."""
    counts = np.isfinite(values).sum(axis=0)
    means = safe_divide(np.nansum(values, axis=0), counts)
    return counts, means, np.sqrt(safe_divide(np.nansum((values - means) ** 2, axis=0), counts - 1))


def compute_z_scores(reference: Array, values: Array) -> Array:
    """Standardise `values` by the columns of `reference`. A constant column gives 0, and a single value NaN."""
    counts, means, deviations = compute_moments(reference)
    deviations[deviations <= 1e-13 * np.abs(means)] = np.inf
    return np.asarray((values - means) / np.where(counts > 1, deviations, np.nan))


def compute_quantiles(sorted_values: Array, levels: tuple[float, ...] = QUANTILES) -> Array:
    """Return `levels` × column quantiles of `sorted_values`, whose columns ascend with NaN last.

    `np.nanquantile` gives the same values, but loops over the columns in Python and sorts them again.
    """
    if not len(sorted_values):
        return np.full((len(levels), sorted_values.shape[1]), np.nan)
    positions = np.outer(levels, np.maximum(np.isfinite(sorted_values).sum(axis=0) - 1, 0))
    lower, upper = (
        np.take_along_axis(sorted_values, rows.astype(int), axis=0)
        for rows in (np.floor(positions), np.ceil(positions))
    )
    return np.asarray(lower + (upper - lower) * (positions % 1))
