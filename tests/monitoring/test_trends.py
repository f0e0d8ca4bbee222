import numpy as np
import pandas as pd
import pytest
from factories import make_directed_spec, make_history_frame
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import reporter


def analyse_directed(frame):
    return reporter.analyse(frame, make_directed_spec(frame))


@given(st.integers(0, 10_000))
def test_squad_change_and_history_agree_with_the_raw_data(seed):
    frame = make_history_frame(seed=seed).sample(frac=0.85, random_state=seed)
    tables = analyse_directed(frame).tables
    for name, sign in (("Test A", 1), ("Test B", -1)):
        pairs = frame.pivot(index="Name", columns="Date", values=name).iloc[:, [0, -1]].dropna()
        test, row = stats.ttest_rel(pairs.iloc[:, 1], pairs.iloc[:, 0]), tables["squad_change"].loc[name]
        assert [row.lower, row.upper] == pytest.approx(list(test.confidence_interval()))
        assert row.verdict == ("usual" if test.pvalue >= 0.05 else "better" if sign * test.statistic > 0 else "worse")
        assert (row.athletes, row.first_date, row.last_date) == (len(pairs), *pairs.columns)
    expected = frame.melt(["Name", "Date"]).itertuples(index=False, name=None)
    assert sorted(tables["history"].itertuples(name=None)) == sorted(expected)


def test_absences_fake_no_trend():
    frame = make_history_frame(30, 1, error=0.01)
    frame = frame[(frame.index < 60) | (frame["Test A"] > 50)]
    monitoring = analyse_directed(frame)._session.monitoring
    course = monitoring.compute_course(0)
    assert course.tested_counts[0] > course.tested_counts[-1]
    assert np.ptp([course.levels, course.lower_quartiles, course.upper_quartiles], axis=1).max() < 0.05
    assert abs(monitoring.squad_change["Test A"].change) < 0.05


@given(st.integers(0, 10_000))
def test_the_course_of_a_complete_subset_is_its_mean_and_quartiles(seed):
    frame = make_history_frame(seed=seed)
    session, rows = analyse_directed(frame)._session, np.arange(0, 20, 3)
    by_date = frame[frame.Name.isin(session.squad.results.index[rows])].groupby("Date")["Test B"]
    course = session.monitoring.compute_course(1, rows)
    np.testing.assert_allclose(
        [course.levels, course.lower_quartiles, course.upper_quartiles],
        [by_date.mean(), by_date.quantile(0.25), by_date.quantile(0.75)],
    )
    change = session.monitoring.compute_squad_change(rows)["Test B"]
    assert [change.first_mean, change.last_mean] == pytest.approx(by_date.mean().iloc[[0, -1]].tolist())


@pytest.mark.parametrize(("interval", "spread"), [(28, 3), (1, 1)])
def test_an_occasion_spans_days_unless_athletes_return(interval, spread):
    frame = make_history_frame()
    days = interval * (frame.index // 20) + frame.index % spread
    frame["Date"] = (pd.Timestamp("2026-01-05") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")
    assert analyse_directed(frame)._session.monitoring.compute_course(0).tested_counts.tolist() == [20] * 4


def test_athletes_who_never_overlap_are_each_measured_from_their_own_first_test():
    frame = make_history_frame(error=0)
    frame["Test A"] += frame.index // 20
    frame = frame[(frame.index // 40) == (frame.index % 2)]
    row = analyse_directed(frame).tables["squad_change"].loc["Test A"]
    assert (row.change, row.athletes) == (pytest.approx(1), 20)


def test_one_date_gives_no_course_and_no_change():
    analysis = analyse_directed(make_history_frame(tests=1))
    assert analysis._session.monitoring.compute_course(0) is None
    assert analysis.tables["squad_change"].empty and analysis.tables["changes"].isna().all(axis=None)
