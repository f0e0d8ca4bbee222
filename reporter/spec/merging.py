"""Merging of a metric's own keys with those of the patterns that match its name."""

from collections.abc import Iterable
from typing import Any

from pydantic import ValidationError

from reporter.errors import InputError, make_input_error
from reporter.spec.error_messages import make_issue
from reporter.spec.schema import MetricSpec

# A derived metric's unit differs from that of the columns a pattern was written for, so it inherits only these keys.
_UNIT_FREE_KEYS = {"better", "quality", "weight", "current", "show"}


def merge_metric_specs(name: str, pattern_specs: Iterable[MetricSpec], metric_spec: MetricSpec) -> MetricSpec:
    """Return the validated keys of the metric `name`: `pattern_specs` in order, overridden by `metric_spec`."""
    keys: dict[str, Any] = {}
    for pattern_spec in pattern_specs:
        keys |= pattern_spec.model_dump(exclude_unset=True, include=_UNIT_FREE_KEYS if metric_spec.is_derived else None)
    try:
        merged = MetricSpec.model_validate(keys | metric_spec.model_dump(exclude_unset=True))
    except ValidationError as error:
        issues = (make_issue({**details, "loc": ("metrics", name)}, "spec") for details in error.errors())
        raise InputError(*issues) from None
    if merged.better is None and (merged.target is not None or isinstance(merged.limit, float)):
        key = "limit" if merged.target is None else "target"
        message = (
            f'[metrics] {name} needs better = "higher" or "lower" to say on which side of its {key} a result is good. '
            "A neutral metric takes limit = [lowest, highest]."
        )
        raise make_input_error("threshold_without_direction", message, metric=name, key=key)
    return merged
