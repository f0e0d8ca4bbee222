"""Spellings of an id that are one athlete: the spec's `aliases`, and "Surname, Given" for "Given Surname"."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter.ingest import notes
from reporter.ingest.parsing.normalisation import NameIndex, make_comparison_keys, normalise_name, normalise_text
from reporter.ingest.tables.parsed_table import ParsedTable

# A table's index, and a day number in it.
type Occasion = tuple[int, float]


def list_ids(tables: Sequence[ParsedTable]) -> list[str]:
    """Return the distinct ids of `tables`, in order of first appearance."""
    return list(pd.unique(np.concatenate([table.ids.to_numpy(object) for table in tables])).tolist())


def merge_ids(tables: list[ParsedTable], aliases: Mapping[str, str]) -> list[ParsedTable]:
    """Return `tables` with one spelling of each id. The first table gets the notes."""
    new_notes = []
    if aliases:
        ids = list_ids(tables)
        spellings = {normalise_name(athlete): athlete for athlete in ids}
        alias_names = {normalise_name(alias): normalise_text(athlete) for alias, athlete in aliases.items()}
        tables = _replace_ids(
            tables, {athlete: alias_names[name] for athlete in ids if (name := normalise_name(athlete)) in alias_names}
        )
        if unused := [alias for alias in aliases if normalise_name(alias) not in spellings]:
            new_notes.append(notes.make_unused_aliases_note(unused))
    if reordered := _match_name_orders(tables):
        tables = _replace_ids(tables, reordered)
        new_notes.append(notes.make_reordered_names_note(reordered))
    return [replace(tables[0], notes=tables[0].notes + new_notes), *tables[1:]] if new_notes else tables


def resolve_id(name: str, ids: pd.Index, aliases: Mapping[str, str]) -> str | None:
    """Return the element of `ids` that the spec means by `name`."""
    if (athlete := normalise_text(aliases.get(name, name))) in ids:
        return athlete
    return NameIndex(ids).find(_swap_name_order(athlete)) if "," in athlete else None


def find_occasions(tables: Sequence[ParsedTable], ids: Collection[str]) -> dict[str, set[Occasion]]:
    """Return the tables and days in which each of `ids` has a row. One athlete has one spelling on one occasion."""
    occasions: dict[str, set[Occasion]] = {athlete: set() for athlete in ids}
    for index, table in enumerate(tables):
        is_listed = table.ids.isin(ids).to_numpy()
        days = np.fmin(table.dates.day_first, table.dates.month_first) if table.dates else np.zeros(len(table.ids))
        for athlete, day in zip(table.ids[is_listed], np.nan_to_num(days[is_listed]).tolist(), strict=True):
            occasions[athlete].add((index, day))
    return occasions


def _swap_name_order(name: str) -> str:
    surname, _, given_name = name.partition(",")
    return f"{given_name.strip()} {surname.strip()}".strip()


def _match_name_orders(tables: Sequence[ParsedTable]) -> dict[str, str]:
    """Map each "Surname, Given" to "Given Surname", where each has no other match and they never share an occasion."""
    if not any("," in "".join(table.ids.tolist()) for table in tables):
        return {}
    ids = list_ids(tables)
    inverted_ids = [athlete for athlete in ids if athlete.count(",") == 1]
    plain_ids = [athlete for athlete in ids if "," not in athlete] if inverted_ids else []
    if not plain_ids:
        return {}
    candidates: dict[str, tuple[list[str], list[str]]] = {}
    for athlete, key in zip(inverted_ids, make_comparison_keys(map(_swap_name_order, inverted_ids)), strict=True):
        candidates.setdefault(key, ([], []))[0].append(athlete)
    for athlete, key in zip(plain_ids, make_comparison_keys(plain_ids), strict=True):
        if key in candidates:
            candidates[key][1].append(athlete)
    matches = {inverted[0]: plain[0] for inverted, plain in candidates.values() if len(inverted) == len(plain) == 1}
    occasions = find_occasions(tables, [*matches, *matches.values()])
    return {inverted: plain for inverted, plain in matches.items() if occasions[inverted].isdisjoint(occasions[plain])}


def _replace_ids(tables: list[ParsedTable], new_ids: Mapping[str, str]) -> list[ParsedTable]:
    return [
        replace(
            table,
            ids=pd.Series([new_ids.get(athlete, athlete) for athlete in table.ids], table.ids.index, dtype=object),
            filtered_out=frozenset(new_ids.get(athlete, athlete) for athlete in table.filtered_out),
        )
        for table in tables
    ]
