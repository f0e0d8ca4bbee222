"""The methods of the PCA, the retention rules, the factor analysis, the bootstrap and the selection of metrics."""

from functools import partial

from reporter.documents.context import PageContext
from reporter.documents.phrases import word
from reporter.documents.report.analysis.retention import name_rule
from reporter.documents.report.methods.references import Bibliography
from reporter.findings.components import MIN_FIRM_ATHLETES, MIN_FIRM_PROPORTION
from reporter.findings.factors import MIN_CONGRUENCE
from reporter.model.messages import Content, Message, Number, Percent, PValue, Sentences, Series, Significant
from reporter.stats import auto_retention, bootstrap, metric_selection, resampling, retention
from reporter.stats.adequacy import MIN_SMOOTHED_EIGENVALUE
from reporter.stats.extraction import MIN_UNIQUENESS
from reporter.stats.outliers import OUTLIER_ALPHA
from reporter.stats.rotation import START_COUNT, RotationMethod

_message = partial(Message, "report/methods")
_MAX_LISTED_WEIGHTS = 12


def describe_pca(context: PageContext, bibliography: Bibliography) -> Sentences:
    components, saved_model, spec = context.session.multivariate.components, context.session.saved_model, context.spec
    if not components:
        return Sentences()
    if saved_model:
        return Sentences(_message("saved_model", name=saved_model.file_name, version=saved_model.version))
    scaling = f"pca_{'centred' if spec.pca.center else 'uncentred'}_{'scaled' if spec.pca.scale else 'unscaled'}"
    weights = [
        word("with_detail", item=metric, detail=Significant(metric.weight, 2))
        for name in components.result.values.columns
        if (metric := context.squad.metrics[name]).weight != 1
    ]
    imputed_count, imputation = int(components.result.imputed_mask.sum()), None
    if imputed_count and components.count:
        imputation = _message("imputed_by_pca", count=imputed_count, source=bibliography.cite("imputation"))
    elif imputed_count:
        imputation = _message("imputed_by_mean", count=imputed_count)
    return Sentences(
        _message(scaling, size=len(components.result.values)),
        context.spec.analysis.correlation != "pearson"
        and _message("pca_matrix" if components.resamples else "pca_pearson"),
        _message("pca_conventions", source=bibliography.cite("factominer")),
        spec.data.athlete_weight and _message("athlete_weights", column=spec.data.athlete_weight),
        weights and _message("metric_weights", weights=Series(weights, _MAX_LISTED_WEIGHTS)),
        imputation,
        components.rotated and _describe_rotation(components.rotated.method),
        _message("outliers", alpha=Percent(100 * OUTLIER_ALPHA)),
    )


def _describe_rotation(method: RotationMethod) -> Message:
    name = "rotation_normalised" if method.normalize else "rotation_unnormalised"
    return _message(name, method=method.name, start_count=START_COUNT)


def describe_retention(context: PageContext, bibliography: Bibliography) -> Sentences:
    if not (criteria := context.session.multivariate.retention):
        return Sentences()
    sentences = _describe_auto(criteria, bibliography)
    limits = {"size": retention.MIN_ATHLETES_PER_DIMENSION, "max_count": retention.MAX_AUTO_COUNT}
    sentences.append(_message("auto_limits", **limits))
    if null := criteria.null_eigenvalues:
        percent, source = Percent(100 * retention.NULL_QUANTILE), bibliography.cite("parallel_analysis")
        sentences.append(_message("parallel", source=source, percent=percent, table_count=null.simulation_count))
    return Sentences(
        *sentences,
        criteria.parallel_factors is not None and _message("parallel_factors"),
        criteria.map is not None and _message("map", source=bibliography.cite("map")),
        criteria.vss is not None and _message("vss", source=bibliography.cite("vss")),
        criteria.cv is not None and _message("cross_validation", fold_count=retention.FOLD_COUNT),
    )


