"""Documents to HTML, for the screen and for the PDF engines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markupsafe import Markup

from reporter.documents.model import Block, Columns, Document, Figure, Heading, Medium, Paragraph, Section, Table
from reporter.figures.drawing import FONT_SIZES, Drawing
from reporter.figures.palette import INK, MUTED, Palette
from reporter.figures.svg_backend import render_data_uri
from reporter.i18n.localiser import Localiser
from reporter.i18n.user_text import truncate_middle
from reporter.model.messages import Message
from reporter.render import assets
from reporter.render.cell_styles import get_cell_appearances
from reporter.spec.schema import ReportSpec

_MAX_TITLE_LENGTH, _MAX_RUNNING_TITLE_LENGTH = 120, 90
_LONG_TITLE_LENGTH, _LONG_TABLE_ROWS, _SHORT_TABLE_ROWS, _WIDE_PLOT_WIDTH = 36, 45, 12, 500
_INTERFACE_WORDS = ("logo", "contents", "close")
_COLOUR_CLASSES = {MUTED: "", INK: " ink"}


class _Overlay(NamedTuple):
    """Text over a drawing, positioned in percent so that the two scale together."""

    text: str
    css_class: str
    style: str


class HtmlRenderer:
    """Renders documents in any language, with the logo, colour and paper of `spec`."""

    def __init__(self, spec: ReportSpec) -> None:
        self._spec = spec
        self._logo = assets.load_logo(spec.logo) if spec.logo else None
        self._stylesheets: dict[tuple[str, Medium], str] = {}
        self._interface_words: dict[Localiser, dict[str, str]] = {}

    def render(self, document: Document, medium: Medium) -> str:
        """Return a page. For the screen it is self-contained; for print it needs `get_stylesheet` and the fonts."""
        localiser = document.localiser
        if localiser not in self._interface_words:
            _install_filters(localiser)
            self._interface_words[localiser] = {
                name: localiser.format_text(Message("wording", name)) for name in _INTERFACE_WORDS
            }
        page = localiser.templates.render(
            f"{document.kind}.html",
            document=document,
            medium=medium,
            language=localiser.language,
            logo=self._logo,
            title=truncate_middle(document.title, _MAX_TITLE_LENGTH) if document.kind == "report" else document.title,
            running_title=truncate_middle(document.title, _MAX_RUNNING_TITLE_LENGTH),
            contents=_list_contents(document),
            words=self._interface_words[localiser],
        )
        if medium == "print":
            return page
        head, end_tag, body = page.partition("</head>")
        style = assets.get_screen_font_faces(body) + self.get_stylesheet(document.kind, medium, localiser)
        return f"{head}<style>{style}</style>{end_tag}{body}"

    def get_stylesheet(self, kind: str, medium: Medium, localiser: Localiser) -> str:
        """Return the CSS of documents of `kind`, without the fonts. It is the same in every language."""
        if (kind, medium) not in self._stylesheets:
            palette = Palette(self._spec.colour)
            context = {
                "medium": medium,
                "spec": {"report": self._spec},
                "palette": palette,
                "colours": palette.named_colours | _get_cell_colours(palette),
                "font_sizes": {_get_size_class(size): size for size in FONT_SIZES},
            }
            names = (f"styles/{name}.css" for name in ("base", kind, "club"))
            self._stylesheets[kind, medium] = "\n".join(localiser.templates.render(name, **context) for name in names)
        return self._stylesheets[kind, medium]


def _install_filters(localiser: Localiser) -> None:
    environment = localiser.templates.environment
    environment.filters |= {
        "html": localiser.format_html,
        "text": localiser.format_text,
        "data_uri": lambda drawing: Markup(render_data_uri(drawing)),
        "zip": zip,
        "opening_blocks": lambda section: section.blocks[: _count_opening_blocks(section)],
        "remaining_blocks": lambda section: section.blocks[_count_opening_blocks(section) :],
        "labels": _position_labels,
        "tooltips": _position_tooltips,
    }
    environment.tests |= {
        "long_title": lambda title: len(title) > _LONG_TITLE_LENGTH,
        "open_ended": lambda section: _is_open_ended(section.blocks[: _count_opening_blocks(section)]),
        "long_table": lambda table: len(table.rows) > _LONG_TABLE_ROWS,
        "short_table": lambda table: len(table.rows) <= _SHORT_TABLE_ROWS,
        "wide": lambda drawing: drawing.width > _WIDE_PLOT_WIDTH,
    }


def _get_cell_colours(palette: Palette) -> dict[str, str]:
    appearances = get_cell_appearances(palette).items()
    return {style.replace(" ", "_"): background for style, (_, _, background) in appearances if background}


def _list_contents(document: Document) -> list[tuple[Section, list[Section]]]:
    parts = [block for block in document.blocks if isinstance(block, Section) and block.short_title]
    return [
        (part, [block for block in part.blocks if isinstance(block, Section) and block.short_title]) for part in parts
    ]


def _count_opening_blocks(section: Section) -> int:
    """Count the blocks that stay on the page of the heading. PlutoPrint can keep them there only inside one element."""
    if not section.heading:
        return 0
    for index, block in enumerate(section.blocks):
        if not _is_open_ended([block]):
            is_short_table = isinstance(block, Table) and len(block.rows) <= _SHORT_TABLE_ROWS
            return index + (is_short_table or isinstance(block, Paragraph | Figure | Columns))
    return len(section.blocks)


def _is_open_ended(blocks: Sequence[Block]) -> bool:
    """Return whether `blocks` only introduce what follows them."""
    return all(
        isinstance(block, Heading) or (isinstance(block, Paragraph) and block.style == "intro") for block in blocks
    )


def _get_size_class(size: float) -> str:
    return f"s{size * 10:.0f}"


def _position_labels(drawing: Drawing) -> Iterator[_Overlay]:
    x_factor, y_factor = 100 / drawing.width, 100 / drawing.height
    for label in drawing.labels:
        colour_class = _COLOUR_CLASSES.get(label.colour)
        css_class = f"{_get_size_class(label.size)} {label.align}{colour_class or ''}{' strong' * label.is_bold}"
        style = f"left:{label.left * x_factor:.2f}%;top:{label.top * y_factor:.2f}%;width:{label.width * x_factor:.1f}%"
        yield _Overlay(label.text, css_class, f"{style};color:{label.colour}" if colour_class is None else style)


def _position_tooltips(drawing: Drawing) -> Iterator[_Overlay]:
    for x, y, text in drawing.tooltips:
        yield _Overlay(text, "", f"left:{100 * x / drawing.width:.1f}%;top:{100 * y / drawing.height:.1f}%")
