"""Internal consistency of the direction-adjusted metrics of one quality."""

import math

import numpy as np

from reporter._typing import Array
from reporter.stats.adequacy import make_positive_definite
from reporter.stats.extraction import estimate_uniqueness, extract_factors


def compute_alpha(correlations: Array) -> float:
    """Return Cronbach's standardised alpha, or NaN if `correlations` has a NaN, one metric or a constant sum."""
    metric_count, total_variance = len(correlations), float(correlations.sum())
    if metric_count < 2 or not total_variance > 1e-9:
        return math.nan
    return metric_count / (metric_count - 1) * (1 - metric_count / total_variance)


def compute_omega(correlations: Array) -> float:
    """Return McDonald's omega total from one minres factor, or NaN where alpha is undefined.

    A metric that runs against the others keeps its negative loading, and so lowers omega. Two metrics do not
    identify a factor, so their loadings are taken to be equal in size.
    """
    if math.isnan(compute_alpha(correlations)):
        return math.nan
    if len(correlations) == 2:
        loadings = np.sqrt(abs(correlations[0, 1])) * np.array([1, np.sign(correlations[0, 1])])
    else:
        uniqueness = estimate_uniqueness(make_positive_definite(correlations))
        loadings = np.clip(extract_factors(correlations[None], 1, uniqueness)[0].ravel(), -1, 1)
    common_variance = loadings.sum() ** 2
    return float(common_variance / (common_variance + (1 - loadings**2).sum()))
