"""The extent and formats of xlsx sheets, which calamine does not report.

Sheet XML is scanned with regular expressions: a parser callback for each cell would double the time to read a workbook.
"""

import io
import posixpath
import re
import zipfile
from xml.etree import ElementTree

from reporter.ingest.readers import limits
from reporter.ingest.readers.sheet_formats import CellIndex, FormatKind, SheetFormats, classify_number_format

# The built-in number formats that `classify_number_format` recognises, by id.
_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%", "20": "h:mm"}
# calamine allocates the whole rectangle. Beyond this many cells, blank strings must not extend it.
_MAX_PADDED_CELLS = 1_000_000
_PREFIX = rb"(?:\w+:)?"
_CELL = rb"<" + _PREFIX + rb'c (?=[^>]*?\br="([A-Z]+)(\d+)")'
_FILLED_ROW = re.compile(rb'row r="(\d+)"[^>]*(?<!/)>\s*(?:<' + _PREFIX + rb"c [^>]*/>\s*)*+<" + _PREFIX + rb"c\b")
_FAR_COLUMN = re.compile(rb'c r="([A-Z]{2,3})\d+"[^>/]*>\s*<(?!/)')
_HIDDEN_ROW = re.compile(rb'row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')
_FORMULA = re.compile(
    _CELL + rb'(?![^>]*\bt="(?:str|e|b|inlineStr)")[^>/]*>\s*<' + _PREFIX + rb"f\b[^>]*?(?:/>|>[^<]*</[\w:]+>)\s*"
    rb"(?:<" + _PREFIX + rb"v>([^<]*))?"
)
_STRING_CELL = re.compile(rb"<(" + _PREFIX + rb'c) [^>]*\bt="(s|str|inlineStr)"[^>/]*>(.*?)</\1>', re.DOTALL)


def inspect_xlsx(label: str, raw: bytes, archive: zipfile.ZipFile) -> tuple[bytes, dict[str, SheetFormats]]:
    """Check the limits. Return `raw` without stray blank cells, and the formats of each sheet by name."""
    style_kinds, workbook = _read_style_kinds(archive), _read_xml(archive, "xl/workbook.xml")
    recalculates = workbook.find("{*}calcPr[@fullCalcOnLoad]") is not None
    formats, trimmed_parts = {}, {}
    for name, path in _list_sheet_paths(archive, workbook).items():
        xml = archive.read(path)
        row_count, column_count = _measure_extent(xml)
        is_sparse = row_count * column_count > max(_MAX_PADDED_CELLS, len(xml))
        if is_sparse or column_count > limits.MAX_COLUMNS:
            xml = trimmed_parts[path] = _remove_blank_strings(xml, archive)
            row_count, column_count = _measure_extent(xml)
        limits.check_shape(label, row_count, column_count, limits.MAX_WORKBOOK_CELLS)
        formats[name] = _read_formats(xml, style_kinds, recalculates)
    if not trimmed_parts:
        return raw, formats
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as trimmed:
        for path in dict.fromkeys(archive.namelist()):
            trimmed.writestr(path, trimmed_parts.get(path) or archive.read(path))
    return buffer.getvalue(), formats


def _read_xml(archive: zipfile.ZipFile, path: str) -> ElementTree.Element:
    return ElementTree.fromstring(archive.read(path) if path in archive.namelist() else "<missing/>")


def _list_sheet_paths(archive: zipfile.ZipFile, workbook: ElementTree.Element) -> dict[str, str]:
    targets = {link.get("Id"): link.get("Target", "") for link in _read_xml(archive, "xl/_rels/workbook.xml.rels")}
    paths = {
        sheet.get("name", ""): posixpath.normpath(posixpath.join("xl", targets.get(link_id, ""))).lstrip("/")
        for sheet in workbook.iterfind("{*}sheets/{*}sheet")
        for attribute, link_id in sheet.items()
        if attribute.endswith("}id")
    }
    return {name: path for name, path in paths.items() if path in archive.namelist()}


def _read_style_kinds(archive: zipfile.ZipFile) -> dict[int, FormatKind]:
    styles = _read_xml(archive, "xl/styles.xml")
    custom_formats = styles.iterfind("{*}numFmts/{*}numFmt")
    codes = _BUILT_IN_FORMATS | {code.get("numFmtId", ""): code.get("formatCode", "") for code in custom_formats}
    return {
        index: kind
        for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        if (kind := classify_number_format(codes.get(style.get("numFmtId", ""), "")))
    }


def _measure_extent(xml: bytes) -> tuple[int, int]:
    row_count = max(map(int, _FILLED_ROW.findall(xml)), default=0)
    return row_count, max([26, *(_to_index(letters, b"1")[1] + 1 for letters in set(_FAR_COLUMN.findall(xml)))])


def _remove_blank_strings(xml: bytes, archive: zipfile.ZipFile) -> bytes:
    shared_strings = enumerate(_read_xml(archive, "xl/sharedStrings.xml"))
    blank_indices = {str(index) for index, string in shared_strings if not "".join(string.itertext()).strip()}

    def remove_if_blank(cell: re.Match[bytes]) -> bytes:
        text = re.sub(rb"<f\b.*</f>|<[^>]*>", b"", cell[3]).decode(errors="replace").strip()
        return b"" if not text or (cell[2] == b"s" and text in blank_indices) else cell[0]

    return _STRING_CELL.sub(remove_if_blank, xml)


def _read_formats(xml: bytes, style_kinds: dict[int, FormatKind], recalculates: bool) -> SheetFormats:
    """`recalculates` marks a workbook whose writer may have stored 0 for every formula."""
    formats = SheetFormats()
    if style_kinds:
        styled_cell = _CELL + rb'[^>]*?\bs="(%b)"[^>/]*>' % "|".join(map(str, style_kinds)).encode()
        cells = re.findall(styled_cell, xml)
        formats.cell_kinds = {_to_index(letters, row): style_kinds[int(style)] for letters, row, style in cells}
    if b"hidden=" in xml:
        formats.hidden_rows = {int(row) - 1 for row in _HIDDEN_ROW.findall(xml)}
    if b"</f>" in xml or b":f>" in xml:
        formulas = _FORMULA.findall(xml)
        has_no_values = recalculates and all(value in (b"", b"0") for _, _, value in formulas)
        formats.uncached_cells = [
            _to_index(letters, row) for letters, row, value in formulas if has_no_values or not value
        ]
    return formats


def _to_index(column_letters: bytes, row_number: bytes) -> CellIndex:
    column_number = 0
    for letter in column_letters:
        column_number = 26 * column_number + letter - 64
    return int(row_number) - 1, column_number - 1
