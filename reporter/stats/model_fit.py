"""How well a PCA describes athletes that it was not fitted to."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.stats.linalg import safe_divide
from reporter.stats.pca import PcaResult

FIT_ALPHA = 0.01
# A difference must be of this size as well as significant.
MIN_POOR_RESIDUAL_RATIO = 1.5
MIN_SHIFT_Z = 1.0


@dataclass(frozen=True)
class PcaFit:
    """`residual_ratio` is the unexplained variance over that expected of new athletes from the training population.

    `shifted_names` are the metrics whose mean is at least MIN_SHIFT_Z standard deviations from the training mean.
    """

    residual_ratio: float
    has_large_residuals: bool
    shifted_names: tuple[str, ...]


def compute_residual_variances(pca: PcaResult, component_count: int) -> Array:
    """Return each metric's mean squared standardised residual after `component_count` components, where observed."""
    coord = pca.athlete_coord.to_numpy()[:, :component_count]
    residuals = pca.standardised_values - pca.model.reconstruct_standardised(coord)
    return safe_divide((residuals**2).sum(axis=0, where=~pca.imputed_mask), (~pca.imputed_mask).sum(axis=0))


def assess_fit(pca: PcaResult, component_count: int, training_variances: Array, training_means: pd.Series) -> PcaFit:
    """Compare the rows of `pca` with the training sample, whose residual variances and means are given."""
    model, counts = pca.model, (~pca.imputed_mask).sum(axis=0)
    training_count, residual_count = model.athlete_count, len(counts) - component_count
    training_df = max(training_count - 1 - component_count, 1)
    # Training residuals are too small, since centres, scales and components were fitted to them.
    optimism = (training_count + 1 + component_count) / max(training_df - 2, 1)
    weights = counts * model.metric_weights
    observed = weights @ compute_residual_variances(pca, component_count)
    ratio = float(safe_divide(observed, optimism * (weights @ training_variances), 1.0))
    # Unequal residual eigenvalues give fewer effective dimensions than there are.
    eigenvalues = model.eigenvalues[component_count:]
    dimensions = min(float(safe_divide(eigenvalues.sum() ** 2, (eigenvalues**2).sum(), 1.0)), residual_count)
    critical_ratio = special.fdtri(dimensions * counts.mean(), dimensions * training_df, 1 - FIT_ALPHA)

    scales = model.scales.to_numpy()
    variances = model.mean_squares * scales**2 - (training_means - model.centres).to_numpy() ** 2
    differences = (pca.values.mask(pca.imputed_mask).mean() - training_means).fillna(0.0).to_numpy()
    shifts = safe_divide(np.abs(differences), np.sqrt(np.maximum(variances, 0)))
    standard_errors = np.sqrt((safe_divide(1.0, counts) + 1 / training_count) * training_count / (training_count - 1))
    critical_t = special.stdtrit(training_count - 1, 1 - FIT_ALPHA / 2 / len(counts))
    is_shifted = shifts > np.maximum(MIN_SHIFT_Z, critical_t * standard_errors)
    return PcaFit(
        ratio, bool(ratio > max(MIN_POOR_RESIDUAL_RATIO, critical_ratio)), tuple(model.metric_names[is_shifted])
    )
