"""What really happened: an unbroken chain of visits and trips."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from analysis.core.items import Mode
from simulation.geography import TruePlace
from simulation.routing import Route

RED_LIGHT_SHARE = 0.4  # How far along its route a trip is held up.


class TrueVisit(NamedTuple):
    start_ms: int
    end_ms: int
    place: TruePlace


class TrueTrip(NamedTuple):
    start_ms: int
    end_ms: int
    mode: Mode
    origin: TruePlace
    destination: TruePlace
    route: Route
    halt_ms: int = 0  # Spent at the long red light.
    direction: str = ""  # "to_work" or "to_home", for a commute.
    route_id: str = ""


class Period(NamedTuple):
    """A place is the home, or the workplace, from this moment until the next period."""

    start_ms: int
    place: TruePlace


@dataclass(frozen=True)
class Life:
    visits: list[TrueVisit]  # Trip n runs from visit n to visit n + 1.
    trips: list[TrueTrip]
    homes: list[Period]
    works: list[Period]

    @property
    def start_ms(self) -> int:
        return self.visits[0].start_ms

    @property
    def end_ms(self) -> int:
        return self.visits[-1].end_ms

    @property
    def commutes(self) -> list[TrueTrip]:
        return [trip for trip in self.trips if trip.direction]

    @property
    def flights(self) -> list[TrueTrip]:
        return [trip for trip in self.trips if trip.mode == Mode.FLIGHT]

    def positions(self, time_ms: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The true latitudes and longitudes at some moments."""
        known_ms, lat_deg, unwrapped_lon_deg = self._keyframes
        moments_ms = np.asarray(time_ms, np.float64)
        return np.interp(moments_ms, known_ms, lat_deg), wrap_lon(np.interp(moments_ms, known_ms, unwrapped_lon_deg))

    @cached_property
    def _keyframes(self) -> tuple[NDArray, NDArray, NDArray]:
        start = (np.array([self.start_ms]), np.array([self.visits[0].place[1:3]]))
        times_ms, paths_deg = zip(start, *map(_timed_path, self.trips), strict=True)
        lat_deg, lon_deg = np.concatenate(paths_deg).T
        return np.concatenate(times_ms), lat_deg.copy(), np.unwrap(lon_deg, period=360)


def wrap_lon(lon_deg: NDArray) -> NDArray[np.float64]:
    return lon_deg - 360 * np.rint(lon_deg / 360)


def _timed_path(trip: TrueTrip) -> tuple[NDArray, NDArray]:
    path_deg = trip.route.path_deg
    time_ms = trip.start_ms + trip.route.progress * (trip.end_ms - trip.start_ms - trip.halt_ms)
    if not trip.halt_ms:
        return time_ms, path_deg
    light = int(len(path_deg) * RED_LIGHT_SHARE)
    return (
        np.concatenate([time_ms[: light + 1], time_ms[light:] + trip.halt_ms]),
        np.concatenate([path_deg[: light + 1], path_deg[light:]]),
    )
