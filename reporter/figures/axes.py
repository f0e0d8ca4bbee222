"""Grids, tick labels, axis titles and columns of row names."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from reporter.figures.canvas import Canvas, make_label
from reporter.figures.drawing import NAME_FONT, SMALL_FONT, TITLE_FONT, Layer
from reporter.figures.palette import INK, PANEL
from reporter.figures.scales import LinearScale, Tick
from reporter.figures.text_metrics import measure_text, truncate_text, wrap_text

# The margins around a plot area that hold the y title, and the x ticks and title.
TOP_MARGIN = 22
BOTTOM_MARGIN = 30
_NAME_GAP = 6

type AxisTitles = tuple[str, str]


class ReferenceLine(NamedTuple):
    """A dashed line at `value`, such as a target, a limit or a date."""

    value: float
    label: str = ""


def measure_tick_margin(ticks: Iterable[Tick]) -> float:
    """Return the left margin that the y `ticks` need."""
    return max((measure_text(tick.text, SMALL_FONT) + 5 for tick in ticks), default=0)


def draw_x_ticks(canvas: Canvas, ticks: Iterable[Tick], x_scale: LinearScale, top: float, bottom: float) -> None:
    """Draw a grid line from `top` to `bottom` for each tick, with its label below."""
    for value, text in ticks:
        x = x_scale.to_pixels(value)
        canvas.draw_line(((x, top), (x, bottom)), PANEL, layer=Layer.BACKGROUND)
        canvas.add_label(make_label(x, bottom + 8, text, "center", role="x_tick", tick_value=value))


def draw_y_ticks(canvas: Canvas, ticks: Iterable[Tick], y_scale: LinearScale, left: float, right: float) -> None:
    """Draw a grid line from `left` to `right` for each tick, with its label to the left."""
    for value, text in ticks:
        y = y_scale.to_pixels(value)
        canvas.draw_line(((left, y), (right, y)), PANEL, layer=Layer.BACKGROUND)
        canvas.add_label(make_label(left - 4, y, text, "right", role="y_tick", tick_value=value))


def draw_x_title(canvas: Canvas, title: str, x: float, y: float, size: float = TITLE_FONT) -> None:
    """Draw `title` centred on (`x`, `y`)."""
    text = truncate_text(title, canvas.width, size)
    canvas.add_label(make_label(x, y, text, "center", INK, size, role="x_title"))


def draw_y_title(canvas: Canvas, title: str, size: float = TITLE_FONT) -> None:
    """Draw `title` horizontally in the top left corner, where it is easier to read than rotated."""
    text = truncate_text(title, canvas.width, size)
    canvas.add_label(make_label(0, 7, text, "left", INK, size, role="y_title"))


def draw_axes(
    canvas: Canvas, x_scale: LinearScale, y_scale: LinearScale, ticks: Sequence[list[Tick]], titles: AxisTitles
) -> None:
    """Draw the grid, the `ticks` and the `titles` of the x and y axes."""
    left, right = sorted((x_scale.start, x_scale.end))
    top, bottom = sorted((y_scale.start, y_scale.end))
    draw_x_title(canvas, titles[0], (left + right) / 2, bottom + 23)
    draw_y_title(canvas, titles[1])
    draw_x_ticks(canvas, ticks[0], x_scale, top, bottom)
    draw_y_ticks(canvas, ticks[1], y_scale, left, right)


class NameColumn(NamedTuple):
    """Row names wrapped to fit a left margin of `width`, and the most lines that any of them takes."""

    texts: list[str]
    width: float
    line_count: int

    def draw(self, canvas: Canvas, row_height: float, top: float = 0.0) -> None:
        """Draw the names as the y tick labels of rows of `row_height`, the first of which starts at `top`."""
        for row, text in enumerate(self.texts):
            x, y = self.width - _NAME_GAP, top + row_height * (row + 0.5)
            if text:
                canvas.labels.append(make_label(x, y, text, "right", INK, NAME_FONT, role="y_tick", tick_value=row))

    def make_scale(self, row_height: float, top: float = 0.0) -> LinearScale:
        """Return the y scale on which row `i` is centred on the value `i`."""
        return LinearScale(-0.5, len(self.texts) - 0.5, top, top + row_height * len(self.texts))


def layout_names(names: Iterable[str], max_width: float, max_lines: int = 2) -> NameColumn:
    """Wrap each of `names` to `max_width` and `max_lines`."""
    texts = [wrap_text(name, max_width, NAME_FONT, max_lines) for name in names]
    width = max((measure_text(text, NAME_FONT) + _NAME_GAP for text in texts if text), default=0)
    return NameColumn(texts, width, max((text.count("\n") + 1 for text in texts), default=1))
