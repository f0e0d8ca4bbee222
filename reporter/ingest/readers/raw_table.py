"""The cells of one file or sheet under their headers, before the spec gives them a meaning."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reporter.errors import InputError, format_quoted_list, make_input_error
from reporter.ingest.parsing.cells import get_non_empty_mask
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.readers.blocks import align_blocks, find_repeated_headers
from reporter.ingest.readers.header import find_header, name_columns


@dataclass(frozen=True)
class RawTable:
    """`columns` are indexed by the row numbers that a spreadsheet shows. `label` names the file and any sheet."""

    label: str
    file: str
    columns: dict[str, pd.Series]
    duplicate_headers: dict[str, list[str]]
    separator: str = ""
    sheet: str = ""
    # Set if other sheets of the workbook are read too.
    has_siblings: bool = False
    # The words that the CSV parser replaced by NaN, by header.
    missing_tokens: Mapping[str, pd.Series] = field(default_factory=dict)
    has_decimal_commas: bool = False
    # Set for text that is not Unicode, when the spec names no encoding.
    has_guessed_code_page: bool = False
    hidden_rows: frozenset[int] = frozenset()
    # The name of the sheet, if it is a date or a period that applies to the rows.
    sheet_date: str = ""


def make_empty_file_error(label: str) -> InputError:
    return make_input_error(
        "empty_file", f"{label} is empty. It needs a header row and a row for each athlete.", file=label
    )


def require_header_row(label: str, head: Sequence[Sequence[str]], known_names: Collection[str]) -> int:
    header_index = find_header(head, known_names)
    if header_index is None:
        raise make_empty_file_error(label)
    return header_index


def build_table(
    label: str,
    head: Sequence[Sequence[str]],
    header_index: int,
    body: pd.DataFrame,
    known_names: Collection[str] = (),
    separator: str = "",
) -> RawTable:
    """Return the table with the header `head[header_index]` and the rows `body`, indexed by row number."""
    header, band = head[header_index], head[header_index - 1] if header_index else []
    repeated_headers = find_repeated_headers(header, body)
    if separator:
        _check_row_lengths(label, body, len(header), repeated_headers, separator)
    if repeated_headers:
        header, body = align_blocks(header, band, body, repeated_headers)
    names, duplicate_headers = name_columns([band, header], 1, body.shape[1], known_names)
    titles = [*header, *[""] * body.shape[1]]
    columns = {
        name: cells
        for name, title, (_, cells) in zip(names, titles, body.items(), strict=False)
        if title or get_non_empty_mask(cells).any()
    }
    return RawTable(label, label, columns, duplicate_headers, separator)


def _check_row_lengths(
    label: str, body: pd.DataFrame, header_length: int, repeated_headers: Mapping[int, list[str]], separator: str
) -> None:
    """Raise for rows with more cells than their header: their results would be under the wrong tests."""
    max_lengths = np.full(len(body), header_length)
    for position, cells in repeated_headers.items():
        length = max(header_length, 1 + max(index for index, cell in enumerate(cells) if cell))
        if length != max_lengths[-1]:
            max_lengths[position:] = length
    is_too_long = np.zeros(len(body), bool)
    for index in range(header_length, body.shape[1]):
        is_too_long |= get_non_empty_mask(body[index]) & (index >= max_lengths)
    if rows := body.index[is_too_long].tolist():
        raise make_input_error(
            "too_many_cells",
            f"{label}, row {format_row_numbers(rows)}: more cells than the {header_length} of the header. "
            f'Put quotes round any cell that holds "{separator}", or add the missing header.',
            file=label,
            rows=rows,
        )


def format_row_numbers(rows: Sequence[int], max_count: int = 10) -> str:
    return ", ".join(map(str, rows[:max_count])) + (f" and {len(rows) - max_count} more" if rows[max_count:] else "")


def check_unique_header(label: str, duplicate_headers: Mapping[str, list[str]], name: str) -> None:
    if choices := duplicate_headers.get(normalise_name(name)):
        raise make_input_error(
            "duplicate_header",
            f'{label} has {len(choices)} columns headed "{name}". '
            f"Rename one, or choose among {format_quoted_list(choices)}.",
            file=label,
            column=name,
            choices=choices,
        )
