"""Findings for staff on the athletes in scope: who leads, who has most to gain, and who needs attention."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.analysis.comparison_groups import ComparisonGroup
from reporter.analysis.monitoring.records import Alert
from reporter.analysis.ranking import Composite
from reporter.findings.athletes import MIN_GROUP_SIZE_TO_JUDGE, AthleteFindings
from reporter.model.squad import Metric

MAX_NAMED_AT_EACH_END = 3


@dataclass(frozen=True)
class Extremes:
    """The athletes farthest above and below their own group's average, farthest first."""

    highest: list[int]
    lowest: list[int]


@dataclass(frozen=True)
class TargetSummary:
    metric: Metric
    met_count: int
    tested_count: int

    @property
    def proportion_met(self) -> float:
        return self.met_count / self.tested_count


def get_member_indices(findings: AthleteFindings) -> Array:
    """Return the athletes in scope who are not supplementary, sorted by id so that row order decides no tie."""
    squad, indices = findings.session.squad, findings.athlete_indices
    indices = indices[~squad.supplementary.to_numpy()[indices]]
    return np.asarray(indices[squad.results.index[indices].argsort()])


def find_extremes(scores: Array, member_indices: Array, max_count: int = MAX_NAMED_AT_EACH_END) -> Extremes:
    """`scores` has one centred score for each athlete of the squad. Each end names at most a third of those scored."""
    values = scores[member_indices].round(9)
    count = min(max_count, max(1, int(np.isfinite(values).sum()) // 3))

    def select_highest(signed_values: Array) -> list[int]:
        candidates = np.flatnonzero(signed_values > 0)
        order = np.argsort(-signed_values[candidates], kind="stable")[:count]
        return [int(index) for index in member_indices[candidates[order]]]

    return Extremes(select_highest(values), select_highest(-values))


def get_quality_scores(findings: AthleteFindings) -> list[tuple[Composite, Array]]:
    """Return each quality on which someone in scope has a score, with the scores of the whole squad."""
    standings = findings.session.standings
    pairs = list(zip(standings.composites, standings.composite_scores.T, strict=True))[standings.has_overall :]
    return [(quality, scores) for quality, scores in pairs if np.isfinite(scores[findings.athlete_indices]).any()]


def find_overall_leaders(findings: AthleteFindings, member_indices: Array, max_count: int) -> list[int]:
    standings = findings.session.standings
    if not standings.has_overall:
        return []
    is_contested = standings.composite_ranks.sizes[:, 0] >= MIN_GROUP_SIZE_TO_JUDGE
    scores = np.where(is_contested, standings.composite_scores[:, 0], np.nan)
    return find_extremes(scores, member_indices, max_count).highest


def are_all_rounders(findings: AthleteFindings, athlete_indices: list[int]) -> bool:
    """Return whether each athlete is above the group's average in every one of several qualities."""
    qualities = [scores for quality, scores in get_quality_scores(findings) if quality.is_judged]
    return len(qualities) > 1 and all((scores[athlete_indices] > 0).all() for scores in qualities)


def find_group_leaders(findings: AthleteFindings, member_indices: Array) -> list[tuple[ComparisonGroup, list[int]]]:
    """Return those who rank first overall in each group that was not widened, the largest group first."""
    standings = findings.session.standings
    if not standings.has_overall:
        return []
    groups, ranks = standings.comparison_groups, standings.composite_ranks
    is_leader = (ranks.ranks[:, 0] == 1) & (ranks.tie_counts[:, 0] + 1 < ranks.sizes[:, 0]) & ~groups.is_widened
    leaders: dict[int, list[int]] = {}
    for index in member_indices[is_leader[member_indices]].tolist():
        leaders.setdefault(int(groups.group_indices[index]), []).append(index)
    pairs = [(groups.groups[key], indices) for key, indices in sorted(leaders.items()) if groups.groups[key].labels]
    return sorted(pairs, key=lambda pair: -len(pair[0].members))


def summarise_targets(findings: AthleteFindings, member_indices: Array) -> list[TargetSummary]:
    targets = findings.session.monitoring.targets
    summaries = []
    for metric, column in zip(findings.scope.metrics, findings.column_indices, strict=True):
        met_count, missed_count = (
            int(mask[member_indices, column].sum()) for mask in (targets.is_met, targets.is_missed)
        )
        if met_count + missed_count:
            summaries.append(TargetSummary(metric, met_count, met_count + missed_count))
    return summaries


def group_alerts(alerts: Iterable[Alert], predicate: Callable[[Alert], bool]) -> dict[int, list[Alert]]:
    """Group the current `alerts` that satisfy `predicate` by athlete, keeping their order."""
    grouped: dict[int, list[Alert]] = {}
    for alert in alerts:
        if predicate(alert) and not alert.is_old and not alert.metric.supplementary:
            grouped.setdefault(alert.athlete_index, []).append(alert)
    return grouped
