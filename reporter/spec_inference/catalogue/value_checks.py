"""Checks of a column's unit and values against a catalogue entry."""

from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from reporter._typing import Array
from reporter.ingest.parsing.units import get_conversion_factor
from reporter.spec_inference.catalogue.entries import CatalogueEntry
from reporter.spec_inference.catalogue.headers import ParsedHeader

# Whole numbers below this, with no unit, are counts rather than seconds.
_MAX_COUNT_SECONDS = 30
_TYPICAL_MASS_KG = 75
# Up to this, a relative force may be in multiples of body weight.
_MAX_BODY_WEIGHTS = 6


class Fit(IntEnum):
    OTHER_DIMENSION = 0
    OUT_OF_RANGE = 1
    UNIT_ONLY = 2
    IN_RANGE = 3


class ValueSummary(NamedTuple):
    magnitude: float
    cv: float
    is_integer: bool
    has_hundredths: bool
    is_negative: bool


def summarise_values(values: Array) -> ValueSummary:
    """Return the magnitude of the median of finite `values`, and a coefficient of variation from their quartiles."""
    lower, median, upper = np.quantile(values, [0.25, 0.5, 0.75]) if len(values) else [np.nan] * 3
    cv = (upper - lower) / 1.349 / abs(median) if median else np.inf
    is_integer = len(values) > 0 and not (values % 1).any()
    has_hundredths = 2 * np.count_nonzero(values.round(1) != values) > len(values)
    return ValueSummary(abs(float(median)), float(cv), is_integer, bool(has_hundredths), bool(median < 0))


def check_values(
    entry: CatalogueEntry, header: ParsedHeader, unit: str, summary: ValueSummary
) -> tuple[Fit, Collection[str]]:
    """Return how well a column with the stated `unit` fits `entry`, and without one the units that would fit."""
    ranges = _get_ranges(entry, header)
    if not ranges:
        return Fit.IN_RANGE, ()
    if unit:
        factors = {key: factor for key in ranges if key and (factor := get_conversion_factor(unit, key))}
        if not factors:
            return Fit.OTHER_DIMENSION, ()
        is_in_range = any(_is_within(summary.magnitude * factor, ranges[key]) for key, factor in factors.items())
        return Fit.IN_RANGE if is_in_range else Fit.UNIT_ONLY, ()
    if named_units := [key for key in ranges if key in ("reps", "level", "laps") and key in header.words]:
        return Fit.IN_RANGE, named_units
    units = [key for key, bounds in ranges.items() if _is_within(summary.magnitude, bounds)]
    if (summary.is_integer and summary.magnitude < _MAX_COUNT_SECONDS) or {"score", "rating"} & set(header.words):
        units = [key for key in units if key != "s"]
    is_other_spread = entry.cv and not _is_within(summary.cv, entry.cv)
    if not units or is_other_spread or entry.has_hundredths not in (None, summary.has_hundredths):
        return Fit.OUT_OF_RANGE, ()
    return Fit.IN_RANGE, units


def infer_relative_units(entry: CatalogueEntry, summary: ValueSummary) -> list[str]:
    """Return the units in which values relative to body mass would put a typical athlete within `entry.ranges`."""
    scales = {
        "W/kg": ("W", _TYPICAL_MASS_KG),
        "N/kg": ("N", _TYPICAL_MASS_KG),
        "% BW": ("N", _TYPICAL_MASS_KG * 0.0981),
    }
    return [
        relative_unit
        for relative_unit, (unit, scale) in scales.items()
        if unit in entry.ranges
        and _is_within(summary.magnitude * scale, entry.ranges[unit])
        and summary.magnitude > _MAX_BODY_WEIGHTS
    ]


def _get_ranges(entry: CatalogueEntry, header: ParsedHeader) -> Mapping[str, Sequence[float]]:
    if not (entry.speeds and header.distance):
        return entry.ranges
    fastest, slowest = (header.distance.metres / speed for speed in reversed(entry.speeds))
    return {"s": (fastest, slowest)} | ({"min": (fastest / 60, slowest / 60)} if fastest > 60 else {})


def _is_within(value: float, bounds: Sequence[float]) -> bool:
    return bounds[0] <= value <= bounds[1]
