"""Invented tables for the benchmarks."""

import numpy as np
import pandas as pd


def make_table(athlete_count, metric_count, seed=1, missing=0.0):
    rng = np.random.default_rng(seed)
    qualities = rng.normal(size=(athlete_count, 3))
    values = 0.7 * qualities[:, np.arange(metric_count) % 3] + 0.7 * rng.normal(size=(athlete_count, metric_count))
    values[rng.random(values.shape) < missing] = np.nan
    return label_frame((50 + 10 * values).round(2), [f"Test {number + 1}" for number in range(metric_count)])


def make_curves(athlete_count, point_count, seed=1):
    rng = np.random.default_rng(seed)
    time = np.linspace(0, 1, point_count)
    waves = np.array([np.sin((order + 1) * np.pi * time) / (order + 1) for order in range(5)])
    force = 900 + 1200 * waves[0] + 200 * rng.normal(size=(athlete_count, 5)) @ waves
    return label_frame(
        (force + rng.normal(0, 10, force.shape)).round(1), [f"Force index {index} ms" for index in range(point_count)]
    )


def make_history(athlete_count, metric_count, test_count, seed=1):
    rng, base = np.random.default_rng([seed, 1]), make_table(athlete_count, metric_count, seed).set_index("Athlete")
    days = pd.date_range("2026-01-05", periods=test_count, freq="7D").strftime("%Y-%m-%d")
    return pd.concat((base + rng.normal(0, 2, base.shape)).round(2).assign(Date=day) for day in days).reset_index()


def label_frame(values, columns):
    index = pd.Index([f"Athlete {number + 1}" for number in range(len(values))], name="Athlete")
    return pd.DataFrame(values, index, columns).reset_index()
