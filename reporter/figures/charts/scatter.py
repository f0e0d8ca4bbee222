"""Scatter plots of athletes on two axes."""

import math
from collections.abc import Sequence

import numpy as np

from reporter._typing import Array
from reporter.figures.axes import BOTTOM_MARGIN, TOP_MARGIN, AxisTitles, draw_axes, measure_tick_margin
from reporter.figures.canvas import Canvas, make_points
from reporter.figures.charts.points import (
    ScatterData,
    choose_marker_size,
    get_named_points,
    select_labelled_points,
    thin_points,
)
from reporter.figures.drawing import FULL_WIDTH, HALF_WIDTH, MAX_VECTOR_MARKERS, NAME_FONT, SMALL_FONT, Drawing, Layer
from reporter.figures.label_placement import Box, label_points, sample_segments
from reporter.figures.legends import GROUP_SYMBOLS, LegendEntry, append_legend, append_sequential_legend
from reporter.figures.palette import GROUP_COLOURS, INK, MUTED, RULE, SEQUENTIAL_STEPS, SLATE, SOFT, Palette
from reporter.figures.scales import NumberFormatter, ValueFormatter, equalise_scales, fit_scale

ELLIPSE_COVERAGE = 0.95
MIN_ELLIPSE_SIZE = 5
MAX_ELLIPSE_GROUPS = len(GROUP_COLOURS)
MAX_NAMED_POINTS = 60
# The Mahalanobis radius that holds `ELLIPSE_COVERAGE` of a bivariate normal distribution.
_ELLIPSE_RADIUS = math.sqrt(-2 * math.log(1 - ELLIPSE_COVERAGE))
_MAX_CENTROIDS = 60
_MAX_PROJECTIONS = 300
_NO_POINTS = np.empty((0, 2))


