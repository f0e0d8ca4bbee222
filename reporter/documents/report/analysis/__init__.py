"""The part of the report that is written for the analyst. Each module builds one section."""

from reporter.documents.context import FigureFactories, PageContext
from reporter.documents.model import Block, Medium, Paragraph, Section
from reporter.documents.report.analysis import (
    athletes,
    components,
    correlations,
    factors,
    metrics,
    outliers,
    reconstruction,
    reliability,
    retention,
    saved_model,
    selection,
    supplementary,
)
from reporter.documents.report.analysis.preprocessing import build_preprocessing
from reporter.documents.report.analysis.view import get_view
from reporter.documents.skipped import describe_skipped
from reporter.model.messages import Message, Sentences

__all__ = ["build_analysis", "list_figures"]


def build_analysis(context: PageContext, medium: Medium) -> Section:
    blocks: list[Block | None]
    if view := get_view(context):
        blocks = [
            *build_preprocessing(view),
            correlations.build_section(view, medium),
            retention.build_section(view),
            saved_model.build_section(view),
            components.build_section(view, medium),
            metrics.build_section(view),
            athletes.build_section(view, medium),
            supplementary.build_section(view),
            reconstruction.build_section(view, medium),
            outliers.build_section(view),
            factors.build_section(view, medium),
        ]
    else:
        blocks = [Paragraph(Sentences(describe_skipped(context, view), Message("report/analysis", "no_analysis")))]
    blocks += [reliability.build_section(context, medium), selection.build_section(context) if view else None]
    title = Message("report/analysis", "title")
    return Section("analysis", title, [block for block in blocks if block], title)


def list_figures(context: PageContext) -> FigureFactories:
    """Return a factory for each figure of the part, of which the pages show a subset.

    Nothing is drawn, and no bootstrap is run.
    """
    view = get_view(context)
    if not view:
        return {}
    sections = (correlations, retention, components, metrics, athletes, supplementary, reconstruction, factors)
    factories = {name: factory for section in sections for name, factory in section.list_figures(view).items()}
    return {**factories, **selection.list_figures(context)}
