import numpy as np
import pandas as pd
import pytest
from factories import make_squad_frame

from reporter.stats.adequacy import check_factorability
from reporter.stats.auto_retention import compute_distinctness
from reporter.stats.correlation import correlate_sample
from reporter.stats.normal_scores import compute_normal_scores
from reporter.stats.retention import RetentionCriteria
from reporter.stats.sample import Sample


def make_values(*arguments, **options):
    return make_squad_frame(*arguments, **options).set_index("Name")


def create_criteria(values, **options):
    sample = Sample(values, **options)
    correlation = correlate_sample(sample)
    return RetentionCriteria(sample, correlation, check_factorability(sample, correlation))


def test_normal_scores_share_ties_and_keep_gaps():
    scores = compute_normal_scores(np.array([[5.0], [np.nan], [1], [900], [5]])).ravel()
    np.testing.assert_allclose(scores, [0, np.nan, -1.0491314, 1.0491314, 0], atol=1e-7)


@pytest.mark.parametrize("missing", [0, 0.15])
def test_auto_has_a_low_false_positive_rate_in_noise(missing):
    assert np.mean([create_criteria(make_values(25, 8, 0, seed, missing)).auto > 0 for seed in range(200)]) <= 0.05


def test_auto_finds_the_planted_count():
    is_correct = [
        create_criteria(make_values(45, 12, count, seed)).auto == count for count in (1, 2, 3, 4) for seed in range(25)
    ]
    assert np.mean(is_correct) >= 0.93


def test_skew_and_direction_change_no_decision():
    values = make_values(25, 9, 3)
    skewed = np.exp(values / 10) * np.resize([1, -1], 9)
    assert create_criteria(skewed).auto == create_criteria(values).auto == 3


def test_a_few_extreme_results_make_no_pattern():
    values = make_values(25, 8, 0)
    values.iloc[0, :3] = 500
    assert create_criteria(values).auto == 0


def test_distinctness_of_two_equal_blocks():
    eigenvectors = np.kron(np.eye(2), np.full((3, 1), 3**-0.5))
    expected = np.log(2.43) + 5 * 0.9 - 0.2 * np.log(0.1)
    assert compute_distinctness(np.array([2.43, 2.43]), eigenvectors, 0.1) == pytest.approx(expected)


def test_a_small_dimension_beside_a_dominant_one_is_kept_when_clear():
    values = pd.concat([make_values(300, 12, 1), make_values(300, 2, 1, seed=1).add_prefix("Other ")], axis=1)
    assert [test.is_retained for test in create_criteria(values).auto_tests] == [True, True, False]


@pytest.mark.parametrize("missing", [0, 0.1])
def test_removed_degrees_of_freedom_make_no_pattern(missing):
    def has_pattern(seed, removed_df):
        values = make_values(24, 8, 0, seed, missing)
        residuals = values - values.groupby(np.arange(24) % 12).transform("mean")
        return create_criteria(residuals, removed_df=removed_df).auto > 0

    assert sum(has_pattern(seed, 11) for seed in range(40)) <= 3
    assert sum(has_pattern(seed, 0) for seed in range(20)) >= 5


def test_polychoric_finds_no_dimension_in_item_difficulty():
    items = np.digitize(make_values(400, 8, 1), [58, 64]).astype(float)
    items[:, ::2] = np.digitize(make_values(400, 8, 1).iloc[:, ::2], [36, 42])
    assert [create_criteria(pd.DataFrame(items), estimator=name).auto for name in ("pearson", "polychoric")] == [2, 1]


def test_sparse_binary_noise_rarely_has_a_polychoric_pattern():
    squads = [(make_values(40, 6, 0, seed) > 56).astype(float) for seed in range(30)]
    assert sum(create_criteria(items, estimator="polychoric").auto > 0 for items in squads) <= 2
