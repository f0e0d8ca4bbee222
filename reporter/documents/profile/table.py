"""The table of results on a profile. Its rows and columns follow from the spec, so they hold from month to month."""

import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property, partial

from reporter.analysis.monitoring.records import Alert
from reporter.documents.changes import describe_change, describe_limit, is_baseline_usual_level
from reporter.documents.context import PageContext
from reporter.documents.model import Cell, CellStyle, Column, Picture, Row, Table
from reporter.documents.phrases import describe_level, describe_short_rank, get_athlete_findings, word
from reporter.documents.selection import select_listed_metrics
from reporter.figures import charts
from reporter.figures.palette import SLATE
from reporter.findings.athletes import (
    MIN_GROUP_SIZE_FOR_QUARTILES,
    MetricChange,
    MetricResult,
    TargetResult,
)
from reporter.model.messages import Content, Day, Difference, Message, Ordinal, Percent, Result
from reporter.spec.schema import BaselineColumn

# Team-mates are dots only in groups of this size: fewer could be recognised, and more would merge.
MIN_DOTTED_GROUP_SIZE, MAX_DOTTED_GROUP_SIZE = 8, 60
_MAX_ROWS_WITH_HEADINGS, _MIN_ROWS_PER_HEADING = 21, 1.5
_STRIP_HEIGHT = 18
_RANK_STYLES: dict[str, CellStyle] = {"top": "better", "bottom": "worse"}

message = partial(Message, "profile/content")


@dataclass(frozen=True)
class AthleteData:
    """What the profile of the athlete at `index` is made from. The first three lists follow the metrics in scope."""

    index: int
    results: list[MetricResult]
    changes: list[MetricChange | None]
    targets: list[TargetResult]
    alerts: list[Alert]
    reference_day: float | None

    @cached_property
    def day(self) -> float | None:
        """The day of most results, the latest in a tie."""
        counts = Counter(result.day for result in self.results if not math.isnan(result.day))
        return max(counts, key=lambda day: (counts[day], day), default=None)

    @cached_property
    def change_alerts(self) -> dict[str, Alert]:
        return {alert.metric.name: alert for alert in self.alerts if alert.kind not in ("limit", "suspect")}

    @cached_property
    def latest_suspects(self) -> dict[str, Alert]:
        """The results that were set aside and have no usable result on the same day or later."""
        return {alert.metric.name: alert for alert in self.alerts if alert.kind == "suspect" and not alert.is_old}


