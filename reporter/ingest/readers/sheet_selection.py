"""Which sheets of a workbook are read, and which of them are named by a date."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from reporter.errors import format_quoted_list, make_input_error
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cell_to_text
from reporter.ingest.parsing.dates import split_date
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.numbers import parse_number
from reporter.ingest.parsing.units import split_unit
from reporter.ingest.readers.header import HEAD_ROWS
from reporter.ingest.readers.raw_table import RawTable
from reporter.ingest.readers.requested_columns import SHEET_COLUMN, RequestedColumns
from reporter.ingest.readers.sheet_formats import UNCACHED_FORMULA
from reporter.spec import ReadOptions

_NON_RESULT_PATTERNS = (header_patterns.DATE, header_patterns.CODE, header_patterns.COUNTER, header_patterns.YEAR)
# Stands for the headers of a sheet that has one test, with its dates across the columns.
_UNNAMED_TEST = ""


def add_sheet_dates(tables: Sequence[RawTable], requested: RequestedColumns) -> list[RawTable]:
    """Set `sheet_date` from each sheet's name. One sheet that is named by a year alone gets none."""
    dates = [split_date(table.sheet, requested.periods)[1] for table in tables]
    if not requested.periods and len(distinct := set(dates) - {""}) <= 1 and all(map(str.isdigit, distinct)):
        return list(tables)
    return [replace(table, sheet_date=date) for table, date in zip(tables, dates, strict=True)]


def has_results(table: RawTable) -> bool:
    return bool(_list_result_names(table, ReadOptions(), RequestedColumns()))


def select_sheets(
    tables: Sequence[RawTable], exact_names: Collection[str], options: ReadOptions, requested: RequestedColumns
) -> list[RawTable]:
    """Return the `tables` that are in `exact_names` or hold the spec's columns, in the order given."""
    if len(tables) == 1:
        return list(tables)
    results = {table.sheet: _list_result_names(table, options, requested) for table in tables}
    headers = {
        table.sheet: set(map(normalise_name, (*_list_headers(table, options), SHEET_COLUMN))) for table in tables
    }
    # A sheet that heads its names differently is a candidate, so that an error says so.
    id_names = set(map(normalise_name, options.id))
    candidates = [
        table
        for table in tables
        if headers[table.sheet] >= id_names
        or (results[table.sheet] and any(map(header_patterns.NAME.fullmatch, table.columns)))
    ]
    selected = [table for table in candidates if results[table.sheet]]
    if requested.metric_names and not options.long:
        named = [
            table for table in selected if any(map(requested.is_metric, _list_test_names(table, options, requested)))
        ]
        selected = named or [table for table in selected if _UNNAMED_TEST in results[table.sheet]]
    if selected and not options.sheet:
        selected = _drop_undated_copies(selected, results, headers, options, requested)
        if not requested.metric_names:
            selected = _select_one_layout(selected, results, headers, requested)
    selected_names = {*exact_names, *(table.sheet for table in selected)}
    if not selected_names:
        # The errors about the closest sheet name the missing columns.
        return [max(tables, key=lambda table: (len(headers[table.sheet] & requested.names), len(results[table.sheet])))]
    missing_attributes = requested.attribute_names.difference(*(headers[name] for name in selected_names))
    selected_names |= {table.sheet for table in candidates if headers[table.sheet] & missing_attributes}
    return [table for table in tables if table.sheet in selected_names]


def _have_similar_results(first_names: Collection[str], second_names: Collection[str]) -> bool:
    return len(set(first_names) & set(second_names)) > min(len(first_names), len(second_names)) / 2


def _list_headers(table: RawTable, options: ReadOptions) -> list[str]:
    new_names = {normalise_name(old): new for old, new in options.rename.items()}
    return [new_names.get(normalise_name(header), header) for header in table.columns]


def _list_test_names(table: RawTable, options: ReadOptions, requested: RequestedColumns) -> list[str]:
    """Return the headers of `table`, and the tests that headers with a date refer to."""
    headers = _list_headers(table, options)
    return [*headers, *(split_date(header, requested.periods)[0] or table.sheet for header in headers)]


def _list_result_names(table: RawTable, options: ReadOptions, requested: RequestedColumns) -> set[str]:
    """Return the normalised names, without unit or date, of the columns that hold numbers."""
    names = set()
    for header, cells in zip(_list_headers(table, options), table.columns.values(), strict=True):
        if options.long and normalise_name(header) != normalise_name(options.long.value):
            continue
        if requested.is_metric(header) or not any(pattern.fullmatch(header) for pattern in _NON_RESULT_PATTERNS):
            forms = [parse_number(cell_to_text(cell), "ft-in").form for cell in cells.dropna().head(HEAD_ROWS)]
            if set(forms) - {"blank", "word", "unreadable"} or (cells == UNCACHED_FORMULA).any():
                names.add(normalise_name(split_unit(split_date(header, requested.periods)[0])[0]))
    return names


def _drop_undated_copies(
    tables: list[RawTable],
    results: dict[str, set[str]],
    headers: dict[str, set[str]],
    options: ReadOptions,
    requested: RequestedColumns,
) -> list[RawTable]:
    """Drop sheets without dates, such as a summary, whose metrics are all in dated sheets."""
    date_names = set(map(normalise_name, options.date[:1]))
    dated_names = {table.sheet for table in tables if table.sheet_date or headers[table.sheet] & date_names}
    dated_results = {name for sheet in dated_names for name in results[sheet]}
    requested_results = {normalise_name(split_unit(name)[0]) for name in requested.metric_names}

    def is_copy(table: RawTable) -> bool:
        has_other_date_column = any(map(header_patterns.DATE.fullmatch, table.columns))
        names = results[table.sheet] & requested_results or results[table.sheet]
        return table.sheet not in dated_names and not has_other_date_column and names <= dated_results

    return [table for table in tables if not is_copy(table)]


def _select_one_layout(
    tables: list[RawTable], results: dict[str, set[str]], headers: dict[str, set[str]], requested: RequestedColumns
) -> list[RawTable]:
    """Return the sheets like the one that fits best. Raise if a sheet of another layout fits equally well."""
    scores = {
        table.sheet: (len(headers[table.sheet] & requested.names), len(next(iter(table.columns.values()))) >= 3)
        for table in tables
    }
    best_names = [name for name, score in scores.items() if score == max(scores.values())]
    reference = max((results[name] for name in best_names), key=len)
    similar_names = {table.sheet for table in tables if _have_similar_results(results[table.sheet], reference)}
    if not similar_names.issuperset(best_names):
        file = tables[0].file
        raise make_input_error(
            "ambiguous_sheet",
            f"{file} has several sheets that could hold the results: {format_quoted_list(best_names)}. "
            f'Choose one with sheet = "{best_names[0]}", several with a list, or all with sheet = "*".',
            file=file,
            sheets=best_names,
        )
    return [table for table in tables if table.sheet in similar_names]
