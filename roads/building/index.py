"""The index behind `roads.names`: named things and the roads' extents, in SQLite R-trees."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import batched
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import osmium
import shapely
from numpy.typing import NDArray

from roads import shapes
from roads.building.extract import reading
from roads.building.tags import MAX_TEXT_LENGTH, names_of
from roads.errors import UnusableExtract
from roads.names import Kind

SCHEMA = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    PRAGMA cache_size = -65536;
    CREATE TABLE features (id INTEGER PRIMARY KEY, text, category, kind, area_m2, is_building, shape);
    CREATE VIRTUAL TABLE boxes USING rtree(id, west, east, south, north);
    CREATE VIRTUAL TABLE roads USING rtree(id, west, east, south, north);
"""
NAMING_KEYS = ("name", "brand", "addr:housenumber")
NOT_ROADS = {"proposed", "construction", "abandoned", "razed", "platform", "services", "rest_area", "corridor"}
BATCH_SIZE = 10_000
RING_BREAK = np.full(2, np.nan, shapes.STORED_AS).tobytes()


class Feature(NamedTuple):
    text: str  # Empty for a road without a name.
    category: str
    kind: Kind
    is_building: bool
    wkb: str


def build_index(pbf: Path, index: Path, scratch: Path) -> None:
    node_locations = scratch / "node-locations"
    with closing(sqlite3.connect(index)) as database:
        database.executescript(SCHEMA)
        for number, batch in enumerate(batched(_features(pbf, node_locations), BATCH_SIZE, strict=False)):
            _insert(database, batch, first_id=number * BATCH_SIZE)
        database.commit()
        if not database.execute("SELECT 1 FROM roads LIMIT 1").fetchone():
            raise UnusableExtract(
                "This extract has no roads. It must hold ways with their nodes, sorted by type and id."
            )
    node_locations.unlink()


def _features(pbf: Path, node_locations: Path) -> Iterator[Feature]:
    objects = (
        osmium.FileProcessor(pbf, thread_pool=osmium.io.ThreadPool(1))
        .with_locations(f"sparse_file_array,{node_locations}")
        .with_areas(osmium.filter.KeyFilter(*NAMING_KEYS), osmium.filter.TagFilter(("type", "multipolygon")))
        .with_filter(osmium.filter.KeyFilter("highway", *NAMING_KEYS))
    )
    factory = osmium.geom.WKBFactory()
    with reading():
        for item in objects:
            if item.is_way():
                yield from _road(item, factory)
            elif not item.is_relation():
                yield from _named(item, factory)


def _road(way: Any, factory: osmium.geom.WKBFactory) -> Iterator[Feature]:
    highway = way.tags.get("highway")
    if highway is None or highway in NOT_ROADS:
        return
    try:
        wkb = factory.create_linestring(way)
    except osmium.InvalidLocationError:  # The extract's edge cuts it: keep what is inside.
        inside = [(node.lon, node.lat) for node in way.nodes if node.location.valid()]
        if len(inside) < 2:
            return
        wkb = shapely.LineString(inside).wkb_hex
    except RuntimeError:  # All its nodes are in one spot.
        return
    yield Feature(way.tags.get("name", "")[:MAX_TEXT_LENGTH], "", Kind.STREET, False, wkb)


def _named(item: Any, factory: osmium.geom.WKBFactory) -> Iterator[Feature]:
    is_area = item.is_area()
    if is_area and item.num_rings()[0] == 0:  # Its outline is broken.
        return
    for text, category, kind in names_of(item.tags):
        wkb = factory.create_multipolygon(item) if is_area else factory.create_point(item)
        yield Feature(text, category, kind, is_area and "building" in item.tags, wkb)


def _insert(database: sqlite3.Connection, features: tuple[Feature, ...], first_id: int) -> None:
    geometries = shapely.from_wkb([feature.wkb for feature in features])
    west, south, east, north = shapely.bounds(geometries).T
    areas_m2 = shapely.area(geometries) * shapes.METRES_PER_DEGREE**2 * np.cos(np.radians(south))
    boxes = np.column_stack([west, east, south, north]).tolist()
    rows = list(enumerate(zip(features, boxes, areas_m2.tolist(), _packed(geometries), strict=True), first_id))
    database.executemany(
        "INSERT INTO roads VALUES (?, ?, ?, ?, ?)",
        ((id_, *box) for id_, (feature, box, _, _) in rows if feature.kind is Kind.STREET),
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
