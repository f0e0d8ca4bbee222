"""Rotation by gradient projection (Jennrich 2001, 2002), for a batch of loadings or of starting points."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.linalg import compute_signs, get_diagonal, make_labels, solve_procrustes
from reporter.stats.rng import create_rng

START_COUNT = 20
_GEOMIN_DELTA = 0.01
_PROMAX_POWER = 4

# Maps a batch of loadings to the criterion's values and gradients.
type Criterion = Callable[[Array], tuple[Array, Array]]


def _evaluate_quartimin(loadings: Array) -> tuple[Array, Array]:
    squares = loadings**2
    other_squares = squares @ (1 - np.eye(loadings.shape[-1]))
    return np.einsum("bjk,bjk->b", squares, other_squares) / 4, loadings * other_squares


def _evaluate_geomin(loadings: Array) -> tuple[Array, Array]:
    squares = loadings**2 + _GEOMIN_DELTA
    means = np.exp(np.log(squares).mean(axis=-1, keepdims=True))
    return means.sum(axis=(1, 2)), 2 / loadings.shape[-1] * loadings / squares * means


def _evaluate_varimax(loadings: Array) -> tuple[Array, Array]:
    squares = loadings**2
    squares -= squares.mean(axis=-2, keepdims=True)
    return -np.einsum("bjk,bjk->b", squares, squares) / 4, -loadings * squares


def _evaluate_quartimax(loadings: Array) -> tuple[Array, Array]:
    squares = loadings**2
    return -np.einsum("bjk,bjk->b", squares, squares) / 4, -loadings * squares


_CRITERIA: dict[str, Criterion] = {
    "oblimin": _evaluate_quartimin,
    "geomin": _evaluate_geomin,
    "varimax": _evaluate_varimax,
    "promax": _evaluate_varimax,
    "quartimax": _evaluate_quartimax,
}


@dataclass(frozen=True)
class RotationMethod:
    """`name` is a criterion or "none", and `normalize` asks for Kaiser normalisation.

    `is_pca` selects psych's conventions for components, whose promax target is built from unnormalised loadings.
    """

    name: str
    normalize: bool
    is_pca: bool = False

    @classmethod
    def with_defaults(cls, name: str, normalize: bool | None = None, *, is_pca: bool = False) -> RotationMethod:
        """Where `normalize` is None, normalise for varimax and promax only, as R does."""
        return cls(name, name in ("varimax", "promax") if normalize is None else normalize, is_pca)

    @property
    def is_oblique(self) -> bool:
        return self.name in ("oblimin", "geomin", "promax")


@dataclass(frozen=True)
class RotationResult:
    """`rotation_matrix` is the optimum, before the columns were sorted by `column_order`. Resamples start from it."""

    pattern: pd.DataFrame
    correlations: pd.DataFrame
    method: RotationMethod
    rotation_matrix: Array
    column_order: Array

    @property
    def structure(self) -> pd.DataFrame:
        return self.pattern @ self.correlations

    @property
    def variances(self) -> pd.Series:
        return (self.pattern * self.structure).sum()

    @property
    def variance_table(self) -> pd.DataFrame:
        """Each dimension's sum of squared loadings, and its proportion of the total and of the explained variance."""
        variances = self.variances
        proportions, explained_proportions = variances / len(self.pattern), variances / variances.sum()
        columns = {
            "ss_loadings": variances,
            "proportion": proportions,
            "cumulative": proportions.cumsum(),
            "proportion_explained": explained_proportions,
            "cumulative_explained": explained_proportions.cumsum(),
        }
        return pd.DataFrame(columns)


class RotationBatch(NamedTuple):
    patterns: Array
    correlations: Array
    rotation_matrices: Array
    criterion_values: Array


def rotate_loadings(unrotated: pd.DataFrame, method: RotationMethod, prefix: str) -> RotationResult:
    """Return the best of START_COUNT seeded starts, with columns sorted by variance and named from `prefix`."""
    count = unrotated.shape[1]
    starts = np.linalg.qr(create_rng(1).normal(size=(START_COUNT, count, count)))[0]
    starts[0] = np.eye(count)
    batch = rotate_batch(unrotated.to_numpy()[None], method, starts)
    best_index = np.argmax(batch.criterion_values <= batch.criterion_values.min() + 1e-9)
    pattern, phi = batch.patterns[best_index], batch.correlations[best_index]
    variances = (pattern**2).sum(axis=0) if method.is_pca else np.diag(phi @ pattern.T @ pattern)
    order = np.argsort(-variances.round(9), kind="stable")
    signs = compute_signs(pattern[:, order], unrotated.index)
    names = make_labels(prefix, count)
    return RotationResult(
        pd.DataFrame(pattern[:, order] * signs, unrotated.index, names),
        pd.DataFrame(phi[np.ix_(order, order)] * np.outer(signs, signs), names, names),
        method,
        batch.rotation_matrices[best_index],
        order,
    )


