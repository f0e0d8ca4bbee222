"""Notes on old results, squad-wide shifts and missing norms. They cover only the metrics shown in the report."""

from collections.abc import Iterator, Sequence

import numpy as np

from reporter._typing import Array
from reporter.analysis.monitoring.records import GroupShift, NormPercentiles, Recency
from reporter.model.messages import AthleteName, Day, Message, Series
from reporter.model.notes import DataNote
from reporter.model.squad import Squad

_MAX_SHIFTS = 3


def list_notes(
    squad: Squad, shifts: Sequence[GroupShift], recency: Recency | None, norms: NormPercentiles | None
) -> list[DataNote]:
    is_shown = np.array(["report" in metric.show for metric in squad.metrics.values()])
    notes = []
    if items := [_describe_shift(squad, shift) for shift in shifts if "report" in squad.metrics[shift.metric].show]:
        notes.append(DataNote("squad_shift", {"shifts": Series(items, _MAX_SHIFTS, "semicolon")}, is_warning=True))
    if recency:
        notes += _iter_old_result_notes(squad, recency, is_shown)
    if norms:
        has_norms = (norms.label_indices >= 0).any(axis=0) & is_shown
        is_unmatched = (squad.results.notna().to_numpy() & (norms.label_indices < 0))[:, has_norms].any(axis=1)
        if ids := sorted(squad.results.index[is_unmatched]):
            notes.append(DataNote("without_norm", {"athletes": Series([AthleteName(id_) for id_ in ids])}))
    return notes


def _describe_shift(squad: Squad, shift: GroupShift) -> Message:
    return Message(
        "notes",
        "shift_up" if shift.is_increase else "shift_down",
        metric=squad.metrics[shift.metric],
        moved_count=shift.moved_count,
        tested_count=shift.tested_count,
        day=Day(shift.day),
    )


def _iter_old_result_notes(squad: Squad, recency: Recency, is_shown: Array) -> Iterator[DataNote]:
    """Name the metrics in which every result is old, and the athletes with an old result in any other."""
    days, metrics = recency.result_days, list(squad.metrics.values())
    is_old_metric = recency.is_old.any(axis=0) & (recency.is_old | np.isnan(days)).all(axis=0)
    if items := [
        Message("wording", "with_detail", item=metrics[column], detail=Day(np.nanmax(days[:, column])))
        for column in np.flatnonzero(is_old_metric & is_shown)
    ]:
        yield DataNote("old_tests", {"tests": Series(items)}, is_warning=True)
    oldest_days = np.where(recency.is_old & is_shown & ~is_old_metric, days, np.inf).min(axis=1)
    rows = np.flatnonzero(np.isfinite(oldest_days))
    if items := [
        Message("wording", "with_detail", item=AthleteName(id_), detail=Day(day))
        for day, id_ in sorted(zip(oldest_days[rows].tolist(), squad.results.index[rows], strict=True))
    ]:
        yield DataNote("old_results", {"athletes": Series(items)}, is_warning=True)
