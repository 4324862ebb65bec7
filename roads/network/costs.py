"""What a metre of each kind of way costs each kind of traveller, in seconds.

The way was already travelled and the map may be older or newer than the trip, so little is ruled out altogether.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roads.travel import Travel

# How fast each feels, in km/h: to walk, to cycle and to drive. Zero closes it.
SPEEDS_KMH = {
    "motorway": (0, 0, 90),
    "trunk": (4, 9, 70),
    "primary": (5, 13, 55),
    "secondary": (5, 14, 48),
    "tertiary": (5, 16, 40),
    "unclassified": (5, 17, 33),
    "residential": (5, 17, 30),
    "living_street": (5, 15, 12),
    "service": (4.8, 13, 12),
    "driveway": (3, 8, 6),
    "track": (5, 12, 5),
    "cycleway": (4.8, 20, 0),
    "pedestrian": (5, 8, 2),
    "path": (5, 10, 0),
    "footway": (5, 5, 0),
    "steps": (3.5, 1, 0),
    "ferry": (4, 8, 10),
}
KINDS = {name: code for code, name in enumerate(SPEEDS_KMH)}


class Habits(NamedTuple):
    column: int  # Of SPEEDS_KMH.
    wrong_way_factor: float
    closed_factor: float
    right_angle_s: float
    turning_back_s: float

    @property
    def paces_s_per_m(self) -> NDArray[np.float64]:
        """For each sort of arc."""
        with np.errstate(divide="ignore"):
            paces = 3.6 / np.array([speeds[self.column] for speeds in SPEEDS_KMH.values()], float)
        return np.outer(paces, np.outer([1, self.closed_factor], [1, self.wrong_way_factor])).ravel()


HABITS: dict[Travel, Habits] = {
    "walk": Habits(0, wrong_way_factor=1, closed_factor=1.5, right_angle_s=2, turning_back_s=20),
    "cycle": Habits(1, wrong_way_factor=3, closed_factor=2, right_angle_s=4, turning_back_s=30),
    "drive": Habits(2, wrong_way_factor=8, closed_factor=3, right_angle_s=5, turning_back_s=40),
}


def sorts_of(ways: NDArray[np.void]) -> NDArray[np.uint8]:
    """For both arcs of each way, one number for its kind, whether it is closed, and whether it goes the wrong way."""
    sorts = (ways["kind"] * 2 + ways["is_closed"]) * 2
    return np.column_stack([sorts + (ways["direction"] < 0), sorts + (ways["direction"] > 0)]).ravel()
