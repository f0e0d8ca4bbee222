"""The section on reconstructing the results from the leading components."""

import math
from functools import partial

import numpy as np
import pandas as pd

from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import (
    Block,
    Cell,
    Column,
    Columns,
    Figure,
    Medium,
    Paragraph,
    Row,
    Section,
    Slider,
    Table,
    arrange_in_rows,
)
from reporter.documents.phrases import describe_level
from reporter.documents.report.analysis.cells import set_significant_digits
from reporter.documents.report.analysis.view import PcaView, get_view
from reporter.figures import charts
from reporter.findings.components import select_largest
from reporter.model.messages import AthleteName, Difference, Message, Percent, Sentences
from reporter.model.squad import Metric

_message = partial(Message, "report/reconstruction")
_MAX_CONSECUTIVE_STEPS, _PRINTED_STEP_COUNT, _MAX_TABLE_METRICS, _MAX_PLOTTED_CELLS = 10, 4, 14, 6000
_PRINT_SIZE, _SCREEN_SIZE = 156, 260
_ERROR_DIGITS = 3


def list_figures(view: PcaView) -> FigureFactories:
    counts = _list_counts(view) if view.keys and view.is_fitted else []
    size = _PRINT_SIZE if view.is_curve else _SCREEN_SIZE
    return {_name_figure(count): partial(_draw_reconstruction, view, count, size) for count in counts}


def _name_figure(count: int) -> str:
    return f"reconstruction_{count}"


def build_section(view: PcaView, medium: Medium) -> Section | None:
    if not (factories := list_figures(view)):
        return None
    context, counts, retained_count = view.context, _list_counts(view), view.components.count
    guide = _message("dot_guide")
    if view.is_curve:
        guide = _message("curve_guide", athlete=AthleteName(context.compute_once(_select_example_id)))
    has_figures = medium == "screen" or view.is_curve
    blocks: list[Block] = [Paragraph(Sentences(_message("introduction"), has_figures and guide), "intro")]
    if medium == "screen":
        steps = [
            Columns([[_draw_reconstruction(view, count, _SCREEN_SIZE)], [_build_example_table(view, count)]])
            for count in counts
        ]
        blocks.append(Slider(_message("slider_label"), steps, counts.index(retained_count)))
    else:
        preferred_counts = [1, retained_count, counts[-1], *counts[1 :: max(1, len(counts) // 3)], *counts]
        counts = sorted(list(dict.fromkeys(preferred_counts))[:_PRINTED_STEP_COUNT])
        if has_figures:
            blocks += arrange_in_rows(view.get_figures(factories, *map(_name_figure, counts)), "quarters")
    blocks += _build_error_table(view, [0, *counts])
    name = "heading" if context.spec.pca.center else "heading_uncentred"
    heading = _message(name, count=retained_count, percent=_get_cumulative_percent(view, retained_count))
    return Section("reconstruction", heading, blocks, _message("short_title"))


def _list_counts(view: PcaView) -> list[int]:
    """Return the numbers of components to show. The last is all that the model holds."""
    max_count = len(view.components.model.component_names)
    return sorted({*range(1, min(max_count, _MAX_CONSECUTIVE_STEPS) + 1), max_count, view.components.count})


def _get_cumulative_percent(view: PcaView, count: int) -> Percent:
    return Percent(view.components.model.variance["cumulative"].iloc[count - 1])


def _select_example_id(context: PageContext) -> str:
    """Return the athlete farthest from the centre, among those with the fewest imputed values."""
    view = get_view(context)
    assert view
    result = view.components.result
    imputed_counts, values = result.imputed_mask.sum(axis=1), result.standardised_values
    distances = pd.Series(np.einsum("ij,ij->i", values, values), result.values.index)
    return str(select_largest(distances[imputed_counts == imputed_counts.min()], 1).index[0])


def _refine_precision(view: PcaView, metric: Metric, digits: int) -> Metric:
    return set_significant_digits(metric, view.components.reconstruction_error[metric.name].iloc[0], digits)


def _build_error_table(view: PcaView, counts: list[int]) -> list[Block]:
    errors, retained_count, rows = view.components.reconstruction_error, view.components.count, []
    for metric in view.metrics[:_MAX_TABLE_METRICS]:
        refined = _refine_precision(view, metric, _ERROR_DIGITS)
        cells = [
            Cell(Difference(errors[metric.name][count], refined), "strong" if count == retained_count else "")
            for count in counts
        ]
        rows.append(Row([Cell(metric), *cells]))
    columns = [Column(_message("error_heading"), "left", 30), *(Column(count) for count in counts)]
    key = Sentences(
        _message("error_key"), len(rows) < len(view.metrics) and Message("report/loadings", "truncated_key")
    )
    return [Table(columns, rows), Paragraph(key, "key")]


def _build_example_table(view: PcaView, count: int) -> Table:
    athlete_id, rows = view.context.compute_once(_select_example_id), []
    reconstructed = view.components.reconstruct(count, [athlete_id]).iloc[0]
    for metric in view.metrics[:_MAX_TABLE_METRICS]:
        measured = view.get_measured(metric)[athlete_id]
        if not math.isnan(measured):
            refined = max(metric, _refine_precision(view, metric, _ERROR_DIGITS - 1), key=lambda each: each.decimals)
            values = (describe_level(measured, metric), describe_level(reconstructed[metric.name], refined))
            rows.append(Row([Cell(metric), *(Cell(value) for value in values)]))
    columns = [Column(_message("measured_heading")), Column(_message("reconstructed_heading"))]
    return Table([Column(AthleteName(athlete_id), "left"), *columns], rows)


def _draw_reconstruction(view: PcaView, count: int, size: int) -> Figure:
    context, components, result = view.context, view.components, view.components.result
    titles = (context.format_text(_message("measured_axis")), context.format_text(_message("reconstructed_axis")))
    if components.curve_positions is not None:
        athlete_ids, completed = [context.compute_once(_select_example_id)], components.completed_values
        curves = (completed.loc[athlete_ids], components.reconstruct(count, athlete_ids))
        actual, reconstructed = ((curve.iloc[0] - completed.mean()).to_numpy() for curve in curves)
        drawing = charts.draw_curve_comparison(
            components.curve_positions, actual, reconstructed, names=titles, palette=context.palette, size=size
        )
    else:
        indices = context.compute_once(_select_plotted_rows)
        values, is_measured = result.values.iloc[indices], ~result.imputed_mask[indices]
        frames = (values, components.model.inverse_transform(result.athlete_coord.iloc[indices, :count]))
        means, spreads = values.mean().to_numpy(), values.std().replace(0, 1).to_numpy()
        actual, reconstructed = (((frame.to_numpy() - means) / spreads)[is_measured] for frame in frames)
        drawing = charts.draw_reconstruction_plot(
            actual, reconstructed, titles=titles, palette=context.palette, size=size
        )
    title = _message("step_title", count=count, percent=_get_cumulative_percent(view, count))
    return Figure(_name_figure(count), drawing, title)


def _select_plotted_rows(context: PageContext) -> list[int]:
    """Return evenly spaced row indices in order of id, with about `_MAX_PLOTTED_CELLS` cells at most."""
    view = get_view(context)
    assert view
    values = view.components.result.values
    return list(values.index.argsort()[:: math.ceil(values.size / _MAX_PLOTTED_CELLS)])
