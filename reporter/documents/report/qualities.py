"""Staff findings on qualities and tests: the map, who leads, who has most to gain, and what goes together."""

from functools import partial

import numpy as np

from reporter._typing import Array
from reporter.documents.context import PageContext
from reporter.documents.layout import WIDE_WIDTH
from reporter.documents.model import Block, BulletList, Cell, Column, Figure, Paragraph, Row, Section, Table
from reporter.documents.phrases import (
    describe_level,
    get_athlete_findings,
    name_athlete,
    name_athletes,
    name_composite,
    sort_metrics,
    word,
)
from reporter.documents.report.alerts import find_adverse_alerts, find_improvements
from reporter.documents.selection import label_quadrants, select_listed_metrics, select_map_qualities
from reporter.figures import charts
from reporter.findings import highlights
from reporter.findings.associations import find_strong_pairs
from reporter.findings.squad import MIN_DESCRIBED_GROUP_SIZE, classify_association
from reporter.model.messages import Content, Message, Percent, Result, Sentences, Series
from reporter.model.squad import Metric

MIN_MAPPED_ATHLETES, MAX_OVERALL_LEADERS = 4, 3
# A specialist is this many standard deviations above the average in one quality, and as many below it in the other.
MIN_SPECIALIST_MARGIN = 0.3
_MAX_QUALITY_ROWS = 6

message = partial(Message, "report/summary")


def get_members(context: PageContext) -> Array:
    return highlights.get_member_indices(get_athlete_findings(context))


def find_leaders(context: PageContext) -> list[int]:
    return highlights.find_overall_leaders(
        get_athlete_findings(context), context.compute_once(get_members), MAX_OVERALL_LEADERS
    )


def has_several_groups(context: PageContext) -> bool:
    """Return whether the squad has several comparison groups, unless the athletes in scope are exactly one of them."""
    groups, members = context.session.standings.comparison_groups, context.compute_once(get_members)
    group_indices = np.unique(groups.group_indices[get_athlete_findings(context).athlete_indices])
    is_one_group = len(group_indices) == 1 and len(groups.groups[group_indices[0]].members) == len(members)
    return len(groups.groups) > 1 and not is_one_group


def select_mapped_athletes(context: PageContext) -> Array:
    """Return the athletes on the map, which is not drawn if this is empty."""
    qualities, members = context.compute_once(select_map_qualities), context.compute_once(get_members)
    mapped = members[np.isfinite((qualities[0][1] + qualities[1][1])[members])] if qualities else members[:0]
    return mapped if len(mapped) >= MIN_MAPPED_ATHLETES else members[:0]


def draw_squad_map(context: PageContext, height: float = 340) -> Figure:
    qualities, indices = context.compute_once(select_map_qualities), context.compute_once(select_mapped_athletes)
    assert qualities is not None
    (x_quality, x), (y_quality, y) = qualities
    roles: dict[int, charts.PointRole] = dict.fromkeys(context.compute_once(find_improvements), "going_well")
    roles |= dict.fromkeys(context.compute_once(find_adverse_alerts), "attention")
    roles = roles or dict.fromkeys(context.compute_once(find_leaders), "highlighted")
    role_messages = {"attention": "needs_attention", "going_well": "going_well", "highlighted": "leading_overall"}
    drawing = charts.draw_quadrant_map(
        x[indices],
        y[indices],
        [context.localiser.get_name(athlete_id) for athlete_id in context.squad.results.index[indices].tolist()],
        [roles.get(index, "plain") for index in indices.tolist()],
        label_quadrants(context, x_quality, y_quality),
        palette=context.palette,
        width=WIDE_WIDTH,
        height=height,
        role_names={role: context.format_text(message(role_messages[role])) for role in sorted(set(roles.values()))},
    )
    # Part of the squad is too little evidence to contradict the report on the whole.
    association = classify_association(x[indices], y[indices]) if context.scope.athlete_ids is None else "unclear"
    title = message(
        f"map_{association}", first=name_composite(context, x_quality), second=name_composite(context, y_quality)
    )
    return Figure(
        "squad_map",
        drawing,
        title,
        message("map_caption_groups" if context.compute_once(has_several_groups) else "map_caption"),
    )


def find_specialists(context: PageContext) -> list[tuple[Content, Content]] | None:
    """Return, for each quality of the map, the athlete who is most above average in it and below in the other."""
    qualities, indices = context.compute_once(select_map_qualities), context.compute_once(select_mapped_athletes)
    if qualities is None or not len(indices) or not all(quality.is_judged for quality, _ in qualities):
        return None
    specialists: list[tuple[Content, Content]] = []
    for (quality, scores), (_, other_scores) in (qualities, qualities[::-1]):
        margins = np.minimum(scores, -other_scores) - MIN_SPECIALIST_MARGIN
        for index in highlights.find_extremes(margins, indices, 1).highest:
            specialists.append((name_athlete(context, index), name_composite(context, quality)))
    return specialists if len(specialists) == len(qualities) else None


def build_quality_leaders(context: PageContext) -> Section | None:
    """Return who leads and who has most to gain in each quality that has a direction."""
    members = context.compute_once(get_members)
    rows: list[Row] = []
    for quality, scores in highlights.get_quality_scores(get_athlete_findings(context)):
        extremes = highlights.find_extremes(scores, members)
        if quality.is_judged and (extremes.highest or extremes.lowest):
            metrics = Series(sort_metrics(context, quality.metrics), 4, "comma")
            names = (Cell(name_athletes(context, indices) or None) for indices in (extremes.highest, extremes.lowest))
            rows.append(Row([Cell(name_composite(context, quality), "strong", metrics), *names]))
    if not rows:
        return None
    table = _build_leader_table(context, word("quality_heading"), rows[:_MAX_QUALITY_ROWS])
    return Section("qualities", message("quality_leaders"), [table])


