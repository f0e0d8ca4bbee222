"""The number of dimensions to retain, by each rule."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.skipped import Skipped
from reporter.stats.adequacy import PositiveDefiniteCorrelation
from reporter.stats.auto_retention import DimensionTest, run_dimension_tests
from reporter.stats.correlation import CorrelationResult, compute_pearson
from reporter.stats.linalg import compute_eigenpairs, compute_leading_eigenvectors, safe_divide
from reporter.stats.normal_scores import normalise_if_needed
from reporter.stats.null_distribution import (
    MAX_SIMULATION_METRICS,
    NullEigenvalues,
    compute_omnibus_p_value,
    compute_reduced_eigenvalues,
    scale_correlations,
    simulate_null_eigenvalues,
)
from reporter.stats.polychoric import compute_attenuations
from reporter.stats.rotation import RotationMethod, rotate_batch
from reporter.stats.sample import MIN_RESULTS, Sample

MAX_AUTO_COUNT = 10
DEFAULT_VARIANCE_PERCENT = 80.0
MIN_ATHLETES_PER_DIMENSION = 4
# Among hundreds of metrics, a dimension must explain this proportion of the variance to be retained.
MIN_WIDE_PROPORTION = 0.01
RULES = ("kaiser", "variance", "elbow", "parallel", "parallel_factors", "map", "vss", "cv", "auto")
NULL_QUANTILE = 0.95
FOLD_COUNT = 10
_MAX_CV_ROWS = 5000
_MAX_STABLE_POLYCHORIC = 0.9


@dataclass(frozen=True)
class RetentionCriteria:
    """Each of RULES is a lazy attribute: its count, or None where the data does not allow the rule.

    `get_pca_spectrum` returns the PCA's eigenvalues where they differ from those of the correlation matrix.
    `variance_percent` is the target of the rule `variance`.
    """

    sample: Sample
    correlation: CorrelationResult | Skipped
    factorable: PositiveDefiniteCorrelation | Skipped
    get_pca_spectrum: Callable[[], Array | None] | None = None
    variance_percent: float = DEFAULT_VARIANCE_PERCENT

    def get_count(self, rule: str) -> int | None:
        """Return the count by `rule`, which is one of RULES."""
        count: int | None = getattr(self, rule)
        return count

    @cached_property
    def _missing_mask(self) -> Array:
        """The missing cells of an unadjusted sample with as many degrees of freedom: one row fewer per regressor."""
        missing_mask = np.isnan(self.sample.standardised_values.to_numpy())
        row_count = max(len(missing_mask) - self.sample.removed_df, MIN_RESULTS)
        return np.asarray(missing_mask[:row_count])

    @cached_property
    def _attenuations(self) -> Array | None:
        is_polychoric = self.sample.estimator == "polychoric"
        return compute_attenuations(self.sample.unadjusted_values.to_numpy()) if is_polychoric else None

    @cached_property
    def _matrix(self) -> Array | None:
        names = self.sample.values.columns.sort_values()
        return self.correlation.matrix.loc[names, names].to_numpy() if self.correlation else None

    @cached_property
    def _eigenpairs(self) -> tuple[Array, Array]:
        if self._matrix is not None:
            return compute_eigenpairs(self._matrix)
        rows = np.nan_to_num(self.sample.standardised_values.to_numpy())
        return compute_leading_eigenvectors(rows / np.linalg.norm(rows, axis=0), 0)

    @property
    def eigenvalues(self) -> Array:
        """The eigenvalues of the correlation matrix."""
        return self._eigenpairs[0]

    @cached_property
    def pca_spectrum(self) -> Array | None:
        """Lazy, because a PCA with missing values is imputed with the count that another rule gives."""
        return self.get_pca_spectrum() if self.get_pca_spectrum else None

    @cached_property
    def spectrum(self) -> Array:
        """The eigenvalues that the rules `kaiser`, `variance` and `elbow` read."""
        eigenvalues = self.eigenvalues if self.pca_spectrum is None else self.pca_spectrum
        return np.maximum(eigenvalues[: len(self.sample.values) - 1], 0)

    @cached_property
    def _max_count(self) -> int:
        """The largest count that is tested. It leaves at least one residual dimension."""
        rank = int((self.eigenvalues[: len(self.sample.values) - 1] > 1e-8).sum())
        return max(1, min(MAX_AUTO_COUNT, rank - 1))

    @property
    def _max_auto_count(self) -> int:
        return max(1, min(self._max_count, len(self._missing_mask) // MIN_ATHLETES_PER_DIMENSION))

    @cached_property
    def null_eigenvalues(self) -> NullEigenvalues | None:
        include_reduced = bool(self.factorable) and self._missing_mask.shape[1] <= MAX_SIMULATION_METRICS
        return simulate_null_eigenvalues(
            self._missing_mask, include_reduced=include_reduced, attenuations=self._attenuations
        )

    @cached_property
    def null_quantiles(self) -> Array | None:
        """The NULL_QUANTILE of each null eigenvalue."""
        return np.quantile(self.null_eigenvalues.eigenvalues, NULL_QUANTILE, axis=0) if self.null_eigenvalues else None

    @property
    def kaiser(self) -> int:
        return int((self.spectrum > self.spectrum.sum() / self._missing_mask.shape[1] * (1 + 1e-9)).sum())

    @property
    def variance(self) -> int:
        return int(np.argmax(100 * self.spectrum.cumsum() / self.spectrum.sum() >= self.variance_percent - 1e-9)) + 1

    @property
    def elbow(self) -> int:
        """The number of eigenvalues before the one farthest below the chord from the first to the last."""
        eigenvalues = self.spectrum[: 3 * MAX_AUTO_COUNT]
        return max(1, int(np.argmax(np.linspace(eigenvalues[0], eigenvalues[-1], len(eigenvalues)) - eigenvalues)))

    @property
    def parallel(self) -> int | None:
        return None if self.null_quantiles is None else _count_leading_above(self.eigenvalues, self.null_quantiles)

    @cached_property
    def reduced_spectra(self) -> tuple[Array, Array] | None:
        """The eigenvalues with squared multiple correlations on the diagonal, and their NULL_QUANTILE in noise."""
        null = self.null_eigenvalues
        if null is None or null.reduced_eigenvalues is None or not self.factorable:
            return None
        thresholds = np.maximum(np.quantile(null.reduced_eigenvalues, NULL_QUANTILE, axis=0), 0)
        return compute_reduced_eigenvalues(self.factorable.matrix.to_numpy()), thresholds

    @property
    def parallel_factors(self) -> int | None:
        return None if self.reduced_spectra is None else _count_leading_above(*self.reduced_spectra)

    @cached_property
    def _loadings(self) -> Array:
        eigenvalues, eigenvectors = self._eigenpairs
        return np.asarray(eigenvectors[:, : self._max_count] * np.sqrt(np.maximum(eigenvalues[: self._max_count], 0)))

    @cached_property
    def map_values(self) -> pd.Series | None:
        return None if self._matrix is None else _compute_map_values(self._matrix, self._loadings)

    @property
    def map(self) -> int | None:
        return None if self.map_values is None else int(self.map_values.argmin())

    @cached_property
    def vss_values(self) -> pd.DataFrame | None:
        if self._matrix is None or len(self._matrix) > MAX_SIMULATION_METRICS:
            return None
        return _compute_vss_values(self._matrix, self._loadings)

    @property
    def vss(self) -> int | None:
        return None if self.vss_values is None else int(self.vss_values["vss1"].argmax()) + 1

    @cached_property
    def cv_errors(self) -> pd.Series | None:
        """By count from 0: the mean squared error in predicting each value of a held-out row from its others."""
        rows = self.sample.standardised_values.to_numpy()[:: math.ceil(len(self.sample.values) / _MAX_CV_ROWS)]
        if len(rows) < FOLD_COUNT or min(rows.shape) > 500:
            return None
        folds = np.arange(len(rows)) % FOLD_COUNT
        max_count = min(self._max_count, len(rows) - len(rows) // FOLD_COUNT - 3)
        errors = sum(
            _compute_fold_errors(rows[folds != fold], rows[folds == fold], max_count) for fold in range(FOLD_COUNT)
        )
        return pd.Series(errors / np.isfinite(rows).sum())

    @property
    def cv(self) -> int | None:
        return None if self.cv_errors is None else int(self.cv_errors.argmin())

    @cached_property
    def auto_tests(self) -> tuple[DimensionTest, ...]:
        """The decisions behind `auto`, up to the first dimension that is not retained. Empty for a wide table."""
        if self._matrix is None or len(self._matrix) > MAX_SIMULATION_METRICS:
            return ()
        null = self.null_eigenvalues if self._attenuations is None else simulate_null_eigenvalues(self._missing_mask)
        if null is None:
            return ()
        matrix = compute_pearson(normalise_if_needed(self.sample.equalised_values.to_numpy()))
        omnibus_p_value = compute_omnibus_p_value(np.linalg.eigvalsh(matrix), null)
        if self._attenuations is not None:
            # Attenuation keeps the number of factors, and gives the matrix the sampling error of Pearson's.
            attenuated = scale_correlations(self._matrix, self._attenuations)
            # An empty cell drives an estimate to its bound. The truth then lies between that and Pearson's.
            matrix = np.where(np.abs(self._matrix) < _MAX_STABLE_POLYCHORIC, attenuated, (attenuated + matrix) / 2)
        return run_dimension_tests(matrix, self._missing_mask, omnibus_p_value, self._max_auto_count)

    @cached_property
    def auto(self) -> int:
        if self.auto_tests:
            return sum(test.is_retained for test in self.auto_tests)
        count = min(_apply_empirical_kaiser(self.eigenvalues, self._missing_mask), self._max_auto_count)
        return count if self.parallel is None else min(count, self.parallel)

    @cached_property
    def counts_by_rule(self) -> dict[str, int | None]:
        return {rule: self.get_count(rule) for rule in RULES}

    @cached_property
    def criteria(self) -> pd.DataFrame:
        """Count × criterion."""
        spectra = {"eigenvalue": self.eigenvalues, "chance": self.null_quantiles}
        columns: list[pd.Series | pd.DataFrame] = [
            pd.Series(values, range(1, len(values) + 1), name=name)
            for name, values in spectra.items()
            if values is not None
        ]
        curves = {"map": self.map_values, "cv": self.cv_errors}
        columns += [curve.rename(name) for name, curve in curves.items() if curve is not None]
        columns += [] if self.vss_values is None else [self.vss_values]
        return pd.concat(columns, axis=1).sort_index().loc[: self._max_count].rename_axis("count")


def _count_leading_above(values: Array, thresholds: Array) -> int:
    """Count the `values` before the first that does not exceed its threshold."""
    size = min(len(values), len(thresholds))
    return int(np.cumprod(values[:size] > thresholds[:size]).sum())


def _compute_map_values(matrix: Array, loadings: Array) -> pd.Series:
    """Return Velicer's mean squared partial correlation after removing 0, 1, … columns of `loadings`."""
    residual, metric_count = matrix.copy(), len(matrix)
    means = []
    for column in [np.zeros(metric_count), *loadings.T]:
        residual -= np.outer(column, column)
        if np.diag(residual).min() < 1e-10:
            break
        precisions = 1 / np.diag(residual)
        means.append((precisions @ residual**2 @ precisions - metric_count) / (metric_count * (metric_count - 1)))
    return pd.Series(means)


