"""Principal component analysis, by FactoMineR's conventions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.stats.linalg import compute_eigenpairs, compute_signs, make_labels, safe_divide

# Components beyond those retained serve the second axis of maps, the bootstrap and the reconstruction.
MIN_STORED_COMPONENTS = 10
_MAX_ROWS_FOR_ALL_COMPONENTS = 5000


@dataclass(frozen=True)
class PcaOptions:
    """How rows and columns are weighted, centred and scaled. `row_weights` sum to one."""

    row_weights: Array
    metric_weights: Array
    center: bool = True
    scale: bool = True

    @property
    def is_correlation_pca(self) -> bool:
        """Whether these options decompose the unweighted correlation matrix."""
        return bool(self.center and self.scale and np.ptp(self.row_weights) == np.ptp(self.metric_weights) == 0)

    def standardise(self, values: Array) -> tuple[Array, Array, Array]:
        """Return centred and scaled `values`, with the centres and scales that were applied."""
        centres = self.row_weights @ values * self.center
        centred = values - centres[..., None, :]
        mean_squares = np.einsum("i,...ij,...ij->...j", self.row_weights, centred, centred)
        scales = np.sqrt(np.where(mean_squares > 0, mean_squares, 1)) if self.scale else np.ones_like(centres)
        centred /= scales[..., None, :]
        return centred, centres, scales

    def apply_weights(self, standardised_values: Array) -> Array:
        """Return the matrix whose cross product the PCA decomposes."""
        weighted = standardised_values * np.sqrt(self.row_weights)[:, None]
        weighted *= np.sqrt(self.metric_weights)
        return np.asarray(weighted)


@dataclass(frozen=True)
class PcaModel:
    """The parameters of a PCA. It holds no row of the training data.

    `eigenvectors` is metric × component, and may have more columns than the `component_count` that are retained.
    `mean_squares` are those of the standardised training values, of which there were `athlete_count` rows.
    """

    centres: pd.Series
    scales: pd.Series
    metric_weights: Array
    mean_squares: Array
    eigenvalues: Array
    eigenvectors: pd.DataFrame
    component_count: int
    athlete_count: int

    @property
    def metric_names(self) -> pd.Index:
        return self.eigenvectors.index

    @property
    def component_names(self) -> pd.Index:
        return self.eigenvectors.columns

    @property
    def component_variances(self) -> Array:
        """The eigenvalue of each column of `eigenvectors`."""
        return self.eigenvalues[: len(self.component_names)]

    @cached_property
    def variance(self) -> pd.DataFrame:
        """Component × eigenvalue, percent, cumulative, and the standard deviation as R's prcomp gives it."""
        percent = 100 * self.eigenvalues / self.eigenvalues.sum()
        columns = {
            "eigenvalue": self.eigenvalues,
            "percent": percent,
            "cumulative": percent.cumsum(),
            "sd": np.sqrt(self.eigenvalues * self.athlete_count / (self.athlete_count - 1)),
        }
        return pd.DataFrame(columns, make_labels("PC", len(percent)))

    @cached_property
    def projection_matrix(self) -> Array:
        """Metric × component: maps standardised values to coordinates."""
        return np.asarray(self.eigenvectors.to_numpy() * np.sqrt(self.metric_weights)[:, None])

    @cached_property
    def metric_coord(self) -> pd.DataFrame:
        return self.eigenvectors.mul(np.asarray(np.sqrt(self.component_variances / self.metric_weights[:, None])))

    @cached_property
    def metric_cor(self) -> pd.DataFrame:
        """Correlations of metrics with components, or cosines if the PCA is not centred."""
        return self.metric_coord.div(np.asarray(np.sqrt(self.mean_squares)), axis=0).clip(-1, 1)

    @cached_property
    def metric_cos2(self) -> pd.DataFrame:
        return self.metric_cor**2

    @cached_property
    def metric_contrib(self) -> pd.DataFrame:
        return 100 * self.eigenvectors**2

    @cached_property
    def score_weights(self) -> pd.DataFrame:
        """Metric × component: maps standardised values to scores of unit variance."""
        weights = self.projection_matrix / np.sqrt(self.component_variances)
        return pd.DataFrame(weights, self.metric_names, self.component_names)

    def standardise(self, values: pd.DataFrame) -> Array:
        return np.asarray((values[self.metric_names].to_numpy() - self.centres.to_numpy()) / self.scales.to_numpy())

    def transform(self, values: pd.DataFrame) -> pd.DataFrame:
        """Return the coordinates of complete athlete × metric `values` on every stored component."""
        return pd.DataFrame(self.standardise(values) @ self.projection_matrix, values.index, self.component_names)

    def reconstruct_standardised(self, coord: Array) -> Array:
        """Return the standardised values that `coord` implies. Its columns are the leading components."""
        inverse = self.eigenvectors.to_numpy()[:, : coord.shape[1]].T / np.sqrt(self.metric_weights)
        return np.asarray(coord @ inverse)

    def inverse_transform(self, coord: pd.DataFrame) -> pd.DataFrame:
        """Return the athlete × metric values that `coord` implies. Its columns are the leading components."""
        values = self.reconstruct_standardised(coord.to_numpy()) * self.scales.to_numpy() + self.centres.to_numpy()
        return pd.DataFrame(values, coord.index, self.metric_names, copy=False)

    def compute_cos2(self, coord: pd.DataFrame, standardised_values: Array) -> pd.DataFrame:
        """Divide each squared coordinate by the athlete's squared distance from the centre."""
        distances = np.einsum("ij,ij,j->i", standardised_values, standardised_values, self.metric_weights)
        cos2 = safe_divide(coord.to_numpy() ** 2, distances[:, None])
        return pd.DataFrame(cos2, coord.index, self.component_names, copy=False)


