"""Notes on what the analysis left out, filled in, removed or withheld. templates/notes/analysis.html words them."""

from collections.abc import Iterator

from reporter.analysis.disclosure import Disclosure
from reporter.analysis.multivariate import MultivariateAnalysis
from reporter.model.messages import AthleteName, Percent, Series
from reporter.model.notes import DataNote
from reporter.model.squad import Metric
from reporter.stats.adjustment import MIN_ADJUSTED_GROUP_SIZE

SMALL_SQUAD_SIZE = 15
_WARNING_PERCENT = 10
_MAX_NAMED_ATHLETES = 12


def list_analysis_notes(analysis: MultivariateAnalysis, disclosure: Disclosure) -> list[DataNote]:
    return [
        *_iter_athlete_notes(analysis),
        *_iter_metric_notes(analysis),
        *_iter_adjustment_notes(analysis),
        *_iter_privacy_notes(disclosure),
    ]


def _make_metric_note(code: str, metrics: list[Metric], *, is_warning: bool = False) -> DataNote:
    return DataNote(code, {"count": len(metrics), "metrics": Series(metrics, 8)}, is_warning)


def _make_athlete_note(code: str, ids: list[str], *, is_warning: bool = False) -> DataNote:
    names = Series([AthleteName(athlete_id) for athlete_id in sorted(ids)], _MAX_NAMED_ATHLETES)
    return DataNote(code, {"count": len(ids), "athletes": names}, is_warning)


def _iter_athlete_notes(analysis: MultivariateAnalysis) -> Iterator[DataNote]:
    squad, excluded = analysis.squad, analysis.sample.excluded_athletes
    if components := analysis.components:
        imputed_mask = components.result.imputed_mask
        if imputed_count := int(imputed_mask.sum()):
            percent = 100 * imputed_count / imputed_mask.size
            parameters = {"count": imputed_count, "percent": Percent(percent)}
            yield DataNote("imputed_results", parameters, percent >= _WARNING_PERCENT)
        if components.is_fitted and len(imputed_mask) < SMALL_SQUAD_SIZE:
            yield DataNote("small_sample", {"count": len(imputed_mask)}, is_warning=True)
    if ids := list(excluded[squad.weights[excluded] > 0]):
        is_dropped = analysis.spec.data.gaps == "drop" and not analysis.spec.analysis.model
        code = "incomplete_athletes" if is_dropped else "sparse_athletes"
        yield _make_athlete_note(code, ids, is_warning=100 * len(ids) > _WARNING_PERCENT * len(squad.results))
    if ids := list(squad.results.index[squad.supplementary]):
        yield _make_athlete_note("supplementary_athletes", ids)


def _iter_metric_notes(analysis: MultivariateAnalysis) -> Iterator[DataNote]:
    squad, excluded = analysis.squad, analysis.sample.excluded_metrics
    for reason in ("constant", "sparse", "empty", "explained"):
        if metrics := [squad.metrics[name] for name in excluded if excluded[name] == reason]:
            yield _make_metric_note(f"{reason}_metrics", metrics)
    active = [metric for metric in squad.tested if not metric.supplementary and metric.name in analysis.shared_names]
    if neutral := [metric for metric in active if not metric.better]:
        is_all = len(neutral) == len(active)
        yield DataNote("no_directions", is_warning=True) if is_all else _make_metric_note("neutral_metrics", neutral)


def _iter_adjustment_notes(analysis: MultivariateAnalysis) -> Iterator[DataNote]:
    preprocessing = analysis.preprocessing
    if columns := list(preprocessing.adjusted_columns):
        yield DataNote("adjusted_columns", {"columns": columns})
    covariates = preprocessing.covariates.reindex(analysis.sample.values.index)
    for column in preprocessing.adjustment.slopes:
        if missing_count := int(covariates[column].isna().sum()):
            yield DataNote("missing_covariate", {"count": missing_count, "column": column})
    if analysis.spec.analysis.model:
        return
    for column in preprocessing.adjustment.level_effects:
        sizes = covariates[column].value_counts()
        if groups := sorted(filter(None, sizes.index[sizes < MIN_ADJUSTED_GROUP_SIZE])):
            yield DataNote("partly_adjusted_groups", {"count": len(groups), "groups": groups, "column": column})
    if columns := analysis.refused_covariates:
        yield DataNote("hidden_covariates", {"count": len(columns), "columns": columns}, is_warning=True)


def _iter_privacy_notes(disclosure: Disclosure) -> Iterator[DataNote]:
    for audience in ("report", "profile"):
        if hidden := [metric for metric in disclosure.squad.tested if audience not in metric.show]:
            yield _make_metric_note(f"hidden_from_{audience}", hidden)
        entries = [entry for entry in disclosure.withheld if entry.audience == audience]
        for revealed in dict.fromkeys(entry.revealed for entry in entries):
            metrics = [entry.metric for entry in entries if entry.revealed == revealed]
            parameters = {"count": len(metrics), "metrics": Series(metrics, 20), "hidden": revealed}
            yield DataNote(f"withheld_from_{audience}", parameters, is_warning=True)
