"""The paper's fourth filter: points that nobody could have reached in the time.

The paper rejects the later point of such a pair, which believes a false position as soon as it lasts. Here the points
are cut into stretches at each leap, and the cheapest account of them wins. It pays for every leap that it believes, and
for the evidence in every stretch that it sets aside.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fixes, Rows, apart_m, elapsed_s
from analysis.core.timeline.speed_filter import (
    IMPOSSIBLE,
    ORDINARY,
    REMARKABLE,
    certain_m,
    doubt,
    gravity,
    is_plainly_ordinary,
    pace_mps,
    trust,
)
from analysis.core.timeline.stay_edges import WALKING_MPS, usual_travel_s
from analysis.core.timeline.visits import positions_deg
from analysis.core.world import World

LONGEST_FALSE_S = 20 * 3600  # A night or a shift. What lasts longer is believed, which keeps the result local.
MOST_STRETCHES = 128  # In one search, however fast a position flickers.
STILL_M = 100.0
SILENCE_S = 20 * 60
ONWARD_S = 180.0  # Long enough to tell a walk from noise.
AT_AIRPORT_M = 4000.0

# The evidence in a stretch, where an impossible leap costs 1. Each part is half reached at the figure beside it.
LASTING, HALF_LASTING_S = 0.4, 2 * 3600.0
RANGING, HALF_RANGING_M = 0.6, 5000.0
FIRST_POINT_S = 60.0
HEARSAY = 0.05  # The worth of a position repeated exactly, or of one that Google worked out.
ONE_WAY = 4.0  # Evidence counts this much more in points that are joined to the rest at one end.
COST_UNITS = 10**9  # Sums are of whole numbers, so that no tie depends on where the points start.

STRETCH = np.dtype(
    [
        ("first", "<i8"),
        ("last", "<i8"),
        ("starts_at_airport", "?"),
        ("ends_at_airport", "?"),
        ("starts_with_leap", "?"),
        ("range_m", "<f8"),
        ("evidence", "<f8"),
        ("sharers", "<i8"),  # How often the position leaps to this spot, within hours.
    ],
    align=True,
)


def find_impossible(fixes: Fixes, rows: Rows, world: World) -> NDArray[np.bool_]:
    """Which of one device's points are false."""
    firsts = np.flatnonzero(_find_cuts(fixes, rows))
    if len(firsts) < 2:
        return np.zeros(len(rows), bool)
    stretches = np.zeros(len(firsts), STRETCH)
    stretches["first"], stretches["last"] = firsts, np.r_[firsts[1:], len(rows)] - 1
    before, after = fixes[rows[firsts[1:] - 1]], fixes[rows[firsts[1:]]]
    silences = np.flatnonzero(after["time_ms"] - before["time_ms"] > 1000 * SILENCE_S)
    stretches["ends_at_airport"][silences] = _are_at_airports(before[silences], world)
    stretches["starts_at_airport"][silences + 1] = _are_at_airports(after[silences], world)
    _weigh(stretches, fixes, rows)
    return np.repeat(~_find_believed(stretches, fixes, rows), stretches["last"] - firsts + 1)


def _are_at_airports(fixes: Fixes, world: World) -> list[bool]:
    return [world.airport_near(*at, AT_AIRPORT_M) is not None for at in zip(*positions_deg(fixes), strict=True)]


@njit(cache=True)
def _find_cuts(fixes: Fixes, rows: Rows) -> NDArray[np.bool_]:
    """The points that begin a stretch: after each leap, and wherever a fault that shows in it could begin or end."""
    cuts = np.zeros(len(rows), np.bool_)
    cuts[:1] = True
    for i in range(1, len(rows)):
        if is_plainly_ordinary(fixes[rows[i - 1]], fixes[rows[i]]):
            continue
        level = doubt(fixes, rows, i - 1, i, False)
        if level != ORDINARY:
            cuts[i] = True
            for end, other_end in ((i - 1, i), (i, i - 1)):
                _cut_at_counterpart(cuts, fixes, rows, end, other_end)
                if level == IMPOSSIBLE:
                    _cut_standstill(cuts, fixes, rows, end, other_end)
    return cuts


