"""Conversion of signed asymmetries to the one convention that pages use: negative means left."""

from dataclasses import replace

from reporter.model.metric import Metric
from reporter.model.observations import MetricTrials

ASYMMETRY_DECIMALS = 1


def apply_positive_side(metric: Metric, trials: MetricTrials) -> tuple[Metric, MetricTrials]:
    """Give side notation to a `metric` with `positive_side`, and negate `trials` if that side is the left.

    A metric that has side notation already, as from cells such as `1.3 L`, is unchanged.
    """
    if metric.positive_side is None or metric.notation == "side":
        return metric, trials
    decimals = min(metric.decimals, ASYMMETRY_DECIMALS) if metric.unit == "%" else metric.decimals
    values = 0.0 - trials.value if metric.positive_side == "left" else trials.value
    return replace(metric, notation="side", decimals=decimals), replace(trials, value=values)
