"""A PCA of a squad, and every result that depends on it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import final

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.functional_data import find_curve_positions
from reporter.analysis.preprocessing import Preprocessing
from reporter.model.skipped import Skipped, require, skippable_property
from reporter.model.squad import Squad
from reporter.stats.bootstrap import PcaBootstrapPlan, PcaBootstrapResult, bootstrap_pca, plan_pca_bootstrap
from reporter.stats.clustering import ClusterResult, find_clusters
from reporter.stats.neighbours import find_nearest_neighbours
from reporter.stats.outliers import detect_outliers
from reporter.stats.pca import PcaModel, PcaResult
from reporter.stats.resampling import CorrelationBootstrap
from reporter.stats.rotation import RotationMethod, RotationResult, rotate_loadings
from reporter.stats.supplementary import (
    MetricCorrelations,
    SupplementaryAthletes,
    SupplementaryCategory,
    correlate_with_components,
    project_category,
    project_supplementary_athletes,
)


@final
@dataclass(frozen=True)
class ComponentAnalysis:
    """The lazy results of the PCA in `result`. `rotation` is the spec's rotation of the retained components.

    `marker_metrics` maps a name to the metric whose component takes it. `is_fitted` is false for a saved model.
    `resamples` is given if the PCA decomposed a Spearman or polychoric matrix.
    """

    squad: Squad
    preprocessing: Preprocessing
    result: PcaResult
    rotation: str
    marker_metrics: Mapping[str, str]
    is_fitted: bool = True
    resamples: CorrelationBootstrap | None = None

    @property
    def _removed_df(self) -> int:
        return self.preprocessing.adjustment.removed_df

    @property
    def model(self) -> PcaModel:
        return self.result.model

    @property
    def count(self) -> int:
        """The number of retained components, which may be 0."""
        return self.model.component_count

    @property
    def names(self) -> pd.Index:
        """The names of the retained components."""
        return self.model.component_names[: self.count]

    @cached_property
    def _supplementary_ids(self) -> pd.Index:
        return self.squad.results.index[self.squad.supplementary | (self.squad.weights == 0)]

    @cached_property
    def supplementary_athletes(self) -> SupplementaryAthletes:
        return project_supplementary_athletes(self.model, self.preprocessing.values.loc[self._supplementary_ids])

    @cached_property
    def coordinates(self) -> pd.DataFrame:
        """Athlete × component, for the fitted and then the supplementary athletes."""
        fitted, supplementary = self.result.athlete_coord, self.supplementary_athletes.coord
        return pd.concat([fitted, supplementary]) if len(supplementary) else fitted

    @cached_property
    def supplementary_metric_names(self) -> list[str]:
        names = (metric.name for metric in self.squad.tested if metric.supplementary)
        return [name for name in names if name in self.preprocessing.metrics and name not in self.model.metric_names]

    @cached_property
    def metric_correlations(self) -> MetricCorrelations:
        """Metric × component, for the active and then the supplementary metrics."""
        names = [*self.model.metric_names, *self.supplementary_metric_names]
        return correlate_with_components(self.result, self.preprocessing.values[names], self._removed_df)

    @cached_property
    def categories(self) -> list[SupplementaryCategory]:
        """The spec's groups and categories, and any other column that looks like a grouping."""
        squad = self.squad
        weights = squad.weights.reindex(self.result.values.index).to_numpy()
        frames = (squad.groups, squad.categories, squad.unnamed_categories)
        columns = {name: frame[name] for frame in frames for name in frame.columns}
        categories = (project_category(self.result, name, labels, weights) for name, labels in columns.items())
        return [category for category in categories if category]

    @cached_property
    def rotated(self) -> RotationResult | None:
        if self.rotation == "none" or self.count < 2:
            return None
        method = RotationMethod.with_defaults(self.rotation, is_pca=True)
        return rotate_loadings(self.model.metric_cor[self.names], method, "RC")

    @cached_property
    def bootstrap_plan(self) -> PcaBootstrapPlan | Skipped:
        if not self.is_fitted:
            return Skipped("saved_model")
        return plan_pca_bootstrap(self.model, self._removed_df) if self.count else Skipped("no_pattern")

    @skippable_property
    def bootstrap(self) -> PcaBootstrapResult:
        plan = require(self.bootstrap_plan)
        matrices = self.resamples.get_matrices(self.model.metric_names) if self.resamples else None
        return bootstrap_pca(self.result, plan, self.rotated, matrices)

    @cached_property
    def outliers(self) -> pd.DataFrame:
        return detect_outliers(self.result)

    @cached_property
    def retained_coordinates(self) -> pd.DataFrame | Skipped:
        """The retained columns of `coordinates`, if there are any and at least two athletes to compare."""
        if not self.count:
            return Skipped("no_pattern")
        return self.coordinates[self.names] if len(self.coordinates) > 1 else Skipped("too_few_athletes")

    @skippable_property
    def clusters(self) -> ClusterResult | Skipped:
        return find_clusters(require(self.retained_coordinates).iloc[: len(self.result.values)])

    @skippable_property
    def neighbours(self) -> pd.DataFrame:
        return find_nearest_neighbours(require(self.retained_coordinates))

    @cached_property
    def curve_positions(self) -> Array | None:
        return find_curve_positions(list(self.model.metric_names), self.result.standardised_values)

    @property
    def completed_values(self) -> pd.DataFrame:
        """The fitted athletes' results as measured, with the imputed values in place of missing ones."""
        values = self.result.values
        return self.squad.results.reindex_like(values).fillna(self.preprocessing.revert(values))

    def reconstruct(self, component_count: int, athlete_ids: Sequence[str] | None = None) -> pd.DataFrame:
        """Return the results, as measured, that the first `component_count` components imply."""
        coord = self.result.athlete_coord if athlete_ids is None else self.result.athlete_coord.loc[list(athlete_ids)]
        return self.preprocessing.revert(self.model.inverse_transform(coord.iloc[:, :component_count]))

    @cached_property
    def reconstruction_error(self) -> pd.DataFrame:
        """Component count (from 0) × metric: the root mean square error of `reconstruct`, in the measured unit."""
        errors = self.result.reconstruction_error
        if not (names := [name for name in self.preprocessing.log_metrics if name in errors]):
            return errors
        measured, weights = self.preprocessing.revert(self.result.values[names]), self.result.options.row_weights
        rows = [weights @ (self.reconstruct(count)[names] - measured).to_numpy() ** 2 for count in errors.index]
        errors = errors.copy()
        errors[names] = np.sqrt(rows)
        return errors
