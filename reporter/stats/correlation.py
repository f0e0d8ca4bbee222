"""Pairwise-complete correlation matrices and their p-values."""

from dataclasses import dataclass
from functools import cached_property
from typing import final

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.linalg import get_diagonal, safe_divide
from reporter.stats.polychoric import MAX_CORRELATION, compute_attenuations, fit_polychoric
from reporter.stats.rng import sort_axes
from reporter.stats.sample import MIN_RESULTS, Sample

MAX_CORRELATION_METRICS = 1200
_MIN_LATENT_VARIANCE = 0.05


@final
@dataclass(frozen=True)
class CorrelationResult:
    """Metric × metric correlations. Where a pair has too few athletes, `table` has NaN and `matrix` has 0."""

    table: pd.DataFrame
    matrix: pd.DataFrame
    pair_counts: Array
    athlete_count: int
    removed_df: int = 0
    # For polychoric correlations, each item's correlation with its latent variable.
    attenuations: Array | None = None

    @cached_property
    def p_values(self) -> pd.DataFrame:
        """Two-sided. A polychoric correlation is attenuated first, which gives it the sampling error of Pearson's."""
        correlations = self.table.to_numpy(copy=True)
        if self.attenuations is not None:
            correlations *= np.outer(self.attenuations, self.attenuations)
            np.fill_diagonal(correlations, 1)
        p_values = compute_correlation_p_values(correlations, self.pair_counts - self.removed_df)
        return pd.DataFrame(p_values, self.table.index, self.table.columns)


def compute_pearson(values: Array, undefined: float = 0.0) -> Array:
    """Correlate the columns of `values` over the rows in which both are present, for any leading batch axes.

    `values` must be near z-scores, for accuracy. A pair that is constant or has too few rows gets `undefined`.
    """
    missing_mask = np.isnan(values)
    if missing_mask.any():
        observed, zero_filled = 1.0 - missing_mask, np.where(missing_mask, 0, values)
        pair_counts, sums = observed.mT @ observed, zero_filled.mT @ observed
        means = safe_divide(sums, pair_counts)
        products = zero_filled.mT @ zero_filled - means * sums.mT
        squares = (zero_filled**2).mT @ observed - means * sums
        squares[(pair_counts < MIN_RESULTS) | (squares < 1e-10)] = 0
        denominators = np.sqrt(squares * squares.mT)
    else:
        sums = np.ones(values.shape[-2]) @ values
        products = values.mT @ values - sums[..., :, None] * sums[..., None, :] / values.shape[-2]
        norms = np.sqrt(np.where(get_diagonal(products) < 1e-10, 0, get_diagonal(products)))
        denominators = norms[..., :, None] * norms[..., None, :]
    matrix = np.clip(safe_divide(products, denominators, undefined), -1, 1)
    get_diagonal(matrix)[...] = 1
    return np.asarray(matrix)


def encode_order(values: Array) -> Array:
    """Replace each value by its index among the distinct values of its column. NaN stays NaN."""
    # Values that differ only by rounding error, as residuals can, are ties.
    return np.asarray(pd.DataFrame(values.round(12)).rank(method="dense") - 1)


def compute_ranks(codes: Array) -> Array:
    """Return the mean ranks, scaled to about z-scores, of `encode_order` codes, for any leading batch axes.

    Counting the codes needs no sort, which makes the bootstrap several times faster.
    """
    missing_mask = np.isnan(codes)
    level_count = int(np.nanmax(codes, initial=0)) + 2
    column_shape = (*codes.shape[:-2], 1, codes.shape[-1])
    offsets = np.arange(np.prod(column_shape)).reshape(column_shape) * level_count
    indices = np.where(missing_mask, level_count - 1, codes).astype(np.intp) + offsets
    counts = np.bincount(indices.ravel(), minlength=offsets.size * level_count).reshape(-1, level_count)
    ranks = 4 * (counts.cumsum(axis=1) - counts / 2) / codes.shape[-2] - 2
    ranks[:, -1] = np.nan
    return np.asarray(ranks.ravel()[indices])


def remove_latent_effects(matrices: Array, sample: Sample) -> Array:
    """Return the partial correlations that polychoric `matrices` imply after the adjustment of `sample`.

    Residuals are not ordinal, so the adjustment's covariances are corrected for attenuation and subtracted instead.
    """
    if sample.unadjusted is None:
        return matrices
    effects = sort_axes(sample.unadjusted - sample.values) / sample.unadjusted.std(ddof=0).sort_index()
    effects = effects.div(compute_attenuations(sample.unadjusted_values.to_numpy()))
    covariances = matrices - np.nan_to_num(effects.cov(ddof=0).to_numpy())
    scales = np.sqrt(np.maximum(get_diagonal(covariances), _MIN_LATENT_VARIANCE))
    partial = np.clip(covariances / scales[..., :, None] / scales[..., None, :], -MAX_CORRELATION, MAX_CORRELATION)
    get_diagonal(partial)[...] = 1
    return np.asarray(partial)


def estimate_correlations(sample: Sample) -> Array:
    """Return the matrix of `sample.estimator`, sorted by metric, with NaN for a pair that has none."""
    values = sample.standardised_values.to_numpy()
    if sample.estimator == "polychoric":
        return remove_latent_effects(fit_polychoric(sample.unadjusted_values.to_numpy()).get_matrix(np.nan), sample)
    if sample.estimator == "spearman":
        return pd.DataFrame(values.round(12)).corr("spearman", MIN_RESULTS).to_numpy()
    return compute_pearson(values, np.nan)


def correlate_sample(sample: Sample) -> CorrelationResult | Skipped:
    athlete_count, metric_count = sample.values.shape
    if metric_count < 2 or athlete_count < MIN_RESULTS:
        return Skipped("too_few_metrics" if athlete_count >= MIN_RESULTS or not metric_count else "too_few_athletes")
    if metric_count > MAX_CORRELATION_METRICS:
        return Skipped("too_many_metrics", {"max_count": MAX_CORRELATION_METRICS})
    names, standardised = sample.values.columns, sample.standardised_values
    table = pd.DataFrame(estimate_correlations(sample), standardised.columns, standardised.columns).loc[names, names]
    if sample.missing_count:
        observed = 1.0 - np.isnan(sample.values.to_numpy())
        pair_counts = observed.T @ observed
    else:
        pair_counts = np.full((metric_count, metric_count), float(athlete_count))
    is_polychoric = sample.estimator == "polychoric"
    attenuations = compute_attenuations(sample.unadjusted_values[names].to_numpy()) if is_polychoric else None
    return CorrelationResult(table, table.fillna(0.0), pair_counts, athlete_count, sample.removed_df, attenuations)


def compute_correlation_p_values(correlations: Array, pair_counts: Array | int) -> Array:
    """Return two-sided p-values from Student's t with `pair_counts` − 2 degrees of freedom, as R's cor.test does."""
    df = np.maximum(np.asarray(pair_counts) - 2, 1e-9)
    return np.asarray(special.betainc(df / 2, 0.5, np.clip(1 - correlations**2, 0, 1)))
