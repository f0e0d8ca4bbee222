import pickle

import numpy as np
import pandas as pd
import pytest
from factories import get_metric_names, make_directed_spec, make_history_frame, make_squad_frame
from hypothesis import given
from hypothesis import strategies as st

import reporter


def analyse_directed(frame, **sections):
    return reporter.analyse(frame, make_directed_spec(frame, **sections))


def has_protocol_note(analysis):
    return any(note.code == "squad_shift" for note in analysis._session.monitoring.notes)


@pytest.mark.parametrize("design", [(12, 6, 2), (25, 9, 8)])
def test_unchanged_squads_seldom_get_alerts(design):
    tables = [analyse_directed(make_history_frame(*design, seed)).tables for seed in range(15)]
    assert 0.01 < np.mean([(table["change_verdicts"] != "usual").mean(axis=None) for table in tables]) <= 0.1
    assert np.mean([table["alerts"].index.nunique() / design[0] for table in tables]) <= 0.1


@pytest.mark.parametrize("change", [[-6], [-6, -6, -6], [-1, -2, -3, -4, -5, -6]])
def test_planted_drops_are_found(change):
    found_count = 0
    for seed in range(10):
        frame = make_history_frame(25, 9, 8, seed)
        for index, name in enumerate(get_metric_names(frame)):
            frame.loc[frame.index[index::25][-len(change) :], name] += np.array(change) * (-1) ** index
        drops = set(analyse_directed(frame).tables["alerts"].query("verdict == 'worse'").metric.items())
        found_count += len(drops & set(zip(frame.Name, get_metric_names(frame), strict=False)))
    assert found_count >= 0.9 * 90


def test_an_error_proportional_to_the_level_is_recognised():
    frame = make_history_frame(40, 1, 8).assign(**{"Test A": np.tile([100, 180], 160)})
    frame["Test A"] *= 1 + np.random.default_rng(0).normal(0, 0.03, 320)
    error = analyse_directed(frame).tables["typical_errors"].loc["Test A"]
    assert error.relative and error.error == pytest.approx(0.03, rel=0.15)


@pytest.mark.parametrize("trials", ["mean", "best"])
def test_a_single_trial_has_a_wider_usual_range(trials):
    frame = pd.concat([make_history_frame(20, 1, 5, error=0)] * 4, ignore_index=True)
    frame["Test A"] += np.random.default_rng(0).normal(0, 2, len(frame))
    analysis = analyse_directed(frame.drop([180, 280, 380]), data={"date": "Date", "trials": trials})
    changes = analysis._session.monitoring.changes
    widths = (changes.usual_high - changes.usual_low)[:, 0]
    assert widths[analysis.tables["results"].index.get_loc(frame.Name[0])] > 1.35 * np.median(widths)


def test_real_changes_do_not_inflate_the_error():
    frame = make_history_frame(30, 2, 2)
    frame.loc[30:34, "Test A"] += 15
    tables = analyse_directed(frame).tables
    assert tables["typical_errors"].error["Test A"] == pytest.approx(1, abs=0.35)
    assert set(tables["alerts"].query("verdict == 'better' and metric == 'Test A'").index) == set(frame.Name[:5])


def test_too_few_repeats_give_a_change_without_a_verdict():
    tables = analyse_directed(make_history_frame(4, tests=2)).tables
    assert tables["changes"].notna().all(axis=None)
    assert tables["change_verdicts"].isna().all(axis=None)


@pytest.mark.parametrize(("scale", "offset", "month_count"), [(1, 8, 1), (2.54, 0, 1), (1, -15, 1), (1, -15, 3)])
def test_a_jump_of_the_whole_squad_singles_nobody_out(scale, offset, month_count):
    frame = make_history_frame(tests=3 + month_count)
    frame.loc[60:, "Test A"] = scale * frame["Test A"][60:] + offset
    analysis = analyse_directed(frame)
    assert [(shift.metric, shift.moved_count) for shift in analysis._session.monitoring.shifts] == [("Test A", 20)]
    assert any(
        "Test A (20 of 20" in note and "The protocol or equipment may have changed" in note for note in analysis.notes
    )
    assert "Test A" not in set(analysis.tables["alerts"].metric)
    assert not analysis._session.monitoring.squad_change["Test A"].is_headline


def test_a_drop_against_a_jump_of_the_squad_is_an_alert():
    frame = make_history_frame()
    frame.loc[60:, "Test A"] += [-20] + [8] * 18 + [np.nan]
    alerts = analyse_directed(frame).tables["alerts"].query("metric == 'Test A'")
    assert alerts.verdict.to_dict() == {frame.Name[0]: "worse"}


