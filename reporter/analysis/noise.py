"""The proportion of each analysed metric's variance that is not measurement error."""

from collections.abc import Mapping

import pandas as pd

from reporter.analysis.monitoring.records import MetricReliability
from reporter.analysis.sample import AnalysisSample
from reporter.model.squad import Squad
from reporter.spec.validators import parse_percent


def estimate_reliabilities(
    squad: Squad, sample: AnalysisSample, repeatability: Mapping[str, MetricReliability]
) -> pd.Series:
    """Return the reliability of each metric of `sample` that has a `typical_error` in the spec, or `repeatability`."""
    error_fractions = {}
    for name in sample.values.columns:
        metric, results = squad.metrics[name], squad.results[name]
        if metric.typical_error is not None:
            percent = parse_percent(metric.typical_error)
            error_variance = ((results * percent / 100) ** 2).mean() if percent else float(metric.typical_error) ** 2
            error_fractions[name] = error_variance / metric.directed(results).var()
        elif name in repeatability:
            error_fractions[name] = 1 - repeatability[name].icc.value
    fractions = pd.Series(error_fractions, dtype=float)
    if sample.unadjusted is not None:
        # An adjustment removes true variance and none of the error.
        fractions *= sample.unadjusted[fractions.index].var() / sample.values[fractions.index].var()
    return 1 - fractions
