"""Sending through Microsoft Graph's sendMail, which needs no SMTP authentication."""

import base64
import http.client
import json
import ssl
import urllib.error
import urllib.request
from collections.abc import Callable
from http import HTTPStatus

from reporter.mail.client import (
    SendResult,
    SendStatus,
    create_ssl_context,
    explain_account_refusal,
    explain_certificate_error,
)
from reporter.mail.microsoft_auth import MicrosoftSession
from reporter.mail.sanitise import collapse_whitespace

SEND_MAIL_URL = "https://graph.microsoft.com/v1.0/me/sendMail"
REQUEST_TIMEOUT_SECONDS = 120
_MAX_REQUEST_BYTES = 4 * 1024 * 1024
_DEFAULT_RETRY_SECONDS = 60
_ACCOUNT_ERRORS: dict[int, str] = {
    HTTPStatus.UNAUTHORIZED: "Microsoft 365 does not accept the sign-in. The account may have no mailbox.",
    HTTPStatus.FORBIDDEN: "The account or the application may not send mail. It needs the Mail.Send permission.",
    HTTPStatus.NOT_FOUND: "The account that signed in has no Exchange Online mailbox.",
}


class GraphClient:
    """A MailClient that makes one request for each message. Creating it signs in."""

    is_local = is_open = False

    def __init__(self, session: MicrosoftSession) -> None:
        self._session, self._ssl_context = session, create_ssl_context()
        self._access_token = session.acquire_access_token()
        self._is_token_rejected = False

    def send(self, sender: str, recipient: str, content: bytes, before_transmit: Callable[[], None]) -> SendResult:
        """Graph reads the sender and the recipient from the headers in `content`."""
        body = base64.b64encode(content)
        if len(body) > _MAX_REQUEST_BYTES:
            reason = f"the request has {len(body):,} bytes and Microsoft 365's limit is {_MAX_REQUEST_BYTES:,}"
            return SendResult(SendStatus.REFUSED, reason)
        is_token_renewed, self._is_token_rejected = self._is_token_rejected, False
        if is_token_renewed:
            self._access_token = self._session.acquire_access_token()
        request = urllib.request.Request(SEND_MAIL_URL, body, {"Content-Type": "text/plain"})
        request.add_unredirected_header("Authorization", f"Bearer {self._access_token}")
        before_transmit()
        try:
            with urllib.request.urlopen(
                request, timeout=REQUEST_TIMEOUT_SECONDS, context=self._ssl_context
            ) as response:
                if response.status == HTTPStatus.ACCEPTED:
                    return SendResult(SendStatus.ACCEPTED)
                return SendResult(SendStatus.UNKNOWN, f"Microsoft 365 said: {response.status}, not 202")
        except urllib.error.HTTPError as error:
            with error:
                return self._classify_refusal(error, is_token_renewed)
        except urllib.error.URLError as error:
            # urllib raises this only before the request has been written in full.
            if isinstance(error.reason, ssl.SSLCertVerificationError):
                return SendResult(SendStatus.BLOCKED, explain_certificate_error("Microsoft Graph", error.reason))
            return SendResult(SendStatus.DROPPED, f"no connection to Microsoft 365 ({error.reason})")
        except OSError, http.client.HTTPException:
            return SendResult(SendStatus.UNKNOWN, "the connection was lost or timed out before Microsoft 365 replied")

    def close(self) -> None:
        """No connection outlives a request."""

    def _classify_refusal(self, response: urllib.error.HTTPError, is_token_renewed: bool) -> SendResult:
        detail = _read_error_detail(response).replace(self._access_token, "***")
        reason = collapse_whitespace(f"Microsoft 365 said: {response.code} {detail}")
        if not HTTPStatus.BAD_REQUEST <= response.code < HTTPStatus.INTERNAL_SERVER_ERROR:
            return SendResult(SendStatus.UNKNOWN, reason)
        if response.code == HTTPStatus.UNAUTHORIZED and not is_token_renewed:
            # An access token lasts about an hour, which a large squad's mail can outlast.
            self._is_token_rejected = True
            return SendResult(SendStatus.THROTTLED, reason)
        if cause := explain_account_refusal(reason) or _ACCOUNT_ERRORS.get(response.code):
            if response.code in _ACCOUNT_ERRORS:
                # The cause may be that the wrong account signed in.
                self._session.sign_out()
            return SendResult(SendStatus.BLOCKED, f"{cause} ({reason})")
        if response.code == HTTPStatus.TOO_MANY_REQUESTS:
            retry_after = response.headers.get("Retry-After", "").strip()
            seconds = int(retry_after) if retry_after.isdecimal() else _DEFAULT_RETRY_SECONDS
            return SendResult(SendStatus.THROTTLED, reason, seconds)
        return SendResult(SendStatus.REFUSED, reason)


def _read_error_detail(response: urllib.error.HTTPError) -> str:
    """Return the code and message of Graph's JSON error in `response`, or the HTTP reason phrase."""
    try:
        error = json.load(response)["error"]
        return f"{error['code']}: {error['message']}"
    except OSError, http.client.HTTPException, ValueError, KeyError, TypeError:
        return response.reason
