"""A town of real streets, for a `Person` to live in. The true routes come from a router that is handed in."""

import numpy as np
from numpy.typing import NDArray

from analysis.core.commutes.road_fit import NETWORKS, FindPath
from analysis.core.geo import distance_m, path_length_m
from analysis.core.items import Mode
from simulation.geography import Site, TruePlace
from simulation.names import VENUE_KINDS
from simulation.routing import Route
from simulation.town import Town

SPEED_MPS = {Mode.WALK: 1.35, Mode.CYCLE: 4.2, Mode.DRIVE: 7.5}
VENUES_OF_A_KIND = 2
DOOR_RADIUS_M = 5
DOOR_WITHIN_M = 30
MOST_TRIES = 5000


class RealStreets(Town):
    """Every door is on a street that can be driven to and from the site. Everyone takes the router's first route."""

    def __init__(self, seed: int, site: Site, reach_m: float, find_path: FindPath) -> None:
        self.seed, self.site, self.name = seed, site, site.name
        self._reach_m, self._find_path, self._doors = reach_m, find_path, 0
        rng = np.random.default_rng(seed)
        kinds = [*VENUE_KINDS] * VENUES_OF_A_KIND
        self.venues = [self._door(rng, kind, site, (0, reach_m)) for kind in kinds]

    def home(self, seed: int, near: TruePlace | None = None, between_m: tuple[float, float] = (0, 10_000)) -> TruePlace:
        """In a small town, as far away as it allows."""
        return self._door(
            np.random.default_rng(seed), "home", near or self.site, (min(between_m[0], self._reach_m), between_m[1])
        )

    def route(self, start: TruePlace, end: TruePlace, mode: Mode, taste: int = 0) -> Route:
        path_deg = self._path(start, end, mode)
        if path_deg is None:  # As when a door on a main road has no pavement.
            path_deg = self._path(start, end, Mode.DRIVE)
        line = np.array([start[1:3], *(() if path_deg is None else path_deg), end[1:3]])
        return Route(
            path_length_m(*line.T) / SPEED_MPS[mode] + 25, lambda: (line, np.full(len(line) - 1, SPEED_MPS[mode]))
        )

    def alternatives(self, start: TruePlace, end: TruePlace, mode: Mode) -> list[Route]:
        return [self.route(start, end, mode)]

    def way_back(self, route: Route, start: TruePlace, end: TruePlace, mode: Mode) -> Route:
        return self.route(start, end, mode)

    def _path(self, start: TruePlace | Site, end: TruePlace | Site, mode: Mode) -> NDArray | None:
        return self._find_path([(at.lat_deg, at.lon_deg, DOOR_RADIUS_M) for at in (start, end)], NETWORKS[mode][0])

    def _door(
        self, rng: np.random.Generator, category: str, near: TruePlace | Site, between_m: tuple[float, float]
    ) -> TruePlace:
        for offset_m in rng.uniform(-self._reach_m, self._reach_m, (MOST_TRIES, 2)):
            spot = self.site.place("", *offset_m)
            if not between_m[0] <= distance_m(near.lat_deg, near.lon_deg, *spot[1:3]) <= between_m[1]:
                continue
            there = self._path(self.site, spot, Mode.DRIVE)
            lat_deg, lon_deg = (0, 0) if there is None else there[-1].tolist()
            if distance_m(lat_deg, lon_deg, *spot[1:3]) < DOOR_WITHIN_M:
                self._doors += 1
                door = TruePlace(f"{category} {self._doors}", lat_deg, lon_deg, category, self._doors)
                if self._path(door, self.site, Mode.DRIVE) is not None:
                    return door
        raise ValueError("No street was found there.")
