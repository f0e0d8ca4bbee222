"""Each athlete's value in any column: name, group, address, number, date or comment."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import InputError, make_input_error, suggest_match
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cell_to_text, cells_to_text, is_numeric, unify_case
from reporter.ingest.parsing.dates import DATE_ORDERS, parse_date_column
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.numbers import parse_number, parse_numeric_column
from reporter.ingest.parsing.units import split_unit
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.calendar import UNDATED

type TableColumns = list[tuple[ParsedTable, pd.Series]]
_MAX_CATEGORY_LEVELS = 60
_SAMPLE_ROWS = 2000


@dataclass(frozen=True)
class AttributeResolver:
    """Implements AthleteAttributes. `days` holds the day number of each row of each table."""

    tables: Sequence[ParsedTable]
    days: Mapping[ParsedTable, Array]

    def list_columns(self) -> list[str]:
        return [header for table in self.tables for header in table.cells]

    def has_column(self, column: str) -> bool:
        return any(table.header_index.find(column) for table in self.tables)

    def find_columns(self, column: str, key: str) -> TableColumns:
        """Return the cells of `column` in each table that has it. `key` is the spec key, for the error if none has."""
        for table in self.tables:
            table.check_unique_header(column)
        if not self.has_column(column):
            files = ", ".join(table.label for table in self.tables)
            message = f'{key}: no column "{column}" in {files}. {suggest_match(column, self.list_columns())}'
            raise make_input_error("unknown_column", message, key=key, column=column)
        return [(table, table.cells[header]) for table in self.tables if (header := table.header_index.find(column))]

    def is_numeric_column(self, column: str, key: str) -> bool:
        labels = pd.concat([labels.dropna().head(_SAMPLE_ROWS) for _, labels in self._find_labels(column, key)])
        return bool(np.isfinite(parse_numeric_column(labels, split_unit(column)[1]).values).sum() > len(labels) / 2)

    def get_labels(self, column: str, key: str, ids: pd.Index, last_day: float) -> pd.Series:
        return unify_case(self._select_latest(self._find_labels(column, key), ids, last_day).astype(object).fillna(""))

    def get_numbers(self, column: str, key: str, ids: pd.Index, last_day: float) -> pd.Series:
        columns = []
        for table, cells in self.find_columns(column, key):
            numbers = parse_numeric_column(
                cells, split_unit(column)[1], table.options.decimal, table.uses_decimal_point
            )
            if numbers.ambiguous_text:
                raise InputError(table.make_decimal_issue(column, numbers.ambiguous_text))
            _check_cells(table, cells, numbers.unreadable_mask, ids, column, f"is not a number, which {key} needs")
            columns.append((table, pd.Series(numbers.values, cells.index)))
        return self._select_latest(columns, ids, last_day).astype(float)

    def get_days(self, column: str, key: str, ids: pd.Index, last_day: float) -> pd.Series:
        columns = []
        for table, labels in self._find_labels(column, key):
            dates = parse_date_column(labels)
            orders = dates.list_proven_orders() or (table.dates.list_proven_orders() if table.dates else [])
            order = table.options.date_order or (orders[0] if len(orders) == 1 else None)
            if order is None and (is_ambiguous := dates.get_ambiguous_mask()).any():
                raise table.make_date_order_error(column, dates.raw_text[is_ambiguous][0])
            days = dates.get_days(order or DATE_ORDERS[0])
            is_invalid = np.isnan(days) & labels.fillna("").str.contains(r"\d").to_numpy(bool)
            _check_cells(table, labels, is_invalid, ids, column, f"is not a date with a year, which {key} needs")
            columns.append((table, pd.Series(days, labels.index)))
        return self._select_latest(columns, ids, last_day).astype(float)

    def get_comments(self, column: str, key: str, test_days: pd.Series, last_day: float) -> pd.Series:
        """Join each athlete's distinct texts of one day, which is not before their entry in `test_days`."""
        entries = self._list_entries(self._find_labels(column, key), last_day)
        entries = entries[np.isfinite(entries.day) | (entries.day == UNDATED)]
        entries = entries[~(entries.day < test_days.reindex(entries.id).to_numpy())]
        entries = entries[(entries.day == UNDATED) | (entries.day == _get_last_dated_day(entries))]
        return _join_distinct(entries, test_days.index)

    def get_names(self, ids: pd.Index, last_day: float) -> pd.Series:
        names = pd.Series(ids, ids, dtype=object)
        for column in dict.fromkeys(table.options.name for table in self.tables if table.options.name):
            latest = self._select_latest(self._find_labels(column, "[data] name"), ids, last_day)
            names = latest.astype(object).fillna(names)
        return names

    def get_addresses(self, column: str, ids: pd.Index) -> pd.Series:
        columns = self._find_labels(column, "[email] address")
        for table, _ in columns:
            if normalise_name(column) in map(normalise_name, (*table.options.id, table.options.name or "")):
                raise make_input_error(
                    "address_is_id",
                    f'[email] address "{column}" also names the athletes, which would print addresses. '
                    "Choose another id or name.",
                    column=column,
                )
        # Mail goes to today's address, even for a report on an earlier date.
        return self._select_latest(columns, ids, UNDATED).astype(object).fillna("")

    def find_unnamed_categories(
        self, used_columns: Collection[str], include_any_text: bool, ids: pd.Index, last_day: float
    ) -> pd.DataFrame:
        """Return the labels of columns outside `used_columns` that look like a grouping."""
        used_names, categories = set(map(normalise_name, used_columns)), {}
        for table in self.tables:
            for header, cells in table.cells.items():
                if normalise_name(header) in used_names or header in table.role_headers or table.duplicate_headers:
                    continue
                is_group = header_patterns.SEX.fullmatch(header) or header_patterns.GROUP.fullmatch(header)
                if not is_group and (not include_any_text or is_numeric(cells)):
                    continue
                levels = cells_to_text(cells.head(_SAMPLE_ROWS)).unique()
                if 2 <= len(levels) <= _MAX_CATEGORY_LEVELS and (is_group or all(map(_is_category_level, levels))):
                    labels = self.get_labels(header, "", ids, last_day)
                    if 2 <= labels[labels != ""].nunique() <= len(labels) / 3:
                        categories[header] = labels
        return pd.DataFrame(categories, ids, dtype=object)

    def _find_labels(self, column: str, key: str) -> TableColumns:
        return [(table, table.get_labels(table.resolve_header(column))) for table, _ in self.find_columns(column, key)]

    def _list_entries(self, columns: TableColumns, last_day: float) -> pd.DataFrame:
        """Return the non-missing values in ascending priority: rows after `last_day`, then by day, then a roster's."""
        ids, values = (
            np.concatenate(arrays)
            for arrays in zip(*((table.ids.to_numpy(), values.to_numpy()) for table, values in columns), strict=True)
        )
        days = np.concatenate([self.days[table] for table, _ in columns])
        days = np.where((days <= last_day) | (days == UNDATED), days, -np.inf)
        is_roster = np.concatenate([np.full(len(table.ids), table.options.roster) for table, _ in columns])
        order = np.lexsort((days, is_roster))
        order = order[pd.notna(values)[order]]
        return pd.DataFrame(
            {
                "id": pd.Series(ids[order], dtype=object),
                "value": pd.Series(values[order], dtype=values.dtype),
                "day": days[order],
            }
        )

    def _select_latest(self, columns: TableColumns, ids: pd.Index, last_day: float) -> pd.Series:
        entries = self._list_entries(columns, last_day).drop_duplicates("id", keep="last")
        return entries.set_index("id").value.reindex(ids)


def _get_last_dated_day(entries: pd.DataFrame) -> pd.Series:
    return entries.day.where(entries.day != UNDATED).groupby(entries.id).transform("max")


def _join_distinct(entries: pd.DataFrame, ids: pd.Index) -> pd.Series:
    values = entries.value.astype(object)
    entries = entries[~entries.assign(value=values.map(str.casefold)).duplicated(["id", "value"])]
    return entries.groupby("id").value.agg(" ".join).reindex(ids).astype(object).fillna("")


def _is_category_level(text: str) -> bool:
    return parse_number(text).form in ("word", "blank") and "@" not in text


def _check_cells(
    table: ParsedTable, cells: pd.Series, is_invalid: Array, ids: pd.Index, column: str, problem: str
) -> None:
    """Raise for the first invalid cell of an athlete in `ids`, unless `table` skips unreadable cells."""
    if is_invalid.any() and table.options.unreadable == "stop":
        for row, cell in cells[is_invalid & table.ids.isin(ids).to_numpy()].head(1).items():
            raise InputError(table.make_cell_issue(row, column, cell_to_text(cell), problem))
