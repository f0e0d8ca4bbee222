"""The analysis reaches the lessons' conclusions, and says only what is true of other data."""

import re

import numpy as np
import pandas as pd
import pytest
from documents.analysis_helpers import (
    create_context,
    create_example_context,
    find_blocks,
    find_section,
    format_rows,
    format_section,
)
from factories import get_metric_names, make_directed_spec, make_history_frame, make_squad_frame
from helpers import get_reference_paths

import reporter
from reporter.documents.model import Details, Figure, Slider, Table
from reporter.documents.report.analysis import build_analysis, list_figures
from reporter.documents.report.methods import build_methods
from reporter.figures import charts


def create_directed_context(frame, **sections):
    return create_context(frame, make_directed_spec(frame, **sections))


def format_analysis(context, medium="print"):
    return format_section(context, build_analysis(context, medium))


def find_missing(text, phrases):
    return [phrase for phrase in phrases if phrase not in text]


@pytest.fixture(scope="module")
def decathlon_context():
    return create_example_context("decathlon", factors={"count": 3, "method": "ml"})


def test_decathlon_reaches_the_conclusions_of_the_lessons(decathlon_context):
    claims = [
        "PC1, 32.7%: all-round performance",
        "Highest scores: Karpov, Sebrle and Clay",
        "PC2, 17.4%: 400 m and 1500 m against Discus and Shot put",
        "It is tentative: it swaps with PC3",
        "Pole vault, Javelin and 1500 m are poorly shown on PC1 and PC2",
        "The rules give from 1 to 5",
        "F1: Long jump, 400 m, 100 m and 110 m hurdles",
        "F2: Shot put, Discus, High jump and Javelin",
        "is 1500 m nearly alone",
        "Unattached: Pole vault",
        "The solution is improper. It leaves no measurement error in 1500 m",
        "The fit is uncertain",
        "Points correlates 0.96 with PC1",
    ]
    assert find_missing(format_analysis(decathlon_context), claims) == []


def test_spec_names_a_component_and_a_lower_cut_attaches_the_pole_vault():
    factors = {"count": 3, "method": "ml", "cut": 0.2}
    text = format_analysis(create_example_context("decathlon", factors=factors, pca={"names": {"Talent": "100m"}}))
    assert "Unattached" not in text
    assert "The first component is Talent" in text


@pytest.mark.parametrize(
    ("case", "claims"),
    [
        ("heptathlon", ["PC1 follows score"]),
        ("un98-dropped", ["PC1 as one index, by region", "Every pair of measures"]),
        ("curlers-unscaled", ["Each curler projected onto PC1", "were not scaled"]),
        ("gasoline-wide", ["The components along the curve", "60 samples for 401 measures"]),
    ],
)
def test_reference_data(case, claims):
    assert find_missing(format_analysis(create_context(*get_reference_paths(case)), "screen"), claims) == []


def test_factor_of_two_metrics_is_not_called_one_metric_alone():
    text = format_analysis(create_example_context("ais"))
    assert "F2: Size" in text
    assert "nearly alone" not in text


def test_only_the_screen_has_interactive_blocks(decathlon_context):
    screen, printed = (build_analysis(decathlon_context, medium) for medium in ("screen", "print"))
    assert (len(find_blocks(screen, Details)), len(find_blocks(screen, Slider))) == (2, 1)
    assert find_blocks(printed, Details | Slider) == []


def test_pages_show_a_subset_of_the_listed_figures(decathlon_context):
    factories = list_figures(decathlon_context)
    screen, printed = (find_blocks(build_analysis(decathlon_context, each), Figure) for each in ("screen", "print"))
    expected_printed = ["correlations", "scree", "correlation_circle", "biplot", "athlete_map", "group_map"]
    assert [figure.name for figure in printed] == [
        *expected_printed,
        "supplementary_scatter",
        "path_diagram",
        "metric_selection",
    ]
    assert {figure.name for figure in printed} < {figure.name for figure in screen} < set(factories)
    assert all(figure is decathlon_context.get_figure(factories, figure.name) for figure in printed)


