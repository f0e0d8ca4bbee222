"""Resolution of a trial build's errors by adding keys to the draft. Each guess is marked CHECK."""

import re
from collections.abc import Callable, Sequence

from reporter.errors import InputIssue, format_quoted_list
from reporter.ingest.parsing.cells import cells_to_text
from reporter.ingest.readers.requested_columns import SHEET_COLUMN
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.spec import ReadOptions
from reporter.spec_inference.draft import SpecDraft, SpecEntry

type ErrorResolver = Callable[[Sequence[InputIssue], Sequence[ParsedTable], SpecDraft], bool]
_MAX_LISTED_CELLS = 10
_PERIOD_HEADER = re.compile(
    r"(?:week|session|phase|period|visit|round|month|time ?point|day)(?:[ _.]?(?:no\.?|number|#))?", re.IGNORECASE
)
_SETTING_COMMENTS = {
    "id": "one name belongs to several athletes",
    "name": "shown in place of the id",
    "date": "makes an athlete's rows a history",
    "date_order": "the dates can be read both ways",
    "periods": "earliest first",
    "long": "one row for each result",
    "split": "rows that differ here are separate metrics",
    "where": "the other rows are left out",
    "encoding": "see that the names are spelt correctly",
}


def resolve_errors(issues: Sequence[InputIssue], tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    """Add to `draft` the keys that resolve one kind of error in `issues`. Return False if nothing could be added."""
    if _apply_settings(issues, tables, draft):
        return True
    for codes, resolver in _RESOLVERS:
        matching_issues = [issue for issue in issues if issue.code in codes]
        if matching_issues and resolver(matching_issues, tables, draft):
            return True
    return False


def _apply_settings(issues: Sequence[InputIssue], tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    """Apply the `settings` that ingest proposes: one issue's for each file, since they may resolve the others too."""
    changed_files: set[str] = set()
    for issue in issues:
        settings, files = issue.parameters.get("settings"), _find_files(issue, draft)
        if not settings or issue.message in draft.resolved_messages:
            continue
        if "id" in settings:
            # Every file must identify athletes in the same way.
            files = list(draft.file_entries)
            headers = [header for header in ReadOptions(id=settings["id"]).id if header != SHEET_COLUMN]
            if not all(table.header_index.find(header) for table in tables for header in headers):
                continue
        if changed_files.isdisjoint(files):
            changed_files.update(files)
            draft.resolved_messages.add(issue.message)
            draft.advice.append(f"Check {' and '.join(settings)}, drafted to resolve this: {issue.message}")
            for key, value in settings.items():
                entry = SpecEntry(value, f"CHECK: {_SETTING_COMMENTS.get(key, 'a guess')}")
                if key in ReadOptions.model_fields:
                    for file in files:
                        draft.file_entries[file][key] = entry
                else:
                    draft.set_entry("data", key, entry)
    return bool(changed_files)


def _find_files(issue: InputIssue, draft: SpecDraft) -> list[str]:
    """Return the files that `issue` is about. Its labels may name a sheet too."""
    labels = issue.parameters.get("files") or [issue.parameters.get("file", "")]
    files = [file for file in draft.file_entries if any(f"{label} (".startswith(f"{file} (") for label in labels)]
    return files or list(draft.file_entries)


def _add_entry(entries: dict[str, SpecEntry], key: str, entry: SpecEntry, advice: list[str], draft: SpecDraft) -> bool:
    if key in entries:
        return False
    entries[key] = entry
    draft.advice += advice
    return True


def _resolve_sheet(issues: Sequence[InputIssue], _tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    file, sheets = _find_files(issues[0], draft)[0], issues[0].parameters["sheets"]
    advice = f"Check sheet: {file} has sheets of different layouts, and all are read: {format_quoted_list(sheets)}."
    entry = SpecEntry(list(sheets), "CHECK: remove any sheet that holds no results")
    return _add_entry(draft.file_entries[file], "sheet", entry, [advice], draft)


def _resolve_decimal(issues: Sequence[InputIssue], tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    file, parameters = _find_files(issues[0], draft)[0], issues[0].parameters
    guess = "." if all(table.uses_decimal_point for table in tables if table.file == file) else ","
    advice = (
        f'Check decimal = "{guess}", which is only a guess. '
        f'{file}, column "{parameters["column"]}": "{parameters["example"]}" could be thousands or decimals.'
    )
    entry = SpecEntry(guess, "CHECK: a guess, since some numbers could be thousands or decimals")
    return _add_entry(draft.file_entries[file], "decimal", entry, [advice], draft)


def _resolve_periods(issues: Sequence[InputIssue], tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    """Make a history of rows that are numbered by week, session or the like."""
    files = _find_files(issues[0], draft)
    tables = [table for table in tables if table.file in files]
    for header in filter(_PERIOD_HEADER.fullmatch, tables[0].cells):
        labels = {label for table in tables if header in table.cells for label in cells_to_text(table.cells[header])}
        if len(labels) > 1 and all(map(str.isdecimal, labels)):
            settings = {"date": header, "periods": sorted(labels, key=int)}
            message = f'an athlete\'s rows differ in "{header}", which is taken to count the test occasions.'
            return _apply_settings([InputIssue("repeated_ids", message, files=files, settings=settings)], tables, draft)
    return False


def _resolve_trials(issues: Sequence[InputIssue], tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    # Where no table repeats an id, the repeats are in different files: tests on different occasions.
    rule = "mean" if any(table.ids.duplicated().any() for table in tables) else "last"
    advice = (
        f'Check trials = "{rule}", which is only a guess. '
        f"These ids have more than one row: {format_quoted_list(issues[0].parameters['athletes'])}."
    )
    entry = SpecEntry(rule, 'CHECK: how an athlete\'s rows combine: "mean", "best" or "last"')
    return _add_entry(draft.tables.setdefault("data", {}), "trials", entry, [advice], draft)


def _resolve_unreadable(issues: Sequence[InputIssue], _tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    advice = ['Some cells cannot be read, and unreadable = "skip" leaves them out. Better, correct them:']
    advice += [f"  {issue.message}" for issue in issues[:_MAX_LISTED_CELLS]]
    advice += ["  and more"] if len(issues) > _MAX_LISTED_CELLS else []
    entry = SpecEntry("skip", "CHECK: some cells cannot be read; the report lists them")
    return _add_entry(draft.tables.setdefault("data", {}), "unreadable", entry, advice, draft)


def _resolve_since(_issues: Sequence[InputIssue], tables: Sequence[ParsedTable], draft: SpecDraft) -> bool:
    entry = SpecEntry("200 years", "CHECK: the last year alone has too few athletes, so results of any age count")
    is_dated = any(table.dates for table in tables)
    return is_dated and _add_entry(draft.tables.setdefault("data", {}), "since", entry, [], draft)


# Skipping cells follows `decimal`, which may make them readable.
_RESOLVERS: tuple[tuple[set[str], ErrorResolver], ...] = (
    ({"ambiguous_sheet"}, _resolve_sheet),
    ({"ambiguous_decimal"}, _resolve_decimal),
    ({"invalid_cell", "rows_without_id"}, _resolve_unreadable),
    ({"repeated_ids"}, _resolve_periods),
    ({"repeated_ids"}, _resolve_trials),
    ({"too_few_current_athletes"}, _resolve_since),
)
