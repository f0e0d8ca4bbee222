"""No message is sent twice: across runs, rebuilds, lost connections, kills and concurrent senders."""

import subprocess
import sys
from pathlib import Path

import pytest
from mail.factories import REPORT_PDF, make_athletes, make_profile_pdf, read_drafts, write_build
from mail.smtp_server import DISCONNECT, FakeSmtpServer

from reporter.errors import BuildError, InputError
from reporter.mail import delivery
from reporter.mail.command import send_directory
from reporter.mail.delivery_log import DELIVERY_LOG_PATH

ANA, BEN, CY = (f"{athlete}@example.org" for athlete in ("ana", "ben", "cy"))


def make_send_command(directory: Path) -> list[str]:
    return [sys.executable, "-m", "reporter", "send", str(directory), "--yes"]


def test_a_rebuild_owes_only_what_changed(
    directory: Path, smtp_server: FakeSmtpServer, caplog: pytest.LogCaptureFixture
) -> None:
    email = {**smtp_server.settings, "staff": ["coach@example.org"]}
    write_build(directory, make_athletes("ana", "ben", "cy"), email)
    send_directory(directory, yes=True)
    write_build(
        directory, make_athletes("ana", "ben", "cy", ana={"address": ANA.upper()}), email, fingerprint="another colour"
    )
    send_directory(directory, yes=True)
    assert len(smtp_server.received) == 4
    changed = make_athletes("ana", "ben", "cy", ben={"digest": "second"}, cy={"address": "new@example.org"})
    write_build(directory, changed, email, fingerprint="newer")
    send_directory(directory, yes=True)
    assert "profiles/Ben.pdf (new results)" in caplog.text
    assert "profiles/Cy.pdf (new address)" in caplog.text
    assert smtp_server.pdfs[4:] == [
        (BEN, make_profile_pdf("ben", "second")),
        ("new@example.org", make_profile_pdf("cy")),
        ("coach@example.org", REPORT_PDF),
    ]


@pytest.mark.parametrize("step", [DISCONNECT, "not a reply"])
def test_unknown_delivery_is_resent_only_on_request(directory: Path, smtp_server: FakeSmtpServer, step: str) -> None:
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    smtp_server.script["DATA", BEN] = [step]
    for _ in range(2):
        with pytest.raises(BuildError, match=f"{BEN}>: delivery unknown.*--resend-unknown"):
            send_directory(directory, yes=True)
        write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    send_directory(directory)
    assert not read_drafts(directory)
    assert smtp_server.recipients == [ANA, BEN, CY]
    for _ in range(2):
        send_directory(directory, yes=True, resend_unknown=True)
    assert smtp_server.recipients == [ANA, BEN, CY, BEN]


def test_consecutive_unknown_deliveries_stop_the_run(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes(*"abcdefgh"), smtp_server.settings)
    smtp_server.script.update({("DATA", f"{athlete}@example.org"): [DISCONNECT] for athlete in "abcdefgh"})
    with pytest.raises(BuildError, match="Stopped after 5"):
        send_directory(directory, yes=True)
    assert len(smtp_server.received) == 5


def test_200_athletes_each_get_their_own_pdf_once_though_the_sender_is_killed(
    directory: Path, smtp_server: FakeSmtpServer
) -> None:
    athletes = make_athletes(*(f"a{number:03}" for number in range(200)))
    write_build(directory, athletes, smtp_server.settings)
    senders: list[subprocess.Popen[bytes]] = []

    def kill() -> str:
        senders[-1].kill()
        return DISCONNECT

    smtp_server.script["RCPT", "a050@example.org"] = [kill]
    smtp_server.script["DATA", "a120@example.org"] = [kill]
    smtp_server.script["DATA", "a160@example.org"] = ["451 Later"]
    for received in (50, 121):
        senders.append(subprocess.Popen(make_send_command(directory), stderr=subprocess.DEVNULL))
        senders[-1].wait()
        assert len(smtp_server.received) == received
    last = subprocess.run(make_send_command(directory), capture_output=True, text=True)
    assert last.returncode == 1
    assert "a120@example.org>: delivery unknown" in last.stderr
    assert "79 sent, 120 sent before, 0 skipped, 1 undelivered." in last.stderr
    assert sorted(smtp_server.pdfs) == [(f"{athlete}@example.org", make_profile_pdf(athlete)) for athlete in athletes]


