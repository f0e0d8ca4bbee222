"""The section on what the components mean."""

from functools import partial

from reporter.documents.context import FigureFactories
from reporter.documents.model import (
    Block,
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
)
from reporter.documents.phrases import word
from reporter.documents.report.analysis.cells import create_metric_column, create_number_cell
from reporter.documents.report.analysis.loadings import MAX_ROWS, build_dimension_list, build_loading_table
from reporter.documents.report.analysis.naming import describe_high_score, name_athletes, name_component
from reporter.documents.report.analysis.view import PcaView
from reporter.documents.skipped import describe_skipped
from reporter.figures import charts
from reporter.findings.associations import ALPHA, find_significant_correlations
from reporter.findings.components import (
    MIN_FIRM_ATHLETES,
    MIN_FIRM_PROPORTION,
    MIN_SALIENT_LOADING,
    ComponentDescription,
    assess_stability,
)
from reporter.findings.factors import describe_structure, sort_by_primary_loading
from reporter.model.messages import Content, Message, Number, Percent, Sentences, Series, Significant

_message = partial(Message, "report/components")
_MAX_DESCRIBED_COMPONENTS, _MAX_CURVES, _MAX_PARAMETER_COMPONENTS, _MAX_LISTED_CORRELATES = 6, 4, 10, 12


def list_figures(view: PcaView) -> FigureFactories:
    return {"loading_curves": partial(_draw_loading_curves, view)} if view.keys and view.is_curve else {}


def build_section(view: PcaView, medium: Medium) -> Section | None:
    if not (descriptions := view.descriptions):
        return None
    options, blocks = view.options, list[Block]()
    if not (options.center and options.scale):
        blocks.append(Paragraph(_message("unscaled" if options.center else "uncentred")))
    # One component that may be chance is described, to show where the structure ends.
    described_count = min(sum(not description.is_chance for description in descriptions) + 1, _MAX_DESCRIBED_COMPONENTS)
    for description in descriptions[:described_count]:
        percent, name = Percent(description.percent, 1), name_component(description)
        blocks.append(Heading(_message("component_heading", key=description.key, percent=percent, name=name)))
        blocks.append(Paragraph(_describe_component(view, description)))
        if correlates := _list_correlates(view, description.key):
            items = Series(correlates, _MAX_LISTED_CORRELATES)
            blocks.append(Paragraph(_message("correlates", alpha=Number(ALPHA), items=items), "key"))
    if len(descriptions) > described_count:
        blocks.append(Paragraph(_message("not_described", count=len(descriptions) - described_count)))
    blocks += view.get_figures(list_figures(view)) if view.is_curve else _build_loading_table(view, medium)
    blocks += _build_rotation(view, medium)
    if medium == "screen" and not view.is_curve and len(view.metrics) <= MAX_ROWS[medium]:
        blocks.append(Details(_message("parameters_summary"), [_build_parameter_table(view)]))
    first = descriptions[0]
    heading = _message("heading_chance") if first.is_chance else _message("heading", name=name_component(first))
    return Section("components", heading, blocks, _message("short_title"))


def _describe_component(view: PcaView, description: ComponentDescription) -> Sentences:
    weak_metrics, negative_valued = description.weak_metrics, description.negative_valued_metrics
    top, bottom = name_athletes(description.top_ids), name_athletes(description.bottom_ids)
    return Sentences(
        describe_high_score(description.positive, description.negative),
        weak_metrics and not view.is_curve and _message("weak_metrics", metrics=Series(weak_metrics, 3)),
        negative_valued and _message("negative_values", metrics=Series(negative_valued, 2)),
        top.items and bottom.items and _message("extremes", top=top, bottom=bottom),
        view.is_fitted and _describe_stability(view, description),
    )


