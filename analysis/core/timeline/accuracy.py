"""How far to trust each point. Most GPX files state no accuracy: unknown is not bad, but it is not perfect either."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import VAGUE_M, Fix, Fixes, Rows, apart_m, elapsed_s, is_back
from analysis.core.timeline.towers import RESTING_WITHIN_M, find_towers
from ingest.columns import Points, Source

LOGGER_ACCURACY_M = 8.0
LOGGER_INTERVAL_S = 35  # Only GPS reports this often.
FUSED_ACCURACY_M = 20.0  # Or a phone that blends it with Wi-Fi, and names the network as its source.
PLAIN_ACCURACY_M = 70.0
CELL_ACCURACY_M = 1000.0

NEIGHBOURS = 5  # On each side.
SCATTER_S = 20 * 60  # Away and back within this is scatter more often than an errand.

STEADY_POINTS = 4  # On each side.
WOBBLES = 1.25  # Points that scatter as much as they claim wobble by 1.15 times their accuracy, and get no credit.


def assume_accuracies(fixes: Fixes, points: Points, rows: Rows) -> None:
    """Give each of one device's points that has no accuracy the likeliest one, in place."""
    is_unknown = ~((points.accuracy_m[rows] > 0) & np.isfinite(points.accuracy_m[rows]))
    if is_unknown.any():
        source = points.source[rows]
        is_sparse = _assume(fixes, rows, is_unknown, source == Source.WIFI, source == Source.CELL)
        fixes["accuracy_m"][rows[find_towers(fixes, rows, is_sparse)]] = CELL_ACCURACY_M


@njit(cache=True)
def _assume(fixes: Fixes, rows: Rows, is_unknown: NDArray, is_wifi: NDArray, is_cell: NDArray) -> NDArray:
    """Returns which points are sparse and of no known kind."""
    is_sparse = np.zeros(len(rows), np.bool_)
    for i in range(len(rows)):
        fix = fixes[rows[i]]
        if not is_unknown[i]:
            continue
        if is_cell[i]:
            fix.accuracy_m = CELL_ACCURACY_M
        elif fix.is_measured and _is_logged(fixes, rows, i):
            fix.accuracy_m = FUSED_ACCURACY_M if is_wifi[i] else LOGGER_ACCURACY_M
        elif fix.is_measured:
            fix.accuracy_m, is_sparse[i] = min(_stray_m(fixes, rows, i), CELL_ACCURACY_M), True
        else:
            fix.accuracy_m = PLAIN_ACCURACY_M
    return is_sparse


@njit(cache=True)
def _is_logged(fixes: Fixes, rows: Rows, i: int) -> bool:
    """Whether several points are close in time. One or two may be chance."""
    close = 0
    for other in range(max(i - NEIGHBOURS, 0), min(i + NEIGHBOURS + 1, len(rows))):
        close += 1 <= abs(elapsed_s(fixes[rows[i]], fixes[rows[other]])) <= 2 * LOGGER_INTERVAL_S
    return close > 2


@njit(cache=True)
def _stray_m(fixes: Fixes, rows: Rows, i: int) -> float:
    """How far the point lies from a position where its device was both shortly before and shortly after."""
    fix, stray_m = fixes[rows[i]], PLAIN_ACCURACY_M
    for earlier in range(max(i - NEIGHBOURS, 0), i):
        before = fixes[rows[earlier]]
        if apart_m(before, fix) <= stray_m:
            continue
        for later in range(i + 1, min(i + NEIGHBOURS + 1, len(rows))):
            after = fixes[rows[later]]
            is_soon = elapsed_s(before, after) <= SCATTER_S
            if is_soon and 0 < apart_m(before, after) < RESTING_WITHIN_M and is_back(before, fix, after):
                stray_m = max(stray_m, min(apart_m(before, fix), apart_m(fix, after)))
    return stray_m


@njit(cache=True)
def credit_steadiness(fixes: Fixes) -> None:
    """Trust closely logged points more than they claim, in place, as far as their line is smooth.

    Phones state one stock figure for every Wi-Fi fix, and it includes an error that neighbouring fixes share.
    """
    for i in range(STEADY_POINTS, len(fixes) - STEADY_POINTS):
        fix, span_s = fixes[i], elapsed_s(fixes[i - STEADY_POINTS], fixes[i + STEADY_POINTS])
        if FUSED_ACCURACY_M < fix.accuracy_m <= VAGUE_M and span_s <= 2 * STEADY_POINTS * LOGGER_INTERVAL_S:
            squares_m2 = 0.0
            for other in range(i - STEADY_POINTS + 1, i + STEADY_POINTS):
                squares_m2 += _wobble_m2(fixes[other - 1], fixes[other], fixes[other + 1])
            seen_m = WOBBLES * math.sqrt(squares_m2 / (2 * STEADY_POINTS - 1))
            fix.accuracy_m = min(max(seen_m, fix.accuracy_m / 2, FUSED_ACCURACY_M), fix.accuracy_m)


@njit(cache=True)
def _wobble_m2(before: Fix, fix: Fix, after: Fix) -> float:
    """The square of how far a point is from where a steady way between its neighbours puts it."""
    share = elapsed_s(before, fix) / elapsed_s(before, after)
    return max(
        (1 - share) * apart_m(before, fix) ** 2
        + share * apart_m(fix, after) ** 2
        - share * (1 - share) * apart_m(before, after) ** 2,
        0.0,
    )
