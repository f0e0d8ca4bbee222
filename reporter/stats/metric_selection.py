"""Which metrics to keep, which ones they make redundant, and which nothing else covers."""

import math
from dataclasses import dataclass
from typing import final

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.correlation import MAX_CORRELATION_METRICS, compute_correlation_p_values, compute_pearson
from reporter.stats.forward_selection import choose_fold_count, cross_validate_order, mark_kept, order_metrics
from reporter.stats.normal_scores import compute_normal_scores
from reporter.stats.sample import Sample

MIN_SELECTION_ATHLETES = 10
MIN_SELECTION_METRICS = 3
TARGET_PERCENT = 80.0
MIN_PREDICTED_PERCENT = 50.0
MIN_USEFUL_RELIABILITY = 0.3
DUPLICATE_ALPHA = 0.01
_MAX_DUPLICATE_COUNT = 3
_COVERAGE_ALPHA = 0.05
_COVERAGE_CORRELATION_RANGE = (0.3, 0.5)
_MIN_RELIABILITY = 0.01
_MAX_ROWS = 5000


@dataclass(frozen=True)
class DroppedMetric:
    """A metric that the kept ones predict: `predicted_percent` of its reliable variance, in held-out athletes.

    `duplicates` are the kept metrics that it correlates with most, and `correlation` is that with the first of them.
    """

    name: str
    duplicates: tuple[str, ...]
    correlation: float
    predicted_percent: float


@final
@dataclass(frozen=True)
class MetricSelection:
    """`table` is metric × `order`, `explained_percent`, sorted by `order`. Its first `recommended_count` are kept.

    Each later metric is in `dropped`, or in `noisy` if it is too unreliable to add anything. `uncovered` are the kept
    metrics that no other is related to. `is_noise_known` tells whether any reliability was given.
    """

    table: pd.DataFrame
    recommended_count: int
    dropped: tuple[DroppedMetric, ...]
    noisy: tuple[str, ...]
    uncovered: tuple[str, ...]
    is_noise_known: bool

    @property
    def fold_count(self) -> int:
        return choose_fold_count(len(self.table))

    @property
    def kept(self) -> tuple[str, ...]:
        return tuple(self.table.index[: self.recommended_count])

    @property
    def explained_percent(self) -> float:
        """The percentage of the battery's reliable variance that the kept metrics carry."""
        return float(self.table["explained_percent"].iloc[self.recommended_count - 1])


def select_metrics(sample: Sample, reliabilities: pd.Series | None = None) -> MetricSelection | Skipped:
    """Order the metrics of `sample` by what each adds, and recommend how many to keep.

    `reliabilities` is, by metric, the proportion of its variance that is not measurement error. A metric without
    one takes the mean of the others, or 1 if there are none.
    """
    athlete_count, metric_count = sample.values.shape
    if metric_count < MIN_SELECTION_METRICS:
        return Skipped("too_few_metrics")
    if athlete_count - sample.removed_df < MIN_SELECTION_ATHLETES:
        return Skipped("too_few_athletes")
    if metric_count > MAX_CORRELATION_METRICS:
        return Skipped("too_many_metrics", {"max_count": MAX_CORRELATION_METRICS})
    names = sample.standardised_values.columns
    values = sample.standardised_values.to_numpy()[:: math.ceil(athlete_count / _MAX_ROWS)]
    known = pd.Series(reliabilities, dtype=float).reindex(names).clip(_MIN_RELIABILITY, 1)
    reliability = known.fillna(known.mean()).fillna(1.0).to_numpy()

    order = order_metrics(values, reliability)
    explained_percent, predicted = cross_validate_order(values, reliability, order)
    correlations, p_values = _test_correlations(values, sample.removed_df)
    is_duplicate = p_values < DUPLICATE_ALPHA / math.comb(metric_count, 2)
    is_noisy = reliability < MIN_USEFUL_RELIABILITY

    # Each of these arrays is kept count × metric.
    is_kept = mark_kept(order)
    is_redundant = np.logical_or.accumulate(is_duplicate[order]) & (100 * predicted >= MIN_PREDICTED_PERCENT)
    is_enough = (is_kept | is_redundant | is_noisy).all(axis=1) & (explained_percent >= TARGET_PERCENT)
    count = int(np.argmax(is_enough)) + 1
    kept, later = order[:count], order[count:]

    def describe_dropped(index: int) -> DroppedMetric:
        duplicates = kept[is_duplicate[index, kept]]
        duplicates = duplicates[np.argsort(-np.abs(correlations[index, duplicates]))][:_MAX_DUPLICATE_COUNT]
        correlation, percent = float(correlations[index, duplicates[0]]), 100 * float(predicted[count - 1, index])
        return DroppedMetric(names[index], tuple(names[duplicates]), correlation, percent)

    is_uncovered = _find_uncovered(correlations, p_values) & ~is_noisy
    columns = {"order": np.arange(1, metric_count + 1), "explained_percent": explained_percent}
    return MetricSelection(
        table=pd.DataFrame(columns, names[order].rename("metric")),
        recommended_count=count,
        dropped=tuple(describe_dropped(index) for index in later[is_redundant[count - 1, later]]),
        noisy=tuple(names[later[~is_redundant[count - 1, later]]]),
        uncovered=tuple(names[kept[is_uncovered[kept]]]),
        is_noise_known=bool(known.notna().any()),
    )


def _test_correlations(values: Array, removed_df: int) -> tuple[Array, Array]:
    """Return the correlations of `values`, and p-values from normal scores, which one extreme athlete cannot sway."""
    is_observed = np.isfinite(values).astype(float)
    pair_counts = is_observed.T @ is_observed - removed_df
    p_values = compute_correlation_p_values(compute_pearson(compute_normal_scores(values)), pair_counts)
    # Ties in a handful of athletes give a correlation of exactly 1, whose p-value would be 0.
    p_values[pair_counts < MIN_SELECTION_ATHLETES] = 1
    np.fill_diagonal(p_values, 1)
    return compute_pearson(values) - np.eye(len(p_values)), p_values


def _find_uncovered(correlations: Array, p_values: Array) -> Array:
    """Mark the metrics whose every correlation is weak, or moderate and within chance."""
    weak_limit, moderate_limit = _COVERAGE_CORRELATION_RANGE
    limits = np.where(p_values < _COVERAGE_ALPHA / (len(p_values) - 1), weak_limit, moderate_limit)
    return np.asarray((np.abs(correlations) < limits).all(axis=1))
