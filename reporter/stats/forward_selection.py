"""A greedy order of the metrics, and the cross-validated variance that its leading metrics carry."""

import numpy as np

from reporter._typing import Array
from reporter.stats.adequacy import make_positive_definite
from reporter.stats.correlation import compute_pearson
from reporter.stats.linalg import safe_divide

_FOLD_COUNT = 10
_WIDE_FOLD_COUNT = 4
# Bounds the work on wide tables. Later metrics predict only as single predictors.
_MAX_PREDICTOR_COUNT = 60
_MAX_NARROW_METRICS = 200
_RIDGE_PENALTIES = (0.003, 0.1, 0.5)
_MIN_VARIANCE = 1e-6


def order_metrics(values: Array, reliability: Array) -> Array:
    """Return the column indices of `values`, each the one that adds most reliable variance to those before it."""
    return _compute_order(_correlate_semidefinite(values), reliability, len(values))


def choose_fold_count(metric_count: int) -> int:
    return _FOLD_COUNT if metric_count <= _MAX_NARROW_METRICS else _WIDE_FOLD_COUNT


def cross_validate_order(values: Array, reliability: Array, order: Array) -> tuple[Array, Array]:
    """Return, by kept count, the percentage of all reliable variance carried, and the proportion of each metric's.

    For the percentage each fold makes its own order, so that the held-out rows take no part in the choice. The
    proportions, kept count × metric, follow `order`.
    """
    metric_count = len(order)
    fold_errors, order_errors = np.zeros((2, len(_RIDGE_PENALTIES) + 1, metric_count, metric_count), np.float32)
    totals, kept_reliability = np.zeros((2, metric_count))
    fold_count = choose_fold_count(metric_count)
    folds = np.arange(len(values)) % fold_count
    for fold in range(fold_count):
        training = values[folds != fold]
        means = safe_divide(np.nansum(training, axis=0), np.isfinite(training).sum(axis=0))
        held_out, matrix = values[folds == fold] - means, _correlate_semidefinite(training)
        fold_order, fold_totals = _compute_order(matrix, reliability, len(training)), np.nansum(held_out**2, axis=0)
        errors = _compute_errors(matrix, held_out, fold_order)
        np.copyto(errors, (1 - reliability) * fold_totals, where=mark_kept(fold_order))
        fold_errors += errors
        order_errors += _compute_errors(matrix, held_out, order)
        totals += fold_totals
        kept_reliability += reliability[fold_order].cumsum() / fold_count
    explained = np.minimum(1 - safe_divide(fold_errors, totals, 1), reliability).sum(axis=2).max(axis=0)
    # A poor predictor can be ignored, so more metrics never carry less, and never less than themselves.
    percent = 100 * np.maximum.accumulate(np.maximum(explained, kept_reliability)) / reliability.sum()
    predicted = (1 - safe_divide(order_errors.min(axis=0), totals, 1)) / reliability
    return np.minimum(percent.round(4), 100), np.clip(predicted, 0, 1)


def mark_kept(order: Array) -> Array:
    """Return kept count × metric: whether the metric is among that many first ones of `order`."""
    return np.asarray(np.arange(len(order))[:, None] >= np.argsort(order))


def _correlate_semidefinite(values: Array) -> Array:
    """Correlate the z-scores `values`. Gaps call for smoothing, or in a wide table for the faster mean imputation."""
    if values.shape[1] > _MAX_NARROW_METRICS or not np.isnan(values).any():
        return compute_pearson(np.nan_to_num(values))
    return make_positive_definite(compute_pearson(values))


def _compute_order(matrix: Array, reliability: Array, athlete_count: int) -> Array:
    """Order by gain: a metric's own unpredicted reliable variance, and the others' variance that it predicts.

    This is a pivoted Cholesky decomposition of `matrix`. Beyond the predictors that `athlete_count` supports, the
    next metric is the one that any single earlier metric predicts least.
    """
    metric_count = len(matrix)
    factor = np.zeros((metric_count, 0))
    variances, squared_norms = np.ones(metric_count), (matrix**2).sum(axis=0)
    order: list[int] = []
    while len(order) < min(metric_count, athlete_count // 2, _MAX_PREDICTOR_COUNT):
        gains = np.maximum(variances - (1 - reliability), 0)
        gains += np.maximum(squared_norms - variances**2, 0) / np.maximum(variances, _MIN_VARIANCE)
        gains[order] = -1
        if variances[pivot := int(gains.round(9).argmax())] < _MIN_VARIANCE:
            break
        order.append(pivot)
        column = (matrix[pivot] - factor @ factor[pivot]) / np.sqrt(variances[pivot])
        squared_norms += column**2 * (column @ column) - 2 * column * (matrix @ column - factor @ (column @ factor))
        variances -= column**2
        factor = np.column_stack([factor, column])
    gains = reliability - (matrix[order] ** 2).max(axis=0)
    gains[order] = -np.inf
    while len(order) < metric_count:
        order.append(pivot := int(gains.round(9).argmax()))
        gains = np.minimum(gains, reliability - matrix[pivot] ** 2)
        gains[pivot] = -np.inf
    return np.array(order)


def _compute_errors(matrix: Array, held_out: Array, order: Array) -> Array:
    """Return model × kept count × metric squared errors on `held_out`.

    The models are a ridge regression for each penalty, to which a missing predictor adds nothing, and the regression
    on the best single kept metric, judged on the rows that have it.
    """
    errors = np.empty((len(_RIDGE_PENALTIES) + 1, *matrix.shape), np.float32)
    is_observed, centred = np.isfinite(held_out), np.nan_to_num(held_out)
    predictors = order[:_MAX_PREDICTOR_COUNT]
    for ridge_errors, penalty in zip(errors, _RIDGE_PENALTIES, strict=False):
        root = np.linalg.cholesky(matrix[np.ix_(predictors, predictors)] + penalty * np.eye(len(predictors)))
        coefficients = np.linalg.solve(root, matrix[predictors]) / np.diag(root)[:, None]
        residuals = centred.copy()
        for step, predictor in enumerate(predictors):
            residuals -= np.outer(residuals[:, predictor], coefficients[step]) * is_observed
            ridge_errors[step] = np.einsum("ij,ij->j", residuals, residuals)
        ridge_errors[len(predictors) :] = ridge_errors[len(predictors) - 1]
    best_correlations, single_errors = np.zeros(len(order)), (centred**2).sum(axis=0)
    observed_counts = is_observed.sum(axis=0)
    for step, predictor in enumerate(order):
        improved = np.flatnonzero(np.abs(matrix[predictor]) > best_correlations)
        best_correlations[improved] = np.abs(matrix[predictor, improved])
        residuals = centred[:, improved] - np.outer(centred[:, predictor], matrix[predictor, improved])
        is_paired = is_observed[:, improved] & is_observed[:, predictor, None]
        mean_errors = safe_divide((residuals**2 * is_paired).sum(axis=0), is_paired.sum(axis=0), 1)
        single_errors[improved] = mean_errors * observed_counts[improved]
        errors[-1, step] = single_errors
    return errors
