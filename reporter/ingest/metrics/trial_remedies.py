"""The read options that keep apart rows of different tests: `long`, `where`, `split`, `periods` or `id`."""

import re
from collections.abc import Sequence

import pandas as pd

from reporter.errors import InputIssue, format_quoted_list
from reporter.ingest.metrics.label_columns import LabelColumn
from reporter.ingest.metrics.selection import SelectedMetric
from reporter.ingest.parsing import header_patterns
from reporter.ingest.parsing.label_patterns import are_stage_labels, sort_stage_labels
from reporter.ingest.parsing.normalisation import split_words
from reporter.ingest.readers.requested_columns import SHEET_COLUMN
from reporter.ingest.settings import format_settings, unwrap_single
from reporter.ingest.tables.parsed_table import ParsedTable

_VALUE_WORDS = {
    "value",
    "result",
    "score",
    "mark",
    "performance",
    "measurement",
    "reading",
    "wert",
    "ergebnis",
    "valeur",
    "valor",
    "resultado",
}
_TOTAL_LABEL = re.compile(
    r"(?:(?:entire|whole|full|total|complete|all) ?)?(?:session|match|game|training|activity)?|overall", re.I
)


def make_different_tests_issue(
    table: ParsedTable,
    metric: SelectedMetric,
    rows: pd.DataFrame,
    columns: Sequence[LabelColumn],
    selected: Sequence[SelectedMetric],
    has_scale_gap: bool,
) -> InputIssue:
    """Return the issue for one metric's `rows`, which differ in `columns`, with the settings that resolve it."""
    main, *others = _select_independent_columns(rows, columns)
    labels = main.labels[rows.position]
    levels = [label for label in pd.unique(labels) if label]
    headers = [main.header, *(column.header for column in others)]
    value_header = metric.column.header
    is_only_metric = {other.column.header for other in selected if other.parts[0][0] is table} == {value_header}
    names_tests = bool(header_patterns.TEST_NAMES.fullmatch(main.header))
    is_value = not _VALUE_WORDS.isdisjoint(split_words(value_header)) and (
        is_only_metric or len(split_words(value_header)) <= 2
    )
    settings: dict[str, object] = {"split": unwrap_single([*table.options.split, *headers])}
    if not table.dates and not others and are_stage_labels(levels):
        settings = {"date": main.header, "periods": sort_stage_labels(levels)}
    elif (
        main.header == SHEET_COLUMN
        and rows.groupby("athlete").size().gt(rows.groupby("athlete").visit.nunique()).mean() < 1 / 3
    ):
        settings = {"id": [*table.options.id, SHEET_COLUMN]}
    elif not table.options.long and (
        (is_value and (names_tests or has_scale_gap or main.role == "test"))
        or (is_only_metric and has_scale_gap and names_tests)
    ):
        settings = {"long": {"metric": main.header, "value": value_header}} | (
            {"split": unwrap_single(headers[1:])} if others else {}
        )
    elif total := _find_total_label(rows.assign(label=labels), levels):
        settings = {"where": table.options.where | {main.header: total}}
    alternatives: list[dict[str, object]] = [{"split": main.header}, {"where": {main.header: levels[0]}}]
    choices = [
        f"keep {'them apart' if 'split' in choice else 'one'} with {format_settings(choice)}"
        for choice in alternatives
        if not choice.keys() & settings.keys()
    ]
    choices += [] if has_scale_gap else ['pool them with trials = "mean"']
    message = (
        f'{table.label}: an athlete\'s rows differ in "{main.header}" ({format_quoted_list(levels)}), so they '
        "are not trials of one test. "
        f"Set {format_settings(settings)} under [data], or {', or '.join(choices)}."
    )
    return InputIssue("different_tests", message, file=table.file, column=main.header, levels=levels, settings=settings)


def make_different_scales_issue(table: ParsedTable, metric: SelectedMetric, rows: pd.DataFrame) -> InputIssue:
    extremes = rows[rows.value > 0].groupby("visit").value.agg(["min", "max"])
    low, high = extremes.loc[(extremes["max"] / extremes["min"]).sort_values().index[-1]].to_numpy()
    message = (
        f"{table.label}: "
        f"an athlete's rows of one date have {format_quoted_list([metric.column.name])} on different scales, "
        f"such as {low:g} and {high:g}, so they are not trials of one test. Name the column that tells them apart "
        "with split, long or where, adding one if there is none. "
        'If they are trials, set trials = "mean", "best" or "last".'
    )
    return InputIssue("different_scales", message, file=table.file, column=metric.column.name)


def _select_independent_columns(rows: pd.DataFrame, columns: Sequence[LabelColumn]) -> list[LabelColumn]:
    """Return the `columns` that are needed to tell the `rows` apart, the one with most levels first."""
    keys = pd.DataFrame({index: column.keys[rows.position] for index, column in enumerate(columns)}).assign(
        athlete=rows.athlete.to_numpy()
    )

    def count_distinct_rows(*indices: int) -> int:
        return len(keys[["athlete", *indices]].drop_duplicates())

    ranked = sorted(
        range(len(columns)), key=lambda index: (-count_distinct_rows(index), columns[index].role == "other")
    )
    chosen: list[int] = []
    for index in ranked:
        if not chosen or count_distinct_rows(*chosen, index) > count_distinct_rows(*chosen):
            chosen.append(index)
    return [columns[index] for index in chosen]


def _find_total_label(rows: pd.DataFrame, levels: Sequence[str]) -> str | None:
    """Return the label of the rows that total the others, such as a session beside its drills."""
    if label := next(filter(_TOTAL_LABEL.fullmatch, levels), None):
        return label
    totals = rows.pivot_table("value", "visit", "label", "sum")
    largest = str(totals.median().idxmax())
    proportions = totals.drop(columns=largest).sum(axis=1) / totals[largest]
    return largest if len(levels) > 2 and proportions.between(0.97, 1.03).mean() > 0.8 else None
