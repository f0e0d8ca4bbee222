"""The facade over every analysis of one squad."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from reporter.analysis.disclosure import Disclosure
from reporter.analysis.group_differences import GroupDifferences
from reporter.analysis.model_export import export_model
from reporter.analysis.model_schema import read_saved_model
from reporter.analysis.model_scoring import ModelFit, SavedModelAnalysis
from reporter.analysis.monitoring import Monitoring
from reporter.analysis.multivariate import MultivariateAnalysis
from reporter.analysis.noise import estimate_reliabilities
from reporter.analysis.notes import list_analysis_notes
from reporter.analysis.preprocessing import validate_weight_column
from reporter.analysis.qualities import (
    Quality,
    compute_quality_reliability,
    find_qualities,
    list_declared_qualities,
)
from reporter.analysis.standings import Standings
from reporter.model.notes import DataNote
from reporter.model.scope import Scope
from reporter.model.skipped import Skipped
from reporter.model.squad import Metric, Squad
from reporter.spec import Spec
from reporter.spec.schema import Audience
from reporter.stats.metric_selection import MetricSelection, select_metrics


@dataclass(frozen=True)
class AnalysisSession:
    """Each analysis of `squad` is computed on first use. A session can be pickled, with what it has computed."""

    squad: Squad
    spec: Spec

    def __post_init__(self) -> None:
        """Raise InputError now, not on first use, if the data does not allow what the spec asks of the analysis."""
        if column := self.spec.data.athlete_weight:
            validate_weight_column(self.squad, column)
        if self.spec.analysis.model_fields_set or any(metric.transform for metric in self.squad.metrics.values()):
            _ = self.multivariate.sample

    @cached_property
    def disclosure(self) -> Disclosure:
        return Disclosure(self.squad)

    @property
    def shared_metrics(self) -> tuple[Metric, ...]:
        """The tested metrics that every audience sees: the only ones in anything shared."""
        return self.get_scope("report").shared_metrics

    def get_scope(self, audience: Audience, athlete_ids: Iterable[str] | None = None) -> Scope:
        """Return what `audience` may see of `athlete_ids`, or of every athlete."""
        scope = self.disclosure.scopes[audience]
        return scope if athlete_ids is None else scope.restrict(athlete_ids)

    @cached_property
    def multivariate(self) -> MultivariateAnalysis:
        shared_names = self.get_scope("report").shared_names
        if path := self.spec.analysis.model:
            return SavedModelAnalysis(self.squad, self.spec, shared_names, read_saved_model(path), path.name)
        return MultivariateAnalysis(self.squad, self.spec, shared_names)

    @property
    def saved_model(self) -> SavedModelAnalysis | None:
        """`multivariate`, if it scores the squad on `[analysis] model`."""
        return self.multivariate if isinstance(self.multivariate, SavedModelAnalysis) else None

    @property
    def model_fit(self) -> ModelFit | None:
        return self.saved_model.model_fit if self.saved_model else None

    def serialise_model(self) -> str | None:
        """Return the text of model.json, or None if there is no PCA. A model that was loaded is passed on."""
        model = self.saved_model.saved if self.saved_model else export_model(self.multivariate, self.qualities)
        return model.model_dump_json(indent=1) + "\n" if model else None

    @property
    def group_differences(self) -> dict[str, GroupDifferences]:
        return self.multivariate.group_differences

    @cached_property
    def qualities(self) -> list[Quality]:
        """The spec's qualities; else the saved model's; else those found in the data."""
        if declared := list_declared_qualities(self.shared_metrics):
            return declared
        return self.saved_model.list_saved_qualities() if self.saved_model else find_qualities(self.multivariate)

    @cached_property
    def quality_reliability(self) -> pd.DataFrame:
        correlation = self.multivariate.correlation
        return compute_quality_reliability(self.qualities, correlation.table if correlation else pd.DataFrame())

    @cached_property
    def metric_selection(self) -> MetricSelection | Skipped:
        if self.saved_model:
            return Skipped("saved_model")
        sample = self.multivariate.sample
        return select_metrics(sample, estimate_reliabilities(self.squad, sample, self.monitoring.reliability))

    @cached_property
    def notes(self) -> list[DataNote]:
        return list_analysis_notes(self.multivariate, self.disclosure)

    @cached_property
    def standings(self) -> Standings:
        distinct_columns = [column for column, differences in self.group_differences.items() if differences.is_distinct]
        return Standings(self.squad, self.spec, self.qualities, self.get_scope("report").shared_names, distinct_columns)

    @cached_property
    def monitoring(self) -> Monitoring:
        return Monitoring(self.squad, self.spec)
