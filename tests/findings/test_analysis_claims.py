"""Each kind of claim in the analysis is computed again from the raw data, with NumPy and pandas alone."""

import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_directed_spec, make_squad_frame
from hypothesis import given, settings
from hypothesis import strategies as st

import reporter
from reporter.findings import associations
from reporter.findings.components import assess_stability, describe_components, select_largest
from reporter.findings.factors import assess_dimension, assess_fit, describe_structure, grade_adequacy
from reporter.findings.reliability import list_quality_consistencies
from reporter.findings.retention import assess_agreement

seeds = st.integers(0, 10_000)


def get_session(frame, spec=None):
    """With a `valid` range, no extreme draw is set aside as suspect."""
    spec = spec or make_directed_spec(frame)
    metrics = {name: entry | {"valid": [-1000, 1000]} for name, entry in spec["metrics"].items()}
    return reporter.analyse(frame, spec | {"metrics": metrics})._documents.session


def get_descriptions(frame, spec=None):
    session = get_session(frame, spec)
    return describe_components(session, session.multivariate.components)


def get_directed_results(frame):
    values = frame.set_index("Name")[get_metric_names(frame)]
    return values * np.resize([1, -1], values.shape[1])


def compute_scores(values):
    z_scores = (values - values.mean()) / values.std(ddof=0)
    left, singular_values, right = np.linalg.svd(z_scores, full_matrices=False)
    scores = left * singular_values * np.sign(right.sum(axis=1))
    return pd.DataFrame(scores, values.index, [f"PC{number}" for number in range(1, values.shape[1] + 1)])


def get_names(metrics):
    return [metric.name for metric in metrics]


def make_block_frame(block_sizes, seed, athlete_count=30, general_loading=0.0):
    """Return a squad whose metrics form one quality for each of `block_sizes`, beside a general factor."""
    rng = np.random.default_rng(seed)
    blocks = np.repeat(range(len(block_sizes)), block_sizes)
    values = 0.8 * rng.normal(size=(athlete_count, len(block_sizes)))[:, blocks]
    values += 0.6 * rng.normal(size=values.shape) + general_loading * rng.normal(size=(athlete_count, 1))
    frame = make_squad_frame(athlete_count, len(blocks))
    frame[get_metric_names(frame)] = 50 + 5 * values * np.resize([1, -1], len(blocks))
    return frame


@given(seeds, st.integers(1, 3))
@settings(max_examples=8)
def test_descriptions_agree_with_an_independent_pca(seed, quality_count):
    frame = make_squad_frame(40, 9, quality_count, seed)
    values = get_directed_results(frame)
    scores, descriptions = compute_scores(values), get_descriptions(frame)
    assert descriptions
    for description in descriptions:
        column = scores[description.key]
        loadings = values.corrwith(column)
        positive, negative = get_names(description.positive.metrics), get_names(description.negative.metrics)
        assert description.percent == pytest.approx(100 * column.var() / scores.var().sum())
        assert (loadings[positive] > 0.25).all()
        assert (loadings[negative] < -0.25).all()
        assert loadings.abs().idxmax() in positive + negative
        assert list(description.top_ids) == list(column.nlargest(3).index)
        assert list(description.bottom_ids) == list(column.nsmallest(3).index)
        assert not description.is_general or (loadings > 0.4).mean() > 0.5


@given(seeds, st.integers(1, 3))
@settings(max_examples=8)
def test_pairs_and_cos2_agree_with_the_data(seed, quality_count):
    frame = make_squad_frame(40, 9, quality_count, seed)
    values, session = get_directed_results(frame), get_session(frame)
    components, pairs = session.multivariate.components, associations.find_strong_pairs(session)
    assert abs(pairs[0].r) == pytest.approx(np.abs(np.triu(values.corr(), 1)).max())
    for pair in pairs:
        assert values[pair.first.name].corr(values[pair.second.name]) == pytest.approx(pair.r)
    cos2 = sum(values.corrwith(compute_scores(values)[key]) ** 2 for key in components.names[:2])
    assert associations.find_poorly_represented(components).to_dict() == pytest.approx(cos2[cos2 < 0.3].to_dict())


