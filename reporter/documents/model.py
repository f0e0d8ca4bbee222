"""The format-neutral document that builders return and renderers consume."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from reporter.figures.drawing import Drawing
from reporter.i18n.localiser import Localiser
from reporter.model.messages import Content

type Medium = Literal["screen", "print"]
type Block = Section | Heading | Paragraph | BulletList | Table | Figure | Columns | Cards | Details | Slider | Dialog
# How a value is judged or emphasised. "far" marks the top or bottom tenth.
type CellStyle = Literal[
    "", "strong", "muted", "better", "worse", "top", "top far", "bottom", "bottom far", "high", "low"
]


@dataclass(frozen=True)
class Section:
    """A part of a document or, nested, a finding within it. `short_title` stands in the table of contents."""

    kind: ClassVar = "section"
    id: str
    heading: Content
    blocks: Sequence[Block]
    short_title: Content = None
    ends_page: bool = False


@dataclass(frozen=True)
class Heading:
    """A minor heading, which is not in the table of contents."""

    kind: ClassVar = "heading"
    content: Content


@dataclass(frozen=True)
class Paragraph:
    """An "intro" stays on the page of the next block, and a "key" on the page of the previous one."""

    kind: ClassVar = "paragraph"
    content: Content
    style: Literal["", "lead", "intro", "key", "comment"] = ""


@dataclass(frozen=True)
class BulletList:
    kind: ClassVar = "bullet_list"
    items: Sequence[Content]
    style: Literal["", "plain"] = ""


class Picture(NamedTuple):
    """A drawing without labels, inside a table cell."""

    drawing: Drawing
    alt_text: Content


class Column(NamedTuple):
    """`note` is a second line of the heading. `width` is a percentage of the table; None shares the remainder.

    Where a narrow screen hides the headings, each cell of a column that `is_labelled` repeats its heading.
    """

    heading: Content = None
    align: Literal["left", "center", "right"] = "right"
    width: float | None = None
    note: Content = None
    is_labelled: bool = False


class Cell(NamedTuple):
    """`note` is secondary text. `sort_value` orders a column of numbers. `link` is the id of a Dialog."""

    content: Content = None
    style: CellStyle = ""
    note: Content = None
    sort_value: float | None = None
    link: str | None = None
    picture: Picture | None = None


class Row(NamedTuple):
    """A "group" row has one cell, which heads the rows below it. A "divider" row has a rule above it."""

    cells: Sequence[Cell]
    style: Literal["", "group", "divider", "strong", "muted"] = ""


@dataclass(frozen=True)
class Table:
    """`footer` rows stay last when the table is sorted. A `search_label` adds a search box on screen."""

    kind: ClassVar = "table"
    columns: Sequence[Column]
    rows: Sequence[Row]
    footer: Sequence[Row] = ()
    style: Literal["", "stacked", "grid", "alerts", "results"] = ""
    is_spacious: bool = False
    is_sortable: bool = False
    search_label: Content = None

    @property
    def has_header(self) -> bool:
        return any(column.heading for column in self.columns)


@dataclass(frozen=True)
class Figure:
    """`name` is the stem of the image file and the key in `Analysis.figures`. `caption` says how to read it.

    A `status` follows the title, in `status_style`. A figure without a title needs `alt_text`.
    """

    kind: ClassVar = "figure"
    name: str
    drawing: Drawing
    title: Content
    caption: Content = None
    status: Content = None
    status_style: CellStyle = "muted"
    alt_text: Content = None


@dataclass(frozen=True)
class Columns:
    """Blocks side by side, where the page is wide enough. A "wide-left" layout is 400 and 256 px."""

    kind: ClassVar = "columns"
    columns: Sequence[Sequence[Block]]
    layout: Literal["halves", "thirds", "quarters", "wide-left"] = "halves"


class Card(NamedTuple):
    title: Content
    value: Content
    note: Content = None


@dataclass(frozen=True)
class Cards:
    kind: ClassVar = "cards"
    cards: Sequence[Card]


@dataclass(frozen=True)
class Details:
    """Collapsed until the reader opens it. For the screen only."""

    kind: ClassVar = "details"
    summary: Content
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Slider:
    """Shows one of `steps` at a time. For the screen only."""

    kind: ClassVar = "slider"
    label: Content
    steps: Sequence[Block]
    start_index: int = 0


@dataclass(frozen=True)
class Dialog:
    """Hidden until a cell that links to `id` is clicked. For the screen only."""

    kind: ClassVar = "dialog"
    id: str
    title: Content
    subtitle: Content
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """`kind` names the page template. `eyebrow` stands above the `title`, and `subtitle` below it.

    `localiser` words its content.
    """

    kind: Literal["report", "profile"]
    title: str
    eyebrow: Content
    subtitle: Content
    blocks: Sequence[Block]
    localiser: Localiser


def iter_blocks(blocks: Iterable[Block]) -> Iterator[Block]:
    """Yield each of `blocks` and all the blocks nested in it, in reading order."""
    for block in blocks:
        yield block
        match block:
            case Section() | Details() | Dialog():
                yield from iter_blocks(block.blocks)
            case Slider():
                yield from iter_blocks(block.steps)
            case Columns():
                for column in block.columns:
                    yield from iter_blocks(column)


def arrange_in_rows(blocks: Sequence[Block], layout: Literal["halves", "thirds", "quarters"] = "halves") -> list[Block]:
    """Lay `blocks` out left to right, in as many rows as `layout` needs."""
    size = {"halves": 2, "thirds": 3, "quarters": 4}[layout]
    padded: list[list[Block]] = [[block] for block in blocks] + [[]] * (-len(blocks) % size)
    return [Columns(padded[start : start + size], layout) for start in range(0, len(padded), size)]
