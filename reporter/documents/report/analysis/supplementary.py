"""The section on categories and supplementary metrics, and on the first component as an index."""

from collections.abc import Callable
from functools import partial

import numpy as np

from reporter.documents.context import FigureFactories
from reporter.documents.model import Block, BulletList, Figure, Section, arrange_in_rows
from reporter.documents.phrases import name_level
from reporter.documents.report.analysis.naming import name_axis_end
from reporter.documents.report.analysis.view import PcaView
from reporter.documents.time_charts import make_value_formatter
from reporter.figures import charts
from reporter.findings.associations import (
    ALPHA,
    MIN_PROXY_CORRELATION,
    CategoryEffect,
    ComponentCorrelation,
    list_reported_categories,
    list_supplementary_correlations,
)
from reporter.model.messages import Content, Message, Percent, PValue, Sentences, Series, Strong
from reporter.model.squad import Metric
from reporter.stats.supplementary import SupplementaryCategory

_message = partial(Message, "report/athletes")
_MAX_EFFECTS_PER_CATEGORY, _MAX_LISTED_METRICS, _MAX_LISTED_LEVELS, _MAX_PANELS_PER_KIND = 3, 6, 4, 2
_MAX_STRIPS, _SINGLE_STRIP_LABEL_COUNT, _MAX_END_LABEL_LENGTH = 30, 5, 48


def list_figures(view: PcaView) -> FigureFactories:
    factories = dict[str, Callable[[], Figure]]()
    if not view.keys:
        return factories
    categories = list_reported_categories(view.session, view.components, view.category_effects)
    for index, category in enumerate(categories[:_MAX_PANELS_PER_KIND] if view.plane else []):
        name = _number_name("group_map", index)
        factories[name] = partial(_draw_group_map, view, name, category)
    # A single map leaves room beside it for one scatter plot.
    scatter_count = 1 if len(factories) == 1 else _MAX_PANELS_PER_KIND
    for index, found in enumerate(list_supplementary_correlations(view.session, view.components)[:scatter_count]):
        name = _number_name("supplementary_scatter", index)
        factories[name] = partial(_draw_regression, view, name, found.metric)
    return factories | {"index_strips": partial(_draw_index, view, next(iter(categories), None))}


def _number_name(stem: str, index: int) -> str:
    return f"{stem}_{index + 1}" if index else stem


def build_section(view: PcaView) -> Section | None:
    if not view.keys:
        return None
    session, components, key = view.session, view.components, view.keys[0]
    effects = view.category_effects
    categories = list_reported_categories(session, components, effects)
    correlations = list_supplementary_correlations(session, components)
    items: list[Content] = [_describe_category(category, effects, key) for category in categories]
    items += [
        _message("metric_correlation", metric=found.metric, r=found.r, key=key, p=PValue(found.p_value))
        for found in correlations[:_MAX_LISTED_METRICS]
    ]
    # Without a category that differs, the strip would repeat the horizontal axis of the athlete map.
    has_index = bool(effects) or len(view.metrics) <= 2
    if not items and not has_index:
        return None
    factories = list_figures(view)
    blocks: list[Block] = [BulletList(items)] if items else []
    blocks += view.get_figures(factories, "index_strips") if has_index else []
    if panel_names := [name for name in factories if name != "index_strips" and (effects or correlations)]:
        blocks += arrange_in_rows(view.get_figures(factories, *panel_names))
    heading = _select_heading(key, effects, correlations, has_categories=bool(categories))
    return Section("groups", heading, blocks, _message("groups_short_title" if items else "index_short_title"))


def _select_heading(
    key: str, effects: list[CategoryEffect], correlations: list[ComponentCorrelation], has_categories: bool
) -> Message:
    if effects:
        effect = effects[0]
        return _message("heading_effect", name=effect.category.name, percent=Percent(100 * effect.eta2), key=effect.key)
    if correlations and correlations[0].p_value < ALPHA:
        name = "heading_proxy" if abs(correlations[0].r) >= MIN_PROXY_CORRELATION else "heading_correlate"
        return _message(name, key=key, metric=correlations[0].metric)
    return _message("heading_no_effect") if has_categories else _message("heading_index", key=key)


