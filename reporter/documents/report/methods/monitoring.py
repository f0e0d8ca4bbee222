"""The methods of standings, change and reliability."""

from functools import partial

from reporter.analysis.monitoring.series import ALERT_ALPHA
from reporter.analysis.qualities import MIN_QUALITY_LOADING
from reporter.analysis.ranking import MIN_OVERALL_COVERAGE, MIN_QUALITY_COVERAGE, MISSED_Z_SCORE
from reporter.documents.context import PageContext
from reporter.documents.report.analysis.reliability import list_metric_reliabilities
from reporter.documents.report.methods.references import Bibliography
from reporter.findings.reliability import list_quality_consistencies
from reporter.model.calendar import to_day_number
from reporter.model.messages import Content, Day, Message, Number, Percent, Sentences, Series
from reporter.spec.schema import BaselineColumn
from reporter.stats.baselines import BASELINE_WINDOW, MIN_TREND_LENGTH
from reporter.stats.measurement_error import MIN_REPEATED_SUBJECTS, MIN_REPEATS, USUAL_RANGE_ALPHA
from reporter.stats.repeatability import CONFIDENCE_LEVEL

_message = partial(Message, "report/methods")


def describe_standings(context: PageContext, bibliography: Bibliography) -> Sentences:
    session, spec, columns = context.session, context.spec.profiles, list(context.squad.groups.columns)
    is_grouped, groups = columns and spec.compare == "group", session.standings.comparison_groups
    has_small_group = groups.is_widened.any() or not groups.is_ranked.all()
    components = session.multivariate.retained_components
    is_clustered = components and (components.clusters or components.clusters.reason == "no_types")
    return Sentences(
        _message("ranked_in_groups", columns=columns) if is_grouped else _message("ranked_in_squad"),
        is_grouped and has_small_group and _message("small_groups", size=spec.min_group),
        _message("percentile"),
        *_describe_composites(context),
        spec.norms and _message("norms", name=spec.norms.name),
        is_clustered and _message("clusters", source=bibliography.cite("gap_statistic")),
    )


def _describe_composites(context: PageContext) -> list[Content]:
    standings, qualities = context.session.standings, context.session.qualities
    if not standings.composites:
        return []
    is_found = any(quality.is_found for quality in qualities)
    loading = Number(max(context.spec.factors.cut, MIN_QUALITY_LOADING))
    return [
        _message("composite"),
        standings.has_overall and _message("overall_coverage", percent=Percent(100 * MIN_OVERALL_COVERAGE)),
        standings.has_overall and _message("missed_metrics", z_score=Number(MISSED_Z_SCORE, 0)),
        standings.balances_qualities and _message("equal_qualities"),
        qualities and _message("quality_coverage", percent=Percent(100 * MIN_QUALITY_COVERAGE)),
        is_found and not context.session.saved_model and _message("found_qualities", loading=loading),
    ]


def describe_change(context: PageContext) -> Sentences:
    changes, metrics = context.session.monitoring.changes, context.scope.metrics
    indices = [index for index, name in enumerate(context.squad.metrics) if context.scope.includes_metric(name)]
    if changes is None or not changes.baseline_counts[:, indices].any():
        return Sentences()
    is_estimated = any(metric.typical_error is None for metric in metrics)
    return Sentences(
        *_describe_baseline(context),
        _message("usual_range", percent=Percent(100 * (1 - USUAL_RANGE_ALPHA))),
        is_estimated and _message("estimated_error", repeat_count=MIN_REPEATS, size=MIN_REPEATED_SUBJECTS),
        _message("alerts", length=MIN_TREND_LENGTH, alpha=Number(ALERT_ALPHA)),
        any(metric.better == "zero" for metric in metrics) and _message("side_change"),
        _message("squad_change", level=Percent(100 * CONFIDENCE_LEVEL)),
    )


def _describe_baseline(context: PageContext) -> list[Message]:
    rolling = _message("baseline_rolling", size=BASELINE_WINDOW)
    match context.spec.profiles.baseline:
        case "rolling":
            return [rolling]
        case BaselineColumn() as setting:
            return [rolling, _message("baseline_column", column=setting.column)]
        case str() as setting:
            return [_message(f"baseline_{setting}")]
        case setting:
            return [_message("baseline_date", date=Day(to_day_number(setting, is_end=True)))]


def describe_reliability(context: PageContext, bibliography: Bibliography) -> Sentences:
    sentences = []
    if reliabilities := list_metric_reliabilities(context):
        sources = {"icc_source": bibliography.cite("icc"), "error_source": bibliography.cite("typical_error")}
        sentences.append(_message("metric_reliability", level=Percent(100 * CONFIDENCE_LEVEL), **sources))
        for kind in ("trials", "dates"):
            if metrics := [metric for metric, reliability in reliabilities if reliability.repeat_kind == kind]:
                sentences.append(_message(f"repeats_{kind}", metrics=Series(metrics)))
    if list_quality_consistencies(context.session):
        sentences.append(_message("quality_reliability", source=bibliography.cite("omega")))
    return Sentences(*sentences)
