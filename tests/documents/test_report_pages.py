"""The report as a whole: its PDF, page one and the squad pages."""

import re
import tomllib

import numpy as np
import pypdf
import pytest
from factories import make_directed_spec, make_history_frame, make_squad_frame
from helpers import extract_text, get_example_paths, get_profile_path, get_public_data_path, get_reference_paths

import reporter

JARGON = re.compile(
    r"eigen|loading|cos²|cos2|PC\d|\bp [=<]|variance|component|factor|correlat|z-score|η|pattern|\bsides?\b|leans? to",
    re.IGNORECASE,
)


def read_page_one(directory):
    return " ".join(pypdf.PdfReader(directory / "report.pdf").pages[0].extract_text().split())


def build_text(directory, data, spec, *parts):
    spec = spec if isinstance(spec, dict) else tomllib.loads(spec.read_text("utf-8"))
    spec = spec | {"report": spec.get("report", {}) | {"parts": list(parts)}}
    reporter.build(data, spec, directory, formats="html", profiles=False)
    return extract_text(directory / "report.html")


def test_report_pdf_is_small_tagged_numbered_and_bookmarked(decathlon):
    pdf = pypdf.PdfReader(decathlon / "report.pdf")
    assert (decathlon / "report.pdf").stat().st_size < 2e6
    assert "/StructTreeRoot" in pdf.root_object
    titles = {entry.title for entry in pdf.outline if not isinstance(entry, list)}
    assert {"The squad", "The analysis", "Methods"} <= titles
    assert f"2 / {len(pdf.pages)}" in pdf.pages[1].extract_text()


@pytest.mark.parametrize("name", ["decathlon", "season"])
def test_page_one_stands_alone(name, request):
    directory = request.getfixturevalue(name)
    assert pypdf.PdfReader(directory / "report.pdf").pages[1].extract_text().startswith("The squad")
    assert not JARGON.findall(read_page_one(directory))


def test_page_one_of_the_season_reports_what_was_planted(season):
    text = read_page_one(season)
    attention, _, remainder = text.partition("Needs attention")[2].partition("Going well")
    assert {"Player 24", "Player 20", "Player 30"} <= set(re.findall(r"Player \d\d", attention))
    assert {"Player 05", "Player 09"} <= set(re.findall(r"Player \d\d", remainder.partition("The squad over time")[0]))
    assert "clearly improved in Squat" in text
    assert "Endurance is the focus until November." in text
    assert "On target" in text
    assert re.search(r"Player 11 ?: 10 m sprint: a result of 0.00 s was set aside", text)


def test_page_one_of_the_decathlon_keeps_the_conclusions_of_the_lessons(decathlon):
    text = read_page_one(decathlon)
    all_rounders = re.search(r"(\w+), (\w+) and (\w+) are the best all-rounders", text)
    assert set(all_rounders.groups()) == {"Karpov", "Sebrle", "Clay"}
    assert "Better in Running" in text
    assert "Better in Throwing" in text


def test_staff_pages_and_profiles_carry_no_jargon(season):
    staff_pages = extract_text(season / "report.html").partition("The analysis")[0]
    profiles = [extract_text(path) for path in (season / "profiles").iterdir()]
    assert "Everyone’s results" in staff_pages
    assert len(profiles) >= 31
    assert not JARGON.findall(" ".join([staff_pages, *profiles]))


def test_page_one_without_directions_describes_and_does_not_judge(tmp_path):
    text = build_text(tmp_path, *get_example_paths("ais"), "summary")
    assert "The groups differ most in" in text
    assert not re.search(r"Better in|[Ss]tronger|[Ww]eaker|[Ll]ead|[Ss]tands out|to gain", text)


def test_page_one_warns_of_a_column_that_divides_an_ungrouped_squad(tmp_path):
    assert "differ a great deal by sex" in build_text(tmp_path, get_public_data_path("ais.csv"), {}, "summary")


def test_leader_of_the_heptathlon_opens_the_report(tmp_path):
    text = build_text(tmp_path, *get_reference_paths("heptathlon"), "summary")
    assert re.search(r"tests Joyner-Kersee \(USA\), ", text)


