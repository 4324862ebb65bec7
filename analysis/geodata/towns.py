"""The town that a position belongs to, and the towns that label a map."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import EARTH_RADIUS_M, distance_m
from analysis.geodata.town_table import town_table

FARTHEST_TOWN_M = 100_000.0
PEOPLE_PER_M2 = 0.005  # 5,000 a square kilometre is usual for a city, and gives Zurich 5 km and Berlin 15 km.


class Town(NamedTuple):
    name: str
    country: str
    lat_deg: float
    lon_deg: float
    population: int


def town_at(lat_deg: float, lon_deg: float, countries: Sequence[str]) -> Town | None:
    """The town in one of these countries whose edge is nearest, each being a disc that would hold its people.

    Of several discs that hold the position the largest wins. So a city wins over its own districts,
    which GeoNames lists as towns too. It does not reach into the next province: Newark is not New York.
    """
    towns = _around(lat_deg, lon_deg)
    towns = towns[np.isin(towns["country"], np.array(countries, "S2"))]
    away_m = distance_m(lat_deg, lon_deg, towns["lat_deg"].astype(float), towns["lon_deg"].astype(float))
    if not towns.size or away_m.min() > FARTHEST_TOWN_M:
        return None
    nearest = towns[np.argmin(away_m)]
    same_province = (towns["province"] == nearest["province"]) & (towns["country"] == nearest["country"])
    radius_m = np.sqrt(towns["population"] / (np.pi * PEOPLE_PER_M2))
    beyond_edge_m = np.where(same_province, np.maximum(away_m - radius_m, 0), np.inf)
    return _town(towns[np.lexsort((-radius_m, beyond_edge_m))[0]])


def largest_towns(south_deg: float, west_deg: float, north_deg: float, east_deg: float, limit: int) -> list[Town]:
    """The most populous towns in a box, largest first. East may pass 180 to cross the date line."""
    towns = _between(south_deg, north_deg)
    inside = np.flatnonzero((towns["lon_deg"] - west_deg) % 360 <= east_deg - west_deg)
    largest = inside[np.argsort(-towns["population"][inside], kind="stable")[:limit]]
    return [_town(row) for row in towns[largest]]


def _around(lat_deg: float, lon_deg: float) -> NDArray[np.void]:
    reach_deg = np.degrees(FARTHEST_TOWN_M / EARTH_RADIUS_M)
    towns = _between(lat_deg - reach_deg, lat_deg + reach_deg)
    east_deg = np.abs(towns["lon_deg"] - lon_deg)
    return towns[np.minimum(east_deg, 360 - east_deg) * np.cos(np.radians(lat_deg)) <= reach_deg]


def _between(south_deg: float, north_deg: float) -> NDArray[np.void]:
    # NumPy's search would copy the column, and so read the whole mapped file into memory.
    first, stop = (bisect_left(town_table()["lat_deg"], lat_deg) for lat_deg in (south_deg, north_deg))
    return town_table()[first:stop]


def _town(row: np.void) -> Town:
    lat_deg, lon_deg = round(float(row["lat_deg"]), 5), round(float(row["lon_deg"]), 5)
    return Town(row["name"].decode(), row["country"].decode(), lat_deg, lon_deg, int(row["population"]))
