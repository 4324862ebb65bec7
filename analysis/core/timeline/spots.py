"""A spot is a run of points and their centre, each point weighted by its accuracy and by the time it stands for."""

import math

import numpy as np
from numba import njit

from analysis.core.timeline.fixes import (
    VAGUE_M,
    Fix,
    Fixes,
    accurate_from,
    apart_m,
    elapsed_s,
    is_vague,
    noise_m,
    speed_mps,
)

SPOT = np.dtype(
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
type Spot = Fix  # One SPOT record.

SPOT_M = 60.0  # A building and its yard.
ROOM_M = 15.0  # People move about, so no one reading, however good, pins the centre closer than this.
PASSING_M = 60.0  # A point just after or before a step of travel may itself be on the way.
TRAVEL_STEP_M, TRAVEL_STEP_S = 40.0, 600
FULL_SPEED_SHARE = 0.8
UNSEEN_STEP_SHARE = 0.25  # The stop came somewhere in the next step.
BIAS_SHARE = 0.25  # This much of a reading's error is the same every time in one spot, and never averages out.
LONGEST_SAY_S = 30 * 60
ERRORS = 2.0  # A stated accuracy holds two readings in three. Twice that holds nearly all.
TOWER_ERRORS = 3.0  # A phone often uses a tower that is not the nearest.


@njit(cache=True)
def begin(spot: Spot, fixes: Fixes, i: int) -> None:
    spot.weight, spot.first = 0.0, i
    add(spot, fixes, i)


@njit(cache=True)
def add(spot: Spot, fixes: Fixes, i: int) -> None:
    """A point stands for the time until the next. So one good fix on the way in cannot outvote hours of Wi-Fi."""
    seconds = min(max(elapsed_s(fixes[i], fixes[min(i + 1, len(fixes) - 1)]), 1.0), LONGEST_SAY_S)
    variance_m2 = fixes[i].accuracy_m ** 2 + _leeway_m(fixes, i) ** 2
    pull(spot, fixes[i], seconds, seconds / variance_m2, seconds**2 / variance_m2)
    spot.last = i


@njit(cache=True)
def _leeway_m(fixes: Fixes, i: int) -> float:
    """How far from the spot the person may have been at a point, however well it was measured."""
    before, after = accurate_from(fixes, i - 1, -1), accurate_from(fixes, i + 1, 1)
    came, went = _is_travel(fixes, before, i), _is_travel(fixes, i, after)
    if went and not _are_close_in_time(fixes, before, i):
        return max(PASSING_M, apart_m(fixes[i], fixes[after]) / (after - i))  # Phones wake a step or so away.
    if came and not _are_close_in_time(fixes, i, after) and _is_at_full_speed(fixes, before, i):
        return max(PASSING_M, UNSEEN_STEP_SHARE * apart_m(fixes[before], fixes[i]) / (i - before))
    return PASSING_M if came or went else ROOM_M


@njit(cache=True)
def _are_close_in_time(fixes: Fixes, earlier: int, later: int) -> bool:
    return min(earlier, later) >= 0 and elapsed_s(fixes[earlier], fixes[later]) <= TRAVEL_STEP_S


@njit(cache=True)
def _is_travel(fixes: Fixes, earlier: int, later: int) -> bool:
    a, b = fixes[earlier], fixes[later]
    return _are_close_in_time(fixes, earlier, later) and apart_m(a, b) > TRAVEL_STEP_M + ERRORS * noise_m(a, b)


@njit(cache=True)
def _is_at_full_speed(fixes: Fixes, before: int, i: int) -> bool:
    """Whether the step to a point was about as fast as the one before, so that the stop was still to come."""
    earlier = accurate_from(fixes, before - 1, -1)
    step_mps = speed_mps(fixes[before], fixes[i])
    return earlier >= 0 and step_mps > FULL_SPEED_SHARE * speed_mps(fixes[earlier], fixes[before])


@njit(cache=True)
def pull(spot: Spot, towards: Fix, seconds: float, weight: float, variance: float) -> None:
    """Move the centre to the weighted mean. Vague points never sharpen it: a tower is wrong the same way each time."""
    if spot.weight == 0:
        spot.x, spot.y, spot.z, spot.accuracy_m = towards.x, towards.y, towards.z, towards.accuracy_m
        spot.seconds = spot.variance = 0.0
    spot.seconds += seconds
    spot.variance += variance
    spot.weight += weight
    share = weight / spot.weight
    spot.x += (towards.x - spot.x) * share
    spot.y += (towards.y - spot.y) * share
    spot.z += (towards.z - spot.z) * share
    if is_vague(towards):
        spot.accuracy_m = min(spot.accuracy_m, towards.accuracy_m)
    else:
        bias_m = BIAS_SHARE * math.sqrt(spot.seconds / spot.weight)
        spot.accuracy_m = min(max(bias_m, math.sqrt(spot.variance) / spot.weight), VAGUE_M)


@njit(cache=True)
def fits(spot: Spot, fix: Fix) -> bool:
    """Whether a point could have been taken at the spot."""
    error_m = math.sqrt(fix.accuracy_m**2 + spot.accuracy_m**2)
    errors = 1.0 if is_vague(spot) else TOWER_ERRORS if is_vague(fix) else ERRORS
    return apart_m(spot, fix) <= SPOT_M + errors * error_m
