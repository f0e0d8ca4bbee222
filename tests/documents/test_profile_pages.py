import re

import numpy as np
import pypdf
import pytest
from factories import make_directed_spec, make_history_frame, make_squad_frame
from helpers import extract_text, get_profile_path, read_run_manifest

import reporter
from reporter.documents.model import Cards, Figure, Table, iter_blocks


def build_profile(frame, spec, athlete_index):
    return list(iter_blocks(reporter.analyse(frame, spec)._documents.build_profile(athlete_index).blocks))


def list_figure_names(blocks):
    return [block.name for block in blocks if isinstance(block, Figure)]


@pytest.mark.parametrize("engine", ["weasyprint", "plutoprint"])
@pytest.mark.parametrize(
    ("paper", "quality_count"), [("a4", 1), ("a4", 7), ("letter", 4), ("letter", 7), ("letter", 14)]
)
def test_fourteen_metrics_fit_one_page(paper, quality_count, engine, tmp_path):
    frame = make_history_frame(20, 14, 3).assign(Team="A rather long name for a group of athletes", Note="Well done.")
    frame.loc[40, ["Test A", "Test B"]] += 20
    frame.loc[40, "Test C"] = frame.loc[[1, 21, 41], "Test D"] = np.nan
    report = {"paper": paper, "parts": ["methods"], "pdf_engine": engine}
    data = {"date": "Date", "group": "Team", "current": "best"}
    spec = make_directed_spec(frame, report=report, data=data, profiles={"comment": "Note"})
    for index, metric in enumerate(spec["metrics"].values()):
        label = f"Concentric mean power over body mass, take {index}"
        metric |= {"quality": f"Quality {index % quality_count}", "label": label, "unit": "W/kg", "target": 50}
    spec["metrics"]["Test M"] |= {"better": None, "target": None}
    spec["metrics"]["Test N"]["better"] = "zero"
    athletes = ["Zedason", "Zedbson"]
    reporter.build(frame, spec, tmp_path, formats="html,pdf", only=athletes)
    for athlete in athletes:
        (page,) = pypdf.PdfReader(get_profile_path(tmp_path, athlete, "pdf")).pages
        assert round(page.mediabox.width) == {"a4": 595, "letter": 612}[paper]
        assert all(get_profile_path(tmp_path, athlete, suffix).stat().st_size < 200_000 for suffix in ("html", "pdf"))
    assert "not tested" in extract_text(get_profile_path(tmp_path, "Zedbson"))


def test_profile_names_nobody_else_and_no_page_holds_an_address(season):
    for athlete in read_run_manifest(season)["profiles"]:
        assert set(re.findall(r"Player.\d\d", get_profile_path(season, athlete).read_text("utf-8"))) == {athlete}
    pdf = get_profile_path(season, "Player 05", "pdf")
    assert set(re.findall(r"Player.\d\d", extract_text(pdf) + str(pypdf.PdfReader(pdf).metadata))) == {"Player 05"}
    for path in [season / "run.json", *season.rglob("*.html"), *season.rglob("*.csv")]:
        assert "example.org" not in path.read_text("utf-8")
    assert "example.org" not in extract_text(season / "report.pdf") + extract_text(pdf)


def test_profile_names_its_group_and_says_when_it_was_widened(season):
    assert "Compared within Defender (10 players)" in extract_text(get_profile_path(season, "Player 05"))
    widened = extract_text(get_profile_path(season, "Player 30"))
    assert "Goalkeeper · Compared within the whole squad (31 players)" in widened
    assert "fewer than 5 members" in widened


def test_returning_athlete_sees_percentages_of_the_level_before_and_the_comment(season):
    text = extract_text(get_profile_path(season, "Player 24"))
    assert "Against level before 20 Jun 2026" in text
    assert "Not yet back at the level before 20 Jun 2026 in 30 m sprint and Jump height." in text
    assert len(re.findall(r"\d+% of before", text)) >= 9
    assert "We will retest your jumps on Thursday" in text
    assert "retest your jumps" not in extract_text(get_profile_path(season, "Player 23"))


def test_suspect_result_stands_in_place_of_a_rank(season):
    assert re.search(
        r"10 m sprint 1.\d\d s 10 Aug 2026 0.00 s set aside",
        extract_text(get_profile_path(season, "Player 11")),
    )


def test_rows_keep_their_order_from_month_to_month():
    frame = make_history_frame(30, 8, 5)
    orders = set()
    for until in ("2026-01-31", "2026-03-31", "2026-05-31"):
        blocks = build_profile(frame, make_directed_spec(frame, data={"date": "Date", "until": until}), 0)
        (table,) = (block for block in blocks if isinstance(block, Table))
        orders.add(tuple(row.cells[0].content.name for row in table.rows))
    assert orders == {tuple(f"Test {letter}" for letter in "ABCDEFGH")}


def test_history_takes_the_place_of_the_wheel_and_the_map():
    single_date, several_dates = make_squad_frame(40, 6), make_history_frame(40, 6)
    assert list_figure_names(build_profile(single_date, make_directed_spec(single_date), 0)) == [
        "percentiles",
        "position",
    ]
    names = list_figure_names(build_profile(several_dates, make_directed_spec(several_dates), 0))
    assert names == [f"history_{number}" for number in range(1, 7)]


