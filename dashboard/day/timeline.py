"""One local day: its visits and trips, and the gaps that they leave."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from itertools import pairwise
from typing import TypedDict

from django.utils import timezone

from accounts.models import Person
from analysis.models import Trip, Visit
from dashboard.day.items import SpanView, TripView, VisitView, trip_view, visit_view
from dashboard.frame.ranges import ONE_DAY, DateRange
from dashboard.frame.zones import zone_at
from dashboard.totals import distance_by_mode, overlapping

SHORTEST_GAP = timedelta(minutes=2)  # Less would only be noise in a list that is read to the minute.


class DayView(TypedDict):
    date: date
    start: datetime
    end: datetime
    visits: list[VisitView]
    trips: list[TripView]
    gaps: list[SpanView]
    distance_m: float
    moving_s: float


def utc(moment: datetime) -> datetime:
    """Python compares and subtracts two times of one zone by the wall clock, which is wrong when the clocks change."""
    return moment.astimezone(UTC)


def day_view(person: Person, day: date) -> DayView:
    dates = DateRange(day, day)
    visits = list(map(visit_view, overlapping(Visit, person, dates).select_related("place").order_by("start")))
    trips = list(map(trip_view, overlapping(Trip, person, dates).order_by("start")))
    items: list[SpanView] = sorted([*visits, *trips], key=lambda item: utc(item["start"]))
    start, end = _bounds(person, day, items)
    by_mode = distance_by_mode(person, dates).values()
    return {
        "date": day,
        "start": start,
        "end": end,
        "visits": visits,
        "trips": trips,
        "gaps": _gaps(items, start, min(end, timezone.now().astimezone(end.tzinfo), key=utc)) if items else [],
        "distance_m": sum(total.distance_m for total in by_mode),
        "moving_s": sum(total.seconds for total in by_mode),
    }


def _bounds(person: Person, day: date, items: list[SpanView]) -> tuple[datetime, datetime]:
    """From midnight where the day began to midnight where it ended: 23 or 25 hours, or any length after a flight."""
    if not items:
        zone = zone_at(person, datetime.combine(day, time(12), UTC))
        return _midnight(day, zone), _midnight(day + ONE_DAY, zone)
    first, last = items[0], items[-1]
    if last["end"].date() > day:
        return _day_begins(day, first), _day_begins(day + ONE_DAY, last)
    return _day_begins(day, first), _midnight(day + ONE_DAY, last["end"].tzinfo)


def _day_begins(day: date, item: SpanView) -> datetime:
    """At midnight where the item starts, unless it is a flight east that has landed on this date before then."""
    return min(_midnight(day, item["start"].tzinfo), item["end"], key=utc)


def _midnight(day: date, zone: tzinfo | None) -> datetime:
    # By way of UTC, as some zones skip from 23:59 to 01:00.
    return utc(datetime.combine(day, time(), zone)).astimezone(zone)


def _gaps(items: list[SpanView], start: datetime, end: datetime) -> list[SpanView]:
    spans: list[SpanView] = [{"start": start, "end": start}, *items, {"start": end, "end": end}]
    return [
        {"start": before["end"], "end": after["start"]}
        for before, after in pairwise(spans)
        if utc(after["start"]) - utc(before["end"]) >= SHORTEST_GAP
    ]
