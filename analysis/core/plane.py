"""Lines on a flat map of one region. A position is a complex number: metres east, plus i times metres north.

The web server compares commutes with `nearest` and must not load Shapely, so the workers' functions import it late.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.geo import to_xyz_m

type Positions = NDArray[np.complex128]

CELLS_AT_ONCE = 50_000  # Of a table of positions against segments, so that it stays in the processor's cache.


class Plane:
    """Touches the earth at one position, and so knows no date line."""

    def __init__(self, lat_deg: float, lon_deg: float) -> None:
        lat, lon = np.radians([lat_deg, lon_deg])
        east = np.array([-np.sin(lon), np.cos(lon), 0.0])
        north = np.array([-np.sin(lat) * np.cos(lon), -np.sin(lat) * np.sin(lon), np.cos(lat)])
        self._axes = east + 1j * north

    def positions(self, lat_deg: ArrayLike, lon_deg: ArrayLike) -> Positions:
        return (to_xyz_m(lat_deg, lon_deg) * self._axes).sum(axis=-1)

    def line(self, path: NDArray) -> Positions:
        """From (lon, lat) rows."""
        return self.positions(path[:, 1], path[:, 0])

    def track(self, track: NDArray[np.void]) -> Positions:
        return self.positions(track["lat_deg"], track["lon_deg"])


class Nearest(NamedTuple):
    """For each position, where a line comes closest to it."""

    off_m: NDArray
    along_m: NDArray


def reach_m(line: Positions) -> NDArray:
    """The length of a line up to each of its corners."""
    return np.concatenate([[0.0], np.abs(np.diff(line)).cumsum()])


def nearest(positions: Positions, line: Positions) -> Nearest:
    starts, steps = line[:-1], np.diff(line)
    to_share = steps.conj() / np.maximum(np.abs(steps) ** 2, 1e-9)
    corners_m, rows = reach_m(line), max(CELLS_AT_ONCE // len(steps), 1)
    along_m = np.empty(len(positions))
    for first in range(0, len(positions), rows):
        offsets = positions[first : first + rows, None] - starts
        shares = (offsets * to_share).real.clip(0, 1)
        off = offsets - shares * steps
        segment = (off.real**2 + off.imag**2).argmin(axis=1)
        share = shares[np.arange(len(segment)), segment]
        along_m[first : first + rows] = corners_m[segment] + share * np.abs(steps[segment])
    return Nearest(np.abs(positions - np.interp(along_m, corners_m, line)), along_m)


def segments_within(
    positions: Positions, line: Positions, within_m: NDArray
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each position, the first and the last segment within its distance; -1 twice if none is."""
    import shapely

    segments = shapely.STRtree(shapely.linestrings(np.stack([_xy(line[:-1]), _xy(line[1:])], axis=1)))
    rows, near = segments.query(shapely.points(_xy(positions)), "dwithin", within_m)
    firsts, lasts = np.full(len(positions), len(line)), np.full(len(positions), -1)
    np.minimum.at(firsts, rows, near)
    np.maximum.at(lasts, rows, near)
    return np.minimum(firsts, lasts), lasts


def corners(line: Positions, tolerance_m: float) -> NDArray[np.intp]:
    """The rows that keep a line's shape, by Douglas and Peucker's method. Each rides through it as a height."""
    import shapely

    numbered = shapely.linestrings(line.real, line.imag, np.arange(len(line)))
    kept = shapely.get_coordinates(shapely.simplify(numbered, tolerance_m, preserve_topology=False), include_z=True)
    return np.union1d(kept[:, 2].astype(np.intp), [0, len(line) - 1])


def _xy(positions: Positions) -> NDArray[np.float64]:
    return np.column_stack([positions.real, positions.imag])
