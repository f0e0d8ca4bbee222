"""Inference of the columns that describe athletes rather than results: groups, languages and addresses."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from reporter.errors import InputError
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cells_to_text, is_numeric
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.numbers import parse_number
from reporter.ingest.settings import unwrap_single
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.spec_inference.catalogue import match_metric, parse_header
from reporter.spec_inference.draft import SpecDraft, SpecEntry

_MAX_CATEGORY_LEVELS = 12
_MIN_AGE_GROUP_SIZE = 12
_FINISHING_PLACE = re.compile(r"[=T]?\d+(?:st|nd|rd|th)?[.=]?|dn[fs]|dq|dsq|nm", re.IGNORECASE)
_BODY_POSITION = re.compile(
    r"\b(?:seated|sitting|supine|prone|standing|lying|kneeling|neutral|hip|knee|ankle|shoulder|elbow|neck|trunk|flexion"
    r"|extension|rotation|a[bd]duction|custom|deg|degrees)\b|\d ?°",
    re.IGNORECASE,
)
_AGE_GROUP_LABEL = re.compile(r"(?:year|yr|y|grade|under|u)?[ -]?(?:1?\d|2[0-3])(?:s|st|nd|rd|th)?", re.IGNORECASE)
_LANGUAGE_HEADER = re.compile(r"(?:preferred[ _.]?)?(?:language|lang|idioma|langue|sprache|língua)", re.IGNORECASE)
_TEAM_HEADER = re.compile(rf"class|form|{header_patterns.TEAM.pattern}", re.IGNORECASE)
_EQUIPMENT_HEADER = re.compile(r"device|mode|serial|version|file|video|type|protocol|segment", re.IGNORECASE)


def infer_categories(tables: Sequence[ParsedTable], draft: SpecDraft) -> set[str]:
    """Add the keys that name such columns to `draft`, and return the normalised headers that they use."""
    columns = _collect_labels(tables)
    language_headers = list(filter(_LANGUAGE_HEADER.fullmatch, columns))[:1]
    for header in language_headers:
        draft.set_entry("profiles", "language", _create_language_entry(header, columns.pop(header)))
    dividing_headers = [header for header, labels in columns.items() if 2 <= labels.nunique() < labels.index.nunique()]
    for header in [header for header in dividing_headers if _TEAM_HEADER.fullmatch(header)][:1]:
        draft.set_entry("report", "split_by", SpecEntry(header, "a short report for each", is_active=False))
    candidates = [header for header in dividing_headers if _is_group(header, columns[header])]
    patterns = (header_patterns.SEX, header_patterns.SPORT, header_patterns.AGE_GROUP, header_patterns.POSITION)
    groups = [header for pattern in patterns for header in list(filter(pattern.fullmatch, candidates))[:1]]
    if groups := groups or candidates[:1]:
        is_guess = not all(map(_has_group_header, groups))
        comment = "CHECK: " * is_guess + "athletes are compared within their group"
        draft.set_entry("data", "group", SpecEntry(unwrap_single(groups), comment))
    elif numbered := [header for header in dividing_headers if _is_numbered_position(header, columns[header])]:
        comment = "only if these numbers are playing positions, not finishing places"
        draft.set_entry("data", "group", SpecEntry(numbered[0], comment, is_active=False))
    categories = [
        header for header in dividing_headers if header not in groups and _is_category(header, columns[header])
    ]
    if categories:
        entry = SpecEntry(categories, "compared in the analysis, but shaping nothing")
        draft.set_entry("supplementary", "categories", entry)
    addresses = [header for header, labels in columns.items() if labels.head(200).str.contains("@").mean() > 0.5]
    own_addresses = [header for header in addresses if not header_patterns.OTHER_PERSON.search(header)]
    for header in (own_addresses or addresses)[:1]:
        entry = SpecEntry(header, "where `reporter send` mails each profile", is_active=bool(own_addresses))
        draft.set_entry("email", "address", entry)
    return {normalise_name(header) for header in (*groups, *categories, *addresses, *language_headers)}


def _create_language_entry(header: str, labels: pd.Series) -> SpecEntry:
    """Return an entry that is active if every one of `labels` is an available language."""
    from reporter.i18n.languages import list_catalogs, resolve_language

    catalogs = list_catalogs(None)
    for label in labels.unique():
        try:
            resolve_language(label, catalogs, header)
        except InputError:
            return SpecEntry(header, f'"{label}" is not an available language', is_active=False)
    return SpecEntry(header, "each profile is in the athlete's language")


def _collect_labels(tables: Sequence[ParsedTable]) -> dict[str, pd.Series]:
    """Map the header of each text or group column to its non-empty labels in all `tables`, indexed by athlete."""
    parts_by_header: dict[str, list[pd.Series]] = {}
    spellings: dict[str, str] = {}
    for table in tables:
        for header, cells in table.cells.items():
            has_role = header in table.role_headers or header == table.options.name or header in table.options.where
            is_label = _has_group_header(header) or header_patterns.AGE_GROUP.fullmatch(header) or not is_numeric(cells)
            if is_label and not has_role:
                labels = cells_to_text(cells).set_axis(table.ids)
                spelling = spellings.setdefault(normalise_name(header), header)
                parts_by_header.setdefault(spelling, []).append(labels[labels != ""])
    return {header: labels for header, parts in parts_by_header.items() if len(labels := pd.concat(parts))}


def _has_group_header(header: str) -> bool:
    return bool(header_patterns.SEX.fullmatch(header) or header_patterns.GROUP.fullmatch(header))


def _is_group(header: str, labels: pd.Series) -> bool:
    """Return whether `labels` belong to athletes, as a finishing place or the body position of a test does not."""
    if not (_has_group_header(header) or _is_age_group(header, labels)) or _is_numbered_position(header, labels):
        return False
    is_per_athlete = (labels.groupby(level=0).nunique() == 1).mean() > 0.5
    return bool(is_per_athlete) and not _is_body_position(header, labels)


def _is_age_group(header: str, labels: pd.Series) -> bool:
    """Return whether `labels` are school years or age groups, with enough athletes in each to rank within them."""
    levels = labels.unique()
    is_large_enough = labels.index.nunique() >= _MIN_AGE_GROUP_SIZE * len(levels)
    has_header = bool(header_patterns.AGE_GROUP.fullmatch(header))
    return has_header and is_large_enough and all(map(_AGE_GROUP_LABEL.fullmatch, levels))


def _is_numbered_position(header: str, labels: pd.Series) -> bool:
    return _is_position_matching(header, labels, _FINISHING_PLACE.fullmatch)


def _is_body_position(header: str, labels: pd.Series) -> bool:
    return _is_position_matching(header, labels, _BODY_POSITION.search)


def _is_position_matching(header: str, labels: pd.Series, predicate: Callable[[str], object]) -> bool:
    """Return whether `header` is a position, and `predicate` holds for most of its distinct `labels`."""
    levels = labels.unique()
    return bool(header_patterns.POSITION.fullmatch(header)) and 2 * sum(map(bool, map(predicate, levels))) > len(levels)


def _is_category(header: str, labels: pd.Series) -> bool:
    """Return whether each athlete has one of a few words. Free text, equipment and health records are excluded."""
    levels = labels.unique()
    if len(levels) > min(_MAX_CATEGORY_LEVELS, labels.index.nunique() / 4) or _is_body_position(header, labels):
        return False
    match = match_metric(parse_header(header), "", np.empty(0))
    if header_patterns.FREE_TEXT.search(header) or _EQUIPMENT_HEADER.search(header) or (match and match.entry.private):
        return False
    is_per_athlete = labels.groupby(level=0).nunique().max() == 1
    return is_per_athlete and all(parse_number(level).form == "word" and "@" not in level for level in levels)
