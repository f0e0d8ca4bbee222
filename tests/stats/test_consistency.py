import numpy as np
import pytest

from reporter.stats.consistency import compute_alpha, compute_omega


def make_correlations(loadings):
    matrix = np.outer(loadings, loadings)
    np.fill_diagonal(matrix, 1)
    return matrix


@pytest.mark.parametrize("count", [2, 3, 6])
def test_parallel_metrics_follow_spearman_brown(count):
    matrix, expected = make_correlations([0.5**0.5] * count), count / (count + 1)
    assert (compute_alpha(matrix), compute_omega(matrix)) == pytest.approx((expected, expected))


def test_omega_exceeds_alpha_for_unequal_loadings():
    matrix = make_correlations([0.9, 0.8, 0.5, 0.3])
    assert compute_omega(matrix) == pytest.approx(2.5**2 / (2.5**2 + 2.21))
    assert compute_alpha(matrix) == pytest.approx(4 / 3 * (1 - 4 / 8.46))


def test_a_reversed_metric_lowers_omega():
    assert compute_omega(make_correlations([0.8, 0.8, -0.8])) == pytest.approx(0.64 / (0.64 + 1.08))
    assert compute_omega(make_correlations([0.8, -0.8])) == 0


def test_copies_are_fully_consistent():
    assert compute_omega(np.ones((3, 3))) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("loadings", [[1.0], [0.5, np.nan, 0.5], [1.0, -1.0]])
def test_undefined_consistency_is_nan(loadings):
    assert np.isnan([compute(make_correlations(loadings)) for compute in (compute_alpha, compute_omega)]).all()
