"""Goodness of fit of a factor solution, by psych's conventions."""

import numpy as np
import pandas as pd
from scipy import special

from reporter._typing import Array
from reporter.stats.adequacy import PositiveDefiniteCorrelation
from reporter.stats.linalg import safe_divide

RMSEA_CONFIDENCE_LEVEL = 0.9


def count_degrees_of_freedom(metric_count: int, factor_count: int) -> int:
    return ((metric_count - factor_count) ** 2 - metric_count - factor_count) // 2


def compute_fit_indices(
    correlation: PositiveDefiniteCorrelation, residuals: Array, factor_count: int, mean_complexity: float
) -> pd.Series:
    """Return the rows of the table `factor_fit`. `residuals` is the correlation matrix less the common part."""
    matrix, pair_counts = correlation.matrix.to_numpy(), correlation.pair_counts
    metric_count = len(matrix)
    off_diagonal = ~np.eye(metric_count, dtype=bool)
    df, null_df = count_degrees_of_freedom(metric_count, factor_count), metric_count * (metric_count - 1) // 2
    null_objective = -np.linalg.slogdet(matrix)[1]
    residual_squares = (residuals[off_diagonal] ** 2).sum()
    empirical_chi2 = (residuals**2 * np.maximum(pair_counts - correlation.removed_df, 1))[off_diagonal].sum()
    indices = {
        "athletes": correlation.athlete_count,
        "harmonic_athletes": 1 / np.mean(1 / pair_counts),
        "mean_complexity": mean_complexity,
        "null_df": null_df,
        "null_objective": null_objective,
        "null_chi2": null_objective * correlation.bartlett_multiplier,
        "df": df,
        "empirical_chi2": empirical_chi2,
        "rmsr": np.sqrt(residual_squares / off_diagonal.sum()),
        "fit": 1 - float(safe_divide((residuals**2).sum(), (matrix**2).sum())),
        "fit_off_diagonal": 1 - float(safe_divide(residual_squares, (matrix[off_diagonal] ** 2).sum())),
    }
    if df > 0:
        indices["empirical_p"] = special.chdtrc(df, empirical_chi2)
        indices["rmsr_corrected"] = np.sqrt(residual_squares / (2 * df))
    objective = float(compute_discrepancies(matrix, residuals))
    multiplier = max(correlation.bartlett_multiplier - 2 * factor_count / 3, 1e-9)
    sample_size = correlation.athlete_count - correlation.removed_df
    indices |= _compute_likelihood_indices(objective, null_objective / null_df, df, sample_size, multiplier)
    return pd.Series(indices, dtype=float)


def compute_discrepancies(matrices: Array, residuals: Array) -> Array:
    """Return the maximum-likelihood objective of each of `matrices`, given its off-diagonal `residuals`."""
    metric_count = matrices.shape[-1]
    ratios = np.linalg.solve(matrices - residuals * ~np.eye(metric_count, dtype=bool), matrices)
    return np.asarray(np.maximum(0, np.linalg.trace(ratios) - np.linalg.slogdet(ratios)[1] - metric_count))


def scale_fit_indices(fit: pd.Series, null_discrepancy: float) -> pd.Series:
    """Return `fit` with χ² scaled so that an objective of `null_discrepancy` gives its degrees of freedom.

    The scaling never raises χ².
    """
    df = round(fit["df"])
    multiplier = df / max(null_discrepancy, 1e-12)
    if multiplier * fit["objective"] >= fit["chi2"]:
        return fit
    null_objective_per_df = fit["null_objective"] / fit["null_df"]
    indices = _compute_likelihood_indices(fit["objective"], null_objective_per_df, df, multiplier + 1, multiplier)
    return pd.Series(fit.to_dict() | indices | {"null_chi2": fit["null_objective"] * multiplier}, dtype=float)


def _compute_likelihood_indices(
    objective: float, null_objective_per_df: float, df: int, sample_size: float, multiplier: float
) -> dict[str, float]:
    """Return the indices that follow from χ² = `objective` × `multiplier`."""
    chi2 = objective * multiplier
    if not df:
        return {"objective": objective, "chi2": chi2}
    lower, upper = (_solve_noncentrality(chi2, df, (1 + sign * RMSEA_CONFIDENCE_LEVEL) / 2) for sign in (1, -1))
    return {
        "objective": objective,
        "chi2": chi2,
        "p": special.chdtrc(df, chi2),
        "tli": (null_objective_per_df - objective / df) / (null_objective_per_df - 1 / multiplier),
        "rmsea": np.sqrt(max(chi2 / (df * sample_size) - 1 / (sample_size - 1), 0)),
        "rmsea_lower": np.sqrt(lower / ((sample_size - 1) * df)),
        "rmsea_upper": np.sqrt(upper / ((sample_size - 1) * df)),
        "bic": chi2 - df * np.log(sample_size),
    }


def _solve_noncentrality(chi2: float, df: int, probability: float) -> float:
    """Return the noncentrality at which `chi2` is the `probability` quantile, or 0 if there is none."""
    return float(special.chndtrinc(chi2, df, probability)) if special.chdtr(df, chi2) > probability else 0.0
