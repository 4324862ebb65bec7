"""The three clusterers of Kirmse et al. 2011, section 3.3.1, over points given as (n, 3) metres.

Each returns a label for every point. Labels count from 0, and NO_CLUSTER marks a point left out.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.places.items import ONE_PLACE_WITHIN_M
from analysis.core.places.nearby import Grid, around, grid_of, squared_m2
from base.pieces import Pieces

NO_CLUSTER = -1
MIN_ACCURACY_M = 5.0  # A phone that reports 0 m must not get infinite weight.

NEIGHBOURHOOD_RADII = 1.5  # The least with which the paper's square of four points becomes one cluster.
SETTLED_RADII = 0.05
MAX_ITERATIONS = 20
POOLED_RADII = 0.1  # Points this close move as one, which keeps thousands of nights at home from costing their square.

type Labels = NDArray[np.intp]


def centres_of(xyz_m: NDArray, weights: NDArray, labels: Labels) -> NDArray:
    """The weighted mean of each cluster. Every label up to the largest must be in use."""
    sums = np.stack([np.bincount(labels, weights * axis) for axis in xyz_m.T], axis=1)
    return sums / np.bincount(labels, weights)[:, None]


def leader(xyz_m: NDArray, radius_m: float) -> Labels:
    """In the order given, each point joins the first leader within the radius, or else becomes a leader."""
    own = np.arange(len(xyz_m))
    return _gather(grid_of(xyz_m, radius_m), np.ascontiguousarray(xyz_m, float), own, own)


@njit(cache=True)
def _gather(grid: Grid, centres_m: NDArray, turns: Labels, pools: Labels) -> Labels:
    """Each pool in its turn claims the free points around its centre, unless one of its own points is taken."""
    labels, near = np.full(len(pools), NO_CLUSTER, np.intp), np.empty(len(pools), np.intp)
    is_spent, count = np.zeros(len(centres_m), np.bool_), 0
    for pool in turns:
        if is_spent[pool]:
            continue
        has_members = False
        for row in around(grid, centres_m[pool], near):
            if labels[row] == NO_CLUSTER:
                labels[row], is_spent[pools[row]], has_members = count, True, True
        count += has_members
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
    pools_m = centres_of(xyz_m, weights, pools)
    neighbourhood = grid_of(pools_m, NEIGHBOURHOOD_RADII * radius_m)
    modes_m, is_settled, iterations = _climb(
        neighbourhood, pools_m, pool_weights, SETTLED_RADII * radius_m, max_iterations
    )

    heaviest_first = np.argsort(-pool_weights, kind="stable")
    labels = _gather(grid_of(xyz_m, radius_m), modes_m, heaviest_first[is_settled[heaviest_first]], pools)
    left = labels == NO_CLUSTER
    labels[left] = labels.max() + 1 + leader(xyz_m[left], radius_m)
    return Shifted(labels, iterations, int(left.sum()))


@njit(cache=True)
def _climb(
    grid: Grid, xyz_m: NDArray, weights: NDArray, settled_m: float, max_iterations: int
) -> tuple[NDArray, NDArray, int]:
    """Where each point ended, which of them had stopped moving, and after how many iterations."""
    modes_m, is_settled = xyz_m.copy(), np.zeros(len(xyz_m), np.bool_)
    near, iterations = np.empty(len(xyz_m), np.intp), 0
    while not is_settled.all() and iterations < max_iterations:
        iterations += 1
        for index in np.flatnonzero(~is_settled):
            rows, moved_m2 = around(grid, modes_m[index], near), 0.0
            for axis in range(3):
                total_m = weight = 0.0
                for row in rows:
                    total_m += weights[row] * xyz_m[row, axis]
                    weight += weights[row]
                moved_m2 += (total_m / weight - modes_m[index, axis]) ** 2
                modes_m[index, axis] = total_m / weight
            is_settled[index] = moved_m2 < settled_m**2
    return modes_m, is_settled, iterations


class Round(NamedTuple):
    radius_m: float
    min_size: float


ROUNDS = (Round(20.0, 2.0), Round(50.0, 2.0), Round(100.0, 3.0), Round(250.0, 3.0), Round(500.0, 4.0))


def adaptive_radius(xyz_m: NDArray, accuracy_m: NDArray, sizes: NDArray) -> Pieces[Labels]:
    """Mean shift in rounds of growing radius and minimum size, merging each new cluster into one that it overlaps.

    A cluster's size is the sum of its points' `sizes`. Unlike the paper's, a round takes only the points still left
    whose accuracy suits its radius: otherwise the last round would melt a street of well-located shops into one.
    """
    labels = np.full(len(xyz_m), NO_CLUSTER, np.intp)
    accuracy_m = np.clip(accuracy_m, MIN_ACCURACY_M, ROUNDS[-1].radius_m)
    kept_m, kept_sizes, kept_radii_m = np.empty((0, 3)), np.empty(0), np.empty(0)
    for radius_m, min_size in ROUNDS:
        suited = (accuracy_m <= radius_m) & (radius_m <= np.maximum(ONE_PLACE_WITHIN_M, 5 * accuracy_m))
        rows = np.flatnonzero(suited & (labels == NO_CLUSTER))
        if len(rows) == 0:
            continue
        yield
        local = mean_shift(xyz_m[rows], accuracy_m[rows], radius_m).labels
        new_sizes = np.bincount(local, sizes[rows])
        largest_first = np.argsort(-new_sizes, kind="stable")
        earlier_count = len(kept_m)
        all_m = np.vstack([kept_m, centres_of(xyz_m[rows], 1 / accuracy_m[rows], local)[largest_first]])
        all_sizes = np.concatenate([kept_sizes, new_sizes[largest_first]])
        radii_m = np.concatenate([kept_radii_m, np.full(len(new_sizes), radius_m)])
        reaches_m = np.maximum(radii_m + radius_m, ONE_PLACE_WITHIN_M)
        merged, is_kept = _merge(grid_of(all_m, reaches_m.max()), all_m, reaches_m, all_sizes, earlier_count, min_size)
        labels[rows] = merged[earlier_count + np.argsort(largest_first)[local]]
        kept_m, kept_sizes, kept_radii_m = all_m[is_kept], all_sizes[is_kept], radii_m[is_kept]
    return labels


@njit(cache=True)
def _merge(
    grid: Grid, centres_m: NDArray, reaches_m: NDArray, sizes: NDArray, kept_count: int, min_size: float
) -> tuple[Labels, NDArray]:
    """Each cluster after those already kept joins the likeliest kept one that it overlaps, or is kept if large enough.

    Centres stay put, so that merging cannot creep along a street.
    """
    labels, near = np.arange(len(centres_m)), np.empty(len(centres_m), np.intp)
    is_kept = labels < kept_count
    for new in range(kept_count, len(centres_m)):
        labels[new], best = NO_CLUSTER, -1.0
        for other in around(grid, centres_m[new], near):
            if is_kept[other]:
                apart = squared_m2(centres_m[other], centres_m[new]) / reaches_m[other] ** 2
                if apart <= 1 and sizes[other] * np.exp(-4 * apart) > best:
                    labels[new], best = labels[other], sizes[other] * np.exp(-4 * apart)
        if labels[new] == NO_CLUSTER and sizes[new] >= min_size:
            labels[new], is_kept[new] = kept_count, True
            kept_count += 1
    return labels, is_kept
