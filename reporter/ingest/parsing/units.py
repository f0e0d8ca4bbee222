"""Units in headers and cells, and conversion between units of one dimension."""

import re
import unicodedata

FEET_UNIT = "ft-in"
MINUTES_SECONDS_UNITS = ("m:ss", "mm:ss", "min:s")
HOURS_MINUTES_UNITS = ("h", "h:mm", "hh:mm")
TIME_UNITS = ("s", "min", "h:mm:ss", *MINUTES_SECONDS_UNITS, *HOURS_MINUTES_UNITS)

_BRACKETED_SUFFIX = re.compile(r"(.*\S)\s*(?:\[([^\[\]]*)\]|\(([^()]*)\))")
_UNIT_SYMBOL = (
    r"[kcmµμnd]?(?:m|g|s|l|n|w|j|mol|hz|nm|ns)|secs?|mins?|h|hr|in\.?|ft|ft-in|lbs?|yds?|mph|kph|bpm|reps|%|°|deg"
    r"|au|kcal|pts|points|bw|bm|rpm|years?|yrs?"
)
_COMPOUND_UNIT = re.compile(rf"(?:(?:{_UNIT_SYMBOL})(?:\^?-?[123]|[²³])?[ /·.*]?){{0,4}}", re.IGNORECASE)
_SYNONYMS = {
    synonym: symbol
    for symbol, synonyms in {
        "s": "sec secs second seconds",
        "ms": "msec milliseconds",
        "min": "mins minute minutes",
        "h": "hr hrs hour hours",
        "cm": "cms centimetres centimeters",
        "m": "metre metres meter meters",
        "in": 'ins inch inches "',
        "ft": "foot feet",
        "yd": "yds yard yards",
        "mi": "mile miles",
        "kg": "kgs kilos kilograms",
        "lb": "lbs pound pounds",
        "m/s": "m/sec mps m·s-1 m.s-1",
        "km/h": "kph kmh km/hr kmph km·h-1 km.h-1",
        "n": "newton newtons",
        "w": "watt watts",
    }.items()
    for synonym in synonyms.split()
}
# For each dimension, the size of each unit in SI units.
_METRIC_UNITS = {
    "length": {"mm": 0.001, "cm": 0.01, "m": 1.0, "km": 1000.0},
    "mass": {"g": 0.001, "kg": 1.0},
    "time": {"ms": 0.001, "s": 1.0, "min": 60.0, "h": 3600.0},
    "speed": {"cm/s": 0.01, "m/s": 1.0, "km/h": 1 / 3.6, "m/min": 1 / 60},
    "force": {"n": 1.0, "kn": 1000.0},
    "power": {"w": 1.0, "kw": 1000.0},
}
_CUSTOMARY_UNITS = {
    "length": {"in": 0.0254, FEET_UNIT: 0.0254, "ft": 0.3048, "yd": 0.9144, "mi": 1609.344},
    "mass": {"lb": 0.45359237},
    "speed": {"mph": 0.44704, "ft/s": 0.3048},
    "force": {"lbf": 4.4482216152605, "kgf": 9.80665},
}
_SIZES = {
    symbol: (dimension, size)
    for system in (_METRIC_UNITS, _CUSTOMARY_UNITS)
    for dimension, sizes in system.items()
    for symbol, size in sizes.items()
}


def normalise_unit(unit: str) -> str:
    symbol = unicodedata.normalize("NFKC", unit).casefold().replace("−", "-").strip().rstrip(".")
    return _SYNONYMS.get(symbol, symbol)


def is_unit(text: str) -> bool:
    return bool(text) and (bool(_COMPOUND_UNIT.fullmatch(text)) or normalise_unit(text) in (*_SIZES, *TIME_UNITS))


def split_unit(header: str) -> tuple[str, str]:
    """Return the name and the unit in `header`: `Peak Power [W]` is Peak Power in W; `Jump (left)` has no unit."""
    if match := _BRACKETED_SUFFIX.fullmatch(header):
        unit = (match[2] if match[2] is not None else match[3]).strip()
        if not unit or is_unit(unit):
            return match[1], {"KG": "kg", "in.": "in", "Reps": "reps"}.get(unit, unit)
    return header, ""


def get_conversion_factor(source_unit: str, target_unit: str) -> float | None:
    """Return the factor that converts `source_unit` to `target_unit`, or None if their dimensions differ."""
    source, target = normalise_unit(source_unit), normalise_unit(target_unit)
    if source == target:
        return 1.0
    if source in _SIZES and target in _SIZES and _SIZES[source][0] == _SIZES[target][0]:
        return _SIZES[source][1] / _SIZES[target][1]
    return None


def choose_unit(counts: dict[str, int]) -> str:
    """Return the most frequent unit in `counts`, or a metric unit of its dimension if `counts` has one."""
    units = sorted(counts, key=lambda unit: (-counts[unit], unit))
    metric_units = (unit for unit in units if any(normalise_unit(unit) in sizes for sizes in _METRIC_UNITS.values()))
    return next((unit for unit in metric_units if get_conversion_factor(units[0], unit)), units[0] if units else "")
