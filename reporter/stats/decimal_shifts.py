"""Detection of positive results that a shifted decimal point explains."""

import math
from collections.abc import Sequence

import numpy as np
import scipy

from reporter._typing import Array

MAX_EXPONENT = 3
# Distances and standard deviations here are in base-10 logarithms.
_MIN_DISTANCE = np.log10(5)
_MIN_GAP = np.log10(2.5)
_MIN_STD = 0.015
_MAX_STD = 0.2
_MAX_SUBGROUP_STD = 0.08
_MAX_CORRECTED_Z = 4.0
_MAX_CORRECTED_Z_IN_TAIL = 1.0
_OUTLIER_ALPHA = 3e-3
_NORMAL_ALPHA = 0.02
_SCREENING_SAMPLE_SIZE = 4000
_MAX_CRITICAL_T = 12.0
_MAX_SHIFTED_FRACTION = 1 / 3
_MAX_SLIP_FRACTION = 0.05
_MIN_REFERENCE_COUNT = 3
_MIN_TAIL_ATHLETES = 20
_TAIL_FRACTION = 0.01
# A tail is heavy if it lies this many times as far out as a normal distribution's, relative to the mean residual.
_MIN_HEAVY_TAIL_RATIO = 1.2
# The maximum of a t distribution with 3 degrees of freedom is seldom more than this multiple of the tail's mean.
_HEAVY_TAIL_FACTOR = 7


def find_decimal_shifts(values: Array, athletes: Array, days: Array, groupings: Sequence[Array]) -> Array:
    """Return the power of ten by which each of the positive `values` is too large, or 0.

    Each result is compared with the squad, with its group in each of `groupings` (a code for each athlete index),
    and with the athlete's own results. A level that the athlete or their group repeats is real.
    """
    exponents = np.zeros(len(values), np.int8)
    if values.max() < values.min() * 10**_MIN_DISTANCE:
        return exponents
    sample = np.log10(values[:: math.ceil(len(values) / _SCREENING_SAMPLE_SIZE)])
    median = float(np.quantile(sample, 0.5, method="higher"))
    if _has_outlying_extreme(values, sample - median, median):
        residuals = np.log10(values) - median
        exponents = _explain_residuals(residuals, athletes, np.ones(len(values), bool))
        exponents[_is_repeated_level(exponents, residuals, athletes, days, groupings)] = 0
    for strata in (*(codes[athletes] for codes in groupings), athletes):
        if _has_distant_pair(values, strata):
            remaining = np.flatnonzero(exponents == 0)
            residuals, is_informative = _subtract_medians(np.log10(values[remaining]), strata[remaining], median)
            shifts = _explain_residuals(residuals, athletes[remaining], is_informative)
            if strata is not athletes:
                shifts[_is_repeated_level(shifts, residuals, athletes[remaining], days[remaining], groupings)] = 0
            exponents[remaining] = shifts
    return exponents


def _has_outlying_extreme(values: Array, sample_residuals: Array, median: float) -> bool:
    """Whether the least or greatest of `values` is an outlier against a sample, which clears a clean column quickly."""
    extremes = np.log10([values.min(), values.max()]) - median
    reference = sample_residuals[np.abs(sample_residuals) < _MIN_DISTANCE]
    distant = extremes[np.abs(extremes) >= _MIN_DISTANCE]
    return len(reference) >= _MIN_REFERENCE_COUNT and bool(_is_outlier(distant, reference, len(values)).any())


def _has_distant_pair(values: Array, strata: Array) -> bool:
    """Whether any stratum holds two of the positive `values` far enough apart for one to be shifted."""
    if (strata[1:] > strata[:-1]).all():
        return False
    highest, lowest = np.zeros(strata.max() + 1), np.full(strata.max() + 1, np.inf)
    np.maximum.at(highest, strata, values)
    np.minimum.at(lowest, strata, values)
    return bool((highest >= lowest * 10**_MIN_DISTANCE).any())


