"""The rule `auto`: an omnibus test, then a sequential test of each further dimension."""

from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.stats.linalg import compute_eigenpairs
from reporter.stats.null_distribution import iter_nest_p_values
from reporter.stats.rotation import RotationMethod, rotate_batch

# The thresholds and weights were calibrated on the generators of benchmarks/retention_study.py.
OMNIBUS_ALPHA = 0.02
NEST_ALPHA = 0.01
MAX_NEST_P_VALUE = 0.5
MIN_EIGENVALUE = 1
LOADING_WEIGHT = 5
P_VALUE_WEIGHT = 0.2
MIN_DISTINCTNESS = 3.0
# A decision is borderline within this factor of its alpha, or within this distance of MIN_DISTINCTNESS.
_BORDERLINE_P_FACTOR = 2.5
_BORDERLINE_DISTINCTNESS = 0.3


@dataclass(frozen=True)
class DimensionTest:
    """The decision on one dimension. `distinctness` is None for the first, and where `p_value` decides alone."""

    p_value: float
    distinctness: float | None
    is_retained: bool
    is_borderline: bool


def run_dimension_tests(
    matrix: Array, missing_mask: Array, omnibus_p_value: float, max_count: int
) -> tuple[DimensionTest, ...]:
    """Test up to `max_count` dimensions of the correlation `matrix`, and stop after the first that is not retained.

    `omnibus_p_value` decides the first. `missing_mask` has a row for each degree of freedom and one for the mean.
    """
    eigenvalues, eigenvectors = compute_eigenpairs(matrix)
    is_borderline = OMNIBUS_ALPHA / _BORDERLINE_P_FACTOR < omnibus_p_value < OMNIBUS_ALPHA * _BORDERLINE_P_FACTOR
    tests = [DimensionTest(omnibus_p_value, None, omnibus_p_value < OMNIBUS_ALPHA, is_borderline)]
    nest_p_values = iter_nest_p_values(matrix, missing_mask)
    while tests[-1].is_retained and (count := len(tests) + 1) <= max_count:
        p_value = next(nest_p_values)
        # Large samples make trivial dimensions significant, so significance alone also needs MIN_EIGENVALUE.
        is_significant = bool(p_value < NEST_ALPHA and eigenvalues[count - 1] > MIN_EIGENVALUE)
        if is_significant or p_value > MAX_NEST_P_VALUE:
            tests.append(DimensionTest(p_value, None, is_significant, False))
        else:
            distinctness = compute_distinctness(eigenvalues[:count], eigenvectors[:, :count], p_value)
            is_borderline = abs(distinctness - MIN_DISTINCTNESS) < _BORDERLINE_DISTINCTNESS
            tests.append(DimensionTest(p_value, distinctness, distinctness > MIN_DISTINCTNESS, is_borderline))
    return tuple(tests)


def compute_distinctness(eigenvalues: Array, eigenvectors: Array, p_value: float) -> float:
    """Score the last of `eigenvalues` by its size, its drop from the one before, its `p_value` and the least support.

    An axis's support is the mean of its second and third largest absolute varimax loadings. A dimension made by
    chance is small, falls far short of the real ones, and leaves an axis that rests on one or two metrics.
    """
    loadings = eigenvectors * np.sqrt(eigenvalues)
    method = RotationMethod("varimax", normalize=False)
    (pattern,) = rotate_batch(loadings[None], method, np.eye(len(eigenvalues))[None], 1e-3).patterns
    support = np.sort(np.abs(pattern), axis=0)[-3:-1].mean(axis=0).min()
    previous, last = np.log(eigenvalues[-2:])
    evidence = -np.log(max(p_value, NEST_ALPHA))
    return float(last - (previous - last) + LOADING_WEIGHT * support + P_VALUE_WEIGHT * evidence)
