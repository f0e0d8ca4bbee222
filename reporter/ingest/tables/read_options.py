"""Application of the spec's read options to one raw table."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import ErrorCollector, InputIssue, make_input_error, suggest_match
from reporter.ingest import notes
from reporter.ingest.parsing.cells import cells_to_text, get_non_empty_mask
from reporter.ingest.parsing.dates import parse_date_column
from reporter.ingest.parsing.header_patterns import DATE, TEST_NAMES
from reporter.ingest.parsing.normalisation import NameIndex, normalise_name
from reporter.ingest.parsing.units import split_unit
from reporter.ingest.readers.raw_table import RawTable, check_unique_header
from reporter.ingest.readers.requested_columns import SHEET_COLUMN, RequestedColumns, list_option_columns
from reporter.ingest.tables.column_edits import recode_columns, rename_columns, resolve_renames
from reporter.ingest.tables.date_columns import find_dated_headers, name_dated_test, unpivot_dates
from reporter.ingest.tables.garbled_text import check_names
from reporter.ingest.tables.id_columns import find_athlete_rows, infer_id_columns
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.ingest.tables.row_filters import find_excluded_rows, match_rows
from reporter.model.notes import DataNote
from reporter.spec.schema import FileSpec


def parse_table(
    table: RawTable,
    options: FileSpec,
    is_single_file: bool,
    requested: RequestedColumns | None = None,
    recode: Mapping[str, Mapping[str, list[str]]] | None = None,
) -> ParsedTable:
    """Apply `options` to `table`. Unless `is_single_file`, it may lack the columns of date, split, long and where."""
    requested = requested or RequestedColumns()
    new_names = resolve_renames(table, options.rename)
    cells, trial_names = rename_columns(table, new_names, requested.text_names)
    headers_by_original = {header: header if header in trial_names else name for header, name in new_names.items()}
    row_index = next(iter(cells.values())).index
    if table.sheet and normalise_name(SHEET_COLUMN) in requested.text_names and not NameIndex(cells).find(SHEET_COLUMN):
        cells[SHEET_COLUMN] = pd.Series(table.sheet, row_index, dtype=object)
    cells = recode_columns(cells, recode or {})
    header_index = NameIndex(cells)
    can_take_dates = _can_take_dates(cells, options)
    dated_headers = find_dated_headers(cells, requested) if can_take_dates else {}
    has_implied_dates = bool(dated_headers or (can_take_dates and table.sheet_date))
    must_have_columns = is_single_file and not table.has_siblings
    headers = _find_option_headers(table, cells, options, must_have_columns, has_implied_dates)
    has_date_column = bool(options.date and header_index.find(options.date[0]))
    long = options.long if len(headers["long"]) == 2 else None
    options = options.model_copy(update={"split": headers["split"], "long": long, "id": headers["id"]})
    ids, is_athlete, table_notes = find_athlete_rows(table, cells, options)
    check_names(table, " ".join(options.id), ids[is_athlete])
    if name_header := header_index.find(options.name or ""):
        check_names(table, name_header, cells_to_text(cells[name_header]))
    is_selected = is_athlete.copy()
    for name, accepted in options.where.items():
        if where_header := header_index.find(name):
            is_selected &= match_rows(table.label, where_header, cells[where_header], accepted, must_have_columns)
    filtered_out = (
        frozenset(ids[is_athlete & ~is_selected]) - frozenset(ids[is_selected]) if options.where else frozenset()
    )
    is_selected, flag_notes = _remove_excluded_rows(table, cells, is_selected, requested, options)
    table_notes += flag_notes
    if table.hidden_rows and (hidden_count := int(row_index[is_selected].isin(table.hidden_rows).sum())):
        table_notes.append(notes.make_hidden_rows_note(table.label, hidden_count))
    tokens = {headers_by_original.get(header, header): words for header, words in table.missing_tokens.items()}
    if not is_selected.all():
        ids, cells = ids[is_selected], {header: column[is_selected] for header, column in cells.items()}
    date_headers = headers["date"] if has_date_column else []
    if has_implied_dates:
        date_headers = [header_index.find(name := [*options.date, "Date"][0]) or name]
        options = options.model_copy(update={"date": date_headers})
    if dated_headers:
        test_name = name_dated_test(table, requested, is_single_file)
        dated_headers = {header: (test or test_name, date) for header, (test, date) in dated_headers.items()}
        for header in dated_headers.keys() & tokens.keys():
            cells[header] = cells[header].astype(object).fillna(tokens.pop(header))
        id_names = requested.text_names | set(map(normalise_name, options.id))
        cells, positions = unpivot_dates(cells, dated_headers, date_headers[0], replace(requested, text_names=id_names))
        ids = ids.iloc[positions]
    elif has_implied_dates:
        cells[date_headers[0]] = pd.Series(table.sheet_date, ids.index, dtype=object)
    times = cells[date_headers[1]] if date_headers[1:] else None
    return ParsedTable(
        label=table.label,
        file=table.file,
        sheet=table.sheet,
        options=options,
        ids=ids,
        dates=parse_date_column(cells[date_headers[0]], times, requested.periods) if date_headers else None,
        cells=cells,
        role_headers=frozenset([*options.id, *headers["date"], *date_headers, *options.split, *headers["long"]]),
        duplicate_headers=table.duplicate_headers,
        separator=table.separator,
        has_decimal_commas=table.has_decimal_commas,
        missing_tokens=tokens,
        original_units={header: split_unit(original)[1] for original, header in headers_by_original.items()},
        trial_names=trial_names,
        filtered_out=filtered_out,
        filtered_by=frozenset(map(normalise_name, headers["where"])),
        notes=table_notes,
    )


def _can_take_dates(cells: Mapping[str, pd.Series], options: FileSpec) -> bool:
    """Return whether headers or a sheet's name may date the rows: the table has no dates, and they are not off."""
    if options.roster or ("date" in options.model_fields_set and not options.date):
        return False
    date_names = set(map(normalise_name, options.date[:1]))
    date_columns = (
        column
        for header, column in cells.items()
        if normalise_name(header) in date_names or (not date_names and DATE.fullmatch(header))
    )
    return not any(get_non_empty_mask(column).any() for column in date_columns)


