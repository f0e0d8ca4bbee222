"""Sheets, merged cells, formats and formulas."""

import datetime as dt
import tracemalloc

import pytest
import xlsxwriter
import xlwt
from ingest.workspace import get_notes, get_results
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P

METRICS = "[metrics]\nJump = {}\nSprint = {}\n"
DATED = '[data]\ndate = "Date"\n'


def make_rows(offset=0, names="ABCD", date=None):
    dates = [date] if date else []
    rows = [[name, 40 + index + offset, 4.1 + index / 10, *dates] for index, name in enumerate(names)]
    return [["Name", "Jump", "Sprint", *["Date"] * len(dates)], *rows]


def make_merge_edit(*ranges):
    return lambda sheet: [sheet.merge_cells(cell_range) for cell_range in ranges]


def set_formats(column, formats):
    def merge_ranges(sheet):
        for row, number_format in enumerate(formats, 2):
            sheet[f"{column}{row}"].number_format = number_format

    return merge_ranges


@pytest.mark.parametrize("spec", ["", METRICS, '[data]\nsheet = "*"', '[data]\nsheet = ["Outfield", "keepers"]'])
def test_sheets_of_one_layout_stack_and_the_others_are_named(workspace, spec):
    sheets = {"Read me": [["Hello"]], "Outfield": make_rows(), "Empty": [], "Keepers": [["Title"], *make_rows(10, "E")]}
    squad = workspace.read(workspace.save_workbook(sheets), spec)
    assert get_results(squad, "Jump") == [40, 41, 42, 43, 50]
    assert "“Read me”" in get_notes(squad)["unread_sheets"]


def test_sheets_with_some_of_the_metrics_or_attributes_are_read(workspace):
    sheets = {
        "Squad": [["Name", "Position"], *([name, "Back"] for name in "ABCD")],
        "Jumps": [row[:2] for row in make_rows()],
        "Sprints": [row[::2] for row in make_rows()],
        "Sleep": [["Name", "Hours"], ["A", 7]],
    }
    squad = workspace.read(workspace.save_workbook(sheets), '[data]\ngroup = "Position"\n' + METRICS)
    assert [*squad.results.loc["A"], squad.groups.Position["A"]] == [40, 4.1, "Back"]
    assert get_notes(squad)["unread_sheets"] == "In data.xlsx, this sheet was not read: “Sleep”."


def test_undated_summary_and_hidden_sheets_are_not_read(workspace):
    def hide_sheet(sheet):
        sheet.sheet_state = "hidden"

    sheets = {"Old": make_rows(5, date="2026-05-14"), "Best": make_rows(9), "Data": make_rows(date="2026-03-14")}
    squad = workspace.read(workspace.save_workbook(sheets, edit=hide_sheet), DATED + METRICS)
    assert get_results(squad, "Jump")[0] == 40 and "“Old” and “Best”" in get_notes(squad)["unread_sheets"]


@pytest.mark.parametrize("spec", ["", METRICS, DATED + METRICS])
@pytest.mark.parametrize(
    "names",
    [
        ("2026-03-16", "2026-01-12"),
        ("16.03.2026", "12.01.2026"),
        ("Test 16 Mar 2026", "Test 12 Jan 2026"),
        ("March 2026", "Jan 2026"),
        ("2026", "2025"),
    ],
)
def test_sheet_named_by_a_date_dates_its_rows(workspace, names, spec):
    squad = workspace.read(workspace.save_workbook({names[0]: make_rows(3), names[1]: make_rows()}), spec)
    assert list(squad.timeline.history["Jump"].value[:2]) == [40, 43]


def test_sheet_name_does_not_replace_a_date_column(workspace):
    path = workspace.save_workbook({"March 2026": make_rows(date="2026-03-02") + make_rows(3, date="2026-03-30")[1:]})
    assert workspace.get_issue(path).code == "repeated_ids"
    assert get_results(workspace.read(path, DATED), "Jump")[0] == 43


def test_sheet_with_another_id_header_is_an_error(workspace):
    path = workspace.save_workbook({"A": make_rows(), "B": [["Player", "Jump", "Sprint"], ["E", 50, 4.5]]})
    assert 'data.xlsx (B) has no column "Name"' in workspace.get_error_message(path, '[data]\nid = "Name"\n' + METRICS)


