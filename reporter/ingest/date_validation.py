"""The day of each row, after checks for unreadable, mistyped and half-converted dates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import InputIssue, format_quoted_list, make_input_error, suggest_match
from reporter.ingest import notes
from reporter.ingest.metrics.cell_errors import CellErrorCollector
from reporter.ingest.parsing import date_order
from reporter.ingest.parsing.dates import DATE_ORDERS, DateColumn, make_day_number, strip_time
from reporter.ingest.parsing.header_patterns import DATE
from reporter.ingest.parsing.label_patterns import sort_stage_labels
from reporter.ingest.settings import format_settings
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.calendar import UNDATED, to_date, to_day_number
from reporter.model.notes import DataNote
from reporter.spec import Spec

_MAX_PERIODS = 60
# A date is isolated if fewer athletes than this have a result on or beyond it.
_MIN_ATHLETES = 3
_YEAR_DAYS = 365
_HALF_YEAR_DAYS = 182
_DECADE_DAYS = 3650


@dataclass(frozen=True)
class RowDates:
    """`days` has each row's day number, NaN if it is unusable. A date in an undecided order is day-first."""

    days: dict[ParsedTable, Array]
    orders: dict[ParsedTable, str | None]
    notes: list[DataNote]

    def get_month_first_days(self) -> dict[ParsedTable, Array]:
        undecided = {table: table.dates for table, order in self.orders.items() if order is None and table.dates}
        return self.days | {table: dates.month_first + 0 * self.days[table] for table, dates in undecided.items()}


def resolve_row_dates(
    result_masks: Mapping[ParsedTable, Array], spec: Spec, cell_errors: CellErrorCollector
) -> RowDates:
    """Return the dates of the tables in `result_masks`, which marks the rows that must have one."""
    tables = list(result_masks)
    orders = date_order.resolve_date_orders(tables)
    _validate_date_keys(result_masks, spec, cell_errors)
    days, date_notes = {table: np.full(len(table.ids), UNDATED) for table in tables}, []
    for table, order in orders.items():
        assert table.dates
        days[table] = table.dates.get_days(order or DATE_ORDERS[0])
        _report_invalid_dates(table, table.dates, np.isnan(days[table]) & result_masks[table], order, spec, cell_errors)
    if len(date_order.find_ambiguous_dates(orders)) > 1:
        raise date_order.make_date_order_error(orders)
    for file in dict.fromkeys(table.file for table in orders):
        date_notes += _swap_converted_dates([table for table in orders if table.file == file], days)
    if orders and not spec.data.periods and not all(table.dates and table.dates.yearly for table in orders):
        _report_mistyped_years({table: result_masks[table] for table in orders}, days, spec, cell_errors)
    return RowDates(days, orders, date_notes)


def _validate_date_keys(result_masks: Mapping[ParsedTable, Array], spec: Spec, cell_errors: CellErrorCollector) -> None:
    has_dates = any(table.dates for table in result_masks)
    window_keys = [key for key, value in (("since", spec.data.since), ("until", spec.data.until)) if value]
    if not has_dates and (keys := window_keys + ["periods"] * bool(spec.data.periods)):
        message = f'[data] {keys[0]} needs dates. Name their column, as in date = "Date".'
        raise make_input_error("window_without_dates", message, key=keys[0])
    if spec.data.periods and window_keys:
        message = f"[data] {window_keys[0]} needs calendar dates, which periods are not. Select periods with where."
        raise make_input_error("window_without_dates", message, key=window_keys[0])
    for table, has_result in result_masks.items() if has_dates else ():
        header = next(filter(DATE.fullmatch, table.cells), None)
        if not table.dates and table.options.date and header and has_result.any():
            message = (
                f'{table.label} has no column "{table.options.date[0]}" but has "{header}". '
                f'Under [files."{table.file}"] '
                f'set rename = {{ "{header}" = "{table.options.date[0]}" }}, or date = [] to ignore it.'
            )
            cell_errors.errors.add(InputIssue("date_column_differs", message, file=table.file, column=header))


def _report_invalid_dates(
    table: ParsedTable,
    dates: DateColumn,
    is_invalid: Array,
    order: str | None,
    spec: Spec,
    cell_errors: CellErrorCollector,
) -> None:
    if not is_invalid.any():
        return
    header, cells = (
        table.options.date[0],
        pd.Series(dates.raw_text[is_invalid], table.ids.index[is_invalid], dtype=object),
    )
    labels = [label for label in cells.unique() if label]
    if spec.data.periods:
        for label, label_cells in cells.groupby(cells.to_numpy(), sort=False):
            cell_errors.report_cells(
                table,
                label_cells,
                header,
                f"is not in [data] periods. {suggest_match(str(label), spec.data.periods)}"[:-1],
            )
    elif np.isnan(np.fmax(dates.day_first, dates.month_first)).all() and 0 < len(labels) <= _MAX_PERIODS:
        settings = {"periods": sort_stage_labels(list({label.casefold(): label for label in labels}.values()))}
        message = (
            f'{table.label}, column "{header}" holds {format_quoted_list(labels)}, not dates with a year. '
            f"If these are periods, list them under [data], earliest first: {format_settings(settings)}."
        )
        cell_errors.errors.add(
            InputIssue(
                "period_labels", message, file=table.file, column=header, labels=settings["periods"], settings=settings
            )
        )
    else:
        has_other_order = np.isfinite(np.fmax(dates.day_first, dates.month_first)[is_invalid])
        cell_errors.report_cells(table, cells[has_other_order], header, f"is not a {order} date")
        cell_errors.report_cells(
            table, cells[~has_other_order], header, "is not a date with a year, such as 2026-09-01"
        )


