"""One MetricCandidate for each metric that the columns could give, matched with the catalogue."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import ErrorCollector
from reporter.ingest.metrics.cell_errors import CellErrorCollector
from reporter.ingest.metrics.measurements import FileMeasurements, MetricReader
from reporter.ingest.metrics.pooling_validation import PoolingValidator
from reporter.ingest.metrics.selection import ColumnIndex, get_exclusion_reason
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.parsing.units import FEET_UNIT
from reporter.ingest.tables.loader import matches_file_pattern
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.metric import Notation
from reporter.spec_inference.catalogue import MetricMatch, ParsedHeader, match_metric, parse_header

_SAMPLE_SIZE = 5000
_MAX_BODY_SIZE_RATIO = 1.15
_YEAR_RANGE = (1930, 2060)
_MAX_YEAR_SPAN = 60
_MIN_TIME_OF_DAY_SECONDS = 6 * 3600
_MAX_TYPICAL_HOURS = 12
_INGEST_REASONS = {
    "counter": "a counter or a label",
    "constant": "constant: the same in every row",
    "date": "a date or a time of day",
    "text": "text, not numbers",
    "empty": "empty",
}


class Exclusion(Enum):
    """Why a candidate is commented out. The value heads its group of lines."""

    SURPLUS = "More results, left out to keep the profile short"
    DUPLICATE = "Nearly the same as a metric above"
    ATTEMPT = "Attempts, of which the best is above"
    BODY_MASS = "Body mass, and what would give it away: for use with per"
    NOT_CURRENT = "Too few current results"
    NOT_A_RESULT = "Not results"


@dataclass(eq=False)
class MetricCandidate:
    """One metric. Its spec `key` and `source_keys` are shared with the other levels of a split column."""

    key: str
    column: str
    header: ParsedHeader
    level: str = ""
    file_tag: str = ""
    source_keys: dict[str, Any] = field(default_factory=dict)
    parts: Sequence[FileMeasurements] = ()
    unit: str = ""
    notation: Notation = "plain"
    match: MetricMatch | None = None
    exclusion: Exclusion | None = None
    comment: str = ""
    checks: list[str] = field(default_factory=list)
    is_skewed: bool = False

    @property
    def name(self) -> str:
        return f"{self.key} ({self.level})" if self.level else self.key

    @property
    def role(self) -> str | None:
        return self.match.entry.role if self.match else None

    @property
    def is_private(self) -> bool:
        return self.match is not None and self.match.entry.private

    @property
    def side(self) -> str:
        return self.header.side or parse_header(self.level).side

    @property
    def variant(self) -> tuple[tuple[str, ...], str]:
        """What tells this test from others under the same header, apart from its side."""
        return parse_header(self.level).words, self.file_tag

    @cached_property
    def values(self) -> Array:
        return np.concatenate([np.empty(0), *(part.values for part in self.parts)])

    def get_row_values(self) -> pd.Series:
        """Return the values in the first table, indexed by row position."""
        return pd.Series(self.parts[0].values, self.parts[0].rows) if self.parts else pd.Series(dtype=float)

    def exclude(self, exclusion: Exclusion, comment: str = "") -> None:
        self.exclusion, self.comment = exclusion, comment


def find_candidates(tables: Sequence[ParsedTable], reserved_names: Collection[str]) -> list[MetricCandidate]:
    """Return a candidate for each column and split level, except ids and the normalised `reserved_names`."""
    column_index, validator = ColumnIndex(tables), PoolingValidator(tables)
    reasons = {
        name: get_exclusion_reason(name, sources)
        for name, sources in column_index.bases.items()
        if normalise_name(name) not in reserved_names
    }
    accepted_reason = None if None in reasons.values() else "constant"
    contexts = {table: {word for name in table.columns for word in parse_header(name).words} for table in tables}
    candidates: list[MetricCandidate] = []
    for name, reason in reasons.items():
        if reason == accepted_reason:
            for candidate in _read_column(name, column_index):
                _match_candidate(candidate, contexts[candidate.parts[0].table] if candidate.parts else ())
                candidates += _split_by_file(candidate, validator, column_index)
        elif reason in _INGEST_REASONS:
            candidates.append(MetricCandidate(name, name, parse_header(name)))
            _match_candidate(candidates[-1], ())
            candidates[-1].exclude(Exclusion.NOT_A_RESULT, _INGEST_REASONS[reason])
    return candidates


def make_unique_key(key: str, used_keys: Collection[str]) -> str:
    while key in used_keys:
        key += "'"
    return key


def _read_column(name: str, column_index: ColumnIndex) -> Iterator[MetricCandidate]:
    masks = {table: np.ones(len(table.ids), bool) for table, _ in column_index.bases[name]}
    header = parse_header(name)
    for metric in column_index.resolve(name, column_index.infer_spec(name)):
        candidate = MetricCandidate(name, name, header, metric.split, unit=header.unit)
        # The trial build reports these errors.
        errors = ErrorCollector()
        with errors.collect():
            measurements = MetricReader(column_index, masks, CellErrorCollector(errors), {}).read_metric(metric)
            candidate.parts = [part for part in measurements.parts if len(part.rows)]
            candidate.notation = measurements.notation
            has_fixed_unit = measurements.notation in ("clock", "feet")
            candidate.unit = measurements.unit if has_fixed_unit else header.unit or measurements.unit
        if any(issue.code == "ambiguous_clock_times" for issue in errors.issues):
            is_hours = np.median(candidate.values) < _MAX_TYPICAL_HOURS * 60
            candidate.source_keys["unit"] = "h:mm" if is_hours else "m:ss"
            candidate.checks.append('the times could be "h:mm" or "m:ss"')
        yield candidate


def _match_candidate(candidate: MetricCandidate, context: Collection[str]) -> None:
    """Set `match`, and exclude `candidate` if its header or its values show that it is not a result."""
    values = candidate.values[:: max(1, len(candidate.values) // _SAMPLE_SIZE)]
    unit = "in" if candidate.unit == FEET_UNIT else candidate.unit
    match = match_metric(candidate.header, unit, values, context)
    if match is None and candidate.variant[0]:
        # The level may name the test: "Time" split by "10 m sprint".
        match = match_metric(parse_header(f"{candidate.header.title} {candidate.level}"), unit, values, context)
        match = replace(match, has_entry_label=False) if match and not match.entry.role else None
    candidate.match = match
    if match and match.entry.role == "metadata":
        candidate.exclude(Exclusion.NOT_A_RESULT, match.entry.label.lower())
    elif match is None and len(values):
        is_in_year_range = _YEAR_RANGE[0] <= values.min() and values.max() <= _YEAR_RANGE[1]
        if not unit and is_in_year_range and np.ptp(values) <= _MAX_YEAR_SPAN and not (values % 1).any():
            candidate.exclude(Exclusion.NOT_A_RESULT, "a year")
        elif candidate.notation == "clock" and _MIN_TIME_OF_DAY_SECONDS <= values.min() <= values.max() < 86400:
            candidate.exclude(Exclusion.NOT_A_RESULT, "a time of day")


def _split_by_file(
    candidate: MetricCandidate, validator: PoolingValidator, column_index: ColumnIndex
) -> Iterator[MetricCandidate]:
    """Yield `candidate`, or one candidate for each set of files that may hold a different test under its header."""
    clusters: list[list[FileMeasurements]] = []
    for part in candidate.parts:
        cluster = next((cluster for cluster in clusters if not validator.find_conflict(cluster[-1], part)), None)
        if cluster is None:
            clusters.append(cluster := [])
        cluster.append(part)
    files_by_cluster = [list(dict.fromkeys(part.table.file for part in cluster)) for cluster in clusters]
    if len(clusters) > 1 and _is_body_size(candidate, clusters):
        candidate.source_keys["file"] = "*"
    elif sum(map(len, files_by_cluster)) > len({part.table.file for part in candidate.parts}):
        candidate.source_keys["file"] = "*"
        candidate.checks.append("sheets that may hold different tests are pooled")
    elif len(clusters) > 1:
        for cluster, files in zip(clusters, files_by_cluster, strict=True):
            for pattern in _make_file_patterns(files, column_index.tables):
                tag = re.sub(r"[\W_]+", " ", Path(pattern).stem).strip()
                yield replace(
                    candidate,
                    key=make_unique_key(f"{candidate.header.title} ({tag})", column_index.bases),
                    file_tag=tag,
                    source_keys=candidate.source_keys | {"column": candidate.column, "file": pattern},
                    parts=[part for part in cluster if matches_file_pattern(pattern, part.table.file)],
                    checks=[*candidate.checks, 'if all files hold one test, keep one line with file = "*"'],
                )
        return
    yield candidate


def _is_body_size(candidate: MetricCandidate, clusters: Sequence[Sequence[FileMeasurements]]) -> bool:
    """Return whether `candidate` means the same whichever test it was recorded with."""
    entry = candidate.match.entry if candidate.match else None
    medians = [abs(np.median(cluster[0].values)) for cluster in clusters]
    is_attribute = entry is not None and (entry.quality == "Body size" or entry.label == "Age")
    return is_attribute and bool(max(medians) <= _MAX_BODY_SIZE_RATIO * min(medians))


def _make_file_patterns(files: list[str], tables: Sequence[ParsedTable]) -> list[str]:
    """Return one pattern that matches exactly `files`, so that later exports match too, or else their names."""
    pattern = re.sub(r"\d(?:[\d_. -]*\d)?", "*", files[0])
    if not all(matches_file_pattern(pattern, file) for file in files):
        pattern = re.sub(r"(?<=[\W_]).*", "*", files[0], count=1)
    matched_files = {table.file for table in tables if matches_file_pattern(pattern, table.file)}
    return [pattern] if len(files) > 1 and matched_files == set(files) else files
