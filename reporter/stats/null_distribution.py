"""Null distributions of eigenvalues, from simulated normal samples with the data's size and missing cells."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter._typing import Array
from reporter.stats.adequacy import SINGULAR_EIGENVALUE, make_positive_definite
from reporter.stats.correlation import compute_pearson
from reporter.stats.extraction import estimate_uniqueness, extract_factors
from reporter.stats.linalg import compute_matrix_power, get_diagonal
from reporter.stats.rng import create_rng, iter_batch_sizes, limit_sample_count

SIMULATION_COUNT = 1000
MAX_SIMULATION_METRICS = 100
_MAX_SIMULATION_ROWS = 400
NEST_SIMULATION_COUNT = 500
# An eigenvalue this many standard deviations above a pilot simulation needs no full one.
_DECISIVE_Z = 5
_PILOT_SIMULATION_COUNT = 40


@dataclass(frozen=True)
class NullEigenvalues:
    """Simulation × rank. `matrices` are the simulated correlations, if `reduced_eigenvalues` were requested."""

    eigenvalues: Array
    matrices: Array | None = None

    @cached_property
    def reduced_eigenvalues(self) -> Array | None:
        """The eigenvalues of `matrices` with squared multiple correlations on the diagonal."""
        if self.matrices is None:
            return None
        matrices, is_singular = self.matrices.copy(), self.eigenvalues[:, -1] < SINGULAR_EIGENVALUE
        matrices[is_singular] = make_positive_definite(matrices[is_singular])
        return compute_reduced_eigenvalues(matrices)

    @property
    def simulation_count(self) -> int:
        return len(self.eigenvalues)


def simulate_null_eigenvalues(
    missing_mask: Array, *, include_reduced: bool = False, attenuations: Array | None = None
) -> NullEigenvalues | None:
    """Simulate uncorrelated metrics, or return None if both dimensions of `missing_mask` are too large.

    Each correlation is divided by the `attenuations` of its two metrics, which gives it a polychoric one's error.
    """
    athlete_count, metric_count = missing_mask.shape
    if min(athlete_count, metric_count) > _MAX_SIMULATION_ROWS:
        return None
    simulation_count = _limit_simulation_count(SIMULATION_COUNT, missing_mask)
    scales = np.ones(metric_count) if attenuations is None else 1 / attenuations
    eigenvalues, kept_matrices = [], []
    if metric_count > max(athlete_count, MAX_SIMULATION_METRICS):
        observed_count = max(2, round(float((~missing_mask).sum(axis=0).mean())))
        for roots in _iter_wishart_roots(observed_count, metric_count, simulation_count, create_rng(2)):
            scaled = roots / np.linalg.norm(roots, axis=1, keepdims=True) * scales
            eigenvalues.append(np.linalg.eigvalsh(scaled @ scaled.mT)[:, ::-1] - np.mean(scales**2 - 1))
        return NullEigenvalues(np.concatenate(eigenvalues))
    if attenuations is None and not include_reduced:
        return NullEigenvalues(_simulate_eigenvalues(missing_mask, None, simulation_count))
    for matrices in _iter_simulated_correlations(missing_mask, None, simulation_count):
        matrices = matrices if attenuations is None else scale_correlations(matrices, scales)
        eigenvalues.append(np.linalg.eigvalsh(matrices)[:, ::-1])
        if include_reduced:
            kept_matrices.append(matrices)
    return NullEigenvalues(np.concatenate(eigenvalues), np.concatenate(kept_matrices) if include_reduced else None)


def scale_correlations(matrices: Array, scales: Array) -> Array:
    """Multiply each correlation in `matrices` by the `scales` of both its metrics."""
    scaled = np.clip(matrices * np.outer(scales, scales), -1, 1)
    get_diagonal(scaled)[...] = 1
    return np.asarray(scaled)


def compute_reduced_eigenvalues(matrices: Array) -> Array:
    """Return the descending eigenvalues of `matrices` with squared multiple correlations on the diagonal."""
    reduced = matrices.copy()
    get_diagonal(reduced)[...] -= estimate_uniqueness(matrices)
    return np.asarray(np.linalg.eigvalsh(reduced)[..., ::-1])


def compute_omnibus_p_value(eigenvalues: Array, null: NullEigenvalues) -> float:
    """Test the sum of squared correlations, which equals the sum of squared `eigenvalues`, against `null`."""
    return float(np.mean((null.eigenvalues**2).sum(axis=1) >= (eigenvalues**2).sum()))


def iter_nest_p_values(matrix: Array, missing_mask: Array) -> Iterator[float]:
    """Yield the p-values of the next eigenvalue sufficiency test (Achim 2017), from the second dimension on."""
    eigenvalues = np.linalg.eigvalsh(matrix)[::-1]
    initial_uniqueness = estimate_uniqueness(make_positive_definite(matrix))
    simulation_count = _limit_simulation_count(NEST_SIMULATION_COUNT, missing_mask)
    for factor_count in range(1, len(matrix)):
        (loadings,), _ = extract_factors(
            matrix[None], factor_count, initial_uniqueness, tolerance=1e-4, max_iterations=50
        )
        loadings /= np.maximum(1, np.linalg.norm(loadings, axis=1, keepdims=True) / 0.9975)
        population = loadings @ loadings.T
        np.fill_diagonal(population, 1)
        for draw_count in (_PILOT_SIMULATION_COUNT, simulation_count):
            simulated = _simulate_eigenvalues(missing_mask, population, draw_count)[:, factor_count]
            if eigenvalues[factor_count] > simulated.mean() + _DECISIVE_Z * simulated.std():
                break
        yield float(np.mean(simulated >= eigenvalues[factor_count]))


def _limit_simulation_count(requested_count: int, missing_mask: Array) -> int:
    athlete_count, metric_count = missing_mask.shape
    if missing_mask.any():
        return limit_sample_count(requested_count, 3 * min(athlete_count, _MAX_SIMULATION_ROWS) * metric_count, 4e6)
    return limit_sample_count(requested_count, min(athlete_count, metric_count) * metric_count, 1e6)


def _simulate_eigenvalues(missing_mask: Array, population: Array | None, simulation_count: int) -> Array:
    """Return simulation × rank: the descending eigenvalues of each matrix of `_iter_simulated_correlations`."""
    batches = _iter_simulated_correlations(missing_mask, population, simulation_count, use_smaller_gram=True)
    eigenvalues = np.concatenate([np.linalg.eigvalsh(matrices)[:, ::-1] for matrices in batches])
    return np.pad(eigenvalues, ((0, 0), (0, missing_mask.shape[1] - eigenvalues.shape[1])))


def _iter_simulated_correlations(
    missing_mask: Array, population: Array | None, simulation_count: int, *, use_smaller_gram: bool = False
) -> Iterator[Array]:
    """Yield batches of correlation matrices of normal samples from `population`, or from the identity if None.

    With `use_smaller_gram`, a complete sample gives the Gram matrix of its rows, with the same nonzero eigenvalues.
    """
    athlete_count, metric_count = missing_mask.shape
    rng = create_rng(2)
    population_root = np.eye(metric_count) if population is None else compute_matrix_power(population, 0.5)
    if not missing_mask.any():
        for roots in _iter_wishart_roots(athlete_count, metric_count, simulation_count, rng):
            correlated = roots @ population_root
            correlated /= np.sqrt(np.einsum("bij,bij->bj", correlated, correlated))[:, None, :]
            yield correlated @ correlated.mT if use_smaller_gram else correlated.mT @ correlated
        return
    simulated_mask = missing_mask[rng.permutation(athlete_count)[:_MAX_SIMULATION_ROWS]]
    expected = population_root @ population_root
    # Sampling error is proportional to 1/√n, so a large sample is simulated with fewer rows and scaled down.
    error_scale = np.sqrt(len(simulated_mask) / athlete_count)
    for batch_size in iter_batch_sizes(simulation_count, simulated_mask.size):
        values = rng.standard_normal((batch_size, *simulated_mask.shape)) @ population_root
        values[:, simulated_mask] = np.nan
        yield expected + (compute_pearson(values) - expected) * error_scale


def _iter_wishart_roots(
    athlete_count: int, metric_count: int, simulation_count: int, rng: np.random.Generator
) -> Iterator[Array]:
    """Yield batches of triangular roots of Wishart matrices, by Bartlett's decomposition."""
    rank = min(athlete_count - 1, metric_count)
    for batch_size in iter_batch_sizes(simulation_count, rank * metric_count):
        roots = np.triu(rng.standard_normal((batch_size, rank, metric_count)), 1)
        df = athlete_count - 1 - np.arange(rank)
        get_diagonal(roots[:, :, :rank])[...] = np.sqrt(rng.chisquare(df, (batch_size, rank)))
        yield roots
