"""Stated units convert, and unstated scales are an error."""

import pytest
from ingest.workspace import get_notes, get_results, make_column_csv, make_csv

DATED = '[data]\ndate = "Date"\n'


def make_session(date, header, cells):
    return make_csv(f"Date,{header}", lambda index: [f"{date},{cells[index]}"], "ABC")


@pytest.mark.parametrize(
    ("header", "cells", "expected", "unit"),
    [
        ("Test", ["40 cm", "15 in", "16 inches", '17"'], [40, 38.1, 40.64, 43.18], "cm"),
        ("Test", ["80kg", "200 lbs", "75 KG", "81kg"], [80, 90.718474, 75, 81], "kg"),
        ("Test", ["9 m/s", "36 km/h", "8 m/s"], [9, 10, 8], "m/s"),
        ("Test [cm]", ["180", "1.75 m", "6'0\""], [180, 175, 182.88], "cm"),
        ("Test (lb)", ["200", "100 kg", "190"], [200, 220.462262185, 190], "lb"),
        ("Test [ft-in]", ["118'4\"", "96'7.5\"", "30.48 m"], [1420, 1159.5, 1200], "ft-in"),
        ("Test", ["1:25", "1:24:30", "1:31:10"], [5100, 5070, 5470], "s"),
        ("Test", ["07:38:00", "06:40.5", "7:01"], [458, 400.5, 421], "s"),
        ("Test", ["45:10", "1:30:20", "2:00", "1:10:05"], [2710, 5420, 120, 4205], "s"),
        ("Test (h:mm)", ["7:38", "8:00", "6:30"], [27480, 28800, 23400], "s"),
    ],
)
def test_cells_in_stated_units(workspace, header, cells, expected, unit):
    squad = workspace.read(make_column_csv(cells, header))
    assert (get_results(squad, header), squad.metrics[header].unit) == (expected, unit)


@pytest.mark.parametrize("cell", ["80 kg", "41"])
def test_cell_in_no_convertible_unit_is_an_error(workspace, cell):
    assert f'row 5, column "Test": "{cell}"' in workspace.get_error_message(
        make_column_csv(["40 cm", "15 in", "42 cm", cell])
    )


@pytest.mark.parametrize(
    ("headers", "suffixes", "spec"),
    [
        (("Jump", "Jump"), (" cm", " in"), ""),
        (("Jump [cm]", "Jump (in)"), ("", ""), ""),
        (("Jump [cm]", "Jump [in]"), ("", ""), '[metrics]\n"Jump [cm]" = {}'),
        (("Jump [cm]", "Vert [in]"), ("", ""), 'rename = { "Vert [in]" = "Jump [cm]" }'),
        (("Jump,Unit", "Jump,Unit"), (",cm", ",in"), ""),
        (("Test,Value,Units", "Test,Value,Units"), (",cm", ",inches"), 'long = { metric = "Test", value = "Value" }'),
    ],
)
def test_files_in_two_units_are_one_history(workspace, headers, suffixes, spec):
    prefix = "Jump," if "long" in spec else ""
    files = {
        f"{date}.csv": make_session(date, header, [f"{prefix}{value + index}{suffix}" for index in range(3)])
        for date, header, suffix, value in zip(("2026-01-13", "2026-03-13"), headers, suffixes, (40, 15), strict=True)
    }
    squad = workspace.read(files, DATED + spec)
    ((name, metric),) = squad.metrics.items()
    assert (list(squad.timeline.history[name].value[:2]), metric.unit) == ([40, 38.1], "cm")
    assert "were converted to “cm”" in get_notes(squad)["converted_units"]


def test_spec_unit_converts_the_header_unit(workspace):
    squad = workspace.read(
        make_column_csv([15, 16, 17], "Jump [in]"), '[metrics]\n"Jump [in]" = { unit = "cm", valid = [30, 60] }'
    )
    assert get_results(squad, "Jump [in]") == [38.1, 40.64, 43.18]


def test_divisor_is_converted(workspace):
    content = "Name,Power [W],Mass\nA,4000,80 kg\nB,4535.9237,200 lb\nC,3000,60 kg\n"
    squad = workspace.read(content, '[metrics]\nRelative = { column = "Power [W]", per = "Mass" }')
    assert (get_results(squad, "Relative"), squad.metrics["Relative"].unit) == ([50] * 3, "W/kg")
    assert squad.metrics["Relative"].inputs == ("Power [W]", "Mass")


@pytest.mark.parametrize(("unit", "expected"), [("h:mm", 27480), ("m:ss", 458)])
def test_times_that_may_be_hours_need_a_unit(workspace, unit, expected):
    content = make_column_csv(["7:38", "8:05", "6:50"], "Sleep")
    assert workspace.get_issue(content).code == "ambiguous_clock_times"
    assert get_results(workspace.read(content, f'[metrics]\nSleep = {{ unit = "{unit}" }}'), "Sleep")[0] == expected


@pytest.mark.parametrize(
    "cells",
    [
        [10.7, 7.9, 12.4, 9.1, 0.124, 0.089, 0.11],
        [182, 175, 190, 168, 1.81, 1.77, 1.93],
        [390, 412, 377, 401, 6.5, 7.1, 6.8],
    ],
)
def test_column_on_two_unstated_scales_is_an_error(workspace, cells):
    issue = workspace.get_issue(make_column_csv(cells))
    assert (issue.code, issue.parameters["rows"]) == ("mixed_scales", [6, 7, 8])
    assert get_results(workspace.read(make_column_csv(cells), "[metrics]\nTest = { valid = [0, 500] }")) == cells


def test_time_that_is_sixtyfold_off_is_an_error(workspace):
    content = make_column_csv(["6:40.5", "7:38:15", "7:01.0", "6:55.2"])
    assert 'row 3, column "Test": "7:38:15"' in workspace.get_error_message(content)


def test_wide_counts_are_on_one_scale(workspace):
    cells = [1, 2, 1, 2, 90, 88, 75, 90]
    assert get_results(workspace.read(make_column_csv(cells), "[metrics]\nTest = {}")) == cells
