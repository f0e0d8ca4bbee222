"""A raw table with the read options applied: each row's athlete and date, and the columns that could be metrics."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import InputError, InputIssue, make_input_error
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cells_to_labels, cells_to_text, get_non_empty_mask, join_columns, unify_case
from reporter.ingest.parsing.dates import DateColumn, is_time_of_day
from reporter.ingest.parsing.normalisation import NameIndex, normalise_name
from reporter.ingest.parsing.numbers import parse_numeric_column
from reporter.ingest.parsing.units import is_unit, split_unit
from reporter.ingest.readers import limits
from reporter.ingest.readers.raw_table import check_unique_header
from reporter.model.notes import DataNote
from reporter.spec.schema import FileSpec

_MIN_SHARED_HEADERS = 0.7
_SAMPLE_ROWS = 200


@dataclass(frozen=True)
class Column:
    """The cells of one candidate metric.

    `rows` are positions in the table, `split` is the level of the split column, and `unit` is the one in the file.
    """

    base_name: str
    split: str
    header: str
    cells: pd.Series
    rows: Array
    unit: str = ""

    @property
    def name(self) -> str:
        return f"{self.base_name} ({self.split})" if self.split else self.base_name


@dataclass(frozen=True, eq=False)
class ParsedTable:
    """`label` names the file and any sheet. `role_headers` are the id, date, split and long columns."""

    label: str
    file: str
    sheet: str
    options: FileSpec
    ids: pd.Series
    dates: DateColumn | None
    cells: Mapping[str, pd.Series]
    role_headers: frozenset[str]
    duplicate_headers: Mapping[str, list[str]]
    separator: str
    has_decimal_commas: bool
    missing_tokens: Mapping[str, pd.Series]
    # The units of renamed columns, from their original headers.
    original_units: Mapping[str, str]
    # The metric of each column that `rename` made a further trial of it.
    trial_names: Mapping[str, str]
    # The athletes whom `where` excluded, and the normalised columns that it was applied to.
    filtered_out: frozenset[str]
    filtered_by: frozenset[str]
    notes: list[DataNote]

    @cached_property
    def header_index(self) -> NameIndex:
        return NameIndex(self.cells)

    @cached_property
    def seconds_of_day(self) -> Array:
        return self.dates.seconds if self.dates else np.zeros(len(self.ids))

    def get_labels(self, header: str) -> pd.Series:
        """Return `cells_to_labels` of the column `header`, computed once."""
        if header not in self._labels:
            self._labels[header] = cells_to_labels(self.cells[header])
        return self._labels[header]

    @cached_property
    def _labels(self) -> dict[str, pd.Series]:
        return {}

    @cached_property
    def layout(self) -> frozenset[str]:
        return frozenset(
            normalise_name(split_unit(header)[0]) for header in self.cells if header not in self.role_headers
        )

    def has_same_layout(self, other: ParsedTable) -> bool:
        """Return whether both tables look like records of one test, although one may have a few more columns."""
        shared, combined = self.layout & other.layout, self.layout | other.layout
        if self.file == other.file and len(shared) > min(len(self.layout), len(other.layout)) / 2:
            return True
        return len(shared) >= _MIN_SHARED_HEADERS * len(combined) or (len(combined - shared) <= 1 and len(shared) > 1)

    @cached_property
    def uses_decimal_point(self) -> bool:
        """Whether nothing in the table suggests decimal commas."""
        samples = (parse_numeric_column(cells.head(_SAMPLE_ROWS)) for cells in self.cells.values())
        separators = {separator for numbers in samples for separator in numbers.decimal_separators}
        has_floats = any(cells.dtype.kind == "f" and cells.notna().any() for cells in self.cells.values())
        has_commas = "," in separators or self.has_decimal_commas
        return not has_commas and (self.separator != ";" or has_floats or "." in separators)

    @cached_property
    def columns(self) -> dict[str, list[Column]]:
        """The candidate metrics by base name: one name for each test of a long table, one column for each split."""
        all_rows = np.arange(len(self.ids))
        sources = [
            (name, header, all_rows, self.original_units.get(header) or split_unit(name)[1])
            for header in self.cells
            if header not in self.role_headers and (name := self.trial_names.get(header, header))
        ]
        if long := self.options.long:
            rows_by_test = _group_rows(cells_to_text(self.cells[self.resolve_header(long.metric)]))
            limits.check_shape(self.label, 1, len(rows_by_test))
            new_names = {normalise_name(old): new for old, new in self.options.rename.items()}
            sources += [
                (name, self.resolve_header(long.value), rows, split_unit(test)[1] or split_unit(name)[1])
                for test, rows in rows_by_test.items()
                if (name := new_names.get(normalise_name(test), test))
            ]
        rows_by_level = {"": all_rows}
        if self.options.split:
            rows_by_level = dict(
                sorted(_group_rows(join_columns([self.cells[header] for header in self.options.split])).items())
            )
        columns: dict[str, list[Column]] = {}
        for base_name, header, rows, unit in sources:
            cells, level_columns = self.cells[header], []
            for level, level_rows in rows_by_level.items():
                positions = rows if level_rows is all_rows else np.intersect1d(rows, level_rows, assume_unique=True)
                level_cells = cells if positions is all_rows else cells.iloc[positions]
                level_columns.append(Column(base_name, level, header, level_cells, positions, unit))
            if self.options.split:
                level_columns = [
                    column for column in level_columns if get_non_empty_mask(column.cells).any()
                ] or level_columns[:1]
            if level_columns:
                columns.setdefault(base_name, []).extend(level_columns)
        return columns

    def is_start_time(self, header: str) -> bool:
        """Return whether a column such as Time is when the test began. If no other column has numbers, it is not."""
        if not header_patterns.TIME.fullmatch(header) or split_unit(header)[1] or header not in self.cells:
            return False
        others = (
            parse_numeric_column(cells.head(_SAMPLE_ROWS)) for other, cells in self.cells.items() if other != header
        )
        return is_time_of_day(self.cells[header]) and any(np.isfinite(numbers.values).any() for numbers in others)

    def find_unit_header(self, column: Column) -> str | None:
        """Return the column that states each row's unit for `column`: any in a long table, or else the next one."""
        if self.options.long and column.header == self.resolve_header(self.options.long.value):
            return next((header for header in self._unit_headers.values() if header not in self.role_headers), None)
        header = self._unit_headers.get(column.header)
        return header if header and _are_units(cells_to_text(self.cells[header]).unique().tolist()) else None

    @cached_property
    def _unit_headers(self) -> dict[str, str]:
        """The headers that name a unit column, by the header before each."""
        pairs = zip(["", *self.cells], self.cells, strict=False)
        return {previous: header for previous, header in pairs if header_patterns.UNIT.fullmatch(header)}

    def resolve_header(self, name: str) -> str:
        return self.header_index.find(name) or name

    def check_unique_header(self, name: str) -> None:
        check_unique_header(self.label, self.duplicate_headers, name)

    def make_cell_issue(self, row: object, column: str, text: str, problem: str) -> InputIssue:
        message = f'{self.label}, row {row}, column "{column}": "{text}" {problem}.'
        return InputIssue("invalid_cell", message, file=self.file, row=row, column=column, text=text)

    def make_decimal_issue(self, column: str, example: str) -> InputIssue:
        message = (
            f'{self.label}, column "{column}": "{example}" could be thousands or decimals. '
            'Say which mark is the decimal one: decimal = "." or decimal = "," under [data].'
        )
        return InputIssue("ambiguous_decimal", message, file=self.file, column=column, example=example)

    def make_date_order_error(self, column: str, example: str) -> InputError:
        message = (
            f'{self.label}, column "{column}": dates such as "{example}" could be day-first or month-first. '
            'Say which under [data]: date_order = "day-first" or date_order = "month-first".'
        )
        return make_input_error("ambiguous_date_order", message, file=self.file, column=column, example=example)


def _are_units(labels: Collection[str]) -> bool:
    return any(labels) and all(is_unit(label) for label in labels if label)


def _group_rows(labels: pd.Series) -> dict[str, Array]:
    """Return the row positions of each of `labels`, regardless of case."""
    groups = labels.groupby(unify_case(labels).to_numpy(), sort=False).indices
    return {str(label): np.asarray(rows) for label, rows in groups.items()}
