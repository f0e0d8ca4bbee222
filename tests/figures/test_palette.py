import pytest
from hypothesis import given
from hypothesis import strategies as st

from reporter.figures.palette import BLACK, BLUE, ORANGE, Palette, choose_text_colour, compute_contrast


def test_contrast_matches_the_wcag_reference_values():
    assert compute_contrast(BLACK) == pytest.approx(21)
    assert compute_contrast("#767676") == pytest.approx(4.54, abs=0.005)


@given(st.integers(0, 0xFFFFFF), st.floats(-1, 1))
def test_any_brand_colour_gives_legible_text(colour, value):
    palette = Palette(f"#{colour:06x}")
    assert compute_contrast(palette.accent) >= 4.5
    background = palette.get_diverging_colour(value)
    assert compute_contrast(choose_text_colour(background), background) >= 4


@pytest.mark.parametrize(("brand", "expected"), [("#b3121f", BLUE), ("#ffcc00", BLUE), ("#0b6e8a", "#0b6e8a")])
def test_a_strong_result_is_never_red_or_orange(brand, expected):
    colours = Palette(brand).named_colours
    assert (colours["good"], colours["bad"]) == (expected, ORANGE)
