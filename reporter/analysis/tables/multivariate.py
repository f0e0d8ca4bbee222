"""Tables of correlations, sampling adequacy, retention, qualities and metric selection."""

import pandas as pd

from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables.provider import TableFactory, TableProvider


def list_correlation_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (correlation := session.multivariate.correlation):
        return {}
    return {"correlation": lambda: correlation.table, "correlation_p": lambda: correlation.p_values}


def list_adequacy_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (adequacy := session.multivariate.adequacy):
        return {}
    columns = {"value": [adequacy.kmo, adequacy.chi2, adequacy.df, adequacy.p_value]}
    if adequacy.is_scaled:
        columns["scaled"] = [adequacy.kmo, adequacy.scaled_chi2, adequacy.df, adequacy.scaled_p_value]
    return {
        "adequacy": lambda: pd.DataFrame(columns, ["kmo", "bartlett_chi2", "bartlett_df", "bartlett_p"]),
        "adequacy_metrics": lambda: adequacy.kmo_by_metric.to_frame("msa"),
    }


def list_retention_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (retention := session.multivariate.retention):
        return {}
    return {
        "retention": lambda: retention.criteria,
        "retention_advice": lambda: (
            pd.Series(retention.counts_by_rule, dtype="Int64").rename_axis("rule").to_frame("count")
        ),
    }


def _make_quality_table(session: AnalysisSession) -> pd.DataFrame:
    keys = {metric.name: quality.key for quality in session.qualities for metric in quality.metrics}
    # A neutral metric belongs to its declared quality, though it does not count in that quality's standing.
    keys_by_name = {quality.name: quality.key for quality in session.qualities if not quality.is_found}
    for metric in session.shared_metrics:
        if metric.quality in keys_by_name and not metric.supplementary:
            keys[metric.name] = keys_by_name[metric.quality]
    names = session.squad.results.columns
    return pd.DataFrame({"quality": [keys.get(name) for name in names]}, names, dtype=object)


def list_quality_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    return {"qualities": lambda: _make_quality_table(session)}


def list_reliability_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    return {"quality_reliability": lambda: session.quality_reliability} if len(session.quality_reliability) else {}


def list_selection_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (selection := session.metric_selection):
        return {}
    return {"metric_selection": lambda: selection.table}


PROVIDERS = (
    TableProvider(("correlation", "correlation_p"), list_correlation_tables),
    TableProvider(("adequacy", "adequacy_metrics"), list_adequacy_tables),
    TableProvider(("retention", "retention_advice"), list_retention_tables),
    TableProvider(("qualities",), list_quality_tables),
    TableProvider(("quality_reliability",), list_reliability_tables),
    TableProvider(("metric_selection",), list_selection_tables),
)