@njit(cache=True)
def _cut_at_counterpart(cuts: NDArray, fixes: Fixes, rows: Rows, end: int, other_end: int) -> None:
    """Cut at the nearest step of a like length beyond one end of a leap. A silence may have made it look ordinary."""
    step, leap_m = end - other_end, apart_m(fixes[rows[end]], fixes[rows[other_end]])
    for i in range(end, len(rows) - 1 if step > 0 else 0, step):
        if abs(elapsed_s(fixes[rows[end]], fixes[rows[i]])) > LONGEST_FALSE_S:
            return
        if 2 * apart_m(fixes[rows[i]], fixes[rows[i + step]]) > leap_m:
            cuts[max(i, i + step)] = True
            return


@njit(cache=True)
def _cut_standstill(cuts: NDArray, fixes: Fixes, rows: Rows, end: int, other_end: int) -> None:
    """Cut off as much of a standstill beside a leap as the way would have taken: a stuck position hides the way.

    It is all of the standstill if that is no more than twice as long, or else the rest would be taken for a visit.
    """
    step, fix = end - other_end, fixes[rows[end]]
    leap_m, onward_mps = apart_m(fix, fixes[rows[other_end]]), pace_mps(fixes, rows, end, other_end, ONWARD_S)
    way_s = max(usual_travel_s(leap_m), leap_m / max(onward_mps, WALKING_MPS) if onward_mps else 0.0)
    cut = i = end
    while 0 <= i + step < len(rows) and _is_stuck(fixes, rows, end, i + step):
        seconds = abs(elapsed_s(fix, fixes[rows[i + step]]))
        if abs(elapsed_s(fixes[rows[i]], fixes[rows[i + step]])) > SILENCE_S:
            cuts[max(i, i + step)] = True
            if doubt(fixes, rows, min(i + step, other_end), max(i + step, other_end), False) != IMPOSSIBLE:
                return  # The silence had time for the way, as when a phone comes out of flight mode.
        if seconds > min(2 * way_s, LONGEST_FALSE_S):
            i = cut
            break
        i += step
        cut = i if seconds <= way_s else cut
    if 0 <= i + step < len(rows):
        cuts[max(i, i + step)] = True


@njit(cache=True)
def _is_stuck(fixes: Fixes, rows: Rows, end: int, i: int) -> bool:
    if _is_repeat(fixes, rows, end):
        return _is_repeat(fixes, rows, i)
    return certain_m(fixes[rows[end]], fixes[rows[i]]) <= STILL_M


@njit(cache=True)
def _is_repeat(fixes: Fixes, rows: Rows, i: int) -> bool:
    return i > 0 and apart_m(fixes[rows[i - 1]], fixes[rows[i]]) == 0


