"""Selection of the candidates that fit a one-page profile."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import IntEnum

import pandas as pd

from reporter.spec_inference.catalogue.entries import DETAIL_PRIORITY
from reporter.spec_inference.metrics.candidates import Exclusion, MetricCandidate
from reporter.spec_inference.metrics.distributions import is_questionnaire
from reporter.spec_inference.metrics.duplicates import find_near_duplicates

MAX_METRICS = 14
_MIN_METRICS = 3
# Details are drafted in a file with at most this many results, or to reach _MIN_FULL_REPORT_METRICS.
_MAX_SMALL_FILE_METRICS = 8
_MIN_FULL_REPORT_METRICS = 6
# In a larger export, columns that the catalogue does not know are a vendor's details and not a club's own tests.
_MAX_CLUB_FILE_METRICS = 30
_MIN_ATHLETES = 3
_MIN_COVERAGE = 0.25

type CandidateGroup = list[MetricCandidate]


class _Tier(IntEnum):
    HEADLINE = 1
    COMMON = 2
    VARIANT = 3
    UNKNOWN = 4
    DETAIL = 5


def select_candidates(candidates: Sequence[MetricCandidate], results: pd.DataFrame | None) -> None:
    """Exclude all but at most MAX_METRICS of `candidates`, unless they are the items of a questionnaire.

    `results` are the current ones, if the trial build ran.
    """
    duplicates = pd.DataFrame() if results is None else find_near_duplicates(results)
    if results is not None:
        _exclude_by_results(candidates, results, duplicates)
    active = [candidate for candidate in candidates if not candidate.exclusion]
    item_names = [candidate.name for candidate in active if candidate.role != "summary"]
    if results is not None and is_questionnaire(results.reindex(columns=item_names)):
        return
    groups, tiers = _group_sides(active), _assign_tiers(active, results)
    optional_tier = _Tier.VARIANT if len(active) > _MAX_CLUB_FILE_METRICS else _Tier.DETAIL
    selected: list[MetricCandidate] = []
    topic_counts: Counter[str] = Counter()

    def rank_group(group: CandidateGroup) -> tuple[int, ...]:
        first = group[0]
        is_neutral = not (first.match and first.match.better)
        return tiers[first], is_neutral, topic_counts[_get_topic(first)], len(group)

    groups.sort(key=rank_group)
    while groups:
        group = groups.pop(0)
        is_optional = tiers[group[0]] >= optional_tier and len(active) > _MAX_SMALL_FILE_METRICS
        known_count = sum(tiers[candidate] < optional_tier for candidate in selected)
        capacity = _MIN_FULL_REPORT_METRICS if is_optional and known_count >= _MIN_METRICS else MAX_METRICS
        comments = [_describe_duplicate(candidate, selected, duplicates, tiers) for candidate in group]
        if all(comments) and len(selected) + len(groups) >= _MIN_METRICS:
            for candidate, comment in zip(group, comments, strict=True):
                candidate.exclude(Exclusion.DUPLICATE, comment)
        elif len(selected) + len(group) > capacity:
            for candidate in group:
                candidate.exclude(Exclusion.SURPLUS)
        else:
            selected += group
            topic_counts[_get_topic(group[0])] += len(group)
            groups.sort(key=rank_group)


def _exclude_by_results(candidates: Sequence[MetricCandidate], results: pd.DataFrame, duplicates: pd.DataFrame) -> None:
    counts = results.count()
    masses = [candidate.name for candidate in candidates if candidate.role == "body_mass" and candidate.name in counts]
    follows_mass = duplicates[masses].notna().any(axis=1)
    min_count = min(_MIN_ATHLETES, counts.max())
    for candidate in candidates:
        if candidate.exclusion or candidate.name not in counts:
            continue
        match = candidate.match
        is_known = match is not None and not match.qualifiers and match.entry.priority < DETAIL_PRIORITY
        if counts[candidate.name] < min_count:
            candidate.exclude(Exclusion.NOT_CURRENT)
        elif not (is_known or candidate.is_private) and follows_mass[candidate.name]:
            candidate.exclude(Exclusion.BODY_MASS, "follows body mass")


def _group_sides(candidates: Sequence[MetricCandidate]) -> list[CandidateGroup]:
    """Return groups that are kept or excluded together: the sides of one test, or else one candidate."""
    groups: dict[object, CandidateGroup] = {}
    for candidate in candidates:
        key = (candidate.header.words, candidate.variant) if candidate.side else candidate
        groups.setdefault(key, []).append(candidate)
    return list(groups.values())


def _assign_tiers(candidates: Sequence[MetricCandidate], results: pd.DataFrame | None) -> dict[MetricCandidate, _Tier]:
    coverage = {} if results is None else results.notna().mean().to_dict()
    unsided_entries = {
        candidate.match.entry for candidate in candidates if candidate.match and not candidate.header.side
    }
    tiers, seen_tests = {}, set()
    for candidate in candidates:
        tier = _Tier.UNKNOWN
        if match := candidate.match:
            test = (match.entry, candidate.side, candidate.variant, candidate.header.distance)
            is_repeat = test in seen_tests or (candidate.header.side and match.entry in unsided_entries)
            is_variant = match.qualifiers or is_repeat
            if not match.qualifiers:
                seen_tests.add(test)
            is_detail = match.entry.priority == DETAIL_PRIORITY
            tier = _Tier.DETAIL if is_detail else _Tier.VARIANT if is_variant else _Tier(match.entry.priority)
        tiers[candidate] = max(tier, _Tier.UNKNOWN) if coverage.get(candidate.name, 1) < _MIN_COVERAGE else tier
    return tiers


def _get_topic(candidate: MetricCandidate) -> str:
    """Return the quality, or for an unknown column its name without numbers, such as the scale of item A3."""
    return (candidate.match and candidate.match.entry.quality) or re.sub(r"\d+", "", candidate.header.title)


def _describe_duplicate(
    candidate: MetricCandidate,
    selected: Sequence[MetricCandidate],
    duplicates: pd.DataFrame,
    tiers: Mapping[MetricCandidate, _Tier],
) -> str:
    """Return a comment that names the one of `selected` that `candidate` duplicates, or "" if there is none."""
    if candidate.name not in duplicates.index or candidate.role == "summary":
        return ""
    correlations = duplicates.loc[candidate.name].dropna().to_dict()
    for other in selected:
        is_other_test = candidate.match and other.match and candidate.match.entry is not other.match.entry
        is_protected = (is_other_test and tiers[candidate] == _Tier.HEADLINE) or other.is_private or other.role
        if not is_protected and (correlation := correlations.get(other.name)):
            return f'near-duplicate of "{other.name}" (r = {correlation:.2f})'
    return ""