def test_every_figure_of_the_lessons_is_listed(decathlon_context):
    expected = """
        correlations scatter_matrix scree factor_scree correlation_circle contribution_circle metric_cos2_matrix
        metric_cos2 metric_contribution_matrix metric_contribution_pc1 metric_contribution_pc2 athlete_map
        athlete_contribution group_map biplot score_matrix score_strips index_strips supplementary_scatter
        reconstruction_2 path_diagram
    """
    factories = list_figures(decathlon_context)
    assert set(expected.split()) <= set(factories)
    assert "PC10" in [label.text for label in factories["score_strips"]().drawing.labels]
    assert {"2.81", "1.29", "0.83"} <= {label.text for label in factories["factor_scree"]().drawing.labels}


def test_figures_are_listed_without_drawing_and_drawn_without_a_bootstrap(monkeypatch):
    context = create_directed_context(make_squad_frame())
    with monkeypatch.context() as patch:
        for name in [name for name in vars(charts) if name.startswith("draw_")]:
            patch.delattr(charts, name)
        factories = list_figures(context)
    assert [factory().name for factory in factories.values()] == list(factories)
    multivariate = context.session.multivariate
    assert "bootstrap" not in vars(multivariate.components)
    assert "intervals" not in vars(multivariate.factors)


def test_numbers_in_sortable_tables_have_sort_values(decathlon_context):
    tables = [table for table in find_blocks(build_analysis(decathlon_context, "screen"), Table) if table.is_sortable]
    cells = [cell for table in tables for row in table.rows for cell in row.cells[1:] if cell.content is not None]
    assert len(tables) == 4
    for cell in cells:
        shown = float(decathlon_context.format_text(cell.content).replace("−", "-"))
        assert cell.sort_value == pytest.approx(shown, rel=1e-3, abs=0.005)


@pytest.mark.parametrize("seed", range(4))
def test_variance_rule_agrees_with_the_eigenvalues_on_the_page_despite_gaps(seed):
    context = create_directed_context(make_squad_frame(28, 8, seed=seed, missing=0.2))
    tables = find_blocks(find_section(build_analysis(context, "print"), "how-many"), Table)
    rules, variance = (format_rows(context, table) for table in tables)
    cumulative = np.array([float(text.rstrip("%")) for text in variance["Cumulative"]])
    eigenvalues = np.array(variance["Eigenvalue"], float)
    assert (cumulative < 80).sum() + 1 <= int(rules["Variance"][-1]) <= (cumulative <= 80).sum() + 1
    assert (eigenvalues > 1).sum() <= int(rules["Kaiser"][-1]) <= (eigenvalues >= 1).sum()


def test_reconstruction_errors_of_whole_ratings_keep_their_digits():
    frame = make_squad_frame(60)
    names = get_metric_names(frame)
    frame[names] = (frame[names] / 9 - 2).round().clip(1, 6).astype(int)
    context = create_directed_context(frame)
    (table,) = find_blocks(find_section(build_analysis(context, "print"), "reconstruction"), Table)
    for name, texts in format_rows(context, table).items():
        errors = [float(text) for text in texts]
        assert errors[0] == pytest.approx(frame[name].std(ddof=0), abs=0.005)
        assert errors[0] > errors[2] > errors[-1] == 0


def test_adjustment_transform_and_estimator_are_named_only_where_used():
    frame = make_squad_frame(40).assign(Sex=["F", "M"] * 20)
    frame.loc[frame.Sex == "M", "Test C"] += 40
    spec = make_directed_spec(frame, data={"group": "Sex"}, analysis={"adjust": ["Sex"], "correlation": "spearman"})
    spec["metrics"]["Test A"]["transform"] = "log"
    phrases = ["go with Sex were removed", "most from: Test C (", "logarithms: Test A", "Spearman correlations"]
    assert find_missing(format_analysis(create_context(frame, spec)), phrases) == []
    assert find_missing(format_analysis(create_directed_context(frame)), phrases) == phrases


