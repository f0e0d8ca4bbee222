"""Marks are where their data values say."""

import math

import numpy as np
import pytest
from chart_examples import FORMATTERS, PALETTE, QUADRANT_LABELS, STYLE, TITLES, format_number, make_scatter_data
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.path import Path

from reporter.figures import charts
from reporter.figures.charts.points import thin_points
from reporter.figures.drawing import Layer, Lines, Markers, Polygons
from reporter.figures.palette import BAND, SOFT
from reporter.figures.scales import fit_scale
from reporter.figures.svg_backend import render_svg

COLOUR = "#123456"


def get_geometry(drawing, shape_type, colour=None):
    """Return the points, polylines or polygons of the data shapes of that type and colour."""
    shapes = [shape for shape in drawing.shapes if isinstance(shape, shape_type) and shape.layer != Layer.LEGEND]
    return [item for shape in shapes if colour in (None, shape.colour) for item in shape[0]]


def to_values(drawing, points):
    x, y = np.transpose(points)
    return np.column_stack([drawing.x_scale.to_values(x), drawing.y_scale.to_values(y)])


def get_strip_position(strip, value):
    [(x, _)] = get_geometry(charts.draw_rank_strip(strip, value, COLOUR), Markers, COLOUR)
    return x


@pytest.mark.parametrize("is_reversed", [False, True])
@pytest.mark.parametrize(("draw", "options"), [(charts.draw_sparkline, {}), (charts.draw_time_series, FORMATTERS)])
def test_results_lie_on_real_dates_and_better_is_up(draw, options, is_reversed):
    days, values = [100, 110, 120, 190], [5, 6, math.nan, 9]
    drawing = draw(days, values, band=(4.5, 6.5), is_reversed=is_reversed, **options)
    points = get_geometry(drawing, Markers)
    np.testing.assert_allclose(to_values(drawing, points), [(100, 5), (110, 6), (190, 9)])
    assert (points[-1][1] > points[0][1]) == is_reversed
    [band] = get_geometry(drawing, Polygons, BAND)
    np.testing.assert_allclose(sorted(to_values(drawing, band)[:, 1]), [4.5, 4.5, 6.5, 6.5])


def test_minimum_range_keeps_noise_flat():
    drawing = charts.draw_sparkline([1, 2, 3], [10, 10.1, 9.9], minimum_range=4)
    assert np.ptp(get_geometry(drawing, Markers), axis=0)[1] < drawing.height / 20


@pytest.mark.parametrize(("days", "values"), [([], []), ([7], [3]), ([7, 8], [math.nan] * 2), ([7, 8], [0, 0])])
def test_degenerate_series_render_without_nan(days, values):
    options = {"band": (math.nan, math.nan), "first_label": "a", "last_label": "b", "height": 150}
    for drawing in (
        charts.draw_sparkline(days, values),
        charts.draw_time_series(days, values, **options, **FORMATTERS),
    ):
        assert len(get_geometry(drawing, Markers)) == np.isfinite(values).sum()
        assert "nan" not in render_svg(drawing)


def test_dates_are_labelled_only_on_test_days():
    periods = {0: "Pre", 3: "Mid", 4: "Post"}
    drawing = charts.draw_time_series(
        list(periods), [1, 2, 3], width=672, format_date=periods.__getitem__, format_number=format_number
    )
    assert {label.tick_value: label.text for label in drawing.labels} == periods


@given(st.lists(st.integers(-1000, 1000), min_size=1, max_size=40), st.booleans())
def test_rank_strip_is_monotonic_and_bounded(values, is_reversed):
    strip = charts.prepare_rank_strip(values, is_reversed=is_reversed)
    positions = [get_strip_position(strip, value) for value in sorted({*values, -5000, 5000}, reverse=is_reversed)]
    assert (np.diff([4, *positions, strip.width - 4]) > 0).all()


def test_rank_strip_marks_the_quartiles_and_target():
    strip = charts.prepare_rank_strip([0, 2, 3, 8, 10, math.nan], target=9)
    drawing = charts.draw_rank_strip(strip, math.nan, COLOUR)
    _, band, tick = get_geometry(drawing, Polygons)
    assert {x for x, _ in band} == {get_strip_position(strip, 2), get_strip_position(strip, 8)}
    median, [[(target, _), _]] = (tick[0][0] + tick[1][0]) / 2, get_geometry(drawing, Lines)
    assert (median, target) == (get_strip_position(strip, 3), get_strip_position(strip, 9))
    assert not get_geometry(drawing, Markers)


def test_profile_charts_reveal_neither_hidden_extremes_nor_row_order():
    assert charts.prepare_rank_strip([0, 2, 3, 8, 10]) == charts.prepare_rank_strip([-50, 2, 3, 8, 99])
    points = np.random.default_rng(0).normal(size=(20, 2))
    strips = [charts.prepare_rank_strip(rows[:, 0], show_members=True) for rows in (points, points[::-1])]
    assert strips[0] == strips[1]
    maps = [charts.prepare_position_map(*rows.T, QUADRANT_LABELS).background for rows in (points, points[::-1])]
    assert maps[0] == maps[1]
    assert not get_geometry(
        charts.prepare_position_map(*points.T, QUADRANT_LABELS, show_members=False).background, Markers
    )


