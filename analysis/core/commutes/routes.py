"""Commutes, and the routes that group them (Kirmse et al. 2011, section 3.4.3)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.evidence import TOLERATED_SIGMAS
from analysis.core.commutes.journeys import Journey, Leg, Passage, journey_of, legs_within, without_outings
from analysis.core.commutes.ways import Way, known_ways, likeliest_ways
from analysis.core.geo import path_length_m
from analysis.core.items import Mode
from analysis.core.plane import Plane

# Two paths are one route within this share of their length: the next street is another way to walk, but not to drive.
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


def find_commutes(passages: Iterable[Passage], legs: Sequence[Leg]) -> list[Commute]:
    """The commutes among some passages, in time order, given at least their trips in time order."""
    between: dict[tuple[str, Hashable], list[Journey]] = defaultdict(list)
    for passage in passages:
        if journey := journey_of(passage, legs_within(legs, passage.start_ms, passage.end_ms)):
            between[passage.direction, passage.places].append(journey)
    commutes = [
        commute
        for (direction, _), journeys in between.items()
        for commute in _routed(without_outings(journeys), direction)
    ]
    return sorted(commutes, key=lambda commute: commute.start_ms)


def _routed(journeys: Sequence[Journey], direction: str) -> list[Commute]:
    plane = Plane(*journeys[0].path[0, ::-1])
    ways = likeliest_ways(journeys, known_ways(journeys, plane), plane)
    leader_of = leaders([way for way, _ in Counter(ways).most_common()])
    lengths_m = {way: round(path_length_m(way.path[:, 1], way.path[:, 0]), 1) for way in leader_of}
    routes: dict[Way, Route] = {}
    commutes = []
    for journey, way in zip(journeys, ways, strict=True):
        if (leader := leader_of[way]) not in routes:
            key = f"{journey.start_ms // 1000:x}"
            routes[leader] = Route(key, direction, lengths_m[leader], leader.fitted, leader.path)
        # Only roads are borrowed. Without them, a commute is drawn through its own points.
        is_borrowed = way.fitted and journey.mode not in (Mode.RAIL, Mode.BOAT)
        path = way.path if is_borrowed else journey.path
        commutes.append(
            Commute(
                journey.start_ms,
                journey.end_ms,
                journey.zone,
                journey.mode,
                lengths_m[way] if is_borrowed else journey.distance_m,
                is_borrowed or journey.fitted,
                journey.timed,
                routes[leader],
                None if path is leader.path else path,
            )
        )
    return commutes


def leaders(ways: Sequence[Way]) -> dict[Way, Way]:
    """In the order given, each way joins the first leader within reach by Hausdorff distance, or becomes a leader."""
    # Two lines are at least as far apart as their extents in any direction, which spares most comparisons.
    extents_m = np.array([(way.line[:, None] * COMPASS).real.max(axis=0) for way in ways])
    doubts_m = np.array([TOLERATED_SIGMAS * way.most_doubt_m for way in ways])
    within_m = float(np.clip(SAME_ROUTE_SHARE * ways[0].length_m, *SAME_ROUTE_M))
    leading: list[int] = []
    leader_of = {}
    for index, way in enumerate(ways):
        least_m = np.abs(extents_m[leading] - extents_m[index]).max(axis=1) - doubts_m[leading] - doubts_m[index]
        near = (ways[leading[row]] for row in np.flatnonzero(least_m <= within_m))
        leader_of[way] = next((leader for leader in near if hausdorff_m(way, leader) <= within_m), way)
        if leader_of[way] is way:
            leading.append(index)
    return leader_of


def hausdorff_m(one: Way, other: Way) -> float:
    """The farthest that a corner of either is from the other, less what a line through sparse points cannot know."""
    both = (one.offsets_m(other.line), other.offsets_m(one.line))
    return max(float((off_m - TOLERATED_SIGMAS * doubt_m).max()) for off_m, doubt_m in both)