class ResultsTable:
    """Builds the table for one athlete at a time. `has_strips` adds the picture of each rank within the group."""

    def __init__(self, context: PageContext, has_strips: bool) -> None:
        self._context, self._findings, self.has_strips = context, get_athlete_findings(context), has_strips
        monitoring, columns = context.session.monitoring, self._findings.column_indices
        self._norms = monitoring.norms
        self.has_targets = bool((monitoring.targets.has_target | monitoring.targets.has_limit)[columns].any())
        self.has_changes = monitoring.changes is not None and bool(
            (monitoring.changes.baseline_counts[:, columns] > 0).any()
        )
        self._strip_width = 290 - 70 * self.has_targets - 70 * self.has_changes - 40 * (self._norms is not None)
        self._strips: dict[tuple[int, int, float | None], charts.RankStrip] = {}

    @cached_property
    def sections(self) -> list[tuple[Content, list[int]]]:
        """Each heading with its indices into the metrics in scope. Only the spec's qualities make headings."""
        by_quality: dict[str, list[int]] = {}
        others: list[int] = []
        supplementary: list[int] = []
        for index in self._context.compute_once(select_listed_metrics):
            metric = self._context.scope.metrics[index]
            if metric.supplementary or not metric.quality:
                (supplementary if metric.supplementary else others).append(index)
            else:
                by_quality.setdefault(metric.quality, []).append(index)
        sections: list[tuple[Content, list[int]]] = [
            *by_quality.items(),
            (message("other_tests"), others + supplementary),
        ]
        sections = [section for section in sections if section[1]]
        indices = [index for _, section_indices in sections for index in section_indices]
        is_crowded = _MAX_ROWS_WITH_HEADINGS - len(sections) < len(indices) <= _MAX_ROWS_WITH_HEADINGS
        is_sparse = len(indices) < _MIN_ROWS_PER_HEADING * len(sections)
        return [(None, indices)] if len(sections) < 2 or is_crowded or is_sparse else sections

    @cached_property
    def indices(self) -> list[int]:
        return [index for _, indices in self.sections for index in indices]

    def build(self, athlete: AthleteData) -> Table:
        group = self._findings.get_group(athlete.index)
        size = len(group.members) + bool(self._context.squad.supplementary.iat[athlete.index])
        is_ranked, rows = group.is_ranked and size > 1, []
        for heading, indices in self.sections:
            rows += [Row([Cell(heading)], "group")] if heading else []
            rows += [Row(self._build_cells(athlete, index, is_ranked, size)) for index in indices]
        return Table(self._build_columns(athlete, is_ranked, size), rows, style="results")

    def _build_columns(self, athlete: AthleteData, is_ranked: bool, size: int) -> list[Column]:
        columns = [Column(word("test_heading"), "left"), Column(word("result_heading"), width=12.5)]
        if is_ranked and self.has_strips:
            has_direction = any(metric.better for metric in self._context.scope.metrics)
            heading = message("weaker_stronger" if has_direction else "lower_higher")
            columns.append(Column(heading, "center", round(100 * (self._strip_width + 8) / 672, 1)))
        if is_ranked:
            columns.append(Column(message("rank_heading"), width=8, note=word("of_size", size=size), is_labelled=True))
        if self.has_targets:
            columns.append(Column(word("target_heading"), width=17.5, is_labelled=True))
        if self._norms:
            columns.append(
                Column(message("norm_heading"), width=9, note=message("percentile_heading"), is_labelled=True)
            )
        if self.has_changes:
            columns.append(self._build_change_column(athlete))
        return columns

    def _build_change_column(self, athlete: AthleteData) -> Column:
        baseline = self._context.spec.profiles.baseline
        if athlete.reference_day is not None:
            return Column(message("against_before"), width=17, note=Day(athlete.reference_day))
        if baseline == "best":
            return Column(message("against_best"), width=17)
        return Column(
            message("against_usual")
            if baseline == "rolling" or isinstance(baseline, BaselineColumn)
            else word("change_heading"),
            width=17,
        )

    def _build_cells(self, athlete: AthleteData, index: int, is_ranked: bool, size: int) -> list[Cell]:
        result, target = athlete.results[index], athlete.targets[index]
        is_marked = self.marks_undirected and not result.metric.better and _is_rank_shown(result)
        cells = [Cell(message("undirected_label", metric=result.metric) if is_marked else result.metric)]
        suspect = athlete.latest_suspects.get(result.metric.name)
        set_aside = suspect and message("set_aside_result", value=Result(suspect.value, result.metric))
        result_cell = _build_result_cell(result, athlete.day)
        if is_ranked and self.has_strips:
            cells += [
                result_cell,
                Cell(set_aside, "muted") if suspect else self._build_strip_cell(athlete.index, result, target),
            ]
        else:
            cells.append(result_cell._replace(note=set_aside or result_cell.note))
        if is_ranked:
            cells.append(Cell() if suspect else _build_rank_cell(result, size))
        if self.has_targets:
            cells.append(self._build_target_cell(result, target))
        if self._norms:
            cells.append(self._build_norm_cell(athlete.index, result))
        if self.has_changes:
            cells.append(self._build_change_cell(athlete, index))
        return cells

    @cached_property
    def marks_undirected(self) -> bool:
        """Whether ranked metrics with and without a direction are mixed."""
        metrics = self._context.scope.shared_metrics
        return len({metric.better is None for metric in metrics if metric.better or not metric.supplementary}) > 1

    def _build_strip_cell(self, athlete_index: int, result: MetricResult, target: TargetResult) -> Cell:
        if not _is_rank_shown(result):
            return Cell()
        colour = get_band_colour(self._context, result)
        if result.rank.size < MIN_GROUP_SIZE_FOR_QUARTILES:
            drawing = charts.draw_percentile_strip(result.rank.percentile, colour, self._strip_width, _STRIP_HEIGHT)
        else:
            value = abs(result.value) if result.metric.better == "zero" else result.value
            drawing = charts.draw_rank_strip(self._get_strip(athlete_index, result, target), value, colour)
        return Cell(picture=Picture(drawing, message("strip_alt")))

    def _get_strip(self, athlete_index: int, result: MetricResult, target: TargetResult) -> charts.RankStrip:
        group = self._findings.get_group(athlete_index)
        key = id(group), result.column_index, None if math.isnan(target.target) else target.target
        if key not in self._strips:
            values = self._context.squad.results.iloc[group.members, result.column_index].dropna().to_numpy()
            self._strips[key] = charts.prepare_rank_strip(
                abs(values) if result.metric.better == "zero" else values,
                is_reversed=result.metric.is_reversed,
                target=key[2],
                show_members=MIN_DOTTED_GROUP_SIZE <= len(values) <= MAX_DOTTED_GROUP_SIZE,
                width=self._strip_width,
                height=_STRIP_HEIGHT,
            )
        return self._strips[key]

    def _build_target_cell(self, result: MetricResult, target: TargetResult) -> Cell:
        metric = result.metric
        if target.is_beyond_limit or math.isnan(target.target):
            limit = describe_limit(self._context, metric, result.column_index)
            return (
                Cell(limit, "worse", Message("changes", "limit_badge"))
                if target.is_beyond_limit
                else Cell(limit, "muted")
            )
        level = describe_level(target.target, metric)
        if math.isnan(target.gap):
            return Cell(level, "muted")
        name = ("met" if target.is_met else "missed") + ("_within_error" if target.is_within_error else "")
        note = message(name, gap=Difference(abs(target.gap), metric)) if target.gap else message("met_exactly")
        return Cell(level, "better" if target.is_met else "", note)

    def _build_norm_cell(self, athlete_index: int, result: MetricResult) -> Cell:
        assert self._norms is not None
        percentile = self._norms.percentiles[athlete_index, result.column_index]
        if math.isnan(percentile):
            return Cell()
        ordinal = Ordinal(min(99, max(1, round(percentile))))
        side = self._norms.beyond_table[athlete_index, result.column_index]
        return Cell(
            message("above_percentile" if side > 0 else "below_percentile", percentile=ordinal) if side else ordinal
        )

    def _build_change_cell(self, athlete: AthleteData, index: int) -> Cell:
        result, change = athlete.results[index], athlete.changes[index]
        if change is None:
            return Cell()
        metric, alert = result.metric, athlete.change_alerts.get(result.metric.name)
        badge, style = describe_change(self._context, metric, change, alert)
        percent = describe_percent_of_baseline(self._context, athlete, change)
        if percent and result.metric.better and athlete.reference_day is not None:
            return Cell(percent, style if alert else "", badge)
        note: Content = None
        if change.latest != result.value:
            note = message("latest_result", value=Result(change.latest, metric))
        elif alert and change.is_personal_best:
            note = Message("changes", "personal_best")
        elif not is_baseline_usual_level(self._context, change.baseline_count):
            note = message("since_day", day=Day(change.baseline_day))
        elif alert and alert.kind == "step":
            note = percent
        return Cell(badge, style, note)


