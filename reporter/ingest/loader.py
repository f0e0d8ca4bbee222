"""The ingest pipeline: sources to Observations."""

import datetime as dt
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import ErrorCollector, InputError
from reporter.ingest import notes
from reporter.ingest.attributes import AttributeResolver
from reporter.ingest.date_validation import RowDates, resolve_row_dates
from reporter.ingest.derived import list_inputs
from reporter.ingest.identity.aliases import resolve_id
from reporter.ingest.identity.conflicts import find_identity_conflict
from reporter.ingest.identity.roster import resolve_members
from reporter.ingest.merge import merge_trials
from reporter.ingest.metrics.cell_errors import CellErrorCollector
from reporter.ingest.metrics.measurements import MetricMeasurements, MetricReader
from reporter.ingest.metrics.metadata import create_metrics
from reporter.ingest.metrics.pooling_validation import validate_pooling, validate_scales
from reporter.ingest.metrics.selection import ColumnIndex, SelectedMetric, select_formula_inputs, select_metrics
from reporter.ingest.metrics.trial_validation import TrialValidator
from reporter.ingest.norms import attach_norms
from reporter.ingest.parsing import date_order
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.postprocessing import postprocess_observations
from reporter.ingest.readers import limits
from reporter.ingest.readers.sources import Data
from reporter.ingest.tables.loader import load_parsed_tables
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.ingest.targets import validate_target_groups
from reporter.ingest.validation import validate_references, validate_repeats
from reporter.model.calendar import PERIOD_SPACING_DAYS, to_day_number
from reporter.model.metric import Metric
from reporter.model.notes import DataNote
from reporter.model.observations import Observations
from reporter.model.snapshot import create_snapshot
from reporter.model.squad import Squad
from reporter.spec import Spec


def read_squad(data: Data, spec: Spec) -> Squad:
    """Read `data`, and return its snapshot in the date window of `spec`."""
    squad = create_snapshot(read_observations(data, spec), spec)
    validate_target_groups(squad)
    return attach_norms(squad, spec.profiles.norms) if spec.profiles.norms else squad


def read_observations(data: Data, spec: Spec) -> Observations:
    """Read and validate every trial in `data`. Raise one InputError with all the errors found."""
    formula_inputs = list_inputs(spec)
    tables, inputs = load_parsed_tables(data, spec, formula_inputs)
    ids, member_notes = resolve_members(tables, spec)
    athlete_indices = {table: ids.get_indexer(pd.Index(table.ids)) for table in tables}
    cell_errors = CellErrorCollector(errors := ErrorCollector())
    column_index = ColumnIndex(tables, [entry.column or key for key, entry in spec.metrics.items()])
    selected, selection_notes = select_metrics(column_index, spec, errors)
    with errors.collect():
        selected += select_formula_inputs(formula_inputs, column_index, selected, spec)
    limits.check_shape("The table of athletes by metrics", len(ids), len(selected))
    measurements = _read_measurements(selected, column_index, athlete_indices, cell_errors)
    validate_references(tables, selected, ids, spec, errors)
    pooling_notes = validate_pooling(selected, measurements, tables, errors)
    dates = None
    with errors.collect():
        dates = resolve_row_dates(_find_result_rows(tables, measurements), spec, cell_errors)
        pooling_notes += _validate_rows(selected, measurements, athlete_indices, dates, spec, errors)
    if not errors.issues:
        validate_scales(selected, measurements, errors)
    cell_errors.raise_if_any()
    assert dates
    metrics = create_metrics(selected, measurements, spec)
    table_notes = [note for table in tables for note in table.notes]
    cell_notes = _make_cell_notes(selected, metrics, measurements, cell_errors, spec)
    period_labels = {float(PERIOD_SPACING_DAYS * index): label for index, label in enumerate(spec.data.periods)}
    ambiguous_dates = date_order.find_ambiguous_dates(dates.orders)

    def create_observations(days: Mapping[ParsedTable, Array]) -> Observations:
        trials = {name: merge_trials(measurements[name], athlete_indices, days) for name in metrics}
        validate_repeats(selected, trials, ids, errors)
        errors.raise_if_any()
        observations = Observations(
            athlete_ids=ids,
            metrics=metrics,
            trials=trials,
            attributes=AttributeResolver(tables, days),
            yearly=all(table.dates.yearly for table in tables if table.dates),
            as_typed=ambiguous_dates | period_labels,
            period_labels=period_labels,
            notes=(*table_notes, *member_notes, *selection_notes, *pooling_notes, *dates.notes, *cell_notes),
            inputs=tuple(inputs),
            id_column=" ".join(tables[0].options.id),
            supplementary_ids=tuple(
                resolve_id(name, ids, spec.data.aliases) or name for name in spec.supplementary.athletes
            ),
        )
        return postprocess_observations(observations, spec, [metric.name for metric in selected if metric.is_temporary])

    observations = create_observations(dates.days)
    if ambiguous_dates:
        month_first_observations = create_observations(dates.get_month_first_days())
        if _summarise_snapshot(observations, spec) != _summarise_snapshot(month_first_observations, spec):
            raise date_order.make_date_order_error(dates.orders)
    return observations


