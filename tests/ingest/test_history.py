"""Trials, the history and the current result."""

import pytest
from ingest.workspace import get_notes

VISITS = [
    ("2024-01-10", "09:00", 10),
    ("2026-01-10", "09:00", 50),
    ("2026-03-10", "09:00", 20),
    ("2026-06-10", "2:00 PM", 31),
    ("2026-06-10", "09:00", 39),
    ("2026-06-10", "10:00", 26),
]
CONTENT = "Name,Date,Time,Jump\n" + "".join(
    f"{athlete},{d},{t},{value}\n" for d, t, value in VISITS for athlete in "ABC"
)


def make_spec(data="", metric='better = "higher"'):
    return f'[data]\ndate = ["Date", "Time"]\n{data}\n[metrics]\nJump = {{ {metric} }}'


@pytest.mark.parametrize(
    ("data", "metric", "expected"),
    [
        ("", 'better = "higher"', 32),
        ('trials = "best"', 'better = "higher"', 39),
        ('trials = "best"', 'better = "lower"', 26),
        ('trials = "best"', 'better = "zero"', 32),
        ('trials = "best"', "", 32),
        ('trials = "last"', "", 31),
        ('trials = "last"', 'better = "higher", trials = "best"', 39),
        ('current = "mean"', "", 34),
        ('current = "best"', 'better = "higher"', 50),
        ('current = "best"', 'better = "lower"', 20),
        ("", 'current = "mean"', 34),
        ('current = "mean"\nsince = "100 days"', "", 26),
        ('current = "mean"\nsince = 2026-03-10', "", 26),
        ('current = "mean"\nsince = 2024', "", 28),
        ("until = 2026-03-10", "", 20),
        ("until = 2025", "", 10),
    ],
)
def test_current_result(workspace, data, metric, expected):
    assert list(workspace.read(CONTENT, make_spec(data, metric)).results.Jump) == [expected] * 3


def test_history_stops_at_until(workspace):
    history = workspace.read(CONTENT, make_spec("until = 2026-03-10")).timeline.history["Jump"]
    assert list(history.value[history.get_athlete_slice(1)]) == [10, 50, 20]


def test_an_athlete_with_nothing_current_is_listed_and_not_ranked(workspace):
    squad = workspace.read(CONTENT.replace("Jump\n", "Jump\nOld,2024-01-10,09:00,99\n"), make_spec())
    assert list(squad.results.index) == ["A", "B", "C"]
    assert squad.unranked_names == ("Old",)
    assert (
        get_notes(squad)["nothing_current"].replace("\xa0", " ")
        == "1 athlete has no result after 10 Jun 2025, and so is not ranked: Old."
    )
    assert 99 not in squad.timeline.history["Jump"].value


def test_the_current_result_is_found_for_each_metric(workspace):
    content = "Name,Date,Jump,Pull\n" + "".join(
        f"{athlete},2026-01-01,1,2\n{athlete},2026-01-08,3,\n" for athlete in "ABC"
    )
    squad = workspace.read(content, '[data]\ndate = "Date"\n[metrics]\nJump = {}\nPull = {}')
    assert list(squad.results.loc["A"]) == [3, 2]
    assert squad.timeline.latest_on.Jump["A"] - squad.timeline.latest_on.Pull["A"] == 7


def test_years_as_dates(workspace):
    content = "Name,Year,Jump\n" + "".join(
        f"{athlete},{year},{year - 1990}\n" for year in (1999, 2000) for athlete in "ABC"
    )
    squad = workspace.read(content, '[data]\ndate = "Year"\ncurrent = "mean"')
    assert squad.timeline.calendar.yearly
    assert (squad.results.Jump["A"], squad.timeline.history["Jump"].value[0]) == (10, 9)


def test_repeated_ids_name_both_remedies(workspace):
    message = workspace.get_error_message("Name,Jump\nA,1\nB,2\nC,3\nB,4\n")
    assert '"B"' in message and "date =" in message and "trials =" in message


@pytest.mark.parametrize(
    ("data", "cause"), [("since = 2027", "leaves no results"), ("until = 2020", "before the first")]
)
def test_an_empty_window_is_explained(workspace, data, cause):
    assert cause in workspace.get_error_message(CONTENT, make_spec(data))


def test_since_needs_dates(workspace):
    assert "since needs dates" in workspace.get_error_message("Name,Jump\nA,1\nB,2\nC,3\n", "[data]\nsince = 2026")
