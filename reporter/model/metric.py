"""The definition of one metric."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from reporter.spec.schema import Audience, Better, Current, Side, Transform, Trials

Notation = Literal["plain", "clock", "side", "feet"]


@dataclass(frozen=True)
class Metric:
    name: str
    label: str
    unit: str
    better: Better | None
    quality: str | None
    weight: float
    typical_error: float | str | None
    show: tuple[Audience, ...]
    supplementary: bool
    notation: Notation
    decimals: int
    trials: Trials
    current: Current
    transform: Transform | None = None
    target: float | dict[str, float] | None = field(default=None, hash=False)
    limit: float | tuple[float, float] | None = None
    valid: tuple[float, float] | None = None
    missing: tuple[float | str, ...] = ()
    # For `formula`, `asymmetry` and `per`: the names of the input metrics, or of input columns that are not metrics.
    inputs: tuple[str, ...] = ()
    # The column that is read, or "" for a derived metric.
    column: str = ""
    # The side that a positive value favours in the input. In `trials` and results, positive always means right.
    positive_side: Side | None = None

    def directed(self, values: Any) -> Any:
        """Return `values` adjusted so that higher is better; unchanged for a neutral metric."""
        if self.better == "zero":
            return -np.abs(values)
        return -values if self.better == "lower" else values

    @property
    def is_reversed(self) -> bool:
        return self.better in ("lower", "zero")

    @property
    def judged(self) -> bool:
        """Whether a result has a direction and counts in the overall ranking."""
        return self.better is not None and not self.supplementary
