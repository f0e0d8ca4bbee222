"""A workbook whose rows are generated while it is written, and the spreadsheet form of results and dates."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reporter.documents.context import PageContext
from reporter.documents.model import CellStyle
from reporter.documents.phrases import word
from reporter.figures.palette import Palette
from reporter.model.calendar import to_date
from reporter.model.messages import Day
from reporter.model.squad import Metric

_SECONDS_PER_DAY, _SECONDS_PER_HOUR = 86_400, 3600
# Excel's serial number of 1970-01-01, and the first that it does not miscount.
_EPOCH_SERIAL, _MIN_SERIAL = 25_569, 61
_MAX_DECIMALS, _MAX_CLOCK_DECIMALS = 12, 3


class SheetCell(NamedTuple):
    """A cell is empty if `value` is None, "" or not finite. `number_format` is in Excel's syntax."""

    value: str | float | bool | None
    number_format: str = ""
    style: CellStyle = ""


class SheetColumn(NamedTuple):
    """`width` is in characters."""

    heading: str
    width: float = 12
    is_text: bool = False


@dataclass(frozen=True)
class Sheet:
    """A table with a frozen, filterable header row, or with `is_prose` one column of wrapped paragraphs."""

    name: str
    columns: Sequence[SheetColumn]
    rows: Iterable[Sequence[SheetCell]]
    is_prose: bool = False


@dataclass(frozen=True)
class Workbook:
    title: str
    sheets: Sequence[Sheet]
    palette: Palette
    paper: str


def make_decimal_format(decimals: int) -> str:
    return "0." + "0" * min(decimals, _MAX_DECIMALS) if decimals > 0 else "0"


class MetricCells:
    """Makes the cells of `metric`: times are Excel times, feet are inches, and an asymmetry shows its side."""

    def __init__(self, context: PageContext, metric: Metric) -> None:
        self.metric = metric
        self.label = SheetCell(metric.label)
        self.unit = SheetCell({"feet": "in", "clock": ""}.get(metric.notation, metric.unit))
        self._decimal_format = make_decimal_format(metric.decimals)
        self._result_format = self._decimal_format
        if metric.notation == "side":
            right, left = (
                context.format_text(word(f"{side}_side_letter")).replace('"', "") for side in ("right", "left")
            )
            self._result_format = f'{self._decimal_format} "{right}";{self._decimal_format} "{left}";0'

    def make_result(self, value: float, style: CellStyle = "") -> SheetCell:
        if self.metric.notation != "clock":
            return SheetCell(value, self._result_format, style)
        if value < 0:
            # Excel cannot show a negative time.
            return self.make_difference(value)
        fraction = make_decimal_format(min(self.metric.decimals, _MAX_CLOCK_DECIMALS))[1:]
        pattern = "[h]:mm:ss" if value >= _SECONDS_PER_HOUR - 0.5 else "m:ss"
        return SheetCell(value / _SECONDS_PER_DAY, pattern + fraction, style)

    def make_level(self, value: float) -> SheetCell:
        """Return a target or a limit. That of an asymmetry is a magnitude, which has no side."""
        return SheetCell(abs(value), self._decimal_format) if self.metric.better == "zero" else self.make_result(value)

    def make_difference(self, value: float) -> SheetCell:
        """Return a signed difference. That of a time is in seconds."""
        pattern = self._decimal_format + (' "s"' if self.metric.notation == "clock" else "")
        return SheetCell(round(value, _MAX_DECIMALS), f"+{pattern};-{pattern};{pattern}")


def make_date_cell(context: PageContext, day: float) -> SheetCell:
    """Return `day` as a date, or as the year or the period label that the data gave."""
    timeline = context.squad.timeline
    if timeline is None or not math.isfinite(day):
        return SheetCell(None)
    if day in timeline.calendar.as_typed:
        return SheetCell(timeline.calendar.as_typed[day])
    if timeline.calendar.yearly:
        return SheetCell(to_date(day).year, "0")
    if day + _EPOCH_SERIAL < _MIN_SERIAL:
        return SheetCell(context.format_text(Day(day)))
    return SheetCell(day + _EPOCH_SERIAL, "yyyy-mm-dd")
