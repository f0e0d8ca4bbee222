"""The dry run: what it lists, what it writes, and what it leaves alone."""

import subprocess
import sys
from pathlib import Path

import pytest
from mail.factories import REPORT_PDF, get_attachment, make_athletes, make_profile_pdf, read_drafts, write_build
from mail.smtp_server import FakeSmtpServer

from reporter.errors import BuildError, InputError
from reporter.mail.command import send_directory


def test_dry_run_lists_and_drafts_but_sends_nothing(
    directory: Path, smtp_server: FakeSmtpServer, caplog: pytest.LogCaptureFixture
) -> None:
    email = {**smtp_server.settings, "staff": ["coach@example.org", "Coach@example.org"]}
    write_build(directory, make_athletes("ana", "ben", ben={"address": ""}), email, without_profile=["Cy"])
    send_directory(directory)
    assert not smtp_server.rcpt_counts
    assert "Ana (ana) <ana@example.org>: profiles/Ana.pdf" in caplog.text
    assert "Staff <coach@example.org>: report.pdf" in caplog.text
    assert "Profiles show: Sprint, Body fat." in caplog.text
    assert "The squad report shows: Sprint." in caplog.text
    assert "Skipped:\n  Ben (ben): has no address\n  Cy: has no profile" in caplog.text
    assert [(draft["To"], draft["X-Unsent"], get_attachment(draft)) for draft in read_drafts(directory).values()] == [
        ("Ana <ana@example.org>", "1", make_profile_pdf("ana")),
        ("coach@example.org", "1", REPORT_PDF),
    ]


def test_drafts_need_no_sender_or_server_but_sending_does(directory: Path) -> None:
    write_build(directory, make_athletes("ana"), {"from": None})
    send_directory(directory)
    assert read_drafts(directory)["Ana"]["From"] is None
    with pytest.raises(InputError, match=r"from is needed.*\n.*server is needed"):
        send_directory(directory, yes=True)


def test_dry_run_replaces_drafts_and_rebuild_removes_them(directory: Path) -> None:
    write_build(directory, make_athletes("ana", "ben"))
    send_directory(directory)
    send_directory(directory, only=["ben"])
    assert list(read_drafts(directory)) == ["Ben"]
    write_build(directory, make_athletes("ana", "ben"))
    assert not read_drafts(directory)


def test_sending_removes_drafts_of_sent_messages(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    send_directory(directory)
    smtp_server.script["RCPT", "ben@example.org"] = ["550 No such user"]
    with pytest.raises(BuildError):
        send_directory(directory, yes=True)
    assert list(read_drafts(directory)) == ["Ben"]
    send_directory(directory)
    assert list(read_drafts(directory)) == ["Ben"]


def test_edited_and_foreign_files_are_never_touched(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana", "ben", "cy"), smtp_server.settings)
    send_directory(directory, only=["ana"])
    user_paths = [directory / "drafts" / name for name in ("Ana.eml", "Ben.eml", "notes.eml")]
    for path in user_paths:
        path.write_text("mine")
    with pytest.raises(InputError, match=r'"drafts/Ana\.eml", "drafts/Ben\.eml"'):
        send_directory(directory)
    assert get_attachment(read_drafts(directory)["Cy"]) == make_profile_pdf("cy")
    send_directory(directory, yes=True)
    write_build(directory, make_athletes("ana", "ben", "cy"))
    assert [path.read_text() for path in user_paths] == ["mine"] * 3


def test_addresses_are_written_only_to_drafts_and_private_directory(
    directory: Path, smtp_server: FakeSmtpServer
) -> None:
    write_build(directory, make_athletes("ana", "ben"), smtp_server.settings)
    send_directory(directory, yes=True, only=["ana"])
    send_directory(directory)
    matching_paths = [path for path in directory.rglob("*") if path.is_file() and b"@example.org" in path.read_bytes()]
    assert {path.parent.name for path in matching_paths} == {"drafts", ".reporter"}


def test_send_imports_no_numerical_or_template_library(directory: Path) -> None:
    write_build(directory, make_athletes("ana"))
    command = [sys.executable, "-X", "importtime", "-m", "reporter", "send", str(directory)]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "Wrote 1 draft" in run.stderr
    assert not run.stdout
    assert not {"pandas", "numpy", "jinja2"} & set(run.stderr.split())
