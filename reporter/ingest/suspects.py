"""Which trials are impossible, and why."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
import pandas as pd

from reporter._typing import Array
from reporter.model.observations import UNDATED, Observations
from reporter.stats.suspects import classify_values, find_zero_rows

type SuspectReason = Literal["zero", "placeholder", "decimal_shift", "zero_row"]


def find_suspects(observations: Observations, group_columns: Sequence[str]) -> dict[str, dict[int, SuspectReason]]:
    """Return the reason for each impossible trial, by metric name and trial index.

    A level that is usual within one of `group_columns` is real. A metric with a `valid` range has no suspects: the
    range confirms every value inside it.
    """
    trials, attributes = observations.trials, observations.attributes
    groupings = [
        pd.factorize(attributes.get_labels(column, "[data] group", observations.athlete_ids, UNDATED))[0]
        for column in group_columns
    ]
    suspects: dict[str, dict[int, SuspectReason]] = {}
    for (name, metric_trials), is_in_zero_row in zip(trials.items(), find_zero_rows([*trials.values()]), strict=True):
        metric = observations.metrics[name]
        if metric.valid:
            continue
        masks = classify_values(
            metric_trials, groupings, is_signed=metric.better == "zero" or metric.notation == "side"
        )
        masks_by_reason: dict[SuspectReason, Array] = {
            "zero": masks.is_zero,
            "placeholder": masks.is_placeholder,
            "decimal_shift": masks.exponents != 0,
            "zero_row": is_in_zero_row,
        }
        reasons = {int(index): reason for reason, mask in masks_by_reason.items() for index in np.flatnonzero(mask)}
        if reasons:
            suspects[name] = reasons
    return suspects
