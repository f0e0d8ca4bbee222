"""The schema of run.json, and the paths of the private files beside it."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter

from reporter.errors import make_input_error

RUN_FORMAT = 1
RUN_MANIFEST_PATH = "run.json"
PRIVATE_DIRECTORY = ".reporter"
MAIL_MANIFEST_PATH = f"{PRIVATE_DIRECTORY}/mailing.json"
# Written by `send` as {relative path: sha256}, so that a rebuild removes those drafts and no other file.
DRAFT_INDEX_PATH = f"{PRIVATE_DIRECTORY}/drafts.json"


def _validate_relative_path(path: str) -> str:
    if Path(path).anchor or ".." in Path(path).parts:
        raise ValueError("is outside the output directory")
    return path


type RelativePath = Annotated[str, AfterValidator(_validate_relative_path)]


class StoredModel(BaseModel):
    """Base of the schemas of stored files, in which a field's name is a stored key."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class FileEntry(StoredModel):
    """A file's digest. `inputs` is the fingerprint of the data and settings that it was built from."""

    sha256: str = Field(min_length=1)
    inputs: str


class RunManifest(StoredModel):
    """`profiles` and `groups` map an id or value to a path without a suffix. The extra keys are the provenance."""

    model_config = ConfigDict(extra="allow")

    format: int = Field(ge=1)
    fingerprint: str
    profiles: dict[str, str]
    groups: dict[str, str] = {}
    squad: list[str] = []
    files: dict[RelativePath, FileEntry]


def read_run_manifest(directory: Path) -> RunManifest:
    """Read run.json in `directory`. The manifest is empty where nothing has been built."""
    path = directory / RUN_MANIFEST_PATH
    if not path.exists():
        return RunManifest(format=RUN_FORMAT, fingerprint="", profiles={}, files={})
    try:
        return RunManifest.model_validate(parse_versioned_json(path.read_bytes(), path, RUN_FORMAT))
    except ValueError as error:
        message = f"{path} is damaged or was not written by reporter. Move it away, or choose another directory."
        raise make_input_error("manifest_damaged", message, path=str(path)) from error


def read_draft_index(directory: Path) -> dict[str, str]:
    """Map the relative path of each draft that `send` wrote in `directory` to its SHA-256."""
    path = directory / DRAFT_INDEX_PATH
    try:
        return TypeAdapter(dict[RelativePath, str]).validate_json(path.read_bytes()) if path.exists() else {}
    except ValueError as error:
        message = f"{path} is damaged. Delete it and the old drafts."
        raise make_input_error("draft_index_damaged", message, path=str(path)) from error


def parse_versioned_json(content: bytes, path: Path, max_format: int) -> dict[str, Any]:
    """Parse `content`, read from `path`. Raise ValueError without a "format", and InputError above `max_format`."""
    match json.loads(content):
        case {"format": int(version)} if version > max_format:
            message = f"{path} was written by a newer reporter. Upgrade, or choose another directory."
            raise make_input_error("format_too_new", message, path=str(path), format=version)
        case {"format": int()} as parsed:
            return dict(parsed)
    raise ValueError(f"{path} has no format")


def serialise_json(content: Any) -> bytes:
    return (json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False, default=str) + "\n").encode()


def hash_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_digest(path: Path, sha256: str) -> bool:
    return path.is_file() and hash_file(path) == sha256
