"""The way that a trip took, as three positions by which other trips along it are known, in either direction."""

import math
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from analysis.core.corrections import Correction
from analysis.core.geo import distance_m, to_degrees, to_xyz_m
from analysis.core.items import Position
from analysis.core.timeline.meant import given

STRAY_SHARE = 0.15  # Of a way's length. Sparse points cut its corners, and blur where a ride began.
LEAST_STRAY_M, MOST_END_STRAY_M = 100.0, 1000.0


class Way(NamedTuple):
    start: Position
    midway: Position  # By distance. It tells two ways between the same ends apart, and one loop from another.
    end: Position

    @classmethod
    def along(cls, track: NDArray[np.void]) -> Self:
        xyz_m = to_xyz_m(track["lat_deg"], track["lon_deg"])
        along_m = np.r_[0, np.cumsum(np.linalg.norm(np.diff(xyz_m, axis=0), axis=1))]
        midway = to_degrees(np.array([np.interp(along_m[-1] / 2, along_m, axis) for axis in xyz_m.T]))
        start, end = (Position(*track[point].item()[1:3]) for point in (0, -1))
        return cls(start, Position(*(round(float(deg), 7) for deg in midway)), end)

    @classmethod
    def named_by(cls, correction: Correction) -> Self:
        return cls(given(correction.at), given(correction.seen), given(correction.to))

    @property
    def stray_m(self) -> float:
        length_m = distance_m(*self.start, *self.midway) + distance_m(*self.midway, *self.end)
        return max(STRAY_SHARE * float(length_m), LEAST_STRAY_M)

    @property
    def end_stray_m(self) -> float:
        return min(self.stray_m, MOST_END_STRAY_M)

    def is_at_an_end(self, points: NDArray[np.void]) -> NDArray[np.bool_]:
        away_m = (distance_m(points["lat_deg"], points["lon_deg"], *end) for end in (self.start, self.end))
        return np.minimum(*away_m) <= self.end_stray_m

    def off_m(self, track: NDArray[np.void]) -> float:
        """How far a track's ends are from the way's, or infinity if it does not go this way."""
        other = Way.along(track)
        off_m = min(
            max(float(distance_m(*self.start, *start)), float(distance_m(*self.end, *end)))
            for start, end in ((other.start, other.end), (other.end, other.start))
        )
        is_same = off_m <= self.end_stray_m and distance_m(*self.midway, *other.midway) <= self.stray_m
        return off_m if is_same else math.inf
