"""How someone moved, as numbers: speed, changes of speed, turns, silences and slope, for each window of a stretch.

A stretch is the travel between two visits or gaps. A window is one step of it, or as many as last some seconds.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fixes, apart_m, elapsed_s, is_vague
from analysis.core.timeline.steps import UNDECIDED, Steps, runs

WINDOW_S = 12.0  # Over less, one late timestamp looks like a change of speed.
PAUSE_S, PAUSE_MPS = 90.0, 2.2  # So long at no more than a walking pace may be a change of vehicle.
SPEEDS_MPS = (0.3, 0.8, 1.4, 2.1, 3.0, 4.2, 5.6, 7.5, 10.0, 13.0, 17.0, 22.0, 28.0, 36.0, 48.0, 65.0)


class Windows(NamedTuple):
    first: NDArray[np.intp]  # The points of the line at which each begins and ends.
    last: NDArray[np.intp]
    stretches: NDArray[np.intp]  # The start and stop of each among the windows, shape (n, 2).
    metres: NDArray[np.float64]
    seconds: NDArray[np.float64]


def windows_of(steps: Steps) -> Windows:
    """Those of the steps that are still undecided."""
    is_open = steps.label == UNDECIDED
    opens, is_first = runs(is_open), np.zeros(len(is_open), bool)
    _mark_firsts(steps.seconds, opens, is_first)
    first = np.flatnonzero(is_first)
    stretches = first.searchsorted(opens)
    last = np.roll(first, -1)
    last[stretches[:, 1] - 1] = opens[:, 1]
    metres = np.add.reduceat(np.r_[steps.metres, 0.0], np.column_stack([first, last]).ravel())[::2]
    return Windows(first, last, stretches, metres, (steps.line["time_ms"][last] - steps.line["time_ms"][first]) / 1000)


@njit(cache=True)
def _mark_firsts(seconds: NDArray, opens: NDArray, is_first: NDArray) -> None:
    for number in range(len(opens)):
        taken_s = WINDOW_S
        for step in range(opens[number, 0], opens[number, 1]):
            is_first[step] = taken_s >= WINDOW_S
            taken_s = seconds[step] + (0.0 if is_first[step] else taken_s)


def describe(windows: Windows, line: Fixes, fixes: Fixes) -> NDArray[np.float32]:
    """A row for each window, of numbers near 0 to 1. The last four are its velocity and its speed.

    The limits in here only scale what the network is shown. After any change, it has to be trained again.
    """
    start, end = line[windows.first], line[windows.last]
    metres, seconds = np.maximum(windows.metres, 1), np.maximum(windows.seconds, WINDOW_S / 2)
    speed_mps = metres / seconds
    move_m = np.array([end[axis] - start[axis] for axis in "xyz"])
    heading = move_m / np.maximum(np.sqrt((move_m**2).sum(axis=0)), 1)
    noise_m = np.hypot(start["accuracy_m"], end["accuracy_m"])
    is_fast = np.clip((speed_mps - 6) / 8, 0, 1)

    before = np.arange(len(metres)) - 1
    before[windows.stretches[:, 0]] += 1
    between_s = (seconds + seconds[before]) / 2
    gain_mps = speed_mps - speed_mps[before]
    surge_mps2 = np.abs(gain_mps) / between_s
    turn = np.sqrt(((heading - heading[:, before]) ** 2).sum(axis=0))  # About the angle, in radians.
    turning_mps = np.minimum(speed_mps, speed_mps[before])

    fix_count, slowest_mps, fastest_mps = _unthinned(fixes, start["time_ms"].copy(), end["time_ms"].copy(), speed_mps)
    interval = np.log(np.maximum(seconds / fix_count, 5) / 5)
    sizes = np.diff(windows.stretches).ravel()
    usual_interval = np.repeat(np.add.reduceat(interval, windows.stretches[:, 0]) / sizes, sizes)
    silence = np.clip(interval - usual_interval - 0.3, 0, 2) / 2

    opens, closes = windows.stretches[:, 0], windows.stretches[:, 1] - 1
    headway_m = np.sqrt(sum((end[axis][closes] - start[axis][opens]) ** 2 for axis in "xyz"))
    is_round_trip = np.repeat(np.maximum(1 - 4 * headway_m / np.add.reduceat(metres, opens), 0), sizes)

    has_slope = (start["altitude_m"] != 0) & (end["altitude_m"] != 0)
    climb_m = has_slope * (end["altitude_m"].astype(float) - start["altitude_m"])
    steepness = np.clip(np.abs(climb_m) / metres * 5 - 0.4, 0, 1) * np.minimum(np.abs(climb_m) / seconds, 1)

    rides, ride_sizes = _rides(speed_mps, seconds, opens)
    corners = np.add.reduceat(_corners(heading, speed_mps, rides), rides)
    ride_km, top_mps = np.add.reduceat(metres, rides) / 1000, np.maximum.reduceat(turning_mps, rides)
    of_ride = (
        np.tanh(corners / 3),
        np.tanh(corners / ride_km),
        np.log1p(ride_km) / 5,
        np.tanh(top_mps / 25),
        np.clip(top_mps / 5 - 1.4, 0, 1),
    )

    speed_rank = np.interp(np.log(speed_mps), np.log(SPEEDS_MPS), np.arange(len(SPEEDS_MPS)))
    columns = (
        *(np.maximum(1 - np.abs(speed_rank - rank), 0) for rank in range(len(SPEEDS_MPS))),
        speed_rank / len(SPEEDS_MPS),
        np.minimum(np.abs(gain_mps) / (speed_mps + speed_mps[before]) * 2, 1),
        np.minimum(np.abs(gain_mps) / (speed_mps + speed_mps[before]) * 10, 1) * is_fast,
        np.minimum(np.abs(gain_mps) / 8, 1),
        np.minimum(np.sqrt(surge_mps2), 1),
        np.minimum(np.sqrt(np.maximum(gain_mps * gain_mps[before], 0)) / 3, 1),  # Gathering or losing speed for long.
        np.minimum(np.sqrt(np.maximum(-gain_mps * gain_mps[before], 0)) / 3, 1),  # To and fro, as in traffic.
        1 - slowest_mps / speed_mps,
        np.minimum((fastest_mps - speed_mps) / 5, 1),
        np.clip(fastest_mps / 4 - 1.5, 0, 1),
        is_round_trip,
        *np.repeat(of_ride, ride_sizes, axis=1),
        np.minimum(turn**2 / 2, 1),
        np.minimum(turn**2 / 2, 1) * np.minimum(turning_mps / 5, 1),
        np.minimum(turn * 4, 1) * np.minimum(turning_mps / 12, 1),
        np.minimum(np.sqrt(turn * turning_mps / between_s), 1),
        np.minimum(noise_m / metres * 3, 1),
        np.log(np.maximum(noise_m / 10, 1)) / 4,
        np.log(2 * seconds / WINDOW_S) / 4,
        interval / 4,
        silence,
        silence * is_fast,
        steepness * (climb_m > 0),
        steepness * (climb_m < 0),
        *(move_m / seconds),
        speed_mps,
    )
    return np.ascontiguousarray(np.array(columns, np.float32).T)


def _rides(speed_mps: NDArray, seconds: NDArray, opens: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first window and the size of each pause, and of each ride between them."""
    is_slow = speed_mps < PAUSE_MPS
    firsts = np.union1d(runs(is_slow), opens)
    firsts = firsts[firsts < len(seconds)]
    is_pause = is_slow[firsts] & (np.add.reduceat(seconds, firsts) >= PAUSE_S)
    firsts = np.union1d(firsts[is_pause | np.roll(is_pause, 1)], opens)
    return firsts, np.diff(firsts, append=len(seconds))


