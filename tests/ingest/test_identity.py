"""One id is one person, and one person has one id."""

import pytest
from ingest.workspace import get_notes, get_results, make_csv

DATED = '[data]\ndate = "Date"\n'
NAMES = ["John Smith", "Ana Silva", "Ben Okafor", "Cara Jones", "Dan Meyer", "Eve Rossi"]


def make_history(header, entries, default):
    """Return a CSV in which John Smith has the (date, value) `entries`, and the others have `default`."""
    content = make_csv(
        f"Date,{header},Jump", lambda index: [f"2026-01-12,{default.format(index)},{40 + index}"], NAMES[1:]
    )
    return content + "".join(f"John Smith,{date},{value},{45 + index}\n" for index, (date, value) in enumerate(entries))


def make_session(date, names):
    return make_csv("Date,Jump", lambda index: [f"{date},{40 + index + int(date[6])}"], [f'"{name}"' for name in names])


@pytest.mark.parametrize(
    ("header", "default", "entries"),
    [
        ("Athlete ID", "P{}", [("2026-01-12", "P90"), ("2026-06-12", "P91")]),
        ("Sex", "F", [("2026-01-12", "M"), ("2026-06-12", "F")]),
        ("DOB", "2001-01-01", [("2026-01-12", "1999-05-04"), ("2026-06-12", "2008-05-04")]),
        ("Team", "U18", [("2026-01-12", "U18"), ("2026-01-12", "Seniors")]),
        ("Squad", "U18", [("2026-01-12", "U18"), ("2026-01-14", "Seniors")]),
        ("Club", "A", [("2026-01-12", "A"), ("2026-01-26", "B"), ("2026-02-12", "A"), ("2026-02-26", "B")]),
        ("Position", "Back", [("2026-01-12", "Back"), ("2026-01-12", "Forward")]),
    ],
)
def test_conflicting_attribute_is_an_error_that_its_settings_resolve(workspace, header, default, entries):
    content = make_history(header, entries, default)
    issue = workspace.get_issue(content, DATED + 'id = "Name"')
    assert (issue.code, issue.parameters["column"], issue.parameters["athletes"]) == (
        "conflicting_identity",
        header,
        ["John Smith"],
    )
    settings = "".join(f"{key} = {value!r}\n" for key, value in issue.parameters["settings"].items())
    assert len(workspace.read(content, DATED + settings).results) == 7


def test_two_addresses_at_once_are_an_error(workspace):
    content = make_history(
        "Contact", [("2026-01-12", "a@example.org"), ("2026-01-12", "b@example.org")], "p{}@example.org"
    )
    assert workspace.get_issue(content, DATED + '[email]\naddress = "Contact"').code == "conflicting_identity"


def test_the_remedy_for_namesakes_names_the_file_that_lacks_the_column(workspace):
    history = make_history("Team", [("2026-01-12", "U18"), ("2026-01-12", "Seniors")], "U18")
    files = {"tests.csv": history, "roster.csv": make_csv("Email", lambda index: [f"p{index}@example.org"], NAMES)}
    message = workspace.get_error_message(files, DATED + '[files."roster.csv"]\nroster = true')
    assert '"John Smith A" and "John Smith B"; or add the column "Team" to "roster.csv" and set id =' in message


def test_namesakes_in_two_files_or_on_a_roster_are_an_error(workspace):
    files = {
        f"{team}.csv": make_csv(
            "Date,Team,Jump", lambda index, team=team, day=day: [f"2026-01-{day},{team},{40 + index}"], names
        )
        for team, day, names in (("U18", 12, NAMES[:4]), ("Seniors", 13, NAMES[3:]))
    }
    assert workspace.get_issue(files, DATED).parameters["athletes"] == ["Cara Jones"]
    roster = make_csv("Email", lambda index: [f"p{index}@example.org"], [*NAMES, "Ana Silva"])
    files = {"jump.csv": make_session("2026-01-12", NAMES), "roster.csv": roster}
    assert workspace.get_issue(files, DATED + '[files."roster*"]\nroster = true').parameters["athletes"] == [
        "Ana Silva"
    ]


def test_one_code_with_two_names_is_an_error(workspace):
    content = "ID,Name,Date,Jump\n" + "".join(
        f"P{index % 5},{name},2026-01-12,{40 + index}\n" for index, name in enumerate(NAMES)
    )
    assert workspace.get_issue(content, DATED + 'id = "ID"\nname = "Name"').parameters["athletes"] == ["P0"]


