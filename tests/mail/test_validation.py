"""What stops a run before anything goes out."""

import json
from pathlib import Path
from typing import Any

import pytest
from mail.factories import REPORT_PDF, make_athletes, make_profile_pdf, read_drafts, write_build
from mail.smtp_server import FakeSmtpServer

from reporter.errors import BuildError, InputError
from reporter.mail.addresses import Mailbox, parse_mailbox
from reporter.mail.command import send_directory
from reporter.output.manifest import MAIL_MANIFEST_PATH


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (" O'Neil+run@Example.ORG\u00a0", Mailbox("O'Neil+run@example.org")),
        ("Muller, Zoe <z@example.org>", Mailbox("z@example.org", "Muller, Zoe")),
        ('"Team" <t@example.org>', Mailbox("t@example.org", "Team")),
        ("z@bücher.example", Mailbox("z@xn--bcher-kva.example")),
        ("z@straße.example", Mailbox("z@xn--strae-oqa.example")),
    ],
)
def test_valid_address_is_parsed(text: str, expected: Mailbox) -> None:
    assert parse_mailbox(text, "cell") == expected


@pytest.mark.parametrize(
    "text",
    [
        "ana",
        "ana@example",
        "ana@example,org",
        "ana@@example.org",
        "ana..b@example.org",
        "ana b@example.org",
        "ana@example.org.",
        "mailto:ana@example.org",
        "ana@example.org; ben@example.org",
        "ana@example.org, Ben <ben@example.org>",
        "ana@example.org\nBcc: ben@example.org",
        "zoë@example.org",
        "=?utf-8?q?ben?=@example.org",
        "a" * 300 + "@example.org",
    ],
)
def test_invalid_address_is_rejected(text: str) -> None:
    with pytest.raises(InputError, match=r"^cell: "):
        parse_mailbox(text, "cell")


@pytest.mark.parametrize("yes", [False, True])
def test_all_errors_are_reported_together_and_nothing_is_sent(
    directory: Path, smtp_server: FakeSmtpServer, yes: bool
) -> None:
    athletes = make_athletes(
        "ana", "ben", "cy", "di", ben={"address": "ben@"}, cy={"address": "c@example.org; y@example.org"}
    )
    write_build(directory, athletes, {**smtp_server.settings, "from": "nobody", "staff": ["coach"]})
    (directory / "profiles/Di.pdf").unlink()
    with pytest.raises(InputError) as raised:
        send_directory(directory, yes=yes)
    for error_text in ('from: "nobody"', '"ben@" is not', "more than one address", "Di.pdf cannot", 'staff: "coach"'):
        assert error_text in str(raised.value)
    assert not smtp_server.rcpt_counts
    assert not read_drafts(directory)


