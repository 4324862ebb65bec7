"""What is kept of each day, so that the calendar, the monitoring page and later turns need not read its points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from analysis import models
from analysis.core.items import Reason
from analysis.core.timeline.build import Observed
from analysis.core.timeline.visits import Span
from analysis.geodata.world import offline_world
from analysis.store.rows import copy_rows
from base.times import DAY_MS, EPOCH, from_ms
from ingest.columns import Points, Source
from ingest.database import bound

type Days = dict[int, dict[str, Any]]  # The rows' values, by each UTC day's first millisecond.


def stored_days(owner_id: int, span: Span) -> Days:
    rows = models.Day.objects.filter(owner_id=owner_id, utc_date__range=[bound(end).date() for end in span])
    return {(row["utc_date"] - EPOCH.date()).days * DAY_MS: dict(row) for row in rows.order_by("utc_date").values()}


def store_days(owner_id: int, stored: Days, points: Points, observed: Observed, seams: Span) -> None:
    """Replace those between two midnights that differ."""
    within = slice(*points.time_ms.searchsorted(seams))
    points, reasons = points[within], observed.reasons[within]
    firsts = np.flatnonzero(np.diff(points.time_ms // DAY_MS, prepend=seams.start_ms // DAY_MS - 1))
    new = {}
    for first, last in zip(firsts, [*firsts[1:], len(points)], strict=False):
        day_ms = int(points.time_ms[first]) // DAY_MS * DAY_MS
        own = {"owner_id": owner_id, "carried_device_id": observed.carried_by_day.get(day_ms)}
        new[day_ms] = own | _day_row(points[first:last], reasons[first:last])
    gone = [row for day_ms, row in stored.items() if seams.start_ms <= day_ms < seams.end_ms and row != new.get(day_ms)]
    if gone:
        models.Day.objects.filter(owner_id=owner_id, utc_date__in=[row["utc_date"] for row in gone]).delete()
    copy_rows(models.Day, (row for day_ms, row in new.items() if row != stored.get(day_ms)))


def _day_row(points: Points, reasons: NDArray) -> dict[str, Any]:
    first_date = last_date = None
    if len(dated := np.flatnonzero(reasons != Reason.BEFORE_LAUNCH)):
        ends = points[dated[[0, -1]]]
        zones = offline_world().zones(ends.lat_deg, ends.lon_deg)
        first_date, last_date = sorted(
            from_ms(time_ms, zone).date() for time_ms, zone in zip(ends.time_ms, zones, strict=True)
        )
    sources = np.bincount(points.source, minlength=len(Source)).tolist()
    return {
        "utc_date": from_ms(points.time_ms[0]).date(),
        "first_date": first_date,
        "last_date": last_date,
        "point_count": len(points),
        "gps_count": sources[Source.GPS],
        "wifi_count": sources[Source.WIFI],
        "cell_count": sources[Source.CELL],
    }
