"""Positions labels next to their points without overlap."""

from collections.abc import Iterable, Sequence
from functools import cache

import numpy as np

from reporter._typing import Array
from reporter.figures.canvas import Canvas, make_label, make_rectangle
from reporter.figures.drawing import NAME_FONT, Layer, Point
from reporter.figures.palette import INK, MUTED, WHITE
from reporter.figures.text_metrics import truncate_text

type Box = tuple[float, float, float, float]

_MAX_LABEL_EMS = 16
# The candidate directions from a point to its label, in order of preference.
_DIRECTIONS = np.exp(1j * np.radians([0, 180, 270, 90, 325, 215, 35, 145, 295, 245, 65, 115]))
_DIRECTION_COSTS = (0, 0.5, 3, 3.1, 5, 5.1, 5.2, 5.3, 6, 6.1, 6.2, 6.3)
# A label farther than this from its point is joined to it by a leader line.
_MAX_DISTANCE_WITHOUT_LEADER = 8
_MAX_EXACT_OBSTACLES = 600
_GRID_SIZE = 4
_OBSTACLE_RADIUS = 3
_AMBIGUITY_MARGINS = np.array([-6, -2, 6, 2])
# The positions along a leader line at which it is tested against other labels.
_LEADER_FRACTIONS = np.array([[0.25], [0.5], [0.75]])


