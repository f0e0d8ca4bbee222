"""Annotated field types for spec values that have more than one written form."""

import codecs
import datetime as dt
import math
import re
import sys
from collections.abc import Callable, Mapping
from numbers import Real
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, ValidationInfo

_PERCENT_PATTERN = re.compile(r"(\d+(?:\.\d+)?) ?%")
_CLOCK_PATTERN = re.compile(r"\d{1,3}(:[0-5]\d){1,2}(\.\d+)?")
SPAN = re.compile(r"(\d{1,4}) ?(day|week|month|year)s?")


def parse_percent(value: object) -> float | None:
    """Return the number in a string such as "4%", or None if `value` is not such a string."""
    match = _PERCENT_PATTERN.fullmatch(value) if isinstance(value, str) else None
    return float(match[1]) if match else None


def _coerce_string_list(value: Any) -> list[str]:
    """Convert a scalar or a list to a list of unique, stripped strings."""
    items = value if isinstance(value, list | tuple) else [value]
    if any(isinstance(item, dict | list) for item in items):
        raise ValueError("must be a name or a list of names")
    return list(dict.fromkeys(str(item).strip() for item in items))


def _make_count_validator(*rules: str, allow_percent: bool = False) -> Callable[[Any], Any]:
    """Return a validator for a non-negative integer, one of `rules`, or with `allow_percent` a percentage."""

    def validate_count(value: Any) -> Any:
        is_percent = allow_percent and 0 < (parse_percent(value) or 0) <= 100
        if (type(value) is int and value >= 0) or value in rules or is_percent:
            return value
        choices = ", ".join(f'"{rule}"' for rule in (("80%", *rules) if allow_percent else rules))
        raise ValueError(f"must be a whole number or one of {choices}")

    return validate_count


def make_date_validator(*keywords: str, allow_span: bool = False) -> Callable[[Any], Any]:
    """Return a validator for a date, a year, one of `keywords`, or with `allow_span` a span such as "90 days"."""

    def validate_date(value: Any) -> Any:
        if isinstance(value, dt.datetime):
            return value.date()
        text = str(value).strip()
        if text in keywords or (allow_span and SPAN.fullmatch(text)):
            return text
        if re.fullmatch(r"[12]\d{3}", text):
            return int(text)
        try:
            return dt.date.fromisoformat(text)
        except ValueError:
            alternatives = "".join(f', or "{example}"' for example in (("90 days",) if allow_span else keywords))
            raise ValueError(f"must be a year or a date such as 2026-09-01{alternatives}") from None

    return validate_date


def _validate_typical_error(value: Any) -> Any:
    magnitude = value if type(value) in (int, float) else parse_percent(value)
    if magnitude is None or not 0 < magnitude <= sys.float_info.max:
        raise ValueError('must be a positive number in the metric\'s unit, or a percentage such as "4%"')
    return value


def _parse_quantity(value: Any) -> float:
    """Return a number as a float, a clock time such as "6:40.5" as seconds, and NaN for any other `value`."""
    if isinstance(value, str | dt.time) and _CLOCK_PATTERN.fullmatch(text := str(value).strip()):
        return math.fsum(float(field) * 60**power for power, field in enumerate(reversed(text.split(":"))))
    # An integer too large for a float overflows in `float`, but its text gives infinity.
    return float(str(value)) if isinstance(value, Real) and not isinstance(value, bool) else math.nan


def _validate_range(value: Any) -> tuple[float, float]:
    bounds = [_parse_quantity(bound) for bound in value] if isinstance(value, list | tuple) else []
    if len(bounds) != 2 or not bounds[0] <= bounds[1]:
        raise ValueError("must be [lowest, highest], such as [9.5, 14]")
    return bounds[0], bounds[1]


def _validate_threshold(value: Any, alternative: str) -> float:
    """Return `value` as a finite number; the error message offers `alternative` as the key's other form."""
    if not math.isfinite(number := _parse_quantity(value)):
        raise ValueError(f'must be a number in the metric\'s unit, a time such as "6:40", or {alternative}')
    return number


def _validate_target(value: Any) -> float | dict[str, float]:
    alternative = "one for each group, such as { Forward = 42, Defender = 38 }"
    if isinstance(value, Mapping) and value:
        return {str(group).strip(): _validate_threshold(target, alternative) for group, target in value.items()}
    return _validate_threshold(value, alternative)


def _validate_limit(value: Any) -> float | tuple[float, float]:
    is_range = isinstance(value, list | tuple)
    return _validate_range(value) if is_range else _validate_threshold(value, "[lowest, highest]")


