"""Time away from the town."""

from analysis.core.items import Mode
from simulation.diary import Diary
from simulation.geography import Site, TruePlace
from simulation.people import Holiday
from simulation.routing import cross_country

CRUISE_MPS = 225.0
TAXI_AND_CLIMB_S = 1800
SIGHTS_M = ((700, 450), (-850, 300), (250, 1100), (-400, -650), (900, -350), (-500, 1250))
COTTAGE_SHARE = 0.6  # Of the way to the airport, which is known to lead over land.


def take_holiday(diary: Diary, holiday: Holiday) -> None:
    home, town_site = diary.place, diary.town.site
    site = holiday.destination or _countryside(town_site)
    lodging = site.place(f"Lodging in {site.name}", 0, 0)
    last_day = holiday.day + holiday.nights

    def travel_between(start: Site, end: Site, day: int, to: TruePlace) -> None:
        leave_ms = diary.clock_ms(day, diary.rng.uniform(7.5, 10.5), start.zone)
        if holiday.destination:
            _fly(diary, leave_ms, start.airport, end.airport)
            leave_ms = diary.after_ms(25, 45)
        diary.go(to, leave_ms, Mode.DRIVE)

    travel_between(town_site, site, holiday.day, lodging)
    for day in range(holiday.day + 1, last_day):
        _see_sights(diary, site, diary.clock_ms(day, diary.rng.uniform(9.5, 11), site.zone))
    travel_between(site, town_site, last_day, home)


def _countryside(site: Site) -> Site:
    path_deg = cross_country((site.lat_deg, site.lon_deg), site.airport[1:3], 1, winding=0).path_deg
    lat_deg, lon_deg = path_deg[int(len(path_deg) * COTTAGE_SHARE)].tolist()
    return Site("the country", lat_deg, lon_deg, site.zone, site.airport)


def _fly(diary: Diary, leave_ms: int, origin: TruePlace, destination: TruePlace) -> None:
    diary.go(origin, leave_ms, Mode.DRIVE)
    route = cross_country(origin[1:3], destination[1:3], CRUISE_MPS, winding=0)
    diary.travel(destination, diary.after_ms(75, 120), Mode.FLIGHT, route, route.usual_s + TAXI_AND_CLIMB_S)


def _see_sights(diary: Diary, site: Site, leave_ms: int) -> None:
    if leave_ms < diary.arrived_ms:
        return  # The morning went by in the air.
    lodging = diary.place
    for number in diary.rng.sample(range(len(SIGHTS_M)), 3):
        diary.go(site.place(f"Sight {number + 1} in {site.name}", *SIGHTS_M[number]), leave_ms, Mode.WALK)
        leave_ms = diary.after_ms(50, 150)
    diary.go(lodging, leave_ms, Mode.WALK)
