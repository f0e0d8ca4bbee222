"""The plan as a listing, for the operator to check."""

import logging

from reporter.mail.delivery_log import MessageKey
from reporter.mail.finished_build import FinishedBuild
from reporter.mail.plan import SendPlan, format_recipient
from reporter.mail.sanitise import collapse_whitespace
from reporter.model.natural_order import get_natural_sort_key
from reporter.output.summary import format_count

logger = logging.getLogger("reporter")


def log_plan(plan: SendPlan, build: FinishedBuild) -> None:
    def format_details(key: MessageKey) -> str:
        reason, athlete_id = plan.reasons.get(key), key.document.athlete
        last_test = build.mail.athletes[athlete_id].last_test if athlete_id is not None else ""
        return (f" ({reason})" if reason else "") + (f", last tested {last_test}" if last_test else "")

    lines = [f"{message.label}: {message.attachment.path}{format_details(message.key)}" for message in plan.messages]
    log_section(f"{format_count(len(lines), 'message')} to send", sorted(lines, key=get_natural_sort_key))
    if any(message.key.document.athlete is not None for message in plan.messages):
        logger.info("Profiles show: %s.", _format_metrics(build.mail.profile_metrics))
    if any(message.key.document.athlete is None for message in plan.messages):
        logger.info("The squad report shows: %s.", _format_metrics(build.mail.report_metrics))
    sent_lines = [format_recipient(build, key.document, key.address) + format_details(key) for key in plan.already_sent]
    log_section("Already sent", sorted(sent_lines, key=get_natural_sort_key))
    log_section("Skipped", plan.skipped)
    log_section("Held back", plan.held)


def log_section(heading: str, lines: list[str]) -> None:
    if lines:
        logger.info("%s", "\n  ".join([f"{heading}:", *lines]))


def _format_metrics(labels: list[str]) -> str:
    return collapse_whitespace(", ".join(labels)) or "no athlete's own results"
