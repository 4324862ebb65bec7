"""From local dates to moments, at the same midnights as the day page."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

from accounts.holdings import Selection
from accounts.models import Person
from base.times import EARLIEST_MS, HOUR_MS, LATEST_MS, from_ms, to_ms, utc_midnight_ms
from dashboard.day.timeline import day_view
from dashboard.frame.ranges import ONE_DAY, DateRange
from dashboard.frame.zones import zones_of
from ingest.reading import read_points

WIDEST_OFFSET_MS = 14 * HOUR_MS
ENOUGH_POINTS = 500


def selection_of(person: Person, dates: DateRange) -> Selection:
    start_ms = _bound_ms(person, dates.first, is_end=False) if dates.first else EARLIEST_MS
    return Selection(person.pk, start_ms, _bound_ms(person, dates.last, is_end=True) if dates.last else LATEST_MS)


def _bound_ms(person: Person, day: date, *, is_end: bool) -> int:
    """A day without a timeline, as before the analysis or after a deletion, goes by the points around its midnight."""
    view = day_view(person, day)
    by_points = None if view["visits"] or view["trips"] else _midnight_ms(person, day + ONE_DAY if is_end else day)
    return to_ms(view["end"] if is_end else view["start"]) if by_points is None else by_points


def _midnight_ms(person: Person, day: date) -> int | None:
    """Where the last point of the day before lies, but no later than the first point of this one."""
    points = read_points(person.pk, utc_midnight_ms(day) - WIDEST_OFFSET_MS, utc_midnight_ms(day) + WIDEST_OFFSET_MS)
    points = points[:: len(points) // ENOUGH_POINTS + 1]
    midnight_ms = None
    for time_ms, zone in zip(points.time_ms.tolist(), zones_of(points), strict=True):
        here_ms = to_ms(datetime.combine(day, time(), ZoneInfo(zone)))
        if from_ms(time_ms, zone).date() >= day:
            return here_ms if midnight_ms is None else min(midnight_ms, time_ms)
        midnight_ms = here_ms
    return midnight_ms
