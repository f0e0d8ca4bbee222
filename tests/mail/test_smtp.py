"""Encryption, logins, refusals, limits and pace, against a real server."""

import getpass
import sys
from collections.abc import Callable
from pathlib import Path

import pytest
import trustme
from mail.factories import REPORT_PDF, make_athletes, make_profile_pdf, write_build
from mail.smtp_server import DISCONNECT, NO_REPLY, FakeSmtpServer

from reporter.errors import BuildError, InputError
from reporter.mail import delivery, smtp_client
from reporter.mail.command import send_directory

StartSmtpServer = Callable[..., FakeSmtpServer]
ANA, BEN, CY = (f"{athlete}@example.org" for athlete in ("ana", "ben", "cy"))


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize(
    ("variable", "secret", "mechanism"),
    [
        ("PASSWORD", "pässword", "PLAIN"),
        ("PASSWORD", "pässword", "LOGIN"),
        ("TOKEN", "short-token", "XOAUTH2"),
        ("TOKEN", "long-token" * 50, "XOAUTH2"),
    ],
    ids=["plain", "login", "token", "long token"],
)
def test_encrypted_delivery_with_a_login(
    directory: Path,
    start_smtp_server: StartSmtpServer,
    monkeypatch: pytest.MonkeyPatch,
    caplog: pytest.LogCaptureFixture,
    security: str,
    variable: str,
    secret: str,
    mechanism: str,
) -> None:
    smtp_server = start_smtp_server(security, secret, auth_exclude_mechanism=["PLAIN"] if mechanism == "LOGIN" else [])
    monkeypatch.setenv(f"REPORTER_SMTP_{variable}", secret)
    write_build(directory, make_athletes("ana"), {**smtp_server.settings, "staff": ["coach@example.org"]})
    send_directory(directory, yes=True)
    assert smtp_server.pdfs == [(ANA, make_profile_pdf("ana")), ("coach@example.org", REPORT_PDF)]
    assert smtp_server.all_encrypted
    assert smtp_server.logins == [mechanism]
    assert secret not in caplog.text
    assert not any(secret.encode() in path.read_bytes() for path in directory.rglob("*") if path.is_file())


def test_loopback_server_may_be_unencrypted(directory: Path, start_smtp_server: StartSmtpServer) -> None:
    smtp_server = start_smtp_server("none")
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    send_directory(directory, yes=True)
    assert smtp_server.recipients == [ANA]


@pytest.mark.parametrize("security", ["starttls", "tls"])
@pytest.mark.parametrize("mismatch", ["name", "authority"])
def test_a_wrong_certificate_gets_no_password(
    directory: Path,
    start_smtp_server: StartSmtpServer,
    certificate_authority: trustme.CA,
    monkeypatch: pytest.MonkeyPatch,
    security: str,
    mismatch: str,
) -> None:
    certificate = (
        certificate_authority.issue_cert("other.test") if mismatch == "name" else trustme.CA().issue_cert("127.0.0.1")
    )
    smtp_server = start_smtp_server(security, "secret", certificate)
    monkeypatch.setenv("REPORTER_SMTP_PASSWORD", "secret")
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    with pytest.raises(BuildError, match=r"certificate .* is not trusted"):
        send_directory(directory, yes=True)
    assert not smtp_server.logins
    assert not smtp_server.rcpt_counts


@pytest.mark.parametrize("security", ["starttls", "tls"])
def test_there_is_no_falling_back_to_plain_text(
    directory: Path, start_smtp_server: StartSmtpServer, monkeypatch: pytest.MonkeyPatch, security: str
) -> None:
    smtp_server = start_smtp_server("none", "secret")
    monkeypatch.setenv("REPORTER_SMTP_PASSWORD", "secret")
    write_build(directory, make_athletes("ana"), {**smtp_server.settings, "security": security})
    with pytest.raises(BuildError, match="no usable encryption"):
        send_directory(directory, yes=True)
    assert not smtp_server.logins
    assert not smtp_server.rcpt_counts


