"""Tables of alerts, with one row for each athlete."""

import math
from collections.abc import Mapping, Sequence
from functools import partial

from reporter.analysis.monitoring.records import Alert
from reporter.documents.changes import describe_alert, describe_alert_briefly, get_alert_style
from reporter.documents.context import PageContext
from reporter.documents.model import Block, Cell, Column, Heading, Medium, Paragraph, Row, Section, Table
from reporter.documents.phrases import get_athlete_findings, name_athlete, name_own_group, word
from reporter.documents.report.links import get_link
from reporter.documents.time_charts import draw_alert_sparkline
from reporter.findings.highlights import group_alerts
from reporter.model.messages import Message, Sentences, Series, Strong

_MAX_LISTED_ATHLETES = {"print": 40, "screen": 300}
_MAX_FURTHER_ALERTS = 3

message = partial(Message, "report/squad")
type AlertsByAthlete = Mapping[int, Sequence[Alert]]


def find_adverse_alerts(context: PageContext) -> AlertsByAthlete:
    return group_alerts(get_athlete_findings(context).alerts, lambda alert: alert.is_adverse)


def find_improvements(context: PageContext) -> AlertsByAthlete:
    return group_alerts(get_athlete_findings(context).alerts, lambda alert: alert.is_improvement)


def find_undirected_changes(context: PageContext) -> AlertsByAthlete:
    return group_alerts(get_athlete_findings(context).alerts, lambda alert: alert.verdict in ("higher", "lower"))


def describe_key(context: PageContext, *groups: AlertsByAthlete, has_course_band: bool = False) -> Sentences:
    """Explain the bands and the chance of a false alert, as far as the alert tables of `groups` have them."""
    changes = context.session.monitoring.changes
    shown = [alerts[0] for group in groups for alerts in group.values()]
    has_usual_band = changes is not None and any(
        math.isfinite(changes.usual_low[alert.athlete_index, alert.metric_index]) for alert in shown
    )
    return Sentences(
        has_usual_band and Message("report/summary", "key_usual_band"),
        has_course_band and Message("report/summary", "key_course_band"),
        any(alert.kind != "limit" for alert in shown) and Message("report/summary", "key_chance"),
    )


def build_alert_table(context: PageContext, alerts: AlertsByAthlete, max_rows: int) -> Table:
    """Return the first `max_rows` athletes of `alerts`, each with their most serious alert in full."""
    rows = []
    for athlete_index, (first, *others) in list(alerts.items())[:max_rows]:
        further = [word("with_detail", item=alert.metric, detail=describe_alert_briefly(alert)) for alert in others]
        cells = [
            Cell(
                name_athlete(context, athlete_index),
                "strong",
                name_own_group(context, athlete_index),
                link=get_link(context, athlete_index),
            ),
            Cell(
                describe_alert(context, first, Strong(first.metric)),
                note=message("further_alerts", alerts=Series(further, _MAX_FURTHER_ALERTS, "semicolon"))
                if further
                else None,
            ),
            Cell(picture=draw_alert_sparkline(context, first)),
            Cell(describe_alert_briefly(first), get_alert_style(first)),
        ]
        rows.append(Row(cells))
    columns = [Column(align="left", width=15), Column(align="left"), Column(align="center", width=16), Column(width=16)]
    return Table(columns, rows, style="alerts")


def build_alerts_section(context: PageContext, medium: Medium, shown_counts: Mapping[str, int]) -> Section | None:
    """Return the athletes with an alert, after the first `shown_counts` of each kind, which page one has."""
    kinds = {
        "attention": (Message("report/summary", "needs_attention"), find_adverse_alerts),
        "improvements": (Message("report/summary", "going_well"), find_improvements),
        "undirected": (message("undirected_changes"), find_undirected_changes),
    }
    blocks: list[Block] = []
    max_rows = _MAX_LISTED_ATHLETES[medium]
    for kind, (heading, find_alerts) in kinds.items():
        alerts = dict(list(context.compute_once(find_alerts).items())[shown_counts.get(kind, 0) :])
        if alerts:
            blocks += [Heading(heading), build_alert_table(context, alerts, max_rows)]
        if len(alerts) > max_rows:
            blocks.append(Paragraph(message("more_alerts", count=len(alerts) - max_rows), "key"))
    if not blocks:
        return None
    if not shown_counts and (key := describe_key(context, *(context.compute_once(find) for _, find in kinds.values()))):
        blocks.append(Paragraph(key, "key"))
    title = message("more_alerts_title" if shown_counts else "alerts_title")
    return Section("alerts", title, blocks, title)
