"""The members of the squad, given every table, `where` and any roster."""

from collections.abc import Sequence

import pandas as pd

from reporter.ingest import notes
from reporter.ingest.identity.aliases import list_ids
from reporter.ingest.identity.near_misses import find_near_misses
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.model.notes import DataNote
from reporter.spec import Spec


def resolve_members(tables: Sequence[ParsedTable], spec: Spec) -> tuple[pd.Index, list[DataNote]]:
    """Return the ids of the squad in order of first appearance, and notes on similar or unlisted ids."""
    all_ids = list_ids(tables)
    ids = pd.Index(all_ids, dtype=object)
    member_notes = [notes.make_similar_names_note(groups)] if (groups := find_near_misses(tables, all_ids)) else []
    for column in map(normalise_name, spec.data.where):
        filtered_tables = [table for table in tables if column in table.filtered_by]
        if filtered_tables and not any(table.dates for table in filtered_tables):
            # A filter on a list of athletes, such as their positions, applies to their rows in every table.
            ids = ids[ids.isin(list_ids(filtered_tables))]
    if rosters := [table for table in tables if table.options.roster]:
        is_listed = ids.isin(list_ids(rosters))
        if unlisted := sorted(set(ids[~is_listed]).difference(*(table.filtered_out for table in rosters))):
            member_notes.append(notes.make_not_on_roster_note(unlisted))
        ids = ids[is_listed]
    return ids, member_notes
