"""Selection of the metrics: the columns that the spec names or matches, or else every column of results."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from reporter.errors import ErrorCollector, InputIssue, make_input_error, suggest_match
from reporter.ingest.metrics.column_classification import ColumnSources, get_exclusion_reason, infer_unit
from reporter.ingest.notes import make_unused_columns_notes
from reporter.ingest.parsing.normalisation import NameIndex, is_pattern, matches_pattern, normalise_name
from reporter.ingest.parsing.units import FEET_UNIT, get_conversion_factor, split_unit
from reporter.ingest.tables.loader import matches_file_pattern
from reporter.ingest.tables.parsed_table import Column, ParsedTable
from reporter.model.attribute_columns import list_attribute_columns
from reporter.model.notes import DataNote
from reporter.spec import MetricSpec, Spec, merge_metric_specs
from reporter.spec.schema import Trials

__all__ = [
    "ColumnIndex",
    "ColumnSources",
    "SelectedMetric",
    "get_exclusion_reason",
    "infer_unit",
    "select_formula_inputs",
    "select_metrics",
]


@dataclass(frozen=True)
class SelectedMetric:
    """A metric, and its column in each table that has it. A temporary metric is read only as a formula's input."""

    name: str
    spec: MetricSpec
    parts: ColumnSources
    split: str = ""
    # The unit in the name of the column that the spec asks for.
    requested_unit: str = ""
    is_supplementary: bool = False
    is_temporary: bool = False

    @property
    def column(self) -> Column:
        return self.parts[0][1]

    @property
    def trials_rule(self) -> Trials | None:
        return self.spec.trials or next((table.options.trials for table, _ in self.parts if table.options.trials), None)


class ColumnIndex:
    """Every candidate metric in every table.

    Headers in different tables are one column if they differ only in case, or in a unit that can be converted,
    unless both are among `requested_names`.
    """

    def __init__(self, tables: Sequence[ParsedTable], requested_names: Iterable[str] = ()) -> None:
        self.tables = tables
        self.bases: dict[str, ColumnSources] = {}
        self.splits: dict[str, ColumnSources] = {}
        self._synonyms: dict[str, str] = {}
        self._requested_names = set(map(normalise_name, requested_names))
        for table in tables:
            earlier_names, own_names = NameIndex(self.bases), NameIndex(table.columns)
            absent_names = {
                normalise_name(split_unit(name)[0]): name for name in self.bases if not own_names.find(name)
            }
            for base_name, columns in table.columns.items():
                name = earlier_names.find(base_name) or self._find_synonym(base_name, absent_names) or base_name
                for column in columns:
                    self.bases.setdefault(name, []).append((table, column))
                    if column.split:
                        self.splits.setdefault(f"{name} ({column.split})", []).append((table, column))
        self.name_index = NameIndex([*self.bases, *self.splits, *self._synonyms])

    def _find_synonym(self, base_name: str, names_by_stem: dict[str, str]) -> str | None:
        """Return the one of `names_by_stem` that is `base_name` in another unit."""
        stem, unit = split_unit(base_name)
        name = names_by_stem.get(normalise_name(stem), "")
        are_both_requested = self._requested_names >= {normalise_name(name), normalise_name(base_name)}
        if not unit or not name or are_both_requested or not get_conversion_factor(unit, split_unit(name)[1]):
            return None
        self._synonyms[base_name] = names_by_stem.pop(normalise_name(stem))
        return name

    def find_sources(self, name: str) -> ColumnSources:
        match = self.name_index.find(name) or ""
        return self.bases.get(self._synonyms.get(match, match)) or self.splits.get(match, [])

    def resolve(self, name: str, spec: MetricSpec) -> list[SelectedMetric]:
        """Return the metric `name`, or one metric for each level if its column is split."""
        column_name = spec.column or name
        tables = [
            table
            for table in self.tables
            if spec.file is None
            or matches_file_pattern(spec.file, table.file)
            or matches_pattern(spec.file, table.label)
        ]
        for table in tables:
            table.check_unique_header(column_name)
        match = self.name_index.find(column_name) or ""
        sources = [source for source in self.find_sources(column_name) if source[0] in tables]
        if not sources:
            location = f'files that match "{spec.file}"' if spec.file else ", ".join(table.label for table in tables)
            if any(table.header_index.find(column_name) for table in tables):
                message = f'[metrics] "{column_name}" is already the id, date, split or long column of {location}.'
                raise make_input_error("column_already_used", message, column=column_name)
            suggestion = suggest_match(column_name, self.name_index.names)
            message = f'[metrics] "{name}": no column "{column_name}" in {location}. {suggestion}'
            raise make_input_error("unknown_column", message, key="[metrics]", column=column_name)
        if match in self.splits and match not in self.bases:
            return [SelectedMetric(name, spec, sources)]
        sources_by_level: dict[str, ColumnSources] = {}
        for table, column in sources:
            sources_by_level.setdefault(normalise_name(column.split), []).append((table, column))
        levels = {parts[0][1].split: parts for parts in sources_by_level.values()}
        return [
            SelectedMetric(f"{name} ({level})" if level else name, spec, parts, level, split_unit(match)[1])
            for level, parts in levels.items()
        ]

    def infer_spec(self, base_name: str) -> MetricSpec:
        is_feet = infer_unit(base_name, self.bases[base_name]) == FEET_UNIT
        return MetricSpec(unit=FEET_UNIT) if is_feet else MetricSpec()


