"""An athlete's page. It holds nothing of any other athlete but unnamed marks."""

import math
from dataclasses import replace
from functools import cached_property, partial
from itertools import batched

from reporter.analysis.ranking import OVERALL
from reporter.documents.context import PageContext
from reporter.documents.layout import SPACIOUS_ROW_PADDING, estimate_height, get_free_height
from reporter.documents.model import Block, Card, Cards, Dialog, Document, Paragraph, Table
from reporter.documents.phrases import (
    describe_short_rank,
    get_athlete_findings,
    name_athlete,
    name_composite,
    name_group,
    sort_metrics,
    word,
)
from reporter.documents.profile.figures import ProfileFigures
from reporter.documents.profile.lead import describe_lead
from reporter.documents.profile.table import AthleteData, ResultsTable
from reporter.documents.selection import select_map_qualities
from reporter.findings.athletes import MIN_GROUP_SIZE_FOR_QUARTILES, CompositeResult
from reporter.findings.lead import summarise_athlete
from reporter.model.messages import Content, Day, Message, Sentences, Series, Strong

_MAX_CARDS_IN_ROW, _MAX_CARDS = 6, 8
# Left free at the foot of the page, since heights are estimates.
_SAFETY_MARGIN = 8
_DIALOG_FIGURE_HEIGHT = 400

message = partial(Message, "profile/content")


