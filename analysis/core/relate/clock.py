"""Histories on one clock: a position, or none, at each tick of each day."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_xyz_m
from analysis.core.items import TRACK_POINT
from base.times import DAY_MS, HOUR_MS, MINUTE_MS

DAY_STARTS_AT_HOUR = 4  # By the sun, so that an evening out stays in one piece.
LONGEST_STEP_MS = 10 * MINUTE_MS  # A longer step of a trip is a gap.
SHARP_SHARE = 0.25  # Of the distance asked. A fix this good says more than the centre of its visit.

VISIT_RECORD = np.dtype(
    [("start_ms", "<i8"), ("end_ms", "<i8"), ("lat_deg", "<f8"), ("lon_deg", "<f8"), ("accuracy_m", "<f4")]
)


@dataclass(frozen=True, slots=True)
class SamplingClock:
    """Each day ticks at the same times, even if the interval does not divide it."""

    every_ms: int
    day_start_ms: int = 0  # After midnight UTC.

    @classmethod
    def at(cls, lon_deg: float, every_ms: int, phase_ms: int = 0) -> Self:
        """A clock for that longitude, which ticks `phase_ms` after each multiple of the interval."""
        night_ms = (DAY_STARTS_AT_HOUR - round(lon_deg / 15)) * HOUR_MS
        return cls(every_ms, night_ms + (phase_ms - night_ms) % every_ms)

    def day_of(self, time_ms: NDArray) -> NDArray[np.int64]:
        return (time_ms - self.day_start_ms) // DAY_MS

    def ticks_ms(self, days: NDArray) -> NDArray[np.int64]:
        """A row for each day."""
        return days[:, None] * DAY_MS + self.day_start_ms + np.arange(0, DAY_MS, self.every_ms)


@dataclass(frozen=True, slots=True, eq=False)
class Whereabouts:
    """What is known of one individual. Each part is in time order."""

    visits: NDArray[np.void]  # VISIT_RECORDs
    tracks: Sequence[NDArray[np.void]] = ()  # The TRACK_POINTs of each trip.
    fixes: NDArray[np.void] = field(default_factory=lambda: np.empty(0, TRACK_POINT))  # Those of a collar.
    fix_reach_ms: int = 0  # How far from a tick one of them may be taken.


@dataclass(frozen=True, slots=True, eq=False)
class Series:
    days: NDArray[np.int64]  # Ascending, and only those with something to show.
    xyz_m: NDArray[np.float64]  # By day, tick and axis. NaN is unknown.
    changes: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))  # Days that start a new routine.

    @property
    def is_known(self) -> NDArray[np.bool_]:
        return ~np.isnan(self.xyz_m[..., 0])


class Pair(NamedTuple):
    """Two series, on the days that have a moment at which both are known."""

    days: NDArray[np.int64]
    a_m: NDArray[np.float32]  # By day, axis and tick, from a nearby origin: what the processor compares fastest.
    b_m: NDArray[np.float32]
    is_shared: NDArray[np.bool_]  # By day and tick.
    within_m: float

    @property
    def is_meeting(self) -> NDArray[np.bool_]:
        return np.square(self.a_m - self.b_m).sum(axis=1) <= np.float32(self.within_m**2)


def pair_up(a: Series, b: Series, within_m: float) -> Pair:
    days, a_rows, b_rows = np.intersect1d(a.days, b.days, return_indices=True)
    is_shared = a.is_known[a_rows] & b.is_known[b_rows]
    kept = is_shared.any(axis=1)
    is_shared, a_rows, b_rows = is_shared[kept], a_rows[kept], b_rows[kept]
    origin_m = np.median(a.xyz_m[a_rows, is_shared.argmax(axis=1)], axis=0) if kept.any() else np.zeros(3)

    def centred(xyz_m: NDArray) -> NDArray[np.float32]:
        centred_m = np.empty((len(xyz_m), 3, xyz_m.shape[1]), np.float32)
        return np.subtract(xyz_m.transpose(0, 2, 1), origin_m[:, None], out=centred_m, casting="same_kind")

    return Pair(days[kept], centred(a.xyz_m[a_rows]), centred(b.xyz_m[b_rows]), is_shared, within_m)


def sample(known: Whereabouts, clock: SamplingClock, within_m: float) -> Series:
    """Where someone was at each tick. A position that may be off by more than the distance asked is unknown."""
    visits, fixes = (part[~(part["accuracy_m"] > within_m)] for part in (known.visits, known.fixes))
    tracks = [track[~(track["accuracy_m"] > within_m)] for track in known.tracks]
    days = _days_touched(clock, visits, [*tracks, fixes])
    ticks_ms = clock.ticks_ms(days)
    xyz_m = np.full((ticks_ms.size, 3), np.nan)
    # Each source is laid over those that it outranks.
    _along_trips(xyz_m, ticks_ms.ravel(), tracks)
    _at_fixes(xyz_m, ticks_ms.ravel(), fixes, known.fix_reach_ms)
    _at_visits(xyz_m, ticks_ms.ravel(), visits)
    _at_fixes(xyz_m, ticks_ms.ravel(), fixes[~(fixes["accuracy_m"] > SHARP_SHARE * within_m)], known.fix_reach_ms)
    return Series(days, xyz_m.reshape(*ticks_ms.shape, 3))


def _days_touched(clock: SamplingClock, visits: NDArray, tracks: list[NDArray]) -> NDArray[np.int64]:
    time_ms = np.concatenate([track["time_ms"] for track in tracks])
    visited = map(np.arange, clock.day_of(visits["start_ms"]), clock.day_of(visits["end_ms"]) + 1)
    return np.unique(np.concatenate([clock.day_of(time_ms), clock.day_of(time_ms + clock.every_ms // 2), *visited]))


def _xyz_m(rows: NDArray) -> NDArray[np.float64]:
    return to_xyz_m(rows["lat_deg"], rows["lon_deg"])


def _at_visits(xyz_m: NDArray, ticks_ms: NDArray, visits: NDArray) -> None:
    spans = np.searchsorted(ticks_ms, [visits["start_ms"], visits["end_ms"] + 1]).T
    for (first, stop), centre_m in zip(spans.tolist(), _xyz_m(visits), strict=True):
        xyz_m[first:stop] = centre_m


def _along_trips(xyz_m: NDArray, ticks_ms: NDArray, tracks: list[NDArray]) -> None:
    if not tracks or len(points := np.concatenate(tracks)) < 2:
        return
    trip = np.repeat(np.arange(len(tracks)), list(map(len, tracks)))
    time_ms = points["time_ms"]
    is_step = np.append((np.diff(trip) == 0) & (np.diff(time_ms) <= LONGEST_STEP_MS), False)
    before = np.searchsorted(time_ms, ticks_ms, "right") - 1  # Ahead of the first, -1 finds the False just appended.
    is_moving = is_step[before]
    before = before[is_moving]
    share = ((ticks_ms[is_moving] - time_ms[before]) / (time_ms[before + 1] - time_ms[before]))[:, None]
    xyz_m[is_moving] = (1 - share) * _xyz_m(points[before]) + share * _xyz_m(points[before + 1])


def _at_fixes(xyz_m: NDArray, ticks_ms: NDArray, fixes: NDArray, reach_ms: int) -> None:
    if len(time_ms := fixes["time_ms"]):
        nearest = np.searchsorted((time_ms[:-1] + time_ms[1:]) / 2, ticks_ms)
        is_in_reach = np.abs(time_ms[nearest] - ticks_ms) <= reach_ms
        xyz_m[is_in_reach] = _xyz_m(fixes[nearest[is_in_reach]])
