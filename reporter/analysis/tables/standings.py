"""Tables of results and ranks."""

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables.provider import TableFactory, TableProvider
from reporter.model.references import GROUP_SEPARATOR
from reporter.stats.ranking import compute_moments


def make_result_table(session: AnalysisSession, values: Array) -> pd.DataFrame:
    """Return the athlete × metric array `values` with the labels of the squad's results."""
    results = session.squad.results
    return pd.DataFrame(values, results.index, results.columns, values.dtype)


def _make_comparison_group_table(session: AnalysisSession) -> pd.DataFrame:
    groups = session.standings.comparison_groups
    names = np.array([GROUP_SEPARATOR.join(group.labels) if group.labels else "all" for group in groups.groups], object)
    columns = {
        "group": names[groups.group_indices],
        "size": np.array([len(group.members) for group in groups.groups])[groups.group_indices],
        "widened": groups.is_widened,
        "ranked": groups.is_ranked,
    }
    return pd.DataFrame(columns, session.squad.results.index)


def _make_group_norm_table(session: AnalysisSession) -> pd.DataFrame:
    """Return each ranked group's mean and SD in the format of a norms file, with asymmetries as sizes."""
    squad, title = session.squad, session.spec.title
    is_asymmetry = [metric.better == "zero" for metric in squad.metrics.values()]
    values, names = np.where(is_asymmetry, squad.results.abs(), squad.results), list(squad.metrics)
    groups = [group for group in session.standings.comparison_groups.groups if group.is_ranked]
    depth = max((len(group.labels) for group in groups), default=0)
    columns, rows = [], []
    for group in sorted(groups, key=lambda group: group.labels):
        _, means, sds = compute_moments(values[group.members])
        label = GROUP_SEPARATOR.join(filter(None, (title, *group.labels)))
        for column in np.flatnonzero(sds > 1e-13 * np.abs(means)).tolist():
            columns.append(column)
            rows.append((*group.labels, *[""] * (depth - len(group.labels)), means[column], sds[column], label))
    index = pd.Index([names[column] for column in columns], name="metric", dtype=object)
    table = pd.DataFrame(rows, index, [*squad.groups.columns[:depth], "mean", "sd", "label"])
    return table.iloc[np.argsort(columns, kind="stable")]


def list_rank_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    tables: dict[str, TableFactory] = {
        "results": lambda: session.squad.results,
        "ranks": lambda: make_result_table(session, session.standings.metric_ranks.ranks.astype(float)),
        "percentiles": lambda: make_result_table(session, session.standings.metric_ranks.percentiles),
        "z_scores": lambda: make_result_table(session, session.standings.z_scores),
        "comparison_groups": lambda: _make_comparison_group_table(session),
        "group_norms": lambda: _make_group_norm_table(session),
    }
    if unranked_names := session.squad.unranked_names:
        tables["unranked"] = lambda: pd.DataFrame(index=pd.Index(list(unranked_names), name="name"))
    return tables


def list_standing_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    standings, ids = session.standings, session.squad.results.index
    if not standings.composites:
        return {}
    keys = pd.Index([composite.key for composite in standings.composites], dtype=object)
    return {
        "standing_scores": lambda: pd.DataFrame(standings.composite_scores, ids, keys),
        "standing_ranks": lambda: pd.DataFrame(standings.composite_ranks.ranks, ids, keys),
    }


PROVIDERS = (
    TableProvider(
        ("results", "ranks", "percentiles", "z_scores", "comparison_groups", "group_norms", "unranked"),
        list_rank_tables,
    ),
    TableProvider(("standing_scores", "standing_ranks"), list_standing_tables),
)
