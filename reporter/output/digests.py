"""Each athlete's own results in brief: a digest, which decides who is owed mail, and the last test date."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from reporter.model.squad import Metric, Squad


def compute_result_digests(squad: Squad, metrics: Sequence[Metric]) -> list[str]:
    """Return, for each row of `squad`, a digest of the athlete's id and current and dated results in `metrics`.

    Ranks, baselines and other athletes' results take no part, nor does a metric in which the athlete has no result.
    """
    hashes = [hashlib.sha256(json.dumps(athlete_id).encode()) for athlete_id in squad.results.index.tolist()]
    for metric in sorted(metrics, key=lambda metric: metric.name):
        name = metric.name
        label = json.dumps(name).encode()
        current_values = squad.results[name].to_numpy(float)
        if squad.timeline and metric.current == "latest":
            # The history holds a dated result, which must not be owed again when it leaves the date window.
            current_values = np.where(squad.timeline.latest_on[name].isna(), current_values, np.nan)
        # Single precision hides differences between machines in the last digits of a mean.
        current_bytes = current_values.astype("<f4").tobytes()
        for index in np.flatnonzero(~np.isnan(current_values)).tolist():
            hashes[index].update(label + current_bytes[4 * index : 4 * index + 4])
        if squad.timeline:
            history = squad.timeline.history[name]
            history_bytes = np.column_stack([history.day, history.value]).astype("<f4").tobytes()
            offsets = 8 * np.searchsorted(history.athlete, np.arange(len(hashes) + 1))
            for index in np.flatnonzero(np.diff(offsets)).tolist():
                hashes[index].update(label + history_bytes[offsets[index] : offsets[index + 1]])
    return [digest.hexdigest() for digest in hashes]


def format_last_test_dates(squad: Squad, metrics: Sequence[Metric]) -> list[str]:
    """Return, for each row of `squad`, the ISO date, year or period of the latest result in `metrics`, or ""."""
    if squad.timeline is None:
        return [""] * len(squad.results)
    window = squad.timeline.calendar
    days = squad.timeline.latest_on[[metric.name for metric in metrics]].max(axis=1)
    labels = {
        day: window.as_typed.get(day) or str(np.datetime64(int(day), "D").astype("M8[Y]" if window.yearly else "M8[D]"))
        for day in days.dropna().unique()
    }
    return [labels.get(day, "") for day in days]
