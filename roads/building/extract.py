"""Any OpenStreetMap file, as the PBF that the later steps read."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import osmium

from roads.errors import UnusableExtract

NOT_OSM = "This is not an OpenStreetMap extract. Use an .osm.pbf file, or .osm XML (plain, .gz or .bz2)."
DAMAGED = "This OpenStreetMap extract is damaged or incomplete. Download it again."


def format_of(extract: Path) -> str:
    """Osmium's name for the file's format, from its first bytes: an upload or a download may be called anything."""
    with extract.open("rb") as stream:
        start = stream.read(1024)
    if b"OSMHeader" in start[:32]:
        return "pbf"
    if start.startswith(b"\x1f\x8b"):
        return "osm.gz"
    if start.startswith(b"BZh"):
        return "osm.bz2"
    if b"<osm" in start:
        return "osm"
    raise UnusableExtract(NOT_OSM)


@contextmanager
def reading() -> Iterator[None]:
    """Osmium reports every fault in a file as one of these."""
    try:
        yield
    except (RuntimeError, UnicodeDecodeError, osmium.InvalidLocationError) as error:
        raise UnusableExtract(f"{DAMAGED} ({error})") from error


def as_pbf(extract: Path, scratch: Path) -> Path:
    pbf = scratch / "extract.osm.pbf"
    file_format = format_of(extract)
    if file_format == "pbf":
        pbf.symlink_to(extract.resolve())
        return pbf
    with reading(), osmium.SimpleWriter(pbf) as writer, osmium.io.Reader(osmium.io.File(extract, file_format)) as xml:
        osmium.apply(xml, writer)
    return pbf
