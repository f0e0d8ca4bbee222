"""Conversion of a fitted analysis to the saved model."""

from collections.abc import Sequence

import pandas as pd

from reporter.analysis import model_schema as schema
from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.multivariate import MultivariateAnalysis
from reporter.analysis.preprocessing import Preprocessing
from reporter.analysis.qualities import Quality
from reporter.stats.adjustment import MIN_ADJUSTED_GROUP_SIZE
from reporter.stats.factors import FactorResult
from reporter.stats.model_fit import compute_residual_variances
from reporter.version import VERSION


def export_model(analysis: MultivariateAnalysis, qualities: Sequence[Quality]) -> schema.SavedModel | None:
    """Return the parameters of `analysis` and its `qualities`, or None if it has no PCA."""
    if not (components := analysis.components):
        return None
    names, preprocessing = components.model.metric_names, analysis.preprocessing
    metrics = [preprocessing.metrics[name] for name in names]
    return schema.SavedModel(
        format=1,
        version=VERSION,
        title=analysis.spec.title,
        athlete_count=components.model.athlete_count,
        correlation=analysis.sample.estimator,
        metrics=[schema.SavedMetric.model_validate(metric, from_attributes=True) for metric in metrics],
        adjustment=_export_adjustment(preprocessing, names, components.result.values.index),
        pca=_export_pca(components),
        factors=_export_factors(analysis.factors.result, analysis.spec.factors.names) if analysis.factors else None,
        qualities=[
            schema.SavedQuality(
                key=quality.key,
                name=quality.name,
                metrics=[metric.name for metric in quality.metrics],
                label_metrics=[metric.name for metric in quality.label_metrics],
                is_found=quality.is_found,
            )
            for quality in qualities
            if quality.metrics
        ],
    )


def _export_adjustment(preprocessing: Preprocessing, names: pd.Index, athlete_ids: pd.Index) -> schema.SavedAdjustment:
    """A group with few of `athlete_ids` is omitted, since its effects would be its members' own results."""
    adjustment, level_effects = preprocessing.adjustment, {}
    for column, effects in adjustment.level_effects.items():
        sizes = preprocessing.covariates.loc[athlete_ids, column].value_counts()
        kept = effects[effects.index.isin(sizes.index[sizes >= MIN_ADJUSTED_GROUP_SIZE])]
        level_effects[column] = dict(zip(kept.index, kept[names].to_numpy().tolist(), strict=True))
    return schema.SavedAdjustment(
        columns=list(preprocessing.adjusted_columns),
        level_effects=level_effects,
        slopes={column: slopes[names].tolist() for column, slopes in adjustment.slopes.items()},
        centres=dict(adjustment.centres),
    )


def _export_pca(components: ComponentAnalysis) -> schema.SavedPca:
    model, result = components.model, components.result
    # Fit is judged by the residuals, so at least one dimension is left for them.
    fit_component_count = min(model.component_count, len(model.component_names) - 1)
    return schema.SavedPca.model_validate(
        {
            "center": result.options.center,
            "scale": result.options.scale,
            "centres": model.centres.tolist(),
            "scales": model.scales.tolist(),
            "metric_weights": model.metric_weights.tolist(),
            "mean_squares": model.mean_squares.tolist(),
            "means": result.values.mean().tolist(),
            "eigenvalues": model.eigenvalues.tolist(),
            "eigenvectors": model.eigenvectors.to_numpy().tolist(),
            "component_count": model.component_count,
            "fit_component_count": fit_component_count,
            "residual_variances": compute_residual_variances(result, fit_component_count).tolist(),
            "rotation": components.rotation,
            "names": dict(components.marker_metrics),
        }
    )


def _export_factors(result: FactorResult, names: dict[str, str]) -> schema.SavedFactors:
    return schema.SavedFactors(
        means=result.model.means.tolist(),
        standard_deviations=result.model.standard_deviations.tolist(),
        pattern=result.rotated.pattern.to_numpy().tolist(),
        correlations=result.rotated.correlations.to_numpy().tolist(),
        score_weights=result.model.score_weights.to_numpy().tolist(),
        names=names,
    )
