"""Findings about the correlations, the first plane, and the categories and metrics projected onto the components."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.session import AnalysisSession
from reporter.findings.components import select_largest
from reporter.model.squad import Metric
from reporter.stats.supplementary import SupplementaryCategory

ALPHA = 0.05
MIN_STRONG_CORRELATION, MAX_PAIR_COUNT = 0.5, 4
# In fewer athletes than this, rounded results can correlate exactly by chance, which gives a p-value of 0.
MIN_PAIR_ATHLETES = 6
# A supplementary metric is a proxy for a component from this absolute correlation.
MIN_PROXY_CORRELATION = 0.7
# A metric is poorly represented below this cos² on the first plane.
MIN_COS2 = 0.3
# A category divides the squad if it explains this proportion of one of the first two components, at this level.
MIN_DIVIDING_ETA2, DIVIDING_ALPHA = 0.3, 0.01
MIN_VTEST = 1.96
# Opposite athletes, in SDs: this far from the centre on the second component, and this close on the first.
MIN_OPPOSITE_SCORE, MAX_OPPOSITE_DISTANCE = 0.8, 0.25
_OPPOSITE_CANDIDATE_COUNT, _QUADRANT_EXAMPLE_COUNT = 8, 2


@dataclass(frozen=True)
class CorrelatedPair:
    first: Metric
    second: Metric
    r: float


@dataclass(frozen=True)
class Quadrant:
    is_right: bool
    is_top: bool
    athlete_count: int
    example_ids: tuple[str, ...]


@dataclass(frozen=True)
class OppositePair:
    """Two athletes with similar scores on the first component, at the top and the bottom of the second."""

    top_id: str
    bottom_id: str


@dataclass(frozen=True)
class CategoryEffect:
    """`category` explains `eta2` of the component `key`. The levels listed differ significantly from the mean."""

    category: SupplementaryCategory
    key: str
    eta2: float
    p_value: float
    high_levels: tuple[str, ...]
    low_levels: tuple[str, ...]


@dataclass(frozen=True)
class ComponentCorrelation:
    metric: Metric
    r: float
    p_value: float


def find_strong_pairs(session: AnalysisSession) -> list[CorrelatedPair]:
    """Return the strongest correlations that are significant after a Bonferroni correction for the number of pairs."""
    if not (correlation := session.multivariate.correlation):
        return []
    names, metrics = correlation.matrix.index, session.squad.metrics
    rows, columns = np.triu_indices(len(names), 1)
    r, p_values = (frame.to_numpy()[rows, columns] for frame in (correlation.matrix, correlation.p_values))
    is_significant = (p_values < ALPHA / len(r)) & (correlation.pair_counts[rows, columns] >= MIN_PAIR_ATHLETES)
    indices = np.flatnonzero((np.abs(r) >= MIN_STRONG_CORRELATION) & is_significant)
    strongest = indices[np.argsort(-np.abs(r[indices]), kind="stable")[:MAX_PAIR_COUNT]]
    return [CorrelatedPair(metrics[names[rows[i]]], metrics[names[columns[i]]], float(r[i])) for i in strongest]


def find_poorly_represented(components: ComponentAnalysis) -> pd.Series:
    """Return the cos² on the first two retained components of each metric below `MIN_COS2`, lowest first."""
    cos2 = components.model.metric_cos2[components.names[:2]].sum(axis=1).sort_values()
    return cos2[cos2 < MIN_COS2]


def _standardise_plane(components: ComponentAnalysis) -> tuple[pd.Series, pd.Series]:
    """Divide by the model's standard deviations, which exist even if one athlete is scored on a saved model."""
    x, y = (components.result.athlete_coord[key] / components.model.variance["sd"][key] for key in components.names[:2])
    return x, y


def describe_quadrants(components: ComponentAnalysis) -> list[Quadrant]:
    """Count the athletes in each quadrant of the first plane. The examples are those farthest from both axes."""
    x, y = _standardise_plane(components)
    axis_distances = x.abs().clip(upper=y.abs())
    quadrants = []
    for is_right, is_top in product((True, False), repeat=2):
        distances = axis_distances[((x > 0) == is_right) & ((y > 0) == is_top)]
        example_ids = tuple(select_largest(distances.dropna(), _QUADRANT_EXAMPLE_COUNT).index)
        quadrants.append(Quadrant(is_right, is_top, len(distances), example_ids))
    return quadrants


def find_opposite_pair(components: ComponentAnalysis) -> OppositePair | None:
    x, y = _standardise_plane(components)
    top_ids, bottom_ids = (
        select_largest(scores[scores > MIN_OPPOSITE_SCORE], _OPPOSITE_CANDIDATE_COUNT).index for scores in (y, -y)
    )
    pairs = [
        (y[top_id] - y[bottom_id], top_id, bottom_id)
        for top_id, bottom_id in product(top_ids, bottom_ids)
        if abs(x[top_id] - x[bottom_id]) < MAX_OPPOSITE_DISTANCE
    ]
    return OppositePair(*max(pairs)[1:]) if pairs else None


