"""Cells and columns that several tables of the analysis share."""

import math
from dataclasses import replace

from reporter.documents.model import Cell, CellStyle, Column
from reporter.documents.phrases import word
from reporter.model.messages import Content, Message, Number, Percent
from reporter.model.squad import Metric
from reporter.stats.bootstrap import CONFIDENCE_LEVEL

INTERVAL_HEADING = Message("report/analysis", "interval_heading", level=Percent(100 * CONFIDENCE_LEVEL))


def create_metric_column(width: float | None = None) -> Column:
    return Column(word("test_heading"), "left", width)


def create_number_cell(value: float, decimals: int = 2, style: CellStyle = "", note: Content = None) -> Cell:
    return Cell(Number(value, decimals), style, note, float(value))


def format_range(first: Content, last: Content) -> Message:
    return word("range", first=first, last=last)


def set_significant_digits(metric: Metric, value: float, digits: int) -> Metric:
    """Return `metric` with the decimals that show `digits` digits of `value`: whole results have fractional errors."""
    return replace(metric, decimals=max(0, digits - 1 - math.floor(math.log10(value)))) if value > 0 else metric
