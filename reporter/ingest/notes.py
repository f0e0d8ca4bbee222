"""The notes on how the data was read. Their wording is in templates/notes/reading.html."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass, field

from reporter.model.messages import Day, Message, Quoted, Series
from reporter.model.metric import Metric
from reporter.model.notes import DataNote

_MAX_LISTED_ITEMS = 200
_MAX_LISTED_CELLS = 50
_MAX_CELL_LENGTH = 30


def _quote_all(texts: Collection[str], max_count: int = 6) -> Series:
    return Series([Quoted(text) for text in texts], max_count)


def _list_rows(rows: Collection[int]) -> Series:
    return Series(list(map(str, rows)), 10)


def make_no_names_note(file: str) -> DataNote:
    return DataNote("no_names", {"file": file})


def make_summary_rows_note(file: str, labels_by_row: Mapping[int, str]) -> DataNote:
    rows = [
        Message("wording", "with_detail", item=str(row), detail=Quoted(label)) if label else str(row)
        for row, label in labels_by_row.items()
    ]
    return DataNote("summary_rows", {"count": len(rows), "file": file, "rows": Series(rows)})


def make_nameless_rows_note(file: str, rows: Sequence[int]) -> DataNote:
    return DataNote("nameless_rows", {"count": len(rows), "file": file, "rows": _list_rows(rows)}, is_warning=True)


def make_excluded_rows_note(file: str, column: str, rows: Sequence[int]) -> DataNote:
    return DataNote(
        "excluded_rows", {"count": len(rows), "file": file, "column": Quoted(column), "rows": _list_rows(rows)}
    )


def make_hidden_rows_note(file: str, row_count: int) -> DataNote:
    return DataNote("hidden_rows", {"count": row_count, "file": file}, is_warning=True)


def make_unread_sheets_note(file: str, sheets: Sequence[str], has_results: bool) -> DataNote:
    return DataNote(
        "unread_sheets",
        {"count": len(sheets), "file": file, "sheets": _quote_all(sheets, _MAX_LISTED_ITEMS)},
        has_results,
    )


def make_similar_names_note(groups: Sequence[Sequence[str]]) -> DataNote:
    return DataNote(
        "similar_names", {"groups": Series([_quote_all(group) for group in groups], 4, "semicolon")}, is_warning=True
    )


def make_reordered_names_note(new_ids: Mapping[str, str]) -> DataNote:
    inverted, plain = next(iter(new_ids.items()))
    return DataNote("reordered_names", {"count": len(new_ids), "inverted": Quoted(inverted), "name": Quoted(plain)})


def make_unused_aliases_note(aliases: Sequence[str]) -> DataNote:
    return DataNote("unused_aliases", {"count": len(aliases), "aliases": _quote_all(aliases)}, is_warning=True)


def make_not_on_roster_note(ids: Sequence[str]) -> DataNote:
    return DataNote("not_on_roster", {"count": len(ids), "athletes": Series(ids, 12)}, is_warning=True)


def make_unused_columns_notes(reasons: Mapping[str, str | None]) -> list[DataNote]:
    """Return one note for each reason in `reasons`, which are those of `get_exclusion_reason` by column."""
    return [
        DataNote(f"unused_{reason}_columns", {"count": len(columns), "columns": _quote_all(columns)})
        for reason in ("text", "counter", "date", "constant", "empty")
        if (columns := [column for column, column_reason in reasons.items() if column_reason == reason])
    ]


def make_stacked_note(files: Sequence[str], metric_names: Sequence[str]) -> DataNote:
    return DataNote(
        "stacked", {"count": len(metric_names), "files": Series(files), "tests": _quote_all(metric_names, 4)}
    )


def make_pooled_labels_note(file: str, column: str, levels: Sequence[str]) -> DataNote:
    return DataNote(
        "pooled_labels", {"file": file, "column": Quoted(column), "levels": _quote_all(levels)}, is_warning=True
    )


def make_pooled_scales_note(file: str, column: str) -> DataNote:
    return DataNote("pooled_scales", {"file": file, "column": Quoted(column)}, is_warning=True)


def make_swapped_dates_note(file: str, stored_day: float, swapped_day: float) -> DataNote:
    return DataNote(
        "swapped_dates", {"file": file, "stored": Day(stored_day), "swapped": Day(swapped_day)}, is_warning=True
    )


def make_converted_units_note(metric: Metric, source_units: Collection[str], unit: str) -> DataNote:
    return DataNote(
        "converted_units", {"metric": metric, "units": _quote_all(sorted(source_units)), "unit": Quoted(unit)}
    )


@dataclass(frozen=True)
class _MissingTokensNote(DataNote):
    column_counts: Sequence[tuple[Collection[str], Counter[str]]] = field(default=(), repr=False)

    def exclude_metrics(self, names: Set[str]) -> DataNote | None:
        return make_missing_tokens_note([column for column in self.column_counts if names.isdisjoint(column[0])])


def make_missing_tokens_note(column_counts: Sequence[tuple[Collection[str], Counter[str]]]) -> DataNote | None:
    """`column_counts` holds, for each column, the names of the metrics that read it and the count of each word."""
    counts: Counter[str] = Counter()
    for _, column_count in column_counts:
        counts.update(column_count)
    words = [
        Message("wording", "with_detail", item=Quoted(word, _MAX_CELL_LENGTH), detail=count)
        for word, count in counts.most_common(_MAX_LISTED_ITEMS)
    ]
    parameters = {"count": counts.total(), "words": Series(words, 8)}
    return _MissingTokensNote("missing_words", parameters, column_counts=column_counts) if counts else None


def make_skipped_cells_note(cells: Sequence[tuple[str, int, str, str]], quoted_columns: Collection[str]) -> DataNote:
    """`cells` holds each cell's file, row, column and text. The text appears only for `quoted_columns`."""
    items: list[Message | str] = [""] * len(cells)
    for index, (file, row, column, text) in enumerate(cells[: _MAX_LISTED_CELLS + 1]):
        location = Message("notes", "cell_location", file=file, row=str(row), column=column)
        detailed = Message("wording", "with_detail", item=location, detail=Quoted(text, _MAX_CELL_LENGTH))
        items[index] = detailed if text and column in quoted_columns else location
    return DataNote(
        "skipped_cells", {"count": len(cells), "cells": Series(items, _MAX_LISTED_CELLS, "semicolon")}, is_warning=True
    )
