"""When a value differs from its baseline: the usual range, and the stricter limit of an alert."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from enum import IntEnum

import numpy as np

from reporter._typing import Array

# A change of side must span this many half-widths of the usual range, with a third of it on each side of zero.
SIDE_CHANGE_WIDTHS = 1.5


class Direction(IntEnum):
    """Which values are better."""

    LOWER = -1
    NEUTRAL = 0
    HIGHER = 1
    ZERO = 2


@dataclass(frozen=True)
class ChangeRules:
    """One element for each series; NaN in `absolute_sds` where the error is unknown, so that no comparison holds.

    The error's SD is the larger of `absolute_sds` and `relative_sds` times the level. `baseline_variances` is the
    mean variance multiple of the earlier observations. `margins` allow for the resolution of the measurements.
    """

    directions: Array
    absolute_sds: Array
    relative_sds: Array
    baseline_variances: Array
    usual_critical_values: Array
    alert_critical_values: Array
    margins: Array

    @classmethod
    def concatenate(cls, parts: Sequence[ChangeRules]) -> ChangeRules:
        return cls(*(np.concatenate([getattr(part, field.name) for part in parts]) for field in fields(cls)))

    def select(self, indices: Array | slice) -> ChangeRules:
        return ChangeRules(*(values[indices] for values in vars(self).values()))

    def compute_sds(self, levels: Array) -> Array:
        return np.asarray(np.maximum(np.maximum(self.absolute_sds, self.relative_sds * np.abs(levels)), 1e-150))

    def compute_usual_widths(self, levels: Array, variances: Array) -> Array:
        """Return the half-width of the usual range around `levels`, for observations with these variance multiples."""
        sds = self.compute_sds(levels) * np.sqrt(variances + self.baseline_variances)
        return np.asarray(self.usual_critical_values * sds + self.margins)

    def compute_alert_widths(self, levels: Array, variances: Array, counts: Array) -> Array:
        """Return the distance at which one observation is an alert, from `levels` that are medians of `counts`."""
        sds = self.compute_sds(levels) * np.sqrt(variances + self.baseline_variances / counts)
        return np.asarray(self.alert_critical_values * sds + self.margins)

    def compute_gains(self, values: Array, levels: Array) -> Array:
        """Return by how much `values` are better than `levels`, or higher for a neutral series."""
        differences = np.where(self.directions == Direction.LOWER, levels - values, values - levels)
        return np.where(self.directions == Direction.ZERO, np.abs(levels) - np.abs(values), differences)

    def find_side_changes(self, values: Array, levels: Array, widths: Array) -> Array:
        """Return where an asymmetry is clearly on the other side of zero; `widths` are those of the usual range."""
        span = SIDE_CHANGE_WIDTHS * widths
        is_clear = (np.minimum(np.abs(values), np.abs(levels)) > span / 3) & (np.abs(values - levels) > span)
        return np.asarray((self.directions == Direction.ZERO) & (values * levels < 0) & is_clear)

    def find_drops(self, values: Array, levels: Array, widths: Array) -> Array:
        """Return where `values` are worse than `levels` by more than `widths`, or have changed side."""
        is_worse = (self.compute_gains(values, levels) < -widths) & (self.directions != Direction.NEUTRAL)
        return np.asarray(is_worse | self.find_side_changes(values, levels, widths))
