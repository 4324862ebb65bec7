"""The parts of RFC 7946 that exports need."""

from typing import Any

import numpy as np
from django.contrib.gis.geos import LineString

from analysis.store.rows import line_of


def point(lat: float, lon: float) -> dict[str, Any]:
    return {"type": "Point", "coordinates": [round(lon, 7), round(lat, 7)]}


def line(path: LineString) -> dict[str, Any]:
    """A stored path's longitudes run on past the date line, where GeoJSON wants a cut."""
    vertices = line_of(bytes(path.wkb))
    laps = np.rint(vertices[:, 0] / 360)
    cuts = np.flatnonzero(np.diff(laps)) + 1
    parts = np.split(vertices, cuts)
    for index, cut in enumerate(cuts):
        before, after = vertices[cut - 1], vertices[cut]
        share = (180 * (laps[cut - 1] + laps[cut]) - before[0]) / (after[0] - before[0])
        crossing = before + share * (after - before)
        parts[index], parts[index + 1] = np.vstack([parts[index], crossing]), np.vstack([crossing, parts[index + 1]])
    lines = [(part - (360 * lap, 0)).round(7).tolist() for part, lap in zip(parts, laps[[0, *cuts]], strict=True)]
    if len(lines) == 1:
        return {"type": "LineString", "coordinates": lines[0]}
    return {"type": "MultiLineString", "coordinates": lines}