@njit(cache=True)
def _weigh(stretches: NDArray, fixes: Fixes, rows: Rows) -> None:
    for stretch in stretches:
        first, seconds = fixes[rows[stretch.first]], 0.0
        stretch.starts_with_leap = doubt(fixes, rows, max(stretch.first - 1, 0), stretch.first, False) == IMPOSSIBLE
        if elapsed_s(first, fixes[rows[stretch.last]]) > LONGEST_FALSE_S:
            continue
        for i in range(stretch.first, stretch.last + 1):
            fix = fixes[rows[i]]
            worth = trust(fix) * (1.0 if fix.is_measured and not _is_repeat(fixes, rows, i) else HEARSAY)
            seconds += worth * (FIRST_POINT_S if i == stretch.first else elapsed_s(fixes[rows[i - 1]], fix))
            stretch.range_m = max(stretch.range_m, min(worth, trust(first)) * certain_m(first, fix))
        stretch.evidence = LASTING * seconds / (seconds + HALF_LASTING_S)
        stretch.evidence += RANGING * stretch.range_m / (stretch.range_m + HALF_RANGING_M)
    for number, stretch in enumerate(stretches):
        first, sharers = fixes[rows[stretch.first]], 0
        for other in stretches[max(number - MOST_STRETCHES // 2, 0) : number + MOST_STRETCHES // 2]:
            fix = fixes[rows[other.first]]
            if other.starts_with_leap and abs(elapsed_s(first, fix)) <= LONGEST_FALSE_S:
                sharers += apart_m(first, fix) <= STILL_M + min(stretch.range_m, other.range_m)
        stretch.sharers = max(sharers, 1)


@njit(cache=True)
def _find_believed(stretches: NDArray, fixes: Fixes, rows: Rows) -> NDArray[np.bool_]:
    """The cheapest way through the stretches, from before the first to after the last."""
    count = len(stretches)
    costs, previous = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.intp)
    for later in range(count + 1):
        costs[later], whole, shared = np.iinfo(np.int64).max, 0.0, 0.0
        for earlier in range(later - 1, max(later - MOST_STRETCHES, -2), -1):
            if earlier < later - 1:
                skipped = stretches[earlier + 1]
                span_s = elapsed_s(fixes[rows[skipped.first]], fixes[rows[stretches[later - 1].last]])
                if span_s > LONGEST_FALSE_S or (earlier < 0 and later == count):
                    break
                whole, shared = whole + skipped.evidence, shared + skipped.evidence / skipped.sharers
            so_far = costs[earlier] if earlier >= 0 else 0
            if so_far + int(COST_UNITS * shared) < costs[later]:
                cost = so_far + int(COST_UNITS * _cost(stretches, fixes, rows, earlier, later, whole, shared))
                if cost < costs[later]:
                    costs[later], previous[later] = cost, earlier
    is_believed, number = np.zeros(count, np.bool_), previous[count]
    while number >= 0:
        is_believed[number], number = True, previous[number]
    return is_believed


@njit(cache=True)
def _cost(stretches: NDArray, fixes: Fixes, rows: Rows, earlier: int, later: int, whole: float, shared: float) -> float:
    """The cost of going from one stretch to a later one, given the evidence in those between.

    Stretches that are leapt to at one spot share their evidence: a router is no truer for being heard again. Setting
    points aside makes time for any leap, so it costs more unless the position comes back. A wait on the platform is no
    fault just because the train was fast.
    """
    skips = later > earlier + 1
    if earlier < 0 or later == len(stretches):
        return _cost_at_edge(stretches, fixes, rows, earlier, later, shared) if skips else 0.0
    left, reached = stretches[earlier], stretches[later]
    a, b = fixes[rows[left.last]], fixes[rows[reached.first]]
    level = doubt(fixes, rows, left.last, reached.first, left.ends_at_airport and reached.starts_at_airport)
    away_m = min(apart_m(a, fixes[rows[left.last + 1]]), apart_m(fixes[rows[reached.first - 1]], b))
    if 2 * apart_m(a, b) < away_m:
        return level * gravity(a, b) + shared
    is_astray = stretches[earlier + 1].starts_with_leap and reached.starts_with_leap
    return level * gravity(a, b) + (shared if is_astray else ONE_WAY * whole) + min(ONE_WAY * whole, REMARKABLE)


@njit(cache=True)
def _cost_at_edge(stretches: NDArray, fixes: Fixes, rows: Rows, earlier: int, later: int, shared: float) -> float:
    """Setting aside the first points or the latest, of which it is not known whether the position comes back.

    That is remarkable in itself, and more so the farther they range.
    """
    border, range_m = stretches[later if earlier < 0 else earlier + 1], 0.0
    for skipped in stretches[earlier + 1 : later]:
        range_m = max(range_m, skipped.range_m)
    counts = gravity(fixes[rows[border.first - 1]], fixes[rows[border.first]]) if border.starts_with_leap else 1.0
    return REMARKABLE * counts + shared + range_m / (range_m + HALF_RANGING_M)
