"""The rows that `where` keeps, and the rows that the file itself marks as excluded."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import InputError, InputIssue, suggest_match
from reporter.ingest.parsing.cells import cell_to_text, cells_to_text, factorise_cells, is_numeric
from reporter.ingest.parsing.normalisation import normalise_name, split_words
from reporter.ingest.parsing.numbers import parse_number

_EXCLUSION = (
    r"exclude|excluded|invalid|invalidated|not valid|ignored?|discard(?:ed)?|reject(?:ed)?|deleted|void(?:ed)?"
    r"|omit(?:ted)?"
)
_INCLUSION = r"valid|validity|included?|accepted"
_SUBJECT = (
    r"(?:is|was|flag|flagged|as|mark|marked|trial|test|rep|result|row|data|jump|from|in|analysis|report|reports|y|n)"
)
_EXCLUSION_TEXT, _INCLUSION_TEXT = (
    re.compile(rf"(?:{_SUBJECT} )*(?:{words})(?: {_SUBJECT})*") for words in (_EXCLUSION, _INCLUSION)
)
_FALSE_LABELS = {"false", "f", "no", "n", "0", "nein", "falsch", "non", "faux", "falso", "✗", "✘"}
_EMPTY_LABELS = {"", "-", "–", "—", "na", "n/a", "#n/a", "nan", "null", "none"}
_MAX_FLAG_LEVELS = 50
_SAMPLE_ROWS = 500


def match_rows(label: str, header: str, cells: pd.Series, accepted: list[str], must_match: bool) -> Array:
    """Return the mask of `cells` that equal one of `accepted`. With `must_match`, each of those must occur."""

    def make_key(text: str) -> str | float:
        number = parse_number(text)
        is_number = number.form == "plain" and not text.startswith("0")
        return number.point if is_number else normalise_name(text.removesuffix(" 00:00:00"))

    texts = cells_to_text(cells)
    keys = {text: make_key(text) for text in texts.unique()}
    accepted_by_key = {make_key(cell_to_text(value)): value for value in accepted}
    if must_match and (unmatched := [value for key, value in accepted_by_key.items() if key not in keys.values()]):
        choices = list(filter(None, keys))
        messages = {
            value: f'{label}: where matches no row with {header} = "{value}". {suggest_match(value, choices)}'
            for value in unmatched
        }
        raise InputError(
            *(
                InputIssue("unmatched_filter", message, file=label, column=header, value=value)
                for value, message in messages.items()
            )
        )
    return np.asarray(texts.isin([text for text, key in keys.items() if key in accepted_by_key]))


def find_excluded_rows(columns: Mapping[str, pd.Series], ignored_headers: Collection[str]) -> dict[str, Array]:
    """Return, for each column that flags rows as excluded or invalid, the mask of those rows."""
    masks = {}
    for header, cells in columns.items():
        words = " ".join(split_words(header))
        excludes, includes = _EXCLUSION_TEXT.fullmatch(words), _INCLUSION_TEXT.fullmatch(words)
        if header in ignored_headers or (not excludes and not includes and is_numeric(cells)):
            continue
        if not excludes and cells.head(_SAMPLE_ROWS).nunique() > _MAX_FLAG_LEVELS:
            continue
        codes, values = factorise_cells(cells)
        labels = [normalise_name(cell_to_text(value)) for value in values]
        # A column with other numbers is a count, or holds results and a word for a missing one.
        numbers = {label for label in labels if parse_number(label).form not in ("word", "blank", "unreadable")}
        if numbers - ({"0", "1"} if excludes or includes else set()):
            continue
        if excludes:
            flags = [
                label not in _FALSE_LABELS | _EMPTY_LABELS | {"ok"} and not _INCLUSION_TEXT.fullmatch(label)
                for label in labels
            ]
        else:
            flags = [
                bool(_EXCLUSION_TEXT.fullmatch(label) or (includes and label in _FALSE_LABELS)) for label in labels
            ]
        if any(flags):
            masks[header] = np.array(flags)[codes]
    return masks
