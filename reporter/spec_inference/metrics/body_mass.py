"""Body mass as a divisor and not a metric: beside it, or beside their relative forms, forces would disclose it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reporter.spec_inference.catalogue.matching import RELATIVE_WORDS
from reporter.spec_inference.metrics.candidates import Exclusion, MetricCandidate, make_unique_key


def apply_body_mass(candidates: Sequence[MetricCandidate]) -> None:
    """Exclude body mass, keep one form of each force or power, and make that form relative where mass allows."""
    active = [candidate for candidate in candidates if not candidate.exclusion]
    masses = [candidate for candidate in active if candidate.role == "body_mass"]
    others = [candidate for candidate in active if candidate not in masses]
    # A table of height and mass alone has nothing else to report.
    if len(others) > 1 or any(candidate.match is None or candidate.match.better for candidate in others):
        for candidate in masses:
            candidate.exclude(Exclusion.BODY_MASS)
    forms_by_test: dict[object, list[MetricCandidate]] = {}
    for candidate in others:
        if candidate.match and candidate.match.entry.scalable:
            test = (candidate.match.entry, candidate.match.qualifiers, candidate.side, candidate.variant)
            forms_by_test.setdefault(test, []).append(candidate)
    used_keys = {candidate.key for candidate in candidates}
    for forms in forms_by_test.values():
        forms.sort(key=_rank_form)
        for candidate in forms:
            if preferred := next((other for other in forms if _is_preferred_form(other, candidate)), None):
                candidate.exclude(Exclusion.BODY_MASS, f'together with "{preferred.column}"')
        for candidate in forms:
            if not candidate.exclusion and (mass := _find_divisor(candidate, masses)):
                _make_relative(candidate, mass, used_keys)


def _is_preferred_form(first: MetricCandidate, second: MetricCandidate) -> bool:
    """Return whether `first` outranks `second`, and no word tells them apart as in CMJ power and Wingate power."""
    first_words, second_words = (set(form.header.words) - RELATIVE_WORDS - {"net"} for form in (first, second))
    return _rank_form(first) < _rank_form(second) and (first_words <= second_words or second_words <= first_words)


def _make_relative(candidate: MetricCandidate, mass: MetricCandidate, used_keys: set[str]) -> None:
    assert candidate.match
    key = f"{candidate.key.replace(candidate.column, candidate.header.title)} per kg"
    candidate.key = make_unique_key(key, used_keys)
    candidate.source_keys = {"column": candidate.column, **candidate.source_keys, "per": mass.column}
    candidate.unit, candidate.match = f"{candidate.unit}/kg", replace(candidate.match, is_relative=True)
    candidate.checks.append("relative to body mass; remove per and unit for the result as measured")


def _rank_form(candidate: MetricCandidate) -> tuple[bool, bool]:
    """Return a sort key: relative before absolute, and gross before net, which differ by body weight."""
    return not (candidate.match and candidate.match.is_relative), "net" in candidate.header.words


def _find_divisor(candidate: MetricCandidate, masses: Sequence[MetricCandidate]) -> MetricCandidate | None:
    """Return a body mass in kilograms that is positive in every row in which `candidate` has a result."""
    if not (candidate.match and candidate.match.entry.per_mass) or candidate.match.is_relative:
        return None
    # The two sides of a one-limb test are reported as measured.
    if candidate.unit not in ("N", "W") or candidate.side or "attempts" in candidate.source_keys:
        return None
    for mass in masses:
        if mass.match and not mass.match.qualifiers and (mass.unit == "kg" or list(mass.match.units) == ["kg"]):
            rows_by_table = {part.table: part.rows[part.values > 0] for part in mass.parts}
            if all(np.isin(part.rows, rows_by_table.get(part.table, ())).all() for part in candidate.parts):
                return mass
    return None
