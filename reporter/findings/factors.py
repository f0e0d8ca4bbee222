"""What each factor or rotated component stands for, and how well a factor model fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from reporter.analysis.factors import FactorAnalysis
from reporter.analysis.qualities import MIN_QUALITY_LOADING, name_dimensions
from reporter.analysis.session import AnalysisSession
from reporter.findings.components import MIN_FIRM_ATHLETES, Confidence, MetricSet, select_metric_set
from reporter.model.squad import Metric
from reporter.stats.bootstrap import BootstrapIntervals
from reporter.stats.rotation import RotationResult

type FitGrade = Literal["saturated", "close", "fair", "poor"]
type AdequacyGrade = Literal["good", "fair", "marginal", "poor"]

# Tucker's congruence from which two factors count as similar (Lorenzo-Seva and ten Berge 2006).
MIN_CONGRUENCE = 0.85
MAX_CLOSE_RMSEA, MAX_FAIR_RMSEA, MIN_CLEARLY_POOR_RMSEA = 0.05, 0.08, 0.1
MIN_LARGE_RESIDUAL = 0.1
# A dimension is a singleton if one metric has this proportion of its squared loadings, and no other belongs to it.
MIN_SINGLETON_PROPORTION = 0.6
MIN_KMO_BY_GRADE: dict[AdequacyGrade, float] = {"good": 0.8, "fair": 0.7, "marginal": 0.5}


@dataclass(frozen=True)
class Dimension:
    """A factor or rotated component. `singleton` is the metric that defines it almost alone, if one does."""

    key: str
    name: str | None
    percent: float
    positive: MetricSet
    negative: MetricSet
    singleton: Metric | None
    is_chance: bool
    is_improper: bool


@dataclass(frozen=True)
class LoadingStructure:
    """`metrics` are sorted by dimension and then by loading. `unassigned_metrics` have no loading of `cutoff`."""

    rotated: RotationResult
    dimensions: list[Dimension]
    metrics: list[Metric]
    unassigned_metrics: list[Metric]
    cutoff: float


@dataclass(frozen=True)
class Residual:
    first: Metric
    second: Metric
    value: float


@dataclass(frozen=True)
class FitAssessment:
    """A "saturated" model has no degrees of freedom.

    `is_inconclusive` means that the RMSEA interval includes both a close and a poor fit.
    """

    grade: FitGrade
    is_inconclusive: bool
    large_residual: Residual | None


def describe_structure(
    session: AnalysisSession, rotated: RotationResult, names: Mapping[str, str], improper_names: list[str]
) -> LoadingStructure:
    """Describe each dimension of `rotated`. `names` maps the spec's names to their marker metrics."""
    pattern, by_name, cutoff = rotated.pattern, session.squad.metrics, session.spec.factors.cut
    magnitudes, names_by_key = pattern.abs(), name_dimensions(pattern, names)
    primary_keys, retention = magnitudes.idxmax(axis=1), session.multivariate.retention
    dimensions = []
    for index, key in enumerate(pattern.columns):
        loadings, is_primary = pattern[key], primary_keys == key
        primary_loadings = loadings.where(is_primary, 0) if is_primary.any() else loadings
        naming_cutoff = min(primary_loadings.abs().max(), max(cutoff, MIN_QUALITY_LOADING))
        squares = loadings**2
        is_shared = (primary_loadings.abs() >= MIN_QUALITY_LOADING).sum() > 1
        is_singleton = not is_shared and squares.max() >= MIN_SINGLETON_PROPORTION * squares.sum()
        dimensions.append(
            Dimension(
                key=key,
                name=names_by_key.get(key),
                percent=float(100 * rotated.variances[key] / len(pattern)),
                positive=select_metric_set(session, primary_loadings, naming_cutoff),
                negative=select_metric_set(session, -primary_loadings, naming_cutoff),
                singleton=by_name[str(squares.idxmax())] if is_singleton else None,
                is_chance=index >= retention.auto if retention else False,
                is_improper=bool(is_primary[improper_names].any()),
            )
        )
    largest = magnitudes.max(axis=1)
    metrics = [by_name[name] for name in sort_by_primary_loading(pattern, cutoff)]
    unassigned_metrics = [metric for metric in metrics if largest[metric.name] < cutoff]
    return LoadingStructure(rotated, dimensions, metrics, unassigned_metrics, cutoff)


def sort_by_primary_loading(loadings: pd.DataFrame, cutoff: float = 0.0) -> pd.Index:
    """Sort the metrics by the column of their largest loading, and then by its size. Those below `cutoff` are last."""
    magnitudes = loadings.abs().to_numpy()
    largest = magnitudes.max(axis=1)
    return loadings.index[np.lexsort((-largest, magnitudes.argmax(axis=1), largest < cutoff))]


def assess_dimension(dimension: Dimension, intervals: BootstrapIntervals | None, athlete_count: int) -> Confidence:
    if dimension.is_chance:
        return "chance"
    if intervals is None or dimension.singleton or dimension.is_improper or athlete_count < MIN_FIRM_ATHLETES:
        return "tentative"
    return "firm" if intervals.congruence[dimension.key] >= MIN_CONGRUENCE else "tentative"


def grade_adequacy(kmo: float) -> AdequacyGrade:
    return next((grade for grade, minimum in MIN_KMO_BY_GRADE.items() if kmo >= minimum), "poor")


def assess_fit(session: AnalysisSession, factors: FactorAnalysis) -> FitAssessment:
    result, fit = factors.result, factors.scaled_fit
    residuals = np.triu(result.residuals.to_numpy(), 1)
    row, column = np.unravel_index(np.abs(residuals).argmax(), residuals.shape)
    first, second = (session.squad.metrics[result.residuals.index[int(index)]] for index in (row, column))
    value = float(residuals[row, column])
    residual = Residual(first, second, value) if abs(value) > MIN_LARGE_RESIDUAL else None
    if "rmsea" not in fit:
        return FitAssessment("saturated", False, residual)
    rmsea = fit["rmsea"]
    grade: FitGrade = "close" if rmsea <= MAX_CLOSE_RMSEA else "fair" if rmsea <= MAX_FAIR_RMSEA else "poor"
    is_inconclusive = fit["rmsea_lower"] <= MAX_CLOSE_RMSEA and fit["rmsea_upper"] > MIN_CLEARLY_POOR_RMSEA
    return FitAssessment(grade, bool(is_inconclusive), residual)
