"""The inline content and the tables of a Word document."""

import html
import io
import re
from collections.abc import Sequence
from typing import Any

from docx.document import Document as WordDocument
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_PARAGRAPH_ALIGNMENT
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.table import Table as WordTable
from docx.table import _Cell as WordCell
from docx.text.paragraph import Paragraph as WordParagraph

from reporter.documents.model import Cell, CellStyle, Column, Row, Table
from reporter.figures.drawing import FULL_WIDTH, Drawing
from reporter.figures.matplotlib_backend import render_image, replace_control_characters
from reporter.figures.palette import MUTED, Palette
from reporter.figures.text_metrics import measure_text
from reporter.i18n.localiser import Localiser
from reporter.model.messages import Content, Strong
from reporter.render.cell_styles import get_cell_appearances
from reporter.render.docx_styles import SMALL_TABLE_FONT, TABLE_FONT, TABLE_STYLE, to_length, to_rgb

_IMAGE_MARGIN = 2
_BOLD_TAG = re.compile("(</?b>)")
# Word draws a box for each of these. The direction marks beside them have the same effect.
_ISOLATES = re.compile("[\u2068\u2069]")
_ALIGNMENTS = {
    "left": WD_PARAGRAPH_ALIGNMENT.LEFT,
    "center": WD_PARAGRAPH_ALIGNMENT.CENTER,
    "right": WD_PARAGRAPH_ALIGNMENT.RIGHT,
}
# A table with at most this many rows stays on one page.
_MAX_UNBROKEN_ROWS = 16
_MAX_FULL_SIZE_GRID_COLUMNS = 7
_MAX_UNBROKEN_CELL_LENGTH, _MAX_MEASURED_LENGTH = 15, 200
_CELL_PADDING = 9
_PIXELS_PER_POINT = 4 / 3
# Text is measured in the bundled typeface, and the reader's may be wider.
_FONT_WIDTH_ALLOWANCE = 1.13


def make_element(tag: str, **attributes: str) -> Any:
    """Return the WordprocessingML element `tag`, for the features that python-docx has no method for."""
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): value for name, value in attributes.items()})


def clean_text(text: str) -> str:
    return _ISOLATES.sub("", replace_control_characters(text))


def add_field(paragraph: WordParagraph, instruction: str, text: str, is_bold: bool = False) -> None:
    """Append a field, such as a page number, which shows `text` until Word updates it."""
    run = paragraph.add_run(text)
    run.bold = is_bold or None
    field = make_element("fldSimple", instr=instruction)
    run._r.addprevious(field)
    field.append(run._r)


