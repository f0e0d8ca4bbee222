"""The athletes and metrics that one audience may see."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from reporter.model.squad import Metric
from reporter.spec.schema import Audience


@dataclass(frozen=True)
class Scope:
    """What `audience` may see: `metrics`, in the spec's order, for `athlete_ids` (None for every athlete).

    `shared_names` are the metrics that every audience may see. Any other metric appears only as its own row.
    """

    audience: Audience
    metrics: tuple[Metric, ...]
    shared_names: frozenset[str]
    athlete_ids: frozenset[str] | None = None

    @cached_property
    def metric_names(self) -> list[str]:
        return [metric.name for metric in self.metrics]

    @cached_property
    def shared_metrics(self) -> tuple[Metric, ...]:
        return tuple(metric for metric in self.metrics if metric.name in self.shared_names)

    @cached_property
    def _visible_names(self) -> frozenset[str]:
        return frozenset(self.metric_names)

    def includes_metric(self, name: str) -> bool:
        return name in self._visible_names

    def is_shared(self, name: str) -> bool:
        return name in self.shared_names

    def includes_athlete(self, athlete_id: str) -> bool:
        return self.athlete_ids is None or athlete_id in self.athlete_ids

    def restrict(self, athlete_ids: Iterable[str]) -> Scope:
        """Return this scope for those of `athlete_ids` that it includes."""
        return replace(self, athlete_ids=frozenset(filter(self.includes_athlete, athlete_ids)))
