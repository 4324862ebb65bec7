"""The paper's null model: every order of one track's moments is equally likely.

A shuffle matches the moments of one track with those of the other at random. Sort the positions into kinds:

- *far*: never near the other track, so it meets no one. This is the paper's first pruning.
- a *crowd*: inside a ball as wide as the distance asked, such as a home. It meets all of that crowd.
- a crowd's *fringe*: outside the ball, but within reach of it.
- *loose*: any other.

How many of each kind are matched with each other kind follows the hypergeometric distribution. For most pairs of
kinds that number says it all, and only the rest are drawn one by one and measured. The counts have exactly the
distribution of plain shuffles.
"""

from itertools import islice

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analysis.core.relate.clock import Pair
from analysis.core.relate.crowds import crowds, is_within, may_be_near

FAR, LOOSE = 0, 1  # Then come each crowd and its fringe.
MOST_CROWDS = 4
SMALLEST_CROWD = 1000  # Fewer are quicker to draw one by one.
TO_THE_END = -1

# As shares of the distance asked, with a little to spare for rounding.
CROWD_RADIUS, FRINGE_RADIUS, CROWDS_APART = 0.499, 1.501, 3.003


class Shuffler:
    def __init__(self, pair: Pair, *, prune: bool = True, smallest_crowd: int = SMALLEST_CROWD) -> None:
        a_m, b_m = (xyz_m.transpose(0, 2, 1)[pair.is_shared] for xyz_m in (pair.a_m, pair.b_m))
        kinds = _kinds(a_m, b_m, pair.within_m, smallest_crowd) if prune else np.full(2 * len(a_m), LOOSE)
        kind_count = 2 * (kinds.max() // 2 + 1)
        a_kinds, b_kinds = np.split(kinds, 2)
        self.a_m, self.b_m = a_m[np.argsort(a_kinds, kind="stable")], b_m[np.argsort(b_kinds, kind="stable")]
        self.a_sizes, self.b_sizes = (np.bincount(track, minlength=kind_count) for track in (a_kinds, b_kinds))
        self.within_m2 = np.float32(pair.within_m**2)

        self.crowds = np.arange(2, kind_count, 2)
        self.is_unsure = np.zeros((kind_count, kind_count), bool)
        self.is_unsure[LOOSE::2, LOOSE::2] = True  # The loose and the fringes, among themselves.
        self.is_unsure[self.crowds, self.crowds + 1] = self.is_unsure[self.crowds + 1, self.crowds] = True

    def counts(self, permutations: int, rng: np.random.Generator, settle_at: int = TO_THE_END) -> NDArray[np.int64]:
        """The meetings of each shuffle.

        With `settle_at`, a shuffle stops once it must end above or below that number, which is the paper's second
        pruning. Its count is then right only in which side it is on.
        """
        tables = _match_kinds(self.a_sizes, self.b_sizes, permutations, rng)
        counts = tables[:, self.crowds, self.crowds].sum(axis=1)
        tables *= self.is_unsure
        starts = np.cumsum([[0, *self.a_sizes], [0, *self.b_sizes]], axis=1)
        seeds = rng.integers(2**64, size=permutations, dtype=np.uint64)
        _measure(counts, tables, self.a_m, self.b_m, starts, self.within_m2, settle_at, seeds)
        return counts


def _kinds(a_m: NDArray, b_m: NDArray, within_m: float, smallest_crowd: int) -> NDArray[np.int64]:
    near = np.flatnonzero(np.concatenate([may_be_near(a_m, b_m, within_m), may_be_near(b_m, a_m, within_m)]))
    near_m = np.concatenate([a_m, b_m])[near]
    kinds = np.full(2 * len(a_m), FAR)
    kinds[near] = LOOSE
    centres_m = crowds(near_m, CROWD_RADIUS * within_m, CROWDS_APART * within_m, smallest_crowd)
    for number, centre_m in enumerate(islice(centres_m, MOST_CROWDS), 1):
        kinds[near[is_within(near_m, centre_m, FRINGE_RADIUS * within_m)]] = 2 * number + 1
        kinds[near[is_within(near_m, centre_m, CROWD_RADIUS * within_m)]] = 2 * number
    return kinds


def _match_kinds(a_sizes: NDArray, b_sizes: NDArray, permutations: int, rng: np.random.Generator) -> NDArray[np.int64]:
    """For each shuffle, a table of how many of each kind in one track are dealt each kind of the other."""
    tables = np.zeros((permutations, len(a_sizes), len(b_sizes)), np.int64)
    left = np.tile(b_sizes, (permutations, 1))
    for a_kind in np.flatnonzero(a_sizes):
        wanted, others = np.full(permutations, a_sizes[a_kind]), left.sum(axis=1)
        for b_kind in np.flatnonzero(b_sizes):
            others -= left[:, b_kind]
            tables[:, a_kind, b_kind] = dealt = rng.hypergeometric(left[:, b_kind], others, wanted)
            left[:, b_kind] -= dealt
            wanted -= dealt
    return tables


@njit(cache=True, nogil=True)
def _measure(
    counts: NDArray,
    tables: NDArray,
    a_m: NDArray,
    b_m: NDArray,
    starts: NDArray,
    within_m2: np.float32,
    settle_at: int,
    seeds: NDArray,
) -> None:
    """Draw the matches that the tables ask for, and add those that are meetings to the counts.

    Within each kind the draws are the first steps of a Fisher-Yates shuffle, which is fair from any starting order.
    """
    a_order, b_order = np.arange(len(a_m)).astype(np.uint32), np.arange(len(b_m)).astype(np.uint32)
    for shuffle, table in enumerate(tables):
        a_next, b_next = starts[0].copy(), starts[1].copy()
        met, left, seed = counts[shuffle], table.sum(), seeds[shuffle]
        for a_kind, b_kind in np.ndindex(table.shape):
            a_stop, b_stop, wanted = starts[0, a_kind + 1], starts[1, b_kind + 1], table[a_kind, b_kind]
            a_first, b_first = a_next[a_kind], b_next[b_kind]
            for step in range(wanted):
                if settle_at != TO_THE_END and not met <= settle_at <= met + left:
                    break
                i, j = a_first + step, b_first + step
                a_pick, b_pick = _pick(seed, 2 * left, i, a_stop), _pick(seed, 2 * left + 1, j, b_stop)
                a, b = a_order[a_pick], b_order[b_pick]
                a_order[a_pick], b_order[b_pick], a_order[i], b_order[j] = a_order[i], b_order[j], a, b
                x, y, z = a_m[a, 0] - b_m[b, 0], a_m[a, 1] - b_m[b, 1], a_m[a, 2] - b_m[b, 2]
                met += x * x + y * y + z * z <= within_m2
                left -= 1
            a_next[a_kind] += wanted
            b_next[b_kind] += wanted
        counts[shuffle] = met


@njit(cache=True, nogil=True)
def _pick(seed: np.uint64, draw: int, lowest: int, stop: int) -> int:
    """A random index, by SplitMix64, which takes a fraction of the time of a call to NumPy's generator."""
    bits = seed + np.uint64(draw) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return lowest + int(np.int64(bits >> np.uint64(11)) * 2.0**-53 * (stop - lowest))
