import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_directed_spec, make_squad_frame
from hypothesis import given
from hypothesis import strategies as st

import reporter


@given(st.integers(0, 10_000))
def test_standings_agree_with_pandas(seed):
    frame = make_squad_frame(24, 4, seed=seed, missing=0.1).round(-1).assign(Team=["A", "B"] * 12)
    spec = make_directed_spec(frame, data={"group": "Team"})
    spec["metrics"]["Test A"] |= {"weight": 2, "quality": "Speed"}
    tables = reporter.analyse(frame, spec).tables
    frame = frame.set_index("Name").loc[tables["results"].index]
    by_team = (frame[get_metric_names(frame)] * [1, -1, 1, -1]).groupby(frame.Team)
    sizes = by_team.transform("count")
    z = (by_team.obj - by_team.transform("mean")) / by_team.transform("std")
    np.testing.assert_allclose(tables["ranks"], by_team.rank(method="min", ascending=False))
    np.testing.assert_allclose(tables["percentiles"], 100 * (sizes - by_team.rank(ascending=False) + 0.5) / sizes)
    weights = z.notna() * [2, 1, 1, 1]
    substitutes = ((z * weights).sum(axis=1) / weights.sum(axis=1)).clip(upper=-1)
    completed = z.mask(z.isna() & (sizes >= 6), substitutes, axis=0)
    completed_weights = completed.notna() * [2, 1, 1, 1]
    overall = (completed * completed_weights).sum(axis=1) / completed_weights.sum(axis=1)
    overall = overall.where(weights.sum(axis=1) >= 3.75)
    np.testing.assert_allclose(tables["standing_scores"].overall, overall, atol=1e-9)


def test_small_groups_widen_but_never_past_the_first_column():
    frame = make_squad_frame(16).assign(Sex=["F"] * 3 + ["M"] * 13, Sport=["Gym"] * 5 + ["Row"] * 10 + [""])
    groups = reporter.analyse(frame, {"data": {"group": ["Sex", "Sport"]}}).tables["comparison_groups"]
    assert groups.group.tolist() == ["F"] * 3 + ["M"] * 2 + ["M / Row"] * 10 + ["M"]
    assert groups["size"].tolist() == [3] * 3 + [13] * 2 + [10] * 10 + [13]
    assert groups.ranked.tolist() == [False] * 3 + [True] * 13
    single = reporter.analyse(frame, {"data": {"group": "Sex"}}).tables["comparison_groups"]
    assert single.group.tolist() == ["all"] * 3 + ["M"] * 13
    pooled = reporter.analyse(frame, {"data": {"group": "Sex"}, "profiles": {"compare": "all"}})
    assert set(pooled.tables["comparison_groups"].group) == {"all"}


@pytest.mark.parametrize("woman_count", [1, 2, 4])
def test_a_small_group_that_clearly_differs_is_not_ranked(woman_count):
    frame = make_squad_frame(24).assign(Sex=["F"] * woman_count + ["M"] * (24 - woman_count))
    frame.loc[woman_count:, get_metric_names(frame)] += 30
    analysis = reporter.analyse(frame, make_directed_spec(frame, data={"group": "Sex"}))
    for name in ("ranks", "percentiles", "z_scores", "standing_ranks"):
        assert analysis.tables[name].isna().all(axis=1).tolist() == (frame.Sex == "F").tolist()
    assert analysis.tables["results"].notna().all(axis=None)
    assert any("not ranked" in note and frame.Name[0] in note for note in analysis.notes)


def test_an_overall_rank_needs_three_quarters_of_the_tests_that_the_group_did():
    frame = make_squad_frame(20, 9).assign(Team=["A", "B"] * 10)
    frame.loc[frame.Team == "A", "Test I"] = np.nan
    frame.iloc[0, 1:3] = frame.iloc[2, 1:4] = np.nan
    ranks = reporter.analyse(frame, make_directed_spec(frame, data={"group": "Team"})).tables["standing_ranks"].overall
    assert ranks.index[ranks.isna()].tolist() == [frame.Name[2]]


