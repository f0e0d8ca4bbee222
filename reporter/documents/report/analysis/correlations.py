"""The section on the correlations between the metrics."""

from functools import partial

import numpy as np

from reporter.documents.context import FigureFactories
from reporter.documents.model import Block, Figure, Medium, Paragraph, Section, arrange_in_rows
from reporter.documents.report.analysis.factors import get_factor_structure
from reporter.documents.report.analysis.view import PcaView
from reporter.documents.skipped import describe_skipped
from reporter.figures import charts
from reporter.findings.associations import ALPHA, CorrelatedPair, find_strong_pairs
from reporter.findings.components import select_largest
from reporter.model.messages import Message, Number, Sentences, Series
from reporter.stats.correlation import CorrelationResult

_message = partial(Message, "report/correlations")
_MAX_SCATTER_MATRIX_METRICS = 10
# Up to this many metrics, the heat map keeps their order and stands beside the scatter matrix.
_MAX_SMALL_MATRIX_METRICS = 4


def list_figures(view: PcaView) -> FigureFactories:
    if not (correlation := view.multivariate.correlation):
        return {}
    factories = {"correlations": partial(_draw_heat_map, view, correlation)}
    return factories if view.is_curve else factories | {"scatter_matrix": partial(_draw_scatter_matrix, view)}


def build_section(view: PcaView, medium: Medium) -> Section | None:
    short_title, correlation = _message("short_title"), view.multivariate.correlation
    if not correlation:
        if not view.is_fitted:
            return None
        reason = Paragraph(describe_skipped(view.context, correlation))
        return Section("correlations", _message("heading_skipped"), [reason], short_title)
    pairs = [] if view.is_curve else find_strong_pairs(view.session)
    blocks: list[Block] = []
    if pairs:
        items = [_message("pair", first=pair.first, second=pair.second, r=pair.r) for pair in pairs]
        sentence = _message("strongest_pairs", count=len(pairs), pairs=Series(items, style="semicolon"))
        blocks.append(Paragraph(sentence, "intro"))
    factories = list_figures(view)
    if len(correlation.matrix) <= _MAX_SMALL_MATRIX_METRICS:
        blocks += arrange_in_rows(view.get_figures(factories))
    else:
        blocks += view.get_figures(factories) if medium == "screen" else view.get_figures(factories, "correlations")
    return Section("correlations", _select_heading(view, pairs), blocks, short_title)


def _select_heading(view: PcaView, pairs: list[CorrelatedPair]) -> Message:
    if view.is_curve:
        return _message("heading_curve")
    if not pairs:
        return _message("heading_no_pair")
    name = "heading_pair_with_gaps" if view.multivariate.sample.missing_count else "heading_pair"
    return _message(name, first=pairs[0].first, second=pairs[0].second)


def _sort_metric_names(view: PcaView, names: list[str]) -> list[str]:
    """Put correlated metrics side by side: by factor, or else by their angle on the first plane."""
    if view.is_curve or len(names) <= _MAX_SMALL_MATRIX_METRICS or not view.plane:
        return names
    structure = view.context.compute_once(get_factor_structure)
    if structure and len(structure.dimensions) > 1:
        return [metric.name for metric in structure.metrics]
    x, y = view.components.model.metric_cor.loc[names, view.plane].to_numpy().T
    return [names[index] for index in np.argsort(np.arctan2(y, x))]


def _draw_heat_map(view: PcaView, correlation: CorrelationResult) -> Figure:
    context, names = view.context, _sort_metric_names(view, list(correlation.table.index))
    is_numbered = len(names) <= charts.MAX_NUMBERED_METRICS
    drawing = charts.draw_heat_map(
        correlation.table.loc[names, names].to_numpy(),
        view.get_labels(names),
        palette=context.palette,
        format_number=context.format_number,
        is_significant=(correlation.p_values.loc[names, names] < ALPHA).to_numpy() if is_numbered else None,
    )
    caption = Sentences(
        _message("names_on_diagonal" if len(names) <= charts.MAX_DIAGONAL_NAMES else "names_on_rows"),
        _message("darker_is_stronger"),
        is_numbered and _message("star", alpha=Number(ALPHA)),
    )
    return Figure("correlations", drawing, _message(f"title_{view.multivariate.sample.estimator}"), caption)


def _draw_scatter_matrix(view: PcaView) -> Figure:
    """Draw the metrics that the first plane represents best."""
    values = view.multivariate.sample.standardised_values
    cos2 = view.components.model.metric_cos2.iloc[:, :2].sum(axis=1)
    selected = select_largest(cos2[cos2.index.isin(values.columns)], _MAX_SCATTER_MATRIX_METRICS).index
    names = [metric.name for metric in view.metrics if metric.name in selected]
    drawing = charts.draw_scatter_matrix(values[names].to_numpy(), view.get_labels(names), palette=view.context.palette)
    is_complete = len(names) == len(view.metrics)
    title = _message("scatter_title") if is_complete else _message("scatter_title_leading", count=len(names))
    return Figure("scatter_matrix", drawing, title, _message("scatter_caption"))
