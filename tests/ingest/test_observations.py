"""Trials, attributes and placeholders, as later stages get them."""

import pickle
import tomllib

import numpy as np
import pytest
from ingest.workspace import get_notes, get_results, make_column_csv, make_csv

from reporter.errors import InputError
from reporter.model.calendar import to_date
from reporter.model.snapshot import create_snapshot
from reporter.spec import load_spec

CONTENT = """Name,Date,Jump,Age,Injured on,Comment
A,2026-01-13,40,19,,Old advice
A,2026-03-13,44,20,25/02/2026,
A,2026-03-13,42,,,
B,2026-03-13,38,31,,Good work.
B,2026-03-13,40,31,,Land softly.
C,2026-01-13,47,,03/02/2026,Rest
"""
SPEC = '[data]\ndate = "Date"\n[metrics]\nJump = {}\n'


def test_squad_keeps_trials_and_other_snapshots_need_no_files(workspace):
    squad = pickle.loads(pickle.dumps(workspace.read(CONTENT + "B,2026-01-13,37,,,\n", SPEC)))
    assert list(squad.get_trials("Jump").value) == [40, 44, 42, 37, 38, 40, 47]
    assert list(squad.timeline.history["Jump"].trial_count) == [1, 2, 1, 2, 1]
    earlier = create_snapshot(squad.observations, load_spec(tomllib.loads("[data]\nuntil = 2026-02-01")))
    assert get_results(earlier, "Jump") == list(earlier.get_trials("Jump").value) == [40, 37, 47]
    assert earlier.get_numbers("Age", "key")["A"] == 19


def test_columns_as_labels_numbers_and_dates(workspace):
    squad = workspace.read(CONTENT, SPEC)
    assert list(squad.get_labels("age", "key")) == ["20", "31", ""]
    np.testing.assert_array_equal(squad.get_numbers("Age", "key"), [20, 31, np.nan])
    assert [str(to_date(day)) for day in squad.get_days("Injured on", "key").dropna()] == ["2026-02-25", "2026-02-03"]
    assert squad.is_numeric_column("Age", "key") and not squad.is_numeric_column("Comment", "key")
    with pytest.raises(InputError, match='key: no column "Agee"'):
        squad.get_labels("Agee", "key")
    with pytest.raises(InputError, match=r"row 3.*is not a number"):
        squad.get_numbers("Injured on", "key")


def test_comment_belongs_to_the_latest_test(workspace):
    squad = workspace.read(CONTENT, SPEC + '[profiles]\ncomment = "Comment"')
    assert list(squad.get_comments("Comment", "key")) == ["", "Good work. Land softly.", "Rest"]


@pytest.mark.parametrize(
    "cells",
    [
        ["41.5", "999", "-1", "38.5", "DNS", "44.5"],
        ["41,5", "999,0", "-1", "38,5", "n.t. 2", "44,5"],
        ["0:41.5", "999", "-1", "0:38.5", "dns", "0:44.5"],
    ],
)
def test_missing_declares_placeholders(workspace, cells):
    spec = '[metrics]\nTest = { missing = [999, -1, "DNS", "n.t. 2"], valid = [20, 60] }\nOther = {}'
    squad = workspace.read(make_column_csv(cells), spec)
    assert get_results(squad) == [41.5, None, None, 38.5, None, 44.5]
    assert not squad.notes and squad.suspects.empty


def test_athlete_with_only_suspect_results_stays_in_the_squad(workspace):
    squad = workspace.read(make_csv("Jump,Sprint", lambda index: [f"{40 + index},4.{10 + index}" if index else "0,0"]))
    assert squad.results.loc["Ana"].isna().all()
    assert squad.suspects[["athlete", "metric", "is_latest"]].to_numpy().tolist() == [
        ["Ana", "Jump", True],
        ["Ana", "Sprint", True],
    ]


@pytest.mark.parametrize(
    "entry", ['Fat = { show = ["profile"] }', '"F*" = { show = [] }', 'Ratio = { column = "Jump", per = "Fat" }']
)
def test_notes_quote_no_word_of_a_hidden_column(workspace, entry):
    content = "Name,Jump,Fat\nA,41,10.7\nB,DNF,pregnant\nC,47,24.8 (retest)\nD,40,9.1\nE,44,11.2\n"
    text = " ".join(
        get_notes(workspace.read(content, f'[data]\nunreadable = "skip"\n[metrics]\nJump = {{}}\n{entry}')).values()
    )
    assert "“DNF” (1)" in text and "row 4, column Fat" in text
    assert "pregnant" not in text and "24.8" not in text


def test_errors_name_the_true_cause_of_an_empty_squad(workspace):
    assert workspace.get_issue("Date,Athlete,Total\n,,\n,,\n").code == "no_rows"
    assert "since" not in workspace.get_error_message(
        "Name,Date,Jump\nA,2026-01-13,1\nB,2026-01-13,2\nC,2026-01-13,\n", SPEC
    )
    assert (
        workspace.get_issue(CONTENT, SPEC.replace("\n", "\nsince = 2026-03-01\n", 1)).code == "too_few_current_athletes"
    )
