"""Multivariate outliers: far along the retained components, or far from the subspace that they span."""

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.stats.linalg import safe_divide
from reporter.stats.pca import PcaResult

# The probability that a multivariate normal sample has any outlier of one kind.
OUTLIER_ALPHA = 0.05
_MIN_ATHLETES = 8
_MIN_RESIDUAL_DF = 3


def detect_outliers(pca: PcaResult) -> pd.DataFrame:
    """Return one row for each outlying athlete, in descending order of `excess` (test statistic over its limit).

    `kind` is "far" (score distance) or "off" (residual). `metric` contributes most, and `is_high` is the sign of its
    deviation.
    """
    athlete_count, component_count = len(pca.values), pca.model.component_count
    values, excess = pca.standardised_values, np.zeros((2, athlete_count))
    residuals = values[:0]
    if athlete_count >= _MIN_ATHLETES and athlete_count - component_count - 2 >= _MIN_RESIDUAL_DF:
        if component_count:
            excess[0] = _compute_score_excess(pca.athlete_coord.to_numpy()[:, :component_count])
        residuals = _scale_residuals(pca)
        excess[1] = np.maximum(residuals.max(axis=1), -residuals.min(axis=1)) ** 2
    rows = np.flatnonzero(excess.max(axis=0) > 1)
    kinds = (excess[1, rows] > 1).astype(int)
    means = values.mean(axis=0)
    variances = np.maximum(np.einsum("ij,ij->j", values, values) / athlete_count - means**2, 0)
    z_scores = safe_divide(values[rows] - means, np.sqrt(variances)) * ~pca.imputed_mask[rows]
    deviations = np.where(kinds[:, None], residuals[rows], z_scores)
    columns = np.abs(deviations).argmax(axis=1)
    table = {
        "kind": np.array(["far", "off"])[kinds],
        "metric": pca.values.columns[columns],
        "is_high": deviations[np.arange(len(rows)), columns] > 0,
        "excess": excess[kinds, rows],
    }
    frame = pd.DataFrame(table, pca.values.index[rows])
    return frame.sort_index().sort_values("excess", ascending=False, kind="stable")


def _compute_score_excess(scores: Array) -> Array:
    """Return each row's squared Mahalanobis distance over its Bonferroni limit."""
    row_count, component_count = scores.shape
    distances = (safe_divide(scores - scores.mean(axis=0), scores.std(axis=0)) ** 2).sum(axis=1) / (row_count - 1)
    limit = special.betaincinv(
        component_count / 2, (row_count - component_count - 1) / 2, 1 - OUTLIER_ALPHA / row_count
    )
    return np.asarray(distances / limit)


def _scale_residuals(pca: PcaResult) -> Array:
    """Return each observed cell's residual from the retained components, over its Bonferroni limit."""
    values, observed_mask = pca.standardised_values, ~pca.imputed_mask
    coord = pca.athlete_coord.to_numpy()[:, : pca.model.component_count]
    # One array is updated in place, since a large squad reaches its peak memory here.
    residuals = pca.model.reconstruct_standardised(-coord)
    residuals += values
    residuals -= residuals.mean(axis=0)
    residuals *= observed_mask
    squares, df = np.einsum("ij,ij->j", residuals, residuals), np.maximum(observed_mask.sum(axis=0) - 2, 1)
    squares[squares < 1e-10 * np.einsum("ij,ij->j", values, values)] = 0
    # The statistic is a residual's proportion of its column's sum of squares, so a gross error cannot mask itself.
    limits = special.betaincinv(0.5, df / 2, 1 - OUTLIER_ALPHA / values.size) * (df + 1) / (df + 2)
    residuals *= safe_divide(df >= _MIN_ATHLETES - 2, np.sqrt(squares * limits))
    return residuals
