"""The street map's vector tiles. We choose what to draw, and GDAL cuts it into tiles."""

import csv
import json
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import batched
from pathlib import Path
from typing import Any

import shapely

from roads.building.land import Ground
from roads.building.map_layers import KEYS, Drawing, drawings_of
from roads.building.osm import Report, objects_with
from roads.building.programs import THREADS, run_program
from roads.errors import UnusableExtract
from roads.layout import MAX_ZOOM, MIN_ZOOM

BATCH_SIZE = 10_000
READING_SHARE = 0.25  # Of this step's time.
TILE_OPTIONS = {
    "MINZOOM": MIN_ZOOM,
    "MAXZOOM": MAX_ZOOM,
    "SIMPLIFICATION": 3,  # In eighths of a pixel.
    "SIMPLIFICATION_MAX_ZOOM": 0.5,
    "MAX_SIZE": 2_000_000,  # GDAL coarsens a tile that is larger, and its default would do that to city centres.
}
CSV_OPTIONS = {
    "GEOM_POSSIBLE_NAMES": "wkb",
    "KEEP_GEOM_COLUMNS": "NO",
    "EMPTY_STRING_AS_NULL": "YES",
    "MAX_LINE_SIZE": -1,
}


def build_street_map(pbf: Path, street_map: Path, report: Report) -> None:
    tables = street_map.with_name("layers")
    tables.mkdir()
    layers = _write_tables(_drawings(pbf, lambda share: report(share * READING_SHARE)), tables)
    run_program(
        _ogr2ogr(),
        *("-f", "MBTiles", street_map, tables, "-s_srs", "EPSG:4326", "-t_srs", "EPSG:3857"),
        *("--config", "GDAL_NUM_THREADS", str(THREADS), "-dsco", f"CONF={json.dumps(layers)}"),
        *(part for key, value in TILE_OPTIONS.items() for part in ("-dsco", f"{key}={value}")),
        *(part for key, value in CSV_OPTIONS.items() for part in ("-oo", f"{key}={value}")),
    )
    shutil.rmtree(tables)


def _drawings(pbf: Path, report: Report) -> Iterator[Drawing]:
    ground = Ground()
    drawings = (drawing for item in objects_with(KEYS, pbf, report) for drawing in drawings_of(item))
    for batch in batched(drawings, BATCH_SIZE, strict=False):
        ground.add_roads(shapely.from_wkb([drawing.wkb for drawing in batch if drawing.layer == "roads"]))
        ground.add_coasts(shapely.from_wkb([drawing.wkb for drawing in batch if drawing.layer == "coast"]))
        yield from (drawing for drawing in batch if drawing.layer != "coast")
    for kind, area in ground.areas():
        yield Drawing("earth", MIN_ZOOM, area.wkb_hex, kind)


def _write_tables(drawings: Iterator[Drawing], folder: Path) -> dict[str, dict[str, Any]]:
    """One table for each layer and first zoom, as GDAL takes zooms by table. Returns its settings for each."""
    writers, layers = {}, {}
    with ExitStack() as files:
        for layer, zoom, *row in drawings:
            table = f"{layer}_{zoom}"
            if table not in writers:
                file = files.enter_context((folder / f"{table}.csv").open("w", encoding="utf-8", newline=""))
                writers[table] = csv.writer(file)
                writers[table].writerow(Drawing._fields[2:])
                layers[table] = {"target_name": layer, "minzoom": zoom, "maxzoom": MAX_ZOOM}
            writers[table].writerow(row)
    return layers


def _ogr2ogr() -> str:
    program = shutil.which("ogr2ogr", path=os.pathsep.join([f"{sys.prefix}/bin", *os.get_exec_path()]))
    if program is None:
        raise UnusableExtract("The street map needs GDAL's ogr2ogr program, which is not installed.")
    return program
