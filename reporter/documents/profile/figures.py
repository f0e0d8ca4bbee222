"""The figures under the table of a profile. None holds anything that identifies another athlete."""

import math
from functools import partial

import numpy as np

from reporter.documents import time_charts
from reporter.documents.changes import describe_change
from reporter.documents.context import PageContext
from reporter.documents.layout import FIGURE_TITLE_HEIGHT, SECTION_HEADING_HEIGHT, THIRD_WIDTH
from reporter.documents.model import Block, Figure, Section, arrange_in_rows
from reporter.documents.phrases import get_athlete_findings
from reporter.documents.profile.table import (
    MIN_DOTTED_GROUP_SIZE,
    AthleteData,
    describe_percent_of_baseline,
    get_band_colour,
)
from reporter.documents.selection import label_quadrants, select_map_qualities
from reporter.figures import charts
from reporter.figures.drawing import FULL_WIDTH, HALF_WIDTH
from reporter.model.messages import Message, Sentences

MIN_WHEEL_METRICS, MAX_WHEEL_METRICS = 3, 20
_MIN_CHART_HEIGHT, _MAX_CHART_HEIGHT, _MAX_CHART_ROWS = 80, 120, 3
_MIN_FIGURE_HEIGHT, _MAX_FIGURE_HEIGHT, _CAPTION_HEIGHT = 190, 290, 30
_MAX_HALF_WIDTH_CHARTS = 4

message = partial(Message, "profile/content")


