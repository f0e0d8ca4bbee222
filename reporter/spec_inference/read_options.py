"""Inference of the read options that a file shows before any build: id, name, date, long and roster."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reporter.errors import make_input_error
from reporter.ingest.metrics.selection import ColumnIndex, get_exclusion_reason
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cells_to_text, get_non_empty_mask, is_numeric, join_columns
from reporter.ingest.parsing.dates import parse_date_column
from reporter.ingest.readers.raw_table import RawTable
from reporter.ingest.readers.sources import load_source
from reporter.ingest.settings import unwrap_single
from reporter.ingest.tables.id_columns import infer_id_columns
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.ingest.tables.read_options import parse_table
from reporter.spec.schema import FileSpec
from reporter.spec_inference.draft import SpecDraft, SpecEntry

KEY_COMMENTS = {
    "name": "shown in place of the id",
    "date": "makes an athlete's rows a history",
    "long": "one row for each result",
    "roster": "only the athletes listed here are ranked, profiled and mailed",
}
_TEST_HEADER = re.compile(
    r"(?:test|metric|measure|measurement|variable|exercise|parameter|event|kpi|assessment|item|key)"
    r"(?:[ _.]?(?:name|type))?",
    re.IGNORECASE,
)
_VALUE_HEADER = re.compile(
    r"(?:(?:test|metric|best|display)[ _.]?)?(?:value|result|score|mark|performance|wert)", re.IGNORECASE
)
_ROSTER_FILE_NAME = re.compile(r"roster|(?:squad|team|player|athlete)[ _-]?list", re.IGNORECASE)
_WRITTEN_DATE = r"\d[-/. ]\w+[-/. ]\d|[A-Za-z]{3}\.? \d+,? \d{4}"
_PERSONAL_NAME = r"[^\W\d_][^\d@]*[ ,][^\d@]*"
_SAMPLE_ROWS = 2000


@dataclass(eq=False)
class _FileInspection:
    """One file's first table, and its entries in the draft."""

    label: str
    table: RawTable
    sheet_count: int
    entries: dict[str, SpecEntry]

    def set_default(self, key: str, value: Any) -> None:
        self.entries.setdefault(key, SpecEntry(value, KEY_COMMENTS.get(key, "")))

    def get_options(self, *keys: str) -> dict[str, Any]:
        return {key: self.entries[key].value for key in keys if key in self.entries}

    def parse(self) -> ParsedTable:
        options = {"id": next(iter(_list_id_choices(self)), []), "unreadable": "skip"}
        options |= self.get_options("id", "long", "encoding")
        return parse_table(self.table, FileSpec.model_validate(options), is_single_file=True)


def infer_read_options(sources: Mapping[str, Path | pd.DataFrame], draft: SpecDraft) -> None:
    """Add read options for each of `sources` to `draft`. Those that it has already are kept."""
    inspections = []
    for label, source in sources.items():
        tables = load_source(label, source, FileSpec.model_validate(draft.get_read_options(label))).tables
        inspections.append(_FileInspection(label, tables[0], len(tables), draft.file_entries[label]))
        _infer_long_format(inspections[-1])
    rosters = [inspection for inspection in inspections if len(inspections) > 1 and _is_roster(inspection)]
    rosters = rosters if len(rosters) < len(inspections) else []
    result_files = [inspection for inspection in inspections if inspection not in rosters]
    _infer_ids([*result_files, *rosters], draft)
    for inspection in result_files:
        is_only_table = len(result_files) == 1 and inspection.sheet_count == 1
        if headers := _find_date_columns(inspection.parse(), is_only_table):
            inspection.set_default("date", unwrap_single(headers))
    for inspection in rosters:
        if any(map(header_patterns.DATE.fullmatch, inspection.table.columns)):
            inspection.entries["date"] = SpecEntry([], "its dates are not test dates")
        inspection.set_default("roster", True)


def _infer_long_format(inspection: _FileInspection) -> None:
    columns = inspection.table.columns
    test_headers = [header for header in columns if _TEST_HEADER.fullmatch(header) and not is_numeric(columns[header])]
    value_headers = list(filter(_VALUE_HEADER.fullmatch, columns))
    if test_headers and len(value_headers) == 1:
        test_header = max(test_headers, key=lambda header: columns[header].nunique())
        inspection.set_default("long", {"metric": test_header, "value": value_headers[0]})


def _is_roster(inspection: _FileInspection) -> bool:
    table = inspection.parse()
    if table.ids.duplicated().mean() > 0.2:
        return False
    has_results = not all(get_exclusion_reason(name, sources) for name, sources in ColumnIndex([table]).bases.items())
    return not has_results or bool(_ROSTER_FILE_NAME.search(Path(inspection.label).name))


