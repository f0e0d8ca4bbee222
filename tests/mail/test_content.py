"""Subjects, bodies and headers, as the server receives them."""

from email.header import decode_header, make_header
from pathlib import Path

import pytest
from factories import make_squad_frame
from mail.factories import get_body, make_athletes, make_profile_pdf, read_drafts, write_build
from mail.smtp_server import FakeSmtpServer

import reporter
from reporter.errors import InputError
from reporter.mail.command import send_directory

NAMES = [
    "Muller, Zoe",
    'Zoë "Z" Müller, Jr.',
    "{{ 7*7 }}",
    "{lead}",
    r"\1 \g<0>",
    "Ana\r\nBcc: other@example.org",
    "Ana\u2028Silva",
    "Ben <other@example.org>",
    "=?utf-8?q?Ana=0D=0ABcc:_other@example.org?=",
    "../../Ana",
    "محمد صلاح",
    "Þórdís, " * 20 + "end",
    "x" * 1200,
]


def test_default_message_headers_and_body(directory: Path, smtp_server: FakeSmtpServer) -> None:
    write_build(directory, make_athletes("ana"), {**smtp_server.settings, "staff": ["coach@example.org"]})
    send_directory(directory, yes=True)
    (_, profile), (_, report) = smtp_server.received
    assert profile["From"] == "Performance team <team@example.org>"
    assert profile["Subject"] == "Your testing profile, Ana"
    assert profile["Date"].datetime
    assert profile["Message-ID"] != report["Message-ID"]
    assert profile["X-Unsent"] is None
    assert get_body(profile).startswith(
        "Hello Ana,\n\nYour profile is attached (Spring testing).\n\nThe lead of ana.\n"
    )
    assert [(part.get_filename(), part.get_content_type()) for part in profile.iter_attachments()] == [
        ("Ana.pdf", "application/pdf")
    ]
    assert report["Subject"] == "Squad report: Spring testing"


@pytest.mark.parametrize("message", [None, "Hello {name},\n.\n{lead}"])
def test_names_stay_text(directory: Path, smtp_server: FakeSmtpServer, message: str | None) -> None:
    changes = {f"a{n}": {"name": name, "lead": "{name} ran {{ 7*7 }} m – fast."} for n, name in enumerate(NAMES)}
    athletes = make_athletes(*changes, **changes)
    write_build(
        directory,
        athletes,
        {**smtp_server.settings, "message": message, "subject": message and "Your testing profile, {name}"},
    )
    send_directory(directory)
    assert len(read_drafts(directory)) == len(NAMES)
    send_directory(directory, yes=True)
    assert smtp_server.pdfs == [(f"{athlete}@example.org", make_profile_pdf(athlete)) for athlete in athletes]
    for name, (recipient, received) in zip(NAMES, smtp_server.received, strict=True):
        display_name = " ".join(name.split())
        (to,) = received["To"].addresses
        assert to.addr_spec == recipient
        # Python's parser puts a space between the encoded words of a long name, against the standard.
        assert display_name == to.display_name or str(make_header(decode_header(dict(received.raw_items())["To"]))) == (
            f"{display_name} <{recipient}>"
        )
        assert received["Subject"] == f"Your testing profile, {display_name}"
        assert set(received) == {"From", "To", "Subject", "Date", "Message-ID", "MIME-Version", "Content-Type"}
        assert get_body(received).startswith(f"Hello {display_name},\n" + ("\n" if message is None else ".\n"))
        assert "{name} ran {{ 7*7 }} m – fast.\n" in get_body(received)


def build_with_template(directory: Path, template: str, **options) -> None:
    (directory.parent / "club/mail").mkdir(parents=True)
    (directory.parent / "club/mail/athlete.txt").write_text(template)
    report = {"parts": ["summary"], "templates": directory.parent / "club"}
    frame = make_squad_frame(3).assign(Email=["a@example.org", "", ""])
    reporter.build(frame, {"report": report, "email": {"address": "Email"}}, directory, **options)


def test_club_template_overrides_only_its_own_part(directory: Path) -> None:
    build_with_template(directory, "Hej {{ name }}!", formats="pdf", only="Zedason")
    send_directory(directory)
    draft = read_drafts(directory)["Zedason"]
    assert (draft["Subject"], get_body(draft)) == ("Your testing profile, Zedason", "Hej Zedason!\n")


@pytest.mark.parametrize(
    ("template", "error_text"),
    [("{{ nme }}", "'nme' is undefined"), ("\n{% if %}", "line 2"), ("{{ name + 1 }}", "concatenate")],
)
def test_invalid_template_fails_the_build(directory: Path, template: str, error_text: str) -> None:
    with pytest.raises(InputError, match=rf"athlete\.txt.*{error_text}"):
        build_with_template(directory, template, formats="html")
    assert not directory.exists()


@pytest.mark.parametrize("key", ["subject", "message"])
@pytest.mark.parametrize("text", ["For {nme}", "For {Name}", "For { name }", "For {{name}}", "For {name", "{name!r}"])
def test_invalid_placeholder_fails_the_build_with_a_suggestion(directory: Path, key: str, text: str) -> None:
    with pytest.raises(InputError, match=rf'\[email\] {key} .*Did you mean "name"'):
        reporter.build(make_squad_frame(3), {"email": {key: text}}, directory, formats="csv")
    assert not directory.exists()
