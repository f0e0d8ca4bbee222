"""Results over real dates. Days count from 1970-01-01, as matplotlib's date numbers do."""

import math
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from reporter.figures.axes import ReferenceLine, draw_y_ticks, measure_tick_margin
from reporter.figures.canvas import Canvas, make_label
from reporter.figures.drawing import (
    HALF_WIDTH,
    NAME_FONT,
    SMALL_FONT,
    TITLE_FONT,
    Alignment,
    Drawing,
    Label,
    Layer,
    Point,
)
from reporter.figures.legends import GROUP_SYMBOLS, LegendEntry, append_legend
from reporter.figures.palette import BAND, GROUP_COLOURS, INK, MUTED, SOFT
from reporter.figures.scales import LinearScale, NumberFormatter, Numbers, ValueFormatter, fit_scale, to_floats
from reporter.figures.text_metrics import measure_text, truncate_text

type Band = tuple[float, float] | tuple[Numbers, Numbers]

_DATE_ROW_HEIGHT = 15
_MIN_HEIGHT_WITH_TICKS = 130
# The usual right margin, so that charts in a column end at the same x.
_MIN_LAST_LABEL_WIDTH = 36
# The least mean distance between results, in pixels, at which each has a marker.
_MIN_MARKER_SPACING = 7
_MIN_DATE_LABEL_SPACING = 90


class NamedSeries(NamedTuple):
    """The `values` of one group on ascending `days`."""

    name: str
    days: Numbers
    values: Numbers


def _pair_finite(days: Numbers, values: Numbers) -> list[Point]:
    return [pair for pair in zip(to_floats(days), to_floats(values), strict=True) if math.isfinite(pair[0] + pair[1])]


def _to_pixels(series: Sequence[Point], x_scale: LinearScale, y_scale: LinearScale) -> list[Point]:
    to_x, to_y = x_scale.to_pixels, y_scale.to_pixels
    return [(to_x(day), to_y(value)) for day, value in series]


def _outline_band(band: Band | None, days: Numbers) -> list[Point]:
    """Return the outline of `band` as (day, value) pairs. A constant band extends to infinite days."""
    if band is None:
        return []
    low, high = band
    if isinstance(low, Iterable) or isinstance(high, Iterable):
        return _pair_finite(days, np.asarray(low)) + _pair_finite(days, np.asarray(high))[::-1]
    return [(-math.inf, low), (math.inf, low), (math.inf, high), (-math.inf, high)] if math.isfinite(low + high) else []


def _draw_band(canvas: Canvas, outline: Sequence[Point], x_scale: LinearScale, y_scale: LinearScale) -> None:
    """Draw the band with that `outline`, clipped to the pixel range of `x_scale`."""
    left, right = x_scale.start, x_scale.end
    points = [(min(max(x, left), right), y) for x, y in _to_pixels(outline, x_scale, y_scale)]
    canvas.draw_polygon(points, BAND, Layer.GRID)


def _has_room_for_markers(points: Sequence[Point]) -> bool:
    return len(points) > 1 and points[-1][0] - points[0][0] >= _MIN_MARKER_SPACING * (len(points) - 1)


def _draw_results(canvas: Canvas, points: Sequence[Point], last_colour: str, line_width: float) -> None:
    has_markers = _has_room_for_markers(points)
    canvas.draw_line(points, INK, line_width if has_markers else 0.9, Layer.MARKERS)
    canvas.draw_markers(points[:-1] if has_markers else [], INK, 2 + line_width)
    canvas.draw_markers(points[-1:], last_colour, 7, layer=Layer.HIGHLIGHT)


