"""CSV, TSV and other delimited text."""

import csv
import io
import itertools
import re
import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.encoding import decode
from reporter.errors import make_input_error
from reporter.ingest.parsing.normalisation import normalise_text
from reporter.ingest.readers import limits
from reporter.ingest.readers.header import HEAD_ROWS
from reporter.ingest.readers.numeric_fast_path import NumericFastPath, plan_fast_path
from reporter.ingest.readers.raw_table import RawTable, build_table, require_header_row
from reporter.ingest.readers.requested_columns import RequestedColumns
from reporter.spec import ReadOptions

_SAMPLE_CHARACTERS = 6_000
# Allows for rows that are longer than any in the first HEAD_ROWS.
_SPARE_COLUMNS = 6
_MARKUP = re.compile(r'\s*(?:<[?!]|<html|<table|\[?\s*\{\s*"[^"]*"\s*:)', re.IGNORECASE)


def read_delimited(label: str, raw: bytes, options: ReadOptions, requested: RequestedColumns) -> RawTable:
    line_count = int(np.count_nonzero(np.frombuffer(raw, np.uint8) == ord("\n"))) or raw.count(b"\r")
    limits.check_shape(label, line_count, 1)
    content, has_guessed_code_page = _convert_to_utf8(label, raw, options.encoding)
    head_lines = [line.decode() for line in itertools.islice(io.BytesIO(content), HEAD_ROWS)]
    if _MARKUP.match("".join(head_lines[:5])):
        message = f"{label} holds a web page, XML or JSON, not a table. Save it as CSV or xlsx."
        raise make_input_error("markup_file", message, file=label)
    separator = _detect_separator(head_lines)
    try:
        reader = csv.reader(head_lines, delimiter=separator, skipinitialspace=True)
        rows = [(cells, reader.line_num) for cells in reader]
        width = max((len(cells) for cells, _ in rows), default=0)
        limits.check_shape(label, line_count, width)
        head = [[normalise_text(cell) for cell in cells] for cells, _ in rows]
        header_index = require_header_row(label, head, requested.names)
        header = head[header_index]
        fast_path = plan_fast_path(
            header,
            head[header_index + 1 :],
            separator,
            options.decimal,
            requested.text_names | requested.renamed_text_names,
        )
        # Sliced here, because `skiprows` counts quotes and empty lines differently from the csv module.
        body_content = content[len("".join(head_lines[: rows[header_index][1]]).encode()) :]
        body, tokens = _parse_body(body_content, separator, header_index + 2, width + _SPARE_COLUMNS, fast_path)
    except (pd.errors.ParserError, csv.Error) as error:
        cause = str(error).removeprefix("Error tokenizing data. C error: ").strip()
        message = f'{label} cannot be split at "{separator}": {cause}. Look there for a stray quote or separator.'
        raise make_input_error("malformed_csv", message, file=label, separator=separator) from error
    if header_index + 1 + len(body) < line_count + (not raw.endswith(b"\n")):
        _check_unclosed_quotes(label, body, len(header), separator)
    table = build_table(label, head, header_index, body, requested.names, separator)
    return replace(
        table,
        missing_tokens={name: tokens[cells.name] for name, cells in table.columns.items() if cells.name in tokens},
        has_decimal_commas=fast_path.decimal == ",",
        has_guessed_code_page=has_guessed_code_page,
    )


def _convert_to_utf8(label: str, raw: bytes, encoding: str | None) -> tuple[bytes, bool]:
    """Return `raw` as UTF-8 with Unix line ends, and whether its code page was a guess."""
    text = decode(raw, label, encoding)
    content = text.encode().replace(b"\0", b"")
    if b"\r" in content:
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return content, not encoding and len(text) == len(raw) and not text.isascii()


def _detect_separator(lines: list[str]) -> str:
    line_count = max(4, int(np.searchsorted(np.cumsum([len(line) for line in lines]), _SAMPLE_CHARACTERS)))
    sample = "".join(lines[:line_count])[: 40 * _SAMPLE_CHARACTERS]
    separators = [separator for separator in ",;\t|" if separator in sample]
    if len(separators) < 2:
        return separators[0] if separators else ","
    import clevercsv

    dialect = clevercsv.Sniffer().sniff(sample, delimiters=separators)
    return (dialect and dialect.delimiter) or ","


