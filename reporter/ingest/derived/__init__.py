"""Metrics that are computed from other metrics: `formula`, `asymmetry` and `attempts`."""

from reporter.ingest.derived.definitions import list_inputs
from reporter.ingest.derived.evaluation import derive_metrics

__all__ = ["derive_metrics", "list_inputs"]
