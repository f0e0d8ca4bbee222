"""Validation that a metric's values from several tables, and within a column, are one test on one scale."""

import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import ErrorCollector, InputIssue
from reporter.ingest import notes
from reporter.ingest.identity.aliases import list_ids
from reporter.ingest.metrics.label_columns import LabelColumn, find_label_columns
from reporter.ingest.metrics.measurements import FileMeasurements, MetricMeasurements
from reporter.ingest.metrics.scales import compute_consistent_ratio, find_mixed_scales
from reporter.ingest.metrics.selection import SelectedMetric
from reporter.ingest.readers.raw_table import format_row_numbers
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.notes import DataNote

_MAX_SAME_TEST_RATIO = 1.3


class PoolingValidator:
    def __init__(self, tables: Sequence[ParsedTable]) -> None:
        self._tables = tables
        self._label_columns: dict[ParsedTable, dict[str, LabelColumn]] = {}

    def find_conflict(self, first: FileMeasurements, second: FileMeasurements) -> str | None:
        """Return why two tables' results under one name may not be one test, or None."""
        if first.table is second.table:
            return None
        if not first.table.has_same_layout(second.table):
            return "they have different columns"
        first_columns, second_columns = (self._get_label_columns(part.table) for part in (first, second))
        for name, column in first_columns.items():
            if column.role == "kind" and name in second_columns:
                first_keys, second_keys = (
                    set(column.keys[first.rows]) - {""},
                    set(second_columns[name].keys[second.rows]) - {""},
                )
                if first_keys and second_keys and first_keys.isdisjoint(second_keys):
                    return f'they differ in "{column.header}"'
        (first_athletes, first_medians), (second_athletes, second_medians) = map(self._compute_medians, (first, second))
        _, first_indices, second_indices = np.intersect1d(first_athletes, second_athletes, True, return_indices=True)
        ratio = compute_consistent_ratio(first_medians[first_indices], second_medians[second_indices])
        if ratio > _MAX_SAME_TEST_RATIO:
            return f"every athlete's result differs, typically by a factor of {ratio:.1f}"
        return None

    @cached_property
    def _athlete_indices(self) -> dict[ParsedTable, Array]:
        ids = pd.Index(list_ids(self._tables), dtype=object)
        return {table: ids.get_indexer(pd.Index(table.ids)) for table in self._tables}

    def _compute_medians(self, part: FileMeasurements) -> tuple[Array, Array]:
        """Return the indices of the athletes in `part`, and the median of each one's values."""
        athletes = self._athlete_indices[part.table][part.rows]
        order = np.lexsort((part.values, athletes))
        distinct_athletes, starts, counts = np.unique(athletes[order], return_index=True, return_counts=True)
        values = part.values[order]
        return distinct_athletes, (values[starts + (counts - 1) // 2] + values[starts + counts // 2]) / 2

    def _get_label_columns(self, table: ParsedTable) -> dict[str, LabelColumn]:
        if table not in self._label_columns:
            self._label_columns[table] = find_label_columns(table, frozenset(), has_repeats=False)
        return self._label_columns[table]


def validate_pooling(
    selected: Sequence[SelectedMetric],
    measurements: Mapping[str, MetricMeasurements],
    tables: Sequence[ParsedTable],
    errors: ErrorCollector,
) -> list[DataNote]:
    """Add an issue for each metric whose tables may hold different tests. Return notes on the tables that stack."""
    validator = PoolingValidator(tables)
    metrics_by_tables: dict[tuple[str, ...], list[str]] = {}
    for metric in selected:
        parts = (
            [part for part in measurements[metric.name].parts if len(part.rows)] if metric.name in measurements else []
        )
        if len(labels := tuple(dict.fromkeys(part.table.label for part in parts))) > 1:
            metrics_by_tables.setdefault(labels, []).append(metric.name)
        for first, second in itertools.pairwise(parts if metric.spec.file is None else []):
            if conflict := validator.find_conflict(first, second):
                column = metric.spec.column or metric.column.base_name
                choice = first.table.label if first.table.file == second.table.file else first.table.file
                message = (
                    f'"{column}" is in both {first.table.label} and {second.table.label}, '
                    f"and may not be one test: {conflict}. "
                    f'Give the metric file = "{choice}" to take one, or file = "*" to pool them; '
                    'or rename one under [files."..."].'
                )
                errors.add(
                    InputIssue(
                        "metric_in_different_tests", message, column=column, files=[first.table.file, second.table.file]
                    )
                )
                break
    return [notes.make_stacked_note(labels, names) for labels, names in metrics_by_tables.items()]


def validate_scales(
    selected: Sequence[SelectedMetric], measurements: Mapping[str, MetricMeasurements], errors: ErrorCollector
) -> None:
    """Add an issue for each metric whose values are in two units that no cell states. `valid` confirms its values."""
    for metric in selected:
        parts = measurements[metric.name].parts
        values = np.concatenate([part.values for part in parts])
        if metric.spec.valid or not (scales := find_mixed_scales(values)):
            continue
        threshold, factor = scales
        is_lower_rarer = 2 * np.count_nonzero((values > 0) & (values < threshold)) <= np.count_nonzero(values > 0)
        masks = ((part, ((part.values < threshold) == is_lower_rarer) & (part.values > 0)) for part in parts)
        part, is_rarer = next((part, mask) for part, mask in masks if mask.any())
        rows = part.table.ids.index[part.rows[is_rarer]].tolist()
        usual_value = np.median(values[((values < threshold) != is_lower_rarer) & (values > 0)])
        message = (
            f'{part.table.label}, column "{metric.column.name}", row {format_row_numbers(rows)}: values such as '
            f"{part.values[is_rarer][0]:g} are on another scale than the usual {usual_value:g}, by a factor "
            f"of about {factor}. "
            "Retype them in one unit, or type the unit in every cell. "
            "If all are real, give the metric valid = [lowest, highest]."
        )
        errors.add(InputIssue("mixed_scales", message, file=part.table.file, column=metric.column.name, rows=rows))
