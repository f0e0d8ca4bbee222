"""Polychoric correlations by Olsson's (1979) two-step method, for all pairs of items at once."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reporter._typing import Array
from reporter.stats.linalg import safe_divide

MAX_CATEGORIES = 11
MAX_CORRELATION = 0.999
_MIN_PAIR_COUNT = 3
# Stands for an infinite threshold: the normal distribution function is 1 there to within rounding.
_MAX_THRESHOLD = 8.5
_MIN_PROBABILITY = 1e-14
_TOLERANCE = 1e-7
_MAX_ITERATIONS = 60
_BATCH_ROW_COUNT = 10_000
_MAX_RESAMPLED_ROWS = 5000


@dataclass(frozen=True)
class PolychoricFit:
    """The estimates for each pair of items, in the order of `np.triu_indices`.

    `codes` is athlete × item, from 0, with -1 for a missing value. `tables` is pair × category × category.
    """

    codes: Array
    tables: Array
    correlations: Array

    def get_matrix(self, undefined: float = 0.0) -> Array:
        """Return the item × item matrix, with `undefined` for a pair that has too few athletes or a constant item."""
        return _expand_pairs(np.nan_to_num(self.correlations, nan=undefined), self.codes.shape[1])

    def draw_matrices(self, draw_count: int, rng: np.random.Generator) -> Array:
        """Return `draw_count` bootstrap matrices, from each athlete's first-order influence on Fisher's z.

        This multiplier bootstrap needs no refit. Its spread is that of the full sample, however large.
        """
        athlete_count, item_count = self.codes.shape
        codes = self.codes[rng.permutation(athlete_count)[:_MAX_RESAMPLED_ROWS]]
        multipliers = rng.standard_normal((draw_count, len(codes))) * np.sqrt(athlete_count / len(codes))
        correlations = np.nan_to_num(self.correlations)
        # The padding gives the code -1 no influence.
        influences = np.pad(_compute_influences(self.tables, correlations), ((0, 0), (0, 1), (0, 1)))
        first, second = np.triu_indices(item_count, 1)
        deviations = [
            multipliers @ influences[pairs, codes[:, first[pairs]], codes[:, second[pairs]]]
            for pairs in np.array_split(np.arange(len(first)), item_count)
        ]
        return _expand_pairs(
            np.tanh(np.arctanh(correlations) + np.hstack(deviations) / (1 - correlations**2)), item_count
        )


def fit_polychoric(values: Array) -> PolychoricFit:
    """Fit athlete × item `values`, pairwise over NaN. Only the order of each item's values matters."""
    codes = _encode_categories(values)
    if (category_count := max(int(codes.max()) + 1, 2)) > MAX_CATEGORIES:
        raise ValueError(f"A column of values has {category_count} categories; the maximum is {MAX_CATEGORIES}.")
    tables = _count_pairs(codes, category_count)
    is_defined = tables.sum(axis=(1, 2)) >= _MIN_PAIR_COUNT
    for axis in (1, 2):
        is_defined &= np.count_nonzero(tables.sum(axis=axis), axis=1) > 1
    correlations = np.full(len(tables), np.nan)
    correlations[is_defined] = _maximise_likelihood(tables[is_defined])
    return PolychoricFit(codes, tables, correlations)


def compute_attenuations(values: Array) -> Array:
    """Return the correlation of each item of `values`, optimally scored, with the normal variable behind it.

    Near 0, the standard error of a polychoric correlation is Pearson's divided by both items' attenuations.
    """
    counts = (_encode_categories(values)[:, :, None] == np.arange(MAX_CATEGORIES)).sum(axis=0)
    densities = np.exp(-(_compute_thresholds(counts) ** 2) / 2) / np.sqrt(2 * np.pi)
    return np.asarray(np.sqrt(safe_divide(np.diff(densities) ** 2, counts / counts.sum(axis=1)[:, None]).sum(axis=1)))


def _encode_categories(values: Array) -> Array:
    return np.column_stack([np.where(np.isnan(item), -1, np.searchsorted(np.unique(item), item)) for item in values.T])


def _count_pairs(codes: Array, category_count: int) -> Array:
    """Return every pair's contingency table, as blocks of the cross products of indicator columns."""
    item_count = codes.shape[1]
    products = np.zeros((item_count * category_count,) * 2)
    for start in range(0, len(codes), _BATCH_ROW_COUNT):
        indicators = codes[start : start + _BATCH_ROW_COUNT, :, None] == np.arange(category_count)
        columns = indicators.reshape(len(indicators), -1).astype(np.float32)
        products += columns.T @ columns
    first, second = np.triu_indices(item_count, 1)
    return products.reshape(item_count, category_count, item_count, category_count)[first, :, second]


