"""Tables of histories, changes, alerts, targets, norms and reliability."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.analysis.monitoring.records import Alert
from reporter.analysis.session import AnalysisSession
from reporter.analysis.tables import standings
from reporter.analysis.tables.provider import TableFactory, TableProvider
from reporter.analysis.tables.standings import make_result_table
from reporter.model.calendar import to_date
from reporter.model.squad import LongitudinalResults

_CHANGE_FIELDS = {"baselines": "baselines", "changes": "differences", "change_verdicts": "verdicts"}
_ESTIMATES = ("icc", "typical_error", "cv", "mdc", "swc")


def _format_days(session: AnalysisSession, days: Array | Sequence[float]) -> Array:
    """Return `days` as ISO dates or years, as typed if they are periods or ambiguous, and None for NaN."""
    codes, distinct_days = pd.factorize(np.asarray(days, float))
    texts = []
    if timeline := session.squad.timeline:
        window, length = timeline.calendar, 4 if timeline.calendar.yearly else None
        texts = [window.as_typed.get(day) or to_date(day).isoformat()[:length] for day in distinct_days.tolist()]
    return np.asarray(np.array([*texts, None], object)[codes])


def _make_metric_table(rows: Mapping[str, Sequence[object]], columns: Sequence[str]) -> pd.DataFrame:
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="metric", dtype=object), list(columns))


def _make_history_table(session: AnalysisSession, timeline: LongitudinalResults) -> pd.DataFrame:
    histories = timeline.history.values()
    athletes = np.concatenate([history.athlete for history in histories])
    days = np.concatenate([history.day for history in histories])
    names = np.repeat(np.array(list(timeline.history), object), [len(history.day) for history in histories])
    values, order = np.concatenate([history.value for history in histories]), np.lexsort((days, athletes))
    columns = {"date": _format_days(session, days[order]), "metric": names[order], "value": values[order]}
    return pd.DataFrame(columns, session.squad.results.index[athletes[order]])


def _make_alert_table(session: AnalysisSession) -> pd.DataFrame:
    alerts = pd.DataFrame(session.monitoring.alerts, columns=list(Alert._fields))
    results = session.squad.results
    columns = {
        "metric": results.columns.to_numpy()[alerts.metric_index.to_numpy(int)],
        "kind": alerts.kind.to_numpy(object),
        "verdict": alerts.verdict.to_numpy(object),
        "value": alerts.value.to_numpy(float),
        "reference": alerts.reference.to_numpy(float),
        "date": _format_days(session, alerts.day.to_numpy(float)),
        "since": _format_days(session, alerts.onset_day.to_numpy(float)),
        "tests": alerts.test_count.to_numpy(int),
        "severity": alerts.severity.to_numpy(float),
    }
    return pd.DataFrame(columns, results.index[alerts.athlete_index.to_numpy(int)])


def _make_squad_change_table(session: AnalysisSession) -> pd.DataFrame:
    rows = {
        name: (
            *(change.change, change.lower, change.upper, change.verdict, change.athlete_count),
            *_format_days(session, [change.first_day, change.last_day]),
        )
        for name, change in session.monitoring.squad_change.items()
    }
    return _make_metric_table(rows, ("change", "lower", "upper", "verdict", "athletes", "first_date", "last_date"))


def _make_reliability_table(session: AnalysisSession) -> pd.DataFrame:
    rows = {}
    for name, result in session.monitoring.reliability.items():
        estimates = [getattr(result, field) for field in _ESTIMATES]
        bounds = (bound for estimate in estimates for bound in (estimate.lower, estimate.upper))
        details = (result.verdict, result.repeat_kind, result.athlete_count)
        rows[name] = (*(estimate.value for estimate in estimates), *details, *bounds)
    bound_names = (f"{field}_{end}" for field in _ESTIMATES for end in ("lower", "upper"))
    return _make_metric_table(rows, (*_ESTIMATES, "verdict", "repeats", "athletes", *bound_names))


def _make_target_table(session: AnalysisSession) -> pd.DataFrame:
    targets = session.monitoring.targets
    return make_result_table(session, np.array([None, "missed", "met"], object)[targets.is_missed + 2 * targets.is_met])


def list_change_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    if not (changes := session.monitoring.changes):
        return {}
    tables: dict[str, TableFactory] = {
        name: partial(make_result_table, session, getattr(changes, field)) for name, field in _CHANGE_FIELDS.items()
    }
    if changes.baseline_counts.any():
        rows = {
            name: (error.size, error.is_relative, error.repeat_count) for name, error in changes.typical_errors.items()
        }
        tables["typical_errors"] = lambda: _make_metric_table(rows, ("error", "relative", "repeats"))
    return tables


def list_history_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    tables: dict[str, TableFactory] = {"alerts": lambda: _make_alert_table(session)}
    if timeline := session.squad.timeline:
        tables["history"] = lambda: _make_history_table(session, timeline)
        tables["squad_change"] = lambda: _make_squad_change_table(session)
    return tables


def list_reference_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    tables: dict[str, TableFactory] = {}
    if any(metric.target is not None for metric in session.squad.metrics.values()):
        tables["targets"] = lambda: _make_target_table(session)
    if norms := session.monitoring.norms:
        tables["norm_percentiles"] = lambda: make_result_table(session, norms.percentiles)
    return tables


def list_reliability_tables(session: AnalysisSession) -> dict[str, TableFactory]:
    return {"reliability": lambda: _make_reliability_table(session)} if session.monitoring.reliability else {}


PROVIDERS = (
    *standings.PROVIDERS,
    TableProvider((*_CHANGE_FIELDS, "typical_errors"), list_change_tables),
    TableProvider(("alerts", "history", "squad_change"), list_history_tables),
    TableProvider(("targets", "norm_percentiles"), list_reference_tables),
    TableProvider(("reliability",), list_reliability_tables),
)
