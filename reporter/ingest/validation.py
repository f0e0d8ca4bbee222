"""Validation of the spec against all the tables together, so that every error is reported at once."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from reporter.errors import ErrorCollector, InputIssue, format_quoted_list, suggest_match
from reporter.ingest.attributes import AttributeResolver
from reporter.ingest.identity.aliases import resolve_id
from reporter.ingest.metrics.selection import SelectedMetric
from reporter.ingest.parsing.label_patterns import are_stage_labels, sort_stage_labels
from reporter.ingest.readers.requested_columns import SHEET_COLUMN
from reporter.ingest.settings import format_settings
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.attribute_columns import get_attribute_columns
from reporter.model.observations import UNDATED, MetricTrials
from reporter.spec import Spec

_MAX_SUGGESTED_IDS = 5000


def validate_references(
    tables: Sequence[ParsedTable], selected: Sequence[SelectedMetric], ids: pd.Index, spec: Spec, errors: ErrorCollector
) -> None:
    """Check the columns, athletes and metrics that `spec` names outside [metrics]."""
    attributes = AttributeResolver(tables, {})
    for key, columns in get_attribute_columns(spec).items():
        for column in columns:
            with errors.collect():
                attributes.find_columns(column, key)
    for athlete in spec.supplementary.athletes:
        if resolve_id(athlete, ids, spec.data.aliases) is None:
            suggestion = suggest_match(athlete, ids[:_MAX_SUGGESTED_IDS])
            message = f'[supplementary] athletes: nobody has the id "{athlete}". {suggestion}'
            errors.add(InputIssue("unknown_athlete", message, athlete=athlete))
    active_names = [metric.name for metric in selected if not metric.is_supplementary and not metric.is_temporary]
    active_names += [name for name, entry in spec.metrics.items() if entry.is_derived]
    for key, axis_names in (("[pca] names", spec.pca.names), ("[factors] names", spec.factors.names)):
        for title, name in axis_names.items():
            if active_names and name not in active_names:
                message = (
                    f'{key}: "{title}" points to "{name}", which is not a metric. {suggest_match(name, active_names)}'
                )
                errors.add(InputIssue("unknown_metric", message, key=key, metric=name))


def validate_repeats(
    selected: Sequence[SelectedMetric], trials: Mapping[str, MetricTrials], ids: pd.Index, errors: ErrorCollector
) -> None:
    """Add an issue if an athlete has several undated results of a metric, and no rule combines them."""
    is_repeated = np.zeros(len(ids), bool)
    tables: dict[ParsedTable, None] = {}
    for metric in selected:
        if not metric.trials_rule and (undated_tables := [table for table, _ in metric.parts if not table.dates]):
            metric_trials = trials[metric.name]
            if (metric_trials.athlete[1:] > metric_trials.athlete[:-1]).all():
                continue
            counts = np.bincount(metric_trials.select(metric_trials.day == UNDATED).athlete, minlength=len(ids))
            if counts.max(initial=0) > 1:
                is_repeated |= counts > 1
                tables |= dict.fromkeys(undated_tables)
    if not tables:
        return
    labels, athletes, first_table = [table.label for table in tables], list(ids[is_repeated]), next(iter(tables))
    sheets, settings = [table.sheet for table in tables if table.file == first_table.file], dict[str, object]()
    message = (
        f"{', '.join(labels)}: these ids have more than one row: {format_quoted_list(athletes)}. "
        "If the rows are tests on "
        'different days, name the column under [data], as in date = "Date". '
        'If they are attempts, set trials = "mean", "best" or "last".'
    )
    if len(sheets) > 1 and not any(table.ids.duplicated().any() for table in tables):
        periods, split, namesakes = (
            {"periods": sort_stage_labels(sheets)},
            {"split": SHEET_COLUMN},
            {"id": [*first_table.options.id, SHEET_COLUMN]},
        )
        settings |= periods if are_stage_labels(sheets) else split if is_repeated.mean() > 1 / 3 else namesakes
        message += (
            f" If each sheet is a period, set {format_settings(periods)}; if a test, {format_settings(split)}; "
            f'if a team, {format_settings(namesakes)}. To read one, set sheet = "{sheets[0]}".'
        )
    errors.add(
        InputIssue("repeated_ids", message, file=first_table.file, files=labels, athletes=athletes, settings=settings)
    )
