"""Visits and segments, cut down to what one tile can show."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dashboard.history.shapes import MODES, Segments
from roads.mercator import Tile

UNITS = 1024  # Along a tile's side: two to a pixel.
LINE_MARGIN = 1 / 128  # In tile widths. What lies just outside is wide enough to show inside.
HEAT_MARGIN = 1 / 8
HEAT_CELL_UNITS = 16  # Visits closer than this make one cell.


def lines_by_mode(batches: Sequence[Segments], tile: Tile) -> dict[str, list[int]]:
    """For each mode, x0, y0, x1, y1 of one segment after another, each distinct segment once."""
    if not batches:
        return {}
    packed = np.sort(np.concatenate([_packed(segments, tile) for segments in batches]))
    packed = packed[np.diff(packed, prepend=-1) != 0]
    numbers = (packed[:, None] >> [36, 24, 12, 0] & 0xFFF) - UNITS
    groups = np.split(numbers, (packed >> 48).searchsorted(np.arange(1, len(MODES))))
    return {mode.value: group.ravel().tolist() for mode, group in zip(MODES, groups, strict=True) if len(group)}


def heat_cells(heat: NDArray[np.void], tile: Tile) -> list[list[int]]:
    """The x, y and seconds of each cell. Neighbouring tiles agree on the cells that they share."""
    xy = tile.locate(heat["xy"])
    xy[:, 0] += tile.wrap(xy[:, 0])
    shown = np.flatnonzero((abs(xy[:, 0] - 0.5) < 0.5 + HEAT_MARGIN) & (abs(xy[:, 1] - 0.5) < 0.5 + HEAT_MARGIN))
    (x, y), seconds = xy[shown].T * UNITS, np.maximum(heat["seconds"][shown], 1e-3, dtype=float)
    cells = ((x + UNITS) // HEAT_CELL_UNITS * UNITS + (y + UNITS) // HEAT_CELL_UNITS).astype(int)
    indexes = np.unique(cells, return_inverse=True)[1]
    total = np.bincount(indexes, seconds)
    centres = [np.bincount(indexes, seconds * values) / total for values in (x, y)]
    return np.column_stack([*centres, total]).round().astype(int).tolist()


def _packed(segments: Segments, tile: Tile) -> NDArray[np.int64]:
    """Each segment that shows, as one number: its mode, then 12 bits for each coordinate."""
    (x0, y0), (x1, y1) = tile.locate(segments.starts).T, tile.locate(segments.ends).T
    x0, width, height = x0 + tile.wrap((x0 + x1) / 2), x1 - x0, y1 - y0
    (enters_x, leaves_x), (enters_y, leaves_y) = _inside(x0, width), _inside(y0, height)
    enters, leaves = np.maximum(enters_x, enters_y), np.minimum(leaves_x, leaves_y)
    shown = np.flatnonzero(enters < leaves)

    def point(share: NDArray) -> NDArray[np.int64]:
        x, y = (start[shown] + share[shown] * length[shown] for start, length in ((x0, width), (y0, height)))
        return np.rint((x + 1) * UNITS).astype(np.int64) << 12 | np.rint((y + 1) * UNITS).astype(np.int64)

    one, other = point(enters), point(leaves)
    packed = segments.modes[segments.trips[shown]] << 48 | np.minimum(one, other) << 24 | np.maximum(one, other)
    return packed[one != other]


def _inside(start: NDArray, length: NDArray) -> tuple[NDArray, NDArray]:
    """Along one axis, the shares of each segment between which it is in the tile (Liang and Barsky's clipping)."""
    length = np.where(length == 0, 1e-12, length)
    low, high = (-LINE_MARGIN - start) / length, (1 + LINE_MARGIN - start) / length
    return np.minimum(low, high).clip(0, 1), np.maximum(low, high).clip(0, 1)
