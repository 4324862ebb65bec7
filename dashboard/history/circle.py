"""The times spent at a position on the map."""

import math
from datetime import datetime
from typing import Any, NamedTuple, TypedDict
from zoneinfo import ZoneInfo

from django.contrib.gis.geos import Point
from django.db.models import Q, QuerySet
from rest_framework import serializers

from accounts.models import Person
from analysis.core.geo import EARTH_RADIUS_M
from analysis.core.items import Mode
from analysis.corrections.serializers import DegreesField
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.history.shapes import path_meets

MOST_PASSES = 10


class Circle(NamedTuple):
    lat: float
    lon: float
    radius_m: int


class CircleQuery(serializers.Serializer):
    lat = DegreesField(90)
    lon = DegreesField(180)
    radius_m = serializers.IntegerField(min_value=1, max_value=1_000_000, default=100)


class Pass(TypedDict):
    start: datetime
    mode: Mode
    distance_m: float


def visits_at(person: Person, dates: DateRange, circle: Circle) -> QuerySet[Any]:
    centre = Point(circle.lon, circle.lat, srid=4326)
    return totals.visits_in(person, dates).filter(position__dwithin=(centre, circle.radius_m))


def latest_passes(person: Person, dates: DateRange, circle: Circle) -> list[Pass]:
    """The latest trips through the square around the circle."""
    trips = totals.trips_in(person, dates).filter(_through(circle)).order_by("-start")[:MOST_PASSES]
    return [
        {"start": start.astimezone(ZoneInfo(zone)), "mode": Mode(mode), "distance_m": distance_m}
        for start, zone, mode, distance_m in trips.values_list("start", "start_zone", "mode", "distance_m")
    ]


def _through(circle: Circle) -> Q:
    north_deg = math.degrees(circle.radius_m / EARTH_RADIUS_M)
    east_deg = min(north_deg / math.cos(math.radians(circle.lat)), 180)
    box = (circle.lon - east_deg, circle.lat - north_deg, circle.lon + east_deg, circle.lat + north_deg)
    return path_meets("bboverlaps", *box) & path_meets("intersects", *box)
