"""Names and ranks, as every page words them."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial

from reporter.analysis.qualities import Quality
from reporter.analysis.ranking import OVERALL, Composite
from reporter.documents.context import PageContext
from reporter.findings.athletes import AthleteFindings, Rank
from reporter.i18n.user_text import truncate_middle
from reporter.model.messages import AthleteName, Content, Day, Difference, Message, Ordinal, Result, Series
from reporter.model.squad import Metric

MAX_GROUP_LABEL_LENGTH = 40
# A label this short, such as "F" or "12", needs the name of its column.
_MAX_CRYPTIC_LABEL_LENGTH = 2

word = partial(Message, "wording")


def get_athlete_findings(context: PageContext) -> AthleteFindings:
    return context.compute_once(_create_athlete_findings)


def _create_athlete_findings(context: PageContext) -> AthleteFindings:
    return AthleteFindings(context.session, context.scope)


def name_athlete(context: PageContext, athlete_index: int) -> AthleteName:
    return AthleteName(context.squad.results.index[athlete_index])


def name_athletes(context: PageContext, athlete_indices: Iterable[int], max_count: int = 4) -> Series:
    return Series([name_athlete(context, index) for index in athlete_indices], max_count)


def name_group(context: PageContext, labels: Sequence[str]) -> Content:
    """`labels` are values of the first group columns. None stands for the whole squad."""
    if not labels:
        return word("whole_squad")
    pairs = zip(context.squad.groups.columns, labels, strict=False)
    return Series([name_level(column, label) for column, label in pairs], style="comma")


def name_level(column: str, label: str) -> Content:
    if not label:
        return word("not_recorded", column=column)
    return (
        f"{column} {label}"
        if len(label) <= _MAX_CRYPTIC_LABEL_LENGTH
        else truncate_middle(label, MAX_GROUP_LABEL_LENGTH)
    )


def name_own_group(context: PageContext, athlete_index: int) -> Content:
    """Return the athlete's value in the narrowest group column, or None without groups."""
    groups = context.squad.groups
    return name_level(groups.columns[-1], str(groups.iat[athlete_index, -1])) if len(groups.columns) else None


def name_composite(context: PageContext, composite: Composite) -> Content:
    """A quality without a name is called after one of its metrics."""
    if composite.name:
        return truncate_middle(composite.name, MAX_GROUP_LABEL_LENGTH)
    if composite.key == OVERALL:
        return word("overall")
    return word("unnamed_quality", metric=get_label_metric(composite))


def get_label_metric(composite: Composite) -> Metric:
    return (
        composite.label_metrics if isinstance(composite, Quality) and composite.label_metrics else composite.metrics
    )[0]


def sort_metrics(context: PageContext, metrics: Iterable[Metric]) -> list[Metric]:
    """Return `metrics` in the order of the spec."""
    names = {metric.name for metric in metrics}
    return [metric for metric in context.scope.metrics if metric.name in names]


def describe_rank(rank: Rank) -> Message:
    return word("tied_rank_of" if rank.tie_count else "rank_of", rank=Ordinal(int(rank.position)), size=int(rank.size))


def describe_short_rank(rank: Rank) -> Content:
    ordinal = Ordinal(int(rank.position))
    return word("tied_rank", rank=ordinal) if rank.tie_count else ordinal


def describe_level(value: float, metric: Metric, with_unit: bool = True) -> Content:
    """Return a median, target or limit of `metric`. That of an asymmetry is a magnitude, which has no side."""
    if metric.better != "zero":
        return Result(value, metric, with_unit)
    return Difference(abs(value), replace(metric, decimals=0) if float(value).is_integer() else metric)


def describe_periods(periods: Iterable[tuple[float, float]]) -> Series:
    return Series(
        [Day(last) if first == last else word("range", first=Day(first), last=Day(last)) for first, last in periods]
    )


def to_sort_value(value: float) -> float | None:
    return None if math.isnan(value) else round(value, 6)
