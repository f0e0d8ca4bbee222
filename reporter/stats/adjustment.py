"""Removal of the additive effects of groups and numeric covariates, by least squares."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.linalg import safe_divide

# Least squares would leave one athlete at the centre, and two as mirror images.
MIN_ADJUSTED_GROUP_SIZE = 3
_MAX_FITTED_LEVELS = 300


@dataclass(frozen=True)
class Adjustment:
    """The parameters of an adjustment. Effects are deviations from the mean, so adjusted values keep their level.

    `level_effects` maps each column of labels to level × metric effects. `slopes` maps each numeric column to its
    slope by metric, about its value in `centres`. `removed_df` is the number of least-squares parameters.
    """

    level_effects: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    slopes: Mapping[str, pd.Series] = field(default_factory=dict)
    centres: Mapping[str, float] = field(default_factory=dict)
    removed_df: int = 0

    def compute_effects(self, covariates: pd.DataFrame, metric_names: pd.Index) -> Array:
        """Return the athlete × metric effects of `covariates`. An unknown level, number or metric has none."""
        effects = np.zeros((len(covariates), len(metric_names)))
        for column, frame in self.level_effects.items():
            effects += frame.reindex(covariates[column], columns=metric_names).fillna(0.0).to_numpy()
        for column, slopes in self.slopes.items():
            deviations = (covariates[column] - self.centres[column]).fillna(0.0)
            effects += np.outer(deviations, slopes.reindex(metric_names, fill_value=0.0))
        return effects


def fit_adjustment(values: pd.DataFrame, covariates: pd.DataFrame) -> Adjustment:
    """Fit athlete × metric `values`, over the cells that are not NaN, on the labels and numbers in `covariates`.

    Groups under MIN_ADJUSTED_GROUP_SIZE are left out of the least-squares fit, and are centred only partly.
    """
    numbers = covariates.select_dtypes("number")
    sizes = {
        column: covariates[column].value_counts().sort_index() for column in covariates.columns.drop(numbers.columns)
    }
    sizes = dict(sorted(sizes.items(), key=lambda item: len(item[1])))
    fitted_levels = {
        column: counts[counts >= MIN_ADJUSTED_GROUP_SIZE].nlargest(_MAX_FITTED_LEVELS).index
        for column, counts in sizes.items()
    }
    adjustment = _fit_least_squares(values, covariates, numbers, fitted_levels)
    for column, counts in sizes.items():
        if len(counts) > len(fitted_levels[column]):
            residuals = values - adjustment.compute_effects(covariates, values.columns)
            effects = _add_small_levels(adjustment.level_effects[column], residuals, covariates[column])
            adjustment = replace(adjustment, level_effects={**adjustment.level_effects, column: effects})
    return adjustment


def _fit_least_squares(
    values: pd.DataFrame, covariates: pd.DataFrame, numbers: pd.DataFrame, levels: Mapping[str, pd.Index]
) -> Adjustment:
    """Fit `numbers`, then refit the residuals as each column of `levels` joins, on the rows that have those levels.

    The order decides only what is not identified: a coarse grouping keeps the effect that it shares with a finer one.
    """
    from scipy import sparse

    centres, scales = numbers.mean().fillna(0.0), numbers.std().where(numbers.nunique() > 1, np.inf)
    standardised = ((numbers - centres) / scales).fillna(0.0).to_numpy(float)
    design = sparse.csr_array(np.column_stack([np.ones(len(values)), standardised]))
    centred, row_mask = (values - values.mean()).to_numpy(), np.ones(len(values), bool)
    coefficients = np.zeros((0, values.shape[1]))
    blocks, removed_df = {}, 0
    for column in [None, *levels]:
        if column is not None:
            codes = levels[column].get_indexer(pd.Index(covariates[column]))
            rows = np.flatnonzero(codes >= 0)
            dummies = sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), (len(codes), len(levels[column])))
            blocks[column] = (design.shape[1], np.bincount(codes[rows], minlength=len(levels[column])))
            design = sparse.hstack([design, dummies], format="csr")
            row_mask &= (codes >= 0) | (not len(rows))
        coefficients = np.pad(coefficients, ((0, design.shape[1] - len(coefficients)), (0, 0)))
        selected = design[np.flatnonzero(row_mask)]
        residuals = centred[row_mask] - selected @ coefficients
        products = selected.T @ np.nan_to_num(residuals)
        for observed_mask, metric_indices in _group_by_missing_pattern(residuals):
            observed = selected[np.flatnonzero(observed_mask)]
            solution, rank = _solve_normal_equations((observed.T @ observed).toarray(), products[:, metric_indices])
            coefficients[:, metric_indices] += solution
            removed_df = max(removed_df, rank - 1)
    level_effects = {}
    for column, (start, counts) in blocks.items():
        effects = coefficients[start : start + len(counts)]
        effects = effects - safe_divide(counts @ effects, counts.sum())
        level_effects[column] = pd.DataFrame(effects, levels[column], values.columns)
    slopes = {
        column: pd.Series(coefficients[index] / scales[column], values.columns)
        for index, column in enumerate(numbers.columns, start=1)
    }
    return Adjustment(level_effects, slopes, {column: float(centres[column]) for column in slopes}, removed_df)


def _group_by_missing_pattern(values: Array) -> list[tuple[Array, list[int]]]:
    """Return each distinct mask of observed rows, with the columns of `values` that have it."""
    groups: dict[bytes, tuple[Array, list[int]]] = {}
    for index, observed_mask in enumerate(~np.isnan(values).T):
        groups.setdefault(observed_mask.tobytes(), (observed_mask, []))[1].append(index)
    return list(groups.values())


def _solve_normal_equations(gram: Array, products: Array) -> tuple[Array, int]:
    """Return the solution of least norm, with the columns of the design scaled to unit length, and the rank."""
    scales = safe_divide(1.0, np.sqrt(np.diag(gram)))[:, None]
    solution, _, rank, _ = np.linalg.lstsq(gram * scales * scales.T, products * scales, rcond=1e-11)
    return solution * scales, int(rank)


def _add_small_levels(fitted_effects: pd.DataFrame, residuals: pd.DataFrame, labels: pd.Series) -> pd.DataFrame:
    """Return `fitted_effects` with a row for each other level of `labels`, by quasi-demeaning its `residuals`.

    The fraction 1 − √(σ² / (σ² + nτ²)) of a level's mean is removed, where σ² is the variance within levels and τ²
    that between them. What remains is as variable as the mean of n athletes of one level (Fuller and Battese 1973).
    """
    is_fitted = labels.isin(fitted_effects.index)
    centre = residuals[is_fitted].mean().fillna(residuals.mean())
    by_level = (residuals - centre).groupby(labels)
    means, counts = by_level.mean(), by_level.count()
    within_df = (counts - 1).clip(lower=0)
    within = (by_level.var() * within_df).sum() / within_df.sum().replace(0, np.nan)
    level_means = means + fitted_effects.reindex(means.index, fill_value=0.0)
    between = (level_means.var() - (within / counts.replace(0, np.nan)).mean()).clip(lower=0)
    fractions = 1 - (within / (within + counts * between)) ** 0.5
    small_effects = (means * fractions).drop(fitted_effects.index).fillna(0.0)
    return pd.concat([fitted_effects, small_effects]).sort_index()
