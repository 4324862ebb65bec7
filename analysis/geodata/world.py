"""The real World, with no network."""

from functools import lru_cache

import numpy as np
import tzfpy
from numpy.typing import NDArray

from analysis.core.world import Airport, Locality, World
from analysis.geodata.airports import airport_near
from analysis.geodata.coasts import at_sea
from analysis.geodata.countries import countries_in_zone
from analysis.geodata.towns import town_at

SEA_PREFIX = "Etc/"
LAND_CELLS_PER_DEG = 20  # A cell of 5 km is small beside the 22 km of coastal water that count as land.
TOWN_CELLS_PER_DEG = 200  # Positions within about 500 m share one search for their town.


class OfflineWorld:
    def zones(self, lat_deg: NDArray, lon_deg: NDArray) -> list[str]:
        return list(map(_zone, lat_deg.tolist(), lon_deg.tolist()))

    def over_land(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        """Ask once for each cell, and then for each position only in the cells at sea."""
        if not lat_deg.size:
            return np.zeros(0, bool)
        rows, columns = (np.rint(deg * LAND_CELLS_PER_DEG).astype(np.int16) for deg in (lat_deg, lon_deg))
        entries = np.flatnonzero(np.r_[True, (rows[1:] != rows[:-1]) | (columns[1:] != columns[:-1])])
        keys = rows[entries].astype(np.int32) * 2**16 + columns[entries]
        _, firsts, cell_of_entry = np.unique(keys, return_index=True, return_inverse=True)
        cells = entries[firsts]
        cell_is_land = self._each_over_land(rows[cells] / LAND_CELLS_PER_DEG, columns[cells] / LAND_CELLS_PER_DEG)
        land = np.repeat(cell_is_land[cell_of_entry], np.diff(entries, append=lat_deg.size))
        unsure = np.flatnonzero(~land)
        land[unsure] = self._each_over_land(lat_deg[unsure], lon_deg[unsure])
        return land

    def at_sea(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        return at_sea(lat_deg, lon_deg)

    def locality(self, lat_deg: float, lon_deg: float) -> Locality:
        """The country comes from the zone's polygon, because the nearest town may be across a border."""
        row, column = round(lat_deg * TOWN_CELLS_PER_DEG), round(lon_deg * TOWN_CELLS_PER_DEG)
        return _cell_locality(row, column, _zone(lat_deg, lon_deg))

    def airport_near(self, lat_deg: float, lon_deg: float, within_m: float) -> Airport | None:
        return airport_near(lat_deg, lon_deg, within_m)

    def _each_over_land(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        return np.array([not zone.startswith(SEA_PREFIX) for zone in self.zones(lat_deg, lon_deg)], bool)


def offline_world() -> World:
    return OfflineWorld()


def _zone(lat_deg: float, lon_deg: float) -> str:
    return tzfpy.get_tz(lon_deg, lat_deg) or "Etc/UTC"


@lru_cache(maxsize=50_000)
def _cell_locality(row: int, column: int, zone: str) -> Locality:
    countries = countries_in_zone(zone)
    if town := town_at(row / TOWN_CELLS_PER_DEG, column / TOWN_CELLS_PER_DEG, countries):
        return Locality(zone, town.name, town.country)
    return Locality(zone, "", countries[0] if countries else "")
