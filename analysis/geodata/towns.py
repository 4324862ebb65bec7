"""The town that a position belongs to, and the towns that label a map."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import EARTH_RADIUS_M, distance_m
from analysis.geodata.town_table import town_table

FARTHEST_TOWN_M = 100_000.0
# A place of 100,000 people has this radius. A larger one is denser, so the radius grows slower than the root.
RADIUS_M, RADIUS_POWER = 3400.0, 0.45
SPRAWL = dict.fromkeys((b"US", b"CA", b"AU", b"NZ"), 2.0)  # Their cities have about a quarter of Europe's density.
LARGEST_PART_M = 2000.0
OUTSKIRTS_M = 3000.0
DISTRICT_WITHIN_M = 2000.0


class Town(NamedTuple):
    name: str
    country: str
    lat_deg: float
    lon_deg: float
    population: int


def town_at(lat_deg: float, lon_deg: float, countries: Sequence[str]) -> Town | None:
    """The town in one of these countries that a position lies deepest in, or else whose edge is nearest.

    Each town, and each part of one, is a disc that would hold its people. Depth counts in radii, so a small town keeps
    its centre inside a city's disc. No disc reaches into the next province: Newark is not New York.
    """
    places = _around(lat_deg, lon_deg, FARTHEST_TOWN_M)
    places = places[np.isin(places["country"], np.array(countries, "S2"))]
    away_m = _away_m(lat_deg, lon_deg, places)
    if not places.size or away_m.min() > FARTHEST_TOWN_M:
        return None
    nearest = places[np.argmin(away_m)]
    radius_m = RADIUS_M * (np.maximum(places["population"], 1000) / 100_000) ** RADIUS_POWER
    radius_m = np.where(
        places["is_part"], np.minimum(radius_m, LARGEST_PART_M), radius_m * SPRAWL.get(nearest["country"], 1)
    )
    remoteness = np.where(away_m < radius_m, away_m / radius_m, 1 + (away_m - radius_m) / OUTSKIRTS_M)
    same_province = (places["province"] == nearest["province"]) & (places["country"] == nearest["country"])
    return _town(town_table()[places["town_row"][np.argmin(np.where(same_province, remoteness, np.inf))]])


def district_at(lat_deg: float, lon_deg: float) -> str:
    """The nearest part of a town. Empty if there is none close by, or if a town's own centre is nearer."""
    places = _around(lat_deg, lon_deg, DISTRICT_WITHIN_M)
    if not places["is_part"].any():
        return ""
    nearest = places[np.argmin(_away_m(lat_deg, lon_deg, places))]
    return _town(nearest).name if nearest["is_part"] else ""


def largest_towns(south_deg: float, west_deg: float, north_deg: float, east_deg: float, limit: int) -> list[Town]:
    """The most populous towns in a box, largest first. East may pass 180 to cross the date line."""
    towns = _between(south_deg, north_deg)
    inside = np.flatnonzero((towns["lon_deg"] - west_deg) % 360 <= east_deg - west_deg)
    largest = inside[np.argsort(-towns["population"][inside], kind="stable")[:limit]]
    return [_town(row) for row in towns[largest]]


def _away_m(lat_deg: float, lon_deg: float, places: NDArray[np.void]) -> NDArray[np.float64]:
    return distance_m(lat_deg, lon_deg, places["lat_deg"].astype(float), places["lon_deg"].astype(float))


def _around(lat_deg: float, lon_deg: float, reach_m: float) -> NDArray[np.void]:
    reach_deg = np.degrees(reach_m / EARTH_RADIUS_M)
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
