import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_directed_spec, make_squad_frame
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import reporter
from reporter.stats.adjustment import fit_adjustment
from reporter.stats.group_tests import compare_groups

GROUPED = {"data": {"group": "Team"}}


def make_grouped_frame(sizes, distance=2.0, seed=0, qualities=0, spread_ratio=1.0):
    """Return teams of `sizes`. Each is `distance` SD above the one before, and `spread_ratio` times as variable."""
    frame, teams = make_squad_frame(sum(sizes), 8, qualities, seed), np.repeat(np.arange(len(sizes)), sizes)
    names = get_metric_names(frame)
    frame[names] = 200 + (frame[names] - 50).mul(spread_ratio**teams, axis=0).add(10 * distance * teams, axis=0)
    return frame.assign(Team=[f"Team {team}" for team in teams])


def analyse_multivariate(frame, spec):
    return reporter.analyse(frame, spec)._session.multivariate


@given(st.integers(0, 10_000), st.sampled_from([0, 0.2]))
def test_residuals_match_least_squares(seed, missing):
    rng = np.random.default_rng(seed)
    values = make_squad_frame(40, 3, 1, seed, missing).set_index("Name")
    labels = {"Sex": ["F", "M"] * 20, "Sport": rng.permutation(list("abcd") * 10)}
    covariates = pd.DataFrame({**labels, "Year": rng.normal(2000, 3, 40)}, values.index)
    adjustment = fit_adjustment(values, covariates)
    adjusted = values - adjustment.compute_effects(covariates, values.columns)
    design = pd.get_dummies(covariates, dtype=float)
    assert adjustment.removed_df == 5
    for name in values:
        observed = values[name].dropna()
        rows = design.loc[observed.index].to_numpy()
        expected = observed - rows @ np.linalg.lstsq(rows, observed)[0]
        np.testing.assert_allclose(adjusted[name].dropna() - adjusted[name].mean(), expected, atol=1e-7)


@pytest.mark.parametrize(("sizes", "spread_ratio"), [((15, 15), 1), ((5, 5, 5), 1), ((20, 20), 2.5)])
def test_groups_that_differ_seldom_give_a_pattern(sizes, spread_ratio):
    frames = (make_grouped_frame(sizes, seed=seed, spread_ratio=spread_ratio) for seed in range(60))
    assert np.mean([analyse_multivariate(frame, GROUPED).retention.auto > 0 for frame in frames]) <= 0.06


def test_empty_adjust_pools_the_groups():
    frame = make_grouped_frame((15, 15))
    analysis = reporter.analyse(frame, GROUPED | {"analysis": {"adjust": []}})
    np.testing.assert_allclose(analysis.tables["correlation"], frame[get_metric_names(frame)].corr())
    assert analysis.tables["retention_advice"]["count"]["auto"] == 1


def test_auto_removes_only_the_columns_that_differ():
    frame = make_grouped_frame((20, 20), qualities=2).assign(House=["Red", "Blue"] * 20)
    multivariate = analyse_multivariate(frame, {"data": {"group": ["Team", "House"]}})
    assert multivariate.preprocessing.adjusted_columns == ("Team",)
    assert multivariate.retention.auto == 2


def test_group_test_holds_its_level_with_correlated_metrics():
    labels = pd.Series(list("abc") * 6)
    frames = (make_squad_frame(18, 30, 1, seed, 0.1).drop(columns="Name") for seed in range(300))
    assert 0.005 < np.mean([compare_groups(frame, labels).differs for frame in frames]) <= 0.06


def test_group_differences_are_in_measured_units():
    frame = make_grouped_frame((10, 14))
    frame["Test H"] = np.tile([1.0, 2.0], 12)
    differences = reporter.analyse(frame, make_directed_spec(frame, **GROUPED))._session.group_differences["Team"]
    np.testing.assert_allclose(differences.medians, frame.groupby("Team")[get_metric_names(frame)].median())
    assert differences.sizes["Test B"].tolist() == [10, 14]
    expected = stats.f_oneway(frame["Test B"][:10], frame["Test B"][10:]).pvalue
    assert differences.p_values["Test B"] == pytest.approx(expected)
    assert differences.differs
    assert not differences.is_significant["Test H"]


@pytest.mark.parametrize("size", [1, 2])
def test_small_group_is_neither_centred_to_zero_nor_left_as_an_outlier(size):
    frame = make_grouped_frame((15, 15, size), distance=4)
    z_scores = analyse_multivariate(frame, GROUPED).sample.standardised_values
    assert 0.5 < z_scores.loc[frame.Name[30:]].mean(axis=None) < 2.5


def test_p_values_and_intervals_allow_for_the_removed_groups():
    frame = make_grouped_frame((3,) * 20, qualities=1)
    names, spec = get_metric_names(frame), {"pca": {"components": 1}, "factors": {"count": 1}}
    adjusted = reporter.analyse(frame, spec | {"analysis": {"adjust": ["Team"]}}).tables
    residuals = frame[names] - frame.groupby("Team")[names].transform("mean")
    naive = reporter.analyse(residuals.assign(Name=frame.Name), spec).tables
    r = adjusted["correlation"].iloc[0, 1]
    assert adjusted["correlation_p"].iloc[0, 1] == pytest.approx(2 * stats.t.sf(r * np.sqrt(39 / (1 - r**2)), 39))
    for name in ("pca_metric_cor", "factor_loadings"):
        widths = [(tables[f"{name}_upper"] - tables[f"{name}_lower"]).mean(axis=None) for tables in (adjusted, naive)]
        assert widths[0] / widths[1] == pytest.approx(np.sqrt(60 / 41), abs=0.12)


@given(st.integers(0, 10_000))
@settings(max_examples=8)
def test_reconstruction_reverts_transform_direction_and_adjustment(seed):
    frame = make_grouped_frame((9, 9, 2), seed=seed).assign(Age=np.arange(20) % 7 + 15)
    spec = make_directed_spec(frame, analysis={"adjust": ["Team", "Age"]})
    spec["metrics"]["Test B"]["transform"] = "log"
    complete, partial = (reporter.analyse(frame, spec | {"pca": {"components": count}}).tables for count in (8, 2))
    np.testing.assert_allclose(complete["reconstruction"], complete["results"])
    expected = np.sqrt(((partial["reconstruction"] - partial["results"]) ** 2).mean())
    np.testing.assert_allclose(partial["reconstruction_error"].loc[2], expected)


def test_metric_used_as_a_covariate_leaves_the_analysis():
    sample = analyse_multivariate(
        make_squad_frame(), {"metrics": {"Test A": {}, "Test *": {}}, "analysis": {"adjust": ["Test A"]}}
    ).sample
    assert sample.excluded_metrics == {"Test A": "explained"}
    assert "Test A" not in sample.values


def test_unknown_adjust_column_is_an_error():
    with pytest.raises(reporter.InputError, match=r'adjust.*"Teem"'):
        reporter.analyse(make_grouped_frame((5, 5)), {"analysis": {"adjust": ["Teem"]}})


def test_log_of_a_negative_result_is_an_error():
    frame = make_squad_frame().assign(Balance=np.arange(30) - 1.5)
    with pytest.raises(reporter.InputError, match=r'"Balance".*above 0.*"Zedason", "Zedbson" are not'):
        reporter.analyse(frame, {"metrics": {"Balance": {"transform": "log"}}})
