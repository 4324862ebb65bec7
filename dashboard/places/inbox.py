"""The places that are most worth naming: those without a name that have had the most time."""

from collections.abc import Sequence
from datetime import datetime, time
from typing import NamedTuple, TypedDict

import numpy as np
from django.db.models import QuerySet
from django.utils.dates import WEEKDAYS
from rest_framework import serializers

from accounts.models import Person
from analysis.models import Place
from analysis.models.places import UNNAMED_PLACES
from dashboard import totals
from dashboard.frame.ranges import DateRange
from dashboard.places.detail import seconds_by_week
from dashboard.places.search import FoundPlace, described, totals_by_place
from roads.installed import installed_names_near
from roads.names import Claimant, NearbyName

ENOUGH_SHARE = 0.9
MOST_LISTED = 10
MOST_SUGGESTIONS = 5
SUGGESTED_WITHIN_M = 150


class InboxQuery(serializers.Serializer):
    skip = serializers.IntegerField(default=0, min_value=0, help_text="How many to pass over, from the first.")
    all = serializers.BooleanField(default=False, help_text="Go on once 90% of the time has a name.")


class Inbox(TypedDict):
    """Shares are of the time at places other than homes, workplaces, airports and hidden ones."""

    count: int  # Of all places without a name.
    named_share: float | None  # Null if there is no such time.
    share_after: float | None  # Once those listed have names.
    places: list[FoundPlace]


class UsualTime(NamedTuple):
    weekday: str
    hour: datetime  # On any date.


def unnamed_places(person: Person) -> QuerySet[Place]:
    return Place.objects.filter(UNNAMED_PLACES, owner=person, hidden=False)


def inbox_of(person: Person, skip: int, is_past_enough: bool) -> Inbox:
    plain = set(Place.objects.filter(owner=person, role="", hidden=False).values_list("pk", flat=True))
    unnamed = set(unnamed_places(person).values_list("pk", flat=True))
    counted = [each for each in totals_by_place(person, DateRange()) if each.place_id in plain]
    waiting = [each for each in counted if each.place_id in unnamed]
    waiting.sort(key=lambda each: (-each.seconds, each.first_date, each.place_id))
    if not (whole_s := sum(each.seconds for each in counted)):
        return {"count": 0, "named_share": None, "share_after": None, "places": []}
    named_share = share_after = 1 - sum(each.seconds for each in waiting) / whole_s
    listed = []
    for each in waiting[skip : skip + MOST_LISTED]:
        if share_after < ENOUGH_SHARE or is_past_enough:
            listed.append(each)
            share_after += each.seconds / whole_s
    shares = {"named_share": round(named_share, 4), "share_after": round(share_after, 4)}
    return {"count": len(waiting), **shares, "places": described(listed, {})}  # type: ignore[typeddict-item]


def suggestions_for(person: Person, place: FoundPlace) -> Sequence[NearbyName]:
    """Of the addresses only the best, which would otherwise crowd out every venue."""
    names = installed_names_near(person.pk, place["lat"], place["lon"], SUGGESTED_WITHIN_M)
    addresses = [name for name in names if name.kind in (Claimant.ADDRESS, Claimant.HOUSE_NUMBER)]
    passed_over = (Claimant.STREET, Claimant.MINOR)
    return [name for name in names if name.kind not in passed_over and name not in addresses[1:]][:MOST_SUGGESTIONS]


def usual_time(person: Person, place: FoundPlace) -> UsualTime:
    """The hour of the week that has had the most time."""
    week = seconds_by_week(totals.visits_in(person, DateRange()).filter(place__key=place["key"]))
    weekday, hour = divmod(int(np.argmax(week)), 24)
    return UsualTime(str(WEEKDAYS[weekday]), datetime.combine(place["last_date"], time(hour)))
