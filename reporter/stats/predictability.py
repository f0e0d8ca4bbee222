"""Subsets of columns from which a regression recovers another column, and the fewest columns that break them all."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from reporter._typing import Array
from reporter.stats.linalg import get_diagonal, safe_divide

# Just under 0.9, so that rounding on a page cannot take a regression past that.
MAX_ADJUSTED_R2 = 0.89
# A subset must also be significantly better than NULL_R2, allowing for the number of subsets up to its size.
NULL_R2 = 0.5
PREDICTION_ALPHA = 0.02
_MIN_SCREENING_DF = 50
_MAX_SCREENED_R2 = 0.75
_MAX_SUBSET_SIZE = 12
_MAX_BEAM_SUBSET_SIZE = 4
_MAX_ELIMINATION_SIZE = 60
_MAX_CELLS_PER_STEP = 600_000
_MAX_REPORTED_SUBSETS = 100

type Subset = tuple[int, ...]


@dataclass(frozen=True)
class Regression:
    """A `target` and candidate `predictors` (z-scores, with NaN), and `covariates` that every regression includes."""

    target: Array
    predictors: Array
    covariates: Array

    def _compute_fit(self, subsets: Array) -> tuple[Array, Array, Array]:
        """Return the R² and the model and residual degrees of freedom of each row of predictor indices in `subsets`.

        Each regression uses the rows that are complete for it.
        """
        fixed = np.column_stack([np.ones(len(self.target)), self.covariates, self.target])
        columns = np.concatenate(
            [self.predictors.T[subsets], np.broadcast_to(fixed.T, (len(subsets), *fixed.T.shape))], 1
        )
        is_complete = ~np.isnan(columns).any(axis=1, keepdims=True)
        columns = np.where(is_complete, columns, 0.0)
        products = columns @ columns.mT
        gram, cross_products, squares = products[:, :-1, :-1].copy(), products[:, :-1, -1:], products[:, -1, -1]
        get_diagonal(gram)[...] += 1e-9
        residual_squares = squares - (cross_products * np.linalg.solve(gram, cross_products)).sum(axis=(1, 2))
        row_counts = is_complete.sum(axis=(1, 2))
        total_squares = squares - safe_divide(columns[:, -1].sum(axis=1) ** 2, row_counts)
        r2 = 1 - safe_divide(np.maximum(residual_squares, 0), total_squares - 1e-9, 1.0)
        model_df = np.full(len(subsets), gram.shape[1] - 1)
        return np.clip(r2, 0, 1 - 1e-15), model_df, row_counts - 1 - model_df

    def evaluate_subsets(self, subsets: Array) -> tuple[Array, Array]:
        """Return the adjusted R² of each of `subsets`, which are of one size, and whether it recovers the target."""
        batches = np.array_split(subsets, min(len(subsets), 1 + len(subsets) * len(self.target) // _MAX_CELLS_PER_STEP))
        r2, model_df, residual_df = np.hstack([self._compute_fit(batch) for batch in batches])
        row_counts = model_df + residual_df + 1
        adjusted_r2 = 1 - safe_divide((1 - r2) * (row_counts - 1), residual_df, np.inf)
        is_recovered = adjusted_r2 >= MAX_ADJUSTED_R2
        r2, model_df, residual_df = r2[is_recovered], model_df[is_recovered], residual_df[is_recovered]
        f_statistics = r2 / model_df / ((1 - r2) / residual_df)
        noncentrality = row_counts[is_recovered] * NULL_R2 / (1 - NULL_R2)
        p_values = 1 - special.ncfdtr(model_df, residual_df, noncentrality, f_statistics)
        sizes = range(min(subsets.shape[1], _MAX_SUBSET_SIZE) + 1)
        subset_count = min(sum(math.comb(self.predictors.shape[1], size) for size in sizes), 10**12)
        is_recovered[is_recovered] = np.nan_to_num(p_values) < PREDICTION_ALPHA / subset_count
        return adjusted_r2, is_recovered


def find_recovering_subsets(regression: Regression, candidates: Sequence[int]) -> list[Subset]:
    """Return the smallest subsets of `candidates` found to recover the target, or an empty list.

    A beam search covers small subsets, exhaustively in a battery of ordinary size. Forward selection continues from
    the best of them, and backward elimination from all `candidates` finds what only many predictors give together.
    """
    if not candidates or _is_ruled_out(regression, candidates):
        return []
    beam: list[Subset] = [()]
    beam_width = max(1, _MAX_CELLS_PER_STEP // (len(regression.target) * len(candidates)))
    for size in range(1, min(len(candidates), _MAX_SUBSET_SIZE) + 1):
        subsets = sorted({tuple(sorted((*base, index))) for base in beam for index in candidates if index not in base})
        adjusted_r2, is_recovered = regression.evaluate_subsets(np.array(subsets))
        order = np.argsort(-adjusted_r2, kind="stable")
        if is_recovered.any():
            recovering = [subsets[index] for index in order if is_recovered[index]]
            return recovering if size == 1 else recovering[:_MAX_REPORTED_SUBSETS]
        beam = [subsets[index] for index in order[: beam_width if size < _MAX_BEAM_SUBSET_SIZE else 1]]
    if len(candidates) >= len(regression.target) or not regression.evaluate_subsets(np.array([candidates]))[1][0]:
        return []
    subset = tuple(candidates)
    return [_eliminate_backwards(regression, subset) if len(subset) <= _MAX_ELIMINATION_SIZE else subset]


def _is_ruled_out(regression: Regression, candidates: Sequence[int]) -> bool:
    """Return whether all `candidates` together, on ample complete rows, fall so far short that no subset can do."""
    complete_count = (~np.isnan(regression.predictors[:, candidates]).any(axis=1)).sum()
    if complete_count < _MIN_SCREENING_DF + len(candidates) + regression.covariates.shape[1]:
        return False
    return bool(regression.evaluate_subsets(np.array([candidates]))[0][0] < _MAX_SCREENED_R2)


def _eliminate_backwards(regression: Regression, subset: Subset) -> Subset:
    """Drop each predictor of `subset` in turn, unless the target is then no longer recovered."""
    for dropped in subset:
        remainder = tuple(index for index in subset if index != dropped)
        if remainder and regression.evaluate_subsets(np.array([remainder]))[1][0]:
            subset = remainder
    return subset


def find_minimum_hitting_set(subsets: Collection[Subset], penalties: Array) -> set[int]:
    """Return the fewest indices that meet each of `subsets`. `penalties`, from 0 to 1 by index, break ties."""
    from scipy.optimize import Bounds, LinearConstraint, milp

    indices = sorted({index for subset in subsets for index in subset})
    incidence = np.array([np.isin(indices, subset) for subset in sorted(subsets)], float)
    result = milp(
        1 + penalties[indices] / (len(indices) + 1),
        integrality=np.ones(len(indices), int),
        bounds=Bounds(0, 1),
        constraints=LinearConstraint(incidence, lb=1),
        options={"mip_rel_gap": 0.0, "node_limit": 1000},
    )
    assert result.x is not None
    return {index for index, is_selected in zip(indices, result.x > 0.5, strict=True) if is_selected}
