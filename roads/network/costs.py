"""What a metre of each kind of way costs each kind of traveller, in seconds.

The way was already travelled and the map may be older or newer than the trip, so little is ruled out altogether.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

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
SAME_AS = {
    "road": "unclassified",
    "busway": "service",
    "alley": "service",
    "parking_aisle": "driveway",
    "drive-through": "driveway",
    "emergency_access": "driveway",
    "bridleway": "path",
    "sidewalk": "footway",
    "crossing": "footway",
    "corridor": "footway",
    "platform": "footway",
    "pier": "footway",
}
KINDS = {name: code for code, name in enumerate(SPEEDS_KMH)}
CLOSED = ("private", "no")


class Habits(NamedTuple):
    column: int  # Of SPEEDS_KMH.
    wrong_way_factor: float
    closed_factor: float
    right_angle_s: float
    turning_back_s: float

    @property
    def pace_s_per_m(self) -> NDArray[np.float64]:
        """For each kind."""
        with np.errstate(divide="ignore"):
            return 3.6 / np.array([speeds[self.column] for speeds in SPEEDS_KMH.values()], float)


HABITS: dict[Travel, Habits] = {
    "walk": Habits(0, wrong_way_factor=1, closed_factor=1.5, right_angle_s=2, turning_back_s=20),
    "cycle": Habits(1, wrong_way_factor=3, closed_factor=2, right_angle_s=4, turning_back_s=30),
    "drive": Habits(2, wrong_way_factor=8, closed_factor=3, right_angle_s=5, turning_back_s=40),
}


def kind_of(road: Mapping[str, Any]) -> int | None:
    """From the properties of a feature of the `roads` layer. None for a railway, a runway or a road being built."""
    if road.get("kind") == "ferry":
        return KINDS["ferry"]
    name = str(road.get("kind_detail")).removesuffix("_link")
    if name == "service" and road.get("service") in SAME_AS:
        name = road["service"]
    return KINDS.get(SAME_AS.get(name, name))
