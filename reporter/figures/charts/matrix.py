"""Matrices of coloured cells, and the scatter matrix."""

import math
from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import layout_names
from reporter.figures.canvas import Canvas, make_label, make_points
from reporter.figures.drawing import FULL_WIDTH, HALF_WIDTH, NAME_FONT, SMALL_FONT, Drawing, Layer, Raster, Tooltip
from reporter.figures.legends import COLOUR_BAR_WIDTH, draw_colour_bar
from reporter.figures.palette import DIVERGING_STEPS, INK, MUTED, PANEL, SOFT, Palette, choose_text_colour
from reporter.figures.scales import NumberFormatter, fit_scale
from reporter.figures.text_metrics import measure_text, truncate_text, wrap_text

MAX_NUMBERED_METRICS = 16
MAX_DIAGONAL_NAMES = 36
_MAX_RASTER_CELLS = 400
_MAX_SCATTER_ROWS = 1000


def _draw_cell(canvas: Canvas, left: float, top: float, width: float, height: float, colour: str, text: str) -> None:
    """Draw a cell with a one-pixel gap to its right and below it, and `text` in its centre."""
    canvas.draw_rectangle(left, top, left + width - 1, top + height - 1, colour)
    if text:
        x, y = left + (width - 1) / 2, top + (height - 1) / 2
        canvas.labels.append(make_label(x, y, text, "center", choose_text_colour(colour)))


def draw_heat_map(
    matrix: Array,
    names: Sequence[str],
    *,
    palette: Palette,
    format_number: NumberFormatter,
    is_significant: Array | None = None,
) -> Drawing:
    """Draw the lower triangle of a correlation `matrix`, with `names` on the diagonal and `is_significant` starred."""
    count = len(names)
    if count > MAX_DIAGONAL_NAMES:
        return _draw_raster_heat_map(matrix, names, palette, format_number)
    width = HALF_WIDTH if count <= 7 else FULL_WIDTH
    name_width = layout_names(names[-3:], 0.3 * width, 1).width
    cell_width = min(54, (width - name_width) / max(1, count - 1))
    cell_height = 22 if count <= 12 else 18 if count <= MAX_NUMBERED_METRICS else 11
    canvas = Canvas(width, cell_height * count)
    for row, name in enumerate(names):
        left, top = row * cell_width + 4, row * cell_height
        text = wrap_text(name, width - left, NAME_FONT, 2 if count <= 12 else 1)
        canvas.labels.append(make_label(left, top + cell_height / 2, text, "left", INK, NAME_FONT))
        for column, value in enumerate(matrix[row, :row].tolist()):
            if math.isnan(value):
                continue
            text = format_number(value, 2) + ("*" if is_significant is not None and is_significant[row, column] else "")
            if count > MAX_NUMBERED_METRICS:
                x, y = (column + 0.5) * cell_width, top + cell_height / 2
                canvas.tooltips.append(Tooltip(x, y, f"{name} × {names[column]}: {text}"))
                text = ""
            _draw_cell(
                canvas, column * cell_width, top, cell_width, cell_height, palette.get_diverging_colour(value), text
            )
    if any(label.top < 13 and label.right > width - COLOUR_BAR_WIDTH - 36 for label in canvas.labels):
        canvas.height += 16
        _draw_correlation_legend(canvas, canvas.height - 6, palette, format_number)
    else:
        _draw_correlation_legend(canvas, 7, palette, format_number)
    return canvas.to_drawing()


def _draw_correlation_legend(canvas: Canvas, y: float, palette: Palette, format_number: NumberFormatter) -> None:
    colours = [palette.get_diverging_colour(step / 4) for step in range(-4, 5)]
    draw_colour_bar(canvas, y, colours, format_number(-1, 0), format_number(1, 0))


