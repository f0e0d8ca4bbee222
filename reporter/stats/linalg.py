"""Linear algebra on matrices with any leading batch axes."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from reporter._typing import Array


def make_labels(prefix: str, count: int) -> pd.Index:
    """Return `prefix` followed by each number from 1 to `count`."""
    return pd.Index([f"{prefix}{number}" for number in range(1, count + 1)], dtype=object)


def get_diagonal(matrices: Array) -> Array:
    """Return a writable view of the diagonal of each of `matrices`."""
    view: Array = np.einsum("...ii->...i", matrices)
    return view


def compute_eigenpairs(matrices: Array) -> tuple[Array, Array]:
    """Return the eigenvalues of symmetric `matrices` in descending order, and the matching eigenvectors."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrices)
    return eigenvalues[..., ::-1], eigenvectors[..., ::-1]


def compute_matrix_power(matrix: Array, exponent: float) -> Array:
    """Raise a positive semidefinite `matrix` to a real `exponent`."""
    eigenvalues, eigenvectors = np.linalg.eigh(matrix)
    return np.asarray((eigenvectors * np.maximum(eigenvalues, 1e-12) ** exponent) @ eigenvectors.T)


def solve_procrustes(matrices: Array) -> Array:
    """Return the orthogonal matrix nearest to each of `matrices`."""
    left_vectors, _, right_vectors = np.linalg.svd(matrices)
    return np.asarray(left_vectors @ right_vectors)


def safe_divide(numerator: ArrayLike, denominator: ArrayLike, default: float = 0.0) -> Array:
    """Divide elementwise, giving `default` where `denominator` is not positive."""
    numerators, denominators = np.broadcast_arrays(numerator, denominator)
    quotients = np.full(numerators.shape, default, float)
    return np.asarray(np.divide(numerators, denominators, out=quotients, where=denominators > 0))


def compute_signs(loadings: Array, row_names: pd.Index) -> Array:
    """Return the sign that makes each column of `loadings` sum to a positive number.

    Where a sum is zero, the largest entry decides, and among equal entries the first by `row_names`.
    """
    sums, magnitudes = loadings.sum(axis=0), np.abs(loadings)
    sorted_loadings = loadings[row_names.argsort()]
    largest_rows = np.argmax(np.abs(sorted_loadings) >= magnitudes.max(axis=0) * (1 - 1e-9), axis=0)
    largest_entries = sorted_loadings[largest_rows, np.arange(len(sums))]
    deciding_values = np.where(np.abs(sums) > 1e-9 * magnitudes.sum(axis=0), sums, largest_entries)
    return np.asarray(np.where(deciding_values < 0, -1.0, 1.0))


def compute_leading_eigenvectors(rows: Array, count: int) -> tuple[Array, Array]:
    """Return all eigenvalues of `rows`ᵀ`rows` and its first `count` eigenvectors, from the smaller Gram matrix."""
    if rows.shape[-2] >= rows.shape[-1]:
        eigenvalues, eigenvectors = compute_eigenpairs(rows.mT @ rows)
        return np.maximum(eigenvalues, 0), eigenvectors[..., :count]
    eigenvalues, eigenvectors = compute_eigenpairs(rows @ rows.mT)
    eigenvectors = rows.mT @ eigenvectors[..., :count]
    return np.maximum(eigenvalues, 0), safe_divide(eigenvectors, np.linalg.norm(eigenvectors, axis=-2, keepdims=True))
