"""Validation that the rows which combine into one result are trials of one test."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import ErrorCollector, InputIssue
from reporter.ingest import notes
from reporter.ingest.metrics.label_columns import LabelColumn, find_label_columns
from reporter.ingest.metrics.measurements import FileMeasurements, MetricMeasurements
from reporter.ingest.metrics.scales import compute_consistent_ratio, find_scale_gap
from reporter.ingest.metrics.selection import SelectedMetric
from reporter.ingest.metrics.trial_remedies import make_different_scales_issue, make_different_tests_issue
from reporter.ingest.parsing.cells import cells_to_text
from reporter.ingest.parsing.label_patterns import are_stage_labels, strip_trial_number
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.readers.requested_columns import SHEET_COLUMN
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.notes import DataNote

# Labels whose results differ by this ratio for every athlete are different tests, even on different dates.
_MIN_TEST_RATIO = 1.3
_MAX_CONDITION_LEVELS = 12
_SAMPLE_SIZE = 2000
_GOLDEN_RATIO = (1 + 5**0.5) / 2
# Among the many metrics of a vendor's export, a noisy one can show two scales by chance.
_MIN_PROPORTION_OF_METRICS = 0.1


class TrialValidator:
    """A visit is one athlete on one day. `ignored_names` are columns that never name a test."""

    def __init__(
        self,
        athlete_indices: Mapping[ParsedTable, Array],
        days: Mapping[ParsedTable, Array],
        ignored_names: frozenset[str],
    ) -> None:
        tables = list(athlete_indices)
        athletes, all_days = (
            np.concatenate([by_table[table] for table in tables]) for by_table in (athlete_indices, days)
        )
        day_codes, distinct_days = pd.factorize(all_days, use_na_sentinel=False)
        visits = athletes.astype(np.int64) * len(distinct_days) + day_codes
        self.rows = pd.DataFrame({"athlete": athletes, "day": all_days, "visit": visits})
        row_counts = [len(table.ids) for table in tables]
        self.rows["table"] = np.repeat(np.arange(len(tables)), row_counts)
        self.rows["file"] = np.repeat(pd.Index([table.file for table in tables]).factorize()[0], row_counts)
        self.is_repeated = self.rows.visit.duplicated(keep=False).to_numpy() & (athletes >= 0)
        self.offsets = dict(zip(tables, np.cumsum([0, *row_counts]), strict=False))
        has_repeats = bool(self.is_repeated.any())
        label_columns = {table: find_label_columns(table, ignored_names, has_repeats) for table in tables}
        for table in tables:
            if has_repeats and table.label != table.file and table.dates and SHEET_COLUMN not in table.role_headers:
                label_columns[table].setdefault(normalise_name(SHEET_COLUMN), _make_sheet_column(table))
        self.columns = {}
        for name in dict.fromkeys(name for columns in label_columns.values() for name in columns):
            column = _concatenate_columns([(table, label_columns[table].get(name)) for table in tables])
            if _varies_within(self.rows.visit if column.role == "other" else self.rows.athlete, column.keys).any():
                self.columns[name] = column

    def validate_metrics(
        self, selected: Sequence[SelectedMetric], measurements: Mapping[str, MetricMeasurements], errors: ErrorCollector
    ) -> list[DataNote]:
        """Add at most one issue for each file to `errors`. Return notes on rows that `trials` combines nevertheless."""
        if not self.columns and not self.is_repeated.any():
            return []
        parts_by_metric = {
            name: parts
            for name, measured in measurements.items()
            if (parts := [part for part in measured.parts if len(part.rows)])
        }
        metrics = [metric for metric in selected if metric.name in parts_by_metric]
        thresholds = self._find_scale_gaps(metrics, parts_by_metric)
        pooling_notes: dict[tuple[str, str], DataNote] = {}
        issues: dict[str, InputIssue] = {}
        for metric in metrics:
            parts, threshold = parts_by_metric[metric.name], thresholds.get(metric.name)
            if (table := parts[0].table).file in issues or not (self.columns or threshold):
                continue
            rows = self._list_rows(metric, parts)
            columns = [column for column in self.columns.values() if _separates_tests(rows, column)]
            if threshold and not columns:
                columns = self._find_numeric_conditions(rows, threshold, metric)
            levels = {column.header: sorted(set(column.labels[rows.position]) - {""}) for column in columns}
            is_plainly_different = threshold and not all(map(are_stage_labels, levels.values()))
            if columns and (is_plainly_different or not metric.trials_rule):
                issues[table.file] = make_different_tests_issue(table, metric, rows, columns, selected, bool(threshold))
            elif columns:
                pooling_notes |= {
                    (table.file, header): notes.make_pooled_labels_note(table.label, header, labels)
                    for header, labels in levels.items()
                }
            elif threshold and metric.trials_rule:
                pooling_notes.setdefault(
                    (table.file, ""), notes.make_pooled_scales_note(table.label, metric.column.name)
                )
            elif threshold:
                issues[table.file] = make_different_scales_issue(table, metric, rows)
        errors.issues += issues.values()
        return list(pooling_notes.values())

    def _get_positions(self, parts: Sequence[FileMeasurements]) -> Array:
        return np.concatenate([self.offsets[part.table] + part.rows for part in parts])

    def _list_rows(self, metric: SelectedMetric, parts: Sequence[FileMeasurements]) -> pd.DataFrame:
        positions = self._get_positions(parts)
        rows = self.rows.iloc[positions].assign(
            value=np.concatenate([part.values for part in parts]), position=positions
        )
        if metric.spec.file and len(parts) > 1:
            # `file` confirms that the tables mean one test, so only the rows of one table are compared.
            return rows.assign(**{key: rows.groupby([key, "table"]).ngroup() for key in ("athlete", "visit")})
        return rows

    def _find_scale_gaps(
        self, metrics: Sequence[SelectedMetric], parts_by_metric: Mapping[str, list[FileMeasurements]]
    ) -> dict[str, float]:
        """Return the threshold between the two scales of each metric that has two within its visits."""
        thresholds_by_file: dict[str, dict[str, float | None]] = {}
        all_visits, table_indices = self.rows.visit.to_numpy(), self.rows.table.to_numpy()
        # Evenly spread in [0, 1) and equal within a visit, so that a sample holds whole visits.
        sample_keys = all_visits * _GOLDEN_RATIO % 1
        for metric in metrics if self.is_repeated.any() else ():
            parts = parts_by_metric[metric.name]
            positions = self._get_positions(parts)
            indices = np.flatnonzero(self.is_repeated[positions])
            indices = indices[sample_keys[positions[indices]] * len(indices) <= _SAMPLE_SIZE]
            visits = all_visits[positions[indices]] * len(self.offsets) + (
                table_indices[positions[indices]] if metric.spec.file else 0
            )
            threshold = find_scale_gap(visits, np.concatenate([part.values for part in parts])[indices])
            thresholds_by_file.setdefault(parts[0].table.file, {})[metric.name] = threshold
        return {
            name: threshold
            for thresholds in thresholds_by_file.values()
            if sum(map(bool, thresholds.values())) >= _MIN_PROPORTION_OF_METRICS * len(thresholds)
            for name, threshold in thresholds.items()
            if threshold
        }

    def _find_numeric_conditions(
        self, rows: pd.DataFrame, threshold: float, metric: SelectedMetric
    ) -> list[LabelColumn]:
        """Return a column with few values, such as a distance, that predicts which `rows` exceed `threshold`."""
        table = metric.parts[0][0]
        for header, cells in table.cells.items():
            if header not in table.role_headers and 1 < cells.nunique() <= min(_MAX_CONDITION_LEVELS, len(cells) / 3):
                column = _concatenate_columns([(other, _make_numeric_column(other, header)) for other in self.offsets])
                proportions = (rows.value > threshold).groupby(column.keys[rows.position]).mean()
                if ((proportions < 0.2) | (proportions > 0.8)).all() and _varies_within(
                    rows.visit, column.keys[rows.position]
                ).any():
                    return [column]
        return []


def _make_sheet_column(table: ParsedTable) -> LabelColumn:
    key = (
        strip_trial_number(table.sheet)
        if re.match("trial|attempt|try|rep", table.sheet, re.IGNORECASE)
        else table.sheet
    )
    return LabelColumn(SHEET_COLUMN, "other", *(np.full(len(table.ids), text, object) for text in (table.sheet, key)))


def _make_numeric_column(table: ParsedTable, header: str) -> LabelColumn | None:
    labels = cells_to_text(table.cells[header]).to_numpy(object) if header in table.cells else None
    return None if labels is None else LabelColumn(header, "other", labels, labels)


def _concatenate_columns(columns: Sequence[tuple[ParsedTable, LabelColumn | None]]) -> LabelColumn:
    present = [column for _, column in columns if column]
    blanks = [np.full(len(table.ids), "", object) for table, _ in columns]
    labels = np.concatenate(
        [column.labels if column else blank for (_, column), blank in zip(columns, blanks, strict=True)]
    )
    keys = np.concatenate(
        [column.keys if column else blank for (_, column), blank in zip(columns, blanks, strict=True)]
    )
    return LabelColumn(present[0].header, present[0].role, labels, keys)


def _varies_within(groups: pd.Series, keys: Array) -> Array:
    """Return the mask of rows whose group has more than one non-empty key."""
    pairs = pd.DataFrame({"group": groups.to_numpy(), "key": keys})[keys != ""].drop_duplicates()
    return np.asarray(groups.isin(pairs.group[pairs.group.duplicated()]))


def _separates_tests(rows: pd.DataFrame, column: LabelColumn) -> bool:
    """Return whether one metric's `rows` differ in `column` where they would be combined or compared."""
    rows = rows.assign(key=column.keys[rows.position])
    # A value that is repeated under two labels, such as a body mass, is one measurement.
    distinct_rows = rows.drop_duplicates(["visit", "value"])
    if column.header == SHEET_COLUMN:
        distinct_rows = distinct_rows.assign(visit=distinct_rows.groupby(["visit", "file"]).ngroup())
    if _varies_within(distinct_rows.visit, distinct_rows.key.to_numpy()).any():
        return True
    distinct_rows = distinct_rows[distinct_rows.key != ""]
    if column.role == "other" or not _varies_within(distinct_rows.athlete, distinct_rows.key.to_numpy()).any():
        return False
    # Labels of occasions follow one another in time, whereas different tests alternate or differ in scale.
    spans = distinct_rows.groupby("key").day.agg(["min", "max"]).sort_values("min")
    if column.role == "kind" or (spans["min"].to_numpy()[1:] <= spans["max"].to_numpy()[:-1]).any():
        return True
    medians = distinct_rows.pivot_table("value", "athlete", "key", "median").to_numpy().T
    return any(compute_consistent_ratio(medians[0], other) > _MIN_TEST_RATIO for other in medians)
