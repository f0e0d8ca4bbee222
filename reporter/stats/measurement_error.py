"""The test-to-test noise of a metric: its size, and how it varies with level, subject and number of trials."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from reporter._typing import Array
from reporter.model.runs import find_run_starts
from reporter.stats.panel import Panel, compute_group_means, compute_group_medians

MIN_REPEATS = 8
MIN_REPEATED_SUBJECTS = 5
USUAL_RANGE_ALPHA = 0.10
_TRIM_LIMIT = 3.7
_POOR_EFFORT_SDS = 3.2
# The log-likelihood ratio that decides between a constant error and one proportional to the level.
_DECISIVE_RATIO = 2.0
# Drift is estimated from at least this many pairs of consecutive steps, each clipped to this many typical errors.
_MIN_DRIFT_PAIRS, _MAX_DRIFT_STEP_ERRORS = 30, 3.0
# Its correlation counts from this many standard errors, and up to this size.
_DRIFT_CRITICAL_VALUE, _MAX_DRIFT_CORRELATION = 2.33, 0.4
# The weight, in steps, of the common error in the estimate of one subject's error.
_PRIOR_STEP_COUNT = 10
# Squared standard normal steps are capped at 4, which lowers their mean to this.
_MAX_SQUARED_STEP, _MEAN_CAPPED_SQUARE = 4.0, 0.9205


@dataclass(frozen=True)
class TypicalError:
    """The SD of a result around its true level: the larger of `absolute` and the proportion `relative` of the level.

    Both are non-zero where the data cannot tell which applies. `repeat_count` is 0 for an error that was given.
    `resolution` is the smallest difference that the measurements can show.
    """

    absolute: float = 0.0
    relative: float = 0.0
    repeat_count: int = 0
    resolution: float = 0.0

    @property
    def is_relative(self) -> bool:
        return not self.absolute

    @property
    def size(self) -> float:
        return self.absolute or self.relative

    def compute_sd(self, levels: Array) -> Array:
        return np.asarray(np.maximum(self.absolute, self.relative * np.abs(levels)))

    def compute_critical_value(self, alpha: float, max_df: float = np.inf) -> float:
        """Return the two-sided quantile at `alpha` of Student's t, with at most `max_df` degrees of freedom."""
        # A robust estimate is worth about half as many repeats as an ordinary one.
        return float(special.stdtrit(min(self.repeat_count / 2 or np.inf, max_df), 1 - alpha / 2))


def estimate_typical_error(panel: Panel, occasions: Array) -> TypicalError | None:
    """Estimate the error from the steps between consecutive observations; None with too few, or without variation."""
    repeats = panel.repeats
    if len(repeats) < MIN_REPEATS or (panel.lengths > 1).sum() < MIN_REPEATED_SUBJECTS:
        return None
    steps, tolerance = panel.values[repeats] - panel.values[repeats - 1], 1e-11 * np.abs(panel.values).max()
    deviations = _centre_steps(steps, occasions[repeats])
    absolute = _estimate_sd(np.where(np.abs(deviations) < tolerance, 0, deviations))
    if not absolute:
        return None
    relative = 0.0
    if panel.values.min() > 0:
        levels = compute_group_medians(panel.series, panel.values)[panel.series[repeats]]
        relative_deviations = _centre_steps(steps / levels, occasions[repeats])
        relative = _estimate_sd(np.where(np.abs(relative_deviations) < 1e-11, 0, relative_deviations))
        ratio = -np.inf
        if relative:
            ratio = _compute_log_likelihood(deviations, relative * levels) - _compute_log_likelihood(
                deviations, absolute
            )
        absolute, relative = absolute * (ratio < _DECISIVE_RATIO), relative * (ratio > -_DECISIVE_RATIO)
    gaps = np.diff(np.unique(panel.values))
    return TypicalError(absolute / 2**0.5, relative / 2**0.5, len(steps), float(gaps[gaps > tolerance].min()))


def allow_for_drift(error: TypicalError, panel: Panel, occasions: Array) -> TypicalError:
    """Return the estimate `error`, widened if the errors in `panel` clearly correlate from one test to the next.

    With a correlation r, a step has 1 - r times its usual variance, and two steps together 1 + r times that of one.
    Steps are clipped, so that a few real changes do not decide.
    """
    repeats = panel.repeats
    deviations = _centre_steps(panel.values[repeats] - panel.values[repeats - 1], occasions[repeats])
    deviations /= error.compute_sd(compute_group_medians(panel.series, panel.values))[panel.series[repeats]].clip(
        1e-150
    )
    firsts = np.flatnonzero(np.diff(repeats) == 1)
    pairs = np.column_stack([deviations[firsts], deviations[firsts + 1]])
    pairs = pairs.clip(-_MAX_DRIFT_STEP_ERRORS, _MAX_DRIFT_STEP_ERRORS)
    if len(pairs) < _MIN_DRIFT_PAIRS or not pairs.any():
        return error
    correlation = np.mean(pairs.sum(axis=1) ** 2) / np.mean(pairs**2) - 1
    if correlation < _DRIFT_CRITICAL_VALUE * (2 / len(pairs)) ** 0.5:
        return error
    factor = float(1 - min(correlation, _MAX_DRIFT_CORRELATION)) ** -0.5
    return replace(error, absolute=factor * error.absolute, relative=factor * error.relative)


