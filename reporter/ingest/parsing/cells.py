"""Columns of cells. A column is a Series indexed by row number that holds text, numbers or both."""

import datetime as dt
import math
import numbers
from typing import Any

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.parsing.normalisation import normalise_name, normalise_text

_MISSING_LABELS = ("", "#N/A", "N/A", "n/a", "-", "–", "—", "?")


def coerce_cell(value: Any) -> str | float:
    """Return a workbook's or DataFrame's `value` as a number, or as the text that a CSV would hold."""
    if isinstance(value, str):
        return normalise_text(value)
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    if isinstance(value, numbers.Number) and not isinstance(value, complex):
        number = float(value)  # type: ignore[arg-type]
        return "" if math.isnan(number) else number
    if isinstance(value, dt.time):
        value = dt.timedelta(0, value.hour * 3600 + value.minute * 60 + value.second, value.microsecond)
    if isinstance(value, dt.timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds()), 3), 60)
        sign = "-" if value.total_seconds() < 0 else ""
        return f"{sign}{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:06.3f}"
    return normalise_text(str(value))


def cell_to_text(value: Any) -> str:
    if isinstance(value, str):
        return normalise_text(value)
    if isinstance(value, int | np.integer) and not isinstance(value, bool):
        return str(value)
    cell = coerce_cell(value)
    return cell if isinstance(cell, str) else f"{cell:.15g}"


def factorise_cells(cells: pd.Series) -> tuple[Array, list[Any]]:
    """Return each row's index into the distinct values of `cells`, and those values, so that each is parsed once."""
    codes, values = pd.factorize(cells.to_numpy(dtype=object), use_na_sentinel=False)
    return codes, values.tolist()


def cells_to_text(cells: pd.Series) -> pd.Series:
    values = [] if is_numeric(cells) else cells.to_numpy(object).tolist()
    if set(map(type, values)) == {str} and (joined := "".join(values)).isascii() and joined.isprintable():
        return pd.Series(np.array(list(map(str.strip, values)), dtype=object), cells.index, dtype=object)
    codes, values = factorise_cells(cells)
    return pd.Series(np.array(list(map(cell_to_text, values)), dtype=object)[codes], cells.index, dtype=object)


def cells_to_labels(cells: pd.Series) -> pd.Series:
    """Return `cells` as text, with NaN where a cell is empty or a placeholder."""
    codes, values = factorise_cells(cells)
    labels = [np.nan if text in _MISSING_LABELS else text for text in map(cell_to_text, values)]
    return pd.Series(np.array(labels, dtype=object)[codes], cells.index, dtype=object)


def is_numeric(cells: pd.Series) -> bool:
    return bool(cells.dtype.kind in "fiu")


def get_non_empty_mask(cells: pd.Series) -> Array:
    is_present: Array = np.asarray(pd.notna(cells.array))
    if not is_numeric(cells) and is_present.any():
        return np.asarray(cells_to_text(cells).to_numpy() != "")
    return is_present


def join_columns(columns: list[pd.Series]) -> pd.Series:
    """Return the text of `columns`, joined by spaces in each row."""
    joined = cells_to_text(columns[0])
    for column in columns[1:]:
        joined = (joined + " " + cells_to_text(column)).str.strip()
    return joined


def unify_case(labels: pd.Series) -> pd.Series:
    """Replace `labels` that differ only in case or spacing by their most frequent spelling."""
    spellings: dict[str, str] = {}
    counts = labels.value_counts().to_dict()
    for label in sorted(counts, key=lambda label: (-counts[label], str(label))):
        spellings.setdefault(normalise_name(str(label)), str(label))
    return labels if len(spellings) == len(counts) else labels.map(lambda label: spellings[normalise_name(str(label))])
