"""`[report] pdf_engine`, and the fallback when an engine cannot be loaded."""

import subprocess
import sys

import pytest
from factories import make_squad_frame
from helpers import read_run_manifest

# WeasyPrint prints advice and raises OSError without Pango; on an Intel Mac, PlutoPrint is not installed.
BROKEN_MODULES = {"weasyprint": "print('advice')\nraise OSError('no Pango')", "plutoprint": "raise ImportError"}


def run_build(directory, setting, broken_engines, *arguments, athlete_count=3):
    for engine in broken_engines:
        (directory / f"{engine}.py").write_text(BROKEN_MODULES[engine])
    make_squad_frame(athlete_count, 3).to_csv(directory / "squad.csv", index=False)
    (directory / "spec.toml").write_text(f'[report]\nparts = "summary"\npdf_engine = "{setting}"')
    command = [sys.executable, "-m", "reporter", "build", "squad.csv", "spec.toml", "--format", "pdf", *arguments]
    return subprocess.run(command, cwd=directory, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("setting", "broken_engines", "report_engine", "profile_engine"),
    [
        ("auto", [], "weasyprint", "plutoprint"),
        ("auto", ["plutoprint"], "weasyprint", "weasyprint"),
        ("weasyprint", [], "weasyprint", "weasyprint"),
        ("plutoprint", ["weasyprint"], "plutoprint", "plutoprint"),
    ],
)
def test_engines_are_selected_and_recorded(tmp_path, setting, broken_engines, report_engine, profile_engine):
    result = run_build(tmp_path, setting, broken_engines, "--only", "Zedason")
    assert read_run_manifest(tmp_path / "report")["pdf_engines"] == {
        "profiles": profile_engine,
        "report": report_engine,
    }
    assert ("printed every PDF" in result.stderr) == (setting == "auto" and bool(broken_engines))


def test_missing_pango_is_reported_once_by_a_process_pool(tmp_path):
    result = run_build(tmp_path, "auto", ["weasyprint"], "--jobs", "2", athlete_count=20)
    assert (result.returncode, result.stdout, result.stderr.count("Pango library")) == (0, "", 1)
    assert set(read_run_manifest(tmp_path / "report")["pdf_engines"].values()) == {"plutoprint"}


@pytest.mark.parametrize(
    ("setting", "broken_engines", "advice"),
    [("weasyprint", ["weasyprint"], 'pdf_engine = "auto"'), ("auto", list(BROKEN_MODULES), "--format html,csv")],
)
def test_unavailable_engine_stops_before_anything_is_written(tmp_path, setting, broken_engines, advice):
    result = run_build(tmp_path, setting, broken_engines)
    assert (result.returncode, result.stdout) == (1, "")
    assert "needs the Pango library" in result.stderr
    assert advice in result.stderr
    assert not (tmp_path / "report").exists()
