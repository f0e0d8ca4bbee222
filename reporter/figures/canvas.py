"""The mutable builder of a `Drawing`."""

import cmath
import math
from collections.abc import Iterable, Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from reporter._typing import Array
from reporter.figures.drawing import (
    ALIGNMENT_FRACTIONS,
    LINE_HEIGHT,
    SMALL_FONT,
    Alignment,
    Drawing,
    Label,
    LabelRole,
    Layer,
    Lines,
    Markers,
    Point,
    Polygons,
    Polyline,
    Shape,
    Symbol,
    Tooltip,
)
from reporter.figures.palette import MUTED
from reporter.figures.scales import LinearScale
from reporter.figures.text_metrics import measure_text

MAX_TOOLTIPS = 500
_LABEL_GAP = 2
# At a radius of 120 pixels, a chord of this angle is within 0.15 pixels of its arc.
_ARC_STEP = math.radians(5.5)


def make_label(
    x: float,
    y: float,
    text: str,
    align: Alignment = "left",
    colour: str = MUTED,
    size: float = SMALL_FONT,
    is_bold: bool = False,
    role: LabelRole = "annotation",
    tick_value: float = 0.0,
) -> Label:
    """Return a label centred vertically on `y`, with its left edge, centre or right edge (`align`) at `x`."""
    width, height = measure_text(text, size, is_bold), LINE_HEIGHT * size * (text.count("\n") + 1)
    left = x - width * ALIGNMENT_FRACTIONS[align]
    return Label(left, y - height / 2, width, height, text, colour, size, is_bold, align, role, tick_value)


def make_points(x: Array, y: Array) -> list[Point]:
    """Pair the coordinates `x` and `y`, omitting pairs that are not finite."""
    is_finite = np.isfinite(x) & np.isfinite(y)
    return list(zip(x[is_finite].tolist(), y[is_finite].tolist(), strict=True))


def make_rectangle(left: float, top: float, right: float, bottom: float) -> Polyline:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def make_arc(centre: Point, radius: float, start: float = 0.0, end: float = math.tau) -> Polyline:
    """Approximate the arc from the angle `start` to `end`, in radians clockwise from the right."""
    count = math.ceil(abs(end - start) / _ARC_STEP)
    offsets = [cmath.rect(radius, start + (end - start) * index / count) for index in range(count + 1)]
    return tuple([(centre[0] + offset.real, centre[1] + offset.imag) for offset in offsets])


class Canvas:
    """Collects shapes and labels. Shapes of one style are merged, since a PDF's cost grows with its SVG elements."""

    def __init__(self, width: float, height: float) -> None:
        self.width, self.height = width, height
        self.shapes: list[Shape] = []
        self.labels: list[Label] = []
        self.tooltips: list[Tooltip] = []
        self._geometry_by_style: dict[tuple[Any, ...], list[Any]] = {}

    @classmethod
    def from_drawing(cls, drawing: Drawing) -> Canvas:
        """Return a canvas that starts with the shapes and labels of `drawing`."""
        canvas = cls(drawing.width, drawing.height)
        canvas.shapes += drawing.shapes
        canvas.labels += drawing.labels
        return canvas

    def draw_line(
        self,
        points: Iterable[Point],
        colour: str,
        width: float = 1.0,
        layer: Layer = Layer.DATA,
        is_dashed: bool = False,
    ) -> None:
        if len(polyline := tuple(points)) > 1:
            self._geometry_by_style.setdefault((Lines, colour, width, is_dashed, layer), []).append(polyline)

    def draw_polygon(
        self, points: Iterable[Point], colour: str, layer: Layer = Layer.DATA, opacity: float = 1.0
    ) -> None:
        if len(polygon := tuple(points)) > 2:
            self._geometry_by_style.setdefault((Polygons, colour, opacity, layer), []).append(polygon)

    def draw_rectangle(
        self, left: float, top: float, right: float, bottom: float, colour: str, layer: Layer = Layer.DATA
    ) -> None:
        self.draw_polygon(make_rectangle(left, top, right, bottom), colour, layer)

    def draw_markers(
        self, points: Sequence[Point], colour: str, size: float, symbol: Symbol = "circle", layer: Layer = Layer.MARKERS
    ) -> None:
        if points:
            self._geometry_by_style.setdefault((Markers, colour, size, symbol, layer), []).extend(points)

    def draw_arrow(self, start: Point, end: Point, colour: str, width: float = 1.2, is_dashed: bool = False) -> None:
        """Draw an arrow with its tip at `end`, unless it is shorter than a pixel."""
        tip = complex(*end)
        vector = tip - complex(*start)
        if abs(vector) >= 1:
            head = vector / abs(vector) * min(4 + 1.5 * width, abs(vector))
            shaft_end = tip - 0.8 * head
            self.draw_line((start, (shaft_end.real, shaft_end.imag)), colour, width, Layer.HIGHLIGHT, is_dashed)
            vertices = (tip, tip - head * (1 + 0.42j), tip - head * (1 - 0.42j))
            self.draw_polygon([(vertex.real, vertex.imag) for vertex in vertices], colour, Layer.HIGHLIGHT)

    def add_label(self, label: Label) -> bool:
        """Move `label` inside the canvas and add it, unless it is empty or overlaps another. Return whether added."""
        left = max(0.0, min(label.left, self.width - label.width))
        top = max(0.0, min(label.top, self.height - label.height))
        if left != label.left or top != label.top:
            label = label._replace(left=left, top=top)
        if not label.text or label.width > self.width:
            return False
        for other in self.labels:
            if label.overlaps(other, _LABEL_GAP):
                return False
        self.labels.append(label)
        return True

    def add_tooltips(self, x: Array, y: Array, texts: Iterable[str]) -> None:
        """Add a tooltip for each point, unless the chart would then have more than `MAX_TOOLTIPS`."""
        if len(self.tooltips) + len(x) <= MAX_TOOLTIPS:
            tooltips = map(Tooltip, x.tolist(), y.tolist(), map(str, texts), strict=True)
            self.tooltips += [tooltip for tooltip in tooltips if math.isfinite(tooltip.x + tooltip.y)]

    def to_drawing(self, x_scale: LinearScale | None = None, y_scale: LinearScale | None = None) -> Drawing:
        """Freeze the canvas. `x_scale` and `y_scale` span the plot area."""
        shapes = self.shapes + [
            style[0](tuple(geometry), *style[1:]) for style, geometry in self._geometry_by_style.items()
        ]
        shapes.sort(key=attrgetter("layer"))
        labels, tooltips = tuple(self.labels), tuple(self.tooltips)
        return Drawing(self.width, self.height, tuple(shapes), labels, tooltips, x_scale, y_scale)
