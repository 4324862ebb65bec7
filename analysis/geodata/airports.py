"""Airports by IATA code."""

import re
from functools import cache

import airportsdata
import numpy as np
from numpy.typing import NDArray

from analysis.core.geo import to_xyz_m
from analysis.core.world import Airport

# The data has no passenger counts, so a name has to tell a hub from an airstrip.
HUB_NAME = re.compile(r"International|Intl")
NO_AIRLINES_NAME = re.compile(r"\b(Air Base|Air Force|AFB|RAF|Army|Naval|Air Station|Heliport|Seaplane|Executive)\b")
HUB_PULL = 2.0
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


def airport_near(lat_deg: float, lon_deg: float, within_m: float) -> Airport | None:
    """The nearest airport within a distance, where a hub counts as nearer than it is and an air base as farther."""
    listed, xyz_m, pull = _index()
    away_m = np.linalg.norm(xyz_m - to_xyz_m(lat_deg, lon_deg), axis=1)
    near = np.flatnonzero(away_m <= within_m)
    return listed[near[np.argmin(away_m[near] / pull[near])]] if near.size else None


@cache
def _index() -> tuple[list[Airport], NDArray[np.float64], NDArray[np.float64]]:
    listed = list(airports().values())
    of_big_cities = {code for city in airportsdata.load_iata_macs().values() for code in city["airports"]}

    def pull(airport: Airport) -> float:
        if airport.code in of_big_cities or HUB_NAME.search(airport.name):
            return HUB_PULL
        return NO_AIRLINES_PULL if NO_AIRLINES_NAME.search(airport.name) else 1.0

    xyz_m = to_xyz_m([airport.lat_deg for airport in listed], [airport.lon_deg for airport in listed])
    return listed, xyz_m, np.array([pull(airport) for airport in listed])
