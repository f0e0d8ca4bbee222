"""Tables of the factor analysis."""

import pandas as pd

from reporter.analysis.factors import FactorAnalysis, compute_factor_scores
from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables.intervals import get_interval_table_names, list_interval_tables
from reporter.analysis.tables.provider import TableFactory, TableProvider
from reporter.model.skipped import require

_INTERVAL_NAMES = get_interval_table_names("factor_loadings", "factor_variance")
_NAMES = (
    "factor_loadings",
    "factor_structure",
    "factor_correlations",
    "factor_metrics",
    "factor_variance",
    "factor_residuals",
    "factor_fit",
    "factor_score_weights",
    "factor_score_adequacy",
    "factor_scores",
)


def _make_fit_table(factors: FactorAnalysis) -> pd.DataFrame:
    table = factors.result.fit.to_frame("value")
    return table.assign(scaled=factors.scaled_fit) if factors.adequacy.is_scaled else table


def list_factor_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if (saved := session.saved_model) and (model := saved.factor_model) and (components := saved.components):
        parameters: dict[str, TableFactory] = {name: frame.copy for name, frame in saved.factor_tables.items()}
        return parameters | {"factor_scores": lambda: compute_factor_scores(model, components)}
    if not (factors := session.multivariate.factors):
        return {}
    result = factors.result
    return {
        "factor_loadings": lambda: result.rotated.pattern,
        "factor_structure": lambda: result.rotated.structure,
        "factor_correlations": lambda: result.rotated.correlations,
        "factor_metrics": lambda: result.metrics,
        "factor_variance": lambda: result.variance,
        "factor_residuals": lambda: result.residuals,
        "factor_fit": lambda: _make_fit_table(factors),
        "factor_score_weights": lambda: result.model.score_weights,
        "factor_score_adequacy": lambda: result.score_adequacy,
        "factor_scores": lambda: compute_factor_scores(result.model, require(session.multivariate.components)),
        **list_interval_tables(_INTERVAL_NAMES, lambda: factors.intervals),
    }


PROVIDERS = (TableProvider((*_NAMES, *_INTERVAL_NAMES), list_factor_tables),)
