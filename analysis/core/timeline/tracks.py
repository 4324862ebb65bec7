"""The track between visits, thinned until every step is longer than its noise."""

import math
from collections.abc import Sequence

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.geo import to_xyz_m
from analysis.core.items import Visit
from analysis.core.plane import Plane, corners
from analysis.core.timeline.fixes import (
    BEST_ACCURACY_M,
    FIX,
    Fix,
    Fixes,
    apart_m,
    elapsed_s,
    is_vague,
    noise_m,
    speed_mps,
)
from base.times import DAY_MS

CLEAR_STEP = 3.0  # A step this many times the noise is never made by standing still, and is within 3% of true.
SPIKE_STEP = 8.0  # Out and straight back over less than this is one bad reading.
GOOD_GPS_M = 10.0
CLEARLY_BETTER = 1.5
BREAK_S = 20 * 60  # The points on both sides of a longer silence are kept, as they may end and begin trips.
MOST_TRACK_POINTS = 400
# A step is a gap if it lasts longer than this and is slower than that: too little of its time was travel.
GAPS_S_MPS = ((BREAK_S, 0.5), (3600, 5.0), (12 * 3600, math.inf))


def thin_line(fixes: Fixes, visits: Sequence[Visit]) -> tuple[Fixes, NDArray[np.bool_]]:
    """One line of points through every visit's centre, and for each step along it, whether it is a visit.

    Travel that has gone on for a whole UTC day is cut at midnight, by a step that takes no time. So a lorry that never
    stops makes one trip a day, and none of them depends on where it set off.
    """
    doors = np.zeros(2 * len(visits), FIX)
    doors["time_ms"] = [time_ms for visit in visits for time_ms in (visit.start_ms, visit.end_ms)]
    doors["accuracy_m"] = np.repeat([visit.accuracy_m for visit in visits], 2)
    xyz_m = to_xyz_m([visit.lat_deg for visit in visits], [visit.lon_deg for visit in visits])
    doors["x"], doors["y"], doors["z"] = np.repeat(xyz_m, 2, axis=0).T
    midnights = np.count_nonzero(np.diff(fixes["time_ms"] // DAY_MS))
    line = np.empty(len(fixes) + len(doors) + 2 * midnights, FIX)
    is_visit = np.zeros(len(line), bool)
    count = _thin(fixes, doors, line, is_visit)
    return line[:count], is_visit[: max(count - 1, 0)]


@njit(cache=True)
def _thin(fixes: Fixes, doors: Fixes, line: Fixes, is_visit: NDArray) -> int:
    count = fixed = i = 0  # The first `fixed` points of the line are there to stay.
    set_off_ms = 0
    for door in range(0, len(doors) + 1, 2):
        while i < len(fixes) and (door == len(doors) or fixes[i].time_ms < doors[door].time_ms):
            if i == 0 or _is_gap(fixes[i - 1], fixes[i]):
                set_off_ms = fixes[i].time_ms
            midnight_ms = fixes[i].time_ms // DAY_MS * DAY_MS
            if set_off_ms <= midnight_ms - DAY_MS and fixes[i - 1].time_ms < midnight_ms:
                count = fixed = _cut(line, count, fixed, fixes[i - 1], fixes[i], midnight_ms)
            is_edge = i == 0 or i == len(fixes) - 1 or _borders_silence(fixes, i)
            if count > fixed and _is_spike(line[count - 2], line[count - 1], fixes[i]):
                count = fixed = count - 1  # Only the tip goes: a real way back would otherwise undo the way out.
            count = _append(line, count, fixed, fixes[i], is_edge)
            if is_edge and (i == 0 or not is_vague(fixes[i])):
                fixed = count
            i += 1
        if door < len(doors):
            count = _append(line, count, fixed, doors[door], True)
            is_visit[count - 1] = True
            line[count] = doors[door + 1]
            count = fixed = count + 1
            set_off_ms = doors[door + 1].time_ms
            while i < len(fixes) and fixes[i].time_ms <= doors[door + 1].time_ms:
                i += 1
    return count


@njit(cache=True)
def _is_gap(before: Fix, after: Fix) -> bool:
    seconds = elapsed_s(before, after)
    for longest_s, slowest_mps in GAPS_S_MPS:  # noqa: SIM110 - Numba compiles no generators.
        if seconds > longest_s and speed_mps(before, after) < slowest_mps:
            return True
    return False


@njit(cache=True)
def _cut(line: Fixes, count: int, fixed: int, before: Fix, after: Fix, time_ms: int) -> int:
    """Add, twice over, the position between two points at a time."""
    line[count + 1] = after
    cut, share = line[count + 1], (after.time_ms - time_ms) / (after.time_ms - before.time_ms)
    cut.time_ms = time_ms
    cut.x += (before.x - after.x) * share
    cut.y += (before.y - after.y) * share
    cut.z += (before.z - after.z) * share
    count = _append(line, count, fixed, cut, True)
    line[count] = cut
    return count + 1


@njit(cache=True)
def _borders_silence(fixes: Fixes, i: int) -> bool:
    return elapsed_s(fixes[i - 1], fixes[i]) > BREAK_S or elapsed_s(fixes[i], fixes[i + 1]) > BREAK_S


@njit(cache=True)
def _append(line: Fixes, count: int, fixed: int, fix: Fix, is_needed: bool) -> int:
    """Add a point that is clear of the last. Of two that are not, the clearly more accurate one stays."""
    while count > fixed and elapsed_s(line[count - 1], fix) <= BREAK_S:
        last = line[count - 1]
        if not (_is_within_noise(last, fix) and (is_needed or CLEARLY_BETTER * fix.accuracy_m < last.accuracy_m)):
            break
        count -= 1
    if count and not is_needed and _is_within_noise(line[count - 1], fix):
        return count
    line[count] = fix
    return count + 1


@njit(cache=True)
def _is_within_noise(a: Fix, b: Fix) -> bool:
    return apart_m(a, b) < CLEAR_STEP * noise_m(a, b)


@njit(cache=True)
def _is_spike(before: Fix, tip: Fix, after: Fix) -> bool:
    """Whether the line turns back by more than 120 degrees at a point that is too poor to prove it."""
    out_m, back_m = apart_m(before, tip), apart_m(tip, after)
    turns_back = apart_m(before, after) ** 2 < out_m**2 + back_m**2 - out_m * back_m
    is_poor = tip.accuracy_m > GOOD_GPS_M and tip.accuracy_m >= min(before.accuracy_m, after.accuracy_m)
    is_next = not _is_within_noise(tip, after) and elapsed_s(tip, after) <= BREAK_S
    return turns_back and is_poor and is_next and min(out_m, back_m) < SPIKE_STEP * tip.accuracy_m


def shortened(track: NDArray[np.void]) -> NDArray[np.void]:
    """At most MOST_TRACK_POINTS of a track: its chief corners, and evenly among the rest those that tell its pace."""
    if len(track) <= MOST_TRACK_POINTS:
        return track
    line = Plane(*track[len(track) // 2].item()[1:3]).track(track)
    kept, tolerance_m = np.arange(len(track)), BEST_ACCURACY_M
    while len(kept) > MOST_TRACK_POINTS:
        kept, tolerance_m = kept[corners(line[kept], tolerance_m)], 1.5 * tolerance_m
    rest = np.delete(np.arange(len(track)), kept)
    return track[np.union1d(kept, rest[np.linspace(0, len(rest) - 1, MOST_TRACK_POINTS - len(kept), dtype=int)])]
