"""Renders a `Drawing`, with its labels, as a matplotlib figure, and as PNG or SVG bytes."""

import base64
import io
import re
import warnings
from collections.abc import Iterable, Sequence
from functools import cache
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, IdentityTransform, ScaledTranslation, Transform

from reporter._typing import Array
from reporter.figures.canvas import make_label
from reporter.figures.drawing import (
    ALIGNMENT_FRACTIONS,
    DASH_PATTERN,
    MAX_VECTOR_MARKERS,
    RING_LINE_WIDTH,
    SYMBOL_VERTICES,
    Drawing,
    Label,
    Layer,
    Lines,
    Markers,
    Point,
    Polygons,
    Raster,
    Shape,
)
from reporter.figures.palette import INK, WHITE, parse_colour
from reporter.figures.scales import LinearScale
from reporter.figures.text_metrics import get_font_file, wrap_text

type ImageFormat = Literal["png", "svg"]

IMAGE_DPI = 300
_PIXELS_PER_INCH = 96
_POINTS_PER_PIXEL = 72 / _PIXELS_PER_INCH
_MARGIN = 12
_TITLE_FONT = 12.5
_FONT_FAMILY = "Inter"
_FONT_WEIGHTS = {False: 400, True: 600}


class NotebookFigure(Figure):
    """A figure that a notebook displays even though pyplot has not been imported."""

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        self.savefig(buffer := io.BytesIO(), format="png", dpi=3 * _PIXELS_PER_INCH)
        return buffer.getvalue(), {"width": round(1.3 * _PIXELS_PER_INCH * self.get_figwidth())}


def render_figure(drawing: Drawing, title: str | None = None, margin: float = _MARGIN) -> Figure:
    """Return `drawing` as a figure under `title`. Its axes are in data coordinates, or pixels without scales."""
    heading = make_label(
        0,
        0,
        wrap_text(replace_control_characters(title or ""), drawing.width, _TITLE_FONT, 6, True),
        "left",
        INK,
        _TITLE_FONT,
        True,
    )
    heading = heading._replace(top=-heading.height - 8, role="legend")
    width, height = drawing.width + 2 * margin, drawing.height + 2 * margin - (heading.top if title else 0)
    figure = NotebookFigure((width / _PIXELS_PER_INCH, height / _PIXELS_PER_INCH), facecolor=WHITE)
    figure.set_layout_engine("none")
    pixels_to_figure = Affine2D().scale(1, -1).translate(margin, margin + drawing.height).scale(1 / width, 1 / height)
    renderer = _FigureRenderer(figure, drawing, pixels_to_figure)
    for index, shape in enumerate(drawing.shapes):
        # Below matplotlib's default z-orders, so that whatever a user adds is on top.
        renderer.add_shape(shape, zorder=0.9 * index / len(drawing.shapes))
    renderer.add_labels([label._replace(text=replace_control_characters(label.text)) for label in drawing.labels])
    if title:
        figure.suptitle(heading.text, **renderer.position_text(heading), **_get_text_style(heading))
    return figure


def render_image(
    drawing: Drawing, image_format: ImageFormat, title: str | None = None, margin: float = _MARGIN
) -> bytes:
    """Return `drawing` as a PNG at 300 dpi or an SVG with editable text. The same input gives the same bytes."""
    metadata = {"Software": None} if image_format == "png" else {"Creator": None, "Date": None}
    style = {"svg.fonttype": "none", "svg.hashsalt": "reporter"}
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        # The caller reports these once, from `find_missing_characters`.
        warnings.filterwarnings("ignore", r"Glyph \d+ .* missing from")
        figure = render_figure(drawing, title, margin)
        figure.savefig(buffer := io.BytesIO(), format=image_format, dpi=IMAGE_DPI, metadata=metadata)
    if image_format == "png":
        return buffer.getvalue()
    characters = "".join([title or "", *(label.text for label in drawing.labels)])
    suffix = ".woff2" if any("\u0180" <= character <= "\u1fff" for character in characters) else "-latin.woff2"
    return buffer.getvalue().replace(b"</style>", _format_font_faces(suffix) + b"</style>", 1)


def find_missing_characters(texts: Iterable[str]) -> set[str]:
    """Return the characters of `texts` that a PNG would show as boxes."""
    return {
        character
        for text in set(texts)
        for character in text
        if character.isprintable() and ord(character) not in _read_characters(_find_font_path(text, False))
    }


