"""An SMTP session, run one command at a time so that the progress of each message is always known."""

import contextlib
import smtplib
import ssl
from collections.abc import Callable

from reporter.errors import BuildError
from reporter.mail.client import (
    SendResult,
    SendStatus,
    create_ssl_context,
    explain_account_refusal,
    explain_certificate_error,
)
from reporter.mail.sanitise import collapse_whitespace
from reporter.mail.smtp_auth import Credentials, authenticate
from reporter.mail.smtp_config import SmtpConfig

COMMAND_TIMEOUT_SECONDS = 30
# Servers scan a message before they reply, and an early timeout would leave its delivery unknown.
DATA_TIMEOUT_SECONDS = 300
_START_DATA_CODE, _CLOSING_CODE, _AUTHENTICATION_REQUIRED_CODE, _TOO_LARGE_CODE = 354, 421, 530, 552


class SmtpClient:
    """A MailClient that connects on first use, and again after a lost connection."""

    def __init__(self, config: SmtpConfig, credentials: Credentials | None) -> None:
        self._config, self._credentials = config, credentials
        self._smtp: smtplib.SMTP | None = None

    @property
    def is_local(self) -> bool:
        return self._config.is_local

    @property
    def is_open(self) -> bool:
        return self._smtp is not None

    def send(self, sender: str, recipient: str, content: bytes, before_transmit: Callable[[], None]) -> SendResult:
        try:
            smtp = self._smtp or self._connect()
            if refusal := self._send_envelope(smtp, sender, recipient, len(content)):
                return refusal
        except OSError as error:
            self._disconnect()
            return SendResult(SendStatus.DROPPED, self._describe_error(error))
        # From here on, the server would read QUIT as part of the message.
        self._smtp = None
        try:
            before_transmit()
            result = _transmit_message(smtp, content)
            if result.status not in (SendStatus.DROPPED, SendStatus.UNKNOWN):
                self._smtp = smtp
            return result
        finally:
            if self._smtp is None:
                smtp.close()

    def close(self) -> None:
        if self._smtp:
            with contextlib.suppress(OSError):
                self._smtp.quit()
        self._disconnect()

    def _disconnect(self) -> None:
        if self._smtp:
            self._smtp.close()
        self._smtp = None

    def _connect(self) -> smtplib.SMTP:
        config, timeout = self._config, COMMAND_TIMEOUT_SECONDS
        try:
            if config.security == "tls":
                self._smtp = smtplib.SMTP_SSL(config.host, config.port, timeout=timeout, context=create_ssl_context())
            else:
                self._smtp = smtplib.SMTP(config.host, config.port, timeout=timeout)
            self._smtp.ehlo_or_helo_if_needed()
            if config.security == "starttls":
                self._smtp.starttls(context=create_ssl_context())
                self._smtp.ehlo_or_helo_if_needed()
        except ssl.SSLCertVerificationError as error:
            raise BuildError(explain_certificate_error(str(config), error)) from error
        except ssl.SSLEOFError:
            raise
        except (ssl.SSLError, smtplib.SMTPNotSupportedError) as error:
            raise BuildError(
                f'{config} offers no usable encryption with security = "{config.security}" ({error}). '
                'Port 587 usually takes "starttls", and 465 "tls".'
            ) from error
        except smtplib.SMTPResponseException as error:
            if error.smtp_code >= 500:
                reply = _format_reply(error.smtp_code, error.smtp_error)
                cause = explain_account_refusal(reply) or f"{config} refuses this computer."
                raise BuildError(f"{cause} ({reply})") from error
            raise
        if self._credentials:
            try:
                authenticate(self._smtp, self._credentials)
            except OSError as error:
                # Another attempt could lock the account.
                raise BuildError(f"{config} disconnected during the login. Check the user and the password.") from error
        return self._smtp

    def _send_envelope(self, smtp: smtplib.SMTP, sender: str, recipient: str, size: int) -> SendResult | None:
        """Send MAIL, RCPT and DATA for a message of `size` bytes. Return a refusal, or None if it may follow."""
        size_limit = smtp.esmtp_features.get("size", "")
        if size_limit.isdecimal() and 0 < int(size_limit) < size:
            reason = f"the message has {size:,} bytes and the server's limit is {int(size_limit):,}"
            return SendResult(SendStatus.REFUSED, reason)
        code, reply = smtp.mail(sender, [f"SIZE={size}"] if smtp.has_extn("size") else [])
        is_sender_refused = code >= 500 and code != _TOO_LARGE_CODE
        if _is_success(code):
            code, reply = smtp.rcpt(recipient)
        if _is_success(code):
            code, reply = smtp.docmd("DATA")
            if code == _START_DATA_CODE:
                return None
        refusal = _classify_refusal(code, reply)
        if refusal.status is SendStatus.BLOCKED:
            return refusal
        if code == _AUTHENTICATION_REQUIRED_CODE:
            raise BuildError(
                f"The server wants a login or encryption ({refusal.reason}). Check [email] user and security."
            )
        if is_sender_refused:
            raise BuildError(
                f"The server refuses mail from {sender} ({refusal.reason}). "
                "[email] from must be an address that this account may send as."
            )
        if refusal.status is SendStatus.DROPPED or not _reset_session(smtp):
            self._disconnect()
        return refusal

    def _describe_error(self, error: OSError) -> str:
        if isinstance(error, smtplib.SMTPResponseException):
            return _format_reply(error.smtp_code, error.smtp_error)
        is_tls_port = (self._config.port, self._config.security) == (465, "starttls")
        advice = '; port 465 needs security = "tls"' if is_tls_port else ""
        return f"no connection to {self._config} ({error.strerror or error}){advice}"


def _transmit_message(smtp: smtplib.SMTP, content: bytes) -> SendResult:
    try:
        _set_timeout(smtp, DATA_TIMEOUT_SECONDS)
        smtp.send(content.replace(b"\n.", b"\n..") + b".\r\n")
        code, reply = smtp.getreply()
        _set_timeout(smtp, COMMAND_TIMEOUT_SECONDS)
    except OSError:
        return SendResult(SendStatus.UNKNOWN, "the connection was lost before the server replied")
    if _is_success(code):
        return SendResult(SendStatus.ACCEPTED)
    if 400 <= code < 600:
        return _classify_refusal(code, reply)
    return SendResult(SendStatus.UNKNOWN, "the server's reply could not be parsed")


def _set_timeout(smtp: smtplib.SMTP, seconds: float) -> None:
    if smtp.sock:
        smtp.sock.settimeout(seconds)


def _reset_session(smtp: smtplib.SMTP) -> bool:
    """Send RSET, and return whether the connection is still usable."""
    try:
        return _is_success(smtp.rset()[0])
    except OSError:
        return False


def _is_success(code: int) -> bool:
    return 200 <= code < 300


def _classify_refusal(code: int, reply: bytes) -> SendResult:
    reason = _format_reply(code, reply)
    if code < 500:
        return SendResult(SendStatus.DEFERRED if code >= 400 and code != _CLOSING_CODE else SendStatus.DROPPED, reason)
    if cause := explain_account_refusal(reason):
        return SendResult(SendStatus.BLOCKED, f"{cause} ({reason})")
    return SendResult(SendStatus.REFUSED, reason)


def _format_reply(code: int, reply: bytes | str) -> str:
    text = reply if isinstance(reply, str) else reply.decode(errors="replace")
    return f"the server said: {code} {collapse_whitespace(text)}"