def _parse_body(
    content: bytes, separator: str, first_row_number: int, width: int, fast_path: NumericFastPath
) -> tuple[pd.DataFrame, dict[object, pd.Series]]:
    """Return the rows of `content`, and by column index the words that were replaced by NaN."""

    def read_csv(**conversion: Any) -> pd.DataFrame:
        # Parsed in chunks, a column may hold both numbers and text, which later steps accept.
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            frame: pd.DataFrame = pd.read_csv(
                io.BytesIO(content),
                sep=separator,
                header=None,
                names=range(width),
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                **conversion,
            )
        return frame.set_axis(pd.RangeIndex(first_row_number, first_row_number + len(frame)))

    numeric_indices = fast_path.column_indices
    text_indices = set(range(width - _SPARE_COLUMNS)) - numeric_indices
    body = read_csv(
        decimal=fast_path.decimal,
        dtype=dict.fromkeys(text_indices, object),
        na_values={
            index: ["", *(fast_path.missing_tokens if index in numeric_indices else ())] for index in range(width)
        },
    )
    missing_masks = {index: mask for index in numeric_indices if (mask := body[index].isna().to_numpy()).any()}
    candidates = (token for token in fast_path.missing_tokens if _may_contain_cell(content, token, separator))
    if not missing_masks or not (present_tokens := list(candidates)):
        return body, {}
    raw_cells = None
    if present_tokens[1:] or not _is_in_every_missing_cell(present_tokens[0], content, body, missing_masks.values()):
        # Fixed-width bytes need no Python object for each cell.
        raw_cells = read_csv(dtype=f"S{max(map(len, fast_path.missing_tokens))}", na_filter=False)
    tokens: dict[object, pd.Series] = {}
    for index, is_missing in missing_masks.items():
        if raw_cells is None:
            words = pd.Series(present_tokens[0], body.index[is_missing], dtype=object)
        else:
            cells = raw_cells[index].to_numpy()
            rows = np.flatnonzero(is_missing & (cells != b""))
            words = pd.Series(cells[rows].astype(str), body.index[rows], dtype=object)
        if body[index].dtype.kind == "f":
            tokens[index] = words
        else:
            # The column holds text, as under a repeated header, so the words can stay in their cells.
            body[index] = body[index].astype(object).fillna(words)
    return body, tokens


def _is_in_every_missing_cell(token: str, content: bytes, body: pd.DataFrame, missing_masks: Iterable[Array]) -> bool:
    """Return whether `token` is in `content` once for each cell of `missing_masks`, besides the text of `body`."""
    columns = (cells.dropna().tolist() for _, cells in body.select_dtypes(exclude="number").items())
    text_count = sum("\n".join(map(str, cells)).count(token) for cells in columns)
    # A token of one character may be part of a number, as - and e are.
    return len(token) > 1 and content.count(token.encode()) - text_count == sum(map(np.count_nonzero, missing_masks))


def _may_contain_cell(content: bytes, text: str, separator: str) -> bool:
    """Return False if no cell of `content` is `text`. A search for one byte is the fastest, so it comes first."""
    endings = (f"{text}{end}".encode() for end in (separator, "\n", '"'))
    return content.endswith(text.encode()) or any(
        all(byte in content for byte in ending) and ending in content for ending in endings
    )


def _check_unclosed_quotes(label: str, body: pd.DataFrame, header_length: int, separator: str) -> None:
    """Raise for a stray opening quote, which makes one cell of all the rows up to the next quote."""
    for _, cells in body.select_dtypes(exclude="number").items():
        for row, cell in cells.dropna().items():
            spans_rows = isinstance(cell, str) and "\n" in cell and cell.count(separator) >= header_length - 1
            if spans_rows and re.search(rf"{re.escape(separator)}\d", cell):
                message = f"{label}, row {row}: a quote opens here and closes rows later. Remove the quote."
                raise make_input_error("unclosed_quote", message, file=label, row=row)
