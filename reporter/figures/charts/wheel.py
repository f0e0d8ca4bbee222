"""The percentile wheel: a polar bar chart with one sector for each metric."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from reporter.figures.canvas import Canvas, make_arc, make_label
from reporter.figures.drawing import HALF_WIDTH, LINE_HEIGHT, SMALL_FONT, Drawing, Layer, Point, Polyline
from reporter.figures.label_placement import spread_intervals
from reporter.figures.palette import INK, PANEL, SOFT, WHITE, choose_text_colour
from reporter.figures.scales import Numbers, to_floats
from reporter.figures.text_metrics import measure_text, wrap_text

_HOLE_RADIUS = 9
_MIN_RADIUS = 62
_MAX_RADIUS = 104
_NAME_GAP = 7
_MAX_NAME_LINES = 3
# The distance from the outer edge of a sector to the centre of its value label.
_VALUE_INSET = 10


class _WheelLayout(NamedTuple):
    """What the wheels of one list of metrics share. Each of `arcs` is a sector's outer edge at radius 1."""

    background: Drawing
    centre: Point
    radius: float
    directions: list[Point]
    arcs: list[Polyline]


def draw_percentile_wheel(
    names: Sequence[str],
    percentiles: Numbers,
    value_labels: Sequence[str],
    colours: Sequence[str],
    *,
    width: float = HALF_WIDTH,
    height: float = 240,
) -> Drawing:
    """Draw a sector for each of `percentiles` (0 to 100, or NaN), clockwise from the top, and a ring at the median.

    The drawing is taller than `height` if `names` need it.
    """
    background, centre, radius, directions, arcs = _layout_wheel(tuple(names), width, height)
    canvas = Canvas.from_drawing(background)
    sectors = zip(to_floats(percentiles), value_labels, colours, directions, arcs, strict=True)
    for percentile, text, colour, (dx, dy), arc in sectors:
        length = 0.0
        if math.isfinite(percentile):
            length = _HOLE_RADIUS + (radius - _HOLE_RADIUS) * percentile / 100
            canvas.draw_polygon(_make_sector(centre, length, arc), colour)
        is_inside = length > radius - 2 * _VALUE_INSET + 1
        distance = (length if is_inside else radius) - _VALUE_INSET
        text_colour = choose_text_colour(colour) if is_inside else INK
        label = make_label(
            centre[0] + distance * dx, centre[1] + distance * dy, text, "center", text_colour, is_bold=True
        )
        # Only adjacent value labels can collide.
        if text and not label.overlaps(canvas.labels[-1]):
            canvas.labels.append(label)
    return canvas.to_drawing()


def _make_sector(centre: Point, radius: float, arc: Polyline) -> list[Point]:
    centre_x, centre_y = centre
    return [centre, *[(centre_x + radius * x, centre_y + radius * y) for x, y in arc]]


@lru_cache(maxsize=64)
def _layout_wheel(names: tuple[str, ...], width: float, height: float) -> _WheelLayout:
    step = math.tau / len(names)
    starts = [index * step - math.pi / 2 for index in range(len(names))]
    directions = [(math.cos(start + step / 2), math.sin(start + step / 2)) for start in starts]
    arcs = [make_arc((0, 0), 1, start, start + step) for start in starts]
    radius = _choose_radius(names, directions, width, height)
    name_width = width / 2 - _NAME_GAP - radius
    texts = [
        wrap_text(name, name_width + radius * (1 - min(1, abs(dx) + 0.15)), SMALL_FONT, _MAX_NAME_LINES)
        for name, (dx, _) in zip(names, directions, strict=True)
    ]
    heights = [LINE_HEIGHT * SMALL_FONT * (text.count("\n") + 1) + 3 for text in texts]
    # The sectors on the right and on the left, each from top to bottom.
    right_count = (len(names) + 1) // 2
    sides = {1: range(right_count), -1: range(len(names) - 1, right_count - 1, -1)}
    height = max(height, *(math.ceil(sum(heights[index] for index in indices)) for indices in sides.values()))
    canvas, centre = Canvas(width, height), (width / 2, height / 2)
    for sign, indices in sides.items():
        ideal_ys = [
            centre[1] + (radius + _NAME_GAP) * directions[index][1] + heights[index] / 2 * directions[index][1] ** 3
            for index in indices
        ]
        ys = spread_intervals(ideal_ys, [heights[index] for index in indices], 0, height)
        for index, y in zip(indices, ys, strict=True):
            dx, dy = directions[index]
            # The label's nearest corner stays outside the wheel.
            nearest_y = max(0, abs(y - centre[1]) - heights[index] / 2 + 2)
            offset = max(math.sqrt(max(0, (radius + _NAME_GAP) ** 2 - nearest_y**2)), 0.8 * radius * abs(dx), 4)
            label = make_label(centre[0] + sign * offset, y, texts[index], "left" if sign > 0 else "right", INK)
            if abs(dx) < 1e-6 and nearest_y >= radius:
                centred = make_label(centre[0], y, texts[index], "center", INK)
                label = centred if len(names) <= 9 else label
            canvas.add_label(label)
            if abs(y - ideal_ys[indices.index(index)]) > heights[index] / 2:
                rim = centre[0] + (radius + 1) * dx, centre[1] + (radius + 1) * dy
                canvas.draw_line((rim, (centre[0] + sign * (offset - 2), y)), SOFT, 0.6)
    canvas.draw_markers([centre], PANEL, 2 * radius, layer=Layer.BACKGROUND)
    for arc in arcs:
        canvas.draw_line(_make_sector(centre, radius, arc[:1]), WHITE, 1.6, Layer.MARKERS)
    canvas.draw_line(make_arc(centre, (radius + _HOLE_RADIUS) / 2), INK, 0.6, Layer.MARKERS, is_dashed=True)
    canvas.draw_markers([centre], WHITE, 2 * _HOLE_RADIUS, layer=Layer.HIGHLIGHT)
    return _WheelLayout(canvas.to_drawing(), centre, radius, directions, arcs)


def _choose_radius(names: Sequence[str], directions: Sequence[Point], width: float, height: float) -> float:
    """Return the largest radius that leaves room beside the wheel for each name on two lines, with no word broken."""
    radius = min(_MAX_RADIUS, height / 2 - 26)
    for name, (dx, _) in zip(names, directions, strict=True):
        words = name.split(" ")
        name_width = min(
            measure_text(f"{' '.join(words[:index])}\n{' '.join(words[index:])}", SMALL_FONT)
            for index in range(len(words))
        )
        radius = min(radius, (width / 2 - _NAME_GAP - name_width - 1) / min(1, abs(dx) + 0.15))
    return max(radius, min(_MIN_RADIUS, height / 2 - 14))
