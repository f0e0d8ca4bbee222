"""Dates as people type them."""

import datetime as dt

import pytest
from ingest.workspace import get_results

DATED = '[data]\ndate = "Date"\n'


def make_dated_csv(*dates):
    return "Name,Date,Test\n" + "".join(
        f'{name},"{date}",{index}\n' for index, date in enumerate(dates) for name in "ABC"
    )


def get_last_date(squad):
    return dt.date(1970, 1, 1) + dt.timedelta(squad.timeline.calendar.until)


@pytest.mark.parametrize(
    "typed",
    [
        *("2026-03-14", "2026/3/14", "20260314", "2026-03-14T09:30:00+01:00", "2026-03-14 09:30"),
        *("14/03/2026", "14.3.26", "3/14/2026 8:22 PM", "14-03-2026 09:30:15", "46095", "14.03.2026 9.30"),
        *("14 March 2026", "Mar 14, 2026", "14-Mar-26", "14MAR2026", "Saturday, March 14th, 2026", "14. März 2026"),
    ],
)
def test_spellings(workspace, typed):
    assert get_last_date(workspace.read(make_dated_csv(typed), DATED)) == dt.date(2026, 3, 14)


def test_one_date_settles_the_order_of_its_column(workspace):
    assert get_last_date(workspace.read(make_dated_csv("25/01/2026", "02/03/2026"), DATED)) == dt.date(2026, 3, 2)
    assert get_last_date(workspace.read(make_dated_csv("01/25/2026", "02/03/2026"), DATED)) == dt.date(2026, 2, 3)


def test_ambiguous_date_order_is_an_error(workspace):
    content = make_dated_csv("01/02/2026", "02/01/2026")
    assert "date_order" in workspace.get_error_message(content, DATED)
    assert get_results(workspace.read(content, DATED + 'date_order = "day-first"')) == [0, 0, 0]
    assert get_results(workspace.read(content, DATED + 'date_order = "month-first"')) == [1, 1, 1]


def test_single_ambiguous_date_is_shown_as_typed(workspace):
    calendar = workspace.read(make_dated_csv("01/12/2025"), DATED).timeline.calendar
    assert calendar.as_typed == {calendar.until: "01/12/2025"}


def test_single_ambiguous_date_is_an_error_if_it_changes_a_result(workspace):
    assert "date_order" in workspace.get_error_message(make_dated_csv("01/12/2025", "2025-06-20"), DATED)


def test_another_export_of_the_same_layout_settles_the_order(workspace):
    files = {"one.csv": make_dated_csv("01/25/2026"), "two.csv": make_dated_csv("02/03/2026", "02/04/2026")}
    assert get_last_date(workspace.read(files, DATED)) == dt.date(2026, 2, 4)


def test_both_orders_in_one_column_are_refused(workspace):
    assert "is day-first but row 5" in workspace.get_error_message(make_dated_csv("25/01/2026", "01/26/2026"), DATED)


@pytest.mark.parametrize("typed", ["31/02/2026", "14 March", "soon", ""])
def test_a_result_needs_a_whole_date(workspace, typed):
    assert 'row 5, column "Date"' in workspace.get_error_message(make_dated_csv("2026-01-20", typed), DATED)


@pytest.mark.parametrize("typo", ["2062-03-16", "2027-03-16", "2027-01-13", "2029-07-01", "2006-03-16"])
def test_mistyped_year_is_an_error_at_its_row(workspace, typo):
    content = make_dated_csv("2026-01-13", "2026-03-16") + f"D,{typo},1\n"
    assert f'row 8, column "Date": "{typo}" is far from the other dates' in workspace.get_error_message(content, DATED)
    assert get_last_date(workspace.read(content, DATED + 'unreadable = "skip"')) == dt.date(2026, 3, 16)


@pytest.mark.parametrize("date", ["2026-09-01", "2024-03-16", "2011-05-05"])
def test_late_retest_or_old_result_is_not_a_typo(workspace, date):
    assert len(workspace.read(make_dated_csv("2026-01-13", "2026-03-16") + f"A,{date},1\n", DATED).results) == 3


@pytest.mark.parametrize(
    ("iso_date", "expected"), [("2025-01-12 11:10:00", dt.date(2025, 1, 12)), ("2025-12-01", dt.date(2025, 12, 1))]
)
def test_one_day_in_two_files_is_one_date(workspace, iso_date, expected):
    files = {"jump.csv": make_dated_csv("01/12/2025"), "run.csv": make_dated_csv(iso_date).replace("Test", "Run")}
    squad = workspace.read(files, DATED)
    assert squad.timeline.latest_on.nunique(axis=1).max() == 1
    assert get_last_date(squad) == expected and not squad.timeline.calendar.as_typed
