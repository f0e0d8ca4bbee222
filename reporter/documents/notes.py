"""The notes on the data, from every stage."""

from dataclasses import replace
from typing import NamedTuple

from reporter.analysis.session import AnalysisSession
from reporter.documents.context import PageContext
from reporter.model.messages import Message, Series
from reporter.model.scope import Scope
from reporter.model.squad import Metric

_MAX_ABBREVIATED_ITEMS = 3


class Note(NamedTuple):
    message: Message
    is_warning: bool


def collect_notes(session: AnalysisSession, scope: Scope) -> list[Note]:
    """Return the notes, warnings first, without those on the results of a metric outside `scope`."""
    monitoring_notes = [
        note
        for note in (*session.monitoring.notes, *session.standings.notes)
        if not isinstance(metric := note.parameters.get("metric"), Metric) or scope.includes_metric(metric.name)
    ]
    hidden_names = {name for name in session.squad.metrics if not scope.includes_metric(name)}
    squad_notes = filter(None, (note.exclude_metrics(hidden_names) for note in session.squad.notes))
    notes = (*squad_notes, *monitoring_notes, *session.notes)
    return sorted(
        (Note(Message("notes", note.code, **note.parameters), note.is_warning) for note in notes),
        key=lambda note: not note.is_warning,
    )


def abbreviate_lists(message: Message) -> Message:
    """Return `message` with only the first items of each list among its parameters."""
    parameters = {
        name: replace(value, max_count=min(value.max_count, _MAX_ABBREVIATED_ITEMS))
        if isinstance(value, Series)
        else value
        for name, value in message.parameters.items()
    }
    return Message(message.template, message.name, **parameters)


def list_notes(context: PageContext) -> list[Note]:
    return context.compute_once(_collect_context_notes)


def _collect_context_notes(context: PageContext) -> list[Note]:
    return collect_notes(context.session, context.scope) if context.scope.athlete_ids is None else []
