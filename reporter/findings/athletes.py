"""The results of one athlete at a time, with their ranks, changes, targets and alerts, within one Scope."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.comparison_groups import ComparisonGroup
from reporter.analysis.monitoring.records import Alert
from reporter.analysis.ranking import Composite
from reporter.analysis.session import AnalysisSession
from reporter.model.scope import Scope
from reporter.model.squad import Metric

TOP_PERCENTILE, MEDIAN_PERCENTILE, BOTTOM_PERCENTILE = 75, 50, 25
MIN_GROUP_SIZE_TO_JUDGE = 3
# In a smaller group, the median and the quartiles would be team-mates' own results.
MIN_GROUP_SIZE_FOR_QUARTILES = 5

type Band = Literal["top", "bottom", "high", "low", ""]


class Rank(NamedTuple):
    """`tie_count` counts the others at the same `position`, and `size` all who are ranked."""

    position: float
    tie_count: float
    size: float
    percentile: float

    @property
    def is_known(self) -> bool:
        return self.size > 1

    @property
    def is_last(self) -> bool:
        return self.position + self.tie_count >= self.size


NO_RANK = Rank(math.nan, math.nan, math.nan, math.nan)


class MetricResult(NamedTuple):
    """`index` is the metric's column in the squad, and `median` is that of the comparison group, as measured."""

    metric: Metric
    column_index: int
    value: float
    rank: Rank
    z_score: float
    median: float
    day: float
    is_old: bool

    @property
    def is_tested(self) -> bool:
        return not math.isnan(self.value)

    @property
    def band(self) -> Band:
        """The outer quarter that the result lies in. Only "top" and "bottom" judge it."""
        if not self.rank.size >= MIN_GROUP_SIZE_TO_JUDGE or BOTTOM_PERCENTILE < self.rank.percentile < TOP_PERCENTILE:
            return ""
        if self.metric.better:
            return "top" if self.rank.percentile >= TOP_PERCENTILE else "bottom"
        return "high" if self.rank.percentile >= TOP_PERCENTILE else "low"


class MetricChange(NamedTuple):
    """The fields of `monitoring.changes` for one result. `verdict` is None where the typical error is unknown."""

    latest: float
    baseline: float
    baseline_day: float
    baseline_count: int
    usual_low: float
    usual_high: float
    verdict: str | None
    percent_of_baseline: float
    is_personal_best: bool
    spans_shift: bool


class TargetResult(NamedTuple):
    """`gap` is positive where the result is better than `target`, and NaN without a result or a target."""

    target: float
    gap: float
    is_met: bool
    is_within_error: bool
    is_beyond_limit: bool


class CompositeResult(NamedTuple):
    composite: Composite
    rank: Rank
    score: float
    tested_count: int


