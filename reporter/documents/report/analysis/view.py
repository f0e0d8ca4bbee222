"""The PCA as the sections of the analysis read it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import final

import numpy as np
import pandas as pd

from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.multivariate import MultivariateAnalysis
from reporter.analysis.session import AnalysisSession
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import Figure
from reporter.documents.phrases import word
from reporter.figures.charts import ScatterData
from reporter.findings.associations import CategoryEffect, find_category_effects
from reporter.findings.components import ComponentDescription, describe_components
from reporter.model.messages import Percent
from reporter.model.skipped import Skipped
from reporter.model.squad import Metric
from reporter.stats.pca import PcaOptions


@final
@dataclass(frozen=True)
class PcaView:
    """`components` in `context`, with what several sections derive from them. It may retain no component."""

    context: PageContext
    components: ComponentAnalysis

    @property
    def session(self) -> AnalysisSession:
        return self.context.session

    @property
    def multivariate(self) -> MultivariateAnalysis:
        return self.context.session.multivariate

    @property
    def options(self) -> PcaOptions:
        return self.components.result.options

    @property
    def is_curve(self) -> bool:
        return self.components.curve_positions is not None

    @property
    def is_fitted(self) -> bool:
        """Whether the components were fitted to these athletes, rather than read from a saved model."""
        return self.components.is_fitted

    @cached_property
    def keys(self) -> list[str]:
        """The retained components."""
        return list(self.components.names)

    @cached_property
    def plane(self) -> list[str]:
        """The two components of the maps, of which the second need not be retained. Empty if there is no map."""
        keys = list(self.components.model.component_names[:2])
        return keys if self.keys and len(keys) == 2 else []

    @cached_property
    def metrics(self) -> list[Metric]:
        """The active metrics."""
        return self.get_metrics(self.components.result.values.columns)

    @cached_property
    def descriptions(self) -> list[ComponentDescription]:
        return describe_components(self.session, self.components) if self.keys else []

    @cached_property
    def category_effects(self) -> list[CategoryEffect]:
        return find_category_effects(self.session, self.components)

    def get_metrics(self, names: Iterable[str]) -> list[Metric]:
        return [self.context.squad.metrics[name] for name in names]

    def get_labels(self, names: Iterable[str]) -> list[str]:
        return [metric.label for metric in self.get_metrics(names)]

    def get_figures(self, factories: FigureFactories, *names: str) -> list[Figure]:
        """Return those of the figures `names` that exist for this data, or all of `factories` if none is named."""
        return [self.context.get_figure(factories, name) for name in names or factories if name in factories]

    def get_measured(self, metric: Metric) -> pd.Series:
        """Return the results of `metric`; for an asymmetry, their sizes."""
        values = self.context.squad.results[metric.name]
        return values.abs() if metric.better == "zero" else values

    def format_component_title(self, key: str) -> str:
        percent = Percent(self.components.model.variance["percent"][key], 1)
        return self.context.format_text(word("with_detail", item=key, detail=percent))

    def format_plane_titles(self, keys: Sequence[str]) -> tuple[str, str]:
        return self.format_component_title(keys[0]), self.format_component_title(keys[1])

    def format_metric_title(self, metric: Metric) -> str:
        has_unit = metric.unit and metric.notation not in ("clock", "feet")
        title = word("with_detail", item=metric, detail=metric.unit) if has_unit else metric
        return self.context.format_text(title)

    def create_scatter_data(self, x: pd.Series, y: pd.Series | None = None) -> ScatterData:
        """Return the athletes with both `x` and `y`, sorted by id so that row order does not affect a figure."""
        points = pd.DataFrame({"x": x, "y": x if y is None else y}).dropna()
        indices = self._athletes.index.get_indexer(points.index)
        points, athletes = points.iloc[indices.argsort()], self._athletes.iloc[np.sort(indices)]
        names, is_supplementary = athletes["name"].to_numpy(), athletes["is_supplementary"].to_numpy()
        return ScatterData(points["x"].to_numpy(), points["y"].to_numpy(), names, is_supplementary)

    def create_map_data(self, keys: Sequence[str]) -> ScatterData:
        """Return the fitted and the supplementary athletes on the two components `keys`."""
        coordinates = self.components.coordinates
        return self.create_scatter_data(coordinates[keys[0]], coordinates[keys[1]])

    @cached_property
    def _athletes(self) -> pd.DataFrame:
        names = pd.Series(self.context.localiser.names, dtype=object)
        return pd.DataFrame({"name": names, "is_supplementary": self.context.squad.supplementary}).sort_index()


def get_view(context: PageContext) -> PcaView | Skipped:
    return context.compute_once(_create_view)


def _create_view(context: PageContext) -> PcaView | Skipped:
    components = context.session.multivariate.components
    return PcaView(context, components) if components else components
