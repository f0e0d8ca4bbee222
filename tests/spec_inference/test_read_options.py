"""The read options and groups that a draft holds."""

import numpy as np
import pandas as pd
import pytest
from ingest.workspace import ATHLETE_NAMES, get_results
from spec_inference.drafting import make_frame, make_results, to_csv

from reporter.spec_inference import draft_spec

FULL_NAMES = [f"{name} Moss" for name in ATHLETE_NAMES]


def test_vendor_export_gets_id_date_group_and_address(run_init):
    days = [make_frame("Jump Height [cm]", seed=day, Date=f"03/{day}/2026", Time="9:30 AM") for day in (2, 16)]
    frame = pd.concat(days).assign(Sex=["F", "M"] * 12, Position=["Back", "Back", "Prop"] * 8)
    draft = run_init(frame.assign(Email=[f"{name}@example.org" for name in frame.Name]))
    assert draft.spec["data"] == {"id": "Name", "date": ["Date", "Time"], "group": ["Sex", "Position"]}
    assert draft.spec["email"] == {"address": "Email"}


@pytest.mark.parametrize(
    ("counter", "name_header", "names"),
    [("ID", "Competitor", FULL_NAMES), ("id", "Zawodnik", FULL_NAMES), ("Row ID", "Who", ATHLETE_NAMES)],
)
def test_row_counter_is_not_the_id(run_init, counter, name_header, names):
    frame = make_frame("Jump", "Pull", id_header=name_header).assign(**{name_header: names})
    frame.insert(0, counter, range(1, 13))
    assert list(run_init(frame).squad.results.index) == names


@pytest.mark.parametrize(
    "positions",
    [
        [1, 2, 3, 4, 5, 6] * 2,
        ["1st", "2nd", "=3", "=3", "5th", "DNF"] * 2,
        ["Hip AD/AB - 60", "Hip AD/AB - 45"] * 6,
        ["Seated", "Supine", "Prone"] * 4,
    ],
)
def test_finishing_place_or_body_position_is_no_group(run_init, positions):
    draft = run_init(make_frame("Jump", "Pull", Position=positions))
    assert "group" not in draft.spec["data"] and "categories" not in draft.text
    assert list(draft.metrics) == ["Jump", "Pull"]


def test_health_labels_are_not_categories(run_init):
    draft = run_init(make_frame("Jump", Foot=["Left", "Right"] * 6, Concussion=["Yes", "No", "No"] * 4))
    assert draft.spec["supplementary"]["categories"] == ["Foot"]


def test_sides_are_split(run_init):
    draft = run_init(to_csv(make_frame("Hop", Limb="Left"), make_frame("Hop", seed=1, Limb="Right")))
    assert list(draft.squad.metrics) == ["Hop (Left)", "Hop (Right)"]


def test_kinds_of_test_are_split(run_init):
    frames = [make_frame("Force", seed=len(kind), Date="2026-03-02", testTypeName=kind) for kind in ("Hip", "Shoulder")]
    draft = run_init(to_csv(*frames))
    assert "CHECK" in draft.get_line("split")
    assert list(draft.squad.metrics) == ["Force (Hip)", "Force (Shoulder)"]


def test_session_is_kept_without_its_drills(run_init):
    drills = {"Entire Session": 150, "Warm up": 30, "Game": 80}
    frames = [make_frame("Distance", Date="2026-03-14", Drill=drill) for drill in drills]
    draft = run_init(to_csv(*(frame.assign(Distance=frame.Distance * drills[frame.Drill[0]]) for frame in frames)))
    assert draft.spec["data"]["where"] == {"Drill": "Entire Session"}


@pytest.mark.parametrize("headers", [("Metric", "Value", "Unit"), ("metric_name", "display_value", "display_unit")])
def test_long_file_gets_a_metric_for_each_test(run_init, headers):
    test_header, value_header, unit_header = headers
    tests = (("CMJ", "cm"), ("Sprint", "s"))
    frames = [
        make_frame(value_header, seed=len(unit), **{test_header: test, unit_header: unit}) for test, unit in tests
    ]
    metrics = run_init(to_csv(*frames)).metrics
    assert {name: (keys["better"], keys["unit"]) for name, keys in metrics.items()} == {
        "CMJ": ("higher", "cm"),
        "Sprint": ("lower", "s"),
    }


