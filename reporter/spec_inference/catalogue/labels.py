"""Short labels for metrics."""

import re

from reporter.ingest.parsing.normalisation import format_label
from reporter.spec_inference.catalogue.entries import load_vocabulary
from reporter.spec_inference.catalogue.headers import ParsedHeader
from reporter.spec_inference.catalogue.matching import MetricMatch

MAX_LABEL_LENGTH = 24
_SIDE_SUFFIXES = {"left": "L", "right": "R", "nondominant": "non-dominant"}
_MAX_ACRONYM_LENGTH = 4


def make_label(header: ParsedHeader, match: MetricMatch | None) -> str:
    """Return the catalogue's label if it describes the whole of `header`, and otherwise its title as a sentence."""
    if match is None or not match.has_entry_label:
        return shorten_label(_format_title(header.title))
    label = match.entry.label.format(distance=header.distance.text if header.distance else "")
    if match.is_relative:
        label = f"Relative {_lower_word(label.split()[0])} {' '.join(label.split()[1:])}".strip()
    return shorten_label(f"{label} ({_SIDE_SUFFIXES.get(header.side, header.side)})" if header.side else label)


def shorten_label(label: str) -> str:
    """Abbreviate words of `label` until it has at most MAX_LABEL_LENGTH characters. It is never truncated."""
    for word, abbreviation in load_vocabulary().abbreviations.items():
        if len(label) > MAX_LABEL_LENGTH:
            label = re.sub(rf"^{word}\b", abbreviation[0].upper() + abbreviation[1:], label, flags=re.IGNORECASE)
            label = re.sub(rf"\b{word}\b", abbreviation, label, flags=re.IGNORECASE)
    return label


def _format_title(title: str) -> str:
    """Turn an identifier such as `leftMaxForce` or `LANE_AGILITY` into words. Text with spaces keeps its case."""
    words = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", " ", format_label(title)).split()
    if " " in title or not words:
        return format_label(title)
    text = " ".join(
        word.lower() if len(word) > _MAX_ACRONYM_LENGTH and word.isupper() else _lower_word(word) for word in words
    )
    return text[0].upper() + text[1:] if text.split()[0].islower() else text


def _lower_word(word: str) -> str:
    return word.lower() if len(word) > 1 and word[1:].islower() and not any(map(str.isdigit, word)) else word
