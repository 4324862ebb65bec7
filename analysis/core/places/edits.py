"""What a person's corrections make of the places that were found.

A correction is about the nearest place within its reach. That reach stops short of the next place, so a correction
whose own place is gone has no effect, and waits in case the place comes back.
"""

from collections.abc import Iterable, Sequence
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction, Edit
from analysis.core.geo import to_xyz_m
from analysis.core.items import Position
from analysis.core.places.items import ONE_PLACE_WITHIN_M, Category

ANCHOR_WITHIN_M = 150.0  # The farthest that a place may lie from a position that is said to be there.
LEAST_DRIFT_M = 75.0  # How far the centre of even a well-located place may shift as its visits come and go.
SHARE_TO_NEIGHBOUR = 2 / 3  # The rest of the way is left for the neighbour's own drift.


def reach_m(apart_m: Sequence[float], drift_m: float) -> float:
    """How far a correction may look for its place, given its distances to the places around it, nearest first."""
    own_m, neighbour_m, *_ = *apart_m, inf
    allowed_m = min(max(drift_m, LEAST_DRIFT_M), SHARE_TO_NEIGHBOUR * (neighbour_m - own_m))
    return min(float(np.ceil(own_m + allowed_m)) + 1, ANCHOR_WITHIN_M)


class Subject(NamedTuple):
    """The place that one position of a correction is about, and the reach that tells it from its neighbours."""

    label: int
    reach_m: float


class EditedPlaces:
    """Places by label: where each is, which it has joined, and what the person has said about it."""

    def __init__(self, found_m: NDArray, is_pinned: NDArray | None = None) -> None:
        """`is_pinned` marks the places whose every visit the person put there."""
        self.centres_m = found_m.copy()
        self.is_pinned = np.zeros(len(found_m), bool) if is_pinned is None else is_pinned
        self.joined = np.arange(len(found_m))
        self.names: dict[int, str] = {}
        self.categories: dict[int, Category] = {}
        self.hidden: set[int] = set()
        self.edited: set[int] = set()
        self.merged_by_hand: list[int] = []

    def around(self, position_m: NDArray, within_m: float) -> tuple[list[int], list[float]]:
        """The labels within a distance and how far off each is, nearest first."""
        labels = np.flatnonzero(np.abs(self.centres_m[:, 2] - position_m[2]) <= within_m)
        apart_m = np.linalg.norm(self.centres_m[labels] - position_m, axis=1)
        order = np.argsort(apart_m, kind="stable")[: np.count_nonzero(apart_m <= within_m)]
        return labels[order].tolist(), apart_m[order].tolist()

    def nearest(self, position_m: NDArray, within_m: float = ANCHOR_WITHIN_M) -> int | None:
        return next(iter(self.around(position_m, within_m)[0]), None)

    def merge(self, source: int, target: int) -> None:
        if source != target:
            self.joined[self.joined == source] = target
            self.centres_m[source] = np.inf
            self.is_pinned[target] &= self.is_pinned[source]

    def apply(self, correction: Correction) -> list[Subject | None]:
        """Returns what it is about: the place at `at`, and for a merge also the one at `to`."""
        subjects = [self._subject(*anchor) for anchor in _anchors(correction)]
        labels = [subject.label for subject in subjects if subject]
        if len(labels) < len(subjects):
            return subjects
        label = labels[0]
        self.edited.add(label)
        match correction.edit:
            case Edit.RENAME_PLACE:
                self.names[label] = correction.text
            case Edit.CATEGORISE_PLACE:
                self.categories[label] = Category(correction.text)
            case Edit.HIDE_PLACE:
                self.hidden.add(label)
            case Edit.MOVE_PLACE if correction.to:
                self._move(label, to_xyz_m(*correction.to))
            case Edit.MERGE_PLACES if labels[1] != label:
                self.merge(label, labels[1])
                self.merged_by_hand.append(label)
        return subjects

    def _subject(self, position: Position | None, within_m: float | None) -> Subject | None:
        if position is None:
            return None
        labels, apart_m = self.around(to_xyz_m(*position), 2 * ANCHOR_WITHIN_M)
        if not labels or apart_m[0] > (within_m or ANCHOR_WITHIN_M):
            return None
        return Subject(labels[0], reach_m(apart_m, ANCHOR_WITHIN_M))

    def _move(self, label: int, position_m: NDArray) -> None:
        # Visits that the person gave to this place after moving it lie at the new position, in a cluster of their own.
        there = self.nearest(position_m, ONE_PLACE_WITHIN_M)
        if there is not None and self.is_pinned[there]:
            self.merge(there, label)
        self.centres_m[label] = position_m


def _anchors(correction: Correction) -> Iterable[tuple[Position | None, float | None]]:
    yield correction.at, correction.at_within_m
    if correction.edit == Edit.MERGE_PLACES:
        yield correction.to, correction.to_within_m
