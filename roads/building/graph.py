"""Valhalla's routing graph, as one archive that the router maps into memory."""

import json
import shutil
import sys
from pathlib import Path

import valhalla

from roads.building.programs import THREADS, run_program
from roads.errors import UnusableExtract


def build_graph(pbf: Path, graph: Path) -> None:
    tiles = graph.with_name("graph")
    tiles.mkdir()
    config = valhalla.get_config(tile_extract="", tile_dir=tiles)
    config["mjolnir"] |= {"concurrency": THREADS, "max_cache_size": 128 << 20}
    config_file = graph.with_name("valhalla.json")
    config_file.write_text(json.dumps(config))
    run_program(valhalla.PYVALHALLA_DIR / "bin/valhalla_build_tiles", "--config", config_file, pbf)
    if not any(tiles.rglob("*.gph")):
        raise UnusableExtract("This extract has no roads or paths that can be travelled.")
    config["mjolnir"]["tile_extract"] = str(graph)
    config_file.write_text(json.dumps(config))
    run_program(sys.executable, "-I", valhalla.PYVALHALLA_DIR / "valhalla_build_extract.py", "--config", config_file)
    shutil.rmtree(tiles)
