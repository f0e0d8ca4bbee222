"""The text of one cell to a number: decimals, quantities, clock times, feet and inches, and signed sides."""

import re
import unicodedata
from typing import NamedTuple

import numpy as np

from reporter.ingest.parsing.units import FEET_UNIT, TIME_UNITS, get_conversion_factor, normalise_unit

# Most cells, matched first for speed: an integer, or a number whose separator cannot group thousands.
_SIMPLE_NUMBER = re.compile(r"-?[0-9]{1,15}(?:([.,])(?:[0-9]{1,2}|[0-9]{4,20}))?")
_QUANTITY = re.compile(r"""([-+]?) ?([.,]?\d[\d.,' ]*?)(?:[eE]([-+]?\d{1,3}))? ?([%°"]|[^\W\d_][^\d]{0,11}[23]?)?""")
_CLOCK = re.compile(r"(-?)(?:(\d{1,3}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
# 4'31" and 2.05.3, which are times only in a unit of time.
_MINUTES = re.compile(r"""(\d{1,3})(?:'|\.(?=\d\d[.,]\d))([0-5]\d)(?:[.,"](\d{1,3}))?(?:"|'')?""")
_FEET = re.compile(r"""(\d{1,3}) ?(?:(?:-|'|ft) ?-?(\d{1,2}(?:[.,]\d+)?)(?: (\d)/([248]))? ?(?:"|''|in)?|'|ft)""")
_SIDE_PREFIX = re.compile(r"([LR]) ?(\d[\d.,]*) ?%?")
_SIDE_SUFFIX = re.compile(r"%? ?(l|r|left|right) ?%?", re.IGNORECASE)
_DIGITS_BY_DECIMAL_SEPARATOR = {
    decimal: re.compile(rf"(?:\d*|[1-9]\d{{0,2}}(?:[{group}' ]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{decimal}]\d*)?")
    for decimal, group in (".,", ",.")
}
_ASCII_EQUIVALENTS = str.maketrans("−–’′”⁄", "--''\"/")


class ParsedNumber(NamedTuple):
    """One cell's value if the decimal separator is a point, and if it is a comma; NaN where it cannot be.

    `form` is "plain", "quantity" (with `unit`), "clock", "feet", "side", "word", "blank" or "unreadable".
    """

    form: str
    point: float = np.nan
    comma: float = np.nan
    unit: str = ""


def parse_number(cell: str | float, unit: str = "") -> ParsedNumber:
    """Parse `cell` in a column of `unit`. A clock time is in seconds, and feet and inches are in inches."""
    if not isinstance(cell, str):
        return ParsedNumber("plain", cell, cell) if np.isfinite(cell) else ParsedNumber("word")
    if simple := _SIMPLE_NUMBER.fullmatch(cell):
        value = float(cell.replace(",", ".")) + 0.0
        return ParsedNumber("plain", np.nan if simple[1] == "," else value, np.nan if simple[1] == "." else value)
    text = cell if cell.isascii() else _convert_to_ascii_symbols(cell)
    text = text.removeprefix("'").removeprefix('="').removesuffix('"' if text.startswith('="') else "")
    if not text:
        return ParsedNumber("blank")
    if not re.search(r"\d", text) or text.upper() == "#DIV/0!":
        return ParsedNumber("word")
    if (feet := _FEET.fullmatch(text)) and (unit == FEET_UNIT or ("'" in text and get_conversion_factor(unit, "in"))):
        inches = float((feet[2] or "0").replace(",", ".")) + (int(feet[3]) / int(feet[4]) if feet[3] else 0)
        value = 12 * int(feet[1]) + inches
        return ParsedNumber("feet", value, value, "in") if inches < 12 else ParsedNumber("unreadable")
    if (minutes := _MINUTES.fullmatch(text)) and normalise_unit(unit) in TIME_UNITS:
        text = f"{minutes[1]}:{minutes[2]}.{minutes[3] or 0}"
    if clock := _CLOCK.fullmatch(text):
        seconds = round(3600 * int(clock[2] or 0) + 60 * int(clock[3]) + float(clock[4].replace(",", ".")), 6)
        value = -seconds if clock[1] else seconds
        return ParsedNumber("clock", value, value)
    if side := _SIDE_PREFIX.fullmatch(text):
        text = f"{side[2]} {side[1]}"
    return _parse_quantity(re.sub(r"% ?(?=[LR]$)", "", text), unit)


def _convert_to_ascii_symbols(cell: str) -> str:
    # The space keeps the footnote in 4.5¹ and the half in 11½ from becoming further digits.
    spaced = re.sub(r"(?<=\d)(?=[¹²³⁰-⁹¼-¾⅐-⅞])", " ", cell.replace("″", '"'))
    return unicodedata.normalize("NFKC", spaced).translate(_ASCII_EQUIVALENTS)


def _parse_quantity(text: str, unit: str) -> ParsedNumber:
    match = _QUANTITY.fullmatch(text)
    if not match:
        return ParsedNumber("unreadable")
    sign, digits, exponent, suffix = match[1], match[2].strip(), match[3] or "0", (match[4] or "").strip()
    form = "quantity" if suffix else "plain"
    if (side := _SIDE_SUFFIX.fullmatch(suffix)) and not unit.casefold().startswith("l"):
        if sign:
            return ParsedNumber("unreadable")
        form, sign, suffix = "side", "-" if side[1][0] in "lL" else "", ""
    values = []
    for decimal, pattern in _DIGITS_BY_DECIMAL_SEPARATOR.items():
        value = np.nan
        if pattern.fullmatch(digits):
            integer, _, fraction = digits.partition(decimal)
            value = float(f"{sign}{re.sub(r'[^0-9]', '', integer) or 0}.{fraction or 0}e{exponent}")
        values.append(value + 0.0 if abs(value) < np.inf else np.nan)
    point, comma = values
    return (
        ParsedNumber("unreadable") if np.isnan(point) and np.isnan(comma) else ParsedNumber(form, point, comma, suffix)
    )