class ProfileBuilder:
    """Builds the pages of the athletes in the scope of `context`, which are given as rows of the squad."""

    def __init__(self, context: PageContext) -> None:
        self._context, self._findings = context, get_athlete_findings(context)
        # A report on part of the squad may hold no result of anyone else, even unnamed.
        self._table = ResultsTable(context, has_strips=context.scope.athlete_ids is None)
        self._figures = ProfileFigures(context, self._table.indices)

    def build_lead(self, athlete_index: int) -> Sentences:
        return self._describe_lead(self._read_athlete(athlete_index))

    def build_document(self, athlete_index: int) -> Document:
        context, athlete = self._context, self._read_athlete(athlete_index)
        blocks = self._build_text_blocks(athlete, self._table)
        document = Document(
            "profile",
            context.squad.names.iat[athlete_index],
            context.title,
            self._describe_group(athlete),
            blocks,
            context.localiser,
        )
        key = self._list_key_sentences(athlete)
        longest_key = Paragraph(Sentences(*key, message("key_charts")), "key")
        free_height = get_free_height(context, document) - estimate_height(context, [longest_key]) - _SAFETY_MARGIN
        history = self._figures.build_history(athlete, free_height)
        figures = [history] if history else self._figures.build_standing(athlete, free_height)
        key_paragraph = longest_key if history and history.blocks else Paragraph(Sentences(*key), "key")
        spare_height = free_height - estimate_height(context, figures)
        if isinstance(table := blocks[-1], Table) and spare_height > SPACIOUS_ROW_PADDING * len(table.rows):
            blocks[-1] = replace(table, is_spacious=True)
        return replace(document, blocks=[*blocks, *figures, key_paragraph])

    def build_dialog(self, athlete_index: int, has_figures: bool) -> Dialog:
        """Return the athlete's details for the HTML report."""
        athlete = self._read_athlete(athlete_index)
        blocks = self._build_text_blocks(athlete, self._table if has_figures else self._plain_table)
        history = self._figures.build_history(athlete, _DIALOG_FIGURE_HEIGHT) if has_figures else None
        name = name_athlete(self._context, athlete_index)
        dialog_blocks = [*blocks, *(history.blocks if history else ())]
        return Dialog(get_dialog_id(self._context, athlete_index), name, self._describe_group(athlete), dialog_blocks)

    @cached_property
    def _plain_table(self) -> ResultsTable:
        return ResultsTable(self._context, has_strips=False)

    def _read_athlete(self, index: int) -> AthleteData:
        findings = self._findings
        return AthleteData(
            index,
            findings.get_results(index),
            findings.get_changes(index),
            findings.get_targets(index),
            findings.get_alerts(index),
            findings.get_reference_day(index),
        )

    def _describe_lead(self, athlete: AthleteData) -> Sentences:
        summary = summarise_athlete(self._findings, athlete.index, athlete.results, athlete.changes)
        return describe_lead(self._context, summary, athlete.reference_day)

    @cached_property
    def _comments(self) -> list[str] | None:
        column = self._context.spec.profiles.comment
        return self._context.squad.get_comments(column, "[profiles] comment").tolist() if column else None

    def _build_text_blocks(self, athlete: AthleteData, table: ResultsTable) -> list[Block]:
        blocks: list[Block] = [Paragraph(self._describe_lead(athlete), "lead"), *self._build_cards(athlete)]
        if self._comments and (comment := self._comments[athlete.index]):
            blocks.append(Paragraph(Sentences(Strong(message("comment_label")), comment), "comment"))
        return [*blocks, table.build(athlete)] if table.indices else blocks

    def _describe_group(self, athlete: AthleteData) -> Content:
        context, group = self._context, self._findings.get_group(athlete.index)
        own_labels = tuple(context.squad.groups.iloc[athlete.index]) if self._is_widened(athlete) else group.labels
        name, count = name_group(context, group.labels), len(group.members)
        if not group.is_ranked:
            comparison = word("with_detail", item=name, detail=word("athlete_count", count=count))
        elif group.labels:
            comparison = message("compared_in_group", group=name, count=count)
        else:
            comparison = message("compared_in_squad", count=count)
        guest = message("guest") if context.squad.supplementary.iat[athlete.index] else None
        own_group = name_group(context, own_labels) if own_labels != group.labels else None
        return Series([None if athlete.day is None else Day(athlete.day), guest, own_group, comparison], style="dot")

    def _is_widened(self, athlete: AthleteData) -> bool:
        return bool(self._context.session.standings.comparison_groups.is_widened[athlete.index])

    @cached_property
    def _card_indices(self) -> list[int]:
        """The composites that get a card. That of a single metric would repeat its row, and size is no achievement."""
        composites = self._context.session.standings.composites
        has_judged = any(composite.is_judged for composite in composites)
        return [
            index
            for index, composite in enumerate(composites)
            if len(composite.metrics) > 1 and composite.is_judged == has_judged
        ][:_MAX_CARDS]

    def _build_cards(self, athlete: AthleteData) -> list[Block]:
        group = self._findings.get_group(athlete.index)
        if not group.is_ranked or len(group.members) < 2:
            return []
        results = self._findings.get_composites(athlete.index)
        cards = [self._build_card(results[index]) for index in self._card_indices]
        row_size = len(cards) if len(cards) <= _MAX_CARDS_IN_ROW else math.ceil(len(cards) / 2)
        return [Cards(row) for row in batched(cards, max(1, row_size), strict=False)]

    def _build_card(self, result: CompositeResult) -> Card:
        title = name_composite(self._context, result.composite)
        if not result.rank.is_known:
            return Card(title, "–", message("too_few_done" if result.tested_count else "not_tested"))
        size = int(result.rank.size)
        note = word("of_size", size=size) if result.composite.is_judged else message("highest_of", size=size)
        return Card(title, describe_short_rank(result.rank), note)

    def _list_key_sentences(self, athlete: AthleteData) -> list[Content]:
        context, table, group = self._context, self._table, self._findings.get_group(athlete.index)
        results = [athlete.results[index] for index in table.indices]
        sentences: list[Content] = []
        if table.has_strips and any(result.rank.size >= MIN_GROUP_SIZE_FOR_QUARTILES for result in results):
            has_target = any(not math.isnan(target.target) for target in athlete.targets)
            sentences.append(message("key_strip_with_target" if has_target else "key_strip"))
        if group.is_ranked and not any(result.metric.better for result in results):
            sentences.append(message("key_all_undirected"))
        elif group.is_ranked and table.marks_undirected:
            sentences.append(message("key_undirected"))
        if group.is_ranked and self._is_widened(athlete):
            sentences.append(message("key_widened", count=context.spec.profiles.min_group))
        if group.is_ranked:
            sentences += self._quality_sentences
        if context.session.standings.is_penalised[athlete.index]:
            sentences.append(Message("report/squad", "key_missed_metrics"))
        if (
            any(not context.scope.is_shared(result.metric.name) for result in results)
            and context.scope.audience == "profile"
        ):
            sentences.append(
                message(
                    "key_private",
                    metrics=[result.metric for result in results if not context.scope.is_shared(result.metric.name)],
                )
            )
        if table.has_changes and any(athlete.changes):
            is_judged = any(change and change.verdict for change in athlete.changes)
            sentences.append(message("key_change" if is_judged else "key_change_unknown"))
        if any(result.metric.current != "latest" for result in results) and context.squad.timeline:
            sentences.append(message("key_combined", day=Day(context.squad.timeline.calendar.since)))
        sentences.append(self._describe_norms(athlete))
        if len(results) < len(athlete.results):
            sentences.append(message("key_unlisted", shown=len(results), total=len(athlete.results)))
        return sentences

    @cached_property
    def _quality_sentences(self) -> list[Content]:
        """The tests of each quality on a card or on the map, unless the headings of the table give them."""
        context, has_headings = self._context, len(self._table.sections) > 1
        shown = [context.session.standings.composites[index] for index in self._card_indices]
        if not self._table.has_changes:
            shown += [quality for quality, _ in context.compute_once(select_map_qualities) or ()]
        return [
            message(
                "key_quality",
                quality=name_composite(context, quality),
                metrics=Series(sort_metrics(context, quality.metrics), 4),
            )
            for quality in {quality.key: quality for quality in shown}.values()
            if quality.key != OVERALL and not (has_headings and quality.metrics[0].quality)
        ]

    def _describe_norms(self, athlete: AthleteData) -> Content:
        norms = self._context.session.monitoring.norms
        if norms is None:
            return None
        label_indices = dict.fromkeys(norms.label_indices[athlete.index, self._findings.column_indices].tolist())
        labels = [norms.labels[index] for index in label_indices if index >= 0]
        if not labels:
            return Sentences(message("key_no_norms"), message("key_percentile"))
        return message("key_norms", norms=Series(labels, 4, "semicolon"))


def get_dialog_id(context: PageContext, athlete_index: int) -> str:
    """Return an id that does not depend on athletes outside the scope."""
    return f"athlete-{get_athlete_findings(context).athlete_indices.searchsorted(athlete_index) + 1}"
