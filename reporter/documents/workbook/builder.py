"""The whole workbook: the sheets for coaches, a key with the notes, and the statistics."""

import numbers
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from reporter.documents.context import PageContext
from reporter.documents.notes import list_notes
from reporter.documents.workbook.model import Sheet, SheetCell, SheetColumn, Workbook
from reporter.documents.workbook.staff_sheets import StaffSheets, make_text_column, message, squad_message
from reporter.model.messages import Series

# Each of these is computed from shared metrics only, or has one independent row for each metric.
_STATISTICS = (
    *("squad_change", "reliability", "quality_reliability", "metric_selection"),
    *("correlation", "correlation_p", "adequacy", "retention_advice"),
    *("pca_variance", "pca_metric_cor", "pca_metric_cos2", "pca_metric_contrib", "pca_rotated_loadings"),
    *("pca_athlete_coord", "factor_loadings", "factor_correlations", "factor_metrics", "factor_variance"),
    *("factor_fit", "factor_scores"),
)
_MAX_STATISTICS_CELLS = 250_000
_PROSE_WIDTH = 100
# Three decimals, unless they would hide a small value such as a p-value.
_STATISTIC_FORMAT, _SMALL_STATISTIC_FORMAT, _SMALL_STATISTIC = "0.000", "0.0E+00", 0.0005


def build_workbook(context: PageContext, tables: Mapping[str, pd.DataFrame]) -> Workbook:
    """Return the workbook for the audience of `context`, with those of `tables` that are statistics."""
    hidden_names = [name for name in context.squad.metrics if not context.scope.includes_metric(name)]
    frames = {
        name: tables[name].drop(index=hidden_names, columns=hidden_names, errors="ignore")
        for name in _STATISTICS
        if name in tables
    }
    omitted_names = [name for name, frame in frames.items() if frame.size > _MAX_STATISTICS_CELLS]
    statistics = [
        _build_statistics(name, frame) for name, frame in frames.items() if name not in omitted_names and frame.size
    ]
    sheets = [*StaffSheets(context).build_sheets(), _build_key(context, bool(statistics), omitted_names), *statistics]
    return Workbook(context.title, sheets, context.palette, context.spec.report.paper)


def _build_key(context: PageContext, has_statistics: bool, omitted_names: Sequence[str]) -> Sheet:
    metrics, monitoring = context.scope.metrics, context.session.monitoring
    norms, columns = monitoring.norms, context.squad.results.columns.get_indexer(pd.Index(context.scope.metric_names))
    norm_labels = (
        [norms.labels[index] for index in np.unique(norms.label_indices[:, columns]) if index >= 0] if norms else []
    )
    paragraphs = [
        any(metric.better for metric in metrics) and squad_message("key_shading"),
        not all(metric.better for metric in metrics) and squad_message("key_undirected_shading"),
        message("key_ranks"),
        context.session.standings.has_overall and squad_message("key_missed_metrics"),
        monitoring.changes and message("key_changes"),
        any(metric.better == "zero" for metric in metrics) and message("key_asymmetry_changes"),
        norm_labels and squad_message("norms_intro", norms=Series(norm_labels, 6, "semicolon")),
        has_statistics and message("key_statistics"),
        omitted_names and message("key_omitted_tables", tables=Series(omitted_names, len(omitted_names))),
        *(note.message for note in list_notes(context)),
    ]
    rows = [[SheetCell(context.format_text(paragraph))] for paragraph in paragraphs if paragraph]
    columns_of_sheet = [SheetColumn(context.title, _PROSE_WIDTH, is_text=True)]
    return Sheet(context.format_text(message("key_sheet")), columns_of_sheet, rows, is_prose=True)


def _build_statistics(name: str, frame: pd.DataFrame) -> Sheet:
    columns = [make_text_column(str(frame.index.name or ""), map(str, frame.index))]
    columns += [
        make_text_column(str(heading), [f"{part}  " for part in str(heading).split()])._replace(
            is_text=not pd.api.types.is_numeric_dtype(values)
        )
        for heading, values in frame.items()
    ]
    return Sheet(name, columns, ([_make_statistic_cell(value) for value in row] for row in frame.itertuples(name=None)))


def _make_statistic_cell(value: Any) -> SheetCell:
    if pd.isna(value):
        return SheetCell(None)
    if isinstance(value, bool | np.bool_):
        return SheetCell(bool(value))
    if isinstance(value, numbers.Integral):
        return SheetCell(int(value), "0")
    if isinstance(value, numbers.Real):
        return SheetCell(
            float(value), _SMALL_STATISTIC_FORMAT if 0 < abs(float(value)) < _SMALL_STATISTIC else _STATISTIC_FORMAT
        )
    return SheetCell(str(value))
