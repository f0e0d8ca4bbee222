"""How often alerts are raised for planted changes and for unchanged athletes, and whether skipping tests pays."""

import argparse
import runpy
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from histories import ERROR_KINDS, Design, simulate_history

import reporter
from reporter._typing import Array

type Simulator = Callable[[Design, int, Array | float], tuple[pd.DataFrame, dict[str, Any]]]

# The true change over the last tests, in typical errors.
PLANTED_CHANGES = {
    "Drop": [-6],
    "Sustained drop": [-6, -6, -6],
    "Decline": [-1, -2, -3, -4, -5, -6],
    "Rebound called better": [-6, 0],
}
OTHER_DESIGNS = ((25, 9, 2), (25, 9, 4), (8, 9, 8), (25, 30, 8), (25, 9, 40))
SKIPPING_SQUAD_COUNT = 2000
SKIPPING_CASES = (
    ("None", 0, False),
    ("The weakest", 1, False),
    ("The two weakest", 2, False),
    ("One at random", 1, True),
    ("Two at random", 2, True),
)
PEER_ERROR_KINDS = ("normal", "heavy_tails", "bad_efforts", "unequal_athletes")


def simulate_peer_history(
    module: dict[str, Any], design: Design, seed: int, gains: Array | float
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """Return a table and its spec from `module`, the namespace of realistic_squads.py."""
    rng, shape = np.random.default_rng([seed, 14]), (design.date_count, design.athlete_count, design.metric_count)
    z_scores = module["draw_levels"](rng, design.athlete_count) + module["draw_errors"](rng, shape, design.error_kind)
    return module["make_history"](z_scores + module["TYPICAL_ERROR"] * gains), module["make_spec"](date="Date")


def measure_false_alerts(simulate: Simulator, design: Design, seed: int) -> list[float]:
    """Return the proportions of even and of odd athletes with a step or trend alert in a squad that did not change."""
    tables = reporter.analyse(*simulate(design, seed, 0.0)).tables
    alerts = tables["alerts"]
    has_alert = tables["results"].sort_index().index.isin(alerts.index[alerts.kind.isin(["step", "trend"])])
    return [has_alert[::2].mean(), has_alert[1::2].mean()]


def measure_detection(simulate: Simulator, design: Design, seed: int) -> Array:
    """Return the proportion found of each planted change. Up to half of the athletes have one, each in one metric."""
    changes = list(PLANTED_CHANGES.values()) * (design.athlete_count // (2 * len(PLANTED_CHANGES)))
    gains = np.zeros((design.date_count, design.athlete_count, design.metric_count))
    for row, change in enumerate(changes):
        gains[-len(change) :, row, row % design.metric_count] = change[-design.date_count :]
    tables = reporter.analyse(*simulate(design, seed, gains)).tables
    verdicts, drops = (
        tables["change_verdicts"].sort_index(),
        set(tables["alerts"].query("verdict == 'worse'").metric.items()),
    )
    cells = [(verdicts.index[row], verdicts.columns[row % design.metric_count]) for row in range(len(changes))]
    found = [
        cell in drops if change[-1] else verdicts.loc[cell] == "better"
        for cell, change in zip(cells, changes, strict=True)
    ]
    return np.asarray(np.reshape(found, (-1, len(PLANTED_CHANGES))).mean(axis=0))


def print_row(label: str, simulate: Simulator, design: Design, squad_count: int) -> None:
    false_rates = np.mean([measure_false_alerts(simulate, design, seed) for seed in range(squad_count)], axis=0)
    found = np.mean([measure_detection(simulate, design, squad_count + seed) for seed in range(squad_count)], axis=0)
    rates = false_rates if design.error_kind == "proportional" else [false_rates.mean()]
    cells = [
        f"{rate:.1%}" if len(change) < design.date_count else "–"
        for rate, change in zip(found, PLANTED_CHANGES.values(), strict=True)
    ]
    print(f"| {label} | {', '.join(f'{rate:.1%}' for rate in rates)} | {' | '.join(cells)} |", flush=True)


def measure_skipping(skipped_count: int, correlation: float, is_random: bool) -> tuple[float, float]:
    """Return how often one of five athletes of 25 who skip tests ranks first overall, and their mean gain in ranks.

    They skip their `skipped_count` weakest of nine tests, or with `is_random` any. Each squad is a comparison group.
    """
    rng, shape = np.random.default_rng(15), (SKIPPING_SQUAD_COUNT * 25, 9)
    values = correlation**0.5 * rng.normal(size=(shape[0], 1)) + (1 - correlation) ** 0.5 * rng.normal(size=shape)
    frame = pd.DataFrame(10 + values).add_prefix("Test ")
    labels = {"Athlete": [f"A{row:06}" for row in frame.index], "Squad": [f"S{row // 25}" for row in frame.index]}
    metrics = {name: {"better": "higher", "quality": "All"} for name in frame}
    spec = {"data": {"id": "Athlete", "group": "Squad"}, "metrics": metrics, "analysis": {"adjust": []}}
    complete = reporter.analyse(frame.assign(**labels), spec).tables
    order = (rng.random(shape) if is_random else complete["z_scores"].sort_index().to_numpy()).argsort().argsort()
    skips = frame.index % 25 < 5
    incomplete = reporter.analyse(frame.mask(skips[:, None] & (order < skipped_count)).assign(**labels), spec).tables
    before, after = (tables["standing_ranks"].overall.sort_index()[skips] for tables in (complete, incomplete))
    return (after == 1).sum() / SKIPPING_SQUAD_COUNT, (before - after).mean()


def print_skipping_table() -> None:
    print(f"\n| Tests missed | Unrelated tests | Tests that correlate 0.4 |\n{'| --- ' * 3}|")
    for label, count, is_random in SKIPPING_CASES:
        results = (measure_skipping(count, correlation, is_random) for correlation in (0, 0.4))
        print(f"| {label} | {' | '.join(f'{rate:.0%}, {gain:+.1f}' for rate, gain in results)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--squads", type=int, default=60, help="squads for each figure")
    parser.add_argument("--peers", type=Path, help="a directory with realistic_squads.py, a second generator")
    arguments = parser.parse_args()
    print(f"| Squad | False alerts | {' | '.join(PLANTED_CHANGES)} |\n{'| --- ' * (2 + len(PLANTED_CHANGES))}|")
    if arguments.peers:
        simulate = partial(simulate_peer_history, runpy.run_path(str(arguments.peers / "realistic_squads.py")))
        for kind in PEER_ERROR_KINDS:
            print_row(
                f"Second generator: {kind.replace('_', ' ')}", simulate, Design(error_kind=kind), arguments.squads
            )
    for kind in ERROR_KINDS:
        print_row(kind.capitalize(), simulate_history, Design(error_kind=kind), arguments.squads)
    for sizes in OTHER_DESIGNS:
        print_row("{} athletes, {} tests, {} dates".format(*sizes), simulate_history, Design(*sizes), arguments.squads)
    print_skipping_table()


if __name__ == "__main__":
    main()
