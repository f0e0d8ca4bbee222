"""The text columns that could say which test a row belongs to."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.cells import cells_to_labels, is_numeric, unify_case
from reporter.ingest.parsing.dates import is_date_or_time
from reporter.ingest.parsing.label_patterns import are_side_labels, are_stage_labels, strip_trial_number
from reporter.ingest.parsing.normalisation import normalise_name, split_words
from reporter.ingest.parsing.numbers import parse_number
from reporter.ingest.parsing.units import is_unit
from reporter.ingest.tables.parsed_table import ParsedTable

# "kind" names a side or type of test, "test" may do so or name an occasion, and "other" is any other label.
type LabelRole = Literal["kind", "test", "other"]

# Headers of notes, of trial labels, and of whoever or whatever recorded a row.
_ANNOTATION = re.compile(
    r"\b(?:notes?|comments?|remarks?|observations?|tags?|feedback|notiz\w*|bemerkung\w*|kommentar\w*|commentaires?"
    r"|remarques?|notas?|comentarios?|observa\w+|trials?|attempts?|try|reps?|repetition|sets?|heat|round|lane|versuch"
    r"|essai|intento|pb|best|tester|tested by|operator|assessor|rater|coach|device|serial|file|video|url|link|uuid)\b"
)
_TEST_WORDS = {"test", "exercise", "metric", "measure", "measurement", "movement", "protocol"}
_MAX_LEVELS = 6000
_MAX_QUANTITY_LEVELS = 6
_SAMPLE_ROWS = 500


@dataclass(frozen=True)
class LabelColumn:
    """`labels` and `keys` have one element for each row, "" if empty. Trials of one test share a key."""

    header: str
    role: LabelRole
    labels: Array
    keys: Array


def find_label_columns(table: ParsedTable, ignored_names: frozenset[str], has_repeats: bool) -> dict[str, LabelColumn]:
    """Return the label columns of `table` by normalised header. The role "other" matters only with `has_repeats`."""
    columns = {}
    for header, cells in table.cells.items():
        if header in table.role_headers or normalise_name(header) in ignored_names or is_numeric(cells):
            continue
        sample = cells_to_labels(cells.dropna().head(_SAMPLE_ROWS)).dropna()
        counts = {str(label): count for label, count in sample.value_counts().items()}
        role = _classify_column(header, counts, len(sample) < min(len(cells), _SAMPLE_ROWS) / 2) if counts else None
        if role is None or (role == "other" and not has_repeats):
            continue
        labels = table.get_labels(header).fillna("")
        if labels.nunique() <= _MAX_LEVELS and (role != "other" or _is_shared(labels, table.ids)):
            labels = unify_case(labels)
            make_key = (
                normalise_name if role == "kind" else lambda label: strip_trial_number(label) or (label and "trial")
            )
            keys = labels.map({label: make_key(label) for label in labels.unique()})
            columns[normalise_name(header)] = LabelColumn(header, role, labels.to_numpy(object), keys.to_numpy(object))
    return columns


def _classify_column(header: str, counts: dict[str, int], is_sparse: bool) -> LabelRole | None:
    """Return the role of a column whose sampled labels have `counts`, or None for results, times, ids and notes."""
    if header_patterns.SIDE.fullmatch(header) or header_patterns.TEST_TYPE.fullmatch(header):
        return None if all(parse_number(label).form == "plain" for label in counts) else "kind"
    words, numbers = split_words(header), map(parse_number, counts)
    # "20 m sprint" parses as a quantity, but in no known unit.
    forms = ["word" if number.unit and not is_unit(number.unit) else number.form for number in numbers]
    is_condition = set(forms) == {"quantity"} and len(counts) <= min(_MAX_QUANTITY_LEVELS, sum(counts.values()) / 3)
    if not is_condition and sum(form in ("word", "unreadable") for form in forms) <= len(forms) / 2:
        return None
    if are_side_labels(counts, is_sparse):
        return "kind"
    if _ANNOTATION.search(" ".join(words)) and not {"type", "name", "condition"}.intersection(words):
        return None
    if header_patterns.UNIT.fullmatch(header) or sum(map(is_date_or_time, counts)) > len(counts) / 2:
        return None
    if _TEST_WORDS.intersection(words) and not header_patterns.CODE.fullmatch(header) and not are_stage_labels(counts):
        return "test"
    return None if is_sparse or re.search(r"\b(?:device|file|tester|operator|coach)\b", " ".join(words)) else "other"


def _is_shared(labels: pd.Series, ids: pd.Series) -> bool:
    """Return whether most rows have a label that several athletes share. Ids and free text do not."""
    is_labelled = labels.to_numpy() != ""
    label_codes, id_codes = (pd.factorize(column.to_numpy()[is_labelled])[0] for column in (labels, ids))
    athlete_counts = np.bincount(pd.unique(label_codes * len(ids) + id_codes) // len(ids))
    return bool(np.mean(athlete_counts[label_codes] > 1) >= 0.5)
