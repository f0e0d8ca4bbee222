"""The section on the reliability of the metrics and of the qualities."""

import math
from collections.abc import Callable
from functools import partial

from reporter.analysis.monitoring.records import Estimate, MetricReliability
from reporter.analysis.monitoring.reliability import GOOD_ERROR_RATIO, MARGINAL_ERROR_RATIO
from reporter.documents.context import PageContext
from reporter.documents.model import Block, Cell, CellStyle, Column, Medium, Paragraph, Row, Section, Table
from reporter.documents.phrases import name_composite, word
from reporter.documents.report.analysis.cells import (
    create_metric_column,
    create_number_cell,
    format_range,
    set_significant_digits,
)
from reporter.documents.report.analysis.loadings import MAX_ROWS
from reporter.findings.reliability import MIN_OMEGA_BY_GRADE, QualityConsistency, list_quality_consistencies
from reporter.model.messages import Content, Difference, Message, Number, Percent, Sentences, Series, Significant
from reporter.model.squad import Metric
from reporter.stats.repeatability import CONFIDENCE_LEVEL, SWC_SDS

_message = partial(Message, "report/reliability")
_STYLES: dict[str, CellStyle] = {"good": "better", "poor": "worse", "low": "worse"}
_ERROR_DIGITS = 2


def list_metric_reliabilities(context: PageContext) -> list[tuple[Metric, MetricReliability]]:
    """Pair each metric in scope that was repeated with its reliability."""
    by_name = context.session.monitoring.reliability
    return [(metric, by_name[metric.name]) for metric in context.scope.metrics if metric.name in by_name]


def build_section(context: PageContext, medium: Medium) -> Section | None:
    reliabilities, consistencies = list_metric_reliabilities(context), list_quality_consistencies(context.session)
    blocks: list[Block] = []
    if reliabilities:
        blocks += _build_metric_table(reliabilities, medium)
    if consistencies:
        blocks += _build_quality_table(context, consistencies)
    if not blocks:
        return None
    return Section("reliability", _select_heading(reliabilities, consistencies), blocks, _message("short_title"))


def _select_heading(
    reliabilities: list[tuple[Metric, MetricReliability]], consistencies: list[QualityConsistency]
) -> Message:
    if reliabilities:
        subject, passes = "tests", [reliability.verdict == "good" for _, reliability in reliabilities]
    else:
        subject, passes = "qualities", [consistency.grade != "low" for consistency in consistencies]
    if all(passes) or not any(passes):
        return _message(f"heading_{'all' if all(passes) else 'no'}_{subject}")
    return _message(f"heading_some_{subject}", count=sum(passes), total=len(passes))


def _build_metric_table(reliabilities: list[tuple[Metric, MetricReliability]], medium: Medium) -> list[Block]:
    rows = [_build_metric_row(*pair) for pair in reliabilities[: MAX_ROWS[medium]]]
    columns = [
        create_metric_column(17),
        Column(_message("repeats_heading"), "left", 10),
        *(Column(_message(f"{name}_heading")) for name in ("icc", "typical_error", "cv", "mdc", "swc")),
        Column(_message("verdict_heading"), width=15),
    ]
    repeat_kinds = sorted({reliability.repeat_kind for _, reliability in reliabilities})
    key = Sentences(
        _message("metric_key", level=Percent(100 * CONFIDENCE_LEVEL), sds=Significant(SWC_SDS, 1)),
        _message("verdict_key", good=Number(GOOD_ERROR_RATIO, 1), marginal=Number(MARGINAL_ERROR_RATIO, 1)),
        *(_message(f"{kind}_key") for kind in repeat_kinds),
        len(rows) < len(reliabilities) and Message("report/loadings", "truncated_key"),
    )
    return [
        Paragraph(_message("metric_introduction"), "intro"),
        Table(columns, rows, style="stacked", is_sortable=True),
        Paragraph(key, "key"),
    ]


def _build_metric_row(metric: Metric, reliability: MetricReliability) -> Row:
    refined = set_significant_digits(metric, min(reliability.typical_error.value, reliability.swc.value), _ERROR_DIGITS)
    create_amount_cell = partial(_create_estimate_cell, partial(Difference, metric=refined), refined.decimals)
    athletes = word("athlete_count", count=reliability.athlete_count)
    return Row(
        [
            Cell(metric),
            Cell(_message(f"repeats_{reliability.repeat_kind}"), note=athletes),
            _create_estimate_cell(Number, 2, reliability.icc),
            create_amount_cell(reliability.typical_error),
            _create_estimate_cell(partial(Percent, decimals=1), 1, reliability.cv),
            create_amount_cell(reliability.mdc),
            create_amount_cell(reliability.swc),
            Cell(_message(f"verdict_{reliability.verdict}"), _STYLES.get(reliability.verdict, "")),
        ]
    )


def _create_estimate_cell(format_value: Callable[[float], Content], decimals: int, estimate: Estimate) -> Cell:
    """Return a cell whose note is the interval, with `decimals` and without a unit."""
    if not math.isfinite(estimate.value):
        return Cell(Number(None))
    limits = format_range(Number(estimate.lower, decimals), Number(estimate.upper, decimals))
    return Cell(format_value(estimate.value), note=limits, sort_value=estimate.value)


def _build_quality_table(context: PageContext, consistencies: list[QualityConsistency]) -> list[Block]:
    columns = [
        Column(_message("quality_heading"), "left", 24),
        Column(_message("members_heading"), "left"),
        *(Column(_message(f"{name}_heading"), width=9) for name in ("alpha", "omega")),
        Column(_message("consistency_heading"), width=13),
    ]
    rows = [
        Row(
            [
                Cell(name_composite(context, each.quality)),
                Cell(Series(each.quality.metrics, style="comma")),
                create_number_cell(each.alpha),
                create_number_cell(each.omega),
                Cell(_message(f"consistency_{each.grade}"), _STYLES.get(each.grade, "")),
            ]
        )
        for each in consistencies
    ]
    minima = {grade: Number(minimum, 1) for grade, minimum in MIN_OMEGA_BY_GRADE.items()}
    is_found = any(each.quality.is_found for each in consistencies)
    key = Sentences(_message("quality_key", **minima), is_found and _message("found_key"))
    return [Table(columns, rows), Paragraph(key, "key")]
