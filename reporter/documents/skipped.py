"""The reason why an analysis was not done."""

from reporter.documents.context import PageContext
from reporter.model.messages import Message, Sentences, Series
from reporter.model.skipped import Skipped

_MAX_LISTED_METRICS = 8


def describe_skipped(context: PageContext, skipped: Skipped) -> Message | Sentences:
    """Word `skipped` by the macro of templates/skipped.html that is named after its reason."""
    reason, parameters, metrics = skipped.reason, skipped.parameters, context.squad.metrics
    match reason:
        case "unpaired" | "dependent":
            labels = Series([metrics[name] for name in parameters["metrics"]], _MAX_LISTED_METRICS)
            return Message("skipped", reason, metrics=labels)
        case "copied":
            (first, second), *other_pairs = parameters["pairs"]
            return Sentences(
                Message("skipped", reason, first=metrics[first], second=metrics[second]),
                other_pairs and Message("skipped", "more_copies", count=len(other_pairs)),
            )
        case "too_many_factors" if not parameters["max_count"]:
            return Message("skipped", "no_factor_identified", count=parameters["metric_count"])
        case "too_many_factors":
            counts = {"count": parameters["max_count"], "metric_count": parameters["metric_count"]}
            return Message("skipped", reason, requested_count=parameters["count"], **counts)
        case "too_many_metrics":
            return Message("skipped", reason, count=parameters["max_count"])
        case "too_few_for_types":
            return Message("skipped", reason, count=parameters["min_count"])
        case _:
            return Message("skipped", reason, **parameters)
