"""The data and spec files of a build, so that `send` can stop if one has changed since."""

import logging
import os
from collections.abc import Iterable
from pathlib import Path

from reporter.errors import InputIssue
from reporter.mail.manifest import SourceFile
from reporter.output.manifest import hash_file

logger = logging.getLogger("reporter")


def describe_sources(paths: Iterable[Path], output_directory: Path) -> list[SourceFile]:
    """Hash each regular file in `paths`. Symbolic links are kept, so that pointing one elsewhere counts as a change."""
    directory = output_directory.resolve()
    absolute_paths = [path.parent.resolve() / path.name for path in paths if path.is_file()]
    return [
        SourceFile(
            path=str(path),
            # Windows has no relative path between drives.
            relative_path=Path(os.path.relpath(path, directory) if path.drive == directory.drive else path).as_posix(),
            sha256=hash_file(path),
        )
        for path in absolute_paths
    ]


def find_changed_sources(sources: Iterable[SourceFile], output_directory: Path) -> list[InputIssue]:
    """Return an issue for each of `sources` that has changed, and warn of each that cannot be found.

    The relative path comes first: a project that was copied together with its output has its own data.
    """
    issues = []
    for source in sources:
        candidates = ((output_directory / source.relative_path).resolve(), Path(source.path))
        path = next((candidate for candidate in candidates if candidate.is_file()), None)
        if path is None:
            logger.warning("%s is no longer there, so changes to it since the build cannot be checked.", source.path)
        elif hash_file(path) != source.sha256:
            message = f"{path} has changed since the build. Build again, so that results and addresses are current."
            issues.append(InputIssue("source_changed", message, path=str(path)))
    return issues
