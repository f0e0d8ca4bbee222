"""Drafting of a spec: inference, then trial builds until no error is left that a key resolves."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass

from reporter.errors import ErrorCollector, InputError, format_quoted_list
from reporter.ingest.loader import read_squad
from reporter.ingest.readers.sources import Data, list_sources
from reporter.ingest.tables.loader import load_parsed_tables
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.squad import Squad
from reporter.spec_inference.categories import infer_categories
from reporter.spec_inference.date_orders import infer_date_orders
from reporter.spec_inference.draft import SpecDraft, SpecEntry
from reporter.spec_inference.error_resolvers import resolve_errors
from reporter.spec_inference.metrics.attempts import reduce_attempts
from reporter.spec_inference.metrics.body_mass import apply_body_mass
from reporter.spec_inference.metrics.candidates import Exclusion, MetricCandidate, find_candidates
from reporter.spec_inference.metrics.distributions import is_questionnaire, is_strongly_skewed
from reporter.spec_inference.metrics.entries import create_entries, create_trial_entries
from reporter.spec_inference.metrics.selection import MAX_METRICS, select_candidates
from reporter.spec_inference.read_options import infer_read_options
from reporter.spec_inference.toml_writer import serialise_draft

_MIN_POLYCHORIC_ATHLETES = 30


@dataclass(frozen=True)
class Draft:
    """`text` is the spec as TOML, and `advice` holds lines on what the user should check or add."""

    text: str
    advice: list[str]


def draft_spec(data: Data) -> Draft:
    """Draft a spec for `data`. Raise an InputError only if the files cannot be read as tables."""
    sources = list_sources(data)
    # Holds only the keys that resolve errors. Each can change the columns, so all else is inferred again.
    resolved_keys = SpecDraft({label: {} for label in sources})
    while True:
        draft = copy.deepcopy(resolved_keys)
        try:
            infer_read_options(sources, draft)
            tables, _ = load_parsed_tables(data, draft.create_spec(unreadable="skip"))
        except InputError as error:
            if resolve_errors(error.issues, [], resolved_keys):
                continue
            raise
        if _complete_draft(data, tables, draft, resolved_keys):
            return Draft(serialise_draft(draft), draft.advice)


def _complete_draft(data: Data, tables: Sequence[ParsedTable], draft: SpecDraft, resolved_keys: SpecDraft) -> bool:
    """Add everything but the read options to `draft`. Return False instead if `resolved_keys` gained a key."""
    # The trial builds report the errors of this step.
    with ErrorCollector().collect():
        infer_date_orders(tables, draft)
    candidates = find_candidates(tables, infer_categories(tables, draft))
    reduce_attempts(candidates)
    apply_body_mass(candidates)
    draft.tables["metrics"] = create_trial_entries(candidates)
    squad = None
    try:
        squad = read_squad(data, draft.create_spec(unreadable="skip"))
    except InputError as error:
        if resolve_errors(error.issues, tables, resolved_keys):
            return False
    select_candidates(candidates, squad.results if squad else None)
    selected = [candidate for candidate in candidates if not candidate.exclusion]
    _infer_analysis_options(selected, squad, draft)
    draft.tables["metrics"] = create_entries(candidates)
    try:
        _advise_on_athletes(read_squad(data, draft.create_spec()), draft)
    except InputError as error:
        if resolve_errors(error.issues, tables, resolved_keys):
            return False
        draft.advice += ["The draft does not build yet:", *(f"  {message}" for message in error.faults)]
    _advise_on_metrics(candidates, draft)
    return True


def _infer_analysis_options(selected: Sequence[MetricCandidate], squad: Squad | None, draft: SpecDraft) -> None:
    """Set supplementary metrics, `is_skewed` and `correlation`."""
    summaries = [candidate for candidate in selected if candidate.role == "summary"]
    if summaries and len(selected) - len(summaries) >= 2:
        names = [candidate.name for candidate in summaries]
        draft.set_entry("supplementary", "metrics", SpecEntry(names, "shown beside the tests, but shaping nothing"))
        selected = [candidate for candidate in selected if candidate not in summaries]
    if squad is None:
        return
    results = squad.results.reindex(columns=[candidate.name for candidate in selected])
    if is_questionnaire(results):
        is_large_enough = len(results) >= _MIN_POLYCHORIC_ATHLETES
        comment = "CHECK: the metrics look like questionnaire items"
        comment += "" if is_large_enough else f", but this needs at least {_MIN_POLYCHORIC_ATHLETES} athletes"
        draft.set_entry("analysis", "correlation", SpecEntry("polychoric", comment, is_large_enough))
    for candidate in selected:
        is_signed = (candidate.match and candidate.match.better == "zero") or not (candidate.values > 0).all()
        candidate.is_skewed = not is_signed and is_strongly_skewed(results[candidate.name].to_numpy())


def _advise_on_athletes(squad: Squad, draft: SpecDraft) -> None:
    for note in squad.notes:
        if note.code == "not_on_roster":
            count = note.parameters["count"]
            draft.advice.append(f"Tested but not on the roster: {count}. Remove roster = true to include them.")
        elif note.code == "nothing_current" and squad.timeline:
            count = note.parameters["count"]
            draft.advice.append(f"Athletes with no result in the last year: {count}. Set since to reach further back.")


def _advise_on_metrics(candidates: Sequence[MetricCandidate], draft: SpecDraft) -> None:
    entries = {name: entry for name, entry in draft.tables["metrics"].items() if entry.is_active}
    neutral_keys = {
        *draft.tables.get("supplementary", {}).get("metrics", SpecEntry([])).value,
        *(candidate.key for candidate in candidates if candidate.match and not candidate.match.entry.better),
    }
    if surplus_count := sum(
        candidate.exclusion in (Exclusion.SURPLUS, Exclusion.DUPLICATE) for candidate in candidates
    ):
        draft.advice.append(
            f"Metrics commented out as details or near-duplicates: {surplus_count}. "
            f"Remove the # before any that you need; a profile holds {MAX_METRICS} on one page."
        )
    messages = {
        "Kept off the squad report as body, blood or health measures (see show)": [
            name for name, entry in entries.items() if "show" in entry.value
        ],
        "These metrics hold a guess, marked CHECK": [name for name, entry in entries.items() if entry.comment],
        'These metrics still need better = "higher", "lower" or "zero" to count as good or bad': [
            name for name, entry in entries.items() if "better" not in entry.value and name not in neutral_keys
        ],
    }
    draft.advice += [f"{text}: {format_quoted_list(names, MAX_METRICS)}." for text, names in messages.items() if names]
