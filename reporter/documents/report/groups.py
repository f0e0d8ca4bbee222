"""How the groups differ, in results and units."""

from collections.abc import Collection
from functools import partial

from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.layout import THIRD_WIDTH
from reporter.documents.model import Figure, Paragraph, Section, arrange_in_rows
from reporter.documents.phrases import describe_level, name_level, word
from reporter.documents.selection import make_figure_names
from reporter.figures import charts
from reporter.findings.associations import find_dividing_category
from reporter.findings.squad import MetricGroupDifference, find_group_differences
from reporter.model.messages import Message, Sentences, Series

_MAX_CHARTS, _MAX_BARS = 9, 12

message = partial(Message, "report/summary")


def find_differences(context: PageContext) -> list[MetricGroupDifference]:
    """A report on part of the squad has none, since a median can be the result of an athlete outside it."""
    return find_group_differences(context.session) if context.scope.athlete_ids is None else []


def describe_difference(difference: MetricGroupDifference, name: str = "group_difference") -> Message:
    """Word the two extreme groups of `difference` with the message `name`."""
    highest, lowest = (
        word(
            "with_detail",
            item=describe_level(median, difference.metric),
            detail=name_level(difference.column, str(label)),
        )
        for label, median in difference.medians.iloc[[0, -1]].items()
    )
    return message(name, metric=difference.metric, lowest=lowest, highest=highest)


def describe_mixed_groups(context: PageContext) -> Message | None:
    """Warn of a column that explains much of the differences between athletes who are ranked together."""
    effect = find_dividing_category(context.session) if context.scope.athlete_ids is None else None
    if effect is None or (effect.category.name in context.squad.groups and context.spec.profiles.compare == "group"):
        return None
    return message("mixed_groups", column=effect.category.name)


def _draw_difference(context: PageContext, difference: MetricGroupDifference, name: str) -> Figure:
    metric, medians = difference.metric, difference.medians
    if len(medians) > _MAX_BARS:
        medians = medians.iloc[[*range(_MAX_BARS // 2), *range(-_MAX_BARS // 2, 0)]]
    medians = medians.iloc[::-1] if metric.is_reversed else medians
    results = context.squad.results[metric.name]
    centre = float((results.abs() if metric.better == "zero" else results).median())
    centre_label = message("squad_median", value=describe_level(centre, metric))
    drawing = charts.draw_bar_chart(
        [context.format_text(name_level(difference.column, str(label))) for label in medians.index],
        medians.to_numpy(),
        [context.format_text(describe_level(median, metric)) for median in medians],
        palette=context.palette,
        width=THIRD_WIDTH,
        baseline=centre,
        reference=charts.ReferenceLine(centre, context.format_text(centre_label)),
        is_reversed=metric.is_reversed,
    )
    return Figure(name, drawing, metric)


def list_figures(context: PageContext) -> FigureFactories:
    differences = context.compute_once(find_differences)[:_MAX_CHARTS]
    names = make_figure_names("groups", [difference.metric.name for difference in differences])
    return {
        name: partial(_draw_difference, context, difference, name)
        for name, difference in zip(names, differences, strict=True)
    }


def build_group_charts(context: PageContext) -> Section | None:
    """Return one row of charts for page one, each with the largest difference in another quality if there is one."""
    factories, differences = list_figures(context), context.compute_once(find_differences)
    qualities = [difference.metric.quality or difference.metric.name for difference in differences]
    order = sorted(range(len(factories)), key=lambda index: qualities[:index].count(qualities[index]))
    figures = [context.get_figure(factories, list(factories)[index]) for index in order[:3]]
    return (
        Section("group-charts", message("group_differences"), arrange_in_rows(figures, "thirds")) if figures else None
    )


def build_groups_section(context: PageContext, shown_names: Collection[str]) -> Section | None:
    """Return the charts other than those in `shown_names`, which page one has."""
    factories = list_figures(context)
    pairs = zip(factories, context.compute_once(find_differences), strict=False)
    remaining = {name: difference for name, difference in pairs if name not in shown_names}
    if not remaining:
        return None
    heading = Message(
        "report/squad",
        "groups_heading" if len(remaining) == len(factories) else "more_groups_heading",
        metrics=Series([difference.metric for difference in remaining.values()][:2]),
    )
    is_truncated = any(len(difference.medians) > _MAX_BARS for difference in remaining.values())
    intro = Sentences(
        Message("report/squad", "groups_intro"), is_truncated and Message("report/squad", "groups_truncated")
    )
    figures = [context.get_figure(factories, name) for name in remaining]
    blocks = [Paragraph(intro, "intro"), *arrange_in_rows(figures, "thirds")]
    return Section("group-differences", heading, blocks, message("group_differences"))
