"""Stored points and reports, back as the values that the analysis takes."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
from django.db.models import Model

from base.times import EARLIEST_MS, LATEST_MS, to_ms
from ingest.columns import Points
from ingest.database import bound, fetch_row, fetch_rows, from_timestamps
from ingest.models import DeletedSpan, PlaceReport, Point, RemnantReport, TripReport, VisitReport
from ingest.reports import Cut, Remnant, ReportedPlace, ReportedTrip, ReportedVisit

PAGE_POINTS = 100_000
BELOW_EVERY_HASH = -(2**31) - 1

SMALL = [("device", ">i4"), ("activity", "u1"), ("battery_plus_one", "u1"), ("source", "u1"), ("kind", "u1")]
# Each comes back as one run of bytes, with its items' layout. The server's time goes by the number of these,
# so the small ones share a word.
COLUMNS: dict[str, Any] = {
    "timestamptz_send(time)": ">i8",
    "point_send(position::point)": [("lon", ">f8"), ("lat", ">f8")],
    "float4send(accuracy_m)": ">f4",
    "float4send(altitude_m)": ">f4",
    "float4send(speed_mps)": ">f4",
    "int8send((device_id::bigint << 32) + activity::integer * 16777216"
    " + (battery_percent + 1) * 65536 + source::integer * 256 + kind)": SMALL,
}
PAGE = f"""
    SELECT {", ".join(f"string_agg({column}, '')" for column in COLUMNS)}
    FROM (
        SELECT * FROM ingest_point
        WHERE owner_id = %(owner)s AND (time, position_hash) > (%(time)s, %(hash)s) AND time < %(end)s
        ORDER BY time, position_hash LIMIT %(limit)s
    ) page
"""
BEFORE = """
    SELECT time FROM ingest_point WHERE owner_id = %(owner)s AND time < %(time)s AND time >= %(since)s
    ORDER BY time DESC OFFSET %(skip)s LIMIT 1
"""
TOUCHING = "end_ms >= %(start)s AND start_ms <= %(end)s"
AFTER = "SELECT time FROM ingest_point WHERE owner_id = %(owner)s AND time > %(time)s ORDER BY time LIMIT 1"


def read_points(owner_id: int, start_ms: int, end_ms: int) -> Points:
    """The points from `start_ms` up to but not including `end_ms`, in the order of `Points.distinct`."""
    return Points.concatenate(list(iter_points(owner_id, start_ms, end_ms)))


def iter_points(owner_id: int, start_ms: int | None = None, end_ms: int | None = None) -> Iterator[Points]:
    """The same as `read_points`, a page at a time. No page is empty, and nothing is held open between pages."""
    after = {"time": bound(EARLIEST_MS if start_ms is None else start_ms), "hash": BELOW_EVERY_HASH}
    limits = {"owner": owner_id, "end": bound(LATEST_MS if end_ms is None else end_ms), "limit": PAGE_POINTS}
    while page := _unpack(fetch_row(PAGE, limits | after)):
        yield page
        if len(page) < PAGE_POINTS:
            return
        after = {"time": bound(int(page.time_ms[-1])), "hash": int(page[-1:].position_hash()[0])}


def _unpack(row: tuple[bytes | None, ...]) -> Points:
    time, position, accuracy, altitude, speed, small = (
        np.frombuffer(packed or b"", layout) for packed, layout in zip(row, COLUMNS.values(), strict=True)
    )
    return Points(
        from_timestamps(time.astype(np.int64)),
        position["lat"].astype(np.float64),
        position["lon"].astype(np.float64),
        accuracy.astype(np.float32),
        altitude.astype(np.float32),
        speed.astype(np.float32),
        np.where(small["battery_plus_one"], small["battery_plus_one"] - 1, np.nan).astype(np.float32),
        small["source"].copy(),
        small["kind"].copy(),
        small["activity"].copy(),
        small["device"].astype(np.int32),
    )


def point_before_ms(owner_id: int, time_ms: int, *, skip: int = 0, since_ms: int = EARLIEST_MS) -> int:
    """The time of the last point before a time, or of the one so many before that; else the time itself."""
    values = {"owner": owner_id, "time": bound(time_ms), "since": bound(since_ms), "skip": skip}
    row = fetch_row(BEFORE, values, prepare=True)
    return to_ms(row[0]) if row else time_ms


def point_after_ms(owner_id: int, time_ms: int) -> int:
    """The time of the first point after a time; else the time itself."""
    row = fetch_row(AFTER, {"owner": owner_id, "time": bound(time_ms)}, prepare=True)
    return to_ms(row[0]) if row else time_ms


def read_reports(owner_id: int, start_ms: int, end_ms: int) -> tuple[list[ReportedVisit], list[ReportedTrip]]:
    """The reported visits and trips that overlap a span, each once, in time order."""
    values = {"owner": owner_id, "start": start_ms, "end": end_ms - 1}
    return _distinct(ReportedVisit, VisitReport, TOUCHING, values), _distinct(
        ReportedTrip, TripReport, TOUCHING, values
    )


def read_cuts(owner_id: int, start_ms: int, end_ms: int) -> tuple[list[Cut], list[Remnant]]:
    """The deleted spans, and what was left beside them, that touch a span."""
    values = {"owner": owner_id, "start": start_ms, "end": end_ms}
    return _distinct(Cut, DeletedSpan, TOUCHING, values), _distinct(Remnant, RemnantReport, TOUCHING, values)


def read_reported_places(owner_id: int) -> list[ReportedPlace]:
    return _distinct(ReportedPlace, PlaceReport, "true", {"owner": owner_id})


def _distinct[R: (ReportedVisit, ReportedTrip, ReportedPlace, Cut, Remnant)](
    kind: type[R], model: type[Model], condition: str, values: dict[str, int]
) -> list[R]:
    columns = ", ".join(field.name for field in fields(kind))
    sql = f"SELECT {columns} FROM {model._meta.db_table} WHERE owner_id = %(owner)s AND {condition}"
    return [kind(*row) for row in sorted(set(fetch_rows(sql, values)))]


def read_nearest_point(owner_id: int, time_ms: int) -> Points:
    """The last point up to a moment, or else the first after it. Empty if there are no points at all."""
    times = Point.objects.filter(owner_id=owner_id).order_by("time").values_list("time", flat=True)
    found = times.filter(time__lte=bound(time_ms)).last() or times.first()
    return read_points(owner_id, to_ms(found), to_ms(found) + 1)[:1] if found else Points.of([], [], [])
