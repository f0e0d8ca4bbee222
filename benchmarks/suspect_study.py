"""How often a clean squad has a result set aside, and how often a planted slip is found."""

import argparse
from types import SimpleNamespace

import numpy as np

from reporter.stats.suspects import classify_values, find_zero_rows

ATHLETE_COUNTS = (8, 12, 25, 60, 200)
METRIC_COUNT = 10
# Name: values from a generator and standard normal scores of athlete × date.
CLEAN_DISTRIBUTIONS = {
    "Normal, CV 3 to 25%": lambda rng, z: (100 * (1 + rng.uniform(0.03, 0.25) * z)).round(1),
    "Heavy tails (t, 3 df)": lambda rng, z: (50 * np.exp(z / np.sqrt(rng.chisquare(3, (len(z), 1)) / 3) / 10)).round(1),
    "Log-normal, σ = 0.5": lambda rng, z: (60 * np.exp(0.5 * z)).round(1),
    "Log-normal, σ = 1": lambda rng, z: (60 * np.exp(z)).round(),
    "Gamma, shape 2 to 8": lambda rng, z: (10 * rng.gamma(rng.uniform(2, 8), size=z.shape)).round(1),
    "Exponential": lambda rng, z: rng.exponential(10, z.shape).round(1),
    "Counts, mean 0.3 to 20": lambda rng, z: rng.poisson(0.3 * 67 ** rng.random() * np.exp(0.4 * z)),
    "Distances, a fifth of them 0": lambda rng, z: rng.gamma(1.5, 80, z.shape).round() * (rng.random(z.shape) > 0.2),
    "Ratings, 0 to 10": lambda rng, z: np.clip(rng.uniform(2, 8) + 2 * z, 0, 10).round(),
    "Signed": lambda rng, z: (rng.uniform(0, 12) + 6 * z).round(),
    "Two levels, 3 times apart": lambda rng, z: ((40 + 5 * z) * rng.choice([1, 3], (len(z), 1))).round(1),
}
SLIPS = {
    "0": lambda value: 0,
    "−1": lambda value: -1,
    "999": lambda value: 999,
    "× 10": lambda value: value * 10,
    "÷ 10": lambda value: value / 10,
}


def draw_scores(rng, athlete_count, date_count):
    return 0.95 * rng.normal(size=(athlete_count, 1)) + 0.3 * rng.normal(size=(athlete_count, date_count))


def make_trials(values):
    athletes, days = np.indices(values.shape).reshape(2, -1)
    return SimpleNamespace(athlete=athletes, day=days.astype(float), value=values.ravel().astype(float))


def mark_suspects(trials):
    masks = classify_values(trials)
    return masks.is_zero | masks.is_placeholder | (masks.exponents != 0)


def has_false_suspect(rng, distribution, athlete_count, date_count):
    squad = [make_trials(distribution(rng, draw_scores(rng, athlete_count, date_count))) for _ in range(METRIC_COUNT)]
    return any(mask.any() for mask in (*map(mark_suspects, squad), *find_zero_rows(squad)))


def is_slip_found(rng, slip, variation, athlete_count, date_count):
    values = (40 * np.exp(variation * draw_scores(rng, athlete_count, date_count))).round(1)
    values[0, 0] = slip(values[0, 0])
    return mark_suspects(make_trials(values))[0]


def print_row(label, trial, arguments, repeat_count):
    rates = [
        np.mean([trial(*arguments, athlete_count, (1, 4)[index % 2]) for index in range(repeat_count)])
        for athlete_count in ATHLETE_COUNTS
    ]
    print(f"| {label} | {' | '.join(f'{100 * rate:.1f}' for rate in rates)} |", flush=True)


def print_header(label):
    print(f"\n| {label} | {' | '.join(map(str, ATHLETE_COUNTS))} |\n|{' --- |' * (len(ATHLETE_COUNTS) + 1)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=400)
    parser.add_argument("--seed", type=int, default=2027)
    options = parser.parse_args()
    generator = np.random.default_rng(options.seed)
    print_header("Clean squads")
    for name, draw_values in CLEAN_DISTRIBUTIONS.items():
        print_row(name, has_false_suspect, (generator, draw_values), options.repeats)
    print_header("Slip")
    for cv in (0.05, 0.15, 0.3):
        for name, apply_slip in SLIPS.items():
            print_row(f"{name}, CV {cv:.0%}", is_slip_found, (generator, apply_slip, cv), options.repeats)
