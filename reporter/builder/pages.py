"""Which pages a build has, where each is rendered, and where its result goes."""

import contextlib
import itertools
import pickle
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from reporter.builder.combined import CombinedPdf, list_combined_order
from reporter.builder.executor import TaskExecutor, connect_cluster, count_cores, open_process_pool
from reporter.builder.options import BuildOptions
from reporter.builder.page_renderer import (
    Batch,
    BatchResult,
    PageKind,
    PageRenderer,
    render_batch_in_worker,
    warm_up_worker,
)
from reporter.documents.document_set import DocumentSet
from reporter.output.artifacts import Artifact
from reporter.output.transaction import OutputTransaction
from reporter.progress import track_progress
from reporter.render.pdf import select_engine
from reporter.render.pdf_result import PdfResult
from reporter.render.pdf_summary import PdfSummary

# Rough CPU times, which decide only how the work is divided. A group report counts as several profiles.
_HTML_SECONDS, _PDF_SECONDS = 0.004, {"plutoprint": 0.01, "weasyprint": 0.12}
_PROFILES_PER_GROUP_REPORT = 10
# A worker that builds pages must first import the pipeline and load the data.
_WORKER_STARTUP_SECONDS = 1.0
_BATCH_SECONDS = 0.2
_MAX_PENDING_BATCHES_PER_CLUSTER_THREAD = 3


