"""Points that arrived twice in slightly different forms, as from a phone and from another server's export of it.

The filters and the search for visits count points, so a copy must not get a second vote.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.timeline.fixes import Fixes, apart_m, elapsed_s
from ingest.columns import Points

COPY_M = 1.5  # Five decimals of a degree.
MOST_AT_ONCE = 8  # Points within one second that are compared.


def find_originals(fixes: Fixes, points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows that are copies, and the original of each: the one that kept its accuracy, or else its milliseconds."""
    original = np.arange(len(fixes))
    _link(fixes, points.accuracy_m > 0, points.device.copy(), original)
    copies = np.flatnonzero(original != np.arange(len(fixes)))
    while (original[original[copies]] != original[copies]).any():
        original[copies] = original[original[copies]]
    return copies, original[copies]


@njit(cache=True)
def _link(fixes: Fixes, has_accuracy: NDArray, device: NDArray, original: NDArray) -> None:
    for later in range(1, len(fixes)):
        for earlier in range(later - 1, max(later - MOST_AT_ONCE, -1), -1):
            if elapsed_s(fixes[earlier], fixes[later]) >= 1:
                break
            if apart_m(fixes[earlier], fixes[later]) > COPY_M:
                continue
            lead = _detail(fixes, has_accuracy, later) - _detail(fixes, has_accuracy, earlier)
            if lead > 0:
                original[earlier] = later
            elif lead < 0 or (device[earlier] == device[later] and _are_alike(fixes, earlier, later)):
                original[later] = earlier


@njit(cache=True)
def _detail(fixes: Fixes, has_accuracy: NDArray, i: int) -> int:
    return 4 * fixes[i].is_measured + 2 * has_accuracy[i] + (fixes[i].time_ms % 1000 > 0)


@njit(cache=True)
def _are_alike(fixes: Fixes, earlier: int, later: int) -> bool:
    """Whether the later adds nothing. Going by the whole second keeps a fast logger at rest from becoming one point."""
    is_same_second = fixes[earlier].time_ms // 1000 == fixes[later].time_ms // 1000
    return is_same_second and not fixes[later].accuracy_m < fixes[earlier].accuracy_m
