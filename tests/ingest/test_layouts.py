"""Long files, sides, patterns and several files at once."""

import pytest
from ingest.workspace import get_notes, get_results

WIDE = "Name,Team,Mass [kg],Force at 50 [N],Force at 100 [N]\nA,x,50,1000,1500\nB,y,80,1200,2000\nC,x,100,900,1900\n"
LONG = "Name,Test,Result,Unit\nA,Jump,41,cm\nA,Mile,4:31,\nB,Mile,5:00,\nB,Jump,38,cm\nC,jump,47,cm\n"
LONG_KEY = '[data]\nlong = { metric = "Test", value = "Result" }\n'
SIDES = "Name,Side,Hop\nA,Left,1\nA,Right,2\nB,Right,4\nB,Left,3\nC,Left,5\n"
JUMPS = "Name,Date,Height,Peak Force\nA,2026-01-05,41,2000\nB,2026-01-05,38,2100\nC,2026-01-05,47,2200\n"
PULLS = "Player,Date,RFD,Peak Force\nC,2026-01-09,9,3900\nB,2026-01-09,8,3500\nA,2026-01-09,7,3300\n"
BOTH = '[data]\ndate = "Date"\n[files."pull*"]\nid = "Player"\n[metrics]\nHeight = {}\nRFD = {}\n'


def test_long(workspace):
    squad = workspace.read(LONG, LONG_KEY)
    assert (get_results(squad, "Jump"), get_results(squad, "Mile")) == ([41, 38, 47], [271, 300, None])


def test_long_rejects_one_test_in_units_of_two_dimensions(workspace):
    assert '"cm", "kg"' in workspace.get_error_message(LONG.replace("38,cm", "15,kg"), LONG_KEY)


def test_split(workspace):
    squad = workspace.read(SIDES, '[data]\nsplit = "Side"')
    assert (get_results(squad, "Hop (Left)"), get_results(squad, "Hop (Right)")) == ([1, 3, 5], [2, 4, None])


def test_sides_are_pooled_only_with_trials(workspace):
    dated_content = (
        SIDES.replace("Name,", "Date,Name,").replace("\nA", "\n2026-01-05,A").replace("\nB", "\n2026-01-05,B")
    )
    dated_content = dated_content.replace("\nC", "\n2026-01-05,C")
    assert 'split = "Side"' in workspace.get_error_message(dated_content, '[data]\ndate = "Date"')
    squad = workspace.read(SIDES, '[data]\ntrials = "mean"')
    assert get_results(squad, "Hop") == [1.5, 3.5, 5]
    assert "“Left” and “Right”" in get_notes(squad)["pooled_labels"]


def test_asymmetries_and_remarks_are_not_sides(workspace):
    content = "Name,Balance,Notes\nA,1 L,sore left knee\nA,3 R,right ankle taped\nB,2 L,\nB,4 L,\nC,1 R,\n"
    squad = workspace.read(content, '[data]\ntrials = "mean"\n[metrics]\nBalance = {}')
    assert get_results(squad, "Balance") == [1, -3, 1]
    assert not squad.notes


def test_patterns_give_their_keys_to_every_match(workspace):
    squad = workspace.read(
        WIDE, '[metrics]\n"Force at *" = { better = "higher" }\n"Force at 50 [N]" = { label = "Early" }'
    )
    described = {(metric.label, metric.unit, metric.better) for metric in squad.metrics.values()}
    assert described == {("Early", "N", "higher"), ("Force at 100", "N", "higher")}


def test_per_divides_row_by_row(workspace):
    spec = '[data]\ntrials = "mean"\n[metrics]\nRelative = { column = "Force at 50 [N]", per = "Mass [kg]" }'
    squad = workspace.read(WIDE + "A,x,100,1000,1\n", spec)
    assert get_results(squad, "Relative") == [15, 15, 9]
    assert squad.metrics["Relative"].unit == "N/kg"


def test_where(workspace):
    content = WIDE + "D,X,70,1100,1700\n"
    assert list(workspace.read(content, '[data]\nwhere = { Team = "x" }').results.index) == ["A", "C", "D"]
    assert "where matches no row" in workspace.get_error_message(content, '[data]\nwhere = { Team = "z" }')


def test_every_unknown_column_is_named_with_the_nearest(workspace):
    message = workspace.get_error_message(WIDE, '[data]\ngroup = "Teem"\n[metrics]\n"Mas [kg]" = {}')
    assert 'Did you mean "Team"?' in message and 'Did you mean "Mass [kg]"?' in message


def test_counters_dates_and_constants_are_not_metrics_by_default(workspace):
    content = "Name,Bib,Date,Time,Load,Jump\nA,4,2026-01-05,10:10,0,41\n"
    content += "B,9,2026-01-05,10:15,0,38\nC,2,2026-01-05,11:00,0,47\n"
    squad = workspace.read(content)
    assert list(squad.metrics) == ["Jump"]
    columns = {code: text.partition(": ")[2] for code, text in get_notes(squad).items()}
    assert columns == {
        "unused_counter_columns": "“Bib”.",
        "unused_date_columns": "“Date” and “Time”.",
        "unused_constant_columns": "“Load”.",
    }


