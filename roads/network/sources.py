"""Where a tile's roads come from. Those read last are kept, as most trips go where the last ones went."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING

from roads.mercator import Tile
from roads.network.junctions import NO_ROADS, TileRoads, as_joined, with_junctions
from roads.network.lines import lines_of_region, lines_of_square
from roads.squares.archive import unpacked
from roads.squares.grid import SQUARE_ZOOM, Squares
from roads.squares.named import UNREADABLE

if TYPE_CHECKING:
    from roads.router import Router

type ReadRoads = Callable[[Tile], TileRoads]

KEPT_SEGMENTS = 1_000_000  # About 20 MB.
SEGMENTS_A_TILE = 50  # What keeping even an empty tile is worth.


def roads_of_squares(squares: Squares) -> ReadRoads:
    """Kept under their square's copy, so one person's are never another's, and removed ones are out of reach."""

    def read(tile: Tile) -> TileRoads:
        try:
            gzipped = squares.gzipped_tile(tile)
            return as_joined(with_junctions(lines_of_square(unpacked(gzipped)))) if gzipped else NO_ROADS
        except UNREADABLE:
            return NO_ROADS

    def roads(tile: Tile) -> TileRoads:
        copy = squares.copies.get(tile.within(SQUARE_ZOOM))
        return _RECENT.roads(copy, tile, read) if copy else NO_ROADS

    return roads


def roads_of_region(folder: Path, router: "Router") -> ReadRoads:
    return lambda tile: _RECENT.roads(folder, tile, lambda _: as_joined(lines_of_region(router.vector_tile(tile))))


class _Recent:
    def __init__(self) -> None:
        self._tiles: OrderedDict[tuple[Hashable, Tile], TileRoads] = OrderedDict()
        self._segments, self._lock = 0, Lock()

    def roads(self, source: Hashable, tile: Tile, read: ReadRoads) -> TileRoads:
        with self._lock:
            if (roads := self._tiles.pop((source, tile), None)) is None:
                roads = read(tile)
                self._segments += len(roads.ways) + SEGMENTS_A_TILE
            self._tiles[source, tile] = roads
            while self._segments > KEPT_SEGMENTS:
                self._segments -= len(self._tiles.popitem(last=False)[1].ways) + SEGMENTS_A_TILE
            return roads


_RECENT = _Recent()
