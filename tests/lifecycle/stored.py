"""What the server holds, read from its tables."""

from collections import defaultdict
from datetime import datetime
from functools import cache
from typing import NamedTuple

import numpy as np
from django.db import connection

from analysis import models
from ingest.models import Point as StoredPoint
from roads.mercator import Tile
from roads.models import Square
from roads.squares.grid import SQUARE_ZOOM, as_downloaded, squares_along
from tests.lifecycle.life import Point, Spot, iso

GIVEN = "Given"  # Starts every name and note that the person writes.
SAME_SPOT_M = 30  # A visit's centre is a mean of its points, so it shifts a little when some of them come or go.
NOT_SCANNED = {"spatial_ref_sys", "django_migrations", "django_content_type", "auth_permission", "ingest_traffic"}
# These tell when the person used the server, not where they were.
TIMES_OF_ACTIONS = {
    *("created_at", "updated_at", "date_joined", "opted_in_at", "last_report_at", "expires_at", "due_at"),
    *("accounts_deletion.time", "accounts_pause.start", "accounts_pause.end"),
    *("together_share.since", "together_share.until"),
    *("ingest_deletedspan.start_ms", "ingest_deletedspan.end_ms"),
}


class Item(NamedTuple):
    """A visit, or a trip, which has a mode and no spot."""

    start: float
    end: float
    spot: Spot | None = None
    mode: str = ""
    note: str = ""
    labels: tuple = ()  # What the person has said of its place.
    place: int | None = None

    def __repr__(self):
        return (
            f"{iso(self.start)[5:19]}..{iso(self.end)[5:19]} {self.mode or tuple(self.spot)} {self.note} {self.labels}"
        )

    def overlaps(self, other):
        return self.start < other.end and other.start < self.end

    def is_like(self, other):
        is_near = self.spot == other.spot or (self.spot and other.spot and self.spot.away_m(other.spot) <= SAME_SPOT_M)
        return is_near and self._replace(spot=None, place=None) == other._replace(spot=None, place=None)


def timeline(person):
    items = [
        Item(start.timestamp(), end.timestamp(), mode=mode)
        for start, end, mode in models.Trip.objects.filter(owner=person).values_list("start", "end", "mode")
    ]
    columns = "start", "end", "lat", "lon", "note", "place", "place__name", "place__category", "place__hidden"
    for start, end, lat, lon, note, place, name, category, is_hidden in person.visit_set.values_list(*columns):
        labels = tuple(filter(None, (name if GIVEN in (name or "") else "", category, is_hidden and "hidden")))
        items.append(Item(start.timestamp(), end.timestamp(), Spot(lat, lon), "", note, labels, place))
    return sorted(items, key=lambda item: item.start)


def points(person):
    rows = StoredPoint.objects.filter(owner=person).values_list("time", "position")
    return {Point(time.timestamp(), Spot(round(spot.y, 6), round(spot.x, 6))) for time, spot in rows}


def squares(person):
    return set(map(Tile.of_key, Square.objects.filter(owner=person).values_list("key", flat=True)))


def squares_under_timeline(person):
    lines = [np.array([spot]) for spot in person.visit_set.values_list("lon", "lat")]
    lines += [np.array(path.array) for path in person.trip_set.values_list("path", flat=True)]
    return as_downloaded(square for line in lines for square in squares_along(line, SQUARE_ZOOM))


@cache
def _columns():
    with connection.cursor() as cursor:
        cursor.execute(
            """
            SELECT table_name, column_name, udt_name FROM information_schema.columns
            JOIN information_schema.tables USING (table_schema, table_name)
            WHERE table_schema = 'public' AND table_type = 'BASE TABLE'
            """
        )
        tables = defaultdict(dict)
        for table, column, kind in cursor.fetchall():
            tables[table][column] = kind
    return {table: columns for table, columns in tables.items() if table not in NOT_SCANNED}


def traces(spans, spots, words, *, within_m, but_for):
    """Each row, of any table, that holds a time within a span, a position near a spot, or a word."""
    queries = []
    for table, columns in _columns().items():
        times, shapes = [], []
        for column, kind in columns.items():
            if TIMES_OF_ACTIONS.isdisjoint({column, f"{table}.{column}"}):
                times += [f'extract(epoch FROM "{column}")'] * (kind == "timestamptz")
                times += [f'"{column}" / 1000.0'] * column.endswith("_ms")
            shapes += [f'ST_Points("{column}"::geometry)'] * (kind in ("geometry", "geography"))
            shapes += [f"ST_Point({column.replace('lat', 'lon')}, {column}, 4326)"] * (column in ("lat", "lat_deg"))
        tests = [f"{time} > {start} AND {time} < {end}" for time in times for start, end in spans]
        tests += [
            f"ST_DWithin({shape}::geography, ST_Point({lon}, {lat}, 4326)::geography, {within_m}, false)"
            for shape in shapes
            for lat, lon in spots
        ]
        tests += [f"whole::text ~ '{'|'.join(words)}'"] * bool(words)
        whose = f"owner_id IS DISTINCT FROM {but_for.pk}" if "owner_id" in columns else "true"
        if tests:
            queries.append(f"SELECT '{table}', whole::text FROM {table} whole WHERE {whose} AND ({' OR '.join(tests)})")
    if not queries:
        return []
    with connection.cursor() as cursor:
        cursor.execute("SET LOCAL jit = off")
        cursor.execute(" UNION ALL ".join(queries))
        return cursor.fetchall()


def seconds(text):
    return datetime.fromisoformat(text).timestamp()
