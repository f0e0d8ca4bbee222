"""Whether a correlation matrix can be factored: positive definiteness, KMO and Bartlett's test."""

from dataclasses import dataclass
from typing import final

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.correlation import CorrelationResult, compute_pearson
from reporter.stats.linalg import compute_eigenpairs, get_diagonal, safe_divide
from reporter.stats.sample import MIN_RESULTS, Sample

# Below this eigenvalue, a metric is a linear combination of others to within the rounding of recorded results.
SINGULAR_EIGENVALUE = 1e-5
MIN_SMOOTHED_EIGENVALUE = 0.01
_MIN_NULL_SPACE_WEIGHT = 0.02


@dataclass(frozen=True)
class PositiveDefiniteCorrelation:
    """`is_smoothed` is true where the pairwise estimates were not positive definite and `matrix` was corrected."""

    matrix: pd.DataFrame
    athlete_count: int
    pair_counts: Array
    is_smoothed: bool
    removed_df: int = 0
    attenuations: Array | None = None

    @property
    def bartlett_multiplier(self) -> float:
        """The corrected sample size that turns a log-determinant into a χ² statistic."""
        return self.athlete_count - self.removed_df - 1 - (2 * len(self.matrix) + 5) / 6

    @property
    def has_nominal_variance(self) -> bool:
        """Whether the estimates vary as correlations of `athlete_count` complete rows do."""
        return self.attenuations is None and bool(self.pair_counts.min() == self.athlete_count)

    @property
    def effective_count(self) -> float:
        """The number of complete rows whose Pearson correlations have the same mean variance under independence."""
        precisions = np.maximum(self.pair_counts - self.removed_df - 1, 1)
        if self.attenuations is not None:
            precisions = precisions * np.outer(self.attenuations, self.attenuations) ** 2
        return float(1 / np.mean(1 / precisions[np.triu_indices(len(precisions), 1)])) + self.removed_df + 1


@final
@dataclass(frozen=True)
class SamplingAdequacy:
    """The Kaiser-Meyer-Olkin measure, and Bartlett's test of sphericity.

    `chi2` counts every athlete, as psych does. `scaled_chi2` differs from it if `is_scaled`: it then allows for
    missing values and polychoric estimates.
    """

    kmo: float
    kmo_by_metric: pd.Series
    chi2: float
    scaled_chi2: float
    is_scaled: bool
    df: int

    @property
    def p_value(self) -> float:
        return float(special.chdtrc(self.df, self.chi2))

    @property
    def scaled_p_value(self) -> float:
        return float(special.chdtrc(self.df, self.scaled_chi2))


def make_positive_definite(matrices: Array) -> Array:
    """Raise the smallest eigenvalues of each singular or indefinite matrix, and restore its unit diagonal."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrices)
    is_singular = eigenvalues[..., :1] < SINGULAR_EIGENVALUE
    eigenvalues = np.where(is_singular, np.maximum(eigenvalues, MIN_SMOOTHED_EIGENVALUE), eigenvalues)
    covariances = (eigenvectors * eigenvalues[..., None, :]) @ eigenvectors.mT
    scales = np.sqrt(get_diagonal(covariances))
    return np.asarray(covariances / scales[..., :, None] / scales[..., None, :])


def check_factorability(sample: Sample, correlation: CorrelationResult) -> PositiveDefiniteCorrelation | Skipped:
    """Return `correlation` in positive definite form, or the reason that `sample` has none."""
    names, matrix = correlation.matrix.columns, correlation.matrix.to_numpy()
    if correlation.athlete_count - sample.removed_df <= len(names):
        counts = {"athlete_count": correlation.athlete_count, "metric_count": len(names)}
        return Skipped("more_metrics_than_athletes", counts)
    if len(undefined_pairs := np.argwhere(correlation.table.isna().to_numpy())):
        return Skipped("unpaired", {"metrics": list(names[undefined_pairs[0]])})
    is_duplicate = (np.abs(matrix) > 1 - SINGULAR_EIGENVALUE) & (correlation.pair_counts > MIN_RESULTS + 1)
    if len(duplicate_pairs := np.argwhere(np.triu(is_duplicate, 1))):
        return Skipped("copied", {"pairs": [list(names[pair]) for pair in duplicate_pairs]})
    if collinear_names := _find_collinear_metrics(sample, correlation):
        return Skipped("dependent", {"metrics": collinear_names})
    is_smoothed = bool(np.linalg.eigvalsh(matrix)[0] < SINGULAR_EIGENVALUE)
    frame = pd.DataFrame(make_positive_definite(matrix), names, names) if is_smoothed else correlation.matrix
    return PositiveDefiniteCorrelation(
        frame,
        correlation.athlete_count,
        correlation.pair_counts,
        is_smoothed,
        sample.removed_df,
        correlation.attenuations,
    )


def _find_collinear_metrics(sample: Sample, correlation: CorrelationResult) -> list[str]:
    """Return the metrics that are linearly dependent in the complete rows of `sample`, the most involved first."""
    names, matrix = correlation.matrix.columns, correlation.matrix.to_numpy()
    if sample.missing_count or sample.estimator != "pearson":
        complete_rows = sample.standardised_values.dropna()[names].to_numpy()
        if len(complete_rows) <= len(names) + 2:
            return []
        matrix = compute_pearson(complete_rows)
    eigenvalues, eigenvectors = compute_eigenpairs(matrix)
    weights = np.linalg.norm(eigenvectors[:, eigenvalues < SINGULAR_EIGENVALUE], axis=1)
    return [names[index] for index in np.argsort(-weights, kind="stable") if weights[index] > _MIN_NULL_SPACE_WEIGHT]


def compute_adequacy(correlation: PositiveDefiniteCorrelation) -> SamplingAdequacy:
    matrix, metric_count = correlation.matrix.to_numpy(), len(correlation.matrix)
    inverse = np.linalg.inv(matrix)
    partial_correlations = inverse / np.sqrt(np.outer(np.diag(inverse), np.diag(inverse)))
    squares = ((matrix - np.eye(metric_count)) ** 2).sum(axis=0)
    totals = squares + ((partial_correlations - np.eye(metric_count)) ** 2).sum(axis=0)
    chi2 = scaled_chi2 = max(0.0, -np.linalg.slogdet(matrix)[1] * correlation.bartlett_multiplier)
    if not correlation.has_nominal_variance:
        # A log-determinant is unstable for a matrix that was estimated pair by pair, and its quadratic term is not.
        scaled_chi2 = (correlation.effective_count - correlation.removed_df - 1) * squares.sum() / 2
    return SamplingAdequacy(
        kmo=float(safe_divide(squares.sum(), totals.sum(), 0.5)),
        kmo_by_metric=pd.Series(safe_divide(squares, totals, 0.5), correlation.matrix.index),
        chi2=chi2,
        scaled_chi2=float(scaled_chi2),
        is_scaled=not correlation.has_nominal_variance,
        df=metric_count * (metric_count - 1) // 2,
    )
