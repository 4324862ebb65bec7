"""A made-up town: its venues, its homes, and the ways between them."""

from pathlib import Path

import numpy as np

from analysis.core.geo import distance_m
from analysis.core.items import Mode
from simulation.buildings import choose_venues, raise_buildings
from simulation.geography import BEAUCE, Site, TruePlace
from simulation.landscape import Landscape
from simulation.names import NEIGHBOURHOODS, VENUE_KINDS, draw_names
from simulation.routing import SPEED_MPS, Line, Route, Router, cross_country
from simulation.streets import Highway, Streets, lay_streets

OPEN_ROAD_MPS = {Mode.WALK: 1.3, Mode.CYCLE: 5.0, Mode.DRIVE: 19.0}
TASTES = 7  # How many drivers' opinions are asked in search of other routes.
MOST_SHARED = 0.5  # Of its links, for a route to count as another one.
MOST_SLOWER = 1.4


class Town:
    """About 10 km across. The same seed gives the same town at any site."""

    def __init__(self, seed: int = 0, site: Site = BEAUCE, name: str = "") -> None:
        rng = np.random.default_rng(seed)
        self.seed, self.site = seed, site
        self.landscape = Landscape(rng)
        self.streets: Streets = lay_streets(self.landscape, rng)
        self.buildings = raise_buildings(self.landscape, self.streets, rng)
        made_up_name = draw_names(rng, NEIGHBOURHOODS[:1], 1)[0]
        self.name = name or made_up_name
        self._centres_deg = site.degrees(self.buildings.centre_m)
        self._shapes_deg = site.degrees(self.streets.shape_m)
        self._router = Router(self.streets)
        categories, self._homes = choose_venues(self.landscape, self.buildings, rng)
        names = {category: draw_names(rng, kind.patterns, kind.in_town) for category, kind in VENUE_KINDS.items()}
        self.venues = [self._place(at, names[category].pop(), category) for at, category in categories.items()]

    def venues_of(self, *categories: str) -> list[TruePlace]:
        return [venue for venue in self.venues if venue.category in categories]

    def home(self, seed: int, near: TruePlace | None = None, between_m: tuple[float, float] = (0, 10_000)) -> TruePlace:
        """Some house, at a distance within `between_m` of a place, or of the town's centre."""
        origin = near or self.site
        candidates = np.random.default_rng(seed).choice(self._homes, 400)
        away_m = distance_m(origin.lat_deg, origin.lon_deg, *self._centres_deg[candidates].T)
        building = int(candidates[np.argmin(np.abs(away_m - np.clip(away_m, *between_m)))])
        return self._place(building, self.address(building), "home")

    def address(self, building: int) -> str:
        return f"{self.buildings.number[building]} {self.street_of(building)}"

    def street_of(self, building: int) -> str:
        return self.streets.names[self.streets.street[self.buildings.link[building]]]

    def route(self, start: TruePlace, end: TruePlace, mode: Mode, taste: int = 0) -> Route:
        """The way between any two places: on the streets in town, and across country beyond it."""
        if start.building is None and end.building is None:
            return cross_country(start[1:3], end[1:3], OPEN_ROAD_MPS[mode], winding=0.04)
        if start.building is None or (end.category == "home" and start.category != "home"):
            return self.route(end, start, mode, taste).backwards()  # Venues are few, so their trees get reused.
        if end.building is None:
            gate = self._gate_towards(end)
            beyond = self.route(gate._replace(building=None), end, mode)
            return self.route(start, gate, mode).then(beyond)
        return self._street_route(start.building, end.building, mode, taste)

    def alternatives(self, start: TruePlace, end: TruePlace, mode: Mode) -> list[Route]:
        """The quickest route, then up to two that are clearly different and not much slower."""
        routes = [self.route(start, end, mode)]
        for other in (self.route(start, end, mode, taste) for taste in range(1, TASTES)):
            is_new = all(len(other.links & known.links) < MOST_SHARED * len(other.links) for known in routes)
            if is_new and other.usual_s < MOST_SLOWER * routes[0].usual_s:
                routes.append(other)
        return routes[:3]

    def way_back(self, route: Route, start: TruePlace, end: TruePlace, mode: Mode) -> Route:
        """Every street is open both ways."""
        return route.backwards()

    def write_extract(self, path: Path) -> None:
        """Save the town as OpenStreetMap data; the name should end in .osm.pbf."""
        from simulation.extract import write_extract  # Only this needs osmium.

        write_extract(self, path)

    def _place(self, building: int, name: str, category: str) -> TruePlace:
        lat_deg, lon_deg = self._centres_deg[building].tolist()
        return TruePlace(name, lat_deg, lon_deg, category, building)

    def _gate_towards(self, place: TruePlace) -> TruePlace:
        """The last house on the main road out of town."""
        roadside = np.flatnonzero(self.streets.highway[self.buildings.link] == Highway.PRIMARY)
        away_m = distance_m(place.lat_deg, place.lon_deg, *self._centres_deg[roadside].T)
        return self._place(int(roadside[np.argmin(away_m)]), "", "gate")

    def _street_route(self, start: int, end: int, mode: Mode, taste: int) -> Route:
        first_door, last_door = ((int(self.buildings.link[at]), int(self.buildings.vertex[at])) for at in (start, end))
        steps = self._router.find(first_door, last_door, mode, taste)

        def draw() -> Line:
            onward = [(link, at) for link, first, last in steps for at in _vertices_after(first, last)]
            links, vertices = np.array([first_door, *onward]).T
            path_deg = np.vstack([self._centres_deg[start], self._shapes_deg[links, vertices], self._centres_deg[end]])
            return path_deg, SPEED_MPS[mode][self.streets.highway[np.append(links, links[-1])]]

        return Route(self._router.duration_s(steps, mode) + 25, draw, frozenset(step[0] for step in steps))


def _vertices_after(first: int, last: int) -> range:
    return range(first + 1, last + 1) if last > first else range(first - 1, last - 1, -1)
