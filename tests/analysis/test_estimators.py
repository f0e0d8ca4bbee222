import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_squad_frame
from hypothesis import given
from hypothesis import strategies as st

import reporter
from reporter.stats.correlation import compute_pearson, compute_ranks, encode_order

SPEARMAN, POLYCHORIC = ({"analysis": {"correlation": name}} for name in ("spearman", "polychoric"))


def discretise(frame):
    """Return `frame` with each metric cut into four unevenly used answers."""
    return frame.assign(**{name: 1 + np.digitize(frame[name], [47, 56, 63]) for name in get_metric_names(frame)})


@given(st.integers(0, 10_000))
def test_counted_ranks_match_pandas(seed):
    values = np.random.default_rng(seed).integers(0, 9, (25, 4)).astype(float)
    resamples = np.random.default_rng(seed).integers(25, size=(3, 25))
    actual = compute_pearson(compute_ranks(encode_order(values)[resamples]))
    np.testing.assert_allclose(actual, [pd.DataFrame(values[rows]).corr("spearman") for rows in resamples], atol=1e-12)


def test_spearman_results_are_invariant_to_a_monotone_transform():
    frame = make_squad_frame(50, 8, missing=0.05)
    skewed = frame.assign(**{name: np.exp(frame[name] / 15) for name in get_metric_names(frame)})
    spec = SPEARMAN | {"pca": {"components": 2}, "factors": {"count": 2}, "metrics": {"Test *": {"valid": [0, 1e9]}}}
    first, second = (reporter.analyse(data, spec).tables for data in (frame, skewed))
    np.testing.assert_allclose(first["correlation"], frame[get_metric_names(frame)].corr("spearman"))
    for name in ("adequacy", "pca_variance", "pca_metric_cor_lower", "factor_loadings", "factor_loadings_upper"):
        pd.testing.assert_frame_equal(first[name], second[name], obj=name, atol=1e-4)


def test_polychoric_recovers_the_latent_loadings_that_pearson_attenuates():
    frame = discretise(make_squad_frame(1500, 8, 2))
    polychoric, pearson = (reporter.analyse(frame, spec).tables for spec in (POLYCHORIC, {}))
    loadings = polychoric["factor_loadings"]
    assert loadings.shape == (8, 2)
    assert loadings.max(axis=1).mean() == pytest.approx(0.8, abs=0.02)
    assert pearson["factor_loadings"].max(axis=1).mean() < 0.76
    for name in ("factor_loadings", "pca_metric_cor"):
        assert (polychoric[f"{name}_lower"] < polychoric[name]).all(axis=None)
        assert (polychoric[name] < polychoric[f"{name}_upper"]).all(axis=None)
    np.testing.assert_allclose(
        polychoric["pca_variance"].eigenvalue, np.linalg.eigvalsh(polychoric["correlation"])[::-1]
    )
    np.testing.assert_allclose(polychoric["pca_athlete_contrib"].sum(), 100)
    expected = np.sqrt(((polychoric["reconstruction"] - polychoric["results"]) ** 2).mean())
    np.testing.assert_allclose(polychoric["reconstruction_error"].loc[2], expected)


def test_polychoric_correlations_are_within_groups():
    frame = make_squad_frame(2000, 6, 0).assign(Team=["A", "B"] * 1000)
    frame.loc[frame.Team == "B", get_metric_names(frame)] += 10
    tables = reporter.analyse(discretise(frame), POLYCHORIC | {"data": {"group": "Team"}}).tables
    assert abs(tables["correlation"].to_numpy()[np.triu_indices(6, 1)].mean()) < 0.02
    assert tables["retention_advice"]["count"]["auto"] == 0


def test_polychoric_refuses_a_continuous_metric():
    frame = discretise(make_squad_frame()).assign(Jump=np.arange(30) + 20.5)
    with pytest.raises(reporter.InputError, match=r'polychoric.*more in "Jump"\.'):
        reporter.analyse(frame, POLYCHORIC)