def test_concurrent_sender_is_locked_out(directory: Path, smtp_server: FakeSmtpServer) -> None:
    second_senders = []

    def start_second_sender() -> str:
        second_senders.append(subprocess.run(make_send_command(directory), capture_output=True, text=True, timeout=20))
        return "250 OK"

    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    smtp_server.script["RCPT", ANA] = [start_second_sender]
    send_directory(directory, yes=True)
    assert [(second_sender.returncode, "in use" in second_sender.stderr) for second_sender in second_senders] == [
        (1, True)
    ]
    assert smtp_server.recipients == [ANA, BEN]


def test_an_interrupt_gives_a_summary(
    directory: Path, smtp_server: FakeSmtpServer, monkeypatch: pytest.MonkeyPatch
) -> None:
    def interrupt(_: float) -> None:
        raise KeyboardInterrupt

    write_build(directory, make_athletes("ana", "ben"), {**smtp_server.settings, "per_minute": 1})
    monkeypatch.setattr(delivery, "sleep", interrupt)
    with pytest.raises(BuildError, match=r"Interrupted\.\n1 sent"):
        send_directory(directory, yes=True)
    send_directory(directory, yes=True)
    assert smtp_server.recipients == [ANA, BEN]


def test_nothing_is_sent_if_the_log_is_unwritable(directory: Path, smtp_server: FakeSmtpServer) -> None:
    def block_record() -> str:
        (directory / DELIVERY_LOG_PATH).mkdir()
        return "250 OK"

    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    smtp_server.script["RCPT", ANA] = [block_record]
    with pytest.raises(BuildError, match="cannot be kept up to date"):
        send_directory(directory, yes=True)
    assert not smtp_server.received


def test_truncated_line_leaves_delivery_unknown_and_log_usable(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    send_directory(directory, yes=True, only=["ana"])
    (directory / DELIVERY_LOG_PATH).write_bytes((directory / DELIVERY_LOG_PATH).read_bytes()[:-20])
    for _ in range(2):
        with pytest.raises(BuildError, match=f"{ANA}>: delivery unknown"):
            send_directory(directory, yes=True)
    assert smtp_server.recipients == [ANA, BEN]


@pytest.mark.parametrize(
    ("line", "error_text"), [("garbage", "damaged at line 1"), ('{"format": 3}', "newer reporter")]
)
def test_invalid_log_stops_the_run(directory: Path, smtp_server: FakeSmtpServer, line: str, error_text: str) -> None:
    write_build(directory, make_athletes("ana"), smtp_server.settings)
    (directory / DELIVERY_LOG_PATH).write_text(f"{line}\n")
    with pytest.raises(InputError, match=error_text):
        send_directory(directory, yes=True)
    assert not smtp_server.rcpt_counts


def test_resend_includes_sent_and_unknown_messages(directory, smtp_server, caplog):
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    smtp_server.script["DATA", BEN] = [DISCONNECT]
    with pytest.raises(BuildError):
        send_directory(directory, yes=True)
    send_directory(directory, resend=True)
    assert (len(smtp_server.received), len(read_drafts(directory))) == (3, 3)
    assert "profiles/Ana.pdf (again: it was sent before)" in caplog.text
    send_directory(directory, yes=True, resend=True, only=["ana", "ben"])
    send_directory(directory, yes=True)
    assert smtp_server.recipients[3:] == [ANA, BEN]


def test_mark_sent_records_only_the_selected_drafts_and_removes_them(directory, smtp_server):
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    send_directory(directory, only=["ana", "ben"])
    send_directory(directory, mark_sent=True, only=["ben"])
    assert list(read_drafts(directory)) == ["Ana"]
    send_directory(directory, mark_sent=True)
    assert not smtp_server.rcpt_counts
    send_directory(directory, yes=True)
    assert smtp_server.recipients == [CY]


def test_mark_sent_after_a_rebuild_records_the_results_that_were_drafted(directory, smtp_server):
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    send_directory(directory)
    write_build(directory, make_athletes("ana", "ben", ben={"digest": "second"}), smtp_server.settings)
    send_directory(directory, mark_sent=True)
    send_directory(directory, yes=True)
    assert smtp_server.pdfs == [(BEN, make_profile_pdf("ben", "second"))]


@pytest.mark.parametrize(("options", "error_text"), [({}, "no such drafts"), ({"yes": True}, "cannot go with")])
def test_mark_sent_without_drafts_or_with_yes_records_nothing(directory, options, error_text):
    write_build(directory, make_athletes("ana"))
    with pytest.raises(InputError, match=error_text):
        send_directory(directory, mark_sent=True, **options)
    assert not (directory / DELIVERY_LOG_PATH).exists()
