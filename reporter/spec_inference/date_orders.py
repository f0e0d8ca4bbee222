"""Inference of `date_order` for files whose dates can be read both ways."""

import re
from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.ingest.parsing.date_order import find_ambiguous_dates, resolve_date_orders
from reporter.ingest.parsing.dates import DATE_ORDERS
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.spec_inference.draft import SpecDraft, SpecEntry


def infer_date_orders(tables: Sequence[ParsedTable], draft: SpecDraft) -> None:
    """Guess the order of each file that has several ambiguous dates, or one that other dates will stand beside."""
    orders = resolve_date_orders(tables)
    decided_days = [table.dates.get_days(order) for table, order in orders.items() if order and table.dates]
    known_days = np.unique(np.concatenate([[], *decided_days]))
    known_days = known_days[np.isfinite(known_days)]
    for table, order in orders.items():
        entries = draft.file_entries[table.file]
        if order or not table.dates or "date_order" in entries:
            continue
        if len(orders) == 1 and len(np.unique(table.dates.day_first[np.isfinite(table.dates.day_first)])) == 1:
            continue
        example = next(iter(find_ambiguous_dates({table: None}).values()))
        guess, alternative = sorted(DATE_ORDERS, key=lambda order: _rank_order(table, order, known_days))
        entries["date_order"] = SpecEntry(guess, f'CHECK: a guess, since "{example}" could be {alternative} too')
        draft.advice.append(
            f'Check date_order for {table.file}: dates such as "{example}" can be read both ways. '
            f'"{guess}" is only a guess, and the wrong order changes which results are the latest.'
        )


def _rank_order(table: ParsedTable, order: str, known_days: Array) -> tuple[bool, float, bool]:
    """Return a sort key: rows tend to be in date order, files to cover one period, and AM or PM to be American."""
    assert table.dates
    days = table.dates.get_days(order)
    days = days[np.isfinite(days)]
    is_unsorted = bool((np.diff(days) > 0).any() and (np.diff(days) < 0).any())
    distance = float(np.abs(np.unique(days)[:, None] - known_days).min(axis=1).mean()) if len(known_days) else 0.0
    is_american = any(re.search(r"\d [AP]M", str(cell)) for cells in table.cells.values() for cell in cells.head(3))
    return is_unsorted, distance, is_american != (order == "month-first")
