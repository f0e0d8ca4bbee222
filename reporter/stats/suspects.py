"""Detection of impossible results: zeros, placeholders, shifted decimal points and all-zero rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.decimal_shifts import compute_nearest_distances, find_decimal_shifts

_NINES = np.array([99, 99.9, 99.99, 999, 999.9, 999.99, 9999, 9999.9, 9999.99, 99999, 999999, 9999999])
_PLACEHOLDERS = np.concatenate([-_NINES[::-1], _NINES])
_NEGATIVE_CODES = (-1, -9)
_MIN_REFERENCE_COUNT = 2
_MIN_PLACEHOLDER_Z = 3.0
_MIN_PLACEHOLDER_RELATIVE_GAP = 0.2
# Integers up to this size are ratings or counts, whose scale may include 0.
_MAX_RATING = 10
_MAX_SMALL_COUNT = 3
_MIN_GAP_STEPS = 2.5
_GAP_ALPHA = 0.004
_MAX_TAIL_COUNT = 20
_CLEAR_GAP_RATIO = 0.5
# A value that occurs several times is more likely to be a result.
_CLEAR_GAP_RATIO_IF_REPEATED = 0.65
_RARE_FRACTION = 0.1
_COMMON_FRACTION = 1 / 3
_MAX_STEADY_RATIO = 1.35
_MIN_ZERO_FREE_MEASUREMENTS = 2
_MIN_ZERO_FREE_RATINGS = 5
# Replaces the infinite day of an undated trial in integer keys.
_UNDATED_KEY = 1e7


class Trials(Protocol):
    """One metric's trials as parallel arrays: athlete index, day number and finite value."""

    @property
    def athlete(self) -> Array: ...
    @property
    def day(self) -> Array: ...
    @property
    def value(self) -> Array: ...


@dataclass(frozen=True)
class SuspectMasks:
    """For each trial of one metric. `exponents` is the power of ten by which it is too large, or 0."""

    is_zero: Array
    is_placeholder: Array
    exponents: Array


def classify_values(trials: Trials, groupings: Sequence[Array] = (), *, is_signed: bool = False) -> SuspectMasks:
    """Find the impossible values among `trials`.

    `groupings` holds a non-negative group code for each athlete index. With `is_signed`, as for an asymmetry, values
    at and around 0 are expected, so only placeholders are sought.
    """
    values = trials.value
    masks = SuspectMasks(np.zeros(len(values), bool), _find_nines(values), np.zeros(len(values), np.int8))
    if is_signed or not len(values):
        return masks
    # A metric that is negative by convention, such as a countermovement depth, is judged by its magnitude.
    is_negative = values[~masks.is_placeholder].max() <= 0 and (values < -1).any() if values.min() < 0 else False
    values = -values if is_negative else values
    is_positive = (values > 0) & ~masks.is_placeholder
    non_positive = np.unique(values[~is_positive & ~masks.is_placeholder])
    if is_positive.sum() < _MIN_REFERENCE_COUNT or not np.isin(non_positive, (0, *_NEGATIVE_CODES)).all():
        return masks
    selection = slice(None) if is_positive.all() else is_positive
    exponents = find_decimal_shifts(values[selection], trials.athlete[selection], trials.day[selection], groupings)
    masks.exponents[selection] = exponents
    if exponents.any() and _is_integer(values[is_positive]):
        masks.exponents[values <= _MAX_SMALL_COUNT] = 0
        if _is_rating(values[is_positive]):
            # A high count is a result. Only an extra 0 on a scale that starts at 1 is a slip.
            masks.exponents[(values % 10 != 0) | (0 in non_positive)] = 0
    if len(non_positive):
        is_reference = is_positive & (masks.exponents == 0)
        masks.is_zero[:] = _find_zeros(values, trials.athlete, is_reference)
        if 0 in non_positive and not masks.is_zero.any():
            # On a scale that reaches 0, a low result needs no explanation.
            masks.exponents[masks.exponents < 0] = 0
        else:
            for code in non_positive[non_positive < 0]:
                masks.is_placeholder[values == code] = _is_negative_code(code, values, trials.athlete, is_reference)
    return masks


def _find_nines(values: Array) -> Array:
    """Mark the `values` such as 999 or -99 that lie far from every other result."""
    is_code = np.zeros(len(values), bool)
    if len(values):
        for code in _PLACEHOLDERS[(values.min() <= _PLACEHOLDERS) & (values.max() >= _PLACEHOLDERS)]:
            is_code |= values == code
    if not is_code.any() or len(others := values[~is_code]) < _MIN_REFERENCE_COUNT:
        return np.zeros(len(values), bool)
    lower, upper = np.quantile(others, [0.16, 0.84], method="nearest")
    codes = values[is_code]
    min_distances = np.maximum(_MIN_PLACEHOLDER_Z * (upper - lower) / 2, _MIN_PLACEHOLDER_RELATIVE_GAP * np.abs(codes))
    is_code[is_code] = compute_nearest_distances(codes, others) > min_distances
    return is_code


def _is_integer(values: Array) -> bool:
    return bool((values == np.rint(values)).all())


def _is_rating(values: Array) -> bool:
    """Whether `values` are small integers, as ratings and counts of rare events are."""
    return _is_integer(values) and bool(np.median(np.abs(values)) <= _MAX_RATING)


