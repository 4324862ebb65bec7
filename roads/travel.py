"""What every router is asked. A route is rows of latitude and longitude."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from roads import shapes

type Travel = Literal["walk", "cycle", "drive"]
type Waypoint = tuple[float, float, float]  # Latitude, longitude, and the radius in metres in which any road will do.

MAX_RADIUS_M = 200
MAX_SNAP_M = 500  # Beyond the radius.
OFF_ROAD_WEIGHT = 10.0  # So that a route cut short, as by a region's edge, never passes for the shorter one.


def cost_m(route: NDArray, waypoints: Sequence[Waypoint]) -> float:
    """For choosing between two routes: its length, and how far it keeps from the waypoints."""
    line = route[:, ::-1]
    off_m = sum(shapes.distance_from_origin_m(shapes.around(lat, lon, line)) for lat, lon, _ in waypoints)
    return float(
        np.hypot(*np.diff(shapes.around(route[0, 0], route[0, 1], line), axis=0).T).sum() + OFF_ROAD_WEIGHT * off_m
    )
