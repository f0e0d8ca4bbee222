"""Detection of the header row among titles and group headings, and a distinct name for each column."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, groupby

from reporter.ingest.parsing.dates import split_date
from reporter.ingest.parsing.header_patterns import NAME
from reporter.ingest.parsing.normalisation import format_column_letters, normalise_name
from reporter.ingest.parsing.units import is_unit

HEAD_ROWS = 60
NUMBER_LIKE = re.compile(r"[-+−]?\d[\d\s.,:/%'\"-]*[LR]?")
# Subheadings that name no test without the heading above them.
_QUALIFIER = re.compile(
    r"(?:trial|attempt|try|rep|test|set|[tr#])? ?\d{1,2}(?:st|nd|rd|th)?|\d+(?:[.,]\d+)? ?[^\W\d]{1,3}"
    r"|left|right|[lr]|best|mean|average|avg|max|min|pre|post|score|result|value",
    re.IGNORECASE,
)


def count_known_names(row: Sequence[str], known_names: Collection[str]) -> int:
    return len({normalise_name(cell) for cell in row if normalise_name(cell) in known_names})


def _has_no_numbers(row: Sequence[str]) -> bool:
    return not any(NUMBER_LIKE.fullmatch(cell) for cell in row)


def find_header(head: Sequence[Sequence[str]], known_names: Collection[str]) -> int | None:
    """Return the index of the row of `head` with most `known_names`, or else of the first as wide as the table."""
    widths = [len({cell for cell in row if cell}) for row in head]
    if not any(widths):
        return None
    known_counts = [
        count_known_names(row, known_names) if width >= min(2, max(widths)) else 0
        for row, width in zip(head, widths, strict=True)
    ]
    if max(known_counts) >= 2:
        # A later block may have more of the names, but the table starts at its first header.
        best = {normalise_name(cell) for cell in head[known_counts.index(max(known_counts))]} - {""}
        index = next(
            index
            for index, count in enumerate(known_counts)
            if count == max(known_counts)
            or (count >= 2 and _has_no_numbers(head[index]) and _is_header_of_rows(head, index, best))
        )
    else:
        # A header may repeat its words, as under Left and Right; a merged title is one text throughout.
        spans = [sum(map(bool, cells)) if width > 1 else width for cells, width in zip(head, widths, strict=True)]
        wide_rows = [index for index, span in enumerate(spans) if span > 0.6 * max(spans) or known_counts[index]]
        # Targets or session details may be as wide as the table under them.
        named_rows = [
            index for index in wide_rows if any(map(NAME.fullmatch, head[index])) and _has_no_numbers(head[index])
        ]
        index = named_rows[0] if named_rows and not _has_no_numbers(head[wide_rows[0]]) else wide_rows[0]
    # A row of group headings has fewer distinct cells than the subheadings under it.
    for next_index in range(index + 1, len(head)):
        if not widths[next_index]:
            continue
        upper, lower = head[index], head[next_index]
        is_fuller = sum(map(bool, lower)) > widths[index]
        # Headings merged over two rows repeat, or in a CSV leave each row a cell where the other has none.
        pairs = {(bool(above), bool(below)) for above, below in zip(upper, lower, strict=False)}
        is_interlocked = next_index == index + 1 and {(True, False), (False, True)} <= pairs and not lower[0]
        is_merged = next_index == index + 1 and is_fuller and bool(lower[0]) and lower[0] == upper[0]
        is_subheading = (
            (_has_no_numbers(lower) or (is_interlocked and all(map(_is_qualifier, filter(None, lower)))))
            and (is_fuller or is_interlocked)
            and known_counts[next_index] >= known_counts[index] - 1
            and widths[next_index] >= widths[index]
        )
        if not (is_merged or is_subheading or (is_interlocked and _are_repeated_qualifiers(lower))):
            break
        index = next_index
    return index


def _is_header_of_rows(head: Sequence[Sequence[str]], index: int, names: Collection[str]) -> bool:
    """Return whether row `index` has two of `names`, and a row with numbers under it."""
    return count_known_names(head[index], names) >= 2 and not all(map(_has_no_numbers, head[index + 1 : index + 2]))


def _is_qualifier(cell: str) -> bool:
    return bool(_QUALIFIER.fullmatch(cell)) or is_unit(cell) or split_date(cell) == ("", cell)


def _are_repeated_qualifiers(row: Sequence[str]) -> bool:
    cells = list(filter(None, row))
    return len(set(cells)) < len(cells) and all(map(_is_qualifier, cells))


def name_columns(
    head: Sequence[Sequence[str]], header_index: int, width: int, known_names: Collection[str] = ()
) -> tuple[list[str], dict[str, list[str]]]:
    """Return a distinct name for each of `width` columns, and the names given to each duplicated header."""
    header = [*head[header_index], *[""] * width][:width]
    band = [*head[header_index - 1], *[""] * width][:width] if header_index else []
    if sum(map(bool, band)) < 2:
        band = [""] * width
    # In a CSV, a heading merged over both rows is in the upper one.
    names = [
        cell or above or f"Column {format_column_letters(index)}"
        for index, (cell, above) in enumerate(zip(header, band, strict=True))
    ]
    headings = list(accumulate(band, lambda heading, cell: cell or heading, initial=""))[1:]
    needs_heading: list[bool] = []
    for heading, indices in groupby(range(width), headings.__getitem__):
        cells = [header[index] for index in indices]
        subheadings = [cell for cell in cells if cell and cell != heading]
        is_qualified = len(subheadings) > 1 and (
            all(map(_is_qualifier, subheadings)) or split_date(heading) == ("", heading)
        )
        is_heading = bool(heading) and band[0] in ("", header[0] or band[0])
        needs_heading += [is_heading and is_qualified and cell in subheadings for cell in cells]
    name_counts, taken_names = Counter(names), set(names)
    duplicate_headers: dict[str, list[str]] = {}
    for index, name in enumerate(names):
        is_duplicate = name_counts[name] > 1
        if is_duplicate or (needs_heading[index] and normalise_name(name) not in known_names):
            full_name = f"{headings[index]} {name}".strip() if headings[index] != name else name
            names[index] = f"{name} (column {format_column_letters(index)})" if full_name in taken_names else full_name
            taken_names.add(names[index])
        if is_duplicate:
            duplicate_headers.setdefault(normalise_name(name), []).append(names[index])
    return names, duplicate_headers
