"""The columns that identify athletes, and the athlete of each row."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import format_quoted_list, make_input_error
from reporter.ingest import notes
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cells_to_text, get_non_empty_mask, is_numeric, join_columns
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.numbers import parse_number
from reporter.ingest.readers.raw_table import RawTable, format_row_numbers
from reporter.ingest.tables.row_classification import classify_rows
from reporter.model.notes import DataNote
from reporter.spec.schema import FileSpec

_SAMPLE_ROWS = 1000


def infer_id_columns(cells: Mapping[str, pd.Series], options: FileSpec) -> list[str]:
    """Return the headers of the columns that name the rows, or none if only their position does."""
    used_names = set(map(normalise_name, (*options.date, *options.split, options.long.metric if options.long else "")))
    headers = [
        header
        for header, column in cells.items()
        if normalise_name(header) not in used_names
        and get_non_empty_mask(column if is_numeric(column) else column.head(_SAMPLE_ROWS)).any()
    ]
    first_names, last_names, names = (
        list(filter(pattern.fullmatch, headers))
        for pattern in (header_patterns.FIRST_NAME, header_patterns.LAST_NAME, header_patterns.NAME)
    )
    codes = list(filter(header_patterns.is_athlete_code, headers))
    if options.name and codes:
        return codes[:1]
    if first_names and (last_names or names) and not any("full" in normalise_name(header) for header in names):
        return [first_names[0], (last_names or names)[0]]
    if names or codes or last_names:
        return (names or codes or last_names)[:1]
    scores = {}
    for header in headers:
        if (
            is_numeric(cells[header])
            or header_patterns.ADDRESS.fullmatch(header)
            or header_patterns.DATE.fullmatch(header)
        ):
            continue
        sample = [text for text in cells_to_text(cells[header].head(_SAMPLE_ROWS)) if text]
        is_text = sum(parse_number(text).form in ("word", "unreadable") for text in sample) > len(sample) / 2
        is_unique = is_text and len(set(sample)) == len(sample)
        is_group = header_patterns.SEX.fullmatch(header) or header_patterns.GROUP.fullmatch(header)
        is_counter = header == headers[0] and header_patterns.COUNTER.fullmatch(header)
        if ((is_text and "@" not in sample[0]) or is_counter) and (is_unique or not is_group):
            scores[header] = (is_unique, is_text, len(set(sample)))
    return sorted(scores, key=scores.__getitem__, reverse=True)[:1]


def find_athlete_rows(
    table: RawTable, cells: Mapping[str, pd.Series], options: FileSpec
) -> tuple[pd.Series, Array, list[DataNote]]:
    """Return each row's id, the mask of the rows that are athletes', and notes on the others."""
    row_index = next(iter(cells.values())).index
    numeric_first = sorted(table.columns.values(), key=is_numeric, reverse=True)
    if not any(get_non_empty_mask(column).any() for column in numeric_first):
        raise make_input_error("no_rows", f"{table.label} has a header but no rows under it.", file=table.file)
    if not options.id:
        ids = pd.Series([f"Row {row}" for row in row_index], row_index, dtype=object)
        has_cells = np.any([get_non_empty_mask(column) for column in table.columns.values()], axis=0)
        return ids, has_cells, [notes.make_no_names_note(table.label)]
    ids = join_columns([cells[header] for header in options.id])
    other_columns = {header: column for header, column in cells.items() if header not in options.id}
    is_athlete, summary_labels, nameless_rows = classify_rows(ids, " ".join(options.id), other_columns)
    if nameless_rows and options.unreadable == "stop":
        message = (
            f"{table.label}, row {format_row_numbers(nameless_rows, 30)}: results with nothing under "
            f'{format_quoted_list(options.id)}. Fill in the name, or set unreadable = "skip".'
        )
        raise make_input_error("rows_without_id", message, file=table.file, rows=nameless_rows)
    row_notes = [notes.make_summary_rows_note(table.label, summary_labels)] if summary_labels else []
    return (
        ids,
        is_athlete,
        row_notes + ([notes.make_nameless_rows_note(table.label, nameless_rows)] if nameless_rows else []),
    )
