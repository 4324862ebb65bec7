"""An archive laid out as the planet's is, with leaf directories and repeated tiles, but holding only some squares."""

import gzip
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, BinaryIO

from pmtiles import tile as pmtiles

from roads.mercator import Tile
from roads.squares.archive import OPENING_BYTES
from roads.squares.grid import LAST_ZOOM, ZOOMS

METADATA = {"version": "4.0.0", "vector_layers": [{"id": name} for name in ("earth", "roads", "pois")]}
OTHER_TILE_BYTES = 2000  # Every other tile of a leaf is a hole in the file, so that ranges lie as far apart as they do.


def write_planet(
    path: Path,
    squares: Iterable[Tile],
    content_of: Callable[[Tile], bytes | None],
    *,
    sea: bytes,
    leaf_zooms: int = 7,
    metadata: Any = METADATA,
) -> None:
    """A tile with no content is open sea, which is stored once. A leaf lists 4 ** `leaf_zooms` tiles."""
    wanted = {
        pmtiles.zxy_to_tileid(*tile): tile
        for square in squares
        for zoom in ZOOMS[square.zoom]
        for tile in square.parts(zoom)
    }
    leaf_size = 4**leaf_zooms
    with path.open("wb") as file:
        file.seek(OPENING_BYTES)
        file.write(sea)
        root, leaves = [], bytearray()
        for first in sorted({tile_id - tile_id % leaf_size for tile_id in wanted}):
            entries: list[pmtiles.Entry] = []
            for tile_id in range(first, first + leaf_size):
                content = content_of(wanted[tile_id]) if tile_id in wanted else b""
                _add(entries, file, tile_id, content, len(sea))
            leaf = pmtiles.serialize_directory(entries)
            root.append(pmtiles.Entry(first, len(leaves), len(leaf), 0))
            leaves += leaf
        leaves_offset = file.tell()
        file.write(leaves)
        file.seek(0)
        file.write(
            _opening(pmtiles.serialize_directory(root), gzip.compress(json.dumps(metadata).encode()), leaves_offset)
        )


def _add(entries: list[pmtiles.Entry], file: BinaryIO, tile_id: int, content: bytes | None, sea_bytes: int) -> None:
    if content is not None:
        entries.append(pmtiles.Entry(tile_id, file.tell() - OPENING_BYTES, len(content) or OTHER_TILE_BYTES, 1))
        file.write(content) if content else file.seek(OTHER_TILE_BYTES, 1)
    elif entries and entries[-1].offset == 0:
        entries[-1].run_length += 1
    else:
        entries.append(pmtiles.Entry(tile_id, 0, sea_bytes, 1))


def _opening(root: bytes, metadata: bytes, leaves_offset: int) -> bytes:
    header_bytes, compression = 127, pmtiles.Compression.GZIP
    header = {
        "root_offset": header_bytes,
        "root_length": len(root),
        "metadata_offset": header_bytes + len(root),
        "metadata_length": len(metadata),
        "leaf_directory_offset": leaves_offset,
        "tile_data_offset": OPENING_BYTES,
        "tile_data_length": leaves_offset - OPENING_BYTES,
        "clustered": True,
        "internal_compression": compression,
        "tile_compression": compression,
        "tile_type": pmtiles.TileType.MVT,
        "min_zoom": 0,
        "max_zoom": LAST_ZOOM,
    }
    opening = pmtiles.serialize_header(header) + root + metadata  # type: ignore[arg-type]
    assert len(opening) <= OPENING_BYTES
    return opening
