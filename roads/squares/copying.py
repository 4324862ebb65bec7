"""Copying many squares, in an order that tells the source nothing."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import compress
from pathlib import Path
from random import SystemRandom
from uuid import uuid4

from roads.download import MOST_CONNECTIONS
from roads.mercator import Tile
from roads.squares.archive import Archive
from roads.squares.grid import Squares
from roads.squares.source import source_at


def shuffled(squares: Iterable[Tile]) -> list[Tile]:
    """The smallest come first, since names and routes wait for them. Within a size, the order is pure chance."""
    chance = SystemRandom()
    return sorted(squares, key=lambda square: (-square.zoom, chance.random()))


def copy_to_folder(address: str, scratch: Path, squares: Iterable[Tile]) -> Squares:
    """For a command that stores nothing. A server keeps its copies with `roads.squares.stored`."""
    archive, squares = Archive(source_at(address)), shuffled(squares)

    def copy(square: Tile) -> bool:
        for tile, gzipped in (tiles := archive.tiles_of(square)).items():
            (scratch / str(tile.key)).write_bytes(gzipped)
        return bool(tiles)

    def read(tile: Tile) -> bytes | None:
        return file.read_bytes() if (file := scratch / str(tile.key)).exists() else None

    with ThreadPoolExecutor(MOST_CONNECTIONS) as pool:
        return Squares({square: uuid4() for square in compress(squares, pool.map(copy, squares))}, read)
