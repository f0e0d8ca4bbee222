"""Page one. It stands alone, carries no statistics, and takes as many findings as fit, the most important first."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from reporter.analysis.comparison_groups import get_label_sort_key
from reporter.documents.changes import describe_alert
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.layout import NARROW_WIDTH, SECTION_HEADING_HEIGHT, estimate_height
from reporter.documents.model import Block, BulletList, Columns, Figure, Paragraph, Section, Table, arrange_in_rows
from reporter.documents.notes import abbreviate_lists, list_notes
from reporter.documents.phrases import (
    describe_rank,
    get_athlete_findings,
    name_athlete,
    name_athletes,
    name_group,
    word,
)
from reporter.documents.report import alerts, groups, qualities, trends
from reporter.documents.report.opening import describe_opening, find_target_summaries
from reporter.figures import charts
from reporter.findings import highlights
from reporter.model.messages import Content, Message, Sentences, Series, Strong

_MAX_ATTENTION_ROWS, _MAX_IMPROVEMENT_ROWS, _MAX_FURTHER_ATTENTION_NAMES = 6, 3, 12
_MAX_OVERALL_LEADERS = 5
_MAX_TARGET_BARS, _MAX_GROUP_LEADERS, _MAX_CHECKS, _MAX_METRIC_ROWS = 8, 10, 3, 12
_MIN_MAP_HEIGHT, _MAX_MAP_HEIGHT, _MAP_TEXT_HEIGHT = 230, 420, SECTION_HEADING_HEIGHT + 32
_PREFERRED_MAP_HEIGHT = 390
# A map of no more than this many athletes gives up height to the tables below it.
_MAX_SPARSE_MAP_ATHLETES = 8
_COURSE_ID, _GROUP_PANEL_ID = "course", "group-summary"
_TABLE_ROW_HEIGHT, _MIN_METRIC_ROWS = 18, 3
# Left free at the foot of the page, since heights are estimates.
_SAFETY_MARGIN = 14

message = partial(Message, "report/summary")


def list_figures(context: PageContext) -> FigureFactories:
    factories: dict[str, Callable[[], Figure]] = {}
    if len(context.compute_once(qualities.select_mapped_athletes)):
        factories["squad_map"] = partial(qualities.draw_squad_map, context)
    if context.compute_once(find_target_summaries):
        factories["targets"] = partial(_draw_targets, context)
    return factories


def build_summary(context: PageContext, page_height: float) -> Section:
    """Return page one, for a page with `page_height` below the header."""
    opening: list[Block] = [Paragraph(describe_opening(context), "lead")]
    if comment := context.spec.report.comment:
        opening.append(Paragraph(comment, "comment"))
    course = _build_course(context)
    free_height = page_height - estimate_height(context, opening + _build_key(context, bool(course))) - _SAFETY_MARGIN

    has_map = "squad_map" in list_figures(context)
    panels = _build_panels(context)
    panel_height = (
        estimate_height(context, [_arrange_panels(panels)])
        if not has_map
        else max(_MIN_MAP_HEIGHT + _MAP_TEXT_HEIGHT, estimate_height(context, panels[:2], NARROW_WIDTH))
    )
    upper = _build_alert_sections(context, free_height - panel_height - estimate_height(context, course))
    free_height -= estimate_height(context, upper)
    for candidate in (course, _to_blocks(qualities.build_quality_leaders(context))):
        if (height := estimate_height(context, candidate)) <= free_height - panel_height:
            upper, free_height = upper + candidate, free_height - height

    # Where there is room, charts of how the groups differ take the place of the sentences.
    lower = _to_blocks(groups.build_group_charts(context))
    if lower and estimate_height(context, lower) <= free_height - max(panel_height, _PREFERRED_MAP_HEIGHT * has_map):
        panels = [panel for panel in panels if panel.id != _GROUP_PANEL_ID]
    else:
        lower = []
    free_height -= estimate_height(context, lower)
    panels = _fit_panels(context, panels, free_height if has_map else 1.8 * free_height)
    is_sparse = len(context.compute_once(qualities.select_mapped_athletes)) <= _MAX_SPARSE_MAP_ATHLETES
    if has_map:
        map_height = _MIN_MAP_HEIGHT + _MAP_TEXT_HEIGHT if is_sparse else _PREFERRED_MAP_HEIGHT
        middle_height = max(estimate_height(context, panels, NARROW_WIDTH), min(free_height, map_height))
    else:
        middle_height = estimate_height(context, [_arrange_panels(panels)])
    tables = _build_metric_tables(context, free_height - middle_height)
    free_height -= estimate_height(context, tables)
    if is_sparse:
        free_height = min(free_height, max(middle_height, _PREFERRED_MAP_HEIGHT))
    middle = _build_map_row(context, panels, free_height) if has_map else _arrange_panels(panels)
    lower += tables
    key = _build_key(context, any(isinstance(block, Section) and block.id == _COURSE_ID for block in upper))
    return Section("summary", None, [*opening, *upper, middle, *lower, *key], message("summary_title"))


def count_alert_rows(summary: Section) -> dict[str, int]:
    """Map the id of each section of alerts in `summary` to its number of rows."""
    sections = (block for block in summary.blocks if isinstance(block, Section))
    return {section.id: len(block.rows) for section in sections for block in section.blocks if isinstance(block, Table)}


def _build_key(context: PageContext, has_course: bool) -> list[Block]:
    key = alerts.describe_key(
        context,
        context.compute_once(alerts.find_adverse_alerts),
        context.compute_once(alerts.find_improvements),
        has_course_band=has_course and trends.has_band(context),
    )
    return [Paragraph(key, "key")] if key else []


def _to_blocks(section: Section | None) -> list[Block]:
    return [section] if section else []


def _build_alert_sections(context: PageContext, max_height: float) -> list[Block]:
    """Drop rows, improvements first, until the sections fit in `max_height`. Those dropped are still named."""
    adverse, improvements = (
        context.compute_once(alerts.find_adverse_alerts),
        context.compute_once(alerts.find_improvements),
    )
    row_counts = [(_MAX_ATTENTION_ROWS, count) for count in range(_MAX_IMPROVEMENT_ROWS, 0, -1)]
    row_counts += [(count, 1) for count in range(_MAX_ATTENTION_ROWS - 1, 2, -1)]
    for adverse_count, improvement_count in row_counts:
        sections = [
            *_build_alert_section(context, "attention", message("needs_attention"), adverse, adverse_count),
            *_build_alert_section(context, "improvements", message("going_well"), improvements, improvement_count),
        ]
        if estimate_height(context, sections) <= max_height:
            break
    return sections


def _build_alert_section(
    context: PageContext, section_id: str, heading: Content, by_athlete: alerts.AlertsByAthlete, max_rows: int
) -> list[Block]:
    if not by_athlete:
        return []
    blocks: list[Block] = [alerts.build_alert_table(context, by_athlete, max_rows)]
    remainder = [
        next((alert for alert in alerts_of_athlete if alert.verdict), alerts_of_athlete[0])
        for alerts_of_athlete in list(by_athlete.values())[max_rows:]
    ]
    if remainder and remainder[0].is_adverse:
        # Drops come first, so that no number of results beyond a limit takes one off the page.
        items = [
            word("with_detail", item=name_athlete(context, alert.athlete_index), detail=alert.metric)
            for alert in sorted(remainder, key=lambda alert: not alert.verdict)
        ]
        blocks.append(Paragraph(message("also", athletes=Series(items, _MAX_FURTHER_ATTENTION_NAMES))))
    elif remainder:
        blocks.append(
            Paragraph(message("also", athletes=name_athletes(context, [alert.athlete_index for alert in remainder], 5)))
        )
    return [Section(section_id, heading, blocks)]


def _build_course(context: PageContext) -> list[Block]:
    """Return three charts of the squad over time: its clear changes, then the first metric of each quality."""
    changes = context.compute_once(trends.find_recent_changes)
    headlines = [metric for metric, _ in context.compute_once(trends.find_headline_changes)]
    others = sorted((metric for metric, _ in changes), key=lambda metric: (not metric.judged, metric.target is None))
    first_of_quality = {metric.quality: metric for metric in reversed(headlines + others) if metric.judged}
    ordered = [*headlines, *(metric for metric in others if first_of_quality.get(metric.quality) is metric), *others]
    names = list(dict.fromkeys(metric.name for metric in ordered if context.scope.is_shared(metric.name)))[:3]
    figures = [
        trends.draw_course(context, metric, change, "", is_small=True)
        for metric, change in changes
        if metric.name in names
    ]
    heading = message("squad_over_time" if context.scope.athlete_ids is None else "group_over_time")
    return [Section(_COURSE_ID, heading, arrange_in_rows(figures, "thirds"))] if figures else []


def _build_panels(context: PageContext) -> list[Section]:
    """Return the short findings, the most important first."""
    is_whole_squad = context.scope.athlete_ids is None
    factories, differences = list_figures(context), context.compute_once(groups.find_differences)
    sentences = [groups.describe_difference(difference) for difference in differences[:3]]
    panels = [
        _build_data_checks(context),
        Section("targets", message("on_target"), [replace(context.get_figure(factories, "targets"), title=None)])
        if "targets" in factories
        else None,
        _build_leaders(context),
        Section(_GROUP_PANEL_ID, message("group_differences"), [BulletList(sentences, "plain")]) if sentences else None,
        qualities.build_related_metrics(context) if is_whole_squad else None,
    ]
    return [panel for panel in panels if panel]


def _fit_panels(context: PageContext, panels: Sequence[Section], max_height: float) -> list[Section]:
    """Return those of `panels` that fit in one narrow column of `max_height`, with the data checks last."""
    selected: list[Section] = []
    for panel in panels:
        if not selected or estimate_height(context, [*selected, panel], NARROW_WIDTH) <= max_height:
            selected.append(panel)
    return sorted(selected, key=lambda panel: panel.id == "checks")


def _arrange_panels(panels: Sequence[Block]) -> Columns:
    return Columns([panels[0::2], panels[1::2]])


def _build_map_row(context: PageContext, panels: Sequence[Section], free_height: float) -> Columns:
    height = max(_MIN_MAP_HEIGHT, min(_MAX_MAP_HEIGHT, free_height - _MAP_TEXT_HEIGHT))
    figure = qualities.draw_squad_map(context, round(height))
    return Columns(
        [[Section("map", figure.title, [replace(figure, title=None, alt_text=figure.title)])], panels], "wide-left"
    )


def _build_metric_tables(context: PageContext, free_height: float) -> list[Block]:
    blocks: list[Block] = []
    for build in (qualities.build_metric_leaders, qualities.build_typical_results):
        height = free_height - estimate_height(context, blocks)
        max_rows = min(_MAX_METRIC_ROWS, int((height - SECTION_HEADING_HEIGHT) // _TABLE_ROW_HEIGHT))
        if max_rows >= _MIN_METRIC_ROWS and (section := build(context)):
            candidates = ([_truncate_table(section, count)] for count in range(max_rows, _MIN_METRIC_ROWS - 1, -1))
            blocks += next((candidate for candidate in candidates if estimate_height(context, candidate) <= height), [])
    return blocks


def _truncate_table(section: Section, max_rows: int) -> Section:
    """Return `section`, whose only block is a table of metrics, cut to `max_rows` rows with a note."""
    (table,) = section.blocks
    assert isinstance(table, Table)
    if len(table.rows) <= max_rows:
        return section
    note = Message("report/squad", "results_unlisted", shown=max_rows, total=len(table.rows))
    return replace(section, blocks=[replace(table, rows=table.rows[:max_rows]), Paragraph(note, "key")])


def _draw_targets(context: PageContext) -> Figure:
    summaries = context.compute_once(find_target_summaries)
    widest_gaps = sorted(summaries, key=lambda summary: summary.proportion_met)[:_MAX_TARGET_BARS]
    summaries = [summary for summary in summaries if summary in widest_gaps]
    drawing = charts.draw_bar_chart(
        [context.format_text(summary.metric) for summary in summaries],
        [summary.proportion_met for summary in summaries],
        [
            context.format_text(word("count_of", count=summary.met_count, total=summary.tested_count))
            for summary in summaries
        ],
        palette=context.palette,
        width=NARROW_WIDTH,
        maximum=1,
    )
    return Figure("targets", drawing, message("on_target"), alt_text=message("on_target"))


def _build_leaders(context: PageContext) -> Section | None:
    findings, members = get_athlete_findings(context), context.compute_once(qualities.get_members)
    group_leaders = highlights.find_group_leaders(findings, members)
    items = [
        word("labelled", label=name_group(context, group.labels), value=Strong(name_athletes(context, indices, 2)))
        for group, indices in sorted(
            group_leaders[:_MAX_GROUP_LEADERS], key=lambda pair: get_label_sort_key(pair[0].labels)
        )
    ]
    if len(group_leaders) > _MAX_GROUP_LEADERS:
        items.append(word("more_items", count=len(group_leaders) - _MAX_GROUP_LEADERS))
    has_several_groups = context.compute_once(qualities.has_several_groups)
    if items and has_several_groups:
        return Section("leaders", message("group_leaders"), [BulletList(items, "plain")])
    items = [
        word(
            "labelled",
            label=Strong(name_athlete(context, index)),
            value=describe_rank(findings.get_composites(index)[0].rank),
        )
        for index in highlights.find_overall_leaders(findings, members, _MAX_OVERALL_LEADERS)
    ]
    return Section("leaders", message("leading_overall"), [BulletList(items, "plain")]) if items else None


def _build_data_checks(context: PageContext) -> Section | None:
    suspects = [alert for alert in get_athlete_findings(context).alerts if alert.kind == "suspect"]
    items: list[Content] = [
        word(
            "labelled",
            label=Strong(name_athlete(context, alert.athlete_index)),
            value=describe_alert(context, alert, alert.metric),
        )
        for alert in suspects[: _MAX_CHECKS + 1]
    ]
    warnings = [abbreviate_lists(note.message) for note in list_notes(context) if note.is_warning]
    remainder = len(suspects) + len(warnings) - _MAX_CHECKS
    items = [*items, *warnings][:_MAX_CHECKS]
    blocks: list[Block] = [BulletList(items, "plain")]
    if remainder > 0:
        blocks.append(Paragraph(Sentences(message("more_checks", count=remainder)), "key"))
    return Section("checks", message("check_the_data"), blocks) if items else None
