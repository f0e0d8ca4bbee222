"""What a commit changed in the output directory, in words."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from reporter.errors import format_quoted_list
from reporter.output.artifacts import Artifact

logger = logging.getLogger("reporter")


@dataclass(frozen=True)
class CommitSummary:
    """`stale_paths` were built from other data or settings. `backup_paths` maps each edited file to its new path."""

    directory: Path
    artifacts: Sequence[Artifact]
    removed_paths: Sequence[str]
    stale_paths: Sequence[str]
    backup_paths: Mapping[str, str]

    @property
    def written_paths(self) -> list[str]:
        return sorted(artifact.path for artifact in self.artifacts)

    def log(self) -> None:
        for path, backup_path in self.backup_paths.items():
            logger.warning("%s had been edited since it was built, and is kept as %s.", path, backup_path)
        if self.removed_paths:
            logger.warning("Removed %s of the previous build: %s.", *_describe_paths(self.removed_paths))
        if self.stale_paths:
            logger.warning(
                "Left %s stale, from earlier data or settings: %s. A build of every profile and format renews them.",
                *_describe_paths(self.stale_paths),
            )
        logger.info("Wrote %s to %s.", ", ".join(self._list_contents()) or "nothing", self.directory)

    def _list_contents(self) -> list[str]:
        nouns = {"groups": "group report", "profiles": "profile", "tables": "table", "figures": "figure"}
        top_level_paths = [path for path in self.written_paths if "/" not in path]
        counts = {
            noun: len({artifact.stem for artifact in self.artifacts if artifact.path.startswith(f"{directory}/")})
            for directory, noun in nouns.items()
        }
        return top_level_paths + [format_count(count, noun) for noun, count in counts.items() if count]


def _describe_paths(paths: Sequence[str]) -> tuple[str, str]:
    """Return the count and a list of `paths`, with the top-level files first."""
    return format_count(len(paths), "file"), format_quoted_list(sorted(paths, key=lambda path: ("/" in path, path)))


def format_count(count: int, noun: str) -> str:
    """Format `count` with the regular English `noun` in the singular or plural, for the command's messages."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
