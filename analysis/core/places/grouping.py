"""Which visits are to the same place: clustering first, then the person's own word."""

from collections import defaultdict

import numpy as np

from analysis.core.places.clustering import MIN_ACCURACY_M, NO_CLUSTER, ROUNDS, Labels, adaptive_radius, centres_of
from analysis.core.places.edits import EditedPlaces
from analysis.core.places.vague import GHOST_WITHIN_M
from analysis.core.places.visit_columns import VisitColumns
from base.pieces import Pieces
from base.times import MINUTE_MS

SIZE_UNIT_MS = 10 * MINUTE_MS  # So a place takes 20 minutes if well located, and 40 if only a cell tower knows.
NAMESAKE_WITHIN_M = 300.0


def cluster_visits(columns: VisitColumns) -> Pieces[Labels]:
    """The waits at one airport are one cluster, however far apart."""
    vouched_for = columns.pinned | (columns.reported_name != "") | (columns.reported_label != "")
    measured_ms = np.where(columns.measured_ms, columns.measured_ms, columns.duration_ms)
    sizes = np.where(vouched_for, ROUNDS[-1].min_size, measured_ms / SIZE_UNIT_MS)
    in_town = columns.airport == ""

    labels = np.full(len(columns), NO_CLUSTER, np.intp)
    labels[in_town] = yield from adaptive_radius(columns.xyz_m[in_town], columns.accuracy_m[in_town], sizes[in_town])
    labels[~in_town] = labels.max() + 1 + np.unique(columns.airport[~in_town], return_inverse=True)[1]
    yield
    return labels


class Grouping(EditedPlaces):
    """A label for each visit, besides what is known of each label."""

    def __init__(self, columns: VisitColumns, clusters: Labels) -> None:
        self.columns, self.clusters = columns, clusters
        placed = clusters != NO_CLUSTER
        weights = np.maximum(columns.accuracy_m, MIN_ACCURACY_M) ** -2.0
        self.found_m = centres_of(columns.xyz_m[placed], weights[placed], clusters[placed])
        super().__init__(self.found_m, np.bincount(clusters[placed], ~columns.pinned[placed]) == 0)
        self._merge_namesakes()

    @property
    def labels(self) -> Labels:
        return np.append(self.joined, NO_CLUSTER)[self.clusters]

    def _merge_namesakes(self) -> None:
        """Both ends of a large station are one place if a file gives them one name; two far-off branches are not."""
        labels_by_name: dict[str, list[int]] = defaultdict(list)
        named = (self.columns.reported_name != "") & ~self.columns.pinned & (self.clusters != NO_CLUSTER)
        for name, cluster in zip(self.columns.reported_name[named], self.clusters[named].tolist(), strict=True):
            labels, label = labels_by_name[name], int(self.joined[cluster])
            if label in labels:
                continue
            apart_m = np.linalg.norm(self.centres_m[labels] - self.centres_m[label], axis=1) if labels else None
            if apart_m is not None and apart_m.min() <= NAMESAKE_WITHIN_M:
                self.merge(label, labels[apart_m.argmin()])
            else:
                labels.append(label)

    def absorb_ghosts(self, anchors: set[int]) -> None:
        """Give homes and workplaces the visits nearby that are too vague to be told from them (the paper's 3.3.3)."""
        for anchor in sorted(anchors):
            labels = self.labels
            apart_m = np.linalg.norm(self.columns.xyz_m - self.centres_m[anchor], axis=1)
            could_be_there = (apart_m <= GHOST_WITHIN_M + 2 * self.columns.accuracy_m) & ~self.columns.pinned
            for label in set(labels[could_be_there].tolist()) - anchors - self.edited - {NO_CLUSTER}:
                # A few well-located visits show that a neighbouring café is real, however many are vague.
                if could_be_there[labels == label].mean() > 0.75:
                    self.merge(label, anchor)
            self.clusters[could_be_there & (labels == NO_CLUSTER)] = anchor
