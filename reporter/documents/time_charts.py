"""Charts of results over real dates."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from reporter.analysis.monitoring.records import Alert
from reporter.documents.changes import get_alert_style, get_limits
from reporter.documents.context import PageContext
from reporter.documents.model import CellStyle, Picture
from reporter.documents.phrases import describe_level, word
from reporter.figures import charts
from reporter.figures.palette import INK
from reporter.model.calendar import to_date
from reporter.model.messages import Day, Message, Result
from reporter.model.squad import Metric

# A chart spans at least this many usual ranges, so that noise looks flat.
MIN_RANGE_MULTIPLE = 1.6
MAX_SPARKLINE_DATES = 16
# A longer chart has dates with years, unless it lies within one calendar year.
_MAX_DAYS_WITHOUT_YEAR = 240


def get_style_colour(context: PageContext, style: CellStyle) -> str:
    return {"better": context.palette.good, "worse": context.palette.bad}.get(style, INK)


def make_date_formatter(context: PageContext, days: Sequence[float]) -> Callable[[float], str]:
    is_long = days[-1] - days[0] > _MAX_DAYS_WITHOUT_YEAR and to_date(days[0]).year != to_date(days[-1]).year
    return lambda day: context.format_text(Day(day, "yMMM" if is_long else "MMMd"))


def make_value_formatter(context: PageContext, metric: Metric) -> Callable[[float], str] | None:
    """Return the formatter of axis ticks, or None where plain numbers serve."""
    return None if metric.notation == "plain" else partial(format_bare_result, context, metric)


def format_bare_result(context: PageContext, metric: Metric, value: float) -> str:
    return context.format_text(Result(value, metric, with_unit=False))


def list_reference_lines(
    context: PageContext, metric: Metric, column_index: int, target: float
) -> list[charts.ReferenceLine]:
    """Return a line for `target` or, where that is NaN, for each limit of `metric`."""
    if math.isnan(target):
        name, values = "limit_value", get_limits(context, metric, column_index)
    else:
        name, values = "target_value", [-target, target] if metric.better == "zero" else [target]
    return [
        charts.ReferenceLine(
            value, context.format_text(word(name, value=describe_level(value, metric, with_unit=False)))
        )
        for value in values
    ]


def draw_alert_sparkline(context: PageContext, alert: Alert) -> Picture | None:
    """Return the latest results behind `alert`, or None if there is only one."""
    monitoring = context.session.monitoring
    if monitoring.changes is None or alert.kind == "suspect":
        return None
    cell = alert.athlete_index, alert.metric_index
    date_count = max(MAX_SPARKLINE_DATES, alert.test_count + 4)
    days, values = (array[-date_count:].tolist() for array in monitoring.get_history(*cell))
    if len(days) < 2:
        return None
    low, high = float(monitoring.changes.usual_low[cell]), float(monitoring.changes.usual_high[cell])
    drawing = charts.draw_sparkline(
        days,
        values,
        last_colour=get_style_colour(context, get_alert_style(alert)),
        band=None if math.isnan(low) else (low, high),
        limits=[alert.reference] if alert.kind == "limit" else [],
        is_reversed=alert.metric.better == "lower",
        width=100,
        height=32,
    )
    return Picture(drawing, Message("changes", "trend_alt"))
