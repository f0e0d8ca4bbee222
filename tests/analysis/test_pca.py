import pickle

import numpy as np
import pandas as pd
from factories import get_metric_names, make_directed_spec, make_squad_frame
from hypothesis import given, settings
from hypothesis import strategies as st

import reporter

seeds = st.integers(0, 10_000)


@given(seeds, st.sampled_from([0, 0.1]))
@settings(max_examples=10)
def test_results_are_invariant_to_units_and_order(seed, missing):
    frame = make_squad_frame(35, 7, 2, seed, missing)
    rng = np.random.default_rng(seed)
    transformed_frame = frame.sample(frac=1, random_state=seed)[["Name", *rng.permutation(get_metric_names(frame))]]
    transformed_frame[get_metric_names(frame)] = transformed_frame[get_metric_names(frame)] * 10.0 ** rng.integers(
        -6, 7, 7
    )
    spec = make_directed_spec(frame)
    transformed_spec = {"metrics": {name: spec["metrics"][name] for name in get_metric_names(transformed_frame)}}
    original, transformed = (
        reporter.analyse(frame, spec).tables,
        reporter.analyse(transformed_frame, transformed_spec).tables,
    )
    for name in ("retention_advice", "ranks", "standing_ranks", "similar_athletes"):
        pd.testing.assert_frame_equal(original[name], transformed[name], check_like=True)
    for name in (
        "pca_variance",
        "pca_athlete_coord",
        "pca_metric_cor_lower",
        "factor_loadings",
        "factor_loadings_upper",
    ):
        pd.testing.assert_frame_equal(original[name], transformed[name], check_like=True, atol=2e-3)


@given(seeds, st.booleans(), st.booleans(), st.sampled_from([(20, 5), (6, 12)]))
def test_all_components_reconstruct_the_data(seed, scale, center, shape):
    frame = make_squad_frame(*shape, seed=seed).assign(Minutes=np.arange(shape[0]) + 3)
    spec = make_directed_spec(
        frame, pca={"components": 12, "scale": scale, "center": center}, data={"athlete_weight": "Minutes"}
    )
    spec["metrics"]["Test A"]["weight"] = 3
    tables = reporter.analyse(frame, spec).tables
    np.testing.assert_allclose(tables["reconstruction"], tables["results"], atol=1e-7)
    np.testing.assert_allclose(tables["reconstruction_error"].iloc[-1], 0, atol=1e-5)
    for name in ("pca_athlete_cos2", "pca_metric_cos2"):
        np.testing.assert_allclose(tables[name].sum(axis=1), 1)
    for name in ("pca_athlete_contrib", "pca_metric_contrib"):
        np.testing.assert_allclose(tables[name].sum(), 100)


@given(seeds)
def test_reconstruction_error_is_the_root_mean_square_residual(seed):
    frame = make_squad_frame(seed=seed)
    tables = reporter.analyse(frame, make_directed_spec(frame, pca={"components": 2})).tables
    expected = np.sqrt(((tables["reconstruction"] - tables["results"]) ** 2).mean())
    np.testing.assert_allclose(tables["reconstruction_error"].loc[2], expected)


def test_score_weights_give_unit_scores():
    tables = reporter.analyse(make_squad_frame(), {"pca": {"components": 2, "rotation": "promax"}}).tables
    standardised = (tables["results"] - tables["pca_scaling"].centre) / tables["pca_scaling"].scale
    scores = standardised @ tables["pca_score_weights"]
    np.testing.assert_allclose(scores * np.sqrt(tables["pca_variance"].eigenvalue[:2]), tables["pca_athlete_coord"])
    np.testing.assert_allclose(tables["pca_rotated_scores"].corr(), tables["pca_rotated_correlations"], atol=1e-9)
    np.testing.assert_allclose(
        tables["pca_rotated_scores"] @ tables["pca_rotated_loadings"].T, scores @ tables["pca_metric_cor"].T, atol=1e-9
    )


def test_supplementary_copy_of_an_athlete_has_the_same_coordinates():
    frame = make_squad_frame()
    frame.loc[len(frame)] = ["Guest", *frame.iloc[0, 1:]]
    tables = reporter.analyse(frame, {"supplementary": {"athletes": ["Guest"]}}).tables
    np.testing.assert_allclose(tables["pca_sup_athlete_coord"].loc["Guest"], tables["pca_athlete_coord"].iloc[0])
    pd.testing.assert_frame_equal(tables["pca_variance"], reporter.analyse(make_squad_frame()).tables["pca_variance"])


def test_only_the_pca_uses_imputed_values():
    frame = make_squad_frame(missing=0.1)
    frame.iloc[0, 1:5] = np.nan
    tables = reporter.analyse(frame).tables
    sparse_id = frame.Name[0]
    assert sparse_id not in tables["pca_athlete_coord"].index
    assert tables["completed"].notna().all(axis=None)
    pd.testing.assert_frame_equal(tables["correlation"], tables["results"].corr())
    assert tables["ranks"].isna().equals(tables["results"].isna())
    assert tables["leads"].lead[sparse_id]


def test_model_transforms_rows_without_holding_them():
    components = reporter.analyse(make_squad_frame(2000))._session.multivariate.components
    model, values = components.model, components.result.values
    pd.testing.assert_frame_equal(model.transform(values), components.result.athlete_coord)
    np.testing.assert_allclose(model.inverse_transform(model.transform(values)), values)
    assert len(pickle.dumps(model)) < values.size


@given(seeds, st.sampled_from(["auto", "80%", "kaiser", 3]))
@settings(max_examples=12)
def test_rules_read_the_reported_eigenvalues_when_results_are_missing(seed, components):
    tables = reporter.analyse(make_squad_frame(28, 8, 2, seed, 0.15), {"pca": {"components": components}}).tables
    variance, advice = tables["pca_variance"], tables["retention_advice"]["count"]
    assert advice["variance"] == (variance.cumulative < 80).sum() + 1
    assert advice["kaiser"] == (variance.eigenvalue > 1).sum()
    if rule := {"80%": "variance", "kaiser": "kaiser"}.get(components):
        assert tables["pca_metric_cor"].shape[1] == advice[rule]
