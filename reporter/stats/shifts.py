"""Abrupt jumps of a whole sample that are too large for training, as after a change of protocol or equipment."""

from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.stats.measurement_error import MIN_REPEATED_SUBJECTS, TypicalError
from reporter.stats.panel import Panel, compute_group_medians

MIN_SHIFT_ERRORS = 4.0
MIN_SHIFT_AGREEMENT = 0.85
# Training may move a squad by this many between-subject SDs at once, and by this many more each week.
TRAINING_SDS, TRAINING_SDS_PER_WEEK = 0.4, 0.06
# A jump is abrupt if it is this many times the median move on the other occasions.
_ABRUPTNESS = 3.0


@dataclass(frozen=True)
class Shift:
    """From `day` on, a value `x` of the earlier protocol reads `scale * x + offset`."""

    day: float
    moved_count: int
    tested_count: int
    is_increase: bool
    scale: float
    offset: float


def find_shifts(panel: Panel, occasions: Array, error: TypicalError, days_per_unit: float = 1.0) -> list[Shift]:
    """Return the shifts in `panel` in order of time. One unit of its days lasts `days_per_unit` days."""
    repeats = panel.repeats[occasions[panel.repeats] != occasions[panel.repeats - 1]]
    if not len(repeats):
        return []
    before, after, occasions = panel.values[repeats - 1], panel.values[repeats], occasions[repeats]
    moves = np.abs(compute_group_medians(occasions, (after - before) / error.compute_sd(before).clip(1e-150)))
    counts = np.bincount(occasions)
    is_attended = counts >= max(MIN_REPEATED_SUBJECTS, 0.4 * counts.max())
    shifts = []
    for occasion in np.flatnonzero(is_attended & (moves > MIN_SHIFT_ERRORS)):
        rows = np.flatnonzero(occasions == occasion)
        steps, days = after[rows] - before[rows], panel.days[repeats[rows]]
        offset, moved_count = float(np.median(steps)), int((steps * np.median(steps) > 0).sum())
        weeks = np.median(days - panel.days[repeats[rows] - 1]) * days_per_unit / 7
        other_moves = moves[is_attended & (np.arange(len(moves)) != occasion)]
        # With two occasions nothing shows that the jump was abrupt, so it must be twice as large.
        limit = (TRAINING_SDS + TRAINING_SDS_PER_WEEK * weeks) * before[rows].std() * (1 if len(other_moves) else 2)
        is_abrupt = not len(other_moves) or moves[occasion] > _ABRUPTNESS * np.quantile(
            other_moves, 0.5, method="lower"
        )
        if is_abrupt and abs(offset) > limit and moved_count >= MIN_SHIFT_AGREEMENT * len(rows):
            mapping = _fit_mapping(before[rows], after[rows], offset)
            shifts.append(Shift(float(days.min()), moved_count, len(rows), offset > 0, *mapping))
    return shifts


def _fit_mapping(before: Array, after: Array, offset: float) -> tuple[float, float]:
    """Return the scale and the offset that turn `before` into `after`, of which only the better fit is used."""
    if min(before.min(), after.min()) > 0:
        scale = float(np.median(after / before))
        if np.abs(after - scale * before).sum() < np.abs(after - before - offset).sum():
            return scale, 0.0
    return 1.0, offset


def align_values(values: Array, days: Array, target_days: Array, shifts: list[Shift]) -> Array:
    """Return `values`, measured on `days`, as they would read on the later `target_days`."""
    for shift in shifts:
        values = np.where((days < shift.day) & (shift.day <= target_days), shift.scale * values + shift.offset, values)
    return values
