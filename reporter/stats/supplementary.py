"""Supplementary athletes, metrics and categories: projected onto the components without being fitted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.stats.correlation import compute_correlation_p_values
from reporter.stats.imputation import impute_from_model
from reporter.stats.linalg import safe_divide
from reporter.stats.pca import PcaModel, PcaResult
from reporter.stats.sample import MIN_RESULTS


@dataclass(frozen=True)
class SupplementaryAthletes:
    """`values` are athlete × metric, with missing ones imputed. `coord` and `cos2` are athlete × component."""

    values: pd.DataFrame
    coord: pd.DataFrame
    cos2: pd.DataFrame


@dataclass(frozen=True)
class MetricCorrelations:
    """Metric × component correlations and their p-values."""

    cor: pd.DataFrame
    p_values: pd.DataFrame


@dataclass(frozen=True)
class SupplementaryCategory:
    """`coord` and `vtest` are level × component. `eta2` is the proportion of a component's variance between levels."""

    name: str
    labels: pd.Series
    sizes: pd.Series
    coord: pd.DataFrame
    vtest: pd.DataFrame
    eta2: pd.Series
    p_values: pd.Series


def project_supplementary_athletes(model: PcaModel, values: pd.DataFrame) -> SupplementaryAthletes:
    """Project the rows of `values` that have at least half of the metrics of `model`."""
    values = values[model.metric_names]
    completed = impute_from_model(model, values[2 * values.notna().sum(axis=1) >= values.shape[1]])
    coord = model.transform(completed)
    return SupplementaryAthletes(completed, coord, model.compute_cos2(coord, model.standardise(completed)))


def correlate_with_components(pca: PcaResult, metric_values: pd.DataFrame, removed_df: int = 0) -> MetricCorrelations:
    """Return the row-weighted correlation of each column of `metric_values` with each component, omitting NaN."""
    values, row_weights = metric_values.reindex(pca.values.index).to_numpy(), pca.options.row_weights
    observed_mask = ~np.isnan(values)
    weights = observed_mask * row_weights[:, None]
    weights *= safe_divide(1.0, weights.sum(axis=0))
    centred = np.where(observed_mask, values, 0)
    max_squares = np.maximum(centred.max(axis=0), -centred.min(axis=0)) ** 2
    centred -= np.einsum("ij,ij->j", weights, centred)
    coord = pca.athlete_coord.to_numpy() - row_weights @ pca.athlete_coord.to_numpy()
    variances = np.einsum("ij,ij,ij->j", weights, centred, centred)
    variances[(variances <= 1e-26 * max_squares) | (observed_mask.sum(axis=0) < MIN_RESULTS)] = 0
    denominators = np.sqrt(variances[:, None] * np.maximum(weights.T @ coord**2 - (weights.T @ coord) ** 2, 0))
    centred *= weights
    correlations = np.clip(safe_divide(centred.T @ coord, denominators, np.nan), -1, 1)
    p_values = compute_correlation_p_values(correlations, observed_mask.sum(axis=0)[:, None] - removed_df)
    axes = metric_values.columns, pca.model.component_names
    return MetricCorrelations(pd.DataFrame(correlations, *axes), pd.DataFrame(p_values, *axes))


def project_category(pca: PcaResult, name: str, labels: pd.Series, raw_weights: Array) -> SupplementaryCategory | None:
    """Summarise the coordinates by the non-empty `labels`, or return None if these have fewer than two levels."""
    labels = labels.reindex(pca.values.index)
    is_labelled = (labels != "").to_numpy()
    labels, coord, weights = labels[is_labelled], pca.athlete_coord[is_labelled], raw_weights[is_labelled]
    sizes = labels.value_counts().sort_index()
    if len(sizes) < 2:
        return None
    level_weights, total_weight = pd.Series(weights).groupby(labels.to_numpy()).sum(), weights.sum()
    means = coord.mul(weights, axis=0).groupby(labels.to_numpy()).sum().div(level_weights, axis=0)
    centre = weights @ coord.to_numpy() / total_weight
    variances = np.maximum(weights @ (coord.to_numpy() - centre) ** 2 / total_weight, 1e-300)
    eta2 = (((means - centre) ** 2).mul(level_weights, axis=0).sum() / total_weight / variances).clip(upper=1)
    # FactoMineR treats weights as frequencies, unless they are proportions.
    counts = level_weights if total_weight > 1 + 1e-9 else level_weights * len(labels) / total_weight
    precisions = np.sqrt(counts * (counts.sum() - 1) / (counts.sum() - counts))
    vtest = ((means - centre) / np.sqrt(variances)).mul(precisions, axis=0)
    within_df = len(labels) - len(sizes)
    p_values = special.betainc(within_df / 2, (len(sizes) - 1) / 2, 1 - eta2.to_numpy()) if within_df else 1.0
    return SupplementaryCategory(name, labels, sizes, means, vtest, eta2, pd.Series(p_values, coord.columns))
