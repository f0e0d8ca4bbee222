"""The scree plot."""

import math
from collections.abc import Mapping, Sequence

from reporter.figures.axes import draw_y_title
from reporter.figures.canvas import Canvas, make_label
from reporter.figures.drawing import HALF_WIDTH, NAME_FONT, SMALL_FONT, Drawing, Layer
from reporter.figures.palette import INK, MUTED, SOFT, Palette
from reporter.figures.scales import LinearScale, NumberFormatter, Numbers, to_floats
from reporter.figures.text_metrics import truncate_text, wrap_text

_TOP = 44
_BOTTOM = 186
_MAX_COLUMN_WIDTH = 64


def draw_scree_plot(
    values: Numbers,
    retained_count: int,
    *,
    palette: Palette,
    format_number: NumberFormatter,
    title: str,
    chance_values: Numbers | None = None,
    chance_label: str = "",
    rule_names: Mapping[int, Sequence[str]] | None = None,
    decimals: int = 1,
) -> Drawing:
    """Draw the eigenvalues or percentages in `values`, with the first `retained_count` in the accent.

    `chance_values` is the spectrum of uncorrelated data. `rule_names` lists, for a number of components, the
    retention rules that recommend it.
    """
    values = to_floats(values)
    chance_values = [] if chance_values is None else to_floats(chance_values)[: len(values)]
    rule_names = rule_names or {}
    numbers = range(0 if 0 in rule_names else 1, len(values) + 1)
    canvas = Canvas(HALF_WIDTH, _BOTTOM + 16)
    x_scale = LinearScale(numbers[0] - 0.5, numbers[-1] + 0.5, 0, min(HALF_WIDTH, _MAX_COLUMN_WIDTH * len(numbers)))
    y_scale = LinearScale(0, max([*values, *chance_values]) or 1, _BOTTOM, _TOP)
    draw_y_title(canvas, title)
    canvas.draw_line(((0, _BOTTOM), (x_scale.end, _BOTTOM)), SOFT, layer=Layer.GRID)
    chance_points = [(x_scale.to_pixels(n), y_scale.to_pixels(value)) for n, value in enumerate(chance_values, 1)]
    if chance_points:
        canvas.draw_line(chance_points, palette.opposite, 1.2, Layer.MARKERS, is_dashed=True)
        canvas.draw_markers(chance_points, palette.opposite, 3.5)
        text = truncate_text(chance_label, HALF_WIDTH - 26, NAME_FONT)
        label = make_label(HALF_WIDTH, 22, text, "right", palette.opposite, NAME_FONT, role="legend")
        if canvas.add_label(label):
            canvas.draw_line(((label.left - 24, 22), (label.left - 5, 22)), palette.opposite, 1.2, Layer.LEGEND, True)
    for number, value in enumerate(values, 1):
        left, x, right = (x_scale.to_pixels(number + offset) for offset in (-0.36, 0, 0.36))
        top = y_scale.to_pixels(value)
        canvas.draw_rectangle(left, top, right, _BOTTOM, palette.accent if number <= retained_count else SOFT)
        if number <= len(chance_points):
            # The label moves above the chance line, whose highest point under it is at its left edge.
            chance_y, previous_y = chance_points[number - 1][1], chance_points[max(0, number - 2)][1]
            left_y = chance_y + 0.3 * (previous_y - chance_y)
            top = min(top, left_y) if left_y < top and chance_y > top - 16 else top
        canvas.add_label(make_label(x, top - 8, format_number(value, decimals), "center", INK, SMALL_FONT))
    for number in numbers:
        x, text = x_scale.to_pixels(number), format_number(number, 0)
        canvas.add_label(make_label(x, _BOTTOM + 9, text, "center", INK, NAME_FONT, role="x_tick", tick_value=number))
    for number, names in sorted(rule_names.items()):
        _append_rules(canvas, x_scale.to_pixels(number), names)
    return canvas.to_drawing(x_scale, y_scale)


def _append_rules(canvas: Canvas, x: float, names: Sequence[str]) -> None:
    """Append a row with a pointer to the column at `x`, and the `names` of retention rules beside it."""
    top, is_left = canvas.height, x > canvas.width / 2
    unbroken_names = (name.replace(" ", "\xa0") for name in names)
    text = wrap_text("\xa0· ".join(unbroken_names), max(x, canvas.width - x) - 7, SMALL_FONT, len(names))
    label = make_label(x - 7 if is_left else x + 7, 0, text, "right" if is_left else "left", role="legend")
    canvas.height += math.ceil(label.height) + 2
    canvas.draw_markers([(x, top + 6)], MUTED, 5.5, "triangle_up", Layer.LEGEND)
    canvas.add_label(label._replace(top=top + 1))
