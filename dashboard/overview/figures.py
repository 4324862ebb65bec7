"""Where the time and the distance of a range went."""

from datetime import datetime
from heapq import nlargest
from typing import TypedDict
from zoneinfo import ZoneInfo

from django.db.models import Exists, OuterRef

from accounts.models import Person
from analysis.core.items import Mode
from analysis.geodata.airports import airports
from analysis.models import Place, Visit
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.places.search import FoundPlace, described, totals_by_place
from dashboard.travel.work import WorkWeek, work_by_week

MOST_LISTED = 5


class ModeFigures(TypedDict):
    mode: str
    distance_m: float
    seconds: float
    trips: int


class RecentFlight(TypedDict):
    start: datetime
    from_airport: str
    to_airport: str
    from_town: str
    to_town: str
    distance_m: float


class Figures(TypedDict):
    home_s: float
    work_s: float
    elsewhere_s: float
    moving_s: float
    distance_m: float
    modes: list[ModeFigures]
    place_count: int
    new_place_count: int
    top_places: list[FoundPlace]
    new_places: list[FoundPlace]  # First visited in the range, the latest first.
    flight_count: int


class Overview(Figures):
    work_weeks: list[WorkWeek]
    recent_flights: list[RecentFlight]


def figures(person: Person, dates: DateRange) -> Figures:
    time, modes = totals.time_by_role(person, dates), totals.distance_by_mode(person, dates)
    shown = Place.objects.filter(totals.LISTED, owner=person).values_list("pk", flat=True)
    shown_ids = new_ids = set(shown)
    if dates.first:
        new_ids = set(shown.exclude(Exists(Visit.objects.filter(place=OuterRef("pk"), start_date__lt=dates.first))))
    counted = [each for each in totals_by_place(person, dates) if each.place_id in shown_ids]
    new = [each for each in counted if each.place_id in new_ids]
    return {
        "home_s": time.home,
        "work_s": time.work,
        "elsewhere_s": time.elsewhere,
        "moving_s": sum(total.seconds for total in modes.values()),
        "distance_m": sum(total.distance_m for total in modes.values()),
        "modes": [{"mode": mode, "distance_m": m, "seconds": s, "trips": n} for mode, (m, s, n) in modes.items()],
        "place_count": len(counted),
        "new_place_count": len(new),
        "top_places": described(nlargest(MOST_LISTED, counted, key=lambda each: each.seconds), {}),
        "new_places": described(nlargest(MOST_LISTED, new, key=lambda each: (each.first_date, each.seconds)), {}),
        "flight_count": modes[Mode.FLIGHT].trips if Mode.FLIGHT in modes else 0,
    }


def overview(person: Person, dates: DateRange) -> Overview:
    found = figures(person, dates)
    flights = _recent_flights(person, dates, min(found["flight_count"], MOST_LISTED))
    return {**found, "work_weeks": work_by_week(person, dates), "recent_flights": flights}


def _recent_flights(person: Person, dates: DateRange, count: int) -> list[RecentFlight]:
    flights = totals.trips_in(person, dates).filter(mode=Mode.FLIGHT).defer("path", "track").order_by("-start")
    return [
        {
            "start": flight.start.astimezone(ZoneInfo(flight.start_zone)),
            "from_airport": flight.from_airport,
            "to_airport": flight.to_airport,
            "from_town": _town(flight.from_airport),
            "to_town": _town(flight.to_airport),
            "distance_m": flight.distance_m,
        }
        for flight in flights[:count]
    ]


def _town(airport: str) -> str:
    return airports()[airport].town if airport in airports() else ""