@cache
def _format_font_faces(suffix: str) -> bytes:
    """Return CSS that embeds the bundled fonts, so that a browser shows an SVG in them though none is installed."""
    return "".join(
        f'@font-face{{font-family:"{_FONT_FAMILY}";font-weight:{weight};'
        f"src:url(data:font/woff2;base64,{base64.b64encode(get_font_file(is_bold, suffix).read_bytes()).decode()})}}"
        for is_bold, weight in _FONT_WEIGHTS.items()
    ).encode()


class _FigureRenderer:
    """Adds the shapes and labels of `drawing` to `figure`: legends to the figure itself, all else to one axes."""

    def __init__(self, figure: Figure, drawing: Drawing, pixels_to_figure: Affine2D) -> None:
        self.figure, self.pixels_to_figure = figure, pixels_to_figure
        self.x_scale = drawing.x_scale or LinearScale(0, drawing.width, 0, drawing.width)
        self.y_scale = drawing.y_scale or LinearScale(0, drawing.height, 0, drawing.height)
        self.left, right = sorted((self.x_scale.start, self.x_scale.end))
        top, self.bottom = sorted((self.y_scale.start, self.y_scale.end))
        origin, corner = pixels_to_figure.transform([(self.left, self.bottom), (right, top)])
        self.axes: Axes = figure.add_axes((*origin, *(corner - origin)), frameon=False)
        self.axes.set_xlim(self.x_scale.to_values(self.left), self.x_scale.to_values(right))
        self.axes.set_ylim(self.y_scale.to_values(self.bottom), self.y_scale.to_values(top))
        self.axes.grid(False)
        self.axes.tick_params(which="both", length=0, pad=0)

    def to_data(self, points: Sequence[Point]) -> Array:
        """Map pixel coordinates to an (n, 2) array of data values."""
        x, y = np.array(points, float).T
        return np.column_stack([self.x_scale.to_values(x), self.y_scale.to_values(y)])

    def add_shape(self, shape: Shape, zorder: float) -> None:
        is_legend = shape.layer == Layer.LEGEND
        convert = self.pixels_to_figure.transform if is_legend else self.to_data
        transform = self.figure.transFigure if is_legend else self.axes.transData
        style: dict[str, Any] = {"zorder": zorder, "clip_on": False}
        match shape:
            case Lines():
                # NaN separates the polylines.
                points = [point for polyline in shape.polylines for point in ((np.nan, np.nan), *polyline)][1:]
                line = _make_line(convert(points), shape, transform=transform, **style)
                self.figure.add_artist(line) if is_legend else self.axes.add_line(line)
            case Polygons():
                path = Path.make_compound_path(*(_make_closed_path(convert(polygon)) for polygon in shape.polygons))
                patch = PathPatch(path, facecolor=shape.colour, alpha=shape.opacity, linewidth=0, **style)
                patch.set_transform(transform)
                self.figure.add_artist(patch) if is_legend else self.axes.add_patch(patch)
            case Markers():
                collection = _make_collection(convert(shape.points), shape, transform, **style)
                self.figure.add_artist(collection) if is_legend else self.axes.add_collection(collection)
            case Raster(pixels, column_count, colours, (left, top, width, height)):
                rgb = np.array([list(parse_colour(colour)) for colour in colours], np.uint8)
                image = rgb[np.frombuffer(pixels, np.uint8).reshape(-1, column_count)]
                (x0, y0), (x1, y1) = self.to_data([(left, top + height), (left + width, top)])
                self.axes.imshow(image, aspect="auto", interpolation="nearest", extent=(x0, x1, y0, y1), zorder=zorder)

    def position_text(self, label: Label) -> dict[str, Any]:
        """Return the anchor of `label` in figure coordinates."""
        x, y = self.pixels_to_figure.transform(_get_anchor(label))
        return {"x": x, "y": y}

    def add_labels(self, labels: Sequence[Label]) -> None:
        self._set_ticks(self.axes.xaxis, [label for label in labels if label.role == "x_tick"])
        self._set_ticks(self.axes.yaxis, [label for label in labels if label.role == "y_tick"])
        for label in labels:
            style = _get_text_style(label)
            if label.role == "annotation":
                x, y = self.to_data([_get_anchor(label)])[0]
                self.axes.text(x, y, label.text, clip_on=False, **style)
            elif label.role == "legend":
                self.figure.text(s=label.text, **self.position_text(label), **style)
            elif label.role in ("x_title", "y_title"):
                axis = self.axes.xaxis if label.role == "x_title" else self.axes.yaxis
                axis.set_label_text(label.text, rotation=0, **style)
                axis.set_label_coords(**self.position_text(label), transform=self.figure.transFigure)

    def _set_ticks(self, axis: Axis, labels: Sequence[Label]) -> None:
        """Make `labels` the ticks of `axis`, each offset from its tick to its position in the drawing."""
        labels = sorted(labels, key=lambda label: label.tick_value)
        axis.set_ticks([label.tick_value for label in labels], [label.text for label in labels])
        for tick, label in zip(axis.get_major_ticks(len(labels)), labels, strict=True):
            if axis is self.axes.xaxis:
                tick_point, transform = (
                    (self.x_scale.to_pixels(label.tick_value), self.bottom),
                    self.axes.get_xaxis_transform(),
                )
            else:
                tick_point, transform = (
                    (self.left, self.y_scale.to_pixels(label.tick_value)),
                    self.axes.get_yaxis_transform(),
                )
            dx, dy = np.subtract(_get_anchor(label), tick_point) / _PIXELS_PER_INCH
            offset = ScaledTranslation(dx, -dy, self.figure.dpi_scale_trans)
            tick.label1.set(transform=transform + offset, **_get_text_style(label))


