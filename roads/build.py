"""From an OpenStreetMap extract to a region's folder. Needs no Django and no service."""

import tempfile
from collections.abc import Callable
from pathlib import Path

from roads import layout
from roads.building.extract import as_pbf
from roads.building.graph import build_graph
from roads.building.index import build_index
from roads.errors import UnusableExtract

type Progress = Callable[[str, float], object]


def build_region(extract: Path, folder: Path, progress: Progress | None = None, *, street_map: bool = True) -> None:
    """Fill the folder with the files in `roads.layout`, or raise UnusableExtract and leave it as it was."""
    if not extract.is_file():
        raise UnusableExtract(f"There is no file {extract}.")
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as name:
        scratch = Path(name).resolve()
        pbf = as_pbf(extract, scratch)
        build_index(pbf, scratch / layout.NAMES, scratch)
        build_graph(pbf, scratch / layout.GRAPH, scratch)
        for file in layout.FILES:
            if (scratch / file).exists():
                (scratch / file).replace(folder / file)
