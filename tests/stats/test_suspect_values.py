from types import SimpleNamespace

import numpy as np
import pytest

from reporter.stats.suspects import classify_values, find_zero_rows

SPRINTS = [1.70, 1.74, 1.72, 1.79, 1.75, 1.73, 1.70, 1.84, 1.82, 1.77]
SQUATS = [91, 106, 137, 132, 144, 178, 120, 133, 177, 152]
# Athletes' levels, a factor of 20 apart.
LEVELS = np.geomspace(30, 600, 12).round(1)


def make_trials(values):
    """`values` is one result for each athlete, or athlete × day."""
    table = np.array(values, float).reshape(len(values), -1)
    athletes, days = np.indices(table.shape).reshape(2, -1)
    return SimpleNamespace(athlete=athletes, day=days.astype(float), value=table.ravel())


def get_suspects(values, groups=None, **options):
    trials = make_trials(values)
    masks = classify_values(trials, [] if groups is None else [np.array(groups)], **options)
    reasons = np.select([masks.is_zero, masks.is_placeholder, masks.exponents != 0], ["zero", "code", "shift"], "")
    return {float(value): str(reason) for value, reason in zip(trials.value, reasons, strict=True) if reason}


@pytest.mark.parametrize(
    ("results", "expected"),
    [
        (SPRINTS, {0: "zero"}),
        (SPRINTS, {-1: "code"}),
        (SPRINTS, {99.9: "code"}),
        (SPRINTS, {17.2: "shift"}),
        (SPRINTS, {0.172: "shift"}),
        (SPRINTS, {1720: "shift"}),
        (SPRINTS, {0: "zero", -1: "code", 999: "code", 17.5: "shift", 175: "shift"}),
        (SQUATS, {999: "code"}),
        (SQUATS, {-99: "code"}),
        (SQUATS, {1400: "shift", 0: "zero"}),
        (SQUATS, {14: "shift"}),
        ([41, 38, 44, 40], {0: "zero"}),
        ([1.7, 1.8], {0: "zero"}),
        ([1, 2, 3, 4, 5, 3, 2, 4], {99: "code", -1: "code"}),
        ([6, 7, 7, 8, 6, 7, 8, 7], {70: "shift"}),
        ([0, 0, 1, 2, 0, 1, 0, 3], {999: "code"}),
        ([-31.2, -28.4, -35.0, -30.1, -33.3, -29.9], {0: "zero", -305: "shift"}),
        ([-3.5, 2.0, 8.1, -1.0, 0.0, 4.4], {-999: "code"}),
    ],
)
def test_impossible_values_are_found(results, expected):
    assert get_suspects([*results, *expected]) == expected


def test_a_placeholder_may_be_the_commonest_value():
    assert get_suspects(SPRINTS + [0] * 12) == {0: "zero"}
    assert get_suspects(SPRINTS + [999] * 12) == {999: "code"}


@pytest.mark.parametrize(
    "results",
    [
        pytest.param([0] * 14 + [1] * 5 + [2], id="goals"),
        pytest.param([0, 1, 1, 2, 1, 1, 2, 1, 1, 10], id="top scorer"),
        pytest.param([0] * 8 + [90] * 10 + [85, 70], id="minutes played"),
        pytest.param([90, 90, 88, 90, 65, 25, 9, 90], id="substitute"),
        pytest.param([8, 9, 10, 9, 8, 10, 9, 1, 0], id="ratings"),
        pytest.param([0, 50, 100, 100, 50, 100, 100, 100, 50, 100, 100], id="coarse scale"),
        pytest.param([0, 12, 55, 140, 210, 35, 90, 320], id="sprint distance"),
        pytest.param([-1, 3, 8, 12, 5, 20, 15, 9], id="sit and reach"),
        pytest.param([-1, 1, 1, 1, 2, 3, 3, 3, 3, 3, 3, 4, 4, 4, 4, 4, 5, 5, 5, 5, 5, 9, 14, 25], id="integer scale"),
        pytest.param([0] * 8 + [90] * 10 + [85, 88, 9], id="substitute beside real zeros"),
        pytest.param([0, 0, 72, 74, 78, 93, 128, 133], id="two zeros in a small squad"),
        pytest.param([*SQUATS, 99], id="99 within the range"),
        pytest.param([100] * 9 + [99], id="attendance"),
        pytest.param([*SQUATS, 320], id="extreme athlete"),
        pytest.param([110, 180, 95, 420, 260, 150, 700, 210, 2100], id="creatine kinase"),
        pytest.param([0, 0, 0], id="constant"),
        pytest.param([999, 999, 12], id="nothing to compare with"),
    ],
)
def test_real_results_stay(results):
    assert get_suspects(results) == {}


