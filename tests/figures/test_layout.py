"""Labels stay whole, apart and inside the drawing, whatever the data."""

import itertools
import pickle

import numpy as np
import pytest
from chart_examples import FORMATTERS, METRIC_NAMES, PALETTE, QUADRANT_LABELS, draw_examples
from hypothesis import given, settings
from hypothesis import strategies as st

from reporter.figures import charts
from reporter.figures.drawing import FONT_SIZES, Lines, Markers, Polygons
from reporter.figures.label_placement import spread_intervals
from reporter.figures.svg_backend import render_svg
from reporter.figures.text_metrics import measure_text, truncate_text, wrap_text

TOLERANCE = 1e-6


def assert_valid_layout(drawing, name=""):
    for first, second in itertools.combinations(drawing.labels, 2):
        assert not first.overlaps(second), (name, first.text, second.text)
    points = [point for label in drawing.labels for point in ((label.left, label.top), (label.right, label.bottom))]
    for shape in drawing.shapes:
        match shape:
            case Markers(markers):
                points += markers
            case Lines(polylines) | Polygons(polylines):
                points += itertools.chain(*polylines)
    points = np.reshape(points, (-1, 2))
    assert ((points >= -TOLERANCE) & (points <= np.add((drawing.width, drawing.height), TOLERANCE))).all(), name
    assert {label.size for label in drawing.labels} <= set(FONT_SIZES)


@settings(max_examples=12)
@given(st.integers(0, 1000), st.integers(3, 120), st.integers(3, 20), st.integers(0, 40))
def test_labels_of_every_chart_are_disjoint_and_inside(seed, athlete_count, metric_count, name_length):
    suffix = "Wide name Mm-hyphenated LongUnbrokenWords"[:name_length]
    metric_names = [f"{index} {suffix}" for index in range(metric_count)]
    for name, drawing in draw_examples(seed, athlete_count, metric_names, "{} " + suffix).items():
        assert_valid_layout(drawing, name)


def test_drawings_survive_pickling():
    drawings = draw_examples()
    assert pickle.loads(pickle.dumps(drawings)) == drawings


@pytest.mark.parametrize("count", range(3, 15))
@pytest.mark.parametrize("height", [170, 240])
@pytest.mark.parametrize(
    "names",
    [METRIC_NAMES, ["Countermovement height"] * 14, ["EccentricMeanBrakingFo"] * 14, ["MAXIMUM POWER WOMEN WM"] * 14],
)
def test_wheel_shows_every_name_and_value_in_full(names, height, count):
    values = [str(100 - index) for index in range(count)]
    percentiles = np.random.default_rng(count).uniform(0, 100, count)
    drawing = charts.draw_percentile_wheel(names[:count], percentiles, values, [PALETTE.good] * count, height=height)
    actual = sorted("".join(label.text.split()) for label in drawing.labels)
    assert actual == sorted("".join(text.split()) for text in names[:count] + values)
    assert_valid_layout(drawing)


@given(st.integers(0, 1000), st.integers(2, 300), st.integers(210, 672), st.integers(80, 220), st.booleans())
def test_time_series_keeps_its_labels_at_any_size(seed, count, width, height, is_reversed):
    rng = np.random.default_rng(seed)
    days = 20465.0 + np.sort(rng.choice(350, count, replace=False))
    drawing = charts.draw_time_series(
        days,
        rng.normal(size=count),
        width=width,
        height=height,
        first_label="first",
        last_label="last",
        band=(-1, 1),
        reference_lines=[charts.ReferenceLine(rng.normal(0, 2), "target")],
        event=charts.ReferenceLine(days[count // 2], "injury"),
        is_reversed=is_reversed,
        **FORMATTERS,
    )
    expected = {"first", "last", "target", "injury", *map(FORMATTERS["format_date"], days[[0, -1]])}
    assert expected <= {label.text for label in drawing.labels}
    assert (drawing.width, drawing.height) == (width, height)
    assert_valid_layout(drawing)


@pytest.mark.parametrize("count", [3, 31, 400, 100_000])
def test_quadrant_map_names_flagged_athletes_in_a_small_file(count):
    x, y = np.random.default_rng(count).normal(size=(2, count))
    names = [f"Athlete {index}" for index in range(count)]
    roles = ["attention", "going_well", "highlighted"] + ["plain"] * (count - 3)
    drawing = charts.draw_quadrant_map(x, y, names, roles, QUADRANT_LABELS, palette=PALETTE)
    assert {*names[:3], *QUADRANT_LABELS[2:]} <= {label.text for label in drawing.labels}
    assert len(render_svg(drawing)) < 200_000
    assert_valid_layout(drawing)


@given(st.floats(-9, 9), st.floats(-9, 9))
def test_position_map_names_the_athlete_wherever_they_are(x, y):
    position_map = charts.prepare_position_map(*np.random.default_rng(0).normal(size=(2, 500)), QUADRANT_LABELS)
    drawing = charts.draw_position_map(position_map, x, y, "Zoë Thompson-Whitfield", PALETTE.accent)
    assert drawing.labels[-1].text == "Zoë Thompson-Whitfield"
    assert not drawing.tooltips
    assert_valid_layout(drawing)


@given(st.text(min_size=1, max_size=300), st.integers(30, 200), st.integers(1, 3))
def test_truncated_and_wrapped_text_fits(text, width, max_lines):
    assert measure_text(truncate_text(text, width, 9), 9) <= width + 1e-4
    wrapped = wrap_text(text, width, 9, max_lines)
    assert measure_text(wrapped, 9) <= width + 1e-4
    assert wrapped.count("\n") < max_lines


def test_truncation_keeps_the_distinguishing_suffix():
    assert truncate_text("Eccentric mean braking force (Left)", 110, 9).endswith("(Left)")


@given(st.lists(st.floats(0, 100), min_size=1, max_size=9))
def test_spread_intervals_are_disjoint_and_in_range(centres):
    spread = spread_intervals(sorted(centres), [11] * len(centres), 0, 100)
    assert np.diff([-5.5, *spread, 105.5]).min() >= 11 - TOLERANCE
