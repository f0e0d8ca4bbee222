"""Standings on the qualities, similar athletes, and types."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from reporter.analysis.comparison_groups import ComparisonGroup
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import Block, BulletList, Cell, Column, Figure, Paragraph, Section
from reporter.documents.phrases import (
    describe_short_rank,
    get_athlete_findings,
    name_composite,
    name_group,
    sort_metrics,
    word,
)
from reporter.documents.report.athlete_rows import AthleteRows
from reporter.documents.report.qualities import get_members
from reporter.figures import charts
from reporter.findings.athletes import CompositeResult
from reporter.findings.clusters import ClusterSummary, describe_clusters
from reporter.model.messages import AthleteName, Content, Message, Sentences, Series, Strong

_MAX_COMPOSITES = {"print": 8, "screen": 20}
_MAX_STRIPS, _MIN_STRIP_ATHLETES = 30, 5
# A taller figure cannot be split, and would leave much of the page before it empty.
_MAX_PRINTED_FIGURE_HEIGHT = 260
# Percentages of the printed table.
_RANK_WIDTH, _TYPE_WIDTH, _NAME_MARGIN = 10, 5, 1

message = partial(Message, "report/squad")


def list_figures(context: PageContext) -> FigureFactories:
    standings = context.session.standings
    scores = standings.composite_scores[context.compute_once(get_members), 0] if standings.has_overall else np.empty(0)
    scores = scores[np.isfinite(scores)]
    has_spread = len(scores) >= _MIN_STRIP_ATHLETES and np.ptp(scores) > 0
    return {"overall_standing": partial(_draw_overall_standing, context)} if has_spread else {}


def _draw_overall_standing(context: PageContext) -> Figure:
    standings, members = context.session.standings, context.compute_once(get_members)
    groups, scores = standings.comparison_groups, standings.composite_scores[:, 0]
    members = members[np.isfinite(scores[members])]
    by_group = pd.Series(members).groupby(groups.group_indices[members])
    rows = {}
    for group_index in sorted(by_group.size().nlargest(_MAX_STRIPS).index):
        indices = np.asarray(by_group.get_group(group_index), np.intp)
        names = np.array(
            [context.localiser.get_name(athlete_id) for athlete_id in context.squad.results.index[indices].tolist()],
            np.object_,
        )
        title = context.format_text(_name_strip(context, groups.groups[group_index])) if by_group.ngroups > 1 else ""
        rows[title] = charts.ScatterData(scores[indices], scores[indices], names)
    ends = context.format_text(message("below_average")), context.format_text(message("above_average"))
    drawing = charts.draw_strip_plot(
        rows, palette=context.palette, end_labels=ends, label_count=5 if len(rows) == 1 else 1
    )
    return Figure(
        "overall_standing",
        drawing,
        message("overall_figure"),
        message("overall_caption_groups" if len(rows) > 1 else "overall_caption"),
    )


def _name_strip(context: PageContext, group: ComparisonGroup) -> Content:
    """A widened group's strip has only the athletes who are ranked in it, and not all of its members."""
    name = name_group(context, group.labels)
    if len(group.athletes) >= len(group.members):
        return name
    return word("labelled", label=name, value=message("other_groups")) if group.labels else message("other_groups")


