"""The interface of the SMTP and Microsoft Graph clients, and what they share."""

import re
import ssl
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

import truststore

_USE_GRAPH = 'For Microsoft 365, set provider = "microsoft" in [email]; or use the drafts.'
# Replies that hold for every message of the account, as Gmail, Exchange Online and Graph word them.
_ACCOUNT_REFUSALS = {
    r"\b5\.4\.5\b|\b5\.1\.90\b|\b5\.7\.233\b|SubmissionQuotaExceeded|ExceededMessageLimit|daily (user )?sending": (
        "The account has reached its daily sending quota. Run the same command tomorrow to send the rest."
    ),
    r"Submission\.Exception:QuotaExceeded|ErrorQuotaExceeded": (
        "The account's own mailbox is over its storage quota. Free some space, and run the same command."
    ),
    r"SendAsDenied|\b5\.7\.60\b": (
        "The account is not allowed to send as the address in [email] from. "
        "Use the account's own address, or ask the mail administrator for the Send As permission."
    ),
    r"SmtpClientAuthentication is disabled": (
        f"SMTP authentication is turned off for this account, for passwords and tokens alike. {_USE_GRAPH}"
    ),
    r"\b5\.7\.30\b|basic authentication is (disabled|not supported)": (
        f"Basic authentication is turned off for this account, so no password can work. {_USE_GRAPH}"
    ),
    r"bad outbound sender|MessageSubmissionBlocked|AccountSuspend": (
        "The provider has blocked this account from sending. Ask the mail administrator."
    ),
}


class SendStatus(Enum):
    ACCEPTED = auto()
    REFUSED = auto()
    # Refused for a cause that holds for every message of the account.
    BLOCKED = auto()
    # Not accepted now: try again after the other messages.
    DEFERRED = auto()
    # Not accepted now: wait for `retry_seconds` before sending anything.
    THROTTLED = auto()
    # The connection failed, and the server certainly does not have the message.
    DROPPED = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class SendResult:
    status: SendStatus
    reason: str = ""
    retry_seconds: float = 0.0


class MailClient(Protocol):
    """`is_local` says that the server is on this computer, and `is_open` that a connection is being reused."""

    @property
    def is_local(self) -> bool: ...

    @property
    def is_open(self) -> bool: ...

    def send(self, sender: str, recipient: str, content: bytes, before_transmit: Callable[[], None]) -> SendResult:
        """Send the MIME message `content`, calling `before_transmit` while the server cannot yet have it.

        Raise BuildError, before that call, for a failure that every message would share.
        """

    def close(self) -> None: ...


def explain_account_refusal(reply: str) -> str | None:
    """Return the cause and remedy if `reply` refuses the whole account, or None."""
    return next((cause for pattern, cause in _ACCOUNT_REFUSALS.items() if re.search(pattern, reply, re.I)), None)


def create_ssl_context() -> ssl.SSLContext:
    """Return a client context that trusts the system's certificates, and those in SSL_CERT_FILE."""
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.set_default_verify_paths()
    return context


def explain_certificate_error(server: str, error: ssl.SSLCertVerificationError) -> str:
    return (
        f"The certificate of {server} is not trusted: {error.verify_message.rstrip('.')}. Check the server's name. "
        "For a private certificate authority, add it to the system's certificates, or name its file in SSL_CERT_FILE."
    )
