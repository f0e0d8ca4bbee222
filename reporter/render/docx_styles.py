"""The page setup and the named styles of a Word document."""

import datetime as dt

import docx
from docx.document import Document as WordDocument
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_TAB_ALIGNMENT
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, qn
from docx.shared import Emu, Inches, Length, Mm, Pt, RGBColor

from reporter.figures.drawing import FULL_WIDTH
from reporter.figures.palette import INK, MUTED, Palette
from reporter.spec.schema import ReportSpec

TABLE_STYLE = "Journal Table"
TABLE_FONT, SMALL_TABLE_FONT = 8, 7
_FONT = "Arial"
_PAPER_SIZES = {"a4": (Mm(210), Mm(297)), "letter": (Inches(8.5), Inches(11))}
_EMUS_PER_PIXEL = 9525
# A fixed date keeps the bytes reproducible.
_CREATION_DATE = dt.datetime(2000, 1, 1)

# Rules above and below the table and below its header, and none between columns.
_TABLE_STYLE_XML = f"""
<w:style {nsdecls("w")} w:type="table" w:customStyle="1" w:styleId="JournalTable">
  <w:name w:val="{TABLE_STYLE}"/><w:basedOn w:val="TableNormal"/>
  <w:tblPr>
    <w:tblBorders><w:top w:val="single" w:sz="8"/><w:bottom w:val="single" w:sz="8"/></w:tblBorders>
    <w:tblCellMar><w:left w:w="50" w:type="dxa"/><w:right w:w="50" w:type="dxa"/></w:tblCellMar>
  </w:tblPr>
  <w:tblStylePr w:type="firstRow">
    <w:rPr><w:b/></w:rPr><w:tcPr><w:tcBorders><w:bottom w:val="single" w:sz="4"/></w:tcBorders></w:tcPr>
  </w:tblStylePr>
</w:style>"""


def to_length(pixels: float) -> Length:
    """Convert CSS `pixels` to a Word length."""
    return Emu(round(pixels * _EMUS_PER_PIXEL))


def to_rgb(colour: str) -> RGBColor:
    return RGBColor.from_string(colour[1:])


def create_word_document(title: str, language: str, spec: ReportSpec) -> WordDocument:
    """Return an empty document with the styles, the paper of `spec`, and the text width of the PDF report."""
    document = docx.Document()
    section = document.sections[0]
    page_width, section.page_height = _PAPER_SIZES[spec.paper]
    section.page_width = page_width
    section.left_margin = section.right_margin = Emu((page_width - to_length(FULL_WIDTH)) // 2)
    section.top_margin, section.bottom_margin, section.footer_distance = Mm(16), Mm(20), Mm(10)
    properties = document.core_properties
    properties.title, properties.language, properties.author, properties.comments = title[:255], language, "", ""
    properties.created = properties.modified = _CREATION_DATE
    for element in document.styles.element.xpath("w:docDefaults//w:lang"):
        element.set(qn("w:val"), language)
    # The library's template would open in the compatibility mode of Word 2010.
    for element in document.settings.element.xpath("//w:compatSetting[@w:name='compatibilityMode']"):
        element.set(qn("w:val"), "15")
    _define_styles(document, Palette(spec.colour))
    return document


def _define_styles(document: WordDocument, palette: Palette) -> None:
    styles = document.styles
    # Each style's font size, colour, weight, and spacing before and after, in points.
    definitions = {
        "Normal": (10, INK, False, 0, 6),
        "Eyebrow": (10, palette.accent, True, 0, 2),
        "Title": (22, INK, True, 0, 2),
        "Subtitle": (10, MUTED, False, 0, 10),
        "Heading 1": (16, palette.accent, True, 20, 6),
        "Heading 2": (12, INK, True, 14, 4),
        "Heading 3": (10, INK, True, 10, 3),
        "Lead": (12, INK, False, 0, 8),
        "Quote": (10, INK, False, 4, 8),
        "Caption": (8.5, MUTED, False, 2, 10),
        "Note": (8.5, MUTED, False, 2, 8),
        "Figure": (10, INK, False, 6, 0),
        "Table Text": (TABLE_FONT, INK, False, 1.5, 1.5),
        "Table Text Small": (SMALL_TABLE_FONT, INK, False, 1.5, 1.5),
        "Table Spacing": (4, INK, False, 0, 5),
        "Footer": (8, MUTED, False, 0, 0),
    }
    for name, (size, colour, is_bold, space_before, space_after) in definitions.items():
        if name not in styles:
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        style = styles[name]
        for element in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:tabs | w:pPr/w:contextualSpacing"):
            element.getparent().remove(element)
        style.font.name, style.font.size, style.font.bold = _FONT, Pt(size), is_bold or None
        style.font.color.rgb = to_rgb(colour)
        paragraph_format = style.paragraph_format
        paragraph_format.space_before, paragraph_format.space_after = Pt(space_before), Pt(space_after)
        paragraph_format.line_spacing = 1.1 if name in ("Normal", "Lead", "Quote") else 1.0
    styles["Figure"].paragraph_format.keep_with_next = True
    styles["Caption"].paragraph_format.keep_together = True
    styles["Quote"].paragraph_format.left_indent = Mm(6)
    styles["Footer"].paragraph_format.tab_stops.add_tab_stop(to_length(FULL_WIDTH), WD_TAB_ALIGNMENT.RIGHT)
    styles.element.append(parse_xml(_TABLE_STYLE_XML))
