"""The SVG and matplotlib back ends draw the same marks and labels."""

import base64
import io
import pickle
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from chart_examples import STYLE, TITLES, draw_examples, make_scatter_data
from IPython.core.formatters import DisplayFormatter
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.text import Text
from PIL import Image

from reporter.figures import charts
from reporter.figures.drawing import ALIGNMENT_FRACTIONS
from reporter.figures.matplotlib_backend import find_missing_characters, render_figure, render_image
from reporter.figures.svg_backend import render_svg

EXAMPLES = draw_examples()
SVG = "{http://www.w3.org/2000/svg}"
MARGIN = 12


def read_svg_marks(drawing):
    """Return the colour and the absolute vertices of each path, in painting order."""
    return [
        (path.get("stroke", path.get("fill")), np.array(re.findall(r"[ML](\S+) ([-\d.]+)", path.get("d")), float))
        for path in ElementTree.fromstring(render_svg(drawing)).iter(f"{SVG}path")
    ]


def read_figure_marks(figure):
    """Return the colour and the display coordinates of each artist, in painting order."""
    axes, marks = figure.axes[0], []
    for artist in sorted([*figure.artists, *axes.lines, *axes.patches, *axes.collections], key=lambda a: a.zorder):
        match artist:
            case Line2D():
                points = artist.get_xydata()[np.isfinite(artist.get_xdata())]
                marks.append((artist.get_color(), artist.get_transform().transform(points)))
            case PathPatch():
                path = artist.get_path()
                points = path.vertices[path.codes != path.CLOSEPOLY]
                marks.append((artist.get_facecolor(), artist.get_transform().transform(points)))
            case PathCollection():
                colour = [*artist.get_facecolor(), *artist.get_edgecolor()][0]
                marks.append((colour, artist.get_offset_transform().transform(artist.get_offsets())))
    return marks


@pytest.mark.parametrize("name", EXAMPLES)
def test_backends_draw_the_same_marks_and_labels(name):
    drawing = EXAMPLES[name]
    figure = render_figure(drawing)
    assert len(figure.axes[0].images) == render_svg(drawing).count("<image")
    for image in figure.axes[0].images:
        image.set_visible(False)  # Resampling it at this resolution takes seconds.
    figure.set_dpi(960)
    figure.draw_without_rendering()

    def to_pixels(points):
        return np.asarray(points) / 10 * (1, -1) + (-MARGIN, MARGIN + drawing.height)

    for (svg_colour, svg_points), (colour, points) in zip(
        read_svg_marks(drawing), read_figure_marks(figure), strict=True
    ):
        assert to_hex(colour) == svg_colour
        np.testing.assert_allclose(to_pixels(points), svg_points, atol=0.051)

    texts = [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]
    assert sorted(text.get_text() for text in texts) == sorted(label.text for label in drawing.labels)
    boxes = [(text.get_text(), to_pixels(text.get_window_extent().get_points())) for text in texts]
    for label in drawing.labels:
        fraction = ALIGNMENT_FRACTIONS[label.align]
        expected = label.left + fraction * label.width, label.top, label.bottom
        assert any(
            np.allclose((left + fraction * (right - left), top, bottom), expected, atol=0.5)
            and right - left <= label.width + 1
            for text, ((left, bottom), (right, top)) in boxes
            if text == label.text
        ), label


@pytest.mark.parametrize("count", [5, 5000])
def test_scatter_axes_are_in_data_coordinates(count):
    points = np.random.default_rng(0).normal(50, 3, (count, 2))
    drawing = charts.draw_scatter_plot(
        make_scatter_data(*points.T), points[:, [0, 0]], titles=TITLES, is_reversed=(False, True), **STYLE
    )
    [axes] = render_figure(drawing, "Title").axes
    [collection] = axes.collections
    np.testing.assert_allclose(collection.get_offsets(), points)
    assert (axes.get_xlabel(), axes.get_ylabel()) == TITLES
    assert axes.yaxis_inverted()
    assert [float(label.get_text()) for label in axes.get_xticklabels()] == list(axes.get_xticks())


def test_dense_markers_are_rasterised_at_their_positions():
    drawing = charts.draw_reconstruction_plot(
        np.tile([0, 1], 400), np.tile([1, 0], 400), titles=TITLES, palette=STYLE["palette"]
    )
    [element] = ElementTree.fromstring(render_svg(drawing)).iter(f"{SVG}image")
    png = base64.b64decode(element.get("href").partition(",")[2])
    rows, columns = np.nonzero(np.asarray(Image.open(io.BytesIO(png)))[:, :, 3])
    is_left = columns < drawing.width
    centres = [(columns[mask].mean() / 2, rows[mask].mean() / 2) for mask in (is_left, ~is_left)]
    np.testing.assert_allclose(centres, drawing.shapes[-1].points[:2], atol=0.5)


@pytest.mark.filterwarnings("error")
def test_user_text_stays_editable_text():
    names = ["$5 to $9", r"$\frac{$", "<b>&amp;", "שלום", "a\x01b"]
    drawing = charts.draw_bar_chart(names, [1] * 5, ["1"] * 5, palette=STYLE["palette"])
    svg = render_image(drawing, "svg", "$x$")
    texts = {element.text for element in ElementTree.fromstring(svg).iter(f"{SVG}text")}
    assert texts == {*names[:4], "a b", "1", "$x$"}
    assert b'@font-face{font-family:"Inter"' in svg


@pytest.mark.parametrize("image_format", ["png", "svg"])
def test_images_are_deterministic_and_independent_of_rcparams(image_format):
    expected = render_image(EXAMPLES["biplot"], image_format)
    with matplotlib.rc_context({"savefig.bbox": "tight", "axes.grid": True, "svg.fonttype": "path"}):
        settings = dict(matplotlib.rcParams)
        assert render_image(EXAMPLES["biplot"], image_format) == expected
        assert dict(matplotlib.rcParams) == settings


def test_png_has_300_dpi():
    drawing = EXAMPLES["scree_plot"]
    image = Image.open(io.BytesIO(render_image(drawing, "png")))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.width == (drawing.width + 2 * MARGIN) * 300 // 96


def test_figure_displays_in_a_notebook_after_pickling():
    figure = pickle.loads(pickle.dumps(render_figure(EXAMPLES["small_time_series"], "Squat")))
    content, _ = DisplayFormatter().format(figure)
    assert content["image/png"].startswith(b"\x89PNG")


def test_pages_load_no_matplotlib_and_images_no_pyplot():
    script = """
import sys
from chart_examples import draw_examples
from reporter.figures.svg_backend import render_svg
drawings = list(draw_examples().values())
list(map(render_svg, drawings))
print("matplotlib" in sys.modules)
from reporter.figures.matplotlib_backend import render_image
render_image(drawings[0], "png")
print("matplotlib.pyplot" in sys.modules)
"""
    result = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parents[1], capture_output=True, text=True
    )
    assert result.stdout.split() == ["False", "False"], result.stderr


def test_missing_glyph_is_found_and_raises_no_warning(recwarn):
    # A Tangut component, for which systems install no font.
    text = "Jo \U00018aff"
    render_image(EXAMPLES["small_time_series"], "png", text)
    assert find_missing_characters([text, "Zoë\nŁukasz"]) == {text[-1]}
    assert list(recwarn) == []
