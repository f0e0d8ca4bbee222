"""A build is staged beside the previous output, and replaces it only when it is complete."""

import contextlib
import hashlib
import itertools
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from reporter.errors import BuildError, format_quoted_list, make_input_error
from reporter.output.artifacts import Artifact, OutputPlan, get_format
from reporter.output.filenames import assign_group_paths, assign_profile_paths
from reporter.output.journal import JOURNAL_PATH, STAGING_DIRECTORY, Journal, apply_journal, lock_directory
from reporter.output.manifest import (
    MAIL_MANIFEST_PATH,
    PRIVATE_DIRECTORY,
    RUN_FORMAT,
    RUN_MANIFEST_PATH,
    FileEntry,
    RunManifest,
    has_digest,
    read_draft_index,
    read_run_manifest,
    serialise_json,
)
from reporter.output.squad_identity import hash_names, is_same_squad
from reporter.output.summary import CommitSummary


@contextlib.contextmanager
def open_transaction(directory: Path, plan: OutputPlan) -> Iterator[OutputTransaction]:
    """Lock `directory` for the build that `plan` describes. Without a `commit`, the directory is left as it was."""
    if directory.exists() and not directory.is_dir():
        message = f"{directory} is a file. Give a directory for the output."
        raise make_input_error("output_is_file", message, path=str(directory))
    try:
        directory.mkdir(parents=True, exist_ok=True)
        with lock_directory(directory):
            try:
                yield OutputTransaction(directory, plan)
            finally:
                apply_journal(directory)
    except OSError as error:
        raise BuildError(f"Cannot write {error.filename2 or error.filename or directory}: {error.strerror}.") from error


