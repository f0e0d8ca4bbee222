import numpy as np
import pandas as pd
import pytest
from factories import make_directed_spec, make_squad_frame
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import reporter
from reporter.render.csv import serialise_csv

FRAME = pd.DataFrame(
    {
        "Name": list("abcd"),
        "Sex": list("FFMM"),
        "Age": [15, 16, 17, 30],
        "Jump": [30, 35, 40, 60],
        "Run": [380, 400, 410, 500],
        "Lean": [-12, 3, 10, 11],
    }
)
METRICS = {"Jump": {"better": "higher"}, "Run": {"better": "lower", "unit": "s"}, "Lean": {"better": "zero"}}


def analyse_with_norms(directory, text):
    (directory / "norms.csv").write_text(text, "utf-8")
    return reporter.analyse(FRAME, {"metrics": METRICS, "profiles": {"norms": str(directory / "norms.csv")}})


@given(st.integers(0, 10_000))
def test_targets_and_limits_agree_with_the_raw_data(seed):
    frame = make_squad_frame(20, 3, seed=seed, missing=0.05).round().assign(Role=["Back", "Wing", "Keeper", "Back"] * 5)
    metrics = {
        "Test A": {"better": "higher", "target": {"back": 50, "Wing": 55}, "limit": 42, "typical_error": 3},
        "Test B": {"better": "lower", "target": 50, "limit": 58},
        "Test C": {"limit": [40, 60]},
    }
    analysis = reporter.analyse(frame, {"data": {"group": "Role"}, "metrics": metrics})
    frame, targets = frame.set_index("Name").loc[analysis.tables["results"].index], analysis._session.monitoring.targets
    gaps = np.column_stack([frame["Test A"] - frame.Role.map({"Back": 50, "Wing": 55}), 50 - frame["Test B"]])
    np.testing.assert_array_equal(targets.gaps[:, :2], gaps)
    np.testing.assert_array_equal(targets.is_within_error[:, 0], np.abs(gaps[:, 0]) <= 3)
    expected = np.select([gaps >= 0, gaps < 0], ["met", "missed"], "")
    np.testing.assert_array_equal(analysis.tables["targets"].fillna("").iloc[:, :2], expected)
    crossed = {
        "Test A": frame["Test A"] < 42,
        "Test B": frame["Test B"] > 58,
        "Test C": (frame["Test C"] - 50).abs() > 10,
    }
    alerts = analysis.tables["alerts"].query("kind == 'limit'")
    assert set(alerts.metric.items()) == {
        (athlete, name) for name, mask in crossed.items() for athlete in frame.index[mask]
    }


def test_an_asymmetry_is_held_to_its_size():
    tables = reporter.analyse(FRAME, {"metrics": {"Lean": {"better": "zero", "target": 10, "limit": 10}}}).tables
    assert tables["targets"].Lean.tolist() == ["missed", "met", "met", "missed"]
    assert list(tables["alerts"].reference.items()) == [("a", -10), ("d", 10)]


def test_a_mean_of_trials_meets_an_equal_target():
    frame = pd.DataFrame({"Name": list("aabc"), "Run": [0.1, 0.2, 0.1, 0.3]})
    spec = {"data": {"trials": "mean"}, "metrics": {"Run": {"better": "lower", "target": 0.15, "limit": 0.15}}}
    tables = reporter.analyse(frame, spec).tables
    assert (tables["targets"].Run["a"], tables["alerts"].index.tolist()) == ("met", ["c"])


def test_a_limit_alert_counts_the_tests_beyond_it(analyse_series):
    alerts = analyse_series([52, 49, 51, 49.5, 49], limit=50).tables["alerts"]
    assert alerts[["kind", "since", "tests"]].to_numpy().tolist() == [["limit", "2026-01-26", 2]]


def test_the_narrowest_group_gives_the_target():
    frame = FRAME.assign(Role=["Back", "Wing"] * 2)
    metrics = {"Jump": {"better": "higher", "target": {"F": 1, "Wing": 2, "M / Wing": 3}}}
    targets = reporter.analyse(
        frame, {"data": {"group": ["Sex", "Role"]}, "metrics": metrics}
    )._session.monitoring.targets
    np.testing.assert_array_equal(targets.values[:, 0], [1, 2, np.nan, 3])


@pytest.mark.parametrize(
    ("data", "message"), [({"group": "Sex"}, '"Women", which is not a group'), ({}, r"needs \[data\] group")]
)
def test_a_target_for_an_unknown_group_is_an_error(data, message):
    with pytest.raises(reporter.InputError, match=message):
        reporter.analyse(FRAME, {"data": data, "metrics": {"Jump": {"better": "higher", "target": {"Women": 30}}}})