def test_period_labels_make_a_history(run_init):
    post, pre = make_frame("Jump", Phase="Post"), make_frame("Jump", seed=1, Phase="Pre")
    draft = run_init(to_csv(post, pre))
    assert draft.spec["data"]["periods"] == ["Pre", "Post"]
    assert get_results(draft.squad, "Jump") == list(post.Jump)


def test_numbered_weeks_make_a_history(run_init):
    weeks = [make_frame("Jump", seed=week, Week=week) for week in (10, 1, 2)]
    draft = run_init(to_csv(*weeks))
    assert draft.spec["data"]["periods"] == ["1", "2", "10"]
    assert get_results(draft.squad, "Jump") == list(weeks[0].Jump)


def test_names_under_any_header_are_shown_for_codes(run_init):
    frame = make_frame("Jump", id_header="ID", Zawodnik=FULL_NAMES).assign(ID=range(100, 220, 10))
    assert run_init(frame).squad.names["100"] == "Ana Moss"


def test_code_page_is_drafted(run_init):
    frame = make_frame("Jump").replace({"Ana": "Łukasz Wałęsa", "Ben": "Paweł Żółć", "Cleo": "Jiří Dvořák"})
    draft = run_init(to_csv(frame).encode("cp1250"))
    assert "CHECK" in draft.get_line("encoding") and "Łukasz Wałęsa" in draft.squad.results.index


@pytest.mark.parametrize(
    ("data", "key", "expected"),
    [
        (to_csv(*(make_frame("Jump", Date=day) for day in ("11/02/2026", "01/03/2026"))), "date_order", "day-first"),
        (to_csv(make_frame("Jump", Force=[f"1,{index % 10}20" for index in range(12)])), "decimal", "."),
        (to_csv(make_frame("Jump"), make_frame("Jump", seed=1)), "trials", "mean"),
        (to_csv(make_frame("Jump")) + "Max,4o.1\n", "unreadable", "skip"),
    ],
    ids=["date_order", "decimal", "trials", "unreadable"],
)
def test_guess_is_marked_and_reported(run_init, data, key, expected):
    draft = run_init(data)
    assert f'{key} = "{expected}"  # CHECK' in draft.text
    assert key in draft.advice


def test_single_date_gets_no_order(run_init):
    assert "date_order" not in run_init(make_frame("Jump", Date="01/12/2025")).text


@pytest.mark.parametrize(("other_date", "expected_gap"), [("2025-01-12", 0), ("2025-01-14", 2), ("2025-12-03", 2)])
def test_ambiguous_date_follows_other_files(run_init, other_date, expected_gap):
    files = {
        "jump.csv": to_csv(make_frame("Jump", Date="01/12/2025")),
        "pull.csv": to_csv(make_frame("Pull", "Grip", "Squat", seed=1, Date=other_date)),
    }
    timeline = run_init(files).squad.timeline
    assert not timeline.calendar.as_typed
    assert timeline.history["Pull"].day[0] - timeline.history["Jump"].day[0] == expected_gap


def test_dates_of_birth_and_of_personal_bests_make_no_history(run_init):
    dates = [f"{year}-03-14" for year in range(2010, 2022)]
    squad = run_init(make_frame("Jump", Date=dates, **{"Date of birth": dates})).squad
    assert squad.timeline is None and len(squad.results) == 12


def test_two_tests_and_a_roster(run_init):
    pulls = make_frame("Peak Force", "RFD", "Impulse", seed=3, id_header="Player", Date="2026-01-09")
    files = {
        "squad.csv": to_csv(make_frame(Position=["Back", "Prop"] * 6, Date="2020-01-01").head(11)),
        "jump-1.csv": to_csv(make_frame("Peak Force", "Height", "Depth", seed=1, Date="2026-01-05")),
        "jump-2.csv": to_csv(make_frame("Peak Force", "Height", "Depth", seed=2, Date="2026-01-12")),
        "pull.csv": to_csv(pulls),
    }
    draft = run_init(files)
    assert draft.spec["files"] == {"pull.csv": {"id": "Player"}, "squad.csv": {"date": [], "roster": True}}
    assert draft.metrics["Peak Force (jump)"]["file"] == "jump-*.csv"
    assert get_results(draft.squad, "Peak Force (pull)") == list(pulls["Peak Force"][:11])
    assert list(draft.squad.groups) == ["Position"]
    assert "not on the roster: 1" in draft.advice


