"""The spec: the user's configuration, validated before any data is read."""

from reporter.spec.loader import SpecSource, load_spec
from reporter.spec.merging import merge_metric_specs
from reporter.spec.schema import MetricSpec, ReadOptions, Spec

__all__ = ["MetricSpec", "ReadOptions", "Spec", "SpecSource", "load_spec", "merge_metric_specs"]
