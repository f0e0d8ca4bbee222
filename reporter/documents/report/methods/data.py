"""The methods of reading the data and of preparing it for the analysis."""

from functools import partial

from reporter.documents.context import PageContext
from reporter.documents.phrases import describe_periods, get_athlete_findings
from reporter.documents.report.methods.references import Bibliography
from reporter.findings.squad import find_result_periods
from reporter.model.messages import Content, Message, Number, Percent, Sentences, Series
from reporter.stats.adjustment import MIN_ADJUSTED_GROUP_SIZE
from reporter.stats.group_tests import GROUP_ALPHA

_message = partial(Message, "report/methods")
_MAX_LISTED_ITEMS, _MAX_LISTED_METRICS, _MAX_LISTED_CURVE_POINTS = 12, 30, 3


def describe_data(context: PageContext) -> Sentences:
    squad, spec, metrics = context.squad, context.spec.data, context.scope.metrics
    files = [_message("input_file", name=file.name, count=file.rows) for file in squad.inputs]
    filters = [
        _message("row_filter", column=column, values=Series(values, _MAX_LISTED_ITEMS, "or"))
        for column, values in spec.where.items()
    ]
    trial_rules = [_message(f"rule_{rule}") for rule in dict.fromkeys(metric.trials for metric in metrics)]
    current_rules = [_message(f"rule_{rule}") for rule in dict.fromkeys(metric.current for metric in metrics)]
    periods = find_result_periods(get_athlete_findings(context))
    suspect_count = int(squad.suspects["metric"].isin(context.scope.metric_names).sum())
    has_trials = metrics and (squad.timeline or spec.trials)
    return Sentences(
        _message("sources", files=Series(files, _MAX_LISTED_ITEMS)),
        *filters,
        has_trials and _message("trials", rules=Series(trial_rules, style="or")),
        periods
        and _message("current_results", rules=Series(current_rules, style="or"), periods=describe_periods(periods)),
        suspect_count and _message("suspects", count=suspect_count),
        *_describe_sample(context),
        _message("no_outlier_removed"),
    )


def _describe_sample(context: PageContext) -> list[Content]:
    multivariate, by_name, spec = context.session.multivariate, context.squad.metrics, context.spec.data
    sample, components = multivariate.sample, multivariate.components
    active = [by_name[name] for name in sample.values.columns]
    supplementary = [metric for metric in context.scope.shared_metrics if metric.supplementary]
    excluded = [by_name[name] for name in sample.excluded_metrics if context.scope.is_shared(name)]
    is_curve = components and components.curve_positions is not None
    labels = Series(active, _MAX_LISTED_CURVE_POINTS if is_curve else _MAX_LISTED_METRICS)
    excluded_count = len(sample.excluded_athletes)
    return [
        sample.values.size and _message("sample", athlete_count=len(sample.values), count=len(active), metrics=labels),
        supplementary and _message("supplementary_metrics", metrics=Series(supplementary, _MAX_LISTED_ITEMS)),
        excluded and _message("excluded_metrics", metrics=Series(excluded, _MAX_LISTED_ITEMS)),
        excluded_count and _message(_select_exclusion(spec.gaps, spec.athlete_weight), count=excluded_count),
    ]


def _select_exclusion(gaps: str, weight_column: str | None) -> str:
    if weight_column:
        return "excluded_incomplete_or_unweighted"
    return "excluded_incomplete" if gaps == "drop" else "excluded_sparse"


def describe_preprocessing(context: PageContext, bibliography: Bibliography) -> Sentences:
    """Describe the steps in the order in which they are applied: transform, direction, adjustment, correlation."""
    multivariate = context.session.multivariate
    if not multivariate.components:
        return Sentences()
    sample, preprocessing = multivariate.sample, multivariate.preprocessing
    active = [context.squad.metrics[name] for name in sample.values.columns]
    metrics_by_step = {
        "log_transform": [metric for metric in active if metric.name in preprocessing.log_metrics],
        "negated": [metric for metric in active if metric.better == "lower"],
        "negated_magnitude": [metric for metric in active if metric.better == "zero"],
    }
    sentences = [
        _message(step, metrics=Series(metrics, _MAX_LISTED_ITEMS))
        for step, metrics in metrics_by_step.items()
        if metrics
    ]
    if context.session.saved_model:
        return Sentences(*sentences)
    if preprocessing.adjusted_columns:
        sentences.append(_message("adjustment", columns=preprocessing.adjusted_columns))
    if preprocessing.adjusted_columns and context.spec.analysis.adjust == "auto":
        sentences.append(_message("adjustment_auto", alpha=Number(GROUP_ALPHA)))
    covariates = preprocessing.covariates.reindex(sample.values.index)
    if any(
        covariates[name].value_counts().min() < MIN_ADJUSTED_GROUP_SIZE
        for name in preprocessing.adjustment.level_effects
    ):
        sentences.append(_message("adjustment_small_groups", size=MIN_ADJUSTED_GROUP_SIZE))
    if sample.estimator == "polychoric":
        sentences.append(_message("estimator_polychoric", source=bibliography.cite("polychoric")))
    else:
        sentences.append(_message(f"estimator_{sample.estimator}"))
    if sample.missing_count:
        sentences.append(_message("missing", percent=Percent(100 * sample.missing_count / sample.values.size, 1)))
    return Sentences(*sentences)