@pytest.mark.parametrize(
    ("header", "default", "entries"),
    [
        ("Team", "U18", [("2026-01-12", "U18"), ("2026-03-12", "Seniors")]),
        (
            "Team",
            "U18",
            [("2026-01-12", "U18"), ("2026-01-13", "U18"), ("2026-01-14", "Seniors"), ("2026-01-15", "Seniors")],
        ),
        ("Team", "A", [("2026-01-12", "A"), ("2026-03-12", "B"), ("2026-05-12", "A")]),
        ("Position", "Back", [("2026-01-12", "Back"), ("2026-01-15", "Wing"), ("2026-01-19", "Back")]),
        ("Sex", "F", [("2026-01-12", "M"), ("2026-06-12", "male")]),
        ("DOB", "2001-01-01", [("2026-01-12", "1999-05-04"), ("2026-06-12", "04/05/1999")]),
        ("Test ID", "T{}", [("2026-01-12", "T90"), ("2026-06-12", "T91")]),
        ("Coach email", "c@example.org", [("2026-01-12", "c@example.org"), ("2026-01-13", "d@example.org")]),
    ],
)
def test_changes_over_time_and_other_spellings_are_one_athlete(workspace, header, default, entries):
    squad = workspace.read(make_history(header, entries, default), DATED + "[metrics]\nJump = {}")
    assert len(squad.results) == 6 and squad.results.Jump["John Smith"] == 44 + len(entries)


def test_latest_address_is_used(workspace):
    content = make_history(
        "Email", [("2026-06-12", "new@example.org"), ("2026-01-12", "old@example.org")], "p{}@example.org"
    )
    assert workspace.read(content, DATED + '[email]\naddress = "Email"').addresses["John Smith"] == "new@example.org"


def test_vendors_may_have_their_own_codes_and_team_names(workspace):
    files = {
        "jump.csv": make_csv(
            "Date,ID,Team,Jump,Depth", lambda index: [f"2026-01-12,J{index},First XV,{40 + index},{index}.5"]
        ),
        "pull.csv": make_csv(
            "Date,ID,Team,Pull,RFD", lambda index: [f"2026-01-12,{900 + index},1st team,{90 + index},{index}.5"]
        ),
    }
    assert workspace.read(files, DATED).results.shape == (12, 4)


@pytest.mark.parametrize("template", ["{1}, {0}", "{1},{0}", "{2}, {0}"])
def test_surname_first_joins_given_name_first(workspace, template):
    inverted = [template.format(*name.split(), name.split()[1].upper()) for name in NAMES]
    files = {"a.csv": make_session("2026-03-12", inverted), "b.csv": make_session("2026-01-12", NAMES)}
    squad = workspace.read(files, DATED + f'[supplementary]\nathletes = ["{inverted[0]}"]')
    assert squad.results.Jump.to_dict() == {name: 43 + index for index, name in enumerate(NAMES)}
    assert squad.supplementary["John Smith"] and get_notes(squad)["reordered_names"].startswith("6 names")


def test_names_in_both_orders_on_one_date_are_not_joined(workspace):
    assert len(workspace.read(make_session("2026-01-12", [*NAMES, "Smith, John"]), DATED).results) == 7


@pytest.mark.parametrize(
    "spelling", ["Jon Smith", "J. Smith", "Smith John", "John Smyth", "John A. Smith", "john smith"]
)
def test_near_miss_is_suggested_and_aliases_joins_it(workspace, spelling):
    files = {"a.csv": make_session("2026-01-12", NAMES), "b.csv": make_session("2026-03-12", [spelling, *NAMES[1:]])}
    squad = workspace.read(files, DATED)
    assert len(squad.results) == 7 and f"“{spelling}”" in get_notes(squad)["similar_names"]
    squad = workspace.read(files, DATED + f'aliases = {{ "{spelling}" = "John Smith" }}')
    assert get_results(squad, "Jump") == [43, 44, 45, 46, 47, 48] and "similar_names" not in get_notes(squad)


def test_similar_names_tested_together_are_not_suggested(workspace):
    assert not workspace.read(make_session("2026-01-12", [*NAMES, "Joan Smith"]), DATED).notes


def test_unused_alias_is_reported(workspace):
    squad = workspace.read(make_session("2026-01-12", NAMES), DATED + 'aliases = { "Jon Smth" = "John Smith" }')
    assert "“Jon Smth”" in get_notes(squad)["unused_aliases"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Łukasz Wałęsa", "cp1250"), ("Michał Nowak", "cp1250"), ("Tomáš Šťastný", "cp1250"), ("Иван Петров", "cp1251")],
)
def test_garbled_name_is_an_error_that_names_encoding(workspace, name, encoding):
    content = make_session("2026-01-12", [*NAMES, name]).encode(encoding)
    assert "encoding = " in workspace.get_error_message(content)
    assert name in workspace.read(content, f'[data]\nencoding = "{encoding}"').results.index


def test_twice_encoded_name_is_an_error(workspace):
    assert workspace.get_issue(make_session("2026-01-12", [*NAMES, "MuÃ±oz"])).code == "garbled_text"


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_western_names_are_not_garbled(workspace, encoding):
    names = [
        "Muñoz",
        "O’Neil",
        "D´Arcy",
        "Mª José",
        "SÃO JOÃO",
        "Þórður Ægisson",
        "Jääskeläinen",
        "Åsa Øberg",
        "Šimon Žák",
        "Gal·la",
    ]
    assert list(workspace.read(make_session("2026-01-12", names).encode(encoding)).results.index) == names
