"""The baseline that `[profiles] baseline` selects for each series."""

from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.model.calendar import to_day_number
from reporter.spec.schema import BaselineColumn, ProfileSpec
from reporter.stats.baselines import Levels, TrackedSeries
from reporter.stats.change_rules import ChangeRules, Direction
from reporter.stats.measurement_error import compute_expected_maximum
from reporter.stats.panel import Panel


@dataclass(frozen=True)
class Baselines:
    """One element for each series. `biases` is how many SDs better than the true level a baseline is on average."""

    levels: Levels
    is_rolling: Array
    biases: Array


def find_best_indices(panel: Panel, rules: ChangeRules) -> Array:
    """Return the index of the best observation before the last in each series, or the index before its first."""
    gains = rules.select(panel.series).compute_gains(panel.values, np.zeros(len(panel.values)))
    gains[panel.lasts] = np.nan
    return panel.find_last(gains == np.fmax.reduceat(gains, panel.starts)[panel.series])


def select_baselines(
    spec: ProfileSpec, panel: Panel, rules: ChangeRules, tracked: TrackedSeries, reference_days: Array
) -> Baselines:
    """Return the baselines of `panel`. `reference_days` holds each series' date from the baseline column, or NaN."""
    setting, biases = spec.baseline, np.zeros(len(panel.starts))
    is_rolling = np.zeros(len(panel.starts), bool)
    if setting == "rolling" or isinstance(setting, BaselineColumn):
        first_after = panel.find_last(panel.days < reference_days[panel.series]) + 1
        is_rolling = (first_after == panel.starts) | (first_after > panel.lasts)
        references = np.where(is_rolling, tracked.references, first_after)
        return Baselines(tracked.levels.select(references), is_rolling, biases)
    if setting == "best":
        indices, is_rolling = find_best_indices(panel, rules), rules.directions == Direction.NEUTRAL
        biases = np.where(is_rolling, 0, compute_expected_maximum((panel.lengths - 1).clip(1)))
    elif isinstance(setting, str):
        indices = np.minimum(panel.starts, panel.lasts - 1) if setting == "first" else panel.lasts - 1
    else:
        indices = np.minimum(panel.find_last(panel.days <= to_day_number(setting, is_end=True)), panel.lasts - 1)
    has_baseline, rolling = indices >= panel.starts, tracked.levels.select(tracked.references)
    levels = Levels(
        np.where(is_rolling, rolling.values, np.where(has_baseline, panel.values[indices], np.nan)),
        np.where(is_rolling, rolling.counts, has_baseline),
        np.where(is_rolling, rolling.last_indices, indices),
    )
    return Baselines(levels, is_rolling, biases)
