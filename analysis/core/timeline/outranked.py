"""Real fixes outrank Google's paths and place centres, which would only add zigzags between them."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fix, Fixes, Rows, apart_m, elapsed_s, is_vague
from analysis.core.timeline.stay_edges import LONGEST_SILENCE_S

WITNESSED_S = 20 * 60  # Two fixes this close in time leave a path nothing to add.
NEAR_M = 500.0


@njit(cache=True)
def find_outranked(fixes: Fixes, rows: Rows) -> NDArray[np.bool_]:
    """Points that were not measured, and say no more than the accurate fixes on both sides of them."""
    outranked = np.zeros(len(rows), np.bool_)
    last = -1
    for i in range(len(rows)):
        after = fixes[rows[i]]
        if not after.is_measured or is_vague(after):
            continue
        if last >= 0 and _leaves_nothing_to_add(fixes, rows, last, i):
            for between in range(last + 1, i):
                fix = fixes[rows[between]]
                outranked[between] = not fix.is_measured and _is_on_the_way(fixes[rows[last]], fix, after)
        last = i
    return outranked


@njit(cache=True)
def _leaves_nothing_to_add(fixes: Fixes, rows: Rows, last: int, following: int) -> bool:
    """Whether a step is short, or a silence at rest during which nothing shows an outing."""
    before, after = fixes[rows[last]], fixes[rows[following]]
    if elapsed_s(before, after) <= WITNESSED_S:
        return True
    for between in range(last + 1, following):
        if not is_vague(fixes[rows[between]]) and not _is_on_the_way(before, fixes[rows[between]], after):
            return False
    return apart_m(before, after) <= NEAR_M and elapsed_s(before, after) <= LONGEST_SILENCE_S


@njit(cache=True)
def _is_on_the_way(before: Fix, fix: Fix, after: Fix) -> bool:
    return apart_m(before, fix) + apart_m(fix, after) <= 2 * (apart_m(before, after) + NEAR_M)