def _centre_steps(steps: Array, occasions: Array) -> Array:
    """Subtract the median step, or an occasion's own where all subjects moved by more than their spread."""
    medians = compute_group_medians(occasions, steps)[occasions]
    is_large = np.bincount(occasions)[occasions] >= MIN_REPEATED_SUBJECTS
    is_shift = is_large & (np.abs(medians) > (_estimate_sd((steps - medians)[is_large]) if is_large.any() else 0))
    return np.asarray(steps - np.where(is_shift, medians, 0 if is_shift.all() else np.median(steps[~is_shift])))


def _estimate_sd(deviations: Array) -> float:
    """Return the root mean square of `deviations` without their outliers."""
    sizes = np.abs(deviations)
    robust_sd = 1.4826 * np.median(sizes) or 1.2533 * sizes.mean()
    inliers = sizes[sizes <= _TRIM_LIMIT * robust_sd]
    return float(max(np.sqrt((inliers**2).sum() / max(len(inliers) - 1, 1)), 0.8 * robust_sd))


def _compute_log_likelihood(deviations: Array, sd: Array | float) -> float:
    """Under Student's t with 8 degrees of freedom, so that a few real changes do not decide."""
    return float(-(np.log(sd) + 4.5 * np.log1p((deviations / sd) ** 2 / 7)).sum())


def find_poor_efforts(panel: Panel, sds: Array) -> Array:
    """Return the mask of observations far below both neighbours in their series, given their `sds`.

    They are part of the ordinary error, and none is marked, unless they are over twice as many as those far above.
    """
    falls = np.full(len(panel.values) + 1, np.nan)
    falls[panel.repeats] = panel.values[panel.repeats - 1] - panel.values[panel.repeats]
    is_dip, is_spike = (np.minimum(sign * falls[:-1], -sign * falls[1:]) > _POOR_EFFORT_SDS * sds for sign in (1, -1))
    return np.asarray(is_dip & (is_dip.sum() > 2 * is_spike.sum()))


def estimate_subject_variances(panel: Panel, sds: Array) -> Array:
    """Return for each series its variance as a multiple, of at least 1, of what the observations' `sds` predict."""
    repeats = np.setdiff1d(panel.repeats, panel.lasts, assume_unique=True)
    steps = panel.values[repeats] - panel.values[repeats - 1]
    squares = np.minimum(steps**2 / (sds[repeats] ** 2 + sds[repeats - 1] ** 2), _MAX_SQUARED_STEP)
    totals = np.bincount(panel.series[repeats], squares / _MEAN_CAPPED_SQUARE, len(panel.starts))
    return np.asarray(np.maximum((_PRIOR_STEP_COUNT + totals) / (_PRIOR_STEP_COUNT + (panel.lengths - 2).clip(0)), 1))


def estimate_trial_variance(trials: Panel) -> float:
    """Return the pooled variance of `trials` within subject and day, which some day must have several of."""
    starts = find_run_starts(trials.subjects, trials.days)
    sessions = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(trials.values)))
    residuals = trials.values - compute_group_means(sessions, trials.values)[sessions]
    return float((residuals**2).sum() / (len(sessions) - len(starts)))


def compute_expected_maximum(counts: Array) -> Array:
    """Return Blom's approximation to the mean of the largest of `counts` standard normal values."""
    return np.asarray(special.ndtri((counts - 0.375) / (counts + 0.25)))


def compute_trial_variances(panel: Panel, trial_counts: Array, trial_share: float, is_best: bool) -> Array:
    """Return each observation's variance as a multiple of the mean variance, given its number of trials.

    `trial_share` is the variance between trials over that mean variance. The best of more trials is also higher on
    average, so with `is_best` a departure from the subject's usual number adds its squared bias.
    """
    variances = 1 / np.sqrt(trial_counts) if is_best else 1 / trial_counts
    trial_share = min(trial_share, 1 / variances.mean())
    multiples = 1 + trial_share * (variances - variances.mean())
    if is_best:
        biases = compute_expected_maximum(trial_counts)
        multiples += trial_share * (biases - compute_group_medians(panel.series, biases)[panel.series]) ** 2
    return np.asarray(multiples)
