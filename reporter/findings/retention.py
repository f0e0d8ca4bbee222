"""How far the retention rules agree."""

from dataclasses import dataclass

from reporter.stats.retention import RetentionCriteria


@dataclass(frozen=True)
class RuleAgreement:
    """The range of the rules' counts. `alternative_counts` are those that `auto` almost chose."""

    min_count: int
    max_count: int
    alternative_counts: tuple[int, ...]


def assess_agreement(retention: RetentionCriteria) -> RuleAgreement:
    counts = [count for count in retention.counts_by_rule.values() if count is not None]
    alternative_counts = {
        index if test.is_retained else index + 1
        for index, test in enumerate(retention.auto_tests)
        if test.is_borderline
    }
    return RuleAgreement(min(counts), max(counts), tuple(sorted(alternative_counts)))
