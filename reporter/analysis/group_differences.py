"""How the groups of each `[data] group` column differ, and which of those columns `adjust = "auto"` removes."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from reporter.analysis.preprocessing import Preprocessing
from reporter.model.squad import Squad
from reporter.stats.group_tests import GroupTest, compare_groups


@dataclass(frozen=True)
class GroupDifferences:
    """The groups of `column`, compared on the unadjusted values of `preprocessing`.

    Supplementary athletes and metrics, and athletes without a label, take no part.
    """

    column: str
    squad: Squad
    preprocessing: Preprocessing

    @cached_property
    def _labels(self) -> pd.Series:
        labels = self.squad.groups[self.column]
        return labels[(labels != "") & ~self.squad.supplementary]

    @cached_property
    def _metric_names(self) -> list[str]:
        names = (metric.name for metric in self.squad.tested if not metric.supplementary)
        return [name for name in names if name in self.preprocessing.metrics]

    def test_values(self, values: pd.DataFrame) -> GroupTest:
        """Compare the groups on athlete × metric `values`."""
        return compare_groups(values.loc[self._labels.index, self._metric_names], self._labels)

    @cached_property
    def _test(self) -> GroupTest:
        return self.test_values(self.preprocessing.unadjusted_values)

    @cached_property
    def _measured(self) -> pd.DataFrame:
        measured = self.squad.results.loc[self._labels.index, self._metric_names]
        asymmetries = [name for name in self._metric_names if self.squad.metrics[name].better == "zero"]
        measured[asymmetries] = measured[asymmetries].abs()
        return measured

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """Group × metric: the number of results."""
        return self._measured.groupby(self._labels).count()

    @cached_property
    def medians(self) -> pd.DataFrame:
        """Group × metric, as measured. An asymmetry counts by its magnitude."""
        return self._measured.groupby(self._labels).median()

    @property
    def eta2(self) -> pd.Series:
        """By metric: the proportion of variance that lies between the groups."""
        return self._test.eta2

    @property
    def p_values(self) -> pd.Series:
        return self._test.p_values

    @cached_property
    def is_significant(self) -> pd.Series:
        """By metric: whether the groups differ beyond chance, allowing for the number of metrics."""
        return self._test.is_significant

    @property
    def differs(self) -> bool:
        """Whether the groups differ beyond chance, in one metric or in all together."""
        return self._test.differs

    @property
    def is_distinct(self) -> bool:
        """Whether ranking the groups together would be unfair: they differ, also counting the groups of one."""
        if self.differs or not (self._labels.value_counts() == 1).any():
            return self.differs
        values = self.preprocessing.unadjusted_values.loc[self._labels.index, self._metric_names]
        return compare_groups(values, self._labels, min_size=1).differs


def select_group_columns(
    differences: dict[str, GroupDifferences], unadjusted: Preprocessing, athlete_ids: pd.Index
) -> list[str]:
    """Return the columns whose groups differ, either outright or once the others that differ are removed."""
    selected = [column for column, difference in differences.items() if difference.differs]
    if not selected or len(selected) == len(differences):
        return selected
    groups = differences[selected[0]].squad.groups
    residuals = unadjusted.with_adjustment(groups[selected], athlete_ids).values
    return [
        column
        for column, difference in differences.items()
        if column in selected or difference.test_values(residuals).differs
    ]
