"""Find where the person stood still: one sweep in time order, which weighs each point by its accuracy."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.fixes import VAGUE_M, Fix, Fixes, apart_m, elapsed_s, is_vague
from analysis.core.stay_edges import LONGEST_SILENCE_S, arrival_ms, departure_ms

STAY = np.dtype(
    [
        ("start_ms", "<i8"),
        ("end_ms", "<i8"),
        ("x", "<f8"),
        ("y", "<f8"),
        ("z", "<f8"),
        ("accuracy_m", "<f8"),  # Of the centre.
        ("weight", "<f8"),
        ("first", "<i8"),  # Its first and last stationary points.
        ("last", "<i8"),
    ]
)

SHORTEST_STAY_S = 8 * 60  # Under ten minutes by what sampling can hide, and over any red light or level crossing.
SHORTEST_VAGUE_STAY_S = 30 * 60  # In less, a walker does not leave one cell tower's reach.
SPOT_M = 60.0  # A building and its yard.
DOOR_M = 20.0  # A point at either end is still on the way unless it is this near the centre.
ERRORS = 2.0  # A stated accuracy holds two readings in three. Twice that holds nearly all.
SETTLED_S = 2 * 60  # Until then, one point elsewhere ends a stay.
STRAY_S = 5 * 60  # After it, points may stray for this long, or twice in a row, and come back.
STRAY_POINTS = 2
SAME_SPOT_M = 100.0
OUTING_M = 150.0  # Going no farther than this between two stays in one spot is not leaving.
BEST_CENTRE_M = 3.0


def find_stays(fixes: Fixes) -> NDArray[np.void]:
    """STAY records in time order. No two overlap."""
    span_s = np.minimum(np.diff(fixes["time_ms"]) / 1000, 2 * SHORTEST_STAY_S).sum()
    stays = np.zeros(int(span_s // SHORTEST_STAY_S) + 2, STAY)
    return stays[: _sweep(fixes, stays)]


@njit(cache=True)
def _sweep(fixes: Fixes, stays: NDArray) -> int:
    count, seed, free = 0, 0, 0
    while seed < len(fixes):
        stay = stays[count]
        _gather(stay, fixes, seed)
        reached = stay.last
        _trim(stay, fixes)
        free_ms = stays[count - 1].end_ms if count else fixes[0].time_ms
        stay.start_ms = arrival_ms(stay, fixes, free, free_ms)
        stay.end_ms = departure_ms(stay, fixes)
        if stay.end_ms - stay.start_ms >= 1000 * (SHORTEST_VAGUE_STAY_S if is_vague(stay) else SHORTEST_STAY_S):
            seed = free = stay.last + 1
            if count and _continues(stays[count - 1], stay, fixes):
                _absorb(stays[count - 1], stay)
            else:
                count += 1
        else:
            seed += 1 + (reached - seed) // 4  # A seed so near would gather the same points again.
    return count


@njit(cache=True)
def _gather(stay: Fix, fixes: Fixes, seed: int) -> None:
    """Grow a stay from one point for as long as the points after it fit its centre.

    Beside accurate points a vague one neither moves the centre nor prolongs the stay. It only shows
    that the phone was on. A stay of vague points ends at the first accurate one.
    """
    stay.weight, stay.first = 0.0, seed
    _add(stay, fixes, seed)
    strays, first_stray = 0, seed
    for i in range(seed + 1, len(fixes)):
        fix = fixes[i]
        if elapsed_s(fixes[i - 1], fix) > LONGEST_SILENCE_S or (is_vague(stay) and not is_vague(fix)):
            break
        if _fits(stay, fix, SPOT_M):
            if is_vague(fix) == is_vague(stay):
                if strays and _was_outing(fixes, first_stray, i):
                    break
                _add(stay, fixes, i)
                strays = 0
            continue
        if strays == 0:
            first_stray = i
        strays += 1
        is_settled = elapsed_s(fixes[seed], fix) >= SETTLED_S
        if not is_settled or (strays > STRAY_POINTS and elapsed_s(fixes[first_stray], fix) > STRAY_S):
            break


@njit(cache=True)
def _was_outing(fixes: Fixes, first_stray: int, back: int) -> bool:
    """Whether accurate points that then fell silent or came back slowly were a real absence."""
    return (
        back - first_stray > 1
        and not is_vague(fixes[first_stray])
        and elapsed_s(fixes[first_stray], fixes[back]) > 3 * STRAY_S
    )


@njit(cache=True)
def _fits(stay: Fix, fix: Fix, radius_m: float) -> bool:
    error_m = math.sqrt(fix.accuracy_m**2 + 1 / stay.weight)
    return apart_m(stay, fix) <= radius_m + (error_m if is_vague(stay) else ERRORS * error_m)


@njit(cache=True)
def _add(stay: Fix, fixes: Fixes, i: int) -> None:
    fix = fixes[i]
    _pull(stay, fix, 1 / fix.accuracy_m**2)
    if is_vague(fix):
        stay.accuracy_m = max(stay.accuracy_m, VAGUE_M + 1)  # A tower is wrong the same way every time.
    stay.last = i


@njit(cache=True)
def _pull(stay: Fix, towards: Fix, weight: float) -> None:
    """Move the centre to the mean, weighted by the inverse of each variance."""
    if stay.weight == 0:
        stay.x, stay.y, stay.z = towards.x, towards.y, towards.z
    stay.weight += weight
    share = weight / stay.weight
    stay.x += (towards.x - stay.x) * share
    stay.y += (towards.y - stay.y) * share
    stay.z += (towards.z - stay.z) * share
    stay.accuracy_m = max(BEST_CENTRE_M, 1 / math.sqrt(stay.weight))


@njit(cache=True)
def _trim(stay: Fix, fixes: Fixes) -> None:
    """Give the last steps of the way there, and the first of the way on, back to the trips."""
    first_ms, last_ms = fixes[stay.first].time_ms, fixes[stay.last].time_ms
    if last_ms - first_ms < 1000 * SETTLED_S:
        return
    while stay.first < stay.last and _is_passing(stay, fixes[stay.first], fixes[stay.first + 1], first_ms):
        stay.first += 1
    while stay.last > stay.first and _is_passing(stay, fixes[stay.last], fixes[stay.last - 1], last_ms):
        stay.last -= 1


@njit(cache=True)
def _is_passing(stay: Fix, fix: Fix, inner: Fix, edge_ms: int) -> bool:
    return abs(inner.time_ms - edge_ms) <= 1000 * SETTLED_S and not _fits(stay, fix, DOOR_M)


@njit(cache=True)
def _continues(earlier: Fix, later: Fix, fixes: Fixes) -> bool:
    """Whether two stays are in one spot, with no sign of an outing and no long silence between them."""
    vagueness_m = max(fixes[earlier.last].accuracy_m, fixes[later.first].accuracy_m)
    if not (is_vague(earlier) or is_vague(later)):
        vagueness_m = earlier.accuracy_m + later.accuracy_m
    if apart_m(earlier, later) > SAME_SPOT_M + ERRORS * vagueness_m:
        return False
    away = 0
    for i in range(earlier.last + 1, later.first + 1):
        fix = fixes[i]
        away += min(apart_m(earlier, fix), apart_m(later, fix)) > OUTING_M + ERRORS * fix.accuracy_m
        if away >= STRAY_POINTS or elapsed_s(fixes[i - 1], fix) > LONGEST_SILENCE_S:
            return False
    return True


@njit(cache=True)
def _absorb(earlier: Fix, later: Fix) -> None:
    was_vague = is_vague(earlier)
    if was_vague and not is_vague(later):
        earlier.weight = 0.0
    if was_vague or not is_vague(later):
        _pull(earlier, later, later.weight)
    if was_vague and is_vague(later):
        earlier.accuracy_m = max(earlier.accuracy_m, later.accuracy_m)
    earlier.end_ms, earlier.last = later.end_ms, later.last