class ProfileFigures:
    """`indices` are the rows of the table, as indices into the metrics in scope."""

    def __init__(self, context: PageContext, indices: list[int]) -> None:
        self._context, self._findings = context, get_athlete_findings(context)
        self._indices = [index for index in indices if context.scope.is_shared(context.scope.metrics[index].name)]
        self._maps: dict[tuple[int, float, float], charts.PositionMap | None] = {}

    def build_history(self, athlete: AthleteData, free_height: float) -> Section | None:
        """Return charts over time within `free_height`, or None if no metric has an earlier result."""
        candidates = [index for index in self._indices if athlete.changes[index]]
        if not candidates:
            return None
        column_count = 2 if len(self._indices) <= _MAX_HALF_WIDTH_CHARTS else 3
        # A title may take a second line.
        height, title_height = free_height - SECTION_HEADING_HEIGHT, FIGURE_TITLE_HEIGHT + 5
        row_count = min(
            math.ceil(len(candidates) / column_count),
            _MAX_CHART_ROWS,
            int(height // (_MIN_CHART_HEIGHT + title_height)),
        )
        if row_count < 1:
            return Section("history", None, [])
        size = (
            HALF_WIDTH if column_count == 2 else THIRD_WIDTH,
            min(_MAX_CHART_HEIGHT, height // row_count - title_height),
        )
        selected = set(self._order_by_interest(athlete, candidates)[: row_count * column_count])
        figures = [self._draw_history(athlete, index, *size) for index in candidates if index in selected]
        return Section(
            "history", message("over_time"), arrange_in_rows(figures, "halves" if column_count == 2 else "thirds")
        )

    def _order_by_interest(self, athlete: AthleteData, indices: list[int]) -> list[int]:
        """Metrics with an alert come first, then the first of each quality, then the second of each."""
        alert_order = {alert.metric.name: order for order, alert in reversed(list(enumerate(athlete.alerts)))}
        counts: dict[str | None, int] = {}
        keys = {}
        for index in indices:
            metric = athlete.results[index].metric
            counts[metric.quality] = counts.get(metric.quality, 0) + 1
            keys[index] = alert_order.get(metric.name, math.inf), not metric.judged, counts[metric.quality]
        return sorted(indices, key=keys.__getitem__)

    def _draw_history(self, athlete: AthleteData, index: int, width: float, height: float) -> Figure:
        context, result, change = self._context, athlete.results[index], athlete.changes[index]
        assert change is not None
        metric, alert = result.metric, athlete.change_alerts.get(result.metric.name)
        days, values = (
            array.tolist() for array in context.session.monitoring.get_history(athlete.index, result.column_index)
        )
        status, style = describe_change(context, metric, change, alert)
        if athlete.reference_day is not None or (alert and alert.kind == "step"):
            status = describe_percent_of_baseline(context, athlete, change) or status
        has_band = not math.isnan(change.usual_low)
        format_date = time_charts.make_date_formatter(context, days)
        event_day = athlete.reference_day
        drawing = charts.draw_time_series(
            days,
            values,
            format_date=format_date,
            format_number=context.format_number,
            format_value=time_charts.make_value_formatter(context, metric),
            width=width,
            height=height,
            first_label=time_charts.format_bare_result(context, metric, values[0]),
            last_label=time_charts.format_bare_result(context, metric, values[-1]),
            last_colour=time_charts.get_style_colour(context, style),
            band=(change.usual_low, change.usual_high) if has_band else None,
            reference_lines=time_charts.list_reference_lines(
                context, metric, result.column_index, athlete.targets[index].target
            ),
            event=charts.ReferenceLine(event_day, format_date(event_day))
            if event_day and days[0] < event_day < days[-1]
            else None,
            minimum_range=time_charts.MIN_RANGE_MULTIPLE * (change.usual_high - change.usual_low) if has_band else 0,
            is_reversed=metric.better == "lower",
        )
        return Figure(f"history_{index + 1}", drawing, metric, status=status, status_style=style)

    def build_standing(self, athlete: AthleteData, free_height: float) -> list[Block]:
        """Return the percentile wheel and the map, as far as they say something and fit in `free_height`."""
        # Heights come in steps, so that a group's members share one prepared map.
        height = min(_MAX_FIGURE_HEIGHT, (free_height - FIGURE_TITLE_HEIGHT - _CAPTION_HEIGHT) // 10 * 10)
        if height < _MIN_FIGURE_HEIGHT:
            return []
        wheel = self._draw_wheel(athlete, height)
        if wheel is None or wheel.drawing.height > height + 10:
            return list(filter(None, [self._draw_map(athlete, FULL_WIDTH, height)]))
        return arrange_in_rows(list(filter(None, [wheel, self._draw_map(athlete, HALF_WIDTH, height)])))

    def _draw_wheel(self, athlete: AthleteData, height: float) -> Figure | None:
        context = self._context
        results = [athlete.results[index] for index in self._indices if athlete.results[index].metric.judged]
        if len(results) > MAX_WHEEL_METRICS or sum(result.rank.size > 2 for result in results) < MIN_WHEEL_METRICS:
            return None
        percentiles = [result.rank.percentile if result.rank.is_known else math.nan for result in results]
        drawing = charts.draw_percentile_wheel(
            [context.format_text(result.metric) for result in results],
            percentiles,
            [context.format_number(value if math.isnan(value) else min(99, max(1, value)), 0) for value in percentiles],
            [get_band_colour(context, result) for result in results],
            height=height,
        )
        # With norms, the key of the page explains a percentile.
        caption = Sentences(context.spec.profiles.norms is None and message("key_percentile"), message("wheel_caption"))
        return Figure("percentiles", drawing, message("wheel_title"), caption)

    def _draw_map(self, athlete: AthleteData, width: float, height: float) -> Figure | None:
        context, qualities = self._context, self._context.compute_once(select_map_qualities)
        if qualities is None:
            return None
        (x_quality, x), (y_quality, y) = qualities
        group = self._findings.get_group(athlete.index)
        if (id(group), width, height) not in self._maps:
            members = group.members[np.isfinite(x[group.members] + y[group.members])]
            labels = label_quadrants(context, x_quality, y_quality)
            is_crowd = len(members) >= MIN_DOTTED_GROUP_SIZE
            members = members[np.lexsort((y[members], x[members]))]
            prepared = (
                charts.prepare_position_map(x[members], y[members], labels, width=width, height=height)
                if is_crowd
                else None
            )
            self._maps[id(group), width, height] = prepared
        prepared, position = self._maps[id(group), width, height], (float(x[athlete.index]), float(y[athlete.index]))
        if prepared is None or math.isnan(sum(position)):
            return None
        name = context.format_text(context.squad.names.iat[athlete.index])
        drawing = charts.draw_position_map(prepared, *position, name, context.palette.accent)
        return Figure("position", drawing, message("map_title"), message("map_caption"))
