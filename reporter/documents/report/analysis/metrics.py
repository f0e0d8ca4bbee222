"""The section on how the components represent the metrics."""

from collections.abc import Callable, Sequence
from functools import partial

import pandas as pd

from reporter.documents.context import FigureFactories
from reporter.documents.model import Block, Figure, Paragraph, Section, arrange_in_rows
from reporter.documents.phrases import word
from reporter.documents.report.analysis.representation import (
    MAX_BARS,
    Measure,
    compute_total_percents,
    draw_bars,
    draw_matrix,
)
from reporter.documents.report.analysis.view import PcaView
from reporter.figures import charts
from reporter.findings.associations import find_poorly_represented
from reporter.findings.components import select_largest
from reporter.model.messages import Content, Message, Percent, Sentences, Series

_message = partial(Message, "report/metrics")
_MAX_SUPPLEMENTARY_ARROWS = 6


def list_figures(view: PcaView) -> FigureFactories:
    if not view.keys or view.is_curve or len(view.metrics) <= 2:
        return {}
    keys, factories = view.keys[:2], dict[str, Callable[[], Figure]]()
    if view.plane:
        factories["correlation_circle"] = partial(_draw_cos2_circle, view)
        factories["contribution_circle"] = partial(_draw_contribution_circle, view)
        factories["biplot"] = partial(_draw_biplot, view)
    measures: tuple[Measure, ...] = ("cos2", "contribution") if len(keys) > 1 else ()
    for measure in measures:
        name = f"metric_{measure}_matrix"
        factories[name] = partial(draw_matrix, view, name, "metric", measure, _message(f"{measure}_caption"))
    factories["metric_cos2"] = partial(draw_bars, view, "metric_cos2", "metric", "cos2", keys)
    for key in keys:
        name = f"metric_contribution_{key.lower()}"
        factories[name] = partial(draw_bars, view, name, "metric", "contribution", [key])
    return factories


def build_section(view: PcaView) -> Section | None:
    if not (figures := view.get_figures(list_figures(view), "correlation_circle", "biplot")):
        return None
    keys, cos2 = view.keys[:2], find_poorly_represented(view.components)
    heading, blocks = _message("heading_all_shown", keys=keys), list[Block]()
    if metrics := view.get_metrics(cos2.index):
        heading = _message("heading_poorly_shown", count=len(metrics), metrics=Series(metrics, 2), keys=keys)
        shares = [
            word("with_detail", item=metric, detail=Percent(100 * value))
            for metric, value in zip(metrics, cos2, strict=True)
        ]
        blocks.append(Paragraph(_message("poorly_shown", keys=keys, shares=Series(shares, 4)), "intro"))
    blocks += arrange_in_rows(figures)
    return Section("metrics", heading, blocks, _message("short_title"))


def _get_supplementary_loadings(view: PcaView, keys: Sequence[str]) -> pd.DataFrame:
    correlations = view.components.metric_correlations.cor[list(keys)]
    return correlations.drop([metric.name for metric in view.metrics]).dropna().head(_MAX_SUPPLEMENTARY_ARROWS)


def draw_circle(
    view: PcaView, name: str, keys: Sequence[str], measure: Measure, title: Content, caption: Content = None
) -> Figure:
    """Draw the correlation circle of the two components `keys`, shaded by `measure`."""
    context, percents = view.context, compute_total_percents(view, "metric", measure, keys)
    maximum = 100 if measure == "cos2" else percents.max()
    loadings = pd.concat([view.components.model.metric_cor[list(keys)], _get_supplementary_loadings(view, keys)])
    drawing = charts.draw_correlation_circle(
        loadings.to_numpy(),
        view.get_labels(loadings.index),
        (percents / maximum).reindex(loadings.index).to_numpy(),
        titles=view.format_plane_titles(keys),
        legend_title=context.format_text(Message("report/analysis", measure)),
        legend_maximum=context.format_text(1 if measure == "cos2" else Percent(maximum)),
        palette=context.palette,
        format_number=context.format_number,
    )
    return Figure(name, drawing, title, caption)


def _draw_cos2_circle(view: PcaView) -> Figure:
    caption = Sentences(
        _message("circle_caption"),
        len(_get_supplementary_loadings(view, view.plane)) and _message("supplementary_arrows"),
        len(view.metrics) > charts.MAX_CIRCLE_ARROWS and _message("strongest_arrows"),
        len(view.keys) == 1 and Message("report/analysis", "not_retained", key=view.plane[1]),
    )
    return draw_circle(view, "correlation_circle", view.plane, "cos2", _message("circle_title"), caption)


def _draw_contribution_circle(view: PcaView) -> Figure:
    caption = Sentences(
        _message("contribution_circle_caption"),
        len(view.metrics) > charts.MAX_CIRCLE_ARROWS and _message("strongest_arrows"),
    )
    title = _message("contribution_circle_title")
    return draw_circle(view, "contribution_circle", view.plane, "contribution", title, caption)


def _draw_biplot(view: PcaView) -> Figure:
    names = select_largest(compute_total_percents(view, "metric", "contribution", view.plane), MAX_BARS).index
    drawing = charts.draw_biplot(
        view.create_map_data(view.plane),
        view.components.model.metric_coord.loc[names, view.plane].to_numpy(),
        view.get_labels(names),
        titles=view.format_plane_titles(view.plane),
        palette=view.context.palette,
        format_number=view.context.format_number,
    )
    return Figure("biplot", drawing, _message("biplot_title"), _message("biplot_caption"))
