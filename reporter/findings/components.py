"""What each principal component means, and how stable it is."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.qualities import name_dimensions
from reporter.analysis.session import AnalysisSession
from reporter.model.squad import Metric
from reporter.stats.correlation import compute_correlation_p_values
from reporter.stats.linalg import safe_divide

type Confidence = Literal["firm", "tentative", "chance"]

# A general component has a salient loading for a proportion of the metrics, and no clearly opposite loading.
MIN_SALIENT_LOADING, MAX_OPPOSITE_LOADING, MIN_GENERAL_METRICS = 0.4, -0.3, 3
# That proportion, if the component is salient in two or more qualities; and if there are fewer qualities.
MIN_GENERAL_PROPORTION, MIN_UNSTRUCTURED_GENERAL_PROPORTION = 0.6, 0.85
# Unrelated qualities can share a component by chance, so each must correlate with the others, in a one-sided test.
GENERAL_ALPHA = 0.05
# A metric helps to name a component from this ratio to the largest loading, and from this loading.
MIN_NAMING_RATIO, MIN_NAMING_LOADING = 0.65, 0.3
# Qualities name a set of metrics if they hold this proportion of it.
MIN_QUALITY_COVERAGE = 0.75
MAX_NAME_ITEMS = 2
# A component is firm if it keeps its rank in this proportion of resamples, in a sample of this size.
MIN_FIRM_PROPORTION, MIN_FIRM_ATHLETES = 0.9, 15
MIN_FIRM_ATHLETES_WITHOUT_BOOTSTRAP = 1000
MIN_REPORTED_SWAP_PROPORTION = 0.05
EXTREME_ATHLETE_COUNT = 3
# Ranges of a curve are merged across a gap of up to this proportion of its points.
_MAX_MERGED_GAP = 0.02


@dataclass(frozen=True)
class MetricSet:
    """Metrics that load with the same sign, largest first. `qualities` or `curve_ranges` name them more briefly."""

    metrics: tuple[Metric, ...] = ()
    qualities: tuple[str, ...] = ()
    curve_ranges: tuple[tuple[Metric, Metric], ...] = ()

    def __bool__(self) -> bool:
        return bool(self.metrics)

    @property
    def exceeds_name(self) -> bool:
        """Whether a name of `MAX_NAME_ITEMS` items, or of one range, leaves some of the metrics out."""
        if self.qualities:
            return any(metric.quality not in self.qualities[:MAX_NAME_ITEMS] for metric in self.metrics)
        return len(self.curve_ranges) > 1 if self.curve_ranges else len(self.metrics) > MAX_NAME_ITEMS

    @property
    def has_direction(self) -> bool:
        return all(metric.better for metric in self.metrics)

    @property
    def is_neutral(self) -> bool:
        return not any(metric.better for metric in self.metrics)


@dataclass(frozen=True)
class ComponentDescription:
    """With a higher score, `positive` metrics are better (higher, if neutral) and `negative` metrics worse.

    A general component covers most metrics and every quality; `weak_metrics` are those that it does not cover.
    `negative_valued_metrics` are neutral metrics whose results are all below zero.
    """

    key: str
    name: str | None
    percent: float
    is_general: bool
    is_chance: bool
    positive: MetricSet
    negative: MetricSet
    weak_metrics: tuple[Metric, ...]
    negative_valued_metrics: tuple[Metric, ...]
    top_ids: tuple[str, ...]
    bottom_ids: tuple[str, ...]


@dataclass(frozen=True)
class ComponentStability:
    """`swap_key` is the component with which this one most often changes rank, in `swap_proportion` of resamples."""

    confidence: Confidence
    swap_key: str | None = None
    swap_proportion: float = 0.0


def describe_components(session: AnalysisSession, components: ComponentAnalysis) -> list[ComponentDescription]:
    """Describe each retained component. Runs no bootstrap."""
    squad, retention, positions = session.squad, session.multivariate.retention, components.curve_positions
    loadings = components.model.metric_cor[components.names]
    if not components.result.options.center:
        loadings = components.metric_correlations.cor.loc[loadings.index, components.names].fillna(0)
    names = name_dimensions(loadings, components.marker_metrics)
    neutral_names = [name for name in loadings.index if not squad.metrics[name].better and positions is None]
    maxima = squad.results[neutral_names].max()
    descriptions = []
    for index, key in enumerate(components.names):
        column, scores = loadings[key], components.result.athlete_coord[key]
        is_general, largest = _is_general(session, components, column), column.abs().max()
        naming_cutoff = min(largest, max(MIN_NAMING_LOADING, MIN_NAMING_RATIO * largest))
        cutoff = MIN_SALIENT_LOADING if is_general else naming_cutoff
        weak_names = column[column < cutoff].sort_values().index if is_general else []
        descriptions.append(
            ComponentDescription(
                key=key,
                name=names.get(key),
                percent=float(components.model.variance["percent"][key]),
                is_general=is_general,
                is_chance=index >= retention.auto if retention else False,
                positive=select_metric_set(session, column, cutoff, positions),
                negative=select_metric_set(session, -column, cutoff, positions),
                weak_metrics=tuple(squad.metrics[name] for name in weak_names),
                negative_valued_metrics=tuple(
                    squad.metrics[name] for name in maxima.index[maxima < 0] if abs(column[name]) >= cutoff
                ),
                top_ids=_select_top_ids(scores),
                bottom_ids=_select_top_ids(-scores),
            )
        )
    return descriptions


def _is_general(session: AnalysisSession, components: ComponentAnalysis, loadings: pd.Series) -> bool:
    """Whether `loadings` cover most metrics and every quality, each of which correlates with the other qualities."""
    proportion = (loadings >= MIN_SALIENT_LOADING).mean()
    if len(loadings) < MIN_GENERAL_METRICS or loadings.min() <= MAX_OPPOSITE_LOADING:
        return False
    if proportion < MIN_GENERAL_PROPORTION:
        return False
    masks = [loadings.index.isin([metric.name for metric in quality.metrics]) for quality in session.qualities]
    masks = [mask for mask in masks if mask.any()]
    if any(loadings[mask].mean() < MIN_SALIENT_LOADING for mask in masks):
        return False
    if len(masks) < 2:
        return bool(proportion >= MIN_UNSTRUCTURED_GENERAL_PROPORTION)
    return all(_are_correlated(components, mask, np.any(masks, axis=0) & ~mask) for mask in masks)


def _are_correlated(components: ComponentAnalysis, first_mask: Array, second_mask: Array) -> bool:
    """Whether the sums of the metrics in `first_mask` and in `second_mask` have a significant positive correlation.

    The correlation is implied by the model's loadings, so that a saved model keeps its description.
    """
    loadings = components.model.metric_cor.to_numpy()
    first, second = loadings[first_mask].sum(axis=0), loadings[second_mask].sum(axis=0)
    r = safe_divide(first @ second, np.linalg.norm(first) * np.linalg.norm(second))
    sample_size = components.model.athlete_count - components.preprocessing.adjustment.removed_df
    return bool(r > 0 and compute_correlation_p_values(r, np.asarray(sample_size)) / 2 < GENERAL_ALPHA)


def assess_stability(components: ComponentAnalysis, description: ComponentDescription) -> ComponentStability:
    if description.is_chance:
        return ComponentStability("chance")
    key, athlete_count, bootstrap = description.key, len(components.result.values), components.bootstrap
    if not bootstrap or key not in bootstrap.swaps.index:
        return ComponentStability("firm" if athlete_count > MIN_FIRM_ATHLETES_WITHOUT_BOOTSTRAP else "tentative")
    proportions = bootstrap.swaps.T[key]
    if proportions[key] >= MIN_FIRM_PROPORTION and athlete_count >= MIN_FIRM_ATHLETES:
        return ComponentStability("firm")
    others = proportions.drop(key)
    if others.max() >= MIN_REPORTED_SWAP_PROPORTION:
        return ComponentStability("tentative", str(others.idxmax()), float(others.max()))
    return ComponentStability("tentative")


def select_largest(values: pd.Series, count: int) -> pd.Series:
    """Return the `count` largest of `values`. Ties are broken by index label, so that row order has no effect."""
    candidates = values.round(9).nlargest(count, keep="all").sort_index()
    return values[candidates.sort_values(ascending=False, kind="stable").index[:count]]


def _select_top_ids(scores: pd.Series) -> tuple[str, ...]:
    """Return the ids with the highest `scores`: at most a third of the athletes, and all above the mean."""
    count = min(EXTREME_ATHLETE_COUNT, len(scores) // 3)
    return tuple(select_largest(scores[scores > scores.mean()], count).index)


def select_metric_set(
    session: AnalysisSession, loadings: pd.Series, cutoff: float, positions: Array | None = None
) -> MetricSet:
    """Return the metrics whose `loadings` are positive and reach `cutoff`. `positions` orders the points of a curve."""
    is_selected, by_name = (loadings >= cutoff) & (loadings > 0), session.squad.metrics
    metrics = tuple(by_name[name] for name in select_largest(loadings[is_selected], len(loadings)).index)
    if positions is not None:
        ranges = _find_ranges(is_selected.iloc[np.argsort(positions)])
        return MetricSet(metrics, curve_ranges=tuple((by_name[first], by_name[last]) for first, last in ranges))
    total_counts = Counter(by_name[name].quality for name in loadings.index)
    selected_counts = Counter(metric.quality for metric in metrics if metric.quality)
    qualities = tuple(quality for quality, count in selected_counts.items() if 2 * count > total_counts[quality])
    covered_count = sum(selected_counts[quality] for quality in qualities)
    is_covered = covered_count >= MIN_QUALITY_COVERAGE * len(metrics) and covered_count > len(qualities)
    return MetricSet(metrics, qualities if is_covered and metrics[0].quality in qualities else ())


def _find_ranges(mask: pd.Series) -> list[tuple[str, str]]:
    """Return the first and last label of each run of true values in `mask`, longest first."""
    edges = np.flatnonzero(np.diff(mask.to_numpy(int), prepend=0, append=0)).reshape(-1, 2)
    gaps = np.flatnonzero(edges[1:, 0] - edges[:-1, 1] <= _MAX_MERGED_GAP * len(mask))
    edges = np.column_stack([np.delete(edges[:, 0], gaps + 1), np.delete(edges[:, 1], gaps)])
    runs = sorted(edges.tolist(), key=lambda run: run[0] - run[1])
    return [(mask.index[start], mask.index[stop - 1]) for start, stop in runs]
