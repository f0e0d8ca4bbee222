"""Composites: sets of metrics that are scored together, by the weighted mean of their z-scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.model.squad import Metric
from reporter.stats.linalg import safe_divide

OVERALL = "overall"
# The proportion of a composite's weight that an athlete must have been tested in to get a score.
MIN_OVERALL_COVERAGE, MIN_QUALITY_COVERAGE = 0.75, 0.5
# In the overall standing, a missed metric that at least MIN_PARTICIPATION of the group did gets at most this z-score.
# It is the mildest value at which skipping the weakest metrics does not raise the chance of ranking first.
MISSED_Z_SCORE, MIN_PARTICIPATION = -1.0, 0.5


@dataclass(frozen=True)
class Composite:
    """Without a `name` it is the overall standing, or a quality that was found in the data."""

    key: str
    name: str | None
    metrics: tuple[Metric, ...]

    @property
    def is_judged(self) -> bool:
        return all(metric.judged for metric in self.metrics)


@dataclass(frozen=True)
class CompositeScorer:
    """Scores z-scores in `columns` by the weighted mean within each block, and then the plain mean of the blocks.

    `weights` is metric × block, and each block's weights sum to 1.
    """

    columns: Array
    weights: Array
    is_overall: bool

    @classmethod
    def create(cls, composite: Composite, metric_names: Sequence[str], balances_qualities: bool) -> CompositeScorer:
        """With `balances_qualities`, each quality of the spec is a block, as is each metric without one."""
        keys = [
            (metric.quality or index) if balances_qualities else 0 for index, metric in enumerate(composite.metrics)
        ]
        blocks = {key: block for block, key in enumerate(dict.fromkeys(keys))}
        weights = np.zeros((len(keys), len(blocks)))
        weights[np.arange(len(keys)), [blocks[key] for key in keys]] = [metric.weight for metric in composite.metrics]
        columns = {name: column for column, name in enumerate(metric_names)}
        return cls(
            np.array([columns[metric.name] for metric in composite.metrics]),
            weights / weights.sum(axis=0),
            composite.key == OVERALL,
        )

    def compute_scores(self, z_scores: Array, participation: Array) -> Array:
        """Return a score for each row of `z_scores`, or NaN if it covers too few of the metrics that the group did.

        `participation` is the proportion of the group with a z-score in each column.
        """
        z_scores, participation = z_scores[:, self.columns], participation[self.columns]
        weights = self.weights * (participation > 0)[:, None]
        weights = safe_divide(weights, weights.sum(axis=0))
        min_coverage = MIN_OVERALL_COVERAGE if self.is_overall else MIN_QUALITY_COVERAGE
        is_covered = (np.isfinite(z_scores) @ weights).sum(axis=1) >= min_coverage * weights.sum() - 1e-9
        scores = _average_blocks(z_scores, weights)
        if self.is_overall and (is_missed := find_missed_metrics(z_scores, participation)).any():
            substitutes = np.minimum(scores, MISSED_Z_SCORE)[:, None]
            scores = _average_blocks(np.where(is_missed, substitutes, z_scores), weights)
        return np.where(is_covered, scores, np.nan).round(10)


def find_missed_metrics(z_scores: Array, participation: Array) -> Array:
    """Return a mask of the gaps in `z_scores` that count as poor results in the overall standing."""
    return np.asarray(np.isnan(z_scores) & (participation >= MIN_PARTICIPATION))


def _average_blocks(z_scores: Array, weights: Array) -> Array:
    """Return the mean over the blocks of `weights` of each row's weighted mean in the block, ignoring NaN."""
    tested_weights = np.isfinite(z_scores) @ weights
    block_scores = safe_divide(np.nan_to_num(z_scores) @ weights, tested_weights)
    return safe_divide(block_scores.sum(axis=1), (tested_weights > 0).sum(axis=1), np.nan)
