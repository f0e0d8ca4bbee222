"""The methods: a paragraph for each procedure that was used, and the works that they cite."""

from functools import partial

from reporter.documents.context import PageContext
from reporter.documents.model import Block, Heading, Medium, Paragraph, Section
from reporter.documents.report.methods import data, monitoring, multivariate
from reporter.documents.report.methods.references import Bibliography
from reporter.model.messages import Message, Number, Sentences
from reporter.stats.rng import SEED
from reporter.version import VERSION

__all__ = ["build_methods"]

_message = partial(Message, "report/methods")


def build_methods(context: PageContext, medium: Medium) -> Section:
    """Return the methods, which are the same in every `medium`."""
    bibliography = Bibliography()
    topics = {
        "data": data.describe_data(context),
        "preprocessing": data.describe_preprocessing(context, bibliography),
        "components": multivariate.describe_pca(context, bibliography),
        "retention": multivariate.describe_retention(context, bibliography),
        "factors": multivariate.describe_factors(context, bibliography),
        "uncertainty": multivariate.describe_uncertainty(context),
        "reliability": monitoring.describe_reliability(context, bibliography),
        "selection": multivariate.describe_selection(context, bibliography),
        "standings": monitoring.describe_standings(context, bibliography),
        "change": monitoring.describe_change(context),
    }
    blocks: list[Block] = []
    for name, sentences in topics.items():
        if sentences:
            blocks += [Heading(_message(f"{name}_heading")), Paragraph(sentences)]
    if entries := bibliography.list_entries():
        references = [Paragraph(entry, "key") for entry in entries]
        blocks.append(Section("references", None, [Heading(_message("references_heading")), *references]))
    provenance = _message("provenance", version=VERSION, seed=Number(SEED, 0))
    has_further_figures = "analysis" in context.spec.report.parts and context.session.multivariate.retained_components
    blocks.append(Paragraph(Sentences(provenance, _message("further_figures") if has_further_figures else None), "key"))
    return Section("methods", _message("title"), blocks, _message("title"))
