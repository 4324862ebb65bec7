"""How a commute under way compares with earlier ones that far along. The paper cites such alerts but omits them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.evidence import TOLERATED_SIGMAS, sigma_m
from analysis.core.commutes.habits import ON_TIME_SHARE, durations
from analysis.core.commutes.paths import KnownPath
from analysis.core.commutes.routes import Commute, Route
from analysis.core.plane import Plane, nearest, reach_m
from base.times import MINUTE_MS

FEWEST_TO_COMPARE = 3
LATELY_MS = 10 * MINUTE_MS
ON_ROUTE_SHARE = 0.6  # Of the latest points.
DOORSTEP_M = 200.0  # This near either end, a commute has not begun, or is over.
LEAST_DELAY_S = 5 * 60
LEAST_DELAY_SHARE = 0.25  # Of the usual duration.


class RoutePosition(NamedTuple):
    route: Route
    along_m: float
    share: float  # Of the route, from 0 to 1.
    point: NDArray[np.void]  # A track of one: the latest point on the route.

    @property
    def time_ms(self) -> int:
        return int(self.point["time_ms"][0])


class Pace(NamedTuple):
    behind_s: float  # Negative when ahead.
    remaining_s: float  # At the usual pace from here.
    is_late: bool


def route_position(track: NDArray[np.void], earlier: Sequence[Commute]) -> RoutePosition | None:
    """Where the track ends on the known route that it follows best; of equals, on the most used."""
    is_recent = track["time_ms"] >= track["time_ms"][-1] - LATELY_MS
    routes = [route for route, _ in Counter(commute.route for commute in earlier).most_common()]
    is_on = {route: _is_on(route, track) for route in routes}
    followed = [route for route in routes if is_on[route][is_recent].mean() >= ON_ROUTE_SHARE]
    if not followed:
        return None
    route = max(followed, key=lambda route: is_on[route].sum())
    last = track[is_on[route]][-1:]
    (along_m,), length_m = _along_m(route, last)
    if not DOORSTEP_M < along_m < length_m - DOORSTEP_M:
        return None
    return RoutePosition(route, float(along_m), float(along_m / length_m), last)


def pace_of(where: RoutePosition, start_ms: int, earlier_tracks: Sequence[NDArray[np.void]]) -> Pace | None:
    """Compares the time taken so far with what earlier commutes on the route took to the same position."""
    if len(earlier_tracks) < FEWEST_TO_COMPARE:
        return None
    to_here_s, whole_s = [], []
    for track in earlier_tracks:
        elapsed_s = (track["time_ms"] - track["time_ms"][0]) / 1000
        along_m = np.maximum.accumulate(_along_m(where.route, track)[0])
        to_here_s.append(np.interp(where.along_m, along_m, elapsed_s))
        whole_s.append(elapsed_s[-1])
    taken_s = (where.time_ms - start_ms) / 1000
    behind_s = float(taken_s - np.median(to_here_s))
    is_well_behind = behind_s >= max(LEAST_DELAY_S, LEAST_DELAY_SHARE * np.median(whole_s))
    is_late = bool(is_well_behind and taken_s > np.quantile(to_here_s, ON_TIME_SHARE))
    return Pace(behind_s, float(np.median(np.subtract(whole_s, to_here_s))), is_late)


def best_other_route(where: RoutePosition, earlier: Sequence[Commute]) -> tuple[Route, bool] | None:
    """The route, and whether its turn-off is still ahead. That counts first, then being tried twice, then speed."""

    def is_ahead(route: Route) -> bool:
        return bool(_is_on(route, where.point).all())

    def rank(route: Route) -> tuple[bool, bool, float]:
        taken = [commute for commute in earlier if commute.route is route]
        return not is_ahead(route), len(taken) < 2, durations(taken).typical_s

    others = dict.fromkeys(commute.route for commute in earlier if commute.route is not where.route)
    best = min(others, key=rank, default=None)
    return (best, is_ahead(best)) if best else None


def _is_on(route: Route, track: NDArray[np.void]) -> NDArray[np.bool_]:
    plane = Plane(*route.path[0, ::-1])
    off_m, doubt_m = KnownPath(route.path, route.fitted, plane).offsets_m(plane.track(track))
    return off_m <= TOLERATED_SIGMAS * np.hypot(sigma_m(track["accuracy_m"]), doubt_m)


def _along_m(route: Route, track: NDArray[np.void]) -> tuple[NDArray, float]:
    """How far along the route each point is, and the route's length."""
    plane = Plane(*route.path[0, ::-1])
    line = plane.line(route.path)
    return nearest(plane.track(track), line).along_m, reach_m(line)[-1]
