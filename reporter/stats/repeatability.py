"""Test-retest reliability from a two-way analysis of variance of subjects and repeats."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from reporter._typing import Array
from reporter.stats.panel import compute_group_means, fit_two_way

SWC_SDS = 0.2
_MDC_ERRORS = 1.96 * 2**0.5
CONFIDENCE_LEVEL = 0.95
_TAILS = (1 + np.array([-CONFIDENCE_LEVEL, CONFIDENCE_LEVEL])) / 2


class Estimate(NamedTuple):
    """A value with its 95% confidence interval."""

    value: float
    lower: float
    upper: float

    def scale_estimate(self, factor: float) -> Estimate:
        return Estimate(self.value * factor, self.lower * factor, self.upper * factor)


@dataclass(frozen=True)
class Repeatability:
    """`icc` is ICC(3,1), and `cv` the typical error in percent of the mean (NaN unless all values are positive)."""

    icc: Estimate
    typical_error: Estimate
    cv: Estimate
    mdc: Estimate
    swc: Estimate
    athlete_count: int
    repeat_count: float


def compute_repeatability(subjects: Array, repeats: Array, values: Array) -> Repeatability | None:
    """Analyse `values`, which `subjects` and `repeats` label by integers from 0; None if they cannot show the error.

    A subject may lack some repeats: the sum of squares for subjects is then adjusted for repeats.
    """
    subject_count, repeat_count = int(subjects.max()) + 1, int(repeats.max()) + 1
    subject_df, error_df = subject_count - 1, len(values) - subject_count - repeat_count + 1
    within_repeats = float(((values - compute_group_means(repeats, values)[repeats]) ** 2).sum())
    if min(subject_df, error_df) < 1 or within_repeats <= 1e-22 * (values**2).sum():
        return None
    subject_effects, repeat_effects = fit_two_way(subjects, repeats, values)
    error_squares = float(((values - subject_effects[subjects] - repeat_effects[repeats]) ** 2).sum())
    error_variance, subject_mean_square = error_squares / error_df, (within_repeats - error_squares) / subject_df
    effective_repeats = (len(values) - repeat_count) / subject_df
    mean_squares = subject_mean_square / np.append(1, special.fdtri(subject_df, error_df, _TAILS[::-1]))
    iccs = (mean_squares - error_variance) / (mean_squares + (effective_repeats - 1) * error_variance)
    typical_error = _estimate_sd(error_variance, error_df)
    observed_variance = (subject_mean_square + (effective_repeats - 1) * error_variance) / effective_repeats
    return Repeatability(
        icc=Estimate(*iccs.tolist()),
        typical_error=typical_error,
        cv=typical_error.scale_estimate(100 / float(values.mean()) if values.min() > 0 else np.nan),
        mdc=typical_error.scale_estimate(_MDC_ERRORS),
        swc=_estimate_sd(observed_variance, subject_df).scale_estimate(SWC_SDS),
        athlete_count=subject_count,
        repeat_count=len(values) / subject_count,
    )


def _estimate_sd(variance: float, df: int) -> Estimate:
    return Estimate(variance**0.5, *np.sqrt(variance * df / special.chdtri(df, _TAILS)).tolist())
