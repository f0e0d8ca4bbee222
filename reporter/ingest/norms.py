"""Reading a norms file, and matching its rows to the squad's athletes."""

import difflib
import re
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import ErrorCollector, InputError, format_quoted_list, make_input_error, suggest_match
from reporter.ingest.parsing.cells import cells_to_text
from reporter.ingest.parsing.normalisation import NameIndex, normalise_name
from reporter.ingest.parsing.numbers import parse_numeric_column
from reporter.ingest.readers.raw_table import RawTable
from reporter.ingest.readers.sources import read_table
from reporter.model.messages import Quoted, Series
from reporter.model.notes import DataNote
from reporter.model.references import GROUP_SEPARATOR, Norm
from reporter.model.squad import Squad

_KEY = "[profiles] norms"
_PERCENTILE_HEADER = re.compile(r"p ?(\d{1,3}(?:[.,]\d+)?)")
_RANGE_HEADER = re.compile(r"(.+?)[ _](from|to)", re.IGNORECASE)
_ANNOTATION_HEADER = re.compile(r"(?:note|remark|comment|source|reference|citation)s?|n|sample size", re.IGNORECASE)
# The apostrophe that keeps a spreadsheet from running a text cell, as in the table `group_norms`.
_FORMULA_GUARD = r"^'(?=[=+\-@])"


def attach_norms(squad: Squad, path: Path) -> Squad:
    """Return `squad` with the norms in the file at `path`. Rows for metrics that it does not have give a note."""
    file = _NormsFile(read_table(path), squad)
    metric_index, rows_by_metric, unknown_names = NameIndex(squad.metrics), dict[str, list[int]](), dict[str, None]()
    names_by_label = {normalise_name(metric.label): name for name, metric in squad.metrics.items()}
    for row, text in enumerate(file.texts[file.headers["metric"]]):
        if name := metric_index.find(text) or names_by_label.get(normalise_name(text)):
            rows_by_metric.setdefault(name, []).append(row)
        elif text:
            unknown_names[text] = None
        elif any(file.texts[header][row] for header in file.value_headers):
            raise file.make_row_error(row, "the metric is empty")
    errors, norms, notes = ErrorCollector(), list[Norm](), squad.notes
    uncovered_names = [name for name in squad.metrics if name not in rows_by_metric]
    for text in unknown_names:
        if not rows_by_metric or difflib.get_close_matches(text, uncovered_names, 1, 0.8):
            with errors.collect():
                message = f'{path.name}: "{text}" is not a metric. {suggest_match(text, uncovered_names)}'
                raise make_input_error("unknown_norm_metric", message, file=path.name, metric=text)
    for name, rows in rows_by_metric.items():
        with errors.collect():
            norms += file.read_norms(name, np.array(rows))
    errors.raise_if_any()
    if not norms:
        raise make_input_error("empty_norms", f"{path.name} holds no norms.", file=path.name)
    if unknown_names:
        notes += (DataNote("unused_norms", {"tests": Series([Quoted(text) for text in unknown_names])}),)
    return replace(squad, norms=tuple(norms), notes=notes)


