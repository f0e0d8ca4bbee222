"""Bootstrap intervals for loadings and for percentages of variance, and the scaling of a factor model's χ²."""

from dataclasses import dataclass, replace
from typing import final

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.adequacy import make_positive_definite
from reporter.stats.extraction import MIN_UNIQUENESS, extract_factors
from reporter.stats.factor_fit import compute_discrepancies
from reporter.stats.factors import FactorResult
from reporter.stats.linalg import (
    compute_eigenpairs,
    compute_leading_eigenvectors,
    get_diagonal,
    safe_divide,
    solve_procrustes,
)
from reporter.stats.pca import PcaModel, PcaResult
from reporter.stats.resampling import MAX_ROWS, RESAMPLE_COUNT, rescale_to_full_size
from reporter.stats.rng import create_rng, iter_batch_sizes, limit_sample_count
from reporter.stats.rotation import RotationResult, rotate_batch

CONFIDENCE_LEVEL = 0.95
_QUANTILES = ((1 - CONFIDENCE_LEVEL) / 2, (1 + CONFIDENCE_LEVEL) / 2)
_MIN_ATHLETES = 6
_MAX_COST_PER_RESAMPLE = 1e9
# A null discrepancy averages enough resamples to total these degrees of freedom, for a standard error of 3%.
_NULL_DEGREES_OF_FREEDOM, _MIN_NULL_RESAMPLES = 2000, 20
_ERROR_SHRINKAGE = 0.05


@dataclass(frozen=True)
class BootstrapIntervals:
    """Intervals at CONFIDENCE_LEVEL. `congruence` is the 10th percentile of Tucker's congruence, by dimension."""

    resample_count: int
    lower: pd.DataFrame
    upper: pd.DataFrame
    variance_percent: pd.DataFrame
    congruence: pd.Series


@final
@dataclass(frozen=True)
class PcaBootstrapResult:
    """`swaps` is component × component: how often the row's resampled component was nearest the column's original."""

    intervals: BootstrapIntervals
    swaps: pd.DataFrame
    rotated_intervals: BootstrapIntervals | None


@dataclass(frozen=True)
class PcaBootstrapPlan:
    """The size of a PCA bootstrap, which is known without running it.

    The first `reported_count` components get intervals, after Procrustes alignment over the first `aligned_count`.
    Swaps are counted among the first `compared_count`. A resample stands for `effective_count` rows, and has
    `row_count`.
    """

    effective_count: int
    row_count: int
    resample_count: int
    reported_count: int
    aligned_count: int
    compared_count: int


def plan_pca_bootstrap(model: PcaModel, removed_df: int = 0) -> PcaBootstrapPlan | Skipped:
    """Size the bootstrap of `model`. Resamples have `removed_df` fewer rows, as the adjustment used those up."""
    effective_count = model.athlete_count - removed_df
    row_count, metric_count = min(effective_count, MAX_ROWS), len(model.metric_names)
    retained_count = model.component_count
    cost = row_count * metric_count * (min(row_count, metric_count) + 50)
    if cost > _MAX_COST_PER_RESAMPLE:
        return Skipped("too_large_to_resample")
    if effective_count < _MIN_ATHLETES:
        return Skipped("too_few_to_resample")
    # Alignment includes up to two more components whose variance is within sampling error of the last retained.
    min_variance = model.eigenvalues[retained_count - 1] * np.exp(-2 * np.sqrt(4 / effective_count))
    aligned_count = min(int((model.component_variances > min_variance).sum()), retained_count + 2)
    compared_count = min(len(model.component_names), max(aligned_count, retained_count + 1), row_count - 1)
    aligned_count = min(aligned_count, compared_count)
    resample_count = limit_sample_count(RESAMPLE_COUNT, cost, 3 * _MAX_COST_PER_RESAMPLE)
    return PcaBootstrapPlan(
        effective_count, row_count, resample_count, min(retained_count, aligned_count), aligned_count, compared_count
    )


