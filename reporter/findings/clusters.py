"""What distinguishes each cluster of athletes."""

from dataclasses import dataclass

from reporter.analysis.session import AnalysisSession
from reporter.model.squad import Metric

# A cluster is described by the metrics in which its mean is this many standard deviations from the squad's.
MIN_DISTINCTIVE_Z = 0.5


@dataclass(frozen=True)
class ClusterSummary:
    """`metrics_by_verdict` maps "better", "worse", "higher" and "lower" to metrics, the most distinctive first."""

    number: int
    athlete_ids: list[str]
    representative_id: str
    metrics_by_verdict: dict[str, list[Metric]]


def describe_clusters(session: AnalysisSession) -> list[ClusterSummary]:
    components = session.multivariate.retained_components
    if not components or not (clusters := components.clusters):
        return []
    values = session.multivariate.sample.values.loc[clusters.labels.index]
    means = ((values - values.mean()) / values.std()).groupby(clusters.labels).mean().fillna(0)
    summaries = []
    for label in means.index.tolist():
        z_scores = means.loc[label].sort_values(key=abs, ascending=False, kind="stable")
        by_verdict: dict[str, list[Metric]] = {verdict: [] for verdict in ("better", "higher", "worse", "lower")}
        for name, z_score in z_scores[z_scores.abs() >= MIN_DISTINCTIVE_Z].items():
            metric = session.squad.metrics[str(name)]
            by_verdict[(("worse", "better") if metric.better else ("lower", "higher"))[bool(z_score > 0)]].append(
                metric
            )
        athlete_ids = clusters.labels.index[clusters.labels == label].tolist()
        non_empty = {verdict: metrics for verdict, metrics in by_verdict.items() if metrics}
        summaries.append(ClusterSummary(label + 1, athlete_ids, clusters.representative_ids[label], non_empty))
    return summaries
