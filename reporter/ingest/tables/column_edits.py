"""The spec keys that change columns before they are read: `rename` and `recode`."""

from collections.abc import Collection, Mapping

import pandas as pd

from reporter.errors import InputError, format_quoted_list, make_input_error
from reporter.ingest.parsing.cells import cells_to_text, get_non_empty_mask
from reporter.ingest.parsing.normalisation import NameIndex, normalise_name
from reporter.ingest.readers.raw_table import RawTable


def resolve_renames(table: RawTable, rename: Mapping[str, str]) -> dict[str, str]:
    """Return `rename` for the columns that `table` has, keyed by their exact headers."""
    header_index = NameIndex(table.columns)
    return {header: new_name for old_name, new_name in rename.items() if (header := header_index.find(old_name))}


def rename_columns(
    table: RawTable, new_names: Mapping[str, str], text_names: Collection[str]
) -> tuple[dict[str, pd.Series], dict[str, str]]:
    """Return the columns of `table` under `new_names`, and the metric of each further column of trials.

    Columns that get one name are trials of one metric. Those of a name in `text_names` are merged instead.
    """
    columns: dict[str, pd.Series] = {}
    trial_names: dict[str, str] = {}
    # A column that keeps its name comes first, so that every other column can keep its own header.
    first_headers = {new_names.get(header, header): header for header in reversed(table.columns)}
    first_headers |= {header: header for header in table.columns if new_names.get(header, header) == header}
    for header, cells in table.columns.items():
        name = new_names.get(header, header)
        if normalise_name(name) in text_names and name in columns:
            has_cell = get_non_empty_mask(columns[name])
            if (has_cell & get_non_empty_mask(cells)).any():
                raise _make_rename_error(table, new_names, name)
            columns[name] = columns[name].astype(object).where(has_cell, cells.astype(object))
        elif first_headers[name] == header or normalise_name(name) in text_names:
            columns[name] = cells
        elif header in first_headers:
            raise _make_rename_error(table, new_names, name)
        else:
            columns[header], trial_names[header] = cells, name
    return columns, trial_names


def _make_rename_error(table: RawTable, new_names: Mapping[str, str], name: str) -> InputError:
    headers = [header for header in table.columns if new_names.get(header, header) == name]
    message = f'{table.label}: rename gives {format_quoted_list(headers)} one name, "{name}". Choose another name.'
    return make_input_error("rename_conflict", message, file=table.file, columns=headers)


def recode_columns(
    columns: dict[str, pd.Series], recode: Mapping[str, Mapping[str, list[str]]]
) -> dict[str, pd.Series]:
    """Replace labels by `recode`, which maps a column and a new label to the old labels."""
    header_index, recoded = NameIndex(columns), {}
    for name, old_labels_by_new in recode.items():
        if header := header_index.find(name):
            new_labels = {
                normalise_name(old): new for new, old_labels in old_labels_by_new.items() for old in old_labels
            }
            labels = cells_to_text(columns[header])
            replacements = {label: new_labels.get(normalise_name(label), label) for label in labels.unique()}
            recoded[header] = labels.map(replacements).astype(object)
    return columns | recoded
