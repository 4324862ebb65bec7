"""Whole squares out of a PMTiles archive. A square's tiles have consecutive ids at each zoom, so few ranges hold it."""

import json
import threading
import zlib
from collections import OrderedDict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pmtiles import tile as pmtiles

from roads.mercator import Tile
from roads.squares.grid import LAST_ZOOM, ZOOMS
from roads.squares.source import Problem, Source, SourceFailed
from roads.squares.varints import varints

OPENING_BYTES = 16_384  # The format puts the header and the root directory within these.
SCHEMA_VERSION = "4."
LAYERS = {"earth", "roads", "pois"}
DEEPEST_LEAF = 3
MOST_SQUARE_BYTES = 150_000_000  # The world to zoom 6 has 60 MB, and a square of a dense city 30 MB.
MOST_UNPACKED_BYTES = 16_000_000  # Of a tile, a directory or the metadata.
BRIDGED_BYTES = 32_768  # Reading across such a gap is quicker than asking again.
KEPT_BYTES = 32_000_000  # Of leaf directories and of repeated tiles, such as open sea, which neighbours have in common.


class Entry(NamedTuple):
    tile_id: int
    run_length: int  # So many tiles in a row have these bytes. Zero if they are a leaf directory.
    length: int
    offset: int


def unpacked(gzipped: bytes) -> bytes:
    stream = zlib.decompressobj(wbits=31)
    try:
        content = stream.decompress(gzipped, MOST_UNPACKED_BYTES)
    except zlib.error:
        raise SourceFailed(Problem.DAMAGED) from None
    if not stream.eof:
        raise SourceFailed(Problem.DAMAGED)
    return content


class Archive:
    """Several threads may copy squares at once."""

    def __init__(self, source: Source) -> None:
        self._source, self._opening = source, source.read(0, OPENING_BYTES)
        self._kept: OrderedDict[tuple[int, int], bytes] = OrderedDict()
        self._keeping = threading.Lock()
        try:
            self._header = pmtiles.deserialize_header(self._opening)
        except (pmtiles.MagicNumberNotFound, pmtiles.SpecVersionUnsupported, ValueError, IndexError):
            raise SourceFailed(Problem.OTHER_SCHEMA) from None
        if not self._has_our_schema():
            raise SourceFailed(Problem.OTHER_SCHEMA)

    @property
    def edition(self) -> str:
        return self._source.edition

    def check(self) -> None:
        """Fail as a copy would if the source has gone or changed."""
        self._source.read(0, 1)

    def tiles_of(self, square: Tile) -> dict[Tile, bytes]:
        """Gzipped, and checked against their checksums. The archive need not have them all."""
        root = self._header["root_offset"], self._header["root_length"]
        spots = {}
        for zoom in ZOOMS[square.zoom]:
            count = 4 ** (zoom - square.zoom)
            first = _first_id(zoom) + (pmtiles.zxy_to_tileid(*square) - _first_id(square.zoom)) * count
            for entry in self._entries(root, first, first + count):
                for tile_id in range(max(entry.tile_id, first), min(entry.tile_id + entry.run_length, first + count)):
                    spots[tile_id] = self._header["tile_data_offset"] + entry.offset, entry.length
        if sum(length for _, length in spots.values()) > MOST_SQUARE_BYTES:
            raise SourceFailed(Problem.DAMAGED)
        contents = dict(self._contents(sorted(set(spots.values()))))
        return {Tile(*pmtiles.tileid_to_zxy(tile_id)): contents[spot] for tile_id, spot in spots.items()}

    def _has_our_schema(self) -> bool:
        header = self._header
        form = header["tile_type"], header["internal_compression"], header["tile_compression"], header["max_zoom"]
        if form != (pmtiles.TileType.MVT, pmtiles.Compression.GZIP, pmtiles.Compression.GZIP, LAST_ZOOM):
            return False
        try:
            metadata = json.loads(unpacked(self._read_once(header["metadata_offset"], header["metadata_length"])))
            layers = {layer["id"] for layer in metadata["vector_layers"]}
            return metadata["version"].startswith(SCHEMA_VERSION) and layers >= LAYERS
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return False

    def _entries(self, spot: tuple[int, int], first: int, end: int, depth: int = 0) -> Iterator[Entry]:
        """The entries of tiles that may lie in a range of ids."""
        if depth > DEEPEST_LEAF:
            raise SourceFailed(Problem.DAMAGED)
        directory = _directory(unpacked(self._read_once(*spot)))
        start, stop = directory[:, 0].searchsorted([first, end - 1], side="right")
        for entry in map(Entry._make, directory[max(start - 1, 0) : stop].tolist()):
            if entry.run_length:
                yield entry
            else:
                leaf = self._header["leaf_directory_offset"] + entry.offset, entry.length
                yield from self._entries(leaf, first, end, depth + 1)

    def _contents(self, spots: list[tuple[int, int]]) -> Iterator[tuple[tuple[int, int], bytes]]:
        runs: list[list[tuple[int, int]]] = []
        for spot in spots:
            if runs and spot[0] - sum(runs[-1][-1]) <= BRIDGED_BYTES:
                runs[-1].append(spot)
            else:
                runs.append([spot])
        for run in runs:
            start = run[0][0]
            block = (self._read if len(run) > 1 else self._read_once)(start, max(map(sum, run)) - start)
            for offset, length in run:
                unpacked(content := block[offset - start : offset - start + length])
                yield (offset, length), content

    def _read_once(self, offset: int, length: int) -> bytes:
        if length > MOST_UNPACKED_BYTES:
            raise SourceFailed(Problem.DAMAGED)
        with self._keeping:
            content = self._kept.pop((offset, length), None)
        content = content or self._read(offset, length)
        with self._keeping:
            self._kept[offset, length] = content
            while sum(map(len, self._kept.values())) > KEPT_BYTES:
                self._kept.popitem(last=False)
        return content

    def _read(self, offset: int, length: int) -> bytes:
        if not (length > 0 and 0 <= offset < 2**62):
            raise SourceFailed(Problem.DAMAGED)
        is_known = offset + length <= len(self._opening)
        content = self._opening[offset : offset + length] if is_known else self._source.read(offset, length)
        if len(content) != length:
            raise SourceFailed(Problem.DAMAGED)
        return content


def _first_id(zoom: int) -> int:
    return (4**zoom - 1) // 3


def _directory(content: bytes) -> NDArray[np.int64]:
    """A row for each Entry. The planet's leaves have tens of thousands, which the library takes 0.1 s to read."""
    try:
        numbers, _ = varints(content)
    except ValueError:
        raise SourceFailed(Problem.DAMAGED) from None
    if not numbers.size or numbers.size != 1 + 4 * int(numbers[0]):
        raise SourceFailed(Problem.DAMAGED)
    id_steps, run_lengths, lengths, offsets = numbers[1:].reshape(4, -1)
    # An offset of zero means "right after the one before". Any other is one too high.
    before = lengths.cumsum() - lengths
    given = np.maximum.accumulate(np.where(offsets > 0, np.arange(offsets.size), 0))
    return np.column_stack([id_steps.cumsum(), run_lengths, lengths, offsets[given] - 1 + before - before[given]])
