"""Classification of rows as athletes, summaries and comments."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.parsing.cells import cell_to_text, cells_to_text, get_non_empty_mask, is_numeric
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.numbers import parse_number, parse_numeric_column

_STATISTIC = (
    r"average|avg|ave|mean|median|total|subtotal|sum|count|minimum|maximum|range|variance|std|std?\.? ?dev\w*"
    r"|standard deviation|mittelwert|durchschnitt|gesamt|summe|moyenne|promedio|média|media|gemiddelde|totaal|totale"
)
_GROUP_WORD = r"team|squad|group|grand|overall|all|season|weekly|session"
_UNAMBIGUOUS_STATISTIC = r"average|avg|median|subtotal|total|mittelwert|durchschnitt|moyenne|promedio"
_SUMMARY = re.compile(
    rf"\W*(?:(?:{_GROUP_WORD}) )?(?:{_STATISTIC}|target|goal|benchmark)s?\.?(?: (?:{_GROUP_WORD}|\(.*\)|± ?sd))?\W*"
    rf"|{_GROUP_WORD}|(?:{_UNAMBIGUOUS_STATISTIC})s?\W? .+|.+ (?:{_UNAMBIGUOUS_STATISTIC})s?\W*",
    re.I,
)
# These could be an athlete's name, so the row's numbers must confirm that it is a summary.
_POSSIBLE_SUMMARY = re.compile(
    rf".+ (?:{_STATISTIC})s?\W*|(?:{_STATISTIC})s? .+|(?:(?:{_GROUP_WORD}) )?(?:min|max|sd|se|cv|n|best|worst)\W*", re.I
)
_COMMENT = re.compile(
    r"[*#©].*|.*: .*|(?:\S+ ){5,}.*|(?:notes?|source|exported|generated|printed|page|end of)\b.*", re.I
)
_MAX_CHECKED_COLUMNS = 30
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)


def classify_rows(
    ids: pd.Series, id_header: str, other_columns: Mapping[str, pd.Series]
) -> tuple[Array, dict[int, str], list[int]]:
    """Return the mask of athletes' rows, the summary rows' labels by row number, and rows with results but no id."""
    labels = ids.to_numpy()
    is_athlete = labels != ""
    candidates = _find_candidate_labels(set(labels), id_header)
    if is_athlete.all() and not candidates:
        return is_athlete, {}, []
    is_candidate = ~is_athlete | ids.isin(candidates).to_numpy()
    has_cells = np.zeros(is_candidate.sum(), bool)
    for column in other_columns.values():
        has_cells |= get_non_empty_mask(column[is_candidate])
    numbers = _parse_numeric_columns(other_columns)
    summary_labels: dict[int, str] = {}
    nameless_rows: list[int] = []
    for index, row_has_cells in zip(np.flatnonzero(is_candidate), has_cells, strict=True):
        label, row = labels[index], int(ids.index[int(index)])
        if not label and not row_has_cells:
            continue
        cells = (
            [cell_to_text(column.iloc[index]) for column in other_columns.values()]
            if len(nameless_rows) < 1000
            else ["0"]
        )
        forms = {parse_number(cell).form for cell in cells}
        has_number = bool(forms - {"blank", "word", "unreadable"})
        # A row with a date but no id is an athlete's test, even if its numbers equal a statistic.
        may_be_summary = _POSSIBLE_SUMMARY.fullmatch(label) if label else "unreadable" not in forms
        summary_label = next((text for text in ([label] if label else cells) if _SUMMARY.fullmatch(text)), None)
        if label and normalise_name(label) == normalise_name(id_header) and not has_number:
            is_athlete[index] = False
        elif summary_label or (
            has_number and may_be_summary and _is_summary_row(numbers, int(index), is_athlete & ~is_candidate)
        ):
            summary_labels[row], is_athlete[index] = summary_label or label, False
        elif not label and has_number:
            nameless_rows.append(row)
        elif not row_has_cells and _COMMENT.fullmatch(label):
            is_athlete[index] = False
    return is_athlete, summary_labels, nameless_rows


def _find_candidate_labels(labels: set[str], id_header: str) -> set[str]:
    # The patterns are slow, and names such as "Athlete 1" to "Athlete 99999" need only one try.
    shapes = "\n".join(labels).translate(_DIGITS_TO_ZERO).split("\n")
    patterns = (_SUMMARY, _POSSIBLE_SUMMARY, _COMMENT)
    matching_shapes = {shape for shape in set(shapes) if any(pattern.fullmatch(shape) for pattern in patterns)}
    matches = (
        {label for label, shape in zip(labels, shapes, strict=False) if shape in matching_shapes}
        if matching_shapes
        else set()
    )
    return matches | (labels & {id_header, id_header.lower(), id_header.upper(), id_header.title()})


def _parse_numeric_columns(columns: Mapping[str, pd.Series]) -> Array:
    numeric_columns = [
        cells
        for cells in columns.values()
        if is_numeric(cells) or cells_to_text(cells.head(50)).str.contains(r"\d").any()
    ]
    return np.array([parse_numeric_column(cells).values for cells in numeric_columns[:_MAX_CHECKED_COLUMNS]])


def _is_summary_row(numbers: Array, index: int, is_athlete: Array) -> bool:
    """Return whether most `numbers` of row `index` are one statistic of all athletes, or of the block above it."""
    columns = [column for column in numbers if np.isfinite(column[index])]
    block_start = max(np.flatnonzero(~is_athlete[:index]), default=-1) + 1
    is_in_block = np.zeros_like(is_athlete)
    is_in_block[block_start:index] = True
    for rows in (is_athlete, is_in_block):
        match_counts = np.zeros(8)
        for column in columns:
            values = column[rows & np.isfinite(column)]
            if len(values) >= 2:
                decimals = len(f"{column[index]:.10g}".partition(".")[2])
                rounded = [values.mean(), np.median(values), values.sum(), values.std(ddof=1), values.std()]
                exact = [values.min(), values.max(), len(values)]
                match_counts += [
                    *(np.abs(np.array(rounded) - column[index]) <= 0.501 * 10.0**-decimals),
                    *(np.array(exact) == column[index]),
                ]
        if columns and match_counts.max() >= 0.8 * len(columns):
            return True
    return False
