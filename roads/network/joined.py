"""Some tiles' roads as one network, and routes on it."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roads.mercator import Tile, project, unproject
from roads.network.costs import HABITS, sorts_of
from roads.network.junctions import TileRoads
from roads.network.lines import SIDE
from roads.network.seams import sewn
from roads.network.search.graph import Prices, graph_of, roads_near
from roads.network.search.ways import Stops, cheapest_way
from roads.shapes import metres_per_degree
from roads.travel import MAX_RADIUS_M, MAX_SNAP_M, Travel, Waypoint

CHOICE_M = 80.0  # Beyond the nearest road, which may be joined to nothing.
WITHIN_RADIUS_S_PER_M = 0.2
BEYOND_RADIUS_S_PER_M = 2.0
BEAM_S = 120.0

HABIT_WEIGHT = 0.3  # Close points show the way, so the kind of road counts for less than in a route.
RIGHT_ANGLE_M = 10.0
TURNING_BACK_M = 60.0
BEAM_M = 500.0


class Network:
    def __init__(self, tiles: Mapping[Tile, TileRoads]) -> None:
        self._origin = next(iter(tiles))
        self._unit_m = 360 * metres_per_degree(self._origin.bounds[3])[0] / 2**self._origin.zoom / SIDE
        self._corners = self._units(np.array([tile[1:] for tile in tiles]) / 2**self._origin.zoom)
        nodes, ends, ways = zip(*tiles.values(), strict=True)
        counts = [len(some) for some in nodes]
        self._first_segments = np.cumsum([0, *map(len, ways)])
        all_ways = np.concatenate(ways)
        self._sorts = sorts_of(all_ways)
        tails = np.concatenate(list(map(np.add, ends, np.cumsum([0, *counts]).tolist()))).ravel()
        inside, corners = np.concatenate(nodes), np.repeat(self._corners, counts)
        kinds = np.zeros(len(inside), np.uint8)
        kinds[tails] = np.repeat(all_ways["kind"], 2)
        self._graph = graph_of((inside + corners) * self._unit_m, sewn(inside, corners, kinds)[tails])
        self._prices: dict[Travel, Prices] = {}

    def route(self, waypoints: Sequence[Waypoint], travel: Travel) -> NDArray[np.float64] | None:
        """The latitudes and longitudes of the likeliest way through the waypoints."""
        positions, radii_m = self._positions(waypoints), np.minimum([radius for *_, radius in waypoints], MAX_RADIUS_M)
        prices = self._route_prices(travel)
        points, segments, shares, off_m = self._near(prices, positions, radii_m + MAX_SNAP_M)
        nearest_m = np.full(len(positions), np.inf)
        np.minimum.at(nearest_m, points, off_m)
        if np.isinf(nearest_m).any():
            return None
        reaches_m = np.maximum(radii_m, nearest_m) + CHOICE_M
        costs_s = WITHIN_RADIUS_S_PER_M * off_m + BEYOND_RADIUS_S_PER_M * np.maximum(off_m - radii_m[points], 0)
        rows, never = off_m <= reaches_m[points], np.full(len(positions), np.inf)
        firsts = np.searchsorted(points[rows], np.arange(len(positions) + 1))
        stops = Stops(positions, reaches_m, never, never, firsts, segments[rows], shares[rows], costs_s[rows])
        way, met = cheapest_way(self._graph, prices, stops, BEAM_S)
        return self._degrees(way[(met <= 0) | (met == len(positions) - 1)]) if len(way) else None

    def match(
        self,
        lat_lon_deg: NDArray,
        travel: Travel,
        *,
        reaches_m: NDArray,
        off_price_m: Callable[[NDArray, NDArray], NDArray],
        missing_m: NDArray,
        jumping_m: NDArray,
    ) -> tuple[NDArray, NDArray]:
        """The cheapest way past some points, and the row at which it meets each, or -1. Prices are in metres."""
        positions, prices, rows = self._positions(lat_lon_deg), self._match_prices(travel), np.full(len(reaches_m), -1)
        points, segments, shares, off_m = self._near(prices, positions, reaches_m)
        if not len(points):
            return np.empty((0, 2)), rows
        near, firsts = np.unique(points, return_index=True)
        jumping_m = np.diff(jumping_m.cumsum()[near], prepend=0)  # Past those that have no road near.
        choices = np.r_[firsts, len(points)], segments, shares, off_price_m(points, off_m)
        stops = Stops(positions[near], reaches_m[near], missing_m[near], jumping_m, *choices)
        way, met = cheapest_way(self._graph, prices, stops, BEAM_M)
        rows[near[met[met >= 0]]] = np.flatnonzero(met >= 0)
        return self._degrees(way), rows

    def _route_prices(self, travel: Travel) -> Prices:
        if travel not in self._prices:
            habits = HABITS[travel]
            paces = habits.paces_s_per_m[self._sorts]
            self._prices[travel] = Prices(paces, paces.min(), float(habits.right_angle_s), float(habits.turning_back_s))
        return self._prices[travel]

    def _match_prices(self, travel: Travel) -> Prices:
        paces = HABITS[travel].paces_s_per_m
        metres = ((paces / paces.min()) ** HABIT_WEIGHT)[self._sorts]
        return Prices(metres, metres.min(), RIGHT_ANGLE_M, TURNING_BACK_M)

    def _near(self, prices: Prices, positions: NDArray, reaches_m: NDArray) -> tuple[NDArray, ...]:
        """As `roads_near`, in columns, looking only at the tiles in reach."""
        apart = positions[:, None] / self._unit_m - self._corners - SIDE * (0.5 + 0.5j)
        outside_m = (np.maximum(np.abs(apart.real), np.abs(apart.imag)) - SIDE / 2) * self._unit_m
        points, tiles = np.nonzero(outside_m <= reaches_m[:, None])
        spans = np.column_stack([points, self._first_segments[tiles], self._first_segments[tiles + 1]])
        points, segments, shares, off_m = roads_near(self._graph, prices, spans, positions, reaches_m).T
        return points.astype(np.int64), segments.astype(np.int64), shares.copy(), off_m

    def _positions(self, lat_lon_deg: ArrayLike) -> NDArray[np.complex128]:
        return self._units(project(np.array(lat_lon_deg)[:, 1::-1])) * self._unit_m

    def _units(self, xy: NDArray) -> NDArray[np.complex128]:
        x, y = self._origin.locate(xy).T
        return (x + self._origin.wrap(x) + 1j * y) * SIDE

    def _degrees(self, way: NDArray[np.complex128]) -> NDArray[np.float64]:
        tiles = np.column_stack([way.real, way.imag]) / self._unit_m / SIDE + self._origin[1:]
        lon_deg, lat_deg = unproject(tiles / 2**self._origin.zoom).T
        return np.column_stack([lat_deg, (lon_deg + 180) % 360 - 180])
