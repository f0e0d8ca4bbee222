"""Scoring of a squad on a saved model, with nothing refitted."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.factors import FactorAnalysis
from reporter.analysis.model_schema import SavedMetric, SavedModel
from reporter.analysis.multivariate import MultivariateAnalysis
from reporter.analysis.preprocessing import Preprocessing, create_preprocessing, find_covariate_metric, read_covariates
from reporter.analysis.qualities import Quality
from reporter.analysis.sample import AnalysisSample, validate_ordinal
from reporter.errors import InputError, InputIssue, format_quoted_list, suggest_match
from reporter.model.skipped import Skipped
from reporter.model.squad import Metric
from reporter.stats.adequacy import PositiveDefiniteCorrelation
from reporter.stats.adjustment import MIN_ADJUSTED_GROUP_SIZE, Adjustment
from reporter.stats.factors import FactorModel
from reporter.stats.imputation import impute_from_model
from reporter.stats.linalg import make_labels
from reporter.stats.model_fit import assess_fit
from reporter.stats.pca import PcaModel, PcaOptions, PcaResult
from reporter.stats.retention import RetentionCriteria

_KEY = "[analysis] model"


@dataclass(frozen=True)
class ModelFit:
    """`residual_ratio` is 1 for athletes like the model's own. `shifted_metrics` lie far from the model's means."""

    is_poor: bool
    residual_ratio: float
    shifted_metrics: tuple[Metric, ...]


@dataclass(frozen=True)
class SavedModelAnalysis(MultivariateAnalysis):
    """The analysis whose preprocessing, components, factors and qualities are those of `saved`."""

    saved: SavedModel
    file_name: str

    @property
    def title(self) -> str | None:
        return self.saved.title

    @property
    def version(self) -> str:
        return self.saved.version

    @property
    def athlete_count(self) -> int:
        """The number of athletes that the model was fitted to."""
        return self.saved.athlete_count

    @cached_property
    def _metric_names(self) -> pd.Index:
        return pd.Index([metric.name for metric in self.saved.metrics], dtype=object)

    @cached_property
    def preprocessing(self) -> Preprocessing:
        saved, names = self.saved.adjustment, self._metric_names
        if issues := [*filter(None, map(self._check_metric, self.saved.metrics)), *self._check_columns()]:
            raise InputError(*issues)
        covariates = read_covariates(self.squad, saved.columns, saved.level_effects)
        for column, effects in saved.level_effects.items():
            spellings = {level.casefold(): level for level in effects}
            covariates[column] = covariates[column].str.casefold().map(spellings).fillna(covariates[column])
        if issues := list(self._check_levels(covariates)):
            raise InputError(*issues)
        metrics = [replace(self.squad.metrics[entry.name], transform=entry.transform) for entry in self.saved.metrics]
        adjustment = Adjustment(
            {
                column: pd.DataFrame(list(effects.values()), list(effects), names)
                for column, effects in saved.level_effects.items()
            },
            {column: pd.Series(slopes, names) for column, slopes in saved.slopes.items()},
            saved.centres,
        )
        return replace(create_preprocessing(self.squad, metrics), covariates=covariates, adjustment=adjustment)

    def _check_metric(self, saved: SavedMetric) -> InputIssue | None:
        name, metric = saved.name, self.squad.metrics.get(saved.name)
        if metric is None:
            others = [other for other in self.squad.metrics if other not in self._metric_names]
            code, problem = "model_metric_missing", f"it is not a metric of this data. {suggest_match(name, others)}"
        elif name not in self.shared_names:
            code = "model_metric_hidden"
            problem = "it is hidden or withheld here, and so cannot take part. Use a model that was built without it."
        elif saved.unit and metric.unit and saved.unit.casefold().split() != metric.unit.casefold().split():
            code = "model_unit_mismatch"
            problem = f'its unit is "{saved.unit}" there and "{metric.unit}" here. Convert the results.'
        elif saved.better != metric.better and not {saved.better, metric.better} <= {"higher", None}:
            code = "model_direction_mismatch"
            setting = f'better = "{saved.better}"' if saved.better else "no better"
            problem = f"it has {setting} there. Give it the same under [metrics]."
        else:
            return None
        return InputIssue(code, f'{_KEY}: the model uses the metric "{name}", but {problem}'.strip(), metric=name)

    def _check_columns(self) -> Iterator[InputIssue]:
        for column in self.saved.adjustment.columns:
            metric = find_covariate_metric(self.squad, column)
            if metric.name not in self.shared_names if metric else not self.squad.has_column(column):
                problem = "is hidden or withheld here" if metric else "this data does not have"
                message = f'{_KEY}: the model adjusts for the column "{column}", which {problem}.'
                yield InputIssue("model_column_missing", message, column=column)

    def _check_levels(self, covariates: pd.DataFrame) -> Iterator[InputIssue]:
        for column, effects in self.saved.adjustment.level_effects.items():
            labels = covariates[column]
            for level in sorted(set(labels) - set(effects)):
                problem = f'has no group "{level}" in "{column}"' if level else f'needs a group in "{column}"'
                message = (
                    f"{_KEY}: the model {problem}, so {format_quoted_list(list(labels.index[labels == level]))} cannot "
                    f"be scored. Its groups are {format_quoted_list(list(filter(None, effects)), 20)}. "
                    f"A group of under {MIN_ADJUSTED_GROUP_SIZE} athletes is never saved. "
                    "Use [data] recode or where, or build without the model."
                )
                yield InputIssue("model_unknown_group", message, column=column, group=level)

    @cached_property
    def sample(self) -> AnalysisSample:
        values = self.preprocessing.values[~self.squad.supplementary]
        result_counts = values.count(axis=1)
        is_scored = (2 * result_counts >= values.shape[1]) & (self.squad.weights[values.index] > 0)
        sample = AnalysisSample(
            values=values[result_counts > 0],
            fitted_mask=is_scored[result_counts > 0].to_numpy(),
            excluded_metrics={},
            excluded_athletes=values.index[~is_scored],
        )
        # Only the table of correlations is estimated from the new athletes.
        unadjusted = self.preprocessing.unadjusted_values.loc[sample.values.index]
        sample = replace(sample, estimator=self.spec.analysis.correlation, unadjusted=unadjusted)
        if sample.estimator == "polychoric":
            validate_ordinal(unadjusted)
        return sample

    @cached_property
    def factorable(self) -> PositiveDefiniteCorrelation | Skipped:
        return Skipped("saved_model")

    @cached_property
    def retention(self) -> RetentionCriteria | Skipped:
        return Skipped("saved_model")

    @cached_property
    def factors(self) -> FactorAnalysis | Skipped:
        return Skipped("saved_model")

    @property
    def component_rule(self) -> str:
        return "model"

    @property
    def factor_rule(self) -> str:
        return "model"

    @cached_property
    def components(self) -> ComponentAnalysis | Skipped:
        saved, names, values = self.saved.pca, self._metric_names, self.sample.fitted_values
        if not len(values):
            return Skipped("too_few_athletes")
        model = PcaModel(
            centres=pd.Series(saved.centres, names),
            scales=pd.Series(saved.scales, names),
            metric_weights=np.array(saved.metric_weights),
            mean_squares=np.array(saved.mean_squares),
            eigenvalues=np.array(saved.eigenvalues),
            eigenvectors=pd.DataFrame(saved.eigenvectors, names, make_labels("PC", len(saved.eigenvectors[0]))),
            component_count=saved.component_count,
            athlete_count=self.saved.athlete_count,
        )
        weights = self.squad.weights[values.index].to_numpy()
        options = PcaOptions(weights / weights.sum(), model.metric_weights, saved.center, saved.scale)
        completed = impute_from_model(model, values)
        result = PcaResult(model, options, completed, model.standardise(completed), values.isna().to_numpy())
        markers = self.spec.pca.names or saved.names
        return ComponentAnalysis(self.squad, self.preprocessing, result, saved.rotation, markers, is_fitted=False)

    @cached_property
    def factor_tables(self) -> dict[str, pd.DataFrame]:
        """The saved factor parameters, by table name. Empty if the model has no factors."""
        if (saved := self.saved.factors) is None:
            return {}
        names, labels = self._metric_names, make_labels("F", len(saved.correlations))
        return {
            "factor_loadings": pd.DataFrame(saved.pattern, names, labels),
            "factor_correlations": pd.DataFrame(saved.correlations, labels, labels),
            "factor_score_weights": pd.DataFrame(saved.score_weights, names, labels),
        }

    @cached_property
    def factor_model(self) -> FactorModel | None:
        if (saved := self.saved.factors) is None:
            return None
        means, deviations = (
            pd.Series(vector, self._metric_names) for vector in (saved.means, saved.standard_deviations)
        )
        return FactorModel(means, deviations, self.factor_tables["factor_score_weights"])

    def list_saved_qualities(self) -> list[Quality]:
        """Return the model's qualities, with those of their metrics that this squad shares."""

        def select_metrics(names: list[str]) -> tuple[Metric, ...]:
            return tuple(self.squad.metrics[name] for name in names if name in self.shared_names)

        return [
            Quality(saved.key, saved.name, metrics, saved.is_found, select_metrics(saved.label_metrics))
            for saved in self.saved.qualities
            if (metrics := select_metrics(saved.metrics))
        ]

    @cached_property
    def model_fit(self) -> ModelFit | None:
        if not self.components:
            return None
        saved, means = self.saved.pca, pd.Series(self.saved.pca.means, self._metric_names)
        fit = assess_fit(self.components.result, saved.fit_component_count, np.array(saved.residual_variances), means)
        shifted_metrics = tuple(self.squad.metrics[name] for name in fit.shifted_names)
        return ModelFit(fit.has_large_residuals or bool(shifted_metrics), fit.residual_ratio, shifted_metrics)
