"""Matches a closely logged trip to the roads, by a hidden Markov model as in Newson and Krumm 2009.

Every point has its say, and the way that explains them best at the least length is taken. All prices are in metres of
road. Where the points leave the roads, or the roads need a detour that the points do not show, their own line stays.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from analysis.core.commutes.evidence import TOLERATED_SIGMAS, sigma_m, surprise, usable
from analysis.core.commutes.road_fit import (
    MOST_OFF_SHARE,
    NETWORKS,
    SPARSE_STEP_S,
    TOP_SPEED_MPS,
    Fit,
    Travel,
    longest_road_m,
)
from analysis.core.items import Mode
from analysis.core.plane import Plane, reach_m

FEWEST_POINTS = 6
CLOSE_STEP_M = 100.0  # A slow track is thinned to steps like these, which may take minutes.
REACH_SIGMAS = 5.0
SURPRISE_M = 60.0
LEAVING_M = 240.0  # To pass a point by, or to go where there is no road...
LEAVING_FACTOR = 4.0  # ...and this much for each metre of the step.
SPEED_STEPS = 7  # Their median is the speed at which a step may be believed, whatever one stray point does.
SPEEDUP = 2.0
BEND_FACTOR = 2.5  # A road between two close points is at most so much longer than the line, unless the time allows it.
STRAY_FACTOR = 1.3  # A stray point makes its two steps this much longer than both the way past it and the usual pace.
STEADY_S = 30.0  # Over longer, the pace changes too much for that.
STRAY_M = 60.0  # To pass such a point by.
GOOD_OFF_SHARE = 0.1


class MatchPoints(Protocol):
    def __call__(
        self,
        lat_lon_deg: NDArray,
        travel: Travel,
        *,
        reaches_m: NDArray,
        off_price_m: Callable[[NDArray, NDArray], NDArray],
        missing_m: NDArray,
        jumping_m: NDArray,
    ) -> tuple[NDArray, NDArray]:
        """The cheapest way as (lat, lon) rows, and the row at which it meets each point, or -1.

        `off_price_m` is given some points' rows, and how far a road is from each.
        """


class _Match(NamedTuple):
    path: NDArray
    off_share: float  # Of the line through the points, where it has stayed.


def is_dense(track: NDArray[np.void]) -> bool:
    if len(track) < FEWEST_POINTS:
        return False
    steps_m = np.abs(np.diff(Plane(track["lat_deg"][0], track["lon_deg"][0]).track(track)))
    return bool(np.median(np.diff(track["time_ms"])) / 1000 <= SPARSE_STEP_S or np.median(steps_m) <= CLOSE_STEP_M)


def match_trip(track: NDArray[np.void], mode: Mode, match_points: MatchPoints) -> Fit | None:
    """None if too much of it keeps to no road."""
    matching, best = _Matching(usable(track), match_points), None
    for travel in NETWORKS[mode]:
        match = matching.on(travel)
        best = match if best is None or match.off_share < best.off_share else best
        if best.off_share <= GOOD_OFF_SHARE:
            break
    return Fit.along(best.path, matching.plane) if best and best.off_share <= MOST_OFF_SHARE else None


class _Matching:
    def __init__(self, track: NDArray[np.void], match_points: MatchPoints) -> None:
        self.match_points = match_points
        self.plane = Plane(track["lat_deg"][0], track["lon_deg"][0])
        self.path = np.column_stack([track["lon_deg"], track["lat_deg"]])
        self.positions, self.sigma_m = self.plane.track(track), sigma_m(track["accuracy_m"])
        self.seen_m, self.times_s = reach_m(self.positions), track["time_ms"] / 1000
        steps_s = np.maximum(np.diff(self.times_s), 1)
        speeds_mps = np.pad(np.diff(self.seen_m) / steps_s, SPEED_STEPS // 2, mode="reflect")
        self.usual_steps_m = np.median(sliding_window_view(speeds_mps, SPEED_STEPS), axis=1) * steps_s
        self.likely_steps_m = SPEEDUP * self.usual_steps_m

    def on(self, travel: Travel) -> _Match:
        way, rows = self.match_points(
            self.path[:, ::-1],
            travel,
            reaches_m=REACH_SIGMAS * self.sigma_m,
            off_price_m=lambda points, off_m: SURPRISE_M * surprise(off_m / self.sigma_m[points]),
            missing_m=self._missing_m(),
            jumping_m=LEAVING_M + LEAVING_FACTOR * np.r_[0, np.maximum(np.diff(self.seen_m), self.likely_steps_m)],
        )
        way, met = way[:, ::-1], np.flatnonzero(rows >= 0)
        line = self.plane.line(way)
        met = met[np.abs(line[rows[met]] - self.positions[met]) <= TOLERATED_SIGMAS * self.sigma_m[met]].tolist()
        if len(met) < 2:
            return _Match(self.path, 1.0)
        along_m, pieces = reach_m(line), [self.path[: max(met[0], 1)], way[rows[met[:1]]]]
        # The steps to and from the doors are never on a road.
        off_m = max(self.seen_m[met[0]] - self.seen_m[1], 0) + max(self.seen_m[-2] - self.seen_m[met[-1]], 0)
        for first, last in pairwise(met):
            if self._is_by_road(first, last, along_m[rows[last]] - along_m[rows[first]], travel):
                pieces.append(way[rows[first] + 1 : rows[last] + 1])
            else:
                pieces += [self.path[first + 1 : last], way[[rows[last]]]]
                off_m += self.seen_m[last] - self.seen_m[first]
        pieces.append(self.path[min(met[-1] + 1, len(self.path) - 1) :])
        path = np.vstack(pieces)
        # On a close grid of streets, a staircase passes near any line.
        if reach_m(self.plane.line(path))[-1] > longest_road_m(np.diff(self.seen_m)).sum():
            return _Match(self.path, 1.0)
        return _Match(path, off_m / max(self.seen_m[-1], 1))

    def _missing_m(self) -> NDArray:
        """The price of passing each point by. It outweighs the road that this saves, unless the point is stray."""
        steps_m = np.r_[0, np.minimum(np.diff(self.seen_m), self.likely_steps_m), 0]
        via_m, past_m = self.seen_m[2:] - self.seen_m[:-2], np.abs(self.positions[2:] - self.positions[:-2])
        factors = np.where(self.times_s[2:] - self.times_s[:-2] <= STEADY_S, STRAY_FACTOR, SPEEDUP)
        is_stray = via_m > factors * np.maximum(past_m, self.usual_steps_m[:-1] + self.usual_steps_m[1:])
        return np.where(
            np.r_[False, is_stray, False], STRAY_M, LEAVING_M + LEAVING_FACTOR * (steps_m[:-1] + steps_m[1:]) / 2
        )

    def _is_by_road(self, first: int, last: int, road_m: float, travel: Travel) -> bool:
        """One point off the road is a stray one, and two are not."""
        slack_m = TOLERATED_SIGMAS * (self.sigma_m[first] + self.sigma_m[last])
        longest_m = min(
            max(BEND_FACTOR * (self.seen_m[last] - self.seen_m[first]), self.likely_steps_m[first:last].sum()),
            TOP_SPEED_MPS[travel] * (self.times_s[last] - self.times_s[first]),
        )
        return last - first <= 2 and road_m <= longest_m + slack_m
