"""Legends and colour bars, which are appended below a chart."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reporter.figures.canvas import Canvas, make_label
from reporter.figures.drawing import NAME_FONT, SMALL_FONT, Layer, Symbol
from reporter.figures.palette import INK, SEQUENTIAL_STEPS, Palette
from reporter.figures.text_metrics import measure_text, truncate_text

# One for each of `GROUP_COLOURS`, so that groups are distinguishable in greyscale.
GROUP_SYMBOLS: tuple[Symbol, ...] = ("circle", "square", "triangle_up", "diamond", "triangle_down", "bar")
COLOUR_BAR_WIDTH = 72
_ROW_HEIGHT = 15
_HANDLE_WIDTH = 11
_ENTRY_GAP = 12


class LegendEntry(NamedTuple):
    """The `name` of the markers of one `colour` and `symbol`."""

    name: str
    colour: str
    symbol: Symbol


def append_legend(canvas: Canvas, entries: Iterable[LegendEntry], left: float = 0.0, size: float = NAME_FONT) -> None:
    """Increase the height of `canvas` by the rows that `entries` need, and draw them there from `left`."""
    x = canvas.width
    for name, colour, symbol in entries:
        text = truncate_text(name, canvas.width - left - _HANDLE_WIDTH, size)
        width = _HANDLE_WIDTH + measure_text(text, size)
        if x + width > canvas.width:
            x = left
            canvas.height += _ROW_HEIGHT
        y = canvas.height - _ROW_HEIGHT / 2 + 1
        canvas.draw_markers([(x + 4, y)], colour, 6, symbol, Layer.LEGEND)
        canvas.add_label(make_label(x + _HANDLE_WIDTH, y, text, "left", INK, size, role="legend"))
        x += width + _ENTRY_GAP


def draw_colour_bar(canvas: Canvas, y: float, colours: Sequence[str], low_text: str, high_text: str) -> float:
    """Draw `colours` at the right edge of `canvas` between the two texts. Return the left edge of `low_text`."""
    left = canvas.width - measure_text(high_text, SMALL_FONT) - 4 - COLOUR_BAR_WIDTH
    step = COLOUR_BAR_WIDTH / len(colours)
    for index, colour in enumerate(colours):
        canvas.draw_rectangle(left + step * index, y - 3.5, left + step * (index + 1), y + 3.5, colour, Layer.LEGEND)
    low_label = make_label(left - 4, y, low_text, "right", role="legend")
    canvas.add_label(low_label)
    canvas.add_label(make_label(canvas.width, y, high_text, "right", role="legend"))
    return low_label.left


def append_sequential_legend(canvas: Canvas, title: str, low_text: str, high_text: str, palette: Palette) -> None:
    """Increase the height of `canvas` by one row, and draw the sequential colour map of `palette` there."""
    canvas.height += _ROW_HEIGHT
    y = canvas.height - 6
    colours = [palette.get_sequential_colour(step / SEQUENTIAL_STEPS) for step in range(SEQUENTIAL_STEPS + 1)]
    right = draw_colour_bar(canvas, y, colours, low_text, high_text) - 8
    canvas.add_label(make_label(right, y, truncate_text(title, right, SMALL_FONT), "right", role="legend"))