def _corners(heading: NDArray, speed_mps: NDArray, rides: NDArray[np.intp]) -> NDArray[np.float64]:
    """How surely each window begins with a corner. One that was turned during a halt counts too."""
    moving, corners = np.flatnonzero(speed_mps > 2 * PAUSE_MPS), np.zeros(len(speed_mps))
    turn = np.sqrt((np.diff(heading[:, moving]) ** 2).sum(axis=0))
    corners[moving[1:]] = np.clip(2 * turn - 1, 0, 1) * (np.diff(rides.searchsorted(moving, "right")) == 0)
    return corners


@njit(cache=True)
def _unthinned(fixes: Fixes, starts_ms: NDArray, ends_ms: NDArray, speed_mps: NDArray) -> NDArray[np.float64]:
    """How many fixes each window has, and the least and most speed between them. Thinning hides halts and silences."""
    found, i = np.empty((3, len(starts_ms))), 0
    for window in range(len(starts_ms)):
        while i < len(fixes) and fixes[i].time_ms < starts_ms[window]:
            i += 1
        count, slowest_mps, fastest_mps = 0, speed_mps[window], speed_mps[window]
        while i < len(fixes) and fixes[i].time_ms < ends_ms[window]:
            fix, following = fixes[i], fixes[min(i + 1, len(fixes) - 1)]
            is_clear = elapsed_s(fix, following) >= WINDOW_S and not (is_vague(fix) or is_vague(following))
            if is_clear and following.time_ms <= ends_ms[window]:
                step_mps = apart_m(fix, following) / elapsed_s(fix, following)
                slowest_mps, fastest_mps = min(slowest_mps, step_mps), max(fastest_mps, step_mps)
            count, i = count + 1, i + 1
        found[0, window], found[1, window], found[2, window] = max(count, 1), slowest_mps, fastest_mps
    return found
