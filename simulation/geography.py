"""The real places that simulated lives touch: where a town may lie, and where its people travel."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.geo import to_degrees, to_xyz_m


class TruePlace(NamedTuple):
    """Somewhere to be."""

    name: str
    lat_deg: float
    lon_deg: float
    category: str = ""
    building: int | None = None  # None outside the made-up town.


@dataclass(frozen=True)
class Site:
    """A position on land, with its clock and an airport, named by IATA code, that one can drive to."""

    name: str
    lat_deg: float
    lon_deg: float
    zone: str
    airport: TruePlace

    def degrees(self, east_north_m: ArrayLike) -> NDArray[np.float64]:
        """Turn (..., 2) metres east and north of here into (..., 2) latitudes and longitudes."""
        up_m = to_xyz_m(self.lat_deg, self.lon_deg)
        lon = np.radians(self.lon_deg)
        east = np.array([-np.sin(lon), np.cos(lon), 0.0])
        north = np.cross(up_m / np.linalg.norm(up_m), east)
        return np.stack(to_degrees(up_m + np.asarray(east_north_m) @ np.stack([east, north])), axis=-1)

    def place(self, name: str, east_m: float, north_m: float) -> TruePlace:
        lat_deg, lon_deg = self.degrees([east_m, north_m]).tolist()
        return TruePlace(name, lat_deg, lon_deg)


def _airport(code: str, lat_deg: float, lon_deg: float) -> TruePlace:
    return TruePlace(code, lat_deg, lon_deg, "airport")


# Room for a town: farmland south of Paris, an island on the date line, and a valley on the equator.
BEAUCE = Site("Beauce", 48.22, 1.72, "Europe/Paris", _airport("ORY", 48.7262, 2.3652))
TAVEUNI = Site("Taveuni", -16.86, 179.995, "Pacific/Fiji", _airport("TVU", -16.6906, -179.877))
QUITO = Site("Quito", 0.002, -78.25, "America/Guayaquil", _airport("UIO", -0.1242, -78.3606))

# For real streets.
MONACO = Site("Monaco", 43.7384, 7.4246, "Europe/Monaco", _airport("NCE", 43.6584, 7.2159))

# Holidays.
LISBON = Site("Lisbon", 38.7253, -9.15, "Europe/Lisbon", _airport("LIS", 38.7742, -9.1342))
ROME = Site("Rome", 41.8967, 12.4822, "Europe/Rome", _airport("FCO", 41.7953, 12.2508))
ATHENS = Site("Athens", 37.9838, 23.7275, "Europe/Athens", _airport("ATH", 37.9364, 23.9445))
MONTREAL = Site("Montréal", 45.5231, -73.5917, "America/Toronto", _airport("YUL", 45.4577, -73.7497))
TOKYO = Site("Tokyo", 35.6895, 139.7017, "Asia/Tokyo", _airport("HND", 35.5494, 139.7798))
AUCKLAND = Site("Auckland", -36.8785, 174.7633, "Pacific/Auckland", _airport("AKL", -37.0048, 174.7835))
