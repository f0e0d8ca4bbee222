"""One `draw_*` function for each chart. Callers supply all text and number formatting."""

from reporter.figures.axes import ReferenceLine
from reporter.figures.charts.bar import draw_bar_chart, draw_cumulative_chart
from reporter.figures.charts.correlation_circle import MAX_CIRCLE_ARROWS, draw_correlation_circle
from reporter.figures.charts.line import draw_curve_comparison, draw_line_chart, draw_reconstruction_plot
from reporter.figures.charts.matrix import (
    MAX_DIAGONAL_NAMES,
    MAX_NUMBERED_METRICS,
    draw_heat_map,
    draw_scatter_matrix,
    draw_shaded_matrix,
)
from reporter.figures.charts.path_diagram import MAX_ALL_ARC_FACTORS, draw_path_diagram
from reporter.figures.charts.points import ScatterData
from reporter.figures.charts.quadrant import (
    PointRole,
    PositionMap,
    QuadrantLabels,
    draw_position_map,
    draw_quadrant_map,
    prepare_position_map,
)
from reporter.figures.charts.rank_strip import RankStrip, draw_percentile_strip, draw_rank_strip, prepare_rank_strip
from reporter.figures.charts.scatter import (
    ELLIPSE_COVERAGE,
    MAX_ELLIPSE_GROUPS,
    MAX_NAMED_POINTS,
    MIN_ELLIPSE_SIZE,
    draw_athlete_map,
    draw_biplot,
    draw_group_map,
    draw_scatter_plot,
)
from reporter.figures.charts.scree import draw_scree_plot
from reporter.figures.charts.strip import draw_strip_plot
from reporter.figures.charts.time_series import NamedSeries, draw_sparkline, draw_time_series
from reporter.figures.charts.wheel import draw_percentile_wheel

__all__ = [
    "ELLIPSE_COVERAGE",
    "MAX_ALL_ARC_FACTORS",
    "MAX_CIRCLE_ARROWS",
    "MAX_DIAGONAL_NAMES",
    "MAX_ELLIPSE_GROUPS",
    "MAX_NAMED_POINTS",
    "MAX_NUMBERED_METRICS",
    "MIN_ELLIPSE_SIZE",
    "NamedSeries",
    "PointRole",
    "PositionMap",
    "QuadrantLabels",
    "RankStrip",
    "ReferenceLine",
    "ScatterData",
    "draw_athlete_map",
    "draw_bar_chart",
    "draw_biplot",
    "draw_correlation_circle",
    "draw_cumulative_chart",
    "draw_curve_comparison",
    "draw_group_map",
    "draw_heat_map",
    "draw_line_chart",
    "draw_path_diagram",
    "draw_percentile_strip",
    "draw_percentile_wheel",
    "draw_position_map",
    "draw_quadrant_map",
    "draw_rank_strip",
    "draw_reconstruction_plot",
    "draw_scatter_matrix",
    "draw_scatter_plot",
    "draw_scree_plot",
    "draw_shaded_matrix",
    "draw_sparkline",
    "draw_strip_plot",
    "draw_time_series",
    "prepare_position_map",
    "prepare_rank_strip",
]