def _expand_pairs(correlations: Array, item_count: int) -> Array:
    matrices = np.ones((*correlations.shape[:-1], item_count, item_count))
    first, second = np.triu_indices(item_count, 1)
    matrices[..., first, second] = matrices[..., second, first] = correlations
    return matrices


def _compute_thresholds(counts: Array) -> Array:
    """Return the normal quantiles that bound the categories of each row of `counts`, both outer ones included."""
    proportions = safe_divide(np.pad(counts.cumsum(axis=1), ((0, 0), (1, 0))), counts.sum(axis=1, keepdims=True))
    thresholds = np.clip(special.ndtri(proportions), -_MAX_THRESHOLD, _MAX_THRESHOLD)
    # Owen's formula divides by the threshold.
    return np.where(thresholds == 0, 1e-12, thresholds)


def _compute_grid(tables: Array) -> tuple[Array, Array]:
    """Return the row and column thresholds of `tables`, shaped to broadcast to the corners of their cells."""
    return _compute_thresholds(tables.sum(axis=2))[:, :, None], _compute_thresholds(tables.sum(axis=1))[:, None, :]


def _compute_cell_scores(rows: Array, columns: Array, correlations: Array) -> tuple[Array, Array]:
    """Return the derivative by `correlations` of each cell's log probability, and each pair's Fisher information."""
    rho = correlations[:, None, None]
    root = np.sqrt(1 - rho**2)
    # Owen (1956): the bivariate normal distribution function, less terms that cancel within a cell.
    cumulative = -0.5 * (rows * columns < 0)
    cumulative -= special.owens_t(rows, (columns / rows - rho) / root)
    cumulative -= special.owens_t(columns, (rows / columns - rho) / root)
    density = np.exp((2 * rho * rows * columns - rows**2 - columns**2) / (2 * root**2)) / (2 * np.pi * root)
    probabilities, derivatives = (np.diff(np.diff(corners, axis=1), axis=2) for corners in (cumulative, density))
    # A probability lost to rounding is that of a cell far from the diagonal, whose score points towards 0.
    scores = np.where(
        probabilities > _MIN_PROBABILITY,
        derivatives / np.maximum(probabilities, _MIN_PROBABILITY),
        np.sign(rho) * np.log(_MIN_PROBABILITY) / root**2,
    )
    return scores, (scores * derivatives).sum(axis=(1, 2))


def _maximise_likelihood(tables: Array) -> Array:
    """Return each table's correlation by Fisher scoring, each step kept inside the bracket of the root."""
    rows, columns = _compute_grid(tables)
    proportions = tables / tables.sum(axis=(1, 2), keepdims=True)
    correlations, active = np.zeros(len(tables)), np.arange(len(tables))
    lower, upper = np.full(len(tables), -MAX_CORRELATION), np.full(len(tables), MAX_CORRELATION)
    for _ in range(_MAX_ITERATIONS):
        current = correlations[active]
        scores, information = _compute_cell_scores(rows[active], columns[active], current)
        gradient = (proportions[active] * scores).sum(axis=(1, 2))
        lower[active] = np.where(gradient >= 0, current, lower[active])
        upper[active] = np.where(gradient <= 0, current, upper[active])
        max_step = (upper[active] - lower[active]) * 0.75
        step = np.clip(gradient / np.maximum(information, _MIN_PROBABILITY), -max_step, max_step)
        correlations[active] += step
        if not len(active := active[np.abs(step) > _TOLERANCE]):
            break
    return correlations


def _compute_influences(tables: Array, correlations: Array) -> Array:
    """Return how far one more athlete in each cell would move `correlations`, the thresholds moving too."""
    rows, columns = _compute_grid(tables)
    scores, information = _compute_cell_scores(rows, columns, correlations)
    influences = (
        scores
        - _compute_threshold_effects(scores, rows, columns, correlations)
        - _compute_threshold_effects(scores.mT, columns.mT, rows.mT, correlations).mT
    )
    counts = tables.sum(axis=(1, 2), keepdims=True)
    influences -= safe_divide((tables * influences).sum(axis=(1, 2), keepdims=True), counts)
    return safe_divide(influences, counts * information[:, None, None])


def _compute_threshold_effects(scores: Array, rows: Array, columns: Array, correlations: Array) -> Array:
    """Return the change in the expected score that an athlete in each row causes through the `rows` thresholds."""
    rho = correlations[:, None, None]
    conditional = np.diff(special.ndtr((columns - rho * rows[:, 1:-1]) / np.sqrt(1 - rho**2)), axis=2)
    effects = (np.diff(scores, axis=1) * conditional).sum(axis=2)
    return np.asarray(np.pad(effects.cumsum(axis=1), ((0, 0), (1, 0)))[:, :, None])
