"""Alerts and changes, as sentences and as short badges."""

import math
from functools import partial

from reporter.analysis.monitoring.records import Alert
from reporter.documents.context import PageContext
from reporter.documents.model import CellStyle
from reporter.documents.phrases import describe_level, word
from reporter.findings.athletes import MetricChange
from reporter.model.messages import Content, Day, Difference, Message, Result
from reporter.model.squad import Metric

VERDICT_SYMBOLS = {"better": "▲", "worse": "▼", "higher": "↑", "lower": "↓"}

message = partial(Message, "changes")


def describe_alert(context: PageContext, alert: Alert, subject: Content) -> Message:
    """Return one sentence on `alert`, in which `subject` names the metric."""
    metric, value = alert.metric, Result(alert.value, alert.metric)
    reference = Result(alert.reference, metric)
    match alert.kind:
        case "limit":
            return message("beyond_limit", metric=subject, value=value, limit=describe_level(alert.reference, metric))
        case "suspect":
            return message("set_aside", metric=subject, value=value)
        case "side_change":
            return message("changed_side", metric=subject, value=value, baseline=reference)
        case "trend":
            return message(
                f"trend_{alert.verdict}", metric=subject, value=value, baseline=reference, day=Day(alert.onset_day)
            )
    changes = context.session.monitoring.changes
    assert changes is not None
    cell = alert.athlete_index, alert.metric_index
    if not is_baseline_usual_level(context, int(changes.baseline_counts[cell])):
        day = Day(changes.baseline_days[cell])
        return message(f"step_{alert.verdict}", metric=subject, value=value, baseline=reference, day=day)
    if alert.test_count > 1:
        day = Day(alert.onset_day)
        return message(f"lasting_{alert.verdict}", metric=subject, value=value, baseline=reference, day=day)
    return message(f"unusual_{alert.verdict}", metric=subject, value=value, baseline=reference)


def is_baseline_usual_level(context: PageContext, baseline_count: int) -> bool:
    """Return whether a baseline from `baseline_count` test dates may be called "usual"."""
    return baseline_count > 1 and context.spec.profiles.baseline != "best"


def describe_alert_briefly(alert: Alert) -> Content:
    if alert.verdict:
        return describe_difference(alert.reference, alert.value, alert.metric, alert.verdict)
    return message(f"{alert.kind}_badge")


def describe_difference(
    baseline: float, value: float, metric: Metric, verdict: str, has_symbol: bool = True
) -> Message:
    """Return the distance from `baseline` to `value` with its `verdict`, such as "▼ 6.4 cm worse"."""
    distance = abs(_compute_printed_difference(baseline, value, metric))
    return message(
        f"{verdict}_badge", symbol=VERDICT_SYMBOLS[verdict] * has_symbol, amount=Difference(distance, metric)
    )


def compute_difference(baseline: float, value: float, metric: Metric) -> float:
    """For an asymmetry it is the change in magnitude, which is what better and worse refer to."""
    return abs(value) - abs(baseline) if metric.better == "zero" else value - baseline


def _compute_printed_difference(baseline: float, value: float, metric: Metric) -> float:
    """Return the difference of the rounded values, which is what a reader gets by subtracting them."""
    return compute_difference(round(float(baseline), metric.decimals), round(float(value), metric.decimals), metric)


def describe_change(
    context: PageContext, metric: Metric, change: MetricChange, alert: Alert | None
) -> tuple[Content, CellStyle]:
    """Return a badge for one result's `change`. Only an `alert`, or a personal best, is emphasised."""
    if alert:
        return describe_alert_briefly(alert), get_alert_style(alert)
    if change.spans_shift:
        return message("squad_shift_badge"), "muted"
    if change.is_personal_best:
        return message("personal_best"), "better"
    if change.verdict == "usual":
        return message(
            "as_usual" if is_baseline_usual_level(context, change.baseline_count) else "no_clear_change"
        ), "muted"
    if change.verdict:
        if metric.better == "zero" and change.verdict in ("higher", "lower"):
            return message("side_change_badge"), "muted"
        return describe_difference(change.baseline, change.latest, metric, change.verdict, has_symbol=False), "muted"
    return Difference(_compute_printed_difference(change.baseline, change.latest, metric), metric, signed=True), "muted"


def get_alert_style(alert: Alert) -> CellStyle:
    return "worse" if alert.is_adverse else "better" if alert.is_improvement else "strong"


def describe_limit(context: PageContext, metric: Metric, column_index: int) -> Content:
    """Return the limit or range of `metric`, or None if it has none."""
    limits = get_limits(context, metric, column_index)
    levels = [describe_level(limit, metric) for limit in limits]
    if len(limits) > 1 and metric.better != "zero":
        return word("limit_value", value=word("range", first=Result(limits[0], metric, False), last=levels[1]))
    return word("limit_value", value=levels[0]) if limits else None


def get_limits(context: PageContext, metric: Metric, column_index: int) -> list[float]:
    targets = context.session.monitoring.targets
    limits = float(targets.lower_limits[column_index]), float(targets.upper_limits[column_index])
    return [limit for limit in limits if math.isfinite(limit)]