def replace_control_characters(text: str) -> str:
    """Return `text` with a space for each character that XML forbids."""
    return re.sub(r"[\x00-\x09\x0b-\x1f\ufffe\uffff]", " ", text)


def _get_anchor(label: Label) -> Point:
    return label.left + label.width * ALIGNMENT_FRACTIONS[label.align], label.top + label.height / 2


def _get_text_style(label: Label) -> dict[str, Any]:
    font = FontProperties(
        family=[_FONT_FAMILY, "sans-serif"],
        weight=_FONT_WEIGHTS[label.is_bold],
        size=label.size * _POINTS_PER_PIXEL,
        fname=_find_font_path(label.text, label.is_bold),
    )
    # The line spacing is a multiple of the font's own, which is already `LINE_HEIGHT`.
    alignment = {"horizontalalignment": label.align, "verticalalignment": "center", "linespacing": 1.0}
    return {"fontproperties": font, "color": label.colour, "parse_math": False, "usetex": False, **alignment}


def _find_font_path(text: str, is_bold: bool) -> str:
    """Return the bundled font, or an installed one if only that has every visible character of `text`."""
    bundled = str(get_font_file(is_bold))
    characters = {ord(character) for character in text if character.isprintable()}
    if characters <= _read_characters(bundled):
        return bundled
    fonts = sorted(
        (font for font in font_manager.fontManager.ttflist if not font.name.startswith("Last Resort")),
        key=lambda font: ("Sans" not in font.name, font.style != "normal", font.weight != 400, font.name, font.fname),
    )
    return next((font.fname for font in fonts if characters <= _read_characters(font.fname)), bundled)


@cache
def _read_characters(font_path: str) -> frozenset[int]:
    return frozenset(font_manager.get_font(font_path).get_charmap())


def _make_closed_path(vertices: Array) -> Path:
    return Path(np.vstack([vertices, vertices[0]]), closed=True)


def _make_line(points: Array, lines: Lines, **style: Any) -> Line2D:
    dashes = (0, tuple(length / lines.width for length in DASH_PATTERN))
    return Line2D(
        points[:, 0],
        points[:, 1],
        color=lines.colour,
        linewidth=lines.width * _POINTS_PER_PIXEL,
        linestyle=dashes if lines.is_dashed else "-",
        solid_capstyle="round",
        **style,
    )


def _make_collection(points: Array, markers: Markers, offset_transform: Transform, **style: Any) -> PathCollection:
    if markers.symbol in SYMBOL_VERTICES:
        path = _make_closed_path(np.multiply(SYMBOL_VERTICES[markers.symbol], (1, -1)))
    else:
        path = Path.circle(radius=0.5)
    is_ring, is_dense = markers.symbol == "ring", len(points) > MAX_VECTOR_MARKERS
    return PathCollection(
        [path],
        sizes=[((min(markers.size, 3) if is_dense else markers.size) * _POINTS_PER_PIXEL) ** 2],
        offsets=points,
        offset_transform=offset_transform,
        transform=IdentityTransform(),
        facecolors="none" if is_ring else markers.colour,
        edgecolors=markers.colour if is_ring else "none",
        linewidths=RING_LINE_WIDTH * _POINTS_PER_PIXEL if is_ring else 0,
        alpha=0.5 if is_dense else None,
        rasterized=is_dense,
        **style,
    )
