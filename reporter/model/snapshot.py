"""Observations and a date window give a Squad."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.errors import format_quoted_list, make_input_error
from reporter.model.attribute_columns import list_attribute_columns
from reporter.model.calendar import UNDATED, DateWindow, to_date, to_day_number
from reporter.model.history import combine_all_trials, select_current_results
from reporter.model.messages import Day, Series
from reporter.model.notes import DataNote
from reporter.model.observations import Observations
from reporter.model.squad import LongitudinalResults, MetricHistory, Squad
from reporter.spec import Spec
from reporter.spec.validators import SPAN

MIN_ATHLETES = 3
_MAX_SPAN_YEARS = 200
_MAX_LISTED_ATHLETES = 12


def create_snapshot(observations: Observations, spec: Spec) -> Squad:
    """Return the athletes who have a result in the date window of `spec`, with their results and attributes."""
    window = create_date_window(observations, spec)
    last_day = window.until if window else UNDATED
    all_ids, metrics, attributes = observations.athlete_ids, observations.metrics, observations.attributes
    histories = combine_all_trials(observations)
    histories = {
        name: history.select((history.day <= last_day) | (history.day == UNDATED)) if window else history
        for name, history in histories.items()
    }
    selections = [
        select_current_results(history, metrics[name], len(all_ids), window) for name, history in histories.items()
    ]
    current = np.array([selection.current for selection in selections]).T
    is_tested = np.asarray(np.isfinite(current).any(axis=1))
    _validate_athlete_count(int(is_tested.sum()), observations, window, spec)
    suspects = observations.suspects
    suspects = suspects[(suspects.day <= last_day) | (suspects.day == UNDATED)]
    # An athlete whose only current results are suspect stays, so that their profile can say so.
    is_tested[suspects.athlete[suspects.day >= (window.since if window else UNDATED)]] = True
    ids = all_ids[is_tested].rename("athlete")

    def make_frame(values: Array) -> pd.DataFrame:
        rows = values if is_tested.all() else values[is_tested]
        return pd.DataFrame(rows, ids, pd.Index(list(metrics), dtype=object), copy=False)

    def make_label_frame(columns: list[str], key: str) -> pd.DataFrame:
        labels = {column: attributes.get_labels(column, key, ids, last_day) for column in columns}
        return pd.DataFrame(labels, ids, dtype=object)

    timeline = None
    if window:
        row_indices = np.where(is_tested, np.cumsum(is_tested) - 1, -1)
        timeline = LongitudinalResults(
            window,
            {name: _reindex_history(history, row_indices) for name, history in histories.items()},
            latest=make_frame(np.array([selection.latest for selection in selections]).T),
            latest_on=make_frame(np.array([selection.latest_on for selection in selections]).T),
        )
    names = attributes.get_names(all_ids, last_day)
    has_any_result, has_result_so_far = _find_athletes_with_results(observations, histories, suspects, is_tested)
    stale_names, untested_names = sorted(names[has_result_so_far & ~is_tested]), sorted(names[~has_any_result])
    notes = observations.notes + _make_unranked_notes(stale_names, untested_names, window)
    is_supplementary = pd.Series(ids.isin(observations.supplementary_ids), ids)
    if (~is_supplementary).sum() < _get_min_athlete_count(spec):
        message = "[supplementary] athletes leaves fewer than three athletes to compare with."
        raise make_input_error("too_few_active_athletes", message, athlete_count=int((~is_supplementary).sum()))
    data, address = spec.data, spec.email.address
    used_columns = (*list_attribute_columns(spec), *metrics)
    return Squad(
        results=make_frame(current),
        metrics=metrics,
        names=names[is_tested].set_axis(ids),
        groups=make_label_frame(data.group, "[data] group"),
        categories=make_label_frame(spec.supplementary.categories, "[supplementary] categories"),
        unnamed_categories=attributes.find_unnamed_categories(used_columns, not spec.metrics, ids, last_day),
        weights=_get_weights(observations, data.athlete_weight, is_supplementary, last_day),
        supplementary=is_supplementary,
        addresses=attributes.get_addresses(address, ids) if address else pd.Series("", ids, dtype=object),
        timeline=timeline,
        notes=notes,
        inputs=observations.inputs,
        id_column=observations.id_column,
        observations=observations,
        unranked_names=tuple(sorted(stale_names + untested_names)),
        suspects=_describe_suspects(suspects[is_tested[suspects.athlete]], histories, all_ids),
    )


def create_date_window(observations: Observations, spec: Spec) -> DateWindow | None:
    """Return the window of current results, or None without dates. A span counts back from `until` or the last test."""
    day_arrays = {
        id(trials.day): trials.day
        for trials in observations.trials.values()
        if trials.day.min(initial=UNDATED) < UNDATED
    }
    days = np.concatenate([*map(pd.unique, day_arrays.values()), observations.suspects.day.to_numpy()])
    days = days[np.isfinite(days)]
    if not len(days):
        return None
    if observations.period_labels:
        return DateWindow(
            False, float(days.min()), float(days.max()), observations.as_typed, observations.period_labels
        )
    since, until = spec.data.since or "1 year", spec.data.until
    end = np.inf if until is None else to_day_number(until, is_end=True)
    if not (days <= end).any():
        message = f"[data] until = {until} is before the first result, of {to_date(days.min())}."
        raise make_input_error("empty_date_window", message, key="until")
    last_day = float(days[days <= end].max())
    if isinstance(since, str):
        anchor = last_day if until is None or spec.data.since is None or observations.yearly else end
        start = _subtract_span(anchor, since)
    else:
        start = to_day_number(since)
    if start > last_day:
        message = f"[data] since = {since} leaves no results: the last is of {to_date(last_day)}."
        raise make_input_error("empty_date_window", message, key="since")
    return DateWindow(observations.yearly, start, last_day, observations.as_typed)


def _subtract_span(day: float, span: str) -> float:
    match = SPAN.fullmatch(span)
    assert match
    count, unit = int(match[1]), match[2]
    months = {"month": count, "year": 12 * min(count, _MAX_SPAN_YEARS)}.get(unit, 0)
    offset = pd.DateOffset(months=months, days={"day": count, "week": 7 * count}.get(unit, 0))
    # One year before a test is the same test of the previous season, which is not current.
    return to_day_number((pd.Timestamp(to_date(day)) - offset).date()) + (unit == "year")


def _get_min_athlete_count(spec: Spec) -> int:
    """A saved model can score a single athlete."""
    return 1 if spec.analysis.model else MIN_ATHLETES


def _validate_athlete_count(
    athlete_count: int, observations: Observations, window: DateWindow | None, spec: Spec
) -> None:
    if athlete_count >= _get_min_athlete_count(spec):
        return
    files = ", ".join(file.name for file in observations.inputs)
    subject = f"{files}: {athlete_count} {'athlete has' if athlete_count == 1 else 'athletes have'}"
    tested_count = len(np.unique(np.concatenate([trials.athlete for trials in observations.trials.values()])))
    if window and tested_count >= MIN_ATHLETES:
        message = (
            f"{subject} results from {to_date(window.since)} to {to_date(window.until)}; "
            "a report needs at least three athletes. "
            "Widen that window with since and until under [data]."
        )
        raise make_input_error("too_few_current_athletes", message, athlete_count=athlete_count)
    has_filter = any(options.where for options in (spec.data, *spec.files.values()))
    hint = " Check where." if has_filter else ""
    hint += " Only athletes on the roster count." if any(options.roster for options in spec.files.values()) else ""
    message = f"{subject} results; a report needs at least three athletes.{hint}"
    raise make_input_error("too_few_athletes", message, athlete_count=athlete_count)


def _get_weights(
    observations: Observations, column: str | None, is_supplementary: pd.Series, last_day: float
) -> pd.Series:
    ids, key = is_supplementary.index, "[data] athlete_weight"
    if not column:
        return pd.Series(1.0, ids)
    weights = observations.attributes.get_numbers(column, key, ids, last_day)
    if athletes := list(ids[~(weights >= 0) & ~is_supplementary]):
        message = f'{key}: "{column}" needs a number, zero or more, for {format_quoted_list(athletes)}.'
        raise make_input_error("invalid_weights", message, column=column, athletes=athletes)
    return weights.fillna(0.0)


def _find_athletes_with_results(
    observations: Observations, histories: Mapping[str, MetricHistory], suspects: pd.DataFrame, is_tested: Array
) -> tuple[Array, Array]:
    """Return the masks of athletes with a result on any day, and with one up to `until`."""
    has_any_result, has_result_so_far = is_tested.copy(), is_tested.copy()
    has_any_result[observations.suspects.athlete], has_result_so_far[suspects.athlete] = True, True
    for name, history in () if is_tested.all() else histories.items():
        has_any_result[observations.trials[name].athlete], has_result_so_far[history.athlete] = True, True
    return has_any_result, has_result_so_far


def _make_unranked_notes(
    stale_names: list[str], untested_names: list[str], window: DateWindow | None
) -> tuple[DataNote, ...]:
    notes = []
    if stale_names and window:
        since = str(to_date(window.since - 1).year) if window.yearly else Day(window.since - 1)
        parameters = {"count": len(stale_names), "athletes": Series(stale_names, _MAX_LISTED_ATHLETES), "since": since}
        notes.append(DataNote("nothing_current", parameters, is_warning=True))
    if untested_names:
        parameters = {"count": len(untested_names), "athletes": Series(untested_names, _MAX_LISTED_ATHLETES)}
        notes.append(DataNote("never_tested", parameters, is_warning=True))
    return tuple(notes)


def _describe_suspects(
    suspects: pd.DataFrame, histories: Mapping[str, MetricHistory], all_ids: pd.Index
) -> pd.DataFrame:
    """Replace athlete indices by ids, and add `is_latest`: no usable result is on that day or later."""
    athletes, days, last_days = suspects.athlete.to_numpy(), suspects.day.to_numpy(), np.full(len(suspects), -np.inf)
    for name, rows in suspects.groupby("metric").indices.items():
        history, last_day_by_athlete = histories[str(name)], np.full(len(all_ids), -np.inf)
        np.maximum.at(last_day_by_athlete, history.athlete, history.day)
        last_days[rows] = last_day_by_athlete[athletes[rows]]
    described = suspects.assign(
        athlete=all_ids[athletes], day=np.where(days == UNDATED, np.nan, days), is_latest=days > last_days
    )
    return described.reset_index(drop=True)


def _reindex_history(history: MetricHistory, row_indices: Array) -> MetricHistory:
    if (row_indices < 0).any():
        history = replace(history, athlete=row_indices[history.athlete])
    return history.select((history.athlete >= 0) & (history.day != UNDATED))
