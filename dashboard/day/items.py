"""Visits and trips as the day page and the API give them, in local time."""

from datetime import datetime
from typing import TypedDict
from zoneinfo import ZoneInfo

import numpy as np

from analysis.core.geo import distance_m
from analysis.core.items import TRACK_POINT, Mode, Position
from analysis.core.places.vague import shown_at
from analysis.models import Trip, Visit
from analysis.store.rows import line_of

MOST_REPLAY_STEPS = 300


class SpanView(TypedDict):
    start: datetime
    end: datetime


class PositionView(TypedDict):
    lat: float
    lon: float


class VisitView(SpanView):
    lat: float
    lon: float
    zone: str
    name: str
    town: str
    place: str | None
    place_at: PositionView | None
    role: str
    category: str
    note: str
    corrected: bool


class TripView(SpanView):
    mode: Mode
    distance_m: float
    start_zone: str
    end_zone: str
    from_airport: str
    to_airport: str
    corrected: bool
    fitted: bool
    path: list[list[float]]  # [lon, lat]
    pace: list[list[float]]  # [milliseconds since 1970, the share of the way covered by then]


def visit_view(visit: Visit) -> VisitView:
    zone, place = ZoneInfo(visit.zone), visit.place
    at = shown_at(visit, Position(visit.lat, visit.lon), Position(place.lat, place.lon) if place else None)
    return {
        "start": visit.start.astimezone(zone),
        "end": visit.end.astimezone(zone),
        "lat": at.lat_deg,
        "lon": at.lon_deg,
        "zone": visit.zone,
        "name": visit.title,
        "town": visit.town,
        "place": place.key if place else None,
        "place_at": {"lat": place.lat, "lon": place.lon} if place else None,
        "role": visit.role,
        "category": place.category if place else "",
        "note": visit.note,
        "corrected": visit.corrected,
    }


def trip_view(trip: Trip) -> TripView:
    return {
        "start": trip.start.astimezone(ZoneInfo(trip.start_zone)),
        "end": trip.end.astimezone(ZoneInfo(trip.end_zone)),
        "mode": Mode(trip.mode),
        "distance_m": trip.distance_m,
        "start_zone": trip.start_zone,
        "end_zone": trip.end_zone,
        "from_airport": trip.from_airport,
        "to_airport": trip.to_airport,
        "corrected": trip.corrected,
        "fitted": trip.fitted,
        # Read from the bytes, as GEOS hands over a line's coordinates one call at a time.
        "path": line_of(bytes(trip.path.wkb)).round(6).tolist(),
        "pace": _pace(trip),
    }


def _pace(trip: Trip) -> list[list[float]]:
    """The path may follow roads or an arc, and has no times. The share covered carries them over from the track."""
    track = np.frombuffer(trip.track, TRACK_POINT)
    lat, lon = track["lat_deg"], track["lon_deg"]
    covered_m = np.concatenate([[0], distance_m(lat[:-1], lon[:-1], lat[1:], lon[1:]).cumsum()])
    steps = np.linspace(0, len(track) - 1, min(len(track), MOST_REPLAY_STEPS)).astype(int)
    return np.column_stack([track["time_ms"], (covered_m / (covered_m[-1] or 1)).round(4)])[steps].tolist()
