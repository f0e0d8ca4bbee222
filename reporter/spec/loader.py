"""Loading of a Spec from a TOML file or a mapping."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from reporter.encoding import decode
from reporter.errors import InputError, make_input_error
from reporter.spec.error_messages import make_issue
from reporter.spec.schema import Spec

SpecSource = str | os.PathLike[str] | Mapping[str, Any] | None


def load_spec(source: SpecSource) -> Spec:
    """Load and validate `source`: the path of a TOML file, a mapping of the same shape, or None for the defaults.

    Paths in a file are resolved against its directory. An InputError lists every validation error.
    """
    if source is None or isinstance(source, Mapping):
        return _validate_spec(source or {}, "spec", Path())
    path = Path(source)
    return _validate_spec(_read_toml(path), path.name, path.parent)


def _read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(decode(path.read_bytes(), path.name))
    except OSError as error:
        message = f"{path} cannot be opened: {error.strerror}."
        raise make_input_error("spec_unreadable", message, path=str(path)) from error
    except tomllib.TOMLDecodeError as error:
        hint = 'Text, and keys with spaces or dots, need straight "quotes".'
        if error.doc[error.pos : error.pos + 1] == "\xa0":
            hint = "That is a no-break space, as text copied from a web page may have. Retype it."
        message = f"{path.name} is not valid TOML: {error}. {hint}"
        raise make_input_error("spec_invalid_toml", message, path=str(path), line=error.lineno) from error


def _validate_spec(content: Mapping[str, Any], source_name: str, base_directory: Path) -> Spec:
    """Validate `content`; `source_name` prefixes error messages, and `base_directory` anchors relative paths."""
    try:
        return Spec.model_validate(content, context={"base_directory": base_directory})
    except ValidationError as error:
        raise InputError(*(make_issue(details, source_name) for details in error.errors())) from None
