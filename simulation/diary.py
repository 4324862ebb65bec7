"""Writes down a life one trip at a time, keeping it unbroken and in order."""

from datetime import date, datetime, time, timedelta
from random import Random
from zoneinfo import ZoneInfo

from analysis.core.items import Mode
from simulation.geography import TruePlace
from simulation.itinerary import TrueTrip, TrueVisit
from simulation.routing import Route
from simulation.town import Town

MINUTE_MS = 60_000
HOUR_MS = 60 * MINUTE_MS
SHORTEST_VISIT_MS = 12 * MINUTE_MS
STROLL_S = 700  # Nobody takes the car or the bicycle from home for less.


class Diary:
    def __init__(self, town: Town, first_day: date, home: TruePlace, rng: Random) -> None:
        self.town, self.rng = town, rng
        self._first_midnight = datetime.combine(first_day, time())
        self.visits: list[TrueVisit] = []
        self.trips: list[TrueTrip] = []
        self.place, self.arrived_ms = home, self.clock_ms(0, 0)
        self._routes: dict[tuple[TruePlace, TruePlace, Mode], Route] = {}

    def clock_ms(self, day: int, hour: float, zone: str = "") -> int:
        """When clocks show this hour, in the town or in another zone. Hours past 24 run into the next day."""
        shown = self._first_midnight + timedelta(days=day, hours=hour)
        return int(shown.replace(tzinfo=ZoneInfo(zone or self.town.site.zone)).timestamp()) * 1000

    def after_ms(self, shortest_minutes: float, longest_minutes: float) -> int:
        """A moment to leave the present place."""
        return self.arrived_ms + round(self.rng.uniform(shortest_minutes, longest_minutes) * 60) * 1000

    def route_to(self, place: TruePlace, mode: Mode) -> Route:
        key = (self.place, place, mode)
        if key not in self._routes:
            self._routes[key] = self.town.route(*key)
        return self._routes[key]

    def mode_to(self, place: TruePlace, usual: Mode) -> Mode:
        return Mode.WALK if self.route_to(place, Mode.WALK).usual_s < STROLL_S else usual

    def go(self, place: TruePlace, leave_ms: int, mode: Mode) -> None:
        if place != self.place:
            route = self.route_to(place, mode)
            self.travel(place, leave_ms, mode, route, route.usual_s * self.rng.uniform(0.95, 1.15))

    def travel(
        self,
        place: TruePlace,
        leave_ms: int,
        mode: Mode,
        route: Route,
        moving_s: float,
        *,
        halt_s: int = 0,
        direction: str = "",
        route_id: str = "",
    ) -> None:
        """Leave when asked or, if running late, as soon as the present visit is long enough to be one."""
        start_ms = max(leave_ms, self.arrived_ms + SHORTEST_VISIT_MS)
        end_ms = start_ms + (round(moving_s) + halt_s) * 1000
        self.visits.append(TrueVisit(self.arrived_ms, start_ms, self.place))
        self.trips.append(
            TrueTrip(start_ms, end_ms, mode, self.place, place, route, halt_s * 1000, direction, route_id)
        )
        self.place, self.arrived_ms = place, end_ms

    def close(self, end_ms: int) -> None:
        """Stop at a moment, leaving out any trip that is not over by then."""
        self.visits.append(TrueVisit(self.arrived_ms, end_ms, self.place))
        while self.visits[-1].start_ms >= end_ms:
            self.visits.pop()
            self.trips.pop()
        self.visits[-1] = self.visits[-1]._replace(end_ms=end_ms)
