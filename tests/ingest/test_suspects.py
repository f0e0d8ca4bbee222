from pathlib import Path

import pytest
from factories import get_metric_names, make_history_frame, make_squad_frame
from helpers import get_reference_paths
from ingest.workspace import get_results, make_column_csv

import reporter
from reporter.ingest import read_squad
from reporter.spec import load_spec

REFERENCE_CASES = sorted(path.parent.name for path in Path(__file__).parents[1].glob("reference/*/spec.toml"))
SPRINTS = [1.7, 1.74, 1.72, 1.79, 1.75]


def list_suspects(squad):
    return squad.suspects[["athlete", "metric", "value", "reason"]].to_numpy().tolist()


@pytest.mark.parametrize(
    ("value", "reason"), [(0, "zero"), (-1, "placeholder"), (999, "placeholder"), (17.3, "decimal_shift")]
)
def test_an_impossible_result_is_excluded_and_listed(workspace, value, reason):
    squad = workspace.read(make_column_csv([*SPRINTS, value]), "[metrics]\nTest = {}")
    assert get_results(squad) == [*SPRINTS, None]
    assert list_suspects(squad) == [["Fay", "Test", value, reason]]


@pytest.mark.parametrize("settings", ["valid = [0, 20]", 'better = "zero"'])
def test_the_spec_confirms_a_value(workspace, settings):
    squad = workspace.read(make_column_csv([*SPRINTS, 0, 17.3]), f"[metrics]\nTest = {{ {settings} }}")
    assert get_results(squad) == [*SPRINTS, 0, 17.3]


def test_an_impossible_trial_stays_out_of_the_mean(workspace):
    rows = [f"A{index},2026-01-12,{time + step:.2f}" for index, time in enumerate(SPRINTS) for step in (0, 0.02)]
    content = "\n".join(["Name,Date,Test", *rows, "A0,2026-01-12,0"])
    assert get_results(workspace.read(content, '[data]\ndate = "Date"\n[metrics]\nTest = {}'))[0] == 1.71


def test_an_earlier_slip_stays_out_of_the_history(workspace):
    frame = make_history_frame(tests=2)
    frame.loc[0, "Test A"] *= 10
    squad = workspace.read(frame, '[data]\ndate = "Date"')
    assert list_suspects(squad) == [["Zedason", "Test A", frame.loc[0, "Test A"], "decimal_shift"]]
    assert squad.timeline.history["Test A"].value.max() < 100


def test_a_group_on_another_level_is_kept(workspace):
    frame = make_squad_frame(20).assign(Position=["Keeper"] * 2 + ["Outfield"] * 18)
    frame["Test A"] = [41, 39, *range(390, 408)]
    assert list_suspects(workspace.read(frame, '[data]\ngroup = "Position"')) == []


def test_an_all_zero_row_makes_no_pattern():
    frame = make_squad_frame(25, 8, qualities=0)
    frame.loc[4, get_metric_names(frame)] = 0
    tables = reporter.analyse(frame).tables
    assert tables["retention_advice"].loc["auto", "count"] == 0
    assert tables["results"].loc[frame.Name[4]].isna().all()


@pytest.mark.parametrize("case", REFERENCE_CASES)
def test_reference_data_has_no_suspects(case):
    data, spec = get_reference_paths(case)
    assert list_suspects(read_squad(data, load_spec(spec))) == []
