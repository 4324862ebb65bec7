"""The roads that one vector tile draws: a square's tile, or one that Valhalla makes of a region's graph.

Positions are complex numbers, in units east and south of the tile's corner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roads.network.costs import KINDS
from roads.squares.columns import Layer, layers_in

SIDE = 4096  # Units, of 30 cm at the equator.
WAY = np.dtype([("kind", "u1"), ("direction", "i1"), ("is_closed", "?"), ("level", "i1")])
NO_KIND = 255

SAME_AS = {
    "road": "unclassified",
    "busway": "service",
    "alley": "service",
    "parking_aisle": "driveway",
    "drive-through": "driveway",
    "emergency_access": "driveway",
    "bridleway": "path",
    "sidewalk": "footway",
    "crossing": "footway",
    "corridor": "footway",
    "platform": "footway",
    "pier": "footway",
}
DIRECTIONS = {"yes": 1, "true": 1, "1": 1, "-1": -1}
CLOSED = ("private", "no")

# Valhalla's numbers.
ROAD_CLASSES = ("motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential", "service")
USES = {
    **dict.fromkeys((4, 6, 7, 8), "driveway"),
    **dict.fromkeys((21, 27, 29), "path"),
    **dict.fromkeys((24, 25, 31, 32, 33, 34, 40), "footway"),
    **dict.fromkeys((41, 42), "ferry"),
    **{3: "track", 10: "living_street", 20: "cycleway", 26: "steps", 28: "pedestrian"},
}
CARS, BICYCLES = 1, 4


class Segments(NamedTuple):
    starts: NDArray[np.complex128]
    ends: NDArray[np.complex128]
    lines: NDArray[np.intp]


class Lines(NamedTuple):
    segments: Segments
    ways: NDArray[np.void]  # Each line's WAY.


def lines_of_square(content: bytes) -> Lines:
    [layer] = layers_in(content, ["roads"])
    rows = np.arange(len(layer.ids))
    ways = np.zeros(len(rows), WAY)
    ways["kind"] = list(map(_kind, *(layer.texts(key, rows) for key in ("kind", "kind_detail", "service"))))
    ways["direction"] = [DIRECTIONS.get(oneway, 0) for oneway in layer.texts("oneway", rows)]
    ways["is_closed"] = [access in CLOSED for access in layer.texts("access", rows)]
    ways["level"] = layer.numbers("is_bridge") - layer.numbers("is_tunnel")
    return _lines(layer, ways)


def lines_of_region(content: bytes) -> Lines:
    [layer] = layers_in(content, ["edges"])
    ways = np.zeros(len(layer.ids), WAY)
    forwards, backwards = layer.numbers("access:fwd"), layer.numbers("access:bwd")
    names = map(USES.get, layer.numbers("use").tolist(), [ROAD_CLASSES[rank] for rank in layer.numbers("road_class")])
    ways["kind"] = [KINDS[name] for name in names]
    ways["kind"][(ways["kind"] == KINDS["footway"]) & ((forwards | backwards) & BICYCLES > 0)] = KINDS["path"]
    ways["direction"] = (forwards & CARS) - (backwards & CARS)
    ways["is_closed"] = layer.numbers("destonly")
    return _lines(layer, ways)


def _kind(kind: str, detail: str, service: str) -> int:
    """NO_KIND for a railway, a runway or a road that is being built."""
    name = kind if kind == "ferry" else service if detail == "service" and service in SAME_AS else detail
    return KINDS.get(SAME_AS.get(name, name.removesuffix("_link")), NO_KIND)


def _lines(layer: Layer, ways: NDArray[np.void]) -> Lines:
    features = np.flatnonzero(ways["kind"] != NO_KIND)
    corners, bounds = layer.shapes(features)
    spots = np.round(corners @ (SIDE, SIDE * 1j))
    feature_of = np.repeat(features, np.diff(bounds))
    begins = (np.diff(feature_of, prepend=-1) != 0) | np.isnan(spots)
    rows = np.flatnonzero(~begins[1:] & (np.abs(np.diff(spots)) > 0))
    return Lines(Segments(spots[rows], spots[rows + 1], begins.cumsum()[rows] - 1), ways[feature_of[begins]])
