"""The squad and its groups over time."""

import math
from functools import partial

import numpy as np

from reporter.analysis.monitoring.facade import OLD_RESULT_DAYS
from reporter.analysis.monitoring.records import SquadChange
from reporter.documents import time_charts
from reporter.documents.changes import describe_difference
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.layout import THIRD_WIDTH
from reporter.documents.model import (
    Block,
    Cell,
    CellStyle,
    Column,
    Figure,
    Paragraph,
    Row,
    Section,
    Table,
    arrange_in_rows,
)
from reporter.documents.phrases import (
    describe_level,
    describe_periods,
    get_athlete_findings,
    name_level,
    to_sort_value,
    word,
)
from reporter.documents.selection import make_figure_names, select_listed_metrics
from reporter.figures import charts
from reporter.figures.drawing import HALF_WIDTH
from reporter.findings.athletes import MIN_GROUP_SIZE_FOR_QUARTILES
from reporter.findings.squad import MIN_DESCRIBED_GROUP_SIZE, find_squad_changes, get_change_strength
from reporter.model.messages import Content, Difference, Message, Sentences, Series
from reporter.model.natural_order import get_natural_sort_key
from reporter.model.squad import Metric

_MAX_CHARTS, _MAX_GROUP_LINES = 30, 6
# More charts than this stand three to a row, unless they have lines for groups.
_MAX_WIDE_CHARTS = 4

message = partial(Message, "report/squad")
type MetricChanges = list[tuple[Metric, SquadChange]]


def find_listed_changes(context: PageContext) -> MetricChanges:
    names = {context.scope.metrics[index].name for index in context.compute_once(select_listed_metrics)}
    return [pair for pair in find_squad_changes(get_athlete_findings(context)) if pair[0].name in names]


def find_recent_changes(context: PageContext) -> MetricChanges:
    changes = context.compute_once(find_listed_changes)
    last_day = max((change.last_day for _, change in changes), default=0)
    return [pair for pair in changes if last_day - pair[1].last_day <= OLD_RESULT_DAYS]


def has_band(context: PageContext) -> bool:
    """Return whether there are enough athletes in scope to draw their middle half."""
    return len(get_athlete_findings(context).athlete_indices) >= MIN_GROUP_SIZE_FOR_QUARTILES


def find_headline_changes(context: PageContext) -> MetricChanges:
    """Return the recent changes that are clear after allowing for the number of metrics, the clearest first."""
    clear = [
        (metric, change)
        for metric, change in context.compute_once(find_recent_changes)
        if change.is_headline and not metric.supplementary
    ]
    return sorted(clear, key=lambda pair: -get_change_strength(pair[1]))


def describe_squad_change(metric: Metric, change: SquadChange) -> tuple[Content, CellStyle]:
    if change.verdict is None:
        return None, "muted"
    if change.spans_shift:
        return Message("changes", "squad_shift_badge"), "muted"
    if change.verdict == "usual":
        return Message("changes", "no_clear_change"), "muted"
    if not change.is_headline:
        return describe_difference(0, change.change, metric, change.verdict, has_symbol=False), "muted"
    badge = describe_difference(0, change.change, metric, change.verdict)
    return badge, "better" if change.verdict == "better" else "worse" if change.verdict == "worse" else "strong"


def draw_course(context: PageContext, metric: Metric, change: SquadChange, name: str, is_small: bool = False) -> Figure:
    """Draw the level of the athletes in scope on each test date. Unless `is_small`, add a line for each group."""
    monitoring, findings = context.session.monitoring, get_athlete_findings(context)
    column_index = list(context.squad.results.columns).index(metric.name)
    course = monitoring.compute_course(column_index, findings.athlete_indices)
    assert course is not None
    group_courses = [] if is_small else context.compute_once(_find_groups)
    series = [(label, monitoring.compute_course(column_index, indices)) for label, indices in group_courses]
    groups = [charts.NamedSeries(label, *((each.days, each.levels) if each else ((), ()))) for label, each in series]
    status, style = describe_squad_change(metric, change)
    targets = np.unique(monitoring.targets.values[findings.athlete_indices, column_index])
    lines = time_charts.list_reference_lines(
        context, metric, column_index, targets[0] if len(targets) == 1 else math.nan
    )
    is_narrow = is_small or _has_narrow_charts(context)
    drawing = charts.draw_time_series(
        course.days,
        course.levels,
        format_date=time_charts.make_date_formatter(context, course.days.tolist()),
        format_number=context.format_number,
        format_value=None if metric.better == "zero" else time_charts.make_value_formatter(context, metric),
        width=THIRD_WIDTH if is_narrow else HALF_WIDTH,
        height=78 if is_small else 130 + 16 * bool(groups),
        last_label=context.format_text(describe_level(course.levels[-1], metric, with_unit=is_narrow)),
        last_colour=time_charts.get_style_colour(context, style),
        band=(course.lower_quartiles, course.upper_quartiles) if has_band(context) else None,
        reference_lines=[line for line in lines if metric.better != "zero" or line.value >= 0],
        groups=groups,
        is_reversed=metric.is_reversed,
    )
    title = (
        word("with_detail", item=metric, detail=metric.unit)
        if metric.unit and metric.notation in ("plain", "side") and not is_narrow
        else metric
    )
    return Figure(name, drawing, title, status=status, status_style=style)


