"""Between the core's values and stored rows."""

import struct
from collections.abc import Iterable, Mapping
from dataclasses import fields
from datetime import datetime
from hashlib import blake2b
from itertools import chain
from typing import Any

import msgspec
import numpy as np
from django.contrib.gis.geos import Point
from django.db import connection
from django.db.models import BinaryField, Func, Model, QuerySet
from numpy.typing import NDArray

from analysis import models
from analysis.core.corrections import Correction, Edit
from analysis.core.geo import drawn_path
from analysis.core.items import Position, Stay, Trip, Visit
from analysis.map_areas.visited import squares_crossed
from analysis.models.columns import EpochMs
from base.times import from_ms, to_ms

VISIT_DETAILS = [field.name for field in fields(Visit)][4:]  # What follows its times and position.
LINE_WITH_SRID = struct.pack("<BII", 1, 0x20000002, 4326)
WKB_HEADER_BYTES = 9


class LineBytes(Func):
    """A line in the form that `line_of` reads."""

    template = "ST_AsBinary(%(expressions)s, 'NDR')"
    output_field = BinaryField()


def digest_of(item: Visit | Trip) -> int:
    return digest_of_values(getattr(item, field.name) for field in fields(item))


def digest_of_values(values: Iterable[object]) -> int:
    text = repr([value.tobytes() if isinstance(value, np.ndarray) else str(value) for value in values])
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), signed=True)


def stay_row(stay: Stay) -> dict[str, Any]:
    times = {"start": from_ms(stay.start_ms), "end": from_ms(stay.end_ms)}
    return times | {
        "lat": stay.lat_deg,
        "lon": stay.lon_deg,
        "accuracy_m": stay.accuracy_m,
        "witnessed": stay.witnessed,
    }


def visit_row(visit: Visit) -> dict[str, Any]:
    details = {name: getattr(visit, name) for name in VISIT_DETAILS}
    return _times(visit, visit.zone, visit.zone) | details | {"lat": visit.lat_deg, "lon": visit.lon_deg}


def trip_row(trip: Trip) -> dict[str, Any]:
    same = ("distance_m", "start_zone", "end_zone", "from_airport", "to_airport", "corrected")
    path = drawn_path(trip.track["lat_deg"], trip.track["lon_deg"])
    squares = sorted(square.key for square in squares_crossed(trip.mode, trip.distance_m, path))
    return (
        _times(trip, trip.start_zone, trip.end_zone)
        | {name: getattr(trip, name) for name in same}
        | {"mode": trip.mode.value, "track": trip.track.tobytes(), "track_distance_m": trip.distance_m}
        | {"path": line_ewkb(path), "squares": array_text(squares)}
        | {"fitted": False, "waypoints": "[]"}
    )


def line_ewkb(lon_lat_deg: NDArray) -> str:
    """Twenty times quicker than building a GEOS line, which counts over a decade of trips."""
    return (LINE_WITH_SRID + struct.pack("<I", len(lon_lat_deg)) + lon_lat_deg.astype("<f8").tobytes()).hex()


def line_of(wkb: bytes) -> NDArray[np.float64]:
    """(lon, lat) rows."""
    return np.frombuffer(wkb, "<f8", offset=WKB_HEADER_BYTES).reshape(-1, 2)


def _times(item: Visit | Trip, start_zone: str, end_zone: str) -> dict[str, Any]:
    start, end = from_ms(item.start_ms, start_zone), from_ms(item.end_ms, end_zone)
    # An item that ends at midnight is no part of the next day; one that flies east to west may land "before" it left.
    end_date = max(start.date(), from_ms(item.end_ms - 1, end_zone).date())
    return {"start": start, "end": end, "start_date": start.date(), "end_date": end_date}


def array_text(values: list[Any]) -> str:
    """An SQL array of numbers, plain words or None. The driver takes twenty times as long over a list."""
    return f"{{{msgspec.json.encode(values).decode()[1:-1]}}}"


def copy_rows(model: type[Model], rows: Iterable[Mapping[str, Any]]) -> None:
    """Insert rows that all have the same keys, which are column names."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        return
    columns = ", ".join(map(connection.ops.quote_name, first))
    with connection.cursor() as cursor, cursor.copy(f"COPY {model._meta.db_table} ({columns}) FROM STDIN") as copy:
        for row in chain([first], rows):
            copy.write_row(list(row.values()))


def load_visits(rows: QuerySet[models.Visit]) -> list[Visit]:
    values = rows.order_by("start").values_list(EpochMs("start"), EpochMs("end"), "lat", "lon", *VISIT_DETAILS)
    return [Visit(*row) for row in values]


def load_corrections(rows: QuerySet[models.Correction]) -> list[Correction]:
    return list(map(correction_of, rows.order_by("created_at", "pk")))


def correction_of(row: models.Correction) -> Correction:
    def ms(moment: datetime | None) -> int | None:
        return None if moment is None else to_ms(moment)

    def position(point: Point | None) -> Position | None:
        return None if point is None else Position(point.y, point.x)

    return Correction(
        Edit(row.edit),
        ms(row.start),
        ms(row.end),
        position(row.at),
        position(row.to),
        ms(row.new_start),
        ms(row.new_end),
        row.text,
        position(row.seen),
        row.under_way,
        row.at_within_m,
        row.to_within_m,
    )
