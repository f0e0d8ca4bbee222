"""The arguments of a build, once validated."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class BuildOptions:
    """`athlete_indices` are the rows that get a profile. A partial build leaves all other profiles as they are.

    `source_paths` are the data and spec files, which `send` checks for changes.
    """

    output_directory: Path
    formats: frozenset[str]
    athlete_indices: Sequence[int]
    is_partial: bool
    jobs: int | None
    scheduler: str | None
    replace: bool
    source_paths: Sequence[Path]

    @property
    def page_formats(self) -> tuple[str, ...]:
        return tuple(suffix for suffix in ("html", "pdf") if suffix in self.formats)
