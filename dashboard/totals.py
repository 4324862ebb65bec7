"""Time and distance in a range of dates. Every page and export counts through here, so that they all agree.

A visit's time is clipped to the range's midnights, in the visit's own zone. A trip counts whole, on the local date
that it starts.
"""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any, NamedTuple, TypedDict, cast

from django.db import models
from django.db.models import Case, Count, F, Func, Q, QuerySet, Subquery, Sum, Value, When
from django.db.models.functions import Coalesce

from accounts.models import Person
from analysis.core.places.items import Role
from analysis.models import Place, Trip, Visit
from analysis.models.places import title_in_sql
from dashboard.frame.ranges import ONE_DAY, DateRange

WIDEST_OFFSET = timedelta(hours=15)  # No clock is further from UTC.
PLACE_FIELDS = ("key", "town", "country", "role", "category", "lat", "lon")
LISTED = Q(hidden=False) & ~Q(role=Role.AIRPORT)  # Waiting for a flight is not visiting a place.


class TimeByRole(NamedTuple):
    """Seconds at visits. Time on trips is in `distance_by_mode`."""

    home: float
    work: float
    elsewhere: float


class PlaceTotal(TypedDict):
    key: str
    name: str
    town: str
    country: str
    role: str
    category: str
    lat: float
    lon: float
    seconds: float
    visits: int


class ModeTotal(NamedTuple):
    distance_m: float
    seconds: float
    trips: int


def overlapping[M: (Visit, Trip)](model: type[M], person: Person, dates: DateRange) -> QuerySet[M]:
    """The visits or trips that touch a range, found at a cost that does not depend on the history outside it."""
    first, last = dates.bounds
    earliest = datetime.combine(first, time(), UTC) - WIDEST_OFFSET
    latest = datetime.combine(last + ONE_DAY, time(), UTC) + WIDEST_OFFSET
    own = model.objects.filter(owner=person)
    # Items never overlap, so of those that start earlier only the last can reach into the range.
    reaching_in = Subquery(own.filter(start__lt=earliest).order_by("-start").values("start")[:1])
    return own.filter(
        start__gte=Coalesce(reaching_in, earliest), start__lt=latest, start_date__lte=last, end_date__gte=first
    )


def visits_in(person: Person, dates: DateRange) -> QuerySet[Any]:
    """Visits that touch the range, each with the `seconds` that it spends inside."""
    first, last = dates.bounds
    start = Case(When(start_date__lt=first, then=_midnight(first)), default=F("start"))
    end = Case(When(end_date__gt=last, then=_midnight(last + ONE_DAY)), default=F("end"))
    return overlapping(Visit, person, dates).annotate(seconds=_seconds(end - start))


def trips_in(person: Person, dates: DateRange) -> QuerySet[Any]:
    """Trips that start in the range, each with its `seconds`."""
    trips = overlapping(Trip, person, dates).filter(start_date__gte=dates.bounds[0])
    return trips.annotate(seconds=_seconds(F("end") - F("start")))


def time_by_role(person: Person, dates: DateRange) -> TimeByRole:
    seconds = dict(visits_in(person, dates).values_list("role").annotate(Sum("seconds")))
    return TimeByRole(seconds.pop(Role.HOME, 0.0), seconds.pop(Role.WORK, 0.0), sum(seconds.values(), 0.0))


def time_by_place(person: Person, dates: DateRange, among: Q = LISTED) -> list[PlaceTotal]:
    """The places visited, longest first, each with its `seconds` and number of `visits`."""
    totals = visits_in(person, dates).values_list("place_id").annotate(Sum("seconds"), Count("pk"))
    spent = {place_id: {"seconds": seconds, "visits": visits} for place_id, seconds, visits in totals}
    places = place_views(Place.objects.filter(among, owner=person))
    found = [place | spent[pk] for pk, place in places.items() if pk in spent]
    return sorted(cast(list[PlaceTotal], found), key=lambda place: (-place["seconds"], place["key"]))


def place_views(places: QuerySet[Place]) -> dict[int, dict[str, Any]]:
    """By id, what every list says of a place."""
    rows = places.values_list("pk", title_in_sql(), *PLACE_FIELDS)
    return {pk: dict(zip(("name", *PLACE_FIELDS), values, strict=True)) for pk, *values in rows}


def distance_by_mode(person: Person, dates: DateRange) -> dict[str, ModeTotal]:
    """The modes used, the one that went furthest first."""
    rows = trips_in(person, dates).values_list("mode").annotate(Sum("distance_m"), Sum("seconds"), Count("pk"))
    return {mode: ModeTotal(*total) for mode, *total in rows.order_by("-distance_m__sum")}


def _midnight(day: date) -> Func:
    template = "(%(expressions)s)"
    joiner = "::timestamp AT TIME ZONE "
    return Func(Value(day), F("zone"), template=template, arg_joiner=joiner, output_field=models.DateTimeField())


def _seconds(interval: Any) -> Func:
    return Func(interval, template="date_part('epoch', %(expressions)s)", output_field=models.FloatField())
