"""Rolling baselines, and the detection of steps and trends against them.

Each series is followed in order of time. Its level is the median of its last accepted observations. A drop is not
accepted, so the level stays where it was until the series returns to its usual range.
"""

from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.stats.change_rules import ChangeRules, Direction
from reporter.stats.panel import Panel

BASELINE_WINDOW = 10
MAX_RUN_LENGTH = 10
MIN_TREND_LENGTH = 3
# A trend whose last step is over this proportion of its change is reported only if no step is significant.
MAX_LAST_STEP = 0.6
# A gain is believed against a level of this many observations, and is the new level once it has lasted as many.
CONFIRMATION_COUNT = 3
# A step that is no drop is reported for this many observations.
MAX_GAIN_LENGTH = 5
# The critical value is multiplied by the first for a run of several observations, since many runs are tried, and by
# the second for a gain, which is less costly to miss than a drop.
RUN_PENALTY, GAIN_PENALTY = 1.08, 1.3
# A drop becomes the new level once it has lasted both of these.
MAX_DROP_DAYS, MAX_DROP_COUNT = 365, 6


@dataclass(frozen=True)
class Levels:
    """Baselines: each is the median of `counts` observations, of which the latest has the index in `last_indices`."""

    values: Array
    counts: Array
    last_indices: Array

    def select(self, indices: Array | slice) -> Levels:
        return Levels(self.values[indices], self.counts[indices], self.last_indices[indices])


@dataclass(frozen=True)
class TrackedSeries:
    """`levels` holds the level before each observation. The other arrays describe the end of each series.

    `onsets` is the index of the first observation of a step or trend that still lasts, or -1. `references` is the
    index in `levels` that the last observation is measured from.
    """

    levels: Levels
    references: Array
    onsets: Array
    is_trend: Array


def track_series(panel: Panel, variances: Array, rules: ChangeRules) -> TrackedSeries:
    """Follow every series of `panel`, whose observations have the variance multiples `variances`."""
    tracker = _Tracker(panel, variances, rules)
    by_length = np.argsort(-panel.lengths, kind="stable")
    longer_counts = len(by_length) - np.cumsum(np.bincount(panel.lengths))
    for position in range(1, len(longer_counts) - 1):
        tracker.judge_position(by_length[: longer_counts[position]], position)
    is_settled = ~tracker.is_dropped & ~tracker.is_trend & (panel.lasts - tracker.onsets >= MAX_GAIN_LENGTH)
    references, onsets = np.where(is_settled, panel.lasts, tracker.references), np.where(is_settled, -1, tracker.onsets)
    return TrackedSeries(tracker.levels, references, onsets, tracker.is_trend)


