"""The extent and formats of ods sheets, which calamine does not report."""

import itertools
import re
import zipfile
from xml.parsers import expat

from reporter.ingest.readers import limits
from reporter.ingest.readers.sheet_formats import CellIndex, SheetFormats

_WHOLE_MINUTES = re.compile(r"PT(\d+)H(\d+)M0+(?:\.0+)?S")


def inspect_ods(label: str, archive: zipfile.ZipFile) -> dict[str, SheetFormats]:
    """Check the limits, and return the formats of each sheet by name."""
    scanner, parser = _ContentScanner(label), expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.CharacterDataHandler = scanner.start_element, scanner.read_text
    with archive.open("content.xml") as content:
        parser.ParseFile(content)
    return scanner.formats_by_sheet


class _ContentScanner:
    """A few bytes can repeat a cell a billion times. Empty repeats at the edges are usual, and cost nothing."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.formats_by_sheet: dict[str, SheetFormats] = {}
        self.formats = SheetFormats()
        self.rows = self.columns = range(0)
        self.column_count = 0
        self.is_row_hidden = self.is_row_checked = False
        # The hours and minutes of the current cell, if it is a time without seconds.
        self.time: tuple[int, ...] = ()
        # The number of entries that the current cell added to `uncached_cells`.
        self.uncached_count = 0

    def start_element(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "text:p":
            if self.uncached_count:
                # A formula whose result is text, even empty text, or an error may store it only as a paragraph.
                del self.formats.uncached_cells[-self.uncached_count :]
                self.uncached_count = 0
        elif tag.endswith("table-cell"):
            start = self.columns.stop
            self.columns = range(start, start + int(attributes.get("table:number-columns-repeated", 1)))
            self.time, self.uncached_count = (), 0
            if "office:value-type" in attributes or "table:formula" in attributes:
                self._read_cell(attributes)
        elif tag == "table:table-row":
            self.rows = range(self.rows.stop, self.rows.stop + int(attributes.get("table:number-rows-repeated", 1)))
            self.columns, self.is_row_hidden = range(0), attributes.get("table:visibility", "visible") != "visible"
            self.is_row_checked = False
        elif tag == "table:table":
            self.formats = SheetFormats(has_merged_ranges=True)
            self.formats_by_sheet[attributes.get("table:name", "")] = self.formats
            self.rows, self.column_count = range(0), 0

    def read_text(self, text: str) -> None:
        shown = re.fullmatch(r"(\d+):(\d\d)", text) if self.time else None
        if shown and tuple(map(int, shown.groups())) == self.time:
            self.formats.cell_kinds |= dict.fromkeys(self._list_cells(), "hours_minutes")

    def _list_cells(self) -> list[CellIndex]:
        return list(itertools.product(self.rows, self.columns))

    def _read_cell(self, attributes: dict[str, str]) -> None:
        if self.columns.stop > self.column_count or not self.is_row_checked:
            self.column_count, self.is_row_checked = max(self.column_count, self.columns.stop), True
            limits.check_shape(self.label, self.rows.stop, self.column_count, limits.MAX_WORKBOOK_CELLS)
            if self.is_row_hidden:
                self.formats.hidden_rows.update(self.rows)
        if "table:formula" in attributes and not any(name.endswith((":value", "-value")) for name in attributes):
            self.formats.uncached_cells += (cells := self._list_cells())
            self.uncached_count = len(cells)
        if attributes.get("office:value-type") == "percentage":
            self.formats.cell_kinds |= dict.fromkeys(self._list_cells(), "percent")
        elif "office:time-value" in attributes and (time := _WHOLE_MINUTES.fullmatch(attributes["office:time-value"])):
            self.time = tuple(map(int, time.groups()))
        if "table:number-rows-spanned" in attributes or "table:number-columns-spanned" in attributes:
            height, width = (int(attributes.get(f"table:number-{axis}-spanned", 1)) for axis in ("rows", "columns"))
            top, left = self.rows.start, self.columns.start
            self.formats.merged_ranges.append(((top, left), (top + height - 1, left + width - 1)))
