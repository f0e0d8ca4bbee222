"""Reduction of numbered attempts in separate columns to their best."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter.spec_inference.catalogue import ParsedHeader, match_metric, parse_header
from reporter.spec_inference.metrics.candidates import Exclusion, MetricCandidate, make_unique_key

_BEST_WORDS = {"best", "peak", "pb", "fastest", "min", "longest", "final", "bestwert", "mejor"}
_ATTEMPT_PATTERN = re.compile(
    r"[\s_.(-]*(?:(?P<word>attempt|trial|try|rep|versuch|intento|essai|(?<![a-z])t)[\s_.#-]*(?P<number>[1-9])(?!\d)\)?"
    r"|#?(?<![\d])(?P<suffix>[1-9])(?:st|nd|rd|th)?\)?(?=(?:[\s_(]+(?:l|r|left|right)\)?)?$))",
    re.IGNORECASE,
)
_MIN_AGREEMENT = 0.8


def reduce_attempts(candidates: list[MetricCandidate]) -> None:
    """Exclude each test's attempts in favour of the column with their best, or of a new candidate that computes it."""
    attempts_by_test: dict[tuple[str, object], dict[int, MetricCandidate]] = {}
    for candidate in candidates:
        is_whole_name = (
            candidate.match and not candidate.match.qualifiers and candidate.match.entry.label.endswith(("1", "2"))
        )
        if not candidate.exclusion and not is_whole_name and (match := _ATTEMPT_PATTERN.search(candidate.header.title)):
            stem = _ATTEMPT_PATTERN.sub("", candidate.header.title, count=1).strip(" _.-")
            number = int(match["number"] or match["suffix"])
            attempts_by_test.setdefault((stem, (candidate.level, candidate.file_tag)), {})[number] = candidate
    for (stem, _), attempts_by_number in attempts_by_test.items():
        if len(attempts_by_number) > 1 and max(attempts_by_number) == len(attempts_by_number):
            _reduce_test(stem, list(attempts_by_number.values()), candidates)


def _reduce_test(stem: str, attempts: Sequence[MetricCandidate], candidates: list[MetricCandidate]) -> None:
    """`stem` is the title that `attempts` share."""
    first, stem_header = attempts[0], parse_header(stem)
    stem_match = match_metric(stem_header, first.unit, first.values)
    start = candidates.index(first)
    # A summary has the attempts' name, or is headed only "Best" or "Mean" and follows them.
    summaries = [
        candidate
        for index, candidate in enumerate(candidates)
        if not candidate.exclusion
        and (candidate.level, candidate.file_tag) == (first.level, first.file_tag)
        and candidate not in attempts
        and _is_summary(candidate, stem_header, attempts, is_adjacent=0 < index - start <= len(attempts) + 1)
    ]
    best = min(summaries, key=lambda candidate: "mean" in candidate.header.words, default=None)
    # Numbered columns of an unknown test may be the items of a questionnaire.
    if best is None and stem_match and stem_match.better in ("higher", "lower") and not first.file_tag:
        best = _insert_combined_candidate(stem, attempts, candidates)
    if best is None:
        return
    if stem_match and (best.match is None or best.match.qualifiers):
        best.match, best.unit = stem_match, best.unit or first.unit
        if "attempts" not in best.source_keys:
            best.header = replace(stem_header, unit=best.header.unit)
    for candidate in (*attempts, *summaries):
        if candidate is not best:
            candidate.exclude(Exclusion.ATTEMPT)


def _is_summary(
    candidate: MetricCandidate, stem: ParsedHeader, attempts: Sequence[MetricCandidate], is_adjacent: bool
) -> bool:
    words, summary_words = set(candidate.header.words), _BEST_WORDS | {"mean"}
    has_stem = words - summary_words == set(stem.words) - summary_words and candidate.header.side == stem.side
    if has_stem and (words - set(stem.words)) & summary_words:
        return True
    if not (has_stem or is_adjacent):
        return False
    frame, values = pd.concat([attempt.get_row_values() for attempt in attempts], axis=1), candidate.get_row_values()
    frame = frame.reindex(values.index)
    return len(values) > 0 and any(
        np.isclose(values, summary, rtol=0.002).mean() >= _MIN_AGREEMENT and frame.max(axis=1).nunique() > 7
        for summary in (frame.max(axis=1), frame.min(axis=1), frame.mean(axis=1))
    )


def _insert_combined_candidate(
    stem: str, attempts: Sequence[MetricCandidate], candidates: list[MetricCandidate]
) -> MetricCandidate:
    first = attempts[0]
    key = make_unique_key(f"{stem} ({first.level})" if first.level else stem, {other.name for other in candidates})
    source_keys = {"attempts": [attempt.name for attempt in attempts]}
    combined = replace(first, key=key, level="", match=None, source_keys=source_keys)
    combined.header = parse_header(key)
    combined.checks = ["taken as attempts at one test, of which the best counts"]
    candidates.insert(candidates.index(first), combined)
    return combined
