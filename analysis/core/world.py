"""What the algorithms need to know about the Earth. They are handed a World, and read no files themselves."""

from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray


class Locality(NamedTuple):
    zone: str  # IANA name
    town: str = ""  # Empty far from any town.
    country: str = ""  # ISO 3166-1 alpha-2; empty on the open sea.


class Airport(NamedTuple):
    code: str  # IATA
    name: str
    town: str
    country: str
    lat_deg: float
    lon_deg: float
    zone: str


class World(Protocol):
    def zones(self, lat_deg: NDArray, lon_deg: NDArray) -> list[str]:
        """The IANA time zone at each position."""

    def over_land(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        """Whether each position is in some country's time zone, which takes in its lakes and coastal water."""

    def at_sea(self, lat_deg: NDArray, lon_deg: NDArray) -> NDArray[np.bool_]:
        """Whether each position is off the coast, to about a kilometre. Lakes and rivers are not sea."""

    def locality(self, lat_deg: float, lon_deg: float) -> Locality:
        """The zone, town and country at one position."""

    def airport_near(self, lat_deg: float, lon_deg: float, within_m: float) -> Airport | None:
        """The airport within that distance that a passenger at this position most likely used."""
