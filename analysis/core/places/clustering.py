"""The three clusterers of Kirmse et al. 2011, section 3.3.1, over points given as (n, 3) metres.

Each returns a label for every point. Labels count from 0, and NO_CLUSTER marks a point left out.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_CLUSTER = -1
MIN_ACCURACY_M = 5.0  # A phone that reports 0 m must not get infinite weight.
TOLERANCE = 1 + 1e-6  # "Within a radius" includes the radius, whatever rounding does to it.

NEIGHBOURHOOD_RADII = 1.5  # The least with which the paper's square of four points becomes one cluster.
SETTLED_RADII = 0.05
MAX_ITERATIONS = 20
POOLED_RADII = 0.1  # Points this close move as one, which keeps thousands of nights at home from costing their square.

type Labels = NDArray[np.intp]
type Clusterer = Callable[[NDArray, NDArray, float], Labels]


class Nearby:
    """Finds the points within a radius of a spot, by searching a slab of them sorted along one axis."""

    AXIS = np.array([0.48, 0.6, 0.64])  # It must not stand upright on a town: this one does on the Caspian Sea.

    def __init__(self, xyz_m: NDArray, radius_m: float) -> None:
        self.order = np.argsort(xyz_m @ self.AXIS, kind="stable")
        self.sorted_m = xyz_m[self.order]
        self.along_m = self.sorted_m @ self.AXIS
        self.radius_m = radius_m * TOLERANCE

    def around(self, spot_m: NDArray) -> Labels:
        along_m = spot_m @ self.AXIS
        first, last = self.along_m.searchsorted((along_m - self.radius_m, along_m + self.radius_m))
        offsets_m = self.sorted_m[first:last] - spot_m
        return self.order[first:last][np.vecdot(offsets_m, offsets_m) <= self.radius_m**2]


def centres_of(xyz_m: NDArray, weights: NDArray, labels: Labels) -> NDArray:
    """The weighted mean of each cluster. Every label up to the largest must be in use."""
    sums = np.stack([np.bincount(labels, weights * axis) for axis in xyz_m.T], axis=1)
    return sums / np.bincount(labels, weights)[:, None]


def leader(xyz_m: NDArray, radius_m: float) -> Labels:
    """In the order given, each point joins the first leader within the radius, or else becomes a leader."""
    labels = np.full(len(xyz_m), NO_CLUSTER, np.intp)
    nearby, count = Nearby(xyz_m, radius_m), 0
    for index in range(len(xyz_m)):
        if labels[index] == NO_CLUSTER:
            followers = nearby.around(xyz_m[index])
            labels[followers[labels[followers] == NO_CLUSTER]] = count
            count += 1
    return labels


class Shifted(NamedTuple):
    labels: Labels
    iterations: int
    left_to_leader: int  # How many points the fall-back had to cluster.


def mean_shift(xyz_m: NDArray, accuracy_m: NDArray, radius_m: float, max_iterations: int = MAX_ITERATIONS) -> Shifted:
    """Move every point to the mean of its neighbours, weighted by 1 / accuracy, until none moves; cluster round those.

    Leader clustering takes the points that no settled centre is near.
    """
    if len(xyz_m) == 0:
        return Shifted(np.empty(0, np.intp), 0, 0)
    weights = 1 / np.maximum(accuracy_m, MIN_ACCURACY_M)
    pools = leader(xyz_m, POOLED_RADII * radius_m)
    pool_weights = np.bincount(pools, weights)
    modes_m, unsettled, iterations = _climb(centres_of(xyz_m, weights, pools), pool_weights, radius_m, max_iterations)

    labels = np.full(len(xyz_m), NO_CLUSTER, np.intp)
    nearby, count = Nearby(xyz_m, radius_m), 0
    spent = np.isin(np.arange(len(modes_m)), unsettled)
    for pool in np.argsort(-pool_weights, kind="stable"):
        if spent[pool]:
            continue
        members = nearby.around(modes_m[pool])
        members = members[labels[members] == NO_CLUSTER]
        labels[members] = count
        spent[pools[members]] = True
        count += len(members) > 0
    left = labels == NO_CLUSTER
    labels[left] = count + leader(xyz_m[left], radius_m)
    return Shifted(labels, iterations, int(left.sum()))


def _climb(xyz_m: NDArray, weights: NDArray, radius_m: float, max_iterations: int) -> tuple[NDArray, Labels, int]:
    """Where each point ended, which of them were still moving, and after how many iterations."""
    nearby = Nearby(xyz_m, NEIGHBOURHOOD_RADII * radius_m)
    modes_m, moving = xyz_m.copy(), np.arange(len(xyz_m))
    iterations = 0
    while len(moving) and iterations < max_iterations:
        iterations += 1
        before_m = modes_m[moving]
        for index in moving:
            near = nearby.around(modes_m[index])
            modes_m[index] = weights[near] @ xyz_m[near] / weights[near].sum()
        moving = moving[np.linalg.norm(modes_m[moving] - before_m, axis=1) >= SETTLED_RADII * radius_m]
    return modes_m, moving, iterations


def by_leader(xyz_m: NDArray, accuracy_m: NDArray, radius_m: float) -> Labels:
    return leader(xyz_m, radius_m)


def by_mean_shift(xyz_m: NDArray, accuracy_m: NDArray, radius_m: float) -> Labels:
    return mean_shift(xyz_m, accuracy_m, radius_m).labels


class Round(NamedTuple):
    radius_m: float
    min_size: float


ROUNDS = (Round(20, 2), Round(50, 2), Round(100, 3), Round(250, 3), Round(500, 4))
SAME_SPOT_M = 50.0  # Two positions this close are one place, however accurate each claims to be.


def adaptive_radius(xyz_m: NDArray, accuracy_m: NDArray, sizes: NDArray, cluster: Clusterer = by_mean_shift) -> Labels:
    """Cluster in rounds of growing radius and minimum size, merging each new cluster into one that it overlaps.

    A cluster's size is the sum of its points' `sizes`. Unlike the paper's, a round takes only the points still left
    whose accuracy suits its radius: otherwise the last round would melt a street of well-located shops into one.
    """
    labels = np.full(len(xyz_m), NO_CLUSTER, np.intp)
    accuracy_m = np.clip(accuracy_m, MIN_ACCURACY_M, ROUNDS[-1].radius_m)
    found = _Found(len(xyz_m))
    for radius_m, min_size in ROUNDS:
        suited = (accuracy_m <= radius_m) & (radius_m <= np.maximum(SAME_SPOT_M, 5 * accuracy_m))
        rows = np.flatnonzero(suited & (labels == NO_CLUSTER))
        if len(rows) == 0:
            continue
        local = cluster(xyz_m[rows], accuracy_m[rows], radius_m)
        centres_m = centres_of(xyz_m[rows], 1 / accuracy_m[rows], local)
        local_sizes = np.bincount(local, sizes[rows])
        merged = np.empty(len(centres_m), np.intp)
        for index in np.argsort(-local_sizes, kind="stable"):
            merged[index] = found.take(centres_m[index], radius_m, local_sizes[index], min_size)
        labels[rows] = merged[local]
    return labels


class _Found:
    """The clusters so far. Their centres stay put, so that merging cannot creep along a street."""

    def __init__(self, capacity: int) -> None:
        self.centres_m, self.radii_m, self.sizes = np.empty((capacity, 3)), np.empty(capacity), np.empty(capacity)
        self.count = 0

    def take(self, centre_m: NDArray, radius_m: float, size: float, min_size: float) -> int:
        """Merge a cluster into the likeliest one that it overlaps, or else keep it if it is large enough."""
        offsets_m = self.centres_m[: self.count] - centre_m
        reach_m = np.maximum(self.radii_m[: self.count] + radius_m, SAME_SPOT_M)
        apart = np.vecdot(offsets_m, offsets_m) / reach_m**2
        overlapping = np.flatnonzero(apart <= 1)
        if len(overlapping):
            return int(overlapping[np.argmax(self.sizes[overlapping] * np.exp(-4 * apart[overlapping]))])
        if size < min_size:
            return NO_CLUSTER
        self.centres_m[self.count], self.radii_m[self.count], self.sizes[self.count] = centre_m, radius_m, size
        self.count += 1
        return self.count - 1
