"""The section on the athletes' scores."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from reporter.documents.context import FigureFactories
from reporter.documents.model import (
    Block,
    BulletList,
    Cell,
    Column,
    Details,
    Figure,
    Heading,
    Medium,
    Paragraph,
    Row,
    Section,
    Table,
    arrange_in_rows,
)
from reporter.documents.phrases import word
from reporter.documents.report.analysis.cells import create_number_cell
from reporter.documents.report.analysis.metrics import draw_circle
from reporter.documents.report.analysis.naming import name_athletes, name_axis_end
from reporter.documents.report.analysis.representation import (
    MAX_MATRIX_COLUMNS,
    Measure,
    draw_bars,
    draw_matrix,
)
from reporter.documents.report.analysis.view import PcaView
from reporter.documents.time_charts import make_value_formatter
from reporter.figures import charts
from reporter.figures.drawing import FULL_WIDTH, HALF_WIDTH
from reporter.findings.associations import describe_quadrants, find_opposite_pair
from reporter.model.messages import AthleteName, Message, Sentences, Series

_message = partial(Message, "report/athletes")
_MIN_DISTRIBUTION_ATHLETES, _MAX_SCORE_MATRIX_COMPONENTS = 4, 4
_MAX_TABLE_ATHLETES, _MAX_TABLE_COMPONENTS = 2000, 10
# Athletes who were scored on a saved model are listed with their scores, in print too, up to this count.
_MAX_LISTED_SCORED_ATHLETES = 40
_MEASURES: tuple[Measure, ...] = ("cos2", "contribution")


def list_figures(view: PcaView) -> FigureFactories:
    keys, result, factories = view.keys, view.components.result, dict[str, Callable[[], Figure]]()
    if not keys:
        return factories
    if view.plane and len(view.metrics) > 2:
        factories["athlete_map"] = partial(_draw_first_map, view)
    if len(view.metrics) == 2 and (~result.imputed_mask.any(axis=1)).sum() > 1:
        factories["projection"] = partial(_draw_projection, view)
    # Athletes who were scored on a saved model contributed nothing to it.
    measures = _MEASURES if view.is_fitted else ()
    has_distributions = len(keys) > 1 and len(result.values) >= _MIN_DISTRIBUTION_ATHLETES
    # Every cos² is 1 on a plane that holds all of the variance.
    bar_keys = keys[: 2 if len(view.components.model.component_names) > 2 else 1]
    for measure in measures:
        factories[f"athlete_{measure}"] = partial(draw_bars, view, f"athlete_{measure}", "athlete", measure, bar_keys)
    for measure in measures if has_distributions else ():
        name = f"athlete_{measure}_matrix"
        factories[name] = partial(draw_matrix, view, name, "athlete", measure, _message(f"{measure}_caption"))
    if len(result.values) >= _MIN_DISTRIBUTION_ATHLETES:
        factories["score_strips"] = partial(_draw_score_strips, view)
    if has_distributions:
        factories["score_matrix"] = partial(_draw_score_matrix, view)
    return factories | _list_further_planes(view)


def _list_further_planes(view: PcaView) -> dict[str, Callable[[], Figure]]:
    """Pair the components after the second. An odd one out is paired with the first."""
    keys, factories = view.keys[:MAX_MATRIX_COLUMNS], dict[str, Callable[[], Figure]]()
    for index in range(2, len(keys), 2):
        pair = keys[index : index + 2] if index + 1 < len(keys) else [keys[0], keys[index]]
        circle_name, map_name = ("_".join([stem, *pair]).lower() for stem in ("correlation_circle", "athlete_map"))
        if not view.is_curve:
            title = _message("further_circle_title", keys=pair)
            factories[circle_name] = partial(draw_circle, view, circle_name, pair, "cos2", title)
        factories[map_name] = partial(_draw_map, view, map_name, pair, HALF_WIDTH, None)
    return factories


def build_section(view: PcaView, medium: Medium) -> Section | None:
    if not view.keys:
        return None
    factories, athlete_count = list_figures(view), len(view.components.coordinates)
    blocks: list[Block] = [*view.get_figures(factories, "athlete_map", "projection"), *_build_quadrants(view)]
    if medium == "screen" and (further_names := list(_list_further_planes(view))):
        blocks += arrange_in_rows(view.get_figures(factories, *further_names))
    if not view.is_fitted and athlete_count <= _MAX_LISTED_SCORED_ATHLETES:
        blocks += [Heading(_message("scores_summary")), _build_score_table(view)]
    elif medium == "screen" and athlete_count <= _MAX_TABLE_ATHLETES:
        blocks.append(Details(_message("scores_summary"), [_build_score_table(view)]))
    first, short_title = view.descriptions[0], _message("short_title")
    heading = short_title
    if first.top_ids and first.bottom_ids:
        top, bottom = AthleteName(first.top_ids[0]), AthleteName(first.bottom_ids[0])
        heading = _message("heading", top=top, bottom=bottom, key=first.key)
    return Section("athletes", heading, blocks, short_title)


def _build_quadrants(view: PcaView) -> list[Block]:
    if len(view.keys) < 2 or view.descriptions[1].is_chance or not view.options.center:
        return []
    horizontal, vertical = view.descriptions[:2]
    items = []
    for quadrant in (quadrant for quadrant in describe_quadrants(view.components) if quadrant.athlete_count):
        name = f"{'top' if quadrant.is_top else 'bottom'}_{'right' if quadrant.is_right else 'left'}"
        ends = [name_axis_end(horizontal, quadrant.is_right), name_axis_end(vertical, quadrant.is_top)]
        items.append(
            Sentences(
                _message(name, count=quadrant.athlete_count, ends=Series(ends, style="dot")),
                _message("examples", athletes=name_athletes(quadrant.example_ids)),
            )
        )
    blocks: list[Block] = [Heading(_message("quadrants_heading")), BulletList(items)]
    if pair := find_opposite_pair(view.components):
        top, bottom = AthleteName(pair.top_id), AthleteName(pair.bottom_id)
        sentence = _message("opposites", top=top, bottom=bottom, first_key=horizontal.key, second_key=vertical.key)
        blocks.append(Paragraph(sentence))
    return blocks


def _build_score_table(view: PcaView) -> Table:
    scores = view.components.coordinates[view.keys[:_MAX_TABLE_COMPONENTS]].sort_index()
    columns = [Column(word("athlete_heading"), "left"), *(Column(key) for key in scores.columns)]
    rows = [
        Row([Cell(AthleteName(athlete_id)), *map(create_number_cell, values)])
        for athlete_id, values in zip(scores.index, scores.to_numpy().tolist(), strict=True)
    ]
    return Table(columns, rows, is_sortable=True, search_label=word("find_name"))


def _draw_map(view: PcaView, name: str, keys: Sequence[str], width: int, caption: Sentences | None) -> Figure:
    context, components = view.context, view.components
    frames = (components.result.athlete_cos2, components.supplementary_athletes.cos2)
    drawing = charts.draw_athlete_map(
        view.create_map_data(keys),
        pd.concat([frame[list(keys)].sum(axis=1) for frame in frames]).sort_index().to_numpy(),
        titles=view.format_plane_titles(keys),
        legend_title=context.format_text(Message("report/analysis", "cos2")),
        palette=context.palette,
        format_number=context.format_number,
        width=width,
    )
    return Figure(name, drawing, _message("map_title", keys=list(keys)), caption)


def _draw_first_map(view: PcaView) -> Figure:
    caption = Sentences(
        _message("map_caption"),
        bool(view.context.squad.supplementary.any()) and _message("supplementary_rings"),
        len(view.components.coordinates) > charts.MAX_NAMED_POINTS and _message("outermost_named"),
        len(view.keys) == 1 and Message("report/analysis", "not_retained", key=view.plane[1]),
    )
    return _draw_map(view, "athlete_map", view.plane, FULL_WIDTH, caption)


def _draw_projection(view: PcaView) -> Figure:
    """Draw two metrics as measured, with each complete row's projection onto the first component."""
    result, (first, second) = view.components.result, view.metrics
    athlete_ids = result.values.index[~result.imputed_mask.any(axis=1)].sort_values()
    drawing = charts.draw_scatter_plot(
        view.create_scatter_data(view.get_measured(first)[athlete_ids], view.get_measured(second)[athlete_ids]),
        view.components.reconstruct(1, list(athlete_ids)).to_numpy(),
        titles=(view.format_metric_title(first), view.format_metric_title(second)),
        palette=view.context.palette,
        format_number=view.context.format_number,
        value_formatters=(make_value_formatter(view.context, first), make_value_formatter(view.context, second)),
        is_reversed=(first.is_reversed, second.is_reversed),
        show_projections=True,
    )
    return Figure("projection", drawing, _message("projection_title", key=view.keys[0]), _message("projection_caption"))


def _draw_score_strips(view: PcaView) -> Figure:
    context, scores = view.context, view.components.result.athlete_coord
    rows = {key: view.create_scatter_data(scores[key]) for key in scores.columns[:_MAX_TABLE_COMPONENTS]}
    drawing = charts.draw_strip_plot(
        rows, palette=context.palette, format_number=context.format_number, width=HALF_WIDTH
    )
    return Figure("score_strips", drawing, _message("strips_title"), Message("report/analysis", "strip_caption"))


def _draw_score_matrix(view: PcaView) -> Figure:
    keys = view.keys[:_MAX_SCORE_MATRIX_COMPONENTS]
    scores = view.components.result.athlete_coord[keys].sort_index().to_numpy()
    drawing = charts.draw_scatter_matrix(scores, keys, palette=view.context.palette)
    return Figure("score_matrix", drawing, _message("score_matrix_title"), _message("score_matrix_caption"))
