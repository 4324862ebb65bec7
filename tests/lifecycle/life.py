"""Twelve days of one life, small enough to analyse again after every step, and what its devices and files say of it."""

import json
from datetime import date, datetime, time, timedelta
from functools import cache
from itertools import pairwise
from math import cos, hypot, radians
from random import Random
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

ZONE = ZoneInfo("Europe/Paris")
DAYS = [date(2026, 3, 25) + timedelta(day) for day in range(12)]  # From a Wednesday. The clocks change on the Sunday.
MINUTE, HOUR = 60, 3600  # All times are seconds since 1970.
METRES_PER_DEGREE = 111_200


class Spot(NamedTuple):
    lat: float
    lon: float

    def moved(self, north_m, east_m):
        east_deg = east_m / METRES_PER_DEGREE / cos(radians(self.lat))
        return Spot(round(self.lat + north_m / METRES_PER_DEGREE, 6), round(self.lon + east_deg, 6))

    def away_m(self, other):
        return METRES_PER_DEGREE * hypot(self.lat - other.lat, (self.lon - other.lon) * cos(radians(self.lat)))


class Point(NamedTuple):
    time: float
    spot: Spot


def at(day, hours=0):
    return (datetime.combine(DAYS[0], time(), ZONE) + timedelta(day, hours=hours)).timestamp()


def iso(moment):
    return datetime.fromtimestamp(moment, ZONE).isoformat()


HOME = Spot(48.2, 1.7)
WORK, NEXT_DOOR = HOME.moved(6000, 0), HOME.moved(0, 120)
# Each is visited on one day only, so that deleting that day must leave no trace of it.
ERRANDS = [HOME.moved(-1500 - 700 * (day % 2), 1000 * day - 5500) for day in range(len(DAYS))]
NAMES = {spot: f"Errand{chr(ord('A') + day)}" for day, spot in enumerate(ERRANDS)}
FIRST_NOW = at(5, 7.5)


def _visits():
    for day, errand in enumerate(ERRANDS):
        outings = [(8.5, 17, WORK)] if DAYS[day].weekday() < 5 else []
        match day % 4:
            case 0:
                outings += [(18, 19.5, errand)]
            case 1:
                outings += [(17.5, 18.5, errand), (19, 20.5, NEXT_DOOR)]
            case 2:
                outings += [(21, 25, errand)]  # A visit across midnight.
            case 3:
                outings += [(20, 23.9, errand)]  # A trip across midnight.
        yield from ((at(day, start), at(day, end), spot) for start, end, spot in outings)


def _with_home(outings):
    """She goes home whenever there is time."""
    for (_, left, _), (arrives, *rest) in pairwise([(0, at(0, -0.25), HOME), *outings, (at(len(DAYS)), 0, None)]):
        if arrives - left > HOUR:
            yield left + 15 * MINUTE, arrives - 15 * MINUTE, HOME
        if rest[1]:
            yield arrives, *rest


VISITS = list(_with_home(_visits()))


def spot_at(moment):
    times, spots = zip(*((edge, spot) for *edges, spot in VISITS for edge in edges), strict=True)
    return Spot(*(float(np.interp(moment, times, degrees)) for degrees in zip(*spots, strict=True)))


@cache
def _recorded(device):
    random = Random(device)
    if device == "Tablet":
        true = [(moment, HOME) for moment in np.arange(at(3) + 433, at(len(DAYS)), 40 * MINUTE).tolist()]
    else:
        times = [moment for start, end, _ in VISITS for moment in np.arange(start, end, 15 * MINUTE).tolist()]
        for (_, left, _), (arrives, _, _) in pairwise(VISITS):
            times += np.arange(left, arrives, 90).tolist()
        true = [(moment, spot_at(moment)) for moment in sorted(times)]
        true[40::97] = [(moment, spot.moved(0, -40_000)) for moment, spot in true[40::97]]  # For the filters to reject.
    return [Point(moment, spot.moved(random.gauss(0, 4), random.gauss(0, 4))) for moment, spot in true]


def recorded(device, start, end):
    return [point for point in _recorded(device) if start < point.time <= end]


class File(NamedTuple):
    name: str
    content: bytes
    points: list[Point]


def _csv(name, start, end):
    points = recorded("Phone", start, end)
    rows = "".join(f"{iso(moment)},{lat},{lon},10\n" for moment, (lat, lon) in points)
    return File(name, f"time,lat,lon,accuracy\n{rows}".encode(), points)


def _google(name, start, end):
    """Its visits are all that it says: no fixes, and times a little off the phone's."""
    visits = [(since + 70, until - 50, spot) for since, until, spot in VISITS if start <= since and until <= end]
    entries = [
        {
            "placeVisit": {
                "location": {
                    "latitudeE7": round(spot.lat * 1e7),
                    "longitudeE7": round(spot.lon * 1e7),
                    "name": NAMES.get(spot, ""),
                },
                "duration": {"startTimestamp": iso(since), "endTimestamp": iso(until)},
            }
        }
        for since, until, spot in visits
    ]
    points = [Point(edge, spot) for *edges, spot in visits for edge in edges]
    return File(name, json.dumps({"timelineObjects": entries}).encode(), points)


PHONE_BOUGHT = at(2, 12)
FILES = {
    file.name: file
    for file in (
        _csv("early.csv", at(1), at(3, 10)),  # These two overlap each other, and hold copies of the phone's points.
        _csv("late.csv", at(2, 20), at(4, 22)),
        _google("google.json", at(0), at(3, 21)),
    )
}
