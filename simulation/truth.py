"""The right answers about a recorded life, as JSON values for a scorer."""

from collections import defaultdict
from typing import Any

from analysis.core.items import Mode
from simulation.files import iso_times
from simulation.geography import Spot
from simulation.itinerary import Life, TrueTrip, TrueVisit
from simulation.phones import Recording

BRIEF_MS = 30 * 60_000  # A place seen once, for less, may be found or not.
VAGUE_M = 500  # A vaguer point may be rejected or not.


def truth_of(life: Life, recording: Recording) -> dict[str, Any]:
    points, is_bad = recording.points, recording.is_bad
    stays_ms = _stays_by_place(life)
    brief = [spot for spot, stays in stays_ms.items() if len(stays) == 1 and stays[0] < BRIEF_MS]
    return {
        "moved_on": _iso(life.homes[-1].start_ms) if len(life.homes) > 1 else None,
        "homes": [_position(period.spot) for period in life.homes],
        "works": [_position(period.spot) for period in life.works],
        "places": [_position(spot) for spot in stays_ms if spot not in brief],
        "brief_places": [_position(spot) for spot in brief],
        "visits": [_span(visit) | _position(visit.spot) for visit in life.visits],
        "commutes": [_span(trip) | {"direction": trip.direction, "route": trip.route_id} for trip in life.commutes],
        "routes": {
            route_id: route.path_deg[:, ::-1].round(6).tolist()
            for route_id, route in {trip.route_id: trip.route for trip in life.commutes}.items()
        },
        "flights": [_span(trip) | {"from": trip.origin.name, "to": trip.destination.name} for trip in life.flights],
        "ground_distance_m": round(sum(trip.route.distance_m for trip in life.trips if trip.mode != Mode.FLIGHT)),
        "bad_points": iso_times(points.time_ms[is_bad]).tolist(),
        "vague_points": iso_times(points.time_ms[~is_bad & (points.accuracy_m > VAGUE_M)]).tolist(),
    }


def _stays_by_place(life: Life) -> dict[Spot, list[int]]:
    """Homes, workplaces and airports are not among the places."""
    anchors = {period.spot for period in life.homes + life.works}
    stays_ms = defaultdict(list)
    for visit in life.visits:
        if visit.spot not in anchors and visit.spot.category != "airport":
            stays_ms[visit.spot].append(visit.end_ms - visit.start_ms)
    return stays_ms


def _iso(time_ms: int) -> str:
    return str(iso_times([time_ms])[0])


def _span(item: TrueVisit | TrueTrip) -> dict[str, Any]:
    return {"start": _iso(item.start_ms), "end": _iso(item.end_ms)}


def _position(spot: Spot) -> dict[str, Any]:
    return {"lat": round(spot.lat_deg, 6), "lon": round(spot.lon_deg, 6)}