@pytest.mark.parametrize(
    "text",
    [
        "metric,mean,sd\nJump,37.5,5\nRun,400,12.5\nLean,5,4\n",
        "Metric;Mean;SD\njump;37,5;5\nRun;6:40;12,5\nLean;5;4\n",
    ],
)
def test_means_and_sds_give_direction_adjusted_percentiles(tmp_path, text):
    z_scores = np.column_stack([(FRAME.Jump - 37.5) / 5, (400 - FRAME.Run) / 12.5, (5 - FRAME.Lean.abs()) / 4])
    np.testing.assert_allclose(
        analyse_with_norms(tmp_path, text).tables["norm_percentiles"], 100 * stats.norm.cdf(z_scores), atol=1e-9
    )


def test_a_workbook_of_percentiles_is_interpolated_and_never_extrapolated(tmp_path):
    table = pd.DataFrame(
        {"metric": ["Jump", "Run"], "p95": [50, 420], "p5": [32, 400], "p25": [None, 400], "p50": [38, None]}
    )
    table.to_excel(path := tmp_path / "norms.xlsx", index=False)
    norms = reporter.analyse(FRAME, {"metrics": METRICS, "profiles": {"norms": str(path)}})._session.monitoring.norms
    np.testing.assert_allclose(norms.percentiles[:, :2].T, [[5, 27.5, 57.5, 95], [95, 85, 40, 5]])
    assert norms.beyond_table[:, :2].T.tolist() == [[-1, 0, 0, 1], [1, 0, 0, -1]]


def test_the_most_specific_row_selects_an_athlete(tmp_path):
    rows = ["Jump,f,,,35,5,Women", "Jump,F,14,16,30,5,", "Jump,M,17,30,40,5,Men", "Swim,,,,1,1,"]
    text = "\n".join(["metric,Sex,Age from,Age to,mean,sd,label", *rows])
    analysis = analyse_with_norms(tmp_path, text)
    norms = analysis._session.monitoring.norms
    np.testing.assert_array_equal(norms.percentiles[:, 0], [50, 50, 50, np.nan])
    assert [norms.labels[index] for index in norms.label_indices[:3, 0]] == [
        "norms / F / 14 ≤ Age < 16",
        "Women",
        "Men",
    ]
    assert any("applies to these athletes: d." in note for note in analysis.notes)
    assert any("not in the data" in note and "Swim" in note for note in analysis.notes)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("metric,Sex,mean,sd\nJump,Women,30,5\n", 'no row for "Jump" matches any athlete'),
        ("metric,mean,sd\nRun,400,5\nJumps,30,5\n", 'Did you mean "Jump"'),
        ("metric,mean,sd\nSwim,30,5\n", '"Swim" is not a metric'),
        ("metric,Level,mean,sd\nJump,Elite,30,5\n", 'no column "Level"'),
        ("metric,mean\nJump,30\n", 'either "mean" and "sd"'),
        ("metric,mean,sd\nJump,30,0\n", "row 2: .* an sd above 0"),
        ("metric,mean,sd\nJump,30-35,2\n", 'row 2: "30-35" in "mean" is not a number'),
        ("metric,p5,p95\nRun,500,380\n", "must rise with the measured value"),
        ("metric,mean,sd\nJump,30,5\nJump,40,5\n", 'row 3: "a" also has the norm for "Jump" in row 2'),
        ("metric,mean,sd\nJump,30,5\n,40,5\n", "row 3: the metric is empty"),
    ],
)
def test_a_bad_norms_file_is_a_clear_error(tmp_path, text, message):
    with pytest.raises(reporter.InputError, match=message):
        analyse_with_norms(tmp_path, text)


@pytest.mark.parametrize("groups", [[], ["Class"]])
def test_group_norms_read_back_as_a_norms_file(tmp_path, groups):
    frame = make_squad_frame(22, 4).assign(Class=["+84 kg", "-84 kg"] * 10 + ["Open"] * 2)
    frame["Test C"] -= 50
    spec = make_directed_spec(frame, data={"group": groups})
    spec["metrics"]["Test C"]["better"] = "zero"
    (path := tmp_path / "group_norms.csv").write_bytes(
        serialise_csv(reporter.analyse(frame, spec).tables["group_norms"])
    )
    tables = reporter.analyse(frame, spec | {"profiles": {"norms": str(path)}}).tables
    np.testing.assert_allclose(tables["norm_percentiles"], 100 * stats.norm.cdf(tables["z_scores"]))
