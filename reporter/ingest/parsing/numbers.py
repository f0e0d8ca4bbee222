"""A column of cells to numbers. The decimal separator, the notation and the unit are decided for each column."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.parsing.cells import coerce_cell, factorise_cells, is_numeric
from reporter.ingest.parsing.clock_times import resolve_clock_times
from reporter.ingest.parsing.number_grammar import parse_number
from reporter.ingest.parsing.units import FEET_UNIT, TIME_UNITS, choose_unit, get_conversion_factor, normalise_unit
from reporter.model.metric import Notation

__all__ = ["NumericColumn", "convert_values", "parse_number", "parse_numeric_column"]

# A cell in another form than its column's is accepted only within this factor of the column's other values.
_MAX_PLAUSIBLE_RATIO = 3
# Some devices write their largest number for a missing value. Its square would overflow.
_MAX_MAGNITUDE = 1e30
_NOTATIONS: dict[str, Notation] = {"clock": "clock", "side": "side"}


@dataclass(frozen=True)
class NumericColumn:
    """`values` has one element for each row. `unit` is the unit that the cells state, if the column was given none.

    `ambiguous_text` is a cell whose separator could be decimal or group thousands, if nothing settles which.
    """

    values: Array
    unreadable_mask: Array
    missing_tokens: Counter[str]
    notation: Notation = "plain"
    unit: str = ""
    decimal_separators: frozenset[str] = frozenset()
    ambiguous_text: str | None = None
    converted_units: set[str] = field(default_factory=set)
    assumes_minutes: bool = False


def convert_values(values: Array, factor: float | Array) -> Array:
    """Multiply `values` by `factor`, rounded so that a converted value ties with the same value typed."""
    return np.asarray(np.where(np.asarray(factor) == 1, values, np.round(values * factor, 10)))


def parse_numeric_column(
    cells: pd.Series, unit: str = "", decimal: str | None = None, uses_decimal_point: bool = True
) -> NumericColumn:
    """Parse `cells` to values in `unit`. With `uses_decimal_point`, 1.620 is not ambiguous."""
    if is_numeric(cells):
        values = cells.to_numpy(dtype=float, na_value=np.nan)
        if not (is_too_large := np.abs(values) > _MAX_MAGNITUDE).any():
            return NumericColumn(values, is_too_large, Counter())
        is_infinite = np.isinf(values)
        tokens = Counter({"Inf": int(is_infinite.sum())} if is_infinite.any() else {})
        return NumericColumn(np.where(is_too_large, np.nan, values), is_too_large & ~is_infinite, tokens)
    codes, distinct_cells = factorise_cells(cells)
    raw_cells = [coerce_cell(cell) for cell in distinct_cells]
    parsed = [parse_number(cell, unit) for cell in raw_cells]
    counts = np.bincount(codes, minlength=len(parsed))
    forms = np.array([number.form for number in parsed], dtype=object)
    units = np.array([number.unit for number in parsed], dtype=object)
    candidates = np.array([number[1:3] for number in parsed], dtype=float).reshape(-1, 2)
    point, comma = np.where(np.abs(candidates) > _MAX_MAGNITUDE, np.nan, candidates).T
    values, separators, ambiguous_text = _infer_decimal_separator(raw_cells, point, comma, decimal, uses_decimal_point)
    assumes_minutes = False
    if (is_clock := forms == "clock").any():
        values, assumes_minutes = resolve_clock_times(raw_cells, values, is_clock, unit)
    values, stated_unit, converted_units = _convert_quantities(values, forms, units, counts, unit)
    main_form = _find_main_form(forms, counts, np.isfinite(values))
    has_unit = bool(unit) or stated_unit == "%"
    is_compatible = _find_compatible_cells(forms, values, main_form, unit, has_unit, bool(converted_units))
    values = np.where(is_compatible, values, np.nan)
    return NumericColumn(
        values=values[codes],
        unreadable_mask=(np.isnan(values) & (forms != "word") & (forms != "blank"))[codes],
        missing_tokens=Counter(
            {str(raw_cells[index]): int(counts[index]) for index in np.flatnonzero(forms == "word")}
        ),
        notation="feet" if unit == FEET_UNIT else _NOTATIONS.get(main_form, "plain"),
        unit=stated_unit if main_form == "quantity" or stated_unit == "%" else "",
        decimal_separators=separators,
        ambiguous_text=ambiguous_text,
        converted_units=converted_units,
        assumes_minutes=assumes_minutes,
    )


def _infer_decimal_separator(
    raw_cells: list[str | float], point: Array, comma: Array, decimal: str | None, uses_decimal_point: bool
) -> tuple[Array, frozenset[str], str | None]:
    """Choose between the values `point` and `comma`. Also return the separators proven, and any ambiguous cell."""
    allows_point, allows_comma = np.isfinite(point), np.isfinite(comma)
    proofs = ((".", allows_point & ~allows_comma), (",", allows_comma & ~allows_point))
    proven = frozenset(separator for separator, mask in proofs if mask.any())
    ambiguous = np.flatnonzero(allows_point & allows_comma & (point != comma))
    separator, ambiguous_text = next(iter(proven)) if len(proven) == 1 else decimal, None
    if separator is None and len(ambiguous):
        typed = {"," if "," in str(raw_cells[index]) else "." for index in ambiguous}
        integers = np.abs(point[(point == comma) & (point != 0)])
        if len(typed) == 1 and not proven and len(integers) and integers.min() >= 100:
            # Beside 980, the cell 1,020 is not 1.02.
            separator = "." if typed == {","} else ","
        elif typed != {"."} or proven or not uses_decimal_point:
            ambiguous_text = str(raw_cells[ambiguous[0]])
    selected, rejected = (comma, point) if separator == "," else (point, comma)
    values = np.where(np.isfinite(selected), selected, rejected)
    # Beside 1.58, the cell 1,620 may be 1620 or a typing error for 1.62.
    certain_values = np.abs(np.delete(values, ambiguous))
    if len(ambiguous) and decimal is None and (certain_values > 0).any():
        is_outlier = np.abs(values[ambiguous]) > np.maximum(
            np.abs(rejected[ambiguous]), 100 * np.nanmax(certain_values)
        )
        ambiguous_text = str(raw_cells[ambiguous[is_outlier][0]]) if is_outlier.any() else ambiguous_text
    return values, proven, ambiguous_text


def _convert_quantities(
    values: Array, forms: Array, units: Array, counts: Array, column_unit: str
) -> tuple[Array, str, set[str]]:
    """Convert cells that state a unit to `column_unit`, or else to the commonest; NaN if that is impossible.

    Also return the unit that was chosen from the cells, and the units that were converted.
    """
    unit_counts = {unit: int(counts[units == unit].sum()) for unit in set(units) - {""}}
    stated_unit = "" if column_unit else choose_unit(unit_counts)
    target_unit = "s" if (forms == "clock").any() else column_unit or stated_unit
    factors, converted_units = np.ones(len(values)), set()
    for unit in unit_counts:
        # A column of percentages may have the unit of what they are a percentage of, as in "% BW".
        is_percent_column = unit == "%" and 2 * unit_counts[unit] > counts[np.isfinite(values)].sum()
        factor = 1.0 if is_percent_column else get_conversion_factor(unit, target_unit)
        factors[units == unit] = factor or np.nan
        converted_units |= {unit} if factor and factor != 1 else set()
    return convert_values(values, factors) if unit_counts else values, stated_unit, converted_units


def _find_main_form(forms: Array, counts: Array, is_readable: Array) -> str:
    totals = {form: counts[is_readable & (forms == form)].sum() for form in sorted(set(forms[is_readable]))}
    return str(max(totals, key=lambda form: (totals[form], form == "plain"), default="plain"))


def _find_compatible_cells(
    forms: Array, values: Array, main_form: str, unit: str, has_unit: bool, has_conversions: bool
) -> Array:
    """Return the mask of cells that are in `main_form`, or in a form that must mean the same."""
    is_compatible: Array = forms == main_form
    main_values = np.abs(values[is_compatible & np.isfinite(values)])
    lowest, highest = (main_values.min(), main_values.max()) if len(main_values) else (0, np.inf)
    is_plausible = (np.abs(values) >= lowest / _MAX_PLAUSIBLE_RATIO) & (
        np.abs(values) <= highest * _MAX_PLAUSIBLE_RATIO
    )
    is_zero = values == 0
    for form in set(forms) - {main_form}:
        is_accepted: Array | bool = False
        if "side" in (form, main_form):
            is_accepted = is_zero if main_form == "side" else main_form == "plain" and highest == 0
        elif "clock" in (form, main_form):
            is_accepted = is_plausible & (main_form == "clock" or normalise_unit(unit) in ("", *TIME_UNITS))
        elif form == "plain":
            # Among cells in several units, a cell without one could be in any.
            is_accepted = is_zero | (is_plausible & (bool(unit) or not has_conversions))
        elif unit:
            is_accepted = True
        elif has_unit:
            is_accepted = is_zero | is_plausible
        is_compatible |= (forms == form) & is_accepted
    return is_compatible
