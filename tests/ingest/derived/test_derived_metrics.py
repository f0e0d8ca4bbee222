"""Formulas and asymmetries, from files to results."""

import numpy as np
import pandas as pd
import pytest
from ingest.workspace import get_results

from reporter.errors import InputError
from reporter.ingest import read_squad
from reporter.spec import load_spec

SIDES_CSV = "Name,Side,Hop [cm]\nA,Left,150\nA,Right,120\nB,Left,90\nB,Right,100\nC,Left,140\nC,Right,140\nD,Left,130\n"
FORCES_CSV = "Name,Jump [N],Pull [N],Mass [kg]\nA,2000,4000,80\nB,1800,2400,60\nC,2100,3000,70\n"


def get_history(squad, metric, athlete):
    history = squad.timeline.history[metric]
    rows = history.athlete == squad.results.index.get_loc(athlete)
    return dict(zip(history.day[rows].astype(int).tolist(), history.value[rows].tolist(), strict=True))


def test_asymmetry_of_split_metrics_shows_its_side(workspace):
    spec = 'data.split = "Side"\nmetrics.Balance.asymmetry = ["Hop [cm] (Left)", "hop [cm] (right)"]'
    squad = workspace.read(SIDES_CSV, spec + '\nmetrics."Hop [cm]" = {}')
    assert get_results(squad, "Balance") == [-20, 10, 0, None]
    metric = squad.metrics["Balance"]
    assert (metric.better, metric.unit, metric.notation, metric.decimals) == ("zero", "%", "side", 1)
    assert list(squad.metrics) == ["Balance", "Hop [cm] (Left)", "Hop [cm] (Right)"]


def test_formula_reads_columns_and_other_derived_metrics(workspace):
    spec = """[metrics]
    Twice = { formula = "2 * DSI" }
    DSI = { formula = "`Jump [N]` / `Pull [N]`" }
    "Relative pull" = { formula = "`Pull [N]` / `Mass [kg]`" }
    "Relative*" = { show = ["profile"], unit = "cm" }
    """
    squad = workspace.read(FORCES_CSV, spec)
    assert squad.results.loc["A"].to_dict() == {"Twice": 1, "DSI": 0.5, "Relative pull": 50}
    metric = squad.metrics["Relative pull"]
    assert (metric.unit, metric.show, metric.inputs) == ("N/kg", ("profile",), ("Pull [N]", "Mass [kg]"))


def test_division_by_zero_is_gap(workspace):
    squad = workspace.read("Name,X,Y\nA,1,0\nB,2,4\nC,3,0\nD,0,0\n", 'metrics.X = {}\nmetrics.Ratio.formula = "X / Y"')
    assert get_results(squad, "Ratio") == [None, 0.5, None, None]


@pytest.mark.parametrize(("side", "expected"), [("left", [-5, 3, 0]), ("right", [5, -3, 0])])
def test_positive_side_sets_sign_convention(workspace, side, expected):
    squad = workspace.read("Name,Index\nA,5\nB,-3\nC,0\n", f'metrics.Index.positive_side = "{side}"')
    assert get_results(squad, "Index") == expected
    assert (squad.metrics["Index"].notation, squad.metrics["Index"].better) == ("side", "zero")


def test_typed_sides_override_positive_side(workspace):
    squad = workspace.read("Name,Index\nA,5 L\nB,3 R\nC,1 L\n", 'metrics.Index.positive_side = "left"')
    assert get_results(squad, "Index") == [-5, 3, -1]


@pytest.mark.parametrize(
    ("metrics", "expected_code", "expected_message"),
    [
        ('X.formula = "Y"\nY.formula = "Z + 1"\nZ.formula = "X"', "formula_cycle", ", which uses "),
        ('"Jump [N]".formula = "2 * `Jump [N]`"', "formula_cycle", "a name of its own"),
        ('X.formula = "`Jump [N]` / `Mas [kg]`"', "unknown_formula_input", 'Did you mean "Mass [kg]"?'),
        ('X.formula = "Name * `Jump [N]`"', "unknown_formula_input", "nor a column of numbers"),
        ('X.formula = "Jump [N] / 2"', "invalid_formula", '[metrics] "X": the formula has "["'),
        ('X.asymmetry = ["Jump [N]", "Mass [kg]"]', "input_units_differ", '"Mass [kg]" in kg'),
        ('X = { formula = "`Jump [N]`", target = 3 }', "threshold_without_direction", "needs better"),
    ],
)
def test_invalid_definition_is_reported(workspace, metrics, expected_code, expected_message):
    with pytest.raises(InputError) as exception_info:
        workspace.read(FORCES_CSV, f"[metrics]\n{metrics}")
    assert [issue.code for issue in exception_info.value.issues] == [expected_code]
    assert expected_message in str(exception_info.value)


