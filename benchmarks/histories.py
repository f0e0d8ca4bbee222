"""Simulated test histories with a known truth, in which the errors are as awkward as real ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from reporter._typing import Array

# The mean, the SD between athletes and the typical error of each kind of test, and whether higher is better.
_TEST_KINDS = ((38, 5, 1.3, True), (4.2, 0.17, 0.04, False), (130, 20, 4.5, True), (1800, 320, 110, True))
ERROR_KINDS = (
    "normal",
    "heavy tails",
    "poor efforts",
    "unequal athletes",
    "proportional",
    "mean of 1 to 5 trials",
    "best of 1 to 5 trials",
    "skewed",
    "coarse scale",
    "good and bad days",
    "drifting form",
    "30% absent",
)


@dataclass(frozen=True)
class Design:
    athlete_count: int = 25
    metric_count: int = 9
    date_count: int = 8
    error_kind: str = "normal"


def draw_errors(rng: np.random.Generator, design: Design) -> Array:
    """Return trial × date × athlete × metric errors in typical errors, with NaN for a trial that was not done."""
    shape = (1, design.date_count, design.athlete_count, design.metric_count)
    errors = rng.normal(size=shape)
    match design.error_kind:
        case "heavy tails":
            errors = rng.standard_t(4, shape) / np.sqrt(2)
        case "poor efforts":
            errors[:, :-1] -= (rng.uniform(3, 8, shape) * (rng.random(shape) < 0.04))[:, :-1]
        case "unequal athletes":
            errors *= rng.lognormal(0, 0.35, (design.athlete_count, 1))
        case "mean of 1 to 5 trials" | "best of 1 to 5 trials":
            errors = 0.6 * errors + 1.2 * rng.normal(size=(5, *shape[1:]))
            errors[np.arange(5)[:, None, None] >= rng.integers(1, 6, shape[1:3])] = np.nan
        case "skewed":
            errors = (4 - rng.gamma(4, size=shape)) / 2
        case "good and bad days":
            days = rng.normal(size=(design.date_count, 1, 1)), rng.normal(size=(*shape[:3], 1))
            errors = 0.5 * days[0] + 0.5 * days[1] + np.sqrt(0.5) * errors
        case "drifting form":
            for date in range(1, design.date_count):
                errors[:, date] = 0.4 * errors[:, date - 1] + np.sqrt(1 - 0.4**2) * errors[:, date]
        case "30% absent":
            errors[:, :-1][rng.random(shape[:3])[:, :-1] < 0.3] = np.nan
    return errors


def simulate_history(design: Design, seed: int, gains: Array | float = 0.0) -> tuple[pd.DataFrame, dict[str, object]]:
    """Return a table and its spec. `gains` are the true changes, date × athlete × metric, in typical errors.

    With proportional errors, the odd athletes are at 1.8 times the level of the even ones.
    """
    rng = np.random.default_rng([seed, 13])
    kinds = np.array([_TEST_KINDS[index % len(_TEST_KINDS)] for index in range(design.metric_count)])
    means, sds, typical_errors, is_higher = kinds.T
    levels = means + sds * rng.normal(size=(design.athlete_count, design.metric_count)).clip(-3, 3)
    if design.error_kind == "proportional":
        levels[1::2] *= 1.8
        typical_errors = typical_errors * levels / means
    values = levels + (2 * is_higher - 1) * typical_errors * (draw_errors(rng, design) + gains)
    if design.error_kind == "coarse scale":
        values = np.round(values / typical_errors) * typical_errors
    names = [f"Test {index + 1}" for index in range(design.metric_count)]
    dates = pd.date_range("2026-01-05", periods=design.date_count, freq=f"{min(28, 350 // design.date_count)}D")
    index = pd.MultiIndex.from_product(
        [range(len(values)), dates.strftime("%Y-%m-%d"), [f"A{row:03}" for row in range(design.athlete_count)]],
        names=["Trial", "Date", "Athlete"],
    )
    frame = pd.DataFrame(values.reshape(-1, len(names)).round(4), index, names).dropna().droplevel("Trial")
    metrics = {name: {"better": "higher" if flag else "lower"} for name, flag in zip(names, is_higher, strict=True)}
    trials = "best" if design.error_kind.startswith("best") else "mean"
    return frame.reset_index(), {"data": {"id": "Athlete", "date": "Date", "trials": trials}, "metrics": metrics}
