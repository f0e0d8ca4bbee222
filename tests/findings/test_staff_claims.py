"""Each kind of claim on page one and in a lead is computed again from the raw data, with pandas alone."""

import re
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_directed_spec, make_history_frame, make_squad_frame
from hypothesis import given
from hypothesis import strategies as st

import reporter
from reporter.documents.phrases import get_athlete_findings
from reporter.documents.report import alerts, groups, opening, qualities
from reporter.findings import highlights
from reporter.findings.lead import summarise_athlete
from reporter.findings.squad import classify_association

seeds = st.integers(0, 10_000)


def get_directed_results(frame):
    """Return each athlete's latest results, negated where `make_directed_spec` says that lower is better."""
    values = frame.groupby("Name", sort=False)[get_metric_names(frame)].last()
    return values * np.resize([1, -1], values.shape[1])


def add_quality(spec):
    """Give every metric without a quality the same one, which saves the search for qualities in the data."""
    return spec | {"metrics": {name: {"quality": "All"} | metric for name, metric in spec["metrics"].items()}}


def get_context(frame, spec=None, audience="report"):
    return reporter.analyse(frame, add_quality(spec or make_directed_spec(frame)))._documents.get_context(audience)


def iter_leads(context):
    findings = get_athlete_findings(context)
    for index, athlete in enumerate(context.squad.results.index):
        yield athlete, summarise_athlete(findings, index, findings.get_results(index), findings.get_changes(index))


def test_leads_agree_with_the_ranks():
    kind_counts = Counter()
    for seed in range(60):
        rng = np.random.default_rng(seed)
        athlete_count, metric_count = rng.integers(3, 26), rng.integers(1, 8)
        frame = make_squad_frame(athlete_count, metric_count, 1, seed, missing=0.1 * (athlete_count > 5))
        # Where lower is better, mirrored values make the metrics agree, so that some athletes lead in all of them.
        frame[get_metric_names(frame)[1::2]] = 100 - frame[get_metric_names(frame)[1::2]]
        frame = frame.round(rng.choice([2, -1]))
        values = get_directed_results(frame)
        ranks, sizes = values.rank(method="min", ascending=False), values.count()
        percentiles = 100 * (sizes - values.rank(ascending=False) + 0.5) / sizes
        for athlete, lead in iter_leads(get_context(frame, audience="profile")):
            kind_counts[lead.kind] += 1
            own = values.loc[athlete]
            for result in lead.best:
                name = result.metric.name
                assert result.rank[:3] == (ranks.at[athlete, name], (values[name] == own[name]).sum() - 1, sizes[name])
                assert lead.kind == "only_result" or own[name] > values[name].min()
                if lead.kind in ("strengths", "all_top"):
                    assert own[name] > values[name].mean()
                    assert percentiles.at[athlete, name] >= 75
                else:
                    assert percentiles.at[athlete, name] == percentiles.loc[athlete].max()
            assert lead.kind != "all_top" or percentiles.loc[athlete].min() >= 75
            assert lead.kind != "even" or percentiles.loc[athlete].dropna().between(25, 75).all()
            if lead.weakest:
                name = lead.weakest.metric.name
                assert own[name] < values[name].median()
                assert percentiles.at[athlete, name] == percentiles.loc[athlete].min()
                assert lead.weakest.median == pytest.approx(frame[name].median())
    assert all(kind_counts[kind] for kind in ("all_top", "strengths", "even", "best_placed", "only_result")), (
        kind_counts
    )


def test_leads_suit_the_best_the_last_and_the_average():
    columns = {f"Test {letter}": np.arange(9.0) + 10 * number for number, letter in enumerate("ABC", 1)}
    frame = pd.DataFrame({"Name": list("abcdefghi")} | columns)
    leads = reporter.analyse(frame, {"metrics": {"Test *": {"better": "higher"}}}).tables["leads"].lead
    assert (
        leads["i"] == "In the top quarter of the group in every test, led by Test A (1st of 9) and Test B (1st of 9)."
    )
    assert leads["e"] == "In the middle half of the group in every test, and best placed in Test A (5th of 9)."
    assert leads["a"] == "The most room to gain is in Test C, where the group’s typical result is 34."
    assert all(len(re.findall(r"\.(?: |$)", lead)) in (1, 2) for lead in leads)


@given(seeds)
def test_metric_without_a_direction_gets_no_praise_or_blame(seed):
    frame = make_history_frame(seed=seed)
    frame.loc[len(frame) - 1, "Test B"] += 15
    metrics = {"Test A": {"better": "higher"}, "Test B": {}, "Test C": {"better": "lower"}}
    tables = reporter.analyse(frame, add_quality({"data": {"date": "Date"}, "metrics": metrics})).tables
    assert not tables["leads"].lead.str.contains("Test B").any()
    assert {"higher"} <= set(tables["change_verdicts"]["Test B"]) <= {"higher", "lower", "usual"}


@given(seeds)
def test_reported_changes_moved_the_way_they_say_and_come_before_a_compliment(seed):
    frame = make_history_frame(tests=4, seed=seed)
    frame.loc[60:63, get_metric_names(frame)] += np.random.default_rng(seed).choice([-12, 0, 12], (4, 4))
    frame.loc[64, "Test A"] -= 12
    earlier = frame[frame.Date < frame.Date.max()].groupby("Name", sort=False)[get_metric_names(frame)].median()
    gains = get_directed_results(frame) - earlier * [1, -1, 1, -1]
    analysis = reporter.analyse(frame, add_quality(make_directed_spec(frame)))
    context, table = analysis._documents.get_context("report"), analysis.tables["alerts"]
    reported = [(athlete, alert) for athlete, lead in iter_leads(context) for alert in lead.alerts]
    assert frame.Name[64] in dict(reported)
    for athlete, alert in reported:
        assert (gains.at[athlete, alert.metric.name] > 0) == (alert.verdict == "better")
        assert ((table.index == athlete) & (table.metric == alert.metric.name)).any()
        assert re.match(r"(Test \w (is|has)|Results have) ", analysis.tables["leads"].lead[athlete])
    attention = {context.squad.results.index[index] for index in alerts.find_adverse_alerts(context)}
    assert attention == set(table.index[table.verdict == "worse"])


