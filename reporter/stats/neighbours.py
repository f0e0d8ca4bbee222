"""Euclidean distances and nearest neighbours."""

import numpy as np
import pandas as pd

from reporter._typing import Array

MAX_DIMENSIONS = 6


def compute_squared_distances(points: Array, centres: Array) -> Array:
    """Return the squared distance of each row of `points` to each row of `centres`, for any leading batch axes."""
    point_squares, centre_squares = (np.einsum("...ij,...ij->...i", rows, rows) for rows in (points, centres))
    return np.asarray(point_squares[..., None] + centre_squares[..., None, :] - 2 * points @ centres.mT)


def find_nearest_neighbours(coord: pd.DataFrame, neighbour_count: int = 3) -> pd.DataFrame:
    """Return the ids of the `neighbour_count` rows of `coord` nearest to each row, the nearest first."""
    from scipy.spatial import KDTree

    frame = coord.sort_index().iloc[:, :MAX_DIMENSIONS]
    points, neighbour_count = frame.to_numpy(), min(neighbour_count, len(coord) - 1)
    indices = np.asarray(KDTree(points).query(points, range(1, neighbour_count + 2), workers=-1)[1])
    # Among duplicate points, a row need not be its own nearest neighbour.
    self_last = np.argsort(indices == np.arange(len(points))[:, None], axis=1, kind="stable")
    ids = frame.index.to_numpy()[np.take_along_axis(indices, self_last, axis=1)[:, :neighbour_count]]
    columns = [f"similar_{number}" for number in range(1, neighbour_count + 1)]
    return pd.DataFrame(ids, frame.index, columns, object).reindex(coord.index)
