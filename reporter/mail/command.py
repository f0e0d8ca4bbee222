"""`reporter send`: validate everything, list the plan, then write drafts or send."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from reporter.errors import BuildError, ErrorCollector, InputError, InputIssue, make_input_error
from reporter.mail.addresses import Mailbox, parse_mailbox
from reporter.mail.client import MailClient
from reporter.mail.delivery import MessageSender, Recorder
from reporter.mail.delivery_log import DeliveryLog, DeliveryStatus
from reporter.mail.drafts import (
    DRAFTS_DIRECTORY,
    get_draft_path,
    read_drafted_keys,
    remove_unchanged_drafts,
    replace_drafts,
)
from reporter.mail.finished_build import FinishedBuild, read_finished_build
from reporter.mail.manifest import make_missing_build_error
from reporter.mail.message import OutgoingMessage
from reporter.mail.plan import Planner, SendOptions, SendPlan, format_recipient, select_athletes
from reporter.mail.plan_summary import log_plan, log_section
from reporter.mail.smtp_auth import read_credentials
from reporter.mail.smtp_client import SmtpClient
from reporter.mail.smtp_config import parse_smtp_config
from reporter.mail.sources import find_changed_sources
from reporter.output.journal import lock_directory
from reporter.output.manifest import PRIVATE_DIRECTORY, read_draft_index
from reporter.output.summary import format_count
from reporter.spec.schema import EmailSpec

logger = logging.getLogger("reporter")

# Called with the sender, and only when there is something to send: it may ask for a password or open a browser.
type ClientFactory = Callable[[Mailbox], MailClient]


def send_directory(directory: Path, **options: Any) -> None:
    """Run `reporter send` on `directory` with the fields of SendOptions. Nothing leaves this computer without `yes`.

    Raise InputError, before anything is sent, for errors in the directory, the settings or the options, and
    BuildError if any message is left undelivered.
    """
    send_options = SendOptions(**options)
    try:
        # Taking the lock would leave files in a directory that was named by mistake.
        if not (directory / PRIVATE_DIRECTORY).is_dir():
            raise make_missing_build_error(directory)
        with lock_directory(directory):
            build = read_finished_build(directory)
            log = DeliveryLog(directory, build.mail.digest_aliases)
            (_mark_drafts_sent if send_options.mark_sent else _plan_and_send)(build, log, send_options)
    except OSError as error:
        raise BuildError(f"Cannot use {error.filename or directory}: {error.strerror}.") from error


def _plan_and_send(build: FinishedBuild, log: DeliveryLog, options: SendOptions) -> None:
    settings, errors = build.mail.email, ErrorCollector()
    stop_message = "Nothing was sent." if options.yes else "Nothing was sent, and no drafts were written."
    if changed_sources := find_changed_sources(build.mail.sources, build.directory):
        raise InputError(*changed_sources, InputIssue("nothing_sent", stop_message))
    has_athlete_address = any(entry.address for entry in build.mail.athletes.values())
    if options.to is None and not (has_athlete_address or settings.staff or build.mail.groups):
        message = (
            "There is nobody to write to. In the spec's [email], set address to the column "
            "with the athletes' addresses, or list staff, and build again with PDFs."
        )
        raise make_input_error("no_recipients", message)
    sender, create_client = _parse_settings(settings, errors, is_required=options.yes)
    planner = Planner(build, log, options, errors)
    with errors.collect():
        is_sample = options.to is not None
        plan = planner.build_sample_plan(parse_mailbox(options.to or "", "--to")) if is_sample else planner.build_plan()
        log_plan(plan, build)
    if errors.issues:
        raise InputError(*errors.issues, InputIssue("nothing_sent", stop_message))
    if options.yes and sender and create_client:
        record = _skip_recording if is_sample else _create_recorder(build.directory, log)
        _deliver_plan(plan, create_client, sender, settings.per_minute, record)
    elif is_sample:
        logger.info("Nothing was sent. Add --yes to send this sample.")
    else:
        _write_drafts(plan, build.directory, sender)


def _parse_settings(
    settings: EmailSpec, errors: ErrorCollector, *, is_required: bool
) -> tuple[Mailbox | None, ClientFactory | None]:
    """Parse the sender and the server. Drafts need neither, but a dry run validates whichever is set."""
    sender: Mailbox | None = None
    create_client: ClientFactory | None = None
    required_values = {"from": settings.sender} | ({"server": settings.server} if settings.provider == "smtp" else {})
    for key, value in required_values.items():
        if is_required and not value:
            message = f"[email] {key} is needed to send. Add it to the spec and build again."
            errors.add(InputIssue("missing_mail_setting", message, key=key))
    with errors.collect():
        sender = parse_mailbox(settings.sender, "[email] from") if settings.sender else None
    with errors.collect():
        create_client = _make_client_factory(settings)
    return sender, create_client


def _make_client_factory(settings: EmailSpec) -> ClientFactory | None:
    if settings.provider == "microsoft":
        return partial(_create_graph_client, settings)
    if not settings.server:
        return None
    config = parse_smtp_config(settings)
    return lambda _: SmtpClient(config, read_credentials(settings.user) if settings.user else None)


def _create_graph_client(settings: EmailSpec, sender: Mailbox) -> MailClient:
    from reporter.mail.graph_client import GraphClient
    from reporter.mail.microsoft_auth import MicrosoftSession

    return GraphClient(MicrosoftSession(str(settings.client_id), settings.tenant, settings.user or sender.address))


def _write_drafts(plan: SendPlan, directory: Path, sender: Mailbox | None) -> None:
    replace_drafts(directory, plan.messages, sender)
    if plan.messages:
        logger.info(
            "Nothing was sent. Wrote %s to %s. Add --yes to send, or --mark-sent once you have sent them by hand.",
            format_count(len(plan.messages), "draft"),
            directory / DRAFTS_DIRECTORY,
        )
    else:
        logger.info("There is nothing to send.")


def _mark_drafts_sent(build: FinishedBuild, log: DeliveryLog, options: SendOptions) -> None:
    """Record the messages of the latest dry run as sent, with the addresses and results that the drafts had."""
    if options.yes or options.to is not None or options.resend or options.resend_unknown:
        message = "--mark-sent records drafts that were sent by hand, so it cannot go with --yes, --to or --resend."
        raise make_input_error("conflicting_options", message)
    keys = read_drafted_keys(build.directory, build.mail.digest_aliases)
    if options.only:
        selected_ids = set(select_athletes(build, options.only))
        keys = {path: key for path, key in keys.items() if key.document.athlete in selected_ids}
    if not keys:
        message = "There are no such drafts to mark as sent. Run `reporter send` without --mark-sent to write them."
        raise make_input_error("no_drafts", message)
    unmarked_keys = [key for key in keys.values() if log.get_status(key) is not DeliveryStatus.SENT]
    for key in unmarked_keys:
        log.append_event(key, DeliveryStatus.SENT)
    draft_hashes = read_draft_index(build.directory)
    remove_unchanged_drafts(build.directory, {path: draft_hashes[path] for path in keys.keys() & draft_hashes})
    log_section("Marked as sent", [format_recipient(build, key.document, key.address) for key in unmarked_keys])
    logger.info("Nothing was sent. Recorded %s as sent by hand.", format_count(len(unmarked_keys), "draft"))


def _create_recorder(directory: Path, log: DeliveryLog) -> Recorder:
    draft_hashes = read_draft_index(directory)

    def record_status(message: OutgoingMessage, status: DeliveryStatus, message_id: str) -> None:
        # The draft goes before the message does, so that nobody also sends it by hand.
        if status is DeliveryStatus.UNKNOWN and (path := get_draft_path(message)) in draft_hashes:
            remove_unchanged_drafts(directory, {path: draft_hashes[path]})
        log.append_event(message.key, status, message_id)

    return record_status


def _skip_recording(message: OutgoingMessage, status: DeliveryStatus, message_id: str) -> None:
    """No-op recorder: sample messages are not written to the delivery log."""


def _deliver_plan(
    plan: SendPlan, create_client: ClientFactory, sender: Mailbox, per_minute: float | None, record: Recorder
) -> None:
    reasons, stop_reason = {}, ""
    if plan.messages:
        message_sender = MessageSender(create_client(sender), sender, per_minute, record)
        message_sender.send_all(plan.messages)
        reasons, stop_reason = message_sender.undelivered, message_sender.stop_reason
    undelivered = [f"{message.label}: {reasons[message.key]}" for message in plan.messages if message.key in reasons]
    undelivered += plan.held
    summary = (
        f"{len(plan.messages) - len(reasons)} sent, {len(plan.already_sent)} sent before, "
        f"{len(plan.skipped)} skipped, {len(undelivered)} undelivered."
    )
    if undelivered:
        raise BuildError("\n".join(filter(None, ["\n  ".join(["Undelivered:", *undelivered]), stop_reason, summary])))
    logger.info("%s", summary)