def test_sheets_named_by_periods(workspace):
    path = workspace.save_workbook({"Jan": make_rows(), "Mar": make_rows(3)})
    assert workspace.get_issue(path).parameters["settings"] == {"periods": ["Jan", "Mar"]}
    timeline = workspace.read(path, '[data]\nperiods = ["Jan", "Mar"]').timeline
    assert timeline.latest.Jump["A"] == 43 and timeline.calendar.as_typed[timeline.calendar.until] == "Mar"


@pytest.mark.parametrize("date", [None, "2026-03-14"])
def test_sheets_of_different_tests_are_split_by_sheet(workspace, date):
    path, spec = (
        workspace.save_workbook({"CMJ": make_rows(3, date=date), "SJ": make_rows(date=date)}),
        DATED if date else "[data]\n",
    )
    assert workspace.get_issue(path, spec).parameters["settings"] == {"split": "Sheet"}
    assert get_results(workspace.read(path, spec + 'split = "Sheet"'), "Jump (CMJ)")[0] == 43


def test_sheet_can_be_a_group(workspace):
    path = workspace.save_workbook({"Backs": make_rows(), "Forwards": make_rows(1, "EF")})
    assert list(workspace.read(path, '[data]\ngroup = "Sheet"').groups.Sheet) == ["Backs"] * 4 + ["Forwards"] * 2


def test_merged_cells_fill_their_range_but_titles_do_not(workspace):
    rows = [
        ["Testing"],
        ["Position", "Name", None, "Jump"],
        ["Backs", "A", None, 40],
        [None, None, None, 42],
        [None, "B", None, 38],
        ["Second half"],
        ["Props", "C", None, 30],
    ]
    path = workspace.save_workbook({"Data": rows}, edit=make_merge_edit("A1:D1", "B2:C2", "A3:A5", "B3:C4", "A6:D6"))
    squad = workspace.read(path, '[data]\ngroup = "Position"\ntrials = "mean"')
    assert squad.results.Jump.to_dict() == {"A": 41, "B": 38, "C": 30}
    assert list(squad.groups.Position) == ["Backs", "Backs", "Props"] and not squad.notes


@pytest.mark.parametrize(
    "subheadings", [["Trial 1", "Trial 2", "10 m", "30 m"], [1, 2, 1, 2], ["Left", "Right", "Left", "Right"]]
)
@pytest.mark.parametrize("is_workbook", [True, False])
def test_merged_headings_name_their_columns(workspace, subheadings, is_workbook):
    rows = [
        ["Name", "Jump", "", "Sprint", ""],
        ["", *subheadings],
        *([name, 40 + index, 50 + index, 1.7 + index, 4.1 + index] for index, name in enumerate("ABC")),
    ]
    csv = "".join(",".join(map(str, row)) + "\n" for row in rows)
    squad = workspace.read(
        workspace.save_workbook({"Data": rows}, edit=make_merge_edit("A1:A2", "B1:C1", "D1:E1")) if is_workbook else csv
    )
    names = [
        f"{test} {subheading}" for test, subheading in zip(["Jump"] * 2 + ["Sprint"] * 2, subheadings, strict=True)
    ]
    assert squad.results.loc["A"].to_dict() == dict(zip(names, [40, 50, 1.7, 4.1], strict=True))


def test_spec_may_name_a_subheading_alone(workspace):
    content = "Name,Sprint,\n,10 m,30 m\nA,1.7,4.1\nB,1.8,4.2\nC,1.9,4.3\n"
    assert get_results(workspace.read(content, '[metrics]\n"10 m" = {}'), "10 m") == [1.7, 1.8, 1.9]


def test_hidden_rows_are_read_and_counted(workspace):
    squad = workspace.read(
        workspace.save_workbook({"Data": make_rows()}, edit=lambda sheet: sheet.row_dimensions.group(3, 4, hidden=True))
    )
    assert len(squad.results) == 4 and "2 rows are hidden" in get_notes(squad)["hidden_rows"]


