"""Figures of cos² and contributions, which metrics and athletes share."""

from collections.abc import Sequence
from functools import partial
from typing import Literal

import pandas as pd

from reporter.documents.model import Figure
from reporter.documents.report.analysis.view import PcaView
from reporter.figures import charts
from reporter.figures.drawing import HALF_WIDTH
from reporter.findings.components import select_largest
from reporter.model.messages import Content, Message, Percent

type Subject = Literal["metric", "athlete"]
type Measure = Literal["cos2", "contribution"]

_message = partial(Message, "report/analysis")
MAX_BARS, MAX_MATRIX_COLUMNS = 12, 6
_MAX_MATRIX_ROWS: dict[Subject, int] = {"metric": 20, "athlete": MAX_BARS}


def _get_percents(view: PcaView, subject: Subject, measure: Measure, keys: Sequence[str]) -> pd.DataFrame:
    model, result = view.components.model, view.components.result
    if measure == "cos2":
        return 100 * (model.metric_cos2 if subject == "metric" else result.athlete_cos2)[list(keys)]
    return (model.metric_contrib if subject == "metric" else result.athlete_contrib)[list(keys)]


def compute_total_percents(view: PcaView, subject: Subject, measure: Measure, keys: Sequence[str]) -> pd.Series:
    """Return `measure` over the components `keys` together. Contributions are weighted by the eigenvalues."""
    percents = _get_percents(view, subject, measure, keys)
    eigenvalues = view.components.model.variance["eigenvalue"][list(keys)]
    return percents.sum(axis=1) if measure == "cos2" else percents.dot(eigenvalues / eigenvalues.sum())


def _get_row_names(view: PcaView, subject: Subject, index: pd.Index) -> list[str]:
    return view.get_labels(index) if subject == "metric" else list(map(view.context.localiser.get_name, index))


def draw_matrix(view: PcaView, name: str, subject: Subject, measure: Measure, caption: Content) -> Figure:
    """Draw `measure` on each retained component, for the rows that contribute most."""
    context, keys = view.context, view.keys[:MAX_MATRIX_COLUMNS]
    rows = select_largest(compute_total_percents(view, subject, "contribution", keys), _MAX_MATRIX_ROWS[subject]).index
    drawing = charts.draw_shaded_matrix(
        _get_percents(view, subject, measure, keys).loc[rows].to_numpy(),
        _get_row_names(view, subject, rows),
        keys,
        palette=context.palette,
        format_number=context.format_number,
    )
    return Figure(name, drawing, _message(f"{subject}_{measure}_matrix"), caption)


def draw_bars(view: PcaView, name: str, subject: Subject, measure: Measure, keys: Sequence[str]) -> Figure:
    """Draw the largest values of `measure` on the components `keys`, against its mean."""
    context, percents = view.context, compute_total_percents(view, subject, measure, keys)
    largest, mean = select_largest(percents, MAX_BARS), float(percents.mean())
    decimals = 0 if largest.max() >= 10 else 1 if largest.max() >= 1 else 2
    drawing = charts.draw_bar_chart(
        _get_row_names(view, subject, largest.index),
        largest.tolist(),
        [context.format_text(Percent(round(value, decimals), decimals)) for value in largest],
        palette=context.palette,
        width=HALF_WIDTH,
        highlighted=(largest > mean).tolist(),
        reference=charts.ReferenceLine(mean, context.format_text(_message(f"{measure}_reference"))),
    )
    return Figure(name, drawing, _message(f"{subject}_{measure}_bars", keys=list(keys)))
