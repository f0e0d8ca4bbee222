"""Alignment of a formula's inputs, which may have been measured on different days."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from reporter._typing import Array
from reporter.model.calendar import UNDATED, DateWindow
from reporter.model.squad import MetricHistory


class AlignedInputs(NamedTuple):
    """Parallel arrays with one element for each athlete and day. `values` is NaN where an input has no result."""

    athlete: Array
    day: Array
    values: dict[str, Array]


def align_inputs(
    histories: Mapping[str, MetricHistory], window: DateWindow | None, max_age_days: float
) -> AlignedInputs:
    """Return each input's latest current result on every day on which the athlete has a result in any input.

    From the start of `window`, a current result is one inside it. On earlier days it is at most `max_age_days` old.
    An undated result holds on every day.
    """
    unique_days = np.unique(np.concatenate([history.day for history in histories.values()]))
    day_count = max(len(unique_days), 1)
    keys = {
        name: history.athlete.astype(np.int64) * day_count + np.searchsorted(unique_days, history.day)
        for name, history in histories.items()
    }
    row_keys = np.unique(np.concatenate(list(keys.values())))
    athletes, days = row_keys // day_count, unique_days[row_keys % day_count]
    is_kept = (days != UNDATED) | ~np.isin(athletes, athletes[days != UNDATED])
    row_keys, athletes, days = row_keys[is_kept], athletes[is_kept], days[is_kept]
    first_days = np.where(days >= window.since, window.since, days - max_age_days) if window else days
    values = {}
    athlete_count = int(athletes.max(initial=0)) + 1
    for name, history in histories.items():
        undated_values = np.full(athlete_count, np.nan)
        undated_values[history.athlete[history.day == UNDATED]] = history.value[history.day == UNDATED]
        values[name] = undated_values[athletes]
        indices = np.searchsorted(keys[name], row_keys, side="right") - 1
        rows = np.flatnonzero((indices >= 0) & np.isnan(values[name]))
        rows = rows[
            (history.athlete[indices[rows]] == athletes[rows]) & (history.day[indices[rows]] >= first_days[rows])
        ]
        values[name][rows] = history.value[indices[rows]]
    return AlignedInputs(athletes, days, values)
