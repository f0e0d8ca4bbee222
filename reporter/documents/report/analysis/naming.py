"""Names for components, factors and the ends of their axes."""

from collections.abc import Iterable
from functools import partial

from reporter.documents.phrases import word
from reporter.findings.components import MAX_NAME_ITEMS, ComponentDescription, MetricSet
from reporter.findings.factors import Dimension
from reporter.model.messages import AthleteName, Content, Message, Sentences, Series

_message = partial(Message, "report/analysis")
_MAX_SENTENCE_ITEMS = 4


def name_athletes(athlete_ids: Iterable[str]) -> Series:
    return Series([AthleteName(athlete_id) for athlete_id in athlete_ids])


def _list_items(members: MetricSet) -> list[Content]:
    if members.curve_ranges:
        return [
            first if first == last else word("range", first=first, last=last) for first, last in members.curve_ranges
        ]
    return list(members.qualities or members.metrics)


def list_members(members: MetricSet, max_count: int = _MAX_SENTENCE_ITEMS) -> Series:
    return Series(_list_items(members), max_count)


def _abbreviate_members(members: MetricSet, max_count: int = MAX_NAME_ITEMS) -> Series:
    """Return the first `max_count` items of `members`, or its first range, without a count of the others."""
    return Series(_list_items(members)[: 1 if members.curve_ranges else max_count])


def _name_contrast(positive: Series, negative: Series) -> Content:
    if positive.items and negative.items:
        return _message("contrast", positive=positive, negative=negative)
    return positive if positive.items else negative


def name_component(description: ComponentDescription) -> Content:
    positive, negative = description.positive, description.negative
    if description.name:
        return description.name
    if description.is_general:
        return _message("all_round" if positive.has_direction else "general_level")
    name = _name_contrast(_abbreviate_members(positive), _abbreviate_members(negative))
    return _message("mainly", name=name) if positive.exceeds_name or negative.exceeds_name else name


def name_dimension(dimension: Dimension) -> Content:
    members = (list_members(metric_set, MAX_NAME_ITEMS + 1) for metric_set in (dimension.positive, dimension.negative))
    return dimension.name or dimension.singleton or _name_contrast(*members)


def _select_by_direction(members: MetricSet, has_direction: bool) -> MetricSet:
    """Return the part of `members` that has a direction, or the part that is neutral."""
    metrics = tuple(metric for metric in members.metrics if bool(metric.better) == has_direction)
    return members if len(metrics) == len(members.metrics) else MetricSet(metrics)


def describe_high_score(positive: MetricSet, negative: MetricSet) -> Message | Sentences:
    """Say which results go with a high score, where `positive` metrics rise with it and `negative` metrics fall."""
    better, weaker, higher, lower = (
        list_members(_select_by_direction(members, has_direction))
        for has_direction in (True, False)
        for members in (positive, negative)
    )
    if better.items and weaker.items and not (higher.items or lower.items):
        return _message("score_better_and_weaker", better=better, weaker=weaker)
    if higher.items and lower.items and not (better.items or weaker.items):
        return _message("score_higher_and_lower", higher=higher, lower=lower)
    lists = {"score_better": better, "score_higher": higher, "score_weaker": weaker, "score_lower": lower}
    return Sentences(*(_message(name, metrics=metrics) for name, metrics in lists.items() if metrics.items))


def name_axis_end(description: ComponentDescription, is_top: bool, max_count: int = MAX_NAME_ITEMS) -> Message:
    """Describe the athletes at one end of a component, by at most `max_count` metrics."""
    rising, falling = description.positive, description.negative
    if not is_top:
        rising, falling = falling, rising
    is_contrast = bool(rising and falling)
    if description.name and not is_contrast:
        return _message("end_named_high" if is_top else "end_named_low", name=description.name)
    if description.is_general and description.positive.has_direction:
        return _message("end_better_all_round" if is_top else "end_weaker_all_round")
    if description.is_general and description.positive.is_neutral:
        return _message("end_higher_in_most" if is_top else "end_lower_in_most")
    members = rising or falling
    has_direction = bool(members.metrics[0].better)
    metrics = _abbreviate_members(_select_by_direction(members, has_direction), max_count)
    if is_contrast:
        return _message("end_relatively_better" if has_direction else "end_relatively_higher", metrics=metrics)
    if rising:
        return _message("end_better" if has_direction else "end_higher", metrics=metrics)
    return _message("end_weaker" if has_direction else "end_lower", metrics=metrics)