def _subtract_medians(logs: Array, strata: Array, squad_median: float) -> tuple[Array, Array]:
    """Return `logs` minus their stratum's median, and a mask without the median itself, whose residual is always 0.

    Of two middle values, the one nearer to `squad_median` is the median.
    """
    order = np.argsort(strata * (np.ptp(logs) + 1) + logs)
    counts = np.bincount(strata)
    starts = np.cumsum(counts) - counts
    lower, upper = (order[np.clip(starts + offset, 0, len(logs) - 1)] for offset in ((counts - 1) // 2, counts // 2))
    median_indices = np.where(np.abs(logs[lower] - squad_median) <= np.abs(logs[upper] - squad_median), lower, upper)
    reference_indices = median_indices[strata]
    return logs - logs[reference_indices], reference_indices != np.arange(len(logs))


def _explain_residuals(residuals: Array, athletes: Array, is_informative: Array) -> Array:
    """Return the exponent of each of `residuals` that is an isolated outlier as it stands and ordinary once shifted."""
    exponents = np.zeros(len(residuals), int)
    is_distant = np.abs(residuals) >= _MIN_DISTANCE
    candidates, reference = np.flatnonzero(is_distant), residuals[~is_distant & is_informative]
    if not 0 < len(candidates) <= _MAX_SHIFTED_FRACTION * is_informative.sum() or len(reference) < _MIN_REFERENCE_COUNT:
        return exponents
    distant = residuals[candidates]
    std = max(float(reference.std(ddof=1)), _MIN_STD)
    if std > _MAX_STD:
        return exponents
    shifts = np.rint(distant).astype(int)
    is_explained = (np.abs(shifts) <= MAX_EXPONENT) & (np.abs(distant - shifts) <= _MAX_CORRECTED_Z * std)
    is_explained &= _is_outlier(distant, reference, len(residuals))
    # Several distant results that no shift explains are a long tail, and the explained ones belong to it.
    if not is_explained.any() or (~is_explained).sum() > max(1, is_explained.sum()):
        return exponents
    nearest = np.concatenate([[reference.min(), reference.max()], distant[~is_explained]])
    is_explained &= compute_nearest_distances(distant, nearest) >= np.clip(np.abs(distant) / 2, _MIN_GAP, 0.5)
    tail_bound = _estimate_heavy_tail_bound(reference, athletes[~is_distant & is_informative])
    is_clear_hundredfold = (np.abs(shifts) > 1) & (np.abs(distant - shifts) <= _MAX_CORRECTED_Z_IN_TAIL * std)
    is_explained &= is_clear_hundredfold | (np.abs(distant) > tail_bound)
    if std > _MAX_SUBGROUP_STD and is_explained.any():
        # Where results vary widely, several athletes a factor of ten from the others are a subgroup.
        max_athlete_count = max(1, _MAX_SLIP_FRACTION * np.count_nonzero(np.bincount(athletes)))
        for shift in (-1, 1):
            if len(np.unique(athletes[candidates[shifts == shift]])) > max_athlete_count:
                is_explained &= shifts != shift
    exponents[candidates] = shifts * is_explained
    return exponents


def _estimate_heavy_tail_bound(reference: Array, athletes: Array) -> float:
    """Return the size up to which residuals are real if those in `reference` are heavy-tailed, or else 0."""
    maxima = np.full(athletes.max() + 1, -1.0)
    np.maximum.at(maxima, athletes, np.abs(reference))
    maxima = np.sort(maxima[maxima >= 0])
    tail = maxima[-max(2, int(_TAIL_FRACTION * len(maxima))) :]
    normal_std = maxima.mean() * math.sqrt(math.pi / 2)
    normal_tail_mean = normal_std * scipy.special.ndtri(1 - len(tail) / (4 * len(maxima)))
    is_heavy = len(maxima) >= _MIN_TAIL_ATHLETES and tail.mean() > _MIN_HEAVY_TAIL_RATIO * normal_tail_mean
    return _HEAVY_TAIL_FACTOR * float(tail.mean()) if is_heavy else 0


def _is_outlier(distant: Array, reference: Array, result_count: int) -> Array:
    """Test `distant` against `reference`, Bonferroni-corrected for `result_count` results.

    Clean skewed results have a long upper tail as measured and a long lower tail as logarithms, so high results are
    tested as logarithms and low results as square roots. A low one must also be unusual for a normal distribution.
    """

    def compute_z_scores(power: float) -> Array:
        scaled = np.exp(reference * (power * np.log(10)))
        return np.asarray((10 ** (np.minimum(distant, 0) * power) - scaled.mean()) / (scaled.std(ddof=1) + 1e-12))

    critical_t = min(-scipy.special.stdtrit(len(reference) - 1, _OUTLIER_ALPHA / result_count), _MAX_CRITICAL_T)
    critical_z = -scipy.special.ndtri(_NORMAL_ALPHA / result_count)
    is_high = distant - reference.mean() > critical_t * reference.std(ddof=1)
    is_low = (compute_z_scores(0.5) < -critical_t) & (compute_z_scores(1) < -critical_z)
    return np.asarray(np.where(distant > 0, is_high, is_low))


def compute_nearest_distances(values: Array, reference: Array) -> Array:
    """Return the distance from each of `values` to the nearest of `reference`."""
    bounds = np.concatenate([[-np.inf], np.sort(reference), [np.inf]])
    indices = np.searchsorted(bounds, values)
    return np.asarray(np.minimum(values - bounds[indices - 1], bounds[indices] - values))


def _is_repeated_level(
    exponents: Array, residuals: Array, athletes: Array, days: Array, groupings: Sequence[Array]
) -> Array:
    """Mark the tenfold `exponents` whose level is usual for the athlete on several days, or for their group."""
    is_repeated = np.zeros(len(exponents), bool)
    for shift in np.unique(exponents[np.abs(exponents) == 1]):
        is_at_level = np.abs(residuals - shift) < 0.5
        for strata, witnesses in ((athletes, days), *((codes[athletes], athletes) for codes in groupings)):
            is_usual = 2 * np.bincount(strata, is_at_level) > np.bincount(strata)
            pairs = np.unique(np.column_stack([strata[is_at_level], witnesses[is_at_level]]), axis=0)
            is_usual &= np.bincount(pairs[:, 0].astype(int), minlength=len(is_usual)) > 1
            is_repeated |= (exponents == shift) & is_usual[strata]
    return is_repeated