def bootstrap_pca(
    pca: PcaResult, plan: PcaBootstrapPlan, rotated: RotationResult | None, matrices: Array | None = None
) -> PcaBootstrapResult:
    """Resample the rows of `pca`, or use resampled correlation `matrices` if it was fitted to a matrix."""
    model, count, aligned_count = pca.model, plan.reported_count, plan.aligned_count
    variances, eigenvectors, metric_norms = (
        _decompose_resamples(pca, plan) if matrices is None else _decompose_correlations(pca, plan, matrices)
    )
    original = model.eigenvectors.to_numpy()[:, : plan.compared_count]
    nearest_components = np.abs(eigenvectors.mT @ original)[:, :count].argmax(axis=2)
    swaps = (nearest_components[:, :, None] == np.arange(plan.compared_count)).mean(axis=0)
    loadings = eigenvectors[:, :, :aligned_count] * np.sqrt(variances[:, None, :aligned_count])
    target = (original * np.sqrt(model.eigenvalues[: plan.compared_count]))[:, :aligned_count]
    aligned = loadings @ solve_procrustes(loadings.mT @ target)
    correlations = np.clip(safe_divide(aligned[:, :, :count], metric_norms[:, :, None]), -1, 1)
    estimate = model.metric_cor.iloc[:, :count]
    if pca.imputed_mask.any():
        # The noise added to imputed values must widen the intervals without shifting them.
        correlations = np.clip(correlations + estimate.to_numpy() - np.median(correlations, axis=0), -1, 1)
    percents = 100 * safe_divide(variances[:, :count], variances.sum(axis=1, keepdims=True))
    names = model.component_names
    return PcaBootstrapResult(
        _summarise_resamples(correlations, estimate, percents, model.variance["percent"]),
        pd.DataFrame(swaps, names[:count], names[: plan.compared_count]),
        _summarise_rotations(correlations, rotated) if rotated and count == model.component_count else None,
    )


def _decompose_resamples(pca: PcaResult, plan: PcaBootstrapPlan) -> tuple[Array, Array, Array]:
    """Return each resample's eigenvalues, leading eigenvectors and weighted column norms."""
    rng, row_count = create_rng(3), plan.row_count
    row_order, column_ranks = pca.values.index.argsort(), pca.values.columns.argsort().argsort()
    values, imputed_mask = pca.standardised_values[row_order], pca.imputed_mask[row_order]
    # An imputed value has no residual, so each resample adds noise of the observed residuals' size.
    residual_deviations = None
    if imputed_mask.any():
        errors = pca.reconstruction_error.to_numpy()[pca.model.component_count]
        residual_deviations = errors / pca.model.scales.to_numpy()
    options = replace(pca.options, row_weights=np.full(row_count, 1 / row_count))
    probabilities = pca.options.row_weights[row_order] if np.ptp(pca.options.row_weights) else None
    full_products = None
    if row_count < plan.effective_count:
        weighted = pca.options.apply_weights(pca.standardised_values)
        full_products = weighted.T @ weighted
    batches = []
    for batch_size in iter_batch_sizes(plan.resample_count, row_count * values.shape[1]):
        rows = rng.choice(len(values), (batch_size, row_count), p=probabilities)
        resamples = values[rows]
        if residual_deviations is not None:
            noise = rng.standard_normal(resamples.shape)[..., column_ranks]
            resamples += imputed_mask[rows] * residual_deviations * noise
        weighted = options.apply_weights(options.standardise(resamples)[0])
        if full_products is None:
            variances, eigenvectors = compute_leading_eigenvectors(weighted, plan.compared_count)
            squares = np.einsum("bij,bij->bj", weighted, weighted)
        else:
            products = rescale_to_full_size(weighted.mT @ weighted, full_products, plan.effective_count)
            variances, eigenvectors = compute_eigenpairs(products)
            squares = get_diagonal(products)
        batches.append((np.maximum(variances, 0), eigenvectors[..., : plan.compared_count], np.sqrt(squares)))
    variances, eigenvectors, norms = (np.concatenate(arrays) for arrays in zip(*batches, strict=True))
    return variances, eigenvectors, norms


def _decompose_correlations(pca: PcaResult, plan: PcaBootstrapPlan, matrices: Array) -> tuple[Array, Array, Array]:
    """Return the results of `_decompose_resamples` for resampled correlation `matrices`."""
    norms = np.sqrt(pca.model.mean_squares * pca.model.metric_weights)
    variances, eigenvectors = compute_eigenpairs(matrices * np.outer(norms, norms))
    return np.maximum(variances, 0), eigenvectors[..., : plan.compared_count], norms[None]


