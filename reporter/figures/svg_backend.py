"""Renders the shapes of a `Drawing` as compact SVG. A page overlays the labels as HTML text."""

import base64
import io
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np

from reporter._typing import Array
from reporter.figures.drawing import (
    DASH_PATTERN,
    MAX_VECTOR_MARKERS,
    RING_LINE_WIDTH,
    SYMBOL_VERTICES,
    Drawing,
    Lines,
    Markers,
    Point,
    Polygons,
    Raster,
)
from reporter.figures.palette import parse_colour

_DASHED = 'stroke-dasharray="{} {}"'.format(*DASH_PATTERN)
_ROUNDED = 'stroke-linecap="round" stroke-linejoin="round"'
_RASTER_PIXEL_RATIO = 2
_DENSITY_LEVELS = 15


def render_svg(drawing: Drawing) -> str:
    """Return the shapes of `drawing`, without its labels, as an SVG document."""
    elements = []
    for shape in drawing.shapes:
        if isinstance(shape, Raster):
            indices = np.frombuffer(shape.pixels, np.uint8).reshape(-1, shape.column_count)
            elements.append(_render_image(indices, shape.colours, shape.bounds))
        elif isinstance(shape, Markers) and len(shape.points) > MAX_VECTOR_MARKERS:
            elements.append(_rasterise_markers(shape, drawing.width, drawing.height))
        else:
            elements.append(_render_path(shape))
    width, height = f"{drawing.width:g}", f"{drawing.height:g}"
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}">'
        f"{''.join(elements)}</svg>"
    )


def render_data_uri(drawing: Drawing) -> str:
    """Return `render_svg(drawing)` as a `data:` URI for an `img` element."""
    return "data:image/svg+xml;base64," + base64.b64encode(render_svg(drawing).encode()).decode()


# The profiles of a group share most of their shapes.
@lru_cache(maxsize=4096)
def _render_path(shape: Lines | Polygons | Markers) -> str:
    match shape:
        case Lines(polylines, colour, width, is_dashed):
            path = "".join([_format_polyline(polyline) for polyline in polylines])
            return _format_stroke(path, colour, width, _DASHED if is_dashed else _ROUNDED)
        case Polygons(polygons, colour, opacity):
            path = "".join([_format_polyline(polygon) + "z" for polygon in polygons])
            return f'<path fill="{colour}"' + (f' fill-opacity="{opacity:g}"' if opacity < 1 else "") + f' d="{path}"/>'
        case Markers(points, colour, size, "circle"):
            # A very short line with round caps is the cheapest circle to store and to print.
            return _format_stroke(_format_points("M%.1f %.1fh.01", points), colour, size, 'stroke-linecap="round"')
        case Markers(points, colour, size, "ring"):
            arc = f"a{size / 2:g} {size / 2:g} 0 1 0 "
            path = _format_points(f"M%.1f %.1fm{-size / 2:g} 0{arc}{size:g} 0{arc}{-size:g} 0", points)
            return _format_stroke(path, colour, RING_LINE_WIDTH, _ROUNDED)
        case _:
            vertices = np.diff(shape.size * np.array([(0, 0), *SYMBOL_VERTICES[shape.symbol]]), axis=0)
            outline = "m" + _format_points("%.1f %.1fl", vertices.tolist())[:-1]
            return f'<path fill="{shape.colour}" d="{_format_points(f"M%.1f %.1f{outline}z", shape.points)}"/>'


def _format_points(template: str, points: Sequence[Point]) -> str:
    """Repeat the printf-style `template` for each point, in one formatting call."""
    return template * len(points) % tuple(chain.from_iterable(points))


def _format_polyline(points: Sequence[Point]) -> str:
    return "M" + _format_points("%.1f %.1fL", points)[:-1]


def _format_stroke(path: str, colour: str, width: float, attributes: str) -> str:
    return f'<path fill="none" stroke="{colour}" stroke-width="{width:g}" {attributes} d="{path}"/>'


def _rasterise_markers(markers: Markers, width: float, height: float) -> str:
    """Render `markers` as an image of `width` by `height` whose opacity grows with their density."""
    column_count, row_count = round(_RASTER_PIXEL_RATIO * width), round(_RASTER_PIXEL_RATIO * height)
    x, y = _RASTER_PIXEL_RATIO * np.fromiter(chain.from_iterable(markers.points), float).reshape(-1, 2).T
    cells = np.clip(y, 0, row_count - 1).astype(int) * column_count + np.clip(x, 0, column_count - 1).astype(int)
    counts = np.bincount(cells, minlength=row_count * column_count).reshape(row_count, -1).astype(np.float32)
    radius = max(1, round(min(markers.size, 3.5) - 0.5))
    offsets = np.arange(-radius, radius + 1)
    padded, density = np.pad(counts, radius), np.zeros_like(counts)
    for row, column in np.argwhere(np.hypot(offsets, offsets[:, None]) <= radius + 0.3):
        density += padded[row : row + row_count, column : column + column_count]
    levels = np.rint(_DENSITY_LEVELS * np.log1p(density) / np.log1p(density.max(initial=3))).clip(density > 0)
    opacities = bytes([0, *np.linspace(110, 255, _DENSITY_LEVELS).astype(int)])
    return _render_image(levels, [markers.colour] * len(opacities), (0, 0, width, height), opacities)


def _render_image(indices: Array, colours: Sequence[str], bounds: Sequence[float], opacities: bytes = b"") -> str:
    """Return an `image` element at `bounds` whose pixels are `indices` into `colours` and `opacities`."""
    from PIL import Image

    image = Image.fromarray(indices.astype(np.uint8))
    image.putpalette(b"".join(map(parse_colour, colours)))
    if opacities:
        image.info["transparency"] = opacities
    image.convert("RGBA" if opacities else "RGB").save(png := io.BytesIO(), "PNG", compress_level=3)
    geometry = 'x="{:g}" y="{:g}" width="{:g}" height="{:g}"'.format(*bounds)
    content = base64.b64encode(png.getvalue()).decode()
    return f'<image {geometry} preserveAspectRatio="none" href="data:image/png;base64,{content}"/>'
