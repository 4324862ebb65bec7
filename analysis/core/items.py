"""The items of a timeline. Time between two items is a gap: nothing is known about it."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

# One point along a trip.
TRACK_POINT = np.dtype([("time_ms", "<i8"), ("lat_deg", "<f8"), ("lon_deg", "<f8"), ("accuracy_m", "<f4")])


class Position(NamedTuple):
    lat_deg: float
    lon_deg: float


class Mode(StrEnum):
    WALK = "walk"
    RUN = "run"
    CYCLE = "cycle"
    DRIVE = "drive"
    RAIL = "rail"
    BOAT = "boat"
    SKI = "ski"
    LIFT = "lift"
    FLIGHT = "flight"
    UNKNOWN = "unknown"


class Reason(IntEnum):
    """Why a point is set aside."""

    KEPT = 0
    OFF_LAND = 1
    BEFORE_LAUNCH = 2
    JITTER = 3
    IMPOSSIBLE_SPEED = 4
    BY_OWNER = 5


class Stay(NamedTuple):
    """Time at rest, as the points alone show it. Reports and corrections make visits of the stays."""

    start_ms: int
    end_ms: int
    lat_deg: float
    lon_deg: float
    accuracy_m: float
    witnessed: bool  # Real, accurate fixes back it, and not just Google's paths or cell towers.


# The fields of a visit that come from a report, each with its name there.
REPORTED = {f"reported_{name}": name for name in ("name", "label", "address", "category")}


@dataclass(frozen=True, slots=True)
class Visit:
    start_ms: int
    end_ms: int
    lat_deg: float
    lon_deg: float
    accuracy_m: float  # How far off the centre may be, all its points considered.
    zone: str  # IANA name
    town: str = ""
    country: str = ""  # ISO 3166-1 alpha-2
    airport: str = ""  # IATA code, where the visit is a wait before, between or after flights.
    reported_name: str = ""
    reported_label: str = ""  # "home", "work" or empty
    reported_address: str = ""
    reported_category: str = ""  # In the file's own words.
    note: str = ""
    corrected: bool = False
    pinned: bool = False  # The person chose its position.
    measured_ms: int = 0  # How long it lasted before its times were corrected, which is what makes it a place.


@dataclass(frozen=True, slots=True, eq=False)
class Trip:
    start_ms: int
    end_ms: int
    mode: Mode
    distance_m: float
    track: NDArray[np.void]  # Two or more TRACK_POINTs, cleaned and thinned, from where it starts to where it ends.
    start_zone: str
    end_zone: str
    from_airport: str = ""  # IATA codes, for a flight.
    to_airport: str = ""
    corrected: bool = False


@dataclass(frozen=True, slots=True)
class Timeline:
    visits: list[Visit]  # Visits and trips are in time order, and no two overlap.
    trips: list[Trip]
    reasons: NDArray[np.uint8]  # A Reason for each point given.