def describe_percent_of_baseline(context: PageContext, athlete: AthleteData, change: MetricChange) -> Content:
    if math.isnan(change.percent_of_baseline):
        return None
    if context.spec.profiles.baseline == "best":
        name = "percent_of_best"
    else:
        is_usual = athlete.reference_day is None and is_baseline_usual_level(context, change.baseline_count)
        name = "percent_of_usual" if is_usual else "percent_of_before"
    return Message("changes", name, percent=Percent(round(change.percent_of_baseline)))


def get_band_colour(context: PageContext, result: MetricResult) -> str:
    return {"top": context.palette.good, "bottom": context.palette.bad}.get(result.band, SLATE)


def _build_result_cell(result: MetricResult, page_day: float | None) -> Cell:
    if not result.is_tested:
        return Cell(message("not_tested"), "muted")
    note: Content = None
    if result.is_old:
        note = message("old_result", day=Day(result.day))
    elif result.day != page_day and not math.isnan(result.day):
        note = Day(result.day)
    return Cell(Result(result.value, result.metric), "strong", note)


def _is_rank_shown(result: MetricResult) -> bool:
    """A supplementary metric without a direction, such as age, is context and not a result to rank."""
    return result.rank.is_known and not (result.metric.supplementary and not result.metric.better)


def _build_rank_cell(result: MetricResult, group_size: int) -> Cell:
    if not _is_rank_shown(result):
        return Cell()
    rank = result.rank
    note = word("of_size", size=int(rank.size)) if rank.size != group_size else None
    return Cell(describe_short_rank(rank), _RANK_STYLES.get(result.band, ""), note)
