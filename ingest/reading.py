"""Stored points and reports, back as the values that the analysis takes."""

from collections.abc import Iterator
from dataclasses import fields
from typing import Any

import numpy as np
from django.db.models import QuerySet

from ingest.columns import Points
from ingest.database import EARLIEST_MS, LATEST_MS, bound, fetch_row, from_timestamps, unpack_array
from ingest.models import PlaceReport, TripReport, VisitReport
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

PAGE_POINTS = 100_000
BELOW_EVERY_HASH = -(2**31) - 1

COLUMNS = {
    "time": "i8",
    "ST_Y(position)": "f8",
    "ST_X(position)": "f8",
    "accuracy_m": "f4",
    "altitude_m": "f4",
    "speed_mps": "f4",
    "battery_percent": "i2",
    "source": "i2",
    "kind": "i2",
    "device_id": "i4",
}
PAGE = f"""
    SELECT {", ".join(f"array_send(array_agg({column}))" for column in COLUMNS)}
    FROM (
        SELECT * FROM ingest_point
        WHERE owner_id = %(owner)s AND (time, position_hash) > (%(time)s, %(hash)s) AND time < %(end)s
        ORDER BY time, position_hash LIMIT %(limit)s
    ) page
"""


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
    time, lat, lon, accuracy, altitude, speed, battery, source, kind, device = map(unpack_array, row, COLUMNS.values())
    battery = np.where(battery < 0, np.nan, battery).astype(np.float32)
    source, kind = source.astype(np.uint8), kind.astype(np.uint8)
    return Points(from_timestamps(time), lat, lon, accuracy, altitude, speed, battery, source, kind, device)


def read_reports(owner_id: int, start_ms: int, end_ms: int) -> tuple[list[ReportedVisit], list[ReportedTrip]]:
    """The reported visits and trips that overlap a span, each once, in time order."""
    overlap = {"owner_id": owner_id, "end_ms__gte": start_ms, "start_ms__lt": end_ms}
    visits, trips = VisitReport.objects.filter(**overlap), TripReport.objects.filter(**overlap)
    return _distinct(ReportedVisit, visits), _distinct(ReportedTrip, trips)


def read_reported_places(owner_id: int) -> list[ReportedPlace]:
    return _distinct(ReportedPlace, PlaceReport.objects.filter(owner_id=owner_id))


def _distinct[R: (ReportedVisit, ReportedTrip, ReportedPlace)](kind: type[R], rows: QuerySet[Any]) -> list[R]:
    return [kind(*row) for row in sorted(set(rows.values_list(*(field.name for field in fields(kind)))))]
