"""What `analyze` prints."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from analysis.cli.files import History
from analysis.cli.pipeline import Analysed
from analysis.core.commutes.routes import Commute
from analysis.core.items import Mode, Reason, Trip, Visit
from analysis.core.places.items import Finding, Period, Place, Role
from base.times import HOUR_MS, from_ms

MOST_PLACES_LISTED = 15
MOST_ROUTES_LISTED = 6


def as_json(history: History, result: Analysed) -> dict[str, Any]:
    times_ms, timeline, found = history.points.time_ms, result.timeline, result.places
    first_ms, last_ms = (times_ms[0], times_ms[-1]) if len(times_ms) else (None, None)
    return {
        "points": {
            "read": len(times_ms),
            "skipped": history.skipped.total(),
            "first": _iso(first_ms),
            "last": _iso(last_ms),
        },
        "notes": history.notes,
        "rejected": [
            {"time": _iso(times_ms[row]), "reason": Reason(timeline.reasons[row]).name.lower()}
            for row in np.flatnonzero(timeline.reasons)
        ],
        "homes": [_period(period) for period in found.homes],
        "works": [_period(period) for period in found.works],
        "home_finding": found.home_finding,
        "work_finding": found.work_finding,
        "places": [
            _position(place)
            | {"name": _name(place), "category": place.category, "town": place.town}
            | {"address": place.reported_address or place.on_map.address}
            | {"visits": len(place.visits), "hours": round(hours, 2)}
            for place, hours in _ranked_places(result)
        ],
        "visits": [
            {"start": _iso(visit.start_ms, visit.zone), "end": _iso(visit.end_ms, visit.zone)} | _position(visit)
            for visit in timeline.visits
        ],
        "trips": [_times(trip) | {"mode": trip.mode, "distance_m": round(trip.distance_m)} for trip in timeline.trips],
        "commutes": [_commute(commute) for commute in result.commutes],
        "flights": [
            _times(trip) | {"from": trip.from_airport, "to": trip.to_airport, "distance_m": round(trip.distance_m)}
            for trip in timeline.trips
            if trip.mode == Mode.FLIGHT
        ],
    }


def as_text(history: History, result: Analysed) -> str:
    # Names come from files, and must not be able to steer the terminal.
    return "\n".join("".join(filter(str.isprintable, line)) for line in _lines(history, result))


def _lines(history: History, result: Analysed) -> Iterator[str]:
    timeline, found = result.timeline, result.places
    kept_ms = history.points.time_ms[timeline.reasons == Reason.KEPT]
    dates = f", {from_ms(kept_ms[0]).date()} to {from_ms(kept_ms[-1]).date()}" if len(kept_ms) else ""
    yield f"Points    {len(history.points):,} read{dates}; {len(history.points) - len(kept_ms):,} set aside"
    for reason, count in history.skipped.most_common():
        yield f"          {count:,} skipped: {reason}"
    yield f"Timeline  {_counted(len(timeline.visits), 'visit')}, {_counted(len(timeline.trips), 'trip')}"
    metres: Counter[Mode] = Counter()
    for trip in timeline.trips:
        metres[trip.mode] += round(trip.distance_m)
    for mode, distance_m in metres.most_common():
        yield f"          {distance_m / 1000:,.1f} km {mode}"
    yield from _period_lines("Home", found.homes, found.home_finding)
    yield from _period_lines("Work", found.works, found.work_finding)
    yield from _commute_lines(result.commutes)
    for trip in timeline.trips:
        if trip.mode == Mode.FLIGHT:
            left = from_ms(trip.start_ms, trip.start_zone)
            yield f"Flight    {left:%Y-%m-%d %H:%M}  {trip.from_airport} to {trip.to_airport}"
    ranked = _ranked_places(result)
    yield f"Places    {len(ranked):,}"
    for place, hours in ranked[:MOST_PLACES_LISTED]:
        yield f"{hours:15,.1f} h {len(place.visits):5,} x  {place.lat_deg:.5f}, {place.lon_deg:.5f}  {_name(place)}"


def _name(place: Place) -> str:
    near, town = place.on_map.near, place.on_map.district or place.town
    return place.name or (f"near {near}" if near else f"A place in {town}" if town else "Unnamed place")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _period_lines(title: str, periods: list[Period], finding: Finding) -> Iterator[str]:
    if not periods:
        yield f"{title:10}{finding.replace('_', ' ')}"
    for period in periods:
        ends = (("from", period.from_ms), ("until", period.until_ms))
        dates = "".join(f" {word} {from_ms(time_ms).date()}" for word, time_ms in ends if time_ms is not None)
        yield f"{title:10}{period.lat_deg:.5f}, {period.lon_deg:.5f}{dates}{' (provisional)' * period.provisional}"


def _commute_lines(commutes: list[Commute]) -> Iterator[str]:
    yield f"Commutes  {len(commutes):,}"
    for route, count in Counter(commute.route for commute in commutes).most_common(MOST_ROUTES_LISTED):
        minutes = np.median([commute.duration_s for commute in commutes if commute.route is route]) / 60
        described = f"{route.direction.replace('_', ' ')}, {route.distance_m / 1000:,.1f} km, {minutes:.0f} min"
        yield f"{count:15,} x {described}{'' if route.fitted else ' (not fitted to roads)'}"


def _ranked_places(result: Analysed) -> list[tuple[Place, float]]:
    """Every place but homes, workplaces and airports, with its hours, the most first."""
    hours = np.array([(visit.end_ms - visit.start_ms) / HOUR_MS for visit in result.timeline.visits])
    plain = [
        (place, float(hours[list(place.visits)].sum())) for place in result.places.places if place.role == Role.PLAIN
    ]
    return sorted(plain, key=lambda entry: -entry[1])


def _iso(time_ms: int | None, zone: str | None = None) -> str | None:
    return None if time_ms is None else from_ms(time_ms, zone).isoformat()


def _times(trip: Trip) -> dict[str, Any]:
    return {"start": _iso(trip.start_ms, trip.start_zone), "end": _iso(trip.end_ms, trip.end_zone)}


def _commute(commute: Commute) -> dict[str, Any]:
    return {
        "start": _iso(commute.start_ms, commute.zone),
        "end": _iso(commute.end_ms, commute.zone),
        "direction": commute.route.direction,
        "route": commute.route.key,
        "mode": commute.mode,
        "distance_m": round(commute.distance_m),
        "fitted": commute.fitted,
        "path": commute.path.round(6).tolist(),
    }


def _position(located: Place | Period | Visit) -> dict[str, Any]:
    return {"lat": round(located.lat_deg, 7), "lon": round(located.lon_deg, 7)}


def _period(period: Period) -> dict[str, Any]:
    return _position(period) | {
        "from": _iso(period.from_ms),
        "until": _iso(period.until_ms),
        "provisional": period.provisional,
    }