class OutputTransaction:
    """Stages the artifacts of one build, and commits them with the manifests."""

    def __init__(self, directory: Path, plan: OutputPlan) -> None:
        self.directory, self.plan = directory, plan
        self.previous = read_run_manifest(directory)
        self._name_hashes = hash_names(plan.athlete_names.values())
        self._written: dict[Artifact, FileEntry] = {}
        self._staged_directories: set[Path] = set()
        if not plan.replace and not is_same_squad(self.previous, plan.athlete_names, self._name_hashes):
            message = (
                f"{directory} holds the build of another squad: fewer than half of the athletes are the same. "
                "Choose another directory with -o, or add --replace to remove that build's files."
            )
            raise make_input_error("output_holds_other_squad", message, path=str(directory))

    @cached_property
    def _profile_stems(self) -> dict[str, str]:
        return assign_profile_paths(self.plan.athlete_names, {} if self.plan.replace else self.previous.profiles)

    @cached_property
    def _group_stems(self) -> dict[str, str]:
        return assign_group_paths(self.plan.groups, {} if self.plan.replace else self.previous.groups)

    def get_profile_artifact(self, athlete_id: str, suffix: str) -> Artifact:
        return Artifact(f"{self._profile_stems[athlete_id]}.{suffix}", "athlete", athlete_id)

    def get_group_artifact(self, group: str, suffix: str) -> Artifact:
        return Artifact(f"{self._group_stems[group]}.{suffix}", "group", group)

    def check_overwrite(self, artifacts: Iterable[Artifact]) -> None:
        """Raise if the path of one of `artifacts` holds a file that no build wrote, or one that is open elsewhere."""
        paths = [artifact.path for artifact in artifacts]
        # On a case-insensitive file system, a new path can be a previous file under another spelling.
        previous_paths = {path.casefold(): self.directory / path for path in self.previous.files}
        new_paths = [path for path in paths if path not in self.previous.files]
        conflicts = [
            path for path in new_paths if _is_foreign(self.directory / path, previous_paths.get(path.casefold()))
        ]
        parents = {parent for path in new_paths for parent in PurePosixPath(path).parents}
        conflicts += sorted(str(parent) for parent in parents if (self.directory / parent).is_file())
        if conflicts:
            message = (
                f"{self.directory} holds {format_quoted_list(conflicts)}, which reporter did not write. "
                "Move that away, or choose another directory."
            )
            raise make_input_error("output_conflict", message, paths=conflicts)
        self._check_not_open([path for path in paths if path in self.previous.files])

    def write(self, artifact: Artifact, content: bytes) -> None:
        self._stage_file(artifact.path, content)
        self._written[artifact] = FileEntry(sha256=hashlib.sha256(content).hexdigest(), inputs=self.plan.fingerprint)

    def write_scratch_file(self, name: str, content: bytes) -> Path:
        """Write a private file that is deleted with the staged files, and return its absolute path."""
        return self._stage_file(f"{PRIVATE_DIRECTORY}/{name}", content).absolute()

    def build_manifest(self, provenance: Mapping[str, Any]) -> RunManifest:
        """Return run.json as it will be after the commit, with the keys of `provenance`. Call it after all writes."""
        plan, previous = self.plan, self.previous
        profiles, groups = (
            {key: stem for key, stem in stems.items() if not plan.replace and (plan.is_partial or key in current_keys)}
            for stems, current_keys in ((previous.profiles, plan.athlete_names), (previous.groups, set(plan.groups)))
        )
        profiles |= self._get_written_stems("athlete")
        groups |= self._get_written_stems("group")
        page_stems = {*profiles.values(), *groups.values()}
        files = {
            path: entry
            for path, entry in previous.files.items()
            if self._is_retained(path, page_stems) and (self.directory / path).exists()
        }
        files |= {artifact.path: entry for artifact, entry in self._written.items()}
        existing_stems = {Artifact(path).stem for path in files}
        return RunManifest(
            format=RUN_FORMAT,
            fingerprint=plan.fingerprint,
            profiles={key: stem for key, stem in sorted(profiles.items()) if stem in existing_stems},
            groups={key: stem for key, stem in sorted(groups.items()) if stem in existing_stems},
            squad=self._name_hashes,
            files=dict(sorted(files.items())),
            **provenance,
        )

    def _get_written_stems(self, audience: str) -> dict[str, str]:
        return {artifact.subject_id: artifact.stem for artifact in self._written if artifact.audience == audience}

    def _is_retained(self, path: str, page_stems: Collection[str]) -> bool:
        """Whether the previous build's file at `path` stays if this build does not write it."""
        if self.plan.replace:
            return False
        if path.startswith(("profiles/", "groups/")):
            return Artifact(path).stem in page_stems
        is_top_level_page = "/" not in path and get_format(path) in ("html", "pdf")
        return get_format(path) not in self.plan.formats or (self.plan.is_partial and is_top_level_page)

    def commit(self, manifest: RunManifest, mail_manifest: bytes) -> CommitSummary:
        """Move the staged files into place, with `manifest` from `build_manifest` and serialised `mail_manifest`."""
        previous_files, written_paths = self.previous.files, {artifact.path for artifact in self._written}
        existing_paths = [path for path in previous_files if (self.directory / path).is_file()]
        obsolete_paths = [path for path in existing_paths if path not in manifest.files]
        backup_paths = {
            path: self._find_backup_path(path)
            for path in (*obsolete_paths, *(path for path in existing_paths if path in written_paths))
            if not has_digest(self.directory / path, previous_files[path].sha256)
        }
        removed_paths = [path for path in obsolete_paths if path not in backup_paths]
        drafts = read_draft_index(self.directory)
        draft_paths = [path for path, sha256 in drafts.items() if has_digest(self.directory / path, sha256)]
        self._stage_file(RUN_MANIFEST_PATH, serialise_json(manifest.model_dump()))
        self._stage_file(MAIL_MANIFEST_PATH, mail_manifest).chmod(0o600)
        self.check_overwrite(self._written)
        self._check_not_open([*obsolete_paths, *draft_paths, RUN_MANIFEST_PATH])
        journal = Journal(
            aside=backup_paths,
            remove=[*removed_paths, *draft_paths],
            move=[*sorted(written_paths), MAIL_MANIFEST_PATH, RUN_MANIFEST_PATH],
        )
        self._stage_file(JOURNAL_PATH, journal.model_dump_json().encode()).replace(self.directory / JOURNAL_PATH)
        apply_journal(self.directory)
        stale_paths = [path for path, entry in manifest.files.items() if entry.inputs != manifest.fingerprint]
        return CommitSummary(self.directory, list(self._written), removed_paths, stale_paths, backup_paths)

    def _stage_file(self, path: str, content: bytes) -> Path:
        staged_path = self.directory / STAGING_DIRECTORY / path
        if staged_path.parent not in self._staged_directories:
            staged_path.parent.mkdir(parents=True, exist_ok=True)
            self._staged_directories.add(staged_path.parent)
        staged_path.write_bytes(content)
        return staged_path

    def _check_not_open(self, paths: Iterable[str]) -> None:
        if open_paths := [path for path in paths if _is_open_elsewhere(self.directory / path)]:
            raise BuildError(
                f"Cannot replace {format_quoted_list(open_paths)} in {self.directory}: open in another program, or "
                "read-only. Close the viewer or spreadsheet that shows it, and build again. Nothing was changed."
            )

    def _find_backup_path(self, path: str) -> str:
        """Return an unused path for the edited file at `path`."""
        original = PurePosixPath(path)
        candidates = (original.with_stem(f"{original.stem} (edited {number})") for number in itertools.count(1))
        return next(str(candidate) for candidate in candidates if not (self.directory / candidate).exists())


def _is_foreign(path: Path, previous_path: Path | None) -> bool:
    """Whether something other than the previous build's file `previous_path` exists at `path`."""
    if previous_path and path.is_file() and previous_path.is_file() and path.samefile(previous_path):
        return False
    return path.exists(follow_symlinks=False)


def _is_open_elsewhere(path: Path) -> bool:
    """Windows denies writing or renaming a file that a viewer has open. Neither probe changes the file."""
    try:
        if path.is_file():
            path.open("r+b").close()
            path.rename(path)
    except PermissionError:
        return True
    return False
