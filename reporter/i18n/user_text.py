"""Preparation of users' text for a line of a page."""

import re

_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\U00010800-\U00010fff\U0001e800-\U0001efff]")
_DIRECTION_CONTROLS = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_LEFT_TO_RIGHT_MARK = "\u200e"


def isolate_text(text: str) -> str:
    """Return `text` such that its writing direction cannot reorder the text around it."""
    if text.isascii():
        return text
    text = _DIRECTION_CONTROLS.sub("", text)
    if not _RIGHT_TO_LEFT.search(text):
        return text
    # The marks serve layout engines that predate the isolate characters.
    return f"{_LEFT_TO_RIGHT_MARK}\u2068{text}\u2069{_LEFT_TO_RIGHT_MARK}"


def truncate_middle(text: str, max_length: int) -> str:
    """Cut `text` to `max_length` characters from the middle, since long names tend to differ at their ends."""
    if len(text) <= max_length:
        return text
    tail_length = max_length // 3
    return f"{text[: max_length - tail_length - 1].rstrip()}…{text[-tail_length:].lstrip()}"
