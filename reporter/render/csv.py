"""Tables as CSV files that a spreadsheet opens without evaluating a formula."""

import csv
import io
from typing import Any

import pandas as pd

FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")


def serialise_csv(table: pd.DataFrame) -> bytes:
    columns = [map(_escape_formula, table.index), *(_list_cells(column) for _, column in table.items())]
    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(map(_escape_formula, [table.index.name or "", *table.columns]))
    writer.writerows(zip(*columns, strict=True))
    # Excel reads a CSV file as UTF-8 only with a byte order mark.
    return text.getvalue().encode("utf-8-sig")


def _list_cells(column: pd.Series) -> list[Any]:
    cells: list[Any] = column.to_numpy(object, na_value=None).tolist()  # type: ignore[call-overload]
    return cells if column.dtype.kind in "fiub" else [*map(_escape_formula, cells)]


def _escape_formula(cell: Any) -> Any:
    """Prefix an apostrophe to a text `cell` that a spreadsheet would evaluate."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_PREFIXES) else cell
