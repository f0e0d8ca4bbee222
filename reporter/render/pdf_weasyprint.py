"""The WeasyPrint engine: tagged PDFs with bookmarks. Importing it needs Pango."""

import contextlib
import gc
import logging
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import weasyprint

from reporter.render import assets
from reporter.render.pdf_result import PdfResult, make_external_resource_error, make_render_error

_MAX_LOG_MESSAGE_LENGTH = 200


def render_pdf(stylesheet: str, page: str) -> PdfResult:
    with _capture_log() as log, _disable_gc():
        try:
            css, fonts = _parse_stylesheet(stylesheet)
            html = weasyprint.HTML(string=page, url_fetcher=_create_fetcher())
            document = html.render(stylesheets=[css], font_config=fonts, pdf_tags=True)
            pdf = document.write_pdf(pdf_tags=True)
        except weasyprint.urls.FatalURLFetchingError as error:
            raise make_external_resource_error(str(error)) from None
    if log.errors:
        raise make_render_error(log.errors[0])
    return PdfResult("weasyprint", pdf, len(document.pages), log.missing_characters, log.warnings)


def _create_fetcher() -> Any:
    return weasyprint.URLFetcher(allowed_protocols={"data"}, fail_on_errors=True)


@lru_cache(maxsize=4)
def _parse_stylesheet(stylesheet: str) -> tuple[Any, Any]:
    """Return `stylesheet` parsed with the bundled typeface, and the font configuration that belongs to it."""
    fonts = weasyprint.text.fonts.FontConfiguration()
    css = weasyprint.CSS(
        string=stylesheet + assets.get_font_faces(".ttf"), font_config=fonts, url_fetcher=_create_fetcher()
    )
    return css, fonts


@contextlib.contextmanager
def _disable_gc() -> Iterator[None]:
    """Layout allocates many objects and frees few, so one collection afterwards is faster than many during it."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


class _LogHandler(logging.Handler):
    """WeasyPrint reports lost content and missing glyphs only in its log."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.missing_characters: set[str] = set()
        self.warnings: list[str] = []
        self.errors: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if ".notdef" in str(record.msg) and isinstance(record.args, tuple):
            self.missing_characters.update(str(record.args[0]))
        else:
            message = re.sub(r"data:\S+", "", record.getMessage())[:_MAX_LOG_MESSAGE_LENGTH]
            (self.errors if record.levelno >= logging.ERROR else self.warnings).append(message)


@contextlib.contextmanager
def _capture_log() -> Iterator[_LogHandler]:
    logger, handler = logging.getLogger("weasyprint"), _LogHandler()
    logger.addHandler(handler)
    try:
        yield handler
    finally:
        logger.removeHandler(handler)
