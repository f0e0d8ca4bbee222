"""Parsing of a formula to postfix instructions, and their evaluation on arrays. No formula is run as code."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import NamedTuple

import numpy as np

from reporter._typing import Array

MAX_LENGTH = 1000
MAX_DEPTH = 32
# The squares and sums of larger results would overflow in the statistics.
_MAX_MAGNITUDE = 1e100

_UNARY_FUNCTIONS: dict[str, np.ufunc] = {"abs": np.abs, "sqrt": np.sqrt, "log": np.log}
_VARIADIC_FUNCTIONS: dict[str, np.ufunc] = {"min": np.minimum, "max": np.maximum}
_OPERATORS: dict[str, np.ufunc] = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide, "^": np.power}
_UFUNCS = _UNARY_FUNCTIONS | _VARIADIC_FUNCTIONS | _OPERATORS | {"negate": np.negative}
_OPERATOR_SPELLINGS = {"**": "^", "×": "*", "÷": "/", "−": "-", "–": "-"}
_TOKEN_PATTERN = re.compile(
    r"`(?P<quoted>[^`]+)`|(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)"
    r"|(?P<name>[^\W\d]\w*)|(?P<symbol>\*\*|\S)"
)
_QUOTING_HINT = "A name with spaces, symbols or a leading digit needs backticks: `Jump force`."


class FormulaSyntaxError(ValueError):
    """The message completes a sentence whose subject is the formula."""


class Operation(NamedTuple):
    name: str
    operand_count: int


@dataclass(frozen=True)
class Formula:
    """`instructions` are in postfix order: a float is a constant, and a string is the name of an input."""

    instructions: tuple[float | str | Operation, ...]

    @property
    def input_names(self) -> list[str]:
        return list(dict.fromkeys(instruction for instruction in self.instructions if isinstance(instruction, str)))

    def fold[T](self, load_operand: Callable[[float | str], T], apply_operation: Callable[[str, list[T]], T]) -> T:
        """Run the instructions on a stack, with `load_operand` for constants and inputs."""
        stack: list[T] = []
        for instruction in self.instructions:
            if isinstance(instruction, Operation):
                start = len(stack) - instruction.operand_count
                stack[start:] = [apply_operation(instruction.name, stack[start:])]
            else:
                stack.append(load_operand(instruction))
        return stack.pop()

    def evaluate(self, inputs: Mapping[str, Array]) -> Array:
        """Return the result for each element of `inputs`: NaN where an input is NaN or any step is undefined."""
        with np.errstate(all="ignore"):
            return self.fold(lambda item: inputs[item] if isinstance(item, str) else np.array(item), _apply_ufunc)


def _apply_ufunc(name: str, operands: Sequence[Array]) -> Array:
    result = _UFUNCS[name](operands[0]) if len(operands) == 1 else reduce(_UFUNCS[name], operands)
    # NaN ^ 0 and 1 ^ NaN are 1 in IEEE arithmetic, so the operands are tested as well as the result.
    is_defined = reduce(np.logical_and, (np.abs(values) <= _MAX_MAGNITUDE for values in (result, *operands)))
    return np.where(is_defined, result, np.nan)


def parse_formula(text: str) -> Formula:
    """Parse `text`, or raise a FormulaSyntaxError that gives the position of the error."""
    if len(text) > MAX_LENGTH:
        raise FormulaSyntaxError(f"has {len(text):,} characters, and the limit is {MAX_LENGTH:,}.")
    formula = _Parser(text).parse()
    if not formula.input_names:
        raise FormulaSyntaxError("uses no metric or column. A name that is a number needs backticks: `505`.")
    return formula


class _Token(NamedTuple):
    kind: str
    text: str
    position: int


class _Parser:
    """Recursive descent. `^` binds tightest and associates to the right, as in mathematics."""

    def __init__(self, text: str) -> None:
        matches = ((match.lastgroup or "", match) for match in _TOKEN_PATTERN.finditer(text))
        tokens = [_Token(kind, match[kind], match.start() + 1) for kind, match in matches]
        self._pending_tokens = [_Token("end", "", len(text) + 1), *reversed(tokens)]
        self._instructions: list[float | str | Operation] = []

    def parse(self) -> Formula:
        self._parse_sum(0)
        if self._pending_tokens[-1].kind != "end":
            raise _make_token_error(self._pending_tokens[-1], "an operator (+ - * / ^)")
        return Formula(tuple(self._instructions))

    def _accept_symbol(self, *symbols: str) -> str | None:
        """Consume and return the next token if it is one of `symbols`."""
        token = self._pending_tokens[-1]
        symbol = _OPERATOR_SPELLINGS.get(token.text, token.text)
        if token.kind != "symbol" or symbol not in symbols:
            return None
        self._pending_tokens.pop()
        return symbol

    def _expect_closing_parenthesis(self) -> None:
        if not self._accept_symbol(")"):
            raise _make_token_error(self._pending_tokens[-1], 'an operator or ")"')

    def _parse_sum(self, depth: int) -> None:
        self._parse_product(depth)
        while operator := self._accept_symbol("+", "-"):
            self._parse_product(depth)
            self._instructions.append(Operation(operator, 2))

    def _parse_product(self, depth: int) -> None:
        self._parse_factor(depth)
        while operator := self._accept_symbol("*", "/"):
            self._parse_factor(depth)
            self._instructions.append(Operation(operator, 2))

    def _parse_factor(self, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise FormulaSyntaxError(f"is nested more than {MAX_DEPTH} levels deep.")
        if sign := self._accept_symbol("+", "-"):
            self._parse_factor(depth + 1)
            if sign == "-":
                self._instructions.append(Operation("negate", 1))
            return
        self._parse_operand(depth)
        if self._accept_symbol("^"):
            self._parse_factor(depth + 1)
            self._instructions.append(Operation("^", 2))

    def _parse_operand(self, depth: int) -> None:
        if self._accept_symbol("("):
            self._parse_sum(depth + 1)
            self._expect_closing_parenthesis()
            return
        token = self._pending_tokens.pop()
        if token.kind == "number":
            if float(token.text) > _MAX_MAGNITUDE:
                raise FormulaSyntaxError(f"has a number above {_MAX_MAGNITUDE:g} at character {token.position}.")
            self._instructions.append(float(token.text))
        elif token.kind == "name" and self._accept_symbol("("):
            self._parse_call(token.text, depth + 1)
        elif token.kind in ("name", "quoted"):
            self._instructions.append(token.text.strip())
        else:
            raise _make_token_error(token, 'a name, a number or "("')

    def _parse_call(self, name: str, depth: int) -> None:
        function = name.lower()
        if function not in _UNARY_FUNCTIONS | _VARIADIC_FUNCTIONS:
            functions = ", ".join([*_UNARY_FUNCTIONS, *_VARIADIC_FUNCTIONS])
            raise FormulaSyntaxError(f'calls "{name}", but the functions are {functions}. {_QUOTING_HINT}')
        argument_count = 0
        while argument_count == 0 or self._accept_symbol(","):
            self._parse_sum(depth)
            argument_count += 1
        self._expect_closing_parenthesis()
        if (argument_count == 1) != (function in _UNARY_FUNCTIONS):
            expected = "one argument" if function in _UNARY_FUNCTIONS else "two or more arguments"
            raise FormulaSyntaxError(f"gives {function} {argument_count}, but it takes {expected}.")
        self._instructions.append(Operation(function, argument_count))


def _make_token_error(token: _Token, expected: str) -> FormulaSyntaxError:
    if token.kind == "end":
        return FormulaSyntaxError(f"ends where {expected} is expected.")
    if token.text == "`":
        return FormulaSyntaxError(f"has an unmatched backtick at character {token.position}.")
    hint = "Decimals take a point: 0.67." if token.text == "," else _QUOTING_HINT
    return FormulaSyntaxError(f'has "{token.text}" at character {token.position}, where {expected} is expected. {hint}')
