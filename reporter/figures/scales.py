"""Linear mappings from data values to pixels, and their ticks."""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from reporter._typing import Array

type Numbers = Sequence[float] | Array
type NumberFormatter = Callable[[float, int], str]
type ValueFormatter = Callable[[float], str]


class Tick(NamedTuple):
    """A data value on an axis, and its text."""

    value: float
    text: str


class LinearScale(NamedTuple):
    """Maps the data value `low` to the pixel `start`, and `high` to `end`."""

    low: float
    high: float
    start: float
    end: float

    def to_pixels(self, values: Any) -> Any:
        """Map a data value, or an array of them, to pixels."""
        low, high, start, end = self
        return start + (values - low) * ((end - start) / (high - low))

    def to_values(self, pixels: Any) -> Any:
        """Map a pixel coordinate, or an array of them, to data values."""
        low, high, start, end = self
        return low + (pixels - start) * ((high - low) / (end - start))

    def reverse(self, is_reversed: bool = True) -> LinearScale:
        """Swap the pixels of `low` and `high` if `is_reversed`."""
        return LinearScale(self.low, self.high, self.end, self.start) if is_reversed else self

    def extend(self, start: float, end: float) -> LinearScale:
        """Return the same mapping over the wider pixel range from `start` to `end`, in either order."""
        (low, start), (high, end) = sorted(((self.to_values(start), start), (self.to_values(end), end)))
        return LinearScale(low, high, start, end)

    def compute_ticks(
        self, format_number: NumberFormatter, format_value: ValueFormatter | None = None, max_intervals: int = 6
    ) -> list[Tick]:
        """Return ticks at multiples of 1, 2 or 5 times a power of ten, formatted by `format_value` if given."""
        min_step = (self.high - self.low) / max_intervals
        exponent = math.floor(math.log10(min_step))
        step = next(factor * 10.0**exponent for factor in (1, 2, 5, 10) if factor * 10.0**exponent >= min_step)
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        indices = range(math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9) + 1)
        values = [round(index * step, decimals) for index in indices]
        return [
            Tick(value, format_value(value) if format_value else format_number(value, decimals)) for value in values
        ]


def fit_scale(
    values: Numbers, start: float, end: float, margin: float = 0.05, minimum_range: float = 0.0
) -> LinearScale:
    """Return a scale over the finite `values`, at least `minimum_range` long, plus the fraction `margin` each end."""
    if isinstance(values, np.ndarray):
        finite = values[np.isfinite(values)]
        low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    else:
        numbers = list(filter(math.isfinite, values)) or [0.0]
        low, high = float(min(numbers)), float(max(numbers))
    centre, length = (low + high) / 2, max(high - low, minimum_range)
    if length <= 1e-12 * abs(centre):
        length = abs(centre) / 5 or 2.0
    return LinearScale(centre - length * (0.5 + margin), centre + length * (0.5 + margin), start, end)


def equalise_scales(x_scale: LinearScale, y_scale: LinearScale) -> tuple[LinearScale, LinearScale]:
    """Widen one scale until a unit has the same length on both, so that distances and angles are true."""
    units_per_pixel = max((scale.high - scale.low) / abs(scale.end - scale.start) for scale in (x_scale, y_scale))

    def widen_scale(scale: LinearScale) -> LinearScale:
        return fit_scale(scale[:2], scale.start, scale.end, 0, units_per_pixel * abs(scale.end - scale.start))

    return widen_scale(x_scale), widen_scale(y_scale)


def to_floats(values: Numbers) -> Sequence[float]:
    """Return `values` as Python floats, which are faster than NumPy's in short loops."""
    return values.tolist() if isinstance(values, np.ndarray) else values