def label_points(
    canvas: Canvas,
    points: Iterable[tuple[float, float, str]],
    obstacles: Array,
    distances: Sequence[float] = (6, 14, 24),
    *,
    colour: str = INK,
    size: float = NAME_FONT,
    is_bold: bool = False,
    may_cover_obstacles: bool = False,
    origin: Point | None = None,
    excluded_boxes: Sequence[Box] = (),
    bounds: Box | None = None,
) -> None:
    """Label `points` (x, y, text) greedily in order, omitting a label that has no free position.

    Each label lies at one of `distances` from its point, inside `bounds`, outside `excluded_boxes`, and preferably on
    the side away from `origin`. It avoids the (n, 2) array `obstacles`, and covers one, on a pale background, only if
    `may_cover_obstacles`.
    Boxes are (left, top, right, bottom).
    """
    if not (points := list(points)):
        return
    if len(obstacles) > _MAX_EXACT_OBSTACLES:
        obstacles = _snap_to_grid(obstacles)
    obstacle_boxes = np.hstack([obstacles - _OBSTACLE_RADIUS, obstacles + _OBSTACLE_RADIUS])
    directions, radii, base_costs, x_fractions, y_fractions = _make_candidates(tuple(distances))
    min_x, min_y, max_x, max_y = bounds or (0, 0, canvas.width, canvas.height)
    label_boxes = [(other.left - 3, other.top, other.right + 3, other.bottom) for other in canvas.labels]
    leader_boxes: list[Box] = []
    for x, y, text in points:
        label = make_label(
            0, 0, truncate_text(text, _MAX_LABEL_EMS * size, size, is_bold), "left", colour, size, is_bold
        )
        point = complex(x, y)
        anchors = point + directions * radii
        left, top = anchors.real - label.width * x_fractions, anchors.imag - label.height * y_fractions
        candidates = left, top, left + label.width, top + label.height
        is_free = (left >= min_x) & (top >= min_y) & (candidates[2] <= max_x) & (candidates[3] <= max_y)
        is_free &= _count_overlaps(candidates, [*label_boxes, *leader_boxes, *excluded_boxes]) == 0
        covered_counts = _count_overlaps(candidates, obstacle_boxes)
        if not may_cover_obstacles:
            is_free &= covered_counts == 0
        # A label that is also close to another marker could be read as that marker's.
        nearby_boxes = obstacle_boxes[np.abs(obstacles - (x, y)).sum(axis=1) > _GRID_SIZE] + _AMBIGUITY_MARGINS
        costs = base_costs + 12 * covered_counts.clip(max=5) + 4 * _count_overlaps(candidates, nearby_boxes).clip(max=2)
        if distances[-1] > _MAX_DISTANCE_WITHOUT_LEADER:
            samples = (point + _LEADER_FRACTIONS * (anchors - point)).ravel()
            crossings = _count_overlaps((samples.real, samples.imag) * 2, label_boxes).reshape(-1, len(radii))
            is_crossing = crossings.any(axis=0) & (radii > _MAX_DISTANCE_WITHOUT_LEADER)
            costs += 60 * is_crossing
            is_free &= may_cover_obstacles | ~is_crossing
        if not text or not is_free.any():
            continue
        if origin is not None:
            outward = point - complex(*origin)
            costs -= 4 * (directions * outward.conjugate()).real / max(abs(outward), 1)
        best = int(np.where(is_free, costs, np.inf).argmin())
        label = label._replace(left=float(left[best]), top=float(top[best]))
        canvas.labels.append(label)
        label_boxes.append((label.left - 3, label.top, label.right + 3, label.bottom))
        if covered_counts[best]:
            background = make_rectangle(label.left, label.top, label.right, label.bottom)
            canvas.draw_polygon(background, WHITE, Layer.LABEL_BACKGROUND, opacity=0.75)
        if radii[best] > _MAX_DISTANCE_WITHOUT_LEADER:
            anchor = complex(anchors[best] - directions[best])
            canvas.draw_line(((float(x), float(y)), (anchor.real, anchor.imag)), MUTED, 0.5, Layer.MARKERS)
            leader_samples = np.linspace(point, anchor, int(radii[best] // 6) + 1)[1:]
            leader_boxes += [(sample.real, sample.imag) * 2 for sample in leader_samples]


@cache
def _make_candidates(distances: tuple[float, ...]) -> tuple[Array, Array, Array, Array, Array]:
    """Return each candidate position's direction, distance and cost, and its anchor as fractions of a label's size."""
    directions, radii = np.tile(_DIRECTIONS, len(distances)), np.repeat(distances, len(_DIRECTIONS))
    costs = radii + np.tile(_DIRECTION_COSTS, len(distances))
    x_fractions = 0.5 - (1.5 * directions.real).clip(-0.5, 0.5)
    y_fractions = 0.5 - (0.75 * directions.imag).clip(-0.5, 0.5)
    return directions, radii, costs, x_fractions, y_fractions


def _snap_to_grid(points: Array) -> Array:
    """Return the centres of the grid cells that the (n, 2) array `points` occupies, which bounds their number."""
    cells = (points[np.isfinite(points).all(axis=1)] // _GRID_SIZE).clip(0).astype(int)
    is_occupied = np.zeros(cells.max(axis=0, initial=0) + 1, bool)
    is_occupied[cells[:, 0], cells[:, 1]] = True
    return (np.argwhere(is_occupied) + 0.5) * _GRID_SIZE


def _count_overlaps(candidates: Sequence[Array], boxes: Sequence[Box] | Array) -> Array:
    """Count the `boxes` that each candidate intersects. `candidates` holds the arrays left, top, right and bottom."""
    left, top, right, bottom = np.asarray(boxes).reshape(-1, 4).T[:, :, None]
    intersects = (candidates[0] < right) & (candidates[1] < bottom) & (left < candidates[2]) & (top < candidates[3])
    return np.asarray(intersects.sum(axis=0))


def sample_segments(origin: Point, ends: Array) -> Array:
    """Return points along the segments from `origin` to each row of `ends`, for use as obstacles."""
    fractions = np.linspace(0.15, 1, 16)[:, None, None]
    return np.asarray(origin + fractions * (ends - origin)).reshape(-1, 2)


def spread_intervals(centres: Sequence[float], lengths: Sequence[float], start: float, end: float) -> list[float]:
    """Move the ascending `centres` until intervals of `lengths` are disjoint and, if they fit, in `start` to `end`."""

    def push_intervals(positions: Sequence[float], sizes: Sequence[float], edge: float) -> list[float]:
        pushed = []
        for position, size in zip(positions, sizes, strict=True):
            pushed.append(max(position, edge + size / 2))
            edge = pushed[-1] + size / 2
        return pushed

    def push_forward(positions: Sequence[float]) -> list[float]:
        return push_intervals(positions, lengths, start)

    def push_backward(positions: Sequence[float]) -> list[float]:
        mirrored = push_intervals([-position for position in reversed(positions)], lengths[::-1], -end)
        return [-position for position in reversed(mirrored)]

    # Each order of the two passes is feasible but biased; their mean is feasible and symmetric.
    solutions = zip(push_backward(push_forward(centres)), push_forward(push_backward(centres)), strict=True)
    return [(first + second) / 2 for first, second in solutions]
