"""What a file says besides its points: the visits, trips and places that another service worked out."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True, order=True)
class ReportedVisit:
    start_ms: int
    end_ms: int
    lat_deg: float
    lon_deg: float
    name: str = ""
    label: str = ""  # "home", "work" or empty


@dataclass(frozen=True, slots=True, order=True)
class ReportedTrip:
    start_ms: int
    end_ms: int
    mode: str  # walk, run, cycle, drive, rail, boat, flight or unknown
    distance_m: float = 0.0  # 0 where the file gives none


@dataclass(frozen=True, slots=True, order=True)
class ReportedPlace:
    lat_deg: float
    lon_deg: float
    name: str = ""
    label: str = ""  # "home", "work" or empty
