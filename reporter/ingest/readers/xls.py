"""The formats of xls sheets, which calamine does not report."""

import io
import re
import struct

import xlrd

from reporter.ingest.readers.sheet_formats import CellIndex, SheetFormats, classify_number_format

# BIFF8 record types, and the start of the BOF record of a worksheet.
_BOF, _FORMULA = 0x0809, 0x0006
_WORKSHEET_BOF = b"\x00\x06\x10\x00"
# A formula's stored result when it is the empty string, which is also what libraries that cannot calculate write.
_EMPTY_RESULT = re.compile(rb"\x03.{5}\xff\xff", re.DOTALL)
# The tokens of a formula that can give the empty string: a shared formula, or one with the literal "".
_MAY_BE_EMPTY = re.compile(rb"\A\x01|\x17\x00[\x00\x01]")


def inspect_xls(raw: bytes) -> dict[str, SheetFormats]:
    """Return the formats of each sheet by name."""
    workbook = xlrd.open_workbook(
        file_contents=raw,
        formatting_info=True,
        ragged_rows=True,
        logfile=io.StringIO(),
        ignore_workbook_corruption=True,
    )
    codes = {key: number_format.format_str or "" for key, number_format in workbook.format_map.items()}
    style_kinds = [classify_number_format(codes.get(style.format_key, "")) for style in workbook.xf_list]
    uncached_cells = _find_uncached_formulas(raw)
    return {
        sheet.name: SheetFormats(
            cell_kinds={
                (row, column): kind
                for row in range(sheet.nrows)
                for column in range(sheet.row_len(row))
                if (kind := style_kinds[sheet.cell_xf_index(row, column)])
            },
            uncached_cells=uncached_cells.get(sheet.number, []),
            hidden_rows={row for row, row_info in sheet.rowinfo_map.items() if row_info.hidden},
        )
        for sheet in workbook.sheets()
    }


def _find_uncached_formulas(raw: bytes) -> dict[int, list[CellIndex]]:
    """Return the formula cells by worksheet index, if the workbook was never calculated.

    That is so if every stored result is the empty string, although some formula cannot give it.
    """
    document = xlrd.compdoc.CompDoc(raw, logfile=io.StringIO(), ignore_workbook_corruption=True)
    stream = document.get_named_stream("Workbook") or b""
    cells: dict[int, list[CellIndex]] = {}
    offset, sheet_index, is_uncalculated = 0, -1, False
    while offset + 4 <= len(stream):
        record_type, length = struct.unpack_from("<HH", stream, offset)
        offset += 4 + length
        if record_type == _BOF:
            sheet_index += stream.startswith(_WORKSHEET_BOF, offset - length)
        elif record_type == _FORMULA:
            record = stream[offset - length : offset]
            if not _EMPTY_RESULT.match(record, 6):
                return {}
            cells.setdefault(sheet_index, []).append(struct.unpack_from("<HH", record))
            is_uncalculated |= not _MAY_BE_EMPTY.search(record[22:])
    return cells if is_uncalculated else {}
