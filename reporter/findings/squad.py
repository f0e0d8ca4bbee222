"""Findings for staff on the squad as a whole: its dates, its course over time and how its groups differ."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.monitoring.records import SquadChange
from reporter.analysis.session import AnalysisSession
from reporter.findings.athletes import AthleteFindings
from reporter.model.squad import Metric
from reporter.stats.correlation import compute_correlation_p_values

MIN_ATHLETES_FOR_ASSOCIATION = 15
MAX_SEPARATE_CORRELATION, ASSOCIATION_ALPHA = 0.3, 0.05
# Qualities are called separate only if the one-sided 95% bound of their correlation also rules out a strong one.
MAX_SEPARATE_UPPER_BOUND, _ONE_SIDED_Z = 0.5, 1.645
# A smaller group's median would be one athlete's result, or too uncertain to quote.
MIN_DESCRIBED_GROUP_SIZE = 3

type Association = Literal["separate", "together", "opposed", "unclear"]


@dataclass(frozen=True)
class MetricGroupDifference:
    """`medians` are those of `metric` in the groups of `column`, as measured, highest first."""

    column: str
    metric: Metric
    medians: pd.Series
    variance_proportion: float


def find_result_periods(findings: AthleteFindings) -> list[tuple[float, float]]:
    """Return the first and last day of the recent results in scope, then the same for days known only as typed."""
    timeline, recency = findings.session.squad.timeline, findings.session.monitoring.recency
    if timeline is None or recency is None:
        return []
    days = [np.empty(0)]
    for metric, column_index in zip(findings.scope.metrics, findings.column_indices, strict=True):
        if metric.current == "latest":
            cells = findings.athlete_indices, column_index
            days.append(recency.result_days[cells][~recency.is_old[cells]])
        else:
            history = timeline.history[metric.name]
            days.append(history.day[np.isin(history.athlete, findings.athlete_indices)])
    current = pd.unique(np.concatenate(days))
    current = current[current >= timeline.calendar.since]
    is_typed = np.isin(current, list(timeline.calendar.as_typed))
    return [(part.min(), part.max()) for part in (current[~is_typed], current[is_typed]) if len(part)]


def find_squad_changes(findings: AthleteFindings) -> list[tuple[Metric, SquadChange]]:
    """Return the change of the athletes in scope in each metric that has one, in the order of the spec."""
    monitoring = findings.session.monitoring
    if monitoring.changes is None:
        return []
    is_whole_squad = findings.scope.athlete_ids is None
    changes = monitoring.squad_change if is_whole_squad else monitoring.compute_squad_change(findings.athlete_indices)
    return [(metric, changes[metric.name]) for metric in findings.scope.metrics if metric.name in changes]


def get_change_strength(change: SquadChange) -> float:
    """Return the size of `change` in half-widths of its interval."""
    half_width = (change.upper - change.lower) / 2
    return abs(change.change) / half_width if half_width > 0 else 0.0


def find_group_differences(session: AnalysisSession) -> list[MetricGroupDifference]:
    """Return each metric in which groups differ beyond chance, by the column that explains most, largest first."""
    largest: dict[str, MetricGroupDifference] = {}
    for column, differences in session.group_differences.items():
        for name in differences.is_significant.index[differences.is_significant]:
            medians = differences.medians[name][differences.sizes[name] >= MIN_DESCRIBED_GROUP_SIZE].dropna()
            is_largest = name not in largest or differences.eta2[name] > largest[name].variance_proportion
            if is_largest and medians.nunique() > 1:
                ordered = medians.sort_values(ascending=False, kind="stable")
                metric = session.squad.metrics[name]
                largest[name] = MetricGroupDifference(column, metric, ordered, float(differences.eta2[name]))
    return sorted(largest.values(), key=lambda difference: -difference.variance_proportion)


def classify_association(x: Array, y: Array) -> Association:
    """Classify how the paired scores `x` and `y`, which have no NaN, go together."""
    if len(x) < MIN_ATHLETES_FOR_ASSOCIATION or not (x.std() and y.std()):
        return "unclear"
    r = np.corrcoef(x, y)[:1, 1]
    is_significant = compute_correlation_p_values(r, np.array([len(x)]))[0] < ASSOCIATION_ALPHA
    upper_bound = np.tanh(np.arctanh(min(abs(r[0]), 0.99)) + _ONE_SIDED_Z / (len(x) - 3) ** 0.5)
    if abs(r[0]) < MAX_SEPARATE_CORRELATION and upper_bound < MAX_SEPARATE_UPPER_BOUND:
        return "separate"
    return "unclear" if not is_significant else "together" if r[0] > 0 else "opposed"
