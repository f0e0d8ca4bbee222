"""The lock on an output directory, and the journal that lets an interrupted commit be completed."""

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock

from reporter.errors import BuildError
from reporter.output.manifest import DRAFT_INDEX_PATH, PRIVATE_DIRECTORY, RelativePath, StoredModel

STAGING_DIRECTORY = f"{PRIVATE_DIRECTORY}/staging"
JOURNAL_PATH = f"{PRIVATE_DIRECTORY}/commit.json"


class Journal(StoredModel):
    """The steps of a commit, in order: rename edited files `aside`, `remove` obsolete ones, `move` staged ones in."""

    aside: dict[RelativePath, RelativePath]
    remove: list[RelativePath]
    move: list[RelativePath]


@contextlib.contextmanager
def lock_directory(directory: Path) -> Iterator[None]:
    """Exclude other builds and senders from `directory`, and complete a commit that was interrupted."""
    (directory / PRIVATE_DIRECTORY).mkdir(mode=0o700, exist_ok=True)
    try:
        lock = filelock.FileLock(directory / PRIVATE_DIRECTORY / "lock").acquire(timeout=0)
    except filelock.Timeout:
        raise BuildError(f"{directory} is in use by another build or send. Try again when that has finished.") from None
    with lock:
        apply_journal(directory)
        yield


def apply_journal(directory: Path) -> None:
    """Apply the journal in `directory`, if there is one, and delete the staged files. Every step is idempotent."""
    journal_path, staging_directory = directory / JOURNAL_PATH, directory / STAGING_DIRECTORY
    if journal_path.exists():
        journal = Journal.model_validate_json(journal_path.read_bytes())
        for path, backup_path in journal.aside.items():
            if not (directory / backup_path).exists():
                (directory / path).rename(directory / backup_path)
        for path in [*journal.remove, DRAFT_INDEX_PATH]:
            (directory / path).unlink(missing_ok=True)
        for group_directory in {Path(path).parent for path in journal.remove if path.startswith("groups/")}:
            # rmdir removes only an empty directory.
            with contextlib.suppress(OSError):
                (directory / group_directory).rmdir()
        for parent in {Path(path).parent for path in journal.move}:
            (directory / parent).mkdir(parents=True, exist_ok=True)
        for path in journal.move:
            if (staging_directory / path).exists():
                (staging_directory / path).replace(directory / path)
        journal_path.unlink()
    shutil.rmtree(staging_directory, ignore_errors=True)