def _draw_raster_heat_map(
    matrix: Array, names: Sequence[str], palette: Palette, format_number: NumberFormatter
) -> Drawing:
    """Draw a large correlation `matrix` as one image, with a sample of `names` on the left."""
    size, top = 380, 18
    indices = np.linspace(0, len(names) - 1, 16).round().astype(int).tolist()
    column = layout_names([names[index] for index in indices], 190, 1)
    left = column.width + 2
    canvas = Canvas(math.ceil(left + size), top + size)
    stride = math.ceil(len(names) / _MAX_RASTER_CELLS)
    levels = np.rint(DIVERGING_STEPS * (np.nan_to_num(matrix[::stride, ::stride]).clip(-1, 1) + 1)).astype(np.uint8)
    # PDF viewers interpolate images, so each cell is enlarged to keep its edges sharp.
    zoom = max(1, 2 * size // len(levels))
    levels = levels.repeat(zoom, 0).repeat(zoom, 1)
    steps = range(-DIVERGING_STEPS, DIVERGING_STEPS + 1)
    colours = tuple(palette.get_diverging_colour(step / DIVERGING_STEPS) for step in steps)
    canvas.shapes.append(Raster(levels.tobytes(), len(levels), colours, (left, top, size, size), Layer.DATA))
    for index, text in zip(indices, column.texts, strict=True):
        y = top + size * (index + 0.5) / len(names)
        canvas.add_label(make_label(left - 7, y, text, "right", INK, NAME_FONT))
        canvas.draw_line(((left - 4, y), (left, y)), SOFT)
    _draw_correlation_legend(canvas, 7, palette, format_number)
    return canvas.to_drawing()


def draw_shaded_matrix(
    percents: Array,
    row_names: Sequence[str],
    column_names: Sequence[str],
    *,
    palette: Palette,
    format_number: NumberFormatter,
) -> Drawing:
    """Draw a table of `percents` in which larger values are darker."""
    names = layout_names(row_names, 130)
    header_height, row_height = 15, 15 if names.line_count == 1 else 23
    cell_width = max(22, min(90, (HALF_WIDTH - names.width) / len(column_names)))
    width = max(HALF_WIDTH, round(names.width + cell_width * len(column_names)))
    canvas = Canvas(width, header_height + row_height * len(row_names))
    for column, name in enumerate(column_names):
        text = truncate_text(name, cell_width - 2, SMALL_FONT)
        canvas.add_label(make_label(names.width + (column + 0.5) * cell_width, 7, text, "center"))
    names.draw(canvas, row_height, header_height)
    maximum = float(np.nan_to_num(percents).max()) or 1.0
    for row, column in np.argwhere(np.isfinite(percents)).tolist():
        value = float(percents[row, column])
        left, top = names.width + column * cell_width, header_height + row * row_height
        text = format_number(value, 1 if maximum < 9.95 else 0)
        _draw_cell(canvas, left, top, cell_width, row_height, palette.get_diverging_colour(value / maximum), text)
    x_scale = fit_scale((-0.5, len(column_names) - 0.5), names.width, names.width + cell_width * len(column_names), 0)
    return canvas.to_drawing(x_scale, names.make_scale(row_height, header_height))


def draw_scatter_matrix(values: Array, names: Sequence[str], *, palette: Palette) -> Drawing:
    """Draw each pair of columns of `values` below the diagonal, and each column's histogram and name on it."""
    count = len(names)
    width = HALF_WIDTH if count <= 4 else FULL_WIDTH
    name_width = min(96, max(30, measure_text(names[-1], NAME_FONT) + 4))
    cell_width = min(80 if count > 2 else 130, (width - name_width) / count)
    cell_height = min(cell_width, 38 if count > 7 else 52 if count > 2 else 100)
    canvas = Canvas(width, cell_height * count)
    fractions = np.column_stack([fit_scale(column, 0, 1, 0.1).to_pixels(column) for column in values.T])
    sample = fractions[:: math.ceil(len(fractions) / _MAX_SCATTER_ROWS)]
    for row, name in enumerate(names):
        bottom = (row + 1) * cell_height - 2
        for column in range(row + 1):
            left = column * cell_width
            canvas.draw_rectangle(left, row * cell_height, left + cell_width - 2, bottom, PANEL, Layer.BACKGROUND)
            if column < row:
                x, y = left + sample[:, column] * (cell_width - 2), bottom - sample[:, row] * (cell_height - 2)
                canvas.draw_markers(make_points(x, y), MUTED, 2.6 if len(values) <= 100 else 1.6)
        finite = fractions[np.isfinite(fractions[:, row]), row]
        frequencies = np.histogram(finite, 8 if len(values) < 200 else 16, (0.08, 0.92))[0]
        bar_width = (cell_width - 8) / len(frequencies)
        for index, height in enumerate((frequencies / frequencies.max(initial=1) * (cell_height - 8)).tolist()):
            left = row * cell_width + 3 + index * bar_width
            canvas.draw_rectangle(left, bottom - height, left + bar_width - 0.6, bottom, palette.accent)
        left = (row + 1) * cell_width + 2
        text = wrap_text(name, width - left, NAME_FONT, 3)
        canvas.add_label(make_label(left, (row + 0.5) * cell_height, text, "left", INK, NAME_FONT))
    return canvas.to_drawing()