def test_table_away_from_the_corner_keeps_its_formats_and_row_numbers(workspace):
    rows = [*[[]] * 70, *([None, None, *row] for row in (["Name", "Test"], ["A", 0.5], ["B", 0.25], ["C", 0.75]))]
    path = workspace.save_workbook({"Data": rows}, edit=set_formats("D", ["0%"] * 73))
    assert get_results(workspace.read(path)) == [50, 25, 75]
    assert "row 74" in workspace.get_error_message(path, "[metrics]\nTest = { valid = [0, 60] }")


def test_uncached_formulas_are_an_error_only_in_used_columns(workspace):
    rows = [[*row, "Total" if index == 0 else "=B2+C2"] for index, row in enumerate(make_rows())]
    path = workspace.save_workbook({"Data": rows})
    assert len(workspace.read(path, METRICS).results) == 4
    assert workspace.get_issue(path).parameters["rows"] == [2, 3, 4, 5]


@pytest.mark.parametrize(("formula", "is_uncached"), [("B2+C2", True), ('IF(B2>99;B2;"")', False)])
def test_xls_formulas_that_were_never_calculated(workspace, formula, is_uncached):
    book = xlwt.Workbook()
    book.add_sheet("Empty")
    sheet = book.add_sheet("Data")
    for row, cells in enumerate(make_rows()):
        for column, cell in enumerate([*cells, xlwt.Formula(formula) if row else "Total"]):
            sheet.write(row, column, cell)
    book.save(path := workspace.directory / "data.xls")
    assert len(workspace.read(path, METRICS).results) == 4
    if is_uncached:
        assert workspace.get_issue(path).parameters == {"file": "data.xls", "column": "Total", "rows": [2, 3, 4, 5]}
    else:
        assert list(workspace.read(path).metrics) == ["Jump", "Sprint"]


def test_ods_formulas_without_a_stored_value(workspace):
    # LibreOffice stores an empty result as an empty paragraph.
    (empty_result := TableCell(formula='of:=""')).addElement(P())
    totals = [
        TableCell(valuetype="string", stringvalue="Total"),
        TableCell(formula="of:=[.B2]", valuetype="float", value=40),
        TableCell(formula="of:=[.B3]"),
        empty_result,
        TableCell(formula="of:=[.B5]", valuetype="float"),
    ]
    table = Table(name="Data")
    for cells, total in zip(make_rows(), totals, strict=True):
        table.addElement(row := TableRow())
        for cell in cells:
            row.addElement(TableCell(valuetype="string", stringvalue=str(cell)))
        row.addElement(total)
    (document := OpenDocumentSpreadsheet()).spreadsheet.addElement(table)
    document.save(path := workspace.directory / "data.ods")
    assert workspace.get_issue(path).parameters == {"file": "data.ods", "column": "Total", "rows": [3, 5]}


@pytest.mark.parametrize("stored_value", [0, 45])
def test_formula_with_a_stored_value(workspace, stored_value):
    with xlsxwriter.Workbook(path := workspace.directory / "data.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate(make_rows()):
            sheet.write_row(index, 0, row)
        sheet.write_formula("B2", "=40+5", value=stored_value)
    if stored_value:
        assert get_results(workspace.read(path), "Jump")[0] == 45
    else:
        assert workspace.get_issue(path).code == "uncached_formulas"


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ([(0.107, "0.0%"), ("7.9%", "General"), (0.12345, "0%"), (11, "General")], [10.7, 7.9, 12.345, 11]),
        ([(0.07, "0%"), (0.29, "#,##0.00%;[Red]-0%"), (1.1, "0.00%")], [7, 29, 110]),
        ([(10.7, '0.0"%"'), (7.9, r"0.0\%"), (12, "0")], [10.7, 7.9, 12]),
        (
            [(dt.time(7, 38), "h:mm"), (dt.timedelta(seconds=400.5), "mm:ss.0"), (dt.time(6, 5), "hh:mm")],
            [458, 400.5, 365],
        ),
        ([(dt.time(7, 38), "h:mm"), (dt.time(6, 40), "h:mm"), (dt.time(7, 0), "h:mm")], [458, 400, 420]),
        (
            [(dt.time(23, 10), "h:mm"), (dt.timedelta(hours=27.5), "[h]:mm:ss"), (dt.time(21, 0), "h:mm")],
            [1390, 1650, 1260],
        ),
        ([(dt.time(7, 38), "mm:ss"), (dt.time(0, 6, 40), "mm:ss"), (dt.time(0, 7), "mm:ss")], [458, 400, 420]),
        ([(dt.time(1, 25), "h:mm"), (dt.time(1, 24, 30), "h:mm:ss"), (dt.time(1, 30), "h:mm:ss")], [5100, 5070, 5400]),
    ],
)
@pytest.mark.parametrize("suffix", ["xlsx", "xls"])
def test_cell_is_read_as_it_shows(workspace, cells, expected, suffix):
    rows = [["Name", "Test"], *([name, value] for name, (value, _) in zip("ABCD", cells, strict=False))]
    path = workspace.save_workbook({"Data": rows}, edit=set_formats("B", [code for _, code in cells]))
    if suffix == "xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for index, ((name, value), code) in enumerate(
            zip(rows, ["General", *(code for _, code in cells)], strict=True)
        ):
            sheet.write(index, 0, name)
            number = value / dt.timedelta(days=1) if isinstance(value, dt.timedelta) else value
            sheet.write(index, 1, number, xlwt.easyxf(num_format_str=code))
        book.save(path := workspace.directory / "data.xls")
    assert get_results(workspace.read(path)) == expected