@given(seeds)
@settings(max_examples=8)
def test_quadrants_and_opposites_agree_with_the_scores(seed):
    frame = make_squad_frame(40, 9, 2, seed)
    scores = compute_scores(get_directed_results(frame))
    components = get_session(frame, make_directed_spec(frame, pca={"components": 2})).multivariate.components
    for quadrant in associations.describe_quadrants(components):
        is_inside = (scores.PC1.gt(0) == quadrant.is_right) & (scores.PC2.gt(0) == quadrant.is_top)
        assert is_inside.sum() == quadrant.athlete_count
        assert is_inside[list(quadrant.example_ids)].all()
    if pair := associations.find_opposite_pair(components):
        assert scores.PC2[pair.top_id] > 0 > scores.PC2[pair.bottom_id]
        assert abs(scores.PC1[pair.top_id] - scores.PC1[pair.bottom_id]) < scores.PC1.std() / 4


@pytest.mark.parametrize("seed", range(10))
def test_two_qualities_are_general_only_if_they_correlate_significantly(seed):
    frame = make_block_frame((6, 4), seed)
    values = get_directed_results(frame)
    r = values.iloc[:, :6].sum(axis=1).corr(values.iloc[:, 6:].sum(axis=1))
    critical_r = 0.306  # One-sided, at 0.05, for 30 athletes.
    assert get_descriptions(frame)[0].is_general == (r > critical_r)


@pytest.mark.parametrize("seed", range(5))
def test_one_quality_beside_unrelated_metrics_is_not_general(seed):
    assert not get_descriptions(make_block_frame((6, 1, 1, 1, 1), seed))[0].is_general


def test_general_factor_is_called_general():
    frames = [make_block_frame((6, 4), seed, general_loading=1.0) for seed in range(5)]
    assert all(get_descriptions(frame)[0].is_general for frame in frames)


def test_general_component_needs_every_quality_of_the_spec():
    frame = make_block_frame((9, 1), seed=0, athlete_count=200)
    spec = make_directed_spec(frame)
    assert get_descriptions(frame, spec)[0].is_general
    for name, metric in spec["metrics"].items():
        metric["quality"] = "Endurance" if name == "Test J" else "Speed"
    description = get_descriptions(frame, spec)[0]
    assert not description.is_general
    assert description.positive.qualities == ("Speed",)


def test_stability_follows_the_gaps_between_eigenvalues():
    frame = make_block_frame((8, 3), seed=0, athlete_count=150)
    # Shuffled copies of the second block form a third with the same eigenvalue.
    frame[["Test L", "Test M", "Test N"]] = (
        frame[["Test I", "Test J", "Test K"]].sample(frac=1, random_state=1).to_numpy()
    )
    frame[["Test L", "Test M", "Test N"]] = 100 - frame[["Test L", "Test M", "Test N"]]
    session = get_session(frame, make_directed_spec(frame, pca={"components": 4}))
    components = session.multivariate.components
    stabilities = [assess_stability(components, each) for each in describe_components(session, components)]
    assert [stability.confidence for stability in stabilities] == ["firm", "tentative", "tentative", "chance"]
    assert [stability.swap_key for stability in stabilities] == [None, "PC3", "PC2", None]


@given(seeds)
@settings(max_examples=8)
def test_category_effect_is_the_share_between_its_levels(seed):
    frame = make_squad_frame(40, seed=seed).assign(Sex=["F", "M"] * 20)
    frame.loc[frame.Sex == "M", get_metric_names(frame)] += 70 * np.resize([1, -1], 6)
    session = get_session(frame)
    effect = associations.find_category_effects(session, session.multivariate.components)[0]
    assert (effect.category.name, effect.key, effect.high_levels, effect.low_levels) == ("Sex", "PC1", ("M",), ("F",))
    scores = compute_scores(get_directed_results(frame)).PC1
    level_means = scores.groupby(frame.set_index("Name").Sex).transform("mean")
    assert effect.eta2 == pytest.approx(level_means.var() / scores.var())


