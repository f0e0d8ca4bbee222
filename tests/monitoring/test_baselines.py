import numpy as np
import pandas as pd
import pytest
from factories import make_directed_spec, make_history_frame
from hypothesis import given
from hypothesis import strategies as st

import reporter

STABLE = [100, 101, 99, 100, 100]


def list_alerts(analysis):
    return [(alert.kind, alert.verdict, alert.tests) for alert in analysis.tables["alerts"].itertuples()]


@pytest.mark.parametrize(
    ("better", "error", "after", "verdict"),
    [
        ("higher", 1, 102.32, "usual"),
        ("higher", 1, 102.33, "better"),
        ("lower", 1, 102.33, "worse"),
        ("lower", "2%", 95.36, "usual"),
        ("lower", "2%", 95.34, "better"),
        (None, 1, 97, "lower"),
        ("zero", 1, 90, "better"),
    ],
)
def test_a_change_is_clear_beyond_the_threshold(analyse_series, better, error, after, verdict):
    tables = analyse_series([100, after], better=better, typical_error=error).tables
    assert tables["change_verdicts"].X.dropna().to_dict() == {"a": verdict}
    assert tables["changes"].X["a"] == pytest.approx(after - 100)


@pytest.mark.parametrize(
    ("values", "baseline", "alerts"),
    [
        ([*STABLE, 94], 100, [("step", "worse", 1)]),
        ([*STABLE, 94, 94, 94], 100, [("step", "worse", 3)]),
        ([*STABLE, *[90] * 20], 100, [("step", "worse", 20)]),
        ([*STABLE, 80, 85, 90, 96], 100, [("step", "worse", 4)]),
        ([*STABLE, *[90] * 20, 100], 100, []),
        ([*STABLE, *[90] * 20, 100, 90], 100, [("step", "worse", 1)]),
        ([*STABLE, 99, 98, 97, 96, 95, 94], 100, [("trend", "worse", 5)]),
        ([*STABLE, 90, 100], 100, []),
        ([100, 96, 100], 100, []),
        ([90, 100, 100, 100, 100], 100, []),
        ([*STABLE, 108], 100, [("step", "better", 1)]),
        ([*STABLE, *[108] * 7], 108, []),
        ([*STABLE, 110, 110, 110, 103], 110, [("step", "worse", 1)]),
        ([100, 90, 90], 100, [("step", "worse", 2)]),
        ([100, 90, 90, 90, 90], 100, [("step", "worse", 4)]),
    ],
)
def test_rolling_baseline_and_alerts(analyse_series, values, baseline, alerts):
    analysis = analyse_series(values)
    assert analysis.tables["baselines"].X["a"] == baseline
    assert list_alerts(analysis) == alerts


def test_a_decline_from_the_first_test_is_a_monotonic_trend(analyse_series):
    analysis = analyse_series([152, 143, 135, 130, 114, 109], typical_error=5)
    (alert,) = analysis._session.monitoring.alerts
    assert (alert.kind, alert.reference, alert.test_count, alert.is_monotonic) == ("trend", 152, 5, True)


def test_a_drop_becomes_the_level_after_a_year(analyse_series):
    assert list_alerts(analyse_series([*STABLE, *[90] * 12], interval="30D")) == [("step", "worse", 12)]
    analysis = analyse_series([*STABLE, *[90] * 15], interval="30D")
    assert (list_alerts(analysis), analysis.tables["baselines"].X["a"]) == ([], 90)


@pytest.mark.parametrize(
    ("baseline", "better", "expected", "day_index"),
    [
        ("previous", "higher", 102, 3),
        ("first", "higher", 100, 0),
        ("best", "higher", 104, 1),
        ("best", "lower", 98, 2),
        (pd.Timestamp("2026-01-20").date(), "higher", 98, 2),
        (2026, "higher", 102, 3),
    ],
)
def test_single_result_baselines(analyse_series, baseline, better, expected, day_index):
    analysis = analyse_series([100, 104, 98, 102, 85], baseline, better=better)
    changes = analysis._session.monitoring.changes
    assert (changes.baselines[0, 0], changes.latest_days[0, 0] - changes.baseline_days[0, 0]) == (
        expected,
        28 - 7 * day_index,
    )
    assert np.isnan(changes.baselines[1:]).all()
    assert list_alerts(analysis) == [("step", "worse" if better == "higher" else "better", 1)]


