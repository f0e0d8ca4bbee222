"""Finished output directories with placeholder PDFs, and parsers of the messages."""

from collections.abc import Collection, Mapping
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from typing import Any

from reporter.mail.content import MessageRenderer
from reporter.mail.format1 import create_template_renderer
from reporter.mail.manifest import AthleteEntry, MailEntry, MailManifest
from reporter.output.artifacts import Artifact, OutputPlan
from reporter.output.transaction import open_transaction
from reporter.spec.schema import EmailSpec

EMAIL = {"from": "Performance team <team@example.org>", "address": "Email"}
REPORT_PDF = b"%PDF-1.7 the whole squad"


def make_athletes(*ids: str, **changes: Mapping[str, str]) -> dict[str, dict[str, str]]:
    return {
        athlete: {
            "name": athlete.title(),
            "address": f"{athlete}@example.org",
            "lead": f"The lead of {athlete}.",
            "digest": "first",
            **changes.get(athlete, {}),
        }
        for athlete in ids
    }


def make_profile_pdf(athlete: str, digest: str = "first") -> bytes:
    return f"%PDF-1.7\n.\n{athlete} {digest}\n".encode() + bytes(range(256))


def write_build(
    directory: Path,
    athletes: Mapping[str, Mapping[str, str]],
    email: Mapping[str, Any] | None = None,
    *,
    fingerprint: str = "data",
    pdfs: Collection[str] | None = None,
    without_profile: Collection[str] = (),
) -> None:
    """Commit placeholder PDFs and their messages. `pdfs` limits the files to these athletes', as --only does."""
    settings = EmailSpec.model_validate({**EMAIL, **(email or {})})
    renderer = MessageRenderer(settings, "Spring testing", create_template_renderer({}))
    entries = {
        athlete_id: AthleteEntry(
            name=entry["name"],
            address=entry["address"],
            digest=entry["digest"],
            content=renderer.render_athlete_message(entry["name"], entry["lead"]),
        )
        for athlete_id, entry in athletes.items()
    }
    report_digest = "".join(entry.digest for entry in entries.values())
    manifest = MailManifest(
        fingerprint=fingerprint,
        email=settings,
        report=MailEntry(digest=report_digest, content=renderer.render_staff_message()),
        sources=[],
        groups={},
        digest_aliases={},
        athletes=entries,
        without_profile=list(without_profile),
        report_metrics=["Sprint"],
        profile_metrics=["Sprint", "Body fat"],
    )
    names = {athlete_id: entry.name for athlete_id, entry in entries.items()}
    plan = OutputPlan(fingerprint, frozenset({"pdf"}), names, is_partial=pdfs is not None)
    with open_transaction(directory, plan) as transaction:
        if pdfs is None:
            transaction.write(Artifact("report.pdf"), REPORT_PDF)
        for athlete_id in athletes if pdfs is None else pdfs:
            pdf = make_profile_pdf(athlete_id, entries[athlete_id].digest)
            transaction.write(transaction.get_profile_artifact(athlete_id, "pdf"), pdf)
        transaction.commit(transaction.build_manifest({}), manifest.serialise())


def parse_message(content: bytes) -> EmailMessage:
    return message_from_bytes(content, policy=policy.default)


def get_attachment(message: EmailMessage) -> bytes:
    (attachment,) = message.iter_attachments()
    return bytes(attachment.get_content())


def get_body(message: EmailMessage) -> str:
    part = message.get_body()
    assert part is not None
    return str(part.get_content()).replace("\r\n", "\n")


def read_drafts(directory: Path) -> dict[str, EmailMessage]:
    return {path.stem: parse_message(path.read_bytes()) for path in sorted(directory.glob("drafts/*.eml"))}
