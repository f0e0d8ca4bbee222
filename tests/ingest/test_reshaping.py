"""Repeated headers, dates across the columns, periods and recoded labels."""

import datetime as dt

import pytest
from ingest.workspace import get_notes, get_results, make_csv

FIRST_BLOCK = "Name,Jump,Squat\nA,41.5,100.5\nB,38.5,DNF\n"
EXPECTED = {"Jump": [41.5, 38.5, 47.5, 44.5], "Squat": [100.5, None, 140.5, 150.5]}


def get_history(squad, metric):
    history = squad.timeline.history[metric]
    return list(history.value[history.get_athlete_slice(0)])


@pytest.mark.parametrize(
    "blocks",
    [
        "\nName,Squat,Jump\nC,140.5,47.5\nD,150.5,44.5\n",
        "SQUAT,NAME,JUMP\n140.5,C,47.5\n150.5,D,44.5\n",
        "\nForwards\nPlayer,Squat,Jump\nC,140.5,47.5\nD,150.5,44.5\n",
        "Name,Squat,Jump\nC,140.5,47.5\nName,Jump,Squat\nName,Squat,Jump\nD,150.5,44.5\n",
        "Name,Mass,Squat,Jump\nC,80,140.5,47.5\nD,90,150.5,44.5\n",
        "Name,Squat\nC,140.5\nD,150.5\n\nName,Jump\nC,47.5\nD,44.5\n",
    ],
)
@pytest.mark.parametrize("spec", ["", '[data]\nid = "Name"\n[metrics]\nJump = {}\nSquat = {}'])
@pytest.mark.parametrize("is_workbook", [False, True])
def test_each_block_is_read_by_its_own_header(workspace, blocks, spec, is_workbook):
    content = FIRST_BLOCK + blocks
    rows = [[float(cell) if cell[:1].isdigit() else cell for cell in line.split(",")] for line in content.splitlines()]
    squad = workspace.read(workspace.save_workbook({"Data": rows}) if is_workbook else content, spec)
    assert {name: get_results(squad, name) for name in EXPECTED} == EXPECTED
    assert "“DNF” (1)" in get_notes(squad)["missing_words"] and not squad.unranked_names


def test_first_block_is_kept_when_a_later_one_has_more_metrics(workspace):
    squad = workspace.read(
        FIRST_BLOCK + "\nName,Mass,Squat,Jump\nC,80,140.5,47.5\n", "[metrics]\nJump = {}\nSquat = {}\nMass = {}"
    )
    assert get_results(squad, "Mass") == [None, None, 80]


@pytest.mark.parametrize(
    "dates",
    [
        ("2026-03-13", "2026-01-13"),
        ("13/03/2026", "13/01/2026"),
        ("13 Mar 26", "13 Jan 26"),
        ("Mar 2026", "Jan 2026"),
        ("2026", "2025"),
    ],
)
@pytest.mark.parametrize(
    ("spec", "metric"), [("", "jump"), ("[metrics]\nCMJ = {}", "CMJ"), ('[data]\ndate = "Date"', "jump")]
)
def test_dates_across_the_columns_are_one_history(workspace, dates, spec, metric):
    content = (
        make_csv(f"Team,{dates[0]},{dates[1]}", lambda index: [f"Red,{43 + index}.5,{40 + index}.5"])
        + "Average,,49,46\n"
    )
    squad = workspace.read({"jump.csv": content}, spec)
    assert list(squad.metrics) == [metric] and get_history(squad, metric) == [40.5, 43.5] and len(squad.results) == 12


@pytest.mark.parametrize(
    "header",
    [
        "Name,Height,Jump 2026-01-13,Jump 2026-03-13,Sprint (2026-01-13),Sprint (2026-03-13)",
        "Name,Height,Jump,,Sprint,\n,,2026-01-13,2026-03-13,2026-01-13,2026-03-13",
    ],
)
def test_several_tests_with_dates_across_the_columns(workspace, header):
    squad = workspace.read(
        header
        + "\n"
        + "".join(f"{name},{180 + index},40,4{index + 1},4.2,4.{index}\n" for index, name in enumerate("ABC"))
    )
    assert {name: get_history(squad, name) for name in squad.metrics} == {
        "Height": [180],
        "Jump": [40, 41],
        "Sprint": [4.2, 4],
    }


def test_sheets_name_their_tests_with_dates_across_the_columns(workspace):
    header = ["Name", dt.date(2026, 1, 13), dt.datetime(2026, 3, 13)]
    sheets = {
        test: [header, *([name, value + index, value + index + 1] for index, name in enumerate("ABC"))]
        for test, value in (("Jump", 40), ("Squat", 100))
    }
    path = workspace.save_workbook(sheets)
    assert workspace.read(path).results.loc["A"].to_dict() == {"Jump": 41, "Squat": 101}
    assert workspace.read(path, "[metrics]\nSquat = {}").results.loc["A"].to_dict() == {"Squat": 101}


def test_dated_headers_that_the_spec_names_stay_metrics(workspace):
    content = make_csv("2026-01-13,2026-03-13", lambda index: [f"{40 + index},{43 + index}"])
    assert workspace.read(content, '[metrics]\n"2026-01-13" = {}\n"2026-03-13" = {}').results.shape == (12, 2)


@pytest.mark.parametrize(
    "labels",
    [("Pre", "Mid", "Post"), ("Week 2", "Week 9", "Week 10"), ("1", "2", "3"), ("2023/24", "2024/25", "2025/26")],
)
def test_periods_order_a_history(workspace, labels):
    content = make_csv("Period,Jump", lambda index: [f"{labels[rank]},{40 + index + rank}" for rank in (2, 0, 1)])
    assert workspace.get_issue(content, '[data]\ndate = "Period"').parameters["settings"] == {"periods": list(labels)}
    spec = f'[data]\ndate = "Period"\nperiods = {list(labels)}'
    assert get_history(workspace.read(content, spec), "Jump") == [40, 41, 42]
    assert 'row 38, column "Period": "Later" is not in [data] periods' in workspace.get_error_message(
        content + "Ana,Later,44\n", spec
    )


def test_periods_across_the_columns(workspace):
    content = make_csv("Jump_post,Jump_pre", lambda index: [f"{43 + index},{40 + index}"])
    assert get_history(workspace.read(content, '[data]\nperiods = ["Pre", "Post"]'), "Jump") == [40, 43]


def test_recode_applies_before_group_and_where(workspace):
    content = "Name,Position,Jump\nA,OL,1\nB,dl,2\nC,QB,3\nD,Line,4\n"
    spec = '[data]\ngroup = "Position"\nrecode = { Position = { Line = ["OL", "DL"] } }\n'
    assert list(workspace.read(content, spec).groups.Position) == ["Line", "Line", "QB", "Line"]
    assert get_results(workspace.read(content, spec + 'where = { Position = "Line" }'), "Jump") == [1, 2, 4]
    assert 'No file has a column "Pos" for recode' in workspace.get_error_message(
        content, '[data]\nrecode = { Pos = { A = "B" } }'
    )
