"""Routes on one region's graph, by Valhalla in this process."""

import json
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import valhalla
from numpy.typing import NDArray
from valhalla.midgard.utils import decode_polyline

from roads import shapes

type Travel = Literal["walk", "cycle", "drive"]
type Waypoint = tuple[float, float, float]  # Latitude, longitude, and the radius in metres in which any road will do.

COSTING = {"walk": "pedestrian", "cycle": "bicycle", "drive": "auto"}
# The route was already travelled, so a mountain path is no reason to look for another.
COSTING_OPTIONS = {"pedestrian": {"max_hiking_difficulty": 6}}
MAX_WAYPOINTS = 500
MAX_RADIUS_M = 200
MAX_SNAP_M = 500  # Beyond the radius. Valhalla's own 35 km would pull a point from outside onto the region's edge.
REPEATED_WITHIN_M = 10
RESERVED_LABELS = 50_000  # Valhalla keeps this much search memory between routes; its default is for a busy server.


class Router:
    def __init__(self, graph: Path) -> None:
        with tempfile.NamedTemporaryFile("w", suffix=".json") as config_file:
            json.dump(_config(graph), config_file)
            config_file.flush()
            self._actor = valhalla.Actor(Path(config_file.name))
        self._one_at_a_time = threading.Lock()

    def route(self, waypoints: Sequence[Waypoint], travel: Travel) -> NDArray[np.float64] | None:
        locations = [_location(waypoint) for waypoint in _without_repeats(waypoints)]
        locations[0]["type"] = locations[-1]["type"] = "break"
        request = {
            "locations": locations,
            "costing": COSTING[travel],
            "costing_options": COSTING_OPTIONS,
            "directions_type": "none",
        }
        try:
            with self._one_at_a_time:
                legs = self._actor.route(request)["trip"]["legs"]
        except valhalla.ValhallaError:
            return None
        paths = [decode_polyline(leg["shape"], order="latlng") for leg in legs]
        return np.array([paths[0][0], *(corner for path in paths for corner in path[1:])])


def _without_repeats(waypoints: Sequence[Waypoint]) -> list[Waypoint]:
    """A route may not turn back, so to pass the same position twice running it would go round the block."""
    kept, end = [waypoints[0]], waypoints[-1]
    for waypoint in waypoints[1:-1]:
        if not _is_repeat(waypoint, kept[-1]):
            kept.append(waypoint)
    if len(kept) > 1 and _is_repeat(kept[-1], end):
        kept.pop()
    return [*kept, end]


def _is_repeat(one: Waypoint, other: Waypoint) -> bool:
    return shapes.distance_from_origin_m(shapes.around(*one[:2], np.array([[other[1], other[0]]]))) < REPEATED_WITHIN_M


def _location(waypoint: Waypoint) -> dict[str, Any]:
    lat, lon, radius_m = waypoint
    radius_m = int(min(radius_m, MAX_RADIUS_M))
    return {
        "lat": float(lat),
        "lon": float(lon),
        "radius": radius_m,
        "search_cutoff": radius_m + MAX_SNAP_M,
        # No turning back, as with "through", which however fails when neighbouring waypoints snap to one position.
        "type": "break_through",
    }


def _config(graph: Path) -> dict[str, Any]:
    config = valhalla.get_config(tile_extract=graph, tile_dir="", verbose=False)  # Its log would hold coordinates.
    config["mjolnir"].pop("traffic_extract", None)
    config["loki"]["use_connectivity"] = False
    config["thor"] |= {key: RESERVED_LABELS for key in config["thor"] if key.startswith("max_reserved_labels")}
    for costing in COSTING.values():
        config["service_limits"][costing]["max_locations"] = MAX_WAYPOINTS
    return config