def test_a_lucky_best_does_not_make_an_ordinary_result_worse(analyse_series):
    assert analyse_series([*STABLE, 102, 99], "best").tables["change_verdicts"].X["a"] == "usual"


def test_baseline_column_gives_the_level_before_the_date(analyse_series):
    values = [*STABLE, 70, 80, 90]
    analysis = analyse_series(values, {"column": "Injured"}, {"Injured": [None] * 5 + ["2026-02-04", None, None]})
    changes = analysis._session.monitoring.changes
    assert (changes.baselines[0, 0], changes.percent_of_baseline[0, 0]) == (100, 90)
    assert np.isfinite(changes.reference_days).tolist() == [True, False, False]
    assert list_alerts(analysis) == [("step", "worse", 3)]
    untested_since = analyse_series(STABLE, {"column": "Injured"}, {"Injured": "2026-06-01"})
    assert np.isnan(untested_since._session.monitoring.changes.reference_days).all()


@pytest.mark.parametrize("error", [2, 5, None])
def test_an_asymmetry_that_changes_side_is_an_alert(analyse_series, error):
    analysis = analyse_series([15.9, -13], better="zero", unit="%", typical_error=error)
    assert analysis.tables["alerts"].kind.tolist() == ["side_change"]
    assert analysis.tables["change_verdicts"].X["a"] == "lower"


def test_an_asymmetry_near_zero_has_no_side_to_change(analyse_series):
    assert list_alerts(analyse_series([2, 1, 2, -2], better="zero", typical_error=2)) == []
    assert list_alerts(analyse_series([1, 0, 1, -14], better="zero", typical_error=2)) == [("step", "worse", 1)]


@pytest.mark.parametrize(
    ("values", "expected"), [([*STABLE, 104], True), ([*STABLE, 101.5], False), ([100, 110], False)]
)
def test_a_personal_best_is_beyond_noise(analyse_series, values, expected):
    assert analyse_series(values)._session.monitoring.changes.is_personal_best[0, 0] == expected


@given(st.integers(0, 10_000), st.sampled_from(["rolling", "previous", "first", "best"]))
def test_claims_about_change_agree_with_the_raw_data(seed, baseline):
    rng, frame = np.random.default_rng(seed), make_history_frame(12, 2, 8, seed)
    frame[["Test A", "Test B"]] += 100 + rng.normal(0, 8, (96, 2)) * (rng.random((96, 2)) < 0.15)
    frame = frame[rng.random(96) < 0.85]
    session = reporter.analyse(frame, make_directed_spec(frame, profiles={"baseline": baseline}))._session
    changes, alerts = session.monitoring.changes, session.monitoring.alerts_by_athlete
    for row, athlete in enumerate(session.squad.results.index):
        rows = frame[frame.Name == athlete]
        for column, sign in enumerate((1, -1)):
            *earlier, latest = values = rows.iloc[:, column + 1].tolist()
            low, level, high = (
                array[row, column] for array in (changes.usual_low, changes.baselines, changes.usual_high)
            )
            assert min(earlier) <= level <= max(earlier)
            verdict = "usual" if low <= latest <= high else "better" if sign * (latest - level) > 0 else "worse"
            assert changes.verdicts[row, column] == verdict
            assert changes.percent_of_baseline[row, column] == pytest.approx(100 * latest / level)
            assert not changes.is_personal_best[row, column] or all(sign * (latest - value) > 0 for value in earlier)
            for alert in (alert for alert in alerts.get(row, []) if alert.metric_index == column):
                assert (alert.value, alert.reference, alert.verdict) == (latest, level, verdict) and verdict != "usual"
                assert pd.Timestamp(alert.onset_day, unit="D") == pd.Timestamp(rows.Date.iloc[-alert.test_count])
                steps = np.sign(np.diff(values[-alert.test_count - 1 :]))
                assert alert.is_monotonic == (alert.kind == "trend" and (steps == np.sign(latest - level)).all())
