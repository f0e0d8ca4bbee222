"""Ids that belong to more than one person, as shown by a code, sex, birth date, team, position or address."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import InputIssue, format_quoted_list
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import is_numeric
from reporter.ingest.parsing.dates import parse_date
from reporter.ingest.parsing.normalisation import make_comparison_keys, normalise_name, split_words
from reporter.ingest.settings import format_settings
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.spec import Spec

type AttributeKind = Literal["code", "birth", "sex", "name", "team", "address", "position"]
# In order of preference for telling athletes apart.
_KINDS: tuple[AttributeKind, ...] = ("code", "team", "birth", "sex", "position", "address", "name")
_PERMANENT_KINDS = ("code", "birth", "sex")
# Tests fewer days apart than this are at the same time.
_MIN_TRANSFER_DAYS = 7
# A code or position that varies for more of the athletes than this describes the row, not the athlete.
_MAX_NAMESAKE_PROPORTION = 0.2
_SEXES = {
    word: sex
    for sex, words in {"m": "m male man men boy boys h homme", "f": "f female w woman women girl girls femme"}.items()
    for word in words.split()
}


def find_identity_conflict(
    tables: Sequence[ParsedTable],
    athlete_indices: Mapping[ParsedTable, Array],
    days: Mapping[ParsedTable, Array],
    spec: Spec,
) -> InputIssue | None:
    """Return an issue for the first column in which the rows of one id cannot be one person's."""
    all_indices = np.concatenate([indices[indices >= 0] for indices in athlete_indices.values()])
    if not len(all_indices) or np.bincount(all_indices).max() == 1:
        return None
    sources: dict[tuple[AttributeKind, str], list[tuple[int, str]]] = {}
    for table_index, table in enumerate(tables):
        for header in table.cells:
            if header not in table.role_headers and (kind := _classify_column(table, header, spec)):
                is_unique_kind = kind in ("birth", "sex")
                sources.setdefault((kind, "" if is_unique_kind else normalise_name(header)), []).append(
                    (table_index, header)
                )
    layouts = [
        next(
            index
            for index, other in enumerate(tables)
            if other is table or (other.options.roster == table.options.roster and other.has_same_layout(table))
        )
        for table in (tables if sources else ())
    ]
    for (kind, _), columns in sorted(sources.items(), key=lambda item: _KINDS.index(item[0][0])):
        if len(columns) == 1 and _is_constant_for_each_athlete(tables[columns[0][0]], columns[0][1], athlete_indices):
            continue
        entries = _list_entries(tables, columns, kind, athlete_indices, days)
        entries["layout"] = np.array(layouts)[entries.table]
        for conflicts in _iter_conflicts(entries, kind, tables):
            if len(conflicts):
                return _make_issue(conflicts, kind, tables)
    return None


def _classify_column(table: ParsedTable, header: str, spec: Spec) -> AttributeKind | None:
    if normalise_name(header) == normalise_name(spec.email.address or ""):
        return "address"
    if header_patterns.OTHER_PERSON.search(header):
        return None
    if header_patterns.is_athlete_code(header):
        return None if any(map(header_patterns.is_athlete_code, table.options.id)) else "code"
    if header_patterns.BIRTH.search(header):
        return "birth"
    if header_patterns.NAME.fullmatch(header) or normalise_name(header) == normalise_name(table.options.name or ""):
        return "name" if any(map(header_patterns.is_athlete_code, table.options.id)) else None
    if header_patterns.SEX.fullmatch(header):
        return "sex"
    if header_patterns.TEAM.fullmatch(header):
        return "team"
    if header_patterns.ADDRESS.fullmatch(header):
        return "address"
    is_group = normalise_name(header) in map(normalise_name, spec.data.group)
    return (
        "position"
        if is_group or (header_patterns.GROUP.fullmatch(header) and not is_numeric(table.cells[header]))
        else None
    )


def _is_constant_for_each_athlete(
    table: ParsedTable, header: str, athlete_indices: Mapping[ParsedTable, Array]
) -> bool:
    codes, indices = pd.factorize(table.get_labels(header).to_numpy())[0], athlete_indices[table] + 1
    code_by_athlete = np.zeros(indices.max(initial=0) + 1, int)
    code_by_athlete[indices] = codes
    return bool((code_by_athlete[indices] == codes).all())


def _make_key(text: str, kind: AttributeKind) -> str:
    """Return what two cells of one `kind` must share to mean the same."""
    if kind == "sex":
        return _SEXES.get(normalise_name(text), normalise_name(text)[:1])
    if kind == "birth" and not np.isnan(date := parse_date(text)[:2]).all():
        day = np.datetime64(int(np.nanmin(date)), "D").item()
        return f"{day.year} {sorted((day.month, day.day))}"
    if kind in ("name", "team", "position"):
        return " ".join(sorted(make_comparison_keys(split_words(text.casefold()))))
    return normalise_name(text).lstrip("0") if kind == "code" else normalise_name(text)


def _list_entries(
    tables: Sequence[ParsedTable],
    columns: Sequence[tuple[int, str]],
    kind: AttributeKind,
    athlete_indices: Mapping[ParsedTable, Array],
    days: Mapping[ParsedTable, Array],
) -> pd.DataFrame:
    """Return each athlete's distinct labels in `columns`, which are pairs of a table's index and a header."""
    parts = [
        {
            "athlete": athlete_indices[table := tables[index]],
            "day": days[table],
            "text": table.get_labels(header).to_numpy(),
            "id": table.ids.to_numpy(),
            "row": table.ids.index.to_numpy(),
            "table": np.full(len(table.ids), index),
            "header": np.full(len(table.ids), header, object),
        }
        for index, header in columns
    ]
    entries = pd.DataFrame({name: np.concatenate([part[name] for part in parts]) for name in parts[0]}).dropna()
    key_names = ["table", "header", "athlete", "text", *(() if kind in _PERMANENT_KINDS else ["day"])]
    entries = entries[entries.athlete >= 0].drop_duplicates(key_names, ignore_index=True)
    return entries.assign(key=entries.text.map({text: _make_key(text, kind) for text in entries.text.unique()}))


