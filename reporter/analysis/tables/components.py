"""Tables of the PCA, and of what is derived from its coordinates."""

import numpy as np
import pandas as pd

from reporter.analysis.components import ComponentAnalysis
from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables.intervals import get_interval_table_names, list_interval_tables
from reporter.analysis.tables.provider import TableFactory, TableProvider
from reporter.model.skipped import Skipped, require
from reporter.stats.bootstrap import BootstrapIntervals
from reporter.stats.rotation import RotationResult

_INTERVAL_NAMES = get_interval_table_names("pca_metric_cor", "pca_variance")
_ROTATED_INTERVAL_NAMES = get_interval_table_names("pca_rotated_loadings", "pca_rotated_variance")


def list_pca_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    """List the tables that exist even if no component is retained."""
    if not (components := session.multivariate.components):
        return {}
    model = components.model
    tables: dict[str, TableFactory] = {
        "pca_variance": lambda: model.variance,
        "pca_scaling": lambda: pd.DataFrame({"centre": model.centres, "scale": model.scales}),
        "reconstruction_error": lambda: components.reconstruction_error,
        "unusual_athletes": lambda: components.outliers[["kind", "metric"]],
    }
    if components.result.imputed_mask.any():
        tables["completed"] = lambda: components.completed_values
    return tables


def list_retained_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.retained_components):
        return {}
    model, result, names = components.model, components.result, components.names
    tables: dict[str, TableFactory] = {
        "pca_metric_coord": lambda: model.metric_coord[names],
        "pca_metric_cos2": lambda: model.metric_cos2[names],
        "pca_metric_contrib": lambda: model.metric_contrib[names],
        "pca_metric_cor": lambda: model.metric_cor[names],
        "pca_athlete_coord": lambda: result.athlete_coord.iloc[:, : len(names)],
        "pca_athlete_cos2": lambda: result.athlete_cos2.iloc[:, : len(names)],
        "pca_score_weights": lambda: model.score_weights[names],
        "pca_eigenvectors": lambda: model.eigenvectors[names],
        "reconstruction": lambda: components.reconstruct(components.count),
    }
    if components.is_fitted:
        tables["pca_athlete_contrib"] = lambda: result.athlete_contrib.iloc[:, : len(names)]
    return tables


def _compute_rotated_scores(components: ComponentAnalysis, rotated: RotationResult) -> pd.DataFrame:
    model, names = components.model, components.names
    unit_scores = components.result.athlete_coord[names].div(np.asarray(np.sqrt(model.eigenvalues[: components.count])))
    weights = np.linalg.pinv(model.metric_cor[names]) @ rotated.structure.to_numpy()
    return unit_scores @ pd.DataFrame(weights, names, rotated.pattern.columns)


def list_rotated_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.components) or not (rotated := components.rotated):
        return {}
    return {
        "pca_rotated_loadings": lambda: rotated.pattern,
        "pca_rotated_correlations": lambda: rotated.correlations,
        "pca_rotated_variance": lambda: rotated.variance_table,
        "pca_rotated_scores": lambda: _compute_rotated_scores(components, rotated),
    }


def list_supplementary_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.retained_components):
        return {}
    names, athletes = components.names, components.supplementary_athletes
    tables: dict[str, TableFactory] = {}
    if components.is_fitted:
        tables["pca_metric_p"] = lambda: components.metric_correlations.p_values[names]
    if metric_names := components.supplementary_metric_names:
        tables["pca_sup_metric_cor"] = lambda: components.metric_correlations.cor.loc[metric_names, names]
    if len(athletes.coord):
        tables["pca_sup_athlete_coord"] = lambda: athletes.coord[names]
        tables["pca_sup_athlete_cos2"] = lambda: athletes.cos2[names]
    return tables


def list_category_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.retained_components) or not (categories := components.categories):
        return {}

    def stack_levels(frames: dict[str, pd.DataFrame]) -> pd.DataFrame:
        return pd.concat(frame.add_prefix(f"{name}=", axis=0) for name, frame in frames.items())[components.names]

    def stack_columns(series: dict[str, pd.Series]) -> pd.DataFrame:
        return pd.DataFrame(series).T[components.names]

    return {
        "pca_category_coord": lambda: stack_levels({category.name: category.coord for category in categories}),
        "pca_category_vtest": lambda: stack_levels({category.name: category.vtest for category in categories}),
        "pca_category_eta2": lambda: stack_columns({category.name: category.eta2 for category in categories}),
        "pca_category_p": lambda: stack_columns({category.name: category.p_values for category in categories}),
    }


def list_bootstrap_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.components) or not (plan := components.bootstrap_plan):
        return {}

    def get_rotated_intervals() -> BootstrapIntervals:
        intervals = require(components.bootstrap).rotated_intervals
        assert intervals is not None
        return intervals

    tables = list_interval_tables(_INTERVAL_NAMES, lambda: require(components.bootstrap).intervals)
    if components.rotated and plan.reported_count == components.count:
        tables |= list_interval_tables(_ROTATED_INTERVAL_NAMES, get_rotated_intervals)
    return tables | {"pca_axis_swaps": lambda: require(components.bootstrap).swaps}


def list_neighbour_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.components) or isinstance(components.retained_coordinates, Skipped):
        return {}
    return {"similar_athletes": lambda: require(components.neighbours)}


def list_cluster_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (components := session.multivariate.components) or not (clusters := components.clusters):
        return {}
    return {"athlete_types": lambda: (clusters.labels + 1).to_frame("type")}


PROVIDERS = (
    TableProvider(
        ("pca_variance", "pca_scaling", "reconstruction_error", "unusual_athletes", "completed"), list_pca_tables
    ),
    TableProvider(
        (
            *("pca_metric_coord", "pca_metric_cos2", "pca_metric_contrib", "pca_metric_cor"),
            *("pca_athlete_coord", "pca_athlete_cos2", "pca_athlete_contrib"),
            *("pca_score_weights", "pca_eigenvectors", "reconstruction"),
        ),
        list_retained_tables,
    ),
    TableProvider(
        ("pca_rotated_loadings", "pca_rotated_correlations", "pca_rotated_variance", "pca_rotated_scores"),
        list_rotated_tables,
    ),
    TableProvider(
        ("pca_metric_p", "pca_sup_metric_cor", "pca_sup_athlete_coord", "pca_sup_athlete_cos2"),
        list_supplementary_tables,
    ),
    TableProvider(
        ("pca_category_coord", "pca_category_vtest", "pca_category_eta2", "pca_category_p"), list_category_tables
    ),
    TableProvider((*_INTERVAL_NAMES, *_ROTATED_INTERVAL_NAMES, "pca_axis_swaps"), list_bootstrap_tables),
    TableProvider(("similar_athletes",), list_neighbour_tables),
    TableProvider(("athlete_types",), list_cluster_tables),
)
