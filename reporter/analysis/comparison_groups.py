"""Comparison groups: the reference sample that each athlete is ranked against."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.natural_order import get_natural_sort_key
from reporter.model.squad import Squad
from reporter.spec.schema import ProfileSpec


@dataclass(frozen=True, eq=False)
class ComparisonGroup:
    """`members` are the reference sample and `athletes` are ranked against it; both are row indices of the squad.

    `labels` are the group columns' values, none for the whole squad. An empty label is one that was not recorded.
    """

    labels: tuple[str, ...]
    members: Array
    athletes: Array
    is_ranked: bool

    @property
    def is_member(self) -> Array:
        """For each of `athletes`, whether it is one of `members`."""
        return np.isin(self.athletes, self.members)


@dataclass(frozen=True)
class ComparisonGroups:
    """`group_indices` gives each athlete's index in `groups`; `is_widened` marks a group that is not their own."""

    groups: list[ComparisonGroup]
    group_indices: Array
    is_widened: Array
    is_ranked: Array


def make_comparison_groups(squad: Squad, spec: ProfileSpec, distinct_columns: Collection[str]) -> ComparisonGroups:
    """Widen each group that is too small or not recorded by dropping its last column, until it is large enough.

    One of `distinct_columns` is never dropped, nor the first of several. A group that stays too small is not ranked.
    """
    labels = squad.groups if spec.compare == "group" else squad.groups.iloc[:, :0]
    is_active = ~squad.supplementary.to_numpy()
    group_indices, is_widened = np.full(len(labels), -1), np.zeros(len(labels), bool)
    groups: list[ComparisonGroup] = []
    kept_depths = (depth for depth, column in enumerate(labels.columns, 1) if column in distinct_columns)
    min_depth = max(kept_depths, default=int(labels.shape[1] > 1))
    for depth in range(labels.shape[1], min_depth - 1, -1):
        for key, rows in split_rows(labels.iloc[:, :depth]).items():
            members, unassigned = rows[is_active[rows]], rows[group_indices[rows] < 0]
            is_sufficient = len(members) >= spec.min_group and all(key)
            if len(unassigned) and (is_sufficient or depth == min_depth):
                is_ranked = is_sufficient or len(members) == is_active.sum()
                group_indices[unassigned], is_widened[unassigned] = len(groups), is_ranked and depth < labels.shape[1]
                groups.append(ComparisonGroup(key, members, unassigned, bool(is_ranked)))
    return ComparisonGroups(
        groups, group_indices, is_widened, np.array([group.is_ranked for group in groups])[group_indices]
    )


def get_label_sort_key(labels: Iterable[str]) -> list[tuple[list[str | int], str]]:
    return [get_natural_sort_key(label) for label in labels]


def split_rows(labels: pd.DataFrame) -> dict[tuple[str, ...], Array]:
    """Return the row indices of each distinct row of `labels`, in sorted order."""
    if labels.columns.empty:
        return {(): np.arange(len(labels))}
    indices = labels.groupby(list(labels.columns)).indices
    keys = (tuple(map(str, key)) if isinstance(key, tuple) else (str(key),) for key in indices)
    return dict(
        sorted(zip(keys, map(np.asarray, indices.values()), strict=True), key=lambda item: get_label_sort_key(item[0]))
    )
