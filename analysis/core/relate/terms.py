"""What the test is asked, and what it answers."""

import math
from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

LEVEL = 0.95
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
    """Benjamini-Hochberg: the smallest k tails stand if the k-th is below k / n of the rate."""
    ordered = np.sort(tails)
    standing = ordered[ordered < rate * np.arange(1, len(tails) + 1) / max(len(tails), 1)]
    return tails <= standing.max(initial=-1)


@dataclass(frozen=True, slots=True, eq=False)
class Outcome:
    moments: int  # At which both positions are known.
    meetings: int
    expected: float
    attraction: float
    arrangements: float  # How many the null model has to choose from.
    counts: NDArray  # The meetings of each permutation that was counted to its end.

    @property
    def avoidance(self) -> float:
        return 1 - self.attraction

    @property
    def smallest_tail(self) -> float:
        """The actual arrangement always ties with itself, so no significance can be nearer to 1 than this."""
        return 0.5 / self.arrangements

    @property
    def verdict(self) -> Verdict:
        """For a pair that is tested alone."""
        if 1 - self.smallest_tail <= LEVEL:
            return Verdict.TOO_LITTLE_DATA
        if self.attraction > LEVEL:
            return Verdict.ATTRACT
        return Verdict.AVOID if self.avoidance > LEVEL else Verdict.NONE
