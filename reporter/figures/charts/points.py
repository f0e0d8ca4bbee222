"""Athletes as labelled points: what the scatter, strip and quadrant charts share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reporter._typing import Array
from reporter.figures.drawing import MAX_VECTOR_MARKERS

_MAX_SUPPLEMENTARY_LABELS = 8
_MAX_DRAWN_POINTS = 10_000
_THINNING_CELL_SIZE = 3


@dataclass(frozen=True)
class ScatterData:
    """Named points. `is_supplementary` marks those that were not fitted; `highlighted` indexes those to label first."""

    x: Array
    y: Array
    names: Array | Sequence[str]
    is_supplementary: Array | None = None
    highlighted: Sequence[int] = ()

    @property
    def supplementary_mask(self) -> Array:
        return np.zeros(len(self.x), bool) if self.is_supplementary is None else np.asarray(self.is_supplementary, bool)


def choose_marker_size(point_count: int) -> float:
    return 6 if point_count <= 100 else 4 if point_count <= MAX_VECTOR_MARKERS else 3


def sort_outermost_first(x: Array, y: Array, indices: Array) -> Array:
    """Return the `indices` of finite points, by descending distance from the centroid of all finite points."""
    is_finite = np.isfinite(x + y)
    indices = indices[is_finite[indices]]
    if not len(indices):
        return indices
    distances = np.hypot(x[indices] - x[is_finite].mean(), y[indices] - y[is_finite].mean())
    return np.asarray(indices[np.argsort(-distances, kind="stable")])


def select_labelled_points(x: Array, y: Array, data: ScatterData, max_count: int) -> list[int]:
    """Return the indices to label after `data.highlighted`: all if at most `max_count`, else half that many."""
    supplementary = sort_outermost_first(x, y, np.flatnonzero(data.supplementary_mask))[:_MAX_SUPPLEMENTARY_LABELS]
    outermost = sort_outermost_first(x, y, np.arange(len(x)))[: max_count if len(x) <= max_count else max_count // 2]
    highlighted = set(data.highlighted)
    return [
        index for index in dict.fromkeys([*supplementary.tolist(), *outermost.tolist()]) if index not in highlighted
    ]


def get_named_points(
    x: Array, y: Array, names: Array | Sequence[str], indices: Sequence[int] | Array
) -> list[tuple[float, float, str]]:
    """Return (x, y, name) for each of `indices`, as `label_points` takes them."""
    return [(float(x[index]), float(y[index]), str(names[index])) for index in indices]


def thin_points(x: Array, y: Array) -> Array:
    """Return a mask of the pixel coordinates to draw: all of up to `_MAX_DRAWN_POINTS`, or else an even sample.

    The sample keeps the density, and one more point in each occupied cell keeps the outliers.
    """
    mask = np.arange(len(x)) % max(1, math.ceil(len(x) / _MAX_DRAWN_POINTS)) == 0
    if not mask.all():
        mask[np.unique(x // _THINNING_CELL_SIZE + 1j * (y // _THINNING_CELL_SIZE), return_index=True)[1]] = True
    return mask
