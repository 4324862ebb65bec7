"""What a square's tile holds."""

from collections.abc import Collection
from typing import Any

from roads.mercator import Tile
from roads.squares.archive import unpacked
from roads.squares.grid import Squares


def layers_of(squares: Squares, tile: Tile, names: Collection[str]) -> dict[str, Any]:
    """Each layer's `extent` and `features`. Their coordinates run east and south from the tile's corner."""
    from mapbox_vector_tile.decoder import TileData

    if (gzipped := squares.gzipped_tile(tile)) is None:
        return {}
    decoder = TileData(unpacked(gzipped), default_options={"y_coord_down": True})
    for layer in [layer for layer in decoder.tile.layers if layer.name not in names]:
        decoder.tile.layers.remove(layer)
    return decoder.get_message()
