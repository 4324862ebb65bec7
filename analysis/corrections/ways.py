"""The stored trips along a way."""

import math
from collections.abc import Iterator

import numpy as np
from django.contrib.gis.geos import Point
from django.db.models import BinaryField, QuerySet
from django.db.models.functions import Substr

from analysis.core.items import TRACK_POINT
from analysis.core.timeline.meant import shares_most, span_of
from analysis.core.timeline.visits import Span
from analysis.core.ways import Way
from analysis.models import Correction, Trip
from analysis.store.rows import correction_of
from base.times import to_ms


def way_of_trip(set_mode: Correction) -> Way | None:
    """The way of the trip whose mode a correction set, without any neighbour that has joined it since."""
    span = span_of(correction_of(set_mode))
    for trip in Trip.objects.filter(owner_id=set_mode.owner_id, start__lt=set_mode.end, end__gt=set_mode.start):
        if shares_most(Span(to_ms(trip.start), to_ms(trip.end)), span):
            track = np.frombuffer(trip.track, TRACK_POINT)
            own = track[(span.start_ms <= track["time_ms"]) & (track["time_ms"] <= span.end_ms)]
            return Way.along(own if len(own) > 1 else track)
    return None


def trips_along(way: Way, trips: QuerySet[Trip]) -> Iterator[Trip]:
    """Only the first point of every track is read, and the rest of those that set off from one of the way's ends."""
    first_point = Substr("track", 1, TRACK_POINT.itemsize, output_field=BinaryField())
    rows = list(trips.values_list("pk", first_point))
    is_near = way.is_at_an_end(np.frombuffer(b"".join(point for _, point in rows), TRACK_POINT))
    near = trips.filter(pk__in=[rows[row][0] for row in np.flatnonzero(is_near)]).only("start", "end", "mode", "track")
    return (trip for trip in near.iterator() if way.off_m(np.frombuffer(trip.track, TRACK_POINT)) < math.inf)


def positions_of(way: Way) -> dict[str, Point]:
    """By the fields of a correction."""
    return {name: Point(lon, lat, srid=4326) for name, (lat, lon) in zip(("at", "seen", "to"), way, strict=True)}
