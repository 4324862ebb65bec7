"""The test of one pair: do they meet more, or less, than when one history is rearranged?"""

import math

import numpy as np
from numpy.typing import NDArray

from analysis.core.relate.clock import Pair, Series, pair_up
from analysis.core.relate.day_swaps import shifted, swapped
from analysis.core.relate.shuffle import Shuffler
from analysis.core.relate.terms import PERMUTATIONS, Null, Outcome

SEED = 2014
WHOLE_SHUFFLES = 3000  # Counted to their end, for the expected value and the histogram.
DECIMALS = 6  # Sums that differ only beyond these are ties.


def relate(
    a: Series, b: Series, within_m: float, null: Null = Null.ROUTINE, permutations: int = PERMUTATIONS
) -> Outcome:
    pair = pair_up(a, b, within_m)
    moments, meetings = int(pair.is_shared.sum()), int(pair.is_meeting.sum())
    rng = np.random.default_rng(SEED)
    if not moments:
        return Outcome(0, 0, 0.0, 0.5, 1, np.zeros(0))
    if null == Null.SHUFFLE:
        return _by_shuffles(pair, moments, meetings, permutations, rng)
    swaps = shifted(pair) if null == Null.SHIFT else swapped(pair, (a.changes, b.changes), permutations, rng)
    expected = meetings - swaps.actual_surplus
    counts = np.clip(expected + swaps.surplus, 0, moments).round(DECIMALS)
    expected = min(max(expected, 0.0), moments)
    tied_share = float(np.mean(counts == meetings))
    return Outcome(moments, meetings, expected, attraction(counts, meetings), swaps.arrangements, counts, tied_share)


def attraction(counts: NDArray, meetings: int) -> float:
    """The share of permutations with fewer meetings, and half of those with as many, as in the authors' program."""
    return float(((counts < meetings).sum() + (counts == meetings).sum() / 2) / len(counts))


def _by_shuffles(pair: Pair, moments: int, meetings: int, permutations: int, rng: np.random.Generator) -> Outcome:
    shuffler = Shuffler(pair)
    whole = shuffler.counts(min(permutations, WHOLE_SHUFFLES), rng)
    settled = shuffler.counts(permutations - len(whole), rng, settle_at=meetings)
    counts, arrangements = np.concatenate([whole, settled]), math.factorial(min(moments, 20))
    significance, tied_share = attraction(counts, meetings), float(np.mean(counts == meetings))
    return Outcome(moments, meetings, float(whole.mean()), significance, arrangements, whole, tied_share)
