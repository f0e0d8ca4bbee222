"""The sheets for coaches. Each holds only the athletes and metrics in the context's scope."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, partial

import numpy as np

from reporter.analysis.comparison_groups import get_label_sort_key
from reporter.documents.changes import compute_difference, describe_alert, get_alert_style
from reporter.documents.context import PageContext
from reporter.documents.model import CellStyle
from reporter.documents.phrases import get_athlete_findings, name_composite, name_group, word
from reporter.documents.report.results import get_shading
from reporter.documents.workbook.model import MetricCells, Sheet, SheetCell, SheetColumn, make_date_cell
from reporter.model.messages import Content, Message

_MIN_TEXT_WIDTH, _MAX_TEXT_WIDTH, _SENTENCE_WIDTH = 10, 40, 90
_VERDICT_WIDTH = 25

type Rows = Iterator[Sequence[SheetCell]]

message = partial(Message, "office")
squad_message = partial(Message, "report/squad")


def make_text_column(heading: str, values: Iterable[str]) -> SheetColumn:
    """Return a column that is wide enough for `values`, within limits."""
    length = max(map(len, values), default=0) + 3
    return SheetColumn(heading, min(max(length, _MIN_TEXT_WIDTH), _MAX_TEXT_WIDTH), is_text=True)


class StaffSheets:
    def __init__(self, context: PageContext) -> None:
        self._context, self._findings = context, get_athlete_findings(context)
        self._monitoring = context.session.monitoring
        self._metrics = [MetricCells(context, metric) for metric in context.scope.metrics]
        self._make_date = cache(partial(make_date_cell, context))
        self._translate = cache(lambda template, name: context.format_text(Message(template, name)))
        squad = context.squad
        names, ids = squad.names.tolist(), squad.results.index.tolist()
        groups = [(str(column), labels.tolist()) for column, labels in squad.groups.items()]
        columns = [(self._translate("wording", "athlete_heading"), names)]
        columns += [(self._translate("office", "id_heading"), ids)] * (ids != names) + groups
        self._athlete_columns = [make_text_column(heading, values) for heading, values in columns]
        self._athlete_values = [values for _, values in columns]
        self._indices = sorted(
            self._findings.athlete_indices.tolist(),
            key=lambda index: get_label_sort_key([*(labels[index] for _, labels in groups), names[index], ids[index]]),
        )

    def build_sheets(self) -> list[Sheet]:
        """Return the sheets that this data gives."""
        sheets = [self._build_results(), self._build_ranks(), self._build_changes(), self._build_alerts()]
        return [
            sheet for sheet in (*sheets, self._build_targets(), self._build_norms(), self._build_history()) if sheet
        ]

    def _make_sheet(self, name: Content, columns: Sequence[SheetColumn], rows: Rows) -> Sheet:
        return Sheet(self._context.format_text(name), [*self._athlete_columns, *columns], rows)

    def _make_column(self, heading: Content, width: float = 12, is_text: bool = False) -> SheetColumn:
        return SheetColumn(self._context.format_text(heading), width, is_text)

    def _get_identity_cells(self, index: int) -> list[SheetCell]:
        """Return the name, id and groups of the athlete in row `index`."""
        return [SheetCell(values[index]) for values in self._athlete_values]

    def _make_metric_columns(self, with_units: bool) -> list[SheetColumn]:
        headings = [
            f"{cells.metric.label} ({cells.unit.value})" if with_units and cells.unit.value else cells.metric.label
            for cells in self._metrics
        ]
        # A heading wraps at its spaces, beside the filter button.
        return [
            make_text_column(text, [f"{part}  " for part in text.split()])._replace(is_text=False) for text in headings
        ]

    def _make_result_columns(self) -> list[SheetColumn]:
        """Return the leading columns of a sheet with one row for each result. `_describe_result` fills them."""
        labels = [metric.label for metric in self._context.scope.metrics]
        return [
            make_text_column(self._translate("wording", "test_heading"), labels),
            *[self._make_column(message("date_heading"))] * bool(self._context.squad.timeline),
            self._make_column(word("result_heading")),
            self._make_column(message("unit_heading"), 9, is_text=True),
        ]

    def _describe_result(self, cells: MetricCells, day: float, value: float) -> list[SheetCell]:
        dates = [self._make_date(day) if math.isfinite(day) else SheetCell(None)] * bool(self._context.squad.timeline)
        return [cells.label, *dates, cells.make_result(value), cells.unit]

    def _build_results(self) -> Sheet:
        recency = self._monitoring.recency
        days = recency.get_last_test_days(self._findings.column_indices) if recency else None

        def iter_rows() -> Rows:
            for index in self._indices:
                results = zip(self._metrics, self._findings.get_results(index), strict=True)
                yield [
                    *self._get_identity_cells(index),
                    *([] if days is None else [self._make_date(float(days[index]))]),
                    *(cells.make_result(result.value, get_shading(result)) for cells, result in results),
                ]

        columns = [self._make_column(message("last_tested_heading"))] * bool(recency)
        return self._make_sheet(squad_message("results_title"), columns + self._make_metric_columns(True), iter_rows())

    def _build_ranks(self) -> Sheet:
        context, standings = self._context, self._context.session.standings
        groups = standings.comparison_groups.groups
        group_names = {group.labels: context.format_text(name_group(context, group.labels)) for group in groups}

        def iter_rows() -> Rows:
            for index in self._indices:
                group, results = self._findings.get_group(index), self._findings.get_results(index)
                yield [
                    *self._get_identity_cells(index),
                    SheetCell(group_names[group.labels] if group.is_ranked else None),
                    SheetCell(len(group.members) if group.is_ranked else None),
                    *(
                        SheetCell(result.rank.position, "0", "strong")
                        for result in self._findings.get_composites(index)
                    ),
                    *(SheetCell(result.rank.position, "0", get_shading(result)) for result in results),
                ]

        columns = [
            make_text_column(self._translate("report/squad", "ranked_in_heading"), group_names.values()),
            self._make_column(message("group_size_heading"), 10),
            *(self._make_column(name_composite(context, composite), 14) for composite in standings.composites),
        ]
        return self._make_sheet(message("ranks_sheet"), columns + self._make_metric_columns(False), iter_rows())

    def _describe_verdict(self, verdict: str | None) -> str | None:
        if verdict == "usual":
            return self._translate("changes", "no_clear_change")
        return verdict and self._translate("office", f"verdict_{verdict}")

    def _build_changes(self) -> Sheet | None:
        changes = self._monitoring.changes
        if changes is None or np.isnan(changes.baselines[:, self._findings.column_indices]).all():
            return None

        def iter_rows() -> Rows:
            for index in self._indices:
                alerts = [alert for alert in self._findings.get_alerts(index) if alert.verdict]
                styles = {(alert.metric.name, alert.verdict): get_alert_style(alert) for alert in alerts}
                identity, days = (
                    self._get_identity_cells(index),
                    changes.latest_days[index, self._findings.column_indices],
                )
                for cells, change, day in zip(
                    self._metrics, self._findings.get_changes(index), days.tolist(), strict=True
                ):
                    if change is None:
                        continue
                    verdict = self._describe_verdict(change.verdict)
                    if change.spans_shift:
                        verdict = self._translate("changes", "squad_shift_badge")
                    yield [
                        *identity,
                        *self._describe_result(cells, day, change.latest),
                        cells.make_result(change.baseline),
                        cells.make_difference(compute_difference(change.baseline, change.latest, cells.metric)),
                        SheetCell(verdict, style=styles.get((cells.metric.name, change.verdict), "muted")),
                    ]

        columns = [
            *self._make_result_columns(),
            self._make_column(message("baseline_heading")),
            self._make_column(word("change_heading")),
            self._make_column(message("verdict_heading"), _VERDICT_WIDTH, is_text=True),
        ]
        return self._make_sheet(message("changes_sheet"), columns, iter_rows())

    def _build_alerts(self) -> Sheet:
        """Return the alerts, most serious first. The sheet exists even if there is none."""
        metrics = {cells.metric.name: cells for cells in self._metrics}

        def iter_rows() -> Rows:
            for alert in self._findings.alerts:
                cells = metrics[alert.metric.name]
                kind = self._describe_verdict(alert.verdict) or self._translate("changes", f"{alert.kind}_badge")
                yield [
                    *self._get_identity_cells(alert.athlete_index),
                    *self._describe_result(cells, alert.day, alert.value),
                    (cells.make_level if alert.kind == "limit" else cells.make_result)(alert.reference),
                    SheetCell(kind, style=get_alert_style(alert)),
                    SheetCell(self._context.format_text(describe_alert(self._context, alert, alert.metric))),
                ]

        columns = [
            *self._make_result_columns(),
            self._make_column(message("reference_heading")),
            self._make_column(message("alert_heading"), _VERDICT_WIDTH, is_text=True),
            self._make_column(message("details_heading"), _SENTENCE_WIDTH, is_text=True),
        ]
        return self._make_sheet(squad_message("alerts_title"), columns, iter_rows())

    def _build_targets(self) -> Sheet | None:
        if not self._monitoring.targets.has_target[self._findings.column_indices].any():
            return None

        def iter_rows() -> Rows:
            for index in self._indices:
                identity, results = self._get_identity_cells(index), self._findings.get_results(index)
                for cells, result, target in zip(
                    self._metrics, results, self._findings.get_targets(index), strict=True
                ):
                    if math.isnan(target.target):
                        continue
                    verdict = self._translate("office", "target_met" if target.is_met else "target_missed")
                    style: CellStyle = "better" if target.is_met else "worse"
                    yield [
                        *identity,
                        *self._describe_result(cells, result.day, result.value),
                        cells.make_level(target.target),
                        cells.make_difference(target.gap),
                        SheetCell(verdict if result.is_tested else None, style=style),
                        SheetCell(self._translate("office", "yes") if target.is_within_error else None),
                    ]

        columns = [
            *self._make_result_columns(),
            self._make_column(word("target_heading")),
            self._make_column(message("gap_heading"), 14),
            self._make_column(message("verdict_heading"), is_text=True),
            self._make_column(message("within_error_heading"), 16, is_text=True),
        ]
        return self._make_sheet(message("targets_sheet"), columns, iter_rows())

    def _build_norms(self) -> Sheet | None:
        norms, columns = self._monitoring.norms, self._findings.column_indices
        if norms is None or np.isnan(norms.percentiles[:, columns]).all():
            return None
        formats = {-1: '"<"0', 0: "0", 1: '">"0'}

        def iter_rows() -> Rows:
            for index in self._indices:
                percentiles, sides = (
                    array[index, columns].tolist() for array in (norms.percentiles, norms.beyond_table)
                )
                yield [
                    *self._get_identity_cells(index),
                    *map(SheetCell, percentiles, map(formats.__getitem__, sides), strict=True),
                ]

        return self._make_sheet(squad_message("norms_title"), self._make_metric_columns(False), iter_rows())

    def _build_history(self) -> Sheet | None:
        """Return one row for each athlete and date, with the columns of the results."""
        if self._monitoring.changes is None:
            return None

        def iter_rows() -> Rows:
            for index in self._indices:
                rows: dict[float, list[SheetCell]] = defaultdict(lambda: [SheetCell(None)] * len(self._metrics))
                for position, column in enumerate(self._findings.column_indices.tolist()):
                    days, values = self._monitoring.get_history(index, column)
                    for day, value in zip(days.tolist(), values.tolist(), strict=True):
                        rows[day][position] = self._metrics[position].make_result(value)
                identity = self._get_identity_cells(index)
                yield from ([*identity, self._make_date(day), *rows[day]] for day in sorted(rows))

        columns = [self._make_column(message("date_heading")), *self._make_metric_columns(True)]
        return self._make_sheet(message("history_sheet"), columns, iter_rows())
