"""The countries that flights begin and end in, with changes of plane set apart."""

from collections import defaultdict
from datetime import date, datetime, timedelta
from itertools import pairwise
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from django.db.models import OuterRef, Subquery

from accounts.models import Person
from analysis.core.items import Mode
from analysis.geodata.airports import airports
from analysis.geodata.countries import countries_in_zone
from analysis.models import Visit
from dashboard import totals
from dashboard.frame.ranges import ONE_DAY, DateRange
from dashboard.travel.days import number_of

LONGEST_TRANSFER = timedelta(hours=24)
FLIGHT_REACH = 3 * ONE_DAY  # A flight this far outside the range can still make a transfer of one inside.

type DaysBy[K] = defaultdict[K, list[Any]]


class FlownTrip(NamedTuple):
    start: datetime
    end: datetime
    start_date: date
    end_date: date
    from_airport: str
    to_airport: str
    start_zone: str
    end_zone: str
    next_visit: datetime | None  # The start of the next visit outside an airport.


def flown_days(person: Person, dates: DateRange) -> tuple[DaysBy[str], DaysBy[str]]:
    """By country: the days of take-offs and landings, and apart from them the days of transfers."""
    first, last = dates.bounds
    visits = Visit.objects.filter(owner=person, start__gte=OuterRef("end"), airport="").order_by("start")
    trips = totals.trips_in(person, DateRange(first - FLIGHT_REACH, last + FLIGHT_REACH)).filter(mode=Mode.FLIGHT)
    rows = trips.annotate(next_visit=Subquery(visits.values("start")[:1])).order_by("start")
    flights = [FlownTrip(*row) for row in rows.values_list(*FlownTrip._fields)]

    ends: DaysBy[str] = defaultdict(list)
    transfers: DaysBy[str] = defaultdict(list)
    for landed, left in pairwise([None, *flights, None]):
        days_by = transfers if landed and left and _is_transfer(landed, left) else ends
        if landed:
            days_by[country_at(landed.to_airport, landed.end_zone)].append([number_of(_landing_date(landed))])
        if left:
            days_by[country_at(left.from_airport, left.start_zone)].append([number_of(left.start_date)])
    return ends, transfers


def _is_transfer(landed: FlownTrip, left: FlownTrip) -> bool:
    stayed_inside = landed.next_visit is None or landed.next_visit >= left.start
    is_same_airport = landed.to_airport == left.from_airport != ""
    return is_same_airport and stayed_inside and left.start - landed.end <= LONGEST_TRANSFER


def _landing_date(flight: FlownTrip) -> date:
    """Unlike the stored end date, this can be the day before take-off."""
    return flight.end.astimezone(ZoneInfo(flight.end_zone)).date()


def country_at(airport: str, zone: str) -> str:
    """Empty at sea, and where a time zone alone cannot tell."""
    if airport in airports():
        return airports()[airport].country
    in_zone = countries_in_zone(zone)
    return in_zone[0] if len(in_zone) == 1 else ""
