"""From local dates to moments, at the same midnights as the day page."""

from accounts.models import Person
from base.times import to_ms
from dashboard.day.timeline import day_view
from dashboard.frame.ranges import DateRange


def span_ms(person: Person, dates: DateRange) -> tuple[int | None, int | None]:
    """Half-open. None is an open end."""
    start_ms = to_ms(day_view(person, dates.first)["start"]) if dates.first else None
    end_ms = to_ms(day_view(person, dates.last)["end"]) if dates.last else None
    return start_ms, end_ms
