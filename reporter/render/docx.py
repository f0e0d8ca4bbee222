"""A `Document` as an editable Word file."""

import base64
import io
import zipfile
from collections.abc import Sequence

from docx.enum.text import WD_PARAGRAPH_ALIGNMENT
from docx.text.paragraph import Paragraph as WordParagraph
from PIL import Image

from reporter.documents.model import (
    Block,
    BulletList,
    Cards,
    Cell,
    Column,
    Columns,
    Document,
    Figure,
    Heading,
    Paragraph,
    Row,
    Section,
    Table,
)
from reporter.figures.drawing import FULL_WIDTH
from reporter.figures.palette import Palette
from reporter.i18n.user_text import truncate_middle
from reporter.model.messages import Content, Message, Strong
from reporter.render.assets import load_logo
from reporter.render.docx_content import ContentWriter, add_field, clean_text
from reporter.render.docx_styles import create_word_document
from reporter.spec.schema import ReportSpec

_PARAGRAPH_STYLES = {"": "Normal", "intro": "Normal", "lead": "Lead", "key": "Note", "comment": "Quote"}
_MAX_HEADING_LEVEL = 3
_MAX_FOOTER_TITLE_LENGTH = 90
_LOGO_SIZE = (160, 48)
_CELL_PADDING = 15
# Marks the position of the number in the translated words of a caption.
_NUMBER_PLACEHOLDER = "\ufffc"


def render_docx(document: Document, spec: ReportSpec) -> bytes:
    """Return `document`, built for print, with the paper, colour and logo of `spec`. The bytes are reproducible."""
    renderer = _WordRenderer(document, spec)
    renderer.add_header(spec)
    renderer.add_blocks(document.blocks, 1)
    renderer.word_document.save(archive := io.BytesIO())
    return _remove_timestamps(archive)


def _remove_timestamps(archive: io.BytesIO) -> bytes:
    """Return a copy of the ZIP `archive` in which each entry has the default date."""
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(copy := io.BytesIO(), "w") as target:
        for name in source.namelist():
            compression = zipfile.ZIP_STORED if name.endswith(".png") else zipfile.ZIP_DEFLATED
            target.writestr(zipfile.ZipInfo(name), source.read(name), compression)
    return copy.getvalue()


class _WordRenderer:
    def __init__(self, document: Document, spec: ReportSpec) -> None:
        self._document = document
        self.word_document = create_word_document(clean_text(document.title), document.localiser.language, spec)
        self._writer = ContentWriter(self.word_document, document.localiser, Palette(spec.colour))
        self._figure_count = 0

    def _add_paragraph(self, content: Content, style: str) -> WordParagraph:
        paragraph = self.word_document.add_paragraph(style=style)
        self._writer.add_text(paragraph, content)
        return paragraph

    def add_header(self, spec: ReportSpec) -> None:
        """Add the logo, the titles, and a footer with the title and the page number."""
        document = self._document
        media_type, _, content = (load_logo(spec.logo) if spec.logo else "").partition(";base64,")
        # Word shows an SVG only beside a bitmap copy of it, so an SVG logo is omitted.
        if media_type == "data:image/png":
            png = base64.b64decode(content)
            width, height = Image.open(io.BytesIO(png)).size
            paragraph = self.word_document.add_paragraph(style="Figure")
            paragraph.alignment = WD_PARAGRAPH_ALIGNMENT.RIGHT
            logo_width = min(_LOGO_SIZE[0], _LOGO_SIZE[1] * width / height)
            self._writer.add_png(paragraph, png, Message("wording", "logo"), logo_width)
        self._add_paragraph(document.eyebrow, "Eyebrow")
        self._add_paragraph(document.title, "Title")
        self._add_paragraph(document.subtitle, "Subtitle")
        footer = self.word_document.sections[0].footer.paragraphs[0]
        self._writer.add_text(footer, truncate_middle(document.title, _MAX_FOOTER_TITLE_LENGTH))
        footer.add_run("\t")
        add_field(footer, "PAGE", "1")

    def add_blocks(self, blocks: Sequence[Block], level: int) -> None:
        """Add `blocks`, whose headings have `level`. Blocks that exist only on screen are omitted."""
        heading_style = f"Heading {min(level, _MAX_HEADING_LEVEL)}"
        for block in blocks:
            match block:
                case Section():
                    if block.heading:
                        self._add_paragraph(block.heading, heading_style)
                    self.add_blocks(block.blocks, level + 1)
                case Heading():
                    self._add_paragraph(block.content, heading_style)
                case Paragraph():
                    paragraph = self._add_paragraph(block.content, _PARAGRAPH_STYLES[block.style])
                    paragraph.paragraph_format.keep_with_next = block.style == "intro" or None
                case BulletList():
                    for item in block.items:
                        self._add_paragraph(item, "List Bullet")
                case Table():
                    self._writer.add_table(block)
                case Cards():
                    columns = [Column(card.title, "left") for card in block.cards]
                    cells = [Cell(card.value, "strong", card.note) for card in block.cards]
                    self._writer.add_table(Table(columns, [Row(cells)]))
                case Figure():
                    paragraphs = [self.word_document.add_paragraph(style=style) for style in ("Figure", "Caption")]
                    self._write_figure(block, paragraphs[0], paragraphs[1], FULL_WIDTH)
                case Columns():
                    self._add_columns(block, level)

    def _add_columns(self, block: Columns, level: int) -> None:
        """Keep a row of figures side by side. Other columns follow one another, which is easier to edit."""
        figures = [column[0] for column in block.columns if len(column) == 1 and isinstance(column[0], Figure)]
        if len(figures) < sum(map(len, block.columns)) or block.layout == "wide-left":
            for column in block.columns:
                self.add_blocks(column, level)
            return
        width = FULL_WIDTH / len(block.columns)
        cells = self._writer.append_row(self._writer.create_table([width] * len(block.columns)))
        for figure, cell in zip(figures, cells, strict=False):
            image = cell.paragraphs[0]
            image.style = "Figure"
            # The row is never split, and Word would otherwise keep it with everything that follows.
            image.paragraph_format.keep_with_next = False
            self._write_figure(figure, image, cell.add_paragraph(style="Caption"), width - _CELL_PADDING)
        self.word_document.add_paragraph(style="Table Spacing")

    def _write_figure(self, figure: Figure, image: WordParagraph, caption: WordParagraph, max_width: float) -> None:
        """Fill the paragraphs `image` and `caption`. Word can update and cross-reference the caption's number."""
        writer = self._writer
        writer.add_image(image, figure.drawing, figure.alt_text or figure.title, max_width)
        self._figure_count += 1
        words = self._document.localiser.format_text(Message("office", "figure_number", number=_NUMBER_PLACEHOLDER))
        prefix, _, suffix = words.partition(_NUMBER_PLACEHOLDER)
        writer.add_text(caption, Strong(prefix))
        add_field(caption, r"SEQ Figure \* ARABIC", str(self._figure_count), is_bold=True)
        writer.add_text(caption, Strong(suffix + " "))
        writer.add_text(caption, Strong(figure.title or figure.alt_text))
        if figure.status:
            caption.add_run(" ")
            writer.add_text(caption, figure.status, figure.status_style)
        if figure.caption:
            caption.add_run("\n")
            writer.add_text(caption, figure.caption)
