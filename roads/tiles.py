"""Reading a built street map, which is an MBTiles file."""

from pathlib import Path

from roads.layout import MAX_ZOOM
from roads.sqlite import select

TILE = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"


def gzipped_tile(street_map: Path, z: int, x: int, y: int) -> bytes | None:
    if z > MAX_ZOOM or max(x, y) >= 2**z:
        return None
    rows = select(street_map, TILE, z, x, 2**z - 1 - y)  # MBTiles counts rows from the south.
    return rows[0][0] if rows else None


def bounds_of(street_map: Path) -> list[float]:
    """West, south, east and north."""
    [(bounds,)] = select(street_map, "SELECT value FROM metadata WHERE name = 'bounds'")
    return [float(degrees) for degrees in bounds.split(",")]