def test_files_are_joined_on_their_shared_column(run_init):
    codes = [f"{index:03}" for index in range(12)]
    pulls = make_frame("Pull", seed=1, ID=codes).drop(columns="Name")
    squad = run_init({"a.csv": to_csv(make_frame("Jump", ID=codes)), "b.csv": to_csv(pulls)}).squad
    assert squad.results.shape == (12, 2) and squad.names["000"] == "Ana"


def test_namesakes_are_identified_by_code(run_init):
    frame = make_frame("Jump", ID=[f"P{index}" for index in range(12)]).replace("Ben", "Ana")
    assert list(run_init(frame).squad.names).count("Ana") == 2


def test_sheets_of_different_layouts_are_all_read(run_init, workspace):
    frames = {"Jumps": make_frame("CMJ", "Squat jump"), "Gym": make_frame("Squat", "Bench", seed=1)}
    sheets = {name: [list(frame), *frame.to_numpy().tolist()] for name, frame in frames.items()}
    assert list(run_init(workspace.save_workbook(sheets)).metrics) == ["CMJ", "Squat jump", "Squat", "Bench"]


@pytest.mark.parametrize("layout", ["sheets", "columns"])
def test_dates_outside_a_column_make_a_history(run_init, workspace, layout):
    dates, values = ["2026-01-12", "2026-02-16", "2026-03-16"], np.random.default_rng(0).normal(40, 3, (3, 12)).round(1)
    sheets = {
        date: [["Name", "CMJ"], *zip(ATHLETE_NAMES, row, strict=True)] for date, row in zip(dates, values, strict=True)
    }
    if layout == "columns":
        sheets = {"CMJ": [["Name", *dates], *zip(ATHLETE_NAMES, *values, strict=True)]}
    squad = run_init(workspace.save_workbook(sheets)).squad
    assert get_results(squad, "CMJ") == list(values[-1]) and len(squad.timeline.history["CMJ"].day) == 36


def test_any_header_stays_valid_toml(run_init):
    headers = ['Say "hi"', "back\\slash", "a.b = [c]", "# one", "two\nlines", "star*", "跳躍 🏃", "{{ x }}", "'"]
    pulls = make_frame("Pull", id_header="Player", seed=1)
    squad = run_init({'odd "name" [1].csv': to_csv(make_frame(*headers)), "b.csv": to_csv(pulls)}).squad
    assert list(squad.metrics) == [header.replace("\n", " ") for header in headers] + ["Pull"]


def test_draft_that_cannot_build_reports_the_error(workspace):
    advice = draft_spec(workspace.save("Name,Jump\nA,1\nB,2\n")).advice
    assert "at least three athletes" in "\n".join(advice)


@pytest.mark.parametrize("code_header", ["Pupil ID", "Student No."])
def test_a_school_is_drafted_by_code_year_and_language(run_init, code_header):
    index = np.arange(48)
    frame = make_results({"Height (cm)": 160, "Standing long jump (cm)": 170}, athlete_count=48).assign(
        **{code_header: [f"00{100 + 3 * number}" for number in index]},
        Name=np.resize(ATHLETE_NAMES, 48),
        Sex=np.array(["F", "M"])[index % 2],
        Year=7 + index // 24,
        Class=np.array(["7A", "7B", "8A", "8B"])[index // 12],
        Language=np.array(["English", "Español", "en"])[index % 3],
    )
    draft = run_init(frame)
    assert draft.spec["data"] == {"id": code_header, "name": "Name", "group": ["Sex", "Year"]}
    assert "CHECK" in draft.get_line("group") and draft.get_line("split_by").startswith('# split_by = "Class"')
    assert draft.spec["profiles"] == {"language": "Language"} and "still need better" not in draft.advice
    assert len(draft.squad.results) == 48 and draft.squad.results.index[0] == "00100"


def test_calendar_years_and_unavailable_languages_are_not_drafted(run_init):
    draft = run_init(make_frame("Jump", "Throw", Year=[2025, 2026] * 6, Language=["English", "Klingon"] * 6))
    assert "group" not in draft.spec["data"] and draft.get_line("language").startswith("#")
