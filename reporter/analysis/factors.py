"""A factor analysis of a squad, with its scores and intervals."""

from dataclasses import dataclass
from functools import cached_property
from typing import final

import pandas as pd

from reporter.analysis.components import ComponentAnalysis
from reporter.stats.adequacy import SamplingAdequacy
from reporter.stats.bootstrap import BootstrapIntervals, bootstrap_factors, estimate_null_discrepancy
from reporter.stats.factor_fit import scale_fit_indices
from reporter.stats.factors import FactorModel, FactorResult
from reporter.stats.resampling import CorrelationBootstrap


@final
@dataclass(frozen=True)
class FactorAnalysis:
    """The lazy results of the factor solution in `result`, whose sample `resamples` draws from.

    `adequacy` is that of the correlations that were factored.
    """

    resamples: CorrelationBootstrap
    result: FactorResult
    adequacy: SamplingAdequacy

    @property
    def model(self) -> FactorModel:
        return self.result.model

    @property
    def count(self) -> int:
        return self.result.count

    @cached_property
    def intervals(self) -> BootstrapIntervals:
        return bootstrap_factors(self.result, self.resamples.get_matrices(self.result.unrotated.index))

    @cached_property
    def scaled_fit(self) -> pd.Series:
        """The fit indices that pages report: psych's, with χ² scaled for missing values or polychoric estimates."""
        fit = self.result.fit
        if not self.adequacy.is_scaled or not fit["df"]:
            return fit
        matrices = self.resamples.get_matrices(self.result.unrotated.index)
        return scale_fit_indices(fit, estimate_null_discrepancy(self.result, matrices))


def compute_factor_scores(model: FactorModel, components: ComponentAnalysis) -> pd.DataFrame:
    """Score the fitted and supplementary athletes of `components`, with its imputed values for missing results."""
    return model.transform(pd.concat([components.result.values, components.supplementary_athletes.values]))
