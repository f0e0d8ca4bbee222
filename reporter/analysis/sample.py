"""The selection of the athletes and metrics that the models are fitted to."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.preprocessing import Preprocessing
from reporter.errors import format_quoted_list, make_input_error
from reporter.model.squad import Squad
from reporter.stats.adjustment import MIN_ADJUSTED_GROUP_SIZE
from reporter.stats.polychoric import MAX_CATEGORIES
from reporter.stats.sample import MIN_RESULTS, Sample


@dataclass(frozen=True)
class AnalysisSample(Sample):
    """Every row of `values` counts in pairwise statistics, and those in `fitted_mask` also in the PCA.

    `excluded_metrics` maps a name to "empty", "sparse", "constant" or "explained" (by the adjustment).
    `excluded_athletes` are not in the PCA.
    """

    fitted_mask: Array
    excluded_metrics: dict[str, str]
    excluded_athletes: pd.Index

    @cached_property
    def fitted_values(self) -> pd.DataFrame:
        return self.values if self.fitted_mask.all() else self.values[self.fitted_mask]


def select_sample(squad: Squad, preprocessed: pd.DataFrame, *, drop_incomplete: bool) -> AnalysisSample:
    """Select the rows and columns of `preprocessed` that are not supplementary and have enough results."""
    values, ids, names = preprocessed.to_numpy(), preprocessed.index, preprocessed.columns
    observed_mask = ~np.isnan(values)
    is_member, has_weight = ~squad.supplementary.to_numpy(), squad.weights.to_numpy() > 0
    is_active = np.array([not squad.metrics[name].supplementary for name in names], bool)
    excluded_metrics: dict[str, str] = {}
    is_counted = is_fitted = is_member
    previous_mask = None
    # Excluding athletes can make a metric constant, and excluding that metric can bring athletes back.
    while previous_mask is None or not np.array_equal(previous_mask, is_fitted):
        previous_mask = is_fitted
        reasons = _get_exclusion_reasons(_select_rows(values, is_fitted), _select_rows(observed_mask, is_fitted))
        excluded_metrics |= {
            name: reason for name, reason in zip(names[is_active], reasons[is_active], strict=True) if reason
        }
        is_active &= reasons == ""
        result_counts = observed_mask[:, is_active].sum(axis=1)
        is_counted = is_member & (result_counts == is_active.sum() if drop_incomplete else result_counts > 0)
        is_fitted = is_counted & (2 * result_counts >= is_active.sum()) & has_weight
        if is_fitted.sum() < MIN_RESULTS:
            break
    selected = _select_rows(values if is_active.all() else values[:, is_active], is_counted)
    return AnalysisSample(
        values=pd.DataFrame(selected, ids[is_counted], names[is_active], copy=False),
        fitted_mask=is_fitted[is_counted],
        excluded_metrics=excluded_metrics,
        excluded_athletes=ids[is_member & ~is_fitted] if is_active.any() else ids[:0],
    )


def validate_ordinal(values: pd.DataFrame) -> None:
    """Raise InputError if a column of `values` has too many distinct values for a polychoric correlation."""
    if names := list(values.columns[values.nunique() > MAX_CATEGORIES]):
        message = (
            f'[analysis] correlation = "polychoric" is for items with at most {MAX_CATEGORIES} different answers, but '
            f'there are more in {format_quoted_list(names)}. Use "spearman", or add them to [supplementary] metrics.'
        )
        raise make_input_error("not_ordinal", message, metrics=names)


def adjust_sample(sample: AnalysisSample, preprocessing: Preprocessing) -> AnalysisSample:
    """Return the unadjusted `sample` with the adjusted values of `preprocessing`, less any metric left constant."""
    if not preprocessing.adjusted_columns:
        return sample
    values = preprocessing.values.loc[sample.values.index, sample.values.columns]
    explained_names = values.columns[values[sample.fitted_mask].std() <= 1e-7 * sample.fitted_values.std()]
    strata = None
    if label_columns := list(preprocessing.adjustment.level_effects):
        cells = preprocessing.covariates.loc[values.index].groupby(label_columns).ngroup()
        strata = cells.where(cells.map(cells.value_counts()) >= MIN_ADJUSTED_GROUP_SIZE, -1)
    return replace(
        sample,
        values=values.drop(columns=explained_names),
        excluded_metrics=sample.excluded_metrics | dict.fromkeys(explained_names, "explained"),
        removed_df=preprocessing.adjustment.removed_df,
        unadjusted=sample.values.drop(columns=explained_names),
        strata=strata,
    )


def _select_rows(values: Array, row_mask: Array) -> Array:
    """Index `values` by `row_mask`, without a copy if that selects every row."""
    return values if row_mask.all() else values[row_mask]


def _get_exclusion_reasons(values: Array, observed_mask: Array) -> Array:
    """Return the reason that each column of `values` cannot be modelled, or "" if it can."""
    maxima, minima = np.fmax.reduce(values, initial=np.nan), np.fmin.reduce(values, initial=np.nan)
    is_constant = maxima - minima <= 1e-13 * np.fmax(np.abs(maxima), np.abs(minima))
    counts = observed_mask.sum(axis=0)
    conditions = [counts == 0, counts < MIN_RESULTS, is_constant]
    return np.select(conditions, ["empty", "sparse", "constant"], "").astype(object)
