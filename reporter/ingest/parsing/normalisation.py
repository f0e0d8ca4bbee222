"""Normalisation of text, and matching of the spec's names to headers."""

import fnmatch
import re
import string
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# Letters that Unicode does not decompose into a base letter and an accent.
_STROKED_LETTERS = str.maketrans("øłđı", "oldi")
# Control characters, zero-width spaces, marks that set the direction of text, and noncharacters.
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ufeff\ufffe\uffff]")
_ASCII_SYMBOLS = str.maketrans("", "", string.punctuation + " ")


def normalise_text(text: str) -> str:
    """Return `text` in NFC, without outer spaces, line breaks or control characters."""
    if text.isascii() and text.isprintable():
        return text.strip()
    visible_text = _INVISIBLE.sub("", text)
    return unicodedata.normalize("NFC", re.sub(r"[\r\n\t\x0b\x0c\xa0]+", " ", visible_text)).strip()


@lru_cache(maxsize=1 << 15)
def normalise_name(text: str) -> str:
    """Return `text` case-folded and with single spaces."""
    return " ".join(normalise_text(text).casefold().split())


def make_comparison_keys(names: Iterable[str]) -> list[str]:
    """Return each of `names` without case, accents, spaces or punctuation."""
    # One pass over all the names is far faster than one for each.
    text = "\n".join(names).casefold()
    if text.isascii():
        return text.translate(_ASCII_SYMBOLS).split("\n")
    text = unicodedata.normalize("NFKD", text).translate(_STROKED_LETTERS).replace(" ", "")
    return re.sub(r"[^\w\n]+", "", text).replace("_", "").split("\n")


def split_words(text: str) -> list[str]:
    """Return the lower-case words and numbers of `text`, splitting camelCase and snake_case too."""
    return re.findall(r"[^\W\d_]+|\d+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())


def is_pattern(name: str) -> bool:
    return "*" in name or "?" in name


def matches_pattern(pattern: str, name: str) -> bool:
    """Match `name` regardless of case. Only * and ? are wildcards, since vendors' headers contain brackets."""
    return fnmatch.fnmatchcase(normalise_name(name), normalise_name(pattern).replace("[", "[[]"))


class NameIndex:
    """Finds one of `names` by its exact spelling, or else regardless of case and spacing if that is unique."""

    def __init__(self, names: Iterable[str]) -> None:
        self.names = dict.fromkeys(names)
        self._spellings: dict[str, list[str]] = {}
        for name in self.names:
            self._spellings.setdefault(normalise_name(name), []).append(name)

    def find(self, name: str) -> str | None:
        if name in self.names:
            return name
        spellings = self._spellings.get(normalise_name(name), [])
        return spellings[0] if len(spellings) == 1 else None


def format_label(name: str) -> str:
    """Replace the dots and underscores between words in `name` by spaces, as in `Long.jump` and `body_mass`."""
    return re.sub(r"(?<=[^\W\d_]{2})\.(?=[^\W\d_]{2})|(?<=\w)_(?=\w)", " ", name)


def format_column_letters(column_index: int) -> str:
    quotient, remainder = divmod(column_index, 26)
    return (format_column_letters(quotient - 1) if quotient else "") + chr(65 + remainder)
