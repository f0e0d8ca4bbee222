"""Conversion of candidates to the entries of [metrics]."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from reporter.ingest.parsing.units import FEET_UNIT
from reporter.spec_inference.catalogue import make_label
from reporter.spec_inference.draft import SpecEntry
from reporter.spec_inference.metrics.candidates import Exclusion, MetricCandidate

ASYMMETRY_LIMIT_PERCENT = 15
_LIMIT_CHECK = "limit is a common rule of thumb; set your own"
_PAIRS_HEADING = "Asymmetries of the pairs above"
_METRIC_UNITS = frozenset({"mm", "cm", "m", "km", "kg", "km/h", "m/s"})
_CUSTOMARY_UNITS = frozenset({"in", "ft", "yd", "lb", "mph", FEET_UNIT})


def create_trial_entries(candidates: Sequence[MetricCandidate]) -> dict[str, SpecEntry]:
    """Return an active entry for each candidate whose results the selection needs."""
    preferred_units = _find_preferred_units(candidates)
    return {
        candidate.name: SpecEntry(_add_level(_describe_candidate(candidate, "", preferred_units, False)[0], candidate))
        for candidate in candidates
        if not candidate.exclusion or candidate.role == "body_mass"
    }


def create_entries(candidates: Sequence[MetricCandidate]) -> dict[str, SpecEntry]:
    """Return the active entries in file order, then the others grouped by the reason for their exclusion."""
    active = [candidate for candidate in candidates if not candidate.exclusion]
    labels, preferred_units = _make_labels(candidates), _find_preferred_units(candidates)
    # With a quality on only a few metrics, the rest would have none; with no quality, the analysis finds them.
    has_qualities = 2 * sum(bool(candidate.match and candidate.match.entry.quality) for candidate in active) >= len(
        active
    )
    entries_by_key: dict[str, dict[MetricCandidate, SpecEntry]] = {}
    for candidate in candidates:
        keys, checks = _describe_candidate(candidate, labels[candidate], preferred_units, has_qualities)
        if exclusion := candidate.exclusion:
            entry = SpecEntry(keys, candidate.comment, is_active=False, heading=f"{exclusion.value}.")
        else:
            entry = SpecEntry(keys, f"CHECK: {'; '.join(checks)}" if checks else "")
        entries_by_key.setdefault(candidate.key, {})[candidate] = entry
    entries = {}
    for key, level_entries in entries_by_key.items():
        first, *others = level_entries.values()
        if all((entry.value, entry.heading) == (first.value, first.heading) for entry in others):
            entries[key] = first
        else:
            for candidate, entry in level_entries.items():
                entries[candidate.name] = replace(entry, value=_add_level(entry.value, candidate))
    entries |= {name: entry for name, entry in _create_pair_entries(active, labels).items() if name not in entries}
    headings = ["", f"{_PAIRS_HEADING}.", *(f"{exclusion.value}." for exclusion in Exclusion)]
    return dict(sorted(entries.items(), key=lambda item: headings.index(item[1].heading)))


def _describe_candidate(
    candidate: MetricCandidate, label: str, preferred_units: Collection[str], has_qualities: bool
) -> tuple[dict[str, Any], list[str]]:
    """Return the spec keys of `candidate`, and a phrase for each that is a guess."""
    match, checks = candidate.match, list(candidate.checks)
    privacy_keys = {"show": ["profile"]} if candidate.is_private else {}
    if candidate.exclusion == Exclusion.NOT_A_RESULT:
        return privacy_keys, []
    better = "zero" if candidate.notation == "side" else match.better if match else None
    units = [candidate.unit] if candidate.unit or not match else list(match.units)
    if len(units) > 1 and "" not in units:
        units = [unit for unit in units if unit in preferred_units]
        checks += ["unit is a guess"] if len(units) == 1 else []
    keys: dict[str, Any] = candidate.source_keys | {
        "label": label if match or label.lower() != candidate.key.lower() else None,
        "unit": candidate.source_keys.get("unit", units[0] if len(units) == 1 else None),
        "better": better,
        "quality": match.entry.quality if match and has_qualities else None,
    }
    if match and match.is_guess and better:
        checks.append("better is a guess from the name")
    if better == "zero" and candidate.unit in ("%", "") and len(candidate.values):
        is_fraction = not candidate.unit and np.abs(candidate.values).max() < 1
        keys |= (
            {"limit": ASYMMETRY_LIMIT_PERCENT / 100} if is_fraction else {"limit": ASYMMETRY_LIMIT_PERCENT, "unit": "%"}
        )
        checks.append(_LIMIT_CHECK)
    if match and match.entry.positive_side and candidate.notation != "side" and (candidate.values < 0).any():
        keys["positive_side"] = match.entry.positive_side
        checks.append("positive_side is the vendor's usual sign")
    if candidate.is_skewed:
        keys["transform"] = "log"
        checks.append("strongly skewed, so its logarithm is analysed")
    return {key: value for key, value in keys.items() if value} | privacy_keys, checks


def _add_level(keys: Mapping[str, Any], candidate: MetricCandidate) -> dict[str, Any]:
    """Return the `keys` of a split column as those of the one level of `candidate`."""
    return {
        key: f"{value} ({candidate.level})" if candidate.level and key in ("label", "column") else value
        for key, value in keys.items()
    }


def _make_labels(candidates: Sequence[MetricCandidate]) -> dict[MetricCandidate, str]:
    """Return labels without split levels. Candidates that would share a label are labelled from their headers."""
    labels = {candidate: make_label(candidate.header, candidate.match) for candidate in candidates}
    identities = {candidate: (labels[candidate], candidate.level, candidate.file_tag) for candidate in candidates}
    active_counts = Counter(identities[candidate] for candidate in candidates if not candidate.exclusion)
    all_counts = Counter(identities.values())
    for candidate in candidates:
        if (all_counts if candidate.exclusion else active_counts)[identities[candidate]] > 1:
            labels[candidate] = make_label(candidate.header, None)
        if "per" in candidate.source_keys and labels[candidate] == make_label(candidate.header, None):
            labels[candidate] += " per kg"
        if candidate.file_tag:
            labels[candidate] += f" ({candidate.file_tag})"
    return labels


def _find_preferred_units(candidates: Sequence[MetricCandidate]) -> frozenset[str]:
    """Return the system of units that all stated units belong to, or an empty set."""
    stated_units = {candidate.unit for candidate in candidates}
    systems = [system for system in (_METRIC_UNITS, _CUSTOMARY_UNITS) if system & stated_units]
    return systems[0] if len(systems) == 1 else frozenset()


def _create_pair_entries(
    active: Sequence[MetricCandidate], labels: Mapping[MetricCandidate, str]
) -> dict[str, SpecEntry]:
    """Return an inactive `asymmetry` for each left and right pair in `active`."""
    entries = {}
    right_sides = {(other.header.words, other.variant): other for other in active if other.side == "right"}
    for left in active:
        if left.side == "left" and (right := right_sides.get((left.header.words, left.variant))):
            label = labels[left].removesuffix(" (L)")
            name = f"{label} asymmetry" + (f" ({left.level})" if left.variant[0] else "")
            keys = {"asymmetry": [left.name, right.name], "limit": ASYMMETRY_LIMIT_PERCENT, "quality": "Symmetry"}
            keys |= {"show": ["profile"]} if left.is_private else {}
            entries[name] = SpecEntry(keys, f"CHECK: {_LIMIT_CHECK}", is_active=False, heading=f"{_PAIRS_HEADING}.")
    return entries
