"""Ranks, percentiles and z-scores within each comparison group, for single metrics and for composites."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reporter._typing import Array
from reporter.analysis.comparison_groups import ComparisonGroup, ComparisonGroups, make_comparison_groups
from reporter.analysis.ranking import OVERALL, Composite, CompositeScorer, find_missed_metrics
from reporter.model.messages import AthleteName, Series
from reporter.model.notes import DataNote
from reporter.model.squad import Squad
from reporter.spec import Spec
from reporter.stats import ranking
from reporter.stats.ranking import RankArrays


@dataclass(frozen=True)
class Standings:
    """Arrays are athlete × metric or athlete × composite, and NaN for an athlete who is not ranked.

    Only `shared_metrics` take part in composites. No group is widened across one of `distinct_group_columns`.
    """

    squad: Squad
    spec: Spec
    qualities: Sequence[Composite]
    shared_metrics: Collection[str]
    distinct_group_columns: Collection[str]

    @cached_property
    def comparison_groups(self) -> ComparisonGroups:
        return make_comparison_groups(self.squad, self.spec.profiles, self.distinct_group_columns)

    @cached_property
    def _values(self) -> Array:
        return ranking.round_to_significant_digits(self.squad.directed.to_numpy())

    def _iter_ranked_groups(self) -> Iterator[ComparisonGroup]:
        return (group for group in self.comparison_groups.groups if group.is_ranked)

    @cached_property
    def _ranks_and_quantiles(self) -> tuple[RankArrays, Array]:
        values, groups = self._values, self.comparison_groups.groups
        counts = np.full((3, *values.shape), np.nan, ranking.COUNT_DTYPE)
        quantiles = np.full((len(groups), len(ranking.QUANTILES), values.shape[1]), np.nan)
        for index, group in enumerate(groups):
            if group.is_ranked:
                reference = np.sort(values[group.members], axis=0)
                counts[:, group.athletes] = ranking.count_ranks(reference, values[group.athletes], group.is_member)
                quantiles[index] = ranking.compute_quantiles(reference)
        return RankArrays.from_counts(counts), quantiles

    @property
    def metric_ranks(self) -> RankArrays:
        return self._ranks_and_quantiles[0]

    @property
    def quantiles(self) -> Array:
        """Group × QUANTILES × metric, of the direction-adjusted results."""
        return self._ranks_and_quantiles[1]

    @cached_property
    def z_scores(self) -> Array:
        values, z_scores = self._values, np.full(self._values.shape, np.nan)
        for group in self._iter_ranked_groups():
            z_scores[group.athletes] = ranking.compute_z_scores(values[group.members], values[group.athletes])
        return z_scores

    @cached_property
    def composites(self) -> list[Composite]:
        """The overall standing, if there is one, and each quality that differs from it."""
        metrics = tuple(metric for metric in self.squad.tested if metric.judged and metric.name in self.shared_metrics)
        if not self.spec.profiles.overall or len(metrics) < 2:
            return list(self.qualities)
        names = {metric.name for metric in metrics}
        qualities = (quality for quality in self.qualities if {metric.name for metric in quality.metrics} != names)
        return [Composite(OVERALL, None, metrics), *qualities]

    @property
    def has_overall(self) -> bool:
        return bool(self.composites) and self.composites[0].key == OVERALL

    @cached_property
    def balances_qualities(self) -> bool:
        """Whether each of the spec's qualities counts equally in the overall standing."""
        metrics = self.composites[0].metrics if self.has_overall else ()
        given = {name for name, settings in self.spec.metrics.items() if "weight" in settings.model_fields_set}
        has_weights = any(metric.weight != 1 or metric.name in given for metric in metrics)
        return not has_weights and any(metric.quality for metric in metrics)

    @cached_property
    def _scorers(self) -> list[CompositeScorer]:
        names = list(self.squad.metrics)
        return [
            CompositeScorer.create(composite, names, self.balances_qualities and composite.key == OVERALL)
            for composite in self.composites
        ]

    @cached_property
    def _composite_results(self) -> tuple[Array, RankArrays, Array]:
        values = self.squad.directed.to_numpy()
        scores = np.full((len(values), len(self.composites)), np.nan)
        counts, is_missed = np.full((3, *scores.shape), np.nan), np.zeros(values.shape, bool)
        for group in self._iter_ranked_groups() if self.composites else ():
            rows = np.union1d(group.members, group.athletes)
            z_scores = ranking.compute_z_scores(values[group.members], values[rows])
            member_rows = rows.searchsorted(group.members)
            participation = np.isfinite(z_scores[member_rows]).sum(axis=0) / max(len(member_rows), 1)
            group_scores = np.column_stack([scorer.compute_scores(z_scores, participation) for scorer in self._scorers])
            athlete_rows = rows.searchsorted(group.athletes)
            scores[group.athletes] = group_scores[athlete_rows]
            is_missed[group.athletes] = find_missed_metrics(z_scores, participation)[athlete_rows]
            reference = np.sort(group_scores[member_rows], axis=0)
            counts[:, group.athletes] = ranking.count_ranks(reference, scores[group.athletes], group.is_member)
        return scores, RankArrays.from_counts(counts), is_missed

    @property
    def composite_scores(self) -> Array:
        return self._composite_results[0]

    @property
    def composite_ranks(self) -> RankArrays:
        return self._composite_results[1]

    @cached_property
    def is_penalised(self) -> Array:
        """For each athlete, whether a missed metric counts as a poor result in their overall standing."""
        if not self.has_overall:
            return np.zeros(len(self.squad.results), bool)
        has_missed = self._composite_results[2][:, self._scorers[0].columns].any(axis=1)
        return np.asarray(has_missed & np.isfinite(self.composite_scores[:, 0]))

    @cached_property
    def tested_counts(self) -> Array:
        is_tested = self.squad.results.notna().to_numpy()
        counts = [is_tested[:, scorer.columns].sum(axis=1) for scorer in self._scorers]
        return np.array(counts, int).reshape(len(counts), len(is_tested)).T

    @cached_property
    def notes(self) -> list[DataNote]:
        groups, min_group, ids = self.comparison_groups, self.spec.profiles.min_group, self.squad.results.index
        notes: list[DataNote] = []
        if (~self.squad.supplementary).sum() < 2:
            return notes
        if count := int(groups.is_widened.sum()):
            notes.append(DataNote("ranked_in_wider_group", {"count": count, "min_group": min_group}))
        incomplete = groups.is_ranked & np.isnan(self.composite_scores[:, 0]) if self.has_overall else ids.isna()
        for code, mask, parameters in (
            ("group_without_ranks", ~groups.is_ranked, {"min_group": min_group}),
            ("without_overall_rank", incomplete, {}),
        ):
            if names := [AthleteName(athlete_id) for athlete_id in sorted(ids[mask])]:
                notes.append(DataNote(code, {"count": len(names), "athletes": Series(names), **parameters}))
        return notes
