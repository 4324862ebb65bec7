"""GeoJSON features. The standard has no time, so it is looked for wherever producers are known to put it."""

from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any

from base.text import Sentence
from ingest.formats.content import Upload
from ingest.formats.fields import reading_of
from ingest.formats.phones import overland_reading
from ingest.formats.readings import Entry, Reading, Skip
from ingest.formats.values import KMH_MPS, dig, listed, number

_NO_TIMES = Sentence(
    "The file holds shapes or places without times, which are not a history. Export points that each have a time."
)


def findings(feature: dict[str, Any], upload: Upload) -> Iterator[Entry]:
    properties = feature.get("properties")
    if not isinstance(properties, dict):
        properties = {}
    shape, coordinates = dig(feature, "geometry", "type"), listed(dig(feature, "geometry", "coordinates"))
    times = listed(properties.get("coordTimes") or dig(properties, "coordinateProperties", "times"))
    upload.why_empty = upload.why_empty or _NO_TIMES
    if "google_maps_url" in properties:  # Takeout's saved places and reviews are dated when they were written.
        return
    if shape in ("LineString", "MultiPoint"):
        yield from _line(coordinates, times or listed(properties.get("times")))
    elif shape == "MultiLineString":
        for line, line_times in zip(coordinates, chain(times, repeat(None)), strict=False):
            yield from _line(listed(line), listed(line_times))
    elif shape in ("Polygon", "MultiPolygon", "GeometryCollection"):
        yield Skip.NOT_A_POINT
    elif "battery_state" in properties and "horizontal_accuracy" in properties:
        yield overland_reading(feature)
    else:
        yield _point(coordinates, properties)


def _point(coordinates: list[Any], properties: dict[str, Any]) -> Reading:
    lon_deg, lat_deg, altitude_m, time, *_ = *coordinates, None, None, None, None
    reading = reading_of(properties, lat_deg=lat_deg, lon_deg=lon_deg, altitude_m=altitude_m)
    if "tst" in properties or "isotst" in properties:
        return reading._replace(speed_mps=number(reading.speed_mps) * KMH_MPS, software="owntracks")
    if "time_long" in properties:
        return reading._replace(software="gpslogger")
    return reading._replace(time=time) if reading.time is None else reading


def _line(vertices: list[Any], times: list[Any]) -> Iterator[Reading]:
    """Times that do not pair up with the vertices one to one cannot be trusted for any of them."""
    for vertex, time in zip(vertices, times if len(times) == len(vertices) else repeat(None), strict=False):
        lon_deg, lat_deg, altitude_m, own_time, *_ = *listed(vertex), None, None, None, None
        yield Reading(own_time if time is None else time, lat_deg, lon_deg, altitude_m=altitude_m)
