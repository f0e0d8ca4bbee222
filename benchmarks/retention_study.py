"""For each rule: how often it finds the planted number of dimensions, and how often it finds a pattern in noise."""

import argparse
import runpy
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from reporter.model.skipped import Skipped
from reporter.stats.correlation import correlate_sample
from reporter.stats.retention import RetentionCriteria
from reporter.stats.sample import Sample

RULES = ["auto", "kaiser", "parallel", "map"]
SIZES = [(15, 6), (25, 9), (40, 12), (60, 14), (150, 18)]
KINDS = ("weak", "cross-loaded", "uneven", "correlated", "skewed", "independent", "pairs")


def draw_values(rng, athlete_count, metric_count, factor_count, kind):
    """Return athlete × metric values with `factor_count` factors, whose structure is one of KINDS."""
    low, high = (0.4, 0.7) if kind == "weak" else (0.55, 0.85)
    loadings = np.zeros((metric_count, factor_count))
    if factor_count:
        primary_factors = np.arange(metric_count) % factor_count
        if kind in ("uneven", "pairs"):
            primary_factors[(3 if kind == "uneven" else 2) * factor_count :] = 0
        loadings[np.arange(metric_count), primary_factors] = rng.uniform(low, high, metric_count)
        if kind == "cross-loaded":
            loadings += rng.uniform(-0.25, 0.25, loadings.shape) * (loadings == 0)
    correlation = {"correlated": 0.5, "independent": 0}.get(kind, 0.2)
    factors = correlation**0.5 * rng.normal(size=(athlete_count, 1))
    factors = factors + (1 - correlation) ** 0.5 * rng.normal(size=(athlete_count, factor_count))
    unique_scales = np.sqrt(np.maximum(1 - (loadings**2).sum(axis=1), 0.1))
    values = factors @ loadings.T + unique_scales * rng.normal(size=(athlete_count, metric_count))
    return np.exp(0.5 * values) if kind == "skewed" else values


def iter_squads(kind, repeat_count, seed):
    """Yield the planted count and the values of `repeat_count` squads of each size and count."""
    rng = np.random.default_rng(seed)
    for athlete_count, metric_count in SIZES:
        for factor_count in range(min(4, metric_count // 3) + 1):
            for _ in range(repeat_count):
                yield factor_count, pd.DataFrame(draw_values(rng, athlete_count, metric_count, factor_count, kind))


def count_dimensions(values, rules):
    sample = Sample(values)
    # None of the rules needs a factorable matrix, and without one no reduced eigenvalues are simulated.
    criteria = RetentionCriteria(sample, correlate_sample(sample), Skipped("too_few_metrics"))
    return [criteria.get_count(rule) for rule in rules]


def print_row(label, squads, rules, missing_fraction=0.0):
    rng, planted, rows = np.random.default_rng(0), [], []
    for factor_count, values in squads:
        planted.append(factor_count)
        rows.append(count_dimensions(values.mask(rng.random(values.shape) < missing_fraction), rules))
    counts = pd.DataFrame(rows, planted, rules, dtype=float)
    correct, false_positive = counts.eq(planted, axis=0).mean(), (counts.loc[0] > 0).mean()
    cells = [f"{100 * correct[rule]:.1f} / {100 * false_positive[rule]:.1f}" for rule in rules]
    excess = (counts["auto"] > counts.index).mean()
    print(f"| {label} | {len(counts):,} | {' | '.join(cells)} | {100 * excess:.1f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peers", type=Path, help="a directory with squads.py, an external generator")
    parser.add_argument("--repeats", type=int, default=40)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    print(f"| Squads | Number | {' | '.join(RULES)} | auto too high |\n|{' --- |' * (len(RULES) + 3)}")
    with threadpool_limits(1):
        for fraction, suffix in ((0, ""), (0.15, ", 15% missing")) if options.peers else ():
            frames = runpy.run_path(str(options.peers / "squads.py"))["study"](options.seed, 2 * options.repeats)
            external_squads = ((count, frame.set_index("Athlete")) for count, frame in frames)
            print_row(f"External generator{suffix}", external_squads, RULES, fraction)
        for index, name in enumerate(KINDS):
            print_row(name.capitalize(), iter_squads(name, options.repeats, options.seed + index), RULES)
