"""Some tiles' roads as one network, and routes on it."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from roads.mercator import Tile, project, unproject
from roads.network.costs import HABITS
from roads.network.junctions import EDGES, SIDE, TileRoads
from roads.network.search.graph import Prices, graph_of, roads_near
from roads.network.search.ways import Stops, cheapest_way
from roads.shapes import metres_per_degree
from roads.travel import MAX_RADIUS_M, MAX_SNAP_M, Travel, Waypoint

SEAM = 48.0  # Units. Two tiles disagree on where a road crosses their edge, the more the flatter it does.
CHOICE_M = 80.0  # Beyond the nearest road, which may be joined to nothing.
WITHIN_RADIUS_S_PER_M = 0.2
BEYOND_RADIUS_S_PER_M = 2.0
BEAM_S = 120.0


class Network:
    def __init__(self, tiles: Mapping[Tile, TileRoads]) -> None:
        self._origin = next(iter(tiles))
        self._unit_m = 360 * metres_per_degree(self._origin.bounds[3])[0] / 2**self._origin.zoom / SIDE
        self._corners = self._units(np.array([tile[1:] for tile in tiles]) / 2**self._origin.zoom)
        nodes, ends, ways = zip(*tiles.values(), strict=True)
        counts = [len(some) for some in nodes]
        self._first_segments = np.cumsum([0, *map(len, ways)])
        self._ways = np.concatenate(ways)
        tails = np.concatenate(list(map(np.add, ends, np.cumsum([0, *counts]).tolist()))).ravel()
        inside, corners = np.concatenate(nodes), np.repeat(self._corners, counts)
        kinds = np.zeros(len(inside), np.uint8)
        kinds[tails] = np.repeat(self._ways["kind"], 2)
        self._graph = graph_of((inside + corners) * self._unit_m, _sewn(inside, corners, kinds)[tails])
        self._prices: dict[Travel, Prices] = {}

    def route(self, waypoints: Sequence[Waypoint], travel: Travel) -> NDArray[np.float64] | None:
        """The latitudes and longitudes of the likeliest way through the waypoints."""
        positions, radii_m = self._positions(waypoints), np.minimum([radius for *_, radius in waypoints], MAX_RADIUS_M)
        prices = self._prices_for(travel)
        points, segments, shares, off_m = self._near(prices, positions, radii_m + MAX_SNAP_M)
        nearest_m = np.full(len(positions), np.inf)
        np.minimum.at(nearest_m, points, off_m)
        if np.isinf(nearest_m).any():
            return None
        reaches_m = np.maximum(radii_m, nearest_m) + CHOICE_M
        costs_s = WITHIN_RADIUS_S_PER_M * off_m + BEYOND_RADIUS_S_PER_M * np.maximum(off_m - radii_m[points], 0)
        rows, endless = off_m <= reaches_m[points], np.full(len(positions), np.inf)
        firsts = np.searchsorted(points[rows], np.arange(len(positions) + 1))
        stops = Stops(positions, reaches_m, endless, endless, firsts, segments[rows], shares[rows], costs_s[rows])
        return self._degrees(cheapest_way(self._graph, prices, stops, BEAM_S))

    def _prices_for(self, travel: Travel) -> Prices:
        if travel not in self._prices:
            habits, ways = HABITS[travel], self._ways
            paces = habits.pace_s_per_m[ways["kind"]] * np.where(ways["is_closed"], habits.closed_factor, 1)
            against = np.where(ways["direction"][:, None] == (-1, 1), habits.wrong_way_factor, 1.0)
            turns_s = float(habits.right_angle_s), float(habits.turning_back_s)
            self._prices[travel] = Prices((paces[:, None] * against).ravel(), paces.min(), *turns_s)
        return self._prices[travel]

    def _near(self, prices: Prices, positions: NDArray, reaches_m: NDArray) -> tuple[NDArray, ...]:
        """As `roads_near`, in columns, looking only at the tiles in reach."""
        apart = positions[:, None] / self._unit_m - self._corners - SIDE * (0.5 + 0.5j)
        outside_m = (np.maximum(np.abs(apart.real), np.abs(apart.imag)) - SIDE / 2) * self._unit_m
        points, tiles = np.nonzero(outside_m <= reaches_m[:, None])
        spans = np.column_stack([points, self._first_segments[tiles], self._first_segments[tiles + 1]])
        points, segments, shares, off_m = roads_near(self._graph, prices, spans, positions, reaches_m).T
        return points.astype(np.int64), segments.astype(np.int64), shares.copy(), off_m

    def _positions(self, waypoints: Sequence[Waypoint]) -> NDArray[np.complex128]:
        return self._units(project(np.array(waypoints)[:, 1::-1])) * self._unit_m

    def _units(self, xy: NDArray) -> NDArray[np.complex128]:
        x, y = self._origin.locate(xy).T
        return (x + self._origin.wrap(x) + 1j * y) * SIDE

    def _degrees(self, way: NDArray[np.complex128]) -> NDArray[np.float64] | None:
        if not len(way):
            return None
        tiles = np.column_stack([way.real, way.imag]) / self._unit_m / SIDE + self._origin[1:]
        lon_deg, lat_deg = unproject(tiles / 2**self._origin.zoom).T
        return np.column_stack([lat_deg, (lon_deg + 180) % 360 - 180])


def _sewn(inside: NDArray, corners: NDArray, kinds: NDArray) -> NDArray[np.int32]:
    """The node that stands for each. One on a tile's edge becomes the nearest of its kind in the tile before."""
    merged = np.arange(len(inside), dtype=np.int32)
    for across, along in ((np.real, np.imag), (np.imag, np.real)):
        entries, exits = (np.flatnonzero(across(inside) == edge) for edge in EDGES)
        if len(entries) and len(exits):
            # One number for the kind, the edge and the place along it, so that only the same edge's are near.
            wanted, offered = (
                (np.round(across(spots) / SIDE) * 256 + kinds[rows]) * 2.0**28 + along(spots)
                for rows in (entries, exits)
                for spots in [inside[rows] + corners[rows]]
            )
            order = np.argsort(offered)
            sides = order[(np.searchsorted(offered[order], wanted)[:, None] + (-1, 0)).clip(0, len(order) - 1)]
            nearest = sides[np.arange(len(sides)), np.abs(offered[sides] - wanted[:, None]).argmin(axis=1)]
            is_near = np.abs(offered[nearest] - wanted) <= SEAM
            merged[entries[is_near]] = exits[nearest[is_near]]
    return merged
