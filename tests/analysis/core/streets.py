"""A grid of streets on the equator, 500 m apart, for answers that can be worked out by hand."""

from itertools import pairwise

import numpy as np

from analysis.core.items import TRACK_POINT

BLOCK_M = 500
METRES_PER_DEGREE = 111_195


def degrees(*spots_m):
    """(lon, lat) rows from (east, north) metres."""
    return np.array(spots_m, float)[:, :2] / METRES_PER_DEGREE


def metres(path):
    return (np.asarray(path) * METRES_PER_DEGREE).round().astype(int).tolist()


def track(*spots, step_s=60, start_ms=0, accuracy_m=10):
    """From (east, north) metres, or (east, north, accuracy)."""
    return np.array(
        [
            (
                start_ms + row * step_s * 1000,
                north / METRES_PER_DEGREE,
                east / METRES_PER_DEGREE,
                *(rest or [accuracy_m]),
            )
            for row, (east, north, *rest) in enumerate(spots)
        ],
        TRACK_POINT,
    )


class GridRouter:
    """Snaps to the nearest crossing, and goes east or west before north or south. South of the equator is sea."""

    def __init__(self):
        self.calls = []

    def __call__(self, waypoints, travel):
        self.calls.append((waypoints, travel))
        crossings = [
            np.rint(np.array([lon, lat]) * METRES_PER_DEGREE / BLOCK_M).astype(int) for lat, lon, _ in waypoints
        ]
        if any(north < 0 for _, north in crossings):
            return None
        route = [crossings[0]]
        for _, goal in pairwise(crossings):
            while (left := goal - route[-1]).any():
                route.append(route[-1] + ((np.sign(left[0]), 0) if left[0] else (0, np.sign(left[1]))))
        return np.array(route)[:, ::-1] * BLOCK_M / METRES_PER_DEGREE
