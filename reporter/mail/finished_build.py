"""A finished build as `send` reads it. A PDF is released only while it is the file that the latest build wrote."""

import hashlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from reporter.errors import make_input_error
from reporter.mail.manifest import MailEntry, MailManifest, make_missing_build_error, read_stored_manifest
from reporter.output.manifest import MAIL_MANIFEST_PATH, RunManifest, read_run_manifest


@dataclass(frozen=True)
class Attachment:
    """The PDF at `path` in `directory`. It `is_current` if it was built from the latest build's data and settings."""

    directory: Path
    path: str
    sha256: str
    is_current: bool

    @property
    def filename(self) -> str:
        """The name in the message. A group report is named after its group."""
        path = PurePosixPath(self.path)
        return f"{path.parent.name}-{path.name}" if path.parts[0] == "groups" else path.name

    def read(self) -> bytes:
        if not self.is_current:
            message = f"{self.path} was made from older data. Build again, with PDFs and without --only."
            raise make_input_error("attachment_stale", message, path=self.path)
        try:
            content = (self.directory / self.path).read_bytes()
        except OSError as error:
            message = f"{self.path} cannot be read: {error.strerror}. Build again."
            raise make_input_error("attachment_unreadable", message, path=self.path) from error
        if hashlib.sha256(content).hexdigest() != self.sha256:
            message = f"{self.path} has changed since it was built. Build again."
            raise make_input_error("attachment_changed", message, path=self.path)
        return content


@dataclass(frozen=True)
class DocumentKey:
    """Identifies the profile of `athlete`, the report of `group` or, with neither, the squad report."""

    athlete: str | None = None
    group: str | None = None


@dataclass(frozen=True)
class FinishedBuild:
    directory: Path
    run: RunManifest
    mail: MailManifest

    def get_entry(self, document: DocumentKey) -> MailEntry:
        if document.athlete is not None:
            return self.mail.athletes[document.athlete]
        return self.mail.report if document.group is None else self.mail.groups[document.group]

    def get_attachment(self, document: DocumentKey) -> Attachment | None:
        """Return the PDF of `document`, or None if no build wrote it."""
        if document.athlete is not None:
            stem = self.run.profiles.get(document.athlete)
        else:
            stem = "report" if document.group is None else self.run.groups.get(document.group)
        entry = self.run.files.get(f"{stem}.pdf") if stem else None
        if entry is None:
            return None
        return Attachment(self.directory, f"{stem}.pdf", entry.sha256, entry.inputs == self.run.fingerprint)


def read_finished_build(directory: Path) -> FinishedBuild:
    run, path = read_run_manifest(directory), directory / MAIL_MANIFEST_PATH
    if not (run.fingerprint and path.exists()):
        raise make_missing_build_error(directory)
    try:
        stored = read_stored_manifest(directory)
        if stored["format"] == 1:
            from reporter.mail.format1 import Format1Manifest

            mail = Format1Manifest.model_validate(stored).upgrade()
        else:
            mail = MailManifest.model_validate(stored)
    except ValueError as error:
        raise make_input_error("manifest_damaged", f"{path} is damaged. Build again.", path=str(path)) from error
    if mail.fingerprint != run.fingerprint:
        message = f"{path} belongs to another build than the files beside it. Build again."
        raise make_input_error("manifest_mismatch", message, path=str(path))
    return FinishedBuild(directory, run, mail)
