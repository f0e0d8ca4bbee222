import json
import pickle

import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_squad_frame
from helpers import extract_text

import reporter

TRAINING_COUNT = 50


def make_frame(seed=0):
    frame = make_squad_frame(70, 8, 2, seed).assign(Team=["A", "B"] * 35, Age=np.arange(70) % 9 + 17)
    frame.loc[frame.Team == "B", get_metric_names(frame)] += 20
    frame.loc[[3, 50, 61], "Test C"] = np.nan
    return frame


def make_spec(**sections):
    metrics = {"Test *": {"better": "higher", "unit": "cm"}, "Test B": {"better": "lower", "transform": "log"}}
    return {"data": {"group": "Team"}, "metrics": metrics, "analysis": {"adjust": ["Team", "Age"]}, **sections}


@pytest.fixture(scope="module")
def original():
    frame = make_frame()
    supplementary = {"athletes": list(frame.Name[TRAINING_COUNT:])}
    return reporter.analyse(frame, make_spec(supplementary=supplementary, factors={"names": {"Spring": "Test A"}}))


@pytest.fixture
def model_path(original, tmp_path):
    (path := tmp_path / "model.json").write_text(original._session.serialise_model(), "utf-8")
    return path


def score(frame, model_path, **sections):
    return reporter.analyse(frame, make_spec(analysis={"model": model_path}, **sections))


@pytest.mark.parametrize("athlete_count", [1, 2, 20])
def test_scores_equal_those_of_supplementary_athletes(original, model_path, athlete_count):
    frame = make_frame()[TRAINING_COUNT : TRAINING_COUNT + athlete_count]
    tables = dict(score(frame, model_path).tables)
    np.testing.assert_allclose(tables["pca_athlete_coord"], original.tables["pca_sup_athlete_coord"].loc[frame.Name])
    np.testing.assert_allclose(tables["factor_scores"], original.tables["factor_scores"].loc[frame.Name])
    for name in ("pca_variance", "pca_metric_cor", "factor_loadings", "qualities"):
        expected = original.tables[name]
        pd.testing.assert_frame_equal(
            tables[name], expected, check_like=True, check_index_type=False, check_names=False
        )
    assert "Spring" in set(tables["qualities"]["quality"])
    assert not {"retention", "adequacy", "pca_metric_cor_lower"} & set(tables)


def test_model_holds_no_athlete_and_does_not_grow_with_the_squad(model_path):
    text = model_path.read_text("utf-8")
    assert "Zed" not in text
    assert json.loads(text)["format"] == 1
    small, large = (reporter.analyse(make_squad_frame(count))._session.serialise_model() for count in (60, 3000))
    assert len(small.splitlines()) == len(large.splitlines())


def test_model_omits_a_group_so_small_that_its_effects_are_an_athletes_results(tmp_path):
    frame = make_frame()
    frame.loc[:4, "Team"] = ["Single", "Pair", "Pair", "B", "B"]
    (path := tmp_path / "model.json").write_text(reporter.analyse(frame, make_spec())._session.serialise_model())
    assert list(json.loads(path.read_text())["adjustment"]["level_effects"]["Team"]) == ["A", "B"]
    with pytest.raises(reporter.InputError, match=r'no group "Single".*under 3 athletes is never saved'):
        score(frame, path).tables["pca_athlete_coord"]


def test_loaded_model_is_passed_on_unchanged_and_can_be_pickled(model_path):
    session = pickle.loads(pickle.dumps(score(make_frame(), model_path)._session))
    assert session.serialise_model() == model_path.read_text("utf-8")


@pytest.mark.parametrize(
    ("metrics", "message"),
    [
        ({"Test A": {}, "Test B": {"better": "lower"}}, '"Test C", but it is not a metric of this data'),
        ({"Test *": {"unit": "in"}, "Test B": {"better": "lower"}}, 'unit is "cm" there and "in" here'),
        ({"Test *": {}}, '"Test B", but it has better = "lower" there'),
        ({"Test *": {}, "Test B": {"better": "lower", "show": []}}, '"Test B", but it is hidden'),
    ],
)
def test_incompatible_metric_is_an_error(model_path, metrics, message):
    with pytest.raises(reporter.InputError, match=message):
        score(make_frame(), model_path, metrics=metrics)


def test_unknown_group_and_missing_column_are_errors(model_path):
    frame = make_frame()
    with pytest.raises(reporter.InputError, match='adjusts for the column "Age", which this data does not have'):
        score(frame.drop(columns="Age"), model_path)
    frame.loc[0, "Team"] = "C"
    with pytest.raises(reporter.InputError, match='no group "C" in "Team", so "Zedason" cannot be scored'):
        score(frame, model_path)


@pytest.mark.parametrize(
    ("corrupt", "code"),
    [
        (lambda model: "{", "invalid_model"),
        (lambda model: "[]", "invalid_model"),
        (lambda model: json.dumps(model | {"format": 2}), "unsupported_model_format"),
        (lambda model: json.dumps(model | {"metrics": model["metrics"][1:]}), "invalid_model"),
        (lambda model: json.dumps(model | {"pca": model["pca"] | {"component_count": 99}}), "invalid_model"),
        (lambda model: json.dumps(model | {"pca": model["pca"] | {"scales": [0] * 8}}), "invalid_model"),
        (lambda model: json.dumps(model | {"pca": model["pca"] | {"centres": [1e300] * 8}}), "invalid_model"),
    ],
)
def test_damaged_model_is_an_error(model_path, corrupt, code):
    model_path.write_text(corrupt(json.loads(model_path.read_text("utf-8"))), "utf-8")
    with pytest.raises(reporter.InputError) as error:
        score(make_frame(), model_path)
    assert [issue.code for issue in error.value.issues] == [code]


def test_absent_model_file_is_an_error(tmp_path):
    with pytest.raises(reporter.InputError, match=r"absent\.json"):
        score(make_frame(), tmp_path / "absent.json")


def test_fit_is_poor_for_another_structure_or_scale_only(model_path):
    frame = make_frame()[TRAINING_COUNT:]
    assert not score(frame, model_path)._session.model_fit.is_poor
    rescaled = score(frame.assign(**{"Test D": frame["Test D"] * 2.54}), model_path)._session.model_fit
    assert [metric.name for metric in rescaled.shifted_metrics] == ["Test D"]
    rng = np.random.default_rng(0)
    shuffled = frame.assign(**frame.groupby("Team")[get_metric_names(frame)].transform(rng.permutation))
    fit = score(shuffled, model_path)._session.model_fit
    assert fit.is_poor
    assert not fit.shifted_metrics


def test_build_scores_one_athlete_on_the_model_of_an_earlier_build(tmp_path):
    frame = make_frame()
    reporter.build(frame[:TRAINING_COUNT], make_spec(), tmp_path / "first", formats="csv")
    spec = make_spec(analysis={"model": tmp_path / "first" / "model.json"})
    built = reporter.build(frame[-1:], spec, tmp_path / "second", formats="html,csv")
    assert "model.json" in extract_text(built.folder / "report.html")
    assert len(pd.read_csv(built.folder / "tables" / "pca_athlete_coord.csv")) == 1
