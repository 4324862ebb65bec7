"""Plays a person's days, one after another."""

from datetime import date
from random import Random

from analysis.core.geo import distance_m
from analysis.core.items import Mode
from simulation.commuting import Commuter
from simulation.diary import HOUR_MS, MINUTE_MS, Diary
from simulation.geography import TruePlace
from simulation.holidays import take_holiday
from simulation.itinerary import Life, Period
from simulation.names import VENUE_KINDS
from simulation.people import Appointment, Person, Schedule
from simulation.town import Town

WORKDAYS = {
    Schedule.OFFICE: (0, 1, 2, 3, 4),
    Schedule.HYBRID: (1, 2, 3),
    Schedule.NIGHT: (0, 1, 2, 3, 4),
    Schedule.NO_WORKPLACE: (),
}
DAY_SHIFT_HOURS = (8.6, 17.1)
NIGHT_SHIFT_HOURS = (21.8, 30.1)
COMMUTE_M = {Mode.WALK: (1000, 1900), Mode.CYCLE: (2200, 4200), Mode.DRIVE: (3600, 7000)}
HABITS = {"supermarket": 5, "gym": 3, "cafe": 3, "restaurant": 2, "bakery": 1, "pub": 1, "library": 1}
ONE_OFF_CHANCE = 0.08


def live(town: Town, person: Person, first_day: date, days: int) -> Life:
    """The person's true itinerary, from the local midnight that starts `first_day`."""
    if days < 1:
        raise ValueError("A life lasts at least a day.")
    return _Routine(town, person, first_day).play(days)