def test_a_shared_address_needs_confirming(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben", "cy", ben={"address": "ANA@example.org"}), smtp_server.settings)
    for only in ([], ["ben"]):
        with pytest.raises(InputError, match=r"Ana.*Ben.* share the address ana@example\.org"):
            send_directory(directory, yes=True, only=only)
    assert not smtp_server.rcpt_counts
    send_directory(directory, yes=True, allow_shared=True)
    send_directory(directory, yes=True)
    assert [pdf for _, pdf in smtp_server.pdfs] == [
        make_profile_pdf("ana"),
        make_profile_pdf("ben"),
        make_profile_pdf("cy"),
    ]


def test_an_athlete_never_gets_the_squad_report(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana"), {**smtp_server.settings, "staff": ["Captain <Ana@example.org>"]})
    with pytest.raises(InputError, match="never gets the squad report"):
        send_directory(directory, yes=True, allow_shared=True)
    assert not smtp_server.rcpt_counts


def test_a_swapped_pdf_is_refused(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    (directory / "profiles/Ben.pdf").write_bytes(make_profile_pdf("ana"))
    with pytest.raises(InputError, match=r"Ben\.pdf has changed"):
        send_directory(directory, yes=True)
    assert not smtp_server.rcpt_counts


def test_a_pdf_swapped_during_the_run_is_refused(directory: Path, smtp_server: FakeSmtpServer) -> None:
    def swap() -> str:
        (directory / "profiles/Ben.pdf").write_bytes(REPORT_PDF)
        return "250 OK"

    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    smtp_server.script["DATA", "ana@example.org"] = [swap]
    with pytest.raises(BuildError, match=r"Ben\.pdf has changed"):
        send_directory(directory, yes=True)
    assert smtp_server.recipients == ["ana@example.org", "cy@example.org"]


def test_stale_pdfs_are_rejected_and_only_selects_a_current_one(directory: Path, smtp_server: FakeSmtpServer) -> None:
    email = {**smtp_server.settings, "staff": ["coach@example.org"]}
    write_build(directory, make_athletes("ana", "ben"), email)
    write_build(directory, make_athletes("ana", "ben"), email, fingerprint="newer", pdfs=["ana"])
    with pytest.raises(InputError, match=r"Ben\.pdf was made from older data.*\nreport\.pdf was made from older"):
        send_directory(directory, yes=True)
    send_directory(directory, yes=True, only=["ana", "ana"])
    assert smtp_server.recipients == ["ana@example.org"]


def test_a_pdf_that_was_never_built_is_undelivered(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings, pdfs=["ana"])
    with pytest.raises(BuildError, match=r"ben@example\.org>: the build made no PDF"):
        send_directory(directory, yes=True)
    assert smtp_server.recipients == ["ana@example.org"]


def test_no_address_is_a_skip_unless_that_athlete_was_asked_for(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben", ben={"address": ""}), smtp_server.settings)
    send_directory(directory, yes=True)
    with pytest.raises(BuildError, match="has no address"):
        send_directory(directory, yes=True, only=["ben"])


def test_an_unknown_id_gets_a_suggestion(directory: Path) -> None:
    write_build(directory, make_athletes("ana", "benedict"))
    with pytest.raises(InputError, match='Did you mean "benedict"'):
        send_directory(directory, only=["benedikt"])


def test_sample_requires_yes_and_is_not_recorded(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), {**smtp_server.settings, "staff": ["coach@example.org"]})
    send_directory(directory, to="me@example.org")
    assert not smtp_server.rcpt_counts
    send_directory(directory, to="me@example.org", yes=True)
    send_directory(directory, to="me@example.org", yes=True, only=["ben"])
    assert smtp_server.pdfs == [
        ("me@example.org", make_profile_pdf("ana")),
        ("me@example.org", make_profile_pdf("ben")),
    ]
    assert smtp_server.received[0][1]["Subject"] == "[Sample] Your testing profile, Ana"
    assert smtp_server.received[0][1]["To"] == "me@example.org"
    send_directory(directory, yes=True)
    assert smtp_server.recipients[2:] == ["ana@example.org", "ben@example.org", "coach@example.org"]


def test_a_sample_to_an_athlete_is_their_own(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    with pytest.raises(InputError, match="never gets another's profile"):
        send_directory(directory, to="ben@example.org", yes=True, only=["ana"])
    send_directory(directory, to="ben@example.org", yes=True)
    send_directory(directory, yes=True, only=["ben"])
    assert smtp_server.pdfs == [("ben@example.org", make_profile_pdf("ben"))] * 2


@pytest.mark.parametrize(
    ("email", "error_text"),
    [
        ({"server": "smtp.example.org", "security": "none"}, "only for a server on this computer"),
        ({"server": "localhost.example.org", "security": "none"}, "only for a server on this computer"),
        ({"server": "localhost", "security": "none", "user": "team"}, "never sent unencrypted"),
        ({"server": "smtp.example.org:mail"}, "a host and a port"),
        ({"server": "smtp://smtp.example.org"}, "a host and a port"),
        ({"server": "team:hunter2@smtp.example.org"}, "a host and a port"),
    ],
)
def test_unsafe_or_invalid_server_is_rejected(directory: Path, email: dict[str, str], error_text: str) -> None:
    write_build(directory, make_athletes("ana"), email)
    with pytest.raises(InputError, match=error_text) as raised:
        send_directory(directory)
    assert "hunter2" not in str(raised.value)


def test_directory_without_a_build_is_unchanged(directory: Path) -> None:
    directory.mkdir()
    with pytest.raises(InputError, match="no finished build"):
        send_directory(directory)
    assert not list(directory.iterdir())


def test_a_build_without_addresses_says_how_to_add_them(directory: Path) -> None:
    write_build(directory, make_athletes("ana", ana={"address": ""}))
    with pytest.raises(InputError, match="nobody to write to"):
        send_directory(directory)


@pytest.mark.parametrize(
    ("change", "error_text"),
    [({"format": 3}, "newer reporter"), ({"fingerprint": "other"}, "another build"), ({"athletes": 1}, "damaged")],
)
def test_invalid_mail_manifest_is_rejected(directory: Path, change: dict[str, Any], error_text: str) -> None:
    write_build(directory, make_athletes("ana"))
    (directory / MAIL_MANIFEST_PATH).write_text(
        json.dumps(json.loads((directory / MAIL_MANIFEST_PATH).read_bytes()) | change)
    )
    with pytest.raises(InputError, match=error_text):
        send_directory(directory)
