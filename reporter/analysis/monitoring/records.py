"""The results of monitoring. Arrays are athlete × metric in the order of `Squad.results`, NaN where unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from reporter._typing import Array
from reporter.model.squad import Metric
from reporter.stats.measurement_error import TypicalError
from reporter.stats.repeatability import Estimate, Repeatability
from reporter.stats.trends import Course, PairedChange

__all__ = [
    "Alert",
    "AlertKind",
    "Changes",
    "Course",
    "Estimate",
    "GroupShift",
    "MetricReliability",
    "NormPercentiles",
    "Recency",
    "SquadChange",
    "Targets",
    "TypicalError",
    "get_verdict_names",
]

type AlertKind = Literal["step", "trend", "side_change", "limit", "suspect"]


def get_verdict_names(metric: Metric) -> tuple[str, str, str]:
    """Return the verdicts for a loss, no clear change and a gain in `metric`."""
    return ("worse", "usual", "better") if metric.better else ("lower", "usual", "higher")


class Alert(NamedTuple):
    """A result that needs attention. `reference` is its baseline, or the limit that it crossed.

    The alert has lasted `test_count` tests since `onset_day`. `severity` is about 1 at the threshold.
    """

    athlete_index: int
    metric_index: int
    metric: Metric
    kind: AlertKind
    verdict: str | None
    value: float
    reference: float
    day: float
    onset_day: float
    test_count: int
    severity: float
    is_monotonic: bool = False
    is_old: bool = False

    @property
    def is_adverse(self) -> bool:
        return self.verdict == "worse" or self.kind in ("limit", "side_change")

    @property
    def is_improvement(self) -> bool:
        return self.verdict == "better"


@dataclass(frozen=True)
class Changes:
    """Each latest result against its baseline, which rests on `baseline_counts` tests up to `baseline_days`.

    `spans_shift` marks a comparison across a squad-wide shift. `reference_days` has one element for each athlete:
    the date in the baseline column, if a result is measured from the level before it. `alerts` are not sorted.
    """

    latest: Array
    latest_days: Array
    baselines: Array
    baseline_days: Array
    baseline_counts: Array
    usual_low: Array
    usual_high: Array
    differences: Array
    verdicts: Array
    percent_of_baseline: Array
    is_personal_best: Array
    spans_shift: Array
    reference_days: Array
    typical_errors: dict[str, TypicalError]
    alerts: list[Alert]


@dataclass(frozen=True)
class GroupShift:
    """`moved_count` of the `tested_count` athletes jumped the same way in `metric`, from `day` on."""

    metric: str
    day: float
    moved_count: int
    tested_count: int
    is_increase: bool


@dataclass(frozen=True)
class Recency:
    """The day of each result, and its age on the squad's last test date. The age is NaN where days are not dates."""

    result_days: Array
    days_since_result: Array
    is_old: Array

    def get_last_test_days(self, metric_indices: Sequence[int] | Array) -> Array:
        """Return each athlete's last day with a result in any of `metric_indices`."""
        return np.asarray(np.fmax.reduce(self.result_days[:, metric_indices], axis=1, initial=np.nan))

    def get_days_since_test(self, metric_indices: Sequence[int] | Array) -> Array:
        return np.asarray(np.fmin.reduce(self.days_since_result[:, metric_indices], axis=1, initial=np.nan))


@dataclass(frozen=True)
class Targets:
    """Results against targets and limits. A positive gap is better than the target.

    `has_target`, `has_limit`, `lower_limits` and `upper_limits` have one element for each metric.
    """

    has_target: Array
    values: Array
    gaps: Array
    is_met: Array
    is_missed: Array
    is_within_error: Array
    has_limit: Array
    lower_limits: Array
    upper_limits: Array
    is_beyond_limit: Array


@dataclass(frozen=True)
class NormPercentiles:
    """Direction-adjusted percentiles. `beyond_table` is 1 or -1 where the true one is above or below the one given.

    `label_indices` index `labels`, and are -1 without a norm.
    """

    percentiles: Array
    beyond_table: Array
    label_indices: Array
    labels: list[str]


@dataclass(frozen=True)
class SquadChange(PairedChange):
    """`is_headline` marks a change that is clear after allowing for the number of metrics, and spans no shift."""

    verdict: str | None
    spans_shift: bool
    is_headline: bool


@dataclass(frozen=True)
class MetricReliability(Repeatability):
    """`verdict` says whether the typical error is small enough to detect a change that matters."""

    repeat_kind: Literal["trials", "dates"]
    verdict: Literal["good", "marginal", "poor"]
