"""How each stretch on the ground was travelled, from its speeds alone."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.steps import CYCLE, DRIVE, RAIL, RUN, UNDECIDED, UNKNOWN, WALK, Steps, runs

STANDING_MPS = 0.4
BRISK_MPS = 1.8  # Few hold this between two rides: it is a tram or a queue of traffic.
WALK_MPS = 2.3  # People break into a run at about 2.1.
JOG_MPS = 2.5  # Clear of a fast walk with noise on it.
RUN_MPS = 4.0  # 14 km/h
CYCLE_MPS = 8.5  # 31 km/h; an electric bicycle's motor stops at 25 or 32.
SPRINT_MPS = 11.0  # 40 km/h, which a car touches even in town.
RACING_MPS = 14.0  # 50 km/h, which a racing bicycle passes only downhill.
RAIL_MPS = 47.0  # 170 km/h

# A mode shows in the speed that is passed for some share of the moving time.
PEAK_SHARE, CRUISING_SHARE, HALF = 0.05, 0.15, 0.5

SMOOTHING_S = 15.0  # Speeds are averaged over this, since one late timestamp makes a short step look fast.
MOST_SECONDS_A_STEP = 90.0  # One silence does not outvote the steps that were seen.
# A step of minutes hides bends, and in traffic stops as well, so the top speed was this much more than the average.
HIDDEN_BY_BENDS, HIDDEN_IN_TRAFFIC = 0.25, 0.4
HIDING_S = 150.0
FEWEST_RUNNING_STEPS = 4  # Fewer cannot tell a run from a ride that was held up, which is far more common.

SHORTEST_WALK_S = 120.0  # At either end of a ride.
SHORTEST_TRANSFER_S = 420.0  # Between two rides, where a queue of traffic looks much the same.
SHORTEST_WALK_M = 100.0
SHORTEST_RIDE_M = 400.0
SHORTEST_TRAINING_S = 20 * 60.0
LOGGED_STEP_S = 20.0
UNSEEN_S = 20 * 60.0  # The average over a longer step says little.

HALTS, RIDES, WALKS = range(3)  # The order in which runs of steps are doubted.
STEP = np.dtype([("metres", "<f8"), ("seconds", "<f8"), ("pace_mps", "<f8"), ("is_ride", "?")], align=True)


def label_modes(steps: Steps) -> None:
    """Split each undecided stretch into walks and rides, and name each ride by its speeds."""
    table = np.zeros(len(steps.label), STEP)
    table["metres"], table["seconds"] = steps.metres, steps.seconds
    _label_stretches(table, runs(steps.label == UNDECIDED), steps.label)


@njit(cache=True)
def _label_stretches(table: NDArray, stretches: NDArray, label: NDArray) -> None:
    for number in range(len(stretches)):
        offset = stretches[number, 0]
        steps = table[offset : stretches[number, 1]]
        _measure_paces(steps)
        for doubt in (HALTS, RIDES, WALKS):
            _flip_false_runs(steps, doubt)
        first = 0
        while first < len(steps):
            stop = _run_stop(steps, first)
            mode = _mode(steps[first:stop])
            for i in range(first, stop):
                label[offset + i] = mode
            first = stop


@njit(cache=True)
def _measure_paces(steps: NDArray) -> None:
    for i in range(len(steps)):
        window_m, window_s, reach = steps[i].metres, steps[i].seconds, 1
        while window_s < SMOOTHING_S and reach < len(steps):
            for other in (i - reach, i + reach):
                if 0 <= other < len(steps):
                    share = min(1.0, SMOOTHING_S / 2 / steps[other].seconds)
                    window_m += share * steps[other].metres
                    window_s += share * steps[other].seconds
            reach += 1
        steps[i].pace_mps = window_m / window_s
        steps[i].is_ride = steps[i].pace_mps > WALK_MPS


@njit(cache=True)
def _run_stop(steps: NDArray, first: int) -> int:
    stop = first
    while stop < len(steps) and steps[stop].is_ride == steps[first].is_ride:
        stop += 1
    return stop


@njit(cache=True)
def _flip_false_runs(steps: NDArray, doubt: int) -> None:
    """Give the runs that cannot be trips of their own to what surrounds them."""
    first = 0
    while first < len(steps):
        stop = _run_stop(steps, first)
        is_ride, is_inside = steps[first].is_ride, first > 0 and stop < len(steps)
        is_doubted = is_ride == (doubt == RIDES) and stop - first < len(steps)
        if is_doubted and _is_false(steps[first:stop], doubt, is_inside):
            for i in range(first, stop):
                steps[i].is_ride = not is_ride
        first = stop


@njit(cache=True)
def _is_false(steps: NDArray, doubt: int, is_inside: bool) -> bool:
    moved_m = moving_s = 0.0
    for step in steps:
        if step.metres > STANDING_MPS * step.seconds:
            moved_m, moving_s = moved_m + step.metres, moving_s + step.seconds
    if doubt == HALTS:
        return is_inside and moved_m < SHORTEST_WALK_M
    if doubt == RIDES:
        return moved_m < (SHORTEST_RIDE_M if is_inside else SHORTEST_RIDE_M / 2)
    is_short = moved_m < SHORTEST_WALK_M or moving_s < (SHORTEST_TRANSFER_S if is_inside else SHORTEST_WALK_S)
    return is_short or len(steps) == 1 or moved_m > BRISK_MPS * moving_s


@njit(cache=True)
def _mode(steps: NDArray) -> int:
    if not steps[0].is_ride:
        return UNKNOWN if len(steps) == 1 and (steps[0].seconds > UNSEEN_S or steps[0].pace_mps > BRISK_MPS) else WALK
    if _share_above(steps, RAIL_MPS, 0.0) > 2 * CRUISING_SHARE:
        return RAIL
    if (
        _share_above(steps, CYCLE_MPS, HIDDEN_IN_TRAFFIC) > CRUISING_SHARE
        or _share_above(steps, SPRINT_MPS, 0.0) > PEAK_SHARE
    ):
        return CYCLE if _is_training_ride(steps) else DRIVE
    if len(steps) == 1:
        return UNKNOWN
    if _share_above(steps, RUN_MPS, HIDDEN_BY_BENDS) > CRUISING_SHARE:
        return CYCLE
    if _share_above(steps, JOG_MPS, 0.0) <= HALF:
        return WALK
    return RUN if len(steps) >= FEWEST_RUNNING_STEPS else UNKNOWN


@njit(cache=True)
def _is_training_ride(steps: NDArray) -> bool:
    """Closely logged, long, seldom slow and seldom at 50 km/h: a car would have stopped or sped up."""
    total_s = slow_s = 0.0
    for step in steps:
        total_s += step.seconds
        slow_s += step.seconds * (step.pace_mps < RUN_MPS)
    is_steady = slow_s < CRUISING_SHARE * total_s and _share_above(steps, RACING_MPS, 0.0) < PEAK_SHARE
    is_logged = total_s < len(steps) * LOGGED_STEP_S
    return (
        total_s >= SHORTEST_TRAINING_S
        and is_logged
        and is_steady
        and _share_above(steps, SPRINT_MPS, 0.0) < 2 * CRUISING_SHARE
    )


@njit(cache=True)
def _share_above(steps: NDArray, limit_mps: float, hidden_speed: float) -> float:
    above_s, moving_s = 0.0, 1e-9
    for step in steps:
        counted_s = min(step.seconds, MOST_SECONDS_A_STEP)
        moving_s += counted_s * (step.pace_mps > BRISK_MPS)
        above_s += counted_s * (step.pace_mps * (1 + hidden_speed * min(step.seconds / HIDING_S, 1.0)) > limit_mps)
    return above_s / moving_s