def _find_option_headers(
    table: RawTable, cells: Mapping[str, pd.Series], options: FileSpec, must_have_columns: bool, has_implied_dates: bool
) -> dict[str, list[str]]:
    """Return the headers in `cells` of the columns that each read option names, with the id inferred if unset."""
    header_index, errors, headers = NameIndex(cells), ErrorCollector(), {}
    for key, names in (list_option_columns(options) | {"id": options.id}).items():
        is_required = key == "id" or (must_have_columns and not (key == "date" and has_implied_dates))
        for name in names:
            with errors.collect():
                check_unique_header(table.label, table.duplicate_headers, name)
                if is_required and not header_index.find(name):
                    remedy = f' If it has another name there, add rename = {{ "That name" = "{name}" }}.'
                    message = f'{table.label} has no column "{name}" for {key}. {suggest_match(name, cells)}'
                    message += "" if must_have_columns else remedy
                    errors.add(InputIssue("unknown_column", message, file=table.file, key=key, column=name))
        headers[key] = [header for name in names if (header := header_index.find(name))]
    if not options.id:
        headers["id"] = infer_id_columns(cells, options)
        if header := next(filter(TEST_NAMES.fullmatch, headers["id"][:1]), None):
            message = (
                f'{table.label} seems to have a row for each test, under "{header}". Give it a row for each athlete '
                f'(in a spreadsheet, paste it transposed). If those rows are the athletes, set id = "{header}".'
            )
            errors.add(InputIssue("transposed_table", message, file=table.file, column=header))
    errors.raise_if_any()
    if not headers["id"] and not must_have_columns:
        message = f'{table.label} has no column that names the athletes. Give one with id = "...".'
        raise make_input_error("no_id_column", message, file=table.file)
    return headers


def _remove_excluded_rows(
    table: RawTable, cells: Mapping[str, pd.Series], is_selected: Array, requested: RequestedColumns, options: FileSpec
) -> tuple[Array, list[DataNote]]:
    """Return `is_selected` without the rows that a flag excludes. A column that the spec uses is no flag."""
    used_headers = {header for header in cells if normalise_name(header) in requested.names or header in options.id}
    row_index, flag_notes = next(iter(cells.values())).index, []
    for header, is_excluded in find_excluded_rows(cells, used_headers).items():
        if not (rows := row_index[is_excluded & is_selected].tolist()):
            continue
        is_selected = np.asarray(is_selected & ~is_excluded)
        if not is_selected.any():
            message = (
                f'{table.label}: the column "{header}" marks every row as excluded. If that is not what it means, '
                f'add rename = {{ "{header}" = "Note" }}, or select rows by it with where.'
            )
            raise make_input_error("all_rows_excluded", message, file=table.file, column=header)
        flag_notes.append(notes.make_excluded_rows_note(table.label, header, rows))
    return is_selected, flag_notes