def _iter_conflicts(
    entries: pd.DataFrame, kind: AttributeKind, tables: Sequence[ParsedTable]
) -> Iterator[pd.DataFrame]:
    """Yield the conflicting `entries` within each layout, then those between layouts."""
    for _, layout_entries in entries.groupby("layout"):
        conflicts = _select_conflicts(layout_entries, kind)
        is_few = conflicts.athlete.nunique() <= _MAX_NAMESAKE_PROPORTION * layout_entries.athlete.nunique() + 1
        if kind == "code":
            # Codes may be renewed for everyone, but two on one day under a header such as Pupil ID are two people.
            names_person = all(map(header_patterns.PERSON_CODE.fullmatch, layout_entries.header.unique()))
            is_few |= names_person and bool(conflicts.duplicated(["athlete", "day"]).any())
            is_few &= bool(layout_entries.drop_duplicates(["athlete", "key"]).key.is_unique)
        if is_few or kind not in ("code", "position"):
            yield conflicts
    if kind not in _PERMANENT_KINDS:
        # A roster may have a newer team or address, and vendors name positions differently.
        entries = entries[~entries.table.isin([index for index, table in enumerate(tables) if table.options.roster])]
    shared = entries[entries.groupby("athlete").layout.transform("nunique") > 1]
    conflicts = _select_conflicts(shared, kind)
    # If most shared athletes conflict, the files differ in how they write the value.
    max_count = _MAX_NAMESAKE_PROPORTION * shared.athlete.nunique() + (kind in ("sex", "team"))
    if kind not in ("position", "name") and conflicts.athlete.nunique() <= max_count:
        yield conflicts


def _select_conflicts(entries: pd.DataFrame, kind: AttributeKind) -> pd.DataFrame:
    entries = entries[entries.groupby("athlete").key.transform("nunique") > 1]
    if kind in _PERMANENT_KINDS or entries.empty:
        return entries
    is_simultaneous = entries.groupby(["athlete", "day"]).key.transform("nunique") > 1
    athletes = set(entries.athlete[is_simultaneous])
    if kind != "name":
        dated = entries[np.isfinite(entries.day)].drop_duplicates(["athlete", "day"]).sort_values(["athlete", "day"])
        athletes |= {athlete for athlete, history in dated.groupby("athlete") if _has_alternating_values(history, kind)}
    return entries[entries.athlete.isin(athletes)]


def _has_alternating_values(history: pd.DataFrame, kind: AttributeKind) -> bool:
    """Return whether one athlete's values, sorted by day, change in a way that no transfer explains."""
    keys, days = history.key.to_numpy(), history.day.to_numpy()
    starts = np.flatnonzero(keys[1:] != keys[:-1]) + 1
    is_single_day = np.diff([0, *starts, len(keys)]) == 1
    is_abrupt = (days[starts] - days[starts - 1] < _MIN_TRANSFER_DAYS) & is_single_day[:-1] & is_single_day[1:]
    if kind == "position":
        # An athlete may play another position in each match.
        return len(keys) == 2 and bool(is_abrupt.any())
    return bool(is_abrupt.any()) or (len(starts) > len(set(keys)) and is_single_day.mean() > 0.5)


def _make_issue(conflicts: pd.DataFrame, kind: AttributeKind, tables: Sequence[ParsedTable]) -> InputIssue:
    athletes = conflicts.id.unique().tolist()
    examples = conflicts[conflicts.id == athletes[0]].drop_duplicates("key").head(3)
    table, header = tables[examples.table.iloc[0]], examples.header.iloc[0]
    details = " and ".join(
        f'"{text}" ({tables[index].label}, row {row})'
        for text, index, row in zip(examples.text, examples.table, examples.row, strict=True)
    )
    id_headers = table.options.id
    settings: dict[str, object] = {}
    if kind == "code":
        settings = {"id": header, "name": table.options.name or id_headers[-1]}
    elif kind != "address":
        settings = {"id": [*id_headers, header]} | (
            {"name": table.options.name or id_headers[-1]} if kind == "birth" else {}
        )
    renaming = f'give each a name of their own in every file, such as "{athletes[0]} A" and "{athletes[0]} B"'
    remedy = f"set {format_settings(settings)} under [data]" if settings else renaming
    incomplete_files = [other.label for other in tables if not other.header_index.find(header)]
    if settings and incomplete_files:
        remedy = f'{renaming}; or add the column "{header}" to {format_quoted_list(incomplete_files)} and {remedy}'
    others = f" So do {format_quoted_list(athletes[1:])}." if athletes[1:] else ""
    message = (
        f'The id "{athletes[0]}" has more than one '
        f'"{header}"{"" if kind in _PERMANENT_KINDS else " at the same time"}: {details}.{others} '
        f"If these are different athletes, {remedy}. If not, correct the cells, or make the values one with recode."
    )
    return InputIssue(
        "conflicting_identity", message, file=table.file, column=header, athletes=athletes, settings=settings
    )