def _describe_auto(criteria: retention.RetentionCriteria, bibliography: Bibliography) -> list[Content]:
    if not criteria.auto_tests:
        percent = Percent(100 * retention.MIN_WIDE_PROPORTION)
        return [_message("auto_wide", source=bibliography.cite("empirical_kaiser"), percent=percent)]
    results = [
        _message("auto_result", number=number, p=PValue(test.p_value))
        if test.distinctness is None
        else _message("auto_result_scored", number=number, p=PValue(test.p_value), score=Number(test.distinctness))
        for number, test in enumerate(criteria.auto_tests, 1)
    ]
    sentences = [_message("auto_omnibus", alpha=Number(auto_retention.OMNIBUS_ALPHA))]
    if len(results) > 1:
        sentences += [
            _message(
                "auto_nest",
                source=bibliography.cite("nest"),
                alpha=Number(auto_retention.NEST_ALPHA),
                min_eigenvalue=auto_retention.MIN_EIGENVALUE,
            ),
            _message(
                "auto_distinctness",
                max_p=Number(auto_retention.MAX_NEST_P_VALUE, 1),
                min_score=Number(auto_retention.MIN_DISTINCTNESS),
            ),
        ]
    if criteria.sample.estimator != "polychoric":
        sentences.append(_message("auto_normal_scores"))
    return [*sentences, _message("auto_results", results=Series(results, len(results), "semicolon"))]


def describe_factors(context: PageContext, bibliography: Bibliography) -> Sentences:
    multivariate, spec = context.session.multivariate, context.spec.factors
    adequacy = multivariate.adequacy
    sphericity = _message("sphericity_scaled") if adequacy and adequacy.is_scaled else None
    if not (factors := multivariate.factors):
        return Sentences(sphericity)
    result, method = factors.result, factors.result.rotated.method
    is_smoothed = multivariate.factorable and multivariate.factorable.is_smoothed
    improper_metrics = [context.squad.metrics[name] for name in result.improper_metrics]
    has_gaps = multivariate.sample.missing_count > 0
    return Sentences(
        _message(f"extraction_{spec.method}", count=factors.count),
        _describe_factor_count(context, factors.count),
        _message("factor_conventions", source=bibliography.cite("psych"), minimum=Significant(MIN_UNIQUENESS, 1)),
        is_smoothed and _message("smoothed", minimum=Significant(MIN_SMOOTHED_EIGENVALUE, 1)),
        sphericity,
        sphericity and _message("fit_scaled"),
        _describe_rotation(method) if factors.count > 1 and method.name != "none" else _message("no_rotation"),
        _message(f"scores_{spec.scores}"),
        has_gaps and _message("scores_imputed"),
        improper_metrics and _message("heywood", metrics=improper_metrics),
    )


def _describe_factor_count(context: PageContext, count: int) -> Message:
    multivariate = context.session.multivariate
    rule, criteria = multivariate.factor_rule, multivariate.retention
    if rule == "spec" or not criteria:
        return _message("factor_count_fixed")
    if criteria.get_count(rule) is None:
        rule = "auto"
    is_limited = (criteria.get_count(rule) or 0) > count
    return _message("factor_count_limited" if is_limited else "factor_count_by_rule", rule=name_rule(rule))


def describe_uncertainty(context: PageContext) -> Sentences:
    multivariate = context.session.multivariate
    pca_bootstrap, factors = multivariate.components and multivariate.components.bootstrap, multivariate.factors
    if not pca_bootstrap and not factors:
        return Sentences()
    percent = Percent(100 * MIN_FIRM_PROPORTION)
    sentences = [_message("bootstrap", level=Percent(100 * bootstrap.CONFIDENCE_LEVEL))]
    if multivariate.sample.estimator == "polychoric":
        sentences.append(_message("bootstrap_multiplier"))
    elif len(multivariate.sample.values) > resampling.MAX_ROWS:
        sentences.append(_message("bootstrap_subsample", size=resampling.MAX_ROWS))
    if pca_bootstrap:
        resample_count = pca_bootstrap.intervals.resample_count
        sentences.append(_message("bootstrap_components", resample_count=resample_count, percent=percent))
    if factors:
        parameters = {"resample_count": factors.intervals.resample_count, "congruence": Number(MIN_CONGRUENCE)}
        sentences.append(_message("bootstrap_factors", percent=percent, **parameters))
    return Sentences(*sentences, _message("firm_minimum", size=MIN_FIRM_ATHLETES))


def describe_selection(context: PageContext, bibliography: Bibliography) -> Sentences:
    if not (selection := context.session.metric_selection):
        return Sentences()
    return Sentences(
        _message("selection", fold_count=selection.fold_count, source=bibliography.cite("principal_variables")),
        _message(
            "selection_rule",
            target=Percent(metric_selection.TARGET_PERCENT),
            percent=Percent(metric_selection.MIN_PREDICTED_PERCENT),
            alpha=Number(metric_selection.DUPLICATE_ALPHA),
        ),
        _message("selection_noise", minimum=Number(metric_selection.MIN_USEFUL_RELIABILITY, 1))
        if selection.is_noise_known
        else _message("selection_noise_unknown"),
    )
