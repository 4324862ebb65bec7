"""From the lines that one tile draws to roads that meet.

A tile does not say where roads join. Its lines are merged, rounded and simplified, so a junction may be a corner of
neither road. Lines on the ground join wherever they cross or touch. A bridge or a tunnel joins only what ends on it,
or shares a corner with it. Positions are complex numbers, in units east and south of the tile's corner.
"""

from typing import Any, NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from roads.network.costs import CLOSED, kind_of

SIDE = 4096  # Units, of 30 cm at the equator.
# Half a unit off the true edges, so that no corner lies on one. Tiles draw a little beyond them.
EDGES = (-0.5, SIDE - 0.5)
TOUCH = 3.0  # How far simplifying and rounding move a line.
GAP = 10.0  # Lines shorter than this are left out of a tile, which leaves loose ends.
DIRECTIONS = {"yes": 1, "true": 1, "1": 1, "-1": -1}

WAY = np.dtype([("kind", "u1"), ("direction", "i1"), ("is_closed", "?"), ("level", "i1")])


class TileRoads(NamedTuple):
    nodes: NDArray[np.complex64]
    ends: NDArray[np.int32]  # Each segment's two nodes.
    ways: NDArray[np.void]  # Each segment's WAY.


NO_ROADS = TileRoads(np.empty(0, np.complex64), np.empty((0, 2), np.int32), np.empty(0, WAY))


class _Segments(NamedTuple):
    starts: NDArray[np.complex128]
    ends: NDArray[np.complex128]
    lines: NDArray[np.intp]


def roads_in(layer: dict[str, Any]) -> TileRoads:
    segments, ways = _drawn(layer)
    if not len(segments.lines):
        return NO_ROADS
    levels = ways["level"][segments.lines]
    ones, others = _neighbours(segments)
    found = _crossings(segments, levels, ones, others), _touches(segments, levels, ones, others)
    segments = _cut(segments, *map(np.concatenate, zip(*found, strict=True)))
    for axis in (1, 1j):
        segments = _clipped(segments, axis)
    nodes, ends = np.unique(np.column_stack(segments[:2]), return_inverse=True)
    return TileRoads(nodes.astype(np.complex64), ends.astype(np.int32), ways[segments.lines])


def _drawn(layer: dict[str, Any]) -> tuple[_Segments, NDArray[np.void]]:
    corners, counts, ways = [], [], []
    for feature in layer["features"]:
        road, shape = feature["properties"], feature["geometry"]
        if (kind := kind_of(road)) is None or not shape["type"].endswith("LineString"):
            continue
        level = bool(road.get("is_bridge")) - bool(road.get("is_tunnel"))
        for line in [shape["coordinates"]] if shape["type"] == "LineString" else shape["coordinates"]:
            corners += line
            counts.append(len(line))
            ways.append((kind, DIRECTIONS.get(road.get("oneway"), 0), road.get("access") in CLOSED, level))
    spots = np.round(np.array(corners, float).reshape(-1, 2) @ (1, 1j) * SIDE / layer["extent"])
    lines = np.repeat(np.arange(len(counts)), counts)
    rows = np.flatnonzero((lines[:-1] == lines[1:]) & (spots[:-1] != spots[1:]))
    return _Segments(spots[rows], spots[rows + 1], lines[rows]), np.array(ways, WAY)


def _neighbours(segments: _Segments) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Pairs of segments that may meet, in both orders."""
    both = np.column_stack(segments[:2])
    low, high = both.real.min(axis=1), both.real.max(axis=1)
    boxes = shapely.box(low - GAP / 2, both.imag.min(axis=1) - GAP / 2, high + GAP / 2, both.imag.max(axis=1) + GAP / 2)
    ones, others = shapely.STRtree(boxes).query(boxes)
    return ones[ones != others], others[ones != others]


def _crossings(segments: _Segments, levels: NDArray, ones: NDArray, others: NDArray) -> tuple[NDArray, NDArray]:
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


def _touches(segments: _Segments, levels: NDArray, ones: NDArray, others: NDArray) -> tuple[NDArray, NDArray]:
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


def _cut(segments: _Segments, rows: NDArray, spots: NDArray) -> _Segments:
    starts, ends, lines = segments
    is_new = (spots != starts[rows]) & (spots != ends[rows])
    rows, spots, every = rows[is_new], spots[is_new], np.arange(len(lines))
    shares = ((spots - starts[rows]) / (ends - starts)[rows]).real
    order = np.lexsort(
        (np.r_[np.full(len(lines), -np.inf), shares, np.full(len(lines), np.inf)], np.r_[every, rows, every])
    )
    rows, spots = np.r_[every, rows, every][order], np.r_[starts, spots, ends][order]
    kept = np.flatnonzero((rows[:-1] == rows[1:]) & (spots[:-1] != spots[1:]))
    return _Segments(spots[kept], spots[kept + 1], lines[rows[kept]])


def _clipped(segments: _Segments, axis: complex) -> _Segments:
    """To the two edges that lie across an axis."""
    starts, ends = segments.starts / axis, segments.ends / axis
    is_kept = (np.maximum(starts.real, ends.real) > EDGES[0]) & (np.minimum(starts.real, ends.real) < EDGES[1])
    starts, ends = starts[is_kept], ends[is_kept]
    runs = ends - starts
    slopes = np.divide(runs.imag, runs.real, out=np.zeros(len(runs)), where=runs.real != 0)

    def inside(spots: NDArray) -> NDArray:
        across = spots.real.clip(*EDGES)
        return (across + 1j * (spots.imag + (across - spots.real) * slopes)) * axis

    return _Segments(inside(starts), inside(ends), segments.lines[is_kept])