def _has_gap_above(floor: float, values: Array, athletes: Array, is_reference: Array) -> bool:
    """Whether the reference `values` end too far above `floor` for a distribution that reaches down to it.

    If the lowest k results were uniform from `floor`, the least would exceed a fraction r of the k-th with
    probability (1 - r)^(k - 1). An athlete's repeats are not independent, so only the lowest of them counts.
    """
    reference, minima = values[is_reference], np.full(athletes.max() + 1, np.inf)
    np.minimum.at(minima, athletes[is_reference], reference)
    minima = minima[np.isfinite(minima)]
    # Between integers, a distance of 1 is no gap.
    tail = np.sort(minima if len(minima) > 1 else reference)[:_MAX_TAIL_COUNT] - floor - _is_integer(reference)
    clear_ratio = _CLEAR_GAP_RATIO if np.count_nonzero(values == floor) == 1 else _CLEAR_GAP_RATIO_IF_REPEATED
    return bool(tail[0] > tail[-1] * min(clear_ratio, 1 - _GAP_ALPHA ** (1 / (len(tail) - 1))))


def _is_negative_code(code: float, values: Array, athletes: Array, is_reference: Array) -> bool:
    """Whether `code` is a placeholder among the positive reference `values`, and not the end of their scale."""
    reference = values[is_reference]
    if not _is_integer(reference) or reference.max() <= _MAX_RATING:
        return True
    return _has_gap_above(code, values, athletes, is_reference)


def _find_zeros(values: Array, athletes: Array, is_reference: Array) -> Array:
    """Mark the zeros among `values` that the squad's results, or the athlete's own, leave no room for."""
    is_zero, reference = values == 0, values[is_reference]
    zero_fraction = is_zero.mean()
    is_count = _is_integer(reference) and (reference.max() <= _MAX_RATING or reference.min() <= _MAX_SMALL_COUNT)
    if not zero_fraction or is_count:
        return np.zeros(len(values), bool)
    resolution = np.diff(np.unique(reference)).min(initial=reference.min() if np.ptp(reference) else 0)
    has_gap = _has_gap_above(0, values, athletes, is_reference)
    is_impossible = has_gap and reference.min() > _MIN_GAP_STEPS * resolution
    if zero_fraction > _RARE_FRACTION:
        is_impossible &= bool(np.quantile(reference, 0.01, method="lower") > _CLEAR_GAP_RATIO * np.median(reference))
    if zero_fraction > _COMMON_FRACTION and _is_integer(reference):
        # Minutes played are 0 or mostly 90; a measurement has no such mode.
        is_impossible &= bool(2 * np.unique_counts(reference).counts.max() <= len(reference))
    if is_impossible or zero_fraction > _RARE_FRACTION:
        return np.asarray(is_zero & is_impossible)
    return np.asarray(is_zero & np.isin(athletes, _find_steady_athletes(reference, athletes[is_reference])))


def _find_steady_athletes(values: Array, athletes: Array) -> Array:
    """Return the `athletes` whose positive `values` repeat closely, where that is usual in the squad."""
    ranges = pd.Series(values).groupby(athletes).agg(["min", "max", "size"])
    ranges = ranges[ranges["size"] > 1]
    is_steady = ranges["max"] < _MAX_STEADY_RATIO * ranges["min"]
    is_steady &= (2 * is_steady.sum() > len(ranges)) & (ranges["min"] > np.median(values) / 5)
    return ranges.index[is_steady].to_numpy()


def find_zero_rows(trials_by_metric: Sequence[Trials]) -> list[Array]:
    """For each metric, mark the zeros of the athletes and days on which every recorded metric is 0.

    Such rows are results where zeros also occur in other rows, as for goals and cards.
    """
    zero_masks = [trials.value == 0 for trials in trials_by_metric]
    no_rows = [np.zeros(len(mask), bool) for mask in zero_masks]
    if sum(mask.any() for mask in zero_masks) < _MIN_ZERO_FREE_MEASUREMENTS:
        return no_rows
    row_masks = _mark_zero_rows(trials_by_metric, zero_masks)
    zero_free_results = [
        trials.value[~is_zero]
        for trials, is_zero, is_in_row in zip(trials_by_metric, zero_masks, row_masks, strict=True)
        if is_in_row.any() and (is_in_row == is_zero).all() and (~is_zero).sum() >= _MIN_REFERENCE_COUNT
    ]
    measurement_count = sum(not _is_rating(values) for values in zero_free_results)
    is_impossible = measurement_count >= _MIN_ZERO_FREE_MEASUREMENTS or len(zero_free_results) >= _MIN_ZERO_FREE_RATINGS
    return row_masks if is_impossible else no_rows


def _mark_zero_rows(trials_by_metric: Sequence[Trials], zero_masks: Sequence[Array]) -> list[Array]:
    """Narrow `zero_masks` to the athletes and days with a zero in two or more metrics, and in every one recorded."""
    athlete_count = 1 + max(trials.athlete.max(initial=0) for trials in trials_by_metric)
    keys = [
        np.minimum(trials.day, _UNDATED_KEY).astype(np.int64) * athlete_count + trials.athlete
        for trials in trials_by_metric
    ]
    zero_keys = [metric_keys[is_zero] for metric_keys, is_zero in zip(keys, zero_masks, strict=True)]
    key_counts = np.unique_counts(np.concatenate([pd.unique(metric_keys) for metric_keys in zero_keys]))
    row_keys = key_counts.values[key_counts.counts > 1]
    for metric_keys, metric_zero_keys in zip(keys, zero_keys, strict=True):
        if len(row_keys):
            row_keys = row_keys[np.isin(row_keys, metric_zero_keys) | ~np.isin(row_keys, metric_keys)]
    return [is_zero & np.isin(metric_keys, row_keys) for metric_keys, is_zero in zip(keys, zero_masks, strict=True)]
