"""The network around one trip. It depends on the trip and the map alone, and not on what was read before."""

import numpy as np
from numpy.typing import NDArray

from base.pieces import Pieces
from roads.mercator import Tile, project
from roads.network.joined import Network
from roads.network.sources import ReadRoads
from roads.shapes import metres_per_degree
from roads.squares.grid import LAST_ZOOM

NEAREST_ASIDE_M = 300.0
FARTHEST_ASIDE_M = 3000.0
ASIDE_SHARE = 0.75  # Of a step between two points.
MOST_TILES = 3000
MOST_SEGMENTS = 700_000


def network_along(read: ReadRoads, lon_lat_deg: NDArray) -> Pieces[Network | None]:
    """None if there are no roads there, or too many. A longitude may run on past the date line."""
    tiles, segments = {}, 0
    for tile in _tiles_along(lon_lat_deg):
        if len((roads := read(tile)).ways):
            tiles[tile] = roads
            if (segments := segments + len(roads.ways)) > MOST_SEGMENTS:
                return None
        yield
    return Network(tiles) if tiles else None


def _tiles_along(lon_lat_deg: NDArray) -> list[Tile]:
    """The longer a step, the further aside the road may have gone. None at all, if they would be too many."""
    side = 2**LAST_ZOOM
    tile_m = 360 * metres_per_degree(np.abs(lon_lat_deg[:, 1]).max().clip(0, 85))[0] / side
    spots = project(lon_lat_deg) @ (side, side * 1j)
    steps = np.abs(np.diff(spots))
    if steps.sum() > MOST_TILES:
        return []
    asides = np.clip(NEAREST_ASIDE_M + ASIDE_SHARE * steps * tile_m, 0, FARTHEST_ASIDE_M) / tile_m
    counts = np.ceil(steps * 2).astype(int) + 1
    rows = np.repeat(np.arange(len(steps)), counts)
    shares = (np.arange(len(rows)) - (counts.cumsum() - counts)[rows]) / np.maximum(counts[rows] - 1, 1)
    spots = spots[rows] + shares * np.diff(spots)[rows]
    boxes = np.column_stack([spots.real, spots.imag] * 2) + asides[rows, None] * (-1, -1, 1, 1)
    cells: set[tuple[int, int]] = set()
    for west, north, east, south in set(map(tuple, np.floor(boxes).astype(int).tolist())):
        cells.update((x % side, y) for x in range(west, east + 1) for y in range(max(north, 0), min(south + 1, side)))
        if len(cells) > MOST_TILES:
            return []
    return [Tile(LAST_ZOOM, *cell) for cell in sorted(cells)]
