"""Cell towers among points that state neither accuracy nor source. A tower gives the very same position each time."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fix, Fixes, Rows, apart_m, elapsed_s, is_vague

TWIN_POINTS, TWIN_S = 100, 8 * 3600  # How far back a position is looked for.
NEIGHBOURS, LONGEST_CLING_S = 12, 6 * 3600  # How long a phone may cling to towers between two better points.
LEAST_OFF_M = 150.0  # A nearer tower does no harm.
RESTING_WITHIN_M = 250.0
RESTING_MPS = 0.5


@njit(cache=True)
def find_towers(fixes: Fixes, rows: Rows, is_sparse: NDArray) -> NDArray[np.bool_]:
    """Which of one device's sparse points repeat a position that is seen to interrupt a rest elsewhere."""
    twin, repeats = np.zeros(len(rows), np.intp), np.zeros(len(rows), np.bool_)
    for i in range(len(rows)):
        twin[i] = _twin(fixes, rows, i) if is_sparse[i] else -1
        if twin[i] >= 0:
            repeats[i] = repeats[twin[i]] = True
    is_fresh = np.zeros(len(rows), np.bool_)
    for i in range(len(rows)):
        is_fresh[i] = not (repeats[i] or is_vague(fixes[rows[i]]))
    shown = np.zeros(len(rows), np.intp)  # Where a point's position was shown to be a tower's, or -1.
    for i in range(len(rows)):
        shown[i] = i if repeats[i] and _interrupts_rest(fixes, rows, is_fresh, i) else -1
    for i in range(len(rows)):
        _pass_on(fixes, rows, shown, twin[i], i)
    for i in range(len(rows) - 1, -1, -1):
        _pass_on(fixes, rows, shown, i, twin[i])
    is_tower = np.zeros(len(rows), np.bool_)
    for i in range(len(rows)):
        is_tower[i] = shown[i] >= 0
    return is_tower


@njit(cache=True)
def _twin(fixes: Fixes, rows: Rows, i: int) -> int:
    """The latest point before this one with the very same position, or -1."""
    fix = fixes[rows[i]]
    for earlier in range(i - 1, max(i - TWIN_POINTS, -1), -1):
        other = fixes[rows[earlier]]
        if other.x == fix.x and other.z == fix.z:
            return earlier if elapsed_s(other, fix) <= TWIN_S else -1
    return -1


@njit(cache=True)
def _pass_on(fixes: Fixes, rows: Rows, shown: NDArray, source: int, target: int) -> None:
    """A position that was a tower's a few hours ago, or will be in a few, is one now."""
    is_news = min(source, target) >= 0 and shown[source] >= 0 > shown[target]
    if is_news and abs(elapsed_s(fixes[rows[shown[source]]], fixes[rows[target]])) <= TWIN_S:
        shown[target] = shown[source]


@njit(cache=True)
def _interrupts_rest(fixes: Fixes, rows: Rows, is_fresh: NDArray, i: int) -> bool:
    """Whether the fresh positions around a repeated one show the device at rest somewhere else.

    It takes three: the way to a real visit and the way back may well pass one position.
    """
    earlier, later = _fresh_from(is_fresh, i, -1), _fresh_from(is_fresh, i, 1)
    if min(earlier, later) < 0:
        return False
    before, fix, after = fixes[rows[earlier]], fixes[rows[i]], fixes[rows[later]]
    is_off = min(apart_m(before, fix), apart_m(fix, after)) > max(LEAST_OFF_M, apart_m(before, after))
    if not is_off or apart_m(before, after) > RESTING_WITHIN_M or elapsed_s(before, after) > LONGEST_CLING_S:
        return False
    for near, beyond in ((earlier, _fresh_from(is_fresh, earlier, -1)), (later, _fresh_from(is_fresh, later, 1))):
        if beyond >= 0 and _is_at_rest(fixes[rows[near]], fixes[rows[beyond]]):
            return True
    return False


@njit(cache=True)
def _is_at_rest(a: Fix, b: Fix) -> bool:
    seconds = abs(elapsed_s(a, b))
    return seconds <= LONGEST_CLING_S and apart_m(a, b) <= min(RESTING_WITHIN_M, RESTING_MPS * seconds)


@njit(cache=True)
def _fresh_from(is_fresh: NDArray, start: int, step: int) -> int:
    """The nearest point in one direction that is neither vague nor a repeat, or -1."""
    for i in range(start + step, start + step * (NEIGHBOURS + 1), step):
        if 0 <= i < len(is_fresh) and is_fresh[i]:
            return i
    return -1
