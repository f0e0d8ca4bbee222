"""Exactly one mailbox from a cell or a setting. Nothing is repaired, because a guess could reach a stranger."""

import re
from dataclasses import dataclass

from email_validator import EmailNotValidError, validate_email

from reporter.errors import InputError, make_input_error
from reporter.mail.sanitise import collapse_whitespace

# The library accepts only RFC 5322 display names, and people write `Muller, Zoe <z@example.org>`.
_DISPLAY_NAME_PATTERN = re.compile(r"(?P<name>[^<>]*)<(?P<address>[^<>]*)>")
_ADDRESS_PATTERN = re.compile(r'[^\s<>,;:"()]+@[^\s<>,;:"()]+')


@dataclass(frozen=True)
class Mailbox:
    address: str
    name: str = ""

    @property
    def key(self) -> str:
        """The address in lower case, since providers ignore case."""
        return self.address.lower()


def parse_mailbox(text: str, location: str, advice: str = "") -> Mailbox:
    """Parse `ana@example.org` or `Ana Silva <ana@example.org>`. An error starts with `location`, ends with `advice`."""
    text = collapse_whitespace(text)
    if len(_ADDRESS_PATTERN.findall(text)) > 1 and len(extract_addresses(text)) > 1:
        message = f'{location}: "{text}" is more than one address. {advice}'
        raise make_input_error("multiple_addresses", message.strip(), text=text)
    match = _DISPLAY_NAME_PATTERN.fullmatch(text)
    name, address = (match["name"].strip().strip('"'), match["address"].strip()) if match else ("", text)
    try:
        return Mailbox(_normalise_address(address), name)
    except EmailNotValidError as error:
        message = f'{location}: "{text}" is not an email address. {error} {advice}'
        raise make_input_error("invalid_address", message.strip(), text=text) from error


def get_display_name(text: str | None) -> str:
    """Return the display name of the mailbox `text`, or "" if it has none or is invalid."""
    try:
        return parse_mailbox(text or "", "").name
    except InputError:
        return ""


def extract_addresses(text: str) -> set[str]:
    """Return the key of every address in `text`, even if `text` as a whole is not a valid mailbox."""
    keys = set()
    for address in _ADDRESS_PATTERN.findall(text):
        try:
            keys.add(_normalise_address(address).lower())
        except EmailNotValidError:
            keys.add(address.lower())
    return keys


def _normalise_address(address: str) -> str:
    """Validate the syntax of `address`, with no DNS look-up, and return its ASCII form."""
    if "=?" in address:
        raise EmailNotValidError('Mail programs read "=?" as the start of an encoded word.')
    validated = validate_email(address, check_deliverability=False, allow_smtputf8=False, test_environment=True)
    return str(validated.ascii_email)