def _compute_vss_values(matrix: Array, loadings: Array) -> pd.DataFrame:
    """Return very simple structure: the fit when each metric keeps its largest one or two varimax loadings."""
    method, fits = RotationMethod.with_defaults("varimax"), {}
    for count in range(1, min(loadings.shape[1], 8) + 1):
        (pattern,) = rotate_batch(loadings[None, :, :count], method, np.eye(count)[None], 1e-5).patterns
        ranks = np.argsort(np.argsort(-np.abs(pattern), axis=1), axis=1)
        simplified = [pattern * (ranks < complexity) for complexity in range(1, min(count, 2) + 1)]
        misfits = [((matrix - simple @ simple.T) ** 2).sum() / (matrix**2).sum() for simple in simplified]
        fits[count] = dict(zip(("vss1", "vss2"), 1 - np.array(misfits), strict=False))
    return pd.DataFrame.from_dict(fits, orient="index").reindex(columns=["vss1", "vss2"])


def _apply_empirical_kaiser(eigenvalues: Array, missing_mask: Array) -> int:
    """Count the `eigenvalues` above the null maximum for the variance that remains (Braeken and van Assen 2017)."""
    metric_count = missing_mask.shape[1]
    df = max(1.0, len(missing_mask) * (1 - missing_mask.mean()) ** 2 - 1)
    remaining = (metric_count - np.cumsum(eigenvalues) + eigenvalues) / (metric_count - np.arange(len(eigenvalues)))
    thresholds = remaining * (1 + np.sqrt(metric_count / df)) ** 2
    return _count_leading_above(eigenvalues, np.maximum(thresholds, max(1, metric_count * MIN_WIDE_PROPORTION)))


def _compute_fold_errors(training: Array, held_out: Array, max_count: int) -> Array:
    """Return the leave-one-cell-out squared error on `held_out`, for 0 to `max_count` components of `training`."""
    means = safe_divide(np.nansum(training, axis=0), np.isfinite(training).sum(axis=0))
    variances, eigenvectors = compute_leading_eigenvectors(np.nan_to_num(training - means), max_count)
    observed_mask, centred = np.isfinite(held_out), np.nan_to_num(held_out - means)
    errors = []
    for count in range(max_count + 1):
        noise_variance = max(variances[count:].sum() / (len(means) - count), 1e-9 * variances[0])
        basis = eigenvectors[:, :count] * np.sqrt(np.clip(1 - safe_divide(noise_variance, variances[:count], 1), 0, 1))
        residuals = safe_divide(centred - centred @ basis @ basis.T, 1 - (basis**2).sum(axis=1))
        errors.append((residuals[observed_mask] ** 2).sum())
    return np.array(errors)
