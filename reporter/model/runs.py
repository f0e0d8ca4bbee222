"""Runs of equal keys in sorted, parallel arrays."""

import numpy as np

from reporter._typing import Array


def find_run_starts(*keys: Array) -> Array:
    """Return the indices at which any of the sorted `keys` changes."""
    is_start = np.ones(len(keys[0]), bool)
    is_start[1:] = np.any([key[1:] != key[:-1] for key in keys], axis=0)
    return np.flatnonzero(is_start)
