"""Whether a clock time such as 7:38 is minutes and seconds, or hours and minutes."""

import re
from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.ingest.parsing.units import HOURS_MINUTES_UNITS, MINUTES_SECONDS_UNITS, normalise_unit

_TWO_FIELDS = re.compile(r"\d+:\d\d")
# A spreadsheet takes a typed 27:30 for hours and minutes, and shows and saves it as 27:30:00.
_ZERO_SECONDS = re.compile(r"(?!0+:)\d+:\d\d:00(?:\.0+)?")
_MAX_RATIO = 2.5
_SECONDS_PER_DAY = 86_400


def resolve_clock_times(cells: Sequence[str | float], seconds: Array, is_clock: Array, unit: str) -> tuple[Array, bool]:
    """Return `seconds` on one scale, NaN where that fails, and whether minutes and seconds were only assumed.

    A cell that allows both scales takes the one of `unit`, or else the one that agrees with the cells that allow one.
    """
    has_two_fields, has_zero_seconds = (
        is_clock & np.array([isinstance(cell, str) and bool(pattern.fullmatch(cell)) for cell in cells])
        for pattern in (_TWO_FIELDS, _ZERO_SECONDS)
    )
    if normalise_unit(unit) in HOURS_MINUTES_UNITS:
        return np.where(has_two_fields, 60 * seconds, seconds), False
    references = seconds[is_clock & ~has_two_fields & ~has_zero_seconds & (seconds > 0)]
    states_minutes = normalise_unit(unit) in MINUTES_SECONDS_UNITS
    is_assumed = not len(references) and has_two_fields.any() and not states_minutes
    if not len(references) and (states_minutes or (seconds[has_zero_seconds] >= _SECONDS_PER_DAY).all()):
        references = np.where(has_zero_seconds, seconds / 60, seconds)[is_clock & (states_minutes | has_two_fields)]
    if not len(references):
        return seconds, bool(is_assumed)
    median = np.median(references)

    def is_near_median(values: Array) -> Array:
        return np.asarray((values > median / _MAX_RATIO) & (values < median * _MAX_RATIO))

    seconds = np.where(has_zero_seconds & is_near_median(seconds / 60), seconds / 60, seconds)
    # Beside 45:10 and 1:30:20, the cell 2:00 is a short duration and not two hours.
    if is_near_median(60 * seconds[has_two_fields]).all():
        seconds = np.where(has_two_fields, 60 * seconds, seconds)
    # 7:38:15 among times of seven minutes cannot be settled.
    is_sixtyfold = is_clock & is_near_median(seconds / 60) & (is_near_median(seconds[is_clock]).mean() > 0.5)
    return np.where(is_sixtyfold, np.nan, seconds), bool(is_assumed)
