"""Conversion of one metric's values to one unit, across tables and rows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import format_quoted_list, make_input_error
from reporter.ingest.parsing.cells import cells_to_text
from reporter.ingest.parsing.numbers import NumericColumn, convert_values
from reporter.ingest.parsing.units import FEET_UNIT, choose_unit, get_conversion_factor, normalise_unit
from reporter.ingest.tables.parsed_table import Column, ParsedTable


@dataclass(frozen=True)
class ParsedColumn:
    """`values` are NaN in rows that are not used. They are in `unit`, unless a unit column says otherwise."""

    table: ParsedTable
    column: Column
    numbers: NumericColumn
    values: Array
    unit: str


def get_source_unit(column: Column, target_unit: str) -> str:
    """Return the unit of the bare numbers in `column`: its header's, if that converts to `target_unit`."""
    is_convertible = get_conversion_factor(column.unit, target_unit) and target_unit != FEET_UNIT
    return column.unit if is_convertible or not target_unit else target_unit


def convert_columns(parsed_columns: Sequence[ParsedColumn], target_unit: str) -> tuple[list[Array], str, set[str]]:
    """Return the values of each column in one unit, that unit, and the units that were converted.

    The unit is `target_unit` if it is set, but clock times are always in seconds.
    """
    rows_by_unit = [_group_rows_by_unit(parsed) for parsed in parsed_columns]
    counts: Counter[str] = Counter()
    for parsed, groups in zip(parsed_columns, rows_by_unit, strict=True):
        counts.update({unit: int(np.isfinite(parsed.values[rows]).sum()) for unit, rows in groups.items() if unit})
    counts = +counts
    has_clock_times = any(parsed.numbers.notation == "clock" for parsed in parsed_columns)
    unit = "s" if has_clock_times else target_unit or choose_unit(counts)
    factors = {stated: get_conversion_factor(stated, unit) for stated in counts}
    if (
        len({normalise_unit(stated) if factor is None else "" for stated, factor in factors.items()}) > 1
        and not has_clock_times
    ):
        table, name = parsed_columns[0].table, parsed_columns[0].column.name
        unit_header = table.find_unit_header(parsed_columns[0].column)
        remedy = f', or keep them apart with split = "{unit_header}"' if unit_header else ""
        labels = ", ".join(dict.fromkeys(parsed.table.label for parsed in parsed_columns))
        message = (
            f'{labels}: "{name}" is given in {format_quoted_list(list(counts))}, which cannot be converted. '
            f"Give it in one unit{remedy}."
        )
        settings = {"split": [*table.options.split, unit_header]} if unit_header else {}
        raise make_input_error(
            "mixed_units", message, file=table.file, column=name, units=list(counts), settings=settings
        )
    converted_units = {stated for stated, factor in factors.items() if factor not in (None, 1)}
    all_values = []
    for parsed, groups in zip(parsed_columns, rows_by_unit, strict=True):
        values = parsed.values.copy() if converted_units & groups.keys() else parsed.values
        for stated in converted_units & groups.keys():
            values[groups[stated]] = convert_values(values[groups[stated]], factors[stated] or 1.0)
        all_values.append(values)
    return all_values, unit, converted_units.union(*(parsed.numbers.converted_units for parsed in parsed_columns))


def _group_rows_by_unit(parsed: ParsedColumn) -> dict[str, Array | slice]:
    numbers, header = parsed.numbers, parsed.table.find_unit_header(parsed.column)
    if numbers.notation == "clock":
        return {"s": slice(None)}
    if not header or numbers.unit or numbers.converted_units:
        return {numbers.unit or parsed.unit: slice(None)}
    codes, units = pd.factorize(
        cells_to_text(parsed.table.cells[header].iloc[parsed.column.rows]).replace("", parsed.unit)
    )
    is_feet = parsed.unit == FEET_UNIT
    return {
        FEET_UNIT if is_feet and normalise_unit(unit) == "ft" else unit: np.flatnonzero(codes == index)
        for index, unit in enumerate(units)
    }
