import numpy as np
import pytest
from scipy import optimize, special, stats

from reporter.stats.polychoric import compute_attenuations, fit_polychoric

LOADINGS = np.array([0.95, 0.9, -0.5, 0.0])
POPULATION = np.outer(LOADINGS, LOADINGS) + np.diag(1 - LOADINGS**2)


def draw_items(athlete_count, seed=0, thresholds=(-1, 0, 0.5, 1.5)):
    latent = np.random.default_rng(seed).multivariate_normal(np.zeros(4), POPULATION, athlete_count)
    return np.digitize(latent, thresholds).astype(float)


def test_the_latent_correlations_are_recovered_over_gaps():
    items = draw_items(30_000, thresholds=(0.3, 1.2))
    items[np.random.default_rng(1).random(items.shape) < 0.2] = np.nan
    np.testing.assert_allclose(fit_polychoric(items).get_matrix(), POPULATION, atol=0.025)


def test_a_median_split_has_the_closed_form():
    items = np.repeat([[0.0, 0], [0, 1], [1, 0], [1, 1]], [40, 10, 10, 40], axis=0)
    assert fit_polychoric(items).correlations[0] == pytest.approx(np.cos(np.pi * 0.2), abs=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_estimate_maximises_the_likelihood(seed):
    items = draw_items(25, seed, (-0.5, 0.6))[:, 1:3]
    table = stats.contingency.crosstab(*items.T).count
    rows, columns = (np.clip(special.ndtri(np.append(0, table.sum(axis).cumsum()) / 25), -9, 9) for axis in (1, 0))
    corners = np.stack(np.meshgrid(rows, columns, indexing="ij"), axis=-1)

    def compute_deviance(rho):
        cumulative = stats.multivariate_normal(cov=[[1, rho], [rho, 1]]).cdf(corners)
        return -special.xlogy(table, np.diff(np.diff(cumulative), axis=0)).sum()

    expected = optimize.minimize_scalar(compute_deviance, bounds=(-0.95, 0.95)).x
    assert fit_polychoric(items).correlations[0] == pytest.approx(expected, abs=1e-3)


def test_only_the_order_of_categories_matters():
    items = draw_items(200)
    np.testing.assert_allclose(
        fit_polychoric(-np.exp(items)).correlations, fit_polychoric(items).correlations, atol=1e-6
    )


def test_copies_reach_the_bound_and_constants_are_undefined():
    item = np.arange(40.0) % 5
    matrix = fit_polychoric(np.column_stack([item, item, -item, np.ones(40)])).get_matrix(np.nan)
    np.testing.assert_allclose(matrix[0], [1, 0.999, -0.999, np.nan], atol=1e-6)


def test_a_continuous_column_is_refused():
    values = np.column_stack([np.arange(20.0), [np.nan, *np.arange(19) % 2]])
    with pytest.raises(ValueError, match="20 categories"):
        fit_polychoric(values)


@pytest.mark.parametrize("athlete_count", [400, 8000])
def test_bootstrap_draws_have_the_sampling_spread(athlete_count):
    fits = [fit_polychoric(draw_items(athlete_count, seed)) for seed in range(120)]
    draws = fits[0].draw_matrices(400, np.random.default_rng(0))[:, *np.triu_indices(4, 1)]
    np.testing.assert_allclose(draws.std(axis=0), np.std([fit.correlations for fit in fits], axis=0), rtol=0.25)


def test_a_median_split_keeps_two_over_pi_of_the_variance():
    assert compute_attenuations(np.array([[0.0], [1], [np.nan]])) ** 2 == pytest.approx(2 / np.pi)
