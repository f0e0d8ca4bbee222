"""Who is owed which message, who is not and why, and every error that must be fixed before anything is sent."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from reporter.errors import (
    ErrorCollector,
    InputError,
    InputIssue,
    format_quoted_list,
    make_input_error,
    suggest_match,
)
from reporter.mail.addresses import Mailbox, extract_addresses, parse_mailbox
from reporter.mail.delivery_log import DeliveryLog, DeliveryStatus, MessageKey
from reporter.mail.finished_build import DocumentKey, FinishedBuild
from reporter.mail.manifest import MessageContent
from reporter.mail.message import OutgoingMessage
from reporter.mail.sanitise import collapse_whitespace

UNKNOWN_DELIVERY_REASON = (
    "delivery unknown: it may or may not have arrived. Ask the recipient; --yes --resend-unknown sends it again"
)


@dataclass(frozen=True)
class SendOptions:
    """The options of `reporter send`, which docs/email.md describes."""

    yes: bool = False
    to: str | None = None
    only: Sequence[str] = ()
    allow_shared: bool = False
    resend: bool = False
    resend_unknown: bool = False
    mark_sent: bool = False


@dataclass
class SendPlan:
    """`skipped` people are owed nothing. `held` people are owed a message that this run cannot send."""

    messages: list[OutgoingMessage] = field(default_factory=list)
    reasons: dict[MessageKey, str] = field(default_factory=dict)
    already_sent: list[MessageKey] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)
    held: list[str] = field(default_factory=list)


def format_recipient(build: FinishedBuild, document: DocumentKey, address: str = "") -> str:
    """Name the reader of `document`, with `address` if it is given."""
    if document.athlete is None:
        name = "Staff" if document.group is None else f"Staff of {document.group}"
    else:
        entry = build.mail.athletes.get(document.athlete)
        name = f"{entry.name} ({document.athlete})" if entry and entry.name != document.athlete else document.athlete
    return collapse_whitespace(f"{name} <{address}>" if address else name)


def select_athletes(build: FinishedBuild, only: Sequence[str]) -> list[str]:
    """Return the ids in `only`, or every id with a profile if it is empty."""
    athletes = build.mail.athletes
    selected_ids = list(dict.fromkeys(athlete_id.strip() for athlete_id in only) or athletes)
    issues = [
        InputIssue(
            "unknown_athlete", f'--only "{key}" is not an id with a profile. {suggest_match(key, athletes)}', id=key
        )
        for key in selected_ids
        if key not in athletes
    ]
    if issues:
        raise InputError(*issues)
    return selected_ids


class Planner:
    """Adds each error that it finds to `errors`, and leaves that recipient out of the plan."""

    def __init__(self, build: FinishedBuild, log: DeliveryLog, options: SendOptions, errors: ErrorCollector) -> None:
        self._build, self._log, self._options, self._errors = build, log, options, errors
        self._plan = SendPlan()
        self._athletes_by_address: dict[str, list[str]] = defaultdict(list)
        for athlete_id, entry in build.mail.athletes.items():
            for address in extract_addresses(entry.address):
                self._athletes_by_address[address].append(athlete_id)
        self._mailed_addresses: dict[DocumentKey, set[str]] = defaultdict(set)
        for key in log.list_sent_keys():
            self._mailed_addresses[key.document].add(key.address)

    def build_plan(self) -> SendPlan:
        mail = self._build.mail
        for athlete_id in select_athletes(self._build, self._options.only):
            with self._errors.collect():
                self._add_athlete(athlete_id)
        if not self._options.only:
            self._plan.skipped += [f"{collapse_whitespace(name)}: has no profile" for name in mail.without_profile]
            self._add_staff(DocumentKey(), mail.email.staff, "staff")
            for group, entry in mail.groups.items():
                self._add_staff(DocumentKey(group=group), entry.staff, "group_staff")
        return self._plan

    def build_sample_plan(self, operator: Mailbox) -> SendPlan:
        """Plan the first selected profile, or else the report. An `operator` who is an athlete gets only their own."""
        documents = [DocumentKey(athlete_id) for athlete_id in select_athletes(self._build, self._options.only)]
        documents += [] if self._options.only else [DocumentKey()]
        if owner_ids := self._athletes_by_address.get(operator.key):
            documents = [document for document in documents if document.athlete in owner_ids]
            if not documents:
                message = (
                    f"--to {operator.address} is the address of {self._format_names(owner_ids)}, "
                    "and an athlete never gets another's profile."
                )
                raise make_input_error("sample_to_other_athlete", message, address=operator.address)
        attachments = {document: pdf for document in documents if (pdf := self._build.get_attachment(document))}
        if not attachments:
            raise make_input_error("no_sample", "There is no PDF to send as a sample. Build again, with PDFs.")
        document = min(attachments, key=lambda candidate: not attachments[candidate].is_current)
        attachments[document].read()
        entry = self._build.get_entry(document)
        content = MessageContent(subject=f"[Sample] {entry.content.subject}", body=entry.content.body)
        key = MessageKey(document, operator.key, entry.digest)
        return SendPlan(
            [OutgoingMessage(key, f"Sample <{operator.address}>", operator, content, attachments[document])]
        )

    def _add_athlete(self, athlete_id: str) -> None:
        entry, document = self._build.mail.athletes[athlete_id], DocumentKey(athlete_id)
        name = format_recipient(self._build, document)
        if not entry.address.strip():
            (self._plan.held if self._options.only else self._plan.skipped).append(f"{name}: has no address")
            return
        address = parse_mailbox(entry.address, name, "Correct or empty it in the data, and build again.").address
        recipient = Mailbox(address, collapse_whitespace(entry.name))
        if message := self._build_pending_message(document, recipient):
            owner_ids = self._athletes_by_address[recipient.key]
            if len(owner_ids) > 1 and not self._options.allow_shared:
                text = (
                    f"{self._format_names(owner_ids)} share the address {recipient.key}. "
                    "Correct it in the data and build again, or confirm it with --allow-shared."
                )
                raise make_input_error("shared_address", text, address=recipient.key, ids=owner_ids)
            self._plan.messages.append(message)

    def _add_staff(self, document: DocumentKey, mailbox_texts: Sequence[str], spec_key: str) -> None:
        """Plan `document` for each distinct address in `mailbox_texts`, the value of [email] `spec_key`."""
        planned_addresses = set()
        for text in mailbox_texts:
            with self._errors.collect():
                recipient = parse_mailbox(text, f"[email] {spec_key}")
                if owner_ids := self._athletes_by_address.get(recipient.key):
                    text = (
                        f"[email] {spec_key} has {recipient.address}, the address of {self._format_names(owner_ids)}, "
                        "and an athlete never gets the squad report or a group's. "
                        f"Remove it from {spec_key} or the data, and build again."
                    )
                    raise make_input_error("staff_is_athlete", text, address=recipient.key, ids=owner_ids)
                if recipient.key not in planned_addresses:
                    planned_addresses.add(recipient.key)
                    if message := self._build_pending_message(document, recipient):
                        self._plan.messages.append(message)

    def _build_pending_message(self, document: DocumentKey, recipient: Mailbox) -> OutgoingMessage | None:
        """Return the message if it is owed and can be sent. Otherwise add the cause to the plan."""
        entry, attachment = self._build.get_entry(document), self._build.get_attachment(document)
        key = MessageKey(document, recipient.key, entry.digest)
        status, label = self._log.get_status(key), format_recipient(self._build, document, recipient.address)
        if status is DeliveryStatus.SENT and not self._options.resend:
            self._plan.already_sent.append(key)
        elif status is DeliveryStatus.UNKNOWN and not (self._options.resend or self._options.resend_unknown):
            self._plan.held.append(f"{label}: {UNKNOWN_DELIVERY_REASON}")
        elif attachment is None:
            self._plan.held.append(f"{label}: the build made no PDF to send")
        else:
            attachment.read()
            self._plan.reasons[key] = self._describe_reason(key, status)
            return OutgoingMessage(key, label, recipient, entry.content, attachment)
        return None

    def _describe_reason(self, key: MessageKey, status: DeliveryStatus | None) -> str:
        """Say why someone who has had mail gets more, or return "" for a first message."""
        if status is DeliveryStatus.UNKNOWN:
            return "again: it may have arrived before"
        if status is DeliveryStatus.SENT:
            return "again: it was sent before"
        mailed_addresses = self._mailed_addresses[key.document]
        if key.address in mailed_addresses:
            return "new results"
        return "new address" if key.document.athlete is not None and mailed_addresses else ""

    def _format_names(self, athlete_ids: list[str]) -> str:
        return format_quoted_list([format_recipient(self._build, DocumentKey(key)) for key in athlete_ids])
