"""Finds the direct journeys between two places (Kirmse et al. 2011, section 3.4.1)."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import TRACK_POINT, Mode, Visit
from analysis.core.places.items import Places, Role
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
    Mode.UNKNOWN: (0.8, 55.0),
}


class Stay(NamedTuple):
    """A visit, as far as commutes care."""

    start_ms: int
    end_ms: int
    place: Hashable | None
    role: str


class Leg(NamedTuple):
    """A trip, after any fit to roads."""

    start_ms: int
    end_ms: int
    mode: Mode
    distance_m: float
    zone: str
    fitted: bool
    track: NDArray[np.void]
    path: NDArray  # (lon, lat) rows


class Passage(NamedTuple):
    """The time between two visits, with nothing but short stops in it."""

    origin: Stay
    destination: Stay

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
class Journey:
    start_ms: int
    end_ms: int
    zone: str
    mode: Mode  # Of the greatest part.
    distance_m: float
    fitted: bool
    timed: bool  # False if a silence hides when it began or ended.
    track: NDArray[np.void]
    path: NDArray


def stays_of(visits: Sequence[Visit], found: Places) -> list[Stay]:
    place_of = {visit: number for number, place in enumerate(found.places) for visit in place.visits}
    return [Stay(visit.start_ms, visit.end_ms, place_of.get(row), found.roles[row]) for row, visit in enumerate(visits)]


def legs_within(legs: Sequence[Leg], start_ms: int, end_ms: int) -> Sequence[Leg]:
    first, last = (bisect_left(legs, time_ms, key=attrgetter("start_ms")) for time_ms in (start_ms, end_ms))
    return legs[first:last]


def passages(stays: Sequence[Stay]) -> list[Passage]:
    visits = [stay for stay in stays if stay.place is not None or stay.end_ms - stay.start_ms >= LONGEST_STOP_MS]
    return [Passage(*pair) for pair in pairwise(visits) if pair[1].start_ms - pair[0].end_ms <= LONGEST_MS]


def journey_of(passage: Passage, legs: Sequence[Leg]) -> Journey | None:
    """The passage's trips as one journey, unless it has gaps, or its distance or speed is unreasonable."""
    start_ms, end_ms = passage.start_ms, passage.end_ms
    edges_ms = [start_ms, *(time_ms for leg in legs for time_ms in leg[:2]), end_ms]
    if not legs or any(after - before > LONGEST_GAP_MS for before, after in zip(*[iter(edges_ms)] * 2, strict=True)):
        return None
    metres: Counter[Mode] = Counter()
    for leg in legs:
        metres[leg.mode] += round(leg.distance_m)
    mode, distance_m = max(metres, key=metres.__getitem__), metres.total()
    if (
        Mode.FLIGHT in metres
        or not SPEEDS_MPS[mode][0] <= distance_m * 1000 / (end_ms - start_ms) <= SPEEDS_MPS[mode][1]
    ):
        return None
    track = joined_tracks([leg.track for leg in legs])
    times_ms = track["time_ms"]
    return Journey(
        start_ms,
        end_ms,
        legs[0].zone,
        mode,
        float(distance_m),
        fitted=sum(leg.distance_m for leg in legs if leg.fitted) >= FITTED_SHARE * distance_m,
        timed=bool(max(times_ms[1] - start_ms, end_ms - times_ms[-2]) <= TIMED_WITHIN_MS),
        track=track,
        path=_joined_paths([leg.path for leg in legs]),
    )


def without_outings(journeys: Sequence[Journey]) -> list[Journey]:
    """Leave out those far longer than the usual way between the same two places: they were more than a commute."""
    usual_m = np.quantile([journey.distance_m for journey in journeys], 0.25) if journeys else 0.0
    return [journey for journey in journeys if journey.distance_m <= MOST_DETOUR * usual_m + DETOUR_ALLOWANCE_M]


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
