"""Airports by IATA code."""

import csv
import math
import re
from functools import cache, lru_cache
from importlib.resources import files

import airportsdata
import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import EARTH_RADIUS_M, distance_m
from analysis.core.world import Airport

# The data has no passenger counts, so a name has to tell a hub from an airstrip.
HUB_NAME = re.compile(r"International|Intl")
NO_AIRLINES_NAME = re.compile(r"\b(Air Base|Air Force|AFB|RAF|Army|Naval|Air Station|Heliport|Seaplane|Executive)\b")
HUB_PULL = 3.0
NO_AIRLINES_PULL = 0.3


@cache
def airports() -> dict[str, Airport]:
    return {
        code: Airport(code, row["name"], row["city"], row["country"], row["lat"], row["lon"], row["tz"])
        for code, row in airportsdata.load("IATA").items()
    }


def airport_name(code: str) -> str:
    """The name, or the code itself where it is not known."""
    return airports()[code].name if code in airports() else code


@lru_cache(maxsize=1000)
def airport_near(lat_deg: float, lon_deg: float, within_m: float) -> Airport | None:
    """The nearest airport within a distance, where a hub counts as nearer than it is and an air base as farther."""
    listed, (lats_deg, lons_deg, pull) = _index()
    reach_deg = math.degrees(within_m / EARTH_RADIUS_M)
    band = slice(*lats_deg.searchsorted((lat_deg - reach_deg, lat_deg + reach_deg)))
    away_m = distance_m(lat_deg, lon_deg, lats_deg[band], lons_deg[band])
    near = np.flatnonzero(away_m <= within_m)
    return listed[band.start + near[np.argmin(away_m[near] / pull[band][near])]] if near.size else None


@cache
def _index() -> tuple[list[Airport], NDArray[np.float64]]:
    """The airports from south to north, and their latitudes, longitudes and pulls."""
    listed = sorted(airports().values(), key=lambda airport: airport.lat_deg)
    big_cities = files("airportsdata").joinpath("iata_macs.csv").read_text(encoding="utf-8").splitlines()
    of_big_cities = {row["Airport Code"] for row in csv.DictReader(big_cities)}

    def pull(airport: Airport) -> float:
        if airport.code in of_big_cities or HUB_NAME.search(airport.name):
            return HUB_PULL
        return NO_AIRLINES_PULL if NO_AIRLINES_NAME.search(airport.name) else 1.0

    return listed, np.array([(airport.lat_deg, airport.lon_deg, pull(airport)) for airport in listed]).T.copy()