@given(seeds)
def test_leaders_and_all_rounders(seed):
    frame = make_squad_frame(30, 6, 2, seed)
    spec = make_directed_spec(frame)
    for index, metric in enumerate(spec["metrics"].values()):
        metric["quality"] = "PQ"[index % 2]
    context, values = get_context(frame, spec), get_directed_results(frame)
    z_scores = (values - values.mean()) / values.std()
    scores = pd.DataFrame({"P": z_scores.iloc[:, ::2].mean(axis=1), "Q": z_scores.iloc[:, 1::2].mean(axis=1)})
    findings, ids, leaders = get_athlete_findings(context), context.squad.results.index, qualities.find_leaders(context)
    assert list(ids[leaders]) == list(scores.mean(axis=1).nlargest(3).index)
    assert highlights.are_all_rounders(findings, leaders) == (scores.loc[ids[leaders]] > 0).all(axis=None)
    quality_scores = highlights.get_quality_scores(findings)
    assert [quality.name for quality, _ in quality_scores] == ["P", "Q"]
    for quality, actual in quality_scores:
        extremes = highlights.find_extremes(actual, qualities.get_members(context))
        assert list(ids[extremes.highest]) == list(scores[quality.name].nlargest(3).index)
        assert list(ids[extremes.lowest]) == list(scores[quality.name].nsmallest(3).index)
    for (athlete, name), other in zip(qualities.find_specialists(context) or (), "QP", strict=False):
        assert scores.at[athlete.athlete_id, name] > 0 > scores.at[athlete.athlete_id, other]


@given(seeds, st.integers(35, 65))
def test_targets_met_and_leaders_of_groups(seed, target):
    frame = make_squad_frame(24, 4, seed=seed, missing=0.05).assign(Team=np.resize(["Red", "Blue"], 24))
    spec = make_directed_spec(frame, data={"group": "Team"})
    spec["metrics"]["Test A"]["target"] = spec["metrics"]["Test B"]["target"] = target
    context = get_context(frame, spec)
    summaries = [
        (each.metric.name, each.met_count, each.tested_count) for each in opening.find_target_summaries(context)
    ]
    assert summaries == [
        ("Test A", (frame["Test A"] >= target).sum(), frame["Test A"].count()),
        ("Test B", (frame["Test B"] <= target).sum(), frame["Test B"].count()),
    ]
    values, teams = get_directed_results(frame), frame.set_index("Name").Team
    z_scores = values.groupby(teams).transform(lambda column: (column - column.mean()) / column.std())
    completed = z_scores.mask(z_scores.isna(), z_scores.mean(axis=1).clip(upper=-1), axis=0)
    expected = completed.mean(axis=1)[z_scores.count(axis=1) >= 3].groupby(teams).idxmax().to_dict()
    leaders = highlights.find_group_leaders(get_athlete_findings(context), qualities.get_members(context))
    assert {group.labels[0]: context.squad.results.index[indices[0]] for group, indices in leaders} == expected


@given(seeds)
def test_group_differences_quote_the_medians(seed):
    frame = make_squad_frame(40, 4, seed=seed).assign(Team=np.resize(["Red", "Blue"], 40))
    frame.loc[frame.Team == "Red", "Test B"] += 40
    largest = groups.find_differences(get_context(frame, make_directed_spec(frame, data={"group": "Team"})))[0]
    assert (largest.metric.name, list(largest.medians.index)) == ("Test B", ["Red", "Blue"])
    assert largest.medians.to_dict() == pytest.approx(frame.groupby("Team")["Test B"].median().to_dict())


@pytest.mark.parametrize(
    ("better", "sign", "expected"),
    [
        (("higher", "lower"), -1, "pair_together"),
        (("higher", "lower"), 1, "pair_opposed"),
        ((None, "lower"), 1, "pair_high_together"),
        ((None, None), -1, "pair_high_low"),
    ],
)
def test_related_metrics_are_worded_by_their_directions(better, sign, expected):
    frame = make_squad_frame(40, 2, 1, loading=0.95)
    frame["Test B"] = 50 + sign * (frame["Test B"] - 50)
    spec = {"metrics": {name: {"better": value} for name, value in zip(get_metric_names(frame), better, strict=True)}}
    assert [message.name for message in qualities.describe_related_metrics(get_context(frame, spec))] == [expected]


@pytest.mark.parametrize(
    ("count", "slope", "expected"),
    [(200, 0, "separate"), (200, 1, "together"), (200, -1, "opposed"), (10, 1, "unclear")],
)
def test_association_of_two_qualities(count, slope, expected):
    x, noise = np.random.default_rng(0).normal(size=(2, count))
    assert classify_association(x, slope * x + noise) == expected


@pytest.mark.parametrize(("count", "expected"), [(20, "unclear"), (200, "separate")])
def test_weak_correlation_shows_separate_qualities_only_among_enough_athletes(count, expected):
    x, noise = np.resize([[1, 1], [1, -1], [-1, 1], [-1, -1]], (count, 2)).T
    assert classify_association(x, 0.25 * x + noise) == expected
