"""Athletes on two named qualities, with named quadrants."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import draw_x_title, draw_y_title
from reporter.figures.canvas import Canvas, make_label, make_points
from reporter.figures.charts.points import choose_marker_size, get_named_points, sort_outermost_first
from reporter.figures.drawing import HALF_WIDTH, LARGE_FONT, TITLE_FONT, Drawing, Layer, Point, Symbol
from reporter.figures.label_placement import Box, label_points
from reporter.figures.legends import LegendEntry, append_legend
from reporter.figures.palette import INK, MUTED, PANEL, SLATE, SOFT, WHITE, Palette
from reporter.figures.scales import LinearScale, Numbers, fit_scale
from reporter.figures.text_metrics import truncate_text, wrap_text

type PointRole = Literal["attention", "going_well", "highlighted", "plain"]

_TITLE_HEIGHT = 18
_PADDING = 7
# Each quadrant takes at least this fraction of the width and height, so that its name fits.
_MIN_QUADRANT_FRACTION = 0.35
_MAX_LABELS_PER_ROLE = 12
_MAX_FULLY_LABELLED_POINTS = 45
_MAX_POSITION_MARKERS = 60


class QuadrantLabels(NamedTuple):
    """The axis titles and the names of the quadrants."""

    x_title: str
    y_title: str
    top_left: str = ""
    top_right: str = ""
    bottom_left: str = ""
    bottom_right: str = ""


class _Frame(NamedTuple):
    """The panel of a quadrant map. The scales span the area for markers, which excludes the quadrants' names."""

    canvas: Canvas
    x_scale: LinearScale
    y_scale: LinearScale
    bounds: Box


def _fit_quadrant_scale(values: Numbers, centre: float, start: float, end: float) -> LinearScale:
    low, high, _, _ = fit_scale(np.append(values, centre), start, end, 0.02)
    ratio = _MIN_QUADRANT_FRACTION / (1 - _MIN_QUADRANT_FRACTION)
    return LinearScale(
        min(low, centre - ratio * (high - centre)), max(high, centre + ratio * (centre - low)), start, end
    )


def _draw_frame(x: Numbers, y: Numbers, labels: QuadrantLabels, size: tuple[float, float], centre: Point) -> _Frame:
    """Draw the panel, axes and `labels` of a map of `size` that covers `x` and `y` and is divided at `centre`."""
    canvas = Canvas(*size)
    width, top, bottom = size[0], _TITLE_HEIGHT, size[1] - _TITLE_HEIGHT
    draw_y_title(canvas, f"↑ {truncate_text(labels.y_title, width - 16, LARGE_FONT)}", LARGE_FONT)
    draw_x_title(
        canvas, f"{truncate_text(labels.x_title, width - 16, LARGE_FONT)} →", width / 2, bottom + 11, LARGE_FONT
    )
    x_scale = _fit_quadrant_scale(x, centre[0], 12, width - 12)
    centre_x = x_scale.to_pixels(centre[0])
    name_heights = []
    for names, is_top in ((labels[2:4], True), (labels[4:6], False)):
        row = [
            make_label(edge, 0, text, "left" if edge < centre_x else "right", MUTED, TITLE_FONT, True)
            for name, edge in zip(names, (_PADDING, width - _PADDING), strict=True)
            if (text := wrap_text(name, abs(edge - centre_x) - 4, TITLE_FONT, 2, True))
        ]
        canvas.labels += [label._replace(top=top + 5 if is_top else bottom - 5 - label.height) for label in row]
        name_heights.append(max((label.height for label in row), default=0))
    y_scale = _fit_quadrant_scale(y, centre[1], bottom - 11 - name_heights[1], top + 11 + name_heights[0])
    centre_y = y_scale.to_pixels(centre[1])
    canvas.draw_rectangle(0, top, width, bottom, PANEL, Layer.BACKGROUND)
    canvas.draw_line(((centre_x, top), (centre_x, bottom)), WHITE, 2, Layer.GRID)
    canvas.draw_line(((1, centre_y), (width - 1, centre_y)), WHITE, 2, Layer.GRID)
    return _Frame(canvas, x_scale, y_scale, (2, top + 2, width - 2, bottom - 2))


def _freeze_frame(frame: _Frame) -> Drawing:
    left, top, right, bottom = frame.bounds
    return frame.canvas.to_drawing(frame.x_scale.extend(left, right), frame.y_scale.extend(top, bottom))


