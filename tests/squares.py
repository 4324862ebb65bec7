"""The real cuts of the planet in ../shared/data/tiles, as squares."""

from functools import cache
from uuid import uuid4

from pmtiles.reader import MemorySource, all_tiles

from roads.mercator import Tile
from roads.models import Square
from roads.squares import stored
from roads.squares.grid import SQUARE_ZOOM, WORLD, Squares, square_of


@cache
def tiles_in(archive):
    return {Tile(*zxy): gzipped for zxy, gzipped in all_tiles(MemorySource(archive.read_bytes()))}


def squares_in(archive):
    tiles = tiles_in(archive)
    return Squares({tile: uuid4() for tile in tiles if tile.zoom == SQUARE_ZOOM}, tiles.get)


def give_squares(person, archive):
    """As if they had been downloaded. Without a `MapChoice`, no review of the person's areas takes them away."""
    tiles = tiles_in(archive)
    for square in set(map(square_of, tiles)):
        row, _ = Square.objects.get_or_create(owner=None if square == WORLD else person, key=square.key)
        stored.store(row.pk, {tile: tiles[tile] for tile in tiles if square_of(tile) == square}, "test", 0)
