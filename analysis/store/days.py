"""Counts for each day, so that the calendar and the monitoring page need not read points."""

import numpy as np
from numpy.typing import NDArray

from analysis import models
from analysis.core.items import Reason
from analysis.geodata.world import offline_world
from analysis.store.rows import copy_rows
from base.times import DAY_MS, from_ms
from ingest.columns import Points, Source


def store_days(owner_id: int, points: Points, reasons: NDArray, start_ms: int, end_ms: int) -> None:
    """Replace the rows of the whole UTC days from start to end."""
    models.Day.objects.filter(
        owner_id=owner_id, utc_date__gte=from_ms(start_ms).date(), utc_date__lt=from_ms(end_ms).date()
    ).delete()
    within = slice(*points.time_ms.searchsorted([start_ms, end_ms]))
    points, reasons = points[within], reasons[within]
    firsts = np.flatnonzero(np.diff(points.time_ms // DAY_MS, prepend=start_ms // DAY_MS - 1))
    days = (slice(first, last) for first, last in zip(firsts, [*firsts[1:], len(points)], strict=False))
    copy_rows(models.Day, ({"owner_id": owner_id} | _day_row(points[day], reasons[day]) for day in days))


def _day_row(points: Points, reasons: NDArray) -> dict[str, object]:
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
        "is_all_rejected": bool((reasons != Reason.KEPT).all()),
    }
