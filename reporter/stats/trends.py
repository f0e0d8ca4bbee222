"""The course of a sample's mean over time and its overall change, neither biased by who was absent."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from reporter._typing import Array
from reporter.stats.panel import Panel, compute_group_medians, fit_two_way, keep_last_in_occasion

MIN_SUBJECTS = 3
# The quartiles of a larger sample are taken from this many subjects, evenly spaced by level.
_MAX_QUARTILE_SUBJECTS = 2000


@dataclass(frozen=True)
class Course:
    """One element for each occasion. Absent subjects count with their own level plus the occasion's effect."""

    days: Array
    levels: Array
    lower_quartiles: Array
    upper_quartiles: Array
    tested_counts: Array


@dataclass(frozen=True)
class PairedChange:
    """The mean change of `athlete_count` subjects, with its 95% interval and p-value (NaN with too few)."""

    change: float
    lower: float
    upper: float
    p_value: float
    first_day: float
    last_day: float
    first_mean: float
    last_mean: float
    athlete_count: int


def _get_median_day(days: Array) -> float:
    return float(np.quantile(days, 0.5, method="lower"))


def compute_course(panel: Panel, occasions: Array) -> Course | None:
    """Return the course of `panel` over the `occasions` with enough subjects, or None with fewer than two."""
    panel, occasions = keep_last_in_occasion(panel, occasions)
    is_attended = np.bincount(occasions)[occasions] >= min(MIN_SUBJECTS, len(panel.starts))
    panel, occasions = panel.select(is_attended), np.unique(occasions[is_attended], return_inverse=True)[1]
    if not occasions.any() or not len(panel.repeats):
        return None
    subject_effects, occasion_effects = fit_two_way(panel.series, occasions, panel.values)
    stride = -(-len(subject_effects) // _MAX_QUARTILE_SUBJECTS)
    sampled = np.argsort(subject_effects, kind="stable")[stride // 2 :: stride]
    rows = np.full(len(subject_effects), -1)
    rows[sampled] = np.arange(len(sampled))
    completed, is_sampled = subject_effects[sampled, None] + occasion_effects, rows[panel.series] >= 0
    completed[rows[panel.series[is_sampled]], occasions[is_sampled]] = panel.values[is_sampled]
    lower_quartiles, upper_quartiles = np.quantile(completed, [0.25, 0.75], axis=0)
    days, levels = np.floor(compute_group_medians(occasions, panel.days)), subject_effects.mean() + occasion_effects
    return Course(days, levels, lower_quartiles, upper_quartiles, np.bincount(occasions))


def compute_paired_change(panel: Panel, occasions: Array) -> PairedChange | None:
    """Return the change from the first occasion to the last, among the subjects measured on both.

    Occasions with under a quarter of the best attendance are passed over. Where under a third of the subjects with
    repeats were at both ends, each of them counts with their own first and last observation.
    """
    panel, occasions = keep_last_in_occasion(panel, occasions)
    has_repeats = panel.lengths > 1
    if not has_repeats.any():
        return None
    counts = np.bincount(occasions)
    first_occasion, last_occasion = np.flatnonzero(counts >= counts.max() / 4)[[0, -1]]
    firsts, lasts = panel.find_last(occasions == first_occasion), panel.find_last(occasions == last_occasion)
    is_paired = (firsts >= panel.starts) & (lasts > firsts)
    if is_paired.sum() < max(int(has_repeats.sum()) / 3, min(MIN_SUBJECTS, int(has_repeats.sum()))):
        firsts, lasts, is_paired = panel.starts, panel.lasts, has_repeats
    first, last = panel.select(firsts[is_paired]), panel.select(lasts[is_paired])
    differences, count = last.values - first.values, int(is_paired.sum())
    differences[np.abs(differences) < 1e-11 * np.abs(first.values)] = 0
    change, margin, p_value = float(differences.mean()), np.nan, np.nan
    if count >= MIN_SUBJECTS:
        standard_error = max(float(differences.std(ddof=1)) / count**0.5, 1e-150)
        margin = float(special.stdtrit(count - 1, 0.975)) * standard_error
        p_value = 2 * float(special.stdtr(count - 1, -abs(change) / standard_error))
    days = _get_median_day(first.days), _get_median_day(last.days)
    means = float(first.values.mean()), float(last.values.mean())
    return PairedChange(change, change - margin, change + margin, p_value, *days, *means, count)
