"""A `Workbook` as an Excel file, written row by row in constant memory."""

import datetime as dt
import io
import math
import re
import tempfile
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, count, islice
from typing import Any

import xlsxwriter

from reporter.documents.model import CellStyle
from reporter.documents.workbook.model import Sheet, SheetCell, Workbook
from reporter.figures.palette import WHITE
from reporter.render.cell_styles import get_cell_appearances
from reporter.render.csv import FORMULA_PREFIXES

# Excel's limit, less the header. Further rows continue on another sheet.
MAX_DATA_ROWS = 1_048_575
_MAX_SHEET_NAME_LENGTH = 31
_FORBIDDEN_IN_SHEET_NAME = re.compile(r"[\[\]:*?/\\]|^'|'$")
_TEXT_FORMAT = "General"
_PAPER_CODES = {"letter": 1, "a4": 9}
_LINE_HEIGHT, _MAX_HEADER_LINES, _FILTER_BUTTON_WIDTH = 15, 5, 2
_MAX_ROW_HEIGHT = 409
# A fixed date keeps the bytes reproducible.
_CREATION_DATE = dt.datetime(2000, 1, 1)


def render_xlsx(workbook: Workbook) -> bytes:
    """Return `workbook` as an .xlsx file in which no text is a formula or a link. The bytes are reproducible."""
    content = io.BytesIO()
    with (
        tempfile.TemporaryDirectory() as directory,
        xlsxwriter.Workbook(content, {"constant_memory": True, "tmpdir": directory}) as book,
    ):
        book.set_properties({"title": "".join(filter(str.isprintable, workbook.title)), "created": _CREATION_DATE})
        writer = _SheetWriter(book, workbook)
        for sheet in workbook.sheets:
            rows = iter(sheet.rows)
            writer.write_sheet(sheet, islice(rows, MAX_DATA_ROWS))
            for row in rows:
                writer.write_sheet(sheet, chain([row], islice(rows, MAX_DATA_ROWS - 1)))
    return content.getvalue()


class _SheetWriter:
    """Adds sheets to the XlsxWriter workbook `book`, with the colours and paper of `workbook`."""

    def __init__(self, book: Any, workbook: Workbook) -> None:
        self._book, self._workbook = book, workbook
        self._appearances = get_cell_appearances(workbook.palette)
        self._get_format = cache(self._create_format)
        self._get_header_format = cache(self._create_header_format)
        self._sheet_names: set[str] = set()

    def _create_format(self, number_format: str, style: CellStyle, is_quoted: bool, is_wrapped: bool) -> Any:
        """With `is_quoted`, text that resembles a formula stays text even after the cell is edited."""
        colour, is_bold, background = self._appearances[style]
        properties: dict[str, object] = {
            "num_format": number_format,
            "font_color": colour,
            "bold": is_bold,
            "bg_color": background,
        }
        properties |= {"quote_prefix": is_quoted, "text_wrap": is_wrapped, "valign": is_wrapped and "top"}
        # Text is indented, to part it from a right-aligned number in the column before.
        properties |= {"indent": int(number_format == _TEXT_FORMAT)}
        return self._book.add_format({name: value for name, value in properties.items() if value})

    def _create_header_format(self, is_text: bool, is_quoted: bool) -> Any:
        colours = {"font_color": WHITE, "bg_color": self._workbook.palette.accent}
        alignment = {
            "align": "left" if is_text else "right",
            "valign": "top",
            "text_wrap": True,
            "indent": int(is_text),
        }
        return self._book.add_format({"bold": True, "quote_prefix": is_quoted, **colours, **alignment})

    def _make_sheet_name(self, name: str) -> str:
        """Return `name` as Excel allows it: short, without certain punctuation, and distinct from earlier names."""
        # Excel reserves the name "History" for its change log.
        stem = _FORBIDDEN_IN_SHEET_NAME.sub(" ", name[:_MAX_SHEET_NAME_LENGTH]).strip() or "1"
        numbered = (f"{stem[: _MAX_SHEET_NAME_LENGTH - 4]} {number}" for number in count(2))
        taken = self._sheet_names | {"history"}
        name = next(candidate for candidate in chain([stem], numbered) if candidate.casefold() not in taken)
        self._sheet_names.add(name.casefold())
        return name

    def write_sheet(self, sheet: Sheet, rows: Iterable[Sequence[SheetCell]]) -> None:
        """Add a worksheet with the header of `sheet`, and `rows`."""
        worksheet = self._book.add_worksheet(self._make_sheet_name(sheet.name))
        worksheet.set_paper(_PAPER_CODES[self._workbook.paper])
        worksheet.set_landscape()
        worksheet.fit_to_pages(1, 0)
        worksheet.repeat_rows(0)
        line_count = max(
            math.ceil(len(column.heading) / (column.width - _FILTER_BUTTON_WIDTH)) for column in sheet.columns
        )
        # One line is spare, since headings wrap at spaces and the filter buttons cover the last line.
        worksheet.set_row(0, _LINE_HEIGHT * (min(line_count, _MAX_HEADER_LINES) + (not sheet.is_prose)))
        for column_index, (heading, width, is_text) in enumerate(sheet.columns):
            worksheet.set_column(column_index, column_index, width)
            header_format = self._get_header_format(is_text, _resembles_formula(heading))
            worksheet.write_string(0, column_index, heading, header_format)
        row_index = 0
        for row_index, cells in enumerate(rows, 1):
            if sheet.is_prose:
                # LibreOffice does not fit the height of a row to its wrapped text.
                line_count = math.ceil(len(str(cells[0].value)) / sheet.columns[0].width)
                worksheet.set_row(row_index, min(_LINE_HEIGHT * (line_count + 0.5), _MAX_ROW_HEIGHT))
            for column_index, (value, number_format, style) in enumerate(cells):
                if isinstance(value, str):
                    if value:
                        cell_format = self._get_format(_TEXT_FORMAT, style, _resembles_formula(value), sheet.is_prose)
                        worksheet.write_string(row_index, column_index, value, cell_format)
                elif isinstance(value, bool):
                    worksheet.write_boolean(row_index, column_index, value)
                elif value is not None and math.isfinite(value):
                    worksheet.write_number(
                        row_index, column_index, value, self._get_format(number_format, style, False, False)
                    )
        if not sheet.is_prose:
            worksheet.freeze_panes(1, 1)
            worksheet.autofilter(0, 0, row_index, len(sheet.columns) - 1)
            # Ids such as "007" are text on purpose.
            worksheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})


def _resembles_formula(text: str) -> bool:
    return text.lstrip(" ").startswith(FORMULA_PREFIXES)
