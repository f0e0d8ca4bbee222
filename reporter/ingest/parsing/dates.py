"""Cell text to dates. Day and month are in one order for each column."""

import datetime as dt
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.ingest.parsing.cells import cell_to_text, factorise_cells
from reporter.ingest.parsing.month_names import find_month
from reporter.ingest.parsing.normalisation import normalise_name
from reporter.model.calendar import PERIOD_SPACING_DAYS, to_day_number

DATE_ORDERS = ("day-first", "month-first")
_EXCEL_EPOCH_DAYS = 25569
_MAX_DATE_LENGTH = 80

_TIME = re.compile(
    r"(?:^|[ T,]{1,9}(?:at )?)(\d{1,2}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))? ?(?:([ap])\.?m\.?)? ?(?:Z"
    r"|UTC|GMT)? ?(?:[-+]\d\d:?\d\d)?$",
    re.IGNORECASE,
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*[.,]? +", re.IGNORECASE)
_YEAR_FIRST = re.compile(r"(\d{4})[-/._ 年]+(\d{1,2})[-/._ 月]+(\d{1,2})[.日]?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d{1,2})[-/._ ]+(\d{1,2})[-/._ ]+(\d{4}|\d\d)\.?")
_EXCEL_SERIAL = re.compile(r"[2-6]\d{4}(\.\d+)?")
_DOTTED_TIME = re.compile(r"(?<=\d{4} )(\d\d?)\.(\d\d)(?:\.\d\d)?$")
_EMBEDDED_DATE = re.compile(
    r"(?<![^\W_])(?:\d{4}([-/._ ])\d\d?\1\d\d?|\d\d?([-/._ ])\d\d?\2(?:19|20)\d\d|\d\d?([-/.])\d\d?\3\d\d|20\d{6}"
    r"|(?:\d\d?(?:st|nd|rd|th)?[-. ]*)?[^\W\d_]{3,10}[-. ]*(?:\d\d?(?:st|nd|rd|th)?,? )?(?:19|20)\d\d"
    r"|\d\d?[- ][^\W\d_]{3,10}[- ]\d\d)(?:[ T]\d\d:\d\d:\d\d)?(?![^\W_])"
)


class ParsedDate(NamedTuple):
    """The day number in each order, NaN where that order gives no date."""

    day_first: float = np.nan
    month_first: float = np.nan
    seconds: float = 0.0
    is_year: bool = False


@dataclass(frozen=True)
class DateColumn:
    """Arrays with one element for each row. `native_mask` marks cells that a spreadsheet stored as dates."""

    raw_text: Array
    day_first: Array
    month_first: Array
    seconds: Array
    yearly: bool
    native_mask: Array

    def list_proven_orders(self) -> list[str]:
        """Return each order that is the only possible one for some row."""
        return [order for order in DATE_ORDERS if self.get_proof_mask(order).any()]

    def get_proof_mask(self, order: str) -> Array:
        return np.asarray(np.isfinite(self.get_days(order)) & np.isnan(self.day_first + self.month_first))

    def get_ambiguous_mask(self) -> Array:
        return np.asarray(np.isfinite(self.day_first + self.month_first) & (self.day_first != self.month_first))

    def get_days(self, order: str) -> Array:
        return self.day_first if order == "day-first" else self.month_first


def make_day_number(year: int, month: int, day: int) -> float:
    """Return the day number, or NaN if there is no such date in a plausible year."""
    try:
        return to_day_number(dt.date(year, month, day)) if 1800 <= year <= 2200 else np.nan
    except ValueError:
        return np.nan


def strip_time(text: str) -> str:
    return _TIME.sub("", text).strip()


def _to_seconds(time: re.Match[str] | None) -> float:
    if not time:
        return 0.0
    hour = int(time[1]) % 12 + 12 * (time[4].lower() == "p") if time[4] else int(time[1])
    return 3600 * hour + 60 * int(time[2]) + float((time[3] or "0").replace(",", "."))


def is_date_or_time(text: str) -> bool:
    return bool(_TIME.fullmatch(text)) or not np.isnan(parse_date(text)[:2]).all()


def parse_date(text: str) -> ParsedDate:
    if len(text) > _MAX_DATE_LENGTH:
        return ParsedDate()
    text = text if ":" in text else _DOTTED_TIME.sub(r"\1:\2", text)
    time = _TIME.search(text)
    date = _parse_day(text[: time.start()] if time else text)
    return ParsedDate(date.day_first, date.month_first, _to_seconds(time), date.is_year) if time else date


@lru_cache(maxsize=4096)
def _parse_day(text: str) -> ParsedDate:
    seconds, text = 0.0, _WEEKDAY.sub("", text.strip())
    if re.fullmatch(r"\d{4}", text):
        day = make_day_number(int(text), 1, 1)
        return ParsedDate(day, day, is_year=True)
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[2]), _expand_year(match[3])
        return ParsedDate(make_day_number(year, second, first), make_day_number(year, first, second))
    if match := _YEAR_FIRST.fullmatch(text):
        day = make_day_number(*(int(field) for field in match.groups() if field))
    elif _EXCEL_SERIAL.fullmatch(text):
        day, fraction = divmod(float(text) - _EXCEL_EPOCH_DAYS, 1)
        seconds = round(fraction * 86400)
    else:
        day = _parse_date_with_month_name(text)
    return ParsedDate(day, day, seconds)


