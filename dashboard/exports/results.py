"""Visits, trips, places and commutes as CSV and GeoJSON. They are chosen and timed by `totals`, as on the pages."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from itertools import batched
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import msgspec
import numpy as np
from django.contrib.gis.geos import LineString
from django.db.models import Q

from accounts.holdings import PAGE_ROWS, in_pages
from accounts.models import Person
from analysis.models import Commute, Place
from analysis.models.places import address_in_sql
from analysis.store.rows import line_of
from base.text import csv_lines
from dashboard import totals
from dashboard.frame.ranges import DateRange
from ingest.exports.points import feature_collection

RESULT_FORMATS = ("csv", "geojson")


class Table(NamedTuple):
    pages: Callable[[Person, DateRange], Iterable[Iterable[Any]]]
    columns: dict[str, Callable[[Any], object]]
    geometry: Callable[[Any], dict[str, Any]]

    def values(self, row: Any) -> dict[str, object]:
        return {name: value_of(row) for name, value_of in self.columns.items()}

    def feature(self, row: Any) -> str:
        feature = {"type": "Feature", "geometry": self.geometry(row), "properties": self.values(row)}
        return msgspec.json.encode(feature).decode()


def export_results(person: Person, name: str, extension: str, dates: DateRange) -> Iterator[str]:
    table = TABLES[name]
    pages = table.pages(person, dates)
    if extension == "geojson":
        yield from feature_collection(map(table.feature, page) for page in pages)
    else:
        yield csv_lines([table.columns])
        yield from (csv_lines(table.values(row).values() for row in page) for page in pages)


def _visits(person: Person, dates: DateRange) -> Iterator[list[Any]]:
    return in_pages(
        totals.visits_in(person, dates).select_related("place").defer("position", "place__position"), "start"
    )


def _trips(person: Person, dates: DateRange) -> Iterator[list[Any]]:
    return in_pages(totals.trips_in(person, dates).defer("track", "waypoints"), "start")


def _places(person: Person, dates: DateRange) -> Iterable[Iterable[Any]]:
    addresses = dict(Place.objects.filter(owner=person).values_list("key", address_in_sql()))
    places = (
        {**place, "hidden": hidden, "address": addresses.get(place["key"], "")}
        for hidden in (False, True)
        for place in totals.time_by_place(person, dates, Q(hidden=True) if hidden else totals.LISTED)
    )
    return batched(places, PAGE_ROWS, strict=False)


def _commutes(person: Person, dates: DateRange) -> Iterator[list[Any]]:
    return in_pages(
        Commute.objects.filter(owner=person, start_date__range=dates.bounds).select_related("route"), "start"
    )


def _local(moment: str, zone: str) -> Callable[[Any], datetime]:
    return lambda row: getattr(row, moment).astimezone(ZoneInfo(getattr(row, zone)))


def _fields(*names: str) -> dict[str, Callable[[Any], object]]:
    return {name: attrgetter(name) for name in names}


TABLES = {
    "visits": Table(
        _visits,
        {
            "start": _local("start", "zone"),
            "end": _local("end", "zone"),
            "seconds_in_range": attrgetter("seconds"),
            "latitude": lambda visit: round(visit.lat, 7),
            "longitude": lambda visit: round(visit.lon, 7),
            "name": attrgetter("title"),
            "place": lambda visit: visit.place.key if visit.place else "",
            "category": lambda visit: visit.place.category if visit.place else "",
            **_fields("role", "town", "country", "zone", "note", "corrected"),
            "address": lambda visit: visit.reported_address or (visit.place.address if visit.place else ""),
        },
        lambda visit: _point(visit.lat, visit.lon),
    ),
    "trips": Table(
        _trips,
        {
            "start": _local("start", "start_zone"),
            "end": _local("end", "end_zone"),
            **_fields("seconds", "mode", "distance_m", "from_airport", "to_airport", "fitted", "corrected"),
        },
        lambda trip: _line(trip.path),
    ),
    "places": Table(
        _places,
        {
            "place": itemgetter("key"),
            "name": itemgetter("name"),
            "latitude": lambda place: round(place["lat"], 7),
            "longitude": lambda place: round(place["lon"], 7),
            **{name: itemgetter(name) for name in ("category", "role", "town", "country", "visits", "hidden")},
            "seconds_in_range": itemgetter("seconds"),
            "address": itemgetter("address"),
        },
        lambda place: _point(place["lat"], place["lon"]),
    ),
    "commutes": Table(
        _commutes,
        {
            "start": _local("start", "zone"),
            "end": _local("end", "zone"),
            "seconds": lambda commute: (commute.end - commute.start).total_seconds(),
            "direction": attrgetter("route.direction"),
            "route": attrgetter("route.key"),
            **_fields("mode", "distance_m", "fitted", "timed"),
        },
        lambda commute: _line(commute.path),
    ),
}


def _point(lat: float, lon: float) -> dict[str, Any]:
    return {"type": "Point", "coordinates": [round(lon, 7), round(lat, 7)]}


def _line(path: LineString) -> dict[str, Any]:
    """A stored path's longitudes run on past the date line, where GeoJSON wants a cut."""
    vertices = line_of(bytes(path.wkb))
    laps = np.rint(vertices[:, 0] / 360)
    cuts = np.flatnonzero(np.diff(laps)) + 1
    parts = np.split(vertices, cuts)
    for index, cut in enumerate(cuts):
        before, after = vertices[cut - 1], vertices[cut]
        share = (180 * (laps[cut - 1] + laps[cut]) - before[0]) / (after[0] - before[0])
        crossing = before + share * (after - before)
        parts[index], parts[index + 1] = np.vstack([parts[index], crossing]), np.vstack([crossing, parts[index + 1]])
    lines = [(part - (360 * lap, 0)).round(7).tolist() for part, lap in zip(parts, laps[[0, *cuts]], strict=True)]
    if len(lines) == 1:
        return {"type": "LineString", "coordinates": lines[0]}
    return {"type": "MultiLineString", "coordinates": lines}
