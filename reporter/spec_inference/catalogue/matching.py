"""Matching of a column with the catalogue: by the words of its header, then by its unit and values."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from reporter._typing import Array
from reporter.spec.schema import Better
from reporter.spec_inference.catalogue.entries import HEADLINE_PRIORITY, CatalogueEntry, load_entries, load_vocabulary
from reporter.spec_inference.catalogue.headers import ParsedHeader
from reporter.spec_inference.catalogue.value_checks import (
    Fit,
    ValueSummary,
    check_values,
    infer_relative_units,
    summarise_values,
)
from reporter.spec_inference.catalogue.words import tokenise_name

ASYMMETRY_WORDS = frozenset({"asymmetry", "imbalance", "lr"})
RELATIVE_WORDS = frozenset({"relative", "bodymass", "per", "kg", "ratio", "to"})
# A name may be written with or without these.
_FILLER_WORDS = frozenset({"and", "of", "at", "to", "test"})
# A name whose range spans more than this factor says little about which test it is.
_MAX_SPECIFIC_RANGE_RATIO = 10


@dataclass(frozen=True)
class MetricMatch:
    """`qualifiers` are the header's words that `entry` does not explain. `units` are those that the values fit.

    `has_entry_label` is whether the entry's label describes the column. `is_guess` is whether `better` is uncertain.
    """

    entry: CatalogueEntry
    better: Better | None
    qualifiers: frozenset[str]
    units: Collection[str]
    has_entry_label: bool
    is_relative: bool = False
    is_guess: bool = False


@dataclass(frozen=True)
class _Name:
    entry: CatalogueEntry
    required_words: frozenset[str]
    allowed_words: frozenset[str]
    is_strict: bool
    is_related: bool


def match_metric(header: ParsedHeader, unit: str, values: Array, context: Collection[str] = ()) -> MetricMatch | None:
    """Return the entry that fits `header`, its stated `unit` and its finite `values`, or None.

    `context` holds the words of every header in the same file.
    """
    words = frozenset(header.words)
    if words & ASYMMETRY_WORDS:
        return _match_asymmetry(header, values, context)
    summary = summarise_values(values)
    if words & {"relative", "bodymass"} or "/kg" in unit.lower() or unit.lower() in ("bw", "bm"):
        names = [name for name in _find_names(header, words - RELATIVE_WORDS, context) if name.entry.scalable]
        if match := _select_match(names, header, words - RELATIVE_WORDS, "", None):
            return replace(match, is_relative=True, units=infer_relative_units(match.entry, summary))
    return _select_match(list(_find_names(header, words, context)), header, words, unit, summary)


def _match_asymmetry(header: ParsedHeader, values: Array, context: Collection[str]) -> MetricMatch | None:
    # A ratio of the sides is best at 1 or 100, not at zero.
    is_ratio = len(values) > 0 and (abs(np.median(values)) > 50 or 0.7 < values.min() <= values.max() < 1.4)
    if is_ratio or "ratio" in header.words:
        return None
    words = frozenset(header.words) - {"percent"}
    names = [name for name in _find_names(header, words, context) if name.entry.better == "zero"]
    names = [name for name in names if not name.is_strict or words <= name.allowed_words]
    name = max(names, key=lambda name: len(name.required_words))
    qualifiers = words - ASYMMETRY_WORDS
    if name.is_strict or not qualifiers:
        return MetricMatch(name.entry, "zero", frozenset(), (), has_entry_label=True)
    base = _select_match(list(_find_names(header, qualifiers, context)), header, qualifiers, "", None)
    has_label = base is not None and base.has_entry_label and not base.entry.speeds
    entry = replace(
        name.entry,
        label=f"{base.entry.label} asymmetry" if base and has_label else name.entry.label,
        priority=max(name.entry.priority, base.entry.priority if base else HEADLINE_PRIORITY),
        private=base is not None and base.entry.private,
    )
    return MetricMatch(entry, "zero", frozenset(), (), has_label)


def _find_names(header: ParsedHeader, words: frozenset[str], context: Collection[str]) -> Iterator[_Name]:
    """Yield the names whose required words are all in `words`."""
    for name in _load_names():
        entry = name.entry
        if not name.required_words <= words or (entry.context and not any(w in context for w in entry.context.split())):
            continue
        if not entry.speeds:
            yield name
        elif header.distance and entry.distances[0] <= header.distance.metres <= entry.distances[1]:
            yield replace(name, required_words=name.required_words | header.distance.words)


def _select_match(
    names: Collection[_Name], header: ParsedHeader, words: frozenset[str], unit: str, summary: ValueSummary | None
) -> MetricMatch | None:
    """Return the best match among `names`. Without a `summary`, the values are not checked."""
    ignored_words, blocking_words = _load_word_classes()
    ranked_matches: list[tuple[tuple[int, ...], MetricMatch]] = []
    exact_directions = set()
    for name in names:
        entry, qualifiers = name.entry, words - name.required_words - name.allowed_words - ignored_words
        # Whatever else its header says, a private measure stays private and a setting is not a result.
        is_unconditional = not name.is_strict and (entry.private or entry.role == "metadata")
        if qualifiers and (name.is_strict or (qualifiers & blocking_words and not is_unconditional)):
            continue
        fit, units = check_values(entry, header, unit, summary) if summary else (Fit.IN_RANGE, ())
        if not qualifiers and fit != Fit.OTHER_DIMENSION:
            exact_directions.add(entry.better)
        if not (entry.private or is_unconditional) and fit < _get_required_fit(name, qualifiers):
            continue
        is_guess = bool(qualifiers) or fit == Fit.OUT_OF_RANGE or (not unit and _is_generic_time(entry))
        has_label = not qualifiers and not name.is_related
        # A deceleration or a braking force that is recorded with a minus sign would have its direction reversed.
        better = None if summary and summary.is_negative and entry.ranges else entry.better
        match = MetricMatch(entry, better, qualifiers, units, has_label, is_guess=is_guess)
        rank = (not qualifiers, bool(qualifiers) and is_unconditional, fit, len(name.required_words), -len(qualifiers))
        ranked_matches.append((rank, match))
    if not ranked_matches:
        return None
    best_rank, match = max(ranked_matches, key=lambda item: item[0])
    if {"higher", "lower"} <= {other.better for rank, other in ranked_matches if rank == best_rank}:
        return None
    return replace(match, is_guess=True) if {"higher", "lower"} <= exact_directions else match


def _get_required_fit(name: _Name, qualifiers: frozenset[str]) -> Fit:
    """A full name of a test in which more is better keeps its direction in any unit of measurement or score."""
    entry = name.entry
    if qualifiers or entry.better is None:
        return Fit.IN_RANGE
    is_unambiguous = entry.better == "higher" and not (name.is_strict or name.is_related or entry.cv)
    return Fit.OUT_OF_RANGE if is_unambiguous else Fit.UNIT_ONLY


def _is_generic_time(entry: CatalogueEntry) -> bool:
    lowest, highest = entry.ranges.get("s", (1, 1))
    return entry.better == "lower" and highest > _MAX_SPECIFIC_RANGE_RATIO * lowest


@cache
def _load_names() -> list[_Name]:
    names = []
    for entry in load_entries():
        label_words = frozenset(tokenise_name(entry.label.replace("{distance}", "")))
        optional_words = _split_word_list(entry.optional)
        texts = [(text.strip(), False) for text in entry.names.split(",") if text.strip() or entry.speeds]
        texts += [(text.strip(), True) for text in entry.related.split(",") if text.strip()]
        # The label is a name too, unless it is a template or a description, or a strict name repeats it.
        is_repeated = any(frozenset(tokenise_name(text)) == label_words for text, _ in texts)
        if not (entry.speeds or entry.role == "metadata" or entry.positive_side or is_repeated):
            texts.insert(0, (entry.label, False))
        for text, is_related in texts:
            words, is_strict = frozenset(tokenise_name(text)), text.startswith("=")
            allowed_words = words | optional_words | (frozenset() if is_strict else label_words)
            names.append(_Name(entry, words - _FILLER_WORDS, allowed_words, is_strict, is_related))
    return names


@cache
def _load_word_classes() -> tuple[frozenset[str], frozenset[str]]:
    """Return the ignored and the blocking words."""
    vocabulary = load_vocabulary()
    return _split_word_list(vocabulary.ignored), _split_word_list(vocabulary.blocking)


def _split_word_list(text: str) -> frozenset[str]:
    return frozenset(word for item in text.split() for word in tokenise_name(item))
