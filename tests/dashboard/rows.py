"""Stored results written by hand, for tests that need exact times."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import numpy as np

from analysis import models
from analysis.core import items
from analysis.store.rows import trip_row, visit_row
from base.times import to_ms

ZURICH = "Europe/Zurich"
MOVE = datetime(2026, 3, 9, 23, tzinfo=UTC)


def ms(text, zone=ZURICH):
    return to_ms(datetime.fromisoformat(text).replace(tzinfo=ZoneInfo(zone)))


def add_place(person, name, lat=47.1, lon=9.5, **fields):
    key = f"{person.pk:x}-{models.Place.objects.count():x}"
    where = {"owner": person, "key": key, "lat": lat, "lon": lon, "radius_m": 30}
    place = models.Place.objects.create(name=name, found_name=name, **where, **fields)
    models.PlaceKey.objects.create(place=place, **where)
    return place


def add_visit(person, start, end, zone=ZURICH, place=None, **fields):
    lat, lon = (place.lat, place.lon) if place else (47.1, 9.5)
    row = visit_row(items.Visit(ms(start, zone), ms(end, zone), lat, lon, 10, zone))
    return models.Visit.objects.create(owner=person, digest=0, place=place, **row | fields)


def add_trip(person, start, end, mode="walk", distance_m=1000, zones=(ZURICH, ZURICH), ends=((47.1, 9.5), (47.2, 9.5))):
    times_ms = ms(start, zones[0]), ms(end, zones[1])
    track = np.array([(time_ms, *at, 10) for time_ms, at in zip(times_ms, ends, strict=True)], items.TRACK_POINT)
    row = trip_row(items.Trip(*times_ms, items.Mode(mode), distance_m, track, *zones))
    return models.Trip.objects.create(owner=person, digest=0, **row)


def move_house(person):
    old, new = add_place(person, "Old flat", 47.1), add_place(person, "New flat", 47.2)
    add_visit(person, "2026-03-01T18:00", "2026-03-02T08:00", place=old, role="home")
    add_visit(person, "2026-03-11T18:00", "2026-03-12T09:00", place=new, role="home")
    models.Period.objects.create(owner=person, role="home", lat=47.1, lon=9.5, end=MOVE)
    models.Period.objects.create(owner=person, role="home", lat=47.2, lon=9.5, start=MOVE, provisional=True)
