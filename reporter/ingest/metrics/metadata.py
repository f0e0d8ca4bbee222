"""A Metric from its spec and its values: label, notation and display precision."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reporter._typing import Array
from reporter.ingest.metrics.measurements import MetricMeasurements
from reporter.ingest.metrics.selection import SelectedMetric
from reporter.ingest.parsing.normalisation import format_label, normalise_name
from reporter.ingest.parsing.units import split_unit
from reporter.model.metric import Metric, Notation
from reporter.spec import MetricSpec, Spec

_SAMPLE_SIZE = 2000


def create_metric(
    name: str,
    metric_spec: MetricSpec,
    spec: Spec,
    values: Array,
    unit: str = "",
    inputs: Sequence[str] = (),
    notation: Notation = "plain",
) -> Metric:
    """Return the Metric `name`. Its `values` set the display precision, and whether seconds show as a clock time."""
    values = values[:_SAMPLE_SIZE]
    is_clock_time = unit == "s" and len(values) > 0 and 60 <= np.median(values) < 1e6
    return Metric(
        name=name,
        label=metric_spec.label or format_label(split_unit(name)[0]),
        unit=unit,
        better=metric_spec.better,
        quality=metric_spec.quality,
        weight=metric_spec.weight,
        typical_error=metric_spec.typical_error,
        show=tuple(metric_spec.show),
        supplementary=normalise_name(name) in map(normalise_name, spec.supplementary.metrics),
        notation="clock" if is_clock_time else notation,
        decimals=_choose_decimals(values),
        trials=metric_spec.trials or "mean",
        current=metric_spec.current or spec.data.current,
        transform=metric_spec.transform,
        target=metric_spec.target,
        limit=metric_spec.limit,
        valid=metric_spec.valid,
        missing=tuple(metric_spec.missing),
        inputs=tuple(inputs),
        positive_side=metric_spec.positive_side,
    )


def create_metrics(
    selected: Sequence[SelectedMetric], measurements: Mapping[str, MetricMeasurements], spec: Spec
) -> dict[str, Metric]:
    """Return a Metric for each of `selected`, with distinct labels."""
    labels = {metric.name: _make_label(metric) for metric in selected}
    label_counts = Counter(labels[metric.name] for metric in selected if not metric.is_temporary)
    names_by_column: dict[str, list[str]] = {}
    for metric in selected:
        if not metric.spec.per and not metric.is_temporary:
            names_by_column.setdefault(normalise_name(metric.column.name), []).append(metric.name)
    metrics = {}
    for metric in selected:
        name, label, measured = metric.name, labels[metric.name], measurements[metric.name]
        if label_counts[label] > 1:
            label = name if metric.spec.label is None else f"{label}: {name}"
        inputs = []
        if divisor := metric.spec.per:
            split_divisor = f"{divisor} ({metric.column.split})"
            columns = [
                metric.column.name,
                split_divisor if normalise_name(split_divisor) in names_by_column else divisor,
            ]
            inputs = [name for column in columns for name in names_by_column.get(normalise_name(column), [column])]
        values = np.concatenate([part.values[:_SAMPLE_SIZE] for part in measured.parts])
        metrics[name] = replace(
            create_metric(name, metric.spec, spec, values, measured.unit, inputs, measured.notation),
            label=label,
            supplementary=metric.is_supplementary,
            trials=metric.trials_rule or "mean",
            column=metric.column.name,
        )
    return metrics


def _make_label(metric: SelectedMetric) -> str:
    suffix = f" ({metric.split})" if metric.split else ""
    return (metric.spec.label or format_label(split_unit(metric.name.removesuffix(suffix))[0])) + suffix


def _choose_decimals(values: Array) -> int:
    """Return the decimal places that distinguish `values`, or those typed if they are fewer, or at most two."""
    if not values.any():
        return 0
    magnitudes, sorted_values, count = np.sort(np.abs(values)), np.sort(values), len(values)
    magnitude = float(magnitudes[count // 2] or magnitudes[-1])
    quartile_range = float(sorted_values[3 * count // 4] - sorted_values[count // 4]) or magnitude
    needed = max(0, 2 - math.floor(math.log10(magnitude)), 1 - math.floor(math.log10(min(quartile_range, magnitude))))
    # A few values typed with more digits keep them, but a stray computed value does not set the format.
    for proportion in (1, 0.9):
        for decimals in range(min(max(needed, 2) + 1, 300)):
            exact_count = np.count_nonzero(np.abs(values.round(decimals) - values) <= 1e-9 * np.abs(values))
            if exact_count >= proportion * count and (decimals <= needed or magnitude * 10.0**decimals < 1e5):
                return decimals
    return needed