def _expand_year(digits: str) -> int:
    return int(digits) + (0 if len(digits) == 4 else 2000 if int(digits) < 70 else 1900)


def _parse_date_with_month_name(text: str) -> float:
    """Parse a month's name with a year and an optional day, such as 14-Mar-26 or March 2026."""
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d_]{3,}", text)
    if len(numbers) not in (1, 2) or len(words) != 1 or not (month := find_month(words[0])):
        return np.nan
    year, *day = numbers if len(numbers[0]) == 4 else numbers[::-1]
    if len(year) != 4 and not (day and len(year) == 2):
        return np.nan
    return make_day_number(_expand_year(year), month, int(day[0][:3]) if day else 1)


def split_date(text: str, periods: Sequence[str] = ()) -> tuple[str, str]:
    """Split a header or sheet name into the rest and its date, which is "" if it has none.

    With `periods`, the date is one of those labels. A year counts only if it is the whole of `text`.
    """
    match = None
    if periods:
        labels = "|".join(map(re.escape, sorted(periods, key=len, reverse=True)))
        match = re.search(rf"(?<![^\W_])(?:{labels})(?![^\W_])", text, re.IGNORECASE)
    elif re.fullmatch(r"19[5-9]\d|20\d\d", text):
        return "", text
    elif len(text) <= 2 * _MAX_DATE_LENGTH:
        candidates = (_EMBEDDED_DATE.match(text, word.start()) for word in re.finditer(r"[^\W_]+", text))
        match = next((match for match in candidates if match and is_date_or_time(match[0])), None)
    if not match:
        return text, ""
    before, after = text[: match.start()].rstrip(" _-.,:(["), text[match.end() :].lstrip(" _-.,:)]")
    return _WEEKDAY.sub("", f"{before} ").strip() if not after else f"{before} {after}".strip(), match[0]


def parse_date_column(cells: pd.Series, times: pd.Series | None = None, periods: Sequence[str] = ()) -> DateColumn:
    """Parse `cells`, with the time of day from `times`. With `periods`, the cells are those labels instead."""
    codes, distinct_cells = factorise_cells(cells)
    texts = np.array([cell_to_text(cell) for cell in distinct_cells], dtype=object)
    period_days = {normalise_name(label): PERIOD_SPACING_DAYS * index for index, label in enumerate(periods)}
    if periods:
        dates = [ParsedDate(day := period_days.get(normalise_name(text), np.nan), day) for text in texts]
    else:
        dates = [parse_date(text) for text in texts]
    day_first, month_first, seconds, is_year = np.array(dates, float).reshape(-1, 4).T
    yearly = bool(is_year.any() and is_year[np.isfinite(day_first) | np.isfinite(month_first)].all())
    if not yearly:
        day_first[is_year > 0] = month_first[is_year > 0] = np.nan
    seconds = seconds[codes]
    if times is not None:
        time_codes, distinct_times = factorise_cells(times)
        seconds = np.array([_to_seconds(_TIME.search(cell_to_text(time))) for time in distinct_times])[time_codes]
    is_native = np.array([isinstance(cell, dt.date | float) for cell in distinct_cells], bool) & np.isfinite(day_first)
    return DateColumn(texts[codes], day_first[codes], month_first[codes], seconds, yearly, is_native[codes])


def is_time_of_day(cells: pd.Series) -> bool:
    """Return whether `cells` are start times rather than durations."""
    texts = [cell_to_text(cell) for cell in cells.dropna().head(200)]
    seconds = np.array([_to_seconds(time) for text in texts if (time := _TIME.fullmatch(text))])
    # 4:31 is a mile or a time of day, but no squad is tested entirely before 06:00.
    return len(seconds) > len(texts) / 2 and bool(6 * 3600 <= seconds.max() < 24 * 3600)
