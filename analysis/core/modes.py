"""How each stretch on the ground was travelled, from its speeds alone."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.steps import CYCLE, DRIVE, RAIL, RUN, UNDECIDED, UNKNOWN, WALK, Steps, runs

WALK_MPS = 2.3  # People break into a run at about 2.1.
RUN_MPS = 3.9  # 14 km/h
CYCLE_MPS = 8.5  # 31 km/h; an electric bicycle's motor stops at 25 or 32.
RAIL_MPS = 47.0  # 170 km/h
CRUISING_SHARE = 0.15  # A mode shows in the speed that is held or passed for this share of the moving time.
STANDING_MPS = 0.4

PACE_WINDOW_S = 30.0  # Speeds are averaged over this, since one late timestamp makes a short step look fast.
SHORTEST_WALK_S = 150.0  # At either end of a ride.
SHORTEST_TRANSFER_S = 300.0  # Between two rides, where a queue of traffic looks much the same.
SHORTEST_WALK_M = 100.0
SHORTEST_RIDE_M = 400.0
SHORTEST_RIDE_S = 60.0
UNSEEN_S = 20 * 60.0  # The average over a longer step says little.


def label_modes(steps: Steps) -> None:
    """Split each undecided stretch into walks and rides, and name each ride by its cruising speed."""
    for first, stop in runs(steps.label == UNDECIDED).tolist():
        _label_stretch(steps.metres[first:stop], steps.seconds[first:stop], steps.label[first:stop])


@njit(cache=True)
def _label_stretch(metres: NDArray, seconds: NDArray, label: NDArray) -> None:
    pace_mps = _paces_mps(metres, seconds)
    is_ride = np.zeros(len(metres), np.bool_)
    for i in range(len(metres)):
        is_ride[i] = pace_mps[i] > WALK_MPS
    _flip_short_runs(is_ride, metres, seconds, True)
    _flip_short_runs(is_ride, metres, seconds, False)
    first = 0
    while first < len(metres):
        stop = _run_stop(is_ride, first)
        mode = _mode(pace_mps[first:stop], seconds[first:stop], is_ride[first])
        for i in range(first, stop):
            label[i] = mode
        first = stop


@njit(cache=True)
def _paces_mps(metres: NDArray, seconds: NDArray) -> NDArray[np.float64]:
    pace_mps = np.zeros(len(metres))
    for i in range(len(metres)):
        window_m, window_s, reach = metres[i], seconds[i], 1
        while window_s < PACE_WINDOW_S and reach < len(metres):
            for other in (i - reach, i + reach):
                if 0 <= other < len(metres):
                    share = min(1.0, PACE_WINDOW_S / 2 / seconds[other])
                    window_m, window_s = window_m + share * metres[other], window_s + share * seconds[other]
            reach += 1
        pace_mps[i] = window_m / window_s
    return pace_mps


@njit(cache=True)
def _run_stop(is_ride: NDArray, first: int) -> int:
    stop = first
    while stop < len(is_ride) and is_ride[stop] == is_ride[first]:
        stop += 1
    return stop


@njit(cache=True)
def _flip_short_runs(is_ride: NDArray, metres: NDArray, seconds: NDArray, of_rides: bool) -> None:
    """Give rides, or walks, that are too short to be real to what surrounds them."""
    first = 0
    while first < len(is_ride):
        stop = _run_stop(is_ride, first)
        ends = int(first == 0) + int(stop == len(is_ride))
        if (
            is_ride[first] == of_rides
            and ends < 2
            and _is_short(metres[first:stop], seconds[first:stop], of_rides, ends)
        ):
            for i in range(first, stop):
                is_ride[i] = not of_rides
        first = stop


@njit(cache=True)
def _is_short(metres: NDArray, seconds: NDArray, is_ride: bool, ends: int) -> bool:
    moved_m = moving_s = 0.0
    for i in range(len(metres)):
        if metres[i] > STANDING_MPS * seconds[i]:
            moved_m, moving_s = moved_m + metres[i], moving_s + seconds[i]
    if is_ride:
        return (moved_m < SHORTEST_RIDE_M and moving_s < SHORTEST_RIDE_S) or moved_m < SHORTEST_RIDE_M / 2
    return len(metres) < 2 or moved_m < SHORTEST_WALK_M or moving_s < (SHORTEST_WALK_S if ends else SHORTEST_TRANSFER_S)


@njit(cache=True)
def _mode(pace_mps: NDArray, seconds: NDArray, is_ride: bool) -> int:
    if not is_ride:
        return WALK
    if _share_above(pace_mps, seconds, RAIL_MPS) > 2 * CRUISING_SHARE:
        return RAIL
    if _share_above(pace_mps, seconds, CYCLE_MPS) > CRUISING_SHARE:
        return DRIVE
    if len(seconds) == 1:
        return UNKNOWN
    return CYCLE if _share_above(pace_mps, seconds, RUN_MPS) > CRUISING_SHARE else RUN


@njit(cache=True)
def _share_above(pace_mps: NDArray, seconds: NDArray, limit_mps: float) -> float:
    above_s, moving_s = 0.0, 1e-9
    for i in range(len(seconds)):
        moving_s += seconds[i] * (pace_mps[i] > WALK_MPS)
        above_s += seconds[i] * (pace_mps[i] > limit_mps)
    return above_s / moving_s