class ContentWriter:
    """Writes text, images and tables to `document`."""

    def __init__(self, document: WordDocument, localiser: Localiser, palette: Palette) -> None:
        self._document, self._localiser = document, localiser
        self._appearances = get_cell_appearances(palette)

    def add_text(self, paragraph: WordParagraph, content: Content, style: CellStyle = "") -> None:
        """Append `content` to `paragraph`, with the colour and weight of `style`."""
        appearance = self._appearances[style]
        bold_depth = 0
        for part in _BOLD_TAG.split(str(self._localiser.format_html(content))):
            if part in ("<b>", "</b>"):
                bold_depth += 1 if part == "<b>" else -1
            elif part:
                run = paragraph.add_run(clean_text(html.unescape(part)))
                if bold_depth or appearance.is_bold:
                    run.bold = True
                if appearance.colour:
                    run.font.color.rgb = to_rgb(appearance.colour)

    def add_image(self, paragraph: WordParagraph, drawing: Drawing, alt_text: Content, max_width: float) -> None:
        """Append `drawing` as a PNG at its own size, or scaled down to `max_width` pixels."""
        png = render_image(drawing, "png", margin=_IMAGE_MARGIN)
        self.add_png(paragraph, png, alt_text, min(max_width, drawing.width + 2 * _IMAGE_MARGIN))

    def add_png(self, paragraph: WordParagraph, png: bytes, alt_text: Content, width: float) -> None:
        shape = paragraph.add_run().add_picture(io.BytesIO(png), to_length(width))
        # LibreOffice would otherwise add margins of its own, which push the image out of a table cell.
        shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
        shape._inline.docPr.set("descr", clean_text(self._localiser.format_text(alt_text)))

    def create_table(self, widths: Sequence[float], style: str | None = None) -> WordTable:
        """Append a table without rows, whose columns have fixed `widths` in pixels."""
        table: WordTable = self._document.add_table(0, len(widths), style)
        table.autofit = False
        for column, width in zip(table.columns, widths, strict=True):
            column.width = to_length(width)
        return table

    def append_row(self, table: WordTable, is_header: bool = False) -> Sequence[WordCell]:
        """Append a row that no page break splits. A header row is repeated on each page."""
        row = table.add_row()  # type: ignore[no-untyped-call]
        properties = row._tr.get_or_add_trPr()
        properties.append(make_element("cantSplit"))
        if is_header:
            properties.append(make_element("tblHeader"))
        return tuple(row.cells)

    def add_table(self, table: Table) -> None:
        is_small = table.style == "grid" and len(table.columns) > _MAX_FULL_SIZE_GRID_COLUMNS
        style_id, font_size = ("TableTextSmall", SMALL_TABLE_FONT) if is_small else ("TableText", TABLE_FONT)
        header = Row([Cell(column.heading, "strong", column.note) for column in table.columns])
        rows = [*[header] * table.has_header, *table.rows, *table.footer]
        widths = _compute_column_widths(table.columns, self._measure_columns(rows, header, font_size))
        word_table = self.create_table(widths, TABLE_STYLE)
        look = word_table._tbl.tblPr.find(qn("w:tblLook"))
        look.attrib.clear()
        look.set(qn("w:firstRow"), str(int(table.has_header)))
        look.set(qn("w:val"), "0020" if table.has_header else "0000")
        for index, row in enumerate(rows):
            cells = self.append_row(word_table, row is header)
            is_first_footer = bool(table.footer) and index == len(rows) - len(table.footer)
            keeps_with_next = index < len(rows) - 1 and (
                len(rows) <= _MAX_UNBROKEN_ROWS or row is header or row.style == "group" or index == len(rows) - 2
            )
            if row.style == "group":
                cells = [cells[0].merge(cells[-1])]
            for word_cell, cell, column, width in zip(cells, row.cells, table.columns, widths, strict=False):
                paragraph = word_cell.paragraphs[0]
                # Setting a style by its id avoids a search through all styles for each cell.
                paragraph._p.style = style_id
                paragraph.alignment = _ALIGNMENTS["left" if row.style == "group" else column.align]
                if keeps_with_next:
                    paragraph.paragraph_format.keep_with_next = True
                has_note_below = row is header or table.style in ("stacked", "alerts")
                self._fill_cell(paragraph, cell, row, width, has_note_below)
                self._decorate_cell(word_cell, cell.style, row.style == "divider" or is_first_footer, row is header)
        self._document.add_paragraph(style="Table Spacing")

    def _measure_columns(self, rows: Sequence[Row], header: Row, font_size: float) -> list[float]:
        """Return the least width in pixels at which each column breaks no word, and no short cell below `header`."""
        widths = [0.0] * len(header.cells)
        for row in (row for row in rows if row.style != "group"):
            for index, cell in enumerate(row.cells):
                parts = []
                for text in map(self._localiser.format_text, (cell.content, cell.note)):
                    is_unbroken = row is not header and len(text) <= _MAX_UNBROKEN_CELL_LENGTH
                    parts += [text] if is_unbroken else text[:_MAX_MEASURED_LENGTH].split(" ")
                width = max(
                    measure_text(part, font_size * _PIXELS_PER_POINT * _FONT_WIDTH_ALLOWANCE, True) for part in parts
                )
                widths[index] = max(widths[index], min(width, FULL_WIDTH / 4) + _CELL_PADDING)
        return widths

    def _fill_cell(self, paragraph: WordParagraph, cell: Cell, row: Row, width: float, has_note_below: bool) -> None:
        if cell.picture:
            self.add_image(paragraph, cell.picture.drawing, cell.picture.alt_text, width - _CELL_PADDING)
        content = Strong(cell.content) if row.style in ("group", "strong") else cell.content
        self.add_text(paragraph, content, cell.style or ("muted" if row.style == "muted" else ""))
        if cell.note:
            note = clean_text(self._localiser.format_text(cell.note))
            run = paragraph.add_run(("\n" if has_note_below else " ") + note)
            run.font.color.rgb = to_rgb(MUTED)

    def _decorate_cell(self, cell: WordCell, style: CellStyle, has_top_rule: bool, is_header: bool) -> None:
        # The schema fixes the order of these properties.
        properties = cell._tc.get_or_add_tcPr()
        if has_top_rule:
            properties.append(borders := make_element("tcBorders"))
            borders.append(make_element("top", val="single", sz="4"))
        if background := self._appearances[style].background:
            properties.append(make_element("shd", val="clear", color="auto", fill=background[1:]))
        cell.vertical_alignment = WD_CELL_VERTICAL_ALIGNMENT.BOTTOM if is_header else WD_CELL_VERTICAL_ALIGNMENT.CENTER


def _compute_column_widths(columns: Sequence[Column], min_widths: Sequence[float]) -> list[float]:
    """Return widths in pixels that fill the page: each of `min_widths`, and the rest as `columns` ask for it."""
    flexible_count = sum(column.width is None for column in columns)
    flexible_percent = (100 - sum(column.width or 0 for column in columns)) / max(1, flexible_count)
    requested = [FULL_WIDTH * (column.width or flexible_percent) / 100 for column in columns]
    surpluses = [max(1, width - min_width) for width, min_width in zip(requested, min_widths, strict=True)]
    free_width = max(0, FULL_WIDTH - sum(min_widths))
    widths = [
        width + free_width * surplus / sum(surpluses) for width, surplus in zip(min_widths, surpluses, strict=True)
    ]
    return [FULL_WIDTH * width / sum(widths) for width in widths]
