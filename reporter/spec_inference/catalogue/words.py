"""Tokenisation of headers and catalogue names to normalised words."""

import re
from functools import cache, lru_cache

from reporter.spec_inference.catalogue.entries import load_entries, load_vocabulary

CAMEL_CASE_BOUNDARY = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_CHUNK_PATTERN = re.compile(r"\d+(?:\.\d+)?|[^\W\d_]+")
_MIN_SEGMENT_LENGTH = 3
_MAX_COMPOUND_LENGTH = 40


def tokenise_name(text: str) -> list[str]:
    """Return the lower-case words and numbers in `text`, with compounds split and synonyms replaced."""
    words, synonyms = _split_text(text), _load_synonyms()
    normalised_words: list[str] = []
    index = 0
    while index < len(words):
        phrases = (tuple(words[index : index + length]) for length in (4, 3, 2, 1))
        phrase = next((phrase for phrase in phrases if phrase in synonyms), (words[index],))
        normalised_words += synonyms.get(phrase, phrase)
        index += len(phrase)
    return normalised_words


def _split_text(text: str) -> list[str]:
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))|(?<=[a-z])['’](?=s)", "", text)
    text = re.sub(r"(?<=\d),(?=\d)", ".", text).replace("L|R", " lr ").replace("%", " percent ")
    return [word for chunk in _CHUNK_PATTERN.findall(text) for word in _split_chunk(chunk)]


@lru_cache(maxsize=1 << 13)
def _split_chunk(chunk: str) -> tuple[str, ...]:
    """Split a run of letters such as `Polevault`, `leftMaxForce` or `RSImodified`."""
    word = chunk.lower()
    if segments := _segment_compound(word):
        return segments
    if len(parts := CAMEL_CASE_BOUNDARY.split(chunk)) > 1:
        return tuple(word for part in parts for word in _split_chunk(part))
    singular = word.removesuffix("s")
    return (len(singular) >= _MIN_SEGMENT_LENGTH and _segment_compound(singular)) or (word,)


@lru_cache(maxsize=1 << 13)
def _segment_compound(word: str) -> tuple[str, ...]:
    """Return known words whose concatenation is `word`, or an empty tuple."""
    known_words = _load_known_words()
    if word in known_words:
        return (word,)
    if len(word) <= _MAX_COMPOUND_LENGTH:
        for length in range(len(word) - 2, _MIN_SEGMENT_LENGTH - 1, -1):
            head, tail = word[:length], word[length:]
            is_long_enough = len(tail) >= _MIN_SEGMENT_LENGTH or tail == "up"
            if is_long_enough and head in known_words and (segments := _segment_compound(tail)):
                return (head, *segments)
    return ()


@cache
def _load_known_words() -> frozenset[str]:
    vocabulary = load_vocabulary()
    texts = [vocabulary.ignored, vocabulary.blocking, *vocabulary.synonyms]
    texts += [phrase for phrases in vocabulary.synonyms.values() for phrase in phrases]
    for entry in load_entries():
        texts += [entry.names, entry.related, entry.optional, entry.label]
    return frozenset(_CHUNK_PATTERN.findall(" ".join(texts).lower()))


@cache
def _load_synonyms() -> dict[tuple[str, ...], tuple[str, ...]]:
    return {
        tuple(_split_text(phrase)): tuple(replacement.split())
        for replacement, phrases in load_vocabulary().synonyms.items()
        for phrase in phrases
    }
