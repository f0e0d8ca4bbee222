import io
import time

import docx
import pytest
from docx.oxml.ns import qn
from factories import make_squad_frame
from helpers import get_example_paths
from PIL import Image

import reporter
from reporter.documents.model import BulletList, Figure, Paragraph, Section, Table, iter_blocks
from reporter.render.docx import render_docx


def read_text(element):
    return "".join(node.text or "" for node in element.iter(qn("w:t")))


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """The decathlon's Word file, the blocks that it was rendered from, and their formatter."""
    directory = tmp_path_factory.mktemp("docx")
    built = reporter.build(*get_example_paths("decathlon"), directory, formats="docx")
    document = built.analysis._documents.build_report("print")
    return docx.Document(directory / "report.docx"), list(iter_blocks(document.blocks)), document.localiser.format_text


def test_every_heading_paragraph_and_list_item_is_present(report):
    word, blocks, format_text = report
    headings = {paragraph.text for paragraph in word.paragraphs if paragraph.style.name.startswith("Heading")}
    assert {format_text(block.heading) for block in blocks if isinstance(block, Section) and block.heading} <= headings
    assert "Methods" in headings
    expected = [block.content for block in blocks if isinstance(block, Paragraph)]
    expected += [item for block in blocks if isinstance(block, BulletList) for item in block.items]
    assert set(map(format_text, expected)) <= {paragraph.text for paragraph in word.paragraphs}


def test_tables_are_editable_and_repeat_their_headers(report):
    word, blocks, format_text = report
    word_tables = [table for table in word.tables if table.style and table.style.name == "Journal Table"]
    for word_table, table in zip(word_tables, [block for block in blocks if isinstance(block, Table)], strict=True):
        assert bool(word_table._tbl.xpath(".//w:tblHeader")) == table.has_header
        for word_row, row in zip(word_table.rows[table.has_header :], [*table.rows, *table.footer], strict=True):
            for word_cell, cell in zip(word_row.cells, row.cells, strict=False):
                assert word_cell.text.startswith(format_text(cell.content))


def test_figures_have_numbered_captions_and_alt_text_and_fit_the_page(report):
    word, blocks, format_text = report
    figures = [block for block in blocks if isinstance(block, Figure)]
    captions = [read_text(paragraph) for paragraph in word.element.xpath("//w:p[w:pPr/w:pStyle/@w:val='Caption']")]
    assert len(figures) > 10
    for number, (caption, figure) in enumerate(zip(captions, figures, strict=True), 1):
        assert caption.startswith(f"Figure {number}. {format_text(figure.title or figure.alt_text)}")
    section = word.sections[0]
    assert len(word.inline_shapes) >= len(figures)
    for shape in word.inline_shapes:
        assert shape._inline.docPr.get("descr")
        assert shape.width <= section.page_width - section.left_margin - section.right_margin + 635


def test_bytes_are_reproducible_with_a_logo_and_unusual_text(tmp_path, monkeypatch):
    Image.new("RGB", (60, 30), "red").save(tmp_path / "logo.png")
    frame = make_squad_frame(athletes=6, metrics=2)
    frame.loc[:1, "Name"] = ["<b>A & B</b>", "שלום"]
    spec = {"title": "x\x02y", "report": {"parts": ["squad"], "paper": "letter", "logo": str(tmp_path / "logo.png")}}
    documents = reporter.analyse(frame, spec)._documents
    content = render_docx(documents.build_report("print"), documents.session.spec.report)
    monkeypatch.setattr(time, "time", lambda: 2e9)
    assert render_docx(documents.build_report("print"), documents.session.spec.report) == content
    word = docx.Document(io.BytesIO(content))
    text = read_text(word.element)
    assert "<b>A & B</b>" in text
    assert "\u200eשלום\u200e" in text
    assert word.sections[0].page_width.inches == 8.5
    assert word.inline_shapes[0]._inline.docPr.get("descr") == "Logo"
