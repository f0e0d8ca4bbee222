"""What a second build into the same directory keeps, removes, refuses and reports."""

import logging
from pathlib import Path

import pytest
from helpers import read_directory, read_run_manifest
from hypothesis import given
from hypothesis import strategies as st

from reporter.errors import BuildError, InputError
from reporter.output.artifacts import Artifact, OutputPlan
from reporter.output.filenames import assign_group_paths
from reporter.output.transaction import open_transaction

FIRST_TEAM = ["Ana Silva", "Ben Okoro", "Cy Young", "Di Müller"]
SECOND_TEAM = ["Ed Fox", "Flo Gray", "Gus Hall", "Ana Silva"]


def commit_build(directory, names, formats=("html", "pdf"), *, ids=None, extra_paths=(), only=None, **plan_options):
    """Commit placeholder pages for `names`, whose ids are `ids` or the names, and the staff files `extra_paths`."""
    athlete_names = dict(zip(ids or names, names, strict=True))
    plan_options = {"fingerprint": repr(names), "is_partial": only is not None} | plan_options
    plan = OutputPlan(formats=frozenset(formats), athlete_names=athlete_names, **plan_options)
    with open_transaction(directory, plan) as transaction:
        artifacts = [Artifact(path) for path in extra_paths]
        for suffix in {"html", "pdf"}.intersection(formats):
            artifacts.append(Artifact(f"report.{suffix}"))
            artifacts += [transaction.get_profile_artifact(key, suffix) for key in only or athlete_names]
            artifacts += [transaction.get_group_artifact(group, suffix) for group in plan.groups]
        for artifact in artifacts:
            transaction.write(artifact, f"{artifact.path} {plan.fingerprint}".encode())
        summary = transaction.commit(transaction.build_manifest({}), b"{}")
    summary.log()
    return summary


@pytest.mark.parametrize("ids", [None, ["1", "2", "3", "4"]])
@pytest.mark.parametrize("options", [{}, {"formats": ["html"]}, {"formats": ["csv"]}])
def test_another_squad_is_refused_and_nothing_changes(tmp_path, ids, options):
    commit_build(tmp_path, FIRST_TEAM, ids=ids)
    expected = read_directory(tmp_path)
    with pytest.raises(InputError, match=r"another squad.*--replace"):
        commit_build(tmp_path, SECOND_TEAM, ids=ids, **options)
    assert read_directory(tmp_path) == expected


def test_another_squad_is_refused_after_a_build_without_profiles(tmp_path):
    commit_build(tmp_path, FIRST_TEAM, ["csv"], extra_paths=["tables/results.csv"])
    with pytest.raises(InputError, match="another squad"):
        commit_build(tmp_path, SECOND_TEAM)


@pytest.mark.parametrize("only", [None, ["Ed Fox"]])
def test_replace_leaves_no_file_of_the_other_squad(tmp_path, only):
    commit_build(tmp_path / "reused", FIRST_TEAM, groups=["Line"], extra_paths=["report.xlsx", "figures/scree.png"])
    for name in ("reused", "new"):
        commit_build(tmp_path / name, SECOND_TEAM, ["html"], replace=True, only=only)
    assert read_directory(tmp_path / "reused") == read_directory(tmp_path / "new")


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["Ana Silva", "Ben Okoro", "Ed Fox", "Flo Gray"], None),
        ([*FIRST_TEAM, *SECOND_TEAM[:3], "Hal Ito", "Ivy Jones"], None),
        (["SILVA, Ana", "OKORO, Ben", "YOUNG, Cy", "MULLER, Di"], None),
        (FIRST_TEAM, ["1", "2", "3", "4"]),
        (["Ana", "Ben", "Cy", "Di"], FIRST_TEAM),
    ],
    ids=["leavers", "joiners", "respelled", "new ids", "new names"],
)
def test_same_squad_is_rebuilt_without_an_option(tmp_path, names, ids):
    commit_build(tmp_path, FIRST_TEAM)
    commit_build(tmp_path, names, ids=ids)
    assert set(read_run_manifest(tmp_path)["profiles"]) == set(ids or names)
    assert len(list(tmp_path.glob("profiles/*"))) == 2 * len(names)


def test_rebuild_reports_removed_and_stale_files(tmp_path, caplog):
    caplog.set_level(logging.INFO, "reporter")
    commit_build(tmp_path, FIRST_TEAM)
    commit_build(tmp_path, FIRST_TEAM, ["html"])
    assert [record.levelname for record in caplog.records] == ["INFO", "INFO"]
    commit_build(tmp_path, FIRST_TEAM[1:], ["html"])
    assert 'Removed 2 files of the previous build: "profiles/Ana-Silva.html", "profiles/Ana-Silva.pdf".' in caplog.text
    assert 'Left 4 files stale, from earlier data or settings: "report.pdf", "profiles/Ben-Okoro.pdf"' in caplog.text


def test_file_is_removed_when_its_format_is_rebuilt_without_it(tmp_path):
    paths = ["combined.pdf", "figures/scree.png", "figures/scree.svg", "model.json", "report.docx", "tables/a.csv"]
    commit_build(tmp_path, FIRST_TEAM, extra_paths=paths)
    assert commit_build(tmp_path, FIRST_TEAM, only=["Cy Young"]).removed_paths == []
    summary = commit_build(tmp_path, FIRST_TEAM, ["html", "pdf", "png", "csv"], fingerprint="newer")
    assert summary.removed_paths == ["combined.pdf", "figures/scree.png", "model.json", "tables/a.csv"]
    assert summary.stale_paths == ["figures/scree.svg", "report.docx"]


def test_group_paths_are_recorded_stable_and_removed_with_their_group(tmp_path):
    commit_build(tmp_path, FIRST_TEAM, groups=["U18", "Line"])
    commit_build(tmp_path, FIRST_TEAM, ["html"], groups=["u18+", "U18"])
    groups = read_run_manifest(tmp_path)["groups"]
    assert groups["U18"] == "groups/U18/report"
    assert groups["u18+"].casefold() != "groups/u18/report"
    assert {f"groups/{path.name}/report" for path in (tmp_path / "groups").iterdir()} == set(groups.values())


@given(st.sets(st.text() | st.sampled_from(["..", "con", "a/b", "A b", "a\\b", "x" * 300, "x" * 301]), max_size=8))
def test_group_paths_are_safe_and_distinct(groups):
    paths = assign_group_paths(groups, {})
    assert len({path.casefold() for path in paths.values()}) == len(groups)
    for _, name, _ in (path.split("/") for path in paths.values()):
        assert 0 < len(name.encode()) < 100
        assert not set(name) & set('.\\:*?"<>| ')
        assert name.casefold() != "con"


@pytest.mark.parametrize("method", ["open", "rename"])
@pytest.mark.parametrize("name", ["report.pdf", "Ana-Silva.pdf", "run.json"])
def test_file_open_in_a_viewer_stops_the_build_before_any_change(tmp_path, monkeypatch, method, name):
    commit_build(tmp_path, FIRST_TEAM)
    expected, original = read_directory(tmp_path), getattr(Path, method)

    def deny_like_windows(path, *arguments, **options):
        is_read = arguments[:1] == ("rb",) or options.get("mode") == "rb"
        if path.name == name and "staging" not in path.parts and not is_read:
            raise PermissionError(13, "The file is being used by another process", str(path))
        return original(path, *arguments, **options)

    monkeypatch.setattr(Path, method, deny_like_windows)
    with pytest.raises(BuildError, match=f"{name}.*open in another program.*Close"):
        commit_build(tmp_path, FIRST_TEAM[1:])
    assert read_directory(tmp_path) == expected
