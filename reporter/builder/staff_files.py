"""The files of a build other than its pages: tables, the model, figure images, the workbook and the Word report."""

import logging
from collections.abc import Collection, Iterable, Iterator

from reporter.analysis.tables import Tables
from reporter.documents.document_set import DocumentSet
from reporter.documents.model import Figure, iter_blocks
from reporter.render.assets import format_missing_font_warning
from reporter.render.csv import serialise_csv

type Files = Iterator[tuple[str, bytes]]

logger = logging.getLogger("reporter")


def render_staff_files(documents: DocumentSet, tables: Tables, formats: Collection[str]) -> Files:
    """Yield the relative path and the content of each file of `formats`."""
    if "csv" in formats:
        yield from ((f"tables/{name}.csv", serialise_csv(table)) for name, table in tables.iter_uncached())
        if (model := documents.session.serialise_model()) is not None:
            yield "model.json", model.encode()
    if "png" in formats or "svg" in formats:
        yield from _render_figures(documents, formats)
    if "png" in formats:
        _warn_of_missing_glyphs(create_figure() for create_figure in documents.figures.values())
    if "xlsx" in formats:
        from reporter.documents.workbook import build_workbook
        from reporter.render.xlsx import render_xlsx

        yield "report.xlsx", render_xlsx(build_workbook(documents.get_context("report"), tables))
    if "docx" in formats:
        from reporter.render.docx import render_docx

        report = documents.build_report("print")
        yield "report.docx", render_docx(report, documents.session.spec.report)
        if "png" not in formats:
            _warn_of_missing_glyphs(block for block in iter_blocks(report.blocks) if isinstance(block, Figure))


def _warn_of_missing_glyphs(figures: Iterable[Figure]) -> None:
    from reporter.figures.matplotlib_backend import find_missing_characters

    if characters := find_missing_characters(label.text for figure in figures for label in figure.drawing.labels):
        logger.warning(format_missing_font_warning(characters, "figures"))


def _render_figures(documents: DocumentSet, formats: Collection[str]) -> Files:
    from reporter.figures.matplotlib_backend import render_image

    localiser = documents.get_localiser(documents.language)
    for name, create_figure in documents.figures.items():
        figure = create_figure()
        title = localiser.format_text(figure.title or figure.alt_text) or None
        if "png" in formats:
            yield f"figures/{name}.png", render_image(figure.drawing, "png", title)
        if "svg" in formats:
            yield f"figures/{name}.svg", render_image(figure.drawing, "svg", title)
