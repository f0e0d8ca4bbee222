"""Tables with dates across the columns, reshaped to one row for each athlete and date."""

import re
from collections import Counter
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.parsing.dates import parse_date_column, split_date
from reporter.ingest.parsing.normalisation import is_pattern, normalise_name
from reporter.ingest.parsing.numbers import parse_numeric_column
from reporter.ingest.readers.raw_table import RawTable
from reporter.ingest.readers.requested_columns import RequestedColumns

# The test and the date of each header. The test is "" for a header that is only a date.
type DatedHeaders = dict[str, tuple[str, str]]
_DEFAULT_TEST_NAME = "Result"
_GENERIC_NAME = re.compile(
    r"(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|book|data|dataframe|results?|tests?|export)?[\W\d]*|.", re.I
)


def find_dated_headers(headers: Collection[str], requested: RequestedColumns) -> DatedHeaders:
    """Return the `headers` that hold a date and are not named by the spec, if some test has several dates."""
    dated_headers = {
        header: test_and_date
        for header in headers
        if (test_and_date := split_date(re.sub(r" \(column [A-Z]+\)$", "", header), requested.periods))[1]
        and not requested.is_metric(header)
        and normalise_name(header) not in requested.text_names
    }
    date_counts = Counter(test for test, _ in set(dated_headers.values()))
    return dated_headers if max(date_counts.values(), default=0) > 1 else {}


def name_dated_test(table: RawTable, requested: RequestedColumns, is_single_file: bool) -> str:
    """Return the name for a test whose headers are only dates: the spec's one metric, or the sheet's or file's name."""
    names = [table.sheet, Path(table.file).stem, _DEFAULT_TEST_NAME]
    headers = set(map(normalise_name, table.columns))
    unmatched = [
        name for name in requested.metric_names if normalise_name(name) not in headers and not is_pattern(name)
    ]
    if name := next(filter(requested.is_metric, names), None):
        return name
    if is_single_file and len(unmatched) == 1:
        return unmatched[0]
    return next((name for name in names if not _GENERIC_NAME.fullmatch(name) and not split_date(name)[1]), names[-1])


def unpivot_dates(
    columns: Mapping[str, pd.Series], dated_headers: DatedHeaders, date_header: str, requested: RequestedColumns
) -> tuple[dict[str, pd.Series], Array]:
    """Return `columns` with the dates in `date_header`, and the original position of each row.

    Other columns are repeated for each date, but for results, such as a height, which count on the last date only.
    """
    occurrences: Counter[tuple[str, str]] = Counter()
    headers_by_visit: dict[tuple[str, int], dict[str, str]] = {}
    for header, (test, date) in dated_headers.items():
        occurrences[test, date] += 1
        headers_by_visit.setdefault((date, occurrences[test, date]), {})[test] = header
    first_column = next(iter(columns.values()))
    positions = np.tile(np.arange(len(first_column)), len(headers_by_visit))
    visit_dates = pd.Series([date for date, _ in headers_by_visit], dtype=object)
    days = parse_date_column(visit_dates, periods=requested.periods)
    last_visit = int(np.argmax(np.nan_to_num(np.fmin(days.day_first, days.month_first), nan=-np.inf)))
    is_last_visit = np.repeat(np.arange(len(visit_dates)) == last_visit, len(first_column))
    reshaped = {}
    for header, cells in columns.items():
        if header not in dated_headers:
            is_reserved = normalise_name(header) in requested.text_names | requested.input_names
            is_result = not is_reserved and np.isfinite(parse_numeric_column(cells).values).any()
            reshaped[header] = cells.iloc[positions].where(is_last_visit) if is_result else cells.iloc[positions]
    blank = pd.Series(np.nan, first_column.index)
    for test in dict.fromkeys(test for test, _ in dated_headers.values()):
        parts = [columns[headers[test]] if test in headers else blank for headers in headers_by_visit.values()]
        reshaped[test] = pd.concat(parts)
    reshaped[date_header] = pd.Series(visit_dates.to_numpy().repeat(len(blank)), blank.index[positions], dtype=object)
    return reshaped, positions
