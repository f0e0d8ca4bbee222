"""With missing values or polychoric correlations, the reported χ² statistics keep their null expectation."""

import numpy as np
import pytest
from factories import get_metric_names, make_squad_frame

import reporter


def analyse_simulated(case, seed, quality_count, factor_count):
    frame = make_squad_frame(150, 8, qualities=quality_count, seed=seed, missing=0.3 if case == "missing" else 0)
    if case == "polychoric":
        names = get_metric_names(frame)
        frame[names] = np.digitize((frame[names] - frame[names].mean()) / frame[names].std(), [0, 1]) + 1
    correlation = "polychoric" if case == "polychoric" else "pearson"
    return reporter.analyse(frame, {"factors": {"count": factor_count}, "analysis": {"correlation": correlation}})


@pytest.mark.parametrize("case", ["missing", "polychoric"])
def test_scaled_bartlett_statistic_of_noise_averages_its_degrees_of_freedom(case):
    table = sum(analyse_simulated(case, seed, 0, 1).tables["adequacy"] for seed in range(8))
    ratios = table.loc["bartlett_chi2"] / table.loc["bartlett_df"]
    assert ratios["scaled"] == pytest.approx(1, abs=0.25)
    assert ratios["value"] > 1.5


@pytest.mark.parametrize("case", ["missing", "polychoric"])
def test_scaled_statistic_of_a_true_model_averages_its_degrees_of_freedom(case):
    table = sum(analyse_simulated(case, seed, 2, 2).tables["factor_fit"] for seed in range(8))
    ratios = table.loc["chi2"] / table.loc["df"]
    assert ratios["scaled"] == pytest.approx(1, abs=0.35)
    assert ratios["value"] > 1.5
    assert analyse_simulated(case, 0, 2, 1).tables["factor_fit"].loc["p", "scaled"] < 0.001


def test_complete_pearson_statistics_are_not_scaled():
    tables = analyse_simulated("complete", 0, 2, 2).tables
    assert list(tables["factor_fit"]) == list(tables["adequacy"]) == ["value"]