def test_adjusted_column_is_reported_as_removed_and_not_as_a_category():
    frame = make_squad_frame(40).assign(Sex=["F", "M"] * 20)
    frame.loc[frame.Sex == "M", ["Test A", "Test B"]] += 30
    session = get_session(frame, make_directed_spec(frame, data={"group": "Sex"}, analysis={"adjust": ["Sex"]}))
    values = frame[get_metric_names(frame)]
    expected = values.groupby(frame.Sex).transform("mean").var() / values.var()
    assert associations.find_removed_shares(session).to_dict() == pytest.approx(expected.to_dict())
    assert associations.list_reported_categories(session, session.multivariate.components, []) == []


def test_sparse_metrics_do_not_hide_the_strong_pairs():
    sparse_columns = {f"Test {letter}": [1, 2, 3] + [np.nan] * 27 for letter in "WXYZ"}
    frame = make_squad_frame(qualities=1, loading=0.88).assign(**sparse_columns)
    pairs = associations.find_strong_pairs(get_session(frame))
    assert len(pairs) == 4
    assert not {metric.name for pair in pairs for metric in (pair.first, pair.second)} & set(sparse_columns)


def test_factors_are_named_after_the_planted_qualities():
    session = get_session(make_block_frame((5, 3, 1), seed=0, athlete_count=300))
    factors = session.multivariate.factors
    structure = describe_structure(session, factors.result.rotated, {"Speed": "Test B"}, [])
    first, second = structure.dimensions
    assert (first.name, sorted(get_names(first.positive.metrics))) == ("Speed", [f"Test {x}" for x in "ABCDE"])
    assert (second.name, sorted(get_names(second.positive.metrics))) == (None, [f"Test {x}" for x in "FGH"])
    assert get_names(structure.unassigned_metrics) == get_names(structure.metrics[-1:]) == ["Test I"]
    assert assess_dimension(first, factors.intervals, 300) == "firm"
    assert assess_dimension(first, factors.intervals, 14) == "tentative"
    assert assess_fit(session, factors).grade == "close"


def test_too_few_factors_fit_poorly_in_the_quality_that_they_miss():
    frame = make_block_frame((5, 3), seed=0, athlete_count=300)
    session = get_session(frame, make_directed_spec(frame, factors={"count": 1}))
    fit = assess_fit(session, session.multivariate.factors)
    assert (fit.grade, fit.is_inconclusive) == ("poor", False)
    assert {fit.large_residual.first.name, fit.large_residual.second.name} < {"Test F", "Test G", "Test H"}


def test_clear_structure_is_no_close_call():
    retention = get_session(make_block_frame((4, 4), seed=0, athlete_count=300)).multivariate.retention
    agreement = assess_agreement(retention)
    assert agreement.min_count <= retention.auto == 2 <= agreement.max_count
    assert agreement.alternative_counts == ()


def test_quality_of_unrelated_metrics_has_low_consistency():
    frame = make_block_frame((4, 1, 1, 1), seed=0, athlete_count=200)
    spec = make_directed_spec(frame)
    for name, metric in spec["metrics"].items():
        metric["quality"] = "Speed" if name <= "Test D" else "Other"
    grades = {each.quality.name: each.grade for each in list_quality_consistencies(get_session(frame, spec))}
    assert grades == {"Speed": "good", "Other": "low"}


@pytest.mark.parametrize(("kmo", "expected"), [(0.8, "good"), (0.79, "fair"), (0.5, "marginal"), (0.49, "poor")])
def test_adequacy_grades(kmo, expected):
    assert grade_adequacy(kmo) == expected


def test_ties_among_the_largest_are_broken_by_label():
    values = pd.Series({"c": 2.0, "b": 1.0, "d": 1.0 + 1e-12, "a": 1.0})
    assert list(select_largest(values, 3).index) == list(select_largest(values[::-1], 3).index) == ["c", "a", "b"]
