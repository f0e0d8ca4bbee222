"""Every trial with its date, before any date window is applied."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Protocol

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.calendar import UNDATED
from reporter.model.metric import Metric
from reporter.model.notes import DataNote

__all__ = ["UNDATED", "AthleteAttributes", "InputFile", "MetricTrials", "Observations"]

_SUSPECT_DTYPES: dict[str, type] = {"athlete": int, "metric": object, "day": float, "value": float, "reason": object}


@dataclass(frozen=True)
class MetricTrials:
    """One metric's trials as parallel arrays: athlete index, day number or UNDATED, time of day and value."""

    athlete: Array
    day: Array
    seconds: Array
    value: Array

    def select(self, mask: Array) -> MetricTrials:
        if mask.all():
            return self
        return MetricTrials(self.athlete[mask], self.day[mask], self.seconds[mask], self.value[mask])


@dataclass(frozen=True)
class InputFile:
    """One data file. The field names are keys of run.json."""

    name: str
    sha256: str
    rows: int


class AthleteAttributes(Protocol):
    """The columns of the input, parsed on demand into one value for each of `ids` as of `last_day`.

    `key` is the spec key that names `column`, for error messages.
    """

    def list_columns(self) -> list[str]: ...

    def has_column(self, column: str) -> bool: ...

    def is_numeric_column(self, column: str, key: str) -> bool: ...

    def get_labels(self, column: str, key: str, ids: pd.Index, last_day: float) -> pd.Series: ...

    def get_numbers(self, column: str, key: str, ids: pd.Index, last_day: float) -> pd.Series: ...

    def get_days(self, column: str, key: str, ids: pd.Index, last_day: float) -> pd.Series: ...

    def get_comments(self, column: str, key: str, test_days: pd.Series, last_day: float) -> pd.Series: ...

    def get_names(self, ids: pd.Index, last_day: float) -> pd.Series: ...

    def get_addresses(self, column: str, ids: pd.Index) -> pd.Series: ...

    def find_unnamed_categories(
        self, used_columns: Collection[str], include_any_text: bool, ids: pd.Index, last_day: float
    ) -> pd.DataFrame: ...


@dataclass(frozen=True)
class Observations:
    """The validated input. `trials` are in file order, and index `athlete_ids`.

    `suspects` holds the impossible results that were removed from `trials`: athlete index, metric, day, value, reason.
    """

    athlete_ids: pd.Index
    metrics: Mapping[str, Metric]
    trials: Mapping[str, MetricTrials]
    attributes: AthleteAttributes
    yearly: bool
    as_typed: Mapping[float, str]
    period_labels: Mapping[float, str]
    notes: tuple[DataNote, ...]
    inputs: tuple[InputFile, ...]
    id_column: str
    supplementary_ids: tuple[str, ...]
    suspects: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=list(_SUSPECT_DTYPES)).astype(_SUSPECT_DTYPES)
    )

    def exclude_suspects(self, reasons: Mapping[str, Mapping[int, str]]) -> Observations:
        """Move trials to `suspects`. `reasons` maps a metric's name and a trial's index to the reason."""
        trials, records = dict(self.trials), []
        for name, reasons_by_index in reasons.items():
            metric_trials = trials[name]
            records += [
                (metric_trials.athlete[index], name, metric_trials.day[index], metric_trials.value[index], reason)
                for index, reason in sorted(reasons_by_index.items())
            ]
            is_kept = np.ones(len(metric_trials.value), bool)
            is_kept[list(reasons_by_index)] = False
            trials[name] = metric_trials.select(is_kept)
        return replace(
            self, trials=trials, suspects=pd.DataFrame(records, columns=list(_SUSPECT_DTYPES)).astype(_SUSPECT_DTYPES)
        )

    def select_metrics(self, names: Collection[str]) -> Observations:
        """Return the observations of the metrics `names`, in that order."""
        return replace(
            self,
            metrics={name: self.metrics[name] for name in names},
            trials={name: self.trials[name] for name in names},
            suspects=self.suspects[self.suspects.metric.isin(names)],
        )
