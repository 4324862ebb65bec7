"""In a worker: copy into each share as much of its owner's latest position as they allow."""

import math
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from analysis.models import Rejection
from base.times import EPOCH
from ingest.locking import lock_history
from ingest.models import PHONE, Point
from together.models import Share
from together.sharing.shares import TOWN_TICK, current_shares


def update_positions() -> None:
    for share in current_shares().exclude(since=None):
        if (point := _latest_point(share)) is None:
            continue
        # A town changes only with the quarter hour: the very moment would place its owner on the boundary.
        seen_at = point.time if share.is_exact else _tick_before(point.time)
        if share.seen_at is None or seen_at > share.seen_at:
            _show(share, point, {"seen_at": seen_at, **_position(point, share.is_exact)})


def _latest_point(share: Share) -> Point | None:
    same_point = {field: OuterRef(field) for field in ("owner_id", "time", "position_hash")}
    points = Point.objects.filter(owner_id=share.owner_id, import_id=PHONE, time__range=(share.since, timezone.now()))
    return points.exclude(Exists(Rejection.objects.filter(**same_point))).order_by("-time").first()


def _tick_before(moment: datetime) -> datetime:
    return moment - (moment - EPOCH) % TOWN_TICK


def _position(point: Point, is_exact: bool) -> dict[str, Any]:
    # Large, and not needed by a server on which no one shares.
    from analysis.geodata.towns import town_at
    from analysis.geodata.world import offline_world

    lon, lat = point.position.coords
    town = town_at(lat, lon, [offline_world().locality(lat, lon).country])
    name = town.name if town else ""
    if is_exact:
        accuracy_m = point.accuracy_m if math.isfinite(point.accuracy_m) else None
        return {"town": name, "lat": lat, "lon": lon, "accuracy_m": accuracy_m}
    return {"town": name, "lat": town and town.lat_deg, "lon": town and town.lon_deg}


@transaction.atomic
def _show(share: Share, point: Point, position: dict[str, Any]) -> None:
    """Unless, meanwhile, the share was paused or the point deleted."""
    lock_history(share.owner_id)
    if Point.objects.filter(pk=point.pk).exists():
        Share.objects.filter(pk=share.pk, since=share.since, seen_at=share.seen_at).update(**position)
