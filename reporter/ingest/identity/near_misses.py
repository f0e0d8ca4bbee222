"""Ids that are probably spellings of one name. They are reported, and never merged."""

import itertools
from collections import Counter
from collections.abc import Iterator, Sequence

from reporter.ingest.identity.aliases import find_occasions
from reporter.ingest.parsing.normalisation import make_comparison_keys, split_words
from reporter.ingest.tables.parsed_table import ParsedTable

# Among more ids than this, names that differ by one letter are mostly different athletes.
_MAX_FUZZY_IDS = 5000
_MIN_FUZZY_LENGTH = 8


def find_near_misses(tables: Sequence[ParsedTable], ids: list[str]) -> list[list[str]]:
    """Return groups of `ids` that differ in case, accents or spacing, or by word order, an initial or one letter."""
    keys = make_comparison_keys(ids)
    groups: list[list[str]] = []
    if len(set(keys)) < len(ids):
        ids_by_key: dict[str, list[str]] = {}
        for athlete, key in zip(ids, keys, strict=True):
            ids_by_key.setdefault(key or athlete, []).append(athlete)
        groups = [group for group in ids_by_key.values() if len(group) > 1]
    if len(ids) <= _MAX_FUZZY_IDS and (len(tables) > 1 or tables[0].dates):
        grouped_ids = {athlete for group in groups for athlete in group}
        pairs = _find_similar_pairs([athlete for athlete in ids if athlete not in grouped_ids])
        occasions = find_occasions(tables, [athlete for pair in pairs for athlete in pair])
        groups += [[first, second] for first, second in pairs if occasions[first].isdisjoint(occasions[second])]
    return sorted(map(sorted, groups))


def _find_similar_pairs(ids: list[str]) -> list[tuple[str, str]]:
    """Return the pairs of `ids` that are similar to each other and to no third id."""
    names = [athlete for athlete in ids if not any(map(str.isdigit, athlete)) and len(athlete) < 100]
    words_by_id = {athlete: make_comparison_keys(split_words(athlete.casefold())) for athlete in names}
    first_ids: dict[tuple[str, str], str] = {}
    ids_by_signature: dict[tuple[str, str], set[str]] = {}
    for athlete, words in words_by_id.items():
        for signature in _list_signatures(words):
            if (first_id := first_ids.setdefault(signature, athlete)) != athlete:
                ids_by_signature.setdefault(signature, {first_id}).add(athlete)
    pairs: set[tuple[str, str]] = set()
    for (kind, _), group in ids_by_signature.items():
        has_initial = kind == "initial" and any(len(words_by_id[athlete][0]) == 1 for athlete in group)
        if kind != "initial" or has_initial:
            # A chain is enough to show that none of three similar ids has a unique match.
            pairs.update(itertools.pairwise(sorted(group) + sorted(group)[:1] * (len(group) > 2)))
    match_counts = Counter(athlete for pair in pairs for athlete in pair)
    return [(first, second) for first, second in pairs if match_counts[first] == match_counts[second] == 1]


def _list_signatures(words: list[str]) -> Iterator[tuple[str, str]]:
    """Yield keys that two names share if they differ by word order, a middle name, an initial or one letter."""
    text = "".join(words)
    if len(words) > 1 and words[0]:
        yield "words", " ".join(sorted(words))
        yield "initial", f"{words[0][0]} {words[-1]}"
        yield "outer words", f"{words[0]} {words[-1]}"
    if len(text) >= _MIN_FUZZY_LENGTH:
        yield from (("letters", text[:index] + text[index + 1 :]) for index in range(len(text) + 1))
