"""Which metrics and qualities a page shows, where it cannot show all."""

import re
import zlib
from collections import Counter

import numpy as np

from reporter._typing import Array
from reporter.analysis.functional_data import find_curve_positions
from reporter.analysis.ranking import Composite
from reporter.documents.context import PageContext
from reporter.documents.phrases import get_athlete_findings, get_label_metric, name_composite, word
from reporter.figures import charts
from reporter.findings.highlights import get_quality_scores
from reporter.model.messages import Content

MAX_LISTED_METRICS = 120
_MAX_FIGURE_NAME_LENGTH = 60
_SAMPLED_METRIC_COUNT, _CURVE_SAMPLE_ROWS = 10, 500

type QualityScores = tuple[Composite, Array]


def select_listed_metrics(context: PageContext) -> list[int]:
    """Return indices into the metrics in scope: all, or an even sample of a curve or of a very wide table."""
    metrics = context.scope.metrics
    active = [index for index, metric in enumerate(metrics) if not metric.supplementary]
    names = [metrics[index].name for index in active]
    sample = context.squad.results.head(_CURVE_SAMPLE_ROWS)[names]
    if (
        len(active) > MAX_LISTED_METRICS
        or find_curve_positions(names, sample.fillna(sample.mean()).to_numpy()) is not None
    ):
        active = [active[index] for index in np.linspace(0, len(active) - 1, _SAMPLED_METRIC_COUNT).astype(int)]
    supplementary = [index for index, metric in enumerate(metrics) if metric.supplementary]
    return [*active, *supplementary][:MAX_LISTED_METRICS]


def select_map_qualities(context: PageContext) -> tuple[QualityScores, QualityScores] | None:
    """Return the first two qualities, those with a direction before those without."""
    qualities = sorted(get_quality_scores(get_athlete_findings(context)), key=lambda pair: not pair[0].is_judged)
    return (qualities[0], qualities[1]) if len(qualities) > 1 else None


def label_quadrants(context: PageContext, x_quality: Composite, y_quality: Composite) -> charts.QuadrantLabels:
    x_name, y_name = (quality.name or get_label_metric(quality) for quality in (x_quality, y_quality))
    corners: tuple[Content, ...]
    if x_quality.is_judged and y_quality.is_judged:
        corners = (
            word("stronger_in", quality=y_name),
            word("strong_in_both"),
            word("weak_in_both"),
            word("stronger_in", quality=x_name),
        )
    elif not x_quality.is_judged:
        corners = (
            word("higher_in", quality=y_name),
            word("high_in_both"),
            word("low_in_both"),
            word("higher_in", quality=x_name),
        )
    else:
        corners = tuple(
            word(f"{x_side}_and_{y_side}", first=x_name, second=y_name)
            for y_side in ("high", "low")
            for x_side in ("weak", "strong")
        )
    titles = name_composite(context, x_quality), name_composite(context, y_quality)
    return charts.QuadrantLabels(*map(context.format_text, (*titles, *corners)))


def make_figure_names(prefix: str, metric_names: list[str]) -> list[str]:
    """Return a distinct file stem for each of `metric_names`."""
    stems = [
        "_".join([prefix, *re.findall("[a-z0-9]+", name.lower())])[:_MAX_FIGURE_NAME_LENGTH] for name in metric_names
    ]
    counts = Counter(stems)
    return [
        stem if counts[stem] == 1 and stem != prefix else f"{stem}_{zlib.crc32(name.encode()):08x}"
        for stem, name in zip(stems, metric_names, strict=True)
    ]
