import errno
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
from factories import make_squad_frame
from helpers import get_profile_path, read_directory, read_run_manifest

import reporter
from reporter.output.filenames import assign_profile_paths
from reporter.output.journal import lock_directory
from reporter.output.manifest import hash_file

SUMMARY_SPEC = {"report": {"parts": ["summary"]}}


def build_squad(frame, directory, **options):
    return reporter.build(frame, SUMMARY_SPEC, directory, **{"formats": "html,csv"} | options)


def test_manifest_describes_the_directory(decathlon):
    run = read_run_manifest(decathlon)
    assert set(run["files"]) == {name for name in read_directory(decathlon) if name != "run.json" and name[0] != "."}
    assert all(hash_file(decathlon / name) == entry["sha256"] for name, entry in run["files"].items())
    assert {entry["inputs"] for entry in run["files"].values()} == {run["fingerprint"]}
    assert run["choices"]["pca"]["components"] == 3
    assert run["profiles"]["SEBRLE"].lower() != run["profiles"]["Sebrle"].lower()


def test_csv_tables_keep_full_precision(tmp_path):
    tables = build_squad(make_squad_frame(), tmp_path, formats="csv").analysis.tables
    assert {path.stem for path in (tmp_path / "tables").iterdir()} == set(tables)
    written = pd.read_csv(tmp_path / "tables/pca_athlete_coord.csv", index_col=0, dtype=str)
    assert (written.map(float).to_numpy() == tables["pca_athlete_coord"].to_numpy()).all()
    assert not list(tmp_path.glob("report*"))


def test_rebuild_removes_only_generated_profiles_of_leavers(tmp_path):
    build_squad(make_squad_frame(8, 2), tmp_path)
    (tmp_path / "profiles/mine.html").write_text("mine")
    leaver_path = get_profile_path(tmp_path, "Zedhson")
    build_squad(make_squad_frame(7, 2), tmp_path, only="Zedason")
    assert leaver_path.exists()
    run = read_run_manifest(tmp_path)
    assert run["files"]["profiles/Zedbson.html"]["inputs"] != run["fingerprint"]
    build_squad(make_squad_frame(7, 2), tmp_path)
    assert not leaver_path.exists()
    assert len(read_run_manifest(tmp_path)["profiles"]) == 7
    assert (tmp_path / "profiles/mine.html").read_text() == "mine"


@pytest.mark.parametrize("name", ["report.html", "run.json", "profiles/Zedason.html", "tables/results.csv", "profiles"])
def test_a_file_that_no_build_wrote_is_never_overwritten(name, tmp_path):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text("mine")
    with pytest.raises(reporter.InputError, match=name):
        build_squad(make_squad_frame(5, 2), tmp_path)
    assert read_directory(tmp_path) == {name: b"mine"}


def test_an_edited_file_is_kept(tmp_path):
    build_squad(make_squad_frame(5, 2), tmp_path)
    (tmp_path / "tables/results.csv").write_text("my notes")
    build_squad(make_squad_frame(5, 2), tmp_path)
    assert (tmp_path / "tables/results (edited 1).csv").read_text() == "my notes"


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_failed_build_leaves_previous_build_unchanged(failure, tmp_path, monkeypatch):
    build_squad(make_squad_frame(5, 2), tmp_path)
    before, write = read_directory(tmp_path), Path.write_bytes

    def fail(path, content):
        if path.name == "ranks.csv":
            raise failure
        return write(path, content)

    monkeypatch.setattr(Path, "write_bytes", fail)
    with pytest.raises((reporter.BuildError, KeyboardInterrupt)) as raised:
        build_squad(make_squad_frame(5, 2, seed=1), tmp_path)
    assert raised.type is KeyboardInterrupt or "No space left" in str(raised.value)
    assert read_directory(tmp_path) == before


@pytest.mark.parametrize(("method", "is_committed"), [("write_bytes", False), ("replace", True)])
def test_killed_build_is_atomic(method, is_committed, tmp_path):
    build_squad(make_squad_frame(5, 2), tmp_path / "out")
    build_squad(make_squad_frame(5, 2, seed=1), tmp_path / "new")
    expected = read_directory(tmp_path / ("new" if is_committed else "out"))
    script = f"""
import os, pathlib, reporter, factories
original = pathlib.Path.{method}
pathlib.Path.{method} = lambda path, other: os._exit(9) if path.name == "ranks.csv" else original(path, other)
reporter.build(factories.make_squad_frame(5, 2, seed=1), {SUMMARY_SPEC}, {str(tmp_path / "out")!r}, formats="html,csv")
"""
    environment = {"PYTHONPATH": str(Path(__file__).parent.parent)}
    assert subprocess.run([sys.executable, "-c", script], env=os.environ | environment).returncode == 9
    with lock_directory(tmp_path / "out"):
        assert read_directory(tmp_path / "out") == expected


def test_concurrent_build_is_locked_out(tmp_path):
    with lock_directory(tmp_path), pytest.raises(reporter.BuildError, match="in use by another build"):
        build_squad(make_squad_frame(5, 2), tmp_path)


def test_uncreatable_directory_is_named(tmp_path):
    (tmp_path / "file").write_text("")
    with pytest.raises(reporter.InputError, match="is a file"):
        build_squad(make_squad_frame(5, 2), tmp_path / "file")
    with pytest.raises(reporter.BuildError, match=r"Cannot write .*inside"):
        build_squad(make_squad_frame(5, 2), tmp_path / "file" / "inside")


def test_profile_path_is_never_reassigned_to_a_namesake():
    first = assign_profile_paths({"1": "Sam Lee"}, {})
    second = assign_profile_paths({"2": "sam lee"}, first)
    assert first == {"1": "profiles/Sam-Lee"}
    assert second["2"].lower() != first["1"].lower()
    assert assign_profile_paths({"1": "Sam Lee", "2": "sam lee"}, first | second) == first | second


def test_edited_profile_of_a_leaver_is_kept_and_causes_no_conflict(tmp_path):
    build_squad(make_squad_frame(8, 2), tmp_path)
    get_profile_path(tmp_path, "Zedhson").write_text("my notes")
    build_squad(make_squad_frame(7, 2), tmp_path)
    build_squad(make_squad_frame(8, 2), tmp_path)
    assert (tmp_path / "profiles/Zedhson (edited 1).html").read_text() == "my notes"


def test_name_without_a_letter_or_digit_gets_a_visible_path():
    assert assign_profile_paths({"1": "\U0001f3c3\u200d\u2640\ufe0f"}, {}) == {"1": "profiles/athlete"}
