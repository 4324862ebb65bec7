"""The index behind `roads.names`: named things and the roads' extents, in SQLite R-trees."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray

from roads import shapes
from roads.building.osm import TellShare, objects_with, wkb_of
from roads.building.tags import MAX_NAME_LENGTH, names_of
from roads.extracts import UnusableExtract
from roads.names import Claimant

SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -65536;
    CREATE TABLE features (id INTEGER PRIMARY KEY, text, category, kind, area_m2, is_building, shape);
    CREATE VIRTUAL TABLE boxes USING rtree(id, west, east, south, north);
    CREATE VIRTUAL TABLE roads USING rtree(id, west, east, south, north);
"""
KEYS = ("highway", "name", "brand", "addr:housenumber")
NOT_ROADS = {None, "proposed", "construction", "abandoned", "razed", "platform", "services", "rest_area", "corridor"}
BATCH_SIZE = 10_000
RING_BREAK = np.full(2, np.nan, shapes.STORED_AS).tobytes()


class Feature(NamedTuple):
    text: str  # Empty for a road without a name.
    category: str
    kind: Claimant
    is_building: bool
    wkb: str


def build_index(pbf: Path, index: Path, report: TellShare) -> None:
    with closing(sqlite3.connect(index)) as database:
        database.executescript(SCHEMA)
        for number, batch in enumerate(batched(_features(pbf, report), BATCH_SIZE, strict=False)):
            _insert(database, batch, first_id=number * BATCH_SIZE)
        database.commit()
        if not database.execute("SELECT 1 FROM roads LIMIT 1").fetchone():
            raise UnusableExtract(
                "This extract has no roads. It must hold ways and their nodes, sorted, with positive ids."
            )


def _features(pbf: Path, report: TellShare) -> Iterator[Feature]:
    for item in objects_with(KEYS, pbf, report):
        tags = item.tags
        if not item.is_way():
            for text, category, kind in names_of(tags):
                if wkb := wkb_of(item):
                    yield Feature(text, category, kind, item.is_area() and "building" in tags, wkb)
        elif tags.get("highway") not in NOT_ROADS and (wkb := wkb_of(item)):
            yield Feature(tags.get("name", "")[:MAX_NAME_LENGTH], "", Claimant.STREET, False, wkb)


def _insert(database: sqlite3.Connection, features: tuple[Feature, ...], first_id: int) -> None:
    geometries = shapely.from_wkb([feature.wkb for feature in features])
    west, south, east, north = shapely.bounds(geometries).T
    areas_m2 = shapely.area(geometries) * shapes.METRES_PER_DEGREE**2 * np.cos(np.radians(south))
    boxes = np.column_stack([west, east, south, north]).tolist()
    rows = list(enumerate(zip(features, boxes, areas_m2.tolist(), _packed(geometries), strict=True), first_id))
    database.executemany(
        "INSERT INTO roads VALUES (?, ?, ?, ?, ?)",
        ((id_, *box) for id_, (feature, box, _, _) in rows if feature.kind is Claimant.STREET),
    )
    database.executemany(
        "INSERT INTO boxes VALUES (?, ?, ?, ?, ?)", ((id_, *box) for id_, (feature, box, _, _) in rows if feature.text)
    )
    database.executemany(
        "INSERT INTO features VALUES (?, ?, ?, ?, ?, ?, ?)",
        (
            (id_, feature.text, feature.category, feature.kind, area_m2, feature.is_building, shape)
            for id_, (feature, _, area_m2, shape) in rows
            if feature.text
        ),
    )


def _packed(geometries: NDArray) -> list[bytes]:
    """Each geometry as the bytes of a shape (see `roads.shapes`)."""
    outlines = np.where(shapely.get_dimensions(geometries) == 2, shapely.boundary(geometries), geometries)
    parts, owners = shapely.get_parts(outlines, return_index=True)
    coordinates = shapely.get_coordinates(parts).astype(shapes.STORED_AS)
    ends = np.cumsum(shapely.get_num_coordinates(parts)).tolist()
    pieces: list[list[bytes]] = [[] for _ in geometries]
    for owner, start, end in zip(owners.tolist(), [0, *ends], ends, strict=False):
        pieces[owner].append(coordinates[start:end].tobytes())
    return [RING_BREAK.join(rings) for rings in pieces]
