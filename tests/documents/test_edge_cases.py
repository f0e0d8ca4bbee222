"""Each kind of awkward data gives a tidy report that says what it could not do."""

import re

import numpy as np
import pandas as pd
import pypdf
import pytest
from factories import get_metric_names, make_directed_spec, make_history_frame, make_squad_frame
from helpers import extract_text, get_profile_path, read_run_manifest

import reporter
from reporter.documents.model import Figure, iter_blocks
from reporter.figures.svg_backend import render_svg

HOSTILE_NAMES = [
    "<script>alert(1)</script>",
    "../x",
    "$x^$",
    "{{ 7*7 }}",
    "=1+1",
    "CON",
    "con",
    "N" * 300,
    "a/b\\c:d",
    "/*fonts*/",
]


def assign_columns(frame, **columns):
    return frame.assign(**{name.replace("_", " "): value for name, value in columns.items()})


def clear_results(frame, rows):
    frame.loc[rows, get_metric_names(frame)] = np.nan
    return frame


def scale_results(frame, factor):
    frame[get_metric_names(frame)] *= factor
    return frame


def make_hostile_text_case():
    frame = make_history_frame(12, 4)
    frame["Name"] = frame.Name.replace(dict(zip(frame.Name, HOSTILE_NAMES, strict=False)))
    frame["Team"] = np.resize(["<i>{{ 7*7 }}", "=SUM(A1)" + "g" * 300], len(frame))
    frame["Note"] = "<q>=1+1 {{ 7*7 }}"
    frame.loc[36:41, "Test A"] -= 15
    spec = make_directed_spec(frame, title='<b>{{ 7*7 }}</b> "; } ' + "T" * 300)
    for metric, label in zip(spec["metrics"].values(), HOSTILE_NAMES[::2], strict=False):
        metric |= {"label": label, "unit": "<u>", "quality": "<q>" + label, "target": 50}
    spec["metrics"]["Test D"]["label"] = "L" * 300
    spec["data"]["group"] = "Team"
    return frame, spec | {"profiles": {"comment": "Note"}, "report": {"split_by": "Team", "comment": "<u>%(x)s"}}


def make_grouped_case(frame, group_count):
    teams = [f"Team {index % group_count}" for index in range(len(frame))]
    frame = frame.assign(Team=teams, Sex=np.resize(["F", "M", "M"], len(frame)))
    return frame, make_directed_spec(frame, data={"group": "Team"})


def make_disjoint_frame():
    frame = make_squad_frame(24, 6)
    frame.loc[:11, ["Test A", "Test B"]] = np.nan
    frame.loc[12:, ["Test E", "Test F"]] = np.nan
    return frame


def make_single_result_frame():
    frame = make_squad_frame(15, 5)
    for index, name in enumerate(get_metric_names(frame)):
        frame.loc[frame.index % 5 != index, name] = np.nan
    return frame


def make_hidden_case(audiences):
    return make_history_frame(), {
        "data": {"date": "Date"},
        "metrics": {"Test *": {"better": "higher", "show": audiences}},
    }


CASES = {
    "three athletes": (lambda: make_squad_frame(3), "With only 3 athletes"),
    "four athletes, all components": (
        lambda: (make_squad_frame(4), {"pca": {"components": 6, "rotation": "promax"}}),
        "all that the data holds",
    ),
    "one metric": (lambda: make_squad_frame(metrics=1), "needs at least two tests"),
    "two metrics": (lambda: make_squad_frame(metrics=2, qualities=1), "projected onto PC1"),
    "three metrics": (lambda: make_squad_frame(metrics=3, qualities=1), "The fit cannot be tested"),
    "no component": (lambda: (make_squad_frame(), {"pca": {"components": 0}}), "No component is kept"),
    "one component": (lambda: (make_squad_frame(), {"pca": {"components": 1}}), "1 component is kept"),
    "all components": (
        lambda: (make_squad_frame(missing=0.1), {"pca": {"components": 6, "rotation": "oblimin"}}),
        "with 100.0% of",
    ),
    "too many factors": (lambda: (make_squad_frame(), {"factors": {"count": 5}}), "at most 3 factors"),
    "constant column": (lambda: assign_columns(make_squad_frame(), Test_A=5), "Everyone has the same result"),
    "copied column": (
        lambda: assign_columns(make_squad_frame(), Test_G=lambda f: f["Test A"] * 2.54),
        "Test A and Test G are copies",
    ),
    "only a copied pair": (
        lambda: assign_columns(make_squad_frame(metrics=1), Test_B=lambda f: f["Test A"]),
        "are copies",
    ),
    "total column": (
        lambda: assign_columns(make_squad_frame(), Test_Total=lambda f: f["Test A"] + f["Test B"]),
        "as a total does from its parts",
    ),
    "all tied": (
        lambda: assign_columns(make_squad_frame(metrics=2), Test_A=1, Test_B=2),
        "no component or factor analysis",
    ),
    "all tied, dated": (
        lambda: assign_columns(make_history_frame(metrics=2), Test_A=1, Test_B=0),
        "no component or factor analysis",
    ),
    "athlete without data": (lambda: clear_results(make_squad_frame(), [3]), "1 athlete is listed with no result"),
    "metric without data": (lambda: assign_columns(make_squad_frame(), Test_B=np.nan), "no current result to analyse"),
    "metric with one result": (
        lambda: assign_columns(make_squad_frame(), Test_B=[4.0] + [np.nan] * 29),
        "has fewer than three results",
    ),
    "tests that never meet": (make_disjoint_frame, "to tell how those go together"),
    "one test each": (make_single_result_frame, "no component or factor analysis"),
    "all dropped": (
        lambda: (make_squad_frame(12, 8, missing=0.4), {"data": {"gaps": "drop"}}),
        "no component or factor analysis",
    ),
    "many gaps": (lambda: make_squad_frame(40, 8, missing=0.4), "were estimated for the analysis only"),
    "groups of one": (lambda: make_grouped_case(make_squad_frame(12), 12), "ranked in a wider group"),
    "groups of one, kept": (
        lambda: (make_grouped_case(make_squad_frame(12), 12)[0], {"data": {"group": ["Team", "Sex"]}}),
        "12 athletes are not ranked",
    ),
    "sixty groups": (lambda: make_grouped_case(make_squad_frame(300), 60), "Overall ranking, within each group"),
    "noise": (lambda: make_squad_frame(qualities=0, seed=1), "No shared pattern stands out from chance"),
    "noise, forced": (
        lambda: (make_squad_frame(qualities=0, seed=1), {"pca": {"components": 2}, "factors": {"count": 2}}),
        "no stronger than chance",
    ),
    "tiny values": (lambda: scale_results(make_history_frame(), 1e-10), "×10⁻⁹"),
    "huge values": (lambda: scale_results(make_history_frame(), 1e11), "×10¹²"),
    "huge unscaled": (lambda: (scale_results(make_squad_frame(), 1e11), {"pca": {"scale": False}}), "were not scaled"),
    "uncentred": (lambda: (make_squad_frame(missing=0.05), {"pca": {"center": False, "components": 2}}), "not centred"),
    "more metrics than athletes": (lambda: make_squad_frame(12, 85, qualities=4), "12 athletes for 85 tests"),
    "hostile text": (make_hostile_text_case, "{{ 7*7 }}"),
    "all kept off the report": (lambda: make_hidden_case(["profile"]), "kept out of this report"),
    "all kept off profiles": (lambda: make_hidden_case(["report"]), "kept off the profiles"),
    "one date": (lambda: make_history_frame(tests=1), "15 Jan 2026"),
    "two dates, few athletes": (lambda: make_history_frame(4, tests=2), "Over time"),
    "two-valued results": (
        lambda: make_squad_frame().pipe(lambda f: f.assign(**(f[get_metric_names(f)] > 50).astype(int))),
        "Bold cells are in the top quarter",
    ),
}


