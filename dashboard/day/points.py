"""A day's raw points, thinned to what a map can show."""

import math
from datetime import datetime
from typing import TypedDict

import numpy as np
from numpy.typing import NDArray

from accounts.models import Person
from analysis.core.geo import to_xyz_m
from analysis.core.items import Reason
from analysis.models import Rejection
from analysis.models.columns import EpochMs
from base.times import from_ms, to_ms
from dashboard.frame.labels import REASONS
from ingest.columns import Points, Source
from ingest.reading import read_points

MOST_DRAWN_POINTS = 1500  # Of the kept, and of the rejected.


class PointView(TypedDict):
    time: datetime
    lat: float
    lon: float
    accuracy_m: float | None
    source: str
    reason: str | None
    explanation: str


class DayPoints(TypedDict):
    count: int
    rejected: int
    points: list[PointView]


def day_points(person: Person, start: datetime, end: datetime) -> DayPoints:
    points = read_points(person.pk, to_ms(start), to_ms(end))
    rejections = Rejection.objects.filter(owner=person, time__gte=start, time__lt=end)
    reason_of = {
        (ms, hashed): reason
        for ms, hashed, reason in rejections.values_list(EpochMs("time"), "position_hash", "reason")
    }
    identities = zip(points.time_ms.tolist(), points.position_hash().tolist(), strict=True)
    reasons = np.array([reason_of.get(identity, Reason.KEPT) for identity in identities], int)
    groups = np.flatnonzero(reasons == Reason.KEPT), np.flatnonzero(reasons)
    shown = np.sort(np.concatenate([rows[thinned(points[rows])] for rows in groups]))
    return {
        "count": len(points),
        "rejected": len(groups[1]),
        "points": [_view(points, row, Reason(reasons[row])) for row in shown],
    }


def thinned(points: Points) -> NDArray[np.intp]:
    """One point for each cell of a grid that widens until few enough are left.

    Thinning by space and not by time keeps every stray point, and those are the ones that people come to see.
    """
    rows, cell_m = np.arange(len(points)), 1.0
    xyz_m = to_xyz_m(points.lat_deg, points.lon_deg)
    while len(rows) > MOST_DRAWN_POINTS:
        rows = rows[np.unique(xyz_m[rows] // cell_m, axis=0, return_index=True)[1]]
        cell_m *= 2
    return rows


def _view(points: Points, row: int, reason: Reason) -> PointView:
    accuracy_m = float(points.accuracy_m[row])
    return {
        "time": from_ms(points.time_ms[row]),
        "lat": float(points.lat_deg[row]),
        "lon": float(points.lon_deg[row]),
        "accuracy_m": round(accuracy_m, 1) if math.isfinite(accuracy_m) else None,
        "source": Source(points.source[row]).name.lower(),
        "reason": reason.name.lower() if reason else None,
        "explanation": str(REASONS.get(reason, "")),
    }