@pytest.mark.parametrize(("test_count", "monthly_gain"), [(8, 1), (6, 5), (2, 8)])
def test_a_squad_that_improves_together_is_reported_as_improving(test_count, monthly_gain):
    frame = make_history_frame(tests=test_count)
    frame["Test A"] += monthly_gain * (frame.index // 20)
    analysis = analyse_directed(frame)
    assert not has_protocol_note(analysis)
    assert analysis._session.monitoring.squad_change["Test A"].is_headline
    assert analysis.tables["squad_change"].verdict["Test A"] == "better"


@given(st.integers(0, 10_000), st.sampled_from([2.54, 1e-3, 1e6]))
def test_neither_the_unit_nor_the_row_order_changes_a_verdict(seed, factor):
    frame = make_history_frame(seed=seed)
    other = frame.assign(**{name: frame[name] * factor for name in get_metric_names(frame)}).iloc[::-1]
    expected, actual = (analyse_directed(table).tables["change_verdicts"].sort_index() for table in (frame, other))
    pd.testing.assert_frame_equal(actual, expected)


def test_a_hidden_metric_alters_no_other_alert():
    frame = make_history_frame(25, 6, 6)
    frame.loc[125:, "Test A"] -= np.linspace(0, 5, 25) * (np.arange(25) % 2)
    spec = make_directed_spec(frame)
    expected = reporter.analyse(frame, spec).tables["alerts"]
    spec["metrics"]["Fat"] = {"better": "lower", "show": ["profile"]}
    later = pd.DataFrame({"Name": frame.Name[:25], "Date": "2026-11-15"})
    extended = pd.concat([frame, later]).assign(Fat=np.random.default_rng(1).normal(15, 2, 175))
    assert len(expected)
    pd.testing.assert_frame_equal(reporter.analyse(extended, spec).tables["alerts"].query("metric != 'Fat'"), expected)


def test_alerts_are_sorted_by_seriousness():
    frame = make_history_frame(tests=6)
    frame.loc[100:103, "Test A"] += [30, -10, -20, -frame["Test A"][103]]
    alerts = analyse_directed(frame).tables["alerts"].query("metric == 'Test A'")
    assert alerts.index.tolist() == frame.Name[[2, 1, 3, 0]].tolist()
    assert alerts.kind.tolist() == ["step", "step", "suspect", "step"]


def test_the_alert_table_is_present_without_dates():
    alerts = reporter.analyse(make_squad_frame()).tables["alerts"]
    assert alerts.empty and list(alerts.columns[:3]) == ["metric", "kind", "verdict"]


@pytest.mark.parametrize("old_count", [1, 10, 17])
def test_old_results_are_marked_whatever_their_share(old_count):
    frame = make_squad_frame(20).assign(Date=["2026-01-15"] * old_count + ["2026-09-15"] * (20 - old_count))
    monitoring = analyse_directed(frame)._session.monitoring
    assert monitoring.recency.is_old.all(axis=1).sum() == monitoring.recency.is_old.any(axis=1).sum() == old_count
    assert sorted(set(monitoring.recency.get_days_since_test([0, 1]))) == [0, 243]
    (note,) = monitoring.notes
    assert (note.code, len(note.parameters["athletes"].items)) == ("old_results", old_count)


def test_a_test_that_nobody_repeated_is_named_once():
    frame = make_history_frame(tests=6)
    frame.loc[20:, "Test B"] = np.nan
    assert "Last done long before the other tests: Test B (15\xa0Jan\xa02026)." in analyse_directed(frame).notes


def test_computed_results_can_be_pickled():
    monitoring = analyse_directed(make_history_frame())._session.monitoring
    expected = monitoring.changes.baselines
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(monitoring)).changes.baselines, expected)


def test_a_percent_error_is_refused_for_an_asymmetry():
    with pytest.raises(reporter.InputError, match="needs typical_error as a number"):
        reporter.analyse(make_squad_frame(), {"metrics": {"Test A": {"better": "zero", "typical_error": "10%"}}})


def test_drifting_form_seldom_raises_an_alert():
    rates = []
    for seed in range(12):
        frame, errors = make_history_frame(25, 9, 8, seed, error=0), np.random.default_rng(seed).normal(size=(8, 25, 9))
        for date in range(1, 8):
            errors[date] = 0.4 * errors[date - 1] + np.sqrt(1 - 0.4**2) * errors[date]
        frame[get_metric_names(frame)] += errors.reshape(-1, 9)
        rates.append(analyse_directed(frame).tables["alerts"].index.nunique() / 25)
    assert np.mean(rates) <= 0.1