def _swap_converted_dates(tables: Sequence[ParsedTable], days: dict[ParsedTable, Array]) -> list[DataNote]:
    """Correct `days` in one file whose dates a spreadsheet of the other date order has partly converted.

    It swaps day and month where both are at most 12, and leaves the other dates as text.
    """
    columns = {table: table.dates for table in tables if table.dates and not table.dates.yearly}
    native_dates = [to_date(day) for dates in columns.values() for day in np.unique(dates.day_first[dates.native_mask])]
    proven_orders = {order for dates in columns.values() for order in dates.list_proven_orders()}
    if (
        len(proven_orders) != 1
        or any(date.day > 12 for date in native_dates)
        or any(dates.get_ambiguous_mask().any() for dates in columns.values())
    ):
        return []
    swapped_days = {
        to_day_number(date): make_day_number(date.year, date.day, date.month)
        for date in native_dates
        if date.day != date.month
    }
    if not swapped_days:
        return []
    (order,), (stored_day, swapped_day) = proven_orders, next(iter(swapped_days.items()))
    table, example = next(
        (table, dates.raw_text[mask][0])
        for table, dates in columns.items()
        if (mask := dates.get_proof_mask(order)).any()
    )
    if table.options.date_order != order:
        message = (
            f'{table.label}, column "{table.options.date[0]}": '
            f'dates such as "{strip_time(example)}" are text, and the others are stored as dates '
            "with a day of at most 12, so the spreadsheet may have swapped day and month. "
            f"If {to_date(stored_day)} should be "
            f'{to_date(swapped_day)}, set date_order = "{order}" under [data]. If not, retype the text as dates.'
        )
        raise make_input_error(
            "half_converted_dates",
            message,
            file=table.file,
            column=table.options.date[0],
            settings={"date_order": order},
        )
    for other, dates in columns.items():
        days[other] = np.where(dates.native_mask, pd.Series(days[other]).replace(swapped_days), days[other])
    return [notes.make_swapped_dates_note(table.file, stored_day, swapped_day)]


def _report_mistyped_years(
    result_masks: Mapping[ParsedTable, Array],
    days: dict[ParsedTable, Array],
    spec: Spec,
    cell_errors: CellErrorCollector,
) -> None:
    """Report the rows whose date is isolated far from all the others, and set their `days` to NaN."""
    frames = [
        pd.DataFrame({"id": table.ids.to_numpy()[mask], "day": days[table][mask]})
        for table, mask in result_masks.items()
    ]
    visits = pd.concat(frames).dropna()
    if spec.data.until:
        visits = visits[visits.day <= to_day_number(spec.data.until, is_end=True)]
    if visits.empty or visits.day.max() - visits.day.min() < _HALF_YEAR_DAYS:
        return
    athlete_counts = visits.drop_duplicates().day.value_counts().sort_index()
    common_dates = {
        (date.month, date.day)
        for day in athlete_counts.index[athlete_counts >= _MIN_ATHLETES]
        for date in [to_date(day)]
    }
    by_athlete = visits.groupby("id").day
    if by_athlete.ngroups <= _MIN_ATHLETES - 1:
        return
    first_day, last_day = (
        by_athlete.min().nsmallest(_MIN_ATHLETES).max(),
        by_athlete.max().nlargest(_MIN_ATHLETES).min(),
    )
    mistyped_days, previous_day = [], last_day
    for day in athlete_counts.index[(athlete_counts.index < first_day) | (athlete_counts.index > last_day)]:
        is_anniversary = (to_date(day).month, to_date(day).day) in common_dates
        # Without `since`, a gap of a year would leave too few athletes with a current result.
        max_gap = (
            _HALF_YEAR_DAYS if is_anniversary else _DECADE_DAYS if spec.data.since or not common_dates else _YEAR_DAYS
        )
        if day - previous_day >= max_gap or (is_anniversary and first_day - day >= _DECADE_DAYS):
            mistyped_days.append(day)
        else:
            previous_day = max(previous_day, day)
    problem = (
        f"is far from the other dates, which run from {to_date(first_day)} to {to_date(previous_day)}. Check its year"
    )
    for table, mask in result_masks.items() if mistyped_days else ():
        assert table.dates
        is_mistyped = np.isin(days[table], mistyped_days) & mask
        cell_errors.report_cells(
            table,
            pd.Series(table.dates.raw_text[is_mistyped], table.ids.index[is_mistyped]),
            table.options.date[0],
            problem,
        )
        days[table] = np.where(is_mistyped, np.nan, days[table])
