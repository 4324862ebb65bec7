"""The network around one trip. It depends on the trip and the map alone, and not on what was read before."""

import numpy as np
from numpy.typing import NDArray

from base.pieces import Pieces
from roads.mercator import Tile, project
from roads.network.joined import Network
from roads.network.junctions import TileRoads
from roads.network.sources import ReadRoads
from roads.shapes import metres_per_degree
from roads.squares.grid import LAST_ZOOM

# How far from the line through the points. In a dense city or on a long trip, only the first few bands have room.
BANDS_M = (300.0, 1000.0, 2000.0, 3000.0)
ASIDE_SHARE = 0.5  # Of a step between two points.
MOST_TILES = 3000
MOST_SEGMENTS = 700_000


def network_along(read: ReadRoads, lon_lat_deg: NDArray) -> Pieces[Network | None]:
    """None if there are no roads there, or too many. A longitude may run on past the date line."""
    tiles: dict[Tile, TileRoads] = {}
    for band_m in BANDS_M:
        if not (wider := (yield from _widened(tiles, read, _tiles_along(lon_lat_deg, band_m)))):
            break
        tiles = wider
    tiles = {tile: roads for tile, roads in tiles.items() if len(roads.ways)}
    return Network(tiles) if tiles else None


def _widened(known: dict[Tile, TileRoads], read: ReadRoads, wanted: list[Tile]) -> Pieces[dict[Tile, TileRoads]]:
    """Empty if they have too many roads."""
    tiles, segments = {}, 0
    for tile in wanted:
        tiles[tile] = known.get(tile) or read(tile)
        if (segments := segments + len(tiles[tile].ways)) > MOST_SEGMENTS:
            return {}
        yield
    return tiles


def _tiles_along(lon_lat_deg: NDArray, band_m: float) -> list[Tile]:
    """The longer a step, the further aside the road may have gone. None at all, if they would be too many."""
    side = 2**LAST_ZOOM
    tile_m = 360 * metres_per_degree(np.abs(lon_lat_deg[:, 1]).max().clip(0, 85))[0] / side
    spots = project(lon_lat_deg) @ (side, side * 1j)
    steps = np.abs(np.diff(spots))
    if steps.sum() > MOST_TILES:
        return []
    asides = np.clip(BANDS_M[0] + ASIDE_SHARE * steps * tile_m, 0, band_m) / tile_m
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
