"""Imputation of missing values for the PCA. An imputed value gives coordinates, and is never shown as a result."""

from dataclasses import replace

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.linalg import compute_leading_eigenvectors, safe_divide
from reporter.stats.pca import PcaModel, PcaOptions

_MAX_CELLS_AT_FULL_PRECISION = 100_000


def impute_missing(values: Array, options: PcaOptions, component_count: int) -> Array:
    """Complete `values` by regularised iterative PCA with `component_count` components (Josse and Husson 2012)."""
    row_count, metric_count = values.shape
    rows, columns = np.nonzero(missing_mask := np.isnan(values))
    completed = np.where(missing_mask, 0, values)
    completed[rows, columns] = (options.row_weights @ completed / (options.row_weights @ ~missing_mask))[columns]
    rank = min(component_count, row_count - 2, metric_count - 1)
    options = replace(options, center=True, metric_weights=np.ones(metric_count))
    standard_deviations = np.nanstd(values, axis=0)[columns]
    tolerance, max_iterations = (1e-3, 60) if values.size > _MAX_CELLS_AT_FULL_PRECISION else (1e-7, 2000)
    for _ in range(max_iterations if rank > 0 else 0):
        standardised, centres, scales = options.standardise(completed)
        variances, eigenvectors = compute_leading_eigenvectors(options.apply_weights(standardised), rank)
        df = (row_count - 1 - rank) * (metric_count - rank)
        noise_variance = row_count * metric_count / min(metric_count, row_count - 1) * variances[rank:].sum() / df
        shrinkage = safe_divide(variances[:rank] - min(noise_variance, variances[rank]), variances[:rank])
        fitted = np.einsum("ij,ij->i", (standardised @ eigenvectors * shrinkage)[rows], eigenvectors[columns])
        estimates = fitted * scales[columns] + centres[columns]
        rms_update = np.sqrt(np.mean(((estimates - completed[rows, columns]) / standard_deviations) ** 2))
        completed[rows, columns] = estimates
        if rms_update < tolerance:
            break
    return completed


def impute_from_model(model: PcaModel, values: pd.DataFrame) -> pd.DataFrame:
    """Replace each NaN in `values` by its expectation under `model`, given the rest of its row."""
    standardised, count = model.standardise(values), model.component_count
    observed_mask = ~np.isnan(standardised)
    loadings = model.metric_coord.to_numpy()[:, :count]
    noise_variance = max(model.eigenvalues[count:].sum() / max(1, len(loadings) - count), 1e-9 * model.eigenvalues[0])
    gram_matrices = np.einsum("ij,jk,jl->ikl", observed_mask, loadings, loadings, optimize=True)
    projections = (np.nan_to_num(standardised) @ loadings)[..., None]
    scores = np.linalg.solve(gram_matrices + noise_variance * np.eye(count), projections)[..., 0]
    expected = scores @ loadings.T * model.scales.to_numpy() + model.centres.to_numpy()
    return values[model.metric_names].where(observed_mask, expected)
