"""K-means clustering of athletes, with the gap statistic as its test of significance."""

from dataclasses import dataclass
from typing import final

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.linalg import safe_divide
from reporter.stats.neighbours import MAX_DIMENSIONS, compute_squared_distances
from reporter.stats.rng import create_rng

_MIN_ATHLETES = 12
_MAX_CLUSTERS = 5
_MAX_FITTED_ROWS = 250
_NULL_SAMPLE_COUNT = 60
_START_COUNT = 4
_ITERATION_COUNT = 8
# The gap statistic must exceed _MIN_GAP, and _MIN_GAP_Z standard deviations of its null distribution.
_MIN_GAP = 0.2
_MIN_GAP_Z = 3.0


@final
@dataclass(frozen=True)
class ClusterResult:
    """`labels` number the clusters from 0, largest first. `representative_ids` are the members nearest each centre."""

    labels: pd.Series
    representative_ids: list[str]


def find_clusters(coord: pd.DataFrame) -> ClusterResult | Skipped:
    """Cluster the rows of `coord`, if the clusters are tighter than in normal samples with the same variances."""
    if len(coord) < _MIN_ATHLETES:
        return Skipped("too_few_for_types", {"min_count": _MIN_ATHLETES})
    frame = coord.sort_index().iloc[:, :MAX_DIMENSIONS]
    points, rng = frame.to_numpy() - frame.to_numpy().mean(axis=0), create_rng(5)
    points /= points.std()
    subset = points[rng.permutation(len(points))[:_MAX_FITTED_ROWS]]
    samples = rng.standard_normal((_NULL_SAMPLE_COUNT + 1, *subset.shape)) * subset.std(axis=0)
    samples[0] = subset
    best_gap, best_centres = _MIN_GAP, None
    for cluster_count in range(2, min(_MAX_CLUSTERS, len(points) // 5) + 1):
        centres, inertias = _fit_k_means(samples, cluster_count, rng)
        log_dispersions = np.log(np.maximum(inertias / samples.var(axis=1).sum(axis=1), 1e-12))
        gap, null_deviation = log_dispersions[1:].mean() - log_dispersions[0], log_dispersions[1:].std()
        sizes = np.bincount(compute_squared_distances(subset, centres[0]).argmin(axis=1), minlength=cluster_count)
        margin = 0 if best_centres is None else max(null_deviation, _MIN_GAP / 2)
        if gap > max(best_gap + margin, _MIN_GAP_Z * null_deviation) and sizes.min() >= max(3, len(subset) / 20):
            best_gap, best_centres = gap, centres[0]
    if best_centres is None:
        return Skipped("no_types")
    distances = compute_squared_distances(points, best_centres)
    distances = distances[:, np.argsort(-np.bincount(distances.argmin(axis=1)), kind="stable")]
    labels = pd.Series(distances.argmin(axis=1), frame.index).reindex(coord.index)
    return ClusterResult(labels, list(frame.index[distances.argmin(axis=0)]))


def _fit_k_means(samples: Array, cluster_count: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Return the centres of each of `samples` and the mean squared distance to them, from k-means++ starts."""
    points = np.repeat(samples, _START_COUNT, axis=0)
    run_indices, columns = np.arange(len(points)), np.ascontiguousarray(points.mT)
    centres = points[run_indices, rng.integers(points.shape[1], size=len(points))][:, None]
    while centres.shape[1] < cluster_count:
        priorities = compute_squared_distances(centres, points).min(axis=1) / rng.exponential(size=points.shape[:2])
        centres = np.concatenate([centres, points[run_indices, priorities.argmax(axis=1)][:, None]], axis=1)
    # Distances are run × centre × point, since NumPy reduces a short last axis slowly.
    for _ in range(_ITERATION_COUNT):
        proximities = centres @ columns - (centres**2).sum(axis=2, keepdims=True) / 2
        memberships = (proximities == proximities.max(axis=1, keepdims=True)).astype(float)
        centres = safe_divide(memberships @ points, memberships.sum(axis=2, keepdims=True))
    inertias = compute_squared_distances(centres, points).min(axis=1).mean(axis=1).reshape(-1, _START_COUNT)
    return centres[inertias.argmin(axis=1) + _START_COUNT * np.arange(len(samples))], inertias.min(axis=1)
