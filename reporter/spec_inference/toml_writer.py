"""Serialisation of a SpecDraft as commented TOML."""

import re

import tomlkit
from tomlkit.items import KeyType, SingleKey, Table

from reporter.ingest.settings import format_value
from reporter.spec_inference.draft import SpecDraft, SpecEntry

_PREAMBLE = (
    "Drafted by `reporter init`. Remove the # before a line to use it.",
    'title = "Pre-season testing"',
)
_METRICS_HELP = (
    'better = "higher", "lower" or "zero" says what a good result is. A metric without it',
    "is shown, but is never called a strength and does not count in the overall standing.",
    'show = ["profile"] keeps each athlete\'s value off the squad report.',
)


def serialise_draft(draft: SpecDraft) -> str:
    document = tomlkit.document()
    for line in _PREAMBLE:
        document.add(tomlkit.comment(line))
    document.add(tomlkit.nl())
    for path, entries in draft.collect_tables().items():
        table = _create_table(entries, is_metrics=path == ("metrics",))
        if len(path) == 1:
            document.add(path[0], table)
        else:
            document.setdefault(path[0], tomlkit.table(is_super_table=True)).add(path[1], table)
    return tomlkit.dumps(document)


def _create_table(entries: dict[str, SpecEntry], is_metrics: bool) -> Table:
    table, heading = tomlkit.table(), ""
    for line in _METRICS_HELP if is_metrics else ():
        table.add(tomlkit.comment(line))
    for name, entry in entries.items():
        key, item = SingleKey(name, KeyType.Basic if is_metrics else None), tomlkit.value(format_value(entry.value))
        comment = re.sub(r"[\x00-\x1f\x7f]", " ", entry.comment)
        if entry.heading != heading:
            heading = entry.heading
            table.add(tomlkit.nl()).add(tomlkit.comment(heading))
        if entry.is_active:
            item.trivia.comment_ws, item.trivia.comment = ("  ", f"# {comment}") if comment else ("", "")
            table.add(key, item)
        else:
            table.add(
                tomlkit.comment(f"{key.as_string()} = {item.as_string()}" + (f"  # {comment}" if comment else ""))
            )
    return table
