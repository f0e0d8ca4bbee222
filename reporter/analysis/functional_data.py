"""Detection of metrics that sample one curve, such as force at each millisecond."""

import re
from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.stats.sample import standardise_columns

MIN_CURVE_POINTS = 20
_MIN_ADJACENT_CORRELATION = 0.8
_MAX_INSPECTED_ROWS = 500
_NUMBER_PATTERN = re.compile(r"\d+(?:\.\d+)?")


def find_curve_positions(names: Sequence[str], values: Array) -> Array | None:
    """Return each metric's position on the curve, or None if the columns of `values` are not a curve.

    They are one if `names` differ only in a number, and metrics with adjacent numbers are strongly correlated.
    """
    if len(names) < MIN_CURVE_POINTS or len({_NUMBER_PATTERN.sub("#", name) for name in names}) > 1:
        return None
    numbers = np.array([_NUMBER_PATTERN.findall(name) for name in names], dtype=float)
    positions: Array | None = next((column for column in numbers.T if len(set(column)) == len(names)), None)
    if positions is None:
        return None
    z_scores = np.nan_to_num(standardise_columns(values[:_MAX_INSPECTED_ROWS, np.argsort(positions)]))
    adjacent_correlations = (z_scores[:, 1:] * z_scores[:, :-1]).mean(axis=0)
    return positions if np.median(adjacent_correlations) > _MIN_ADJACENT_CORRELATION else None
