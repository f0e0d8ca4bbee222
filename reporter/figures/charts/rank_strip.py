"""The small strip in a profile's table that shows an athlete's result within the group. Better is to the right."""

import math
from dataclasses import dataclass, replace

import numpy as np

from reporter.figures.canvas import Canvas
from reporter.figures.drawing import Drawing, Layer, Markers, Shape
from reporter.figures.palette import INK, MUTED, RULE, SLATE
from reporter.figures.scales import Numbers

_WIDTH = 150
_HEIGHT = 20
_MARKER_SIZE = 8.5
_MARGIN = 5
# Offsets from the centre, in interquartile ranges. The scale is linear up to the first, and beyond it is compressed so
# that any value stays short of the second, at the end of the strip.
_LINEAR_OFFSET = 1.4
_MAX_OFFSET = 2.2


@dataclass(frozen=True, slots=True)
class RankStrip:
    """What a group's strips share. `unit` is the interquartile range around `centre`, negative if lower is better."""

    width: float
    height: float
    centre: float
    unit: float
    shapes: tuple[Shape, ...] = ()

    def to_pixels(self, value: float) -> float:
        """Return the x coordinate of `value`."""
        offset = (value - self.centre) / self.unit
        if (excess := abs(offset) - _LINEAR_OFFSET) > 0:
            tail = _MAX_OFFSET - _LINEAR_OFFSET
            offset = math.copysign(_LINEAR_OFFSET + tail * excess / (tail + excess), offset)
        return self.width / 2 + offset / _MAX_OFFSET * (self.width / 2 - _MARGIN)


def prepare_rank_strip(
    values: Numbers,
    *,
    is_reversed: bool = False,
    target: float | None = None,
    show_members: bool = False,
    width: float = _WIDTH,
    height: float = _HEIGHT,
) -> RankStrip:
    """Draw the middle half and median of a group's `values`, its `target`, and with `show_members` each value.

    The scale depends on the quartiles, so the band has the same position in every row and reveals no extreme value.
    """
    finite = np.asarray(values, float)
    finite = finite[np.isfinite(finite)]
    if not finite.size:
        return RankStrip(width, height, math.nan, 1.0)
    lower, median, upper = np.quantile(finite, [0.25, 0.5, 0.75]).tolist()
    unit = upper - lower or float(np.ptp(finite)) / 2 or abs(median) / 10 or 1.0
    strip = RankStrip(width, height, (lower + upper) / 2, -unit if is_reversed else unit)
    canvas, y = Canvas(width, height), height / 2
    # A PDF engine fills a thin rectangle faster than it strokes a line.
    canvas.draw_rectangle(_MARGIN, y - 0.3, width - _MARGIN, y + 0.3, RULE, Layer.BACKGROUND)
    left, right = sorted(map(strip.to_pixels, (lower, upper)))
    canvas.draw_rectangle(left, y - 4, right, y + 4, RULE, Layer.BACKGROUND)
    x = strip.to_pixels(median)
    canvas.draw_rectangle(x - 0.5, y - 4.5, x + 0.5, y + 4.5, MUTED)
    if show_members:
        # Rounded and sorted, so that neither exact values nor row order can be recovered from the file.
        positions = sorted({round(strip.to_pixels(value)) for value in np.unique(finite).tolist()})
        canvas.draw_markers([(position, y) for position in positions], SLATE, 2.4)
    if target is not None and math.isfinite(target):
        x = strip.to_pixels(target)
        canvas.draw_line(((x, y - 7), (x, y + 7)), INK, 1, Layer.MARKERS, is_dashed=True)
    return replace(strip, shapes=canvas.to_drawing().shapes)


def _make_athlete_marker(x: float, y: float, colour: str) -> tuple[Shape, ...]:
    return (Markers(((x, y),), colour, _MARKER_SIZE, "circle", Layer.HIGHLIGHT),) if math.isfinite(x) else ()


def draw_rank_strip(strip: RankStrip, value: float, colour: str) -> Drawing:
    """Draw an athlete's `value` in `colour` on the group's `strip`."""
    marker = _make_athlete_marker(strip.to_pixels(value), strip.height / 2, colour)
    return Drawing(strip.width, strip.height, strip.shapes + marker)


def draw_percentile_strip(percentile: float, colour: str, width: float = _WIDTH, height: float = _HEIGHT) -> Drawing:
    """Draw `percentile` (0 to 100) on a plain line, for a group whose quartiles would reveal its members' results."""
    canvas, y = Canvas(width, height), height / 2
    canvas.draw_line(((_MARGIN, y), (width - _MARGIN, y)), RULE)
    canvas.shapes += _make_athlete_marker(_MARGIN + (width - 2 * _MARGIN) * percentile / 100, y, colour)
    return canvas.to_drawing()
