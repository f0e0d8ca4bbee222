"""The section on a saved model, which replaces the section on the number of dimensions."""

from functools import partial

from reporter.documents.model import Paragraph, Section
from reporter.documents.phrases import word
from reporter.documents.report.analysis.retention import build_variance_table
from reporter.documents.report.analysis.view import PcaView
from reporter.model.messages import Message, Number, Quoted, Sentences

_message = partial(Message, "report/how_many")


def build_section(view: PcaView) -> Section | None:
    model, fit = view.session.saved_model, view.session.model_fit
    if model is None:
        return None
    name = word("with_detail", item=Quoted(model.title), detail=model.file_name) if model.title else model.file_name
    sentences = Sentences(
        _message("model_source", name=name, count=model.athlete_count),
        fit and _message("model_residual", ratio=Number(fit.residual_ratio, 1)),
        fit and fit.shifted_metrics and _message("model_shifted", metrics=fit.shifted_metrics),
        fit and fit.is_poor and _message("model_refit"),
    )
    heading = _message("heading_model_poor" if fit and fit.is_poor else "heading_model")
    blocks = (Paragraph(sentences, "intro"), build_variance_table(view))
    return Section("saved-model", heading, blocks, _message("model_short_title"))
