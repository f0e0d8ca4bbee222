"""Which columns of a text file pandas may parse as numbers. Its parser is far faster, but reads 007 as 7."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from reporter.ingest.parsing.header_patterns import CODE, NAME, PERSON_CODE
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.readers.header import HEAD_ROWS

_DEFAULT_MISSING_TOKENS = frozenset(
    ["NA", "N/A", "#N/A", "NaN", "nan", "NULL", "-", "DNF", "DNS", "NM", "Injured", "injured"]
)
# A separator that is followed by three digits could group thousands.
_UNAMBIGUOUS_DECIMAL = {mark: re.compile(rf"-?(?:0[{mark}]\d+|\d+[{mark}](?:\d{{1,2}}|\d{{4,}}))") for mark in ".,"}
_INTEGER = re.compile(r"-?(?:0|[1-9]\d{0,12})")
_THREE_DECIMALS = re.compile(r"-?(?:\d+\.\d{3}|\d\d?)")


@dataclass(frozen=True)
class NumericFastPath:
    column_indices: frozenset[int]
    decimal: str
    missing_tokens: frozenset[str]


def plan_fast_path(
    header: Sequence[str],
    rows: Sequence[Sequence[str]],
    separator: str,
    decimal: str | None,
    text_names: Collection[str],
) -> NumericFastPath:
    """Choose the numeric columns from the first `rows`. Columns in `text_names` are never among them."""
    samples = {
        index: [
            row[index] for row in rows if index < len(row) and row[index] and row[index] not in _DEFAULT_MISSING_TOKENS
        ]
        for index, name in enumerate(header)
        if name
        and normalise_name(name) not in text_names
        and not any(pattern.fullmatch(name) for pattern in (NAME, CODE, PERSON_CODE))
    }
    point_indices, comma_indices = (
        frozenset(index for index, cells in samples.items() if any(map(_UNAMBIGUOUS_DECIMAL[mark].fullmatch, cells)))
        for mark in ".,"
    )
    mark, indices = ".", point_indices
    if comma_indices and not point_indices and separator != ",":
        mark, indices = ",", comma_indices
    elif separator != ";" and not comma_indices and decimal != ",":
        indices |= {index for index, cells in samples.items() if index and index not in indices and _is_uniform(cells)}
    # The words of a repeated header must stay in their cells.
    header_cells = set(header) - {""}
    data_rows = [row for row in rows if header_cells.isdisjoint(row)]
    words = Counter(
        row[index]
        for row in data_rows
        for index in indices
        if index < len(row) and row[index].isascii() and row[index].isalpha()
    )
    return NumericFastPath(
        indices, mark, _DEFAULT_MISSING_TOKENS | {word for word, count in words.items() if count > 1}
    )


def _is_uniform(cells: Sequence[str]) -> bool:
    has_one_form = all(map(_INTEGER.fullmatch, cells)) or all(map(_THREE_DECIMALS.fullmatch, cells))
    return has_one_form and len(cells) > HEAD_ROWS // 2
