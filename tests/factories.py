"""Simulated squads and their specs."""

import numpy as np
import pandas as pd


def make_squad_frame(athletes=30, metrics=6, qualities=2, seed=0, missing=0.0, loading=0.8):
    """Return one row for each of `athletes`, with `qualities` planted factors and a `missing` proportion of gaps."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(athletes, metrics))
    if qualities:
        latent = rng.normal(size=(athletes, qualities))
        values = loading * latent[:, np.arange(metrics) % qualities] + np.sqrt(1 - loading**2) * values
    values[rng.random(values.shape) < missing] = np.nan
    frame = pd.DataFrame(50 + 10 * values, columns=[f"Test {make_letter_code(index)}" for index in range(metrics)])
    frame = frame.round(2)
    frame.insert(0, "Name", [f"Zed{make_letter_code(index).lower()}son" for index in range(athletes)])
    return frame


def make_letter_code(index):
    """Return A for 0, Z for 25 and AA for 26."""
    return (make_letter_code(index // 26 - 1) if index >= 26 else "") + chr(65 + index % 26)


def make_history_frame(athletes=20, metrics=4, tests=4, seed=0, error=1.0):
    """Return `tests` monthly rows for each athlete, which differ only by normal noise with SD `error`."""
    rng = np.random.default_rng([seed, 1])
    levels = make_squad_frame(athletes, metrics, seed=seed)
    names = get_metric_names(levels)
    frames = []
    for month in range(1, tests + 1):
        frame = levels.assign(Date=f"2026-{month:02}-15")
        frame[names] = (frame[names] + error * rng.normal(size=(athletes, metrics))).round(2)
        frames.append(frame)
    return pd.concat(frames, ignore_index=True)


def get_metric_names(frame):
    return [name for name in frame if name.startswith("Test ")]


def make_directed_spec(frame, **sections):
    """Return a spec for `frame` in which lower is better in every second metric, and higher in the others."""
    metrics = {name: {"better": ("higher", "lower")[index % 2]} for index, name in enumerate(get_metric_names(frame))}
    return {"metrics": metrics, **({"data": {"date": "Date"}} if "Date" in frame else {}), **sections}
