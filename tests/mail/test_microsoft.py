"""Sign-in with msal and sending through Graph, against the loopback mock."""

import logging
import ssl
import time
import webbrowser
from types import SimpleNamespace

import keyring
import pytest
import trustme
from keyring.backends import fail
from mail.factories import make_athletes, make_profile_pdf, write_build
from mail.microsoft_server import CLIENT_ID, FakeMicrosoftServer
from mail.smtp_server import DISCONNECT, NO_REPLY
from msal.oauth2cli import authcode

from reporter.errors import BuildError
from reporter.mail import graph_client, microsoft_auth
from reporter.mail.command import send_directory

ANA, BEN, CY = (f"{athlete_id}@example.org" for athlete_id in ("ana", "ben", "cy"))
SETTINGS = {"provider": "microsoft", "client_id": CLIENT_ID, "tenant": "example.org"}


class MemoryKeyring(keyring.backend.KeyringBackend):
    """Has the size limit of the Windows Credential Manager."""

    priority = 1

    def __init__(self):
        self.secrets = {}

    def get_password(self, service, username):
        return self.secrets.get((service, username))

    def set_password(self, service, username, password):
        assert len(password) <= 1280
        self.secrets[service, username] = password

    def delete_password(self, service, username):
        del self.secrets[service, username]


@pytest.fixture(autouse=True)
def credential_store(monkeypatch):
    monkeypatch.setattr(keyring.core, "_keyring_backend", store := MemoryKeyring())
    return store


def start_server(certificate_authority):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    certificate_authority.issue_cert("127.0.0.1").configure_cert(context)
    return FakeMicrosoftServer(context)


@pytest.fixture(autouse=True)
def server(certificate_authority, monkeypatch, directory):
    server = start_server(certificate_authority)
    monkeypatch.setattr(microsoft_auth, "AUTHORITY_URL", server.url)
    monkeypatch.setattr(graph_client, "SEND_MAIL_URL", f"{server.url}/v1.0/me/sendMail")
    # With BROWSER set, msal uses webbrowser.open even where Edge is installed.
    monkeypatch.setenv("BROWSER", "none")
    monkeypatch.setattr(webbrowser, "open", server.open_browser)
    # msal polls for the redirect once a second.
    monkeypatch.setattr(authcode, "time", SimpleNamespace(monotonic=time.monotonic, sleep=lambda _: time.sleep(0.01)))
    write_build(directory, make_athletes("ana", "ben", "cy"), SETTINGS)
    yield server
    server.stop()


def test_each_message_is_sent_once_at_the_default_rate(directory, server, sleep_calls, caplog):
    caplog.set_level(logging.DEBUG, "reporter")
    for _ in range(2):
        send_directory(directory, yes=True)
    assert server.pdfs == [(f"{name}@example.org", make_profile_pdf(name)) for name in ("ana", "ben", "cy")]
    assert sleep_calls == pytest.approx([2.4, 2.4])
    (sign_in,) = server.sign_ins
    assert sign_in["login_hint"] == "team@example.org"
    assert set(sign_in["scope"].split()) == {
        "https://graph.microsoft.com/Mail.Send",
        "offline_access",
        "openid",
        "profile",
    }
    stored = b"".join(path.read_bytes() for path in directory.rglob("*") if path.is_file())
    assert len(server.issued_secrets) == 2
    assert not any(secret in caplog.text or secret.encode() in stored for secret in server.issued_secrets)


def test_dry_run_does_not_sign_in(directory, server):
    send_directory(directory)
    assert (server.sign_ins, server.requests) == ([], [])


@pytest.mark.parametrize(("state", "sign_in_count"), [("stored", 1), ("no store", 2), ("revoked", 2)])
def test_browser_opens_only_without_a_valid_stored_token(directory, server, monkeypatch, state, sign_in_count):
    if state == "no store":
        monkeypatch.setattr(keyring.core, "_keyring_backend", fail.Keyring())
    send_directory(directory, yes=True, only=["ana"])
    if state == "revoked":
        server.refresh_tokens.clear()
    send_directory(directory, yes=True)
    assert (len(server.sign_ins), server.requests) == (sign_in_count, [ANA, BEN, CY])


def test_expired_access_token_is_renewed_without_the_browser(directory, server):
    server.script[ANA] = [server.access_tokens.clear]
    send_directory(directory, yes=True)
    assert server.grants == ["authorization_code", "refresh_token"]
    assert [recipient for recipient, _ in server.received] == [ANA, BEN, CY]


