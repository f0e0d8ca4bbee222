import numpy as np
import pandas as pd
import pytest
from factories import make_directed_spec, make_squad_frame
from helpers import extract_text, get_example_paths, get_profile_path, get_public_data_path

import reporter

HIDDEN = {"show": ["profile"]}
OWN_ROW_TABLES = {"results", "ranks", "percentiles", "z_scores", "leads", "group_norms", "alerts"}


def list_withheld(data, spec, audience="report"):
    withheld = reporter.analyse(data, spec)._session.disclosure.withheld
    return [entry.metric.name for entry in withheld if entry.audience == audience]


def make_power_frame(athlete_count=12, seed=0):
    rng = np.random.default_rng(seed)
    mass, relative_power = rng.normal(80, 8, athlete_count).round(1), rng.normal(52, 5, athlete_count)
    columns = {"Mass": mass, "Power": (mass * relative_power).round(), "Relative power": relative_power.round(1)}
    return make_squad_frame(athlete_count, 3, 0, seed + 1).assign(**columns)


def compute_adjusted_r2(target, predictors):
    design = np.column_stack([np.ones(len(target)), predictors])
    residuals = target - design @ np.linalg.lstsq(design, target)[0]
    return 1 - residuals @ residuals / (len(target) - design.shape[1]) / np.var(target, ddof=1)


@pytest.mark.parametrize("athlete_count", [6, 12, 80])
def test_one_term_of_an_undeclared_ratio_is_withheld(athlete_count):
    spec = {"metrics": {"Test *": {}, "Mass": HIDDEN, "Power": {}, "Relative power": {"better": "higher"}}}
    assert list_withheld(make_power_frame(athlete_count), spec) == ["Power"]


@pytest.mark.parametrize(
    ("metrics", "expected"),
    [
        ({"Power": {}, "Ratio": {"column": "Power", "per": "Mass"}}, ["Ratio"]),
        ({"Power": {}, "Ratio": {"formula": "Power / Mass"}}, ["Ratio"]),
        ({"Ratio": {"column": "Power", "per": "Mass"}}, []),
        ({"Ratio": {"formula": "Power / Mass"}, "Scaled": {"formula": "Power / sqrt(Mass)"}}, ["Scaled"]),
    ],
)
def test_declared_derivations_are_withheld_even_among_three_athletes(metrics, expected):
    assert list_withheld(make_power_frame(3), {"metrics": {"Mass": HIDDEN, **metrics}}) == expected


def test_one_metric_that_breaks_two_leaks_is_chosen():
    frame = make_power_frame(40)
    metrics = {"Power": {"better": "higher"}, "Relative power": {}, "Impulse": {}, "Mass": HIDDEN, "Test B": HIDDEN}
    frame["Impulse"] = frame["Power"] + 40 * frame["Test B"]
    assert list_withheld(frame, {"metrics": metrics}) == ["Power"]


def test_leak_is_found_despite_missing_results():
    frame = make_power_frame(30)
    frame.iloc[:, 1:] = frame.iloc[:, 1:].mask(np.random.default_rng(1).random((30, 6)) < 0.25)
    spec = {"metrics": {"Test *": {}, "Mass": HIDDEN, "Power": {}, "Relative power": {}}}
    assert list_withheld(frame, spec) == ["Relative power"]


def test_hidden_total_withholds_just_enough_of_its_parts():
    frame = make_squad_frame(200, 16, 0)
    frame["Total"] = frame.iloc[:, 1:].sum(axis=1)
    withheld = list_withheld(frame, {"metrics": {"Test *": {}, "Total": HIDDEN}})
    assert 2 <= len(withheld) <= 3
    assert compute_adjusted_r2(frame["Total"], frame.drop(columns=["Name", "Total", *withheld])) < 0.9


def test_unrelated_metrics_are_not_withheld_by_chance_in_a_small_squad():
    spec = {"metrics": {"Test *": {}, "Test A": HIDDEN}}
    assert sum(bool(list_withheld(make_squad_frame(12, 10, 0, seed), spec)) for seed in range(50)) == 0


@pytest.mark.parametrize("transform", [np.asarray, np.log])
def test_no_regression_on_visible_metrics_recovers_body_fat(transform):
    frame = pd.read_csv(get_public_data_path("ais.csv"))
    metrics = {name: {} for name in ("Ht", "Wt", "BMI", "LBM", "SSF", "Hg")} | {"Bfat": HIDDEN}
    session = reporter.analyse(frame, {"data": {"id": "Athlete"}, "metrics": metrics})._session
    names = session.get_scope("report").metric_names
    assert names == ["Ht", "Wt", "BMI", "Hg"]
    assert compute_adjusted_r2(transform(frame["Bfat"]), transform(frame[names])) < 0.9
    assert len(session.get_scope("profile").metrics) == 7


@pytest.mark.parametrize("show", [["profile"], ["report"], []])
def test_hidden_metric_changes_no_shared_table(show):
    frame = make_squad_frame(40, 7, missing=0.05).assign(Team=["A", "B"] * 20)
    spec = make_directed_spec(frame, data={"group": "Team"})
    spec["metrics"]["Test G"]["show"] = show
    changed = frame.assign(**{"Test G": [20.0, 90.0] * 20 + np.arange(40) % 7})
    changed.loc[:10, "Test G"] = np.nan
    first, second = (reporter.analyse(data, spec).tables for data in (frame, changed))
    assert set(first) == set(second) > {"factor_scores", "standing_ranks", "similar_athletes", "metric_selection"}
    for name in set(first) - OWN_ROW_TABLES:
        pd.testing.assert_frame_equal(first[name], second[name], obj=name)


