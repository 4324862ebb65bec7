"""A vector tile's layers as columns, so that a few features can be picked from thousands without decoding the rest.

`mapbox_vector_tile` takes ten times as long, and loads Shapely, which the web process must do without.
"""

from collections.abc import Iterable
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory, text_format
from google.protobuf.message import DecodeError
from numpy.typing import NDArray

from roads.squares.varints import varints

POINT, LINE, POLYGON = 1, 2, 3
MOVE_TO, CLOSE_PATH = 1, 7

# The part of the Mapbox Vector Tile schema that is read. Packed numbers are left as bytes, for NumPy to unpack.
SCHEMA = """
    name: "tile.proto"
    message_type { name: "Tile" field { name: "layers" number: 3 label: LABEL_REPEATED type_name: "Layer" } }
    message_type {
        name: "Layer"
        field { name: "name" number: 1 type: TYPE_BYTES }
        field { name: "features" number: 2 label: LABEL_REPEATED type_name: "Feature" }
        field { name: "keys" number: 3 label: LABEL_REPEATED type: TYPE_BYTES }
        field { name: "values" number: 4 label: LABEL_REPEATED type_name: "Value" }
        field { name: "extent" number: 5 type: TYPE_UINT32 default_value: "4096" }
    }
    message_type {
        name: "Feature"
        field { name: "id" number: 1 type: TYPE_INT64 }
        field { name: "tags" number: 2 type: TYPE_BYTES }
        field { name: "type" number: 3 type: TYPE_UINT32 }
        field { name: "geometry" number: 4 type: TYPE_BYTES }
    }
    message_type {
        name: "Value"
        field { name: "text" number: 1 type: TYPE_BYTES }
        field { name: "whole" number: 4 type: TYPE_INT64 }
        field { name: "unsigned" number: 5 type: TYPE_INT64 }
        field { name: "signed" number: 6 type: TYPE_SINT64 }
        field { name: "truth" number: 7 type: TYPE_BOOL }
    }
"""


class Packed(NamedTuple):
    """Lists of numbers, one after the other."""

    numbers: NDArray[np.int64]
    bounds: NDArray[np.int64]  # Where each list begins, and then where the last ends.

    @classmethod
    def of(cls, lists: list[bytes]) -> "Packed":
        numbers, offsets = varints(b"".join(lists))
        return cls(numbers, np.searchsorted(offsets, np.cumsum([0, *map(len, lists)])))


class Layer:
    """Positions are in tile widths east and south of the tile's corner. A row is one feature."""

    def __init__(self, message: Any) -> None:
        self._message, self._features = message, list(message.features)

    @cached_property
    def ids(self) -> NDArray[np.int64]:
        return np.array([feature.id for feature in self._features], np.int64)

    def is_a(self, row: int, geometry_type: int) -> bool:
        return bool(self._features[row].type == geometry_type)

    def rows_with(self, key: str) -> NDArray[np.int64]:
        return self._tagged(key)[0]

    def texts(self, key: str, rows: NDArray) -> list[str]:
        """Empty where a feature has no such text."""
        tagged, indexes = self._tagged(key)
        index_of = np.full(len(self._features), -1)
        index_of[tagged] = indexes
        values = self._message.values
        return [values[index].text.decode(errors="replace") if index >= 0 else "" for index in index_of[rows].tolist()]

    def numbers(self, key: str) -> NDArray[np.int64]:
        """For every row. Zero where a feature has no such whole number, and one for true."""
        tagged, indexes = self._tagged(key)
        distinct, which = np.unique(indexes, return_inverse=True)
        values = [self._message.values[index] for index in distinct.tolist()]
        numbers = np.zeros(len(self._features), np.int64)
        numbers[tagged] = np.array([one.whole or one.unsigned or one.signed or one.truth for one in values], int)[which]
        return numbers

    def first_points(self, rows: NDArray) -> NDArray[np.float64]:
        numbers, bounds = self._geometries(rows)
        return _signed(np.column_stack([numbers[bounds[:-1] + 1], numbers[bounds[:-1] + 2]])) / self._message.extent

    def shapes(self, rows: NDArray) -> tuple[NDArray[np.float64], list[int]]:
        """All their positions, and the bounds of each feature's. A row of NaN parts its lines or rings."""
        numbers, bounds = self._geometries(rows)
        commands, steps = numbers.tolist(), _signed(numbers).tolist()
        flat: list[float] = []
        ends = [0]
        for at, stop in zip(bounds[:-1].tolist(), bounds[1:].tolist(), strict=True):
            x = y = 0
            first: list[float] = []
            while at < stop:
                count, command = divmod(commands[at], 8)
                at += 1
                if command == CLOSE_PATH:
                    flat += first
                    continue
                if command == MOVE_TO:
                    flat += [np.nan, np.nan] if first else []
                    first = [x + steps[at], y + steps[at + 1]]
                for step in range(at, at := at + 2 * count, 2):
                    flat += (x := x + steps[step], y := y + steps[step + 1])
            ends.append(len(flat) // 2)
        return np.reshape(flat, (-1, 2)) / self._message.extent, ends

    @cached_property
    def _tags(self) -> Packed:
        return Packed.of([feature.tags for feature in self._features])

    def _tagged(self, key: str) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The rows that have a key, and which of the layer's values each has."""
        keys, (numbers, bounds) = self._message.keys[:], self._tags
        at = 2 * np.flatnonzero(numbers[::2] == (keys.index(key.encode()) if key.encode() in keys else -1))
        return np.searchsorted(bounds, at, "right") - 1, numbers[at + 1]

    def _geometries(self, rows: NDArray) -> Packed:
        return Packed.of([self._features[row].geometry for row in rows.tolist()])


def layers_in(content: bytes, names: Iterable[str]) -> list[Layer]:
    """One that the tile lacks is empty. A damaged tile raises ValueError or IndexError, here or when it is read."""
    try:
        layers = {layer.name: layer for layer in _message_class("Tile").FromString(content).layers}
    except DecodeError as error:
        raise ValueError("Not a vector tile.") from error
    return [Layer(layers.get(name.encode()) or _message_class("Layer")()) for name in names]


@cache
def _message_class(name: str) -> Any:
    pool = descriptor_pool.DescriptorPool()
    pool.Add(text_format.Parse(SCHEMA, descriptor_pb2.FileDescriptorProto()))
    return message_factory.GetMessageClass(pool.FindMessageTypeByName(name))


def _signed(zigzag: NDArray[np.int64]) -> NDArray[np.int64]:
    return (zigzag >> 1) ^ -(zigzag & 1)