def test_an_asymmetry_may_be_zero_or_tiny():
    assert get_suspects([8.1, 9.0, 7.7, 8.4, 9.3, 0, 0.85, -1, 999], is_signed=True) == {999: "code"}


def test_a_group_on_another_level_stays():
    distances, groups = [400, 420, 390, 450, 380, 410, 430, 405, 41, 39], [0] * 8 + [1] * 2
    assert get_suspects(distances) == {41: "shift", 39: "shift"}
    assert get_suspects(distances, groups) == {}


def test_a_shift_is_found_within_its_group():
    values = [*np.linspace(38, 44, 8), *np.linspace(150, 170, 8), 16.2]
    assert get_suspects(values) == {}
    assert get_suspects(values, [0] * 8 + [1] * 9) == {16.2: "shift"}


def test_a_level_that_the_athlete_repeats_stays():
    history = np.outer(SQUATS, [1, 1.02, 0.99])
    assert get_suspects([*history, [1400, 1380, 1420]]) == {}
    assert get_suspects([*history, [1400, 138, 142]]) == {1400: "shift"}


@pytest.mark.parametrize(("factor", "reason"), [(10, "shift"), (0, "zero")])
def test_the_athletes_own_results_decide_in_a_wide_squad(factor, reason):
    history = np.outer(LEVELS, [1, 1.03, 0.98])
    history[2, 0] *= factor
    assert get_suspects(history) == {history[2, 0]: reason}


@pytest.mark.parametrize("sigma", [0.1, 0.5, 1.0])
def test_clean_skewed_squads_rarely_have_suspects(sigma):
    squads = (50 * np.random.default_rng(0).lognormal(0, sigma, (60, 10, 20))).round(1)
    assert np.mean([any(map(get_suspects, squad)) for squad in squads]) <= 0.05


def test_heavy_tailed_squads_rarely_have_suspects():
    squads = (50 * np.exp(np.random.default_rng(0).standard_t(3, (100, 10, 200)) / 10)).round(1)
    has_shift = [any(classify_values(make_trials(row)).exponents.any() for row in squad) for squad in squads]
    assert np.mean(has_shift) <= 0.05


def test_a_shift_beyond_a_heavy_tail_is_found():
    rng = np.random.default_rng(0)
    assert get_suspects([*(4.5 * np.exp(rng.standard_t(3, 200) / 40)).round(2), 45.1]) == {45.1: "shift"}
    assert get_suspects([*(50 * np.exp(rng.standard_t(3, 200) / 10)).round(1), 5010]) == {5010: "shift"}


def test_repeats_of_one_athlete_do_not_make_a_zero_impossible():
    assert get_suspects(np.outer([0, 4, 5, 7, 9, 12, 16, 20], [1, 1, 1, 1])) == {}


def test_the_order_of_the_athletes_does_not_matter():
    values = np.array([*SPRINTS, 0, 17.2, 999])
    for seed in range(10):
        assert get_suspects(np.random.default_rng(seed).permutation(values)) == get_suspects(values)


def get_zero_rows(table):
    return np.argwhere(np.array(find_zero_rows([make_trials(column) for column in np.transpose(table)])).T).tolist()


def test_an_all_zero_row_is_found_where_single_zeros_are_plausible():
    table = np.column_stack([LEVELS, LEVELS[::-1], np.arange(12) % 2])
    table[3] = 0
    assert get_zero_rows(table) == [[3, 0], [3, 1], [3, 2]]


def test_all_zero_rows_of_counts_stay():
    assert get_zero_rows(np.random.default_rng(0).poisson(0.5, (30, 3))) == []
