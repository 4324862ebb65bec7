"""Your next commute: when it is, which way it goes, and when to leave."""

import math
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, TypedDict
from zoneinfo import ZoneInfo

from rest_framework import serializers

from accounts.models import Person
from analysis import models
from analysis.core.commutes.candidates import DIRECTIONS
from analysis.core.commutes.habits import Habit, durations, time_to_allow_s, weekday_habits
from analysis.core.commutes.routes import Commute
from analysis.models.commutes import Direction
from analysis.store.commutes import load_commutes
from base.times import from_ms, to_ms
from dashboard.commutes.figures import RouteView, route_views, time_of_day

RECENT_COMMUTES = 120  # In each direction: about half a year.
WORKDAY_SHARE = 1 / 3  # Of the busiest weekday's commutes. One Saturday at the office makes no habit.
STILL_DUE = timedelta(hours=1)  # After the usual departure.
SEEN_LATELY = timedelta(hours=3)
ROUND_ARRIVAL_S = 300
LEAVING = {origin: direction for (origin, _), direction in DIRECTIONS.items()}


class NextQuery(serializers.Serializer):
    direction = serializers.ChoiceField(Direction.values, required=False, help_text="Left out, whichever comes first.")
    arrive_by = serializers.TimeField(required=False, help_text="Local time, as 08:30. Left out, the usual arrival.")


class NextCommute(TypedDict):
    direction: str
    usual_departure: datetime
    typical_s: float
    route: RouteView
    arrive_by: datetime
    leave_by: datetime | None
    based_on: int
    last_commute: date


class _Slot(NamedTuple):
    departure: datetime
    habit: Habit
    commutes: Sequence[Commute]


def recent_commutes(person: Person, direction: str, now: datetime) -> list[Commute]:
    """Those between the present home and workplace, if the person has both."""
    current = models.Period.objects.filter(owner=person).exclude(start__gt=now).exclude(end__lte=now)
    if len(starts := dict(current.values_list("role", "start"))) < len(DIRECTIONS):
        return []
    rows = models.Commute.objects.filter(owner=person, route__direction=direction).order_by("-start")
    if since := max(filter(None, starts.values()), default=None):
        rows = rows.filter(start__gte=since)
    return load_commutes(models.Commute.objects.filter(pk__in=rows[:RECENT_COMMUTES]))


def next_commute(
    person: Person, now: datetime, direction: str = "", arrive_by: time | None = None
) -> NextCommute | None:
    directions = [direction] if direction else _directions_from_here(person, now)
    slots = [slot for each in directions for slot in _slots(recent_commutes(person, each, now), now)]
    if not slots:
        return None
    departure, habit, commutes = min(slots, key=lambda slot: slot.departure)
    typical_s = durations(habit.commutes).typical_s
    usual_s = math.ceil((habit.departure_s + typical_s) / ROUND_ARRIVAL_S) * ROUND_ARRIVAL_S
    arrival = _nearest(arrive_by or time_of_day(usual_s), departure)
    allow_s = time_to_allow_s(commutes, arrival.hour * 3600 + arrival.minute * 60)
    zone = commutes[-1].zone
    return {
        "direction": habit.route.direction,
        "usual_departure": departure,
        "typical_s": typical_s,
        "route": next(view for view in route_views(commutes) if view["id"] == habit.route.key),
        "arrive_by": arrival,
        "leave_by": None if allow_s is None else from_ms(to_ms(arrival) - math.ceil(allow_s / 60) * 60_000, zone),
        "based_on": len(commutes),
        "last_commute": from_ms(commutes[-1].start_ms, zone).date(),
    }


def _directions_from_here(person: Person, now: datetime) -> Sequence[str]:
    """Someone at home will next go to work, whatever the hour."""
    here = models.Visit.objects.filter(owner=person, start__lte=now).order_by("-start").values("role", "end").first()
    if here and here["role"] in LEAVING and now - here["end"] < SEEN_LATELY:
        return [LEAVING[here["role"]]]
    return Direction.values


def _slots(commutes: Sequence[Commute], now: datetime) -> Iterator[_Slot]:
    """The next usual departure on each weekday that has one."""
    habits = weekday_habits(commutes)
    for habit in habits:
        if len(habit.commutes) >= WORKDAY_SHARE * max(len(other.commutes) for other in habits):
            since = (now - STILL_DUE).astimezone(ZoneInfo(commutes[-1].zone))
            day = since.date() + timedelta(days=(habit.weekday - since.weekday()) % 7)
            departure = datetime.combine(day, time_of_day(habit.departure_s), since.tzinfo)
            yield _Slot(departure + timedelta(weeks=departure < since), habit, commutes)


def _nearest(clock: time, moment: datetime) -> datetime:
    """That time of day, on the day that puts it nearest: a night shift may begin after midnight."""
    same_day = datetime.combine(moment.date(), clock, moment.tzinfo)
    return min((same_day + timedelta(days=days) for days in (0, 1, -1)), key=lambda option: abs(option - moment))
