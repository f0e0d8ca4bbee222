"""The opening sentences of a profile."""

from functools import partial

from reporter.documents.changes import describe_alert
from reporter.documents.context import PageContext
from reporter.documents.phrases import describe_level, describe_rank, word
from reporter.findings.lead import LeadSummary
from reporter.model.messages import Content, Day, Message, Result, Sentences, Series, Strong

_MAX_NAMED_METRICS = 3

message = partial(Message, "lead")


def describe_lead(context: PageContext, summary: LeadSummary, reference_day: float | None) -> Sentences:
    """Return at most two sentences: a change, then the standing, then the result with most to gain.

    `reference_day` is the athlete's date in the baseline column, such as that of an injury.
    """
    candidates = [
        _describe_change(context, summary, reference_day),
        _describe_outer_results(summary),
        _describe_standing(summary),
        _describe_weakest(context, summary),
    ]
    first, *others = [sentence for sentence in candidates if sentence] or [message("behind")]
    return Sentences(Strong(first), *others[:1])


def _describe_change(context: PageContext, summary: LeadSummary, reference_day: float | None) -> Content:
    if summary.recovered_since is not None:
        return message("recovered", day=Day(summary.recovered_since))
    if not summary.alerts:
        return None
    first = summary.alerts[0]
    metrics = [alert.metric for alert in summary.alerts if first.verdict and alert.verdict == first.verdict]
    if len(metrics) > 1 and reference_day is not None and first.verdict == "worse":
        # An athlete who is coming back has not worsened lately, and may be improving.
        return message("not_recovered", metrics=Series(metrics, _MAX_NAMED_METRICS), day=Day(reference_day))
    if len(metrics) > 1:
        return message(f"several_{first.verdict}", metrics=Series(metrics, _MAX_NAMED_METRICS))
    return describe_alert(context, first, first.metric)


def _describe_outer_results(summary: LeadSummary) -> Content:
    by_band = {
        band: [result.metric for result in summary.outer_results if result.band == band] for band in ("high", "low")
    }
    parameters = {band: Series(metrics, _MAX_NAMED_METRICS) for band, metrics in by_band.items() if metrics}
    return message("_and_".join(parameters), **parameters) if parameters else None


def _describe_standing(summary: LeadSummary) -> Content:
    if summary.kind == "behind":
        return None
    if not summary.best:
        return message(summary.kind)
    best = summary.best[0]
    if summary.kind == "only_result":
        return message(
            "only_result", metric=best.metric, value=Result(best.value, best.metric), rank=describe_rank(best.rank)
        )
    results = [word("with_detail", item=result.metric, detail=describe_rank(result.rank)) for result in summary.best]
    is_partial = summary.kind in ("all_top", "even") and not summary.covers_every_metric
    return message(f"{summary.kind}_of_ranked" if is_partial else summary.kind, results=results)


def _describe_weakest(context: PageContext, summary: LeadSummary) -> Content:
    weakest = summary.weakest
    if weakest is None:
        return None
    median = describe_level(weakest.median, weakest.metric)
    is_distinct = context.format_text(median) != context.format_text(describe_level(weakest.value, weakest.metric))
    if summary.shows_median and is_distinct:
        return message("weakest_with_median", metric=weakest.metric, median=median)
    return message("weakest", metric=weakest.metric)