@pytest.mark.parametrize(("headers", "expected_seconds"), [({"Retry-After": "17"}, 17), ({}, 60)])
def test_429_waits_before_anything_else_is_sent(directory, server, sleep_calls, headers, expected_seconds):
    server.script[ANA] = [(429, "ApplicationThrottled", headers)] * 2
    send_directory(directory, yes=True)
    assert server.requests == [ANA, ANA, ANA, BEN, CY]
    assert sleep_calls[:2] == pytest.approx([expected_seconds] * 2)


@pytest.mark.parametrize(("seconds", "request_count"), [("1", 10), ("86400", 1)])
def test_persistent_429_stops_and_stays_owed(directory, server, seconds, request_count):
    server.script[ANA] = [(429, "ApplicationThrottled", {"Retry-After": seconds})] * request_count
    with pytest.raises(BuildError, match="limiting this account"):
        send_directory(directory, yes=True)
    assert server.requests == [ANA] * request_count
    send_directory(directory, yes=True)
    assert len(server.received) == 3


@pytest.mark.parametrize("step", [NO_REPLY, DISCONNECT, (500, "InternalServerError", {}), (504, "GatewayTimeout", {})])
def test_timeout_or_server_error_is_unknown_and_never_repeated(directory, server, monkeypatch, step):
    monkeypatch.setattr(graph_client, "REQUEST_TIMEOUT_SECONDS", 2)
    server.script[BEN] = [step]
    for _ in range(2):
        with pytest.raises(BuildError, match=f"{BEN}>: delivery unknown"):
            send_directory(directory, yes=True)
    assert server.requests == [ANA, BEN, CY]


def test_rejected_message_stays_owed_and_others_are_sent(directory, server):
    server.script[ANA] = [(400, "ErrorInvalidRecipients", {})]
    with pytest.raises(BuildError, match=r"400 ErrorInvalidRecipients.*\n2 sent"):
        send_directory(directory, yes=True)
    send_directory(directory, yes=True)
    assert server.requests == [ANA, BEN, CY, ANA]


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (403, "ErrorSendAsDenied", "not allowed to send as"),
        (429, "ErrorExceededMessageLimit", "daily sending quota"),
        (403, "ErrorQuotaExceeded", "storage quota"),
        (403, "ErrorAccessDenied", "Mail.Send permission"),
        (404, "MailboxNotEnabledForRESTAPI", "no Exchange Online mailbox"),
    ],
)
def test_account_refusal_stops_at_once_and_stays_owed(directory, server, credential_store, status, code, cause):
    server.script[ANA] = [(status, code, {})]
    with pytest.raises(BuildError, match=f"{cause}.*{code}"):
        send_directory(directory, yes=True)
    assert server.requests == [ANA]
    assert bool(credential_store.secrets) == (status == 429)
    send_directory(directory, yes=True)
    assert len(server.received) == 3


def test_renewed_token_that_is_rejected_stops_the_run(directory, server):
    server.script[ANA] = [(401, "InvalidAuthenticationToken", {})] * 2
    with pytest.raises(BuildError, match="does not accept the sign-in"):
        send_directory(directory, yes=True)
    assert server.requests == [ANA, ANA]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [({"error": "access_denied", "error_description": "AADSTS65004: Declined."}, "AADSTS65004"), (None, "in time")],
)
def test_failed_sign_in_sends_nothing(directory, server, monkeypatch, reply, cause):
    monkeypatch.setattr(microsoft_auth, "SIGN_IN_TIMEOUT_SECONDS", 10 if reply else 1)
    server.sign_in_reply = reply
    with pytest.raises(BuildError, match=cause):
        send_directory(directory, yes=True)
    assert not server.requests


@pytest.mark.parametrize("failure", ["certificate", "refused connection"])
def test_unreachable_graph_leaves_everything_owed(directory, server, monkeypatch, failure):
    other_server = start_server(trustme.CA())
    if failure == "refused connection":
        other_server.stop()
    with monkeypatch.context() as patch, pytest.raises(BuildError, match=r"not trusted|no connection"):
        patch.setattr(graph_client, "SEND_MAIL_URL", f"{other_server.url}/v1.0/me/sendMail")
        send_directory(directory, yes=True)
    other_server.stop()
    send_directory(directory, yes=True)
    assert (other_server.requests, server.requests) == ([], [ANA, BEN, CY])


def test_oversize_message_is_not_uploaded(directory, server):
    write_build(directory, make_athletes("ana", "ben", "cy", ana={"digest": "x" * 2_400_000}), SETTINGS)
    with pytest.raises(BuildError, match="limit is 4,194,304"):
        send_directory(directory, yes=True)
    assert server.requests == [BEN, CY]
