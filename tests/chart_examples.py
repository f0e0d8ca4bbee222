"""One seeded example of each chart, for the tests of the charts and of both back ends."""

from datetime import date, timedelta

import numpy as np

from reporter.figures import charts
from reporter.figures.charts import NamedSeries, QuadrantLabels, ReferenceLine, ScatterData
from reporter.figures.palette import SLATE, Palette

PALETTE = Palette("#0b6e8a")
TITLES = ("Dim 1 (41.2%)", "Dim 2 (18.4%)")
QUADRANT_LABELS = QuadrantLabels(
    "Speed", "Strength", "Strong, slower", "Strong and fast", "Room to gain in both", "Fast, less strong"
)
METRIC_NAMES = [
    "10 m sprint",
    "30 m sprint",
    "505 agility",
    "Countermovement jump",
    "Back squat",
    "Mid-thigh pull",
    "Yo-Yo distance",
    "2 km run",
    "Nordic hamstring force",
    "Adductor squeeze",
    "Reactive strength",
    "Broad jump",
    "Bench press",
    "Maximal aerobic speed",
]


def format_number(value, decimals):
    return f"{value:.{decimals}f}".replace("-", "−")


def format_date(day):
    return (date(1970, 1, 1) + timedelta(day)).strftime("%d %b").lstrip("0")


STYLE = {"palette": PALETTE, "format_number": format_number}
FORMATTERS = {"format_date": format_date, "format_number": format_number}


def make_scatter_data(x, y, names=None, **options):
    names = names or [f"Player {index + 1:02}" for index in range(len(x))]
    return ScatterData(np.array(x, float), np.array(y, float), names, **options)