def test_every_picture_has_alt_text_and_nothing_is_fetched(decathlon):
    for path in (decathlon / "report.html", get_profile_path(decathlon, "Clay")):
        html = path.read_text("utf-8")
        assert html.count("<img ") == len(re.findall(r'<img src="data:[^"]+" alt="[^"]+"', html)) > 0
        assert not re.search(r'(src|href)="(?!data:|#)|url\((?!data:)', html)


def test_large_squad_shows_its_extremes_in_print_and_everyone_on_screen(tmp_path):
    frame = make_squad_frame(130)
    reporter.build(frame, make_directed_spec(frame, report={"parts": ["squad"]}), tmp_path, profiles=False)
    assert "12 highest and, below the line, the 12 lowest of 130" in extract_text(tmp_path / "report.pdf")
    assert set(frame.Name) <= set(extract_text(tmp_path / "report.html").split())


def test_every_athlete_with_an_alert_is_named_when_page_one_overflows(tmp_path):
    frame = make_history_frame(60, 4, 6)
    fallen = frame.Name[:14].tolist()
    frame.loc[frame.Name.isin(fallen) & (frame.Date == frame.Date.max()), "Test A"] -= 15
    reporter.build(frame, make_directed_spec(frame, report={"parts": ["summary", "squad"]}), tmp_path, profiles=False)
    assert set(fallen) <= set(re.findall(r"Zed\w+", read_page_one(tmp_path)))
    assert pypdf.PdfReader(tmp_path / "report.pdf").pages[1].extract_text().startswith("The squad")


def test_group_report_holds_nothing_of_other_athletes(tmp_path):
    frame = make_history_frame(21, 4, 4)
    frame["Unit"] = np.resize(["Solo", *["Line"] * 9, *["Back"] * 11], len(frame))
    frame.loc[frame.Unit != "Line", "Test A"] += 0.001
    spec = make_directed_spec(frame, report={"split_by": "Unit"})
    spec["data"]["group"] = "Unit"
    built = reporter.build(frame, spec, tmp_path, formats="html", profiles=False)
    for unit, names in frame.groupby("Unit").Name:
        html = (tmp_path / "groups" / unit / "report.html").read_text("utf-8")
        assert set(re.findall(r"Zed[a-z]+son", html)) == set(names)
    line_text = extract_text(tmp_path / "groups/Line/report.html", with_dialogs=True)
    other_results = built.analysis.tables["results"].drop(frame.Name[frame.Unit == "Line"])["Test A"]
    assert "Everyone’s results" in line_text
    assert not [value for value in other_results if f"{value:.3f}" in line_text]


@pytest.mark.parametrize("group", ["Forward", "Goalkeeper"])
def test_group_report_headlines_no_chance_change(group, season):
    opening = extract_text(season / "groups" / group / "report.html").partition("Needs attention")[0]
    assert "needs a look" in opening
    assert not re.search("agility|sprint", opening)


def test_report_on_one_comparison_group_does_not_speak_of_several(season):
    assert not re.search("each group|own group", extract_text(season / "groups/Forward/report.html"))
    assert "Ranked in" in extract_text(season / "groups/Goalkeeper/report.html")


def test_one_jump_after_a_level_history_is_not_called_gradual(season):
    assert "Jump height is clearly better than usual: 45.2 cm against 39.3 cm." in read_page_one(season)


def test_page_one_explains_only_what_it_shows(tmp_path):
    frame = make_squad_frame(12, 3)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test A"] |= {"limit": frame["Test A"].nsmallest(2).mean(), "target": frame["Test A"].median()}
    text = build_text(tmp_path, frame, spec, "summary")
    assert "needs a look. In Test A, 6 of 12 meet the target." in text
    assert not re.search("band|by chance|widest gap", text)


def test_drop_stays_on_page_one_behind_many_results_beyond_a_limit(tmp_path):
    frame = make_history_frame(40, 2, 6)
    frame.loc[frame.Name.isin(frame.Name[1:30]), "Test B"] += 1000
    frame.loc[frame.Name == frame.Name[0], "Test A"] = [50, 50, 50, 50, 20, 45]
    spec = make_directed_spec(frame)
    spec["metrics"]["Test A"]["typical_error"] = 2
    spec["metrics"]["Test B"]["limit"] = 500
    assert f"Also: {frame.Name[0]} (Test A)" in build_text(tmp_path, frame, spec, "summary")
