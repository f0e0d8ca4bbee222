"""The methods describe each procedure that was used and no other, and cite what they list."""

import re
from typing import get_args

import numpy as np
import pytest
from documents.analysis_helpers import create_context, create_example_context, find_section, format_section
from factories import get_metric_names, make_directed_spec, make_history_frame, make_squad_frame

from reporter.documents.report.methods import build_methods
from reporter.documents.report.methods.references import REFERENCES
from reporter.model.skipped import SkipReason


def format_methods(frame, **sections):
    context = create_context(frame, make_directed_spec(frame, **sections))
    return format_section(context, build_methods(context, "print"))


def make_rating_frame():
    frame = make_squad_frame(80)
    names = get_metric_names(frame)
    return frame.assign(**(frame[names] / 9 - 2).round().clip(1, 6).astype(int))


def make_suspect_frame():
    frame = make_squad_frame()
    frame.loc[0, "Test A"] = 999
    return frame


def make_grouped_frame():
    frame = make_squad_frame(40).assign(Sex=["F", "M"] * 20)
    frame.loc[frame.Sex == "M", get_metric_names(frame)] += 30
    return frame


OPTIONAL_METHODS = {
    "filled by regularised iterative PCA": (make_squad_frame(missing=0.1), {}),
    "Correlations are Spearman’s": (make_squad_frame(), {"analysis": {"correlation": "spearman"}}),
    "Correlations are polychoric": (make_rating_frame(), {"analysis": {"correlation": "polychoric"}}),
    "The effects of Sex were removed": (make_grouped_frame(), {"data": {"group": "Sex"}}),
    "logarithms were taken of Test A": (
        make_squad_frame(),
        {"metrics": {"Test A": {"transform": "log"}, "Test B": {}}},
    ),
    "1 suspect result was set aside": (make_suspect_frame(), {}),
    "Rotation was varimax": (make_squad_frame(), {"pca": {"rotation": "varimax"}}),
    "2 factors were extracted by maximum likelihood": (make_squad_frame(), {"factors": {"method": "ml"}}),
    "in which Sex is F": (make_grouped_frame(), {"data": {"where": {"Sex": "F"}}}),
    "empirical Kaiser criterion": (make_squad_frame(20, 110), {}),
    "ICC(3,1)": (make_history_frame(), {}),
    "An alert needs a step": (make_history_frame(), {}),
}


@pytest.mark.parametrize("phrase", OPTIONAL_METHODS)
def test_method_is_described_where_it_was_used(phrase):
    frame, sections = OPTIONAL_METHODS[phrase]
    assert phrase in format_methods(frame, **sections)


def test_plain_squad_has_no_optional_method():
    text = format_methods(make_squad_frame())
    assert [phrase for phrase in OPTIONAL_METHODS if phrase in text] == []
    assert not re.search("norms|baseline|saved|suspect|missing", text)


@pytest.mark.parametrize(
    ("baseline", "expected"),
    [
        ("rolling", "is the median of up to"),
        ("previous", "is the previous result"),
        ("first", "is the first result"),
        ("best", "is the best earlier result"),
        ("2026-02-20", "up to 20 Feb 2026"),
        ({"column": "Injured on"}, "with a date in Injured on"),
    ],
)
def test_baseline_is_the_one_in_the_spec(baseline, expected):
    frame = make_history_frame()
    frame["Injured on"] = np.where(frame.Name == "Zedason", "2026-03-01", "")
    assert expected in format_methods(frame, profiles={"baseline": baseline})


@pytest.mark.parametrize("name", ["decathlon", "season"])
def test_references_are_exactly_the_works_cited(name):
    context = create_example_context(name)
    part = build_methods(context, "print")
    text, references = (format_section(context, section) for section in (part, find_section(part, "references")))
    cited = {key for key, reference in REFERENCES.items() if reference.citation in text}
    assert cited == {key for key, reference in REFERENCES.items() if reference.entry in references}
    assert ("icc" in cited) == ("norms.csv" in text) == (name == "season")


def test_without_a_pca_nothing_is_cited():
    assert not re.search("References|Principal components|Correlations", format_methods(make_squad_frame(metrics=1)))


def test_every_reason_for_skipping_is_worded():
    templates = create_context(make_squad_frame()).localiser.templates
    reasons = get_args(getattr(SkipReason, "__value__", SkipReason))
    assert "no_pattern" in reasons
    assert [templates.get_macro("skipped", reason).name for reason in reasons] == list(reasons)
