"""The section on which metrics can be dropped."""

from functools import partial

from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import Block, BulletList, Columns, Figure, Paragraph, Section
from reporter.documents.skipped import describe_skipped
from reporter.figures import charts
from reporter.figures.drawing import HALF_WIDTH
from reporter.model.messages import Message, Percent, Sentences, Series
from reporter.model.skipped import Skipped
from reporter.stats.metric_selection import MIN_SELECTION_ATHLETES, DroppedMetric, MetricSelection

_message = partial(Message, "report/selection")
_MAX_BARS, _MAX_LISTED_METRICS = 25, 8


def list_figures(context: PageContext) -> FigureFactories:
    selection = context.session.metric_selection
    return {"metric_selection": partial(_draw_selection, context, selection)} if selection else {}


def build_section(context: PageContext) -> Section | None:
    selection, short_title = context.session.metric_selection, _message("short_title")
    if not selection:
        return _build_skipped_section(context, selection)
    metrics, total = context.squad.metrics, len(selection.table)
    heading, summary = _message("heading_keep_all"), _message("keep_all")
    if selection.recommended_count < total:
        count, percent = selection.recommended_count, Percent(selection.explained_percent)
        heading = _message("heading", count=count, total=total, percent=percent)
        summary = _message("keep", metrics=Series([metrics[name] for name in selection.kept], 2 * _MAX_LISTED_METRICS))
    items = [_describe_dropped(context, dropped) for dropped in selection.dropped[:_MAX_LISTED_METRICS]]
    further_names = [dropped.name for dropped in selection.dropped[_MAX_LISTED_METRICS:]]
    for name, names in (
        ("also_dropped", further_names),
        ("noisy", selection.noisy),
        ("uncovered", selection.uncovered),
    ):
        if names:
            items.append(_message(name, metrics=Series([metrics[each] for each in names], _MAX_LISTED_METRICS)))
    text: list[Block] = [Paragraph(summary), *([BulletList(items)] if items else [])]
    if selection.recommended_count < total:
        text.append(Paragraph(_message("caveat"), "key"))
    figure = context.get_figure(list_figures(context), "metric_selection")
    return Section("selection", heading, [Columns([text, [figure]])], short_title)


def _build_skipped_section(context: PageContext, skipped: Skipped) -> Section | None:
    """With a handful of metrics or a saved model there is no question to answer, and so no section."""
    if skipped.reason in ("too_few_metrics", "saved_model"):
        return None
    is_small = skipped.reason == "too_few_athletes"
    reason = (
        _message("too_few_athletes", count=MIN_SELECTION_ATHLETES) if is_small else describe_skipped(context, skipped)
    )
    return Section("selection", _message("heading_skipped"), [Paragraph(reason)], _message("short_title"))


def _describe_dropped(context: PageContext, dropped: DroppedMetric) -> Message:
    metrics = context.squad.metrics
    duplicates, percent = [metrics[name] for name in dropped.duplicates], Percent(dropped.predicted_percent)
    return _message("dropped", metric=metrics[dropped.name], duplicates=duplicates, percent=percent)


def _draw_selection(context: PageContext, selection: MetricSelection) -> Figure:
    percents = selection.table["explained_percent"].head(_MAX_BARS)
    drawing = charts.draw_cumulative_chart(
        [context.squad.metrics[name].label for name in percents.index],
        percents.tolist(),
        [context.format_text(Percent(percent)) for percent in percents],
        min(selection.recommended_count, len(percents)),
        palette=context.palette,
        width=HALF_WIDTH,
    )
    caption = Sentences(
        _message("caption"),
        selection.recommended_count < len(percents) and _message("caption_dropped"),
        len(percents) < len(selection.table) and _message("caption_truncated", count=len(percents)),
    )
    return Figure("metric_selection", drawing, _message("title"), caption)
