"""Exploratory factor analysis, by psych's conventions."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.adequacy import PositiveDefiniteCorrelation
from reporter.stats.extraction import MIN_UNIQUENESS, estimate_uniqueness, extract_factors
from reporter.stats.factor_fit import compute_fit_indices, count_degrees_of_freedom
from reporter.stats.linalg import compute_matrix_power, compute_signs, safe_divide
from reporter.stats.rotation import RotationMethod, RotationResult, rotate_loadings
from reporter.stats.sample import Sample

MAX_FACTOR_METRICS = 150


@dataclass(frozen=True)
class FactorOptions:
    """`score_method` is "regression", "bartlett" or "tenberge"."""

    rotation: RotationMethod
    use_likelihood: bool = False
    score_method: str = "regression"


@dataclass(frozen=True)
class FactorModel:
    """The parameters that score any athlete. `score_weights` is metric × factor, and applies to z-scores."""

    means: pd.Series
    standard_deviations: pd.Series
    score_weights: pd.DataFrame

    def transform(self, values: pd.DataFrame) -> pd.DataFrame:
        """Return the factor scores of complete athlete × metric `values`."""
        return ((values - self.means) / self.standard_deviations) @ self.score_weights


@dataclass(frozen=True)
class FactorResult:
    """A factor solution and its fit to the training sample. `improper_metrics` have a uniqueness at its bound."""

    model: FactorModel
    options: FactorOptions
    unrotated: pd.DataFrame
    rotated: RotationResult
    metrics: pd.DataFrame
    residuals: pd.DataFrame
    fit: pd.Series
    score_adequacy: pd.DataFrame
    improper_metrics: list[str]

    @property
    def count(self) -> int:
        return self.unrotated.shape[1]

    @property
    def variance(self) -> pd.DataFrame:
        return self.rotated.variance_table


def compute_max_factor_count(metric_count: int) -> int:
    """Return the largest number of factors that has no more parameters than there are correlations."""
    return max(count for count in range(metric_count + 1) if count_degrees_of_freedom(metric_count, count) >= 0)


def fit_factors(
    sample: Sample, correlation: PositiveDefiniteCorrelation, factor_count: int, options: FactorOptions
) -> FactorResult | Skipped:
    """Extract and rotate `factor_count` factors from the `correlation` of `sample`."""
    names, matrix = correlation.matrix.index, correlation.matrix.to_numpy()
    if len(names) > MAX_FACTOR_METRICS:
        return Skipped("too_many_metrics", {"max_count": MAX_FACTOR_METRICS})
    if factor_count > (max_count := compute_max_factor_count(len(names))):
        return Skipped("too_many_factors", {"count": factor_count, "metric_count": len(names), "max_count": max_count})
    (loadings,), (uniqueness,) = extract_factors(
        matrix[None], factor_count, estimate_uniqueness(matrix), use_likelihood=options.use_likelihood
    )
    if (loadings**2).sum(axis=0).min() < 1e-6:
        return Skipped("empty_factor", {"count": factor_count})
    unrotated = pd.DataFrame(loadings * compute_signs(loadings, names), names)
    rotated = rotate_loadings(unrotated, options.rotation, "F")
    communality = (loadings**2).sum(axis=1)
    squares = rotated.pattern.to_numpy() ** 2
    complexity = safe_divide(squares.sum(axis=1) ** 2, (squares**2).sum(axis=1), np.nan)
    residuals = matrix - loadings @ loadings.T
    weights = _compute_score_weights(matrix, rotated, 1 - communality, options.score_method)
    metrics = {
        "communality": communality,
        "uniqueness": np.maximum(1 - communality, MIN_UNIQUENESS),
        "complexity": complexity,
    }
    return FactorResult(
        model=FactorModel(
            sample.values.mean(), sample.values.std(), pd.DataFrame(weights, names, rotated.pattern.columns)
        ),
        options=options,
        unrotated=unrotated,
        rotated=rotated,
        metrics=pd.DataFrame(metrics, names),
        residuals=pd.DataFrame(residuals, names, names),
        fit=compute_fit_indices(correlation, residuals, factor_count, float(np.nanmean(complexity))),
        score_adequacy=_compute_score_adequacy(matrix, rotated),
        improper_metrics=list(names[np.minimum(uniqueness, 1 - communality) <= MIN_UNIQUENESS + 1e-5]),
    )


def _compute_score_adequacy(matrix: Array, rotated: RotationResult) -> pd.DataFrame:
    """Return each factor's determinacy: how closely regression scores can follow it."""
    structure = rotated.structure.to_numpy()
    r2 = np.minimum((structure * np.linalg.solve(matrix, structure)).sum(axis=0), 1)
    columns = {"correlation": np.sqrt(r2), "r2": r2, "minimum_correlation": 2 * r2 - 1}
    return pd.DataFrame(columns, rotated.pattern.columns)


def _compute_score_weights(matrix: Array, rotated: RotationResult, uniqueness: Array, method: str) -> Array:
    pattern, phi = rotated.pattern.to_numpy(), rotated.correlations.to_numpy()
    # One factor has no correlations to preserve, and psych then gives regression scores.
    if method == "regression" or (method == "tenberge" and len(phi) == 1):
        return np.asarray(np.linalg.solve(matrix, pattern @ phi))
    if method == "bartlett":
        weighted_pattern = pattern / uniqueness[:, None]
        return np.asarray(weighted_pattern @ np.linalg.pinv(pattern.T @ weighted_pattern))
    phi_root = compute_matrix_power(phi, 0.5)
    regression = np.linalg.solve(matrix, pattern @ phi_root)
    return np.asarray(regression @ compute_matrix_power((pattern @ phi_root).T @ regression, -0.5) @ phi_root)
