"""Text from users and servers, made safe for a header or a log line."""

import re

_WHITESPACE_PATTERN = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")


def collapse_whitespace(text: str) -> str:
    """Replace each run of whitespace and control characters in `text` with one space, and strip the ends."""
    return _WHITESPACE_PATTERN.sub(" ", text).strip()
