"""Distances to the index's shapes, in NumPy alone, so that the web process needs no geometry engine.

A shape is an (n, 2) array of longitudes and latitudes: one point, a line, or rings with a row of NaN between them.
"""

import math

import numpy as np
from numpy.typing import NDArray

METRES_PER_DEGREE = 111_195.0
STORED_AS = np.dtype("<f4")  # Within a metre anywhere on Earth.


def metres_per_degree(lat: float) -> tuple[float, float]:
    """Eastwards and northwards."""
    return METRES_PER_DEGREE * math.cos(math.radians(lat)), METRES_PER_DEGREE


def around(lat: float, lon: float, shape: NDArray) -> NDArray[np.float64]:
    """The shape in metres east and north of a position."""
    offsets = shape - np.array([lon, lat])
    offsets[:, 0] = (offsets[:, 0] + 180) % 360 - 180
    return offsets * metres_per_degree(lat)


def distance_from_origin_m(shape_m: NDArray) -> float:
    if len(shape_m) == 1:
        return math.hypot(*shape_m[0])
    starts, steps = shape_m[:-1], np.diff(shape_m, axis=0)
    along = -(starts * steps).sum(axis=1) / np.maximum((steps * steps).sum(axis=1), 1e-9)
    nearest = starts + np.clip(along, 0, 1)[:, None] * steps
    return float(np.fmin.reduce(np.hypot(*nearest.T)))


def surrounds_origin(rings_m: NDArray) -> bool:
    """Whether a ray eastwards from the origin crosses the rings an odd number of times."""
    (x1, y1), (x2, y2) = rings_m[:-1].T, rings_m[1:].T
    crosses = ((y1 > 0) != (y2 > 0)) & ((x1 * y2 - x2 * y1) * (y2 - y1) > 0)
    return bool(crosses.sum() % 2)