@dataclass(frozen=True)
class AthleteFindings:
    """Every list that a method returns follows the order of `scope.metrics`. Athletes are rows of the squad."""

    session: AnalysisSession
    scope: Scope

    @cached_property
    def athlete_indices(self) -> Array:
        """The athletes in scope."""
        ids = self.session.squad.results.index
        if self.scope.athlete_ids is None:
            return np.arange(len(ids))
        return np.sort(ids.get_indexer(pd.Index(list(self.scope.athlete_ids))))

    @cached_property
    def column_indices(self) -> Array:
        return np.asarray(self.session.squad.results.columns.get_indexer(pd.Index(self.scope.metric_names)))

    @cached_property
    def alerts(self) -> list[Alert]:
        """The alerts of the athletes and metrics in scope, most serious first."""
        if self.scope.athlete_ids is None:
            return [alert for alert in self.session.monitoring.alerts if self._includes_alert(alert)]
        alerts = {id(alert): alert for index in self.athlete_indices.tolist() for alert in self.get_alerts(index)}
        return [alert for alert in self.session.monitoring.alerts if id(alert) in alerts]

    def get_alerts(self, athlete_index: int) -> list[Alert]:
        alerts = self.session.monitoring.alerts_by_athlete.get(athlete_index, [])
        return [alert for alert in alerts if self._includes_alert(alert)]

    def _includes_alert(self, alert: Alert) -> bool:
        return self.scope.includes_metric(alert.metric.name)

    def get_group(self, athlete_index: int) -> ComparisonGroup:
        groups = self.session.standings.comparison_groups
        return groups.groups[int(groups.group_indices[athlete_index])]

    @cached_property
    def medians(self) -> list[list[float]]:
        """For each comparison group, as measured. The median of an asymmetry is a magnitude."""
        signs = [-1 if metric.is_reversed else 1 for metric in self.scope.metrics]
        medians: list[list[float]] = (self.session.standings.quantiles[:, 2, self.column_indices] * signs).tolist()
        return medians

    @cached_property
    def _may_show_rank(self) -> list[bool]:
        """Among team-mates, a metric that is not shared is never set against the others' values."""
        return [self.scope.audience == "report" or self.scope.is_shared(name) for name in self.scope.metric_names]

    @cached_property
    def _result_arrays(self) -> list[Array]:
        standings, recency = self.session.standings, self.session.monitoring.recency
        values, ranks = self.session.squad.results.to_numpy(), standings.metric_ranks
        days = recency.result_days if recency else np.broadcast_to(np.nan, values.shape)
        is_old = recency.is_old if recency else np.broadcast_to(False, values.shape)
        return [values, standings.z_scores, days, is_old, ranks.ranks, ranks.tie_counts, ranks.sizes, ranks.percentiles]

    def _select_rows(self, arrays: Sequence[Array], athlete_index: int) -> list[list[Any]]:
        return [array[athlete_index][self.column_indices].tolist() for array in arrays]

    def get_results(self, athlete_index: int) -> list[MetricResult]:
        values, z_scores, days, is_old, *rank_fields = self._select_rows(self._result_arrays, athlete_index)
        medians = self.medians[self.session.standings.comparison_groups.group_indices[athlete_index]]
        ranks = map(Rank, *rank_fields, strict=True)
        fields = (self.scope.metrics, self.column_indices.tolist(), values, ranks, z_scores, medians, days, is_old)
        return [
            result if may_show_rank else result._replace(rank=NO_RANK, z_score=math.nan, median=math.nan)
            for result, may_show_rank in zip(map(MetricResult, *fields, strict=True), self._may_show_rank, strict=True)
        ]

    def get_changes(self, athlete_index: int) -> list[MetricChange | None]:
        """None stands for a metric without an earlier result."""
        changes = self.session.monitoring.changes
        if changes is None:
            return [None] * len(self.scope.metrics)
        arrays = (
            *(changes.latest, changes.baselines, changes.baseline_days, changes.baseline_counts),
            *(changes.usual_low, changes.usual_high, changes.verdicts, changes.percent_of_baseline),
            *(changes.is_personal_best, changes.spans_shift),
        )
        rows = map(MetricChange, *self._select_rows(arrays, athlete_index), strict=True)
        return [None if math.isnan(change.baseline) else change for change in rows]

    def get_targets(self, athlete_index: int) -> list[TargetResult]:
        targets = self.session.monitoring.targets
        arrays = (targets.values, targets.gaps, targets.is_met, targets.is_within_error, targets.is_beyond_limit)
        return list(map(TargetResult, *self._select_rows(arrays, athlete_index), strict=True))

    def get_composites(self, athlete_index: int) -> list[CompositeResult]:
        standings = self.session.standings
        ranks = standings.composite_ranks
        rank_fields = (
            array[athlete_index].tolist() for array in (ranks.ranks, ranks.tie_counts, ranks.sizes, ranks.percentiles)
        )
        scores, counts = standings.composite_scores[athlete_index], standings.tested_counts[athlete_index]
        fields = (standings.composites, map(Rank, *rank_fields, strict=True), scores.tolist(), counts.tolist())
        return list(map(CompositeResult, *fields, strict=True))

    def get_reference_day(self, athlete_index: int) -> float | None:
        """Return the athlete's date in the baseline column, such as that of an injury."""
        changes = self.session.monitoring.changes
        day = float(changes.reference_days[athlete_index]) if changes else math.nan
        return None if math.isnan(day) else day
