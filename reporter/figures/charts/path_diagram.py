"""The path diagram of a factor solution."""

import math
from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import layout_names
from reporter.figures.canvas import Canvas, make_arc, make_label
from reporter.figures.drawing import FULL_WIDTH, NAME_FONT, Drawing, Layer, Point
from reporter.figures.palette import INK, MUTED, PANEL, SLATE, WHITE, Palette
from reporter.figures.scales import NumberFormatter
from reporter.figures.text_metrics import wrap_text

# With more factors, only correlations that reach the threshold have an arc.
MAX_ALL_ARC_FACTORS = 4
_FACTOR_LEFT = 420
_FACTOR_RIGHT = 570
_FACTOR_RADIUS = 21
_ARROW_CLEARANCE = 7
# The positions along a path at which its label is tried, as fractions of its length.
_ARROW_LABEL_FRACTIONS = np.arange(0.14, 0.9, 0.04)[:, None]
_ARC_LABEL_FRACTIONS = (0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74)


def draw_path_diagram(
    pattern: Array,
    factor_correlations: Array,
    metric_names: Sequence[str],
    factor_names: Sequence[str],
    *,
    threshold: float,
    palette: Palette,
    format_number: NumberFormatter,
) -> Drawing:
    """Draw an arrow for each loading in `pattern` of at least `threshold`, and arcs for `factor_correlations`."""
    is_compact = len(metric_names) > 16
    names = layout_names(metric_names, 190, 1 if is_compact else 2)
    row_height = 14 if is_compact else 12 + 11 * names.line_count
    height = max(row_height * len(metric_names), 52 * len(factor_names))
    canvas = Canvas(FULL_WIDTH, height)
    metric_right = names.width + 10
    metric_ys = [(index + 0.5) * height / len(metric_names) for index in range(len(metric_names))]
    factor_ys = [(index + 0.5) * height / len(factor_names) for index in range(len(factor_names))]
    is_drawn = np.abs(pattern) >= threshold
    for text, y, has_arrow in zip(names.texts, metric_ys, is_drawn.any(axis=1), strict=True):
        canvas.draw_rectangle(0, y - row_height / 2 + 1.5, metric_right, y + row_height / 2 - 1.5, PANEL)
        canvas.add_label(make_label(7, y, text, "left", INK if has_arrow else MUTED, NAME_FONT))
    for name, y in zip(factor_names, factor_ys, strict=True):
        left_cap = make_arc((_FACTOR_LEFT + _FACTOR_RADIUS, y), _FACTOR_RADIUS, math.pi / 2, 3 * math.pi / 2)
        right_cap = make_arc((_FACTOR_RIGHT - _FACTOR_RADIUS, y), _FACTOR_RADIUS, -math.pi / 2, math.pi / 2)
        canvas.draw_polygon(left_cap + right_cap, palette.accent)
        text = wrap_text(name, _FACTOR_RIGHT - _FACTOR_LEFT - 22, NAME_FONT, 3, True)
        canvas.add_label(make_label((_FACTOR_LEFT + _FACTOR_RIGHT) / 2, y, text, "center", WHITE, NAME_FONT, True))
    cells = sorted(np.argwhere(is_drawn).tolist(), key=lambda cell: -abs(pattern[cell[0], cell[1]]))
    # The y coordinate of every arrow at every candidate position of a label.
    arrow_ys = np.array([metric_ys[m] + _ARROW_LABEL_FRACTIONS[:, 0] * (factor_ys[f] - metric_ys[m]) for m, f in cells])
    for metric, factor in cells:
        loading = float(pattern[metric, factor])
        start, end = (_FACTOR_LEFT, factor_ys[factor]), (metric_right + 2, metric_ys[metric])
        line_width = round(0.5 + 1.5 * min(1, abs(loading)), 1)
        canvas.draw_arrow(start, end, palette.opposite if loading < 0 else SLATE, line_width, loading < 0)
        candidates = end + _ARROW_LABEL_FRACTIONS * np.subtract(start, end)
        is_near_other_arrow = (np.abs(arrow_ys - candidates[:, 1]) < _ARROW_CLEARANCE).sum(axis=0) > 1
        _label_path(
            canvas, candidates[np.argsort(is_near_other_arrow, kind="stable")].tolist(), format_number(loading, 2)
        )
    min_correlation = 0.005 if len(factor_names) <= MAX_ALL_ARC_FACTORS else threshold
    for first, second in np.argwhere(np.triu(np.abs(factor_correlations) >= min_correlation, 1)).tolist():
        correlation = float(factor_correlations[first, second])
        x_radius = 24 + 56 * (second - first - 1) / max(1, len(factor_names) - 2)
        y_radius = (factor_ys[second] - factor_ys[first]) / 2
        semicircle = make_arc((0, 1), 1, -math.pi / 2, math.pi / 2)
        arc = [(_FACTOR_RIGHT + x_radius * x, factor_ys[first] + y_radius * y) for x, y in semicircle]
        canvas.draw_line(arc, palette.opposite if correlation < 0 else SLATE, is_dashed=correlation < 0)
        candidates = [arc[int(fraction * len(arc))] for fraction in _ARC_LABEL_FRACTIONS]
        _label_path(canvas, candidates, format_number(correlation, 2))
    return canvas.to_drawing()


def _label_path(canvas: Canvas, candidates: Sequence[Point], text: str) -> None:
    """Draw `text` on a white background at the first of `candidates` where it overlaps no other label."""
    for x, y in candidates:
        if canvas.add_label(make_label(x, y, text, "center", INK)):
            label = canvas.labels[-1]
            canvas.draw_rectangle(
                label.left - 2, label.top, label.right + 2, label.bottom, WHITE, Layer.LABEL_BACKGROUND
            )
            return
