"""The metrics that a draft selects, and their keys."""

import re
import tomllib

import numpy as np
import pandas as pd
import pytest
from spec_inference.drafting import make_frame, make_results, to_csv

from reporter.spec_inference.metrics.distributions import is_questionnaire, is_strongly_skewed

FORCE_PLATE_MEDIANS = {
    **{f"Phase {letter} Index": 50 for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    **{"System Weight": 750, "Stiffness": -6000, "Peak Landing Force": 4000, "Jump Height": 0.4, "mRSI": 0.5},
    **{"Peak Propulsive Power": 4200, "Peak Relative Propulsive Power": 55, "Braking RFD": 7000},
    **{"Time To Takeoff": 0.7, "Left Avg. Braking Force": 600, "Right Avg. Braking Force": 600, "RSI": 0.8},
}


def test_vendor_export_keeps_reported_metrics(run_init):
    frame = make_results(FORCE_PLATE_MEDIANS).assign(**{"L|R Braking Impulse Index": np.linspace(-12, 11, 24)})
    draft = run_init(frame)
    assert {metric.label: (metric.better, metric.unit) for metric in draft.squad.metrics.values()} == {
        "Jump height": ("higher", "m"),
        "RSI-modified": ("higher", ""),
        "Relative peak power": ("higher", "W/kg"),
        "Braking RFD": ("higher", "N/s"),
        "Time to take-off": ("lower", "s"),
        "Braking asymmetry": ("zero", "%"),
    }
    assert all(metric.quality for metric in draft.squad.metrics.values())
    assert all(draft.get_line(header) for header in FORCE_PLATE_MEDIANS)
    assert draft.squad.results["L|R Braking Impulse Index"].iloc[0] == 12


def test_every_commented_line_builds_when_uncommented(run_init, workspace):
    frame = make_results(FORCE_PLATE_MEDIANS | {"Grip L": 45, "Grip R": 47})
    text = re.sub(r'^# (?=")', "", run_init(frame).text, flags=re.MULTILINE)
    squad = workspace.read(to_csv(frame), text)
    assert list(squad.metrics) == list(tomllib.loads(text)["metrics"])
    assert squad.metrics["Grip strength asymmetry"].limit == 15
    assert squad.metrics["System Weight"].show == ("profile",)


@pytest.mark.parametrize("seed", range(4))
def test_at_most_fourteen_metrics_with_whole_pairs(run_init, seed):
    rng = np.random.default_rng(seed)
    singles = {"10m": 1.8, "CMJ": 38, "Squat": 140, "VO2max": 55, "Illinois": 16, "Own test": 9, "Height": 180}
    pairs = {"Grip": 45, "Nordic": 350, "Hop": 170, "Adductor": 380, "Own drill": 7, "505": 2.4}
    medians = singles | {f"{name} {side}": median for name, median in pairs.items() for side in ("Left", "Right")}
    metrics = run_init(make_results({header: medians[header] for header in rng.permutation(list(medians))})).metrics
    assert 13 <= len(metrics) <= 14
    assert all((f"{name} Left" in metrics) == (f"{name} Right" in metrics) for name in pairs)


def test_split_levels_count_towards_the_limit(run_init):
    medians = {"Jump Height [cm]": 35, "RSI-modified": 0.5, "Peak Power [W]": 4000, "Braking RFD": 6000}
    kinds = ["CMJ", "SJ", "Abalakov", "Loaded", "Rebound"]
    squad = run_init(to_csv(*(make_results(medians, seed).assign(Test=kind) for seed, kind in enumerate(kinds)))).squad
    assert len(squad.metrics) == 14 and "Jump height (SJ)" in [metric.label for metric in squad.metrics.values()]


@pytest.mark.parametrize(
    "headers",
    [
        ("BroadJump_1", "BroadJump_2", "BestBroadJump"),
        ("CMJ Trial 1 (cm)", "CMJ Trial 2 (cm)", "CMJ Max (cm)"),
        ("Own drill T1", "Own drill T2", "Own drill best"),
        ("Vertical #1", "Vertical #2", "Best"),
        ("Grip 1 L", "Grip 2 L", "Grip L"),
    ],
)
def test_best_is_kept_over_its_attempts(run_init, headers):
    frame = make_results({headers[0]: 45, headers[1]: 45})
    frame[headers[2]] = frame[list(headers[:2])].max(axis=1)
    assert list(run_init(frame.assign(Squat=make_results({"Squat": 140}, 1).Squat)).metrics) == [headers[2], "Squat"]


def test_attempts_without_a_best_are_combined(run_init):
    frame = make_results({"Sprint 20m 1": 3.1, "Sprint 20m 2": 3.1, "YYIR1": 1800, "YYIR2": 700})
    frame.loc[0, "Sprint 20m 1"] = np.nan
    results = run_init(frame).squad.results
    assert list(results) == ["Sprint 20m", "YYIR1", "YYIR2"]
    assert list(results["Sprint 20m"]) == list(frame[["Sprint 20m 1", "Sprint 20m 2"]].min(axis=1))


def test_non_results_are_commented_out(run_init):
    columns = {
        "Born": range(1990, 2002),
        "Rocznik": [2008, 2009, 2011] * 4,
        "Start Time H": [f"{hour}:06:00" for hour in range(9, 21)],
        "Beginn": [f"{hour}:30:00" for hour in range(9, 21)],
        "grade": [9, 10, 12] * 4,
        "leftRepetitions": [1, 2] * 6,
        "R Reps": [3, 2, 2] * 4,
        "Wind (m/s)": [0.4, 1.2] * 6,
        "Load": 0,
        "Tags": "",
    }
    draft = run_init(make_frame("Total Distance", "Max Vel", **columns))
    assert list(draft.metrics) == ["Total Distance", "Max Vel"]
    assert all(draft.get_line(header).startswith("# ") for header in columns)


def test_near_duplicate_is_commented_out(run_init):
    frame = make_results({"Jump Height [cm]": 38, "Squat": 140, "10m": 1.8})
    draft = run_init(frame.assign(**{"Flight Time [ms]": (90 * frame["Jump Height [cm]"] ** 0.5).round()}))
    assert 'near-duplicate of "Jump Height [cm]"' in draft.get_line("Flight Time [ms]")
    assert len(draft.metrics) == 3


def test_body_mass_divides_force_and_cannot_be_recovered(run_init):
    frame = make_results({"BW [KG]": 85, "Peak Vertical Force [N]": 3200, "CMJ": 38, "Body fat (%)": 12})
    frame["Net Peak Vertical Force [N]"] = frame["Peak Vertical Force [N]"] - 9.81 * frame["BW [KG]"]
    frame["Planned bar"] = 0.75 * frame["BW [KG]"]
    draft = run_init(frame)
    assert list(draft.metrics) == ["Peak Vertical Force per kg", "CMJ", "Body fat (%)"]
    expected = frame["Peak Vertical Force [N]"] / frame["BW [KG]"]
    assert list(draft.squad.results["Peak Vertical Force per kg"]) == pytest.approx(list(expected))
    assert draft.squad.metrics["Peak Vertical Force per kg"].unit == "N/kg"
    assert draft.metrics["Body fat (%)"]["show"] == ["profile"]


def test_relative_form_replaces_only_the_same_test(run_init):
    medians = {"Squat 1RM": 140, "Squat/BW": 1.7, "CMJ peak power (W/kg)": 52, "Wingate peak power (W)": 900}
    assert list(run_init(make_results(medians)).metrics) == list(medians)[1:]


def test_incomplete_body_mass_is_no_divisor(run_init):
    frame = make_results({"Mass (kg)": 85, "Peak Power [W]": 4200, "CMJ": 38})
    frame.loc[3, "Mass (kg)"] = np.nan
    assert list(run_init(frame).metrics) == ["Peak Power [W]", "CMJ"]


def test_totals_are_supplementary(run_init):
    assert run_init(make_frame("Discus", "Javelin", "Points")).squad.metrics["Points"].supplementary


def test_feet_times_and_sides_are_read(run_init):
    draft = run_init("Player,Ht,Mile,Balance\nA,6-8,4:31,1.3 L\nB,6-1,5:02,2.0 R\nC,5-11,4:48,0.4 L\n")
    assert list(draft.squad.results.loc["A"]) == [80, 271, -1.3]
    assert (draft.metrics["Balance"]["better"], draft.metrics["Balance"]["limit"]) == ("zero", 15)
    assert "CHECK" in draft.get_line("Balance")


def test_ambiguous_clock_times_get_a_unit(run_init):
    draft = run_init(make_frame("Jump", Sleep=[f"{6 + index % 3}:{10 + 4 * index}" for index in range(12)]))
    assert "CHECK" in draft.get_line("Sleep")
    assert draft.squad.results.Sleep.iloc[0] == 6 * 3600 + 10 * 60


def test_only_uncertain_directions_are_marked(run_init):
    draft = run_init(make_results({"Squat": 140, "Zercher squat": 110, "Own test": 3}))
    assert "CHECK" in draft.get_line("Zercher squat") and "CHECK" not in draft.get_line("Squat")
    assert '"Own test"' in draft.advice.partition("still need better")[2]


def test_skewed_metric_gets_log_transform(run_init):
    frame = make_results({"CMJ": 38}, athlete_count=60)
    draft = run_init(frame.assign(CK=np.random.default_rng(0).lognormal(5.5, 0.8, 60).round()))
    assert draft.metrics["CK"]["transform"] == "log" and "CHECK" in draft.get_line("CK")
    assert "transform" not in draft.metrics["CMJ"]


def test_skew_rule_has_power_and_ignores_one_outlier():
    rng = np.random.default_rng(0)
    assert np.mean([is_strongly_skewed(rng.lognormal(0, 1, 40)) for _ in range(200)]) > 0.85
    assert not any(is_strongly_skewed(np.append(rng.normal(40, 4, 39), 120)) for _ in range(200))


def test_questionnaire_gets_polychoric_and_every_item(run_init):
    headers = [f"{scale}{number}" for scale in "ACENO" for number in range(1, 6)]
    items = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (80, 25)), columns=headers)
    draft = run_init(make_results({}, athlete_count=80).join(items))
    assert draft.spec["analysis"] == {"correlation": "polychoric"} and "CHECK" in draft.get_line("correlation")
    assert list(draft.metrics) == headers


def test_counts_are_no_questionnaire():
    assert not is_questionnaire(pd.DataFrame(np.random.default_rng(0).poisson([0.3, 1, 2, 3], (80, 4))))