@pytest.mark.parametrize(("rule", "expected"), [("", [44, 39, 35]), (', trials = "mean"', [42, 39, 34])])
def test_attempts_combine_despite_gaps(workspace, rule, expected):
    data = "Name,Jump 1,Jump 2,Jump 3\nA,40,44,42\nB,,39,foul\nC,35,33,\n"
    spec = f'metrics.Jump = {{ attempts = ["Jump 1", "Jump 2", "Jump 3"], better = "higher"{rule} }}'
    squad = workspace.read(data, spec)
    assert list(squad.metrics) == ["Jump"] and get_results(squad, "Jump") == expected


@pytest.mark.parametrize(("keys", "expected"), [('formula = "2 * Sprint"', 1998), ('attempts = ["Sprint"]', 999)])
def test_suspect_input_column_is_reported_under_derived_metric(workspace, keys, expected):
    times = [999, *np.linspace(1.7, 1.9, 11).round(2)]
    data = pd.DataFrame({"Name": list("ABCDEFGHIJKL"), "Sprint": times})
    squad = workspace.read(data, f"metrics.X = {{ {keys} }}")
    assert squad.suspects[["athlete", "metric", "value"]].to_numpy().tolist() == [["A", "X", expected]]
    assert np.isnan(squad.results.X["A"])


def test_text_column_is_not_an_input(workspace):
    data = "Name,Club,Jump\nA,North,40\nB,South,41\nC,East,43\n"
    assert '"Club"' in workspace.get_error_message(data, 'metrics.Jump = {}\nmetrics.X.formula = "Jump / Club"')


def test_split_column_needs_its_level(workspace):
    message = workspace.get_error_message(SIDES_CSV, 'data.split = "Side"\nmetrics.X.formula = "`Hop [cm]` / 2"')
    assert 'Did you mean "Hop [cm] (Left)"?' in message


@pytest.mark.parametrize("seed", range(5))
def test_each_date_takes_latest_current_inputs(seed):
    rng = np.random.default_rng(seed)
    athletes = [f"Athlete {letter}" for letter in "ABCDEFGH"]
    tests = {
        name: pd.DataFrame(
            {"Name": rng.choice(athletes, 120), "day": rng.integers(0, 60, 120) * 5, name: rng.uniform(40, 50, 120)}
        )
        for name in ("Jump", "Pull")
    }
    roster = pd.DataFrame({"Name": athletes, "Mass": rng.uniform(60, 90, len(athletes))})
    frames = [frame.assign(Date=pd.to_datetime(frame.day, unit="D")).drop(columns="day") for frame in tests.values()]
    metrics = {"Jump": {"trials": "best", "better": "higher"}, "X": {"formula": "(Jump - Pull) / Mass"}}
    squad = read_squad([*frames, roster], load_spec({"data": {"date": "Date", "since": "60 days"}, "metrics": metrics}))
    since = squad.timeline.calendar.since
    for athlete in squad.results.index:
        jumps = tests["Jump"][tests["Jump"].Name == athlete].groupby("day").Jump.max()
        pulls = tests["Pull"][tests["Pull"].Name == athlete].groupby("day").Pull.mean()
        expected = {}
        for day in jumps.index.union(pulls.index):
            jump, pull = (series.loc[since if day >= since else day - 60 : day] for series in (jumps, pulls))
            if len(jump) and len(pull):
                expected[day] = (jump.iloc[-1] - pull.iloc[-1]) / roster.Mass[athletes.index(athlete)]
        assert expected and get_history(squad, "X", athlete) == pytest.approx(expected)