class _Routine:
    def __init__(self, town: Town, person: Person, first_day: date) -> None:
        self.town, self.person, self.first_weekday = town, person, first_day.weekday()
        self.rng = Random(person.seed)
        self.is_nocturnal = person.schedule == Schedule.NIGHT
        self.work = person.work or self.rng.choice(town.venues_of("hospital" if self.is_nocturnal else "office"))
        self.home = person.home or self._find_home()
        self.diary = Diary(town, first_day, self.home, self.rng)
        self.homes = [Period(self.diary.arrived_ms, self.home)]
        self.works = [Period(self.diary.arrived_ms, self.work)] if WORKDAYS[person.schedule] else []
        self.commuter = Commuter(self.diary, self.home, self.work, person.travel)
        self.favourites = [self._favourite(category) for category in HABITS]

    def play(self, days: int) -> Life:
        holidays = {holiday.day: holiday for holiday in self.person.holidays}
        day = 0
        while day < days:
            if day in holidays:
                take_holiday(self.diary, holidays[day])
                day += holidays[day].nights
            elif self.diary.arrived_ms < self.diary.clock_ms(day, 12):  # Otherwise a long flight took the day.
                self._ordinary_day(day)
            day += 1
        self.diary.close(self.diary.clock_ms(days, 0))
        return Life(self.diary.visits, self.diary.trips, self.homes, self.works)

    def _ordinary_day(self, day: int) -> None:
        weekday = (self.first_weekday + day) % 7
        is_workday = weekday in WORKDAYS[self.person.schedule]
        self._make_changes(day, is_workday)
        if is_workday and self.is_nocturnal:
            self._outing(day, 15.5, 17.5, chance=0.4)
            self._shift(day, weekday, NIGHT_SHIFT_HOURS, errand_chance=0)
            return
        booked = sorted(appointment for appointment in self.person.appointments if appointment.day == day)
        if is_workday:
            self._keep([appointment for appointment in booked if appointment.start_hour < DAY_SHIFT_HOURS[0]])
            booked = [appointment for appointment in booked if appointment.start_hour >= DAY_SHIFT_HOURS[0]]
            self._shift(day, weekday, DAY_SHIFT_HOURS, errand_chance=0 if booked else 0.2)
        elif (weekday >= 5 or not self.works) and not (booked and booked[0].start_hour < 12):
            self._outing(day, 9.5, 11.5, chance=0 if self.is_nocturnal else 0.7)
            self._outing(day, 14, 15, chance=0.3 if booked else 0.6)
        if booked:
            self._keep(booked)
        else:
            self._outing(day, 18.7, 20, chance=0.3)

    def _make_changes(self, day: int, is_workday: bool) -> None:
        """Move house or change job, on the day asked for or the first one back in town."""
        diary, person = self.diary, self.person
        if len(self.works) == 1 and person.changes_job_on_day is not None and day >= person.changes_job_on_day:
            self.work = self.rng.choice([office for office in self.town.venues_of("office") if office != self.work])
            self.works.append(Period(diary.clock_ms(day, 0), self.work))
            self.commuter = Commuter(diary, self.home, self.work, person.travel)
        if len(self.homes) == 1 and person.moves_on_day is not None and day >= person.moves_on_day:
            self.home = max((self._find_home() for _ in range(4)), key=self._distance_from_home_m)
            diary.go(self.home, diary.clock_ms(day, 6.5 if is_workday else 8.5), Mode.DRIVE)
            self.homes.append(Period(diary.arrived_ms, self.home))
            self.commuter = Commuter(diary, self.home, self.work, person.travel)

    def _shift(self, day: int, weekday: int, hours: tuple[float, float], errand_chance: float) -> None:
        self.commuter.commute("to_work", day, weekday, self.rng.gauss(hours[0] - self.commuter.usual_hours, 0.25))
        end_hour = self.rng.gauss(hours[1] - 0.6 * (weekday == 4), 0.35)
        if self.rng.random() < errand_chance:
            self._errand(self._pick_venue(), self.diary.clock_ms(day, end_hour), self.person.travel)
        else:
            self.commuter.commute("to_home", day, weekday, end_hour)

    def _outing(self, day: int, earliest_hour: float, latest_hour: float, chance: float) -> None:
        if self.rng.random() >= chance:
            return
        leave_ms = self.diary.clock_ms(day, self.rng.uniform(earliest_hour, latest_hour))
        if leave_ms > self.diary.arrived_ms + HOUR_MS // 2:
            venue = self._pick_venue()
            self._errand(venue, leave_ms, self.diary.mode_to(venue, self.person.travel))

    def _errand(self, venue: TruePlace, leave_ms: int, mode: Mode) -> None:
        self.diary.go(venue, leave_ms, mode)
        self.diary.go(self.home, self.diary.after_ms(*VENUE_KINDS[venue.category].minutes), mode)

    def _keep(self, appointments: list[Appointment]) -> None:
        """Go to the first, on foot from each to the next, and home after the last."""
        if not appointments:
            return
        diary, last = self.diary, appointments[-1]
        mode_home = diary.mode_to(last.place, self.person.travel)
        for index, (day, start_hour, _, place) in enumerate(appointments):
            mode = Mode.WALK if index else diary.mode_to(place, self.person.travel)
            lead_ms = round(diary.route_to(place, mode).usual_s) * 1000 + self.rng.randint(0, 5) * MINUTE_MS
            diary.go(place, diary.clock_ms(day, start_hour) - lead_ms, mode)
        diary.go(self.home, diary.clock_ms(last.day, last.end_hour), mode_home)

    def _pick_venue(self) -> TruePlace:
        if self.rng.random() < ONE_OFF_CHANCE:
            workplaces = [self.work, *self.town.venues_of("office")]
            return self.rng.choice([venue for venue in self.town.venues if venue not in workplaces])
        return self.rng.choices(self.favourites, list(HABITS.values()))[0]

    def _favourite(self, category: str) -> TruePlace:
        return min(self.rng.sample(self.town.venues_of(category), 2), key=self._distance_from_home_m)

    def _find_home(self) -> TruePlace:
        return self.town.home(self.rng.getrandbits(32), self.work, COMMUTE_M[self.person.travel])

    def _distance_from_home_m(self, place: TruePlace) -> float:
        return float(distance_m(*self.home[1:3], *place[1:3]))
