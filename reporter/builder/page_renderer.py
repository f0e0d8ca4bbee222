"""Pages as HTML and PDF, in the build process or in a worker."""

import pickle
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal, NamedTuple

from reporter.documents.document_set import DocumentSet
from reporter.documents.model import Document, Medium
from reporter.render.html import HtmlRenderer
from reporter.render.pdf import list_engines, render_pdfs
from reporter.render.pdf_result import PdfResult

# "staff_pages" and "staff_profiles" are the parts of combined.pdf.
type PageKind = Literal["report", "groups", "profiles", "staff_pages", "staff_profiles"]

_MEDIA: dict[str, Medium] = {"html": "screen", "pdf": "print"}


@dataclass(frozen=True)
class Batch:
    """Documents of one `kind`, in `formats`. Each of `keys` is an athlete's row, or an index into the groups."""

    kind: PageKind
    formats: tuple[str, ...]
    keys: Sequence[int] = (0,)


class BatchResult(NamedTuple):
    """Each list has one item for each key of the batch, or is empty if its format was not requested."""

    html_pages: list[bytes]
    pdfs: list[PdfResult]


class PageRenderer:
    def __init__(self, documents: DocumentSet) -> None:
        self.documents, self._spec = documents, documents.session.spec.report
        self._html_renderer = HtmlRenderer(self._spec)

    def list_engines(self, kind: PageKind) -> tuple[str, ...]:
        return list_engines(self._spec.pdf_engine, is_tagged=kind in ("report", "staff_pages"))

    def render_batch(self, batch: Batch) -> BatchResult:
        html_pages, print_task = self.render_html(batch)
        return BatchResult(html_pages, print_task() if "pdf" in batch.formats else [])

    def render_html(self, batch: Batch) -> tuple[list[bytes], partial[list[PdfResult]]]:
        """Return the screen pages of `batch`, and a picklable task that makes its PDFs without the data or any file."""
        media = [_MEDIA[suffix] for suffix in batch.formats]
        pages: dict[Medium, list[str]] = {"screen": [], "print": []}
        stylesheet = ""
        for key in batch.keys:
            for medium, document in self._build_documents(batch.kind, key, media).items():
                pages[medium].append(self._html_renderer.render(document, medium))
                if medium == "print":
                    stylesheet = self._html_renderer.get_stylesheet(document.kind, medium, document.localiser)
        print_task = partial(render_pdfs, self.list_engines(batch.kind), stylesheet, pages["print"])
        return [page.encode() for page in pages["screen"]], print_task

    def _build_documents(self, kind: PageKind, key: int, media: list[Medium]) -> dict[Medium, Document]:
        documents = self.documents
        match kind:
            case "report" | "staff_pages":
                return {medium: documents.build_report(medium, is_staff_only=kind != "report") for medium in media}
            case "groups":
                return documents.build_group_reports(list(documents.groups)[key], media)
            case "profiles" | "staff_profiles":
                return dict.fromkeys(media, documents.build_profile(key, "profile" if kind == "profiles" else "report"))


def render_batch_in_worker(documents_path: Path, batch: Batch) -> BatchResult:
    """Render `batch` from the DocumentSet that the build process pickled at `documents_path`."""
    return _load_renderer(documents_path).render_batch(batch)


@lru_cache(maxsize=1)
def _load_renderer(documents_path: Path) -> PageRenderer:
    return PageRenderer(pickle.loads(documents_path.read_bytes()))


def warm_up_worker() -> None:
    """No-op task: unpickling it imports the pipeline while the build process is still analysing."""
