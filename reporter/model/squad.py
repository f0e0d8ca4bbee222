"""The squad: a snapshot of the observations in one date window, which every later stage reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.calendar import UNDATED, DateWindow
from reporter.model.metric import Metric
from reporter.model.notes import DataNote
from reporter.model.observations import InputFile, MetricTrials, Observations
from reporter.model.references import Norm

__all__ = ["DateWindow", "InputFile", "LongitudinalResults", "Metric", "MetricHistory", "Squad"]


@dataclass(frozen=True)
class MetricHistory:
    """One metric's result on each day, sorted by athlete index and then by day."""

    athlete: Array
    day: Array
    value: Array
    trial_count: Array

    def get_athlete_slice(self, athlete_index: int) -> slice:
        start, stop = np.searchsorted(self.athlete, [athlete_index, athlete_index + 1])
        return slice(start, stop)

    def select(self, mask: Array) -> MetricHistory:
        if mask.all():
            return self
        return MetricHistory(self.athlete[mask], self.day[mask], self.value[mask], self.trial_count[mask])


@dataclass(frozen=True)
class LongitudinalResults:
    """Each metric's history, and each athlete's latest current result and its day, as athlete × metric frames."""

    calendar: DateWindow
    history: Mapping[str, MetricHistory]
    latest: pd.DataFrame
    latest_on: pd.DataFrame


@dataclass(frozen=True)
class Squad:
    """Every frame and series here has the same index: the ids of the athletes with a current result."""

    results: pd.DataFrame
    metrics: Mapping[str, Metric]
    names: pd.Series
    groups: pd.DataFrame
    categories: pd.DataFrame
    unnamed_categories: pd.DataFrame
    weights: pd.Series
    supplementary: pd.Series
    addresses: pd.Series
    timeline: LongitudinalResults | None
    notes: tuple[DataNote, ...]
    inputs: tuple[InputFile, ...]
    id_column: str
    observations: Observations
    # The names of the athletes who are not in the squad, for having no current result.
    unranked_names: tuple[str, ...]
    # Impossible results up to `last_day`: athlete id, metric, day, value, reason, is_latest.
    suspects: pd.DataFrame
    norms: tuple[Norm, ...] = ()

    @cached_property
    def directed(self) -> pd.DataFrame:
        """`results`, adjusted so that higher is better."""
        if not any(metric.is_reversed for metric in self.metrics.values()):
            return self.results
        columns = [metric.directed(self.results[name].to_numpy()) for name, metric in self.metrics.items()]
        return pd.DataFrame(np.array(columns).T, self.results.index, self.results.columns, copy=False)

    @cached_property
    def tested(self) -> list[Metric]:
        """The metrics with at least one current result."""
        return [self.metrics[name] for name in self.results.columns[self.results.notna().any()]]

    @property
    def last_day(self) -> float:
        """The last day of the date window, or UNDATED if there are no dates."""
        return self.timeline.calendar.until if self.timeline else UNDATED

    def get_trials(self, name: str) -> MetricTrials:
        """Return the trials of metric `name` up to `last_day`, sorted by row index in `results`, day and time."""
        trials = self.observations.trials[name]
        athlete = self._row_indices[trials.athlete]
        kept = np.flatnonzero((athlete >= 0) & ((trials.day <= self.last_day) | (trials.day == UNDATED)))
        order = kept[np.lexsort((trials.seconds[kept], trials.day[kept], athlete[kept]))]
        return MetricTrials(athlete[order], trials.day[order], trials.seconds[order], trials.value[order])

    @cached_property
    def _row_indices(self) -> Array:
        return self.results.index.get_indexer(self.observations.athlete_ids)

    def has_column(self, column: str) -> bool:
        return self.observations.attributes.has_column(column)

    def is_numeric_column(self, column: str, key: str) -> bool:
        """Return whether most non-empty cells of `column` are numbers. `key` is the spec key, for errors."""
        return self.observations.attributes.is_numeric_column(column, key)

    def get_labels(self, column: str, key: str) -> pd.Series:
        """Return each athlete's roster or latest label in `column`, or "". `key` is the spec key, for errors."""
        return self.observations.attributes.get_labels(column, key, self.results.index, self.last_day)

    def get_numbers(self, column: str, key: str) -> pd.Series:
        """Return each athlete's roster or latest number in `column`, or NaN."""
        return self.observations.attributes.get_numbers(column, key, self.results.index, self.last_day)

    def get_days(self, column: str, key: str) -> pd.Series:
        """Return each athlete's roster or latest date in `column` as a day number, or NaN."""
        return self.observations.attributes.get_days(column, key, self.results.index, self.last_day)

    def get_comments(self, column: str, key: str) -> pd.Series:
        """Return each athlete's text in `column` from their latest test or later, or from an undated table, or ""."""
        test_days = self.timeline.latest_on.max(axis=1) if self.timeline else pd.Series(np.nan, self.results.index)
        return self.observations.attributes.get_comments(column, key, test_days, self.last_day)
