"""Detection of values that are on two scales."""

import numpy as np
import pandas as pd

from reporter._typing import Array

# Minutes and seconds, fractions and percentages or metres and centimetres, and grams and kilograms.
_UNIT_FACTORS = (60, 100, 1000)
_MIN_SCALE_VALUES = 3
_MIN_SCALE_PROPORTION = 0.1
# The largest ratio between the 90th and 10th percentiles of values on one scale.
_MAX_SPREAD = 4
# The smallest ratio between the values of two tests, and how clearly the mean ratio must exceed it.
_MIN_TEST_RATIO = 1.4
_MIN_T_STATISTIC = 5
_MIN_LOG_SD = 0.05
_MAX_COUNTER = 20


def _compute_spread(values: Array) -> float:
    low, high = np.percentile(values, [10, 90])
    return float(high / low)


def _is_small_count(values: Array) -> bool:
    return bool(values.max() <= _MAX_COUNTER and not (values % 1).any())


def find_mixed_scales(values: Array) -> tuple[float, int] | None:
    """Return a threshold between two sets of `values` that differ by a unit's factor, and that factor.

    Fewer values on a second scale than this detects are suspect results.
    """
    min_count = max(_MIN_SCALE_VALUES, int(_MIN_SCALE_PROPORTION * len(values)))
    if len(values) < 2 * min_count or values.min() < 0:
        return None
    # A tenfold gap leaves `min_count` values outside any narrower range. This saves sorting a column on one scale.
    mean = values.mean()
    if np.count_nonzero((values < mean / 3) | (values > 3 * mean)) < min_count:
        return None
    values = np.sort(values[values > 0])
    gaps = (values[1:] / values[:-1])[min_count - 1 : len(values) - min_count]
    if not len(gaps) or gaps.max() < 10:
        return None
    lower, upper = np.split(values, [min_count + int(np.argmax(gaps))])
    # Small counts and repeated placeholders are not another unit.
    if _is_small_count(lower) or lower[0] == lower[-1] or upper[0] == upper[-1]:
        return None
    ratio = np.median(upper) / np.median(lower)
    factor = min(_UNIT_FACTORS, key=lambda factor: abs(np.log(ratio / factor)))
    if max(_compute_spread(lower), _compute_spread(upper)) > _MAX_SPREAD or not 0.5 < ratio / factor < 2:
        return None
    return float(np.sqrt(lower[-1] * upper[0])), factor


def find_scale_gap(visits: Array, values: Array) -> float | None:
    """Return a threshold that separates the `values` within most repeated `visits` by more than trials differ."""
    is_positive = values > 0
    visits, values = visits[is_positive], values[is_positive]
    if not len(values) or values.max() < _MIN_TEST_RATIO * values.min() or _is_small_count(values):
        return None
    order = np.lexsort((values, visits))
    visits, values = visits[order], values[order]
    is_same_visit = visits[1:] == visits[:-1]
    gaps = np.flatnonzero(is_same_visit & (values[1:] > _MIN_TEST_RATIO * values[:-1]))
    gaps = gaps[~pd.Index(visits[gaps]).duplicated()]
    if len(gaps) < _MIN_SCALE_VALUES:
        return None
    lower, upper = values[gaps], values[gaps + 1]
    log_ratios, proportion = np.log(upper / lower), len(gaps) / len(pd.unique(visits[1:][is_same_visit]))
    # Noise gives gaps in some visits only, of every size, and at no common level.
    t_statistic = (
        (log_ratios.mean() - np.log(_MIN_TEST_RATIO)) * np.sqrt(len(gaps)) / (log_ratios.std(ddof=1) + _MIN_LOG_SD)
    )
    is_separated = np.percentile(upper, 10) > 1.1 * np.percentile(lower, 90)
    if (
        proportion < 0.5
        or not is_separated
        or t_statistic * proportion < _MIN_T_STATISTIC
        or log_ratios.std() > log_ratios.mean() / 3.5
    ):
        return None
    return float(np.sqrt(np.median(lower) * np.median(upper)))


def compute_consistent_ratio(first: Array, second: Array) -> float:
    """Return the median ratio, at least 1, of two results by athlete if all differ in one direction, or else 1."""
    with np.errstate(all="ignore"):
        ratios = first / second
    ratios = ratios[ratios < np.inf]
    if len(ratios) < _MIN_SCALE_VALUES or not (ratios > 0).all() or not ((ratios > 1).all() or (ratios < 1).all()):
        return 1.0
    median = float(np.median(ratios))
    return max(median, 1 / median)
