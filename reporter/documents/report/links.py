"""Links from an athlete's name to their details in the HTML report."""

from reporter.documents.context import PageContext
from reporter.documents.model import Block
from reporter.documents.phrases import get_athlete_findings
from reporter.documents.profile.builder import ProfileBuilder, get_dialog_id
from reporter.documents.selection import select_listed_metrics

# Above these numbers of results, the details have no pictures, and then are left out, so that the file opens quickly.
_MAX_RESULTS_WITH_FIGURES, _MAX_RESULTS_WITH_DETAILS = 900, 30_000


def _count_results(context: PageContext) -> int:
    return len(get_athlete_findings(context).athlete_indices) * len(context.compute_once(select_listed_metrics))


def get_link(context: PageContext, athlete_index: int) -> str | None:
    return get_dialog_id(context, athlete_index) if _count_results(context) <= _MAX_RESULTS_WITH_DETAILS else None


def build_dialogs(context: PageContext) -> list[Block]:
    if _count_results(context) > _MAX_RESULTS_WITH_DETAILS:
        return []
    builder = ProfileBuilder(context)
    has_figures = _count_results(context) <= _MAX_RESULTS_WITH_FIGURES and context.scope.athlete_ids is None
    return [
        builder.build_dialog(index, has_figures) for index in get_athlete_findings(context).athlete_indices.tolist()
    ]
