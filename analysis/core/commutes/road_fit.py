"""Fits a trip to the roads, by the iterative waypoints of Kirmse et al. 2011, section 3.4.2.

Route from start to end; while points lie too far off, route again through the farthest. Unlike the paper's, "too far"
follows each point's accuracy, a round takes a waypoint from every stretch that is off, and a fit can be refused.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.commutes.evidence import TOLERATED_SIGMAS, is_sharp, sigma_m, surprise, usable
from analysis.core.geo import path_length_m
from analysis.core.items import Mode
from analysis.core.plane import Plane, Positions, corners, nearest, reach_m, segments_within

type Travel = Literal["walk", "cycle", "drive"]
# From (lat, lon, radius in metres) waypoints to (lat, lon) rows, or None if there is no such route.
type FindPath = Callable[[Sequence[tuple[float, float, float]], Travel], NDArray | None]

# The networks to try, the likeliest first. A few points can make a slow drive look like a ride, or a ride like a run.
NETWORKS: dict[Mode, tuple[Travel, ...]] = {
    Mode.WALK: ("walk",),
    Mode.RUN: ("walk", "cycle", "drive"),
    Mode.CYCLE: ("cycle", "drive"),
    Mode.DRIVE: ("drive", "cycle"),
    Mode.UNKNOWN: ("drive", "cycle"),
}
TOP_SPEED_MPS: dict[Travel, float] = {"walk": 5.0, "cycle": 11.0, "drive": 50.0}
SPARSE_STEP_S = 60.0  # With steps longer than this, the mode is in doubt.
TIMING_SLACK_S = 60.0

MOST_CALLS = 6
MOST_NEW_WAYPOINTS = 20
DETOUR_SURPRISE = 40.0  # So that a route a tenth longer weighs about as much as a point two sigmas off.
MOST_OFF_SHARE = 0.25
CONTRADICTING_SIGMAS = 10.0
LEAST_LENGTH_SHARE = 0.85  # Of the line through the points. A shorter fit has missed a lap, or a way back.
DRAWN_WITHIN_M = 2.0


@dataclass(frozen=True, slots=True, eq=False)
class Fit:
    path: NDArray  # (lon, lat) rows from the track's first point to its last. Longitudes run on past the date line.
    distance_m: float
    waypoints: list[list[float]]  # (lon, lat)

    @classmethod
    def along(cls, path: NDArray, plane: Plane, waypoints: ArrayLike = ()) -> "Fit":
        drawn = path[corners(plane.line(path), DRAWN_WITHIN_M)]
        drawn[:, 0] = np.unwrap(drawn[:, 0], period=360)
        return cls(drawn, round(path_length_m(path[:, 1], path[:, 0]), 1), np.array(waypoints).round(6).tolist())


class _Attempt(NamedTuple):
    travel: Travel
    waypoints: list[int]  # Rows of the track.
    path: NDArray
    length_m: float
    sigmas: NDArray  # How far off each point is.


def fit_trip(track: NDArray[np.void], mode: Mode, router: FindPath) -> Fit | None:
    """None if the mode keeps to no roads, if none are known there, or if they do not explain the points."""
    if mode not in NETWORKS:
        return None
    fitting = _Fitting(usable(track), router)
    first = fitting.direct(NETWORKS[mode])
    if first is None or not fitting.is_plausible(best := fitting.refined(first)):
        return None
    return Fit.along(best.path, fitting.plane, fitting.path[best.waypoints])


class _Fitting:
    def __init__(self, track: NDArray[np.void], router: FindPath) -> None:
        self.track, self.router, self.calls = track, router, 0
        self.plane = Plane(track["lat_deg"][0], track["lon_deg"][0])
        self.path = np.column_stack([track["lon_deg"], track["lat_deg"]])
        self.positions, self.sigma_m = self.plane.track(track), sigma_m(track["accuracy_m"])
        self.is_sharp = is_sharp(track)
        self.seen_m = reach_m(self.positions)[-1]
        self.steps_s = np.diff(track["time_ms"]) / 1000

    def direct(self, networks: Sequence[Travel]) -> _Attempt | None:
        """The route without waypoints. Another network is taken only if it explains what the likeliest cannot."""
        best = self._attempt(networks[0], [])
        if best is None or np.median(self.steps_s) < SPARSE_STEP_S:
            return best
        for travel in networks[1:]:
            if self._is_complete(best):
                break
            if self._is_in_time(travel, self.seen_m):
                other = self._attempt(travel, [])
                best = other if other and self._is_complete(other) else best
        return best

    def refined(self, best: _Attempt) -> _Attempt:
        is_open = np.ones(len(self.track), bool)
        is_open[[0, -1]] = False
        most_new = MOST_NEW_WAYPOINTS
        while self.calls < MOST_CALLS and (new := _farthest_of_each_stretch(best.sigmas, is_open)[:most_new]):
            attempt = self._attempt(best.travel, sorted(best.waypoints + new))
            if attempt and self._cost(attempt) < self._cost(best) and self._is_in_time(best.travel, attempt.length_m):
                best = attempt
                is_open[new] = False
            elif len(new) > 1:
                most_new = len(new) // 2  # One bad waypoint spoils the lot.
            else:
                is_open[new] = False  # Out of the router's reach, or not worth the detour.
        return best

    def is_plausible(self, attempt: _Attempt) -> bool:
        off_count = np.count_nonzero(attempt.sigmas > TOLERATED_SIGMAS)
        steps_m = np.abs(np.diff(self.positions[attempt.sigmas <= TOLERATED_SIGMAS]))
        return bool(
            off_count <= max(1, MOST_OFF_SHARE * len(self.track))
            and not (attempt.sigmas[self.is_sharp] > CONTRADICTING_SIGMAS).any()
            and self._is_in_time(attempt.travel, attempt.length_m)
            and LEAST_LENGTH_SHARE * steps_m.sum() <= attempt.length_m <= longest_road_m(steps_m).sum()
        )

    def _cost(self, attempt: _Attempt) -> float:
        return float(surprise(attempt.sigmas).sum() + DETOUR_SURPRISE * np.log1p(attempt.length_m + self.seen_m))

    def _is_complete(self, attempt: _Attempt) -> bool:
        return bool(attempt.sigmas.max() <= TOLERATED_SIGMAS) and self._is_in_time(attempt.travel, attempt.length_m)

    def _is_in_time(self, travel: Travel, length_m: float) -> bool:
        return bool(length_m <= TOP_SPEED_MPS[travel] * (self.steps_s.sum() + TIMING_SLACK_S))

    def _attempt(self, travel: Travel, waypoints: list[int]) -> _Attempt | None:
        self.calls += 1
        route = self.router([point[1:] for point in self.track[[0, *waypoints, -1]].tolist()], travel)
        if route is None:
            return None
        path = np.vstack([self.path[0], route[:, ::-1], self.path[-1]])
        path = path[self._without_spurs(self.plane.line(path))]
        line = self.plane.line(path)
        return _Attempt(travel, waypoints, path, reach_m(line)[-1], nearest(self.positions, line).off_m / self.sigma_m)

    def _without_spurs(self, line: Positions) -> NDArray[np.bool_]:
        """Cut out each loop that no sharp point or two others vouch for: a waypoint on a side street makes one."""
        is_kept = np.ones(len(line), bool)
        if loops := _loops(line):
            firsts, lasts = segments_within(self.positions, line, TOLERATED_SIGMAS * self.sigma_m)
            for first, last in loops:
                if is_kept[first] and (1 + self.is_sharp)[(first <= firsts) & (lasts < last)].sum() < 2:
                    is_kept[first + 1 : last] = False
        return is_kept


def _loops(line: Positions) -> list[tuple[int, int]]:
    """Each pair of passes over one corner. A way out and straight back is one loop, not one for each corner on it."""
    positions = line.tolist()
    last_pass = {position: index for index, position in enumerate(positions)}
    loops = [
        (first, last_pass[position]) for first, position in enumerate(positions) if last_pass[position] > first + 1
    ]
    outer = set(loops)
    return [(first, last) for first, last in loops if (first - 1, last + 1) not in outer]


def _farthest_of_each_stretch(sigmas: NDArray, is_open: NDArray[np.bool_]) -> list[int]:
    """One row from each run of points that are off the path, the farthest first."""
    is_off = sigmas > TOLERATED_SIGMAS
    rows = np.flatnonzero(is_off & is_open)
    rows = rows[np.argsort(-sigmas[rows], kind="stable")]
    _, firsts = np.unique((~is_off).cumsum()[rows], return_index=True)
    return rows[np.sort(firsts)].tolist()


def longest_road_m(steps_m: NDArray) -> NDArray:
    """Between close points a road is nearly straight. Between far ones it may climb in hairpins or go round a lake."""
    return steps_m * np.minimum(1.15 + steps_m / 400, 4.0)
