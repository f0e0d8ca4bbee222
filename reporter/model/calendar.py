"""Day numbers, and the date window of current results."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

EPOCH = dt.date(1970, 1, 1)
# The day number of a result from a table without dates. It sorts after every date.
UNDATED = np.inf
# The labels of `periods` get the day numbers 0, 7, 14 and so on.
PERIOD_SPACING_DAYS = 7


@dataclass(frozen=True)
class DateWindow:
    """The days of current results, inclusive. Days count from EPOCH, and a year is its first of January.

    A day in `as_typed` must be displayed as that text. With `period_labels`, all day numbers are artificial.
    """

    yearly: bool
    since: float
    until: float
    as_typed: Mapping[float, str]
    period_labels: Mapping[float, str] = field(default_factory=dict)


def to_day_number(date: int | dt.date, is_end: bool = False) -> float:
    """Return the day number of `date`. A year stands for its first day, or with `is_end` for its last."""
    if isinstance(date, int):
        date = dt.date(date, 12, 31) if is_end else dt.date(date, 1, 1)
    return float((date - EPOCH).days)


def to_date(day: float) -> dt.date:
    return EPOCH + dt.timedelta(day)