@pytest.fixture(scope="module")
def saved_model_path(tmp_path_factory):
    frame, directory = make_squad_frame(90), tmp_path_factory.mktemp("model")
    model = reporter.analyse(frame[:60], make_directed_spec(frame, title="Intake"))._session.serialise_model()
    (directory / "model.json").write_text(model, "utf-8")
    return directory / "model.json"


@pytest.mark.parametrize(("athlete_count", "noise", "is_poor"), [(30, 0, False), (30, 25, True), (1, 0, False)])
def test_saved_model_is_named_with_its_fit(athlete_count, noise, is_poor, saved_model_path):
    frame = make_squad_frame(90)
    intake, names = frame[60 : 60 + athlete_count].copy(), get_metric_names(frame)
    intake[names] += np.random.default_rng(0).normal(0, noise, (athlete_count, len(names)))
    context = create_directed_context(intake, analysis={"model": str(saved_model_path)})
    text = format_analysis(context, "screen") + format_section(context, build_methods(context, "screen"))
    assert "“Intake” (model.json), which was fitted to 60 athletes" in text
    assert ("fits these athletes poorly" in text) == is_poor
    assert not re.search(r"Scree|bootstrap|Factor analysis|tentative|\bnan\b", text)


def test_one_athlete_on_a_saved_model_is_in_the_quadrant_of_their_scores(saved_model_path):
    frame, sides = make_squad_frame(90), set()
    for index in range(60, 66):
        context = create_directed_context(frame[index : index + 1], analysis={"model": str(saved_model_path)})
        x, y = context.session.multivariate.components.coordinates.iloc[0, :2]
        expected = f"{'Top' if y > 0 else 'Bottom'} {'right' if x > 0 else 'left'}, 1 athlete"
        text = format_analysis(context)
        assert re.findall(r"(?:Top|Bottom) \w+, \d athletes?", text) == [expected]
        assert f"{x:.2f} {y:.2f}".replace("-", "−") in text
        sides.add(expected)
    assert len(sides) > 2


def test_reliability_gives_the_kind_of_repeat_and_a_verdict():
    frame = make_history_frame(30, 3, error=0.5)
    frame[["Test B", "Test C"]] += np.random.default_rng(0).normal(0, [3.5, 12], (len(frame), 2)).round(2)
    context = create_directed_context(frame)
    section = find_section(build_analysis(context, "print"), "reliability")
    rows = format_rows(context, find_blocks(section, Table)[0])
    assert [row[-1] for row in rows.values()] == ["Small changes", "Moderate changes", "Only large changes"]
    assert {row[0] for row in rows.values()} == {"Dates"}
    assert float(rows["Test A"][2]) == pytest.approx(0.5, abs=0.1)
    assert context.format_text(section.heading).startswith("1 of 3 repeated tests")


def test_selection_names_what_a_dropped_metric_duplicates_and_what_stands_alone():
    frame = make_squad_frame(80, 6, loading=0.95)
    frame["Test G"] = np.random.default_rng(5).normal(50, 10, 80)
    context = create_directed_context(frame)
    text = format_section(context, find_section(build_analysis(context, "print"), "selection"))
    assert re.search(r"3 of the 7 tests carry \d\d% of what the battery measures", text)
    assert "Covered by no other test: Test G." in text
    pairs = re.findall(r"Test (\w) overlaps with Test (\w)", text)
    assert len(pairs) == 4
    assert all((ord(dropped) - ord(kept)) % 2 == 0 for dropped, kept in pairs)


def test_nothing_is_dropped_from_noise():
    text = format_analysis(create_directed_context(make_squad_frame(qualities=0, seed=1)))
    assert "No test can clearly be dropped" in text
    assert "overlaps" not in text


