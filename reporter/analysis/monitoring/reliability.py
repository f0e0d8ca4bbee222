"""The test-retest reliability of a metric, from repeated trials or else from repeated dates."""

from typing import Literal

import numpy as np

from reporter.analysis.monitoring.records import MetricReliability
from reporter.analysis.monitoring.series import MetricSeries
from reporter.model.runs import find_run_starts
from reporter.model.squad import Metric, Squad
from reporter.stats.measurement_error import MIN_REPEATED_SUBJECTS
from reporter.stats.panel import Panel, keep_last_in_occasion
from reporter.stats.repeatability import compute_repeatability
from reporter.stats.trends import MIN_SUBJECTS

# The largest typical error for each verdict, in smallest worthwhile changes: 0.2 and 0.5 between-athlete SDs.
GOOD_ERROR_RATIO, MARGINAL_ERROR_RATIO = 1.0, 2.5


def compute_reliability(squad: Squad, metric: Metric, series: MetricSeries | None) -> MetricReliability | None:
    """Return None if fewer than MIN_SUBJECTS athletes repeated `metric`. `series` is its dated history, if any."""
    candidates: dict[Literal["trials", "dates"], Panel] = {}
    if trials := _select_trials(squad, metric):
        candidates["trials"] = trials
    if series:
        panel, occasions = keep_last_in_occasion(series.panel, series.occasions)
        candidates["dates"] = Panel(panel.subjects, occasions, panel.values).select(panel.lengths[panel.series] > 1)
    # A few athletes with a second trial do not outweigh a whole squad's dates.
    for kind in sorted(candidates, key=lambda kind: -min(len(candidates[kind].starts), MIN_REPEATED_SUBJECTS)):
        panel = candidates[kind]
        if len(panel.starts) < MIN_SUBJECTS:
            continue
        if result := compute_repeatability(panel.series, np.unique(panel.days, return_inverse=True)[1], panel.values):
            ratio = result.typical_error.value / result.swc.value
            return MetricReliability(
                **vars(result),
                repeat_kind=kind,
                verdict="good"
                if ratio <= GOOD_ERROR_RATIO
                else "marginal"
                if ratio <= MARGINAL_ERROR_RATIO
                else "poor",
            )
    return None


def _select_trials(squad: Squad, metric: Metric) -> Panel | None:
    """Return the trials of each athlete's last day with several, with the trial's number in place of the day."""
    if np.bincount(squad.observations.trials[metric.name].athlete).max(initial=0) < 2:
        return None
    trials = squad.get_trials(metric.name)
    starts = find_run_starts(trials.athlete, trials.day)
    counts = np.diff(starts, append=len(trials.value))
    starts, counts = starts[counts > 1], counts[counts > 1]
    is_last = np.diff(trials.athlete[starts], append=-1) != 0
    starts, counts = starts[is_last], counts[is_last]
    numbers = np.arange(counts.sum()) - np.repeat(np.cumsum(counts) - counts, counts)
    indices = np.repeat(starts, counts) + numbers
    return Panel(trials.athlete[indices], numbers, trials.value[indices]) if len(indices) else None