def _read_measurements(
    selected: Sequence[SelectedMetric],
    column_index: ColumnIndex,
    athlete_indices: Mapping[ParsedTable, Array],
    cell_errors: CellErrorCollector,
) -> dict[str, MetricMeasurements]:
    member_masks = {table: indices >= 0 for table, indices in athlete_indices.items()}
    placeholders = {
        normalise_name(metric.column.base_name): metric.spec.missing for metric in selected if metric.spec.missing
    }
    reader, measurements = MetricReader(column_index, member_masks, cell_errors, placeholders), {}
    for metric in selected:
        with cell_errors.errors.collect():
            measurements[metric.name] = reader.read_metric(metric)
    return measurements


def _find_result_rows(
    tables: Sequence[ParsedTable], measurements: Mapping[str, MetricMeasurements]
) -> dict[ParsedTable, Array]:
    masks = {table: np.zeros(len(table.ids), bool) for table in tables}
    for measured in measurements.values():
        for part in measured.parts:
            masks[part.table][part.rows] = True
    return masks


def _validate_rows(
    selected: Sequence[SelectedMetric],
    measurements: Mapping[str, MetricMeasurements],
    athlete_indices: Mapping[ParsedTable, Array],
    dates: RowDates,
    spec: Spec,
    errors: ErrorCollector,
) -> list[DataNote]:
    """Check that each id is one person, and then that each person's rows on one date are trials of one test."""
    if conflict := find_identity_conflict(list(athlete_indices), athlete_indices, dates.days, spec):
        errors.add(conflict)
        return []
    ignored_names = {metric.column.header for metric in selected} | {spec.profiles.comment or "", spec.data.name or ""}
    validator = TrialValidator(athlete_indices, dates.days, frozenset(map(normalise_name, ignored_names)))
    return validator.validate_metrics(selected, measurements, errors)


def _make_cell_notes(
    selected: Sequence[SelectedMetric],
    metrics: Mapping[str, Metric],
    measurements: Mapping[str, MetricMeasurements],
    cell_errors: CellErrorCollector,
    spec: Spec,
) -> list[DataNote]:
    """Return the notes on converted, missing and skipped cells. None quotes a cell that the report may not show."""
    shown = [metrics[metric.name] for metric in selected if "report" in metric.spec.show and not metric.is_temporary]
    hidden_columns = {normalise_name(metric.column) for metric in metrics.values() if "report" not in metric.show}
    cell_notes = [
        notes.make_converted_units_note(metric, units, metric.unit)
        for metric in shown
        if (units := measurements[metric.name].converted_units) and not metric.inputs
    ]
    names_by_column: dict[str, list[str]] = {}
    for metric in shown:
        if (column := normalise_name(metric.column)) not in hidden_columns:
            names_by_column.setdefault(column, []).append(metric.name)
    column_counts = [(names, cell_errors.missing_tokens[column]) for column, names in names_by_column.items()]
    cell_notes += filter(None, [notes.make_missing_tokens_note(column_counts)])
    if cell_errors.skipped:
        # A shown metric may be withheld later for revealing a hidden one, so then no result is quoted.
        has_hidden = any("report" not in entry.show for entry in spec.metrics.values())
        headers = {column.header for metric in selected if not metric.is_temporary for _, column in metric.parts}
        quoted_columns = {*(() if has_hidden else headers), *spec.data.date}
        cell_notes.append(notes.make_skipped_cells_note(list(dict.fromkeys(cell_errors.skipped)), quoted_columns))
    return cell_notes


def _summarise_snapshot(observations: Observations, spec: Spec) -> list[bytes] | list[str]:
    """Return everything in the snapshot that the order of day and month must not change, or the snapshot's errors."""
    try:
        squad = create_snapshot(observations, spec)
    except InputError as error:
        return error.faults
    baseline = spec.profiles.baseline
    baseline_day = to_day_number(baseline, is_end=True) if isinstance(baseline, int | dt.date) else np.inf
    histories = squad.timeline.history.values() if squad.timeline else ()
    arrays = [array for history in histories for array in (history.athlete, history.value, history.day <= baseline_day)]
    return [array.tobytes() for array in (squad.results.to_numpy(), *arrays)]
