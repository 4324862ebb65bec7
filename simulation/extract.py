"""A town as an OpenStreetMap extract."""

from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import osmium
from numpy.typing import NDArray
from osmium.osm.mutable import Node, Way

from simulation.landscape import AREAS, EDGE_BLOCKS, RAILWAY_ROW, VILLAGES
from simulation.names import NEIGHBOURHOODS, VENUE_KINDS, draw_names
from simulation.streets import SPEED_LIMIT_KMH, Highway

if TYPE_CHECKING:
    from simulation.town import Town

AREA_STYLES = {
    "lake": ("{} Lake", {"natural": "water", "water": "lake"}),
    "park": ("{} Park", {"leisure": "park"}),
    "wood": ("{} Wood", {"natural": "wood"}),
}
SUBURBS = ((-6, -11), (5, -11), (12, -5), (-12, -6), (-5, 12), (11, 11), (-12, 2), (5, 2))
RIVER_HALF_WIDTH_BLOCKS = 0.13


class Drawing:
    """Collects nodes and ways, since a file must hold all its nodes first."""

    def __init__(self, town: "Town") -> None:
        self._site = town.site
        self._lon_lat: list[list[float]] = [[]]  # By id, which starts at 1.
        self._node_tags: dict[int, dict[str, str]] = {}
        self._ways: list[tuple[list[int], dict[str, str]]] = []

    def nodes(self, positions_m: NDArray) -> NDArray[np.int64]:
        first = len(self._lon_lat)
        self._lon_lat += self._site.degrees(positions_m).reshape(-1, 2)[:, ::-1].tolist()
        return np.arange(first, len(self._lon_lat)).reshape(positions_m.shape[:-1])

    def label(self, position_m: NDArray, tags: dict[str, str]) -> None:
        self._node_tags[int(self.nodes(position_m))] = tags

    def line(self, nodes: list[int], tags: dict[str, str]) -> None:
        """As in the real map, no way crosses the date line."""
        cuts = self._crossings(nodes)
        pieces = (nodes[start:end] for start, end in zip([0, *cuts], [*cuts, len(nodes)], strict=True))
        self._ways += [(piece, tags) for piece in pieces if len(piece) > 1]

    def area(self, nodes: list[int], tags: dict[str, str]) -> None:
        if not self._crossings(nodes):
            self._ways.append(([*nodes, nodes[0]], tags))

    def save(self, path: Path) -> None:
        with osmium.SimpleWriter(path, overwrite=True) as writer:
            for number, (lon, lat) in enumerate(self._lon_lat[1:], 1):
                writer.add_node(Node(id=number, location=(lon, lat), tags=self._node_tags.get(number)))
            for number, (nodes, tags) in zip(count(1), self._ways):
                writer.add_way(Way(id=number, nodes=nodes, tags=tags))

    def _crossings(self, nodes: list[int]) -> list[int]:
        lons = [self._lon_lat[node][0] for node in nodes]
        return [at for at in range(1, len(lons)) if abs(lons[at] - lons[at - 1]) > 180]


def write_extract(town: "Town", path: Path) -> None:
    drawing, rng = Drawing(town), np.random.default_rng(town.seed)
    _draw_streets(drawing, town)
    _draw_buildings(drawing, town)
    _draw_landscape(drawing, town, rng)
    _draw_labels(drawing, town, rng)
    drawing.save(path)


def _draw_streets(drawing: Drawing, town: "Town") -> None:
    streets = town.streets
    _, first_use, junction = np.unique(streets.ends.ravel(), return_index=True, return_inverse=True)
    ends = drawing.nodes(streets.shape_m[:, [0, -1]].reshape(-1, 2)[first_use])[junction].reshape(-1, 2)
    links = np.column_stack([ends[:, 0], drawing.nodes(streets.shape_m[:, 1:-1]), ends[:, 1]]).tolist()
    ways: list[tuple[list[int], dict[str, str]]] = []
    for nodes, highway, street, is_bridge in zip(
        links, streets.highway, streets.street, streets.is_bridge, strict=True
    ):
        tags = {"highway": Highway(highway).name.lower(), "name": streets.names[street]}
        tags |= {"maxspeed": str(SPEED_LIMIT_KMH[highway])} | ({"bridge": "yes", "layer": "1"} if is_bridge else {})
        if ways and ways[-1][1] == tags and ways[-1][0][-1] == nodes[0]:
            ways[-1][0].extend(nodes[1:])
        else:
            ways.append((nodes, tags))
    for nodes, tags in ways:
        drawing.line(nodes, tags)


def _draw_buildings(drawing: Drawing, town: "Town") -> None:
    buildings = town.buildings
    for building, corners in enumerate(drawing.nodes(buildings.corners_m).tolist()):
        address = {"addr:street": town.street_of(building), "addr:housenumber": str(buildings.number[building])}
        drawing.area(corners, {"building": "yes", **address})
    centres_m = buildings.centre_m
    for venue in town.venues:
        drawing.label(centres_m[venue.building], {"name": venue.name, **VENUE_KINDS[venue.category].tags})


def _draw_landscape(drawing: Drawing, town: "Town", rng: np.random.Generator) -> None:
    def nodes(blocks: NDArray) -> list[int]:
        return drawing.nodes(town.landscape.metres(blocks)).tolist()

    river_name, *stems = draw_names(rng, ("{}",), len(AREAS) + 1)
    for area, stem in zip(AREAS, stems, strict=True):
        pattern, tags = AREA_STYLES[area.kind]
        drawing.area(nodes(area.outline()), {"name": pattern.format(stem), **tags})
    columns = np.linspace(-EDGE_BLOCKS, EDGE_BLOCKS, 300)
    river = np.column_stack([columns, town.landscape.river_row(columns)])
    to_bank = np.array([0, RIVER_HALF_WIDTH_BLOCKS])
    drawing.line(nodes(river), {"waterway": "river", "name": f"River {river_name}"})
    drawing.area(nodes(np.vstack([river - to_bank, (river + to_bank)[::-1]])), {"natural": "water", "water": "river"})
    drawing.line(nodes(np.column_stack([columns, np.full_like(columns, RAILWAY_ROW)])), {"railway": "rail"})


def _draw_labels(drawing: Drawing, town: "Town", rng: np.random.Generator) -> None:
    places = [("village", at) for at in VILLAGES] + [("suburb", at) for at in SUBURBS]
    drawing.label(town.landscape.metres(np.zeros(2)), {"place": "town", "name": town.name})
    for (place, at), name in zip(places, draw_names(rng, NEIGHBOURHOODS[1:], len(places)), strict=True):
        drawing.label(town.landscape.metres(np.array(at, float)), {"place": place, "name": name})
