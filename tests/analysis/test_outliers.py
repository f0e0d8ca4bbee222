import numpy as np
import pytest
from factories import make_squad_frame

import reporter


@pytest.mark.parametrize("factor", [10, 0.1])
def test_extreme_result_in_the_valid_range_is_an_outlier_and_is_kept(factor):
    frame = make_squad_frame(40, 8)
    frame.loc[7, "Test C"] *= factor
    analysis = reporter.analyse(frame, {"metrics": {"Test *": {"valid": [0, 1000]}}})
    assert analysis.tables["unusual_athletes"].metric.head(1).to_dict() == {frame.Name[7]: "Test C"}
    assert len(analysis.tables["pca_athlete_coord"]) == 40


def test_univariately_ordinary_result_can_be_a_residual_outlier():
    frame = make_squad_frame(60, 6, 1, loading=0.97)
    best = frame["Test A"].idxmax()
    frame.loc[best, "Test B"] = frame["Test B"].quantile(0.1)
    assert reporter.analyse(frame).tables["unusual_athletes"].loc[frame.Name[best]].tolist() == ["off", "Test B"]


def test_outlier_false_positive_rate_is_low():
    spec = {"pca": {"components": 2}}
    assert (
        np.mean(
            [
                len(reporter.analyse(make_squad_frame(seed=seed), spec).tables["unusual_athletes"]) > 0
                for seed in range(100)
            ]
        )
        < 0.15
    )
