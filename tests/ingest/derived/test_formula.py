"""Parsing and evaluation of formulas, and the units inferred for them."""

import math
import random

import numpy as np
import pytest

from reporter.ingest.derived.formula import MAX_DEPTH, FormulaSyntaxError, parse_formula
from reporter.ingest.derived.units import infer_unit

INPUTS = {"a": 6.0, "b": 3.0, "Größe": 2.0, "Jump (Left) [cm]": 40.0, "zero": 0.0, "gap": math.nan}


def evaluate_formula(text):
    formula = parse_formula(text)
    return formula.evaluate({name: np.array([INPUTS.get(name, 1.0)]) for name in formula.input_names})[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a - b - 1", 2),
        ("a / b / 2", 1),
        ("a + b * 2", 12),
        ("-b ^ 2", -9),
        ("Größe ** b ^ 2", 512),
        ("Größe ^ -1 * a", 3),
        ("(a − b) × .5e1 ÷ 3", 5),
        ("`Jump (Left) [cm]` / MAX(a, b, 8)", 5),
        ("sqrt(abs(b - 12)) + log(a / a) + min(a, b)", 6),
        ("+".join(["a"] * 500), 3000),
    ],
    ids=lambda value: str(value)[:30],
)
def test_arithmetic_follows_precedence(text, expected):
    assert evaluate_formula(text) == pytest.approx(expected)


@pytest.mark.parametrize(
    "text", ["a / zero", "1 / (a / zero)", "log(zero)", "sqrt(-a)", "gap ^ 0", "max(a, gap)", "a^9^9^9", "a + 1/0"]
)
def test_undefined_step_gives_nan(text):
    assert math.isnan(evaluate_formula(text))


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [
        ("Jump force / a", '"force" at character 6'),
        ("100m / a", "needs backticks"),
        ("`Jump / a", "unmatched backtick"),
        ("a /", "ends where"),
        ("(a + b", '")"'),
        ("a ^ 0,67", "Decimals take a point"),
        ("mean(a, b)", "the functions are abs, sqrt, log, min, max"),
        ("sqrt(a, b)", "one argument"),
        ("max(a)", "two or more"),
        ("2 + 2", "uses no metric"),
        ("a * 1e999", "a number above"),
        ("a.real", '"." at character 2'),
        ("__import__('os')", 'calls "__import__"'),
        ("a if b else 1", '"if"'),
        ("(" * (MAX_DEPTH + 1) + "a" + ")" * (MAX_DEPTH + 1), "nested"),
        ("-" * 900 + "a", "nested"),
        ("a^" * 400 + "a", "nested"),
        ("a+" * 501, "the limit is 1,000"),
    ],
    ids=lambda value: value[:20],
)
def test_invalid_formula_is_rejected(text, expected_message):
    with pytest.raises(FormulaSyntaxError) as exception_info:
        parse_formula(text)
    assert expected_message in str(exception_info.value)


def generate_expression(rng, depth):
    """Return the text of a random expression and its value."""
    if depth == 0 or rng.random() < 0.2:
        return rng.choice([("a", 6.0), ("`b`", 3.0), ("2.5", 2.5), ("zero", 0.0)])
    (left_text, left), (right_text, right) = generate_expression(rng, depth - 1), generate_expression(rng, depth - 1)
    return rng.choice(
        [
            (f"({left_text} + {right_text})", left + right),
            (f"({left_text}-{right_text})", left - right),
            (f"({left_text} * -{right_text})", left * -right),
            (f"({left_text} / {right_text})", left / right if right else math.nan),
            (f"min({left_text}, abs({right_text}))", float(np.minimum(left, abs(right)))),
        ]
    )


def test_random_expressions_match_reference_values():
    rng = random.Random(1)
    for _ in range(300):
        text, expected = generate_expression(rng, 4)
        assert evaluate_formula(f"zero + {text}") == pytest.approx(expected, nan_ok=True), text


def test_fuzzed_text_is_evaluated_or_rejected():
    rng = random.Random(2)
    fragments = [*"ab0.,()`+-*/^ '[e²٣\n\0", "**", "a", "b", "+a", "/b", "max(", "log(", "1e99", "zero", "`a b`"]
    accepted_count = 0
    for _ in range(10_000):
        text = "".join(rng.choices(fragments, k=rng.randint(0, 8)))
        try:
            value = evaluate_formula(text)
        except FormulaSyntaxError:
            continue
        accepted_count += 1
        assert not math.isinf(value), text
        formula = parse_formula(text)
        assert isinstance(infer_unit(formula, dict.fromkeys(formula.input_names, "N")), str)
    assert accepted_count > 300


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("force / mass", "N/kg"),
        ("mass / height ^ 2", "kg/m²"),
        ("force * height", "N·m"),
        ("force / pull", ""),
        ("100 * (force - pull) / pull", "%"),
        ("(force + pull) / 2", "N"),
        ("max(force, pull) - 10", "N"),
        ("mass * 2.2046", ""),
        ("force / mass ^ 0.67", ""),
        ("force + mass", ""),
        ("force / unitless", ""),
        ("speed / mass", ""),
        ("log(force)", ""),
    ],
)
def test_unit_is_inferred_only_where_certain(text, expected):
    units = {"force": "N", "pull": "N", "mass": "kg", "height": "m", "speed": "m/s", "unitless": ""}
    assert infer_unit(parse_formula(text), units) == expected
