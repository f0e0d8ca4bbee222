"""A spec under construction."""

from dataclasses import dataclass, field
from typing import Any

from reporter.spec import Spec, load_spec
from reporter.spec.schema import FileSpec

type TablePath = tuple[str, ...]
# On a roster these would be wrong, so they move to [data] only if every file has them.
_FILE_FORMAT_KEYS = ("sheet", "encoding")


@dataclass(frozen=True)
class SpecEntry:
    """An inactive entry is written as a comment, below a line with its `heading`."""

    value: Any
    comment: str = ""
    is_active: bool = True
    heading: str = ""


@dataclass
class SpecDraft:
    """`file_entries` holds the read options of each file, `tables` every other key, and `advice` lines for the user."""

    file_entries: dict[str, dict[str, SpecEntry]]
    tables: dict[str, dict[str, SpecEntry]] = field(default_factory=dict)
    advice: list[str] = field(default_factory=list)
    # The errors whose settings were applied, so that one that recurs is not resolved again.
    resolved_messages: set[str] = field(default_factory=set)

    def set_entry(self, table: str, key: str, entry: SpecEntry) -> None:
        self.tables.setdefault(table, {})[key] = entry

    def get_read_options(self, file: str) -> dict[str, Any]:
        return {key: entry.value for key, entry in self.file_entries[file].items()}

    def collect_tables(self) -> dict[TablePath, dict[str, SpecEntry]]:
        """Return the non-empty tables in order. Shared read options go under [data], so they hold for later exports."""
        all_files = list(self.file_entries.values())
        result_files = [entries for entries in all_files if "roster" not in entries]
        shared_entries = {}
        for key, entry in _sort_entries(result_files[0]):
            files = all_files if key in _FILE_FORMAT_KEYS else result_files
            if key == "id" or all(key in entries and entries[key].value == entry.value for entries in files):
                shared_entries[key] = entry
        tables: dict[TablePath, dict[str, SpecEntry]] = {("data",): shared_entries | self.tables.get("data", {})}
        for file, entries in self.file_entries.items():
            tables["files", file] = {
                key: entry
                for key, entry in _sort_entries(entries)
                if entry.value != shared_entries.get(key, SpecEntry([])).value
            }
        tables |= {(name,): self.tables.get(name, {}) for name in Spec.model_fields if name != "data"}
        return {path: entries for path, entries in tables.items() if entries}

    def create_spec(self, **data_keys: str) -> Spec:
        """Return the spec of the active entries, with `data_keys` added under [data]."""
        content: dict[str, Any] = {"data": dict(data_keys)}
        for path, entries in self.collect_tables().items():
            table = content
            for name in path:
                table = table.setdefault(name, {})
            table |= {key: entry.value for key, entry in entries.items() if entry.is_active}
        return load_spec(content)


def _sort_entries(entries: dict[str, SpecEntry]) -> list[tuple[str, SpecEntry]]:
    """Return read options in the order of the schema."""
    return [(key, entries[key]) for key in FileSpec.model_fields if key in entries]
