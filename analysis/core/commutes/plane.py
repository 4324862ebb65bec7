"""Lines on a flat map of one region. A spot is a complex number: metres east, plus i times metres north."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.geo import to_xyz_m

type Spots = NDArray[np.complex128]

CELLS_AT_ONCE = 50_000  # Of a table of spots against segments, so that it stays in the processor's cache.


class Plane:
    """Touches the earth at one position, and so knows no date line."""

    def __init__(self, lat_deg: float, lon_deg: float) -> None:
        lat, lon = np.radians([lat_deg, lon_deg])
        east = np.array([-np.sin(lon), np.cos(lon), 0.0])
        north = np.array([-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)])
        self._axes = east + 1j * north

    def spots(self, lat_deg: ArrayLike, lon_deg: ArrayLike) -> Spots:
        return (to_xyz_m(lat_deg, lon_deg) * self._axes).sum(axis=-1)

    def line(self, path: NDArray) -> Spots:
        """From (lon, lat) rows."""
        return self.spots(path[:, 1], path[:, 0])

    def track(self, track: NDArray[np.void]) -> Spots:
        return self.spots(track["lat_deg"], track["lon_deg"])


class Nearest(NamedTuple):
    """For each spot, where a line comes closest to it."""

    off_m: NDArray
    segment: NDArray[np.intp]
    share: NDArray  # How far along that segment, from 0 to 1.

    def along_m(self, line: Spots) -> NDArray:
        return np.interp(self.segment + self.share, np.arange(len(line)), reach_m(line))


def reach_m(line: Spots) -> NDArray:
    """The length of a line up to each of its corners."""
    return np.concatenate([[0.0], np.abs(np.diff(line)).cumsum()])


def nearest(spots: Spots, line: Spots) -> Nearest:
    starts, steps = line[:-1], np.diff(line)
    segment = np.empty(len(spots), np.intp)
    rows = max(CELLS_AT_ONCE // len(steps), 1)
    for first in range(0, len(spots), rows):
        segment[first : first + rows] = _squared_off(spots[first : first + rows, None] - starts, steps)[0].argmin(
            axis=1
        )
    squared, share = _squared_off(spots - starts[segment], steps[segment])
    return Nearest(np.sqrt(squared), segment, share)


def segments_within(spots: Spots, line: Spots, within_m: NDArray) -> NDArray[np.intp]:
    """For each spot, the first and the last segment within its distance; -1 twice if none is."""
    starts, steps = line[:-1], np.diff(line)
    found = (
        np.flatnonzero(_squared_off(spot - starts, steps)[0] <= m**2) for spot, m in zip(spots, within_m, strict=True)
    )
    return np.array([near[[0, -1]] if len(near) else (-1, -1) for near in found])


def _squared_off(spots: Spots, steps: Spots) -> tuple[NDArray, NDArray]:
    """The squared distance from segments that start at 0, and the share of each at which it is least."""
    share = (spots * (steps.conj() / np.maximum(np.abs(steps) ** 2, 1e-9))).real.clip(0, 1)
    off = spots - share * steps
    return off.real**2 + off.imag**2, share


def corners(line: Spots, tolerance_m: float) -> NDArray[np.bool_]:
    """Which spots keep a line's shape, by Douglas and Peucker's method, splitting every part at once."""
    is_kept = np.zeros(len(line), bool)
    is_kept[[0, -1]] = True
    while True:
        kept, part = np.flatnonzero(is_kept), is_kept[:-1].cumsum() - 1
        squared, _ = _squared_off(line[:-1] - line[kept[part]], np.diff(line[kept])[part])
        is_farthest = (squared == np.maximum.reduceat(squared, kept[:-1])[part]) & (squared > tolerance_m**2)
        if not is_farthest.any():
            return is_kept
        is_kept[:-1] |= is_farthest
