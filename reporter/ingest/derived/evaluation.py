"""Computation of the derived metrics' results, and their units and notation."""

from collections.abc import Collection, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import make_input_error
from reporter.ingest.derived.alignment import align_inputs
from reporter.ingest.derived.definitions import DerivedMetric, resolve_definitions
from reporter.ingest.derived.sides import ASYMMETRY_DECIMALS, apply_positive_side
from reporter.ingest.derived.units import infer_unit
from reporter.ingest.metrics.metadata import create_metric
from reporter.ingest.parsing.units import FEET_UNIT, normalise_unit, split_unit
from reporter.model.calendar import DateWindow
from reporter.model.history import combine_trials
from reporter.model.metric import Metric, Notation
from reporter.model.observations import MetricTrials, Observations
from reporter.model.snapshot import create_date_window
from reporter.spec import Spec

_DEFAULT_MAX_AGE_DAYS = 364


def derive_metrics(observations: Observations, spec: Spec, temporary_names: Collection[str]) -> Observations:
    """Apply `positive_side`, then add the derived metrics of `spec`.

    The metrics `temporary_names` will be dropped, so their suspects are reported under the metrics that use them.
    """
    metrics, trials, suspects = dict(observations.metrics), dict(observations.trials), observations.suspects
    for name, metric in observations.metrics.items():
        metrics[name], trials[name] = apply_positive_side(metric, trials[name])
    definitions = resolve_definitions(observations, spec)
    window = create_date_window(observations, spec) if definitions else None
    suspects_by_input = {str(name): rows for name, rows in suspects.groupby("metric") if name in temporary_names}
    for definition in definitions:
        results = _compute_trials(definition, metrics, trials, window, spec)
        for name in suspects_by_input.keys() & definition.inputs.values():
            rows = suspects_by_input[name].drop_duplicates(["athlete", "day"])
            suspect_trials = MetricTrials(
                rows.athlete.to_numpy(), rows.day.to_numpy(), np.zeros(len(rows)), rows.value.to_numpy()
            )
            if definition.formula:
                computed = _compute_trials(definition, metrics, trials | {str(name): suspect_trials}, window, spec)
                values = pd.DataFrame({"athlete": computed.athlete, "day": computed.day, "value": computed.value})
                rows = rows.drop(columns="value").merge(values)
            suspects = pd.concat([suspects, rows.assign(metric=definition.name)], ignore_index=True)
        inputs = {variable: metrics[name] for variable, name in definition.inputs.items()}
        metric = _create_derived_metric(definition, inputs, results.value, spec)
        metrics[metric.name], trials[metric.name] = apply_positive_side(metric, results)
    return replace(observations, metrics=metrics, trials=trials, suspects=suspects)


def _compute_trials(
    definition: DerivedMetric,
    metrics: Mapping[str, Metric],
    trials: Mapping[str, MetricTrials],
    window: DateWindow | None,
    spec: Spec,
) -> MetricTrials:
    """Return the trials of all attempts, or for a formula one trial for each athlete and day."""
    if definition.formula is None:
        fields = [
            (item.athlete, item.day, item.seconds, item.value)
            for item in map(trials.__getitem__, definition.inputs.values())
        ]
        return MetricTrials(*map(np.concatenate, zip(*fields, strict=True)))
    histories = {variable: combine_trials(trials[name], metrics[name]) for variable, name in definition.inputs.items()}
    max_age_days = window.until - window.since if window and isinstance(spec.data.since, str) else _DEFAULT_MAX_AGE_DAYS
    aligned = align_inputs(histories, window, max_age_days)
    values = definition.formula.evaluate(aligned.values)
    return MetricTrials(aligned.athlete, aligned.day, np.zeros(len(values)), values).select(np.isfinite(values))


def _create_derived_metric(
    definition: DerivedMetric, inputs: Mapping[str, Metric], values: Array, spec: Spec
) -> Metric:
    name, metric_spec = definition.name, definition.spec
    input_units = {variable: "in" if metric.unit == FEET_UNIT else metric.unit for variable, metric in inputs.items()}
    if not metric_spec.formula and len({normalise_unit(unit) for unit in input_units.values() if unit}) > 1:
        listing = " and ".join(f'"{inputs[variable].name}" in {unit}' for variable, unit in input_units.items() if unit)
        message = f'[metrics] "{name}" needs all its inputs in one unit, not {listing}.'
        raise make_input_error("input_units_differ", message, metric=name)
    first_input = next(iter(inputs.values()))
    inferred_unit = infer_unit(definition.formula, input_units) if definition.formula else first_input.unit
    unit = (split_unit(name)[1] or inferred_unit) if metric_spec.unit is None else metric_spec.unit
    notation: Notation = "side" if metric_spec.asymmetry else "feet" if unit == FEET_UNIT else "plain"
    metric = create_metric(
        name, metric_spec, spec, values, unit, list(dict.fromkeys(definition.inputs.values())), notation
    )
    if metric_spec.attempts:
        notation = first_input.notation if metric.notation == "plain" and unit == first_input.unit else metric.notation
        return replace(metric, trials=metric_spec.trials or "best", notation=notation)
    return replace(metric, decimals=ASYMMETRY_DECIMALS) if metric_spec.asymmetry else metric
