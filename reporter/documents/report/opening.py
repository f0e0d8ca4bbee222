"""The opening of page one: what matters most, in at most two sentences."""

from collections.abc import Iterator
from functools import partial
from itertools import islice

from reporter.documents.context import PageContext
from reporter.documents.phrases import get_athlete_findings, name_athletes
from reporter.documents.report import groups, qualities, trends
from reporter.documents.report.alerts import find_adverse_alerts
from reporter.findings import highlights
from reporter.model.messages import Content, Day, Message, Sentences, Series, Strong

_MAX_NAMED_ATHLETES, _MAX_NAMED_METRICS = 3, 2

message = partial(Message, "report/summary")


def find_target_summaries(context: PageContext) -> list[highlights.TargetSummary]:
    return highlights.summarise_targets(get_athlete_findings(context), context.compute_once(qualities.get_members))


def describe_opening(context: PageContext) -> Sentences:
    fallback = message("opening_athlete_count", count=len(get_athlete_findings(context).athlete_indices))
    first, *others = list(islice(filter(None, _iter_candidates(context)), 2)) or [fallback]
    return Sentences(Strong(first), *others)


def _iter_candidates(context: PageContext) -> Iterator[Content]:
    """Yield sentences, or None where there is nothing to say, the most important first."""
    yield _describe_attention(context)
    yield _describe_squad_change(context)
    yield groups.describe_mixed_groups(context)
    yield _describe_targets(context)
    yield _describe_leaders(context)
    if differences := context.compute_once(groups.find_differences):
        yield groups.describe_difference(differences[0], "opening_group_difference")
    yield _describe_specialists(context)
    if context.scope.athlete_ids is None:
        yield from qualities.describe_related_metrics(context)[:1]
    if not any(metric.judged for metric in context.scope.metrics):
        yield message("opening_undirected" if context.scope.metrics else "opening_all_hidden")


def _describe_attention(context: PageContext) -> Content:
    athletes = list(context.compute_once(find_adverse_alerts))
    if len(athletes) > _MAX_NAMED_ATHLETES:
        return message("opening_attention_count", count=len(athletes))
    if athletes:
        return message("opening_attention_names", athletes=name_athletes(context, athletes), count=len(athletes))
    findings, changes = get_athlete_findings(context), context.session.monitoring.changes
    columns = [
        index for metric, index in zip(context.scope.metrics, findings.column_indices, strict=True) if metric.judged
    ]
    is_judged = changes is not None and changes.verdicts[findings.athlete_indices][:, columns].any()
    return message("opening_no_attention") if is_judged else None


def _describe_squad_change(context: PageContext) -> Content:
    changes = context.compute_once(trends.find_headline_changes)
    better, worse = ([pair for pair in changes if pair[1].verdict == verdict] for verdict in ("better", "worse"))
    if not better and not worse:
        return None
    day = Day(min(change.first_day for _, change in better + worse))
    names = {
        name: Series([metric for metric, _ in pairs], _MAX_NAMED_METRICS)
        for name, pairs in (("better", better), ("worse", worse))
        if pairs
    }
    return message(f"opening_squad_{'_and_'.join(names)}", day=day, **names)


def _describe_targets(context: PageContext) -> Content:
    summaries = context.compute_once(find_target_summaries)
    if not summaries:
        return None
    widest = min(summaries, key=lambda summary: summary.proportion_met)
    if widest.proportion_met == 1:
        return message("opening_targets_met")
    name = "opening_target_gap" if len(summaries) > 1 else "opening_only_target"
    return message(name, metric=widest.metric, count=widest.met_count, total=widest.tested_count)


def _describe_leaders(context: PageContext) -> Content:
    leaders = context.compute_once(qualities.find_leaders)
    if not leaders or context.scope.athlete_ids is not None:
        return None
    if context.compute_once(qualities.has_several_groups):
        name = "opening_group_leaders"
    else:
        name = (
            "opening_all_rounders"
            if highlights.are_all_rounders(get_athlete_findings(context), leaders)
            else "opening_leaders"
        )
    return message(name, athletes=name_athletes(context, leaders), count=len(leaders))


def _describe_specialists(context: PageContext) -> Content:
    """Name the athlete who is most one-sided towards each of the two qualities of the map."""
    specialists = qualities.find_specialists(context)
    if specialists is None:
        return None
    (first_athlete, first), (second_athlete, second) = specialists
    return message(
        "opening_specialists", first_athlete=first_athlete, first=first, second_athlete=second_athlete, second=second
    )
