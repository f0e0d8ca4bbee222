"""Who is owed mail after real builds from changing data."""

import shutil

import pandas as pd
import pytest
from factories import make_directed_spec, make_history_frame
from mail.factories import get_body, read_drafts

import reporter
from reporter.errors import InputError
from reporter.mail.command import send_directory

ANA, BEN, COACH = "zedason@example.org", "zedbson@example.org", "coach@example.org"
REPORT = {"parts": ["summary"], "pdf_engine": "plutoprint"}


@pytest.fixture
def frame():
    frame = make_history_frame(6, 3, 3)
    return frame.assign(Email=frame.Name.str.lower() + "@example.org")


@pytest.fixture
def build_and_send(directory, smtp_server):
    """Build from a frame and send. Return the recipients of that run."""

    def run(frame, hidden_metric_show=None, **sections):
        email = {**smtp_server.settings, "from": "team@example.org", "address": "Email", "staff": [COACH]}
        spec = make_directed_spec(frame, report=REPORT, email=email | sections.pop("email", {}))
        spec |= {name: spec.get(name, {}) | keys for name, keys in sections.items()}
        if hidden_metric_show is not None:
            spec["metrics"]["Test C"]["show"] = hidden_metric_show
        smtp_server.received.clear()
        reporter.build(frame, spec, directory, formats="pdf")
        send_directory(directory, yes=True)
        return smtp_server.recipients

    return run


def add_result(frame, **values):
    row = {"Name": "Zedason", "Email": ANA, "Date": "2026-03-20", **values}
    return pd.concat([frame, pd.DataFrame([row])], ignore_index=True)


def test_late_result_owes_only_that_athlete_and_the_staff(frame, build_and_send, caplog):
    assert len(build_and_send(frame)) == 7
    assert build_and_send(add_result(frame, **{"Test A": frame["Test A"].max() + 1})) == [ANA, COACH]
    assert "profiles/Zedason.pdf (new results), last tested 2026-03-20" in caplog.text
    assert f"Zedbson <{BEN}>, last tested 2026-03-15" in caplog.text


def test_corrected_earlier_result_is_owed(frame, build_and_send):
    build_and_send(frame)
    frame.loc[1, "Test B"] += 1
    assert build_and_send(frame) == [BEN, COACH]


def test_leaver_new_metric_row_order_and_baseline_owe_other_athletes_nothing(frame, build_and_send):
    build_and_send(frame)
    changed = add_result(frame[frame.Name != "Zedfson"], **{"Test D": 7.0})[::-1]
    assert build_and_send(changed, profiles={"baseline": "first"}) == [ANA, COACH]


@pytest.mark.parametrize(("show", "expected"), [(["report"], [COACH]), (["profile"], [ANA])])
def test_hidden_metric_does_not_show_through_mail(frame, build_and_send, smtp_server, caplog, show, expected):
    frame.loc[frame.Name == "Zedason", "Test C"] += 30
    build_and_send(frame, show)
    excluded_bodies = [
        get_body(message) for to, message in smtp_server.received if (to == COACH) == ("profile" in show)
    ]
    assert excluded_bodies
    assert not any("Test C" in body for body in excluded_bodies)
    assert build_and_send(add_result(frame, **{"Test C": frame["Test C"].iloc[0]}), show) == expected
    assert ("last tested 2026-03-20" in caplog.text) == ("profile" in show)


@pytest.fixture
def project(tmp_path, frame):
    (project := tmp_path / "project").mkdir()
    frame.to_csv(project / "squad.csv", index=False)
    (project / "spec.toml").write_text(
        '[data]\ndate = "Date"\n[report]\nparts = "summary"\npdf_engine = "plutoprint"\n[email]\naddress = "Email"\n'
    )
    reporter.build(project / "squad.csv", project / "spec.toml", project / "report", formats="pdf")
    return project


@pytest.mark.parametrize(
    ("name", "old", "new"), [("squad.csv", ANA, "new@example.org"), ("spec.toml", "Email", "Name")]
)
def test_changed_source_stops_send_also_in_a_copied_project(project, tmp_path, name, old, new):
    copy = shutil.copytree(project, tmp_path / "copy")
    for edited in (copy, project):
        send_directory(edited / "report")
        (edited / name).write_text((edited / name).read_text().replace(old, new))
        for options in ({}, {"yes": True}):
            with pytest.raises(InputError, match=rf"{edited.name}.{name} has changed since the build"):
                send_directory(edited / "report", **options)


def test_moved_output_finds_its_sources_and_a_missing_source_only_warns(project, tmp_path, caplog):
    moved = (project / "report").rename(tmp_path / "moved")
    (project / "spec.toml").touch()
    (project / "squad.csv").write_text("changed")
    with pytest.raises(InputError, match=r"squad\.csv has changed"):
        send_directory(moved)
    (project / "squad.csv").unlink()
    send_directory(moved)
    assert "squad.csv is no longer there" in caplog.text
    assert len(read_drafts(moved)) == 6
