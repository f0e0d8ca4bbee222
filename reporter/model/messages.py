"""Content that is not yet worded or formatted. `i18n.Localiser` turns it into text in the reader's language."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from reporter.model.squad import Metric

# One of the classes below, a Metric (its label), an int (a count), a float (two decimals), a str (user text), a list or
# tuple (a Series with its defaults), or None (nothing).
type Content = Any


class Message:
    """A whole sentence or label: the macro `name` in templates/`template`.html, called with `parameters`."""

    __slots__ = ("name", "parameters", "template")

    def __init__(self, template: str, name: str, /, **parameters: Content) -> None:
        self.template, self.name, self.parameters = template, name, parameters

    def __repr__(self) -> str:
        return f"Message({self.template!r}, {self.name!r}, {self.parameters!r})"


class Sentences:
    """Whole sentences that follow one another. Falsy `items` are dropped."""

    __slots__ = ("items",)

    def __init__(self, *items: Content) -> None:
        self.items = [item for item in items if item]

    def __bool__(self) -> bool:
        return bool(self.items)


@dataclass(frozen=True, slots=True)
class Series:
    """A list. Beyond `max_count` + 1 items, the first `max_count` are shown and the others counted."""

    items: Sequence[Content]
    max_count: int = 6
    style: Literal["and", "or", "comma", "semicolon", "dot"] = "and"


@dataclass(frozen=True, slots=True)
class Strong:
    content: Content


@dataclass(frozen=True, slots=True)
class Quoted:
    """User text in quotation marks, truncated to `max_length` characters."""

    text: str
    max_length: int = 60


@dataclass(frozen=True, slots=True)
class AthleteName:
    """The display name of the athlete with this id."""

    athlete_id: str


@dataclass(frozen=True, slots=True)
class Number:
    value: float | None
    decimals: int = 2
    signed: bool = False


@dataclass(frozen=True, slots=True)
class Significant:
    value: float
    digits: int = 3


@dataclass(frozen=True, slots=True)
class Percent:
    """`value` is out of 100."""

    value: float
    decimals: int = 0


@dataclass(frozen=True, slots=True)
class PValue:
    """Formatted with its symbol, as "p = 0.03" or "p < 0.001"."""

    value: float


@dataclass(frozen=True, slots=True)
class Ordinal:
    value: int


@dataclass(frozen=True, slots=True)
class Result:
    """A value of `metric`, in its notation."""

    value: float
    metric: Metric
    with_unit: bool = True


@dataclass(frozen=True, slots=True)
class Difference:
    """A distance between two values of `metric`, with its unit."""

    value: float
    metric: Metric
    signed: bool = False


@dataclass(frozen=True, slots=True)
class Day:
    """`number` counts days from 1970. `skeleton` is a CLDR date skeleton."""

    number: float
    skeleton: Literal["yMMMd", "MMMd", "yMMM", "MMM"] = "yMMMd"