def test_wheel_has_no_sector_for_a_metric_without_a_direction():
    frame = make_squad_frame(40, 6)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test F"] = {}
    wheel = next(block for block in build_profile(frame, spec, 0) if isinstance(block, Figure))
    assert {label.text for label in wheel.drawing.labels if "Test" in label.text} == {
        f"Test {letter}" for letter in "ABCDE"
    }


def test_small_group_has_no_map_and_no_dots_for_team_mates():
    frame = make_squad_frame(46).assign(Sex=["F"] * 6 + ["M"] * 40, Sport="Gym")
    spec = make_directed_spec(frame, data={"group": ["Sex", "Sport"]})
    small, large = (build_profile(frame, spec, index) for index in (0, 10))
    assert ("position" in list_figure_names(small), "position" in list_figure_names(large)) == (False, True)
    small_strip, large_strip = (
        next(b for b in blocks if isinstance(b, Table)).rows[0].cells[2].picture.drawing for blocks in (small, large)
    )
    assert len(small_strip.shapes) == len(large_strip.shapes) - 1


def test_long_comment_is_printed_whole(tmp_path):
    comment = " ".join(f"word{index}" for index in range(900))
    frame = make_squad_frame(8).assign(Note=[comment, *[""] * 7])
    spec = make_directed_spec(frame, profiles={"comment": "Note"}, report={"parts": ["methods"]})
    reporter.build(frame, spec, tmp_path, formats="pdf", only="Zedason")
    assert comment in extract_text(get_profile_path(tmp_path, "Zedason", "pdf"))


def test_missing_font_is_named(tmp_path, caplog):
    frame = make_squad_frame(5)
    frame.loc[0, "Name"], frame.loc[1, "Name"] = "Ольга Nguyễn Σοφία", "\U00010d00\U00010d01"
    reporter.build(frame, {"report": {"parts": ["summary"]}}, tmp_path, formats="pdf")
    assert "Ольга Nguyễn Σοφία" in extract_text(get_profile_path(tmp_path, frame.Name[0], "pdf"))
    assert "Install the font Noto Sans Hanifi" in caplog.text


@pytest.mark.parametrize("engine", ["weasyprint", "plutoprint"])
def test_right_to_left_label_does_not_reorder_a_rank(engine, tmp_path):
    frame = make_squad_frame(12, 3, qualities=0)
    frame.loc[0, "Test A"] = 85
    spec = make_directed_spec(frame, report={"parts": ["methods"], "pdf_engine": engine})
    spec["metrics"]["Test A"]["label"] = "קפיצה"
    reporter.build(frame, spec, tmp_path, formats="pdf", only="Zedason")
    assert "(1st of 12)" in extract_text(get_profile_path(tmp_path, "Zedason", "pdf"))


def test_single_test_qualities_get_no_card_or_heading_and_body_size_gets_no_card():
    frame = make_squad_frame(30, 7)
    spec = make_directed_spec(frame)
    for name, quality in zip(
        spec["metrics"], ["Power", "Power", "Speed", "Agility", "Grip", "Size", "Size"], strict=True
    ):
        spec["metrics"][name] |= {"quality": quality} | ({"better": None} if quality == "Size" else {})
    document = reporter.analyse(frame, spec)._documents.build_profile(0)
    cards = [card for block in document.blocks if isinstance(block, Cards) for card in block.cards]
    assert [document.localiser.format_text(card.title) for card in cards] == ["Overall", "Power"]
    (table,) = (block for block in document.blocks if isinstance(block, Table))
    assert len(table.rows) == 7
    key = document.localiser.format_text(document.blocks[-1].content)
    assert "Power stands for Test A and Test B. Speed stands for Test C." in key


def test_spare_height_goes_to_the_rows_of_the_table():
    frames = [make_squad_frame(30, metric_count) for metric_count in (8, 14)]
    profiles = [build_profile(frame, make_directed_spec(frame), 0) for frame in frames]
    assert [block.is_spacious for blocks in profiles for block in blocks if isinstance(block, Table)] == [True, False]


def test_profile_says_when_a_missed_test_lowers_the_overall_rank():
    frame = make_squad_frame(20, 8)
    frame.loc[0, "Test A"] = frame.loc[:12, "Test B"] = np.nan
    documents = reporter.analyse(frame, make_directed_spec(frame))._documents
    keys = [
        documents.get_localiser("en").format_text(documents.build_profile(row).blocks[-1].content) for row in (0, 1)
    ]
    assert ["a missed test counts as a poor result" in key for key in keys] == [True, False]


@pytest.mark.parametrize("metric_count", [8, 12, 14])
def test_profile_of_one_date_fits_one_page_with_its_figures(metric_count, tmp_path):
    frame = make_squad_frame(12, metric_count).assign(Position=list("ABCD") * 3)
    spec = make_directed_spec(
        frame, data={"group": "Position"}, report={"parts": "methods", "pdf_engine": "plutoprint"}
    )
    for index, metric in enumerate(spec["metrics"].values()):
        metric["quality"] = f"Quality {index % 5}"
    reporter.build(frame, spec, tmp_path, formats="pdf")
    assert {len(pypdf.PdfReader(path).pages) for path in tmp_path.glob("profiles/*.pdf")} == {1}
    assert "Place in the group" in extract_text(get_profile_path(tmp_path, "Zedason", "pdf"))
