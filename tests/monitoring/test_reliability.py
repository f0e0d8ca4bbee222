import numpy as np
import pandas as pd
import pytest
from factories import make_squad_frame

import reporter

# Weir (2005), J Strength Cond Res 19, 231-240: data set A.
WEIR = [[146, 140], [148, 152], [170, 152], [90, 99], [157, 145], [156, 153], [176, 167], [205, 218]]
# Shrout and Fleiss (1979), Psychol Bull 86, 420-428: table 2.
SHROUT_FLEISS = [[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7]]


def get_reliability(table, kind="trials"):
    frame = pd.DataFrame(table).melt(ignore_index=False, var_name="Repeat", value_name="X").dropna()
    frame = frame.assign(
        Name=[f"A{row}" for row in frame.index], Date=[f"2026-0{month + 1}-15" for month in frame.Repeat]
    )
    data = {"id": "Name", **({"trials": "mean"} if kind == "trials" else {"date": "Date"})}
    return reporter.analyse(frame, {"data": data, "metrics": {"X": {}}}).tables["reliability"].loc["X"]


@pytest.mark.parametrize("kind", ["trials", "dates"])
def test_weirs_example(kind):
    row = get_reliability(WEIR, kind)
    assert (round(row.icc, 2), round(row.typical_error, 1), round(row.mdc), row.repeats) == (0.95, 7.6, 21, kind)
    assert row.cv == pytest.approx(100 * row.typical_error / np.mean(WEIR))
    assert row.swc == pytest.approx(0.2 * np.var(WEIR, axis=0, ddof=1).mean() ** 0.5)
    assert row.verdict == "marginal"


def test_shrout_and_fleiss_example():
    row = get_reliability(SHROUT_FLEISS)
    assert [round(value, 2) for value in (row.icc, row.icc_lower, row.icc_upper)] == [0.71, 0.34, 0.95]


@pytest.mark.parametrize(("error", "verdict"), [(1, "good"), (3.5, "marginal"), (8, "poor")])
def test_unequal_repeats_recover_the_truth(error, verdict):
    rng = np.random.default_rng(3)
    table = rng.normal(100, 10, (200, 1)) + rng.normal(0, error, (200, 4)) + [0, 5, 8, 9]
    table[:, 1:][rng.random((200, 3)) < 0.3] = np.nan
    row = get_reliability(table, "dates")
    assert row.typical_error_lower < error < row.typical_error_upper
    assert row.icc_lower < 100 / (100 + error**2) < row.icc_upper
    assert row.verdict == verdict


def test_trials_are_preferred_to_dates():
    frame = pd.concat([make_squad_frame(8, 1, seed=seed).assign(Date=f"2026-0{1 + seed // 2}-15") for seed in range(4)])
    tables = reporter.analyse(frame, {"data": {"date": "Date", "trials": "mean"}}).tables
    last_trials = frame["Test A"].to_numpy()[16:].reshape(2, 8)
    assert tables["reliability"].repeats["Test A"] == "trials"
    assert tables["reliability"].typical_error["Test A"] == pytest.approx(
        np.diff(last_trials, axis=0).std(ddof=1) / 2**0.5
    )


def test_no_repeats_give_no_table():
    assert "reliability" not in reporter.analyse(make_squad_frame()).tables
