"""Every source, loaded and parsed with the read options that apply to it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from reporter.errors import ErrorCollector, InputError, InputIssue, suggest_match
from reporter.ingest.identity.aliases import merge_ids
from reporter.ingest.parsing.normalisation import matches_pattern, normalise_name
from reporter.ingest.readers.requested_columns import get_requested_columns, list_option_columns
from reporter.ingest.readers.sources import Data, list_sources, load_source
from reporter.ingest.tables.parsed_table import ParsedTable
from reporter.ingest.tables.read_options import parse_table
from reporter.model.observations import InputFile
from reporter.spec import ReadOptions, Spec
from reporter.spec.schema import FileSpec


def load_parsed_tables(
    data: Data, spec: Spec, formula_inputs: Sequence[str] = ()
) -> tuple[list[ParsedTable], list[InputFile]]:
    """Return one table for each file or sheet in `data`, with one id for each athlete, and a record of each file."""
    sources, errors = list_sources(data), ErrorCollector()
    for pattern in spec.files:
        if not any(matches_file_pattern(pattern, label) for label in sources):
            message = f'[files."{pattern}"] matches none of the data files. {suggest_match(pattern, sources)}'
            errors.add(InputIssue("unmatched_file_pattern", message, pattern=pattern))
    tables: list[ParsedTable] = []
    inputs: list[InputFile] = []
    original_headers: list[str] = []
    options_by_label = {label: _get_file_options(label, spec) for label in sources}
    for label, source in sources.items():
        with errors.collect():
            options = options_by_label[label]
            requested = get_requested_columns(spec, options, formula_inputs)
            loaded = load_source(label, source, options, requested)
            original_headers += [header for table in loaded.tables for header in table.columns]
            first, *others = (
                parse_table(table, options, len(sources) == 1, requested, spec.data.recode) for table in loaded.tables
            )
            tables += [replace(first, notes=loaded.notes + first.notes), *others]
            inputs.append(
                InputFile(Path(label).name, loaded.sha256, sum(table.ids.index.nunique() for table in (first, *others)))
            )
    errors.raise_if_any()
    _check_keys_apply(list(options_by_label.values()), spec, tables, original_headers)
    return merge_ids(tables, spec.data.aliases), inputs


def matches_file_pattern(pattern: str, label: str) -> bool:
    return matches_pattern(pattern, label) or matches_pattern(pattern, Path(label).name)


def _get_file_options(label: str, spec: Spec) -> FileSpec:
    keys = {key: getattr(spec.data, key) for key in ReadOptions.model_fields}
    given_keys = spec.data.model_fields_set & keys.keys()
    for pattern, override in spec.files.items():
        if matches_file_pattern(pattern, label):
            overrides = {key: getattr(override, key) for key in override.model_fields_set}
            keys |= overrides | {key: keys[key] | overrides[key] for key in ("rename", "where") if key in overrides}
            given_keys |= override.model_fields_set
    return FileSpec.model_construct(given_keys, **keys)


def _check_keys_apply(
    all_options: list[FileSpec], spec: Spec, tables: list[ParsedTable], original_headers: list[str]
) -> None:
    """Raise for a key whose column is in none of the files."""
    headers = dict.fromkeys([*original_headers, *(name for table in tables for name in (*table.cells, *table.columns))])
    known_names = set(map(normalise_name, headers))
    references = [("recode", name) for name in spec.data.recode]
    for options in all_options:
        references += [(key, name) for key, names in list_option_columns(options).items() for name in names]
        references += [] if options.long else [("rename", name) for name in options.rename]
    if issues := [
        InputIssue(
            "unknown_column",
            f'No file has a column "{name}" for {key}. {suggest_match(name, headers)}',
            key=key,
            column=name,
        )
        for key, name in references
        if normalise_name(name) not in known_names
    ]:
        raise InputError(*issues)