def test_hidden_metric_is_not_adjusted_for():
    frame = make_squad_frame()
    session = reporter.analyse(
        frame, {"metrics": {"Test *": {}, "Test A": HIDDEN}, "analysis": {"adjust": ["Test A"]}}
    )._session
    assert session.multivariate.preprocessing.adjusted_columns == ()
    assert "hidden_covariates" in [note.code for note in session.notes]


def test_hidden_metric_cannot_weight_the_athletes():
    spec = {"metrics": {"Test *": {}, "Test A": HIDDEN}, "data": {"athlete_weight": "Test A"}}
    with pytest.raises(reporter.InputError, match='athlete_weight: "Test A" is hidden'):
        reporter.analyse(make_squad_frame(), spec)


def test_scope_restricts_athletes_and_marks_shared_metrics():
    session = reporter.analyse(make_squad_frame(), {"metrics": {"Test A": HIDDEN, "Test B": {}}})._session
    scope = session.get_scope("profile", ["Zedason"])
    assert (scope.metric_names, [metric.name for metric in scope.shared_metrics]) == (["Test A", "Test B"], ["Test B"])
    assert scope.includes_athlete("Zedason")
    assert not scope.restrict(["Zedason", "Zedbson"]).includes_athlete("Zedbson")
    assert not session.get_scope("report").includes_metric("Test A")


def test_staff_pages_do_not_depend_on_a_hidden_metric(tmp_path):
    frame = make_squad_frame(16, 6).assign(Team=["A", "B"] * 8)
    spec = make_directed_spec(frame, data={"group": "Team"}, report={"split_by": "Team"})
    spec["metrics"]["Test F"] |= HIDDEN
    changed = frame.assign(**{"Test F": [np.nan, 400.5, *np.random.default_rng(5).normal(60, 9, 14).round(2)]})
    pages = []
    for index, data in enumerate((frame, changed)):
        built = reporter.build(data, spec, tmp_path / str(index), formats="html", profiles=False)
        pages.append({path.relative_to(built.folder): path.read_text("utf-8") for path in built.folder.rglob("*.html")})
    assert len(pages[0]) == 3
    assert pages[0] == pages[1]


def test_profile_does_not_depend_on_a_metric_hidden_from_athletes(tmp_path):
    frame = make_squad_frame(16, 6)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test F"]["show"] = ["report"]
    pages = []
    for index, data in enumerate((frame, frame.assign(**{"Test F": frame["Test F"].to_numpy()[::-1]}))):
        built = reporter.build(data, spec, tmp_path / str(index), formats="html", only="Zedason")
        pages.append(get_profile_path(built.folder, "Zedason").read_text("utf-8"))
    assert pages[0] == pages[1]
    assert "Test F" not in pages[0]


@pytest.mark.parametrize("athlete_count", [5, 12])
def test_profile_holds_no_team_mates_value_of_a_hidden_metric(tmp_path, athlete_count):
    frame = make_squad_frame(athlete_count, 4, 0)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test D"] |= HIDDEN
    own_value = frame["Test D"][0]
    # Every team-mate moves, and none passes the athlete.
    deviations = frame["Test D"] - own_value
    changed = frame.assign(**{"Test D": (own_value + deviations * np.linspace(0.2, 1.4, athlete_count)).round(2)})
    paths = []
    for index, data in enumerate((frame, changed)):
        built = reporter.build(data, spec, tmp_path / str(index), formats="html", only="Zedason")
        paths.append(get_profile_path(built.folder, "Zedason"))
    assert paths[0].read_text("utf-8") == paths[1].read_text("utf-8")
    assert "Test D" in extract_text(paths[0])


def test_example_report_says_what_is_withheld_and_lists_no_value_of_it(tmp_path):
    data, spec = get_example_paths("ais")
    built = reporter.build(data, spec, tmp_path, formats="html", profiles=False)
    (entry,) = built.analysis._session.disclosure.withheld
    assert (entry.metric.name, entry.audience) == ("LBM", "report")
    text = extract_text(tmp_path / "report.html")
    assert "withheld from this report because it would give away" in text
    assert text.count("Lean mass") == text.count("would give away")


def test_word_in_a_withheld_metric_is_in_no_note():
    frame = make_squad_frame(20, 2).rename(columns={"Test A": "Mass", "Test B": "Jump"})
    frame["Lean"] = (frame.Mass * np.linspace(0.7, 0.9, 20)).round(1)
    frame = frame.astype(object)
    frame.loc[0, "Mass"], frame.loc[1, "Lean"], frame.loc[2, "Jump"] = "injured", "absent", "DNF"
    metrics = {"Mass": {}, "Lean": {}, "Jump": {}, "Fat": {"formula": "1 - Lean / Mass", "show": ["profile"]}}
    notes = " ".join(reporter.analyse(frame, {"metrics": metrics}).notes)
    assert [word in notes for word in ("injured", "absent", "DNF")] == [True, False, True]
