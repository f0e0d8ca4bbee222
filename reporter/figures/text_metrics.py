"""Text widths in the bundled typeface, so that labels can be positioned, wrapped and truncated before layout."""

import io
import re
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from importlib.resources.abc import Traversable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.ImageFont import FreeTypeFont

_UNITS_PER_EM = 2048
# The width of a CJK character or emoji, which a fallback font supplies.
_WIDE_CHARACTER_EMS = 1.05
_ROUNDING_TOLERANCE = 1e-6
_BREAK_OPPORTUNITY = re.compile(r" |(?<=[-/_\\])|(?<=[a-z])(?=[A-Z])")


def get_font_file(is_bold: bool, suffix: str = ".ttf") -> Traversable:
    """Return the bundled font file of that weight whose name ends in `suffix`."""
    return files("reporter.templates").joinpath("fonts", f"inter-{'semibold' if is_bold else 'regular'}{suffix}")


@cache
def _load_font(is_bold: bool) -> FreeTypeFont:
    from PIL import ImageFont

    content = io.BytesIO(get_font_file(is_bold).read_bytes())
    return ImageFont.truetype(content, _UNITS_PER_EM, layout_engine=ImageFont.Layout.BASIC)


@cache
def _measure_character(character: str, is_bold: bool) -> float:
    """Return the advance width of `character` in ems."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0.0
    if unicodedata.east_asian_width(character) in ("W", "F"):
        return _WIDE_CHARACTER_EMS
    return _load_font(is_bold).getlength(character) / _UNITS_PER_EM


@lru_cache(maxsize=8192)
def measure_text(text: str, size: float, is_bold: bool = False) -> float:
    """Return the width in pixels of the longest line of `text` at font `size`."""
    return size * max(sum([_measure_character(character, is_bold) for character in line]) for line in text.split("\n"))


def _count_fitting_characters(text: str, width: float, size: float, is_bold: bool) -> int:
    """Return the length of the longest prefix of `text` that is at most `width` wide."""
    remaining = width + _ROUNDING_TOLERANCE
    for index, character in enumerate(text):
        remaining -= size * _measure_character(character, is_bold)
        if remaining < 0:
            return index
    return len(text)


@lru_cache(maxsize=4096)
def truncate_text(text: str, width: float, size: float, is_bold: bool = False) -> str:
    """Fit `text` on one line of `width`. The ellipsis is in the middle, since metric names often differ at the end."""
    text = " ".join(text.splitlines())
    if _count_fitting_characters(text, width, size, is_bold) == len(text):
        return text
    available = width - measure_text("…", size, is_bold)
    suffix = text[len(text) - _count_fitting_characters(text[::-1], available / 3, size, is_bold) :].lstrip()
    prefix_length = _count_fitting_characters(text, available - measure_text(suffix, size, is_bold), size, is_bold)
    return f"{text[:prefix_length].rstrip()}…{suffix}"


@lru_cache(maxsize=4096)
def wrap_text(text: str, width: float, size: float, max_lines: int = 2, is_bold: bool = False) -> str:
    """Break `text` into at most `max_lines` lines of `width`, truncating the last line if necessary."""
    lines: list[str] = []
    remainder = " ".join(text.strip().splitlines())
    while remainder and len(lines) < max_lines - 1:
        length = max(1, _count_fitting_characters(remainder, width, size, is_bold))
        offsets = [match.start() for match in _BREAK_OPPORTUNITY.finditer(remainder + " ")]
        length = max((offset for offset in offsets if 0 < offset <= length), default=length)
        lines.append(remainder[:length].rstrip())
        remainder = remainder[length:].lstrip()
    return "\n".join(truncate_text(line, width, size, is_bold) for line in [*lines, remainder] if line)