def _describe_category(category: SupplementaryCategory, effects: list[CategoryEffect], first_key: str) -> Sentences:
    sentences = []
    for effect in [effect for effect in effects if effect.category is category][:_MAX_EFFECTS_PER_CATEGORY]:
        percent, p_value = Percent(100 * effect.eta2), PValue(effect.p_value)
        sentences += [
            _message("effect", name=Strong(category.name), percent=percent, key=effect.key, p=p_value),
            effect.high_levels and _message("high_levels", levels=_name_levels(category, effect.high_levels)),
            effect.low_levels and _message("low_levels", levels=_name_levels(category, effect.low_levels)),
        ]
    no_effect = _message("no_effect", name=category.name, key=first_key, eta2=category.eta2[first_key])
    return Sentences(*sentences or [no_effect])


def _name_levels(category: SupplementaryCategory, levels: tuple[str, ...]) -> Series:
    return Series([name_level(category.name, level) for level in levels], _MAX_LISTED_LEVELS)


def _draw_group_map(view: PcaView, name: str, category: SupplementaryCategory) -> Figure:
    scores = view.components.result.athlete_coord
    drawing = charts.draw_group_map(
        view.create_scatter_data(scores[view.plane[0]], scores[view.plane[1]]),
        category.labels.reindex(scores.index, fill_value="").sort_index().to_numpy(),
        titles=view.format_plane_titles(view.plane),
        palette=view.context.palette,
        format_number=view.context.format_number,
    )
    caption = _message("centroid_caption")
    if len(category.sizes) <= charts.MAX_ELLIPSE_GROUPS:
        percent = Percent(100 * charts.ELLIPSE_COVERAGE)
        caption = _message("ellipse_caption", percent=percent, size=charts.MIN_ELLIPSE_SIZE)
    return Figure(name, drawing, _message("group_map_title", name=category.name), caption)


def _draw_regression(view: PcaView, name: str, metric: Metric) -> Figure:
    key = view.keys[0]
    data = view.create_scatter_data(view.components.result.athlete_coord[key], view.get_measured(metric))
    deviations = data.x - data.x.mean()
    fitted = data.y.mean() + deviations * (deviations @ data.y) / (deviations @ deviations)
    drawing = charts.draw_scatter_plot(
        data,
        np.column_stack([data.x, fitted]),
        titles=(view.format_component_title(key), view.format_metric_title(metric)),
        palette=view.context.palette,
        format_number=view.context.format_number,
        value_formatters=(None, make_value_formatter(view.context, metric)),
        is_reversed=(False, metric.is_reversed),
    )
    return Figure(name, drawing, _message("regression_title", key=key, metric=metric), _message("regression_caption"))


def _format_axis_end(view: PcaView, is_top: bool) -> str:
    text = view.context.format_text(name_axis_end(view.descriptions[0], is_top))
    if len(text) <= _MAX_END_LABEL_LENGTH:
        return text
    return view.context.format_text(name_axis_end(view.descriptions[0], is_top, max_count=1))


def _draw_index(view: PcaView, category: SupplementaryCategory | None) -> Figure:
    """Draw the scores on the first component, with a strip for each of the largest levels of `category`."""
    key = view.keys[0]
    scores, title = view.components.result.athlete_coord[key], _message("index_title", key=key)
    scores_by_level, is_truncated = {"": scores}, False
    if category:
        title = _message("index_title_by_category", key=key, name=category.name)
        levels = category.sizes.sort_values(ascending=False, kind="stable").index[:_MAX_STRIPS]
        groups = {str(level): group for level, group in scores.groupby(category.labels) if level in levels}
        scores_by_level = dict(sorted(groups.items(), key=lambda item: -item[1].median()))
        is_truncated = len(category.sizes) > _MAX_STRIPS
    drawing = charts.draw_strip_plot(
        {level: view.create_scatter_data(group) for level, group in scores_by_level.items()},
        palette=view.context.palette,
        format_number=view.context.format_number,
        end_labels=(_format_axis_end(view, is_top=False), _format_axis_end(view, is_top=True)),
        label_count=1 if category else _SINGLE_STRIP_LABEL_COUNT,
    )
    caption = Sentences(
        Message("report/analysis", "strip_caption"),
        is_truncated and _message("largest_groups", count=_MAX_STRIPS),
        _message("index_caption"),
    )
    return Figure("index_strips", drawing, title, caption)
