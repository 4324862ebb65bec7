"""What the test is asked, and what it answers."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.95  # The paper's bar for a significance that is worth showing.
TAIL = 0.025  # For a verdict. It can go either way, so chance gives one to 5% of unrelated pairs.
FALSE_DISCOVERY_RATE = 0.05
DEFAULT_WITHIN_M = 100
WITHIN_LIMITS_M = (1, 100_000)
EVERY_LIMITS_MINUTES = (1, 1440)


class Null(StrEnum):
    """How to rearrange one history, so that any reaction to the other is lost."""

    ROUTINE = "routine"
    SHIFT = "shift"
    SHUFFLE = "shuffle"


class Verdict(StrEnum):
    ATTRACT = "attract"
    AVOID = "avoid"
    NONE = "none"
    TOO_LITTLE_DATA = "too_little_data"


def permutations_needed(error: float = 0.1, tail: float = 0.05, doubt: float = 0.05) -> int:
    """The paper's bound: enough to estimate a probability of `tail` within that relative error, but for `doubt`."""
    return math.ceil(4 / (error**2 * tail) * math.log(2 / doubt))


PERMUTATIONS = permutations_needed()


def discoveries(tails: NDArray, rate: float = FALSE_DISCOVERY_RATE) -> NDArray[np.bool_]:
    """Benjamini-Hochberg: the smallest k tails stand if the k-th is at most k / n of the rate."""
    ordered = np.sort(tails)
    standing = ordered[ordered <= rate * np.arange(1, len(tails) + 1) / max(len(tails), 1)]
    return tails <= standing.max(initial=-1)


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    moments: int  # At which both positions are known.
    meetings: int
    expected: float
    attraction: float
    arrangements: float  # How many the null model has to choose from.
    counts: NDArray  # The meetings of each permutation that was counted to its end.
    tied_share: float = 0  # Of the permutations, those with exactly as many meetings.

    @property
    def avoidance(self) -> float:
        return 1 - self.attraction

    def tail(self, direction: Verdict) -> float:
        """The chance of a result as far that way. Halving the ties, as the significances do, would understate it."""
        beyond = self.avoidance if direction == Verdict.ATTRACT else self.attraction
        return max(round(beyond + self.tied_share / 2, 12), self.smallest_tail)

    @property
    def smallest_tail(self) -> float:
        """The actual arrangement always ties with itself."""
        return 1 / self.arrangements

    @property
    def verdict(self) -> Verdict:
        """For a pair that is tested alone."""
        if self.smallest_tail > TAIL:
            return Verdict.TOO_LITTLE_DATA
        return next((way for way in (Verdict.ATTRACT, Verdict.AVOID) if self.tail(way) <= TAIL), Verdict.NONE)


def strength(moments: int, meetings: int, expected: float) -> float:
    """The share of their time that a pair spends together beyond what is expected, or short of it. It is no test."""
    return (meetings - expected) / max(moments, 1)
