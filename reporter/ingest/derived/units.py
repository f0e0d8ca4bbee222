"""Inference of a formula's unit from the units of its inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from reporter.ingest.derived.formula import Formula

_SUPERSCRIPTS = {1: "", 2: "²", 3: "³"}


@dataclass(frozen=True)
class _Quantity:
    """A product of units with `exponents`, multiplied by `scale`. It is a plain number if `is_constant`."""

    exponents: Mapping[str, float] = field(default_factory=dict)
    scale: float = 1.0
    is_constant: bool = False
    # The number of summed terms, so that (a + b) / 2 is recognised as a mean and not as a change of unit.
    term_count: int = 1


def infer_unit(formula: Formula, input_units: Mapping[str, str]) -> str:
    """Return the unit of `formula`, or "" where it is not certain: a constant factor may be a unit conversion."""

    def load_operand(operand: float | str) -> _Quantity | None:
        if not isinstance(operand, str):
            return _Quantity(scale=operand, is_constant=True)
        return _Quantity({input_units[operand]: 1}) if input_units[operand] else None

    quantity = formula.fold(load_operand, _apply_operation)
    if quantity is None:
        return ""
    if not quantity.exponents:
        return "%" if quantity.scale == 100 else ""
    return _format_unit(quantity.exponents) if quantity.scale == 1 else ""


def _apply_operation(name: str, operands: list[_Quantity | None]) -> _Quantity | None:
    quantities = [operand for operand in operands if operand is not None]
    if len(quantities) < len(operands):
        return None
    first, last = quantities[0], quantities[-1]
    match name:
        case "abs" | "negate" if not first.is_constant:
            return first
        case "+" | "-" | "min" | "max":
            terms = [quantity for quantity in quantities if not quantity.is_constant]
            if not terms or any((term.exponents, term.scale) != (terms[0].exponents, terms[0].scale) for term in terms):
                return None
            return replace(terms[0], term_count=sum(term.term_count for term in terms) if name == "+" else 1)
        case "/" if last.is_constant and last.scale == first.term_count:
            return replace(first, term_count=1)
        case "*" | "/" if last.scale:
            sign = 1 if name == "*" else -1
            exponents = {
                unit: exponent
                for unit in {**first.exponents, **last.exponents}
                if (exponent := first.exponents.get(unit, 0) + sign * last.exponents.get(unit, 0))
            }
            scale = first.scale * last.scale if name == "*" else first.scale / last.scale
            return _Quantity(exponents, scale, first.is_constant and last.is_constant)
        case "^" if last.is_constant and first.scale == 1 and not first.is_constant:
            return _Quantity({unit: exponent * last.scale for unit, exponent in first.exponents.items()})
    return None


def _format_unit(exponents: Mapping[str, float]) -> str:
    """Format a single unit or a quotient of two simple ones, such as kg/m²; return "" for any other."""
    if list(exponents.values()) == [1]:
        return next(iter(exponents))
    if any(abs(exponent) not in _SUPERSCRIPTS or not unit.isalpha() for unit, exponent in exponents.items()):
        return ""
    numerator, denominator = (
        [unit + _SUPERSCRIPTS[int(abs(exponent))] for unit, exponent in exponents.items() if exponent * sign > 0]
        for sign in (1, -1)
    )
    return "/".join(["·".join(numerator), *denominator]) if numerator and len(denominator) <= 1 else ""
