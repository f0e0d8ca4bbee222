"""The order of day and month in each table."""

from collections.abc import Mapping, Sequence

import numpy as np

from reporter.errors import InputError, make_input_error
from reporter.ingest.parsing.dates import DATE_ORDERS, DateColumn, strip_time
from reporter.ingest.tables.parsed_table import ParsedTable

type DateOrders = Mapping[ParsedTable, str | None]


def resolve_date_orders(tables: Sequence[ParsedTable]) -> dict[ParsedTable, str | None]:
    """Return the order of each dated table, or None if it is undecided.

    The evidence is, in turn: the spec, the table's own dates, tables of its layout, and the days of all tables.
    """
    columns = {table: table.dates for table in tables if table.dates}
    proven_orders = {table: dates.list_proven_orders() for table, dates in columns.items()}
    orders: dict[ParsedTable, str | None] = {}
    for table, dates in columns.items():
        if not table.options.date_order and len(proven_orders[table]) > 1:
            raise _make_mixed_orders_error(table, dates)
        if table.options.date_order or proven_orders[table] or not dates.get_ambiguous_mask().any():
            orders[table] = table.options.date_order or (proven_orders[table] or DATE_ORDERS)[0]
        else:
            similar = {order for other in columns if table.has_same_layout(other) for order in proven_orders[other]}
            orders[table] = similar.pop() if len(similar) == 1 else None
    if None in orders.values():
        known_days: set[float] = set()
        for table, dates in columns.items():
            order = orders[table]
            known_days.update(
                np.unique(dates.get_days(order) if order else dates.day_first[~dates.get_ambiguous_mask()])
            )
        orders |= {table: _match_known_days(columns[table], known_days) for table, order in orders.items() if not order}
    return orders


def _match_known_days(dates: DateColumn, known_days: set[float]) -> str | None:
    """Return the order in which most ambiguous `dates` are `known_days`, if in the other order none is."""
    is_ambiguous = dates.get_ambiguous_mask()
    proportions = {
        order: np.mean([day in known_days for day in np.unique(dates.get_days(order)[is_ambiguous])])
        for order in DATE_ORDERS
    }
    worse, better = sorted(DATE_ORDERS, key=proportions.__getitem__)
    return better if proportions[better] >= 0.5 and proportions[worse] == 0 else None


def _make_mixed_orders_error(table: ParsedTable, dates: DateColumn) -> InputError:
    indices = [int(np.argmax(dates.get_proof_mask(order))) for order in DATE_ORDERS]
    day_first, month_first = (f'row {table.ids.index[index]} ("{dates.raw_text[index]}")' for index in indices)
    message = (
        f'{table.label}, column "{table.options.date[0]}": {day_first} is day-first but {month_first} is month-first. '
        "Retype those in the wrong order; setting date_order lists them all."
    )
    return make_input_error("mixed_date_orders", message, file=table.file, column=table.options.date[0])


def find_ambiguous_dates(orders: DateOrders) -> dict[float, str]:
    """Map the day-first day number of each date in an undecided order to its text."""
    texts: dict[float, str] = {}
    for table, order in orders.items():
        if order is None and table.dates:
            is_ambiguous = table.dates.get_ambiguous_mask()
            days, indices = np.unique(table.dates.day_first[is_ambiguous], return_index=True)
            texts |= zip(days.tolist(), map(strip_time, table.dates.raw_text[is_ambiguous][indices]), strict=True)
    return texts


def make_date_order_error(orders: DateOrders) -> InputError:
    table = next(table for table, order in orders.items() if order is None)
    return table.make_date_order_error(table.options.date[0], next(iter(find_ambiguous_dates({table: None}).values())))
