"""One output file with its audience, and the description of the build that writes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Literal


@dataclass(frozen=True)
class Artifact:
    """A file at `path`, relative to the output directory. `subject_id` is the athlete's id or the group's value."""

    path: str
    audience: Literal["staff", "group", "athlete"] = "staff"
    subject_id: str = ""

    @property
    def stem(self) -> str:
        return self.path.rpartition(".")[0]


@dataclass(frozen=True)
class OutputPlan:
    """What a build is about to write, from which the transaction decides what to keep of the previous build.

    `athlete_names` maps the id of every athlete in the squad to a display name, and `groups` lists every value of
    `[report] split_by`. A partial build (`--only`) removes no page. `replace` permits overwriting another squad.
    """

    fingerprint: str
    formats: frozenset[str]
    athlete_names: Mapping[str, str]
    groups: Sequence[str] = ()
    is_partial: bool = False
    replace: bool = False


def get_format(path: str) -> str:
    """Return the `--format` name that writes `path`."""
    suffix = PurePosixPath(path).suffix.removeprefix(".")
    return "csv" if suffix == "json" else suffix
