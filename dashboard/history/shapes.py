"""Stored visits and trips as arrays on the map's square."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from django.contrib.gis.geos import Polygon
from django.db.models import Q, QuerySet
from numpy.typing import DTypeLike, NDArray

from analysis.core.items import Mode
from analysis.store.rows import WKB_HEADER_BYTES, LineBytes
from roads.mercator import project

MODES = list(Mode)
HEAT = np.dtype([("xy", "<f8", 2), ("seconds", "<f4")])
VERTEX_BYTES = 16


class Segments(NamedTuple):
    """The straight steps of some trips."""

    starts: NDArray[np.float64]
    ends: NDArray[np.float64]
    trips: NDArray[np.intp]  # For each step, an index into `ids` and `modes`.
    ids: NDArray[np.int64]
    modes: NDArray[np.int64]  # Indexes into MODES.


def segments_of(trips: QuerySet[Any]) -> Segments:
    rows = list(trips.values_list("pk", "mode", LineBytes("path")))
    lines = [memoryview(row[2])[WKB_HEADER_BYTES:] for row in rows]
    xy = project(unpack(lines, "<f8").reshape(-1, 2))
    trip = np.repeat(np.arange(len(rows)), [len(line) // VERTEX_BYTES for line in lines])
    steps = np.flatnonzero(trip[1:] == trip[:-1])
    ids, modes = np.array([(row[0], MODES.index(row[1])) for row in rows], np.int64).reshape(-1, 2).T
    return Segments(xy.take(steps, axis=0), xy.take(steps + 1, axis=0), trip[steps], ids, modes)


def heat_of(visits: QuerySet[Any]) -> NDArray[np.void]:
    """The visits are those of `totals.visits_in`."""
    rows = np.array(list(visits.order_by("start").values_list("lon", "lat", "seconds"))).reshape(-1, 3)
    heat = np.empty(len(rows), HEAT)
    heat["xy"], heat["seconds"] = project(rows), rows[:, 2]
    return heat


def unpack(pieces: Iterable[bytes | memoryview], dtype: DTypeLike) -> NDArray[Any]:
    return np.frombuffer(b"".join(pieces), dtype)


def path_meets(lookup: str, west: float, south: float, east: float, north: float) -> Q:
    """A path runs on past the date line, so it may meet the box one world to the east or west."""
    boxes = (Polygon.from_bbox((west + turn, south, east + turn, north)) for turn in (0, -360, 360))
    return Q(*((f"path__{lookup}", box) for box in boxes), _connector=Q.OR)
