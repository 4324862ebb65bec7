"""Commutes, and the routes that group them (Kirmse et al. 2011, section 3.4.3)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.candidates import (
    Candidate,
    FittedTrip,
    VisitPair,
    candidate_of,
    trips_within,
    without_outings,
)
from analysis.core.commutes.evidence import TOLERATED_SIGMAS
from analysis.core.commutes.paths import KnownPath, known_paths, likeliest_paths
from analysis.core.geo import path_length_m
from analysis.core.items import Mode
from analysis.core.plane import Plane

# Two paths are one route within this share of their length: the next street is another route on foot, but not by car.
SAME_ROUTE_SHARE = 0.04
SAME_ROUTE_M = (80.0, 400.0)
COMPASS = np.exp(2j * np.pi * np.arange(16) / 16)


@dataclass(frozen=True, slots=True, eq=False)
class Route:
    key: str  # Names the time of its first commute, so that it holds no position and survives a rebuild.
    direction: str
    distance_m: float
    fitted: bool
    path: NDArray  # (lon, lat) rows


@dataclass(frozen=True, slots=True, eq=False)
class Commute:
    start_ms: int
    end_ms: int
    zone: str
    mode: Mode
    distance_m: float
    fitted: bool
    timed: bool
    route: Route
    own_path: NDArray | None = None  # Only where it is not the route's.

    @property
    def path(self) -> NDArray:
        return self.route.path if self.own_path is None else self.own_path

    @property
    def duration_s(self) -> float:
        return (self.end_ms - self.start_ms) / 1000


def find_commutes(pairs: Iterable[VisitPair], trips: Sequence[FittedTrip]) -> list[Commute]:
    """The commutes among some pairs, in time order, given at least their trips in time order."""
    between: dict[tuple[str, Hashable], list[Candidate]] = defaultdict(list)
    for pair in pairs:
        if candidate := candidate_of(pair, trips_within(trips, pair.start_ms, pair.end_ms)):
            between[pair.direction, pair.places].append(candidate)
    commutes = [
        commute
        for (direction, _), candidates in between.items()
        for commute in _routed(without_outings(candidates), direction)
    ]
    return sorted(commutes, key=lambda commute: commute.start_ms)


def _routed(candidates: Sequence[Candidate], direction: str) -> list[Commute]:
    plane = Plane(*candidates[0].path[0, ::-1])
    paths = likeliest_paths(candidates, known_paths(candidates, plane), plane)
    leader_of = leaders([path for path, _ in Counter(paths).most_common()])
    lengths_m = {path: round(path_length_m(path.lon_lat_deg[:, 1], path.lon_lat_deg[:, 0]), 1) for path in leader_of}
    routes: dict[KnownPath, Route] = {}
    commutes = []
    for candidate, path in zip(candidates, paths, strict=True):
        if (leader := leader_of[path]) not in routes:
            key = f"{candidate.start_ms // 1000:x}"
            routes[leader] = Route(key, direction, lengths_m[leader], leader.fitted, leader.lon_lat_deg)
        # Only roads are borrowed. Without them, a commute is drawn through its own points.
        is_borrowed = path.fitted and candidate.mode not in (Mode.RAIL, Mode.BOAT)
        drawn = path.lon_lat_deg if is_borrowed else candidate.path
        commutes.append(
            Commute(
                candidate.start_ms,
                candidate.end_ms,
                candidate.zone,
                candidate.mode,
                lengths_m[path] if is_borrowed else candidate.distance_m,
                is_borrowed or candidate.fitted,
                candidate.timed,
                routes[leader],
                None if drawn is leader.lon_lat_deg else drawn,
            )
        )
    return commutes


def leaders(paths: Sequence[KnownPath]) -> dict[KnownPath, KnownPath]:
    """In the order given, each path joins the first leader within reach by Hausdorff distance, or becomes a leader."""
    # Two lines are at least as far apart as their extents in any direction, which spares most comparisons.
    extents_m = np.array([(path.line[:, None] * COMPASS).real.max(axis=0) for path in paths])
    doubts_m = np.array([TOLERATED_SIGMAS * path.most_doubt_m for path in paths])
    within_m = float(np.clip(SAME_ROUTE_SHARE * paths[0].length_m, *SAME_ROUTE_M))
    leading: list[int] = []
    leader_of = {}
    for index, path in enumerate(paths):
        least_m = np.abs(extents_m[leading] - extents_m[index]).max(axis=1) - doubts_m[leading] - doubts_m[index]
        near = (paths[leading[row]] for row in np.flatnonzero(least_m <= within_m))
        leader_of[path] = next((leader for leader in near if hausdorff_m(path, leader) <= within_m), path)
        if leader_of[path] is path:
            leading.append(index)
    return leader_of


def hausdorff_m(one: KnownPath, other: KnownPath) -> float:
    """The farthest that a corner of either is from the other, less what a line through sparse points cannot know."""
    both = (one.offsets_m(other.line), other.offsets_m(one.line))
    return max(float((off_m - TOLERATED_SIGMAS * doubt_m).max()) for off_m, doubt_m in both)
