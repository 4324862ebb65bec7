"""From the lines that one tile draws to roads that meet.

A square's tile does not say where roads join. Its lines are merged, rounded and simplified, so a junction may be a
corner of neither road. Lines on the ground join wherever they cross or touch. A bridge or a tunnel joins only what
ends on it, or shares a corner with it.
"""

from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from roads.network.lines import SIDE, WAY, Lines, Segments

# Half a unit beyond the true edges, so that a road along one is kept. Tiles draw a little further still.
EDGES = (-0.5, SIDE + 0.5)
TOUCH = 3.0  # How far simplifying and rounding move a line.
GAP = 10.0  # Lines shorter than this are left out of a tile, which leaves loose ends.


class TileRoads(NamedTuple):
    nodes: NDArray[np.complex64]
    ends: NDArray[np.int32]  # Each segment's two nodes.
    ways: NDArray[np.void]  # Each segment's WAY.


NO_ROADS = TileRoads(np.empty(0, np.complex64), np.empty((0, 2), np.int32), np.empty(0, WAY))


def with_junctions(lines: Lines) -> Lines:
    """Cut so that wherever they join, they share a corner."""
    segments, levels = lines.segments, lines.ways["level"][lines.segments.lines]
    ones, others = _neighbours(segments)
    found = _crossings(segments, levels, ones, others), _touches(segments, levels, ones, others)
    return Lines(_cut(segments, *map(np.concatenate, zip(*found, strict=True))), lines.ways)


def as_joined(lines: Lines) -> TileRoads:
    """What lies within the tile, joined at shared corners."""
    segments = _clipped(_clipped(lines.segments, 1), 1j)
    nodes, ends = np.unique(np.column_stack(segments[:2]), return_inverse=True)
    return TileRoads(nodes.astype(np.complex64), ends.astype(np.int32), lines.ways[segments.lines])


def _neighbours(segments: Segments) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of segments that may meet, in both orders."""
    both = np.column_stack(segments[:2])
    low, high = both.real.min(axis=1), both.real.max(axis=1)
    boxes = shapely.box(low - GAP / 2, both.imag.min(axis=1) - GAP / 2, high + GAP / 2, both.imag.max(axis=1) + GAP / 2)
    ones, others = shapely.STRtree(boxes).query(boxes)
    return ones[ones != others], others[ones != others]


def _crossings(segments: Segments, levels: NDArray, ones: NDArray, others: NDArray) -> tuple[NDArray, NDArray]:
    """The segments to cut, and where."""
    is_chosen = (ones < others) & (levels[ones] == 0) & (levels[others] == 0)
    ones, others = ones[is_chosen], others[is_chosen]
    steps, apart = segments.ends - segments.starts, segments.starts[others] - segments.starts[ones]
    with np.errstate(divide="ignore", invalid="ignore"):
        along_one, along_other = (
            (apart.conj() * steps[rows]).imag / (steps[ones].conj() * steps[others]).imag for rows in (others, ones)
        )
    cross = (along_one > 0) & (along_one < 1) & (along_other > 0) & (along_other < 1)
    spots = np.round(segments.starts[ones[cross]] + along_one[cross] * steps[ones[cross]])
    return np.r_[ones[cross], others[cross]], np.r_[spots, spots]


def _touches(segments: Segments, levels: NDArray, ones: NDArray, others: NDArray) -> tuple[NDArray, NDArray]:
    """The segments that pass another line's corner, and that corner."""
    both = np.column_stack(segments[:2])
    _, nodes, degrees = np.unique(both, return_inverse=True, return_counts=True)
    is_end = np.column_stack([np.diff(segments.lines, prepend=-1), np.diff(segments.lines, append=-1)]) != 0
    is_chosen = (segments.lines[ones] != segments.lines[others]) | (np.abs(ones - others) > 2)
    ones, others = ones[is_chosen], others[is_chosen]
    spots, is_loose = both[ones], degrees[nodes[ones]] == 1
    starts, steps = segments.starts[others, None], (segments.ends - segments.starts)[others, None]
    off = np.abs(spots - starts - ((spots - starts) / steps).real.clip(0, 1) * steps)
    is_level = (levels[ones] == levels[others])[:, None]
    may_touch = is_loose | (is_level & (is_end[ones] | (levels[ones] == 0)[:, None]))
    pairs, sides = np.nonzero(may_touch & (off <= np.where(is_loose & is_level, GAP, TOUCH)))
    return others[pairs], spots[pairs, sides]


def _cut(segments: Segments, rows: NDArray, spots: NDArray) -> Segments:
    starts, ends, lines = segments
    is_new = (spots != starts[rows]) & (spots != ends[rows])
    rows, spots, every = rows[is_new], spots[is_new], np.arange(len(lines))
    shares = ((spots - starts[rows]) / (ends - starts)[rows]).real
    order = np.lexsort(
        (np.r_[np.full(len(lines), -np.inf), shares, np.full(len(lines), np.inf)], np.r_[every, rows, every])
    )
    rows, spots = np.r_[every, rows, every][order], np.r_[starts, spots, ends][order]
    kept = np.flatnonzero((rows[:-1] == rows[1:]) & (spots[:-1] != spots[1:]))
    return Segments(spots[kept], spots[kept + 1], lines[rows[kept]])


def _clipped(segments: Segments, axis: complex) -> Segments:
    """To the two edges that lie across an axis."""
    starts, ends = segments.starts / axis, segments.ends / axis
    is_kept = (np.maximum(starts.real, ends.real) > EDGES[0]) & (np.minimum(starts.real, ends.real) < EDGES[1])
    starts, ends = starts[is_kept], ends[is_kept]
    runs = ends - starts
    slopes = np.divide(runs.imag, runs.real, out=np.zeros(len(runs)), where=runs.real != 0)

    def inside(spots: NDArray) -> NDArray:
        across = spots.real.clip(*EDGES)
        return (across + 1j * (spots.imag + (across - spots.real) * slopes)) * axis

    return Segments(inside(starts), inside(ends), segments.lines[is_kept])
