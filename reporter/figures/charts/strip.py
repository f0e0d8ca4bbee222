"""Strip plots: the distribution of athletes on one scale, by row."""

from collections.abc import Mapping

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import draw_x_ticks, layout_names
from reporter.figures.canvas import MAX_TOOLTIPS, Canvas, make_label, make_points
from reporter.figures.charts.points import ScatterData, choose_marker_size, get_named_points, thin_points
from reporter.figures.drawing import FULL_WIDTH, NAME_FONT, SMALL_FONT, Drawing, Layer
from reporter.figures.label_placement import Box, label_points
from reporter.figures.palette import INK, RULE, SLATE, Palette
from reporter.figures.scales import NumberFormatter, ValueFormatter, fit_scale
from reporter.figures.text_metrics import wrap_text

_MIN_QUARTILE_POINTS = 5
_MAX_LABELLED_ROWS = 10


def draw_strip_plot(
    rows: Mapping[str, ScatterData],
    *,
    palette: Palette,
    format_number: NumberFormatter | None = None,
    width: float = FULL_WIDTH,
    end_labels: tuple[str, str] | None = None,
    label_count: int = 1,
    format_value: ValueFormatter | None = None,
    is_reversed: bool = False,
) -> Drawing:
    """Draw the x values of each of `rows` with their quartiles, naming `label_count` athletes at each end of a row.

    Ticks need `format_number`. `end_labels` describe the left and right ends of the scale.
    """
    has_labels = len(rows) <= _MAX_LABELLED_ROWS
    row_height = 120 if len(rows) == 1 else 44 if has_labels else max(14, min(22, 420 // len(rows)))
    names = layout_names(rows, 0.25 * width, 2 if row_height >= 22 else 1)
    bottom = row_height * len(rows)
    canvas = Canvas(width, bottom + (16 if format_number else 0))
    all_values = np.concatenate([data.x for data in rows.values()])
    x_scale = fit_scale(all_values, names.width, width, 0.05).reverse(is_reversed)
    names.draw(canvas, row_height)
    if format_number:
        draw_x_ticks(
            canvas, x_scale.compute_ticks(format_number, format_value, int(width // 60) + 2), x_scale, 0, bottom
        )
    if end_labels:
        _append_end_labels(canvas, end_labels, names.width)
    marker_size = choose_marker_size(len(all_values))
    for row, data in enumerate(rows.values()):
        centre_y, x = row_height * (row + 0.5), x_scale.to_pixels(np.asarray(data.x))
        y = centre_y + compute_swarm_offsets(x, row_height * 0.2, marker_size)
        canvas.draw_line(((names.width, centre_y), (width, centre_y)), RULE, layer=Layer.GRID)
        line_boxes: list[Box] = [(names.width, centre_y, width, centre_y)]
        order = np.argsort(x, kind="stable")[: np.isfinite(x).sum()]
        if len(order) >= _MIN_QUARTILE_POINTS:
            lower, median, upper = np.quantile(x[order], [0.25, 0.5, 0.75]).tolist()
            half_height = min(row_height * 0.26, float(np.abs(y - centre_y).max()) + 7)
            canvas.draw_rectangle(lower, centre_y - half_height, upper, centre_y + half_height, RULE, Layer.GRID)
            line_boxes.append((median, centre_y - half_height - 1, median, centre_y + half_height + 1))
            canvas.draw_line((line_boxes[-1][:2], line_boxes[-1][2:]), INK, 1.2, Layer.HIGHLIGHT)
        highlighted = list(data.highlighted)
        is_plain = thin_points(x, y)
        is_plain[highlighted] = False
        canvas.draw_markers(make_points(x[is_plain], y[is_plain]), SLATE, marker_size)
        highlighted_points = make_points(x[highlighted], y[highlighted])
        canvas.draw_markers(highlighted_points, palette.accent, marker_size, layer=Layer.HIGHLIGHT)
        if len(all_values) <= MAX_TOOLTIPS:
            canvas.add_tooltips(x, y, data.names)
        if has_labels:
            indices = list(dict.fromkeys([*highlighted, *order[::-1][:label_count], *order[:label_count]]))
            label_points(
                canvas,
                get_named_points(x, y, data.names, indices),
                np.column_stack([x, y]),
                (7, 14, 24, 36, 48) if len(rows) == 1 else (5, 10),
                size=SMALL_FONT,
                excluded_boxes=line_boxes,
                bounds=(names.width, row * row_height, width, (row + 1) * row_height),
            )
    return canvas.to_drawing(x_scale, names.make_scale(row_height))


def _append_end_labels(canvas: Canvas, end_labels: tuple[str, str], left: float) -> None:
    max_width = (canvas.width - left) / 2 - 8
    texts = [wrap_text(text, max_width, NAME_FONT) for text in (f"←\xa0{end_labels[0]}", f"{end_labels[1]}\xa0→")]
    height = 26 if "\n" in "".join(texts) else 15
    y = canvas.height + height / 2
    canvas.height += height
    canvas.add_label(make_label(left, y, texts[0], "left", INK, NAME_FONT, role="legend"))
    canvas.add_label(make_label(canvas.width, y, texts[1], "right", INK, NAME_FONT, role="legend"))


def compute_swarm_offsets(x: Array, max_offset: float, marker_size: float) -> Array:
    """Return vertical offsets of at most `max_offset`, alternately up and down, that separate similar values of `x`."""
    order = np.argsort(x, kind="stable")
    bins = np.floor(x[order] / marker_size)
    ranks = np.arange(len(x)) - np.searchsorted(bins, bins)
    bin_sizes = np.searchsorted(bins, bins, "right") - np.searchsorted(bins, bins)
    steps = (ranks + 1) // 2 * np.where(ranks % 2, 1, -1)
    offsets = np.empty(len(x))
    offsets[order] = steps * min(marker_size, max_offset / max(1, bin_sizes.max(initial=0) // 2))
    return offsets
