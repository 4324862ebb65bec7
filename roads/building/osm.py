"""Streaming an extract through osmium."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import osmium
import shapely

from roads.extracts import UnusableExtract, format_of_file

type TellShare = Callable[[float], object]  # Given the share of a step that is done.

MAX_SORTED_BYTES = 8_000_000  # Sorting happens in memory.
REPORT_EVERY = 5_000
BYTES_PER_OBJECT = 150  # Roughly, of those that a step asks for. Only the progress bar depends on it.

_wkb = osmium.geom.WKBFactory()


def as_pbf(extract: Path, scratch: Path) -> Path:
    """The extract as PBF, which is all that Valhalla reads."""
    pbf = scratch / "extract.osm.pbf"
    file_format = format_of_file(extract)
    if file_format == "pbf":
        pbf.symlink_to(extract.resolve())
        return pbf
    with _reading(), osmium.SimpleWriter(pbf) as writer, osmium.io.Reader(osmium.io.File(extract, file_format)) as xml:
        osmium.apply(xml, writer)
    if pbf.stat().st_size <= MAX_SORTED_BYTES:
        _sort(pbf)
    return pbf


def _sort(pbf: Path) -> None:
    """Overpass lists ways before their nodes, where an extract has nodes first."""
    everything = osmium.MergeInputReader()
    everything.add_file(str(pbf))
    with osmium.SimpleWriter(pbf, overwrite=True) as writer:
        everything.apply(writer)


def objects_with(keys: Sequence[str], pbf: Path, report: TellShare) -> Iterator[Any]:
    """The nodes, ways and whole areas that have one of the keys. Each is valid only until the next is asked for."""
    node_locations = pbf.with_name("node-locations")  # On disk: a country's would not fit in memory.
    objects: Iterable[Any] = (
        osmium.FileProcessor(pbf, thread_pool=osmium.io.ThreadPool(1))
        .with_locations(f"sparse_file_array,{node_locations}")
        .with_areas(osmium.filter.KeyFilter(*keys), osmium.filter.TagFilter(("type", "multipolygon")))
        .with_filter(osmium.filter.KeyFilter(*keys))
    )
    expected = pbf.stat().st_size / BYTES_PER_OBJECT
    with _reading():
        for count, item in enumerate(objects):
            if count % REPORT_EVERY == 0:
                report(math.tanh(count / expected))
            if not item.is_relation() and not (item.is_area() and item.num_rings()[0] == 0):
                yield item
    node_locations.unlink()


def wkb_of(item: Any) -> str | None:
    """The geometry in hexadecimal, if there is any."""
    if item.is_area():
        return _wkb.create_multipolygon(item)
    if item.is_node():
        return _wkb.create_point(item) if item.location.valid() else None
    try:
        return _wkb.create_linestring(item)
    except osmium.InvalidLocationError:  # The extract's edge cuts the way: keep what is inside.
        inside = [(node.lon, node.lat) for node in item.nodes if node.location.valid()]
        return shapely.LineString(inside).wkb_hex if len(inside) > 1 else None
    except RuntimeError:  # All its nodes are in one position.
        return None


@contextmanager
def _reading() -> Iterator[None]:
    """Osmium reports a fault in a file as any of these."""
    try:
        yield
    except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
        raise UnusableExtract(f"This extract is damaged or incomplete ({error}). Download it again.") from error