def draw_sparkline(
    days: Numbers,
    values: Numbers,
    *,
    last_colour: str = INK,
    band: tuple[float, float] | None = None,
    limits: Sequence[float] = (),
    minimum_range: float = 0.0,
    is_reversed: bool = False,
    width: float = 110,
    height: float = 34,
) -> Drawing:
    """Draw `values` over `days` without labels, on a `band` (low, high) and dashed `limits`.

    The y axis spans at least `minimum_range`, so that noise looks flat. With `is_reversed`, lower values are higher.
    """
    canvas, series, outline = Canvas(width, height), _pair_finite(days, values), _outline_band(band, days)
    x_scale = fit_scale([day for day, _ in series], 5, width - 5, 0).extend(0, width)
    y_values = [value for _, value in series + outline] + list(limits)
    y_scale = fit_scale(y_values, height - 4, 4, 0, minimum_range).reverse(is_reversed).extend(0, height)
    _draw_band(canvas, outline, x_scale, y_scale)
    for y in map(y_scale.to_pixels, filter(math.isfinite, limits)):
        canvas.draw_line(((0, y), (width, y)), MUTED, 0.9, is_dashed=True)
    _draw_results(canvas, _to_pixels(series, x_scale, y_scale), last_colour, 1.1)
    return canvas.to_drawing(x_scale, y_scale)


