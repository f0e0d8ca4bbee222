"""The privacy rule: which metrics each audience sees, and which may take part in anything shared.

A metric is hidden from an audience by its `show`. Where the other metrics would give a hidden one away, the fewest of
them are withheld from that audience too. Only metrics that both audiences see are shared.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.scope import Scope
from reporter.model.squad import Metric, Squad
from reporter.spec.schema import Audience
from reporter.stats.predictability import (
    Regression,
    Subset,
    find_minimum_hitting_set,
    find_recovering_subsets,
)
from reporter.stats.rng import create_rng
from reporter.stats.sample import standardise_columns

_AUDIENCES: tuple[Audience, ...] = get_args(Audience)
_MAX_REGRESSION_ROWS = 5000
_MAX_LEVELS_PER_COLUMN = 12
_MAX_GROUP_R2 = 0.85
# After this many rounds, earlier choices are final, which bounds the search when very many subsets reveal a metric.
_MAX_EXACT_ROUNDS = 30
# In a wider table, such as a curve, every revealing subset is withheld whole after the first rounds.
_MAX_MINIMISED_METRICS = 100
_MAX_WIDE_ROUNDS = 3


@dataclass(frozen=True)
class WithheldMetric:
    """`metric` is kept from `audience` because, with other visible metrics, it gives the hidden `revealed` away."""

    metric: Metric
    audience: Audience
    revealed: Metric


@dataclass(frozen=True)
class Disclosure:
    squad: Squad

    @cached_property
    def withheld(self) -> list[WithheldMetric]:
        metrics = self.squad.metrics.values()
        visible = {audience: tuple(metric for metric in metrics if audience in metric.show) for audience in _AUDIENCES}
        results = {metrics: _find_withheld_metrics(self.squad, metrics) for metrics in set(visible.values())}
        return [
            WithheldMetric(metric, audience, revealed)
            for audience in _AUDIENCES
            for metric, revealed in results[visible[audience]]
        ]

    def is_visible(self, metric: Metric, audience: Audience) -> bool:
        return audience in metric.show and (metric.name, audience) not in self._withheld_keys

    @cached_property
    def _withheld_keys(self) -> set[tuple[str, Audience]]:
        return {(entry.metric.name, entry.audience) for entry in self.withheld}

    @cached_property
    def scopes(self) -> dict[Audience, Scope]:
        shared_names = frozenset(
            name
            for name, metric in self.squad.metrics.items()
            if all(self.is_visible(metric, audience) for audience in _AUDIENCES)
        )
        return {
            audience: Scope(
                audience,
                tuple(metric for metric in self.squad.tested if self.is_visible(metric, audience)),
                shared_names,
            )
            for audience in _AUDIENCES
        }


def _find_withheld_metrics(squad: Squad, visible: Sequence[Metric]) -> list[tuple[Metric, Metric]]:
    """Return each of `visible` that must be withheld, with a hidden metric that it reveals.

    The search alternates between finding revealing subsets and choosing the fewest metrics that break all found so far.
    """
    visible_names = {metric.name for metric in visible}
    hidden = [metric for name, metric in squad.metrics.items() if name not in visible_names]
    if not visible or not hidden:
        return []
    equations = _Equations(squad, visible)
    regressions = {metric.name: list(_iter_regressions(squad, metric, visible)) for metric in hidden}
    penalties = _rank_by_importance(visible)
    revealed_by_subset: dict[Subset, Metric] = {}
    withheld: set[int] = set()
    for round_index in range(_MAX_EXACT_ROUNDS + len(visible) + 1):
        candidates = [index for index in range(len(visible)) if index not in withheld]
        revealing = {
            subset: metric
            for metric in hidden
            for subset in equations.find_determining_subsets(metric, candidates)
            or _find_first_recovering_subsets(regressions[metric.name], candidates)
        }
        if not revealing:
            break
        revealed_by_subset |= revealing
        if len(visible) > _MAX_MINIMISED_METRICS and round_index >= _MAX_WIDE_ROUNDS:
            withheld = withheld.union(*revealing)
        elif round_index >= _MAX_EXACT_ROUNDS:
            withheld |= find_minimum_hitting_set(revealing, penalties)
        else:
            withheld = find_minimum_hitting_set(revealed_by_subset, penalties)
    return [
        (visible[index], next(metric for subset, metric in revealed_by_subset.items() if index in subset))
        for index in sorted(withheld)
    ]


def _rank_by_importance(metrics: Sequence[Metric]) -> Array:
    """Return the cost, from 0 to 1, of withholding each of `metrics`. It depends on the spec alone, so it is stable."""
    keys = [
        (len(set(metric.show)), not metric.supplementary, metric.better is not None, -index)
        for index, metric in enumerate(metrics)
    ]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__)) / len(keys)


class _Equations:
    """The relations that `per`, `formula` and `asymmetry` state, each taken to determine any one of its terms."""

    def __init__(self, squad: Squad, visible: Sequence[Metric]) -> None:
        terms = [{metric.name, *metric.inputs} for metric in squad.metrics.values() if metric.inputs]
        self._names = pd.Index(sorted({name for names in terms for name in names}), dtype=object)
        self._visible_columns = self._names.get_indexer(pd.Index([metric.name for metric in visible]))
        incidence = np.array([self._names.isin(names) for names in terms]).reshape(len(terms), len(self._names))
        # With generic coefficients, a variable is determined exactly when its unit vector is in the row space.
        self._jacobian = incidence * create_rng(6).uniform(1, 2, incidence.shape)

    def find_determining_subsets(self, hidden: Metric, candidates: Sequence[int]) -> list[Subset]:
        """Return a minimal subset of `candidates`, which index the visible metrics, that determines `hidden`."""
        subset = [index for index in candidates if self._visible_columns[index] >= 0]
        if hidden.name not in self._names or not self._is_determined(hidden, subset):
            return []
        for dropped in tuple(subset):
            if self._is_determined(hidden, remainder := [index for index in subset if index != dropped]):
                subset = remainder
        return [tuple(subset)] if subset else []

    def _is_determined(self, hidden: Metric, known_indices: list[int]) -> bool:
        jacobian = self._jacobian.copy()
        jacobian[:, self._visible_columns[known_indices]] = 0
        extended = np.vstack([jacobian, self._names == hidden.name])
        return bool(np.linalg.matrix_rank(extended) == np.linalg.matrix_rank(jacobian))


def _iter_regressions(squad: Squad, hidden: Metric, visible: Sequence[Metric]) -> Iterator[Regression]:
    """Yield the regressions of `hidden` on `visible`: on values and on logarithms, without and with the groups."""
    ids = squad.results.index[squad.results[hidden.name].notna()].sort_values()
    ids = ids[:: max(1, math.ceil(len(ids) / _MAX_REGRESSION_ROWS))]
    if not len(ids):
        return
    values = squad.results.loc[ids, [hidden.name, *(metric.name for metric in visible)]].to_numpy()
    logarithms = np.log(values, out=values.copy(), where=~(values <= 0).any(axis=0))
    dummies = _encode_groups(squad.groups.loc[ids])
    for z_scores in map(standardise_columns, (values, logarithms)):
        yield Regression(z_scores[:, 0], z_scores[:, 1:], dummies[:, :0])
        with_groups = Regression(z_scores[:, 0], z_scores[:, 1:], dummies)
        # If the groups alone predict the metric, withholding other metrics cannot help.
        if dummies.size and with_groups.evaluate_subsets(np.zeros((1, 0), int))[0][0] < _MAX_GROUP_R2:
            yield with_groups


def _encode_groups(groups: pd.DataFrame) -> Array:
    """Return indicator columns for the commonest levels of each column of `groups`, less one as the reference."""
    indicators = [
        (labels == level).to_numpy()
        for _, labels in groups.items()
        for level in labels.value_counts().sort_index().nlargest(_MAX_LEVELS_PER_COLUMN).index[1:]
    ]
    return np.array(indicators, float).reshape(len(indicators), len(groups)).T


def _find_first_recovering_subsets(regressions: Sequence[Regression], candidates: Sequence[int]) -> list[Subset]:
    return next(filter(None, (find_recovering_subsets(regression, candidates) for regression in regressions)), [])
