"""Repeated measurements of many subjects, and their grouping into test occasions."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter._typing import Array
from reporter.model.runs import find_run_starts

OCCASION_DAYS = 7
_MAX_ITERATIONS = 1000


@dataclass(frozen=True)
class Panel:
    """Parallel arrays, sorted by subject and then by day. A subject's observations form one series."""

    subjects: Array
    days: Array
    values: Array

    def select(self, mask: Array) -> Panel:
        return Panel(self.subjects[mask], self.days[mask], self.values[mask])

    @cached_property
    def starts(self) -> Array:
        """The index of the first observation of each series."""
        return find_run_starts(self.subjects)

    @cached_property
    def lengths(self) -> Array:
        return np.diff(self.starts, append=len(self.subjects))

    @cached_property
    def lasts(self) -> Array:
        """The index of the last observation of each series."""
        return np.asarray(self.starts + self.lengths - 1)

    @cached_property
    def series(self) -> Array:
        """The series index of each observation."""
        return np.repeat(np.arange(len(self.starts)), self.lengths)

    @cached_property
    def repeats(self) -> Array:
        """The indices of the observations that have a predecessor in their series."""
        return np.flatnonzero(np.diff(self.subjects) == 0) + 1

    def find_last(self, mask: Array) -> Array:
        """Return for each series the index of its last observation in `mask`, or the index before its first."""
        return np.maximum(np.maximum.reduceat(np.where(mask, np.arange(len(mask)), -1), self.starts), self.starts - 1)


def compute_group_means(groups: Array, values: Array) -> Array:
    """Return the mean of `values` for each integer in `groups`, and 0 for an integer that does not occur."""
    return np.asarray(np.bincount(groups, values) / np.maximum(np.bincount(groups), 1))


def compute_group_medians(groups: Array, values: Array) -> Array:
    """Return the median of `values` for each integer in `groups`, and NaN for an integer that does not occur."""
    counts, ordered = np.bincount(groups), values[np.lexsort((values, groups))]
    starts = np.cumsum(counts) - counts
    medians = (ordered[starts + (counts - 1) // 2] + ordered[starts + counts // 2]) / 2
    return np.asarray(np.where(counts > 0, medians, np.nan))


def assign_occasions(panel: Panel, max_days: int = OCCASION_DAYS) -> Array:
    """Return the index of each observation's occasion, in order of time.

    An occasion spans less than `max_days`, and ends sooner on a day when most subjects are measured again.
    """
    days, day_indices = np.unique(panel.days, return_inverse=True)
    previous_days = np.full(len(panel.days), -np.inf)
    previous_days[panel.repeats] = panel.days[panel.repeats - 1]
    occasions, occasion, first_day = np.empty(len(days), int), -1, -np.inf
    for index, previous_day in enumerate(compute_group_medians(day_indices, previous_days).tolist()):
        if days[index] >= first_day + max_days or previous_day >= first_day:
            occasion, first_day = occasion + 1, days[index]
        occasions[index] = occasion
    return np.asarray(occasions[day_indices])


def keep_last_in_occasion(panel: Panel, occasions: Array) -> tuple[Panel, Array]:
    """Return `panel` and `occasions` with one observation, the last, for each subject and occasion."""
    lasts = np.append(find_run_starts(panel.subjects, occasions)[1:], len(occasions)) - 1
    return panel.select(lasts), occasions[lasts]


def fit_two_way(rows: Array, columns: Array, values: Array) -> tuple[Array, Array]:
    """Return the least-squares effects in `values` ≈ row effect + column effect, for a table with empty cells."""
    column_effects, tolerance = np.zeros(columns.max() + 1), 1e-10 * values.std()
    for _ in range(_MAX_ITERATIONS):
        row_effects = compute_group_means(rows, values - column_effects[columns])
        previous_effects, column_effects = column_effects, compute_group_means(columns, values - row_effects[rows])
        if np.abs(column_effects - previous_effects).max() <= tolerance:
            break
    return row_effects, column_effects
