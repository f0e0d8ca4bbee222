"""xlsx, xls and ods workbooks."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pandas as pd
from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from reporter.errors import InputError, InputIssue, make_input_error, suggest_match
from reporter.ingest import notes
from reporter.ingest.parsing.cells import cell_to_text, is_numeric
from reporter.ingest.parsing.normalisation import NameIndex, is_pattern, matches_pattern, normalise_name
from reporter.ingest.readers import limits
from reporter.ingest.readers.header import HEAD_ROWS, find_header
from reporter.ingest.readers.ods import inspect_ods
from reporter.ingest.readers.raw_table import RawTable, build_table, format_row_numbers, make_empty_file_error
from reporter.ingest.readers.requested_columns import RequestedColumns
from reporter.ingest.readers.sheet_formats import UNCACHED_FORMULA, Grid, SheetFormats, apply_formats
from reporter.ingest.readers.sheet_selection import add_sheet_dates, has_results, select_sheets
from reporter.ingest.readers.xlsx import inspect_xlsx
from reporter.model.notes import DataNote
from reporter.spec import ReadOptions


def read_workbook(
    label: str, raw: bytes, options: ReadOptions, requested: RequestedColumns
) -> tuple[list[RawTable], list[DataNote]]:
    """Return a table for each sheet that is to be read, and notes that name the others."""
    with _report_corruption(label):
        raw, formats = _inspect_workbook(label, raw)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(raw))
    worksheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    visible_names = [sheet.name for sheet in worksheets if sheet.visible == SheetVisibleEnum.Visible]
    exact_names, matched_names = _resolve_sheet_names(label, options.sheet, workbook.sheet_names, visible_names)
    tables = {
        name: _read_sheet(label, workbook, name, formats.get(name, SheetFormats()), requested)
        for name in dict.fromkeys((*exact_names, *matched_names))
    }
    candidates = [table for table in tables.values() if table]
    if not candidates:
        raise make_empty_file_error(label)
    selected = select_sheets(add_sheet_dates(candidates, requested), exact_names, options, requested)
    if issues := [issue for table in selected for issue in _find_uncached_formulas(table, requested)]:
        raise InputError(*issues)
    selected = [replace(table, has_siblings=len(selected) > 1) for table in selected]
    selected_names = {table.sheet for table in selected}
    unread_names = [
        sheet.name for sheet in worksheets if sheet.name not in selected_names and tables.get(sheet.name, True)
    ]
    is_warning = any(has_results(table) for table in candidates if table.sheet not in selected_names)
    return selected, [notes.make_unread_sheets_note(label, unread_names, is_warning)] if unread_names else []


@contextmanager
def _report_corruption(label: str) -> Iterator[None]:
    """Raise an InputError for a failure to parse. The parsers raise many types, and a Rust panic is no Exception."""
    try:
        yield
    except InputError, MemoryError, KeyboardInterrupt, SystemExit:
        raise
    except BaseException as error:
        message = (
            f"{label} looks like a workbook but cannot be opened ({error}). "
            "Remove any password and save it again as xlsx."
        )
        raise make_input_error("corrupt_file", message, file=label) from error


def _inspect_workbook(label: str, raw: bytes) -> tuple[bytes, dict[str, SheetFormats]]:
    if not raw.startswith(b"PK"):
        from reporter.ingest.readers.xls import inspect_xls

        return raw, inspect_xls(raw)
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        limits.check_bytes(label, sum(part.file_size for part in archive.infolist()), "unpacks to")
        if "content.xml" in archive.namelist():
            return raw, inspect_ods(label, archive)
        return inspect_xlsx(label, raw, archive)


def _resolve_sheet_names(
    label: str, sheet_option: list[str], all_names: list[str], visible_names: list[str]
) -> tuple[list[str], list[str]]:
    """Return the sheets that `sheet_option` names exactly, and the visible sheets that its patterns match."""
    exact_names, matched_names = [], []
    for name in sheet_option or ["*"]:
        if match := NameIndex(all_names).find(name):
            exact_names.append(match)
        elif is_pattern(name) and (matches := [other for other in visible_names if matches_pattern(name, other)]):
            matched_names += matches
        elif sheet_option:
            message = f'{label} has no sheet "{name}". {suggest_match(name, all_names)}'
            raise make_input_error("unknown_sheet", message, file=label, sheet=name)
    return exact_names, matched_names


def _read_sheet(
    file: str, workbook: CalamineWorkbook, name: str, formats: SheetFormats, requested: RequestedColumns
) -> RawTable | None:
    """Return the table in the sheet `name`, or None if the sheet is empty."""
    with _report_corruption(file):
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=not formats.has_merged_ranges)
        if sheet.start is None or sheet.end is None:
            return None
        limits.check_shape(file, sheet.end[0] + 1, sheet.end[1] + 1, limits.MAX_WORKBOOK_CELLS)
        padding, rows = [""] * sheet.start[1], enumerate(sheet.iter_rows())
        grid: Grid = {index: [*padding, *row] for index, row in rows if row.count("") < len(row)}
    apply_formats(
        grid, formats if formats.has_merged_ranges else replace(formats, merged_ranges=sheet.merged_cell_ranges)
    )
    if not grid:
        return None
    first_index, width = next(iter(grid.items()))[0], len(next(iter(grid.values())))
    head_indices = range(first_index, min(first_index + HEAD_ROWS, sheet.end[0] + 1))
    head = [[cell_to_text(cell) for cell in grid.get(index, [""] * width)] for index in head_indices]
    header_index = find_header(head, requested.names)
    if header_index is None:
        return None
    body_indices = [index for index in grid if index > first_index + header_index]
    row_numbers = pd.Index(body_indices, dtype=int) + 1
    body = pd.DataFrame([grid[index] for index in body_indices], row_numbers, range(width), dtype=object)
    body = body.mask(body == "").apply(_convert_if_numeric)
    label = file if len(workbook.sheet_names) == 1 else f"{file} ({name})"
    table = build_table(label, head, header_index, body, requested.names)
    return replace(table, file=file, sheet=name, hidden_rows=frozenset(index + 1 for index in formats.hidden_rows))


def _convert_if_numeric(cells: pd.Series) -> pd.Series:
    has_only_numbers = pd.api.types.infer_dtype(cells) in ("floating", "integer", "mixed-integer-float")
    return cells.astype(float) if has_only_numbers else cells


def _find_uncached_formulas(table: RawTable, requested: RequestedColumns) -> list[InputIssue]:
    issues = []
    for header, cells in table.columns.items():
        is_used = not requested.metric_names or requested.is_metric(header) or normalise_name(header) in requested.names
        if is_used and not is_numeric(cells) and (rows := cells.index[cells == UNCACHED_FORMULA].tolist()):
            message = (
                f'{table.label}, column "{header}", row {format_row_numbers(rows)}: formulas with no stored value. '
                "Open the workbook in Excel or LibreOffice and save it, so that they are calculated."
            )
            issues.append(InputIssue("uncached_formulas", message, file=table.file, column=header, rows=rows))
    return issues
