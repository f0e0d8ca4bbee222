"""What was done to the results before the analysis."""

from functools import partial

from reporter.documents.model import Block, Paragraph
from reporter.documents.phrases import word
from reporter.documents.report.analysis.view import PcaView
from reporter.findings.associations import find_removed_shares
from reporter.model.messages import Message, Percent, Sentences, Series

_message = partial(Message, "report/analysis")


def build_preprocessing(view: PcaView) -> list[Block]:
    preprocessing = view.multivariate.preprocessing
    reversed_metrics = [metric for metric in view.metrics if metric.is_reversed]
    log_metrics = [metric for metric in view.metrics if metric.name in preprocessing.log_metrics]
    transforms = Sentences(
        reversed_metrics and _message("direction_adjusted", metrics=reversed_metrics),
        log_metrics and _message("log_transformed", metrics=log_metrics),
    )
    return [Paragraph(sentences, "intro") for sentences in (transforms, _describe_adjustment(view)) if sentences]


def _describe_adjustment(view: PcaView) -> Sentences:
    if not (columns := view.multivariate.preprocessing.adjusted_columns):
        return Sentences()
    sentences = [_message("adjusted", columns=columns)]
    if view.is_fitted:
        shares = find_removed_shares(view.session)
        largest = [
            word("with_detail", item=metric, detail=Percent(100 * share))
            for metric, share in zip(view.get_metrics(shares.index[:3]), shares, strict=False)
        ]
        sentences.append(_message("removed_shares", percent=Percent(100 * shares.mean()), shares=Series(largest)))
    return Sentences(*sentences)