@pytest.mark.parametrize(
    "times", [("4:31", "5:02", "4:48"), ("19:12", "21:40", "23:05"), ("6:58.2", "7:10.4", "7:01.0")]
)
def test_race_times_beside_a_date_are_results_when_there_is_nothing_else(workspace, times):
    content = "Name,Date,Time\n" + "".join(
        f"{athlete},2026-01-05,{time}\n" for athlete, time in zip("ABC", times, strict=True)
    )
    assert workspace.read(content).metrics["Time"].notation == "clock"


def test_weekly_exports_stack_and_their_overlap_counts_once(workspace):
    later = JUMPS + "A,2026-01-05,45,2000\n" + "".join(f"{athlete},2026-01-12,44,2150\n" for athlete in "ABC")
    squad = workspace.read({"week1.csv": JUMPS, "week2.csv": later}, '[data]\ndate = "Date"')
    assert (squad.results.Height["A"], squad.timeline.history["Height"].value[0]) == (44, 43)


def test_different_tests_combine_by_athlete(workspace):
    squad = workspace.read({"jump.csv": JUMPS, "pull.csv": PULLS}, BOTH)
    assert squad.results.to_dict("list") == {"Height": [41, 38, 47], "RFD": [7, 8, 9]}


def test_one_header_in_two_layouts_is_not_pooled_by_default(workspace):
    files = {"jump.csv": JUMPS, "pull.csv": PULLS}
    assert "may not be one test" in workspace.get_error_message(files, BOTH + '"Peak Force" = {}')
    squad = workspace.read(files, BOTH + 'Pull = { column = "Peak Force", file = "pull*" }')
    assert get_results(squad, "Pull") == [3300, 3500, 3900]


def test_one_layout_on_two_scales_is_not_pooled_by_default(workspace):
    in_inches = JUMPS.replace("-05", "-12").replace(",41,", ",16,").replace(",38,", ",15,").replace(",47,", ",19,")
    assert "by a factor of 2.5" in workspace.get_error_message(
        {"a.csv": JUMPS, "b.csv": in_inches}, '[data]\ndate = "Date"'
    )


def test_a_roster_adds_group_and_address_and_names_who_is_missing(workspace):
    roster = "Name,Position,Email\nC,Back,c@example.org\nB,Prop,\nA,back,a@example.org\nE,Back,e@example.org\n"
    spec = '[data]\ngroup = "Position"\n[files."*roster*"]\nroster = true\n[email]\naddress = "Email"'
    squad = workspace.read({"jump.csv": JUMPS + "D,2026-01-05,40,2050\n", "roster.csv": roster}, spec)
    assert list(squad.groups.Position) == ["Back", "Prop", "Back"]
    assert list(squad.addresses) == ["a@example.org", "", "c@example.org"]
    assert get_notes(squad)["not_on_roster"].endswith(": D.")
    assert get_notes(squad)["never_tested"].endswith(": E.")


def test_lookalike_names_are_reported_and_kept_apart(workspace):
    squad = workspace.read("Name,Jump\nJosé Ruiz,1\njose  ruiz,2\nSøren,3\nSoren,4\nAna,5\n")
    assert len(squad.results) == 5
    assert get_notes(squad)["similar_names"].endswith(": “José Ruiz” and “jose  ruiz”; “Soren” and “Søren”.")


def test_first_and_last_name_make_one_id(workspace):
    squad = workspace.read("First name,Last name,Jump\nAna,Lima,1\nAna,Ruiz,2\nBen,Lima,3\n")
    assert list(squad.results.index) == ["Ana Lima", "Ana Ruiz", "Ben Lima"]


def test_namesakes_with_distinct_codes_are_not_merged(workspace):
    rows = [("P1", "Ana"), ("P2", "Ana"), ("P3", "Ben"), ("P4", "Cy"), ("P5", "Di")]
    content = "Athlete ID,Name,Date,Jump\n" + "".join(f"{c},{name},2026-01-05,{c[1]}\n" for c, name in rows)
    assert 'id = "Athlete ID"' in workspace.get_error_message(content, '[data]\ndate = "Date"')
    squad = workspace.read(content, '[data]\ndate = "Date"\nid = "Athlete ID"\nname = "Name"')
    assert squad.names.to_dict() == dict(rows)


def test_transposed_table_is_an_error(workspace):
    transposed = "Test,Ana,Ben,Cleo\nJump,41,38,47\nSprint,4.1,4.3,4.0\nSquat,90,120,85\n"
    assert "a row for each test" in workspace.get_error_message(transposed)
    assert list(workspace.read(transposed, '[data]\nid = "Test"').results.index) == ["Jump", "Sprint", "Squat"]
