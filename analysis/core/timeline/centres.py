"""The centre of a stay's points, each weighted by its accuracy and by the time that it stands for."""

import math

import numpy as np
from numba import njit

from analysis.core.timeline.fixes import (
    Fix,
    Fixes,
    accurate_from,
    apart_m,
    elapsed_s,
    is_vague,
    noise_m,
    speed_mps,
)

STAY_RECORD = np.dtype(
    [
        ("start_ms", "<i8"),
        ("end_ms", "<i8"),
        ("x", "<f8"),
        ("y", "<f8"),
        ("z", "<f8"),
        ("accuracy_m", "<f8"),  # Of the centre.
        ("weight", "<f8"),
        ("variance", "<f8"),  # Of the weighted sum.
        ("seconds", "<f8"),  # That its points stand for.
        ("first", "<i8"),  # Its first and last points.
        ("last", "<i8"),
    ]
)
type StayRecord = Fix  # One STAY_RECORD record.

STAY_RADIUS_M = 60.0  # A building and its yard.
ROOM_M = 15.0  # People move about, so no one reading, however good, pins the centre closer than this.
PASSING_M = 60.0  # A point just after or before a step of travel may itself be on the way.
TRAVEL_STEP_M = 40.0
TRAVEL_STEP_S = 13 * 60  # A walker can take this long to get 500 m from the last point.
FULL_SPEED_SHARE = 0.8
UNSEEN_STEP_SHARE = 0.25  # The stop came somewhere in the next step.
BIAS_SHARE = 0.25  # This much of a reading's error is the same every time at one position, and never averages out.
LOOSEST_CENTRE_M = 120.0  # With more, two good points 500 m apart would be one stay.
QUIET_FROM_M, QUIET_UP_TO_M = 200.0, 500.0  # Some phones report only once they have moved about this far.
AHEAD_SHARE, QUIET_ERROR_SHARE = 1 / 3, 0.45  # Of that distance. The way on bends, so it is less than half.
MOST_SECONDS_A_POINT = 30 * 60
ERRORS = 2.0  # A stated accuracy holds two readings in three. Twice that holds nearly all.
TOWER_ERRORS = 3.0  # A phone often uses a tower that is not the nearest.


@njit(cache=True)
def begin(stay: StayRecord, fixes: Fixes, i: int) -> None:
    stay.weight, stay.first = 0.0, i
    add(stay, fixes, i)


@njit(cache=True)
def add(stay: StayRecord, fixes: Fixes, i: int) -> None:
    """A point stands for the time until the next. So one good fix on the way in cannot outvote hours of Wi-Fi."""
    before, fix, after = fixes[max(i - 1, 0)], fixes[i], fixes[min(i + 1, len(fixes) - 1)]
    seconds = min(max(elapsed_s(fix, after), 1.0), MOST_SECONDS_A_POINT)
    # Nearly all points are, and need no closer look.
    is_amid_rest = not (is_vague(before) or is_vague(after) or _are_apart(before, fix) or _are_apart(fix, after))
    variance_m2 = fix.accuracy_m**2 + (ROOM_M if is_amid_rest else _leeway_m(fixes, i)) ** 2
    pull(stay, fix, seconds, seconds / variance_m2, seconds**2 / variance_m2)
    stay.last = i


@njit(cache=True)
def _leeway_m(fixes: Fixes, i: int) -> float:
    """How far from the stay the person may have been at a point, however well it was measured."""
    before, after = accurate_from(fixes, i - 1, -1), accurate_from(fixes, i + 1, 1)
    came, went = _is_travel(fixes, before, i), _is_travel(fixes, i, after)
    if not (came or went):
        return ROOM_M
    if min(before, after) >= 0 and not (_are_apart(fixes[before], fixes[i]) and _are_apart(fixes[i], fixes[after])):
        return PASSING_M  # The point on its other side agrees, however long the silence between them.
    if went and not _are_close_in_time(fixes, before, i):
        return max(PASSING_M, apart_m(fixes[i], fixes[after]) / (after - i))  # Phones wake a step or so away.
    if came and not _are_close_in_time(fixes, i, after) and _is_at_full_speed(fixes, before, i):
        return max(PASSING_M, UNSEEN_STEP_SHARE * apart_m(fixes[before], fixes[i]) / (i - before))
    return PASSING_M


