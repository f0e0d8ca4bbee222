"""Estimates of printed heights, from which page one and the profile choose how much to show.

The sizes repeat those of templates/styles, in CSS pixels.
"""

import math
from collections.abc import Iterable
from functools import lru_cache

from reporter.documents import model
from reporter.documents.context import PageContext
from reporter.figures.drawing import FULL_WIDTH, HALF_WIDTH
from reporter.figures.text_metrics import measure_text
from reporter.model.messages import Content

THIRD_WIDTH, WIDE_WIDTH, NARROW_WIDTH = 213, 400, 256
FONT_SIZE, SMALL_FONT_SIZE, LINE_HEIGHT = 10.5, 9.03, 1.42
SECTION_HEADING_HEIGHT, FIGURE_TITLE_HEIGHT = 35, 29
SPACIOUS_ROW_PADDING = 10
_PAPER_HEIGHTS = {"a4": 1122, "letter": 1056}
_PAGE_MARGINS = {"report": 96, "profile": 72}
_COLUMN_WIDTHS = {
    "halves": (HALF_WIDTH, HALF_WIDTH),
    "thirds": (THIRD_WIDTH,) * 3,
    "quarters": (156,) * 4,
    "wide-left": (WIDE_WIDTH, NARROW_WIDTH),
}
# Font size, line height and vertical margins.
_PARAGRAPH_STYLES = {
    "lead": (14.9, 1.4, 24),
    "key": (SMALL_FONT_SIZE, 1.4, 10),
    "comment": (FONT_SIZE, LINE_HEIGHT, 25),
}
# Font size, line height, minimum height and padding of a row.
_TABLE_STYLES = {"results": (FONT_SIZE, 1.1, 24, 3), "alerts": (FONT_SIZE, 1.3, 34, 5)}
# Words do not fill a line to its end, and some of them are bold.
_WRAPPING_ALLOWANCE = 1.07


def get_free_height(context: PageContext, document: model.Document) -> float:
    """Return the height of a page that is left below the header and the blocks of `document`."""
    title_height = 33 if len(document.title) <= 36 else 21 * count_lines(context, document.title, 17, FULL_WIDTH - 160)
    line_count = sum(
        count_lines(context, line, FONT_SIZE, FULL_WIDTH) for line in (document.eyebrow, document.subtitle)
    )
    used = title_height + line_count * FONT_SIZE * LINE_HEIGHT + estimate_height(context, document.blocks)
    return _PAPER_HEIGHTS[context.spec.report.paper] - _PAGE_MARGINS[document.kind] - used


def count_lines(context: PageContext, content: Content, font_size: float, width: float) -> int:
    return 0 if content is None else _count_text_lines(context.format_text(content), font_size, width)


@lru_cache(8192)
def _count_text_lines(text: str, font_size: float, width: float) -> int:
    widths = (measure_text(line, font_size) * _WRAPPING_ALLOWANCE for line in text.split("\n"))
    return sum(max(1, math.ceil(line_width / width)) for line_width in widths)


def estimate_height(context: PageContext, blocks: Iterable[model.Block], width: float = FULL_WIDTH) -> float:
    return sum(_estimate_block_height(context, block, width) for block in blocks)


def _estimate_block_height(context: PageContext, block: model.Block, width: float) -> float:
    match block:
        case model.Paragraph():
            font_size, line_height, margins = _PARAGRAPH_STYLES.get(block.style, (FONT_SIZE, LINE_HEIGHT, 6))
            return count_lines(context, block.content, font_size, width) * font_size * line_height + margins
        case model.Table():
            return _estimate_table_height(context, block, width)
        case model.Section():
            return SECTION_HEADING_HEIGHT * bool(block.heading) + estimate_height(context, block.blocks, width)
        case model.BulletList():
            line_counts = (count_lines(context, item, FONT_SIZE, width - 13) for item in block.items)
            return 6 + sum(line_count * FONT_SIZE * LINE_HEIGHT + 3 for line_count in line_counts)
        case model.Figure():
            title = (block.title, block.status) if block.status else block.title
            extra_line_count = count_lines(context, title, FONT_SIZE, width) - 1
            caption_height = 13 * count_lines(context, block.caption, SMALL_FONT_SIZE, width) + 4 * bool(block.caption)
            return block.drawing.height + FIGURE_TITLE_HEIGHT + 15 * extra_line_count + caption_height
        case model.Columns():
            columns = zip(block.columns, _COLUMN_WIDTHS[block.layout], strict=True)
            return max(estimate_height(context, column, column_width) for column, column_width in columns)
        case model.Cards():
            card_width = width / len(block.cards) - 27
            title_lines = max(count_lines(context, card.title, FONT_SIZE, card_width) for card in block.cards)
            note_lines = max(count_lines(context, card.note, FONT_SIZE, card_width - 50) for card in block.cards)
            return 48 + 15 * (title_lines + max(0, note_lines - 1))
        case model.Heading():
            return 26
    return 0


def _estimate_table_height(context: PageContext, table: model.Table, width: float) -> float:
    font_size, line_height, min_height, padding = _TABLE_STYLES.get(table.style, (0.87 * FONT_SIZE, 1.3, 0, 5.5))
    flexible_count = sum(column.width is None for column in table.columns) or 1
    flexible_width = (100 - sum(column.width or 0 for column in table.columns)) / flexible_count
    widths = [(column.width or flexible_width) * width / 100 - 7 for column in table.columns]

    def measure_row(cells: Iterable[tuple[Content, Content]]) -> float:
        line_counts = (
            count_lines(context, content, font_size, cell_width)
            + 0.86 * count_lines(context, note, 0.86 * font_size, cell_width)
            for (content, note), cell_width in zip(cells, widths, strict=True)
        )
        return max(min_height, max(line_counts) * font_size * line_height) + padding

    header_height = measure_row((column.heading, column.note) for column in table.columns) if table.has_header else 0
    row_heights = (
        24 if row.style == "group" else measure_row((cell.content, cell.note) for cell in row.cells)
        for row in (*table.rows, *table.footer)
    )
    return 11 + header_height + sum(row_heights)
