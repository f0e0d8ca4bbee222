"""combined.pdf: the staff pages, then every profile by group, with bookmarks."""

import io
from collections.abc import Mapping
from typing import Any

from reporter.documents.document_set import DocumentSet
from reporter.model.natural_order import get_natural_sort_key


def list_combined_order(documents: DocumentSet) -> dict[int, str]:
    """Map each athlete's row to a group label, in printing order: by group and name, with those in no group last.

    The groups are those of `[report] split_by` or, without it, of `[data] group`.
    """
    squad = documents.session.squad
    if documents.groups:
        labels = {row: group for group, rows in documents.groups.items() for row in rows.tolist()}
    else:
        label_rows = squad.groups.fillna("").to_numpy().tolist()
        labels = {row: ", ".join(filter(None, map(str, values))) for row, values in enumerate(label_rows)}
    entries = [(labels.get(row, ""), name, row) for row, name in enumerate(squad.names.tolist())]
    entries.sort(key=lambda entry: (not entry[0], *map(get_natural_sort_key, entry[:2])))
    return {row: label for label, _, row in entries}


class CombinedPdf:
    """Merges its parts in `order` (from `list_combined_order`) as soon as each is next, however they arrive."""

    def __init__(self, documents: DocumentSet, order: Mapping[int, str]) -> None:
        import pypdf

        self._documents, self._order, self._writer = documents, order, pypdf.PdfWriter()
        self._title = documents.get_context("report").title
        self._remaining_rows: list[int | None] = [*reversed(list(order)), None]
        self._waiting_pdfs: dict[int | None, bytes] = {}
        self._group_bookmarks: dict[str, Any] = {}

    def add_pdf(self, row: int | None, pdf: bytes) -> None:
        """Add the profile of the athlete at `row`, or the staff pages if it is None."""
        self._waiting_pdfs[row] = pdf
        while self._remaining_rows and self._remaining_rows[-1] in self._waiting_pdfs:
            next_row = self._remaining_rows.pop()
            self._append(next_row, self._waiting_pdfs.pop(next_row))

    def serialise(self) -> bytes:
        from pypdf.generic import NameObject, TextStringObject

        assert not self._remaining_rows
        self._writer.add_metadata({"/Title": self._title})
        self._writer.root_object[NameObject("/Lang")] = TextStringObject(self._documents.language)
        self._writer.page_mode = "/UseOutlines"
        self._writer.write(output := io.BytesIO())
        return output.getvalue()

    def _append(self, row: int | None, pdf: bytes) -> None:
        import pypdf

        writer, reader = self._writer, pypdf.PdfReader(io.BytesIO(pdf))
        if row is None:
            writer.append(reader, outline_item=None if reader.outline else self._title)
            return
        first_page, *_ = [writer.add_page(page) for page in reader.pages]
        # The writer would otherwise keep every reader, and its PDF, alive.
        writer.reset_translation(reader)
        if (group := self._order[row]) and group not in self._group_bookmarks:
            self._group_bookmarks[group] = writer.add_outline_item(title=group, page_number=first_page, is_open=False)
        localiser = self._documents.get_localiser(self._documents.language)
        name = localiser.get_name(self._documents.session.squad.results.index[row])
        writer.add_outline_item(title=name, page_number=first_page, parent=self._group_bookmarks.get(group))