@pytest.mark.parametrize(("variable", "cause"), [("PASSWORD", "app password"), ("TOKEN", "expired")])
def test_a_failed_login_stops_at_once(
    directory: Path, start_smtp_server: StartSmtpServer, monkeypatch: pytest.MonkeyPatch, variable: str, cause: str
) -> None:
    smtp_server = start_smtp_server(secret="right")
    monkeypatch.setenv(f"REPORTER_SMTP_{variable}", "hunter2")
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    with pytest.raises(BuildError, match=f"535.*{cause}.*\n0 sent.* 2 undelivered") as raised:
        send_directory(directory, yes=True)
    assert len(smtp_server.logins) == 1
    assert "hunter2" not in str(raised.value)


def test_a_server_that_takes_only_tokens_says_so(
    directory: Path, start_smtp_server: StartSmtpServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    smtp_server = start_smtp_server(secret="right", auth_exclude_mechanism=["PLAIN", "LOGIN"])
    monkeypatch.setenv("REPORTER_SMTP_PASSWORD", "right")
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    with pytest.raises(BuildError, match="Set REPORTER_SMTP_TOKEN"):
        send_directory(directory, yes=True)


def test_a_missing_user_stops_at_once(directory: Path, start_smtp_server: StartSmtpServer) -> None:
    smtp_server = start_smtp_server(secret="right")
    write_build(directory, make_athletes("ana", "ben"), {**smtp_server.settings, "user": None})
    with pytest.raises(BuildError, match=r"not tried\nThe server wants a login"):
        send_directory(directory, yes=True)


@pytest.mark.parametrize(("responses", "mechanism"), [(["right"], "PLAIN"), (["", "right"], "XOAUTH2")])
def test_the_secret_is_asked_for_only_in_a_terminal(
    directory: Path,
    start_smtp_server: StartSmtpServer,
    monkeypatch: pytest.MonkeyPatch,
    responses: list[str],
    mechanism: str,
) -> None:
    smtp_server, answers = start_smtp_server(secret="right"), iter(responses)
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    monkeypatch.setattr(getpass, "getpass", lambda _: next(answers))
    monkeypatch.setattr(sys.stdin, "isatty", lambda: False)
    with pytest.raises(InputError, match="REPORTER_SMTP_PASSWORD"):
        send_directory(directory, yes=True)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    send_directory(directory, yes=True)
    assert (smtp_server.logins, smtp_server.recipients) == ([mechanism], [ANA])


@pytest.mark.parametrize(
    ("command", "step"),
    [
        ("RCPT", "450 Busy"),
        ("DATA", "451 Later"),
        ("RCPT", "421 Closing"),
        ("DATA", "421 Closing"),
        ("RCPT", DISCONNECT),
    ],
)
def test_transient_failure_is_retried(directory: Path, smtp_server: FakeSmtpServer, command: str, step: str) -> None:
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    smtp_server.script[command, BEN] = [step, step]
    send_directory(directory, yes=True)
    assert sorted(smtp_server.recipients) == [ANA, BEN, CY]
    assert smtp_server.rcpt_counts[BEN] == 3


@pytest.mark.parametrize("command", ["RCPT", "DATA"])
@pytest.mark.parametrize(("reply", "attempt_count"), [("451 Later", 4), ("550 No such user", 1)])
def test_rejected_message_stays_pending_and_others_are_sent(
    directory: Path, smtp_server: FakeSmtpServer, command: str, reply: str, attempt_count: int
) -> None:
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    smtp_server.script[command, BEN] = [reply] * 9
    with pytest.raises(BuildError, match=f"{BEN}>: the server said: {reply}\n2 sent.* 1 undelivered"):
        send_directory(directory, yes=True)
    assert smtp_server.rcpt_counts[BEN] == attempt_count
    smtp_server.script.clear()
    send_directory(directory, yes=True)
    assert smtp_server.recipients == [ANA, CY, BEN]


def test_a_refused_sender_stops_at_once(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    smtp_server.script["MAIL", "team@example.org"] = ["553 Not yours"]
    with pytest.raises(BuildError, match="may send as"):
        send_directory(directory, yes=True)
    assert not smtp_server.rcpt_counts


def test_a_silent_server_times_out(
    directory: Path, smtp_server: FakeSmtpServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    monkeypatch.setattr(smtp_client, "COMMAND_TIMEOUT_SECONDS", 1)
    monkeypatch.setattr(smtp_client, "DATA_TIMEOUT_SECONDS", 0.2)
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    smtp_server.script["RCPT", ANA] = [NO_REPLY]
    smtp_server.script["DATA", ANA] = [NO_REPLY]
    with pytest.raises(BuildError, match="delivery unknown"):
        send_directory(directory, yes=True)
    assert smtp_server.rcpt_counts[ANA] == 2


def test_a_server_that_is_down_ends_the_run(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes(*"abcdefgh"), smtp_server.settings)
    smtp_server.stop()
    with pytest.raises(BuildError, match=r"not tried\nStopped after 5 .*no connection to 127\.0\.0\.1"):
        send_directory(directory, yes=True)


def test_a_message_over_the_size_limit_is_not_offered(directory: Path, start_smtp_server: StartSmtpServer) -> None:
    smtp_server = start_smtp_server(data_size_limit=4000)
    write_build(directory, make_athletes("ana", "ben", ana={"digest": "long" * 1000}), smtp_server.settings)
    with pytest.raises(BuildError, match="limit is 4,000"):
        send_directory(directory, yes=True)
    assert list(smtp_server.rcpt_counts) == smtp_server.recipients == [BEN]


@pytest.mark.parametrize(("per_minute", "expected"), [(None, []), (20, [3, 3])])
def test_sending_rate_follows_per_minute(
    directory: Path, smtp_server: FakeSmtpServer, sleep_calls: list[float], per_minute: int | None, expected: list[int]
) -> None:
    write_build(directory, make_athletes("ana", "ben", "cy"), {**smtp_server.settings, "per_minute": per_minute})
    send_directory(directory, yes=True)
    assert sleep_calls == expected


def test_default_rate_is_under_30_messages_a_minute() -> None:
    assert delivery.DEFAULT_MESSAGES_PER_MINUTE < 30


@pytest.mark.parametrize("command", ["MAIL", "RCPT", "DATA"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("550 5.4.5 Daily user sending limit exceeded.", "daily sending quota"),
        ("554 5.2.0 STOREDRV.Submission.Exception:SubmissionQuotaExceededException", "daily sending quota"),
        ("554 5.2.252 SendAsDenied; a@example.org not allowed to send as team@example.org", "Send As permission"),
        ("550 5.7.30 Basic authentication is not supported for Client Submission.", "Basic authentication is turned"),
    ],
)
def test_account_refusal_stops_at_once_with_its_cause(directory, smtp_server, command, reply, cause):
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    smtp_server.script[command, "team@example.org" if command == "MAIL" else ANA] = [reply]
    with pytest.raises(BuildError, match=f"{CY}>: not tried\n.*{cause}") as raised:
        send_directory(directory, yes=True)
    assert set(smtp_server.rcpt_counts) <= {ANA}
    assert "must be an address" not in str(raised.value)
    send_directory(directory, yes=True)
    assert smtp_server.recipients == [ANA, BEN, CY]


def test_full_mailbox_of_a_recipient_does_not_stop_the_run(directory, smtp_server):
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    smtp_server.script["RCPT", ANA] = ["552 5.2.2 The email account that you tried to reach is over quota."]
    with pytest.raises(BuildError, match="1 sent"):
        send_directory(directory, yes=True)


@pytest.mark.parametrize("variable", ["PASSWORD", "TOKEN"])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("535 5.7.139 Authentication unsuccessful, basic authentication is disabled.", "no password can work"),
        ("535 5.7.139 SmtpClientAuthentication is disabled for the Tenant.", "passwords and tokens alike"),
    ],
)
def test_disabled_login_does_not_blame_the_secret(directory, start_smtp_server, monkeypatch, variable, reply, cause):
    smtp_server = start_smtp_server(secret="right")
    smtp_server.login_refusal = reply
    monkeypatch.setenv(f"REPORTER_SMTP_{variable}", "other")
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    with pytest.raises(BuildError, match=f'{cause}.*provider = "microsoft"') as raised:
        send_directory(directory, yes=True)
    assert "probably" not in str(raised.value)
