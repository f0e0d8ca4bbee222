"""Seeded random numbers, and the size and batching of simulations."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

SEED = 2004
MIN_SAMPLE_COUNT = 100
_MAX_BATCH_CELLS = 2_000_000


def create_rng(stream: int) -> np.random.Generator:
    """Return the generator for `stream`. Each use has its own, so that results are independent of call order."""
    return np.random.default_rng([SEED, stream])


def limit_sample_count(requested_count: int, cost_per_sample: float, budget: float) -> int:
    """Reduce `requested_count` to the multiple of MIN_SAMPLE_COUNT that `budget` covers, and at least one multiple."""
    affordable_count = budget // cost_per_sample // MIN_SAMPLE_COUNT * MIN_SAMPLE_COUNT
    return int(np.clip(affordable_count, MIN_SAMPLE_COUNT, requested_count))


def iter_batch_sizes(sample_count: int, cells_per_sample: int) -> Iterator[int]:
    """Split `sample_count` into batches of bounded memory."""
    batch_size = max(1, _MAX_BATCH_CELLS // cells_per_sample)
    return (min(batch_size, sample_count - start) for start in range(0, sample_count, batch_size))


def sort_axes(frame: pd.DataFrame) -> pd.DataFrame:
    """Sort `frame` by index and columns, so that seeded sampling is independent of input order."""
    return frame.sort_index().sort_index(axis=1)
