"""The PlutoPrint engine: fast, untagged PDFs with no system library."""

import html
import io
import os
import re
import tempfile
import zlib
from functools import cache
from importlib.resources import files
from pathlib import Path

import plutoprint

from reporter.render import assets
from reporter.render.pdf_language import set_pdf_language
from reporter.render.pdf_result import PdfResult, make_external_resource_error

# The default is the current time, which would make every build differ.
_CREATION_DATE = "2000-01-01T00:00:00Z"
# Cairo derives a glyph's text from the font's character map, which has no entry for a tabular figure. With them,
# no number in a table could be searched or copied.
_ENGINE_STYLESHEET = "*{font-variant-numeric:normal!important}"
_LOCAL_FONT_FACES = (
    '@font-face{font-family:"Reporter Inter";font-weight:400;src:local("Inter")}'
    '@font-face{font-family:"Reporter Inter";font-weight:600;src:local("Inter SemiBold")}'
)
_FONTCONFIG = """<fontconfig>
<dir>{directory}</dir>
<include ignore_missing="yes">{system_config}</include>
<selectfont><rejectfont><glob>*.woff2</glob></rejectfont></selectfont>
</fontconfig>"""
_STREAM_PATTERN = re.compile(rb"\nstream\n")
_LANGUAGE_PATTERN = re.compile(r'<html lang="([A-Za-z0-9-]+)"')
_NON_ASCII_PATTERN = re.compile(r"[^\x00-\x7f]")


class _BlockingFetcher(plutoprint.ResourceFetcher):
    """Replaces the default fetcher, which reads files and the network. `data:` URLs do not reach it."""

    def __init__(self) -> None:
        self.urls: list[str] = []

    def fetch_url(self, url: str) -> plutoprint.ResourceData:
        self.urls.append(url)
        # An exception would only be printed, and so would a warning about an empty image.
        return plutoprint.ResourceData('<svg xmlns="http://www.w3.org/2000/svg"/>', "image/svg+xml")


def render_pdf(stylesheet: str, page: str) -> PdfResult:
    pdf, page_count = _print_html(stylesheet + _ENGINE_STYLESHEET + _load_fonts(), page)
    candidates = set(_NON_ASCII_PATTERN.findall(html.unescape(page))) if _has_unmapped_glyph(pdf) else set()
    missing_characters = {character for character in candidates if _is_missing(stylesheet, character)}
    if language := _LANGUAGE_PATTERN.search(page):
        pdf = set_pdf_language(pdf, language[1])
    return PdfResult("plutoprint", pdf, page_count, missing_characters)


def _print_html(stylesheet: str, page: str) -> tuple[bytes, int]:
    book, fetcher, output = plutoprint.Book(), _BlockingFetcher(), io.BytesIO()
    book.custom_resource_fetcher = fetcher
    # With a base URL, a relative reference reaches the fetcher and is reported, not silently dropped.
    book.load_html(page, user_style=stylesheet, base_url="file:///")
    book.set_metadata(plutoprint.PDF_METADATA_CREATION_DATE, _CREATION_DATE)
    book.write_to_pdf_stream(output)
    if fetcher.urls:
        raise make_external_resource_error(fetcher.urls[0])
    return output.getvalue(), book.get_page_count()


@cache
def _load_fonts() -> str:
    """Register the bundled typeface with PlutoPrint's own Fontconfig, and return the @font-face rules to use.

    PlutoPrint caches installed fonts for the process, but decodes an embedded one for every document. It reads its
    configuration once, on first use. If that was earlier, or another Inter is installed, the fonts are embedded.
    """
    probe = '<p style="font-family:Reporter Inter">Rag 1 <span style="font-weight:600">Rag 1</span>'
    directory, user_config = files("reporter.templates") / "fonts", os.environ.get("FONTCONFIG_FILE")
    config = _FONTCONFIG.format(
        directory=html.escape(Path(str(directory)).as_posix()), system_config=html.escape(user_config or "fonts.conf")
    )
    with tempfile.TemporaryDirectory() as config_directory:
        (config_path := Path(config_directory, "reporter.conf")).write_text(config, "utf-8")
        os.environ["FONTCONFIG_FILE"] = str(config_path)
        try:
            local_result = _print_html(_LOCAL_FONT_FACES, probe)
        finally:
            del os.environ["FONTCONFIG_FILE"]
            os.environ.update({"FONTCONFIG_FILE": user_config} if user_config else {})
    embedded_faces = assets.get_font_faces(".ttf")
    return _LOCAL_FONT_FACES if local_result == _print_html(embedded_faces, probe) else embedded_faces


def _has_unmapped_glyph(pdf: bytes) -> bool:
    """Whether a ToUnicode map in `pdf` has U+FFFD, which Cairo writes for the missing-glyph box and for ligatures."""
    for match in _STREAM_PATTERN.finditer(pdf):
        stream, decompressor = pdf[match.end() : pdf.index(b"\nendstream", match.end())], zlib.decompressobj()
        try:
            if decompressor.decompress(stream, 8) == b"/CIDInit" and b"> <fffd>" in zlib.decompress(stream):
                return True
        except zlib.error:
            # A JPEG image is not deflated.
            continue
    return False


@cache
def _is_missing(stylesheet: str, character: str) -> bool:
    """Whether `character` alone prints as a box. PlutoPrint itself reports nothing."""
    return character != "\ufffd" and _has_unmapped_glyph(_print_html(stylesheet + _load_fonts(), f"<p>{character}")[0])