def draw_time_series(
    days: Numbers,
    values: Numbers,
    *,
    format_date: ValueFormatter,
    format_number: NumberFormatter,
    width: float = HALF_WIDTH,
    height: float = 110,
    format_value: ValueFormatter | None = None,
    first_label: str = "",
    last_label: str = "",
    last_colour: str = INK,
    band: Band | None = None,
    reference_lines: Sequence[ReferenceLine] = (),
    event: ReferenceLine | None = None,
    groups: Sequence[NamedSeries] = (),
    minimum_range: float = 0.0,
    is_reversed: bool = False,
) -> Drawing:
    """Draw `values` over ascending `days`, with `first_label` and `last_label` beside the first and last.

    `band` is (low, high): two numbers, or two sequences parallel to `days`. `reference_lines` are horizontal; `event`
    is vertical, and omitted outside the range of days. Up to six `groups` are thin lines, whose legend adds to
    `height`. `minimum_range` and `is_reversed` are as in `draw_sparkline`.
    """
    canvas, series, outline = Canvas(width, height), _pair_finite(days, values), _outline_band(band, days)
    # A group without values is not drawn but uses up its colour, so that each group has one colour in every chart.
    group_series = [
        (LegendEntry(group.name, colour, symbol), pairs)
        for group, colour, symbol in zip(groups, GROUP_COLOURS, GROUP_SYMBOLS, strict=False)
        if (pairs := _pair_finite(group.days, group.values))
    ]
    all_pairs = series + [pair for _, pairs in group_series for pair in pairs]
    all_days = sorted({day for day, _ in all_pairs})
    if not all_days:
        return canvas.to_drawing()
    event = event if event and all_days[0] <= event.value <= all_days[-1] else None
    reference_lines = [line for line in reference_lines if math.isfinite(line.value)]

    top, bottom = 13 if event and event.label else 0, height - _DATE_ROW_HEIGHT
    y_values = [value for _, value in all_pairs + outline] + [line.value for line in reference_lines]
    headroom = 13 if any(line.label for line in reference_lines) else 6
    y_scale = fit_scale(y_values, bottom - 6, top + headroom, 0, minimum_range).reverse(is_reversed).extend(top, bottom)
    ticks = []
    if height >= _MIN_HEIGHT_WITH_TICKS:
        ticks = y_scale.compute_ticks(format_number, format_value, max(5, int(height // 32)))
    left = measure_tick_margin(ticks)
    first_label = first_label if len(series) > 1 else ""
    first_x = left + (measure_text(first_label, NAME_FONT) + 9 if first_label else 5)
    last_x = width - (max(_MIN_LAST_LABEL_WIDTH, measure_text(last_label, TITLE_FONT, True)) + 8 if last_label else 5)
    right = last_x + 5
    x_scale = fit_scale(all_days, first_x, last_x, 0).extend(left, right)

    points = _to_pixels(series, x_scale, y_scale)
    _draw_band(canvas, outline, x_scale, y_scale)
    _draw_results(canvas, points, last_colour, 1.4)
    if points:
        canvas.add_label(
            make_label(points[-1][0] + 8, points[-1][1], last_label, "left", last_colour, TITLE_FONT, True)
        )
        canvas.add_label(make_label(points[0][0] - 6, points[0][1], first_label, "right", MUTED, NAME_FONT))
    _draw_date_labels(canvas, all_days, format_date, x_scale, bottom)
    draw_y_ticks(canvas, ticks, y_scale, left, right)
    obstacles = [points]
    if event:
        x = x_scale.to_pixels(event.value)
        obstacles.append([(x, top), (x + 0.01, bottom)])
        canvas.draw_line(((x, top), (x, bottom)), MUTED, 0.9)
        canvas.add_label(make_label(x, 6, truncate_text(event.label, width, SMALL_FONT), "center"))
    for line in reference_lines:
        y = y_scale.to_pixels(line.value)
        # The line starts after the first value's label, rather than through it.
        start = first_x - 3 if first_label and abs(y - points[0][1]) < 6 else left
        canvas.draw_line(((start, y), (right, y)), MUTED, 0.9, is_dashed=True)
        obstacles.append([(left, y), (right, y)])
    for line in reference_lines:
        _label_reference_line(canvas, line.label, y_scale.to_pixels(line.value), (left, right), obstacles)
    for (_, colour, symbol), pairs in group_series:
        group_points = _to_pixels(pairs, x_scale, y_scale)
        canvas.draw_line(group_points, colour, 0.9)
        stride = 1 if _has_room_for_markers(group_points) else math.ceil(len(pairs) / 8)
        canvas.draw_markers(group_points[::-stride], colour, 4.2, symbol, Layer.DATA)
    append_legend(canvas, [entry for entry, _ in group_series], left)
    return canvas.to_drawing(x_scale, y_scale)


def _draw_date_labels(
    canvas: Canvas, days: Sequence[float], format_date: ValueFormatter, x_scale: LinearScale, bottom: float
) -> None:
    """Label the last and first of `days`, and on a wide chart evenly spaced ones between, never the same text twice."""
    plot_width = x_scale.end - x_scale.start
    interval_count = int(plot_width // _MIN_DATE_LABEL_SPACING) if plot_width > 300 else 1
    inner_days = [
        days[bisect_left(days, days[0] + (days[-1] - days[0]) * (index - 0.25) / interval_count)]
        for index in range(1, interval_count)
    ]
    labels: list[Label] = []
    for day in dict.fromkeys([days[-1], days[0], *inner_days]):
        x, text = x_scale.to_pixels(day), truncate_text(format_date(day), canvas.width / 2 - 20, SMALL_FONT)
        label = make_label(x, bottom + 9, text, "center", role="x_tick", tick_value=day)
        is_redundant = len(labels) > 1 and any(text == other.text or label.overlaps(other, 12) for other in labels)
        if not is_redundant and canvas.add_label(label):
            labels.append(canvas.labels[-1])
            canvas.draw_line(((x, bottom), (x, bottom + 2.5)), SOFT, 0.8, Layer.GRID)


def _label_reference_line(
    canvas: Canvas, text: str, y: float, x_range: tuple[float, float], obstacles: Sequence[Sequence[Point]]
) -> None:
    """Draw `text` above or below the line at `y`, if possible where none of the polylines `obstacles` crosses it."""
    left, right = x_range
    text = truncate_text(text, right - left - 2, SMALL_FONT)
    anchors: tuple[tuple[float, Alignment], ...] = (
        (left + 2, "left"),
        ((left + right) / 2, "center"),
        (right - 2, "right"),
    )
    crossed = []
    for offset in (-6.5, 6.5) if y + 12 <= canvas.height - _DATE_ROW_HEIGHT else (-6.5,):
        for x, align in anchors:
            label = make_label(x, y + offset, text, align)
            if any(_is_crossed(label, points) for points in obstacles):
                crossed.append(label)
            elif canvas.add_label(label):
                return
    any(map(canvas.add_label, crossed))


def _is_crossed(label: Label, points: Sequence[Point]) -> bool:
    """Return whether the line through `points`, which ascend in x, intersects `label`."""
    left, right = label.left - 2, label.right + 2
    for (x0, y0), (x1, y1) in pairwise(points):
        if x1 >= left and x0 <= right and x1 > x0:
            slope = (y1 - y0) / (x1 - x0)
            top, bottom = sorted((y0 + slope * (max(x0, left) - x0), y0 + slope * (min(x1, right) - x0)))
            if top < label.bottom + 1 and bottom > label.top - 1:
                return True
    return False
