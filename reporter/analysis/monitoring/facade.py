"""Every monitoring result of one squad, each computed on first use."""

from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np

from reporter._typing import Array
from reporter.analysis.monitoring import records
from reporter.analysis.monitoring.alerts import iter_limit_alerts, iter_suspect_alerts, sort_alerts
from reporter.analysis.monitoring.changes import compute_changes
from reporter.analysis.monitoring.notes import list_notes
from reporter.analysis.monitoring.records import Alert, GroupShift, MetricReliability, Recency, SquadChange
from reporter.analysis.monitoring.references import compare_with_norms, compare_with_targets
from reporter.analysis.monitoring.reliability import compute_reliability
from reporter.analysis.monitoring.series import MetricSeries, get_given_error, has_periods
from reporter.model.notes import DataNote
from reporter.model.squad import Squad
from reporter.spec import Spec
from reporter.spec.schema import Audience
from reporter.stats import trends
from reporter.stats.panel import Panel

OLD_RESULT_DAYS = 90
SQUAD_CHANGE_ALPHA = 0.05
# Fewer athletes' rounded results can all change by the same amount by chance, which no t-test allows for.
MIN_HEADLINE_ATHLETES = 5


@dataclass(frozen=True)
class Monitoring:
    """Arrays are athlete × metric, in the order of `squad.results`. No metric's results depend on a hidden one."""

    squad: Squad
    spec: Spec

    @cached_property
    def _series(self) -> dict[int, MetricSeries]:
        """The metrics with dated results, by column index."""
        if not (timeline := self.squad.timeline):
            return {}
        return {
            index: MetricSeries(self.squad, timeline, metric, index)
            for index, metric in enumerate(self.squad.metrics.values())
            if len(timeline.history[metric.name].value)
        }

    @cached_property
    def _public_series(self) -> list[MetricSeries]:
        audiences = set(get_args(Audience))
        return [series for series in self._series.values() if audiences <= set(series.metric.show)]

    @cached_property
    def _searched_count(self) -> int:
        """The number of metrics that could show a change by chance."""
        return sum(len(series.panel.repeats) > 0 for series in self._public_series)

    @cached_property
    def changes(self) -> records.Changes | None:
        series = list(self._series.values())
        return compute_changes(self.squad, self.spec.profiles, series, self._searched_count) if series else None

    @cached_property
    def shifts(self) -> list[GroupShift]:
        """The last squad-wide shift of each metric within the date window."""
        return [
            GroupShift(series.metric.name, shift.day, shift.moved_count, shift.tested_count, shift.is_increase)
            for series in self._series.values()
            for shift in series.shifts[-1:]
            if shift.day >= series.timeline.calendar.since
        ]

    @cached_property
    def recency(self) -> Recency | None:
        if not (timeline := self.squad.timeline):
            return None
        days = timeline.latest_on.to_numpy(float)
        last_days = np.fmax.reduce(days, initial=-np.inf)
        if has_periods(timeline):
            return Recency(days, np.full(days.shape, np.nan), days < last_days)
        public_last_day = last_days[[series.index for series in self._public_series]].max(initial=-np.inf)
        ages = np.maximum(last_days, public_last_day) - days
        ages[np.isin(days, list(timeline.calendar.as_typed))] = np.nan
        return Recency(days, ages, ages > OLD_RESULT_DAYS)

    @cached_property
    def targets(self) -> records.Targets:
        errors = {}
        for index, metric in enumerate(self.squad.metrics.values()):
            if metric.target is not None:
                series = self._series.get(index)
                error = series.error if series else get_given_error(metric)
                if not error and (reliability := compute_reliability(self.squad, metric, series)):
                    error = records.TypicalError(reliability.typical_error.value)
                if error:
                    errors[metric.name] = error
        return compare_with_targets(self.squad, errors)

    @cached_property
    def norms(self) -> records.NormPercentiles | None:
        return compare_with_norms(self.squad) if self.squad.norms else None

    @cached_property
    def alerts(self) -> list[Alert]:
        """Most serious first."""
        has_limits = any(metric.limit is not None for metric in self.squad.metrics.values())
        alerts = [
            *(self.changes.alerts if self.changes else ()),
            *(iter_limit_alerts(self.squad, self.targets) if has_limits else ()),
            *iter_suspect_alerts(self.squad),
        ]
        return sort_alerts(self.squad, alerts, self.recency)

    @cached_property
    def alerts_by_athlete(self) -> dict[int, list[Alert]]:
        alerts: dict[int, list[Alert]] = {}
        for alert in self.alerts:
            alerts.setdefault(alert.athlete_index, []).append(alert)
        return alerts

    @cached_property
    def reliability(self) -> dict[str, MetricReliability]:
        return {
            metric.name: reliability
            for index, metric in enumerate(self.squad.metrics.values())
            if (reliability := compute_reliability(self.squad, metric, self._series.get(index)))
        }

    @cached_property
    def squad_change(self) -> dict[str, SquadChange]:
        return self.compute_squad_change()

    @cached_property
    def notes(self) -> list[DataNote]:
        return list_notes(self.squad, self.shifts, self.recency, self.norms)

    def get_history(self, athlete_index: int, metric_index: int) -> tuple[Array, Array]:
        """Return the days and values of one athlete's results in one metric, oldest first."""
        if not (series := self._series.get(metric_index)):
            return np.empty(0), np.empty(0)
        rows = series.timeline.history[series.metric.name].get_athlete_slice(athlete_index)
        return series.panel.days[rows], series.panel.values[rows]

    def compute_course(self, metric_index: int, athlete_indices: Array | None = None) -> records.Course | None:
        """Return the course of one metric among `athlete_indices`, or in the whole squad."""
        series = self._series.get(metric_index)
        selection = series and self._select_athletes(series, athlete_indices)
        return trends.compute_course(*selection) if selection else None

    def compute_squad_change(self, athlete_indices: Array | None = None) -> dict[str, SquadChange]:
        """Return each metric's change from first test to latest among `athlete_indices`, or in the whole squad."""
        # A headline allows for the number of metrics and, in a part of the squad, for the number of such parts.
        part_count = 1 if athlete_indices is None else len(self._is_supplementary) / max(len(athlete_indices), 1)
        headline_alpha = SQUAD_CHANGE_ALPHA / max(self._searched_count, 1) / part_count
        changes = {}
        for series in self._series.values():
            selection = self._select_athletes(series, athlete_indices)
            if not (change := selection and trends.compute_paired_change(*selection)):
                continue
            is_clear, gain = (
                change.p_value < SQUAD_CHANGE_ALPHA,
                change.change * (-1 if series.metric.is_reversed else 1),
            )
            verdict = records.get_verdict_names(series.metric)[1 + is_clear * int(np.sign(gain))]
            spans_shift = any(change.first_day < shift.day <= change.last_day for shift in series.shifts)
            is_large_enough = change.athlete_count >= MIN_HEADLINE_ATHLETES
            changes[series.metric.name] = SquadChange(
                **vars(change),
                verdict=None if np.isnan(change.p_value) else verdict,
                spans_shift=spans_shift,
                is_headline=change.p_value < headline_alpha and is_large_enough and not spans_shift,
            )
        return changes

    @cached_property
    def _is_supplementary(self) -> Array:
        return self.squad.supplementary.to_numpy()

    def _select_athletes(self, series: MetricSeries, athlete_indices: Array | None) -> tuple[Panel, Array] | None:
        """Return the panel and occasions of the athletes that are not supplementary, with asymmetries as sizes."""
        is_selected = np.zeros(len(self._is_supplementary), bool)
        is_selected[slice(None) if athlete_indices is None else athlete_indices] = True
        rows = np.flatnonzero((is_selected & ~self._is_supplementary)[series.panel.subjects])
        panel = series.panel.select(rows)
        if series.metric.better == "zero":
            panel = Panel(panel.subjects, panel.days, np.abs(panel.values))
        return (panel, series.occasions[rows]) if len(rows) else None
