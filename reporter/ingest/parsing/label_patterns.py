"""What the values of a text column say: sides, trial numbers or stages of a season."""

import re
from collections.abc import Collection, Mapping

from reporter.ingest.parsing.month_names import find_month
from reporter.ingest.parsing.normalisation import normalise_name, split_words
from reporter.ingest.parsing.number_grammar import parse_number

_LEFT_WORDS = {"left", "l", "lt", "links", "gauche", "izquierda", "dominant", "injured", "involved"}
_RIGHT_WORDS = {"right", "r", "rt", "rechts", "droite", "derecha", "non-dominant", "uninjured", "uninvolved"}
_ORDINALS = {
    "first",
    "second",
    "third",
    "fourth",
    "fifth",
    "one",
    "two",
    "three",
    "four",
    "five",
    "i",
    "ii",
    "iii",
    "iv",
}
# 2nd, T3, "Trial 2 of 3", or a test's name and a counter as in "Countermovement Jump:2".
_NUMBERED_TRIAL = re.compile(
    r"(?P<stem>\D*?)[ :#_.(-]*(?:0?\d|1[0-2]|(?<=[a-z ][:#])\d+)"
    r"(?:st|nd|rd|th|[.)º°]|(?: ?/ ?| of )\d+)?(?: (?:trial|attempt|try|rep))?"
)
_PART_WORDS = {
    "drill",
    "period",
    "half",
    "quarter",
    "q",
    "zone",
    "level",
    "stage",
    "lap",
    "split",
    "gate",
    "exercise",
    "u",
}
_STAGE_RANKS = {
    word: rank
    for rank, words in enumerate(
        (
            "pre pretest preseason baseline before start initial",
            "mid midseason during",
            "post posttest postseason after end final retest",
            "follow followup",
        )
    )
    for word in words.split()
}
_STAGE_WORDS = {
    "week",
    "wk",
    "w",
    "day",
    "month",
    "phase",
    "block",
    "season",
    "visit",
    "term",
    "spring",
    "summer",
    "autumn",
    "fall",
    "winter",
}


def are_side_labels(counts: Mapping[str, int], is_sparse: bool) -> bool:
    """Return whether labels with these `counts` are sides. The result 1.3 L and the note "sore left knee" are not."""
    left_count = right_count = 0
    for label, count in counts.items():
        words = set(re.split(r"[ _:,()]+", normalise_name(label)))
        if parse_number(label).form != "side":
            left_count += count * bool(words & _LEFT_WORDS)
            right_count += count * bool(words & _RIGHT_WORDS)
    labels = set(map(normalise_name, counts))
    has_bare_sides = bool(labels & _LEFT_WORDS and labels & _RIGHT_WORDS)
    is_mostly_sides = bool(left_count and right_count) and left_count + right_count >= sum(counts.values()) / 2
    return has_bare_sides or (is_mostly_sides and not is_sparse)


def strip_trial_number(label: str) -> str:
    """Return the normalised `label` without the number, letter or ordinal of a trial."""
    name = normalise_name(label)
    if (match := _NUMBERED_TRIAL.fullmatch(name)) and _PART_WORDS.isdisjoint(split_words(match["stem"])):
        return name if _STAGE_WORDS.intersection(split_words(match["stem"])) else match["stem"]
    words = [word for word in name.split() if word not in ("trial", "attempt", "try", "rep")]
    return "" if len(words) == 1 and (words[0] in _ORDINALS or words[0] in tuple("abcde")) else name


def are_stage_labels(labels: Collection[str]) -> bool:
    """Return whether all `labels` name a time, such as Pre, Week 2, March or 2024/25."""

    def is_stage(label: str) -> bool:
        words = split_words(label)
        is_season = bool(re.fullmatch(r"\d{4} ?[-/–] ?\d{2,4}", label))
        return is_season or any(word in _STAGE_RANKS or word in _STAGE_WORDS or find_month(word) for word in words)

    return all(map(is_stage, labels))


def sort_stage_labels(labels: list[str]) -> list[str]:
    """Return `labels` in their likely order in time: by words such as Pre and Post, by number, or else as given."""
    ranks = [
        next((_STAGE_RANKS[word] for word in split_words(label) if word in _STAGE_RANKS), None) for label in labels
    ]
    if None not in ranks and len(set(ranks)) == len(labels):
        return [label for _, label in sorted(zip(ranks, labels, strict=True))]
    if len({re.sub(r"\d+", "", label).casefold() for label in labels}) == 1:
        return sorted(labels, key=lambda label: [int(digits[:9]) for digits in re.findall(r"[0-9]+", label)])
    return labels
