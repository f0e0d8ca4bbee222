"""Tables of loadings, and lists of the dimensions of a rotated solution."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from reporter.documents.model import Block, BulletList, Cell, Column, Medium, Paragraph, Row, Table
from reporter.documents.report.analysis.cells import (
    INTERVAL_HEADING,
    create_metric_column,
    create_number_cell,
    format_range,
)
from reporter.documents.report.analysis.naming import describe_high_score, name_dimension
from reporter.documents.report.analysis.view import PcaView
from reporter.findings.factors import Dimension, LoadingStructure, assess_dimension
from reporter.model.messages import Content, Message, Number, Percent, Sentences, Series
from reporter.model.squad import Metric
from reporter.stats.bootstrap import CONFIDENCE_LEVEL, BootstrapIntervals

_message = partial(Message, "report/loadings")
MAX_COLUMNS: dict[Medium, int] = {"print": 6, "screen": 20}
MAX_ROWS: dict[Medium, int] = {"print": 40, "screen": 300}
# With more dimensions than this, an interval stands under its loading and not in a column of its own.
_MAX_DIMENSIONS_WITH_INTERVAL_COLUMNS = 3


def build_loading_table(
    loadings: pd.DataFrame,
    intervals: BootstrapIntervals | None,
    metrics: Sequence[Metric],
    cutoff: float,
    medium: Medium,
    key: Content,
    extra_columns: Sequence[tuple[Content, pd.Series]] = (),
) -> list[Block]:
    """Return a table with a row for each of `metrics`, and `key` below it. Loadings under `cutoff` are muted.

    `extra_columns` pairs a heading with values by metric name.
    """
    keys, shown_metrics = list(loadings.columns[: MAX_COLUMNS[medium]]), metrics[: MAX_ROWS[medium]]
    names = [metric.name for metric in shown_metrics]
    has_interval_columns = len(keys) <= _MAX_DIMENSIONS_WITH_INTERVAL_COLUMNS
    columns, cells_by_column = [create_metric_column(18)], [[Cell(metric) for metric in shown_metrics]]
    for dimension in keys:
        cells = [
            create_number_cell(value, style="strong" if abs(value) >= cutoff else "muted")
            for value in loadings[dimension][names]
        ]
        ranges = _list_ranges(intervals, dimension, names)
        if ranges and has_interval_columns:
            columns += [Column(dimension), Column(INTERVAL_HEADING, "left", 12)]
            cells_by_column += [cells, [Cell(note=limits) for limits in ranges]]
        else:
            columns.append(Column(dimension))
            cells_by_column.append([cell._replace(note=n) for cell, n in zip(cells, ranges, strict=False)] or cells)
    for heading, values in extra_columns:
        columns.append(Column(heading, width=6))
        cells_by_column.append([create_number_cell(value) for value in values[names]])
    is_truncated = len(names) < len(metrics) or len(keys) < loadings.shape[1]
    rows = [Row(cells) for cells in zip(*cells_by_column, strict=True)]
    return [
        Table(columns, rows, style="" if has_interval_columns else "stacked", is_sortable=True),
        Paragraph(
            Sentences(
                key,
                intervals and _message("bootstrap_key", level=Percent(100 * CONFIDENCE_LEVEL)),
                _message("cutoff_key", cutoff=Number(cutoff)),
                is_truncated and _message("truncated_key"),
            ),
            "key",
        ),
    ]


def _list_ranges(intervals: BootstrapIntervals | None, dimension: str, names: list[str]) -> list[Message]:
    if intervals is None or dimension not in intervals.lower:
        return []
    limits = zip(intervals.lower[dimension][names], intervals.upper[dimension][names], strict=True)
    return [format_range(Number(lower), Number(upper)) for lower, upper in limits]


def build_dimension_list(
    view: PcaView, structure: LoadingStructure, intervals: BootstrapIntervals | None
) -> BulletList:
    items: list[Content] = [_describe_dimension(view, dimension, intervals) for dimension in structure.dimensions]
    if metrics := structure.unassigned_metrics:
        cutoff = Number(structure.cutoff)
        items.append(_message("unassigned", count=len(metrics), metrics=Series(metrics, 8), cutoff=cutoff))
    return BulletList(items)


def _describe_dimension(view: PcaView, dimension: Dimension, intervals: BootstrapIntervals | None) -> Sentences:
    parameters = {"key": dimension.key, "name": name_dimension(dimension), "percent": Percent(dimension.percent)}
    summary = _message("dimension", **parameters)
    if intervals:
        lower, upper = (Percent(round(limit)) for limit in intervals.variance_percent.T[dimension.key])
        level = Percent(100 * CONFIDENCE_LEVEL)
        summary = _message("dimension_with_interval", level=level, lower=lower, upper=upper, **parameters)
    meaning: Content = None
    if dimension.singleton:
        meaning = _message("singleton", metric=dimension.singleton)
    elif dimension.name:
        meaning = describe_high_score(dimension.positive, dimension.negative)
    confidence = assess_dimension(dimension, intervals, len(view.multivariate.sample.values))
    return Sentences(summary, meaning, view.is_fitted and _message(confidence))
