"""The paper's fourth filter: points that nobody could have reached in the time.

The paper rejects the later point of such a pair, which loses everything after one bad first point.
Here the side with less support goes.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fix, Fixes, Rows, apart_m, elapsed_s, is_back, is_vague

TOP_SPEED_MPS = 400.0  # An airliner in a strong jet stream makes 370.
CLOCK_SLACK_S = 2.0
PATH_CLOCK_SLACK_S = 120.0  # Google times its paths to the minute.

# The fastest way there by car, train and plane: seconds to get going and stop again, and then metres a second.
FASTEST_TRAVEL_S_MPS = ((0.0, 50.0), (300.0, 90.0), (1800.0, 250.0))

WINDOW_S = 6 * 3600
MOST_STRAYS = 30  # A longer run that never comes back is believed.
MOST_STALE = 2  # More accurate points than this outrank a vague one, which is often an old fix repeated.
WAKING_S = 20 * 60  # Out of flight mode, a phone may take this long to find itself.
MOST_MOVES, MOVE_M = 3, 100.0


@njit(cache=True)
def find_impossible(fixes: Fixes, rows: Rows) -> NDArray[np.bool_]:
    rejected = np.zeros(len(rows), np.bool_)
    last, i = 0, 1
    while i < len(rows):
        before, fix = fixes[rows[last]], fixes[rows[i]]
        stop = i
        if _is_too_quick(before, fix) or _is_followed_too_quickly(fixes, rows, last, i):
            stop = _excursion_stop(fixes, rows, rejected, last, i)
            if stop == i and not is_possible(before, fix):
                stop = _reject_weaker_side(fixes, rows, rejected, last, i)
        if stop == i:
            last, i = i, i + 1
        while i < stop:
            rejected[i] = True
            i += 1
    return rejected


@njit(cache=True)
def is_possible(a: Fix, b: Fix) -> bool:
    return _certain_m(a, b) <= TOP_SPEED_MPS * _allowed_s(a, b)


@njit(cache=True)
def _is_too_quick(a: Fix, b: Fix) -> bool:
    """Quicker than any trip from a standstill. Only a step within a flight or on a fast train really is."""
    certain_m, allowed_s = _certain_m(a, b), _allowed_s(a, b)
    for overhead_s, speed_mps in FASTEST_TRAVEL_S_MPS:  # noqa: SIM110 - Numba compiles no generators.
        if certain_m <= (allowed_s - overhead_s) * speed_mps:
            return False
    return True


@njit(cache=True)
def _certain_m(a: Fix, b: Fix) -> float:
    return apart_m(a, b) - 2 * (a.accuracy_m + b.accuracy_m)


@njit(cache=True)
def _allowed_s(a: Fix, b: Fix) -> float:
    return elapsed_s(a, b) + (CLOCK_SLACK_S if a.is_measured and b.is_measured else PATH_CLOCK_SLACK_S)


@njit(cache=True)
def _is_followed_too_quickly(fixes: Fixes, rows: Rows, last: int, i: int) -> bool:
    """Whether the next point is suddenly back: a leap out of a silence shows only in its return."""
    before, fix, after = fixes[rows[last]], fixes[rows[i]], fixes[rows[min(i + 1, len(rows) - 1)]]
    return _is_too_quick(fix, after) and is_back(before, fix, after)


@njit(cache=True)
def _excursion_stop(fixes: Fixes, rows: Rows, rejected: NDArray, last: int, first: int) -> int:
    """Where a run that leaps away at `first` leaps back, if more points surround it than are in it; else `first`.

    A false position stays put. A run that travels is believed.
    """
    before, anchor = fixes[rows[last]], fixes[rows[first]]
    leap_m = apart_m(before, anchor)
    longest = MOST_STRAYS if is_possible(before, anchor) else len(rows)
    moves = accurate = 0
    for stop in range(first + 1, min(first + longest + 1, len(rows))):
        away, after = fixes[rows[stop - 1]], fixes[rows[stop]]
        accurate += not is_vague(away)
        if elapsed_s(fixes[rows[first]], after) > WINDOW_S or moves > MOST_MOVES:
            break
        if is_back(before, away, after) and is_possible(before, after):
            if accurate > MOST_STALE and (is_vague(before) or is_vague(after)):
                break
            size = stop - first
            around = _support(fixes, rows, rejected, last, -1, leap_m, size)
            around += _support(fixes, rows, rejected, stop, 1, leap_m, size)
            return stop if around >= size else first
        if _certain_m(anchor, after) > MOVE_M:
            anchor, moves = after, moves + 1
    return first


@njit(cache=True)
def _reject_weaker_side(fixes: Fixes, rows: Rows, rejected: NDArray, last: int, first: int) -> int:
    """Settle a leap with no return. Returns where the rejected later points stop, or `first` if they stand."""
    leap_m = apart_m(fixes[rows[last]], fixes[rows[first]])
    earlier = _support(fixes, rows, rejected, last, -1, leap_m, MOST_STRAYS)
    later = _support(fixes, rows, rejected, first, 1, leap_m, MOST_STRAYS)
    stale = _stale_count(fixes, rows, rejected, last, first) if later > MOST_STALE else 0
    if stale:
        earlier = stale
    elif _is_far_vaguer(fixes[rows[first]], fixes[rows[last]]) and earlier > 1:
        return first + 1
    elif _is_far_vaguer(fixes[rows[last]], fixes[rows[first]]) and later > MOST_STALE:
        earlier = 1
    if later <= earlier and not stale:
        return first + later if later < MOST_STRAYS else first
    while earlier:
        earlier -= not rejected[last]
        rejected[last] = True
        last -= 1
    return first


@njit(cache=True)
def _stale_count(fixes: Fixes, rows: Rows, rejected: NDArray, last: int, first: int) -> int:
    """How many points before a leap only repeat where the phone was before a silence, as it does after a flight.

    They count only if the silence gave time for the leap.
    """
    fresh, count = fixes[rows[first]], 0
    for i in range(last, max(last - MOST_STRAYS, 0), -1):
        before, fix = fixes[rows[i - 1]], fixes[rows[i]]
        if elapsed_s(fix, fixes[rows[last]]) > WAKING_S or (i < last and _certain_m(fix, fixes[rows[last]]) > MOVE_M):
            break
        count += not rejected[i]
        if elapsed_s(before, fix) > WAKING_S:
            return count if _certain_m(before, fix) <= MOVE_M and not _is_too_quick(before, fresh) else 0
    return 0


@njit(cache=True)
def _is_far_vaguer(fix: Fix, other: Fix) -> bool:
    return is_vague(fix) and fix.accuracy_m > 3 * other.accuracy_m


@njit(cache=True)
def _support(fixes: Fixes, rows: Rows, rejected: NDArray, start: int, step: int, leap_m: float, most: int) -> int:
    """Count the kept points that run on from `start`, in one direction, without a leap of their own."""
    count, previous, i = 1, start, start + step
    while count < most and 0 <= i < len(rows) and abs(i - start) <= 4 * most:
        fix = fixes[rows[i]]
        if not rejected[i]:
            is_late = abs(elapsed_s(fixes[rows[start]], fix)) > WINDOW_S
            if is_late or 2 * apart_m(fixes[rows[previous]], fix) > leap_m:
                break
            count, previous = count + 1, i
        i += step
    return count
