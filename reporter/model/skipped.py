"""The placeholder for a result that the data cannot give, and its propagation to dependent results."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Literal

type SkipReason = Literal[
    "too_few_metrics",
    "too_few_athletes",
    "too_many_metrics",
    "more_metrics_than_athletes",
    "unpaired",
    "copied",
    "dependent",
    "too_many_factors",
    "empty_factor",
    "no_pattern",
    "turned_off",
    "too_few_to_resample",
    "too_large_to_resample",
    "too_few_for_types",
    "no_types",
    "saved_model",
]


@dataclass(frozen=True)
class Skipped:
    """A falsy placeholder for a result. templates/skipped.html words its `reason` with `parameters`.

    Result classes are `@final`, so that a type checker knows that a falsy `X | Skipped` is a `Skipped`.
    """

    reason: SkipReason
    parameters: Mapping[str, Any] = field(default_factory=dict)

    def __bool__(self) -> Literal[False]:
        return False


class SkippedError(Exception):
    """A required result was skipped."""

    def __init__(self, skipped: Skipped) -> None:
        super().__init__(skipped)
        self.skipped = skipped


def require[T](result: T | Skipped) -> T:
    """Return `result`, or raise SkippedError if it was skipped."""
    if isinstance(result, Skipped):
        raise SkippedError(result)
    return result


def skippable_property[S, T](compute: Callable[[S], T | Skipped]) -> cached_property[T | Skipped]:
    """Make a cached property that is skipped for the same reason as any result that `compute` passes to `require`."""

    @wraps(compute)
    def compute_or_skip(instance: S) -> T | Skipped:
        try:
            return compute(instance)
        except SkippedError as error:
            return error.skipped

    return cached_property(compute_or_skip)
