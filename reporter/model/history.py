"""Trials to one result for each day, and from those to each athlete's current result."""

from typing import NamedTuple

import numpy as np

from reporter._typing import Array
from reporter.model.calendar import UNDATED, DateWindow
from reporter.model.metric import Metric
from reporter.model.observations import MetricTrials, Observations
from reporter.model.runs import find_run_starts
from reporter.model.squad import MetricHistory

# More than any time of day that can be typed, up to 99:59.
_SORT_SECONDS_PER_DAY = 400_000


class CurrentResults(NamedTuple):
    """One metric's values and day numbers, by athlete index."""

    current: Array
    latest: Array
    latest_on: Array


def _reduce_runs(values: Array, starts: Array, rule: str, metric: Metric) -> Array:
    if len(starts) == len(values):
        return values
    sizes = np.diff(starts, append=len(values))
    if rule in ("last", "latest"):
        return np.asarray(values[starts + sizes - 1])
    if rule == "best" and metric.better in ("higher", "lower"):
        return (np.maximum if metric.better == "higher" else np.minimum).reduceat(values, starts)
    # Summed in sorted order, so that rounding is independent of the order of the rows.
    sorted_values = values.copy()
    for size in np.unique(sizes[sizes > 2]):
        indices = starts[sizes == size, None] + np.arange(size)
        sorted_values[indices] = np.sort(values[indices], axis=1)
    return np.asarray(np.add.reduceat(sorted_values, starts) / sizes)


class _DayGrouping(NamedTuple):
    """The order that sorts trials by athlete and time, and where each athlete's day starts in that order."""

    order: Array | slice
    starts: Array
    athlete: Array
    day: Array
    trial_count: Array


def _group_by_day(trials: MetricTrials) -> _DayGrouping:
    count = len(trials.value)
    if (np.diff(trials.athlete) > 0).all():
        return _DayGrouping(slice(None), np.arange(count), trials.athlete, trials.day, np.broadcast_to(1, count))
    # NumPy sorts small integers by radix, and runs of times by merging: both are far faster than lexsort.
    order = np.argsort(trials.day * _SORT_SECONDS_PER_DAY + trials.seconds, kind="stable")
    order = order[np.argsort(trials.athlete.astype(np.min_scalar_type(trials.athlete.max()))[order], kind="stable")]
    athlete, day = trials.athlete[order], trials.day[order]
    starts = find_run_starts(athlete, day)
    return _DayGrouping(order, starts, athlete[starts], day[starts], np.diff(starts, append=count))


def _combine_groups(trials: MetricTrials, metric: Metric, grouping: _DayGrouping) -> MetricHistory:
    values = _reduce_runs(trials.value[grouping.order], grouping.starts, metric.trials, metric)
    return MetricHistory(grouping.athlete, grouping.day, values, grouping.trial_count)


def combine_trials(trials: MetricTrials, metric: Metric) -> MetricHistory:
    """Reduce each athlete's `trials` on one day to one value, by the rule `metric.trials`."""
    return _combine_groups(trials, metric, _group_by_day(trials))


def combine_all_trials(observations: Observations) -> dict[str, MetricHistory]:
    """Apply `combine_trials` to every metric. Metrics that share their arrays of rows are sorted once."""
    groupings: dict[tuple[int, ...], _DayGrouping] = {}
    histories = {}
    for name, trials in observations.trials.items():
        key = id(trials.athlete), id(trials.day), id(trials.seconds)
        groupings[key] = groupings.get(key) or _group_by_day(trials)
        histories[name] = _combine_groups(trials, observations.metrics[name], groupings[key])
    return histories


def select_current_results(
    history: MetricHistory, metric: Metric, athlete_count: int, window: DateWindow | None
) -> CurrentResults:
    """Return each athlete's result in `window` by the rule `metric.current`, and their latest dated one."""
    current = np.full(athlete_count, np.nan)
    if window is None:
        current[history.athlete] = history.value
        return CurrentResults(current, *[np.broadcast_to(np.nan, athlete_count)] * 2)
    latest, latest_on = np.full((2, athlete_count), np.nan)
    history = history.select(history.day >= window.since)
    if len(history.value):
        starts = find_run_starts(history.athlete)
        last = np.append(starts[1:], len(history.value)) - 1
        current[history.athlete[last]] = _reduce_runs(history.value, starts, metric.current, metric)
        last = last[history.day[last] != UNDATED]
        latest[history.athlete[last]], latest_on[history.athlete[last]] = history.value[last], history.day[last]
    return CurrentResults(current, latest, latest_on)
