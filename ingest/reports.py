"""What a file says besides its points: what another service worked out. And what a deletion leaves behind."""

from dataclasses import dataclass

WITNESS_WITHIN_M = 500  # How near a point must lie to show a position. Wide enough for one from a cell tower.


@dataclass(frozen=True, slots=True, order=True)
class ReportedVisit:
    start_ms: int
    end_ms: int
    lat_deg: float
    lon_deg: float
    name: str = ""
    label: str = ""  # "home", "work" or empty
    address: str = ""
    category: str = ""  # In the file's own words, such as "Coffee shop".


@dataclass(frozen=True, slots=True, order=True)
class ReportedTrip:
    start_ms: int
    end_ms: int
    mode: str  # walk, run, cycle, drive, rail, boat, ski, lift, flight or unknown
    distance_m: float = 0.0  # 0 where the file gives none


@dataclass(frozen=True, slots=True, order=True)
class ReportedPlace:
    lat_deg: float
    lon_deg: float
    name: str = ""
    label: str = ""  # "home", "work" or empty


@dataclass(frozen=True, slots=True, order=True)
class Cut:
    """A half-open span that its owner deleted."""

    start_ms: int
    end_ms: int


@dataclass(frozen=True, slots=True, order=True)
class Remnant:
    """The part of a visit that lay outside a cut. With a mode, it is the one moment of a trip that borders the cut."""

    start_ms: int
    end_ms: int
    lat_deg: float
    lon_deg: float
    accuracy_m: float
    mode: str = ""
