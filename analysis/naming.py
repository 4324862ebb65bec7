"""Names for places, from the regions and the squares."""

import re
from collections.abc import Iterator, Mapping
from uuid import UUID

from analysis.core.items import Position
from analysis.core.places.categories import category_told_by
from analysis.core.places.items import Category, Namer, PlaceName, Reported
from analysis.geodata.towns import district_at
from base.text import fold
from roads.atlas import Atlas
from roads.mercator import Tile
from roads.names import Claimant, NearbyName
from roads.squares.named import squares_bearing_on, tile_at

LEAST_SEARCH_RADIUS_M = 100.0  # A large building's label can lie this far from where someone sat.
LEAST_VENUE_REACH_M = 40.0  # A café farther off is somewhere else, even if nothing nearer has a name.
RIGHT_THERE_M = 10.0
REGION_MARGIN_DEG = 0.05


def namer_for(atlas: Atlas) -> Namer:
    def best_name(at: Position, radius_m: float, reported: Reported) -> PlaceName:
        names = atlas.names_near(*at, max(radius_m, LEAST_SEARCH_RADIUS_M))
        within_reach = [name for name in names if name.distance_m <= max(radius_m, LEAST_VENUE_REACH_M)]
        best = next(_fit_to_name(names, within_reach), None)
        return PlaceName(
            best.text if best else "",
            _category(reported, names, best),
            near=(street := _nearest(names, Claimant.STREET)),
            address=_nearest(within_reach, Claimant.ADDRESS),
            district="" if street else district_at(*at),
        )

    return best_name


def _fit_to_name(names: list[NearbyName], within_reach: list[NearbyName]) -> Iterator[NearbyName]:
    """What a street beats is no name. Nor is a house number from a square, but what it beats is next door."""
    is_at_a_house = False
    for name in names:
        if name.kind is Claimant.STREET:
            return
        is_at_a_house |= name.kind is Claimant.HOUSE_NUMBER
        if name.kind is Claimant.ADDRESS or (
            not is_at_a_house and (name in within_reach or name.kind is Claimant.STATION)
        ):
            yield name


def _category(reported: Reported, names: list[NearbyName], best: NearbyName | None) -> Category:
    """Where a file has named the place, the map's best name may be that of the shop next door."""
    on_map = best.category if best and (not reported.name or best.distance_m <= RIGHT_THERE_M) else ""
    if not reported.name:
        return Category(on_map)
    namesake = next((name.category for name in names if name.category and _are_alike(name.text, reported.name)), "")
    return Category(namesake or category_told_by(reported.category) or category_told_by(reported.name) or on_map)


def _are_alike(one: str, other: str) -> bool:
    """One begins with the other's words, as "Indiana Café - Saint-Cloud" does with "Indiana Cafe"."""
    shorter, longer = sorted((re.findall(r"\w+", fold(text)) for text in (one, other)), key=len)
    return bool(shorter) and longer[: len(shorter)] == shorter


def _nearest(names: list[NearbyName], kind: Claimant) -> str:
    return min(((name.distance_m, name.text) for name in names if name.kind is kind), default=(0, ""))[1]


class MapVersions:
    """For each position, a text that changes when a region or a square near it comes, goes or is replaced."""

    def __init__(self, regions: Mapping[UUID, list[float]], squares: Mapping[Tile, UUID]) -> None:
        self._regions, self._squares = sorted(regions.items()), squares
        self._of_tile: dict[Tile, str] = {}

    def near(self, at: Position) -> str:
        builds = " ".join(build.hex for build, bounds in self._regions if _is_near(at, *bounds))
        if not self._squares:
            return builds
        if (tile := tile_at(*at)) not in self._of_tile:
            copies = map(self._squares.get, squares_bearing_on(tile))
            self._of_tile[tile] = "".join(copy.hex for copy in copies if copy)
        return builds + self._of_tile[tile]


def _is_near(at: Position, west: float, south: float, east: float, north: float) -> bool:
    margin = REGION_MARGIN_DEG
    width_deg = east - west if east >= west else east - west + 360
    return (
        south - margin <= at.lat_deg <= north + margin and (at.lon_deg - west + margin) % 360 <= width_deg + 2 * margin
    )
