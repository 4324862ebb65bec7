"""Everything about one place."""

from typing import Any, TypedDict

import numpy as np
from django.db.models import Aggregate, BinaryField, QuerySet
from django.http import Http404
from numpy.typing import NDArray

from accounts.models import Person
from analysis.core.corrections import Edit
from analysis.geodata.countries import country_name
from analysis.lookup import place_by_key, places_of
from analysis.models import Correction, Place
from base.times import HOUR_S
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.places.visits import VisitList, visit_list

OWN_FIELDS = ("address", "near", "radius_m", "hidden")
WEEK_HOURS = 7 * 24
MONDAY_TO_EPOCH_S = 5 * 24 * HOUR_S  # PostgreSQL counts from 1 January 2000, a Saturday.


class PlaceView(TypedDict):
    key: str
    name: str
    address: str  # From an imported file or a region. Empty if neither has one.
    near: str  # The nearest street.
    town: str
    country: str
    country_name: str
    role: str
    category: str
    lat: float
    lon: float
    radius_m: float
    hidden: bool
    hidden_by: int | None  # The correction to delete, to show it again.


class PlaceDetail(PlaceView, VisitList):
    week: list[list[int]]  # Seconds in each local hour of each weekday, Monday first.


class WallClocks(Aggregate):
    """Each visit's start and end on its own zone's clock, packed as microseconds: thousands are read as one value."""

    template = (
        "string_agg(timestamp_send(start AT TIME ZONE %(expressions)s)"
        """ || timestamp_send("end" AT TIME ZONE %(expressions)s), '')"""
    )
    output_field = BinaryField()


def place_detail(person: Person, key: str, page_number: str | None) -> PlaceDetail:
    place = place_by_key(person, key)
    if place is None:
        raise Http404
    visits = totals.visits_in(person, DateRange()).filter(place=place)
    fields: Any = {name: getattr(place, name) for name in (*totals.PLACE_FIELDS, *OWN_FIELDS)}
    more = {"name": place.title, "country_name": country_name(place.country), "hidden_by": _hidden_by(place)}
    return fields | more | {"week": seconds_by_week(visits)} | visit_list(visits, page_number)


def seconds_by_week_hour(starts_s: NDArray, ends_s: NDArray) -> NDArray[np.float64]:
    """How much of some spans, counted from a Monday midnight, falls in each hour of the week."""

    def before(moments_s: NDArray) -> NDArray:
        weeks, in_week_s = np.divmod(moments_s, WEEK_HOURS * HOUR_S)
        hours, in_hour_s = np.divmod(in_week_s, HOUR_S)
        passed = len(hours) - np.bincount(hours, minlength=WEEK_HOURS).cumsum()
        return (weeks.sum() + passed) * HOUR_S + np.bincount(hours, in_hour_s, WEEK_HOURS)

    # A visit across the autumn clock change can end "before" it starts.
    return (before(np.maximum(starts_s, ends_s)) - before(starts_s)).reshape(7, 24)


def seconds_by_week(visits: QuerySet[Any]) -> list[list[int]]:
    packed = visits.aggregate(clocks=WallClocks("zone"))["clocks"] or b""
    starts_s, ends_s = np.frombuffer(packed, ">i8").reshape(-1, 2).T // 10**6 + MONDAY_TO_EPOCH_S
    return seconds_by_week_hour(starts_s, ends_s).astype(int).tolist()


def _hidden_by(place: Place) -> int | None:
    if not place.hidden:
        return None
    own = [pk for pk, (place_key, *_) in places_of(place.owner_id).items() if place_key and place_key.key == place.key]
    return Correction.objects.filter(pk__in=own, edit=Edit.HIDE_PLACE).values_list("pk", flat=True).last()