def _list_id_choices(inspection: _FileInspection) -> list[list[str]]:
    """Return every set of headers that could identify the file's athletes, the most likely first."""
    columns = inspection.table.columns
    default_headers = infer_id_columns(columns, FileSpec.model_validate(inspection.get_options("long")))
    choices = [default_headers] + [
        [header]
        for header, cells in columns.items()
        if (header_patterns.CODE.fullmatch(header) or header_patterns.NAME.fullmatch(header))
        and get_non_empty_mask(cells).any()
    ]
    if len(default_headers) == 1 and _is_row_counter(columns[default_headers[0]]):
        choices.insert(0, _find_personal_names(columns))
    return [headers for headers in choices if headers]


def _is_row_counter(cells: pd.Series) -> bool:
    """Return whether `cells` number the rows consecutively, even if the table was sorted afterwards."""
    numbers = np.sort(pd.to_numeric(cells, errors="coerce").dropna().to_numpy())
    return len(numbers) > 2 and bool((np.diff(numbers) == 1).all())


def _find_personal_names(columns: Mapping[str, pd.Series]) -> list[str]:
    """Return the header of the first column that holds names, or an empty list."""
    return [header for header, cells in columns.items() if _holds_personal_names(header, cells)][:1]


def _holds_personal_names(header: str, cells: pd.Series) -> bool:
    """Return whether `cells` are mostly texts of two or more words, with more distinct values than a category has."""
    if is_numeric(cells) or header_patterns.FREE_TEXT.search(header) or header_patterns.OTHER_PERSON.search(header):
        return False
    texts = cells_to_text(cells.head(_SAMPLE_ROWS))
    is_varied = texts.nunique() >= min(max(len(texts) / 4, 5), 50) and not header_patterns.GROUP.fullmatch(header)
    return is_varied and bool(
        texts.str.fullmatch(_PERSONAL_NAME).mean() > 0.7 or (texts.is_unique and texts.str.isalpha().all())
    )


def _infer_ids(inspections: Sequence[_FileInspection], draft: SpecDraft) -> None:
    """Choose in each file the columns that hold the same athletes: Name in one may be headed Player in the next."""
    choices_by_file = []
    for inspection in inspections:
        columns = inspection.table.columns
        choices = [
            (headers, set(join_columns([columns[header] for header in headers])) - {""})
            for headers in _list_id_choices(inspection)
        ]
        if not choices and len(inspections) > 1:
            message = f'{inspection.label} has no column that names the athletes. Head one "Name".'
            raise make_input_error("no_id_column", message, file=inspection.label)
        choices_by_file.append(choices)
    if not choices_by_file[0]:
        draft.advice.append("No column names the athletes, so they are known by their row numbers.")
        return

    def count_matching_files(choice: tuple[list[str], set[str]]) -> int:
        ids = choice[1]
        return sum(
            any(len(ids & other_ids) > min(len(ids), len(other_ids)) / 2 for _, other_ids in choices)
            for choices in choices_by_file
        )

    first_choice = max(choices_by_file[0], key=count_matching_files)
    known_ids = set(first_choice[1])
    for inspection, choices in zip(inspections, [[first_choice], *choices_by_file[1:]], strict=True):
        headers, ids = max(choices, key=lambda choice: len(choice[1] & known_ids))
        known_ids |= ids
        inspection.set_default("id", unwrap_single(headers))
        if header_patterns.CODE.fullmatch(headers[0]):
            columns = {header: cells for header, cells in inspection.table.columns.items() if header not in headers}
            if name_headers := list(filter(header_patterns.NAME.fullmatch, columns)) or _find_personal_names(columns):
                inspection.set_default("name", name_headers[0])


def _find_date_columns(table: ParsedTable, is_only_table: bool) -> list[str]:
    """Return the header of the test dates and of any start times, or an empty list."""
    columns = {
        header: cells
        for header, cells in table.cells.items()
        if header not in table.role_headers and not header_patterns.BIRTH.search(header)
    }
    may_be_history = table.ids.duplicated().any() or not is_only_table
    headers = list(filter(header_patterns.DATE.fullmatch, columns))
    if may_be_history:
        # Under any other header, only dates written in full count: 45000 and 2019 are as often results.
        headers += [header for header, cells in columns.items() if _holds_written_dates(cells)]
        headers += filter(header_patterns.YEAR.fullmatch, columns)
    for header in headers:
        sample = columns[header].dropna().head(_SAMPLE_ROWS)
        dates = parse_date_column(sample)
        days = np.fmin(dates.day_first, dates.month_first)
        # Dates of personal bests span years: as a history, they would leave most athletes with no current result.
        if np.isfinite(days).sum() > len(sample) / 2 and (may_be_history or np.nanmax(days) - np.nanmin(days) < 365):
            return [header, *list(filter(table.is_start_time, columns))[:1]]
    return []


def _holds_written_dates(cells: pd.Series) -> bool:
    return not is_numeric(cells) and bool(
        cells_to_text(cells.dropna().head(20)).str.contains(_WRITTEN_DATE).mean() > 0.5
    )
