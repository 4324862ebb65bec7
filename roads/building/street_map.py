"""The street map's vector tiles. We choose what to draw, and GDAL cuts it into tiles."""

import csv
import json
import math
import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import batched
from pathlib import Path
from typing import Any

import shapely

from roads.building.land import Ground
from roads.building.map_layers import KEYS, Drawing, drawings_of
from roads.building.osm import TellShare, objects_with
from roads.building.programs import THREADS, run_program
from roads.extracts import UnusableExtract
from roads.layout import MAX_ZOOM, MIN_ZOOM

BATCH_SIZE = 10_000
READING_SHARE = 0.25  # Of this step's time.
OGR2OGR_OPTIONS = [
    *("-f", "MBTiles", "-s_srs", "EPSG:4326", "-t_srs", "EPSG:3857"),
    *("-oo", "GEOM_POSSIBLE_NAMES=wkb", "-oo", "KEEP_GEOM_COLUMNS=NO"),
    *("-oo", "EMPTY_STRING_AS_NULL=YES", "-oo", "MAX_LINE_SIZE=-1"),
    *("-dsco", f"MINZOOM={MIN_ZOOM}", "-dsco", f"MAXZOOM={MAX_ZOOM}"),
    *("-dsco", "SIMPLIFICATION=3", "-dsco", "SIMPLIFICATION_MAX_ZOOM=0.5"),  # In eighths of a pixel.
    *("-dsco", "MAX_SIZE=2000000"),  # GDAL coarsens a larger tile, and its default would do that to city centres.
    *("--config", "GDAL_NUM_THREADS", str(THREADS)),
    *("--config", "OGR_MVT_REMOVE_TEMP_FILE", "NO"),  # Its size tells the progress.
]


def build_street_map(pbf: Path, street_map: Path, report: TellShare) -> None:
    tables = street_map.with_name("layers")
    tables.mkdir()
    layers = _write_tables(_drawings(pbf, lambda share: report(share * READING_SHARE)), tables)
    tables_bytes = sum(table.stat().st_size for table in tables.iterdir())

    def report_tiling() -> None:
        """GDAL tells nothing, but its working file grows to about the size of the tables."""
        with suppress(FileNotFoundError):
            share = math.tanh(2 * Path(f"{street_map}.temp.db").stat().st_size / tables_bytes)
            report(READING_SHARE + share * (1 - READING_SHARE))

    zooms = f"CONF={json.dumps(layers)}"
    run_program(_ogr2ogr(), *OGR2OGR_OPTIONS, "-dsco", zooms, street_map, tables, every_second=report_tiling)
    shutil.rmtree(tables)


def _drawings(pbf: Path, report: TellShare) -> Iterator[Drawing]:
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
