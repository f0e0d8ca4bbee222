"""The section on multivariate outliers."""

from functools import partial

from reporter.documents.model import BulletList, Paragraph, Section
from reporter.documents.report.analysis.view import PcaView
from reporter.model.messages import AthleteName, Message, Result, Sentences

_message = partial(Message, "report/unusual")
_MAX_LISTED_ATHLETES = 8


def build_section(view: PcaView) -> Section | None:
    outliers = view.components.outliers
    if outliers.empty:
        return None
    listed = outliers[["kind", "metric", "is_high"]].head(_MAX_LISTED_ATHLETES)
    items = [_describe_outlier(view, *row) for row in listed.itertuples()]
    key = Sentences(len(items) < len(outliers) and _message("truncated", count=len(items)), _message("advice"))
    heading = _message("heading", count=len(outliers))
    return Section("unusual", heading, [BulletList(items), Paragraph(key, "key")], _message("short_title"))


def _describe_outlier(view: PcaView, athlete_id: str, kind: str, metric_name: str, is_high: bool) -> Message:
    squad = view.context.squad
    metric = squad.metrics[metric_name]
    if kind == "far":
        name = "far_on_components"
    elif not view.keys:
        name = "far_from_others"
    elif metric.better:
        name = "better_than_expected" if is_high else "weaker_than_expected"
    else:
        name = "higher_than_expected" if is_high else "lower_than_expected"
    result = Result(squad.results[metric_name][athlete_id], metric)
    return _message(name, athlete=AthleteName(athlete_id), metric=metric, result=result)
