"""Both engines, through their common interface."""

import io
import os
import subprocess
import sys

import pypdf
import pypdfium2
import pytest

from reporter.errors import InputError
from reporter.render.pdf import render_pdfs

STYLESHEET = """
@page { size: A4; margin: 40px }
html { font: 400 12px "Reporter Inter", sans-serif }
b { font-weight: 600 }
td { font-variant-numeric: tabular-nums }
.page { break-after: page }
"""
SVG_URL = "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' width='9' height='9'%3E{}%3C/svg%3E"


@pytest.fixture(params=["weasyprint", "plutoprint"])
def engine(request):
    return request.param


def render_body(engine, body):
    return render_pdfs([engine], STYLESHEET, [f'<html lang="en"><title>Zoë</title>{body}'])[0]


def extract_pages(result):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(result.pdf)]


def test_pages_text_title_and_typeface(engine):
    result = render_body(engine, '<p class="page">Ольга <b>Nguyễn</b></p><table><tr><td>−4.10 s (1st)</table>')
    reader = pypdf.PdfReader(io.BytesIO(result.pdf))
    assert extract_pages(result) == ["Ольга Nguyễn", "−4.10 s (1st)"]
    assert (result.engine, result.page_count, reader.metadata.title) == (engine, 2, "Zoë")
    assert (result.missing_characters, result.warnings) == (set(), [])
    font_names = {font["/BaseFont"].partition("+")[2] for font in map(dict, get_fonts(reader.pages[0]))}
    assert len(font_names) == 2
    assert all("Inter" in name for name in font_names)
    assert ("/StructTreeRoot" in reader.root_object) == (engine == "weasyprint")


def get_fonts(page):
    return [reference.get_object() for reference in page["/Resources"]["/Font"].values()]


def test_only_characters_without_a_font_are_reported(engine):
    result = render_body(engine, "<p>Zoë \u2068\U00010d00\u2069 &#x10d01; Σοφία\u200f")
    assert result.missing_characters == {"\U00010d00", "\U00010d01"}


@pytest.mark.parametrize(
    "body",
    [
        '<img src="{url}" alt="x">',
        '<img src="logo.svg" alt="x">',
        '<link rel="stylesheet" href="{url}">',
        '<p style="background: url({url})">x',
        '<img alt="x" src="' + SVG_URL.format("%3Cimage href='{url}' width='9' height='9'/%3E") + '">',
    ],
)
def test_external_resource_is_an_error(engine, body, tmp_path):
    (path := tmp_path / "logo.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>')
    with pytest.raises(InputError, match="cannot be printed"):
        render_body(engine, body.format(url=path.as_uri()))


def test_same_input_gives_same_bytes_in_another_process_and_time_zone(engine):
    page = "<html lang=en><title>x</title><p>Ana <b>10.5</b>"
    script = (
        "import sys; from reporter.render.pdf import render_pdfs; "
        f"sys.stdout.buffer.write(render_pdfs([{engine!r}], {STYLESHEET!r}, [{page!r}])[0].pdf)"
    )
    render_body(engine, "<p>Another document, rendered earlier.")
    other = subprocess.run([sys.executable, "-c", script], capture_output=True, env=os.environ | {"TZ": "Asia/Tokyo"})
    assert other.stdout == render_pdfs([engine], STYLESHEET, [page])[0].pdf


@pytest.mark.parametrize("is_used_earlier", [False, True])
def test_plutoprint_loads_fonts_once_unless_it_was_configured_earlier(is_used_earlier):
    script = f"""
import os, plutoprint
if {is_used_earlier}:
    (book := plutoprint.Book()).load_html("<p>x"); book.get_page_count()
from reporter.render.pdf_plutoprint import _load_fonts
environment = dict(os.environ)
print("local(" in _load_fonts(), environment == os.environ)
"""
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    assert output == f"{not is_used_earlier} True\n"
