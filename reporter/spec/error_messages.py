"""Conversion of pydantic's validation errors to coded issues that name the key and the fix."""

import re
from collections.abc import Mapping
from difflib import get_close_matches
from typing import get_args

from pydantic_core import ErrorDetails

from reporter.errors import InputIssue, suggest_match
from reporter.spec.schema import Spec, SpecModel

_SECRET_KEY_PATTERN = re.compile(r"pass|token|secret", re.IGNORECASE)
_CODES_BY_ERROR_TYPE = {"extra_forbidden": "spec_unknown_key", "missing": "spec_missing_key"}


def make_issue(details: ErrorDetails, source_name: str) -> InputIssue:
    """Return the issue for one pydantic error. Its parameters omit the value, which may be a secret."""
    key_path = [part for part in details["loc"] if isinstance(part, str)]
    is_in_table = len(key_path) > 1 or (key_path and _get_valid_keys(key_path) and key_path[0] in Spec.model_fields)
    key = f"[{key_path[0]}] {'.'.join(key_path[1:])}".rstrip() if is_in_table else "".join(key_path)
    code = _CODES_BY_ERROR_TYPE.get(details["type"], "spec_invalid_value")
    message = f"{key} {_describe_error(details, key_path)}".lstrip()
    return InputIssue(code, f"{source_name}: {message}", key_path=tuple(key_path))


def _describe_error(details: ErrorDetails, key_path: list[str]) -> str:
    """Return the predicate of a sentence whose subject is the key at `key_path`."""
    value = details["input"]
    match details["type"]:
        case "extra_forbidden":
            return f"is not a known key. {_suggest_key(key_path, value)}"
        case "literal_error":
            choices = re.findall(r"'([^']*)'", details["ctx"]["expected"])
            return f'cannot be "{value}". {suggest_match(str(value), choices)}'
        case "value_error" if isinstance(value, Mapping):
            return f"{details['ctx']['error']}."
        case "value_error":
            return f"{details['ctx']['error']}, not {value!r}."
        case "missing":
            return "is missing."
        case "model_type" | "dict_type":
            return f"must be a table of keys, written in {{ }}, not {value!r}."
    return f"cannot be {value!r}: {details['msg'][0].lower()}{details['msg'][1:]}."


def _suggest_key(key_path: list[str], value: object) -> str:
    """Return a hint for the unknown key at `key_path`."""
    *parent_path, key = key_path
    if parent_path == ["email"] and _SECRET_KEY_PATTERN.search(key):
        return "Secrets never go in the spec: set REPORTER_SMTP_PASSWORD or REPORTER_SMTP_TOKEN."
    valid_keys = _get_valid_keys(parent_path)
    if (
        parent_path[:1] == ["metrics"]
        and isinstance(value, dict)
        and not get_close_matches(key, valid_keys, cutoff=0.8)
    ):
        return f'A name with a dot needs quotes: "{".".join(key_path[1:])}".'
    owning_tables = [name for name in Spec.model_fields if key in _get_valid_keys([name])]
    if "data" in owning_tables:
        owning_tables = ["data"]  # [files] only overrides it.
    if parent_path[:1] != ["metrics"] and not (len(parent_path) > 1 and parent_path[0] in owning_tables):
        if owning_tables:
            return f"It belongs under {' or '.join(f'[{name}]' for name in owning_tables)}."
        if key in Spec.model_fields:
            return "It belongs at the top level, above the first table."
    return suggest_match(key, valid_keys)


def _get_valid_keys(table_path: list[str]) -> list[str]:
    """Return the keys that the table at `table_path` accepts, or none if the path does not lead to a model."""
    model: type[SpecModel] = Spec
    for part in table_path:
        if field := model.model_fields.get(part):
            annotations = (field.annotation, *get_args(field.annotation))
            nested_models = [cls for cls in annotations if isinstance(cls, type) and issubclass(cls, SpecModel)]
            if not nested_models:
                return []
            model = nested_models[0]
    return [field.alias or name for name, field in model.model_fields.items()]
