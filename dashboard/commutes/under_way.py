"""The commute that live points show to be under way, and whether it is running late."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import TypedDict

import numpy as np
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from accounts.models import Person
from analysis.core.commutes.candidates import LONGEST_MS
from analysis.core.commutes.evidence import VAGUEST_M
from analysis.core.commutes.habits import clock_offset_s, departure_of
from analysis.core.commutes.pace import LATELY_MS, best_other_route, pace_of, route_position
from analysis.core.commutes.routes import Commute
from analysis.core.items import TRACK_POINT
from analysis.models import LastSeen, Rejection, Visit
from analysis.models.columns import EpochMs
from analysis.store.commutes import tracks_of
from base.times import from_ms, to_ms
from dashboard.commutes.figures import RouteView, route_views
from dashboard.commutes.forecast import LEAVING, recent_commutes
from ingest.columns import Points
from ingest.reading import read_points

USUAL_HOUR_WITHIN_S = 2 * 3600  # At any other hour, the same road leads somewhere else.
MOST_COMPARED = 20
UNSTATED_ACCURACY_M = 30.0


class UnderWay(TypedDict):
    direction: str
    start: datetime
    seen_at: datetime
    position: dict[str, float]
    route: RouteView
    share_done: float
    behind_s: int
    expected_arrival: datetime
    other_route: RouteView | None
    other_route_ahead: bool


class CommuteNow(TypedDict):
    running_late: bool
    under_way: UnderWay | None


NO_COMMUTE: CommuteNow = {"running_late": False, "under_way": None}


def commute_now(person: Person, now: datetime) -> CommuteNow:
    if (origin := _origin(person, now)) is None:
        return NO_COMMUTE
    start = from_ms(start_ms := to_ms(origin.end), origin.zone)
    seen = LastSeen.objects.filter(owner=person).first()
    if seen is None:
        return NO_COMMUTE
    track = _track(_points_leading_to(seen, start_ms + 1), to_ms(now))
    if not len(track) or track["time_ms"][-1] < to_ms(now) - LATELY_MS:
        return NO_COMMUTE
    recent = recent_commutes(person, LEAVING[origin.role], now)
    earlier = [commute for commute in recent if commute.end_ms < start_ms]
    alike = _at_that_hour(earlier, start)
    if not alike or (where := route_position(track, earlier)) is None:
        return NO_COMMUTE
    compared = [commute for commute in alike if commute.route is where.route and commute.timed][:MOST_COMPARED]
    if (pace := pace_of(where, start_ms, tracks_of(person.pk, compared))) is None:
        return NO_COMMUTE
    views = {view["id"]: view for view in route_views(earlier)}
    other = best_other_route(where, earlier) if pace.is_late else None
    under_way: UnderWay = {
        "direction": where.route.direction,
        "start": start,
        "seen_at": from_ms(where.time_ms, origin.zone),
        "position": {"lat": float(where.point["lat_deg"][0]), "lon": float(where.point["lon_deg"][0])},
        "route": views[where.route.key],
        "share_done": round(where.share, 2),
        "behind_s": round(pace.behind_s),
        "expected_arrival": from_ms(where.time_ms + round(pace.remaining_s) * 1000, origin.zone),
        "other_route": views[other[0].key] if other else None,
        "other_route_ahead": bool(other and other[1]),
    }
    return {"running_late": pace.is_late, "under_way": under_way}


def _origin(person: Person, now: datetime) -> Visit | None:
    """The last visit to a familiar place, if that was home or work. A standstill makes a visit too, but a new one."""
    is_familiar = Exists(Visit.objects.filter(place=OuterRef("place"), start__lt=OuterRef("start")))
    latest = Visit.objects.filter(is_familiar, owner=person, start__lte=now).order_by("-start").first()
    is_origin = latest and latest.role in LEAVING and now - latest.end < timedelta(milliseconds=LONGEST_MS)
    return latest if is_origin else None


def _track(points: Points, end_ms: int) -> NDArray[np.void]:
    """From points, since a trip's track leaves out those of a standstill."""
    accuracy_m = np.nan_to_num(points.accuracy_m, nan=UNSTATED_ACCURACY_M)
    track = np.rec.fromarrays([points.time_ms, points.lat_deg, points.lon_deg, accuracy_m], dtype=TRACK_POINT)
    return np.asarray(track[(accuracy_m <= VAGUEST_M) & (points.time_ms <= end_ms)])


def _at_that_hour(commutes: Sequence[Commute], start: datetime) -> list[Commute]:
    """Those that left at about that time of day, the nearest first."""
    apart_s = np.abs(
        clock_offset_s([departure_of(each)[1] for each in commutes], start.hour * 3600 + start.minute * 60)
    )
    return [commutes[row] for row in np.argsort(apart_s, kind="stable") if apart_s[row] <= USUAL_HOUR_WITHIN_S]


def _points_leading_to(seen: LastSeen, start_ms: int) -> Points:
    """What the carried device has reported since a moment, less what the filters rejected."""
    points = read_points(seen.owner_id, start_ms, to_ms(seen.seen_at) + 1)
    points = points[points.device == seen.device_id]
    rejections = Rejection.objects.filter(owner_id=seen.owner_id, time__range=(from_ms(start_ms), seen.seen_at))
    rejected = set(rejections.values_list(EpochMs("time"), "position_hash"))
    identities = zip(points.time_ms.tolist(), points.position_hash().tolist(), strict=True)
    return points[np.array([identity not in rejected for identity in identities], bool)]
