"""The format-neutral description of a chart, in CSS pixels with the origin at the top left."""

from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from reporter.figures.scales import LinearScale

FULL_WIDTH = 672
HALF_WIDTH = 328

TINY_FONT = 8.0
SMALL_FONT = 8.5
NAME_FONT = 9.0
TITLE_FONT = 9.5
LARGE_FONT = 10.5
FONT_SIZES = (TINY_FONT, SMALL_FONT, NAME_FONT, TITLE_FONT, LARGE_FONT)
LINE_HEIGHT = 1.2

DASH_PATTERN = (3, 2.5)
RING_LINE_WIDTH = 1.1
# Vector output draws a larger set of markers as one raster image, which bounds file size and print time.
MAX_VECTOR_MARKERS = 700

type Point = tuple[float, float]
type Polyline = tuple[Point, ...]
type Alignment = Literal["left", "center", "right"]
type LabelRole = Literal["annotation", "legend", "x_title", "y_title", "x_tick", "y_tick"]
type Symbol = Literal["circle", "ring", "square", "triangle_up", "diamond", "triangle_down", "bar"]

ALIGNMENT_FRACTIONS: dict[Alignment, float] = {"left": 0.0, "center": 0.5, "right": 1.0}
# The vertices of the polygonal symbols, for a marker of size 1.
SYMBOL_VERTICES: dict[Symbol, Polyline] = {
    "square": ((-0.45, -0.45), (0.45, -0.45), (0.45, 0.45), (-0.45, 0.45)),
    "triangle_up": ((0, -0.62), (0.62, 0.46), (-0.62, 0.46)),
    "diamond": ((0, -0.62), (0.62, 0), (0, 0.62), (-0.62, 0)),
    "triangle_down": ((0, 0.62), (0.62, -0.46), (-0.62, -0.46)),
    "bar": ((-0.62, -0.22), (0.62, -0.22), (0.62, 0.22), (-0.62, 0.22)),
}


class Layer(IntEnum):
    """The painting order, from back to front. Shapes in `LEGEND` are not data."""

    BACKGROUND = 0
    GRID = 1
    DATA = 2
    MARKERS = 3
    HIGHLIGHT = 4
    LABEL_BACKGROUND = 5
    LEGEND = 6


class Lines(NamedTuple):
    """Open polylines of one style."""

    polylines: tuple[Polyline, ...]
    colour: str
    width: float
    is_dashed: bool
    layer: Layer


class Polygons(NamedTuple):
    """Filled polygons of one style."""

    polygons: tuple[Polyline, ...]
    colour: str
    opacity: float
    layer: Layer


class Markers(NamedTuple):
    """Symbols of one style centred on `points`. `size` is the diameter of a circle."""

    points: tuple[Point, ...]
    colour: str
    size: float
    symbol: Symbol
    layer: Layer


class Raster(NamedTuple):
    """An image whose `pixels` index `colours`, row by row, stretched to `bounds` (left, top, width, height)."""

    pixels: bytes
    column_count: int
    colours: tuple[str, ...]
    bounds: tuple[float, float, float, float]
    layer: Layer


type Shape = Lines | Polygons | Markers | Raster


class Label(NamedTuple):
    """Horizontal text and its bounding box. `tick_value` is the data value of a tick label."""

    left: float
    top: float
    width: float
    height: float
    text: str
    colour: str
    size: float
    is_bold: bool
    align: Alignment
    role: LabelRole = "annotation"
    tick_value: float = 0.0

    @property
    def right(self) -> float:
        return self.left + self.width

    @property
    def bottom(self) -> float:
        return self.top + self.height

    def overlaps(self, other: Label, gap: float = 0.0) -> bool:
        """Return whether the bounding boxes intersect, or are horizontally closer than `gap`."""
        return (
            self.top < other.top + other.height
            and other.top < self.top + self.height
            and self.left < other.left + other.width + gap
            and other.left < self.left + self.width + gap
        )


class Tooltip(NamedTuple):
    """Text that a browser shows when the pointer is over (`x`, `y`)."""

    x: float
    y: float
    text: str


@dataclass(frozen=True, slots=True)
class Drawing:
    """A chart. `shapes` are in painting order. The scales span the plot area, and are None without data axes."""

    width: float
    height: float
    shapes: tuple[Shape, ...]
    labels: tuple[Label, ...] = ()
    tooltips: tuple[Tooltip, ...] = ()
    x_scale: LinearScale | None = None
    y_scale: LinearScale | None = None
