"""Bootstrap distributions of a sample's correlation matrix, by any estimator."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.correlation import compute_pearson, compute_ranks, encode_order, remove_latent_effects
from reporter.stats.polychoric import fit_polychoric
from reporter.stats.rng import create_rng, iter_batch_sizes, limit_sample_count
from reporter.stats.sample import Sample

RESAMPLE_COUNT = 500
# Larger samples are resampled at this size and the deviations scaled down: the m-out-of-n bootstrap.
MAX_ROWS = 5000


@dataclass(frozen=True)
class CorrelationBootstrap:
    """Resamples the correlations of `sample` on first use. A resample has one row fewer per removed regressor."""

    sample: Sample

    def get_matrices(self, names: pd.Index) -> Array:
        """Return resample × metric × metric correlations, with the metrics in the order of `names`."""
        order = self.sample.standardised_values.columns.get_indexer(names)
        return self._matrices[:, order[:, None], order]

    @cached_property
    def _matrices(self) -> Array:
        sample, rng = self.sample, create_rng(4)
        values = sample.standardised_values.to_numpy()
        effective_count, metric_count = len(values) - sample.removed_df, values.shape[1]
        row_count = min(effective_count, MAX_ROWS)
        cost = metric_count**2 * (row_count * (4 if sample.missing_count else 1) + 100 * metric_count)
        resample_count = limit_sample_count(RESAMPLE_COUNT, cost, 5e9)
        if sample.estimator == "polychoric":
            matrices = fit_polychoric(sample.unadjusted_values.to_numpy()).draw_matrices(resample_count, rng)
            return remove_latent_effects(matrices, sample)
        use_ranks = sample.estimator == "spearman"
        values = encode_order(values) if use_ranks else values

        def correlate_rows(rows: Array) -> Array:
            return compute_pearson(compute_ranks(rows) if use_ranks else rows)

        batches = [
            correlate_rows(np.take(values, rng.integers(len(values), size=(batch_size, row_count)), axis=0))
            for batch_size in iter_batch_sizes(resample_count, row_count * metric_count)
        ]
        matrices = np.concatenate(batches)
        return (
            rescale_to_full_size(matrices, correlate_rows(values), effective_count)
            if row_count < effective_count
            else matrices
        )


def rescale_to_full_size(resampled: Array, estimate: Array, athlete_count: int) -> Array:
    """Shrink the deviations of `resampled` from `estimate`, from those of MAX_ROWS rows to `athlete_count`."""
    return np.asarray(estimate + (resampled - estimate) * np.sqrt(MAX_ROWS / athlete_count))
