"""One build, from its documents to the commit of the output directory."""

import logging
from functools import cache

from threadpoolctl import threadpool_limits

from reporter import provenance
from reporter.analysis.tables import Tables
from reporter.builder.options import BuildOptions
from reporter.builder.pages import PageWriter
from reporter.builder.staff_files import render_staff_files
from reporter.documents.document_set import DocumentSet
from reporter.mail.content import MessageRenderer
from reporter.mail.manifest_builder import MailInputs, MailManifestBuilder
from reporter.output.artifacts import Artifact, OutputPlan
from reporter.output.transaction import open_transaction

logger = logging.getLogger("reporter")


def publish(documents: DocumentSet, tables: Tables, options: BuildOptions) -> tuple[list[str], dict[str, str]]:
    """Write the build. Return the paths of the files written, and each athlete's profile path."""
    session = documents.session
    # Threads only slow the many small matrices, and their number would show in the last digits.
    with threadpool_limits(1):
        mail = MailManifestBuilder(_collect_mail_inputs(documents, options), options.output_directory)
        pages = PageWriter(documents, options)
        with (
            pages.open_executor() as executor,
            open_transaction(options.output_directory, _plan_output(documents, options)) as transaction,
        ):
            with pages.write_pages(transaction, executor):
                for path, content in render_staff_files(documents, tables, options.formats):
                    transaction.write(Artifact(path), content)
                    executor.handle_finished()
                notes = documents.format_notes()
            run = provenance.describe_run(session, [*(text for text, _ in notes), *pages.pdf_summary.log_warnings()])
            manifest = transaction.build_manifest(run | {"pdf_engines": pages.pdf_summary.describe_engines()})
            summary = transaction.commit(manifest, mail.serialise(transaction.previous, manifest))
    for text, is_warning in notes:
        if is_warning:
            logger.info("Note: %s", text)
    summary.log()
    return summary.written_paths, manifest.profiles


def _plan_output(documents: DocumentSet, options: BuildOptions) -> OutputPlan:
    names = documents.session.squad.names
    return OutputPlan(
        provenance.compute_fingerprint(documents.session),
        options.formats,
        dict(zip(names.index.tolist(), names.tolist(), strict=True)),
        list(documents.groups),
        is_partial=options.is_partial,
        replace=options.replace,
    )


def _collect_mail_inputs(documents: DocumentSet, options: BuildOptions) -> MailInputs:
    session, languages = documents.session, documents.athlete_languages
    squad, comment_column = session.squad, session.spec.profiles.comment
    comments = squad.get_comments(comment_column, "[profiles] comment").tolist() if comment_column else []

    @cache
    def get_renderer(language: str) -> MessageRenderer:
        localiser, title = documents.get_localiser(language), documents.get_context("profile", language).title
        return MessageRenderer(session.spec.email, title, localiser.templates.render, localiser.translate)

    return MailInputs(
        squad,
        session.spec,
        report_metrics=session.get_scope("report").metrics,
        profile_metrics=session.get_scope("profile").metrics,
        get_lead=documents.format_lead,
        athlete_renderers=[get_renderer(language) for language in languages],
        staff_renderer=get_renderer(documents.language),
        source_paths=options.source_paths,
        groups={group: rows.tolist() for group, rows in documents.groups.items()},
        comments=dict(enumerate(comments)),
    )
