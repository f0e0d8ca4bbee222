"""An output directory that release 0.1.0 built and sent. Cy's delivery is unknown, and everyone else has their mail."""

import json
import re
import shutil
from pathlib import Path

import pytest
from mail.factories import get_body

import reporter
from reporter.errors import BuildError
from reporter.mail.command import send_directory
from reporter.mail.delivery_log import DELIVERY_LOG_PATH
from reporter.output.manifest import MAIL_MANIFEST_PATH

FIXTURE = Path(__file__).parent.parent / "data/format1"
NOTHING_OWED = r"(?s)cy@example\.org>: delivery unknown.*0 sent, 6 sent before, 0 skipped, 1 undelivered"


@pytest.fixture
def smtp_server(start_smtp_server):
    return start_smtp_server("none")


@pytest.fixture
def project(tmp_path, smtp_server):
    """A copy of the fixture that points at this test's server."""
    project = shutil.copytree(FIXTURE, tmp_path / "project")
    for path in (project / "spec.toml", project / "output" / MAIL_MANIFEST_PATH):
        path.write_bytes(re.sub(rb"127\.0\.0\.1:\d+", smtp_server.settings["server"].encode(), path.read_bytes()))
    return project


def rebuild(project, formats="pdf"):
    reporter.build(project / "squad.csv", project / "spec.toml", project / "output", formats=formats)


def append_text(path, text):
    path.write_text(path.read_text() + text)


def test_directory_opens_and_owes_nothing(project, smtp_server):
    with pytest.raises(BuildError, match=NOTHING_OWED):
        send_directory(project / "output", yes=True)
    assert not smtp_server.rcpt_counts


def test_unsent_directory_is_worded_and_sent(project, smtp_server):
    (project / "output" / DELIVERY_LOG_PATH).unlink()
    send_directory(project / "output", yes=True)
    assert len(smtp_server.received) == 7
    assert smtp_server.pdfs[0] == ("ana@example.org", (FIXTURE / "output/profiles/Ana.pdf").read_bytes())
    assert get_body(smtp_server.received[0][1]) == (
        "Hello Ana,\n\nYour profile is attached (Spring testing).\n\n"
        "Stands out in Sprint (2nd of 6). The most room to gain is in Squat, where the group’s typical result is "
        "114 kg.\n\nIf you have a question, or something looks wrong, just reply to this message.\n\nPerformance team\n"
    )


def test_stored_club_template_is_used(project, smtp_server):
    path = project / "output" / MAIL_MANIFEST_PATH
    path.write_text(json.dumps(json.loads(path.read_bytes()) | {"templates": {"mail/athlete.txt": "Hej {{ name }}"}}))
    send_directory(project / "output", yes=True, resend_unknown=True)
    assert [get_body(message) for _, message in smtp_server.received] == ["Hej Cy\n"]


@pytest.mark.parametrize("has_tables", [True, False])
def test_rebuilds_from_the_same_data_owe_nothing(project, smtp_server, has_tables):
    if not has_tables:
        shutil.rmtree(project / "output/tables")
    for formats in ("csv", "pdf"):
        rebuild(project, formats)
        with pytest.raises(BuildError, match=NOTHING_OWED):
            send_directory(project / "output", yes=True)
    send_directory(project / "output", yes=True, resend_unknown=True)
    send_directory(project / "output", yes=True)
    assert smtp_server.recipients == ["cy@example.org"]


def test_rebuild_with_one_late_result_owes_that_athlete_and_the_staff(project, smtp_server):
    append_text(project / "squad.csv", "Ben,Back,ben@example.org,2026-04-20,48.0,2.90,140,88\n")
    rebuild(project)
    with pytest.raises(BuildError, match=r"cy@example\.org>: delivery unknown"):
        send_directory(project / "output", yes=True)
    assert smtp_server.recipients == ["ben@example.org", "coach@example.org"]


def test_rebuild_for_another_date_owes_everyone(project, smtp_server):
    spec_path = project / "spec.toml"
    spec_path.write_text(spec_path.read_text().replace("[data]", "[data]\nuntil = 2026-03-31"))
    rebuild(project)
    send_directory(project / "output", yes=True)
    assert len(smtp_server.received) == 7
