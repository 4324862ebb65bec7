"""Journeys between home and work: a choice of routes, rush hours, bad days and a long red light."""

import math

from analysis.core.items import Mode
from simulation.diary import Diary
from simulation.geography import TruePlace

ROUTE_WEIGHTS = (7, 2, 1)
RUSH_HOURS = (8.2, 17.4)
RUSH_DELAY = (0.5, 0.6, 0.5, 0.55, 0.3, 0.0, 0.0)  # A car's extra time at the peak, from Monday to Sunday.
BAD_DAY_CHANCE = 0.06
RED_LIGHT_CHANCE = 0.4


class Commuter:
    def __init__(self, diary: Diary, home: TruePlace, work: TruePlace, mode: Mode) -> None:
        self._diary, self._mode = diary, mode
        self._ends = {"to_work": work, "to_home": home}
        routes = diary.town.alternatives(home, work, mode)
        back = [diary.town.way_back(route, work, home, mode) for route in routes]
        self._routes = {"to_work": routes, "to_home": back}
        self._id = f"{home.building}-{work.building}"
        self.usual_hours = routes[0].usual_s / 3600

    def commute(self, direction: str, day: int, weekday: int, hour: float) -> None:
        diary, rng, routes = self._diary, self._diary.rng, self._routes[direction]
        choice = rng.choices(range(len(routes)), ROUTE_WEIGHTS[: len(routes)])[0]
        is_held_up = self._mode != Mode.WALK and choice == 0 and rng.random() < RED_LIGHT_CHANCE
        diary.travel(
            self._ends[direction],
            diary.clock_ms(day, hour),
            self._mode,
            routes[choice],
            routes[choice].usual_s * self._slowness(weekday, hour),
            halt_s=rng.randint(60, 200) if is_held_up else 0,
            direction=direction,
            route_id=f"{self._id}-{direction}-{choice}",
        )

    def _slowness(self, weekday: int, hour: float) -> float:
        rng = self._diary.rng
        slowness = rng.lognormvariate(0, 0.05)
        if self._mode != Mode.DRIVE:
            return slowness
        rush = sum(math.exp(-(((hour % 24 - peak) / 0.7) ** 2)) for peak in RUSH_HOURS)
        bad_day = rng.uniform(1.4, 1.9) if rng.random() < BAD_DAY_CHANCE else 1
        return slowness * (1 + RUSH_DELAY[weekday] * rush) * bad_day
