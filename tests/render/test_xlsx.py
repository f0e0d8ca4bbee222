import datetime as dt
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from factories import make_directed_spec, make_history_frame, make_squad_frame
from helpers import get_example_paths

import reporter
from reporter.documents.workbook import build_workbook
from reporter.render import xlsx


def render_workbook(frame, spec=None):
    analysis = reporter.analyse(frame, spec)
    return xlsx.render_xlsx(build_workbook(analysis._documents.get_context("report"), analysis.tables))


def load_workbook(frame, spec=None):
    return openpyxl.load_workbook(io.BytesIO(render_workbook(frame, spec)))


def read_rows(sheet):
    header, *rows = sheet.iter_rows()
    return [{heading.value: cell for heading, cell in zip(header, row, strict=True)} for row in rows]


@pytest.fixture(scope="module")
def season(tmp_path_factory):
    directory = tmp_path_factory.mktemp("xlsx")
    built = reporter.build(*get_example_paths("season"), directory, formats="xlsx")
    return openpyxl.load_workbook(directory / "report.xlsx"), built.analysis.tables


def test_staff_sheets_come_first_with_frozen_headers_and_filters(season):
    workbook, _ = season
    expected = ["Results", "Ranks", "Changes", "Alerts", "Targets", "Norms", "Result history", "Key and notes"]
    assert workbook.sheetnames[:8] == expected
    assert {"correlation", "pca_variance", "squad_change", "reliability"} <= set(workbook.sheetnames)
    for sheet in workbook.worksheets[:7]:
        assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("B2", sheet.dimensions)


def test_results_are_real_numbers_dates_and_times(season):
    workbook, tables = season
    rows = read_rows(workbook["Results"])
    assert len(rows) == len(tables["results"])
    for row in rows:
        expected = tables["results"].loc[row["Player"].value].dropna()
        assert isinstance(row["Last tested"].value, dt.datetime)
        assert row["Squat (kg)"].value == expected.get("Squat [kg]")
        if (time := row["2 km run"].value) is not None:
            assert 60 * time.minute + time.second == pytest.approx(expected["2 km run"], abs=0.5)
    assert '"L"' in rows[0]["Hamstring asymmetry (%)"].number_format


def test_ranks_targets_and_changes_equal_the_tables(season):
    workbook, tables = season
    for row in read_rows(workbook["Ranks"]):
        assert row["Squat"].value == tables["ranks"].loc[row["Player"].value].dropna().get("Squat [kg]")
    for sheet, heading, table in (("Targets", "Verdict", "targets"), ("Changes", "Change", "changes")):
        rows = [
            row for row in read_rows(workbook[sheet]) if row["Test"].value == "Squat" and row[heading].value is not None
        ]
        actual = {row["Player"].value: row[heading].value for row in rows}
        assert actual == pytest.approx(tables[table]["Squat [kg]"].dropna().to_dict())
    alerts, history = (tables[name].query("metric != 'Body fat [%]'") for name in ("alerts", "history"))
    assert workbook["Alerts"].max_row - 1 == len(alerts)
    history_rows = list(workbook["Result history"].values)[1:]
    assert sum(value is not None for row in history_rows for value in row[3:]) == len(history)
    squats = [row["Squat (kg)"].value for row in read_rows(workbook["Result history"])]
    assert sorted(filter(None, squats)) == sorted(history.query("metric == 'Squat [kg]'").value)


def test_best_and_worst_results_are_shaded_differently():
    frame = make_squad_frame(athletes=21)
    rows = sorted(
        read_rows(load_workbook(frame, make_directed_spec(frame))["Results"]), key=lambda row: row["Test A"].value
    )
    worst, median, best = (row["Test A"].fill for row in rows[::10])
    assert median.fill_type is None
    assert worst.fill_type == best.fill_type == "solid"
    assert worst.fgColor.rgb != best.fgColor.rgb


def test_hidden_metric_has_no_effect_on_the_bytes():
    frame = make_history_frame(metrics=6)
    spec = make_directed_spec(frame)
    spec["metrics"]["Test F"] |= {"show": ["profile"], "target": 50, "limit": 55}
    content = render_workbook(frame, spec)
    shuffled = frame.assign(**{"Test F": np.random.default_rng(0).permutation(frame["Test F"])})
    assert render_workbook(shuffled, spec) == content
    sheets = [sheet for sheet in openpyxl.load_workbook(io.BytesIO(content)) if sheet.title != "Key and notes"]
    assert not any("Test F" in str(value) for sheet in sheets for row in sheet.values for value in row)


def test_user_text_is_never_a_formula_link_or_markup():
    names = ["=1+1", "{=SUM(A1)}", "@cmd", "http://example.org", "007", "<r><t>x</t></r>", "<r></c>&</r>"]
    frame = make_squad_frame(athletes=len(names)).assign(Name=names).rename(columns={"Test A": "=A1"})
    content = render_workbook(frame, {"title": "=B1", "data": {"id": "Name"}})
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        xml = b"".join(archive.read(name) for name in archive.namelist() if "worksheets/" in name)
    assert b"<f>" not in xml
    assert b"<f " not in xml
    assert b"<hyperlink" not in xml
    rows = read_rows(openpyxl.load_workbook(io.BytesIO(content))["Results"])
    assert sorted(row["Athlete"].value for row in rows) == sorted(names)
    assert "=A1" in rows[0]


@pytest.mark.parametrize(("labels", "options"), [([2024, 2025], {}), (["Pre", "Post"], {"periods": ["Pre", "Post"]})])
def test_years_and_periods_are_not_turned_into_dates(labels, options):
    frame = pd.concat(make_squad_frame(athletes=5, seed=seed).assign(Date=label) for seed, label in enumerate(labels))
    workbook = load_workbook(frame, {"data": {"date": "Date", **options}})
    assert {row["Date"].value for row in read_rows(workbook["Result history"])} == set(labels)


def test_rows_beyond_the_limit_continue_on_further_sheets(monkeypatch):
    monkeypatch.setattr(xlsx, "MAX_DATA_ROWS", 4)
    frame = make_squad_frame(athletes=10)
    workbook = load_workbook(frame)
    names = [
        row["Athlete"].value for name in ("Results", "Results 2", "Results 3") for row in read_rows(workbook[name])
    ]
    assert names == sorted(frame["Name"])