def test_ods_formats_merges_and_hidden_rows(workspace):
    def make_cell(text, **attributes):
        cell = TableCell(**({"valuetype": "string"} | attributes))
        cell.addElement(P(text=text))
        return cell

    table = Table(name="Data")
    rows = [[make_cell(text) for text in ("Team", "Name", "Fat", "Run")]]
    for index, name in enumerate("ABC"):
        team = CoveredTableCell() if index else make_cell("Backs", numberrowsspanned=3)
        fat = make_cell(f"1{index}%", valuetype="percentage", value=f"0.1{index}")
        rows.append(
            [team, make_cell(name), fat, make_cell(f"07:3{index}", valuetype="time", timevalue=f"PT07H3{index}M00S")]
        )
    for index, cells in enumerate(rows):
        table.addElement(row := TableRow(visibility="collapse" if index == 2 else "visible"))
        for cell in cells:
            row.addElement(cell)
    (document := OpenDocumentSpreadsheet()).spreadsheet.addElement(table)
    document.save(path := workspace.directory / "data.ods")
    squad = workspace.read(path, '[data]\ngroup = "Team"')
    assert [*squad.results.loc["C"], squad.groups.Team["C"]] == [12, 452, "Backs"]
    assert "1 row is hidden" in get_notes(squad)["hidden_rows"]


@pytest.mark.parametrize("cell", ["A1048576", "Z1048576", "XFD1048576", "XFD5"])
def test_stray_space_costs_no_memory(workspace, cell):
    path = workspace.save_workbook({"Data": make_rows()}, edit=lambda sheet: sheet.__setitem__(cell, " "))
    workspace.read(workspace.save_workbook({"Data": make_rows()}, "imports.xlsx"))
    tracemalloc.start()
    squad = workspace.read(path)
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert len(squad.results) == 4 and peak_bytes < 5_000_000


def test_half_converted_dates_need_date_order(workspace):
    rows = [*make_rows(date=dt.date(2026, 12, 1)), *make_rows(3, date="16/03/2026")[1:]]
    for path in (
        workspace.save_workbook({"Data": rows}),
        workspace.save_workbook({"A": rows[:5], "B": [rows[0], *rows[5:]]}, "two.xlsx"),
    ):
        assert workspace.get_issue(path, DATED).parameters["settings"] == {"date_order": "day-first"}
        squad = workspace.read(path, DATED + 'date_order = "day-first"')
        assert list(squad.timeline.history["Jump"].value[:2]) == [40, 43] and "swapped_dates" in get_notes(squad)


def test_stored_dates_that_cannot_be_swapped_may_stand_beside_text(workspace):
    rows = [*make_rows(date=dt.date(2026, 1, 13)), *make_rows(3, date="16/03/2026")[1:]]
    assert get_results(workspace.read(workspace.save_workbook({"Data": rows}), DATED), "Jump")[0] == 43