def build_metric_leaders(context: PageContext) -> Section | None:
    """Return who leads and who has most to gain in each metric that has a direction."""
    members, standings = context.compute_once(get_members), context.session.standings
    rows: list[Row] = []
    for metric, column_index in _list_metrics(context):
        scores = standings.z_scores[:, column_index]
        extremes = highlights.find_extremes(scores, members, 1)
        if metric.judged and (extremes.highest or extremes.lowest):
            ends = (
                _describe_result(context, metric, scores, indices) for indices in (extremes.highest, extremes.lowest)
            )
            rows.append(Row([Cell(metric), *map(Cell, ends)]))
    return (
        Section("tests", message("metric_leaders"), [_build_leader_table(context, word("test_heading"), rows)])
        if rows
        else None
    )


def _list_metrics(context: PageContext) -> list[tuple[Metric, int]]:
    columns = get_athlete_findings(context).column_indices
    pairs = (
        (context.scope.metrics[index], int(columns[index])) for index in context.compute_once(select_listed_metrics)
    )
    return [pair for pair in pairs if context.scope.is_shared(pair[0].name)]


def _describe_result(context: PageContext, metric: Metric, scores: Array, indices: list[int]) -> Content:
    """Name the first of `indices` with their result, and any athlete who is level with them."""
    if not indices:
        return None
    members, values = context.compute_once(get_members), context.squad.results[metric.name].to_numpy()
    tied = members[(scores[members] == scores[indices[0]]) & (values[members] == values[indices[0]])].tolist()
    names = name_athletes(context, tied, 1) if len(tied) > 1 else name_athlete(context, indices[0])
    return word("with_detail", item=names, detail=Result(values[indices[0]], metric))


def _build_leader_table(context: PageContext, heading: Content, rows: list[Row]) -> Table:
    note = message("against_own_group") if context.compute_once(has_several_groups) else None
    ends = (
        Column(word("with_detail", item=message(name), detail=note) if note else message(name), "left", 34)
        for name in ("leading", "most_to_gain")
    )
    return Table([Column(heading, "left"), *ends], rows, style="stacked")


def build_typical_results(context: PageContext) -> Section | None:
    """Return the median and the middle half of each metric without a direction, naming nobody."""
    members = context.compute_once(get_members)
    rows: list[Row] = []
    for metric, column_index in _list_metrics(context):
        values = context.squad.results.iloc[members, column_index].dropna()
        if not metric.better and not metric.supplementary and len(values) >= MIN_DESCRIBED_GROUP_SIZE:
            lowest, lower, median, upper, highest = values.quantile([0, 0.25, 0.5, 0.75, 1])
            ranges = (
                word("range", first=Result(low, metric, False), last=Result(high, metric, False))
                for low, high in ((lower, upper), (lowest, highest))
            )
            rows.append(
                Row(
                    [
                        Cell(metric),
                        Cell(describe_level(median, metric), "strong"),
                        *map(Cell, ranges),
                        Cell(len(values), "muted"),
                    ]
                )
            )
    headings = (
        message("typical_heading"),
        message("middle_half_heading"),
        message("full_range_heading"),
        Message("report/squad", "athletes_heading"),
    )
    table = Table([Column(word("test_heading"), "left", 30), *map(Column, headings)], rows)
    return Section("typical", message("typical_results"), [table]) if rows else None


def describe_related_metrics(context: PageContext) -> list[Content]:
    """Return a sentence for each of the most closely related pairs of metrics."""
    sentences: list[Content] = []
    named: set[str] = set()
    for pair in find_strong_pairs(context.session):
        if {pair.first.name, pair.second.name} <= named:
            continue
        named |= {pair.first.name, pair.second.name}
        if pair.first.better and pair.second.better:
            name = "pair_together" if pair.r > 0 else "pair_opposed"
        else:
            is_reversed = pair.first.is_reversed != pair.second.is_reversed
            name = "pair_high_together" if (pair.r > 0) != is_reversed else "pair_high_low"
        sentences.append(message(name, first=pair.first, second=pair.second))
    return sentences


def build_related_metrics(context: PageContext) -> Section | None:
    sentences = describe_related_metrics(context)[:3]
    blocks: list[Block] = [BulletList(sentences, "plain")] if sentences else []
    retention = context.session.multivariate.retention
    if not sentences and retention and not retention.auto:
        blocks.append(Paragraph(message("no_related_metrics")))
    if blocks and sentences and context.session.multivariate.preprocessing.adjusted_columns:
        columns = context.session.multivariate.preprocessing.adjusted_columns
        blocks.append(Paragraph(Sentences(message("like_with_like", columns=columns)), "key"))
    if selection := describe_metric_selection(context):
        blocks.append(Paragraph(selection))
    return Section("related", message("related_metrics"), blocks) if blocks else None


def describe_metric_selection(context: PageContext) -> Content:
    selection = context.session.metric_selection
    if not selection or not selection.dropped:
        return None
    kept = [context.squad.metrics[name] for name in selection.kept]
    percent = Percent(selection.explained_percent)
    if len(selection.dropped) < len(kept):
        dropped = [context.squad.metrics[name] for name in selection.table.index if name not in selection.kept]
        return message("metrics_to_drop", percent=percent, metrics=Series(dropped, 7))
    return message(
        "metric_selection", count=len(kept), total=len(selection.table), percent=percent, metrics=Series(kept, 7)
    )
