"""Validation of targets that are given by group."""

from collections.abc import Mapping

from reporter.errors import ErrorCollector, InputIssue, suggest_match
from reporter.model.references import fold_label, list_group_keys
from reporter.model.squad import Squad


def validate_target_groups(squad: Squad) -> None:
    """Raise an InputError for each group in a target that no athlete of the data, current or not, belongs to."""
    targets = {name: metric.target for name, metric in squad.metrics.items() if isinstance(metric.target, Mapping)}
    if not targets:
        return
    attributes, ids, errors = squad.observations.attributes, squad.observations.athlete_ids, ErrorCollector()
    labels = [attributes.get_labels(column, "[data] group", ids, squad.last_day) for column in squad.groups.columns]
    keys = list_group_keys([column.to_numpy(object) for column in labels])
    known = {fold_label(key): key for column in keys for key in sorted(set(column)) if key}
    for name, by_group in targets.items():
        for group in by_group:
            if fold_label(group) not in known:
                hint = suggest_match(group, known.values()) if labels else "A target by group needs [data] group."
                message = f'[metrics] "{name}" has a target for "{group}", which is not a group. {hint}'
                errors.add(InputIssue("unknown_target_group", message, metric=name, group=group))
    errors.raise_if_any()
