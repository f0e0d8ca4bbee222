"""SMTP credentials, and a single attempt to authenticate with them."""

import base64
import getpass
import os
import smtplib
import sys
from dataclasses import dataclass, field

from reporter.errors import BuildError, make_input_error
from reporter.mail.client import explain_account_refusal
from reporter.mail.sanitise import collapse_whitespace

PASSWORD_VARIABLE = "REPORTER_SMTP_PASSWORD"
TOKEN_VARIABLE = "REPORTER_SMTP_TOKEN"
_CHALLENGE_CODE, _AUTHENTICATED_CODE = 334, 235
_MAX_INITIAL_RESPONSE_LENGTH = 490


@dataclass(frozen=True)
class Credentials:
    user: str
    secret: str = field(repr=False)
    is_token: bool


def read_credentials(user: str) -> Credentials:
    """Read the token or password of `user` from the environment or, in a terminal, from a prompt."""
    if token := os.environ.get(TOKEN_VARIABLE, "").strip():
        return Credentials(user, token, is_token=True)
    if password := os.environ.get(PASSWORD_VARIABLE):
        return Credentials(user, password, is_token=False)
    if sys.stdin and sys.stdin.isatty():
        if password := getpass.getpass(f"Password for {collapse_whitespace(user)} (or Enter, to give a token): "):
            return Credentials(user, password, is_token=False)
        if token := getpass.getpass("OAuth access token: ").strip():
            return Credentials(user, token, is_token=True)
    message = (
        f"There is no password for {collapse_whitespace(user)}. "
        f"Set {PASSWORD_VARIABLE} or {TOKEN_VARIABLE}, or run in a terminal and type it when asked."
    )
    raise make_input_error("missing_credentials", message, user=user)


def authenticate(smtp: smtplib.SMTP, credentials: Credentials) -> None:
    """Replaces `SMTP.login`, which takes 503 for success, fails on accents, and tries a wrong password three times."""
    mechanism, responses = _select_mechanism(smtp.esmtp_features.get("auth", "").upper().split(), credentials)
    encoded_responses = [base64.b64encode(text.encode(errors="surrogateescape")).decode() for text in responses]
    # A token can exceed the length of a command, and must then wait for its challenge.
    if mechanism == "LOGIN" or len(encoded_responses[0]) > _MAX_INITIAL_RESPONSE_LENGTH:
        argument, pending_responses = mechanism, encoded_responses
    else:
        argument, pending_responses = f"{mechanism} {encoded_responses[0]}", []
    code, reply = smtp.docmd("AUTH", argument)
    # XOAUTH2 refuses with one more challenge, and sends the final reply after an empty line.
    for response in [*pending_responses, ""]:
        if code == _CHALLENGE_CODE:
            code, reply = smtp.docmd(response)
    if code != _AUTHENTICATED_CODE:
        reply_text = collapse_whitespace(reply.decode(errors="replace"))
        cause = _explain_failure(code, reply_text, credentials)
        for secret in [*encoded_responses, collapse_whitespace(credentials.secret)]:
            reply_text = reply_text.replace(secret, "***")
        raise BuildError(f"The login as {collapse_whitespace(credentials.user)} failed ({code} {reply_text}). {cause}")


def _select_mechanism(offered: list[str], credentials: Credentials) -> tuple[str, list[str]]:
    """Return the first of the `offered` SASL mechanisms that suits `credentials`, and its responses."""
    user, secret = credentials.user, credentials.secret
    if credentials.is_token:
        supported = {"XOAUTH2": [f"user={user}\x01auth=Bearer {secret}\x01\x01"]}
        kind, advice = "token", f"Unset {TOKEN_VARIABLE} to use a password"
    else:
        supported = {"PLAIN": [f"\0{user}\0{secret}"], "LOGIN": [user, secret]}
        kind, advice = "password", f"Set {TOKEN_VARIABLE} to use XOAUTH2"
    for mechanism, responses in supported.items():
        if mechanism in offered:
            return mechanism, responses
    if not offered:
        raise BuildError("The server offers no login. Remove [email] user if it needs none, or use the drafts.")
    mechanisms = collapse_whitespace(" ".join(offered))
    raise BuildError(f"The server takes no login by {kind}, only {mechanisms}. {advice}, or use the drafts.")


def _explain_failure(code: int, reply: str, credentials: Credentials) -> str:
    if cause := explain_account_refusal(reply):
        return cause
    if 400 <= code < 500:
        return "The server cannot check logins just now. Try again later."
    if "disabled" in reply.lower():
        return f"This kind of login is turned off. Ask the mail administrator, try {TOKEN_VARIABLE}, or use the drafts."
    if credentials.is_token:
        return "The token has probably expired, or lacks the permission to send by SMTP."
    return (
        "The user or the password is probably wrong. "
        'Gmail needs an app password, and Microsoft 365 usually provider = "microsoft" in [email].'
    )
