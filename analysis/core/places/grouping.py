"""Which visits are to the same place: clustering first, then the person's own word."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction, Edit
from analysis.core.geo import to_xyz_m
from analysis.core.items import Visit
from analysis.core.places.clustering import MIN_ACCURACY_M, NO_CLUSTER, ROUNDS, SAME_SPOT_M, adaptive_radius, centres_of
from analysis.core.places.items import Category
from analysis.core.places.visit_columns import VisitColumns
from base.times import MINUTE_MS

SIZE_UNIT_MS = 10 * MINUTE_MS  # So a place takes 20 minutes if well located, and 40 if only a cell tower knows.
ANCHOR_WITHIN_M = 150.0  # How far a place's centre may drift from where a correction found it.
NAMESAKE_WITHIN_M = 300.0
GHOST_WITHIN_M = 75.0  # Plus twice the accuracy: see `absorb_ghosts`.


class Grouping:
    """A label for each visit, and for each label a centre and what the person has said about it."""

    def __init__(self, visits: Sequence[Visit], columns: VisitColumns) -> None:
        self.columns = columns
        self.corrected = np.array([visit.corrected for visit in visits], bool)
        vouched_for = self.corrected | np.array([bool(visit.reported_name or visit.reported_label) for visit in visits])
        sizes = np.where(vouched_for, ROUNDS[-1].min_size, columns.duration_ms / SIZE_UNIT_MS)
        airports = np.array([visit.airport for visit in visits])
        in_town = airports == ""

        self.labels = np.full(len(visits), NO_CLUSTER, np.intp)
        self.labels[in_town] = adaptive_radius(columns.xyz_m[in_town], columns.accuracy_m[in_town], sizes[in_town])
        self.labels[~in_town] = self.labels.max() + 1 + np.unique(airports[~in_town], return_inverse=True)[1]

        placed = self.labels != NO_CLUSTER
        weights = np.maximum(columns.accuracy_m, MIN_ACCURACY_M) ** -2.0
        self.centres_m = centres_of(columns.xyz_m[placed], weights[placed], self.labels[placed])
        self.names: dict[int, str] = {}
        self.categories: dict[int, Category] = {}
        self.hidden: set[int] = set()
        self.edited: set[int] = set()
        self._merge_namesakes(visits)

    def _merge_namesakes(self, visits: Sequence[Visit]) -> None:
        """Both ends of a large station are one place if a file gives them one name; two far-off branches are not."""
        labels_by_name: dict[str, list[int]] = {}
        for row, visit in enumerate(visits):
            if visit.reported_name and not visit.corrected and self.labels[row] != NO_CLUSTER:
                labels, label = labels_by_name.setdefault(visit.reported_name, []), int(self.labels[row])
                apart_m = np.linalg.norm(self.centres_m[labels] - self.centres_m[label], axis=1)
                if (apart_m <= NAMESAKE_WITHIN_M).any():
                    self.merge(label, labels[apart_m.argmin()])
                else:
                    labels.append(label)

    def nearest(self, spot_m: NDArray, within_m: float = ANCHOR_WITHIN_M) -> int | None:
        apart_m = np.linalg.norm(self.centres_m - spot_m, axis=1)
        return int(apart_m.argmin()) if (apart_m <= within_m).any() else None

    def merge(self, source: int, target: int) -> None:
        if source != target:
            self.labels[self.labels == source] = target
            self.centres_m[source] = np.inf

    def apply(self, corrections: Iterable[Correction]) -> None:
        """A correction whose place has no visits left waits, in case they come back."""
        for correction in corrections:
            label = None if correction.at is None else self.nearest(to_xyz_m(*correction.at))
            if label is None:
                continue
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
                case Edit.MERGE_PLACES if correction.to:
                    target = self.nearest(to_xyz_m(*correction.to))
                    self.merge(label, label if target is None else target)

    def _move(self, label: int, spot_m: NDArray) -> None:
        # Visits that the person gave to this place after moving it lie at the new spot, in a cluster of their own.
        there = self.nearest(spot_m, SAME_SPOT_M)
        if there is not None and self.corrected[self.labels == there].all():
            self.merge(there, label)
        self.centres_m[label] = spot_m

    def absorb_ghosts(self, anchors: set[int]) -> None:
        """Give homes and workplaces the visits nearby that are too vague to be told from them (the paper's 3.3.3)."""
        for anchor in sorted(anchors):
            apart_m = np.linalg.norm(self.columns.xyz_m - self.centres_m[anchor], axis=1)
            could_be_there = (apart_m <= GHOST_WITHIN_M + 2 * self.columns.accuracy_m) & ~self.corrected
            for label in set(self.labels[could_be_there].tolist()) - anchors - self.edited - {NO_CLUSTER}:
                # A few well-located visits show that a neighbouring café is real, however many are vague.
                if could_be_there[self.labels == label].mean() > 0.75:
                    self.merge(label, anchor)
            self.labels[could_be_there & (self.labels == NO_CLUSTER)] = anchor

    def members(self) -> dict[int, NDArray[np.intp]]:
        """Each place's visits, in time order."""
        order = np.argsort(self.labels, kind="stable")
        labels, firsts = np.unique(self.labels[order], return_index=True)
        groups = zip(labels.tolist(), np.split(order, firsts[1:]), strict=True)
        return {label: rows for label, rows in groups if label != NO_CLUSTER}
