"""Subjects and bodies, from the spec or the templates. Values are inserted once and never read as markup."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from reporter.errors import InputError, InputIssue, suggest_match
from reporter.mail.manifest import MessageContent
from reporter.mail.sanitise import collapse_whitespace
from reporter.spec.schema import EmailSpec

# Called with a template's name, and its values as keyword arguments.
type TemplateRenderer = Callable[..., str]

# Also matches near misses such as {first name}, {{name}} and {name, so that they are reported and not mailed.
_PLACEHOLDER_PATTERN = re.compile(r"\{+ *(\w[^{}\n]*)\}*")


@dataclass(frozen=True, eq=False)
class MessageRenderer:
    """Words the messages of one build in one language. `translate` gives the user's own texts in that language."""

    settings: EmailSpec
    title: str
    render_template: TemplateRenderer
    translate: Callable[[str], str] = str

    @cached_property
    def _sender_name(self) -> str:
        if not self.settings.sender:
            return ""
        from reporter.mail.addresses import get_display_name

        return get_display_name(self.settings.sender)

    def render_athlete_message(self, name: str, lead: str) -> MessageContent:
        values = {"name": collapse_whitespace(name), "lead": lead, **self._get_common_values(self.title)}

        def render_part(key: str, text: str | None, template: str) -> str:
            if text:
                return _fill_placeholders(key, self.translate(text), values)
            return self.render_template(template, **values)

        return _make_content(
            render_part("subject", self.settings.subject, "mail/athlete-subject.txt"),
            render_part("message", self.settings.message, "mail/athlete.txt"),
        )

    def render_staff_message(self, group: str | None = None) -> MessageContent:
        """Word the message for the squad report or, with its value added to the title, for the report of `group`."""
        values = self._get_common_values(self.title if group is None else f"{self.title} – {self.translate(group)}")
        return _make_content(
            self.render_template("mail/staff-subject.txt", **values), self.render_template("mail/staff.txt", **values)
        )

    def _get_common_values(self, title: str) -> dict[str, str]:
        return {"title": collapse_whitespace(title), "sender": self._sender_name}


def _fill_placeholders(key: str, text: str, values: dict[str, str]) -> str:
    """Replace the placeholders in `text`, the value of the spec's [email] `key`."""
    replacements = {f"{{{name}}}": value for name, value in values.items()}
    issues = [
        InputIssue(
            "unknown_placeholder",
            f"[email] {key} has no value for {match[0]}. {suggest_match(match[1].strip(), values)} "
            "A placeholder is written as {name}.",
            key=key,
            placeholder=match[0],
        )
        for match in _PLACEHOLDER_PATTERN.finditer(text)
        if match[0] not in replacements
    ]
    if issues:
        raise InputError(*issues)
    return _PLACEHOLDER_PATTERN.sub(lambda match: replacements[match[0]], text)


def _make_content(subject: str, body: str) -> MessageContent:
    return MessageContent(subject=collapse_whitespace(subject), body="\n".join(body.strip().splitlines()) + "\n")
