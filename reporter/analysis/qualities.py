"""Qualities: the sets of metrics on which athletes are ranked, from the spec or from the rotated loadings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from reporter.analysis.multivariate import MultivariateAnalysis
from reporter.analysis.ranking import OVERALL, Composite
from reporter.model.squad import Metric
from reporter.stats.consistency import compute_alpha, compute_omega
from reporter.stats.rotation import RotationMethod, RotationResult, rotate_loadings

MIN_QUALITY_LOADING = 0.4
MIN_QUALITY_METRICS = 2
MIN_QUALITY_ATHLETES = 10
MAX_METRICS_PER_ATHLETE = 2
# A metric may lend its name to a quality from this proportion of the largest loading.
_MIN_LABEL_LOADING_RATIO = 0.7


@dataclass(frozen=True)
class Quality(Composite):
    """`is_found` is true if `metrics` were grouped by their loadings, in descending order of which they then are.

    A quality without a `name` is called after `label_metrics`: the first two in the spec of its strong members, which
    change less from one build to the next than the strongest two.
    """

    is_found: bool = False
    label_metrics: tuple[Metric, ...] = ()


def list_declared_qualities(metrics: Iterable[Metric]) -> list[Quality]:
    """Group `metrics` by the `quality` that the spec gives them."""
    metrics_by_quality: dict[str, list[Metric]] = {}
    for metric in metrics:
        if metric.quality and not metric.supplementary:
            metrics_by_quality.setdefault(metric.quality, []).append(metric)
    return [Quality(_make_key(name), name, _select_comparable(group, 1)) for name, group in metrics_by_quality.items()]


def find_qualities(analysis: MultivariateAnalysis) -> list[Quality]:
    """Group the metrics by their rotated loadings, in the order of each group's first metric in the spec.

    A metric joins the dimension that it loads on most. Metrics that load negatively form a quality of their own.
    """
    if (rotated := _get_rotated_loadings(analysis)) is None:
        return []
    spec, metrics, pattern = analysis.spec, analysis.squad.metrics, rotated.pattern
    primary_dimensions, positions = pattern.abs().idxmax(axis=1), {name: index for index, name in enumerate(metrics)}
    markers = spec.factors.names or (spec.pca.names if rotated.method.is_pca else {})
    poles = pd.concat([pattern, -pattern.add_suffix("-")], axis=1).clip(lower=0)
    titles = name_dimensions(poles, markers)
    qualities = []
    for key in poles.columns:
        is_member = (primary_dimensions == key.removesuffix("-")) & (
            poles[key] >= max(spec.factors.cut, MIN_QUALITY_LOADING)
        )
        loadings = poles[key][is_member].sort_values(ascending=False, kind="stable")
        if members := _select_comparable([metrics[name] for name in loadings.index], MIN_QUALITY_METRICS):
            min_loading = min(_MIN_LABEL_LOADING_RATIO * loadings[members[0].name], loadings[members[1].name])
            strong_names = sorted(
                (metric.name for metric in members if loadings[metric.name] >= min_loading), key=positions.__getitem__
            )
            title, label_metrics = titles.get(key), tuple(metrics[name] for name in strong_names[:2])
            qualities.append(Quality(_make_key(title or key), title, members, True, label_metrics))
    return sorted(qualities, key=lambda quality: min(positions[metric.name] for metric in quality.metrics))


def _get_rotated_loadings(analysis: MultivariateAnalysis) -> RotationResult | None:
    """Return the rotated factors, or rotated components where there are none, if the sample supports qualities."""
    athlete_count, metric_count = analysis.sample.fitted_values.shape
    if athlete_count < max(MIN_QUALITY_ATHLETES, metric_count / MAX_METRICS_PER_ATHLETE):
        return None
    if not (retention := analysis.retention) or not retention.auto:
        return None
    if not (components := analysis.components) or components.curve_positions is not None:
        return None
    if factors := analysis.factors:
        if factors.result.rotated.method.name != "none":
            return factors.result.rotated
        return rotate_loadings(factors.result.unrotated, RotationMethod.with_defaults("oblimin"), "F")
    if not analysis.spec.pca.center:
        return None
    loadings = components.model.metric_cor.iloc[:, : retention.auto]
    return components.rotated or rotate_loadings(loadings, RotationMethod.with_defaults("promax", is_pca=True), "RC")


def name_dimensions(loadings: pd.DataFrame, names: Mapping[str, str]) -> dict[str, str]:
    """Map columns of `loadings` to keys of `names`. Each names the dimension on which its metric loads most.

    Where two names select one dimension, the one with the larger loading is used.
    """
    magnitudes = loadings.abs()
    rows = {name: magnitudes.loc[metric].to_numpy() for name, metric in names.items() if metric in loadings.index}
    candidates = sorted(
        (row.max(), loadings.columns[int(row.argmax())], name) for name, row in rows.items() if len(row)
    )
    return {dimension: name for _, dimension, name in candidates}


def compute_quality_reliability(qualities: Sequence[Quality], correlations: pd.DataFrame) -> pd.DataFrame:
    """Return quality × `alpha`, `omega`, for each of `qualities` that has two or more metrics in `correlations`."""
    rows = {}
    for quality in qualities:
        if len(names := [metric.name for metric in quality.metrics if metric.name in correlations.index]) > 1:
            matrix = correlations.loc[names, names].to_numpy()
            rows[quality.key] = (compute_alpha(matrix), compute_omega(matrix))
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="quality"), ["alpha", "omega"], float)


def _make_key(name: str) -> str:
    """Return `name`, altered if it would collide with the key of the overall standing."""
    return f"{name} " if name == OVERALL else name


def _select_comparable(metrics: Sequence[Metric], min_count: int) -> tuple[Metric, ...]:
    """Return the `metrics` with a direction if there are `min_count`, else the neutral ones if there are, else none.

    A mean over both kinds would measure neither "better" nor "higher".
    """
    kinds = (tuple(metric for metric in metrics if metric.judged == has_direction) for has_direction in (True, False))
    return next((kind for kind in kinds if len(kind) >= min_count), ())