def bootstrap_factors(factors: FactorResult, matrices: Array) -> BootstrapIntervals:
    """Refit `factors` to resampled correlation `matrices`, align each solution with the original, and rotate it."""
    use_likelihood = factors.options.use_likelihood
    loadings, _ = extract_factors(
        make_positive_definite(matrices) if use_likelihood else matrices,
        factors.count,
        np.maximum(factors.metrics["uniqueness"].to_numpy(), 20 * MIN_UNIQUENESS),
        use_likelihood=use_likelihood,
        tolerance=1e-3,
        max_iterations=40,
    )
    aligned = loadings @ solve_procrustes(loadings.mT @ factors.unrotated.to_numpy())
    return _summarise_rotations(aligned, factors.rotated)


def estimate_null_discrepancy(factors: FactorResult, matrices: Array) -> float:
    """Return the mean objective that `factors` would have if it were true, with the sampling errors of `matrices`.

    The errors are shrunk to keep each matrix positive definite, and the objective is quadratic in them.
    """
    resample_count = max(_MIN_NULL_RESAMPLES, round(_NULL_DEGREES_OF_FREEDOM / factors.fit["df"]))
    errors = (matrices[:resample_count] - matrices.mean(axis=0)) * _ERROR_SHRINKAGE
    uniqueness, loadings = factors.metrics["uniqueness"].to_numpy(), factors.unrotated.to_numpy()
    perturbed = loadings @ loadings.T + np.diag(uniqueness) + errors
    refitted, _ = extract_factors(
        perturbed,
        factors.count,
        uniqueness,
        use_likelihood=factors.options.use_likelihood,
        tolerance=1e-5,
        max_iterations=40,
    )
    return float(compute_discrepancies(perturbed, perturbed - refitted @ refitted.mT).mean()) / _ERROR_SHRINKAGE**2


def _summarise_rotations(aligned: Array, rotated: RotationResult) -> BootstrapIntervals:
    """Rotate each of the `aligned` resampled loadings, starting from the rotation matrix of `rotated`."""
    batch = rotate_batch(aligned, rotated.method, rotated.rotation_matrix[None], tolerance=1e-3)
    percents = 100 * (batch.patterns * (batch.patterns @ batch.correlations)).mean(axis=1)[:, rotated.column_order]
    patterns = batch.patterns[:, :, rotated.column_order]
    patterns *= np.where((patterns * rotated.pattern.to_numpy()).sum(axis=1, keepdims=True) < 0, -1, 1)
    return _summarise_resamples(patterns, rotated.pattern, percents, 100 * rotated.variances / len(rotated.pattern))


def _summarise_resamples(
    resampled_loadings: Array, loadings: pd.DataFrame, resampled_percents: Array, percents: pd.Series
) -> BootstrapIntervals:
    """Return percentile intervals for the estimated `loadings` and `percents` of variance."""
    estimate = loadings.to_numpy()
    lower, upper = np.quantile(resampled_loadings, _QUANTILES, axis=0)
    norms = np.linalg.norm(resampled_loadings, axis=1) * np.linalg.norm(estimate, axis=0)
    congruence = np.quantile(safe_divide((resampled_loadings * estimate).sum(axis=1), norms), 0.1, axis=0)
    # Resampling biases leading eigenvalues upwards, so their intervals are recentred on the estimate.
    offsets = np.quantile(resampled_percents - np.median(resampled_percents, axis=0), _QUANTILES, axis=0).T
    percent_bounds = np.clip(percents.to_numpy()[: estimate.shape[1], None] + offsets, 0, 100)
    return BootstrapIntervals(
        resample_count=len(resampled_loadings),
        lower=pd.DataFrame(lower, loadings.index, loadings.columns),
        upper=pd.DataFrame(upper, loadings.index, loadings.columns),
        variance_percent=pd.DataFrame(percent_bounds, loadings.columns, ["lower", "upper"]),
        congruence=pd.Series(congruence, loadings.columns),
    )
