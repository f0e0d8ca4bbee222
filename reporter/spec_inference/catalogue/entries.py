"""Loading of metrics.toml and vocabulary.toml, whose comments define the fields."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from reporter.spec.schema import Better, Side

HEADLINE_PRIORITY, DETAIL_PRIORITY = 1, 3


@dataclass(frozen=True, eq=False)
class CatalogueEntry:
    label: str
    priority: int
    names: str = ""
    related: str = ""
    optional: str = ""
    context: str = ""
    better: Better | None = None
    quality: str | None = None
    ranges: Mapping[str, Sequence[float]] = field(default_factory=dict)
    speeds: Sequence[float] = ()
    distances: Sequence[float] = ()
    cv: Sequence[float] = ()
    has_hundredths: bool | None = None
    scalable: bool = False
    per_mass: bool = False
    private: bool = False
    role: Literal["body_mass", "summary", "metadata"] | None = None
    positive_side: Side | None = None


@dataclass(frozen=True)
class Vocabulary:
    ignored: str
    blocking: str
    units: Sequence[str]
    unit_spellings: Mapping[str, Sequence[str]]
    synonyms: Mapping[str, Sequence[str]]
    abbreviations: Mapping[str, str]


@cache
def load_entries() -> list[CatalogueEntry]:
    entries = []
    for group in _read_resource("metrics.toml")["groups"]:
        for metric in group.pop("metrics"):
            keys = group | metric
            entries.append(CatalogueEntry(**keys | {"better": keys.get("better") or None}))
    return entries


@cache
def load_vocabulary() -> Vocabulary:
    return Vocabulary(**_read_resource("vocabulary.toml"))


def _read_resource(name: str) -> dict[str, Any]:
    return tomllib.loads(files(__package__).joinpath(name).read_text("utf-8"))