class _ScatterPlot:
    """Axes that cover `data` and the (n, 2) array `extra_points`, and the pixel coordinates of `data`."""

    def __init__(
        self,
        data: ScatterData,
        extra_points: Array,
        size: tuple[float, float],
        titles: AxisTitles,
        format_number: NumberFormatter,
        has_equal_scales: bool = True,
        value_formatters: Sequence[ValueFormatter | None] = (None, None),
        is_reversed: Sequence[bool] = (False, False),
    ) -> None:
        self.data, self.canvas = data, Canvas(*size)
        right, bottom = size[0] - 4, size[1] - BOTTOM_MARGIN
        x_values, y_values = np.append(data.x, extra_points[:, 0]), np.append(data.y, extra_points[:, 1])
        # The left margin depends on the y ticks, which on equal scales depend on the margin.
        left, required_left = 0.0, 20.0
        while left < required_left:
            left = required_left
            scales = fit_scale(x_values, left, right), fit_scale(y_values, bottom, TOP_MARGIN)
            scales = equalise_scales(*scales) if has_equal_scales else scales
            ticks = [
                scale.compute_ticks(format_number, format_value, max(4, int(abs(scale.end - scale.start) // 40)))
                for scale, format_value in zip(scales, value_formatters, strict=True)
            ]
            required_left = min(measure_tick_margin(ticks[1]), size[0] / 3)
        self.x_scale, self.y_scale = scales[0].reverse(is_reversed[0]), scales[1].reverse(is_reversed[1])
        self.bounds: Box = (left, TOP_MARGIN - 6, size[0], bottom)
        self.x, self.y = self.x_scale.to_pixels(np.asarray(data.x)), self.y_scale.to_pixels(np.asarray(data.y))
        draw_axes(self.canvas, self.x_scale, self.y_scale, ticks, titles)
        self.canvas.add_tooltips(self.x, self.y, data.names)
        self.origin = self.x_scale.to_pixels(0), self.y_scale.to_pixels(0)
        if has_equal_scales and left < self.origin[0] < right and TOP_MARGIN < self.origin[1] < bottom:
            self.canvas.draw_line(((self.origin[0], TOP_MARGIN), (self.origin[0], bottom)), RULE, layer=Layer.GRID)
            self.canvas.draw_line(((left, self.origin[1]), (right, self.origin[1])), RULE, layer=Layer.GRID)

    def to_pixels(self, points: Array) -> Array:
        """Map an (n, 2) array of data values to pixels."""
        return np.column_stack([self.x_scale.to_pixels(points[:, 0]), self.y_scale.to_pixels(points[:, 1])])

    def draw_athletes(self, colours: Sequence[str], colour_indices: Array | int = 0) -> None:
        """Draw each fitted athlete in `colours[colour_indices]`, and each supplementary athlete as a ring."""
        is_supplementary = self.data.supplementary_mask
        is_drawn = thin_points(self.x, self.y) & ~is_supplementary
        for index, colour in enumerate(colours):
            mask = (colour_indices == index) & is_drawn
            self.canvas.draw_markers(make_points(self.x[mask], self.y[mask]), colour, choose_marker_size(len(self.x)))
        rings = make_points(self.x[is_supplementary], self.y[is_supplementary])
        self.canvas.draw_markers(rings, INK, 6, "ring", Layer.HIGHLIGHT)

    def label_athletes(self, max_count: int, size: float = SMALL_FONT, obstacles: Array = _NO_POINTS) -> None:
        """Label the highlighted athletes and up to `max_count` others, avoiding the markers and `obstacles`."""
        obstacles = np.vstack([np.column_stack([self.x, self.y]), obstacles])
        others = select_labelled_points(self.x, self.y, self.data, max_count)
        for indices, distances in ((self.data.highlighted, (6, 14, 24, 40, 60, 85)), (others, (6, 14, 24))):
            points = get_named_points(self.x, self.y, self.data.names, indices)
            label_points(self.canvas, points, obstacles, distances, size=size, bounds=self.bounds)

    def to_drawing(self) -> Drawing:
        return self.canvas.to_drawing(self.x_scale, self.y_scale)


def draw_athlete_map(
    data: ScatterData,
    cos2: Array,
    *,
    titles: AxisTitles,
    legend_title: str,
    palette: Palette,
    format_number: NumberFormatter,
    width: float = FULL_WIDTH,
) -> Drawing:
    """Draw athletes on two components, coloured by their quality of representation `cos2`."""
    is_wide = width > HALF_WIDTH
    plot = _ScatterPlot(data, _NO_POINTS, (width, 350 if is_wide else 290), titles, format_number)
    colours = [palette.get_sequential_colour(step / SEQUENTIAL_STEPS) for step in range(SEQUENTIAL_STEPS + 1)]
    plot.draw_athletes(colours, np.rint(SEQUENTIAL_STEPS * np.nan_to_num(cos2).clip(0, 1)))
    plot.label_athletes(MAX_NAMED_POINTS if is_wide else 20, NAME_FONT)
    append_sequential_legend(plot.canvas, legend_title, format_number(0, 0), format_number(1, 0), palette)
    return plot.to_drawing()


def draw_group_map(
    data: ScatterData, groups: Array, *, titles: AxisTitles, palette: Palette, format_number: NumberFormatter
) -> Drawing:
    """Draw athletes by their label in `groups` ("" for none), with 95% ellipses, or only centroids for many groups."""
    names, codes, counts = np.unique(np.asarray(groups, str), return_inverse=True, return_counts=True)
    order = [code for code in np.argsort(-counts, kind="stable") if names[code]][:_MAX_CENTROIDS]
    points = np.column_stack([data.x, data.y])
    members = {str(names[code]): points[codes == code] for code in order}
    has_few_groups = len(members) <= MAX_ELLIPSE_GROUPS
    ellipses = {
        name: _compute_ellipse(group_points)
        for name, group_points in members.items()
        if has_few_groups and len(group_points) >= MIN_ELLIPSE_SIZE
    }
    plot = _ScatterPlot(data, np.vstack([*ellipses.values(), [0, 0]]), (HALF_WIDTH, 290), titles, format_number)
    canvas = plot.canvas
    # In a dense plot, the group that is painted last would hide the others.
    is_dense = len(points) > MAX_VECTOR_MARKERS
    is_grey = (names[codes] == "") | is_dense | (not has_few_groups)
    is_grey &= thin_points(plot.x, plot.y)
    canvas.draw_markers(make_points(plot.x[is_grey], plot.y[is_grey]), SOFT, 3.5, layer=Layer.DATA)
    if not has_few_groups:
        centroids = plot.to_pixels(np.array([group_points.mean(axis=0) for group_points in members.values()]))
        canvas.draw_markers(make_points(*centroids.T), palette.accent, 7, "diamond")
        named_points = zip(centroids[:, 0], centroids[:, 1], members, strict=True)
        label_points(canvas, named_points, centroids, (6, 14, 26), is_bold=True, bounds=plot.bounds)
        return plot.to_drawing()
    entries = list(map(LegendEntry, members, GROUP_COLOURS, GROUP_SYMBOLS, strict=False))
    for name, colour, symbol in entries:
        markers = plot.to_pixels(members[name].mean(axis=0, keepdims=True) if is_dense else members[name])
        canvas.draw_markers(make_points(*markers.T), colour, 8 if is_dense else choose_marker_size(len(points)), symbol)
        if name in ellipses:
            outline = make_points(*plot.to_pixels(ellipses[name]).T)
            canvas.draw_polygon(outline, colour, Layer.GRID, opacity=0.07)
            canvas.draw_line(outline, colour, 0.8, Layer.HIGHLIGHT)
    append_legend(canvas, entries, plot.bounds[0])
    return plot.to_drawing()


def _compute_ellipse(points: Array) -> Array:
    """Return the outline of the 95% concentration ellipse of the (n, 2) array `points`."""
    variances, eigenvectors = np.linalg.eigh(np.cov(points.T))
    angles = np.linspace(0, 2 * np.pi, 64)
    outline = eigenvectors * np.sqrt(np.maximum(variances, 0)) @ np.array([np.cos(angles), np.sin(angles)])
    return np.asarray(points.mean(axis=0) + _ELLIPSE_RADIUS * outline.T)


def draw_biplot(
    data: ScatterData,
    arrows: Array,
    arrow_names: Sequence[str],
    *,
    titles: AxisTitles,
    palette: Palette,
    format_number: NumberFormatter,
) -> Drawing:
    """Draw athletes as points and metrics as `arrows`, an (n, 2) array that is rescaled to the athletes' range."""
    tips = arrows * (0.8 * np.nanmax(np.abs([data.x, data.y])) / (np.abs(arrows).max() or 1))
    label_extent = np.vstack([tips * [1.6, 1.15], [0, 0]])
    plot = _ScatterPlot(data, label_extent, (HALF_WIDTH, 305), titles, format_number)
    tips = plot.to_pixels(tips)
    for tip in make_points(*tips.T):
        plot.canvas.draw_arrow(plot.origin, tip, palette.accent, 1)
    plot.draw_athletes([SOFT])
    shafts = sample_segments(plot.origin, tips)
    label_points(
        plot.canvas,
        zip(tips[:, 0], tips[:, 1], arrow_names, strict=True),
        np.vstack([shafts, np.column_stack([plot.x, plot.y])[:100]]),
        (4, 13, 24, 36, 50),
        colour=palette.accent,
        is_bold=True,
        may_cover_obstacles=True,
        origin=plot.origin,
        bounds=plot.bounds,
    )
    plot.label_athletes(12, obstacles=shafts)
    return plot.to_drawing()


def draw_scatter_plot(
    data: ScatterData,
    line_points: Array,
    *,
    titles: AxisTitles,
    palette: Palette,
    format_number: NumberFormatter,
    value_formatters: tuple[ValueFormatter | None, ValueFormatter | None] = (None, None),
    is_reversed: tuple[bool, bool] = (False, False),
    show_projections: bool = False,
) -> Drawing:
    """Draw athletes and the straight line through `line_points`: each athlete's fitted or projected (x, y)."""
    plot = _ScatterPlot(
        data, line_points, (HALF_WIDTH, 270), titles, format_number, False, value_formatters, is_reversed
    )
    pixels = plot.to_pixels(line_points)
    projections = make_points(*pixels.T)
    start, end = min(projections), max(projections)
    plot.canvas.draw_line((start, end), palette.accent, 1.4, Layer.HIGHLIGHT)
    obstacles = [np.linspace(start, end, 60)]
    if show_projections and len(projections) <= _MAX_PROJECTIONS:
        for segment in zip(make_points(plot.x, plot.y), projections, strict=True):
            plot.canvas.draw_line(segment, MUTED, 0.6)
        obstacles += list(np.linspace(np.column_stack([plot.x, plot.y]), pixels, 12)[1:])
        plot.canvas.draw_markers(projections, palette.accent, 4, layer=Layer.HIGHLIGHT)
    plot.draw_athletes([SLATE])
    plot.label_athletes(12, obstacles=np.vstack(obstacles))
    return plot.to_drawing()
