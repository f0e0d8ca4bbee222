"""The section on the factor analysis."""

from functools import partial

from reporter.analysis.factors import FactorAnalysis
from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import Block, Figure, Medium, Paragraph, Section
from reporter.documents.phrases import word
from reporter.documents.report.analysis.factor_fit import build_fit
from reporter.documents.report.analysis.loadings import build_dimension_list, build_loading_table
from reporter.documents.report.analysis.naming import name_dimension
from reporter.documents.report.analysis.view import PcaView
from reporter.documents.skipped import describe_skipped
from reporter.figures import charts
from reporter.findings.associations import ALPHA
from reporter.findings.components import select_largest
from reporter.findings.factors import (
    FitAssessment,
    LoadingStructure,
    assess_dimension,
    assess_fit,
    describe_structure,
    grade_adequacy,
)
from reporter.model.messages import Content, Message, Number, Percent, PValue, Sentences

_message = partial(Message, "report/factors")
_MAX_DIAGRAM_METRICS = 30


def get_factor_structure(context: PageContext) -> LoadingStructure | None:
    if not (factors := context.session.multivariate.factors):
        return None
    result = factors.result
    return describe_structure(context.session, result.rotated, context.spec.factors.names, result.improper_metrics)


def list_figures(view: PcaView) -> FigureFactories:
    structure = view.context.compute_once(get_factor_structure)
    return {"path_diagram": partial(_draw_path_diagram, view, structure)} if structure else {}


def build_section(view: PcaView, medium: Medium) -> Section | None:
    context, factors, adequacy = view.context, view.multivariate.factors, view.multivariate.adequacy
    if not view.is_fitted or (context.spec.factors.count == 0 and not adequacy):
        return None
    short_title = _message("short_title")
    if not factors:
        reason = _message("none_retained") if factors.reason == "no_pattern" else describe_skipped(context, factors)
        sentences = Sentences(reason, _describe_adequacy(view))
        return Section("factors", _message("heading_skipped"), [Paragraph(sentences)], short_title)
    result, structure = factors.result, context.compute_once(get_factor_structure)
    assert structure
    assert adequacy
    blocks: list[Block] = [
        Paragraph(Sentences(_message("introduction"), _describe_adequacy(view)), "intro"),
        build_dimension_list(view, structure, factors.intervals),
    ]
    if result.improper_metrics:
        blocks.append(Paragraph(_message("improper", metrics=view.get_metrics(result.improper_metrics))))
    blocks += view.get_figures(list_figures(view))
    names = ("communality", "uniqueness", "complexity")
    columns = [*((_message(name), result.metrics[name]) for name in names), (_message("kmo"), adequacy.kmo_by_metric)]
    key = _message("loadings_key")
    blocks += build_loading_table(
        result.rotated.pattern, factors.intervals, structure.metrics, structure.cutoff, medium, key, columns
    )
    fit = assess_fit(view.session, factors)
    blocks += build_fit(view, factors, fit, medium)
    return Section("factors", _select_heading(view, factors, structure, fit), blocks, short_title)


def _select_heading(view: PcaView, factors: FactorAnalysis, structure: LoadingStructure, fit: FitAssessment) -> Message:
    athlete_count = len(view.multivariate.sample.values)
    confidences = {assess_dimension(dimension, factors.intervals, athlete_count) for dimension in structure.dimensions}
    name = "heading" if confidences == {"firm"} else "heading_tentative"
    if fit.grade == "poor" and not fit.is_inconclusive:
        name = "heading_poor_fit"
    return _message(name, count=factors.count, percent=Percent(100 * factors.result.variance["proportion"].sum()))


def _describe_adequacy(view: PcaView) -> Content:
    adequacy, factors = view.multivariate.adequacy, view.multivariate.factors
    if not adequacy:
        is_explained = not factors and factors.reason == adequacy.reason
        return Sentences(not is_explained and describe_skipped(view.context, adequacy), _message("adequacy_skipped"))
    chi2, p_value = Number(adequacy.scaled_chi2, 1), adequacy.scaled_p_value
    name = "sphericity_rejected" if p_value < ALPHA else "sphericity_not_rejected"
    return Sentences(
        _message(f"adequacy_{grade_adequacy(adequacy.kmo)}", kmo=Number(adequacy.kmo)),
        _message(name, chi2=chi2, df=Number(adequacy.df, 0), p=PValue(p_value)),
    )


def _draw_path_diagram(view: PcaView, structure: LoadingStructure) -> Figure:
    context, rotated, dimensions = view.context, structure.rotated, structure.dimensions
    selected = select_largest(rotated.pattern.abs().max(axis=1), _MAX_DIAGRAM_METRICS).index
    names = [metric.name for metric in structure.metrics if metric.name in selected]
    titles = [word("labelled", label=each.key, value=name_dimension(each)) for each in dimensions]
    drawing = charts.draw_path_diagram(
        rotated.pattern.loc[names].to_numpy(),
        rotated.correlations.to_numpy(),
        view.get_labels(names),
        [context.format_text(title) for title in titles],
        threshold=structure.cutoff,
        palette=context.palette,
        format_number=context.format_number,
    )
    has_arcs = len(dimensions) > 1 and rotated.method.is_oblique
    caption = Sentences(
        _message("diagram_arrows", cutoff=Number(structure.cutoff)),
        has_arcs
        and _message("diagram_arcs" if len(dimensions) <= charts.MAX_ALL_ARC_FACTORS else "diagram_large_arcs"),
        len(names) < len(structure.metrics) and _message("diagram_truncated", count=len(names)),
    )
    return Figure("path_diagram", drawing, _message("diagram_title"), caption)
