"""Distances to the index's shapes, in NumPy alone, so that the web process needs no geometry engine.

A shape is an (n, 2) array of longitudes and latitudes: one point, a line, or rings with a row of NaN between them.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

METRES_PER_DEGREE = 111_195.0
STORED_AS = np.dtype("<f4")  # Within a metre anywhere on Earth.


class Measured(NamedTuple):
    """Shapes as seen from one position."""

    shapes_m: list[NDArray[np.float64]]
    distances_m: list[float]  # To the nearest edge, from inside too.
    surround: list[bool]  # This means something only for rings.


def metres_per_degree(lat: float) -> tuple[float, float]:
    """Eastwards and northwards."""
    return METRES_PER_DEGREE * math.cos(math.radians(lat)), METRES_PER_DEGREE


def around(lat: float, lon: float, shape: NDArray) -> NDArray[np.float64]:
    """The shape in metres east and north of a position."""
    offsets = shape - np.array([lon, lat])
    offsets[:, 0] = (offsets[:, 0] + 180) % 360 - 180
    return offsets * metres_per_degree(lat)


def measured(lat: float, lon: float, shapes: Sequence[NDArray]) -> Measured:
    """All in one pass, as a position in a city has hundreds of small ones around it."""
    if not shapes:
        return Measured([], [], [])
    ends = np.cumsum([len(shape) for shape in shapes])
    firsts = np.r_[0, ends[:-1]]
    starts = around(lat, lon, np.concatenate(shapes))
    stops = np.roll(starts, -1, axis=0)
    stops[ends - 1] = starts[ends - 1]
    return Measured(
        [starts[first:end] for first, end in zip(firsts.tolist(), ends.tolist(), strict=True)],
        np.fmin.reduceat(_distances(starts, stops), firsts).tolist(),
        np.logical_xor.reduceat(_cross_ray(starts, stops), firsts).tolist(),
    )


def distance_from_origin_m(shape_m: NDArray) -> float:
    return float(np.fmin.reduce(_distances(shape_m, np.vstack([shape_m[1:], shape_m[-1]]))))


def surrounds_origin(rings_m: NDArray) -> bool:
    return bool(_cross_ray(rings_m[:-1], rings_m[1:]).sum() % 2)


def area_m2(rings: NDArray) -> float:
    """Of rings whose holes run the other way round."""
    x, y = around(rings[0, 1], rings[0, 0], rings).T
    return abs(float(np.nansum(x[:-1] * y[1:] - x[1:] * y[:-1]))) / 2


def _distances(starts: NDArray, stops: NDArray) -> NDArray[np.float64]:
    """From the origin to each segment."""
    steps = stops - starts
    along = -(starts * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-9)
    return np.hypot(*(starts + np.clip(along, 0, 1)[:, None] * steps).T)


def _cross_ray(starts: NDArray, stops: NDArray) -> NDArray[np.bool_]:
    """Whether each segment crosses a ray eastwards from the origin. Rings around it do so an odd number of times."""
    (x1, y1), (x2, y2) = starts.T, stops.T
    return ((y1 > 0) != (y2 > 0)) & ((x1 * y2 - x2 * y1) * (y2 - y1) > 0)