# These are printed too. The others are built as HTML only, which takes a fraction of the time.
PRINTED_CASES = {
    "three athletes",
    "one metric",
    "all tied, dated",
    "hostile text",
    "more metrics than athletes",
    "sixty groups",
}


def make_case(name):
    case = CASES[name][0]()
    frame, spec = case if isinstance(case, tuple) else (case, {})
    return frame, make_directed_spec(frame) | spec


def assert_labels_are_legible(drawing):
    assert not re.search(r"nan|inf", re.sub(r'href="[^"]*"', "", render_svg(drawing)))
    for index, label in enumerate(drawing.labels):
        assert not any(map(label._replace(height=label.height - 0.5).overlaps, drawing.labels[:index])), label
        assert -0.5 <= label.left <= drawing.width - label.width + 0.5, label
        assert -0.5 <= label.top <= drawing.height - label.height + 0.5, label


@pytest.mark.parametrize("name", CASES)
def test_report_is_tidy_and_says_what_it_could_not_do(name, tmp_path, caplog):
    frame, spec = make_case(name)
    athletes = list(reporter.analyse(frame, spec).tables["results"].index[:8])
    built = reporter.build(
        frame, spec, tmp_path, formats="html,csv,pdf" if name in PRINTED_CASES else "html,csv", only=athletes
    )

    assert CASES[name][1] in extract_text(tmp_path / "report.html")
    for page in [*tmp_path.rglob("*.html"), *tmp_path.rglob("*.pdf")]:
        text = extract_text(page, with_dialogs=True)
        assert not re.findall(r"\b(?:nan|inf|None|False|Undefined)\b|–(?:th|%)|&#?\w+;", text), page.name
    documents = built.analysis._documents
    for document in (documents.build_report("screen"), documents.build_profile(0)):
        for block in iter_blocks(document.blocks):
            if isinstance(block, Figure):
                assert_labels_are_legible(block.drawing)
    assert not [record for record in caplog.records if record.levelname in ("WARNING", "ERROR")]
    if frame.shape[1] < 16:
        assert all(len(pypdf.PdfReader(path).pages) == 1 for path in tmp_path.glob("profiles/*.pdf"))


@pytest.mark.parametrize("athlete_count", [1, 2])
def test_fewer_than_three_athletes_are_refused(athlete_count, tmp_path):
    with pytest.raises(reporter.InputError, match="three athletes"):
        reporter.build(make_squad_frame(athlete_count), out=tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_hostile_text_stays_text(tmp_path):
    directory = tmp_path / "out"
    reporter.build(*make_hostile_text_case(), directory, formats="html,csv")
    assert [path.name for path in tmp_path.iterdir()] == ["out"]
    stems = list(read_run_manifest(directory)["profiles"].values())
    assert len({stem.lower() for stem in stems}) == 12
    assert all(re.fullmatch(r"profiles/[\w-]{1,90}", stem) and stem.lower() != "profiles/con" for stem in stems)
    for page in directory.rglob("*.html"):
        assert not re.search(r"<script>alert|<[uq]>|<i>\{|<b>\{\{ 7\*7 \}\}</b> \"", page.read_text("utf-8"))
    for name in HOSTILE_NAMES:
        assert name in extract_text(get_profile_path(directory, name))
    for table in (directory / "tables").iterdir():
        cells = pd.read_csv(table, dtype=str, header=None, keep_default_na=False).to_numpy().ravel()
        assert not [cell for cell in cells if cell.startswith(("=", "+", "@"))]
