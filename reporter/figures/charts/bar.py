"""Horizontal bar charts with a name and a value label on each row."""

import math
from collections.abc import Sequence

from reporter._typing import Array
from reporter.figures.axes import NameColumn, ReferenceLine, layout_names
from reporter.figures.canvas import Canvas, make_label
from reporter.figures.drawing import FULL_WIDTH, HALF_WIDTH, NAME_FONT, SMALL_FONT, Drawing, Layer
from reporter.figures.palette import INK, MUTED, PANEL, RULE, SOFT, Palette
from reporter.figures.scales import LinearScale, Numbers, fit_scale, to_floats
from reporter.figures.text_metrics import measure_text, truncate_text

_BAR_HEIGHT = 9


class _BarChart:
    """The rows of a bar chart, with their names and value labels, and a scale that covers `limits`."""

    def __init__(
        self,
        names: Sequence[str],
        value_labels: Sequence[str],
        highlighted: Sequence[bool] | Array,
        limits: Numbers,
        width: float,
        is_reversed: bool = False,
    ) -> None:
        self.names: NameColumn = layout_names(names, 0.42 * width)
        self.row_height = 16 if self.names.line_count == 1 else 24
        self.canvas = Canvas(width, self.row_height * len(names))
        self.names.draw(self.canvas, self.row_height)
        texts = [truncate_text(text, 0.3 * width, NAME_FONT) for text in value_labels]
        right = width - 7 - max((measure_text(text, NAME_FONT) for text in texts), default=0)
        self.x_scale: LinearScale = fit_scale(limits, self.names.width + 1, right, 0).reverse(is_reversed)
        for row, (text, is_highlighted) in enumerate(zip(texts, highlighted, strict=True)):
            y, colour = self.row_height * (row + 0.5), INK if is_highlighted else MUTED
            self.canvas.add_label(make_label(width, y, text, "right", colour, NAME_FONT))

    def draw_bar(self, row: int, start: float, end: float, colour: str, layer: Layer = Layer.DATA) -> None:
        """Draw a bar in `row` from the data value `start` to `end`, unless either is missing."""
        if math.isfinite(start + end):
            left, right = self.x_scale.to_pixels(start), self.x_scale.to_pixels(end)
            top = self.row_height * (row + 0.5) - _BAR_HEIGHT / 2
            self.canvas.draw_rectangle(left, top, right, top + _BAR_HEIGHT, colour, layer)

    def to_drawing(self, reference: ReferenceLine | None) -> Drawing:
        canvas = self.canvas
        if reference:
            x = self.x_scale.to_pixels(reference.value)
            canvas.draw_line(((x, 0), (x, canvas.height + 2)), INK, 0.8, Layer.HIGHLIGHT, is_dashed=True)
            canvas.height += 15 if reference.label else 2
            text = truncate_text(reference.label, canvas.width, SMALL_FONT)
            canvas.add_label(make_label(x, canvas.height - 6, text, "center"))
        return canvas.to_drawing(self.x_scale, self.names.make_scale(self.row_height))


def draw_bar_chart(
    names: Sequence[str],
    values: Numbers,
    value_labels: Sequence[str],
    *,
    palette: Palette,
    width: float = HALF_WIDTH,
    highlighted: Sequence[bool] | Array | None = None,
    baseline: float = 0.0,
    reference: ReferenceLine | None = None,
    maximum: float | None = None,
    is_reversed: bool = False,
) -> Drawing:
    """Draw a bar from `baseline` to each of `values`, in the accent where `highlighted` (by default, everywhere).

    `maximum` puts a track of that length behind each bar. With `is_reversed`, lower values are to the right.
    """
    values = to_floats(values)
    highlighted = [True] * len(values) if highlighted is None else highlighted
    limits = [*values, baseline, reference.value if reference else baseline, baseline if maximum is None else maximum]
    chart = _BarChart(names, value_labels, highlighted, limits, width, is_reversed)
    for row, (value, is_highlighted) in enumerate(zip(values, highlighted, strict=True)):
        if maximum is not None:
            chart.draw_bar(row, baseline, maximum, PANEL, Layer.BACKGROUND)
        elif baseline:
            # Bars on both sides of the baseline are far from their labels, so a line guides the eye.
            y = chart.row_height * (row + 0.5)
            chart.canvas.draw_line(((chart.x_scale.start, y), (chart.x_scale.end, y)), RULE, 0.6, Layer.BACKGROUND)
        chart.draw_bar(row, baseline, value, palette.accent if is_highlighted else SOFT)
    return chart.to_drawing(reference)


def draw_cumulative_chart(
    names: Sequence[str],
    percents: Numbers,
    value_labels: Sequence[str],
    recommended_count: int,
    *,
    palette: Palette,
    width: float = FULL_WIDTH,
    reference: ReferenceLine | None = None,
) -> Drawing:
    """Draw the cumulative `percents`, with each row's increment darker and the first `recommended_count` accented."""
    highlighted = [row < recommended_count for row in range(len(names))]
    chart = _BarChart(names, value_labels, highlighted, (0, 100), width)
    previous = 0.0
    for row, percent in enumerate(to_floats(percents)):
        chart.draw_bar(row, 0, 100, PANEL, Layer.BACKGROUND)
        chart.draw_bar(row, 0, previous, palette.get_diverging_colour(0.5) if highlighted[row] else RULE)
        chart.draw_bar(row, previous, percent, palette.accent if highlighted[row] else SOFT)
        previous = percent
    return chart.to_drawing(reference)
