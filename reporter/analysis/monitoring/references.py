"""Current results against targets, limits and norms."""

from collections.abc import Mapping

import numpy as np
from scipy import special

from reporter._typing import Array
from reporter.analysis.monitoring.records import NormPercentiles, Targets
from reporter.model.references import Norm, get_limits, resolve_targets
from reporter.model.squad import Squad
from reporter.stats.measurement_error import TypicalError

# A mean of trials may miss an equal target or limit by this proportion, through floating-point error.
_TOLERANCE = 1e-12


def compare_with_targets(squad: Squad, typical_errors: Mapping[str, TypicalError]) -> Targets:
    """Compare the current results with the metrics' targets and limits. `typical_errors` is keyed by metric name."""
    results, metrics = squad.results.to_numpy(), list(squad.metrics.values())
    has_target = np.array([metric.target is not None for metric in metrics])
    # Without targets, the arrays take no memory.
    shape = 2, *results.shape
    values, gaps = np.full(shape, np.nan) if has_target.any() else np.broadcast_to(np.nan, shape)
    is_within_error = np.zeros(results.shape, bool)
    for column in np.flatnonzero(has_target):
        metric = metrics[column]
        values[:, column] = targets = resolve_targets(squad, metric)
        differences = metric.directed(results[:, column]) - metric.directed(targets)
        gaps[:, column] = np.where(np.abs(differences) <= _TOLERANCE * np.abs(targets), 0, differences)
        if error := typical_errors.get(metric.name):
            sds = error.compute_sd(results[:, column])
            is_within_error[:, column] = np.abs(differences) <= sds + _TOLERANCE * np.abs(targets)
    lower, upper = np.array([get_limits(metric) for metric in metrics]).T
    return Targets(
        has_target=has_target,
        values=values,
        gaps=gaps,
        is_met=gaps >= 0,
        is_missed=gaps < 0,
        is_within_error=is_within_error,
        has_limit=np.isfinite(lower) | np.isfinite(upper),
        lower_limits=lower,
        upper_limits=upper,
        is_beyond_limit=(results < lower - _TOLERANCE * np.abs(lower)) | (results > upper + _TOLERANCE * np.abs(upper)),
    )


def compare_with_norms(squad: Squad) -> NormPercentiles:
    """Return the percentile of each current result in the norm that selects its athlete."""
    results = squad.results.to_numpy()
    percentiles, beyond_table = np.full(results.shape, np.nan), np.zeros(results.shape, np.int8)
    label_indices, labels = np.full(results.shape, -1), dict[str, int]()
    columns = {name: column for column, name in enumerate(squad.metrics)}
    for norm in squad.norms:
        metric, column = squad.metrics[norm.metric], columns[norm.metric]
        rows = norm.athlete_indices[np.isfinite(results[norm.athlete_indices, column])]
        values = results[rows, column]
        measured, sides = _compute_percentiles(np.abs(values) if metric.better == "zero" else values, norm)
        percentiles[rows, column] = 100 - measured if metric.is_reversed else measured
        beyond_table[rows, column] = -sides if metric.is_reversed else sides
        label_indices[rows, column] = labels.setdefault(norm.label, len(labels))
    return NormPercentiles(percentiles, beyond_table, label_indices, list(labels))


def _compute_percentiles(values: Array, norm: Norm) -> tuple[Array, Array]:
    """Return the percentiles of `values` in `norm`, and 1 or -1 where a value is above or below its table."""
    if not len(norm.percentiles):
        return 100 * special.ndtr((values - norm.mean) / norm.sd), np.zeros(len(values), int)
    # A value that the table repeats gets the middle of its percentiles, as tied ranks do.
    from_above = np.interp(values, norm.values, norm.percentiles)
    from_below = np.interp(-values, -norm.values[::-1], norm.percentiles[::-1])
    margin = _TOLERANCE * np.abs(values)
    sides = (values > norm.values[-1] + margin).astype(int) - (values < norm.values[0] - margin)
    return (from_above + from_below) / 2, sides
