import pickle

import nbformat
import numpy as np
import pytest
from factories import make_squad_frame
from helpers import EXAMPLES, get_example_paths
from matplotlib.figure import Figure
from nbclient import NotebookClient

import reporter
from reporter.figures.canvas import Canvas


@pytest.fixture
def analysis():
    return reporter.analyse(*get_example_paths("decathlon"))


def test_example_notebook_shows_the_summary_a_table_and_figures():
    notebook = nbformat.read(EXAMPLES / "decathlon" / "notebook.ipynb", as_version=4)
    NotebookClient(notebook, resources={"metadata": {"path": EXAMPLES / "decathlon"}}).execute()
    outputs = [cell.outputs[-1].data for cell in notebook.cells if cell.cell_type == "code"]
    assert "pca_variance" in outputs[0]["text/html"]
    assert "<table" in outputs[1]["text/html"]
    assert ["image/png" in output for output in outputs[2:]] == [True] * 3


def test_listing_and_display_draw_no_figure_and_build_no_table(analysis, monkeypatch):
    monkeypatch.setattr(Canvas, "to_drawing", lambda *_: pytest.fail("A figure was drawn."))
    summary = analysis._repr_html_()
    assert {"scree", "correlation_circle", "athlete_map", "biplot"} <= set(analysis.figures)
    for mapping in (analysis.tables, analysis.figures):
        assert mapping._ipython_key_completions_() == list(mapping)
        assert all(name in mapping and name in summary and name in repr(mapping) for name in mapping)
    assert not analysis.tables._cache


def test_athlete_map_is_cached_and_in_the_coordinates_of_the_tables(analysis):
    figure = analysis.figures["athlete_map"]
    assert isinstance(figure, Figure)
    assert analysis.figures["athlete_map"] is figure
    offsets = np.vstack([collection.get_offsets() for collection in figure.axes[0].collections])
    for point in analysis.tables["pca_athlete_coord"][["PC1", "PC2"]].to_numpy():
        assert np.abs(offsets - point).sum(axis=1).min() < 1e-9


def test_unknown_figure_suggests_a_name(analysis):
    with pytest.raises(KeyError, match='"biplot"'):
        analysis.figures["biplt"]


def test_analysis_can_be_pickled_after_use(analysis):
    expected = analysis.tables["leads"], analysis.notes, analysis.figures["scree"].get_suptitle()
    copy = pickle.loads(pickle.dumps(analysis))
    assert copy.tables["leads"].equals(expected[0])
    assert (copy.notes, copy.figures["scree"].get_suptitle()) == expected[1:]


def test_notes_need_no_logo_or_templates(tmp_path):
    (tmp_path / "report.html").write_text("{% broken")
    (tmp_path / "logo.png").write_text("not an image")
    frame = make_squad_frame(missing=0.1)
    spec = {"report": {"logo": str(tmp_path / "logo.png"), "templates": str(tmp_path)}}
    assert reporter.analyse(frame, spec).notes == reporter.analyse(frame).notes != []


@pytest.mark.parametrize("metric_count", [1, 6])
def test_summary_escapes_user_text(metric_count):
    summary = reporter.analyse(make_squad_frame(metrics=metric_count), {"title": "<script>"})._repr_html_()
    assert "<script>" not in summary
    assert "&lt;script&gt;" in summary
