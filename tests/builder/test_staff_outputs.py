"""Group reports, combined.pdf, figure images and the model, from `build`."""

import json

import pypdf
import pytest
from factories import make_directed_spec, make_squad_frame
from helpers import extract_text, get_profile_path, read_directory, read_run_manifest
from PIL import Image

import reporter
from reporter.builder import pages

REPORT = {"parts": ["summary"], "pdf_engine": "plutoprint", "split_by": "Unit", "combined_pdf": True}


@pytest.fixture
def frame():
    return make_squad_frame(6, 4).assign(Unit=["Line", "Backs", "", "Line", "Backs", "../Kicker"])


def list_bookmarks(reader, outline):
    """Return (title, page index) for each item of `outline`, followed by a list for an item's children."""
    return [
        list_bookmarks(reader, item)
        if isinstance(item, list)
        else (item.title, reader.get_destination_page_number(item))
        for item in outline
    ]


def test_each_group_has_a_report_that_names_only_its_athletes(frame, tmp_path):
    reporter.build(frame, make_directed_spec(frame, report=REPORT), tmp_path, formats="html,pdf", profiles=False)
    groups = read_run_manifest(tmp_path)["groups"]
    assert groups == {name: f"groups/{name.strip('./')}/report" for name in ("Line", "Backs", "../Kicker")}
    for group, stem in groups.items():
        for text in ((tmp_path / f"{stem}.html").read_text(), extract_text(tmp_path / f"{stem}.pdf")):
            assert [name for name in frame.Name if name in text] == frame.Name[frame.Unit == group].tolist()


@pytest.mark.parametrize("engine", ["auto", "plutoprint"])
def test_combined_pdf_has_staff_pages_then_profiles_by_group_with_bookmarks(frame, tmp_path, engine):
    spec = make_directed_spec(frame, title="Spring", report=REPORT | {"pdf_engine": engine})
    reporter.build(frame, spec, tmp_path, formats="pdf")
    reader = pypdf.PdfReader(tmp_path / "combined.pdf")
    first, bookmarks = len(reader.pages) - 6, list_bookmarks(reader, reader.outline)
    assert (first > 0, bookmarks[0][1], reader.metadata.title) == (True, 0, "Spring")
    assert bookmarks[-7:] == [
        ("../Kicker", first),
        [("Zedfson", first)],
        ("Backs", first + 1),
        [("Zedbson", first + 1), ("Zedeson", first + 2)],
        ("Line", first + 3),
        [("Zedason", first + 3), ("Zeddson", first + 4)],
        ("Zedcson", first + 5),
    ]
    for page, letter in zip(reader.pages[first:], "fbeadc", strict=True):
        assert f"Zed{letter}son" in page.extract_text()


@pytest.mark.parametrize("has_profiles", [True, False])
def test_combined_pdf_obeys_the_reports_show(frame, tmp_path, has_profiles):
    spec = make_directed_spec(frame, report=REPORT)
    spec["metrics"]["Test A"]["show"], spec["metrics"]["Test B"]["show"] = "profile", "report"
    reporter.build(frame, spec, tmp_path, formats="pdf", profiles=has_profiles)
    profile_texts = [page.extract_text() for page in pypdf.PdfReader(tmp_path / "combined.pdf").pages[-6:]]
    assert all("Test B" in text and "Test A" not in text for text in profile_texts)
    if has_profiles:
        assert "Test A" in extract_text(get_profile_path(tmp_path, "Zedason", "pdf"))


def test_workers_that_build_pages_give_the_same_bytes(frame, tmp_path, monkeypatch):
    spec = make_directed_spec(frame, report=REPORT)
    spec["metrics"]["Test A"]["show"] = "profile"
    reporter.build(frame, spec, tmp_path / "serial", formats="html,pdf", jobs=1)
    monkeypatch.setattr(pages, "_WORKER_STARTUP_SECONDS", 1e-6)
    reporter.build(frame, spec, tmp_path / "parallel", formats="html,pdf", jobs=2)
    assert read_directory(tmp_path / "parallel") == read_directory(tmp_path / "serial")


def test_figures_are_written_in_each_image_format_and_the_model_with_csv(tmp_path, caplog):
    frame = make_squad_frame(30, 4, qualities=1)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test B"]["label"] = "\U00010d00\U00010d01"
    reporter.build(frame, spec, tmp_path, formats="png,svg,csv")
    assert caplog.text.count("The figures show boxes") == caplog.text.count("Noto Sans Hanifi") == 1
    names = {path.stem for path in tmp_path.glob("figures/*.png")}
    assert "scree" in names
    assert names == {path.stem for path in tmp_path.glob("figures/*.svg")}
    assert Image.open(tmp_path / "figures/scree.png").info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert "Test A" in json.dumps(json.loads((tmp_path / "model.json").read_bytes()))
    assert not list(tmp_path.glob("report.*"))
