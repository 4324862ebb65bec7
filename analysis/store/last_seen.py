"""Keeps the answer to "where is this person now", so that pages and shares need neither the points nor the filters."""

from datetime import UTC, datetime, time, timedelta

import numpy as np
from django.utils import timezone

from analysis.core.geo import to_xyz_m
from analysis.core.timeline.fixes import Fix, Fixes
from analysis.events import last_seen_changed
from analysis.models import Day, LastSeen
from base.times import from_ms, to_ms
from ingest.changes import note_spans
from ingest.columns import Points
from ingest.database import bound

CLOCK_AHEAD = timedelta(minutes=2)  # A point dated further ahead than this does not say where anyone is now.


def store_last_seen(owner_id: int, points: Points, carried: Fixes, start_ms: int, end_ms: int) -> None:
    """`carried` is what the timeline follows of `points`, and is all that there is from start to end."""
    stored = LastSeen.objects.filter(owner_id=owner_id).first()
    if stored and to_ms(stored.seen_at) >= end_ms:
        return
    first, stop = carried["time_ms"].searchsorted([start_ms, min(end_ms, to_ms(timezone.now() + CLOCK_AHEAD))])
    if first < stop:
        seen = LastSeen(owner_id=owner_id, **_fields_of(_point_behind(carried[stop - 1], points)))
        seen.save()
        last_seen_changed.announce(owner_id, seen)
    elif stored is None or to_ms(stored.seen_at) >= start_ms:
        _look_further_back(owner_id, start_ms)
        if stored:
            stored.delete()
            last_seen_changed.announce(owner_id, None)


def _point_behind(fix: Fix, points: Points) -> Points:
    """Two devices may report at the very same moment."""
    then = points[slice(*points.time_ms.searchsorted([fix["time_ms"], fix["time_ms"] + 1]))]
    away_m = np.linalg.norm(to_xyz_m(then.lat_deg, then.lon_deg) - [fix[axis] for axis in "xyz"], axis=1)
    return then[away_m.argsort()[:1]]


def _fields_of(point: Points) -> dict[str, object]:
    measured = {"accuracy_m": point.accuracy_m.item(), "battery_percent": point.battery_percent.item()}
    return {
        "device_id": point.device.item(),
        "seen_at": from_ms(point.time_ms.item()),
        "lat": point.lat_deg.item(),
        "lon": point.lon_deg.item(),
        **{name: value for name, value in measured.items() if np.isfinite(value)},
    }


def _look_further_back(owner_id: int, before_ms: int) -> None:
    """The newest points have gone, so have the last day that still has any read again."""
    earlier = Day.objects.filter(owner_id=owner_id, utc_date__lt=min(bound(before_ms), timezone.now()).date())
    if day := earlier.filter(carried_device_id__isnull=False).order_by("-utc_date").first():
        last_ms = to_ms(datetime.combine(day.utc_date, time.max, UTC))
        note_spans(owner_id, [(last_ms, last_ms)])
