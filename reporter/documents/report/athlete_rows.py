"""The rows that the report's tables of athletes share: who is listed, in what order, and under which heading."""

import math
from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd

from reporter.documents.context import PageContext
from reporter.documents.model import Cell, Column, Medium, Row, Table
from reporter.documents.phrases import MAX_GROUP_LABEL_LENGTH, get_athlete_findings, name_athlete, name_group, word
from reporter.documents.report.links import get_link
from reporter.documents.report.qualities import has_several_groups
from reporter.figures.drawing import FULL_WIDTH
from reporter.figures.text_metrics import measure_text
from reporter.i18n.user_text import truncate_middle
from reporter.model.messages import Content, Message, Series

MAX_LISTED_ATHLETES = {"print": 100, "screen": 2000}
# Of a larger squad, this many are listed at the top and at the bottom.
EXTREME_COUNTS = {"print": 12, "screen": 100}
# Percentages of a printed table. The leading columns fit their text, as far as the others keep _MIN_COLUMN_WIDTH.
_MIN_NAME_WIDTH, _MAX_NAME_WIDTH, _MAX_GROUP_WIDTH, _MIN_COLUMN_WIDTH = 16, 26, 14, 8
# In pixels, as in templates/styles/report.css.
_FONT_SIZE, _CELL_PADDING = 8.5, 20

message = partial(Message, "report/squad")


@dataclass(frozen=True)
class AthleteRows:
    context: PageContext
    medium: Medium

    @property
    def is_complete(self) -> bool:
        return len(get_athlete_findings(self.context).athlete_indices) <= MAX_LISTED_ATHLETES[self.medium]

    @cached_property
    def indices(self) -> list[int]:
        """By group, then standing, then name. In a large squad, only the highest and lowest within their groups."""
        findings, standings, squad = (
            get_athlete_findings(self.context),
            self.context.session.standings,
            self.context.squad,
        )
        indices = findings.athlete_indices
        keys = pd.DataFrame(
            {
                "group": standings.comparison_groups.group_indices[indices],
                "score": 0.0,
                "name": squad.names.iloc[indices],
                "row": indices,
            }
        ).sort_index()
        if standings.has_overall:
            keys["score"] = -standings.composite_scores[keys["row"], 0]
        elif not self.is_complete:
            columns = squad.results.columns.get_indexer(
                pd.Index([metric.name for metric in self.context.scope.shared_metrics if not metric.supplementary])
            )
            z_scores = pd.DataFrame(standings.z_scores[np.ix_(keys["row"].to_numpy(), columns)], keys.index)
            keys["score"] = -z_scores.mean(axis=1).fillna(0).round(9)
        if not self.is_complete:
            count, scored = EXTREME_COUNTS[self.medium], keys.dropna()
            keys = pd.concat([scored.nsmallest(count, "score"), scored.iloc[::-1].nlargest(count, "score")]).assign(
                group=0
            )
        return list(dict.fromkeys(keys.sort_values(["group", "score", "name"], kind="stable")["row"].tolist()))

    @cached_property
    def is_grouped(self) -> bool:
        return self.context.compute_once(has_several_groups)

    @property
    def has_group_column(self) -> bool:
        """Print has heading rows instead, which sorting on screen would displace."""
        return self.is_grouped and (self.medium == "screen" or not self.is_complete)

    @cached_property
    def group_width(self) -> int:
        if not self.has_group_column:
            return 0
        groups = {get_athlete_findings(self.context).get_group(index) for index in self.indices}
        names = [message("ranked_in_heading"), *(name_group(self.context, group.labels) for group in groups)]
        return min(self._measure_column(names), _MAX_GROUP_WIDTH)

    @cached_property
    def name_width(self) -> int:
        return min(max(self._measure_column(map(self._name_athlete, self.indices)), _MIN_NAME_WIDTH), _MAX_NAME_WIDTH)

    def _measure_column(self, contents: Iterable[Content]) -> int:
        widths = (measure_text(self.context.format_text(content), _FONT_SIZE) for content in contents)
        return math.ceil(100 * (max(widths, default=0) + _CELL_PADDING) / FULL_WIDTH)

    def build_table(
        self,
        columns: Sequence[Column],
        build_cells: Callable[[int], Sequence[Cell]],
        footer: Sequence[Row] = (),
        omitted_indices: Container[int] = (),
    ) -> Table:
        """Return a table of names and groups, followed by `columns` with the cells of each athlete index."""
        context, rows, previous_group = self.context, [], None
        for position, index in enumerate(self.indices):
            if index in omitted_indices:
                continue
            group = get_athlete_findings(context).get_group(index)
            group_name = name_group(context, group.labels)
            if self.is_grouped and not self.has_group_column and group is not previous_group:
                heading = word("with_detail", item=group_name, detail=word("athlete_count", count=len(group.members)))
                if len(group.athletes) < len(group.members):
                    heading = word("labelled", label=message("ranked_in_heading"), value=heading)
                rows.append(Row([Cell(heading)], "group"))
            previous_group = group
            cells = [
                Cell(self._name_athlete(index), link=get_link(context, index)),
                *[Cell(group_name)] * self.has_group_column,
                *build_cells(index),
            ]
            rows.append(Row(cells, "divider" if not self.is_complete and position == len(self.indices) // 2 else ""))
        free_width = 100 - self.group_width - sum(column.width or _MIN_COLUMN_WIDTH for column in columns)
        leading = [Column(word("athlete_heading"), "left", max(min(self.name_width, free_width), _MIN_NAME_WIDTH))]
        leading += [Column(message("ranked_in_heading"), "left", self.group_width)] * self.has_group_column
        search_label = message("find_name_or_group") if self.is_grouped else word("find_name")
        return Table([*leading, *columns], rows, footer, "grid", is_sortable=True, search_label=search_label)

    def _name_athlete(self, index: int) -> Content:
        context, name = self.context, name_athlete(self.context, index)
        if context.squad.supplementary.iat[index]:
            return message("guest_name", name=name)
        is_widened = context.session.standings.comparison_groups.is_widened[index]
        if is_widened and (label := str(context.squad.groups.iat[index, -1])):
            return Series([name, truncate_middle(label, MAX_GROUP_LABEL_LENGTH)], style="dot")
        return name
