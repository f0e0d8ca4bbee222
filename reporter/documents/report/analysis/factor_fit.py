"""The goodness of fit of the factor model, and the statistics of each factor."""

from functools import partial

import pandas as pd

from reporter.analysis.factors import FactorAnalysis
from reporter.documents.model import Block, Cell, Column, Columns, Heading, Medium, Paragraph, Row, Table
from reporter.documents.phrases import word
from reporter.documents.report.analysis.cells import format_range
from reporter.documents.report.analysis.loadings import MAX_COLUMNS
from reporter.documents.report.analysis.view import PcaView
from reporter.findings.factors import FitAssessment
from reporter.model.messages import Content, Message, Number, Percent, PValue, Sentences, Series
from reporter.stats.factor_fit import RMSEA_CONFIDENCE_LEVEL
from reporter.stats.factors import FactorResult, compute_max_factor_count

_message = partial(Message, "report/factors")
_VARIANCE_ROWS = ("ss_loadings", "proportion", "cumulative", "proportion_explained")
_SCORE_ROWS = ("correlation", "r2", "minimum_correlation")


def build_fit(view: PcaView, factors: FactorAnalysis, assessment: FitAssessment, medium: Medium) -> list[Block]:
    fit, grade, residual = factors.scaled_fit, assessment.grade, assessment.large_residual
    retention = view.multivariate.retention
    is_poor = grade == "poor" and not assessment.is_inconclusive
    suggested_count = (retention.parallel_factors or 0) if retention and is_poor else 0
    max_count = compute_max_factor_count(len(factors.result.metrics))
    sentences = Sentences(
        _message("typical_residual", rmsr=Number(fit["rmsr"])),
        residual
        and _message("largest_residual", size=abs(residual.value), first=residual.first, second=residual.second),
        factors.count < suggested_count <= max_count and _message("more_factors", count=suggested_count),
        grade == "saturated" and _message("no_degrees_of_freedom"),
        assessment.is_inconclusive and _message("fit_inconclusive", count=round(fit["athletes"])),
    )
    return [
        Heading(_message("fit_uncertain" if assessment.is_inconclusive else f"fit_{grade}")),
        Paragraph(sentences, "intro"),
        Columns([[_build_index_table(fit)], [_build_factor_table(factors.result, medium)]]),
    ]


def _build_index_table(fit: pd.Series) -> Table:
    def format_chi2(chi2: str, df: str) -> Message:
        return word("with_detail", item=Number(fit[chi2]), detail=Number(fit[df], 0))

    rows: list[tuple[Message, list[Content]]] = []
    if fit["df"]:
        rows.append((_message("index_empirical_chi2"), [Number(fit["empirical_chi2"]), PValue(fit["empirical_p"])]))
    if "rmsea" in fit:
        limits = format_range(Number(fit["rmsea_lower"], 3), Number(fit["rmsea_upper"], 3))
        rmsea = word("with_detail", item=Number(fit["rmsea"], 3), detail=limits)
        rows += [
            (_message("index_chi2"), [format_chi2("chi2", "df"), PValue(fit["p"])]),
            (_message("index_rmsea", level=Percent(100 * RMSEA_CONFIDENCE_LEVEL)), [rmsea]),
            (_message("index_tli_bic"), [Number(fit["tli"], 3), Number(fit["bic"])]),
        ]
    rows += [
        (_message("index_rmsr"), [Number(fit["rmsr"], 3), Number(fit.get("rmsr_corrected"), 3)]),
        (_message("index_objective"), [Number(fit.get("objective")), Number(fit["fit_off_diagonal"])]),
        (_message("index_null"), [format_chi2("null_chi2", "null_df"), Number(fit["null_objective"])]),
        (_message("index_complexity"), [Number(fit["mean_complexity"], 1)]),
        (_message("index_sample_size"), [round(fit["athletes"]), round(fit["harmonic_athletes"])]),
    ]
    columns = [Column(_message("fit_heading"), "left", 55), Column(_message("value_heading"))]
    return Table(columns, [Row([Cell(label), Cell(Series(values, style="semicolon"))]) for label, values in rows])


def _build_factor_table(result: FactorResult, medium: Medium) -> Table:
    keys, rotated = list(result.variance.index[: MAX_COLUMNS[medium]]), result.rotated
    statistics = [(_message(f"variance_{name}"), result.variance[name]) for name in _VARIANCE_ROWS]
    statistics += [(_message(f"score_{name}"), result.score_adequacy[name]) for name in _SCORE_ROWS]
    statistics += [
        (_message("factor_correlation", key=key), rotated.correlations[key].drop(key))
        for key in (keys[:-1] if rotated.method.is_oblique else [])
    ]
    rows = [
        Row([Cell(label), *(Cell(Number(values[key]) if key in values else None) for key in keys)])
        for label, values in statistics
    ]
    label_width = 40 if len(keys) > 4 else 55
    return Table([Column(_message("factor_heading"), "left", label_width), *(Column(key) for key in keys)], rows)