def rotate_batch(loadings: Array, method: RotationMethod, starts: Array, tolerance: float = 1e-6) -> RotationBatch:
    """Rotate each of `loadings` from the matching rotation matrix in `starts`. A batch of one is broadcast."""
    batch_size, count = max(len(loadings), len(starts)), loadings.shape[-1]
    loadings = np.broadcast_to(loadings, (batch_size, *loadings.shape[1:]))
    identity = np.broadcast_to(np.eye(count), (batch_size, count, count))
    if method.name == "none" or count == 1:
        return RotationBatch(loadings, identity, identity, np.zeros(batch_size))
    norms = np.maximum(np.linalg.norm(loadings, axis=-1, keepdims=True), 1e-12) if method.normalize else 1.0
    is_oblique = method.is_oblique and method.name != "promax"
    rotations = np.broadcast_to(starts, identity.shape).copy()
    values = _minimise_criterion(loadings / norms, rotations, _CRITERIA[method.name], is_oblique, tolerance)
    if method.name != "promax":
        return RotationBatch(loadings @ np.linalg.inv(rotations).mT, rotations.mT @ rotations, rotations, values)
    varimax = loadings @ rotations
    promax = _compute_promax_transform(varimax if method.is_pca else varimax / norms)
    return RotationBatch(varimax @ promax, np.linalg.pinv(promax.mT @ promax), rotations, values)


def _compute_promax_transform(varimax: Array) -> Array:
    transform = np.linalg.pinv(varimax) @ (varimax * np.abs(varimax) ** (_PROMAX_POWER - 1))
    return np.asarray(transform * np.sqrt(np.abs(get_diagonal(np.linalg.pinv(transform.mT @ transform))))[:, None, :])


def _project_gradient(loadings: Array, rotations: Array, criterion: Criterion, is_oblique: bool) -> tuple[Array, Array]:
    """Return the value of `criterion` at `rotations`, and its gradient projected onto their constraint."""
    if not is_oblique:
        values, loading_gradients = criterion(loadings @ rotations)
        gradients = loadings.mT @ loading_gradients
        return values, (gradients - rotations @ gradients.mT @ rotations) / 2
    inverses = np.linalg.inv(rotations)
    values, loading_gradients = criterion(patterns := loadings @ inverses.mT)
    gradients = -(patterns.mT @ loading_gradients @ inverses).mT
    return values, gradients - rotations * (rotations * gradients).sum(axis=1, keepdims=True)


def _compute_inner_products(first: Array, second: Array) -> Array:
    return np.asarray(np.einsum("bij,bij->b", first, second))


def _minimise_criterion(
    loadings: Array, rotations: Array, criterion: Criterion, is_oblique: bool, tolerance: float
) -> Array:
    """Optimise `rotations` in place, by Barzilai-Borwein steps with backtracking, and return the final values."""
    values, gradients = _project_gradient(loadings, rotations, criterion, is_oblique)
    step_sizes, active_indices = np.full(len(rotations), 0.5), np.arange(len(rotations))
    for _ in range(2000 if tolerance < 1e-4 else 200):
        is_unconverged = (_compute_inner_products(gradients, gradients) > tolerance**2) & (step_sizes > 1e-10)
        active_indices = active_indices[is_unconverged[active_indices]]
        if not len(active_indices):
            break
        current, gradient, step_size = rotations[active_indices], gradients[active_indices], step_sizes[active_indices]
        candidates = current - step_size[:, None, None] * gradient
        if is_oblique:
            candidates = candidates / np.linalg.norm(candidates, axis=1, keepdims=True)
        else:
            candidates = solve_procrustes(candidates)
        new_values, new_gradient = _project_gradient(loadings[active_indices], candidates, criterion, is_oblique)
        min_decrease = 1e-4 * step_size * _compute_inner_products(gradient, gradient)
        is_improved = new_values < values[active_indices] - min_decrease
        step = candidates - current
        curvature = _compute_inner_products(step, new_gradient - gradient)
        secant_size = _compute_inner_products(step, step) / np.maximum(curvature, 1e-300)
        next_size = np.minimum(np.where(curvature > 0, secant_size, 2 * step_size), 1e3)
        step_sizes[active_indices] = np.where(is_improved, next_size, step_size / 3)
        accepted = active_indices[is_improved]
        rotations[accepted], values[accepted] = candidates[is_improved], new_values[is_improved]
        gradients[accepted] = new_gradient[is_improved]
    return values
