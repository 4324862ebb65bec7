"""What can be told about an extract without parsing it."""

from pathlib import Path

OUT_OF_MEMORY = "The system stopped the build, most likely for lack of memory. Use the extract of a smaller area."

MAX_EXTRACT_BYTES = 16_000_000_000  # Above every single country.
TOO_LARGE = f"An extract may be {MAX_EXTRACT_BYTES // 10**9} GB at most. Use the extract of a smaller area."
NOT_OSM = "This is not an OpenStreetMap extract. Use an .osm.pbf file, or .osm XML (plain, .gz or .bz2)."
SIGNATURE_BYTES = 1024


class UnusableExtract(Exception):
    """No region can be made from this extract. The message is a sentence for the admin."""


def format_of(start: bytes) -> str:
    """Osmium's name for the format, from the first bytes: an upload or a download may be called anything."""
    if b"OSMHeader" in start[:32]:
        return "pbf"
    if start.startswith(b"\x1f\x8b"):
        return "osm.gz"
    if start.startswith(b"BZh"):
        return "osm.bz2"
    if b"<osm" in start[:SIGNATURE_BYTES]:
        return "osm"
    raise UnusableExtract(NOT_OSM)


def format_of_file(extract: Path) -> str:
    try:
        with extract.open("rb") as stream:
            return format_of(stream.read(SIGNATURE_BYTES))
    except OSError as error:
        raise UnusableExtract(f"Cannot read {extract}: {error.strerror}.") from error