class _Tracker:
    """The state of all series. Series `s` has accepted the observations `accepted[bounds[s, 0] : bounds[s, 1]]`."""

    def __init__(self, panel: Panel, variances: Array, rules: ChangeRules) -> None:
        self.panel, self.variances, self.rules = panel, variances, rules
        size, starts = len(panel.values), panel.starts
        self.levels = Levels(np.full(size, np.nan), np.zeros(size, int), np.zeros(size, int))
        self.accepted = np.arange(size)
        self.bounds = np.column_stack([starts, starts + 1])
        self.bounds_before = np.zeros((size, 2), int)
        self.references, self.first_candidates = starts.copy(), starts + 1
        self.onsets, self.detections = np.full((2, len(starts)), -1)
        self.is_trend, self.is_dropped = np.zeros((2, len(starts)), bool)

    def judge_position(self, series: Array, position: int) -> None:
        """Judge the observation at `position` in each of `series`."""
        indices, rules = self.panel.starts[series] + position, self.rules.select(series)
        self._expire_drops(series, indices)
        levels = self._update_levels(series, indices, rules)
        widths = rules.compute_usual_widths(levels, self.variances[indices])
        is_dropped = self.is_dropped[series] & rules.find_drops(self.panel.values[indices], levels, widths)
        has_recovered = self.is_dropped[series] & ~is_dropped
        self.first_candidates[series[has_recovered]] = indices[has_recovered]
        self.is_dropped[series] = is_dropped
        self.onsets[series[~is_dropped]], self.references[series[~is_dropped]] = -1, indices[~is_dropped]

        changed, onsets, is_trend, is_drop = self._find_runs(series, position)
        self.onsets[changed], self.is_trend[changed] = onsets, is_trend
        is_new = ~self.is_dropped[changed]
        self.references[changed[is_new]] = onsets[is_new]
        self.detections[changed[is_new]] = self.panel.starts[changed[is_new]] + position
        self.bounds[changed[is_new & is_drop]] = self.bounds_before[onsets[is_new & is_drop]]
        self.is_dropped[changed[is_drop]] = True

        is_accepted = ~self.is_dropped[series]
        self.accepted[self.bounds[series[is_accepted], 1]] = indices[is_accepted]
        self.bounds[series[is_accepted], 1] += 1
        confirmed = changed[~is_drop & (self.panel.starts[changed] + position - onsets + 1 >= CONFIRMATION_COUNT)]
        self.bounds[confirmed, 0] = self.bounds[confirmed, 1] - CONFIRMATION_COUNT

    def _expire_drops(self, series: Array, indices: Array) -> None:
        onsets, days = self.onsets[series], self.panel.days
        is_expired = self.is_dropped[series] & (indices - onsets >= MAX_DROP_COUNT)
        is_expired &= days[indices] - days[onsets] > MAX_DROP_DAYS
        if is_expired.any():
            series, indices = series[is_expired], indices[is_expired]
            recent = indices[:, None] - np.arange(CONFIRMATION_COUNT, 0, -1)
            self.accepted[recent] = recent
            self.bounds[series] = np.column_stack([recent[:, 0], indices])
            self.is_dropped[series], self.first_candidates[series] = False, indices

    def _update_levels(self, series: Array, indices: Array, rules: ChangeRules) -> Array:
        self.bounds_before[indices] = bounds = self.bounds[series]
        counts, rows = np.minimum(bounds[:, 1] - bounds[:, 0], BASELINE_WINDOW), np.arange(len(series))
        ages = np.arange(counts.max())
        members = self.accepted[(bounds[:, 1:] - 1 - ages).clip(0)]
        ordered = np.sort(np.where(ages < counts[:, None], self.panel.values[members], np.inf), axis=1)
        lower, upper = ordered[rows, (counts - 1) // 2], ordered[rows, counts // 2]
        levels = (lower + upper) / 2
        # The median of two resists no outlier, so the worse of two that clearly differ is taken for a poor effort.
        is_split = (counts == 2) & (np.abs(rules.directions) == 1)
        is_split &= upper - lower > rules.compute_usual_widths(levels, rules.baseline_variances)
        levels = np.where(is_split, np.where(rules.directions == Direction.HIGHER, upper, lower), levels)
        is_older = is_split & (levels != self.panel.values[members[:, 0]])
        self.levels.values[indices], self.levels.counts[indices] = levels, counts - is_split
        self.levels.last_indices[indices] = members[rows, is_older.astype(int)]
        return np.asarray(levels)

    def _find_runs(self, series: Array, position: int) -> tuple[Array, Array, Array, Array]:
        """Return the series that end in a significant run, with its onset, whether it is a trend, and a drop."""
        run_lengths = np.arange(1, min(position, MAX_RUN_LENGTH) + 1)
        indices = self.panel.starts[series] + position
        onsets = indices[:, None] + 1 - run_lengths
        references = np.minimum(onsets, np.where(self.is_dropped[series], self.references[series], indices)[:, None])
        levels, values = self.levels.values[references], self.panel.values[indices, None]
        widths = self.rules.select(series[:, None]).compute_usual_widths(levels, self.variances[indices, None])
        # A lasting drop may be described anew while its onset is in view, but it began no later than its detection.
        is_revisable = (onsets <= self.detections[series, None]) & (self.onsets[series, None] >= onsets[:, -1:])
        is_candidate = (onsets >= self.first_candidates[series, None]) & (is_revisable | ~self.is_dropped[series, None])
        rows, columns = np.nonzero(is_candidate & (np.abs(values - levels) > widths))

        series, indices, onsets = series[rows], indices[rows], onsets[rows, columns]
        rules, levels = self.rules.select(series), self.levels.select(references[rows, columns])
        is_drop = rules.find_drops(self.panel.values[indices], levels.values, widths[rows, columns])
        is_gain = np.abs(rules.compute_gains(self.panel.values[indices], levels.values)) > widths[rows, columns]
        is_gain &= ~self.is_dropped[series] & ((levels.counts >= CONFIRMATION_COUNT) | (onsets == indices))
        step_scores, trend_scores = self._score_runs(onsets, indices, len(run_lengths), levels, rules)
        scores = np.maximum(step_scores, trend_scores)
        # A single earlier result may itself be the outlier, which a longer step after it does nothing to rule out.
        evidence = np.where((levels.counts > 1) | (onsets == indices), scores, trend_scores)
        penalties = np.where(onsets < indices, RUN_PENALTY, 1) * np.where(is_drop, 1, GAIN_PENALTY)
        found = np.flatnonzero((is_drop | is_gain) & (evidence > penalties * rules.alert_critical_values))
        latest = self.panel.values[indices]
        is_abrupt = np.abs(latest - self.panel.values[indices - 1]) > MAX_LAST_STEP * np.abs(latest - levels.values)
        # Earlier in a series the trend is kept, since its onset keeps more of a decline out of the level.
        is_abrupt &= (trend_scores > step_scores) & (indices == self.panel.lasts[series])
        found = found[np.lexsort((-scores[found], is_abrupt[found], ~is_drop[found], series[found]))]
        best = found[np.unique(series[found], return_index=True)[1]]
        return series[best], onsets[best], trend_scores[best] > step_scores[best], is_drop[best]

    def _score_runs(
        self, onsets: Array, indices: Array, max_length: int, levels: Levels, rules: ChangeRules
    ) -> tuple[Array, Array]:
        """Return the z-scores of a step and of a linear trend away from `levels`, over `onsets` to `indices`."""
        offsets = np.arange(max_length)
        members = np.minimum(onsets[:, None] + offsets, indices[:, None])
        is_member = offsets <= (indices - onsets)[:, None]
        distances = self.panel.values[members] - levels.values[:, None]
        distances = distances * np.sign(distances[:, -1:]) - rules.margins[:, None]
        distances /= rules.compute_sds(levels.values)[:, None]
        # One poor effort within a run must not carry it.
        distances = np.minimum(distances, distances[:, -1:] + 1.5)
        weights = is_member / self.variances[members]
        total_weights = weights.sum(axis=1) + levels.counts / rules.baseline_variances

        def compute_scores(shape: Array) -> Array:
            """Regress on `shape` by weighted least squares, in which the level is an observation of 0 at 0."""
            means = weights @ shape / total_weights
            products = (weights * distances * (shape - means[:, None])).sum(axis=1)
            return np.asarray(products / np.sqrt(weights @ shape**2 - total_weights * means**2))

        return (
            np.where(distances.min(axis=1) > 1, compute_scores(np.ones(max_length)), 0),
            np.where(indices - onsets + 1 >= MIN_TREND_LENGTH, compute_scores(offsets + 1.0), 0),
        )
