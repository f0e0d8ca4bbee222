"""What results are held against: targets, limits and norms."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.metric import Metric

if TYPE_CHECKING:
    from reporter.model.squad import Squad

GROUP_SEPARATOR = " / "


@dataclass(frozen=True)
class Norm:
    """The distribution of `metric` for the squad's rows `athlete_indices`.

    It is a table of ascending `percentiles` and their measured `values` or, if those are empty, `mean` and `sd`.
    """

    metric: str
    label: str
    athlete_indices: Array
    mean: float
    sd: float
    percentiles: Array
    values: Array


def get_limits(metric: Metric) -> tuple[float, float]:
    """Return the lowest and the highest acceptable result of `metric`, NaN for an open end."""
    limit = metric.limit
    if limit is None or isinstance(limit, tuple):
        return limit or (np.nan, np.nan)
    return {"higher": (limit, np.nan), "lower": (np.nan, limit)}.get(metric.better or "", (-limit, limit))


def fold_label(label: str) -> str:
    """Return `label` without the case and spacing that do not tell groups apart."""
    return " ".join(label.casefold().split())


def list_group_keys(labels: list[Array]) -> list[Array]:
    """Return each name that a target may give an athlete's group, from the widest to the narrowest.

    These are the `labels` in each group column, then those of the first columns joined, as in "Women / Rowing".
    """
    return [*labels, *list(accumulate(labels, lambda joined, column: joined + GROUP_SEPARATOR + column))[1:]]


def resolve_targets(squad: Squad, metric: Metric) -> Array:
    """Return each athlete's target in `metric`, or NaN. Of several that name an athlete, the narrowest holds."""
    if not isinstance(metric.target, Mapping):
        return np.full(len(squad.results), metric.target, float)
    by_label = {fold_label(label): target for label, target in metric.target.items()}
    targets = np.full(len(squad.results), np.nan)
    for keys in list_group_keys([labels.to_numpy(object) for _, labels in squad.groups.items()]):
        codes, distinct_keys = pd.factorize(keys)
        found = np.array([by_label.get(fold_label(key), np.nan) for key in distinct_keys])[codes]
        targets = np.where(np.isnan(found), targets, found)
    return targets
