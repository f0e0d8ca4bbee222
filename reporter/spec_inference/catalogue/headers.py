"""Parsing of a header to its unit, side, race distance and words."""

import re
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import NamedTuple

from reporter.ingest.parsing.units import get_conversion_factor, normalise_unit, split_unit
from reporter.spec_inference.catalogue.entries import load_vocabulary
from reporter.spec_inference.catalogue.words import tokenise_name

SIDE_WORDS = ("left", "right", "dominant", "nondominant", "involved", "uninvolved")
_DISTANCE_PATTERNS = (
    re.compile(r"(?<!\S)(?P<start>\d?[05]) (?P<length>\d?[05]) (?P<unit>m|yd)(?!\S)"),
    re.compile(r"(?<!\S)(?:(?P<count>\d+) x )?(?P<length>\d+(?:\.\d+)?) (?P<unit>m|km|yd|mile|miles)h?(?!\S)"),
    re.compile(r"^(?P<unit>m) (?P<length>\d{2,5})(?!\S)"),
)
_SUFFIX_SEPARATOR = re.compile(r"(?:[ _./]+per)?[ _./]+|(?=%)")
_DENOMINATORS = ("kg", "min", "s", "h", "L", "dl", "ml")
# After a number these measure the test, as in "Sprint 10 m", and not its result.
_PROTOCOL_UNITS = ("m", "km", "yd", "ms", "s", "min", "kg", "lb")
# Alone, these are more often a side, a minimum, a count or an initial.
_AMBIGUOUS_UNITS = ("L", "min", "h", "g", "dl", "ft", "reps", "level", "laps")


class RaceDistance(NamedTuple):
    metres: float
    text: str
    words: frozenset[str]


@dataclass(frozen=True)
class ParsedHeader:
    """`title` is the header without its `unit`. `words` are those of the title, without the `side`."""

    title: str
    unit: str
    words: tuple[str, ...]
    side: str
    distance: RaceDistance | None


@lru_cache(maxsize=1 << 13)
def parse_header(header: str) -> ParsedHeader:
    title, unit = split_unit(header)
    if not unit and (match := re.fullmatch(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]", title)) and _find_unit(match[2]):
        title, unit = match[1], match[2]
    if unit in ("L", "l", "n"):
        title, unit = header, ""
    if not unit:
        title, unit = _split_trailing_unit(title)
    elif (match := re.fullmatch(r"(.*\S) in (\w+)", title)) and _find_unit(match[2]):
        title = match[1]
    words = tokenise_name(title)
    sides = [word for word in words if word in SIDE_WORDS]
    side = sides[0] if len(sides) == 1 else ""
    other_words = tuple(word for word in words if word != side)
    return ParsedHeader(title, _find_unit(unit) or unit, other_words, side, _find_distance(other_words))


def _find_unit(text: str) -> str:
    """Return the usual symbol for the unit `text`, or "" if it is not a known unit."""
    return _load_unit_symbols().get(normalise_unit(text), "")


@cache
def _load_unit_symbols() -> dict[str, str]:
    vocabulary = load_vocabulary()
    spellings = {spelling: symbol for symbol, texts in vocabulary.unit_spellings.items() for spelling in texts}
    return {normalise_unit(symbol): symbol for symbol in vocabulary.units} | spellings


def _split_trailing_unit(header: str) -> tuple[str, str]:
    """Split a unit without brackets from the end of `header`: `PeakPower_W_kg` is PeakPower in W/kg."""
    for separator in list(_SUFFIX_SEPARATOR.finditer(header))[-4:]:
        title, parts = header[: separator.start()], _SUFFIX_SEPARATOR.split(header[separator.end() :])
        symbols = [_find_unit(part) for part in parts if part]
        if not title or not symbols or not all(symbols) or not set(symbols[1:]) <= set(_DENOMINATORS):
            continue
        if symbols[0] in _PROTOCOL_UNITS and title[-1].isdigit() and separator[0] != "_":
            continue
        if symbols[0] == "m" and re.search(r"\d\d$|(?<!\d)5$", title):
            continue
        if symbols == ["kg"] and ("/" in separator[0] or "per" in separator[0]):
            return f"{title} relative", ""
        is_ambiguous = symbols[0] in _AMBIGUOUS_UNITS or parts[0] in ("n", "nm", "M", "w")
        if len(symbols) > 1 or not (is_ambiguous or "per" in separator[0] or "/" in separator[0]):
            is_impulse = symbols == ["N", "s"] and "impulse" in title.lower()
            return re.sub(r"[ _]in$", "", title), "N s" if is_impulse else "/".join(symbols)
    return header, ""


def _find_distance(words: tuple[str, ...]) -> RaceDistance | None:
    for pattern in _DISTANCE_PATTERNS:
        if match := pattern.search(" ".join(words)):
            count, start, length, unit = map(match.groupdict().get, ("count", "start", "length", "unit"))
            metres = (
                float(count or 1)
                * (float(match["length"]) - float(start or 0))
                * (get_conversion_factor(match["unit"], "m") or 1)
            )
            text = (
                f"{count} × {length} {unit}" if count else f"{start}–{length} {unit}" if start else f"{length} {unit}"
            )
            return RaceDistance(metres, text, frozenset(match[0].split()) - {"mh"})
    return None
