import numpy as np
import pandas as pd
import pytest
from factories import make_squad_frame
from helpers import get_example_paths, get_reference_paths
from hypothesis import given
from hypothesis import strategies as st

import reporter
from reporter.stats.rotation import RotationMethod, rotate_batch, rotate_loadings

seeds = st.integers(0, 10_000)
rotations = st.sampled_from(["oblimin", "varimax", "promax", "quartimax", "geomin", "none"])


@pytest.mark.parametrize("method", ["minres", "ml"])
def test_decathlon_1500m_is_a_heywood_case(method):
    spec = {"supplementary": {"metrics": ["Points"]}, "factors": {"count": 3, "method": method}}
    assert reporter.analyse(
        get_example_paths("decathlon")[0], spec
    )._session.multivariate.factors.result.improper_metrics == ["1500m"]


def test_wide_table_skips_factors_and_keeps_the_pca():
    tables = reporter.analyse(*get_reference_paths("gasoline-wide")).tables
    assert "factor_loadings" not in tables
    assert "adequacy" not in tables
    assert "pca_metric_cor_lower" in tables


@pytest.mark.parametrize("method", ["minres", "pa", "ml"])
def test_heywood_case_stops_at_the_bound(method):
    correlations = [[1, 0.85, 0.85], [0.85, 1, 0.55], [0.85, 0.55, 1]]
    values = np.random.default_rng(0).multivariate_normal([50] * 3, correlations, 200)
    frame = make_squad_frame(200, 3)
    frame[["Test A", "Test B", "Test C"]] = values
    tables = reporter.analyse(frame, {"factors": {"count": 1, "method": method, "scores": "bartlett"}}).tables
    assert tables["factor_metrics"].uniqueness.min() == pytest.approx(0.005, abs=1e-4)
    np.testing.assert_allclose(tables["factor_metrics"].uniqueness, 1 - tables["factor_loadings"].F1 ** 2)
    assert tables["factor_score_weights"].F1["Test A"] > 0.9


@given(seeds, rotations, st.sampled_from(["minres", "ml", "pa"]), st.booleans(), st.integers(1, 3))
def test_rotation_preserves_communalities(seed, rotation, method, normalize, count):
    options = {"count": count, "method": method, "rotation": rotation, "normalize": normalize}
    tables = reporter.analyse(make_squad_frame(60, 9, 3, seed), {"factors": options}).tables
    pattern, phi = tables["factor_loadings"], tables["factor_correlations"]
    unrotated = reporter.analyse(make_squad_frame(60, 9, 3, seed), {"factors": options | {"rotation": "none"}}).tables
    np.testing.assert_allclose(tables["factor_structure"], pattern @ phi, atol=1e-10)
    np.testing.assert_allclose(np.diag(pattern @ phi @ pattern.T), (unrotated["factor_loadings"] ** 2).sum(axis=1))
    np.testing.assert_allclose(np.diag(phi), 1)
    np.testing.assert_allclose(pattern @ phi @ pattern.T + tables["factor_residuals"], tables["correlation"], atol=1e-9)
    assert (pattern.sum() > 0).all()
    assert tables["factor_variance"].ss_loadings.is_monotonic_decreasing


def test_ten_berge_scores_preserve_factor_correlations():
    tables = reporter.analyse(make_squad_frame(80, 9, 3), {"factors": {"count": 3, "scores": "tenberge"}}).tables
    np.testing.assert_allclose(tables["factor_scores"].corr(), tables["factor_correlations"], atol=1e-9)


def test_multiple_starts_avoid_a_local_minimum():
    method, improvement_count = RotationMethod.with_defaults("geomin"), 0
    for seed in range(12):
        loadings = np.random.default_rng(seed).uniform(-0.5, 0.5, (12, 4))
        from_identity = rotate_batch(loadings[None], method, np.eye(4)[None]).criterion_values[0]
        best = rotate_loadings(pd.DataFrame(loadings), method, "F")
        from_best_start = rotate_batch(loadings[None], method, best.rotation_matrix[None]).criterion_values[0]
        assert from_best_start <= from_identity + 1e-9
        improvement_count += from_best_start < from_identity - 1e-4
    assert improvement_count
