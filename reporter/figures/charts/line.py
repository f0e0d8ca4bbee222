"""Line charts of curves, and the small charts that compare data with their reconstruction."""

from collections.abc import Mapping

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import BOTTOM_MARGIN, TOP_MARGIN, AxisTitles, draw_axes, measure_tick_margin
from reporter.figures.canvas import Canvas, make_label, make_points
from reporter.figures.drawing import FULL_WIDTH, NAME_FONT, SMALL_FONT, Drawing, Layer
from reporter.figures.label_placement import spread_intervals
from reporter.figures.palette import GROUP_COLOURS, INK, MUTED, PANEL, SLATE, Palette
from reporter.figures.scales import NumberFormatter, fit_scale
from reporter.figures.text_metrics import measure_text, truncate_text

_MAX_VERTICES = 500


def _sample_in_order(positions: Array) -> Array:
    """Return the indices of at most `_MAX_VERTICES` `positions` in ascending order, including both ends."""
    ranks = np.linspace(0, len(positions) - 1, min(len(positions), _MAX_VERTICES)).round().astype(int)
    return np.asarray(np.argsort(positions)[ranks])


def draw_line_chart(
    positions: Array,
    lines: Mapping[str, Array],
    *,
    titles: AxisTitles,
    format_number: NumberFormatter,
    width: float = FULL_WIDTH,
    height: float = 220,
) -> Drawing:
    """Draw `lines` over `positions`, each labelled at its end. Alternate lines are dashed, for greyscale."""
    canvas = Canvas(width, height)
    names = [truncate_text(name, width / 5, NAME_FONT) for name in lines]
    y_scale = fit_scale(np.array(list(lines.values())), height - BOTTOM_MARGIN, TOP_MARGIN)
    y_ticks = y_scale.compute_ticks(format_number)
    right = width - 6 - max(measure_text(name, NAME_FONT) for name in names)
    x_scale = fit_scale(positions, measure_tick_margin(y_ticks), right, 0)
    draw_axes(canvas, x_scale, y_scale, (x_scale.compute_ticks(format_number, None, 10), y_ticks), titles)
    indices = _sample_in_order(positions)
    line_ends = []
    for index, (name, values) in enumerate(zip(names, lines.values(), strict=True)):
        colour = GROUP_COLOURS[index % len(GROUP_COLOURS)] if len(lines) > 1 else INK
        points = make_points(x_scale.to_pixels(positions[indices]), y_scale.to_pixels(values[indices]))
        canvas.draw_line(points, colour, 1.3, is_dashed=index % 2 == 1)
        line_ends += [(y, name, colour) for _, y in points[-1:]]
    line_ends.sort()
    centres = spread_intervals([y for y, _, _ in line_ends], [11] * len(line_ends), TOP_MARGIN - 6, y_scale.start)
    for y, (_, name, colour) in zip(centres, line_ends, strict=True):
        canvas.add_label(make_label(right + 5, y, name, "left", colour, NAME_FONT))
    return canvas.to_drawing(x_scale, y_scale)


def draw_curve_comparison(
    positions: Array,
    actual: Array,
    reconstructed: Array,
    *,
    names: tuple[str, str],
    palette: Palette,
    size: float = 156,
) -> Drawing:
    """Draw the `actual` and `reconstructed` curves, labelled by `names`, in a square of side `size`."""
    canvas = Canvas(size, size)
    x_scale, y_scale = fit_scale(positions, 3, size - 3, 0), fit_scale(np.append(actual, reconstructed), size, 16)
    canvas.draw_rectangle(0, 0, size, size, PANEL, Layer.BACKGROUND)
    indices = _sample_in_order(positions)
    for values, colour, line_width in ((actual, SLATE, 2.4), (reconstructed, palette.accent, 1)):
        points = make_points(x_scale.to_pixels(positions[indices]), y_scale.to_pixels(values[indices]))
        canvas.draw_line(points, colour, line_width)
    actual_name, reconstructed_name = (truncate_text(name, size / 2 - 6, SMALL_FONT) for name in names)
    canvas.add_label(make_label(4, 9, actual_name, "left", MUTED, role="legend"))
    canvas.add_label(make_label(size - 4, 9, reconstructed_name, "right", palette.accent, role="legend"))
    return canvas.to_drawing(x_scale, y_scale)


def draw_reconstruction_plot(
    actual: Array, reconstructed: Array, *, titles: AxisTitles, palette: Palette, size: float = 156
) -> Drawing:
    """Draw `reconstructed` against `actual` values, with the diagonal on which they would be equal."""
    canvas = Canvas(size, size)
    x_scale = fit_scale(np.append(actual, reconstructed), 0, size)
    y_scale = x_scale.reverse()
    canvas.draw_rectangle(0, 0, size, size, PANEL, Layer.BACKGROUND)
    canvas.draw_line(((0, size), (size, 0)), SLATE, 0.8, Layer.GRID)
    canvas.draw_markers(make_points(x_scale.to_pixels(actual), y_scale.to_pixels(reconstructed)), palette.accent, 2.2)
    x_title, y_title = (truncate_text(title, size - 32, SMALL_FONT) for title in titles)
    canvas.add_label(make_label(4, 9, f"↑ {y_title}", role="y_title"))
    canvas.add_label(make_label(size - 4, size - 9, f"{x_title} →", "right", role="x_title"))
    return canvas.to_drawing(x_scale, y_scale)
