"""The squad report, and the shorter report on one group."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial

from reporter.documents.changes import describe_alert
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.layout import get_free_height
from reporter.documents.model import Block, BulletList, Document, Figure, Medium, Section, iter_blocks
from reporter.documents.notes import list_notes
from reporter.documents.phrases import describe_periods, get_athlete_findings, name_athlete, word
from reporter.documents.report import alerts, analysis, groups, links, ranking, summary, trends
from reporter.documents.report.athlete_rows import AthleteRows
from reporter.documents.report.methods import build_methods
from reporter.documents.report.results import ResultTables
from reporter.findings.squad import find_result_periods
from reporter.model.messages import Content, Day, Message, Series
from reporter.spec.schema import Part

STAFF_PARTS: tuple[Part, ...] = ("summary", "squad")
_MAX_LISTED_SUSPECTS = 50
# These notes concern nothing on the staff pages.
_ANALYSIS_NOTES = ("adjusted_columns", "partly_adjusted_groups", "missing_covariate", "imputed_results")
# Page one is followed by a page break if no more than this height of it is empty.
_MAX_EMPTY_HEIGHT = 240

message = partial(Message, "report/summary")


def build_report(context: PageContext, medium: Medium, parts: tuple[Part, ...], group_name: Content = None) -> Document:
    """Return `parts` of the report on the athletes in scope, who are those of `group_name` if it is given."""
    document = build_header(context, group_name)
    blocks: list[Block] = []
    build_page_one = context.compute_once(_cache_page_one)
    page_one = build_page_one(get_free_height(context, document)) if "summary" in parts else None
    if page_one:
        is_full = get_free_height(context, replace(document, blocks=[page_one])) <= _MAX_EMPTY_HEIGHT
        blocks.append(replace(page_one, ends_page=is_full))
    if "squad" in parts:
        blocks.append(_build_squad_part(context, medium, page_one))
    blocks += _build_notes(context, has_analysis="analysis" in parts)
    if "analysis" in parts:
        blocks.append(analysis.build_analysis(context, medium))
    if "methods" in parts:
        blocks.append(build_methods(context, medium))
    if medium == "screen" and set(parts) & set(STAFF_PARTS):
        blocks += links.build_dialogs(context)
    return replace(document, blocks=blocks)


def _cache_page_one(context: PageContext) -> Callable[[float], Section]:
    """Return `summary.build_summary` as a cached function of the page height: it is the same for every medium."""
    return cache(partial(summary.build_summary, context))


def list_figures(context: PageContext, parts: tuple[Part, ...]) -> FigureFactories:
    """Return the figures of `parts`, drawing none."""
    modules = {"summary": [summary], "squad": [trends, groups, ranking], "analysis": [analysis], "methods": []}
    return {
        name: factory
        for part in parts
        for module in modules[part]
        for name, factory in module.list_figures(context).items()
    }


def build_header(context: PageContext, group_name: Content) -> Document:
    findings = get_athlete_findings(context)
    periods = find_result_periods(findings)
    facts = [
        word("athlete_count", count=len(findings.athlete_indices)),
        word("test_count", count=sum(not metric.supplementary for metric in context.scope.metrics)),
        describe_periods(periods) if periods else None,
    ]
    if group_name is None:
        return Document(
            "report", context.title, message("report_title"), Series(facts, style="dot"), [], context.localiser
        )
    eyebrow = Series([message("group_report_title"), context.title], style="dot")
    return Document(
        "report", context.format_text(group_name), eyebrow, Series(facts, style="dot"), [], context.localiser
    )


def _build_squad_part(context: PageContext, medium: Medium, page_one: Section | None) -> Section:
    rows = AthleteRows(context, medium)
    tables = ResultTables(context, rows)
    shown_names = {block.name for block in iter_blocks([page_one] if page_one else []) if isinstance(block, Figure)}
    sections = [
        alerts.build_alerts_section(context, medium, summary.count_alert_rows(page_one) if page_one else {}),
        tables.build_results(),
        tables.build_norms(),
        context.compute_once(trends.build_trends_section),
        groups.build_groups_section(context, shown_names),
        ranking.build_ranking(context, rows),
        ranking.build_types(context),
    ]
    title = Message("report/squad", "squad_title" if context.scope.athlete_ids is None else "group_title")
    return Section("squad", title, [section for section in sections if section], title)


def _build_notes(context: PageContext, has_analysis: bool) -> list[Block]:
    suspects = [alert for alert in get_athlete_findings(context).alerts if alert.kind == "suspect"]
    items: list[Content] = []
    for alert in suspects[:_MAX_LISTED_SUSPECTS]:
        name = name_athlete(context, alert.athlete_index)
        label = word("with_detail", item=name, detail=Day(alert.day)) if math.isfinite(alert.day) else name
        items.append(word("labelled", label=label, value=describe_alert(context, alert, alert.metric)))
    if len(suspects) > _MAX_LISTED_SUSPECTS:
        items.append(message("more_suspects", count=len(suspects) - _MAX_LISTED_SUSPECTS))
    items += [
        note.message
        for note in list_notes(context)
        if has_analysis or note.is_warning or note.message.name not in _ANALYSIS_NOTES
    ]
    return [Section("notes", message("notes_title"), [BulletList(items)], message("notes_title"))] if items else []
