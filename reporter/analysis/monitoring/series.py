"""One metric's dated results, with the noise and the squad-wide shifts found in them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reporter._typing import Array
from reporter.model.squad import LongitudinalResults, Metric, Squad
from reporter.spec.validators import parse_percent
from reporter.stats import measurement_error
from reporter.stats.change_rules import ChangeRules, Direction
from reporter.stats.measurement_error import USUAL_RANGE_ALPHA, TypicalError, estimate_typical_error
from reporter.stats.panel import OCCASION_DAYS, Panel, assign_occasions, compute_group_medians
from reporter.stats.shifts import Shift, align_values, find_shifts

# The nominal chance of a false alert for an athlete. It is shared among the metrics (at least MIN_METRIC_COUNT) and,
# as the history grows, among up to three searches: for a new step, a lasting step and a trend.
ALERT_ALPHA = 0.06
MIN_METRIC_COUNT = 4
_MAX_SEARCH_COUNT = 3
# Real errors have heavier tails than normal ones, however well their SD is known.
MAX_ALERT_DF = 20
# The time assumed between labelled periods, such as "Pre" and "Post".
_PERIOD_DAYS = 84.0
_DIRECTIONS = {"higher": Direction.HIGHER, "lower": Direction.LOWER, "zero": Direction.ZERO, None: Direction.NEUTRAL}


def get_given_error(metric: Metric) -> TypicalError | None:
    """Return the typical error that the spec gives for `metric`."""
    if metric.typical_error is None:
        return None
    percent = parse_percent(metric.typical_error)
    return TypicalError(relative=percent / 100) if percent else TypicalError(absolute=float(metric.typical_error))


def has_periods(timeline: LongitudinalResults) -> bool:
    """Return whether the days of `timeline` stand for labelled periods, and so measure no time."""
    return bool(timeline.calendar.period_labels)


@dataclass(frozen=True)
class MetricSeries:
    """The history of the metric in column `index` of the squad's results, which has at least one dated result."""

    squad: Squad
    timeline: LongitudinalResults
    metric: Metric
    index: int

    @cached_property
    def panel(self) -> Panel:
        history = self.timeline.history[self.metric.name]
        return Panel(history.athlete, history.day, history.value)

    @cached_property
    def occasions(self) -> Array:
        return assign_occasions(self.panel, 1 if has_periods(self.timeline) else OCCASION_DAYS)

    @cached_property
    def _unaligned_error(self) -> TypicalError | None:
        return get_given_error(self.metric) or estimate_typical_error(self.panel, self.occasions)

    @cached_property
    def shifts(self) -> list[Shift]:
        error, days_per_unit = self._unaligned_error, _PERIOD_DAYS if has_periods(self.timeline) else 1.0
        return find_shifts(self.panel, self.occasions, error, days_per_unit) if error else []

    @cached_property
    def aligned_panel(self) -> Panel:
        """The panel without its shifts: every value as it would read on the athlete's last test date."""
        panel = self.panel
        if not self.shifts:
            return panel
        last_days = panel.days[panel.lasts][panel.series]
        return replace(panel, values=align_values(panel.values, panel.days, last_days, self.shifts))

    @cached_property
    def _is_ordinary(self) -> Array:
        """The mask of observations that are not a single poor effort, which would inflate the error."""
        panel, error = self.aligned_panel, self._unaligned_error
        if not error or self.metric.better not in ("higher", "lower"):
            return np.ones(len(panel.values), bool)
        directed = replace(panel, values=self.metric.directed(panel.values))
        return ~measurement_error.find_poor_efforts(directed, error.compute_sd(panel.values))

    @cached_property
    def error(self) -> TypicalError | None:
        error = self._unaligned_error
        if not error or not error.repeat_count:
            return error
        if self.shifts or not self._is_ordinary.all():
            mask = self._is_ordinary
            error = estimate_typical_error(self.aligned_panel.select(mask), self.occasions[mask]) or error
        return measurement_error.allow_for_drift(error, self.aligned_panel, self.occasions)

    @cached_property
    def _sds(self) -> Array:
        """The error's SD at the level of each observation's athlete."""
        panel = self.aligned_panel
        levels = compute_group_medians(panel.series, panel.values)[panel.series]
        return (self.error or TypicalError(np.nan)).compute_sd(levels).clip(1e-150)

    @cached_property
    def variances(self) -> Array:
        """Each observation's variance as a multiple of the typical one, by its number of trials and its athlete."""
        panel, variances = self.aligned_panel, np.ones(len(self.panel.values))
        if not self.error:
            return variances
        trial_counts = self.timeline.history[self.metric.name].trial_count
        if self.metric.trials != "last" and trial_counts.min() < trial_counts.max():
            trials = self.squad.get_trials(self.metric.name)
            variance = measurement_error.estimate_trial_variance(Panel(trials.athlete, trials.day, trials.value))
            is_best = self.metric.trials == "best" and self.metric.better in ("higher", "lower")
            share = variance / float(np.mean(self._sds**2))
            variances = measurement_error.compute_trial_variances(panel, trial_counts, share, is_best)
        if self.error.repeat_count:
            ordinary, sds = panel.select(self._is_ordinary), (self._sds * np.sqrt(variances))[self._is_ordinary]
            variances = variances * measurement_error.estimate_subject_variances(ordinary, sds)[panel.series]
        return variances

    def make_rules(self, metric_count: int) -> ChangeRules:
        """Return the rules for each athlete's series, given that `metric_count` metrics are searched for alerts."""
        panel, error = self.panel, self.error or TypicalError(np.nan)
        earlier_totals = np.add.reduceat(self.variances, panel.starts) - self.variances[panel.lasts]
        search_count = int(np.clip(panel.lengths.max() - 1, 1, _MAX_SEARCH_COUNT))
        alpha, size = ALERT_ALPHA / (max(metric_count, MIN_METRIC_COUNT) * search_count), len(panel.starts)
        return ChangeRules(
            directions=np.full(size, _DIRECTIONS[self.metric.better]),
            absolute_sds=np.full(size, error.absolute),
            relative_sds=np.full(size, error.relative),
            baseline_variances=np.where(panel.lengths > 1, earlier_totals / (panel.lengths - 1).clip(1), 1),
            usual_critical_values=np.full(size, error.compute_critical_value(USUAL_RANGE_ALPHA)),
            alert_critical_values=np.full(size, error.compute_critical_value(alpha, MAX_ALERT_DF)),
            margins=np.full(size, error.resolution / 2),
        )
