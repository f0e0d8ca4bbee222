"""Group staff, comments and languages, from the build's inputs to the server."""

import pytest
from factories import make_history_frame, make_squad_frame
from mail.factories import read_drafts

import reporter
from reporter.errors import InputError
from reporter.ingest import read_squad
from reporter.mail.command import send_directory
from reporter.mail.content import MessageRenderer
from reporter.mail.format1 import create_template_renderer
from reporter.mail.manifest_builder import MailInputs, MailManifestBuilder
from reporter.output.artifacts import Artifact, OutputPlan
from reporter.output.digests import compute_result_digests
from reporter.output.transaction import open_transaction
from reporter.spec import load_spec

LINE, BACKS, HEAD = "line@example.org", "backs@example.org", "head@example.org"


@pytest.fixture
def frame():
    return make_squad_frame(4).assign(Unit=["Line", "Line", "Backs", "Kicker"], Email=["a@example.org", "", "", ""])


@pytest.fixture
def write_build(directory, smtp_server):
    def write(frame, group_staff=None, report_comment=None, **inputs):
        """Commit a build of `frame` in which each PDF holds its own path."""
        email = {
            **smtp_server.settings,
            "from": "team@example.org",
            "address": "Email",
            "group_staff": group_staff or {},
        }
        report = {"split_by": "Unit", "comment": report_comment}
        spec = load_spec({"data": {"id": "Name"}, "report": report, "email": email})
        squad, groups = read_squad(frame, spec), frame.groupby("Unit").indices
        metrics, names = list(squad.metrics.values()), squad.names.to_dict()
        renderer = MessageRenderer(spec.email, "Spring", create_template_renderer({}))
        inputs = MailInputs(
            squad, spec, metrics, metrics, str, [renderer] * len(frame), renderer, groups=groups, **inputs
        )
        mail = MailManifestBuilder(inputs, directory)
        with open_transaction(directory, OutputPlan("data", frozenset({"pdf"}), names, list(groups))) as transaction:
            artifacts = [Artifact("report.pdf"), *(transaction.get_profile_artifact(key, "pdf") for key in names)]
            for artifact in artifacts + [transaction.get_group_artifact(group, "pdf") for group in groups]:
                transaction.write(artifact, artifact.path.encode())
            manifest = transaction.build_manifest({})
            transaction.commit(manifest, mail.serialise(transaction.previous, manifest))

    return write


def test_each_group_report_goes_to_its_own_staff_once(frame, write_build, directory, smtp_server):
    group_staff = {"Line": [LINE, HEAD, LINE.upper()], "backs": [BACKS, HEAD]}
    write_build(frame, group_staff)
    send_directory(directory)
    assert len(read_drafts(directory)) == 5
    for _ in range(2):
        send_directory(directory, yes=True)
    line_pdf, backs_pdf = b"groups/Line/report.pdf", b"groups/Backs/report.pdf"
    assert smtp_server.pdfs[1:] == [(LINE, line_pdf), (HEAD, line_pdf), (BACKS, backs_pdf), (HEAD, backs_pdf)]
    message = smtp_server.received[1][1]
    assert message["Subject"] == "Squad report: Spring – Line"
    assert next(message.iter_attachments()).get_filename() == "Line-report.pdf"
    frame.loc[2, "Test A"] += 1
    write_build(frame, group_staff)
    send_directory(directory, yes=True)
    assert smtp_server.recipients[5:] == [BACKS, HEAD]


def test_unknown_group_fails_the_build(frame, write_build):
    with pytest.raises(InputError, match=r'group_staff: "Lien" is not a group.*Did you mean "Line"'):
        write_build(frame, {"Lien": [LINE]})


def test_athlete_never_gets_a_group_report(frame, write_build, directory, smtp_server):
    write_build(frame, {"Line": ["A@example.org"]})
    with pytest.raises(InputError, match=r"group_staff has A@example\.org, the address of"):
        send_directory(directory, yes=True)
    assert not smtp_server.rcpt_counts


def test_changed_comment_is_owed_to_its_reader(frame, write_build, directory, smtp_server):
    for options, expected in [
        ({}, ["a@example.org", LINE]),
        ({"comments": {1: "Rest."}}, []),
        ({"comments": {0: "Well done."}}, ["a@example.org"]),
        ({"comments": {0: "Well done."}, "report_comment": "Retest on Monday."}, [LINE]),
    ]:
        smtp_server.received.clear()
        write_build(frame, {"Line": [LINE]}, **options)
        send_directory(directory, yes=True)
        assert smtp_server.recipients == expected


def test_message_is_in_the_athletes_own_language(frame, directory):
    spec = {
        "title": "Spring",
        "data": {"id": "Name"},
        "profiles": {"language": "Language"},
        "report": {"parts": ["summary"], "pdf_engine": "plutoprint"},
        "email": {"address": "Email", "staff": [HEAD], "message": "Results: {title}"},
        "translations": {"es": {"Spring": "Primavera", "Results: {title}": "Resultados: {title}"}},
    }
    frame = frame.assign(Language=["es", "", "", ""], Email=["a@example.org", "b@example.org", "", ""])
    reporter.build(frame, spec, directory, formats="pdf", only=list(frame.Name[:2]), jobs=1)
    send_directory(directory)
    bodies = {draft["Subject"]: draft.get_body().get_content().strip() for draft in read_drafts(directory).values()}
    assert bodies.pop("Your testing profile, Zedbson") == "Results: Spring"
    assert "(Spring)" in bodies.pop("Squad report: Spring")
    ((subject, body),) = bodies.items()
    assert ("perfil" in subject, body) == (True, "Resultados: Primavera")
    spec["translations"]["es"]["Results: {title}"] = "Resultados: {titulo}"
    with pytest.raises(InputError, match="titulo"):
        reporter.build(frame, spec, directory)


def test_result_that_leaves_the_date_window_changes_no_digest():
    frame = make_history_frame(4, 2, 3)
    frame.loc[[4, 8], "Test B"] = None
    spans = "90 days", "45 days"
    squads = [read_squad(frame, load_spec({"data": {"date": "Date", "since": span}})) for span in spans]
    assert [squad.results["Test B"].count() for squad in squads] == [4, 3]
    first, second = (compute_result_digests(squad, list(squad.metrics.values())) for squad in squads)
    assert first == second
