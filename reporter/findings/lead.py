"""What the opening of a profile says."""

from dataclasses import dataclass
from typing import Literal

from reporter.analysis.monitoring.records import Alert
from reporter.findings.athletes import (
    MEDIAN_PERCENTILE,
    MIN_GROUP_SIZE_FOR_QUARTILES,
    MIN_GROUP_SIZE_TO_JUDGE,
    TOP_PERCENTILE,
    AthleteFindings,
    MetricChange,
    MetricResult,
)

_MAX_STRENGTH_COUNT = 2

type StandingKind = Literal[
    "all_top", "strengths", "even", "best_placed", "only_result", "behind", "undirected", "untested", "unranked"
]


@dataclass(frozen=True)
class LeadSummary:
    """`alerts` are those that the lead reports: the adverse ones or, without any, the improvements.

    `best` holds the strengths, or the one best rank. `weakest` is the result with most to gain, and `shows_median`
    allows its group's median to be quoted. `recovered_since` is a date in the baseline column, if every result since
    then is back at the level before it. Where no metric has a direction, `outer_results` are those in an outer quarter.
    """

    kind: StandingKind
    alerts: tuple[Alert, ...] = ()
    best: tuple[MetricResult, ...] = ()
    weakest: MetricResult | None = None
    shows_median: bool = False
    covers_every_metric: bool = False
    recovered_since: float | None = None
    outer_results: tuple[MetricResult, ...] = ()


def summarise_athlete(
    findings: AthleteFindings, athlete_index: int, results: list[MetricResult], changes: list[MetricChange | None]
) -> LeadSummary:
    """`results` and `changes` are those of `findings` for `athlete_index`."""
    scope = findings.scope
    alerts = [alert for alert in findings.get_alerts(athlete_index) if scope.is_shared(alert.metric.name)]
    current_alerts = [alert for alert in alerts if not alert.is_old and not alert.metric.supplementary]
    adverse = tuple(alert for alert in current_alerts if alert.is_adverse)
    reported = adverse or tuple(alert for alert in current_alerts if alert.is_improvement)
    judged = [
        (result, change)
        for result, change in zip(results, changes, strict=True)
        if result.metric.judged and scope.is_shared(result.metric.name)
    ]
    current = [
        result
        for result, change in judged
        if result.is_tested and not result.is_old and not (change and change.spans_shift)
    ]
    # To stand out in an asymmetry, or to gain in one, would read as the opposite of what is meant.
    comparable = [result for result in current if result.metric.better != "zero"] or current
    ranked = sorted(
        (result for result in comparable if result.rank.size >= MIN_GROUP_SIZE_TO_JUDGE),
        key=lambda result: (-result.rank.percentile, -round(result.z_score, 9), result.metric.name),
    )
    recovered_since = None if adverse else _find_recovery(findings.get_reference_day(athlete_index), judged)
    if not ranked:
        kind: StandingKind = "unranked" if current else "untested" if judged else "undirected"
        outer = (
            ()
            if judged
            else tuple(
                result for result in results if result.band and not result.is_old and not result.metric.supplementary
            )
        )
        return LeadSummary(kind, reported, recovered_since=recovered_since, outer_results=outer)
    # A result that has just fallen back, or has been set aside, is no occasion for a compliment.
    flagged_names = {alert.metric.name for alert in alerts if alert.is_adverse or alert.kind == "suspect"}
    kind, best = _classify_standing(ranked, flagged_names)
    weakest = ranked[-1]
    is_behind = weakest.rank.percentile < MEDIAN_PERCENTILE and _is_worse_than_median(weakest) and weakest not in best
    return LeadSummary(
        kind,
        reported,
        best,
        weakest if is_behind else None,
        shows_median=weakest.rank.size >= MIN_GROUP_SIZE_FOR_QUARTILES and scope.athlete_ids is None,
        covers_every_metric=len(ranked) == sum(not result.metric.supplementary for result in results),
        recovered_since=recovered_since,
    )


def _classify_standing(
    ranked: list[MetricResult], flagged_names: set[str]
) -> tuple[StandingKind, tuple[MetricResult, ...]]:
    """`ranked` starts with the best percentile."""
    if len(ranked) == 1:
        return "only_result", (ranked[0],)
    candidates = [result for result in ranked if result.metric.name not in flagged_names and not result.rank.is_last]
    strengths = [result for result in candidates if result.rank.percentile >= TOP_PERCENTILE and result.z_score > 0]
    if strengths:
        is_all_top = len(strengths) == len(ranked) > _MAX_STRENGTH_COUNT
        return "all_top" if is_all_top else "strengths", tuple(strengths[:_MAX_STRENGTH_COUNT])
    if not candidates or candidates[0] is not ranked[0]:
        return "behind", ()
    return "best_placed" if any(result.band for result in ranked) else "even", (ranked[0],)


def _is_worse_than_median(result: MetricResult) -> bool:
    value = abs(result.value) if result.metric.better == "zero" else result.value
    shortfall = value - result.median if result.metric.is_reversed else result.median - value
    return shortfall > 1e-11 * abs(result.median)


def _find_recovery(day: float | None, judged: list[tuple[MetricResult, MetricChange | None]]) -> float | None:
    if day is None or not judged:
        return None
    is_recovered = all(
        change and result.day > day and change.verdict in ("usual", "better") for result, change in judged
    )
    return day if is_recovered else None
