"""Which trips a tile has to draw.

A decade of commutes lies on the same few pixels. So each tile is cut into cells, and keeps for each cell and mode only
the latest trip to cross it. Drawing those, whole, covers everywhere that any trip went, at a cost that the size of the
tile bounds and the length of the history does not.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from dashboard.history.shapes import MODES, Segments
from roads.mercator import Tile

DEEPEST_ZOOM = 14  # Cells of 38 m at the equator and 25 m in Paris. Deeper tiles draw the trips of the one they lie in.
CELLS = 64  # Along a tile's side, so 8 pixels each.
SLOTS = CELLS * CELLS * len(MODES)
WORLD_CELLS = CELLS << DEEPEST_ZOOM
LONG_TRIP_CELLS = 15_000  # Some 400 km.
TRIP_BITS = 63 - (SLOTS << 2 * DEEPEST_ZOOM).bit_length()  # What a tile and a slot leave over, for one month.

CROSSING = np.dtype([("slot", "<u2"), ("trip_id", "<i8")])  # A slot is a cell and a mode.


def long_trips(segments: Segments) -> NDArray[np.bool_]:
    return np.bincount(segments.trips, _lengths(segments), len(segments.ids)) > LONG_TRIP_CELLS


def crossings_by_tile(segments: Segments) -> Iterator[tuple[Tile, NDArray[np.void]]]:
    """Every tile that the trips cross, at each zoom. They come in time order, and the long ones are left out."""
    x, y, trips = _cells_crossed(segments)
    for zoom in range(DEEPEST_ZOOM, -1, -1):
        tiles = (x // CELLS << zoom) + y // CELLS
        slots = (x % CELLS * CELLS + y % CELLS) * len(MODES) + segments.modes[trips]
        # One plain sort of packed numbers is several times quicker than sorting by three keys.
        packed = np.sort((tiles * SLOTS + slots) << TRIP_BITS | trips)
        packed = packed[np.diff(packed >> TRIP_BITS, append=-1) != 0]
        (tiles, slots), trips = np.divmod(packed >> TRIP_BITS, SLOTS), packed % (1 << TRIP_BITS)

        crossings = np.empty(len(packed), CROSSING)
        crossings["slot"], crossings["trip_id"] = slots, segments.ids[trips]
        for first, end in pairwise(np.flatnonzero(np.diff(tiles, prepend=-1, append=-1)).tolist()):
            yield Tile(zoom, *divmod(int(tiles[first]), 1 << zoom)), crossings[first:end]

        cell_x, cell_y = np.divmod(slots // len(MODES), CELLS)
        x, y = ((tiles >> zoom) * CELLS + cell_x) // 2, (tiles % (1 << zoom) * CELLS + cell_y) // 2


def latest_trips(crossings: NDArray[np.void]) -> NDArray[np.int64]:
    """The ids to draw, given one tile's crossings of any number of months in time order."""
    latest = np.full(SLOTS, -1)
    np.maximum.at(latest, crossings["slot"], np.arange(len(crossings)))
    return np.unique(crossings["trip_id"][latest[latest >= 0]])


def _lengths(segments: Segments) -> NDArray[np.float64]:
    return np.hypot(*(segments.ends - segments.starts).T) * WORLD_CELLS


def _cells_crossed(segments: Segments) -> tuple[NDArray, NDArray, NDArray]:
    counts = np.where(long_trips(segments)[segments.trips], 0, _lengths(segments).astype(int) + 2)
    step = np.repeat(np.arange(len(counts)), counts)
    share = (np.arange(len(step)) - (counts.cumsum() - counts)[step]) / (counts[step] - 1)
    x, y = (
        np.floor((start[step] + share * (end - start)[step]) * WORLD_CELLS).astype(np.int64)
        for start, end in zip(segments.starts.T, segments.ends.T, strict=True)
    )
    return x % WORLD_CELLS, y, segments.trips[step]
