"""The correlation circle."""

from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import AxisTitles, draw_x_title, draw_y_title
from reporter.figures.canvas import MAX_TOOLTIPS, Canvas, make_arc, make_points
from reporter.figures.charts.points import get_named_points
from reporter.figures.drawing import HALF_WIDTH, Drawing, Layer
from reporter.figures.label_placement import label_points, sample_segments
from reporter.figures.legends import append_sequential_legend
from reporter.figures.palette import MUTED, RULE, SOFT, WHITE, Palette
from reporter.figures.scales import LinearScale, NumberFormatter

MAX_CIRCLE_ARROWS = 25
_RADIUS = 118
_CENTRE = (HALF_WIDTH / 2, 146.0)
_HEIGHT = 290


def draw_correlation_circle(
    coordinates: Array,
    names: Sequence[str],
    strengths: Array,
    *,
    titles: AxisTitles,
    legend_title: str,
    legend_maximum: str,
    palette: Palette,
    format_number: NumberFormatter,
) -> Drawing:
    """Draw an arrow to each metric's `coordinates`, coloured by `strengths` (0 to 1, or NaN if supplementary).

    With more than 25 metrics, only the strongest are arrows and the others are unlabelled markers.
    """
    canvas = Canvas(HALF_WIDTH, _HEIGHT)
    x_scale = LinearScale(-1, 1, _CENTRE[0] - _RADIUS, _CENTRE[0] + _RADIUS)
    y_scale = LinearScale(-1, 1, _CENTRE[1] + _RADIUS, _CENTRE[1] - _RADIUS)
    canvas.draw_line(make_arc(_CENTRE, _RADIUS), SOFT, layer=Layer.GRID)
    canvas.draw_line(((x_scale.start, _CENTRE[1]), (x_scale.end, _CENTRE[1])), RULE, layer=Layer.GRID)
    canvas.draw_line(((_CENTRE[0], y_scale.start), (_CENTRE[0], y_scale.end)), RULE, layer=Layer.GRID)
    draw_x_title(canvas, f"{titles[0]} →", _CENTRE[0], _HEIGHT - 7)
    draw_y_title(canvas, f"↑ {titles[1]}")
    x, y = x_scale.to_pixels(coordinates[:, 0]), y_scale.to_pixels(coordinates[:, 1])
    order = np.argsort(-np.nan_to_num(strengths, nan=0.5), kind="stable")
    labelled, unlabelled = np.split(order, [len(order) if len(order) <= MAX_CIRCLE_ARROWS else MAX_CIRCLE_ARROWS // 2])
    canvas.draw_markers(make_points(x[unlabelled], y[unlabelled]), SOFT, 3)
    for index in labelled[::-1]:
        tip = float(x[index]), float(y[index])
        if np.isnan(strengths[index]):
            canvas.draw_arrow(_CENTRE, tip, MUTED, 1, is_dashed=True)
        else:
            canvas.draw_arrow(_CENTRE, tip, palette.get_sequential_colour(strengths[index]), 1.3)
    label_points(
        canvas,
        get_named_points(x, y, names, labelled),
        sample_segments(_CENTRE, np.column_stack([x, y])[labelled]),
        (4, 12, 22, 34, 48, 64),
        may_cover_obstacles=True,
        origin=_CENTRE,
    )
    for label in canvas.labels:
        # Interrupts the circle and the axes behind the text.
        canvas.draw_rectangle(label.left, label.top, label.right, label.bottom, WHITE, Layer.GRID)
    strongest = order[:MAX_TOOLTIPS]
    canvas.add_tooltips(x[strongest], y[strongest], [names[index] for index in strongest])
    append_sequential_legend(canvas, legend_title, format_number(0, 0), legend_maximum, palette)
    return canvas.to_drawing(x_scale, y_scale)
