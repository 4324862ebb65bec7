"""Trips: what lies between the visits, cut at gaps and wherever the mode changes."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import replace
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from analysis.core.items import Mode, Trip, Visit
from analysis.core.timeline.cuts import label_cuts
from analysis.core.timeline.fixes import Fix, Fixes
from analysis.core.timeline.flights import airport_code, label_flights
from analysis.core.timeline.modes import label_modes
from analysis.core.timeline.speed_filter import TOP_SPEED_MPS
from analysis.core.timeline.steps import BOAT, FLIGHT, LIFT, MODES, NO_TRIP, UNDECIDED, Steps
from analysis.core.timeline.tracks import GAPS_S_MPS, shortened, thin_line
from analysis.core.world import World
from base.times import DAY_MS
from ingest.reports import Cut

LEAP_M = 10_000.0  # Shorter steps at impossible speeds are only late timestamps.
SHORTEST_TRIP_M = 50.0
OVERRULED_M = 400.0  # A smaller correction is the other end of a car park, and the trip goes on to it.
DOOR_TO_DOOR_MPS = 35.0  # Nothing on the ground leaves or reaches a door faster.
TYPED_WITHIN_S = 60.0

# A step hides bends: more if it is long, and more if the line turns at its ends.
# Each is a share of the step's length, half of which is reached at the length beside it.
STRAIGHT_DETOUR, STRAIGHT_HALF_M = 0.1, 3000.0
TURNING_DETOUR, TURNING_HALF_M = 0.9, 300.0
MOST_DETOUR = 0.4  # Two sides of a square against its diagonal.


def label_steps(fixes: Fixes, visits: Sequence[Visit], world: World, cuts: Sequence[Cut] = ()) -> Steps:
    steps = ground_steps(fixes, visits, world, cuts)
    label_modes(steps, fixes, world)
    return steps


def ground_steps(fixes: Fixes, visits: Sequence[Visit], world: World, cuts: Sequence[Cut] = ()) -> Steps:
    """The steps, of which only travel on the ground or on water is left undecided."""
    steps = Steps.along(*thin_line(fixes, visits))
    label_cuts(steps, cuts)
    label_flights(steps, world)
    _label_overruled(steps, fixes, visits)
    _label_gaps(steps)
    return steps


def _label_gaps(steps: Steps) -> None:
    is_gap = (steps.metres > LEAP_M) & (steps.speed_mps > TOP_SPEED_MPS)
    for longest_s, slowest_mps in GAPS_S_MPS:
        is_gap |= (steps.seconds > longest_s) & (steps.speed_mps < slowest_mps)
    steps.label[is_gap & (steps.label == UNDECIDED)] = NO_TRIP


def _label_overruled(steps: Steps, fixes: Fixes, visits: Sequence[Visit]) -> None:
    """Leave a gap where a corrected visit would need a way that the points, or the time left for it, rule out."""
    for visit in np.flatnonzero(steps.is_visit)[np.array([visit.corrected for visit in visits], bool)].tolist():
        start_ms, end_ms = steps.line["time_ms"][visit : visit + 2].tolist()
        first_day, last_day = (start_ms, min(end_ms, start_ms + DAY_MS)), (max(start_ms, end_ms - DAY_MS), end_ms)
        for step, day in ((visit - 1, first_day), (visit + 1, last_day)):
            if 0 <= step < len(steps.label) and steps.label[step] == UNDECIDED and steps.metres[step] > OVERRULED_M:
                is_too_fast = steps.metres[step] > DOOR_TO_DOOR_MPS * (steps.seconds[step] + TYPED_WITHIN_S)
                if is_too_fast or _was_elsewhere(fixes, steps.line[visit], *day):
                    steps.label[step] = NO_TRIP


def _was_elsewhere(fixes: Fixes, centre: Fix, start_ms: int, end_ms: int) -> bool:
    """Whether there are points during a span, and none of them is near a visit's centre."""
    time_ms = itemgetter("time_ms")
    during = fixes[bisect_left(fixes, start_ms, key=time_ms) : bisect_right(fixes, end_ms, key=time_ms)]
    away_m = np.sqrt(sum((during[axis] - centre[axis]) ** 2 for axis in "xyz"))
    return bool(len(during) and (away_m > OVERRULED_M + 2 * during["accuracy_m"]).all())


def trip_lengths_m(steps: Steps) -> NDArray[np.float64]:
    bounds = np.column_stack(steps.trips()).ravel()
    return np.add.reduceat(np.r_[_travelled_m(steps), 0.0], bounds)[::2] if bounds.size else np.zeros(0)


def trips_of(steps: Steps, lengths_m: NDArray[np.float64], world: World) -> list[Trip]:
    firsts, lasts = steps.trips()
    is_real = lengths_m >= SHORTEST_TRIP_M
    firsts, lasts, lengths_m = firsts[is_real], lasts[is_real], lengths_m[is_real].round(1)
    starts, ends = steps.track[firsts], steps.track[lasts]
    columns = (
        starts["time_ms"].tolist(),
        ends["time_ms"].tolist(),
        [MODES[label] for label in steps.label[firsts].tolist()],
        lengths_m.tolist(),
        [shortened(steps.track[first : last + 1]) for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True)],
        world.zones(starts["lat_deg"], starts["lon_deg"]),
        world.zones(ends["lat_deg"], ends["lon_deg"]),
    )
    return [_as_flight(trip, world) if trip.mode == Mode.FLIGHT else trip for trip in map(Trip, *columns)]


def _travelled_m(steps: Steps) -> NDArray[np.float64]:
    """Each step's straight length, plus the bends that it hides."""
    metres = steps.metres
    on_roads = ~np.isin(steps.label, (FLIGHT, BOAT, LIFT, NO_TRIP))
    moves = [np.diff(steps.line[axis]) for axis in "xyz"]
    cosine = sum(move[:-1] * move[1:] for move in moves) / np.maximum(metres[:-1] * metres[1:], 1)
    turn = np.where(on_roads[:-1] & on_roads[1:], np.clip(1 - cosine, 0, 1), 0)
    turning = (np.r_[0, turn] + np.r_[turn, 0]) / 2
    detour = STRAIGHT_DETOUR / (metres + STRAIGHT_HALF_M) + TURNING_DETOUR * turning / (metres + TURNING_HALF_M)
    return metres * (1 + on_roads * np.minimum(detour * metres, MOST_DETOUR))


def _as_flight(trip: Trip, world: World) -> Trip:
    from_airport, to_airport = (airport_code(end["lat_deg"], end["lon_deg"], world) for end in trip.track[[0, -1]])
    return replace(trip, from_airport=from_airport, to_airport=to_airport)