def _list_unadjusted_categories(session: AnalysisSession, components: ComponentAnalysis) -> list[SupplementaryCategory]:
    """The levels of an adjusted column have equal means by construction, so there is nothing to find in them."""
    adjusted_columns = session.multivariate.preprocessing.adjusted_columns
    return [category for category in components.categories if category.name not in adjusted_columns]


def find_category_effects(session: AnalysisSession, components: ComponentAnalysis) -> list[CategoryEffect]:
    """Return the effects that are significant after a Bonferroni correction for the components, largest first."""
    effects = []
    for category, key in product(_list_unadjusted_categories(session, components), components.names):
        if category.p_values[key] < ALPHA / components.count:
            vtests, means = category.vtest[key][category.sizes > 1], category.coord[key]
            high_levels, low_levels = (
                tuple(select_largest((sign * means)[vtests.index[sign * vtests > MIN_VTEST]], len(means)).index)
                for sign in (1, -1)
            )
            eta2, p_value = float(category.eta2[key]), float(category.p_values[key])
            effects.append(CategoryEffect(category, key, eta2, p_value, high_levels, low_levels))
    return sorted(effects, key=lambda effect: -effect.eta2 * components.model.variance["percent"][effect.key])


def list_reported_categories(
    session: AnalysisSession, components: ComponentAnalysis, effects: list[CategoryEffect]
) -> list[SupplementaryCategory]:
    """Return the categories of `effects`, in their order, and then the others that the spec names."""
    reported = {effect.category.name: effect.category for effect in effects}
    for category in _list_unadjusted_categories(session, components):
        if category.name not in session.squad.unnamed_categories:
            reported.setdefault(category.name, category)
    return list(reported.values())


def find_dividing_category(session: AnalysisSession) -> CategoryEffect | None:
    """Return the most significant category that explains much of a leading component beyond chance, if any does."""
    components, retention = session.multivariate.retained_components, session.multivariate.retention
    if not components or not retention:
        return None
    keys = components.names[: min(2, retention.auto)]
    effects = [
        effect
        for effect in find_category_effects(session, components)
        if effect.key in keys and effect.p_value < DIVIDING_ALPHA and _adjust_eta2(effect) >= MIN_DIVIDING_ETA2
    ]
    return min(effects, key=lambda effect: (effect.key, effect.p_value), default=None)


def _adjust_eta2(effect: CategoryEffect) -> float:
    """Remove the variance that this number of levels explains by chance."""
    athlete_count, level_count = len(effect.category.labels), len(effect.category.sizes)
    return 1 - (1 - effect.eta2) * (athlete_count - 1) / (athlete_count - level_count)


def find_significant_correlations(
    session: AnalysisSession, components: ComponentAnalysis, key: str
) -> list[ComponentCorrelation]:
    """Return the metrics that correlate with the component `key`, as FactoMineR's dimdesc lists them."""
    r = components.metric_correlations.cor[key]
    if components.result.options.center:
        # With imputed values, the loadings table and this list must agree.
        r = components.model.metric_cor[key].combine_first(r)[r.index]
    return _sort_correlations(session, components, key, r[components.metric_correlations.p_values[key] < ALPHA])


def list_supplementary_correlations(
    session: AnalysisSession, components: ComponentAnalysis
) -> list[ComponentCorrelation]:
    """Return the correlation of each supplementary metric with the first component, strongest first."""
    key = components.names[0]
    r = components.metric_correlations.cor[key].drop(components.result.values.columns).dropna()
    return _sort_correlations(session, components, key, r)


def _sort_correlations(
    session: AnalysisSession, components: ComponentAnalysis, key: str, r: pd.Series
) -> list[ComponentCorrelation]:
    metrics, p_values = session.squad.metrics, components.metric_correlations.p_values[key]
    names = select_largest(r.abs(), len(r)).index
    return [
        ComponentCorrelation(metrics[name], value, p_value)
        for name, value, p_value in zip(names, r[names].tolist(), p_values[names].tolist(), strict=True)
    ]


def find_removed_shares(session: AnalysisSession) -> pd.Series:
    """Return the proportion of each active metric's variance that the adjustment removed, largest first."""
    adjusted = session.multivariate.sample.values
    unadjusted = session.multivariate.preprocessing.unadjusted_values.loc[adjusted.index, adjusted.columns]
    return select_largest((1 - adjusted.var() / unadjusted.var()).clip(lower=0), adjusted.shape[1])
