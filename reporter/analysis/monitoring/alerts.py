"""Alerts for limits and suspect results, and the order of all alerts."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from reporter.analysis.monitoring.records import Alert, Recency, Targets
from reporter.model.squad import Squad
from reporter.stats.panel import Panel


def iter_limit_alerts(squad: Squad, targets: Targets) -> Iterator[Alert]:
    """Yield an alert for each current result beyond its limit. Two SDs of the squad beyond it add 1 to the severity."""
    results, metrics = squad.results.to_numpy(), list(squad.metrics.values())
    for column in np.flatnonzero(targets.is_beyond_limit.any(axis=0)).tolist():
        metric, rows = metrics[column], np.flatnonzero(targets.is_beyond_limit[:, column])
        lower, upper, values = targets.lower_limits[column], targets.upper_limits[column], results[rows, column]
        limits = np.where(values < lower, lower, upper)
        severities = 1 + np.abs(values - limits) / (2 * np.nanstd(results[:, column]) or np.inf)
        (days, onset_days), test_counts = np.full((2, len(results)), np.nan), np.ones(len(results), int)
        if squad.timeline and len((history := squad.timeline.history[metric.name]).value):
            panel = Panel(history.athlete, history.day, history.value)
            is_beyond = (panel.values < lower) | (panel.values > upper)
            onsets, athletes = np.minimum(panel.find_last(~is_beyond) + 1, panel.lasts), panel.subjects[panel.starts]
            days[athletes], onset_days[athletes] = panel.days[panel.lasts], panel.days[onsets]
            test_counts[athletes] = panel.lasts - onsets + 1
        fields = (values, limits, days[rows], onset_days[rows], test_counts[rows], severities)
        for row, *details in zip(rows.tolist(), *(field.tolist() for field in fields), strict=True):
            yield Alert(row, column, metric, "limit", None, *details)


def iter_suspect_alerts(squad: Squad) -> Iterator[Alert]:
    """Yield an alert for the last suspect result in the date window, for each athlete and metric.

    It is old if the athlete has a usable result from a later day.
    """
    suspects = squad.suspects
    if squad.timeline:
        suspects = suspects[~(suspects.day < squad.timeline.calendar.since)]
    suspects = suspects.sort_values("day", kind="stable").drop_duplicates(["athlete", "metric"], keep="last")
    rows, columns = (
        squad.results.index.get_indexer(pd.Index(suspects.athlete)),
        squad.results.columns.get_indexer(pd.Index(suspects.metric)),
    )
    metrics, result_days = list(squad.metrics.values()), squad.timeline.latest_on.to_numpy() if squad.timeline else None
    for row, column, day, value in zip(rows.tolist(), columns.tolist(), suspects.day, suspects.value, strict=True):
        if row >= 0 and column >= 0:
            is_old = result_days is not None and bool(result_days[row, column] > day)
            yield Alert(row, column, metrics[column], "suspect", None, value, np.nan, day, day, 1, 1.0, is_old=is_old)


def sort_alerts(squad: Squad, alerts: Iterable[Alert], recency: Recency | None) -> list[Alert]:
    """Mark the `alerts` on old results, and sort all: adverse, neutral, suspect, improvements; then by severity."""
    ids = squad.results.index.tolist()

    def get_sort_key(alert: Alert) -> tuple[int, bool, float, str, int]:
        category = 0 if alert.is_adverse else 3 if alert.is_improvement else 2 if alert.kind == "suspect" else 1
        return category, alert.is_old, -round(alert.severity, 9), ids[alert.athlete_index], alert.metric_index

    if recency:
        alerts = (
            alert._replace(is_old=True)
            if alert.kind != "suspect" and recency.is_old[alert.athlete_index, alert.metric_index]
            else alert
            for alert in alerts
        )
    return sorted(alerts, key=get_sort_key)