def _has_narrow_charts(context: PageContext) -> bool:
    return len(context.compute_once(find_listed_changes)) > _MAX_WIDE_CHARTS and not context.compute_once(_find_groups)


def _find_groups(context: PageContext) -> list[tuple[str, np.ndarray]]:
    """Return the largest groups in scope, by the broadest group column that divides it."""
    indices = get_athlete_findings(context).athlete_indices
    for column, labels in context.squad.groups.iloc[indices].items():
        sizes = labels[labels != ""].value_counts().sort_index()
        largest = sizes[sizes >= MIN_DESCRIBED_GROUP_SIZE].nlargest(_MAX_GROUP_LINES).index
        if len(largest) > 1:
            return [
                (context.format_text(name_level(str(column), label)), indices[labels.to_numpy() == label])
                for label in sorted(largest, key=get_natural_sort_key)
            ]
    return []


def list_figures(context: PageContext) -> FigureFactories:
    changes = context.compute_once(find_listed_changes)[:_MAX_CHARTS]
    names = make_figure_names("over_time", [metric.name for metric, _ in changes])
    return {name: partial(draw_course, context, *pair, name) for name, pair in zip(names, changes, strict=True)}


def build_trends_section(context: PageContext) -> Section | None:
    changes, factories = context.compute_once(find_listed_changes), list_figures(context)
    if not changes:
        return None
    intro = Sentences(
        message("trends_intro"),
        has_band(context) and Message("report/summary", "key_course_band"),
        any(metric.is_reversed for metric, _ in changes) and message("trends_direction"),
    )
    figures = [context.get_figure(factories, name) for name in factories]
    blocks: list[Block] = [
        Paragraph(intro, "intro"),
        *arrange_in_rows(figures, "thirds" if _has_narrow_charts(context) else "halves"),
        _build_change_table(changes),
        Paragraph(message("squad_change_key"), "key"),
    ]
    return Section("trends", _describe_trends(context), blocks, message("trends_title"))


def _describe_trends(context: PageContext) -> Message:
    headlines = context.compute_once(find_headline_changes)
    for verdict in ("worse", "better"):
        if metrics := [metric for metric, change in headlines if change.verdict == verdict]:
            return message(f"trends_{verdict}", metrics=Series(metrics, 2))
    return message("trends_title")


def _build_change_table(changes: MetricChanges) -> Table:
    """The change comes first, so that a phone shows it without scrolling."""
    rows, has_intervals = [], any(math.isfinite(change.lower) for _, change in changes)
    for metric, change in changes:
        status, style = describe_squad_change(metric, change)
        lower, upper = (Difference(bound, metric, signed=True) for bound in (change.lower, change.upper))
        interval = None if math.isnan(change.lower) else word("range", first=lower, last=upper)
        cells = [
            Cell(metric),
            Cell(
                status or Difference(change.change, metric, signed=True), style, sort_value=to_sort_value(change.change)
            ),
            *(
                Cell(describe_level(mean, metric), sort_value=to_sort_value(mean))
                for mean in (change.first_mean, change.last_mean)
            ),
            *[Cell(interval, "muted")] * has_intervals,
            Cell(change.athlete_count, sort_value=change.athlete_count),
            Cell(describe_periods([(change.first_day, change.last_day)]), "muted", sort_value=change.first_day),
        ]
        rows.append(Row(cells))
    columns = [
        Column(word("test_heading"), "left"),
        Column(word("change_heading"), width=15),
        Column(message("first_heading"), width=9),
        Column(message("latest_heading"), width=9),
        *[Column(message("interval_heading"), width=19)] * has_intervals,
        Column(message("athletes_heading"), width=8),
        Column(message("dates_heading"), width=22),
    ]
    return Table(columns, rows, is_sortable=True)