def select_metrics(
    column_index: ColumnIndex, spec: Spec, errors: ErrorCollector
) -> tuple[list[SelectedMetric], list[DataNote]]:
    """Return the metrics that are read from columns. Derived metrics are not among them."""
    supplementary_names = spec.supplementary.metrics
    reserved_names = set(map(normalise_name, (*list_attribute_columns(spec), *spec.data.where)))
    described_names = NameIndex(spec.metrics)
    entries = spec.metrics | {name: MetricSpec() for name in supplementary_names if not described_names.find(name)}
    patterns = {
        key: entry
        for key, entry in entries.items()
        if is_pattern(key) and not (entry.column or entry.is_derived or column_index.name_index.find(key))
    }
    explicit_names = {normalise_name(key) for key in entries if key not in patterns}
    derived_names = [key for key, entry in entries.items() if entry.is_derived]
    selected: dict[str, SelectedMetric] = {}
    notes: list[DataNote] = []
    # A saved model needs all its metrics, even from one athlete who missed a test.
    model_reasons = ["empty", "constant"] if spec.analysis.model else []

    def add_metric(name: str, entry: MetricSpec) -> None:
        # A pattern's keys hold for every match, so that describing one metric cannot undo the pattern's `show`.
        pattern_specs = [pattern_spec for key, pattern_spec in patterns.items() if matches_pattern(key, name)]
        is_supplementary = any(
            normalise_name(name) == normalise_name(key) or (key in patterns and matches_pattern(key, name))
            for key in supplementary_names
        )
        for metric in column_index.resolve(name, merge_metric_specs(name, pattern_specs, entry)):
            if not (metric.split and normalise_name(metric.name) in explicit_names):
                selected[metric.name] = replace(metric, is_supplementary=is_supplementary)

    if not set(map(normalise_name, spec.metrics)) - set(map(normalise_name, supplementary_names)):
        reasons = {
            base_name: get_exclusion_reason(base_name, sources)
            for base_name, sources in column_index.bases.items()
            if normalise_name(base_name) not in reserved_names and normalise_name(base_name) not in explicit_names
        }
        accepted_reasons = {None, *model_reasons, *(() if None in reasons.values() else ["constant"])}
        for base_name, reason in reasons.items():
            if reason in accepted_reasons:
                add_metric(base_name, column_index.infer_spec(base_name))
        notes += make_unused_columns_notes(
            {name: reason for name, reason in reasons.items() if reason not in accepted_reasons}
        )
    for key, entry in entries.items():
        with errors.collect():
            if key in patterns:
                for base_name in _match_columns(key, column_index, reserved_names, derived_names, model_reasons):
                    if normalise_name(base_name) not in explicit_names:
                        add_metric(base_name, column_index.infer_spec(base_name))
            elif not entry.is_derived:
                add_metric(key, entry)
    if not errors.issues and not derived_names and all(metric.is_supplementary for metric in selected.values()):
        files = [table.label for table in column_index.tables]
        message = f"{', '.join(files)}: no column of results was found. Name the columns under [metrics]."
        errors.add(InputIssue("no_metrics", message, files=files))
    return list(selected.values()), notes


def select_formula_inputs(
    input_names: Iterable[str], column_index: ColumnIndex, selected: Sequence[SelectedMetric], spec: Spec
) -> list[SelectedMetric]:
    """Return a temporary metric for each of `input_names` that is a column but no metric."""
    known_names = set(map(normalise_name, (*spec.metrics, *(metric.name for metric in selected))))
    inputs = []
    for name in input_names:
        if normalise_name(name) not in known_names and (match := column_index.name_index.find(name)):
            known_names.add(normalise_name(name))
            entry = column_index.infer_spec(match) if match in column_index.bases else MetricSpec()
            inputs += [replace(metric, is_temporary=True) for metric in column_index.resolve(match, entry)]
    return inputs


def _match_columns(
    pattern: str,
    column_index: ColumnIndex,
    reserved_names: set[str],
    derived_names: Sequence[str],
    accepted_reasons: Sequence[str],
) -> list[str]:
    matches = [
        base_name
        for base_name, sources in column_index.bases.items()
        if matches_pattern(pattern, base_name)
        and normalise_name(base_name) not in reserved_names
        and get_exclusion_reason(base_name, sources) in (None, "constant", *accepted_reasons)
    ]
    if not matches and not any(matches_pattern(pattern, name) for name in derived_names):
        suggestion = suggest_match(pattern.strip("*"), column_index.bases)
        message = f'[metrics] "{pattern}" matches no column of results. {suggestion}'
        raise make_input_error("unmatched_pattern", message, pattern=pattern)
    return matches
