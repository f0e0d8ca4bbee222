"""One small table, in every format and however it was saved."""

import datetime as dt
import sys

import pandas as pd
import pytest
import xlwt
from ingest.workspace import get_notes, get_results

HEADER = ["Name", "Sprint", "Jump"]
ROWS = [["Muñoz", 4.21, 41], ["Zoë", 4.35, 38], ["O'Neil", 4.02, 47]]
EXPECTED = {name: {"Sprint": sprint, "Jump": jump} for name, sprint, jump in ROWS}
FRAME = pd.DataFrame(ROWS, columns=HEADER)
CSV = FRAME.to_csv(index=False, lineterminator="\n")
SPEC = '[data]\nid = "Name"\n[metrics]\nSprint = {}\nJump = {}'
with_and_without_spec = pytest.mark.parametrize("spec", ["", SPEC], ids=["no spec", "spec"])


def get_result_table(squad):
    return squad.results.to_dict("index")


@with_and_without_spec
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_separators_and_encodings(workspace, separator, encoding, spec):
    assert get_result_table(workspace.read(CSV.replace(",", separator).encode(encoding), spec)) == EXPECTED


def test_another_code_page_is_named_in_the_spec(workspace):
    content = CSV.replace("Muñoz", "Łukasz").encode("cp1250")
    assert workspace.read(content, '[data]\nencoding = "cp1250"').results.index[0] == "Łukasz"
    assert "encoding" in workspace.get_error_message(content, '[data]\nencoding = "utf-8"')


CONTENT = {
    "title": "Pre-season testing\n\n" + CSV,
    "padded title": "Pre-season testing,,\nExported by:,Sam,\n,,\n" + CSV,
    "title with commas": "Testing, March, indoors\n\n" + CSV.replace(",", ";"),
    "band": ",Speed,Power\n" + CSV,
    "full band": "Athlete,Tests,Tests\n" + CSV,
    "headings merged over two rows": CSV.replace("Sprint,Jump", "Tests,\n,Sprint,Jump"),
    "targets above": "Target,4.0,50\n" + CSV,
    "separator hint": "sep=;\n" + CSV.replace(",", ";"),
    "empty rows": CSV.replace("\n", "\n,,\n\n"),
    "empty columns": "".join(f",{line.replace(',', ',,')}\n" for line in CSV.splitlines()),
    "trailing separators": CSV.replace("\n", ",,\n"),
    "trailing separators on rows only": CSV.replace("\n", ",\n").replace("Jump,", "Jump"),
    "spaces": CSV.replace(",", " , "),
    "windows line ends": CSV.replace("\n", "\r\n"),
    "old mac line ends": CSV.replace("\n", "\r"),
    "old mac line ends under a title": ("Testing\n\n" + CSV).replace("\n", "\r"),
    "title over two lines": '"Testing,\nMarch", "6\'5"" club"\n' + CSV,
    "repeated header": CSV.replace("Zoë", "Name,Sprint,Jump\nZoë"),
    "remark below": CSV + "\n* hand-timed\nExported 2026-09-01\n",
    "stray null": CSV.replace("Zoë", "Zoë\0"),
    "row numbers": FRAME.to_csv(),
    "row of units": CSV.replace("Jump\n", "Jump\n,s,cm\n"),
    "section headings": CSV.replace("Muñoz", "Forwards,,\nMuñoz").replace("O'Neil", "Backs,,\nO'Neil"),
}


@with_and_without_spec
@pytest.mark.parametrize("variant", CONTENT)
def test_layout_variants(workspace, variant, spec):
    assert get_result_table(workspace.read(CONTENT[variant], spec)) == EXPECTED


def test_headers_match_whatever_their_case_and_outer_spaces(workspace):
    assert get_result_table(workspace.read(CSV.replace("Name,Sprint,Jump", " NAME,sprint ,JUMP"), SPEC)) == EXPECTED


@pytest.mark.parametrize(
    "footer",
    [
        "Average,4.19,42",
        "TOTAL,12.58,126",
        "Team average,4.2,42",
        "Mean ± SD,4.2 ± 0.2,42 ± 5",
        ",4.19,42",
        "Max,4.35,47",
        "Forwards average,4.28,39.5",
        "Target,4,50",
    ],
)
def test_a_footer_is_no_athlete(workspace, footer):
    squad = workspace.read(CSV + footer)
    assert get_result_table(squad) == EXPECTED
    assert get_notes(squad)["summary_rows"].startswith("In data.csv, row 5 ")


def test_an_athlete_called_max_is_kept(workspace):
    assert "Max" in get_result_table(workspace.read(CSV + "Max,4.11,44"))


def test_results_without_a_name_stop_the_build(workspace):
    assert "row 5" in workspace.get_error_message(CSV + ",4.9,31")
    assert "row 5" in workspace.get_error_message(
        "Name,Date,Jump\nA,2026-01-05,1\nB,2026-01-05,2\nC,2026-01-05,3\n,2026-01-12,2\n"
    )