def draw_quadrant_map(
    x: Numbers,
    y: Numbers,
    names: Sequence[str] | Array,
    roles: Sequence[PointRole] | Array,
    labels: QuadrantLabels,
    *,
    palette: Palette,
    width: float = 400,
    height: float = 320,
    centre: Point = (0, 0),
    role_names: Mapping[PointRole, str] | None = None,
) -> Drawing:
    """Draw athletes with a colour and symbol for each of `roles`, in quadrants that meet at `centre`.

    Athletes whose role is not "plain" are labelled first. `role_names` adds a legend of the roles that occur.
    """
    x, y, roles = np.asarray(x, float), np.asarray(y, float), np.asarray(roles)
    frame = _draw_frame(x, y, labels, (width, height), centre)
    canvas, x, y = frame.canvas, frame.x_scale.to_pixels(x), frame.y_scale.to_pixels(y)
    obstacles = np.column_stack([x, y])
    is_crowded = len(x) > _MAX_FULLY_LABELLED_POINTS
    styles: dict[PointRole, tuple[str, Symbol]] = {
        "attention": (palette.bad, "triangle_down"),
        "going_well": (palette.good, "triangle_up"),
        "highlighted": (palette.good, "circle"),
        "plain": (SOFT if is_crowded else SLATE, "circle"),
    }
    flagged = obstacles[roles != "plain"]
    flagged = flagged if len(flagged) <= _MAX_FULLY_LABELLED_POINTS else flagged[:0]
    legend = []
    for role, (colour, symbol) in styles.items():
        indices = sort_outermost_first(x, y, np.flatnonzero(roles == role))
        is_plain = role == "plain"
        size = choose_marker_size(len(indices)) + (0 if is_plain else 1.5)
        layer = Layer.MARKERS if is_plain else Layer.HIGHLIGHT
        canvas.draw_markers(make_points(x[indices], y[indices]), colour, size, symbol, layer)
        # A plain label keeps farther from a flagged marker, so that it cannot be read as that marker's.
        clearance = (11, 5) if is_plain else (4, 4)
        label_points(
            canvas,
            get_named_points(x, y, names, indices[:_MAX_LABELS_PER_ROLE] if is_crowded else indices),
            obstacles,
            (6, 13, 22, 32, 42) if is_plain else (7, 14, 24, 36, 50),
            colour=INK if is_plain else colour,
            size=LARGE_FONT,
            is_bold=not is_plain,
            may_cover_obstacles=not is_plain,
            excluded_boxes=np.hstack([flagged - clearance, flagged + clearance]).tolist(),
            bounds=frame.bounds,
        )
        if role_names and role in role_names and len(indices):
            legend.append(LegendEntry(role_names[role], colour, symbol))
    canvas.add_tooltips(x, y, names)
    append_legend(canvas, legend, size=TITLE_FONT)
    return _freeze_frame(frame)


@dataclass(frozen=True, slots=True)
class PositionMap:
    """What a group's position maps share: their `background`, and the arguments from which it was drawn."""

    background: Drawing
    points: Array
    limits: Array
    labels: QuadrantLabels
    centre: Point


def prepare_position_map(
    x: Numbers,
    y: Numbers,
    labels: QuadrantLabels,
    *,
    show_members: bool = True,
    width: float = HALF_WIDTH,
    height: float = 240,
    centre: Point = (0, 0),
) -> PositionMap:
    """Draw the quadrants of a group at `x` and `y` and, with `show_members`, up to 60 of its members unlabelled."""
    points = np.column_stack([x, y]).astype(float)
    # Sorted, so that row order cannot be recovered from the file.
    points = np.unique(points[np.isfinite(points).all(axis=1)], axis=0)
    # The limits are symmetric and rounded up, so that they reveal no member's position.
    radii = np.abs(points - centre).max(axis=0, initial=0)
    radii = 2 ** (np.ceil(4 * np.log2(np.where(radii > 0, radii, 1))) / 4)
    count = min(len(points), _MAX_POSITION_MARKERS) if show_members else 0
    points = points[np.linspace(0, len(points) - 1, count).round().astype(int)]
    return _make_position_map(points, np.array([centre - radii, centre + radii]), labels, (width, height), centre)


def _make_position_map(
    points: Array, limits: Array, labels: QuadrantLabels, size: tuple[float, float], centre: Point
) -> PositionMap:
    frame = _draw_frame(limits[:, 0], limits[:, 1], labels, size, centre)
    x, y = frame.x_scale.to_pixels(points[:, 0]), frame.y_scale.to_pixels(points[:, 1])
    frame.canvas.draw_markers(make_points(x, y), SOFT, 4.5)
    return PositionMap(_freeze_frame(frame), points, limits, labels, centre)


def draw_position_map(position_map: PositionMap, x: float, y: float, name: str, colour: str) -> Drawing:
    """Draw one athlete at (`x`, `y`) with their `name` on the group's `position_map`."""
    background = position_map.background
    (min_x, min_y), (max_x, max_y) = position_map.limits.tolist()
    if not math.isfinite(x + y):
        return background
    if not (min_x <= x <= max_x and min_y <= y <= max_y):
        limits, size = np.vstack([position_map.limits, (x, y)]), (background.width, background.height)
        background = _make_position_map(
            position_map.points, limits, position_map.labels, size, position_map.centre
        ).background
    x_scale, y_scale = background.x_scale, background.y_scale
    assert x_scale is not None and y_scale is not None
    canvas, x, y = Canvas.from_drawing(background), x_scale.to_pixels(x), y_scale.to_pixels(y)
    canvas.draw_markers([(x, y)], WHITE, 14, layer=Layer.HIGHLIGHT)
    canvas.draw_markers([(x, y)], colour, 11, layer=Layer.HIGHLIGHT)
    points = position_map.points
    label_points(
        canvas,
        [(x, y, name)],
        np.column_stack([x_scale.to_pixels(points[:, 0]), y_scale.to_pixels(points[:, 1])]),
        (8,),
        size=LARGE_FONT,
        is_bold=True,
        may_cover_obstacles=True,
        bounds=(x_scale.start, y_scale.end, x_scale.end, y_scale.start),
    )
    return canvas.to_drawing(x_scale, y_scale)
