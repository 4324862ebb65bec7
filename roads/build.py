"""From an OpenStreetMap extract to a region's folder. Needs no Django and no service."""

import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import valhalla

from roads import layout
from roads.building.index import build_index
from roads.building.osm import TellShare, as_pbf
from roads.building.programs import THREADS, run_program
from roads.building.street_map import build_street_map
from roads.extracts import UnusableExtract

type TellStep = Callable[[str, float], object]  # Given the step, and the share of the whole build that is done.


def build_region(extract: Path, folder: Path, progress: TellStep | None = None, *, street_map: bool = True) -> None:
    """Fill the folder with the files in `roads.layout`, or raise UnusableExtract and add nothing to it."""

    def begin(step: str, start: float, end: float) -> TellShare:
        def report(share: float) -> None:
            if progress:
                progress(step, start + share * (end - start))

        report(0)
        return report

    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name).resolve()
        pbf = as_pbf(extract, scratch)
        build_index(pbf, scratch / layout.NAMES, begin("names", 0, 0.1))
        begin("graph", 0.1, 0.25)
        build_graph(pbf, scratch / layout.GRAPH)
        if street_map:
            build_street_map(pbf, scratch / layout.STREET_MAP, begin("map", 0.25, 1))
        for file in layout.FILES:
            if (scratch / file).exists():
                (scratch / file).replace(folder / file)


def build_graph(pbf: Path, graph: Path) -> None:
    """Valhalla's routing graph, as one archive that the router maps into memory."""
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
