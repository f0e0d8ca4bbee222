"""One metric's cells, from every table, to validated numbers in one unit."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import InputIssue, make_input_error, suggest_match
from reporter.ingest.metrics.cell_errors import CellErrorCollector
from reporter.ingest.metrics.selection import ColumnIndex, ColumnSources, SelectedMetric
from reporter.ingest.metrics.unit_conversion import ParsedColumn, convert_columns, get_source_unit
from reporter.ingest.parsing.cells import coerce_cell, factorise_cells, is_numeric
from reporter.ingest.parsing.header_patterns import LONG_DURATION
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.numbers import parse_number, parse_numeric_column
from reporter.ingest.parsing.units import FEET_UNIT, split_unit
from reporter.ingest.tables.parsed_table import Column, ParsedTable
from reporter.model.metric import Notation

type Placeholders = Sequence[float | str]


@dataclass(frozen=True)
class FileMeasurements:
    """A metric's values in one table. `rows` are their positions in the table."""

    table: ParsedTable
    rows: Array
    values: Array


@dataclass(frozen=True)
class MetricMeasurements:
    parts: list[FileMeasurements]
    notation: Notation
    unit: str
    converted_units: set[str]


@dataclass(frozen=True)
class MetricReader:
    """`member_masks` marks the rows of each table that belong to the squad. Other rows cause no errors."""

    column_index: ColumnIndex
    member_masks: Mapping[ParsedTable, Array]
    cell_errors: CellErrorCollector
    # The `missing` values of each column that is a metric, by normalised name.
    placeholders: Mapping[str, Placeholders]

    def read_metric(self, metric: SelectedMetric) -> MetricMeasurements:
        spec = metric.spec
        header_unit = metric.requested_unit or split_unit(metric.column.base_name)[1]
        target_unit = header_unit if spec.unit is None or spec.per else spec.unit
        parsed_columns = [
            self._parse_column(table, column, target_unit, spec.missing) for table, column in metric.parts
        ]
        self._count_missing_tokens(parsed_columns, spec.missing)
        all_values, unit, converted_units = convert_columns(parsed_columns, target_unit)
        notations = (parsed.numbers.notation for parsed in parsed_columns if parsed.numbers.notation != "plain")
        notation: Notation = next(notations, "feet" if unit == FEET_UNIT else "plain")
        if spec.per:
            all_values, divisor_unit = self._divide_values(all_values, metric, spec.per)
            notation, unit = "plain", f"{unit}/{divisor_unit}" if unit and divisor_unit else ""
            unit = unit if spec.unit is None else spec.unit
        parts = []
        for (table, column), values in zip(metric.parts, all_values, strict=True):
            is_usable = np.isfinite(values)
            if spec.valid:
                is_outside = (values < spec.valid[0]) | (values > spec.valid[1])
                problem = (
                    f"{'gives a result' if spec.per else 'is'} outside the valid range {spec.valid[0]:g} to "
                    f"{spec.valid[1]:g}"
                )
                self.cell_errors.report_cells(table, column.cells[is_outside], column.header, problem)
                is_usable &= ~is_outside
            selection = slice(None) if is_usable.all() else is_usable
            parts.append(FileMeasurements(table, column.rows[selection], values[selection]))
        return MetricMeasurements(parts, notation, unit, converted_units)

    def _parse_column(
        self, table: ParsedTable, column: Column, target_unit: str, placeholders: Placeholders
    ) -> ParsedColumn:
        unit, is_member = get_source_unit(column, target_unit), self.member_masks[table][column.rows]
        cells = _remove_placeholders(column.cells, placeholders) if placeholders else column.cells
        numbers = parse_numeric_column(
            cells, unit, table.options.decimal, is_numeric(cells) or table.uses_decimal_point
        )
        if numbers.ambiguous_text:
            self.cell_errors.errors.add(table.make_decimal_issue(column.header, numbers.ambiguous_text))
        if numbers.assumes_minutes and LONG_DURATION.search(column.base_name) and not (numbers.values >= 24 * 60).any():
            message = (
                f'{table.label}, column "{column.base_name}": '
                "its times could be hours and minutes, or minutes and seconds. "
                'Say which: give the metric unit = "h:mm" or unit = "m:ss".'
            )
            self.cell_errors.errors.add(
                InputIssue("ambiguous_clock_times", message, file=table.file, column=column.base_name)
            )
        if len(unreadable := cells[numbers.unreadable_mask & is_member]):
            is_feet = unit != FEET_UNIT and unreadable.astype(str).str.fullmatch(r"""\d{1,3} ?[-'] ?[\d.]+"?""").all()
            hint = f'; for feet and inches give the metric unit = "{FEET_UNIT}"' if is_feet else ""
            self.cell_errors.report_cells(
                table, unreadable, column.header, f"cannot be read as a result of this column{hint}"
            )
        values = numbers.values if is_member.all() else np.where(is_member, numbers.values, np.nan)
        return ParsedColumn(table, column, numbers, values, unit)

    def _count_missing_tokens(self, parsed_columns: Sequence[ParsedColumn], placeholders: Placeholders) -> None:
        counts: Counter[str] = Counter()
        for parsed in parsed_columns:
            counts.update(parsed.numbers.missing_tokens)
            if (tokens := parsed.table.missing_tokens.get(parsed.column.header)) is not None:
                counts.update(tokens.to_numpy()[np.isin(tokens.index, parsed.column.cells.index)].tolist())
        declared = {normalise_name(str(placeholder)) for placeholder in placeholders}
        undeclared = Counter({token: count for token, count in counts.items() if normalise_name(token) not in declared})
        self.cell_errors.missing_tokens[normalise_name(parsed_columns[0].column.name)] = undeclared

    def _divide_values(
        self, all_values: list[Array], metric: SelectedMetric, divisor_name: str
    ) -> tuple[list[Array], str]:
        """Divide each table's values by the column `divisor_name` in the same row, and return its unit too."""
        tables = list(dict.fromkeys(table for table, _ in metric.parts))
        sources: ColumnSources = [
            source for source in self.column_index.find_sources(divisor_name) if source[0] in tables
        ]
        for table in tables:
            table.check_unique_header(divisor_name)
            if not any(table is source_table for source_table, _ in sources):
                message = (
                    f'[metrics] "{metric.name}": {table.label} has no column "{divisor_name}" for per, '
                    f"which divides row by row. {suggest_match(divisor_name, table.columns)}"
                )
                raise make_input_error("unknown_column", message, file=table.file, key="per", column=divisor_name)
        target_unit, placeholders = split_unit(divisor_name)[1], self.placeholders.get(normalise_name(divisor_name), ())
        parsed_columns = [self._parse_column(table, column, target_unit, placeholders) for table, column in sources]
        divisor_values, unit, _ = convert_columns(parsed_columns, target_unit)
        divisors = {table: np.full(len(table.ids), np.nan) for table in tables}
        for (table, column), values in zip(sources, divisor_values, strict=True):
            divisors[table][column.rows] = values
        quotients = []
        for (table, column), values in zip(metric.parts, all_values, strict=True):
            row_divisors = (_share_within_visits(table, divisors[table]) if table.options.long else divisors[table])[
                column.rows
            ]
            problem = f'cannot be divided by a "{divisor_name}" of 0'
            self.cell_errors.report_cells(
                table, column.cells[(row_divisors == 0) & np.isfinite(values)], column.header, problem
            )
            quotients.append(values / np.where(row_divisors == 0, np.nan, row_divisors))
        return quotients, unit


def _share_within_visits(table: ParsedTable, values: Array) -> Array:
    """Fill missing `values` with the mean of the athlete's rows on that date, where a long table has the divisor."""
    keys = [table.ids.to_numpy(), *([table.dates.day_first, table.dates.month_first] if table.dates else [])]
    return np.where(
        np.isnan(values), pd.Series(values).groupby(keys, dropna=False).transform("mean").to_numpy(), values
    )


def _remove_placeholders(cells: pd.Series, placeholders: Placeholders) -> pd.Series:
    """Return `cells` with NaN in place of the numbers and words in `placeholders`."""
    numbers = {parse_number(placeholder).point for placeholder in placeholders}
    if is_numeric(cells):
        return cells.mask(cells.isin(numbers))
    words = {normalise_name(placeholder) for placeholder in placeholders if isinstance(placeholder, str)}
    codes, values = factorise_cells(cells)
    is_placeholder = [
        normalise_name(str(cell)) in words
        or any(value == number for value in parse_number(cell)[1:3] for number in numbers)
        for cell in map(coerce_cell, values)
    ]
    return cells.astype(object).mask(np.array(is_placeholder, bool)[codes])
