"""The files in a built region's folder, and how they are read. The street map is an MBTiles file."""

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

GRAPH = "graph.tar"
NAMES = "names.sqlite"
STREET_MAP = "map.mbtiles"
FILES = (GRAPH, NAMES, STREET_MAP)

# The street map's tiles. The browser enlarges the last.
MIN_ZOOM = 7
MAX_ZOOM = 14

TILE = "SELECT tile_data FROM tiles WHERE zoom_level = ? AND tile_column = ? AND tile_row = ?"


def select(database: Path, sql: str, *parameters: float) -> list[Any]:
    """Query a built file. Opening one takes microseconds, and a connection per query suits threads and forks."""
    with closing(sqlite3.connect(f"{database.absolute().as_uri()}?immutable=1", uri=True)) as connection:
        return connection.execute(sql, parameters).fetchall()


def gzipped_tile(street_map: Path, z: int, x: int, y: int) -> bytes | None:
    if z > MAX_ZOOM or max(x, y) >= 2**z:
        return None
    rows = select(street_map, TILE, z, x, 2**z - 1 - y)  # MBTiles counts rows from the south.
    return rows[0][0] if rows else None


def bounds_of(street_map: Path) -> list[float]:
    """West, south, east and north."""
    [(bounds,)] = select(street_map, "SELECT value FROM metadata WHERE name = 'bounds'")
    return [float(degrees) for degrees in bounds.split(",")]
