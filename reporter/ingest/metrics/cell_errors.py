"""Collection of the cells that cannot be used, over all metrics."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from reporter.errors import ErrorCollector, InputIssue
from reporter.ingest.parsing.cells import cell_to_text
from reporter.ingest.tables.parsed_table import ParsedTable

MAX_LISTED_CELLS = 1000


class InvalidCell(NamedTuple):
    file: str
    row: int
    column: str
    text: str


@dataclass
class CellErrorCollector:
    """Adds invalid cells to `errors`, or to `skipped` for a table with unreadable = "skip"."""

    errors: ErrorCollector
    skipped: list[InvalidCell] = field(default_factory=list)
    invalid_count: int = 0
    # The words that stand for a missing result, by the normalised name of their column.
    missing_tokens: dict[str, Counter[str]] = field(default_factory=dict)

    def report_cells(self, table: ParsedTable, cells: pd.Series, column: str, problem: str) -> None:
        """Record `cells` of `column`. `problem` completes a sentence whose subject is the cell."""
        if table.options.unreadable == "skip":
            rows_and_cells = zip(cells.index, cells, strict=True)
            self.skipped += [InvalidCell(table.label, row, column, cell_to_text(cell)) for row, cell in rows_and_cells]
            return
        for row, cell in cells.head(max(0, MAX_LISTED_CELLS - self.invalid_count)).items():
            self.errors.add(table.make_cell_issue(row, column, cell_to_text(cell), problem))
        self.invalid_count += len(cells)

    def raise_if_any(self) -> None:
        if self.invalid_count:
            unlisted_count = self.invalid_count - MAX_LISTED_CELLS
            message = f"{unlisted_count:,} more cells are not listed. " if unlisted_count > 0 else ""
            message += 'Correct these cells, or set unreadable = "skip" under [data] to leave them out.'
            self.errors.add(InputIssue("invalid_cells_hint", message, cell_count=self.invalid_count))
        self.errors.raise_if_any()