def draw_examples(seed=0, athlete_count=31, metric_names=METRIC_NAMES[:10], athlete_name="Player {:02}"):
    """Return a drawing of each chart by name."""
    rng = np.random.default_rng(seed)
    count = len(metric_names)
    loadings = rng.uniform(-0.25, 0.3, (count, 3))
    loadings[np.arange(count), np.arange(count) * 3 // count] = rng.uniform(0.55, 0.88, count)
    values = rng.normal(size=(athlete_count, 3)) @ loadings.T + 0.5 * rng.normal(size=(athlete_count, count))
    x, y = rng.normal(size=(2, athlete_count)) * [[2], [1.3]]
    names = [athlete_name.format(index + 1) for index in range(athlete_count)]
    data = make_scatter_data(x, y, names, is_supplementary=np.arange(athlete_count) == 2)
    positions = np.array(["Defender", "Midfielder", "Forward"])[np.arange(athlete_count) % 3]
    roles = (["attention"] * 3 + ["going_well"] * 2 + ["plain"] * athlete_count)[:athlete_count]
    days = 20465 + np.array([0, 49, 98, 140, 182, 245.0])
    jumps = np.array([35.4, 34.9, 35.6, 35.2, 29.6, 28.6])
    squats = np.array([128, 129.5, 132, 134, 135, 137])
    daily = 20465 + np.arange(300.0)
    percentiles = rng.uniform(0, 100, count)
    percents = np.sort(rng.dirichlet(np.ones(count)))[::-1] * 100
    percent_labels = [f"{value:.0f}%" for value in percents]
    wavelengths = np.linspace(900, 1700, 401)
    waves = {f"Dim {index}": np.sin(wavelengths / 90 * index) / index for index in (1, 2, 3)}
    strip = charts.prepare_rank_strip(x, target=1.5, show_members=True)
    return {
        "sparkline": charts.draw_sparkline(days, jumps, band=(33.5, 37), last_colour=PALETTE.bad, limits=[31]),
        "rank_strip": charts.draw_rank_strip(strip, x[0], PALETTE.good),
        "percentile_strip": charts.draw_percentile_strip(75, PALETTE.good),
        "small_time_series": charts.draw_time_series(
            days,
            squats,
            width=210,
            height=80,
            last_label="137 kg",
            last_colour=PALETTE.good,
            band=(squats - 9, squats + 8),
            reference_lines=[ReferenceLine(140, "target 140 kg")],
            **FORMATTERS,
        ),
        "profile_time_series": charts.draw_time_series(
            days,
            jumps,
            first_label="35.4",
            last_label="28.6 cm",
            last_colour=PALETTE.bad,
            band=(33.5, 37),
            reference_lines=[ReferenceLine(38, "target 38 cm")],
            event=ReferenceLine(20630, "injury"),
            **FORMATTERS,
        ),
        "group_time_series": charts.draw_time_series(
            days,
            squats,
            width=672,
            height=220,
            first_label="128",
            last_label="137 kg",
            band=(squats - 9, squats + 8),
            groups=[
                NamedSeries(name, days, squats + rng.normal(size=6) + 6 * index - 7)
                for index, name in enumerate(metric_names[:3])
            ],
            reference_lines=[ReferenceLine(140, "target 140 kg")],
            **FORMATTERS,
        ),
        "daily_time_series": charts.draw_time_series(
            daily,
            4.2 + rng.normal(0, 0.01, 300).cumsum(),
            width=672,
            height=140,
            last_label="4.31 s",
            band=(4.15, 4.25),
            is_reversed=True,
            **FORMATTERS,
        ),
        "quadrant_map": charts.draw_quadrant_map(
            x,
            y,
            names,
            roles,
            QUADRANT_LABELS,
            palette=PALETTE,
            role_names={"attention": "Needs attention", "going_well": "Going well"},
        ),
        "position_map": charts.draw_position_map(
            charts.prepare_position_map(x, y, QUADRANT_LABELS), x[0], y[0], names[0], PALETTE.accent
        ),
        "wheel": charts.draw_percentile_wheel(
            metric_names,
            percentiles,
            [f"{value:.0f}" for value in percentiles],
            [PALETTE.good if value > 75 else PALETTE.bad if value < 25 else SLATE for value in percentiles],
        ),
        "contribution_bars": charts.draw_bar_chart(
            metric_names,
            percents,
            percent_labels,
            palette=PALETTE,
            highlighted=percents > 100 / count,
            reference=ReferenceLine(100 / count, "even share"),
        ),
        "group_bars": charts.draw_bar_chart(
            ["Forward", "Midfielder", "Goalkeeper"],
            [4.02, 4.08, 4.31],
            ["4.02 s", "4.08 s", "4.31 s"],
            palette=PALETTE,
            baseline=4.1,
            reference=ReferenceLine(4.1, "squad 4.10 s"),
            is_reversed=True,
            highlighted=[True, True, False],
        ),
        "cumulative_chart": charts.draw_cumulative_chart(
            metric_names,
            percents.cumsum(),
            [f"{value:.0f}%" for value in percents.cumsum()],
            4,
            palette=PALETTE,
            reference=ReferenceLine(80, "80%"),
        ),
        "scree_plot": charts.draw_scree_plot(
            percents[:10],
            2,
            title="Variance explained, %",
            chance_values=np.linspace(19, 4, 10),
            chance_label="Chance",
            rule_names={1: ["Broken stick"], 2: ["Parallel analysis", "MAP"], 3: ["Kaiser"]},
            **STYLE,
        ),
        "correlation_circle": charts.draw_correlation_circle(
            loadings[:, :2],
            metric_names,
            np.append((loadings[:-1, :2] ** 2).sum(axis=1), np.nan),
            titles=TITLES,
            legend_title="cos2",
            legend_maximum="1",
            **STYLE,
        ),
        "athlete_map": charts.draw_athlete_map(
            data, rng.random(athlete_count), titles=TITLES, legend_title="cos2", **STYLE
        ),
        "group_map": charts.draw_group_map(data, positions, titles=TITLES, **STYLE),
        "centroid_map": charts.draw_group_map(data, np.resize(names[:9], athlete_count), titles=TITLES, **STYLE),
        "biplot": charts.draw_biplot(data, loadings[:12, :2], metric_names[:12], titles=TITLES, **STYLE),
        "scatter_plot": charts.draw_scatter_plot(
            data, np.column_stack([x, 0.3 * x]), titles=TITLES, show_projections=True, **STYLE
        ),
        "strip_plot": charts.draw_strip_plot({"": data}, end_labels=("Weaker", "Stronger"), label_count=4, **STYLE),
        "group_strip_plot": charts.draw_strip_plot(
            {name: make_scatter_data(values[:, index], y, names) for index, name in enumerate(metric_names[:3])},
            width=328,
            **STYLE,
        ),
        "heat_map": charts.draw_heat_map(
            np.corrcoef(values.T), metric_names, is_significant=np.abs(np.corrcoef(values.T)) > 0.4, **STYLE
        ),
        "raster_heat_map": charts.draw_heat_map(
            np.cos(np.subtract.outer(wavelengths, wavelengths) / 150),
            [f"{value:.0f} nm" for value in wavelengths],
            **STYLE,
        ),
        "shaded_matrix": charts.draw_shaded_matrix(
            100 * loadings**2, metric_names, ["Dim 1", "Dim 2", "Dim 3"], **STYLE
        ),
        "scatter_matrix": charts.draw_scatter_matrix(values[:, :4], metric_names[:4], palette=PALETTE),
        "reconstruction_plot": charts.draw_reconstruction_plot(
            x, x + y / 3, titles=("Actual", "Rebuilt"), palette=PALETTE
        ),
        "line_chart": charts.draw_line_chart(
            wavelengths, waves, titles=("Wavelength", "Loading"), format_number=format_number
        ),
        "curve_comparison": charts.draw_curve_comparison(
            wavelengths, waves["Dim 1"] + waves["Dim 3"], waves["Dim 1"], names=("Actual", "Rebuilt"), palette=PALETTE
        ),
        "path_diagram": charts.draw_path_diagram(
            loadings,
            np.array([[1, 0.3, -0.2], [0.3, 1, 0.1], [-0.2, 0.1, 1]]),
            metric_names,
            ["Speed", "Strength", "Endurance"],
            threshold=0.23,
            **STYLE,
        ),
    }
