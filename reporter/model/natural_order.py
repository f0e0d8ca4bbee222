"""The order in which people sort labels: "Year 9" before "Year 10", whatever the case."""

import re

_NUMBER = re.compile(r"([0-9]{1,18})")


def get_natural_sort_key(text: str) -> tuple[list[str | int], str]:
    parts = _NUMBER.split(text.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], text