def _describe_stability(view: PcaView, description: ComponentDescription) -> Message:
    stability = assess_stability(view.components, description)
    if stability.confidence == "chance":
        return _message("chance")
    if stability.confidence == "firm":
        percent = Percent(100 * MIN_FIRM_PROPORTION)
        return _message("firm_resampled", percent=percent) if view.components.bootstrap else _message("firm")
    if stability.swap_key:
        return _message("tentative_swap", key=stability.swap_key, percent=Percent(100 * stability.swap_proportion))
    return _message("tentative_small" if len(view.components.result.values) < MIN_FIRM_ATHLETES else "tentative")


def _list_correlates(view: PcaView, key: str) -> list[Content]:
    """List the categories and metrics that are significantly associated with the component `key` in this sample."""
    if not view.is_fitted:
        return []
    correlations = [] if view.is_curve else find_significant_correlations(view.session, view.components, key)
    return [
        *(
            _message("category", name=effect.category.name, eta2=effect.eta2)
            for effect in view.category_effects
            if effect.key == key
        ),
        *(word("with_detail", item=found.metric, detail=found.r) for found in correlations),
    ]


def _build_loading_table(view: PcaView, medium: Medium) -> list[Block]:
    model, bootstrap = view.components.model, view.components.bootstrap
    loadings = model.metric_cor[view.keys]
    key = Sentences(
        _message("loadings_key" if view.options.center else "loadings_key_uncentred"),
        _message("cos2_key"),
        not bootstrap and view.is_fitted and describe_skipped(view.context, bootstrap),
    )
    cos2_column = (Message("report/analysis", "cos2"), model.metric_cos2[view.keys].sum(axis=1))
    intervals, metrics = bootstrap.intervals if bootstrap else None, view.get_metrics(sort_by_primary_loading(loadings))
    return build_loading_table(loadings, intervals, metrics, MIN_SALIENT_LOADING, medium, key, [cos2_column])


def _build_rotation(view: PcaView, medium: Medium) -> list[Block]:
    rotated, bootstrap = view.components.rotated, view.components.bootstrap
    if rotated is None:
        return []
    structure = describe_structure(view.session, rotated, view.components.marker_metrics, [])
    intervals = bootstrap.rotated_intervals if bootstrap else None
    heading = Heading(_message("rotation_heading", method=rotated.method.name))
    blocks: list[Block] = [heading, build_dimension_list(view, structure, intervals)]
    if not view.is_curve:
        key = _message("rotation_key")
        blocks += build_loading_table(rotated.pattern, intervals, structure.metrics, structure.cutoff, medium, key)
    return blocks


def _build_parameter_table(view: PcaView) -> Table:
    model, keys = view.components.model, view.keys[:_MAX_PARAMETER_COMPONENTS]
    columns = [create_metric_column(), Column(_message("centre_heading")), Column(_message("scale_heading"))]
    columns += [Column(_message(name, key=key)) for name in ("vector_heading", "weight_heading") for key in keys]
    vectors, weights = model.eigenvectors[keys].T, model.score_weights[keys].T
    rows = []
    for metric in view.metrics:
        name = metric.name
        moments = [Cell(Significant(value, 4), sort_value=value) for value in (model.centres[name], model.scales[name])]
        coefficients = [create_number_cell(value, 3) for value in (*vectors[name], *weights[name])]
        rows.append(Row([Cell(metric), *moments, *coefficients]))
    return Table(columns, rows, is_sortable=True)


def _draw_loading_curves(view: PcaView) -> Figure:
    context, loadings, positions = view.context, view.components.model.metric_cor, view.components.curve_positions
    assert positions is not None
    drawing = charts.draw_line_chart(
        positions,
        {key: loadings[key].to_numpy() for key in view.keys[:_MAX_CURVES]},
        titles=(context.format_text(_message("curve_x_axis")), context.format_text(_message("curve_y_axis"))),
        format_number=context.format_number,
    )
    return Figure("loading_curves", drawing, _message("curve_title"), _message("curve_caption"))