def build_ranking(context: PageContext, rows: AthleteRows) -> Section | None:
    standings, findings = context.session.standings, get_athlete_findings(context)
    by_priority = sorted(range(len(standings.composites)), key=lambda index: not standings.composites[index].is_judged)
    selected = sorted(by_priority[: _MAX_COMPOSITES[rows.medium]])
    composites = [standings.composites[column] for column in selected]
    results = {
        index: [result for column, result in enumerate(findings.get_composites(index)) if column in selected]
        for index in rows.indices
    }
    if not any(result.rank.is_known for athlete_results in results.values() for result in athlete_results):
        composites, results = [], {index: [] for index in rows.indices}
    types = _get_types(context)
    free_width = 100 - rows.name_width - rows.group_width - _RANK_WIDTH * len(composites) - _TYPE_WIDTH * bool(types)
    # In print, as many are named as fit on one line.
    neighbour_count = 3 if rows.medium == "screen" else min(2, free_width // (rows.name_width - _NAME_MARGIN))
    neighbours = _get_neighbours(context, rows, neighbour_count) if neighbour_count > 0 else {}
    if not composites and not neighbours:
        return None

    def build_cells(index: int) -> list[Cell]:
        type_number = types.get(context.squad.results.index[index])
        cells = [*map(_build_rank_cell, results[index]), *[Cell(type_number, sort_value=type_number)] * bool(types)]
        return [*cells, Cell(neighbours.get(index), "muted")] if neighbours else cells

    headings = [
        name_composite(context, each)
        if each.is_judged
        else Message("profile/content", "undirected_label", metric=name_composite(context, each))
        for each in composites
    ]
    columns = [Column(heading, width=_RANK_WIDTH if neighbours else None) for heading in headings] + [
        Column(message("type_heading"), width=_TYPE_WIDTH)
    ] * bool(types)
    columns += [Column(message("similar_heading"), "left")] * bool(neighbours)
    factories = list_figures(context)
    key = Sentences(
        *(
            Message(
                "profile/content",
                "key_quality",
                quality=name_composite(context, quality),
                metrics=Series(sort_metrics(context, quality.metrics), 6),
            )
            for quality in composites[standings.has_overall :]
            if len(quality.metrics) > 1
        ),
        not all(composite.is_judged for composite in composites) and message("key_undirected_quality"),
        any(_is_incomplete(result) for athlete_results in results.values() for result in athlete_results)
        and message("key_incomplete"),
        standings.is_penalised[list(results)].any() and message("key_missed_metrics"),
        bool(neighbours) and message("key_similar"),
    )
    unranked = {index for index, own in results.items() if own and not any(each.rank.is_known for each in own)}
    figures = [context.get_figure(factories, name) for name in factories]
    blocks: list[Block] = [
        *(
            replace(figure, title=None, alt_text=figure.title)
            for figure in figures
            if rows.medium == "screen" or figure.drawing.height <= _MAX_PRINTED_FIGURE_HEIGHT
        ),
        rows.build_table(columns, build_cells, omitted_indices=unranked if rows.medium == "print" else ()),
        *[Paragraph(key, "key")] * bool(key),
    ]
    if not composites:
        return Section("ranking", message("similar_heading"), blocks, message("similar_heading"))
    heading = (
        "quality_ranking_heading"
        if not standings.has_overall
        else "ranking_groups_heading"
        if rows.is_grouped
        else "ranking_heading"
    )
    return Section("ranking", message(heading), blocks, message("ranking_title"))


def _is_incomplete(result: CompositeResult) -> bool:
    return result.tested_count < len(result.composite.metrics)


def _build_rank_cell(result: CompositeResult) -> Cell:
    if not result.rank.is_known:
        return Cell("–", "muted")
    return Cell(
        describe_short_rank(result.rank),
        note="*" * _is_incomplete(result),
        sort_value=round(-result.rank.percentile, 3),
    )


def _get_neighbours(context: PageContext, rows: AthleteRows, max_count: int) -> dict[int, Content]:
    """A report on part of the squad has none, since it may name nobody else."""
    components = context.session.multivariate.retained_components
    neighbours = components.neighbours if components and context.scope.athlete_ids is None else None
    if not isinstance(neighbours, pd.DataFrame):
        return {}
    listed = neighbours.reindex(context.squad.results.index[rows.indices]).iloc[:, :max_count]
    names = (
        [AthleteName(athlete_id) for athlete_id in row if isinstance(athlete_id, str)]
        for row in listed.to_numpy().tolist()
    )
    return {index: Series(row, style="comma") for index, row in zip(rows.indices, names, strict=True)}


def _find_clusters(context: PageContext) -> list[ClusterSummary]:
    return describe_clusters(context.session) if context.scope.athlete_ids is None else []


def _get_types(context: PageContext) -> dict[str, int]:
    return {
        athlete_id: cluster.number
        for cluster in context.compute_once(_find_clusters)
        for athlete_id in cluster.athlete_ids
    }


def build_types(context: PageContext) -> Section | None:
    clusters = context.compute_once(_find_clusters)
    if not clusters:
        return None
    items = [
        Sentences(
            Strong(
                message(
                    "type_size",
                    number=cluster.number,
                    count=len(cluster.athlete_ids),
                    athlete=AthleteName(cluster.representative_id),
                )
            ),
            *(
                message(f"type_{verdict}", metrics=Series(metrics, 4))
                for verdict, metrics in cluster.metrics_by_verdict.items()
            ),
        )
        for cluster in clusters
    ]
    return Section(
        "types",
        message("types_heading", count=len(clusters)),
        [BulletList(items), Paragraph(message("types_key"), "key")],
        message("types_title"),
    )
