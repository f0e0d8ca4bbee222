import numpy as np
import pandas as pd
import pytest
from factories import make_squad_frame

from reporter.stats.metric_selection import select_metrics
from reporter.stats.sample import Sample


def make_values(*arguments, **options):
    return make_squad_frame(*arguments, **options).set_index("Name")


def test_the_first_metrics_cover_every_planted_quality():
    def is_covered(seed):
        values = make_values(30, 9, 3, seed)
        return len(set(values.columns.get_indexer(select_metrics(Sample(values)).table.index[:3]) % 3)) == 3

    assert np.mean([is_covered(seed) for seed in range(20)]) >= 0.85


@pytest.mark.parametrize(("athlete_count", "metric_count", "missing"), [(12, 8, 0), (25, 10, 0.3), (15, 40, 0)])
def test_nothing_is_redundant_in_noise(athlete_count, metric_count, missing):
    for seed in range(5):
        selection = select_metrics(Sample(make_values(athlete_count, metric_count, 0, seed, missing)))
        assert (selection.recommended_count, selection.dropped) == (metric_count, ())


def test_in_noise_metrics_carry_only_themselves():
    curves = [select_metrics(Sample(make_values(30, 10, 0, seed))).table.explained_percent for seed in range(10)]
    np.testing.assert_allclose(np.mean(curves, axis=0), np.arange(10, 101, 10), atol=2)


def test_the_percentage_is_that_of_the_population():
    selection = select_metrics(Sample(make_values(3000, 9, 3, loading=0.9)))
    assert selection.table.explained_percent.iloc[[2, 8]].tolist() == pytest.approx(
        [100 * (1 + 2 * 0.9**4) / 3, 100], 0.01
    )


@pytest.mark.parametrize("missing", [0, 0.2])
def test_duplicates_and_uncovered_metrics_are_named(missing):
    values = make_values(100, 8, 2, missing=missing, loading=0.97).assign(
        Lone=np.random.default_rng(9).normal(size=100)
    )
    selection = select_metrics(Sample(values))
    assert (selection.recommended_count, selection.uncovered, len(selection.dropped)) == (3, ("Lone",), 6)
    for dropped in selection.dropped:
        assert (values.columns.get_loc(dropped.name) - values.columns.get_loc(dropped.duplicates[0])) % 2 == 0
        assert dropped.predicted_percent > 70


def test_a_metric_that_is_all_noise_comes_last():
    values = make_values(100, 4, 0)
    selection = select_metrics(Sample(values), pd.Series([0.05, 0.9, 0.9, 0.9], values.columns))
    assert (selection.noisy, selection.dropped, selection.table.index[-1]) == (("Test A",), (), "Test A")
    assert selection.explained_percent == pytest.approx(100 * 2.7 / 2.75, abs=1)


def test_noise_is_not_counted_as_something_to_predict():
    sample = Sample(make_values(1000, 6, 2))
    selection = select_metrics(sample, pd.Series(0.64, sample.values.columns))
    assert selection.recommended_count < select_metrics(sample).recommended_count


def test_exact_copies_and_wide_tables():
    values = make_values(20, 3, 0)
    selection = select_metrics(Sample(pd.concat([values.add_suffix(f" {index}") for index in range(70)], axis=1)))
    assert sorted(name[:6] for name in selection.kept) == list(values.columns)


def test_row_and_column_order_do_not_matter():
    values = make_values(30, 7, 2, missing=0.1)
    expected = select_metrics(Sample(values)).table
    pd.testing.assert_frame_equal(select_metrics(Sample(values.iloc[::-1, ::-1])).table, expected)


@pytest.mark.parametrize(("shape", "reason"), [((9, 5), "too_few_athletes"), ((30, 2), "too_few_metrics")])
def test_small_tables_are_skipped(shape, reason):
    assert select_metrics(Sample(make_values(*shape))).reason == reason
