"""The chain of multivariate analyses: sample, correlations, retention, components and factors."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.factors import FactorAnalysis
from reporter.analysis.group_differences import GroupDifferences, select_group_columns
from reporter.analysis.preprocessing import Preprocessing, create_preprocessing, find_covariate_metric, read_covariates
from reporter.analysis.sample import AnalysisSample, adjust_sample, select_sample, validate_ordinal
from reporter.model.skipped import Skipped, require, skippable_property
from reporter.model.squad import Squad
from reporter.spec import Spec
from reporter.spec.validators import parse_percent
from reporter.stats.adequacy import (
    PositiveDefiniteCorrelation,
    SamplingAdequacy,
    check_factorability,
    compute_adequacy,
    make_positive_definite,
)
from reporter.stats.correlation import CorrelationResult, correlate_sample
from reporter.stats.factors import FactorOptions, compute_max_factor_count, fit_factors
from reporter.stats.imputation import impute_missing
from reporter.stats.pca import PcaOptions, PcaResult, fit_pca
from reporter.stats.resampling import CorrelationBootstrap
from reporter.stats.retention import DEFAULT_VARIANCE_PERCENT, RetentionCriteria
from reporter.stats.rotation import RotationMethod
from reporter.stats.sample import MIN_RESULTS

_SPECTRUM_RULES = ("kaiser", "variance", "elbow")


@dataclass(frozen=True)
class MultivariateAnalysis:
    """Each result is computed on first use, and is skipped if one that it requires was.

    Only the metrics in `shared_names` take part.
    """

    squad: Squad
    spec: Spec
    shared_names: frozenset[str]

    @cached_property
    def _unadjusted(self) -> Preprocessing:
        metrics = [metric for metric in self.squad.metrics.values() if metric.name in self.shared_names]
        return create_preprocessing(self.squad, metrics)

    @cached_property
    def _unadjusted_sample(self) -> AnalysisSample:
        sample = select_sample(self.squad, self._unadjusted.values, drop_incomplete=self.spec.data.gaps == "drop")
        if self.spec.analysis.correlation == "polychoric":
            validate_ordinal(sample.values)
        return replace(sample, estimator=self.spec.analysis.correlation)

    @cached_property
    def group_differences(self) -> dict[str, GroupDifferences]:
        return {column: GroupDifferences(column, self.squad, self._unadjusted) for column in self.squad.groups.columns}

    @cached_property
    def refused_covariates(self) -> list[str]:
        """The columns of `adjust` that are metrics but are not shared, and so are not adjusted for."""
        adjust = self.spec.analysis.adjust
        metrics = {} if adjust == "auto" else {column: find_covariate_metric(self.squad, column) for column in adjust}
        return [column for column, metric in metrics.items() if metric and metric.name not in self.shared_names]

    @cached_property
    def preprocessing(self) -> Preprocessing:
        adjust, ids = self.spec.analysis.adjust, self._unadjusted_sample.values.index
        if adjust == "auto":
            columns = select_group_columns(self.group_differences, self._unadjusted, ids) if len(ids) else []
        else:
            columns = [column for column in adjust if column not in self.refused_covariates]
        covariates = read_covariates(self.squad, columns)
        return self._unadjusted.with_adjustment(covariates, ids) if columns and len(ids) else self._unadjusted

    @cached_property
    def sample(self) -> AnalysisSample:
        return adjust_sample(self._unadjusted_sample, self.preprocessing)

    @cached_property
    def correlation(self) -> CorrelationResult | Skipped:
        return correlate_sample(self.sample)

    @skippable_property
    def factorable(self) -> PositiveDefiniteCorrelation | Skipped:
        return check_factorability(self.sample, require(self.correlation))

    @skippable_property
    def adequacy(self) -> SamplingAdequacy:
        return compute_adequacy(require(self.factorable))

    @cached_property
    def _pca_options(self) -> PcaOptions | Skipped:
        values = self.sample.fitted_values
        if values.shape[1] < 2:
            return Skipped("too_few_metrics")
        if len(values) < MIN_RESULTS:
            return Skipped("too_few_athletes")
        row_weights = self.squad.weights.reindex(values.index).to_numpy()
        metric_weights = np.array([self.squad.metrics[name].weight for name in values.columns])
        return PcaOptions(row_weights / row_weights.sum(), metric_weights, self.spec.pca.center, self.spec.pca.scale)

    @cached_property
    def _resamples(self) -> CorrelationBootstrap:
        return CorrelationBootstrap(self.sample)

    @cached_property
    def _pca_correlations(self) -> Array | None:
        """The Spearman or polychoric matrix. None for Pearson's, which an uncentred or row-weighted PCA also uses."""
        options = require(self._pca_options)
        if (
            self.sample.estimator == "pearson"
            or not self.correlation
            or not options.center
            or np.ptp(options.row_weights)
        ):
            return None
        matrix = self.correlation.matrix.to_numpy()
        return make_positive_definite(matrix) if np.linalg.eigvalsh(matrix)[0] < -1e-9 else matrix

    @cached_property
    def _missing_mask(self) -> Array | None:
        """The missing cells of the PCA's rows, or None if there are none."""
        mask = np.isnan(self.sample.fitted_values.to_numpy()) if self.sample.missing_count else None
        return mask if mask is not None and mask.any() else None

    @cached_property
    def _completed_values(self) -> pd.DataFrame:
        """The PCA's rows, imputed with as many components as are retained.

        A rule that reads the PCA's eigenvalues cannot give that count beforehand, so `auto` stands in for it.
        """
        values, options, rule = self.sample.fitted_values, require(self._pca_options), self.component_rule
        if self._missing_mask is None:
            return values
        count = self._resolve_count(self.spec.pca.components, "auto" if rule in _SPECTRUM_RULES else rule)
        return pd.DataFrame(impute_missing(values.to_numpy(), options, count), values.index, values.columns, copy=False)

    def _fit_pca(self, component_count: int) -> PcaResult:
        options = require(self._pca_options)
        return fit_pca(self._completed_values, options, component_count, self._missing_mask, self._pca_correlations)

    def _compute_pca_spectrum(self) -> Array | None:
        """Return the PCA's eigenvalues, or None if they are those of the correlation matrix."""
        if self._pca_correlations is None:
            is_same = (
                self.sample.estimator == "pearson"
                and self._missing_mask is None
                and bool(self.sample.fitted_mask.all())
            )
        else:
            is_same = np.array_equal(self._pca_correlations, require(self.correlation).matrix)
        return None if is_same and require(self._pca_options).is_correlation_pca else self._fit_pca(0).model.eigenvalues

    @skippable_property
    def retention(self) -> RetentionCriteria:
        require(self._pca_options)
        percent = parse_percent(self.spec.pca.components) or DEFAULT_VARIANCE_PERCENT
        return RetentionCriteria(self.sample, self.correlation, self.factorable, self._compute_pca_spectrum, percent)

    @property
    def component_rule(self) -> str:
        """The retention rule for components, or "spec" if the spec gives a count."""
        requested = self.spec.pca.components
        return "spec" if isinstance(requested, int) else "variance" if parse_percent(requested) else requested

    @property
    def factor_rule(self) -> str:
        """The retention rule for factors, or "spec" if the spec gives a count."""
        requested = self.spec.factors.count
        return "spec" if isinstance(requested, int) else "parallel_factors" if requested == "parallel" else requested

    def _resolve_count(self, requested: int | str, rule: str) -> int:
        """Return `requested` if it is a count, else the count by `rule`, or by `auto` if the data rules that out."""
        if isinstance(requested, int):
            return requested
        retention = require(self.retention)
        count = retention.get_count(rule)
        return retention.auto if count is None else count

    @skippable_property
    def components(self) -> ComponentAnalysis:
        result = self._fit_pca(self._resolve_count(self.spec.pca.components, self.component_rule))
        spec, resamples = self.spec.pca, None if self._pca_correlations is None else self._resamples
        return ComponentAnalysis(self.squad, self.preprocessing, result, spec.rotation, spec.names, resamples=resamples)

    @skippable_property
    def retained_components(self) -> ComponentAnalysis | Skipped:
        """`components`, if at least one is retained."""
        return self.components if require(self.components).count else Skipped("no_pattern")

    @skippable_property
    def factors(self) -> FactorAnalysis | Skipped:
        spec = self.spec.factors
        if spec.count == 0:
            return Skipped("turned_off")
        require(self._pca_options)
        correlation = require(self.factorable)
        count = self._resolve_count(spec.count, self.factor_rule)
        if not count:
            return Skipped("no_pattern")
        if self.factor_rule != "spec":
            count = max(1, min(count, compute_max_factor_count(len(correlation.matrix))))
        rotation = RotationMethod.with_defaults(spec.rotation, spec.normalize)
        options = FactorOptions(rotation, use_likelihood=spec.method == "ml", score_method=spec.scores)
        result = require(fit_factors(self.sample, correlation, count, options))
        return FactorAnalysis(self._resamples, result, require(self.adequacy))