class PageWriter:
    """Writes the report, the group reports, the profiles and combined.pdf. Creating it fails if no PDF can be made."""

    def __init__(self, documents: DocumentSet, options: BuildOptions) -> None:
        self._documents, self._options, self._renderer = documents, options, PageRenderer(documents)
        self.pdf_summary = PdfSummary()
        self._has_pdfs = "pdf" in options.formats
        self._uses_cluster = bool(self._has_pdfs and options.scheduler)
        self._profile_seconds = _HTML_SECONDS
        if self._has_pdfs:
            engines = self._renderer.list_engines("profiles")
            self._profile_seconds += _PDF_SECONDS[engines[0] if self._uses_cluster else select_engine(engines)]
        has_combined = self._has_pdfs and documents.session.spec.report.combined_pdf and not options.is_partial
        self._combined_order = list_combined_order(documents) if has_combined else {}
        self._reused_rows = self._find_reusable_rows()
        # The PDF is the longest task of a usual build, so it starts first.
        self._reports = [Batch("report", (suffix,)) for suffix in ("pdf", "html") if suffix in options.page_formats]
        self._reports += [Batch("staff_pages", ("pdf",))] if has_combined else []
        self._batches = self._list_batches() if options.page_formats else []
        self._building_worker_count = 0 if self._uses_cluster else self._count_building_workers()

    @contextlib.contextmanager
    def open_executor(self) -> Iterator[TaskExecutor]:
        """Start the workers. With too few pages to share, one worker prints the report while this process does them."""
        options = self._options
        check_engine = partial(select_engine, self._renderer.list_engines("report"))
        if self._uses_cluster:
            manager = connect_cluster(str(options.scheduler), check_engine)
        elif self._building_worker_count:
            manager = open_process_pool(self._building_worker_count, warm_up_worker)
        else:
            manager = open_process_pool(self._count_printing_workers(), check_engine)
        with manager as executor:
            yield executor

    @contextlib.contextmanager
    def write_pages(self, transaction: OutputTransaction, executor: TaskExecutor) -> Iterator[None]:
        """Start every page on entry and complete them on exit, so that the block runs while the workers render."""
        batches = [*self._reports, *self._batches]
        artifacts = [
            item for batch in batches for key in batch.keys for item in self._list_artifacts(transaction, batch, key)
        ]
        transaction.check_overwrite(artifacts + ([Artifact("combined.pdf")] if self._combined_order else []))
        combined = CombinedPdf(self._documents, self._combined_order) if self._combined_order else None
        with track_progress(sum(len(batch.keys) for batch in batches), "Pages") as advance:
            store = partial(self._store_result, transaction, combined, advance)
            if self._building_worker_count:
                self._share_batches(transaction, executor, store)
            for batch in self._reports:
                self._render(batch, executor, store, is_printed_remotely=not self._building_worker_count)
            for batch in () if self._building_worker_count else self._batches:
                self._render(batch, executor, store, is_printed_remotely=self._uses_cluster)
            yield
            executor.wait()
        if combined:
            transaction.write(Artifact("combined.pdf"), combined.serialise())

    def _find_reusable_rows(self) -> set[int]:
        """Return the athletes whose own profile is also the staff's copy: the same metrics, in the same language."""
        documents, session = self._documents, self._documents.session
        if not self._combined_order or session.get_scope("profile").metrics != session.get_scope("report").metrics:
            return set()
        return {row for row in self._options.athlete_indices if documents.athlete_languages[row] == documents.language}

    def _list_batches(self) -> list[Batch]:
        formats, rows = self._options.page_formats, self._options.athlete_indices
        if self._combined_order and rows:
            rows = list(self._combined_order)
        staff_rows = [row for row in self._combined_order if row not in self._reused_rows]
        batch_size = max(1, round(_BATCH_SECONDS / self._profile_seconds))
        parts: list[tuple[PageKind, tuple[str, ...], Sequence[int], int]] = [
            ("groups", formats, range(len(self._documents.groups)), 1),
            ("profiles", formats, rows, batch_size),
            ("staff_profiles", ("pdf",), staff_rows, batch_size),
        ]
        return [
            Batch(kind, suffixes, batch_keys)
            for kind, suffixes, keys, size in parts
            for batch_keys in itertools.batched(keys, size, strict=False)
        ]

    def _count_building_workers(self) -> int:
        """Return how many workers should build pages beside this process: each must save more than its start-up."""
        weights = (_PROFILES_PER_GROUP_REPORT if batch.kind == "groups" else len(batch.keys) for batch in self._batches)
        useful_count = int(sum(weights) * self._profile_seconds / _WORKER_STARTUP_SECONDS) - 1
        return min(useful_count, (self._options.jobs or count_cores()) - 1) if useful_count > 0 else 0

    def _count_printing_workers(self) -> int:
        """Return 1 if a worker should load WeasyPrint and print the report while this process does the rest."""
        engine = self._renderer.list_engines("report")[0]
        needs_import = self._has_pdfs and engine == "weasyprint" and engine not in sys.modules
        return int(needs_import and (self._options.jobs or count_cores()) > 1)

    def _share_batches(
        self, transaction: OutputTransaction, executor: TaskExecutor, store: Callable[[Batch, BatchResult], None]
    ) -> None:
        # Building one profile computes what all of them share, which the workers then receive and do not repeat.
        self._documents.build_profile(0)
        documents_path = transaction.write_scratch_file("documents.pickle", pickle.dumps(self._documents))
        for batch in self._batches:
            task = partial(render_batch_in_worker, documents_path, batch)
            executor.submit(task, partial(store, batch), run_locally=partial(self._renderer.render_batch, batch))

    def _render(
        self,
        batch: Batch,
        executor: TaskExecutor,
        store: Callable[[Batch, BatchResult], None],
        *,
        is_printed_remotely: bool,
    ) -> None:
        """Build the HTML of `batch` in this process, and print it here or on `executor`."""
        if is_printed_remotely and "pdf" in batch.formats:
            html_pages, print_task = self._renderer.render_html(batch)
            executor.submit(print_task, lambda pdfs: store(batch, BatchResult(html_pages, pdfs)))
            executor.wait(_MAX_PENDING_BATCHES_PER_CLUSTER_THREAD * executor.worker_count)
        else:
            store(batch, self._renderer.render_batch(batch))
            executor.handle_finished()

    def _list_artifacts(self, transaction: OutputTransaction, batch: Batch, key: int) -> list[Artifact]:
        """Return the file of the document `key` for each format of `batch`. The parts of combined.pdf have none."""
        match batch.kind:
            case "report":
                return [Artifact(f"report.{suffix}") for suffix in batch.formats]
            case "groups":
                return [
                    transaction.get_group_artifact(transaction.plan.groups[key], suffix) for suffix in batch.formats
                ]
            case "profiles":
                athlete_id = self._documents.session.squad.results.index[key]
                return [transaction.get_profile_artifact(athlete_id, suffix) for suffix in batch.formats]
        return []

    def _store_result(
        self,
        transaction: OutputTransaction,
        combined: CombinedPdf | None,
        advance: Callable[[], object],
        batch: Batch,
        result: BatchResult,
    ) -> None:
        for position, key in enumerate(batch.keys):
            for artifact in self._list_artifacts(transaction, batch, key):
                is_pdf = artifact.path.endswith(".pdf")
                transaction.write(artifact, result.pdfs[position].pdf if is_pdf else result.html_pages[position])
            if result.pdfs:
                self._record_pdf(combined, batch.kind, key, result.pdfs[position])
            advance()

    def _record_pdf(self, combined: CombinedPdf | None, kind: PageKind, key: int, result: PdfResult) -> None:
        is_staff_copy = kind.startswith("staff_")
        preferred_engine = self._renderer.list_engines(kind)[0]
        self.pdf_summary.add_result("combined" if is_staff_copy else kind, preferred_engine, result)
        if combined and (is_staff_copy or (kind == "profiles" and key in self._reused_rows)):
            combined.add_pdf(None if kind == "staff_pages" else key, result.pdf)
