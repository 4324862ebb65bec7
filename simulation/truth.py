"""The right answers about a recorded life, as JSON values for a scorer."""

from collections import defaultdict
from typing import Any

from analysis.core.items import Mode
from simulation.files import iso_times
from simulation.geography import TruePlace
from simulation.itinerary import Life, TrueTrip, TrueVisit
from simulation.phones import Recording

BRIEF_MS = 30 * 60_000  # A place seen once, for less, may be found or not.
VAGUE_M = 500  # A vaguer point may be rejected or not.


def truth_of(life: Life, recording: Recording) -> dict[str, Any]:
    points, is_bad = recording.points, recording.is_bad
    lengths_ms = _lengths_by_place(life)
    brief = [place for place, lengths in lengths_ms.items() if len(lengths) == 1 and lengths[0] < BRIEF_MS]
    return {
        "moved_on": _iso(life.homes[-1].start_ms) if len(life.homes) > 1 else None,
        "homes": [_position(period.place) for period in life.homes],
        "works": [_position(period.place) for period in life.works],
        "places": [_position(place) for place in lengths_ms if place not in brief],
        "brief_places": [_position(place) for place in brief],
        "visits": [_span(visit) | _position(visit.place) for visit in life.visits],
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


def _lengths_by_place(life: Life) -> dict[TruePlace, list[int]]:
    """Homes, workplaces and airports are not among the places."""
    anchors = {period.place for period in life.homes + life.works}
    lengths_ms = defaultdict(list)
    for visit in life.visits:
        if visit.place not in anchors and visit.place.category != "airport":
            lengths_ms[visit.place].append(visit.end_ms - visit.start_ms)
    return lengths_ms


def _iso(time_ms: int) -> str:
    return str(iso_times([time_ms])[0])


def _span(item: TrueVisit | TrueTrip) -> dict[str, Any]:
    return {"start": _iso(item.start_ms), "end": _iso(item.end_ms)}


def _position(place: TruePlace) -> dict[str, Any]:
    return {"lat": round(place.lat_deg, 6), "lon": round(place.lon_deg, 6)}
