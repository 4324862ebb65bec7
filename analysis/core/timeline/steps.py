"""A thinned line as the steps between its points. Finding trips is labelling each step."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import distance_m
from analysis.core.items import TRACK_POINT, Mode
from analysis.core.timeline.fixes import Fixes
from analysis.core.timeline.visits import positions_deg

MODES = tuple(Mode)  # A step's label is an index into this, or one of the two below.
NO_TRIP = -1  # A visit or a gap.
UNDECIDED = -2
BOAT, LIFT = MODES.index(Mode.BOAT), MODES.index(Mode.LIFT)
FLIGHT, UNKNOWN = MODES.index(Mode.FLIGHT), MODES.index(Mode.UNKNOWN)


@dataclass(frozen=True, slots=True)
class Steps:
    """Step i runs from point i to point i + 1."""

    line: Fixes
    track: NDArray[np.void]  # The same points, as TRACK_POINTs.
    metres: NDArray[np.float64]
    seconds: NDArray[np.float64]
    speed_mps: NDArray[np.float64]
    is_visit: NDArray[np.bool_]
    label: NDArray[np.int8]
    starts_trip: NDArray[np.bool_]  # Even if the step before has the same label.

    @classmethod
    def along(cls, line: Fixes, is_visit: NDArray[np.bool_]) -> Self:
        track = np.empty(len(line), TRACK_POINT)
        track["time_ms"], track["accuracy_m"] = line["time_ms"], line["accuracy_m"]
        track["lat_deg"], track["lon_deg"] = lat_deg, lon_deg = positions_deg(line)
        metres = distance_m(lat_deg[:-1], lon_deg[:-1], lat_deg[1:], lon_deg[1:])
        seconds = np.diff(line["time_ms"]) / 1000
        label = np.where(is_visit | (seconds == 0), NO_TRIP, UNDECIDED).astype(np.int8)
        return cls(
            line, track, metres, seconds, metres / np.maximum(seconds, 1), is_visit, label, np.zeros(len(label), bool)
        )

    def position(self, point: int) -> tuple[float, float]:
        return self.track[point].item()[1:3]

    def trips(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first and last point of each run of steps with one label, visits and gaps left out."""
        changes = np.r_[True, self.label[1:] != self.label[:-1]][: len(self.label)]
        firsts = np.flatnonzero(changes | self.starts_trip)
        is_trip = self.label[firsts] != NO_TRIP
        return firsts[is_trip], np.r_[firsts, len(self.label)][1:][is_trip]


def runs(mask: NDArray[np.bool_]) -> NDArray[np.intp]:
    """The start and stop of each run of True, shape (n, 2)."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)
