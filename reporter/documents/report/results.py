"""The tables of everyone's results and norm percentiles."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import batched

import numpy as np

from reporter.analysis.comparison_groups import get_label_sort_key
from reporter.documents.changes import VERDICT_SYMBOLS
from reporter.documents.context import PageContext
from reporter.documents.model import Block, Cell, CellStyle, Column, Paragraph, Row, Section
from reporter.documents.phrases import describe_level, get_athlete_findings, name_group, to_sort_value, word
from reporter.documents.report.athlete_rows import AthleteRows
from reporter.documents.selection import select_listed_metrics
from reporter.findings.athletes import BOTTOM_PERCENTILE, TOP_PERCENTILE, MetricResult
from reporter.findings.squad import MIN_DESCRIBED_GROUP_SIZE
from reporter.model.messages import Content, Message, Number, Result, Sentences, Series
from reporter.model.squad import Metric

_MAX_CELLS = {"print": 4000, "screen": 120_000}
_PRINTED_COLUMN_COUNT, _MAX_TYPICAL_ROWS = 10, 60
_OUTER_PERCENTILES = (10, 90)
_TARGET_MARK, _LIMIT_MARK, _OLD_MARK, _SUSPECT_MARK = "•", "!", "†", "?"
_MARK_KEYS = {
    _TARGET_MARK: "target_mark",
    _LIMIT_MARK: "limit_mark",
    _OLD_MARK: "old_mark",
    _SUSPECT_MARK: "suspect_mark",
}
_MARK_KEYS |= {VERDICT_SYMBOLS[verdict]: "change_marks" for verdict in ("better", "worse")}
_MARK_KEYS |= {VERDICT_SYMBOLS[verdict]: "undirected_change_marks" for verdict in ("higher", "lower")}

message = partial(Message, "report/squad")


@dataclass(frozen=True)
class ResultTables:
    context: PageContext
    rows: AthleteRows

    @cached_property
    def _metric_indices(self) -> list[int]:
        max_count = max(_PRINTED_COLUMN_COUNT, _MAX_CELLS[self.rows.medium] // max(1, len(self.rows.indices)))
        return self.context.compute_once(select_listed_metrics)[:max_count]

    def _split_columns(self, indices: Sequence[int]) -> list[tuple[int, ...]]:
        """Split `indices` into tables that fit across a page. One more than usual is squeezed in to save a table."""
        is_single = self.rows.medium == "screen" or len(indices) <= _PRINTED_COLUMN_COUNT + 1
        table_count = 1 if is_single else math.ceil(len(indices) / _PRINTED_COLUMN_COUNT)
        return list(batched(indices, max(1, math.ceil(len(indices) / table_count)), strict=False))

    @cached_property
    def _cells(self) -> dict[int, list[Cell]]:
        """For each listed athlete, a cell for each metric in scope."""
        return {index: self._build_cells(index) for index in self.rows.indices}

    def _build_cells(self, athlete_index: int) -> list[Cell]:
        findings = get_athlete_findings(self.context)
        alert_marks: dict[str, str] = {}
        for alert in findings.get_alerts(athlete_index):
            mark = _SUSPECT_MARK if alert.kind == "suspect" else VERDICT_SYMBOLS.get(alert.verdict or "", "")
            alert_marks[alert.metric.name] = alert_marks.get(alert.metric.name) or mark
        cells = []
        for result, target in zip(
            findings.get_results(athlete_index), findings.get_targets(athlete_index), strict=True
        ):
            marks = _TARGET_MARK * target.is_met + _LIMIT_MARK * target.is_beyond_limit + _OLD_MARK * result.is_old
            marks = alert_marks.get(result.metric.name, "") + marks
            cells.append(
                Cell(
                    Result(result.value, result.metric, with_unit=False),
                    get_shading(result),
                    marks,
                    to_sort_value(result.value),
                )
            )
        return cells

    @cached_property
    def _days_since_test(self) -> list[float] | None:
        """None without real dates, or if everyone in scope was tested on the last day."""
        findings, recency = get_athlete_findings(self.context), self.context.session.monitoring.recency
        timeline = self.context.squad.timeline
        if recency is None or timeline is None or timeline.calendar.yearly or timeline.calendar.as_typed:
            return None
        days = recency.get_days_since_test(findings.column_indices)
        return days.tolist() if days[findings.athlete_indices].any() else None

    def build_results(self) -> Section | None:
        if not self._metric_indices:
            return None
        tables = [
            self._build_result_table(indices, is_first=not position)
            for position, indices in enumerate(self._split_columns(self._metric_indices))
        ]
        heading = message("results_heading" if self.rows.is_complete else "results_extremes_heading")
        return Section(
            "results", heading, [Paragraph(self._describe_key(), "intro"), *tables], message("results_title")
        )

    def _build_result_table(self, indices: Sequence[int], is_first: bool) -> Block:
        metrics, days = (
            [self.context.scope.metrics[index] for index in indices],
            self._days_since_test if is_first else None,
        )
        columns = [
            Column(metric, note=None if metric.notation in ("clock", "feet") else metric.unit) for metric in metrics
        ]

        def build_cells(athlete_index: int) -> list[Cell]:
            cells = [self._cells[athlete_index][index] for index in indices]
            day_count = days[athlete_index] if days else None
            return (
                cells
                if day_count is None
                else [*cells, Cell(Number(day_count, 0), "muted", sort_value=to_sort_value(day_count))]
            )

        footer = [
            Row(
                [
                    Cell(label),
                    *[Cell()] * self.rows.has_group_column,
                    *map(_build_level_cell, metrics, [values[index] for index in indices], strict=True),
                    *[Cell()] * bool(days),
                ]
            )
            for label, values in self._footer_values
        ]
        return self.rows.build_table(
            [*columns, *[Column(message("days_heading"), width=6)] * bool(days)], build_cells, footer
        )

    @cached_property
    def _footer_values(self) -> list[tuple[Content, list[float]]]:
        """The medians of the largest groups, and the targets that all listed athletes share."""
        context, findings = self.context, get_athlete_findings(self.context)
        rows: list[tuple[Content, list[float]]] = []
        # A median can be the result of an athlete outside the scope.
        if context.scope.athlete_ids is None:
            groups = [
                pair
                for pair in zip(context.session.standings.comparison_groups.groups, findings.medians, strict=True)
                if pair[0].is_ranked and len(pair[0].members) >= MIN_DESCRIBED_GROUP_SIZE
            ]
            largest = sorted(groups, key=lambda pair: -len(pair[0].members))[:_MAX_TYPICAL_ROWS]
            for group, medians in sorted(largest, key=lambda pair: get_label_sort_key(pair[0].labels)):
                label = (
                    message("typical_group_row", group=name_group(context, group.labels))
                    if self.rows.is_grouped
                    else message("typical_row")
                )
                rows.append((label, medians))
        targets = context.session.monitoring.targets.values[np.ix_(self.rows.indices, findings.column_indices)]
        common = np.where((targets == targets[:1]).all(axis=0), targets[0], np.nan) if len(targets) else np.empty(0)
        return [*rows, (word("target_heading"), common.tolist())] if np.isfinite(common).any() else rows

    def _describe_key(self) -> Sentences:
        cells = [row[index] for row in self._cells.values() for index in self._metric_indices]
        styles, marks = {cell.style.split(" ")[0] for cell in cells}, {mark for cell in cells for mark in cell.note}
        total, shown = len(get_athlete_findings(self.context).athlete_indices), len(self._metric_indices)
        return Sentences(
            not self.rows.is_complete and message("results_extremes", shown=len(self.rows.indices) // 2, total=total),
            shown < len(self.context.scope.metrics)
            and message("results_unlisted", shown=shown, total=len(self.context.scope.metrics)),
            styles & {"top", "bottom"} and message("key_shading"),
            styles & {"high", "low"} and message("key_undirected_shading"),
            any(cell.sort_value is None for cell in cells) and message("key_not_tested"),
            *(
                message(f"key_{name}")
                for name in dict.fromkeys(name for mark, name in _MARK_KEYS.items() if mark in marks)
            ),
        )

    def build_norms(self) -> Section | None:
        norms, columns = self.context.session.monitoring.norms, get_athlete_findings(self.context).column_indices
        if norms is None:
            return None
        indices = [
            index
            for index in self._metric_indices
            if np.isfinite(norms.percentiles[self.rows.indices, columns[index]]).any()
        ]
        if not indices:
            return None

        metrics = list(self.context.squad.metrics.values())

        def build_cells(column_indices: list[int], athlete_index: int) -> list[Cell]:
            values, sides = (
                norms.percentiles[athlete_index, column_indices],
                norms.beyond_table[athlete_index, column_indices],
            )
            numbers = (Number(value if math.isnan(value) else min(99, max(1, value)), 0) for value in values.tolist())
            return [
                Cell(
                    Sentences(">" if side > 0 else "<", number) if side else number,
                    _get_percentile_shading(value) if metrics[column_index].better else "",
                    sort_value=to_sort_value(value + side / 2),
                )
                for column_index, number, value, side in zip(
                    column_indices, numbers, values.tolist(), sides.tolist(), strict=True
                )
            ]

        tables = [
            self.rows.build_table(
                [Column(self.context.scope.metrics[index]) for index in part],
                partial(build_cells, columns[list(part)].tolist()),
            )
            for part in self._split_columns(indices)
        ]
        label_indices = np.unique(norms.label_indices[np.ix_(self.rows.indices, columns[indices])])
        intro = message(
            "norms_intro", norms=Series([norms.labels[index] for index in label_indices if index >= 0], 6, "semicolon")
        )
        return Section("norms", message("norms_heading"), [Paragraph(intro, "intro"), *tables], message("norms_title"))


def get_shading(result: MetricResult) -> CellStyle:
    band = result.band
    if result.metric.supplementary and not result.metric.better:
        return ""
    return _get_percentile_shading(result.rank.percentile) if band in ("top", "bottom") else band


def _get_percentile_shading(percentile: float) -> CellStyle:
    if percentile >= TOP_PERCENTILE:
        return "top far" if percentile >= _OUTER_PERCENTILES[1] else "top"
    if percentile <= BOTTOM_PERCENTILE:
        return "bottom far" if percentile <= _OUTER_PERCENTILES[0] else "bottom"
    return ""


def _build_level_cell(metric: Metric, value: float) -> Cell:
    if math.isnan(value):
        return Cell()
    return Cell(
        Number(value, metric.decimals) if metric.better == "zero" else describe_level(value, metric, with_unit=False)
    )
