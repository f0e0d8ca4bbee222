"""Numbers, dates and lists by the conventions of a locale."""

import datetime as dt
import math
import re
from collections.abc import Sequence
from typing import Literal

from babel import Locale, dates, lists, numbers

MISSING = "–"
NO_BREAK_SPACE = "\xa0"
_EPOCH = dt.date(1970, 1, 1)
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_POWER_OF_TEN = re.compile("10[⁻⁰¹²³⁴⁵⁶⁷⁸⁹]")
_MIN_GROUPED_MAGNITUDE = 10_000
# The bundled typeface has no narrow no-break space.
_SPACES = str.maketrans({" ": NO_BREAK_SPACE, "\u202f": NO_BREAK_SPACE})


class LocaleFormatter:
    def __init__(self, language: str) -> None:
        self.locale = Locale.parse(language, sep="-")
        # The source language orders dates and punctuates lists the British way.
        self._pattern_locale = Locale("en", "GB") if language == "en" else self.locale
        group_symbol = numbers.get_group_symbol(self.locale).translate(_SPACES)
        self._separators = str.maketrans({".": numbers.get_decimal_symbol(self.locale), ",": group_symbol})
        percent_pattern = self.locale.percent_formats[None]
        self._percent_affixes = [
            affix[0].translate(_SPACES) for affix in (percent_pattern.prefix, percent_pattern.suffix)
        ]

    def format_decimal(self, value: float | None, decimals: int = 2, signed: bool = False) -> str:
        """Format `value` with a true minus sign, and with no sign if it rounds to zero."""
        if value is None or not math.isfinite(value):
            return MISSING
        magnitude = abs(value)
        if magnitude >= 1e10 or (decimals > 6 and 0 < magnitude < 1e-4):
            mantissa, exponent = f"{magnitude:.3e}".split("e")
            text = f"{mantissa}×10{str(int(exponent)).translate(_SUPERSCRIPTS)}"
        else:
            grouping = "," if magnitude >= _MIN_GROUPED_MAGNITUDE else ""
            text = f"{magnitude:{grouping}.{min(decimals, 12 if magnitude else 6)}f}"
        sign = "" if not text.strip("0.") else "−" if value < 0 else "+" if signed else ""
        return sign + text.translate(self._separators)

    def format_significant(self, value: float, digits: int = 3) -> str:
        magnitude = abs(value)
        decimals = max(0, digits - 1 - math.floor(math.log10(magnitude))) if 0 < magnitude < math.inf else 0
        return self.format_decimal(value, decimals)

    def format_integer(self, count: float) -> str:
        return f"{round(count):,}".translate(self._separators)

    def format_p_value(self, value: float) -> str:
        if value < 0.001:
            return f"p < {self.format_decimal(0.001, 3)}"
        return f"p = {self.format_decimal(value, 3 if value < 0.1 else 2)}"

    def format_duration(self, seconds: float, decimals: int) -> str:
        """Format `seconds` as m:ss or h:mm:ss."""
        minutes, remainder = divmod(round(abs(seconds), decimals), 60)
        hours, minutes = divmod(round(minutes), 60)
        prefix = f"{hours}:{minutes:02}" if hours else str(minutes)
        text = f"{'−' if seconds < 0 else ''}{prefix}:{remainder:0{decimals + 3 if decimals else 2}.{decimals}f}"
        return text.translate(self._separators)

    def append_unit(self, number: str, unit: str) -> str:
        if unit == "%":
            return number.join(self._percent_affixes)
        if _POWER_OF_TEN.match(unit):
            return f"{number}{NO_BREAK_SPACE}×{unit}"
        return number + unit if unit in ("", "°") else number + NO_BREAK_SPACE + unit

    def format_date(self, day: float, skeleton: str) -> str:
        """Format `day`, which counts from 1970, with the fields of the CLDR `skeleton`."""
        pattern = str(self._pattern_locale.datetime_skeletons[skeleton])
        return dates.format_date(_EPOCH + dt.timedelta(float(day)), pattern, self.locale).translate(_SPACES)

    def format_list(self, items: Sequence[str], style: Literal["standard", "or"]) -> str:
        return lists.format_list(items, style, self._pattern_locale)
