"""What a worksheet shows beyond its stored values: merged ranges, number formats and hidden rows."""

import datetime as dt
import re
from dataclasses import dataclass, field
from typing import Any, Literal

# Zero-based row and column.
type CellIndex = tuple[int, int]
# The non-empty rows of a sheet, by zero-based index. An empty cell is "".
type Grid = dict[int, list[Any]]
type FormatKind = Literal["percent", "hours_minutes"]

UNCACHED_FORMULA = "#UNCALCULATED!"
_LITERALS = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]', re.IGNORECASE)


@dataclass
class SheetFormats:
    """Unless `has_merged_ranges` is set, calamine supplies the merged ranges."""

    has_merged_ranges: bool = False
    merged_ranges: list[tuple[CellIndex, CellIndex]] = field(default_factory=list)
    cell_kinds: dict[CellIndex, FormatKind] = field(default_factory=dict)
    uncached_cells: list[CellIndex] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)


def classify_number_format(code: str) -> FormatKind | None:
    """Return how the Excel number format `code` shows a value differently from how it is stored, if it does."""
    symbols = _LITERALS.sub("", code).partition(";")[0].lower()
    if "%" in symbols:
        return "percent"
    return "hours_minutes" if re.fullmatch(r"\[?h+\]?[:.]?mm?", symbols.strip()) else None


def apply_formats(grid: Grid, formats: SheetFormats) -> None:
    """Change the cells of `grid` to what the sheet shows."""
    for (row, column), kind in formats.cell_kinds.items():
        if column < len(grid.get(row, ())):
            grid[row][column] = _format_cell(grid[row][column], kind)
    if uncached_cells := [(row, column) for row, column in formats.uncached_cells if row in grid]:
        width = max(column for _, column in uncached_cells) + 1
        for cells in grid.values():
            cells += [""] * (width - len(cells))
        for row, column in uncached_cells:
            grid[row][column] = UNCACHED_FORMULA
    if formats.merged_ranges and grid:
        _fill_merged_ranges(grid, formats.merged_ranges)


def _format_cell(value: Any, kind: FormatKind) -> Any:
    if kind == "percent" and type(value) in (int, float):
        digits = f"{100 * value:.12g}"
        # Exactly three decimals could be read as thousands.
        return f"{digits}0%" if re.search(r"\.\d{3}$", digits) else f"{digits}%"
    if kind == "hours_minutes" and isinstance(value, dt.time | dt.timedelta):
        if isinstance(value, dt.timedelta):
            seconds = round(value.total_seconds())
        else:
            seconds = 3600 * value.hour + 60 * value.minute + value.second
        if seconds >= 0 and seconds % 60 == 0:
            return f"{seconds // 3600}:{seconds // 60 % 60:02}"
    return value


def _fill_merged_ranges(grid: Grid, merged_ranges: list[tuple[CellIndex, CellIndex]]) -> None:
    """Copy each range's value to its cells in rows and columns that have content. A title is not copied."""
    columns = enumerate(zip(*grid.values(), strict=True))
    used_columns = [column for column, cells in columns if cells.count("") < len(cells)]
    last_row = max(grid)
    for (top, left), (bottom, right) in merged_ranges:
        if left >= len(grid.get(top, ())) or (value := grid[top][left]) == "":
            continue
        if left == used_columns[0] and right > left and grid[top].count("") == len(grid[top]) - 1:
            continue
        range_columns = [column for column in used_columns if left <= column <= right]
        for row in filter(grid.__contains__, range(top, min(bottom, last_row) + 1)):
            for column in range_columns:
                grid[row][column] = value
