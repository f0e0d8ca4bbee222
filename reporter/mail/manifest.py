"""The schema of .reporter/mailing.json, in which a build stores every message for `send`."""

from pathlib import Path
from typing import Any

from reporter.errors import InputError, make_input_error
from reporter.output.manifest import MAIL_MANIFEST_PATH, StoredModel, parse_versioned_json, serialise_json
from reporter.spec.schema import EmailSpec

MAIL_FORMAT = 2


class MessageContent(StoredModel):
    subject: str
    body: str


class MailEntry(StoredModel):
    """The message that accompanies one PDF. It is owed again when `digest` changes."""

    digest: str
    content: MessageContent


class GroupEntry(MailEntry):
    staff: list[str]


class AthleteEntry(MailEntry):
    name: str
    address: str
    last_test: str = ""


class SourceFile(StoredModel):
    """A data or spec file as the build read it. `relative_path` starts at the output directory."""

    path: str
    relative_path: str
    sha256: str


class MailManifest(StoredModel):
    """`athletes` are those with a PDF. `digest_aliases` maps a format 1 digest to today's of the same results."""

    format: int = MAIL_FORMAT
    fingerprint: str
    email: EmailSpec
    sources: list[SourceFile]
    report: MailEntry
    groups: dict[str, GroupEntry]
    athletes: dict[str, AthleteEntry]
    without_profile: list[str]
    report_metrics: list[str]
    profile_metrics: list[str]
    digest_aliases: dict[str, str]

    def serialise(self) -> bytes:
        return serialise_json(self.model_dump(mode="json", by_alias=True))


def read_stored_manifest(directory: Path) -> dict[str, Any]:
    """Parse mailing.json in `directory`, of any format up to today's. Raise ValueError if it is damaged."""
    path = directory / MAIL_MANIFEST_PATH
    return parse_versioned_json(path.read_bytes(), path, MAIL_FORMAT)


def make_missing_build_error(directory: Path) -> InputError:
    message = f"{directory} holds no finished build. Give the directory that `reporter build` wrote."
    return make_input_error("no_build", message, path=str(directory))