@dataclass(frozen=True)
class PcaResult:
    """The rows that `model` was applied to. `values` are complete, and `imputed_mask` marks the imputed cells."""

    model: PcaModel
    options: PcaOptions
    values: pd.DataFrame
    standardised_values: Array
    imputed_mask: Array

    @cached_property
    def athlete_coord(self) -> pd.DataFrame:
        coord = self.standardised_values @ self.model.projection_matrix
        return pd.DataFrame(coord, self.values.index, self.model.component_names, copy=False)

    @cached_property
    def athlete_cos2(self) -> pd.DataFrame:
        return self.model.compute_cos2(self.athlete_coord, self.standardised_values)

    @cached_property
    def athlete_contrib(self) -> pd.DataFrame:
        percents = self.athlete_coord.to_numpy() ** 2
        percents *= self.options.row_weights[:, None]
        percents *= safe_divide(100.0, percents.sum(axis=0))
        return pd.DataFrame(percents, self.values.index, self.model.component_names, copy=False)

    @cached_property
    def reconstruction_error(self) -> pd.DataFrame:
        """Component count (from 0) × metric: the root mean square error, in the unit of `values`.

        Coordinates are uncorrelated only in the training rows of a Pearson PCA, so their cross products are used.
        """
        model, values, coord = self.model, self.standardised_values, self.athlete_coord.to_numpy()
        weighted_coord = coord * self.options.row_weights[:, None]
        inverse = model.reconstruct_standardised(np.eye(coord.shape[1]))
        products = weighted_coord.T @ coord
        overlaps = (np.tril(products) + np.tril(products, -1)) @ inverse
        reductions = inverse * (2 * weighted_coord.T @ values - overlaps)
        mean_squares = np.einsum("i,ij,ij->j", self.options.row_weights, values, values)
        residual = mean_squares - np.cumsum(np.pad(reductions, ((1, 0), (0, 0))), axis=0)
        errors = np.sqrt(np.where(residual > 1e-12 * mean_squares, residual, 0)) * model.scales.to_numpy()
        return pd.DataFrame(errors, pd.RangeIndex(len(errors), name="components"), self.values.columns)


def fit_pca(
    values: pd.DataFrame,
    options: PcaOptions,
    component_count: int,
    imputed_mask: Array | None = None,
    correlations: Array | None = None,
) -> PcaResult:
    """Fit a PCA to complete athlete × metric `values`, and retain up to `component_count` components.

    A positive semidefinite matrix of `correlations` is decomposed in place of Pearson's, if it is given.
    """
    names, (row_count, metric_count) = values.columns, values.shape
    standardised_values, centres, scales = options.standardise(values.to_numpy())
    weighted = options.apply_weights(standardised_values)
    if correlations is not None:
        norms = np.linalg.norm(weighted, axis=0)
        eigenvalues, eigenvectors = compute_eigenpairs(correlations * np.outer(norms, norms))
    elif options.scale and row_count > metric_count:
        eigenvalues, eigenvectors = compute_eigenpairs(weighted.T @ weighted)
    else:
        # The cross product would lose the small components of unscaled metrics whose magnitudes differ widely.
        _, singular_values, right_vectors = np.linalg.svd(weighted, full_matrices=False)
        eigenvalues, eigenvectors = singular_values**2, right_vectors.T
    eigenvalues = np.maximum(eigenvalues[: row_count - options.center if correlations is None else None], 0)
    rank = int((eigenvalues > eigenvalues[0] * (1e-12 if options.scale or correlations is not None else 1e-24)).sum())
    is_small = metric_count <= 3 * MIN_STORED_COMPONENTS and row_count <= _MAX_ROWS_FOR_ALL_COMPONENTS
    stored_count = rank if is_small else min(rank, max(component_count + 2, MIN_STORED_COMPONENTS))
    eigenvectors = eigenvectors[:, :stored_count]
    model = PcaModel(
        centres=pd.Series(centres, names),
        scales=pd.Series(scales, names),
        metric_weights=options.metric_weights,
        mean_squares=np.einsum("i,ij,ij->j", options.row_weights, standardised_values, standardised_values),
        eigenvalues=eigenvalues,
        eigenvectors=pd.DataFrame(
            eigenvectors * compute_signs(eigenvectors, names), names, make_labels("PC", stored_count)
        ),
        component_count=min(component_count, rank),
        athlete_count=row_count,
    )
    mask = np.zeros(values.shape, bool) if imputed_mask is None else imputed_mask
    return PcaResult(model, options, values, standardised_values, mask)
