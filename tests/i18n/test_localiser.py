from dataclasses import replace

import numpy as np
import pytest
from factories import make_squad_frame

from reporter.i18n.localiser import Localiser
from reporter.ingest import read_squad
from reporter.model.messages import Day, Difference, Message, Ordinal, Percent, PValue, Result, Series
from reporter.spec import load_spec

HEBREW = "קפיצה"


def make_metric(notation="plain", decimals=2, unit=""):
    metric = read_squad(make_squad_frame(3, 1), load_spec(None)).metrics["Test A"]
    return replace(metric, notation=notation, decimals=decimals, unit=unit)


def format_text(content, language="en", **options):
    return Localiser(language, **options).format_text(content).replace("\xa0", " ")


@pytest.mark.parametrize(
    ("value", "notation", "decimals", "unit", "expected"),
    [
        (263.23, "clock", 2, "s", "4:23.23"),
        (119.999, "clock", 2, "s", "2:00.00"),
        (3725, "clock", 0, "s", "1:02:05"),
        (58.2, "clock", 1, "s", "58.2 s"),
        (77, "feet", 0, "", "6′5″"),
        (71.999, "feet", 1, "", "6′0.0″"),
        (-1.3, "side", 1, "%", "1.3% L"),
        (1.3, "side", 1, "%", "1.3% R"),
        (0.01, "side", 1, "", "0.0"),
        (-0.001, "plain", 2, "", "0.00"),
        (-7.5, "plain", 2, "m", "−7.50 m"),
        (12345.6, "plain", 0, "N", "12,346 N"),
        (1.234e-9, "plain", 12, "", "1.234×10⁻⁹"),
        (float("nan"), "plain", 2, "m", "–"),
    ],
)
def test_result_follows_its_notation(value, notation, decimals, unit, expected):
    assert format_text(Result(value, make_metric(notation, decimals, unit))) == expected


def test_difference_keeps_sign_and_unit():
    assert format_text(Difference(2, make_metric(decimals=0, unit="kg"), signed=True)) == "+2 kg"
    assert format_text(Difference(-75, make_metric("clock", 0, "s"), signed=True)) == "−1:15"
    assert format_text(Difference(3, make_metric("feet", 0))) == "3 in"


def test_ordinals_and_percentages():
    ordinals = [format_text(Ordinal(number)) for number in (1, 2, 3, 11, 12, 21, 113)]
    assert ordinals == ["1st", "2nd", "3rd", "11th", "12th", "21st", "113th"]
    percents = [format_text(Percent(value)) for value in (0, 0.2, 50.2, 99.7, 100)]
    assert percents == ["0%", "under 1%", "50%", "over 99%", "100%"]


def test_long_series_counts_its_remainder():
    assert format_text(Series(list("abc"), 2)) == "a, b and c"
    assert format_text(Series(list("abcd"), 2)) == "a, b and 2 more"
    assert format_text(Series(list("ab"), style="or")) == "a or b"


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("en", ["12,345.60", "50%", "14 Sep 2026", "p < 0.001", "a and b"]),
        ("de", ["12.345,60", "50 %", "14. Sept. 2026", "p < 0,001", "a und b"]),
        ("fr", ["12 345,60", "50 %", "14 sept. 2026", "p < 0,001", "a et b"]),
    ],
)
def test_numbers_dates_and_lists_follow_the_locale(language, expected):
    contents = [12345.6, Percent(50), Day(20710), PValue(1e-9), ["a", "b"]]
    assert [format_text(content, language) for content in contents] == expected


def test_count_selects_the_plural_form():
    counts = [format_text(Message("wording", "athlete_count", count=count)) for count in (1, np.int64(2), 2000)]
    assert counts == ["1 athlete", "2 athletes", "2,000 athletes"]


@pytest.mark.parametrize(
    ("id_column", "expected"),
    [
        ("Player", "2 players"),
        ("country", "2 countries"),
        ("Name", "2 athletes"),
        ("Pupil ID", "2 pupils"),
        ("PlayerName", "2 players"),
    ],
)
def test_id_column_selects_the_word_for_an_athlete(id_column, expected):
    assert format_text(Message("wording", "athlete_count", count=2), id_column=id_column) == expected


def test_user_text_is_escaped_and_never_reworded():
    message = Message("wording", "labelled", label="<b>athlete</b> &lt;", value="%(value)s")
    localiser = Localiser(id_column="Player")
    assert localiser.format_html(message) == "&lt;b&gt;athlete&lt;/b&gt; &amp;lt;: %(value)s"
    assert localiser.format_text(message) == "<b>athlete</b> &lt;: %(value)s"


def test_right_to_left_text_is_isolated():
    assert f"\u2068{HEBREW}\u2069" in format_text(Message("wording", "labelled", label=HEBREW, value=1))
    assert format_text("abc\u202edef") == "abcdef"