def test_a_late_row_may_end_in_more_separators(workspace):
    content = CSV + "".join(f"P{index},4.5,{index}\n" for index in range(70)) + "Last,4.6,30,,,\n"
    assert get_result_table(workspace.read(content))["Last"] == {"Sprint": 4.6, "Jump": 30}


def test_a_duplicated_header_matters_only_if_used(workspace):
    content = "Name,Sprint,Jump,Try,Try\n" + "".join(f"{line},1,2\n" for line in CSV.splitlines()[1:])
    assert get_result_table(workspace.read(content, SPEC)) == EXPECTED
    assert '2 columns headed "Try"' in workspace.get_error_message(content, SPEC + "\nTry = {}")


def test_a_band_tells_duplicated_headers_apart(workspace):
    squad = workspace.read(",Left,,Right,\nName,Hop,Grip,Hop,Grip\nA,1,2,3,4\nB,5,6,7,8\nC,9,1,2,3\n")
    assert get_results(squad, "Right Grip") == [4, 8, 3]


def test_a_shifted_row_is_refused(workspace):
    assert "row 3" in workspace.get_error_message(CSV.replace("4.35", "4,35"))


def test_unclosed_quote_is_an_error(workspace):
    content = CSV + '"Bud,4.4,40\nCy,4.5,39\nDee",4.6,37\n'
    assert "quote" in workspace.get_error_message(content)


@pytest.mark.parametrize("suffix", ["xlsx", "ods", "parquet"])
@pytest.mark.parametrize("misnamed", [False, True])
def test_formats(workspace, suffix, misnamed):
    path = workspace.directory / f"data.{suffix}"
    if suffix == "parquet":
        FRAME.to_parquet(path)
    else:
        FRAME.to_excel(path, index=False, engine="odf" if suffix == "ods" else "openpyxl")
    assert get_result_table(workspace.read(path.read_bytes() if misnamed else path)) == EXPECTED


def test_xls(workspace):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Results")
    for row, cells in enumerate([HEADER, *ROWS]):
        for index, cell in enumerate(cells):
            sheet.write(row, index, cell)
    book.save(workspace.directory / "data.xls")
    assert get_result_table(workspace.read(workspace.directory / "data.xls")) == EXPECTED


def test_parquet_without_its_extra_says_what_to_install(workspace, monkeypatch):
    FRAME.to_parquet(workspace.directory / "data.parquet")
    monkeypatch.setitem(sys.modules, "pyarrow.parquet", None)
    assert "parquet extra" in workspace.get_error_message(workspace.directory / "data.parquet")


@pytest.mark.parametrize(
    "frame",
    [
        FRAME,
        FRAME.set_index("Name"),
        FRAME.convert_dtypes(),
        FRAME.astype(str),
        FRAME.assign(Trace=[[1], [2], [3]]),
        FRAME.astype("category"),
    ],
)
def test_a_dataframe_is_read_and_left_unchanged(workspace, frame):
    before = frame.copy()
    assert get_result_table(workspace.read(frame)) == EXPECTED
    assert frame.equals(before)


def test_the_sheet_with_the_specs_columns_is_chosen(workspace):
    other = [["Name", "Sleep"], *([name, 7] for name in "ABC")]
    book = workspace.save_workbook({"Read me": [["Hello"]], "Wellness": other, "Tests": [["Title"], [], HEADER, *ROWS]})
    assert get_result_table(workspace.read(book, SPEC)) == EXPECTED
    assert 'sheet = "Wellness"' in workspace.get_error_message(book)
    assert get_result_table(workspace.read(book, '[data]\nsheet = "tests"')) == EXPECTED
    assert 'Did you mean "Tests"' in workspace.get_error_message(book, '[data]\nsheet = "Test"')


def test_excel_times_dates_and_errors(workspace):
    day = dt.datetime(2026, 3, 4)
    times = [dt.time(0, 4, 31, 200_000), dt.timedelta(minutes=4, seconds=2), "4:10.5", "#DIV/0!"]
    book = workspace.save_workbook(
        {"Run": [["Name", "Date", "Test"], *([7 + index, day, time] for index, time in enumerate(times))]}
    )
    squad = workspace.read(book, '[data]\ndate = "Date"')
    assert squad.results.Test.to_dict() == {"7": 271.2, "8": 242, "9": 250.5}
    assert squad.timeline.calendar.until == (day - dt.datetime(1970, 1, 1)).days


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Name,Jump\n", "no rows"),
        (b"<!DOCTYPE html><table></table>", "web page"),
        (b'[{"Name": "A", "Jump": 1}]', "JSON"),
        (b"PK\x03\x04 cut short", "looks like a workbook"),
        (b"\xd0\xcf\x11\xe0 cut short", "looks like a workbook"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "neither text nor a workbook"),
        (b"Name,Jump\nA,1\nB,2\n", "at least three"),
    ],
)
def test_invalid_file_error_names_the_cause(workspace, content, cause):
    assert cause in workspace.get_error_message(content)


def test_a_missing_file_is_named(workspace):
    assert "absent.csv cannot be opened" in workspace.get_error_message(workspace.directory / "absent.csv")
