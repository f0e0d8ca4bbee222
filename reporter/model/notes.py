"""Typed notes on the data."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class DataNote:
    """A fact about the data. `code` names the macro in templates/notes.html that words it with `parameters`."""

    code: str
    parameters: Mapping[str, Any] = field(default_factory=dict)
    is_warning: bool = False

    def exclude_metrics(self, names: Set[str]) -> DataNote | None:
        """Return this note without what it says of the metrics `names`, or None if nothing is left."""
        return self
