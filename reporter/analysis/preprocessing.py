"""The one step from measured results to the input of every model, and its inverse: transform, direction, adjust."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reporter.errors import InputError, InputIssue, format_quoted_list, make_input_error
from reporter.model.squad import Metric, Squad
from reporter.stats.adjustment import Adjustment, fit_adjustment


@dataclass(frozen=True)
class Preprocessing:
    """Prepares the `metrics` of the athletes in `results`. `covariates` are the columns that `adjustment` uses."""

    results: pd.DataFrame
    metrics: Mapping[str, Metric]
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    adjustment: Adjustment = field(default_factory=Adjustment)

    @property
    def adjusted_columns(self) -> tuple[str, ...]:
        return tuple(self.covariates.columns)

    @property
    def log_metrics(self) -> tuple[str, ...]:
        return tuple(name for name, metric in self.metrics.items() if metric.transform == "log")

    @cached_property
    def unadjusted_values(self) -> pd.DataFrame:
        """The current results after their transform and direction."""
        return self._transform_values(self._select_metrics(self.results))

    @cached_property
    def values(self) -> pd.DataFrame:
        """The current results after every step."""
        return self._add_effects(self.unadjusted_values, -1)

    def apply(self, measured: pd.DataFrame) -> pd.DataFrame:
        """Preprocess athlete × metric `measured` results, such as earlier ones. Other metrics are dropped."""
        return self._add_effects(self._transform_values(self._select_metrics(measured)), -1)

    def revert(self, values: pd.DataFrame) -> pd.DataFrame:
        """Return preprocessed `values` in the measured units. An asymmetry comes back as its magnitude."""
        signs = [-1 if self.metrics[name].is_reversed else 1 for name in values.columns]
        measured = self._add_effects(values, 1) * signs
        if names := [name for name in self.log_metrics if name in measured]:
            measured[names] = np.exp(measured[names])
        return measured

    def with_adjustment(self, covariates: pd.DataFrame, athlete_ids: pd.Index) -> Preprocessing:
        """Return this step with the effects of `covariates` removed, as estimated on `athlete_ids`."""
        adjustment = fit_adjustment(self.unadjusted_values.loc[athlete_ids], covariates.loc[athlete_ids])
        return replace(self, covariates=covariates, adjustment=adjustment)

    def _select_metrics(self, measured: pd.DataFrame) -> pd.DataFrame:
        is_selected = measured.columns.isin(self.metrics)
        return measured if is_selected.all() else measured.loc[:, is_selected]

    def _transform_values(self, measured: pd.DataFrame) -> pd.DataFrame:
        metrics = [self.metrics[name] for name in measured.columns]
        if not any(metric.is_reversed or metric.transform for metric in metrics):
            return measured
        values = measured.to_numpy(float, copy=True)
        for metric, column in zip(metrics, values.T, strict=True):
            if metric.transform == "log":
                magnitudes = np.abs(column) if metric.better == "zero" else column
                column[:] = np.log(np.where(magnitudes > 0, magnitudes, np.nan)) * (-1 if metric.is_reversed else 1)
            else:
                column[:] = metric.directed(column)
        return pd.DataFrame(values, measured.index, measured.columns, copy=False)

    def _add_effects(self, values: pd.DataFrame, sign: int) -> pd.DataFrame:
        if not self.adjusted_columns:
            return values
        return values + sign * self.adjustment.compute_effects(self.covariates.reindex(values.index), values.columns)


def create_preprocessing(squad: Squad, metrics: Sequence[Metric]) -> Preprocessing:
    """Return the unadjusted step for `metrics`, or raise InputError if a logarithm of a result is undefined."""
    preprocessing = Preprocessing(squad.results, {metric.name: metric for metric in metrics})
    issues = []
    for name in preprocessing.log_metrics:
        if len(ids := squad.results.index[preprocessing.unadjusted_values[name].isna() & squad.results[name].notna()]):
            message = (
                f'[metrics] "{name}": transform = "log" needs results above 0, which those of '
                f"{format_quoted_list(list(ids))} are not. Remove transform, or list a placeholder under missing."
            )
            issues.append(InputIssue("log_of_nonpositive", message, metric=name, athletes=list(ids)))
    if issues:
        raise InputError(*issues)
    return preprocessing


def find_covariate_metric(squad: Squad, column: str) -> Metric | None:
    """Return the metric that `column` names, or else the first that is read from that column without a divisor."""
    name = column.casefold()
    by_name = (metric for metric in squad.metrics.values() if metric.name.casefold() == name)
    by_column = (metric for metric in squad.metrics.values() if metric.column.casefold() == name and not metric.inputs)
    return next(by_name, None) or next(by_column, None)


def validate_weight_column(squad: Squad, column: str) -> None:
    """Raise InputError if the athletes' weights in `column` are a hidden metric, which would then shape the PCA."""
    if (metric := find_covariate_metric(squad, column)) and not {"report", "profile"} <= set(metric.show):
        message = f'[data] athlete_weight: "{column}" is hidden by its show, so it cannot weight the analysis.'
        raise make_input_error("hidden_weight", message, column=column)


def read_covariates(squad: Squad, columns: Sequence[str], label_columns: Collection[str] | None = None) -> pd.DataFrame:
    """Return each athlete's label or number in `columns`.

    A column holds labels if it is in `label_columns`. Without those, it does if it is a group or category of the
    spec, or is not numeric.
    """
    key = "[analysis] adjust"
    known_labels = {
        name.casefold(): frame[name] for frame in (squad.groups, squad.categories) for name in frame.columns
    }
    covariates = {}
    for column in columns:
        labels, metric = known_labels.get(column.casefold()), find_covariate_metric(squad, column)
        if label_columns is None:
            has_labels = labels is not None or not (metric or squad.is_numeric_column(column, key))
        else:
            has_labels = column in label_columns
        if has_labels:
            covariates[column] = (squad.get_labels(column, key) if labels is None else labels).astype(object)
        else:
            covariates[column] = squad.results[metric.name] if metric else squad.get_numbers(column, key)
            if covariates[column].isna().all():
                message = f'{key}: no athlete with a current result has a number in "{column}".'
                raise make_input_error("empty_covariate", message, column=column)
    return pd.DataFrame(covariates, squad.results.index)