@pytest.mark.parametrize("skipped_count", [1, 2])
def test_skipping_the_weakest_tests_does_not_raise_the_chance_of_ranking_first(skipped_count):
    squad_count, rng = 600, np.random.default_rng(0)
    values = rng.normal(size=(squad_count * 25, 9))
    skips = np.arange(len(values)) % 25 < 5
    values[skips[:, None] & (values.argsort().argsort() < skipped_count)] = np.nan
    frame = pd.DataFrame(values + 10).add_prefix("Test ")
    metrics = {name: {"better": "higher", "quality": "All"} for name in frame}
    frame = frame.assign(Name=[f"A{row:05}" for row in frame.index], Team=[f"T{row // 25}" for row in frame.index])
    spec = {"data": {"id": "Name", "group": "Team"}, "metrics": metrics, "analysis": {"adjust": []}}
    ranks = reporter.analyse(frame, spec).tables["standing_ranks"].overall.sort_index()
    # The fair rate is 5 / 25, with a standard error of 0.016.
    assert (ranks[skips] == 1).sum() / squad_count < 0.24


@pytest.mark.parametrize("weight", [None, 1, 3])
def test_qualities_count_equally_unless_weights_are_given(weight):
    frame = make_squad_frame(20, 6)
    frame.loc[:10, "Test B"] = np.nan
    spec = make_directed_spec(frame)
    for name, quality in zip(spec["metrics"], ["Speed"] * 4 + ["Power"], strict=False):
        spec["metrics"][name]["quality"] = quality
    spec["metrics"]["Test A"] |= {"weight": weight} if weight else {}
    tables = reporter.analyse(frame, spec).tables
    z_scores = tables["z_scores"]
    weights = z_scores.notna() * [weight or 1, 1, 1, 1, 1, 1]
    weighted = (z_scores * weights).sum(axis=1) / weights.sum(axis=1)
    balanced = (z_scores.iloc[:, :4].mean(axis=1) + z_scores["Test E"] + z_scores["Test F"]) / 3
    np.testing.assert_allclose(tables["standing_scores"].overall, weighted if weight else balanced, atol=1e-9)


def test_a_hidden_metric_takes_no_part_in_standings():
    frame = make_squad_frame(20, 5)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test E"] |= {"show": ["profile"], "weight": 4}
    shown = frame.drop(columns="Test E")
    expected = reporter.analyse(shown, make_directed_spec(shown)).tables["standing_scores"]
    pd.testing.assert_frame_equal(reporter.analyse(frame, spec).tables["standing_scores"], expected)


def test_supplementary_athlete_changes_no_other_rank():
    frame = pd.DataFrame({"Name": list("abcdg"), "Jump": [1, 2, 3, 4, 9]})
    tables = reporter.analyse(frame, {"supplementary": {"athletes": ["g"]}}).tables
    assert tables["ranks"].Jump.tolist() == [4, 3, 2, 1, 1]
    assert tables["percentiles"].Jump.tolist() == [12.5, 37.5, 62.5, 87.5, 90]


def test_asymmetries_rank_by_size_and_means_tie_with_equal_results():
    frame = pd.DataFrame({"Name": list("aabc"), "Lean": [-5, -5, 1, 4], "Run": [10.1, 10.3, 10.2, 10.4]})
    spec = {"data": {"trials": "mean"}, "metrics": {"Lean": {"better": "zero"}, "Run": {"better": "lower"}}}
    assert reporter.analyse(frame, spec).tables["ranks"].to_dict("list") == {"Lean": [3, 1, 2], "Run": [1, 1, 3]}


def test_qualities_are_the_coachs_or_found_or_absent():
    frame = make_squad_frame(60)
    assert list(reporter.analyse(frame).tables["standing_ranks"]) == ["F1", "F2"]
    assert "standing_ranks" not in reporter.analyse(make_squad_frame(qualities=0, seed=1)).tables
    spec = {"metrics": {"Test A": {"quality": "Speed"}, "Test B": {}}}
    assert list(reporter.analyse(frame, spec).tables["standing_ranks"]) == ["Speed"]
