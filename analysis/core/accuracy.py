"""An accuracy for points that state none, as in most GPX files. Unknown is not bad, but it is not perfect either."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.fixes import Fixes, apart_m, elapsed_s, is_back
from ingest.columns import Points, Source

LOGGER_ACCURACY_M = 8.0
LOGGER_INTERVAL_S = 35  # Only GPS reports this often.
FUSED_ACCURACY_M = 20.0  # Or a phone that blends it with Wi-Fi, and names the network as its source.
PLAIN_ACCURACY_M = 70.0
CELL_ACCURACY_M = 1000.0

COPY_M = 1.5  # Five decimals of a degree.
SAME_SPOT_M = 250.0
NEIGHBOURS = 5  # On each side.
STRAY_S = 20 * 60  # Away and back within this is scatter more often than an errand.
TOWER_NEIGHBOURS, TOWER_STRAY_S = (
    12,
    3600,
)  # A phone can cling to a tower, which gives the very same position each time.


def assume_accuracies(fixes: Fixes, points: Points) -> None:
    """Give each point of unknown accuracy the likeliest one, in place."""
    is_unknown = ~((points.accuracy_m > 0) & np.isfinite(points.accuracy_m))
    if is_unknown.any():
        _assume(fixes, is_unknown, points.source == Source.WIFI, points.source == Source.CELL, points.device.copy())


@njit(cache=True)
def _assume(fixes: Fixes, is_unknown: NDArray, is_wifi: NDArray, is_cell: NDArray, device: NDArray) -> None:
    for i in range(len(fixes)):
        if not is_unknown[i]:
            continue
        original = _original(fixes, is_unknown, i)
        if original >= 0:
            fixes[i].accuracy_m = fixes[original].accuracy_m
        elif is_cell[i]:
            fixes[i].accuracy_m = CELL_ACCURACY_M
        elif not fixes[i].is_measured:
            fixes[i].accuracy_m = PLAIN_ACCURACY_M
        elif _is_logged(fixes, device, i):
            fixes[i].accuracy_m = FUSED_ACCURACY_M if is_wifi[i] else LOGGER_ACCURACY_M
        else:
            fixes[i].accuracy_m = _scatter_m(fixes, device, i)


@njit(cache=True)
def _original(fixes: Fixes, is_unknown: NDArray, i: int) -> int:
    """The point with a stated accuracy that this one is a copy of, as from another server's export; or -1."""
    for other in range(max(i - NEIGHBOURS, 0), min(i + NEIGHBOURS + 1, len(fixes))):
        is_then = not is_unknown[other] and abs(elapsed_s(fixes[i], fixes[other])) < 1
        if is_then and apart_m(fixes[i], fixes[other]) <= COPY_M:
            return other
    return -1


@njit(cache=True)
def _is_logged(fixes: Fixes, device: NDArray, i: int) -> bool:
    """Whether several points of the device are close in time. One or two may be chance."""
    close = 0
    for other in range(max(i - NEIGHBOURS, 0), min(i + NEIGHBOURS + 1, len(fixes))):
        close += device[other] == device[i] and 1 <= abs(elapsed_s(fixes[i], fixes[other])) <= 2 * LOGGER_INTERVAL_S
    return close > 2


@njit(cache=True)
def _scatter_m(fixes: Fixes, device: NDArray, i: int) -> float:
    """How far the point lies from a spot where its device was both shortly before and shortly after."""
    fix, scatter_m = fixes[i], PLAIN_ACCURACY_M
    repeats = 0 < i < len(fixes) - 1 and min(apart_m(fixes[i - 1], fix), apart_m(fix, fixes[i + 1])) == 0
    reach, longest_s = (TOWER_NEIGHBOURS, TOWER_STRAY_S) if repeats else (NEIGHBOURS, STRAY_S)
    for earlier in range(max(i - reach, 0), i):
        before = fixes[earlier]
        if device[earlier] != device[i] or apart_m(before, fix) <= scatter_m:
            continue
        for later in range(i + 1, min(i + reach + 1, len(fixes))):
            after = fixes[later]
            is_pair = device[later] == device[i] and elapsed_s(before, after) <= longest_s
            if is_pair and 0 < apart_m(before, after) < SAME_SPOT_M and is_back(before, fix, after):
                scatter_m = max(scatter_m, min(apart_m(before, fix), apart_m(fix, after)))
    return scatter_m
