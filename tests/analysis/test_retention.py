import pytest
from factories import make_squad_frame
from helpers import get_example_paths

import reporter


def get_auto_count(frame):
    return reporter.analyse(frame)._session.multivariate.retention.auto


def test_auto_finds_the_planted_count_in_wide_tables():
    assert [get_auto_count(make_squad_frame(60, 400, count, seed=2)) for count in (0, 3)] == [0, 3]


def test_rules_disagree_on_the_decathlon():
    advice = reporter.analyse(*get_example_paths("decathlon")).tables["retention_advice"]["count"]
    assert (advice.min(), advice.max()) == (1, 5)
    expected = {"kaiser": 4, "variance": 5, "parallel": 1, "parallel_factors": 3, "map": 2, "auto": 3}
    assert advice[list(expected)].to_dict() == expected


@pytest.mark.parametrize(
    ("rule", "count"), [("kaiser", 4), ("60%", 3), ("100%", 10), ("parallel", 1), ("map", 2), (7, 7)]
)
def test_spec_selects_the_rule(rule, count):
    data, _ = get_example_paths("decathlon")
    options = {"supplementary": {"metrics": ["Points"]}, "pca": {"components": rule}}
    assert reporter.analyse(data, options).tables["pca_metric_cor"].shape[1] == count


def test_auto_count_is_limited_by_the_athlete_count():
    assert get_auto_count(make_squad_frame(12, 120, 10, loading=0.99)) <= 3