def test_hidden_metric_changes_nothing():
    texts = []
    for seed in (1, 2):
        frame = make_history_frame(metrics=6)
        frame["Test F"] = np.random.default_rng(seed).normal(50, 10, len(frame)).round(2)
        frame.loc[frame.index[-seed:], "Test F"] = np.nan
        spec = make_directed_spec(frame)
        spec["metrics"]["Test F"] |= {"label": "Body fat", "show": ["profile"], "trials": "best"}
        context = create_context(frame, spec)
        texts.append(format_analysis(context, "screen") + format_section(context, build_methods(context, "screen")))
    assert texts[0] == texts[1]
    assert "Body fat" not in texts[0]


def add_column(frame, compute):
    return frame.assign(**{"Test G": compute})


def make_disjoint_frame():
    frame = make_squad_frame(24)
    frame.loc[:11, ["Test A", "Test B"]] = frame.loc[12:, ["Test E", "Test F"]] = np.nan
    return frame


def make_outlier_frame():
    frame = make_squad_frame(40, loading=0.9)
    frame.loc[0, "Test B"] += 45
    return frame


FORCED_COUNTS = {"pca": {"components": 2}, "factors": {"count": 2}}
AWKWARD_CASES = {
    "three athletes": (make_squad_frame(3), {}, "takes at least 10 athletes"),
    "rank": (make_squad_frame(4), {"pca": {"components": 6, "rotation": "promax"}}, "all that the data holds"),
    "one metric": (make_squad_frame(metrics=1), {}, "needs at least two tests"),
    "two metrics": (make_squad_frame(metrics=2, qualities=1), {}, "projected onto PC1"),
    "three metrics": (make_squad_frame(metrics=3, qualities=1), {}, "The fit cannot be tested"),
    "no component": (make_squad_frame(), {"pca": {"components": 0}}, "No component is kept"),
    "one component": (make_squad_frame(), {"pca": {"components": 1}}, "PC2 is not kept"),
    "rule": (make_squad_frame(), {"pca": {"components": "kaiser"}}, "asks for this rule: Kaiser"),
    "rotation": (make_squad_frame(missing=0.1), {"pca": {"components": 6, "rotation": "oblimin"}}, "After oblimin"),
    "too many factors": (make_squad_frame(), {"factors": {"count": 5}}, "6 tests can carry at most 3 factors"),
    "copy": (add_column(make_squad_frame(), lambda frame: frame["Test A"] * 2.54), {}, "Test A and Test G are copies"),
    "total": (add_column(make_squad_frame(), lambda frame: frame["Test A"] + frame["Test B"]), {}, "as a total does"),
    "disjoint metrics": (make_disjoint_frame(), {}, "to tell how those go together"),
    "all dropped": (make_squad_frame(12, 8, missing=0.4), {"data": {"gaps": "drop"}}, "no component or factor"),
    "noise": (make_squad_frame(qualities=0, seed=1), {}, "No shared pattern stands out"),
    "forced noise": (make_squad_frame(qualities=0, seed=1), FORCED_COUNTS, "no stronger than chance"),
    "uncentred": (make_squad_frame(missing=0.05), {"pca": {"center": False, "components": 2}}, "not centred"),
    "wide": (make_squad_frame(12, 85, qualities=4), {}, "12 athletes for 85 tests"),
    "outlier": (make_outlier_frame(), {}, "Zedason has a weaker result in Test B than the other tests suggest"),
    "constant": (pd.DataFrame({"Name": list("abcd"), "Test A": 1, "Test B": 2}), {}, "no component or factor"),
}


@pytest.mark.parametrize("case", AWKWARD_CASES)
def test_awkward_data_is_explained(case):
    frame, sections, expected = AWKWARD_CASES[case]
    context = create_directed_context(frame, **sections)
    text = format_analysis(context) + format_section(context, build_methods(context, "print"))
    assert expected in text
    assert re.findall(r"\b(?:nan|inf|None|False)\b|–%|[:(] ?[.)]", text) == []
