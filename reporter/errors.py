"""The two exceptions of the public API, and the collection of input errors so that all are reported together."""

import difflib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any


class InputIssue:
    """One error in the input: a stable `code` and `parameters` for programs, and a `message` for the user."""

    def __init__(self, code: str, message: str, /, **parameters: Any) -> None:
        self.code, self.message, self.parameters = code, message, parameters

    def __repr__(self) -> str:
        return f"InputIssue({self.code!r}, {self.message!r})"


class InputError(Exception):
    """Errors in the data, the spec or the call.

    Attributes
    ----------
    faults : list of str
        One message for each error, with its location and its fix.
    issues : list of InputIssue
        The same errors, each with a `code` and `parameters` that do not depend on its wording.
    """

    def __init__(self, *issues: InputIssue) -> None:
        super().__init__(*issues)
        self.issues = list({issue.message: issue for issue in issues}.values())
        self.faults = [issue.message for issue in self.issues]

    def __str__(self) -> str:
        return "\n".join(self.faults)


class BuildError(Exception):
    """A failure that the input did not cause, such as a full disk, a dead worker or a refused login."""


def make_input_error(code: str, message: str, /, **parameters: Any) -> InputError:
    """Return an InputError that holds one issue."""
    return InputError(InputIssue(code, message, **parameters))


class ErrorCollector:
    """Collects input errors across independent steps."""

    def __init__(self) -> None:
        self.issues: list[InputIssue] = []

    def add(self, issue: InputIssue) -> None:
        self.issues.append(issue)

    @contextmanager
    def collect(self) -> Iterator[None]:
        """Suppress an InputError raised in the block, and keep its issues."""
        try:
            yield
        except InputError as error:
            self.issues += error.issues

    def raise_if_any(self) -> None:
        if self.issues:
            raise InputError(*self.issues)


def suggest_match(word: str, choices: Iterable[str]) -> str:
    """Return a sentence that offers the element of `choices` nearest to `word`, or else lists the choices."""
    by_folded_case = {choice.casefold(): choice for choice in choices}
    prefix_matches = [folded for folded in by_folded_case if word and folded.startswith(word.casefold())]
    matches = difflib.get_close_matches(word.casefold(), by_folded_case, n=1) or prefix_matches
    if matches:
        return f'Did you mean "{by_folded_case[matches[0]]}"?'
    return f"The choices are {format_quoted_list(list(by_folded_case.values()), 20)}." if by_folded_case else ""


def format_quoted_list(items: Sequence[str], max_count: int = 8) -> str:
    """Quote and join the first `max_count` of `items`, and count the remainder."""
    text = ", ".join(f'"{item}"' for item in items[:max_count])
    return text if len(items) <= max_count else f"{text} and {len(items) - max_count} more"
