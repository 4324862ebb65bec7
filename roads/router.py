"""Routes on one region's graph, by Valhalla in this process."""

import json
import tempfile
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import valhalla
from numpy.typing import NDArray
from valhalla.midgard.utils import decode_polyline

from roads import shapes
from roads.mercator import Tile
from roads.squares.grid import LAST_ZOOM
from roads.travel import MAX_RADIUS_M, MAX_SNAP_M, Travel, Waypoint, cost_m

COSTING = {"walk": "pedestrian", "cycle": "bicycle", "drive": "auto"}
# The route was already travelled, so a mountain path is no reason to look for another.
COSTING_OPTIONS = {"pedestrian": {"max_hiking_difficulty": 6}}
# Valhalla's graphs close cycleways to walkers, and this is the one way to open them. A motorway is refused afterwards.
ON_ANY_WAY = {"pedestrian": {**COSTING_OPTIONS["pedestrian"], "ignore_access": True}}
CLEARLY_SHORTER = 0.85
EDGES_ONLY = {
    "filters": {
        "action": "include",
        "attributes": ["edge.use", "edge.access_forward", "edge.access_backward", "edge.destination_only"],
    },
    "generalize": 0,
    "tile_options": {"exclude_layers": ["nodes", "shortcuts", "access_restrictions"]},
}
ROAD_CLASS_COUNT = 8
MAX_WAYPOINTS = 500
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
        request = {"locations": locations, "costing": COSTING[travel]}
        usual = self._ask(request, COSTING_OPTIONS)
        anywhere = self._ask(request, ON_ANY_WAY) if travel == "walk" else None
        if usual is None or anywhere is None:
            return anywhere if usual is None else usual
        return anywhere if cost_m(anywhere, waypoints) < CLEARLY_SHORTER * cost_m(usual, waypoints) else usual

    def vector_tile(self, tile: Tile) -> bytes:
        """The graph's edges, for `roads.network`."""
        with self._one_at_a_time:
            return self._actor.tile({"tile": {"z": tile.zoom, "x": tile.x, "y": tile.y}, **EDGES_ONLY})

    def _ask(self, request: dict[str, Any], options: object) -> NDArray | None:
        try:
            with self._one_at_a_time:
                trip = self._actor.route({**request, "costing_options": options, "directions_type": "none"})["trip"]
        except valhalla.ValhallaError:
            return None
        if options is ON_ANY_WAY and trip["summary"]["has_highway"]:
            return None
        paths = [decode_polyline(leg["shape"], order="latlng") for leg in trip["legs"]]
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
        "search_cutoff": radius_m + MAX_SNAP_M,  # Valhalla's own 35 km would pull a point onto the region's edge.
        # No turning back, as with "through", which however fails when neighbouring waypoints snap to one position.
        "type": "break_through",
    }


def _config(graph: Path) -> dict[str, Any]:
    config = valhalla.get_config(tile_extract=graph, tile_dir="", verbose=False)  # Its log would hold coordinates.
    config["mjolnir"].pop("traffic_extract", None)
    config["loki"]["use_connectivity"] = False
    config["loki"]["service_defaults"]["mvt_min_zoom_road_class"] = [LAST_ZOOM] * ROAD_CLASS_COUNT
    config["thor"] |= {key: RESERVED_LABELS for key in config["thor"] if key.startswith("max_reserved_labels")}
    for costing in COSTING.values():
        config["service_limits"][costing]["max_locations"] = MAX_WAYPOINTS
    return config