def _validate_placeholders(value: Any) -> list[float | str]:
    """Convert a scalar or a list to numbers, quoted or not, and words."""
    placeholders: list[float | str] = []
    for text in _coerce_string_list(value):
        if re.fullmatch(r"[-+]?\d+(\.\d+)?(e[-+]\d+)?", text):
            placeholders.append(float(text))
        else:
            placeholders.append(_parse_quantity(text) if _CLOCK_PATTERN.fullmatch(text) else text)
    return placeholders


def _validate_pair(value: Any) -> tuple[str, str]:
    names = _coerce_string_list(value)
    if len(names) != 2 or names[0].casefold() == names[1].casefold():
        raise ValueError('must name two different metrics, left then right, such as ["Hop (Left)", "Hop (Right)"]')
    return names[0], names[1]


def _validate_adjust(value: Any) -> str | list[str]:
    if isinstance(value, bool):
        raise ValueError('must be "auto", a list of columns, or [] for no adjustment')
    return "auto" if value == "auto" else _coerce_string_list(value)


def _resolve_aliases(aliases: dict[str, str]) -> dict[str, str]:
    """Map each alias to the id at the end of its chain, so that applying `aliases` once is enough."""
    resolved_ids: dict[str, str] = {}
    for alias in aliases:
        chain, current_id = set(), alias
        while current_id not in resolved_ids and aliases.get(current_id, current_id) != current_id:
            if current_id in chain:
                raise ValueError(f'must not form a cycle: "{current_id}" is an alias of its own alias')
            chain.add(current_id)
            current_id = aliases[current_id]
        resolved_ids |= dict.fromkeys(chain, resolved_ids.get(current_id, current_id))
    return {alias: resolved_ids[alias] for alias in aliases if alias in resolved_ids}


def _validate_recoding(old_values_by_new: dict[str, list[str]]) -> dict[str, list[str]]:
    new_values_by_old: dict[str, str] = {}
    for new_value, old_values in old_values_by_new.items():
        for old_value in old_values:
            if (other_value := new_values_by_old.setdefault(old_value.casefold(), new_value)) != new_value:
                raise ValueError(f'must list "{old_value}" under only one of "{other_value}" and "{new_value}"')
    return old_values_by_new


def _validate_tenant(value: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9]+([.-]+[A-Za-z0-9]+)*", value):
        raise ValueError('must be a domain such as "example.org", or the tenant ID')
    return value


def _normalise_encoding(value: str) -> str:
    try:
        "a".encode(value)
    except LookupError, UnicodeError:
        raise ValueError('is not a known encoding; examples are "utf-8" and "cp1250"') from None
    return codecs.lookup(value).name


def _normalise_colour(value: str) -> str:
    """Return a hex colour in its six-digit, lower-case form."""
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", value):
        raise ValueError('must be a hex colour such as "#0b6e8a"')
    return value.lower() if len(value) == 7 else "#" + "".join(digit * 2 for digit in value[1:].lower())


def _resolve_path(path: Path, info: ValidationInfo) -> Path:
    """Resolve `path` against the `base_directory` of the validation context."""
    return Path(info.context["base_directory"], path) if info.context else path


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1), Field(coerce_numbers_to_str=True)]
StringList = Annotated[list[str], BeforeValidator(_coerce_string_list)]
ComponentCount = Annotated[
    int | str,
    BeforeValidator(_make_count_validator("auto", "kaiser", "elbow", "parallel", "map", "cv", allow_percent=True)),
]
FactorCount = Annotated[int | str, BeforeValidator(_make_count_validator("auto", "parallel", "map"))]
Since = Annotated[int | str | dt.date, BeforeValidator(make_date_validator(allow_span=True))]
Until = Annotated[int | dt.date, BeforeValidator(make_date_validator())]
TypicalError = Annotated[float | str, BeforeValidator(_validate_typical_error)]
Range = Annotated[tuple[float, float], BeforeValidator(_validate_range)]
Target = Annotated[float | dict[str, float], BeforeValidator(_validate_target)]
Limit = Annotated[float | tuple[float, float], BeforeValidator(_validate_limit)]
Placeholders = Annotated[list[float | str], BeforeValidator(_validate_placeholders)]
MetricPair = Annotated[tuple[str, str], BeforeValidator(_validate_pair)]
Adjust = Annotated[Literal["auto"] | list[str], BeforeValidator(_validate_adjust)]
Aliases = Annotated[dict[Name, Name], AfterValidator(_resolve_aliases)]
Recoding = Annotated[dict[Name, StringList], AfterValidator(_validate_recoding)]
Tenant = Annotated[str, AfterValidator(_validate_tenant)]
Encoding = Annotated[str, AfterValidator(_normalise_encoding)]
Colour = Annotated[str, AfterValidator(_normalise_colour)]
PositiveFloat = Annotated[float, Field(gt=0, allow_inf_nan=False)]
SpecPath = Annotated[Path, AfterValidator(_resolve_path)]