def test_quadrant_map_puts_each_athlete_in_the_named_corner():
    corners = {"top_left": (48, 53), "top_right": (55, 51), "bottom_left": (49, 47), "bottom_right": (51, 49)}
    x, y = np.transpose(list(corners.values()))
    drawing = charts.draw_quadrant_map(
        x, y, list(corners), ["plain"] * 4, QUADRANT_LABELS, palette=PALETTE, centre=(50, 50)
    )
    centre = drawing.x_scale.to_pixels(50), drawing.y_scale.to_pixels(50)
    labels = {label.text: label for label in drawing.labels}
    for tooltip in drawing.tooltips:
        label = labels[getattr(QUADRANT_LABELS, tooltip.text)]
        expected = ("right" in tooltip.text, "bottom" in tooltip.text)
        assert tuple(np.greater(tooltip[:2], centre)) == tuple(np.greater(label[:2], centre)) == expected


def test_athlete_map_has_equal_scales_and_y_up():
    data = make_scatter_data([0, 2, 0], [0, 0, 1])
    drawing = charts.draw_athlete_map(data, np.ones(3), titles=TITLES, legend_title="cos2", **STYLE)
    origin, right, above = get_geometry(drawing, Markers)
    assert right[0] - origin[0] == pytest.approx(2 * (origin[1] - above[1]))


def test_arrows_end_at_their_correlations():
    coordinates = np.array([[0.9, -0.2], [-0.1, 0.5]])
    drawing = charts.draw_correlation_circle(
        coordinates, ["a", "b"], np.ones(2), titles=TITLES, legend_title="cos2", legend_maximum="1", **STYLE
    )
    heads = get_geometry(drawing, Polygons, PALETTE.get_sequential_colour(1))
    tips = to_values(drawing, [head[0] for head in heads])
    np.testing.assert_allclose(sorted(tips.tolist()), sorted(coordinates.tolist()))


def test_ellipse_covers_its_share_of_a_normal_sample():
    points = np.random.default_rng(0).multivariate_normal([1, 2], [[2, 1], [1, 1]], 20_000)
    drawing = charts.draw_group_map(make_scatter_data(*points.T), np.full(len(points), "a"), titles=TITLES, **STYLE)
    [ellipse] = get_geometry(drawing, Polygons)
    coverage = Path(to_values(drawing, ellipse)).contains_points(points).mean()
    assert coverage == pytest.approx(charts.ELLIPSE_COVERAGE, abs=0.005)


def test_bars_run_from_the_baseline_to_their_values():
    values = [4.0, math.nan, 4.3]
    drawing = charts.draw_bar_chart(
        "abc", values, "xyz", palette=PALETTE, baseline=4.1, highlighted=[True, True, False]
    )
    for colour, expected in ((PALETTE.accent, [4.1, 4.0]), (SOFT, [4.1, 4.3])):
        [bar] = get_geometry(drawing, Polygons, colour)
        np.testing.assert_allclose(to_values(drawing, bar)[:2, 0], expected)


def test_cumulative_chart_accents_the_recommended_increments():
    drawing = charts.draw_cumulative_chart("abc", [50, 85, 100], "xyz", 2, palette=PALETTE)
    spans = [to_values(drawing, bar)[:2, 0] for bar in get_geometry(drawing, Polygons, PALETTE.accent)]
    np.testing.assert_allclose(spans, [(0, 50), (50, 85)], atol=1e-9)


def test_scree_plot_accents_the_retained_components_and_points_at_each_rule():
    drawing = charts.draw_scree_plot([50, 30, 20], 2, title="%", rule_names={0: ["MAP"], 2: ["Kaiser"]}, **STYLE)
    heights = [to_values(drawing, bar)[0, 1] for bar in get_geometry(drawing, Polygons, PALETTE.accent)]
    assert heights == pytest.approx([50, 30])
    np.testing.assert_allclose(to_values(drawing, drawing.shapes[-1].points)[:, 0], [0, 2], atol=1e-9)


def test_wheel_sectors_are_linear_in_the_percentile():
    drawing = charts.draw_percentile_wheel("abcd", [0, 50, 100, math.nan], "wxyz", [COLOUR] * 4)
    shortest, middle, longest = (math.dist(*sector[:2]) for sector in get_geometry(drawing, Polygons, COLOUR))
    assert shortest < middle == pytest.approx((shortest + longest) / 2)


@given(st.floats(-1e6, 1e6), st.floats(1e-4, 1e6))
def test_ticks_are_in_range_and_their_text_is_exact(low, length):
    scale = fit_scale([low, low + length], 0, 100)
    ticks = scale.compute_ticks(lambda value, decimals: f"{value:.{decimals}f}")
    assert 2 <= len(ticks) <= 7
    assert all(-1e-3 <= scale.to_pixels(value) <= 100 + 1e-3 and float(text) == value for value, text in ticks)


def test_thinning_keeps_every_outlier_and_every_point_of_a_small_squad():
    x, y = np.random.default_rng(0).normal(200, 20, (2, 100_000))
    x[[7, 99_999]] = 0, 400
    mask = thin_points(x, y)
    assert mask[[7, 99_999]].all()
    assert 10_000 < mask.sum() < 13_000
    assert thin_points(x[:10_000], y[:10_000]).all()
