"""The flights in a range of dates, with their airports and totals."""

from collections import Counter
from datetime import datetime
from typing import TypedDict
from zoneinfo import ZoneInfo

import numpy as np

from accounts.models import Person
from analysis.core.geo import drawn_path
from analysis.core.items import TRACK_POINT, Mode
from analysis.geodata.airports import airports
from dashboard.frame.ranges import DateRange
from dashboard.totals import trips_in


class FlightEnd(TypedDict):
    """An airport; or, with an empty code, where the flight was first or last seen far from any."""

    code: str
    name: str
    town: str
    country: str
    lat: float
    lon: float


class AirportTotal(FlightEnd):
    flights: int


Flight = TypedDict(
    "Flight",
    {
        "start": datetime,
        "end": datetime,
        "from": FlightEnd,
        "to": FlightEnd,
        "distance_m": int,
        "duration_s": float,
        "path": list[list[float]],
    },
)


class FlightLog(TypedDict):
    distance_m: int
    duration_s: float
    airports: list[AirportTotal]
    flights: list[Flight]


def flight_log(person: Person, dates: DateRange) -> FlightLog:
    """The latest flight first, and the most used airport."""
    flights: list[Flight] = []
    for trip in trips_in(person, dates).filter(mode=Mode.FLIGHT).defer("path").order_by("-start"):
        track = np.frombuffer(trip.track, TRACK_POINT)
        origin, destination = _end(trip.from_airport, track[0]), _end(trip.to_airport, track[-1])
        arc = drawn_path(np.array([origin["lat"], destination["lat"]]), np.array([origin["lon"], destination["lon"]]))
        flights.append(
            {
                "start": trip.start.astimezone(ZoneInfo(trip.start_zone)),
                "end": trip.end.astimezone(ZoneInfo(trip.end_zone)),
                "from": origin,
                "to": destination,
                "distance_m": round(trip.distance_m),
                "duration_s": trip.seconds,
                "path": arc.round(3).tolist(),
            }
        )
    ends = [end for flight in flights for end in (flight["from"], flight["to"]) if end["code"]]
    by_code = {end["code"]: end for end in ends}
    counts = Counter(end["code"] for end in ends)
    return {
        "distance_m": sum(flight["distance_m"] for flight in flights),
        "duration_s": sum(flight["duration_s"] for flight in flights),
        "airports": [{**by_code[code], "flights": count} for code, count in counts.most_common()],
        "flights": flights,
    }


def _end(code: str, point: np.void) -> FlightEnd:
    if airport := airports().get(code):
        name, town, country, lat, lon = airport.name, airport.town, airport.country, airport.lat_deg, airport.lon_deg
    else:
        name, town, country, lat, lon = "", "", "", float(point["lat_deg"]), float(point["lon_deg"])
    return {"code": code, "name": name, "town": town, "country": country, "lat": lat, "lon": lon}
