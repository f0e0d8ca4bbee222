"""Factor extraction for a batch of correlation matrices."""

import numpy as np

from reporter._typing import Array
from reporter.stats.linalg import compute_eigenpairs, get_diagonal

MIN_UNIQUENESS = 0.005
_MAX_STEP = 0.3


def estimate_uniqueness(matrices: Array) -> Array:
    """Return one minus each metric's squared multiple correlation with the others."""
    return np.asarray(1 / get_diagonal(np.linalg.inv(matrices)))


def extract_factors(
    matrices: Array,
    factor_count: int,
    initial_uniqueness: Array,
    *,
    use_likelihood: bool = False,
    tolerance: float = 1e-9,
    max_iterations: int = 1000,
) -> tuple[Array, Array]:
    """Return unrotated loadings and uniquenesses, by Gauss-Newton steps from `initial_uniqueness`.

    Without `use_likelihood` the objective is least squares. That serves both minres and principal axes, which
    converge to the same solution.
    """
    uniqueness = np.clip(np.broadcast_to(initial_uniqueness, matrices.shape[:2]), MIN_UNIQUENESS, 1)
    objectives, steps, loadings = _evaluate_objective(matrices, uniqueness, factor_count, use_likelihood)
    step_sizes, active_indices = np.ones(len(matrices)), np.arange(len(matrices))
    for _ in range(max_iterations):
        current = uniqueness[active_indices]
        candidates = np.clip(current + step_sizes[active_indices, None] * steps[active_indices], MIN_UNIQUENESS, 1)
        is_unconverged = np.abs(candidates - current).max(axis=1) > tolerance
        active_indices, candidates = active_indices[is_unconverged], candidates[is_unconverged]
        if not len(active_indices):
            break
        new_objectives, new_steps, new_loadings = _evaluate_objective(
            matrices[active_indices], candidates, factor_count, use_likelihood
        )
        is_improved = new_objectives < objectives[active_indices]
        accepted = active_indices[is_improved]
        uniqueness[accepted], objectives[accepted] = candidates[is_improved], new_objectives[is_improved]
        steps[accepted], loadings[accepted] = new_steps[is_improved], new_loadings[is_improved]
        sizes = step_sizes[active_indices]
        step_sizes[active_indices] = np.where(is_improved, np.minimum(1, 2 * sizes), sizes / 3)
    # Least squares can overshoot a uniqueness that is at its bound, and imply a negative variance.
    norms = np.linalg.norm(loadings, axis=-1, keepdims=True)
    return loadings / np.maximum(1, norms / np.sqrt(1 - MIN_UNIQUENESS)), uniqueness


def _evaluate_objective(
    matrices: Array, uniqueness: Array, factor_count: int, use_likelihood: bool
) -> tuple[Array, Array, Array]:
    """Return the objective, the Gauss-Newton step and the loadings at `uniqueness`."""
    identity = np.eye(matrices.shape[-1])
    scales = np.sqrt(uniqueness) if use_likelihood else np.ones_like(uniqueness)
    reduced = (matrices - uniqueness[:, :, None] * identity) / scales[:, :, None] / scales[:, None, :]
    eigenvalues, eigenvectors = compute_eigenpairs(reduced)
    common_variances = np.maximum(eigenvalues[:, :factor_count], 0)
    remainder = eigenvalues.copy()
    remainder[:, :factor_count] -= common_variances
    losses = remainder - np.log1p(np.maximum(remainder, -1 + 1e-12)) if use_likelihood else remainder**2
    residuals = np.einsum("bjk,bk->bj", eigenvectors**2, remainder)
    is_free = ~(((uniqueness <= MIN_UNIQUENESS) & (residuals < 0)) | ((uniqueness >= 1) & (residuals > 0)))
    leading = eigenvectors[:, :, :factor_count]
    hessians = (identity - leading @ leading.mT) ** 2 * is_free[:, :, None] * is_free[:, None, :] + 1e-6 * identity
    steps = np.linalg.solve(hessians, (residuals * is_free)[..., None])[..., 0] * scales**2
    steps /= np.maximum(1, np.abs(steps).max(axis=1, keepdims=True) / _MAX_STEP)
    return losses.sum(axis=1), steps, leading * np.sqrt(common_variances)[:, None, :] * scales[:, :, None]
