"""Rows combine only when they are trials of one test."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from ingest.workspace import get_notes, get_results, make_csv

from reporter.ingest.metrics.scales import find_mixed_scales, find_scale_gap
from reporter.ingest.settings import format_value

DATED = '[data]\ndate = "Date"\n'
DAY = "2026-03-14"


def make_pairs(header, first, second, ratio=1.05):
    return make_csv(
        f"Date,{header},Force",
        lambda index: [f"{DAY},{first},{300 + index}", f"{DAY},{second},{(300 + index) * ratio:.2f}"],
    )


def apply_settings(workspace, content, spec=DATED):
    """Return the settings of the error in `content`, and the squad that is read with them."""
    settings = workspace.get_issue(content, spec).parameters["settings"]
    return settings, workspace.read(
        content, spec + "".join(f"{key} = {format_value(value)}\n" for key, value in settings.items())
    )


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("testTypeName", "Hip squeeze", "Shoulder rotation"),
        ("Test", "Nordic", "ISO Prone"),
        ("Übung", "Kniebeuge", "Kreuzheben"),
        ("Setup", "ISO 30", "ISO 60"),
        ("Load", "20 kg", "40 kg"),
        ("Arm swing", "Yes", "No"),
        ("Position", "Supine", "Seated"),
        ("Tags", "Left", "Right"),
        ("Segment", "Drill 1", "Drill 2"),
        ("When", "Pre", "Post"),
        ("Condition", "A", "Loaded"),
    ],
)
def test_rows_that_differ_in_a_label_are_split(workspace, header, first, second):
    settings, squad = apply_settings(workspace, make_pairs(header, first, second))
    assert settings == {"split": header}
    assert squad.results.loc["Ana"].to_dict() == {f"Force ({first})": 300, f"Force ({second})": 315}


@pytest.mark.parametrize(
    ("header", "first", "second"),
    [
        ("Attempt", "first", "second"),
        ("Versuch", "A", "B"),
        ("Run", "1st", "2nd"),
        ("Label", "T1", "T2"),
        ("Test", "Test 1", "Test 2"),
        ("Segment", "Countermovement Jump:1", "Countermovement Jump:25"),
        ("Notes", "felt good", "tired"),
        ("Bemerkung", "gut", "müde"),
        ("Start", "10:15 AM", "10:17 AM"),
        ("Device", "Plate-A", "Plate-B"),
        ("Tester", "Kim", "Sam"),
        ("Test Type", "CMJ", "cmj"),
        ("Position", "Back", ""),
    ],
)
def test_labelled_trials_are_averaged(workspace, header, first, second):
    assert (
        get_results(workspace.read(make_pairs(header, first, second), DATED + "[metrics]\nForce = {}"), "Force")[0]
        == 307.5
    )


def test_row_ids_and_free_text_do_not_separate_trials(workspace):
    content = make_csv(
        "Date,Ref,Coach says,Force",
        lambda index: [f"{DAY},x{index}f{trial}q,text {index} {trial} here,{300 + trial}" for trial in (0, 2)],
    )
    assert set(get_results(workspace.read(content, DATED), "Force")) == {301}


def test_one_athlete_with_a_second_test_is_enough(workspace):
    content = make_csv("Date,Movement kind,Force", lambda index: [f"{DAY},Hip,{300 + index}"]) + f"Ana,{DAY},Knee,310\n"
    assert workspace.get_issue(content, DATED).code == "different_tests"


@pytest.mark.parametrize(
    ("test_header", "value_header"), [("metric_name", "display_value"), ("What", "Score"), ("Disziplin", "Wert")]
)
def test_long_table_is_resolved_by_long(workspace, test_header, value_header):
    content = make_csv(
        f"Date,{test_header},Unit,{value_header}",
        lambda index: [f"{DAY},20 m sprint,s,3.{index:02}", f"{DAY},Jump,cm,{40 + index}"],
    )
    settings, squad = apply_settings(workspace, content)
    assert settings == {"long": {"metric": test_header, "value": value_header}}
    assert squad.results.loc["Ben"].to_dict() == {"20 m sprint": 3.01, "Jump": 41}
    assert squad.metrics["Jump"].unit == "cm"


@pytest.mark.parametrize("total", ["Entire Session", "Gesamt"])
def test_session_beside_its_drills_is_resolved_by_where(workspace, total):
    parts = {total: 6000, "Warm up": 1000, "Games": 5000}
    content = make_csv(
        "Date,Drill,Distance", lambda index: [f"{DAY},{name},{value + index}" for name, value in parts.items()]
    )
    settings, squad = apply_settings(workspace, content)
    assert settings == {"where": {"Drill": total}}
    assert get_results(squad, "Distance")[0] == 6000


def test_split_names_every_independent_column(workspace):
    rows = [(test, side, mode) for test, mode in (("Hip", "Frame"), ("Knee", "Bar")) for side in ("Left", "Right")]
    content = make_csv(
        "Date,Test,Side,Mode,Force",
        lambda index: [f"{DAY},{','.join(row)},{300 + index + offset}" for offset, row in enumerate(rows)],
    )
    settings, squad = apply_settings(workspace, content)
    assert sorted(settings["split"]) == ["Side", "Test"]
    assert sorted(squad.results.loc["Ana"]) == [300, 301, 302, 303]


def test_undated_stages_are_resolved_by_periods(workspace):
    content = make_csv("Phase,Jump", lambda index: [f"Post,{42 + index}", f"Pre,{40 + index}"])
    settings, squad = apply_settings(workspace, content, "[data]\n")
    assert settings == {"date": "Phase", "periods": ["Pre", "Post"]}
    assert get_results(squad, "Jump")[0] == 42


def test_numeric_condition_that_explains_two_scales_is_split(workspace):
    content = make_csv("Date,Metres,Sprint", lambda index: [f"{DAY},10,1.{70 + index}", f"{DAY},30,4.{10 + index}"])
    issue = workspace.get_issue(content, DATED + "[metrics]\nSprint = {}")
    assert issue.parameters["settings"] == {"split": "Metres"}


def test_unlabelled_rows_on_two_scales_need_trials(workspace):
    content = make_csv("Date,Force", lambda index: [f"{DAY},{380 + index}", f"{DAY},{120 + index}"])
    assert workspace.get_issue(content, DATED).code == "different_scales"
    squad = workspace.read(content, DATED + 'trials = "best"\n[metrics]\nForce = { better = "higher" }')
    assert get_results(squad, "Force")[0] == 380 and "pooled_scales" in get_notes(squad)


def test_trials_does_not_pool_labelled_tests_on_two_scales(workspace):
    assert (
        workspace.get_issue(make_pairs("Test", "Hip", "Shoulder", 0.3), DATED + 'trials = "mean"').code
        == "different_tests"
    )


@pytest.mark.parametrize(
    ("labels", "is_error"),
    [
        (["Nordic", "Prone", "Nordic"], True),
        (["Pre-season", "Mid-season", "Pre-season"], False),
        (["Camp", "Cup", "Tour"], False),
    ],
)
def test_tests_that_alternate_between_dates_are_not_one_history(workspace, labels, is_error):
    content = make_csv(
        "Date,Test,Force",
        lambda index: [f"2026-0{month}-14,{label},{300 + index + month}" for month, label in enumerate(labels, 1)],
    )
    if is_error:
        assert workspace.get_issue(content, DATED).parameters["settings"] == {"split": "Test"}
    else:
        assert get_results(workspace.read(content, DATED), "Force")[0] == 303


def test_file_key_pools_a_column_of_two_tests(workspace):
    files = {
        f"{test}.csv": make_csv(
            "Date,Test Type,Mass", lambda index, test=test: [f"{DAY},{test},{70 + index + len(test)}"]
        )
        for test in ("CMJ", "IMTP")
    }
    assert get_results(workspace.read(files, DATED + '[metrics]\nMass = { file = "*" }'), "Mass")[0] == 73.5


@pytest.mark.parametrize(
    ("header", "kept", "excluded"),
    [
        ("Excluded", "", "TRUE"),
        ("Excluded", "FALSE", "TRUE"),
        ("isValid", "1", "0"),
        ("Valid trial", "Yes", "No"),
        ("Exclude from analysis", "", "bad landing"),
        ("Status", "OK", "Invalid"),
        ("Invalid?", "0", "1"),
    ],
)
def test_flagged_rows_are_left_out_and_counted(workspace, header, kept, excluded):
    content = (
        make_csv(f"Date,{header},Jump", lambda index: [f"{DAY},{kept},{40 + index}"]) + f"Ana,{DAY},{excluded},30\n"
    )
    squad = workspace.read(content, DATED)
    assert squad.results.loc["Ana"].to_dict() == {"Jump": 40}
    assert "1 row is marked as excluded" in get_notes(squad)["excluded_rows"]


def test_counts_and_words_in_results_are_not_flags(workspace):
    squad = workspace.read("Name,Invalid,Jump,Pull\nA,0,41,Invalid\nB,1,38,2\nC,2,47,3\n")
    assert get_results(squad, "Jump") == [41, 38, 47]


def test_tests_renamed_to_one_name_are_all_kept(workspace):
    spec = '[data]\nrename = { "Heat 1" = "Sprint", "Heat 2" = "Sprint" }\n'
    long = "Name,Event,Result\nA,Heat 1,11.1\nB,Heat 2,11.2\nC,Sprint,11.3\n"
    assert get_results(workspace.read(long, spec + 'long = { metric = "Event", value = "Result" }'), "Sprint") == [
        11.1,
        11.2,
        11.3,
    ]
    wide = "Name,Heat 1,Heat 2\nA,11.1,\nB,,11.2\nC,11.2,11.4\n"
    assert get_results(workspace.read(wide, spec + 'trials = "mean"'), "Sprint") == [11.1, 11.2, 11.3]


@given(st.integers(0, 10_000), st.integers(12, 60), st.integers(2, 6), st.floats(0.02, 1.0))
def test_noise_is_on_one_scale(seed, athlete_count, trial_count, noise):
    rng = np.random.default_rng(seed)
    visits = np.repeat(np.arange(athlete_count), trial_count)
    values = 50 * np.exp(rng.normal(0, 0.3, athlete_count)[visits] + rng.normal(0, noise, len(visits)))
    assert find_scale_gap(visits, values) is None
    assert find_mixed_scales(values) is None
