"""Each latest result against its baseline: usual range, verdict, personal best, and step and trend alerts."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from reporter._typing import Array
from reporter.analysis.monitoring.baselines import find_best_indices, select_baselines
from reporter.analysis.monitoring.records import Alert, AlertKind, Changes, get_verdict_names
from reporter.analysis.monitoring.series import MetricSeries
from reporter.model.squad import Squad
from reporter.spec.schema import BaselineColumn, ProfileSpec
from reporter.stats.baselines import track_series
from reporter.stats.change_rules import ChangeRules, Direction
from reporter.stats.linalg import safe_divide
from reporter.stats.panel import Panel

# A personal best beats at least this many earlier results, by this many typical errors.
MIN_EARLIER_RESULTS, PERSONAL_BEST_ERRORS = 2, 1.0
# Where the error is unknown, an asymmetry without a limit changes side if it exceeds this percentage on both.
DEFAULT_SIDE_PERCENT = 10.0


def compute_changes(
    squad: Squad, spec: ProfileSpec, metric_series: Sequence[MetricSeries], metric_count: int
) -> Changes:
    """Judge `metric_series`, which is not empty. Alerts allow for a search of `metric_count` metrics."""
    reference_days = np.full(len(squad.results), np.nan)
    if isinstance(spec.baseline, BaselineColumn):
        reference_days = squad.get_days(spec.baseline.column, "[profiles] baseline").to_numpy()
    return _ChangeAnalysis(squad, spec, metric_series, metric_count, reference_days).make_changes()


class _ChangeAnalysis:
    """All metrics are joined into one panel, with a series for each athlete and metric, and judged in one pass."""

    def __init__(
        self,
        squad: Squad,
        spec: ProfileSpec,
        metric_series: Sequence[MetricSeries],
        metric_count: int,
        reference_days: Array,
    ) -> None:
        self.squad, self.metric_series, self.reference_days = squad, metric_series, reference_days
        self.metrics = list(squad.metrics.values())
        self.panel = panel = Panel(
            np.concatenate([series.index * len(squad.results) + series.panel.subjects for series in metric_series]),
            np.concatenate([series.panel.days for series in metric_series]),
            np.concatenate([series.aligned_panel.values for series in metric_series]),
        )
        self.measured = Panel(
            panel.subjects, panel.days, np.concatenate([series.panel.values for series in metric_series])
        )
        self.columns, self.rows = np.divmod(panel.subjects[panel.starts], len(squad.results))
        self.is_current = metric_series[0].timeline.latest.notna().to_numpy()[self.rows, self.columns]
        self.rules = rules = ChangeRules.concatenate([series.make_rules(metric_count) for series in metric_series])
        variances = np.concatenate([series.variances for series in metric_series])
        self.tracked = track_series(panel, variances, rules)
        self.selected = select_baselines(spec, panel, rules, self.tracked, reference_days[self.rows])
        self.latest, self.latest_variances = panel.values[panel.lasts], variances[panel.lasts]
        self.baselines, self.spans_shift = self._restore_baselines()
        self.widths = rules.compute_usual_widths(self.baselines, self.latest_variances)
        self.biases = self.selected.biases * rules.compute_sds(self.baselines)
        self.gains = rules.compute_gains(self.latest, self.baselines)
        self.signs = (self.gains > self.widths).astype(int) - (self.gains < -self.widths - self.biases)

    def _restore_baselines(self) -> tuple[Array, Array]:
        """Return the baselines as they were measured, and where a shift lies between them and the latest result.

        A rolling baseline stays in the terms of the new protocol from the second test after a shift.
        """
        panel, levels = self.panel, self.selected.levels
        baselines, spans_shift = levels.values.copy(), np.zeros(len(levels.values), bool)
        days = panel.days[np.where(self.selected.is_rolling, panel.lasts - 1, levels.last_indices)]
        for series in self.metric_series:
            for shift in reversed(series.shifts):
                spans = (self.columns == series.index) & (days < shift.day) & (panel.days[panel.lasts] >= shift.day)
                baselines[spans] = (baselines[spans] - shift.offset) / shift.scale
                spans_shift |= spans & (levels.counts > 0)
        return baselines, spans_shift

    @cached_property
    def is_side_change(self) -> Array:
        is_change = self.rules.find_side_changes(self.latest, self.baselines, self.widths)
        for series in self.metric_series:
            if (metric := series.metric).better == "zero" and not series.error:
                default = DEFAULT_SIDE_PERCENT if metric.unit == "%" or metric.notation == "side" else np.inf
                size = metric.limit if isinstance(metric.limit, float) else default
                is_large = np.minimum(np.abs(self.latest), np.abs(self.baselines)) > size
                is_change |= (self.columns == series.index) & (self.latest * self.baselines < 0) & is_large
        return np.asarray(is_change & ~self.spans_shift)

    @cached_property
    def verdicts(self) -> Array:
        names = np.array([get_verdict_names(metric) for metric in self.metrics], object)
        verdicts = np.where(np.isfinite(self.gains + self.widths), names[self.columns, self.signs + 1], np.array(None))
        # An asymmetry of the same size on the other side is neither better nor worse, and it is not usual.
        is_mirrored = self.is_side_change & (self.signs == 0)
        verdicts[is_mirrored] = np.where(self.latest[is_mirrored] > 0, "higher", "lower").tolist()
        return verdicts

    def _find_personal_bests(self) -> Array:
        panel, rules, level = self.panel, self.rules, self.tracked.levels.values[self.tracked.references]
        is_best = (panel.lengths > MIN_EARLIER_RESULTS) & (rules.directions != Direction.NEUTRAL) & ~self.spans_shift
        is_best &= rules.compute_gains(self.latest, level) > rules.compute_usual_widths(level, self.latest_variances)
        for history in (panel, self.measured) if any(series.shifts for series in self.metric_series) else (panel,):
            best = history.values[find_best_indices(history, rules)]
            is_best &= rules.compute_gains(self.latest, best) > PERSONAL_BEST_ERRORS * rules.compute_sds(best)
        return np.asarray(is_best)

    def _find_onsets(self, alert_widths: Array) -> tuple[Array, Array]:
        """Return the index at which each series' alert began, or -1, and whether it is a trend."""
        panel, rules, tracked, levels = self.panel, self.rules, self.tracked, self.selected.levels
        rolling_signs = np.sign(rules.compute_gains(self.latest, tracked.levels.values[tracked.references]))
        is_tracked = (tracked.onsets >= 0) & (rolling_signs == self.signs)
        onsets, is_trend = np.where(is_tracked, tracked.onsets, -1), is_tracked & tracked.is_trend
        if not self.selected.is_rolling.all():
            gains = rules.select(panel.series).compute_gains(panel.values, levels.values[panel.series])
            biases = self.biases * (self.signs < 0)
            is_outside = gains * self.signs[panel.series] > (self.widths + biases)[panel.series]
            run_starts = np.maximum(panel.find_last(~is_outside), levels.last_indices) + 1
            is_alert = is_tracked | (gains[panel.lasts] * self.signs > alert_widths + biases)
            is_trend &= self.selected.is_rolling | (onsets > levels.last_indices)
            fixed_onsets = np.where(is_alert & (run_starts <= panel.lasts), run_starts, -1)
            onsets = np.where(self.selected.is_rolling | is_trend, onsets, fixed_onsets)
        side_onsets = np.where(self.selected.is_rolling & (tracked.onsets >= 0), tracked.onsets, panel.lasts)
        return np.where(self.is_side_change, side_onsets, onsets), is_trend & ~self.is_side_change

    def _list_alerts(self) -> list[Alert]:
        panel, measured = self.panel, self.measured.values
        widths = self.rules.compute_alert_widths(
            self.baselines, self.latest_variances, self.selected.levels.counts.clip(1)
        )
        onsets, is_trend = self._find_onsets(widths)
        distances = np.abs(np.where(self.is_side_change, self.latest - self.baselines, self.gains))
        severities = np.nan_to_num(distances / widths, nan=1.0)
        is_onward = np.diff(measured, prepend=np.nan) * np.sign(self.latest - self.baselines)[panel.series] > 0
        is_monotonic = is_trend & (panel.find_last(~is_onward) < onsets)
        found = np.flatnonzero((onsets >= 0) & self.is_current)
        kinds: list[AlertKind] = np.select([self.is_side_change, is_trend], ["side_change", "trend"], "step")[
            found
        ].tolist()
        fields = (
            np.where(self.is_side_change, np.array(None), self.verdicts),
            self.latest,
            self.baselines,
            panel.days[panel.lasts],
            panel.days[onsets],
            panel.lasts - onsets + 1,
            severities,
            is_monotonic,
        )
        rows, columns = self.rows[found].tolist(), self.columns[found].tolist()
        metrics = [self.metrics[column] for column in columns]
        return list(
            map(Alert, rows, columns, metrics, kinds, *(values[found].tolist() for values in fields), strict=True)
        )

    def _to_table(self, values: Array, default: object = np.nan) -> Array:
        """Return the athlete × metric array of `values`, with `default` where there is no current result."""
        table = np.full(self.squad.results.shape, default, values.dtype)
        table[self.rows[self.is_current], self.columns[self.is_current]] = values[self.is_current]
        return table

    def make_changes(self) -> Changes:
        panel, levels, directions = self.panel, self.selected.levels, self.rules.directions
        is_ratio = np.zeros(len(self.metrics), bool)
        for series in self.metric_series:
            is_ratio[series.index] = series.metric.better != "zero" and series.panel.values.min() >= 0
        percentages = np.where(is_ratio[self.columns], 100 * safe_divide(self.latest, self.baselines, np.nan), np.nan)
        # A best result overstates the level, so the usual range reaches further on the worse side of it.
        is_worse_above = (directions == Direction.LOWER) | ((directions == Direction.ZERO) & (self.baselines >= 0))
        uses_column = self._to_table(~self.selected.is_rolling, False).any(axis=1)
        return Changes(
            latest=self._to_table(self.latest),
            latest_days=self._to_table(panel.days[panel.lasts]),
            baselines=self._to_table(self.baselines),
            baseline_days=self._to_table(np.where(levels.counts > 0, panel.days[levels.last_indices], np.nan)),
            baseline_counts=self._to_table(levels.counts, 0),
            usual_low=self._to_table(self.baselines - self.widths - self.biases * ~is_worse_above),
            usual_high=self._to_table(self.baselines + self.widths + self.biases * is_worse_above),
            differences=self._to_table(self.latest - self.baselines),
            verdicts=self._to_table(self.verdicts, None),
            percent_of_baseline=self._to_table(percentages),
            is_personal_best=self._to_table(self._find_personal_bests(), False),
            spans_shift=self._to_table(self.spans_shift, False),
            reference_days=np.where(uses_column, self.reference_days, np.nan),
            typical_errors={series.metric.name: series.error for series in self.metric_series if series.error},
            alerts=self._list_alerts(),
        )
