"""Roads and names across any number of built regions. Needs no Django and no service."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from base.pieces import Pieces
from roads import layout, names
from roads.mercator import Tile
from roads.squares.grid import NO_SQUARES, SQUARE_ZOOM, Squares
from roads.squares.named import SquareNames
from roads.travel import Travel, Waypoint, cost_m

if TYPE_CHECKING:
    from roads.network.joined import Network
    from roads.router import Router

COVERED_WITHIN_M = 500.0


class Atlas:
    def __init__(self, folders: Iterable[Path], squares: Squares = NO_SQUARES) -> None:
        self._squares = squares
        self._square_names = SquareNames(squares)
        self._folders = [Path(folder) for folder in folders]
        self._routers: dict[Path, Router] = {}

    def with_squares(self, squares: Squares) -> "Atlas":
        """The same regions, whose routers stay open."""
        atlas = Atlas(self._folders, squares)
        atlas._routers = self._routers
        return atlas

    def names_near(self, lat: float, lon: float, radius_m: float) -> list[names.NearbyName]:
        in_squares = self._square_names.features_near(lat, lon, radius_m)
        return names.names_near((folder / layout.NAMES for folder in self._folders), lat, lon, radius_m, in_squares)

    def route(self, waypoints: Sequence[Waypoint], travel: Travel) -> NDArray[np.float64] | None:
        """The latitudes and longitudes of a route through the waypoints, or None if no one region joins them all."""
        if len(waypoints) < 2:
            return None
        ends = [waypoints[0][:2], waypoints[-1][:2]]
        routes = [
            route
            for folder in self._folders
            if all(_covers(folder, *end) for end in ends)
            and (route := self._router(folder).route(waypoints, travel)) is not None
        ]
        # Where regions overlap, the one with the fuller network gets closer and needs no detour.
        return min(routes, key=lambda route: cost_m(route, waypoints), default=None)

    def region_networks(self, lon_lat_deg: NDArray) -> Iterator[Pieces["Network | None"]]:
        """The roads around a line, from each region that has both its ends."""
        for folder in self._folders:
            if all(_covers(folder, lat, lon) for lon, lat in lon_lat_deg[[0, -1]]):
                from roads.network import corridor, sources  # They load Numba and Shapely.

                yield corridor.network_along(sources.roads_of_region(folder, self._router(folder)), lon_lat_deg)

    def square_network(self, lon_lat_deg: NDArray) -> Pieces["Network | None"]:
        """The squares' roads around a line, if both its ends are in a square."""
        if not all(Tile.at(lat, lon, SQUARE_ZOOM) in self._squares.copies for lon, lat in lon_lat_deg[[0, -1]]):
            return None
        from roads.network import corridor, sources

        return (yield from corridor.network_along(sources.roads_of_squares(self._squares), lon_lat_deg))

    def _router(self, folder: Path) -> "Router":
        from roads.router import Router  # Loads Valhalla, which those who only want names must not pay for.

        if folder not in self._routers:
            self._routers[folder] = Router(folder / layout.GRAPH)
        return self._routers[folder]


def _covers(folder: Path, lat: float, lon: float) -> bool:
    """Whether a region has a road near a position. Its bounding box would take in its neighbours."""
    return names.has_road_near(folder / layout.NAMES, lat, lon, COVERED_WITHIN_M)