class _NormsFile:
    """The columns of a norms file by role. Rows are counted from 0, and are spreadsheet rows only in messages."""

    def __init__(self, table: RawTable, squad: Squad) -> None:
        self.table, self.squad = table, squad
        self.texts = {
            header: cells_to_text(cells).str.replace(_FORMULA_GUARD, "", regex=True).to_numpy(object)
            for header, cells in table.columns.items()
        }
        folded = {normalise_name(header): header for header in table.columns}
        self.headers = {role: folded[role] for role in ("metric", "mean", "sd", "label") if role in folded}
        matches = {header: _PERCENTILE_HEADER.fullmatch(name) for name, header in folded.items()}
        levels = {header: float(match[1].replace(",", ".")) for header, match in matches.items() if match}
        self.levels = {header: levels[header] for header in sorted(levels, key=levels.__getitem__)}
        has_values = {"mean", "sd"} <= self.headers.keys() or len(levels) > 1
        if "metric" not in self.headers or not has_values or max(levels.values(), default=0) > 100:
            message = (
                f'{table.label} needs the column "metric", and either "mean" and "sd" or two or more percentiles '
                f'from "p0" to "p100". Its columns are {format_quoted_list(list(table.columns))}.'
            )
            raise make_input_error("invalid_norm_columns", message, file=table.label)
        self.value_headers = [*(self.headers[role] for role in ("mean", "sd") if role in self.headers), *self.levels]
        annotations = [
            header for header in filter(_ANNOTATION_HEADER.fullmatch, table.columns) if not squad.has_column(header)
        ]
        other_headers = {*self.headers.values(), *levels, *annotations}
        self.selectors = [header for header in table.columns if header not in other_headers]

    def make_row_error(self, row: int, problem: str) -> InputError:
        number = self._get_row_number(row)
        message = f"{self.table.label}, row {number}: {problem}."
        return make_input_error("invalid_norm", message, file=self.table.label, row=number)

    def _get_row_number(self, row: int) -> int:
        return int(self.table.columns[self.headers["metric"]].index[row])

    @cached_property
    def _decimal_mark(self) -> str | None:
        """The decimal mark that the file's numbers prove, or that its separator implies."""
        cells = (self.table.columns[header] for header in self.value_headers)
        marks = {mark for column in cells for mark in parse_numeric_column(column).decimal_separators}
        if len(marks) == 1:
            return marks.pop()
        return "," if self.table.separator == ";" and not marks else None

    def _parse_numbers(self, header: str, rows: Array, unit: str = "") -> Array:
        numbers = parse_numeric_column(self.table.columns[header].iloc[rows], unit, self._decimal_mark)
        for row in rows[numbers.unreadable_mask]:
            raise self.make_row_error(row, f'"{self.texts[header][row]}" in "{header}" is not a number')
        return numbers.values

    @cached_property
    def _selections(self) -> list[tuple[str, Array, Array]]:
        """For each selector column: "from", "to" or "is"; its cell in each row, NaN if empty; each athlete's value."""
        selections = []
        for header in self.selectors:
            texts, key = self.texts[header], f"{_KEY} ({self.table.label})"
            if (match := _RANGE_HEADER.fullmatch(header)) and not self.squad.has_column(header):
                bounds = self._parse_numbers(header, np.arange(len(texts)))
                selections.append((match[2].lower(), bounds, self.squad.get_numbers(match[1], key).to_numpy()))
            elif any(texts):
                labels = map(normalise_name, (*texts, *self.squad.get_labels(header, key)))
                codes = pd.factorize(np.array(list(labels), object))[0]
                selections.append(("is", np.where(texts == "", np.nan, codes[: len(texts)]), codes[len(texts) :]))
        return selections

    def _match_rows(self, name: str, rows: Array) -> Array:
        """Return for each athlete the one of `rows` that selects them by the most cells, or -1."""
        tests: dict[str, np.ufunc] = {"from": np.greater_equal, "to": np.less, "is": np.equal}
        matched_rows, cell_counts = np.full((2, len(self.squad.results)), -1)
        filled = {row: [item for item in self._selections if not np.isnan(item[1][row])] for row in rows.tolist()}
        for row in sorted(filled, key=lambda row: -len(filled[row])):
            is_selected = cell_counts <= len(filled[row])
            for kind, cells, values in filled[row]:
                is_selected &= tests[kind](values, cells[row])
            for athlete in np.flatnonzero(is_selected & (matched_rows >= 0))[:1]:
                raise self.make_row_error(
                    row,
                    f'"{self.squad.results.index[int(athlete)]}" also has the norm for "{name}" in row '
                    f"{self._get_row_number(matched_rows[athlete])}. Remove one, or add a column that tells them apart",
                )
            matched_rows[is_selected], cell_counts[is_selected] = row, len(filled[row])
        if matched_rows.max() < 0:
            message = (
                f'{self.table.label}: no row for "{name}" matches any athlete. '
                f"Compare its {format_quoted_list(self.selectors)} with the data."
            )
            raise make_input_error("unmatched_norm", message, file=self.table.label, metric=name)
        return np.asarray(matched_rows)

    def read_norms(self, name: str, rows: Array) -> list[Norm]:
        """Return a norm for each of `rows`, all of metric `name`, that applies to some athlete."""
        unit = self.squad.metrics[name].unit
        columns = {header: self._parse_numbers(header, rows, unit) for header in self.value_headers}
        means, sds = (columns.get(self.headers.get(role, ""), np.full(len(rows), np.nan)) for role in ("mean", "sd"))
        levels, matched_rows, norms = np.array(list(self.levels.values())), self._match_rows(name, rows), []
        for index, row in enumerate(rows):
            values = np.array([columns[header][index] for header in self.levels])
            is_given = np.isfinite(values) & (np.isfinite(values).sum() > 1)
            if not is_given.any() and not (np.isfinite(means[index]) and sds[index] > 0):
                raise self.make_row_error(row, f'"{name}" needs a mean and an sd above 0, or two or more percentiles')
            if (np.diff(values[is_given]) < 0).any():
                problem = f'the percentiles of "{name}" must rise with the measured value, even where lower is better'
                raise self.make_row_error(row, problem)
            if len(athletes := np.flatnonzero(matched_rows == row)):
                label = self._make_label(row)
                norms.append(Norm(name, label, athletes, means[index], sds[index], levels[is_given], values[is_given]))
        return norms

    def _make_label(self, row: int) -> str:
        """Return the row's label, or else the file's name and the row's selectors."""
        if "label" in self.headers and (label := self.texts[self.headers["label"]][row]):
            return str(label)
        parts: dict[str, str] = {}
        for header in self.selectors:
            if (text := self.texts[header][row]) and (match := _RANGE_HEADER.fullmatch(header)):
                bound = parts.get(match[1], match[1])
                parts[match[1]] = f"{text} ≤ {bound}" if match[2].lower() == "from" else f"{bound} < {text}"
            elif text:
                parts[header] = text
        return GROUP_SEPARATOR.join([Path(self.table.label).stem, *parts.values()])
