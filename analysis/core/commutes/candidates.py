"""Finds the direct travel between two places that may be a commute (Kirmse et al. 2011, section 3.4.1)."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import TRACK_POINT, Mode
from analysis.core.places.items import NO_PLACE, Places, Role
from analysis.core.places.visit_columns import VisitColumns
from base.times import HOUR_MS, MINUTE_MS

DIRECTIONS: dict[tuple[str, str], str] = {(Role.HOME, Role.WORK): "to_work", (Role.WORK, Role.HOME): "to_home"}

LONGEST_STOP_MS = 10 * MINUTE_MS  # At no place of the person's: a level crossing, a platform, a queue.
LONGEST_MS = 4 * HOUR_MS
LONGEST_GAP_MS = 10 * MINUTE_MS
TIMED_WITHIN_MS = 15 * MINUTE_MS
MOST_DETOUR, DETOUR_ALLOWANCE_M = 3.0, 2000.0
FITTED_SHARE = 0.8
# From door to door. They are wide, since a few points leave both the mode and the times in doubt.
SPEEDS_MPS = {
    Mode.WALK: (0.4, 6.0),
    Mode.RUN: (0.8, 15.0),
    Mode.CYCLE: (1.0, 25.0),
    Mode.DRIVE: (1.2, 55.0),
    Mode.RAIL: (2.0, 100.0),
    Mode.BOAT: (0.5, 30.0),
    Mode.SKI: (0.5, 25.0),
    Mode.LIFT: (0.4, 15.0),
    Mode.UNKNOWN: (0.8, 55.0),
}


class PlacedVisit(NamedTuple):
    """A visit, as far as commutes care."""

    start_ms: int
    end_ms: int
    place: Hashable | None
    role: str


class FittedTrip(NamedTuple):
    """A trip, after any fit to roads."""

    start_ms: int
    end_ms: int
    mode: Mode
    distance_m: float
    zone: str
    fitted: bool
    track: NDArray[np.void]
    path: NDArray  # (lon, lat) rows


class VisitPair(NamedTuple):
    """Two visits with nothing but trips and short stops between them."""

    origin: PlacedVisit
    destination: PlacedVisit

    @property
    def start_ms(self) -> int:
        return self.origin.end_ms

    @property
    def end_ms(self) -> int:
        return self.destination.start_ms

    @property
    def direction(self) -> str:
        """Empty unless it runs between home and work."""
        return DIRECTIONS.get((self.origin.role, self.destination.role), "")

    @property
    def places(self) -> tuple[Hashable, Hashable]:
        return self.origin.place, self.destination.place


@dataclass(frozen=True, slots=True, eq=False)
class Candidate:
    """The trips of one pair of visits, joined. With a route, it becomes a commute."""

    start_ms: int
    end_ms: int
    zone: str
    mode: Mode  # Of the greatest part.
    distance_m: float
    fitted: bool
    timed: bool  # False if a silence hides when it began or ended.
    track: NDArray[np.void]
    path: NDArray


def home_work_pairs(visits: VisitColumns, found: Places) -> list[VisitPair]:
    roles, is_placed = np.array(found.roles, object), found.place_of != NO_PLACE
    is_elsewhere = is_placed & (roles != Role.HOME.value) & (roles != Role.WORK.value)
    # Of several visits in a row to other places, the first is enough to show that the way was not direct.
    is_telling = ~(is_elsewhere & np.append(False, is_elsewhere[:-1]))
    columns = (visits.start_ms, visits.end_ms, np.where(is_placed, found.place_of, np.array(None)), roles)
    placed = map(PlacedVisit, *(column[is_telling].tolist() for column in columns))
    return [pair for pair in visit_pairs(placed) if pair.direction]


def trips_within(trips: Sequence[FittedTrip], start_ms: int, end_ms: int) -> Sequence[FittedTrip]:
    first, last = (bisect_left(trips, time_ms, key=attrgetter("start_ms")) for time_ms in (start_ms, end_ms))
    return trips[first:last]


def visit_pairs(visits: Iterable[PlacedVisit]) -> Iterator[VisitPair]:
    ends = (visit for visit in visits if visit.place is not None or visit.end_ms - visit.start_ms >= LONGEST_STOP_MS)
    return (VisitPair(*pair) for pair in pairwise(ends) if pair[1].start_ms - pair[0].end_ms <= LONGEST_MS)


def candidate_of(pair: VisitPair, trips: Sequence[FittedTrip]) -> Candidate | None:
    """The pair's trips as one candidate, unless it has gaps, or its distance or speed is unreasonable."""
    start_ms, end_ms = pair.start_ms, pair.end_ms
    edges_ms = [start_ms, *(time_ms for trip in trips for time_ms in trip[:2]), end_ms]
    if not trips or any(after - before > LONGEST_GAP_MS for before, after in zip(*[iter(edges_ms)] * 2, strict=True)):
        return None
    metres: Counter[Mode] = Counter()
    for trip in trips:
        metres[trip.mode] += round(trip.distance_m)
    mode, distance_m = max(metres, key=metres.__getitem__), metres.total()
    if (
        Mode.FLIGHT in metres
        or not SPEEDS_MPS[mode][0] <= distance_m * 1000 / (end_ms - start_ms) <= SPEEDS_MPS[mode][1]
    ):
        return None
    track = joined_tracks([trip.track for trip in trips])
    times_ms = track["time_ms"]
    return Candidate(
        start_ms,
        end_ms,
        trips[0].zone,
        mode,
        float(distance_m),
        fitted=sum(trip.distance_m for trip in trips if trip.fitted) >= FITTED_SHARE * distance_m,
        timed=bool(max(times_ms[1] - start_ms, end_ms - times_ms[-2]) <= TIMED_WITHIN_MS),
        track=track,
        path=_joined_paths([trip.path for trip in trips]),
    )


def without_outings(candidates: Sequence[Candidate]) -> list[Candidate]:
    """Leave out those far longer than the usual route between the same two places: they were more than a commute."""
    usual_m = np.quantile([candidate.distance_m for candidate in candidates], 0.25) if candidates else 0.0
    return [candidate for candidate in candidates if candidate.distance_m <= MOST_DETOUR * usual_m + DETOUR_ALLOWANCE_M]


def joined_tracks(tracks: Sequence[NDArray[np.void]]) -> NDArray[np.void]:
    """Where one trip ends and the next begins, they share a point."""
    if len(tracks) == 1:
        return tracks[0]
    track = np.frombuffer(b"".join(track.tobytes() for track in tracks), TRACK_POINT)
    return track[np.diff(track["time_ms"], prepend=track["time_ms"][0] - 1) > 0]


def _joined_paths(paths: Sequence[NDArray]) -> NDArray:
    if len(paths) == 1:
        return paths[0]
    path = np.vstack(paths)
    if np.ptp(path[:, 0]) > 180:
        path[:, 0] = np.unwrap(path[:, 0], period=360)
    return path