@njit(cache=True)
def _are_close_in_time(fixes: Fixes, earlier: int, later: int) -> bool:
    return min(earlier, later) >= 0 and elapsed_s(fixes[earlier], fixes[later]) <= TRAVEL_STEP_S


@njit(cache=True)
def _is_travel(fixes: Fixes, earlier: int, later: int) -> bool:
    a, b = fixes[earlier], fixes[later]
    return _are_close_in_time(fixes, earlier, later) and _are_apart(a, b)


@njit(cache=True)
def _are_apart(a: Fix, b: Fix) -> bool:
    return apart_m(a, b) > TRAVEL_STEP_M + ERRORS * noise_m(a, b)


@njit(cache=True)
def _is_at_full_speed(fixes: Fixes, before: int, i: int) -> bool:
    """Whether the step to a point was about as fast as the one before, so that the stop was still to come."""
    earlier = accurate_from(fixes, before - 1, -1)
    step_mps = speed_mps(fixes[before], fixes[i])
    return earlier >= 0 and step_mps > FULL_SPEED_SHARE * speed_mps(fixes[earlier], fixes[before])


@njit(cache=True)
def pull(stay: StayRecord, towards: Fix, seconds: float, weight: float, variance: float) -> None:
    """Move the centre to the weighted mean. Vague points never sharpen it: a tower is wrong the same way each time."""
    if stay.weight == 0:
        stay.x, stay.y, stay.z, stay.accuracy_m = towards.x, towards.y, towards.z, towards.accuracy_m
        stay.seconds = stay.variance = 0.0
    stay.seconds += seconds
    stay.variance += variance
    stay.weight += weight
    share = weight / stay.weight
    stay.x += (towards.x - stay.x) * share
    stay.y += (towards.y - stay.y) * share
    stay.z += (towards.z - stay.z) * share
    if is_vague(towards):
        stay.accuracy_m = min(stay.accuracy_m, towards.accuracy_m)
    else:
        worst_m = max(LOOSEST_CENTRE_M, towards.accuracy_m)
        bias_m = BIAS_SHARE * math.sqrt(stay.seconds / stay.weight)
        stay.accuracy_m = min(max(bias_m, math.sqrt(stay.variance) / stay.weight), worst_m)


@njit(cache=True)
def look_ahead(stay: StayRecord, fixes: Fixes) -> None:
    """Move on a stay whose one point is the last of a phone that reports by distance. The stop came before the next.

    Longer steps show a phone that also waits for some minutes, whose last point is more often at the door.
    """
    i = stay.last
    if stay.first < i or not 0 < i < len(fixes) - 1 or is_vague(stay) or _are_close_in_time(fixes, i, i + 1):
        return
    before, fix = fixes[i - 1], fixes[i]
    step_m, earlier_m = apart_m(before, fix), apart_m(fixes[max(i - 2, 0)], before)
    quiet_m = min(step_m, apart_m(fix, fixes[i + 1]), QUIET_UP_TO_M)
    if quiet_m >= QUIET_FROM_M and (step_m <= 2 * quiet_m or _are_close_in_time(fixes, i - 1, i)):
        share = AHEAD_SHARE * quiet_m / max(step_m, earlier_m) * quiet_m / step_m
        stay.x += (fix.x - before.x) * share
        stay.y += (fix.y - before.y) * share
        stay.z += (fix.z - before.z) * share
        stay.accuracy_m = max(stay.accuracy_m, QUIET_ERROR_SHARE * quiet_m)


@njit(cache=True)
def fits(stay: StayRecord, fix: Fix) -> bool:
    """Whether a point could have been taken at the stay."""
    error_m = math.sqrt(fix.accuracy_m**2 + stay.accuracy_m**2)
    errors = 1.0 if is_vague(stay) else TOWER_ERRORS if is_vague(fix) else ERRORS
    return apart_m(stay, fix) <= STAY_RADIUS_M + errors * error_m
