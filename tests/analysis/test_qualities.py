import numpy as np
import pytest
from factories import make_squad_frame
from helpers import get_example_paths

import reporter


def list_members(analysis):
    return [{metric.name for metric in quality.metrics} for quality in analysis._session.qualities]


def test_two_planted_qualities_are_recovered():
    expected = [{f"Test {letter}" for letter in letters} for letters in ("ACEG", "BDFH")]
    frames = [make_squad_frame(25, 8, 2, seed) for seed in range(40)]
    assert np.mean([list_members(reporter.analyse(frame)) == expected for frame in frames]) >= 0.85


def test_large_quality_does_not_absorb_a_small_one():
    frame = make_squad_frame(40, 12, 2).drop(columns=["Test J", "Test L"])
    qualities = reporter.analyse(frame).tables["qualities"]["quality"]
    assert sorted(qualities.value_counts()) == [4, 6]


def test_dozen_athletes_with_nine_metrics_get_qualities():
    frames = [make_squad_frame(12, 9, 2, seed, loading=0.9) for seed in range(10)]
    assert sum(len(list_members(reporter.analyse(frame))) == 2 for frame in frames) >= 8


def test_noise_gives_an_empty_quality_column():
    table = reporter.analyse(make_squad_frame(qualities=0, seed=1)).tables["qualities"]
    assert table.shape == (6, 1)
    assert table["quality"].isna().all()


def test_decathlon_has_runners_and_throwers_under_their_names():
    qualities = reporter.analyse(*get_example_paths("decathlon")).tables["qualities"]["quality"]
    assert qualities[["100m", "400m", "110m.hurdle", "Long.jump"]].nunique(dropna=False) == 1
    assert qualities[["Shot.put", "Discus"]].nunique(dropna=False) == 1
    assert qualities["100m"] != qualities["Discus"]
    assert not {"F1", "F2"} & set(qualities)
    assert qualities.isna()["Points"]


def test_negative_loadings_form_a_quality_of_their_own():
    frame = make_squad_frame(60, 6, 1)
    frame[["Test E", "Test F"]] = 100 - frame[["Test E", "Test F"]]
    assert list_members(reporter.analyse(frame)) == [{"Test A", "Test B", "Test C", "Test D"}, {"Test E", "Test F"}]


def test_labels_and_order_are_the_same_in_another_sample():
    sessions = [reporter.analyse(make_squad_frame(80, 8, 2, seed))._session for seed in range(6)]
    labels = {
        tuple(metric.name for quality in session.qualities for metric in quality.label_metrics) for session in sessions
    }
    assert labels == {("Test A", "Test C", "Test B", "Test D")}


def test_declared_qualities_are_listed_with_their_reliability():
    frame = make_squad_frame(50, 5, 1)
    metrics = {name: {"better": "higher", "quality": "Speed"} for name in ("Test A", "Test B", "Test C")}
    tables = reporter.analyse(frame, {"metrics": metrics | {"Test D": {"quality": "Speed"}, "Test E": {}}}).tables
    assert tables["qualities"]["quality"].tolist() == ["Speed"] * 4 + [None]
    mean_correlation = (frame[list(metrics)].corr().sum(axis=None) - 3) / 6
    expected = 3 * mean_correlation / (1 + 2 * mean_correlation)
    assert tables["quality_reliability"].loc["Speed", "alpha"] == pytest.approx(expected)


def test_metric_selection_allows_for_a_stated_typical_error():
    frame = make_squad_frame(80, 6, 2)
    first_name = reporter.analyse(frame).tables["metric_selection"].index[0]
    metrics = {"Test *": {"typical_error": 2}, first_name: {"typical_error": "19%"}}
    session = reporter.analyse(frame, {"metrics": metrics})._session
    assert session.metric_selection.is_noise_known
    assert first_name not in session.metric_selection.kept
