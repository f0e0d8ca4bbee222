"""Files past the limits are refused before they are loaded."""

import zipfile

import openpyxl
import pandas as pd
import pytest

from reporter.ingest.readers import limits


def test_too_many_rows(workspace):
    assert "rows; the limit is 2,000,000" in workspace.get_error_message("Name,Jump\n" + "A,1\n" * 2_000_001)


@pytest.mark.parametrize("columns", [6_001, 300_000])
def test_too_many_columns(workspace, columns):
    content = ",".join(f"m{index}" for index in range(columns)) + "\n" + ",".join(["1"] * columns)
    assert "columns; the limit is 6,000" in workspace.get_error_message(content)


def test_too_many_tests_in_a_long_file(workspace):
    content = "Name,Test,Result\n" + "".join(f"A,t{index},1\n" for index in range(6_001))
    assert "the limit is 6,000" in workspace.get_error_message(
        content, '[data]\nlong = { metric = "Test", value = "Result" }'
    )


def test_a_file_too_large_is_not_opened(workspace):
    path = workspace.directory / "huge.csv"
    with path.open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    assert "the limit is 1,000 MB" in workspace.get_error_message(path)


def test_a_workbook_that_unpacks_too_far(workspace, monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 1_000_000)
    path = workspace.save_workbook({"Sheet": [["Name"]]})
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", " " * 2_000_000)
    assert "unpacks to 2 MB" in workspace.get_error_message(path)


def test_a_stray_far_cell_in_a_workbook(workspace):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "Name", 1
    book.save(workspace.directory / "stray.xlsx")
    assert "stray cells" in workspace.get_error_message(workspace.directory / "stray.xlsx")


def make_ods(workspace, rows):
    path, changed = workspace.directory / "plain.ods", workspace.directory / "data.ods"
    pd.DataFrame({"Name": list("ABC"), "Jump": [1, 2, 4]}).to_excel(path, index=False, engine="odf")
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"</table:table>", rows.encode() + b"</table:table>"))
    return changed


def make_repeated_row(rows, columns, content=""):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" {content}/>'
    return f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'


def test_an_ods_that_repeats_cells_past_the_limit(workspace):
    path = make_ods(workspace, make_repeated_row(1_000_000, 5_000, 'office:value-type="float" office:value="1"'))
    assert "the limit is" in workspace.get_error_message(path)


def test_an_ods_padded_with_empty_cells_is_ordinary(workspace):
    assert len(workspace.read(make_ods(workspace, make_repeated_row(1_048_000, 16_384))).results) == 3
