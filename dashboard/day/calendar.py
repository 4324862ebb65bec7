"""Which local dates have anything to show."""

from calendar import Calendar
from datetime import date
from typing import Any

from django.utils.dates import WEEKDAYS_ABBR

from accounts.models import Person
from analysis.models import Day, Trip, Visit
from dashboard.frame.ranges import EARLIEST, LATEST, ONE_DAY, DateRange
from dashboard.totals import overlapping


def dates_with_data(person: Person, dates: DateRange) -> list[date]:
    """Dates with a visit, a trip or a point. A silent day in the middle of a visit counts."""
    first, last = dates.bounds
    days = Day.objects.filter(owner=person, utc_date__range=(first - ONE_DAY, last + ONE_DAY))
    spans = {(start or day, end or day) for day, start, end in days.values_list("utc_date", "first_date", "last_date")}
    spans.update(overlapping(Visit, person, dates).values_list("start_date", "end_date"))
    spans.update(overlapping(Trip, person, dates).values_list("start_date", "end_date"))
    found = {start + offset * ONE_DAY for start, end in spans for offset in range((end - start).days + 1)}
    return sorted(day for day in found if first <= day <= last)


def latest_before(person: Person, day: date) -> date | None:
    """The last date before this one that has a kept point, or the end of a visit."""
    ends = [
        Day.objects.filter(owner=person, utc_date__lte=day, last_date__lt=day)
        .order_by("-utc_date")
        .values_list("last_date"),
        Visit.objects.filter(owner=person, end_date__lt=day).order_by("-end_date").values_list("end_date"),
    ]
    return max((row[0] for rows in ends for row in rows[:1] if row[0]), default=None)


def earliest_after(person: Person, day: date) -> date | None:
    starts = [
        Day.objects.filter(owner=person, utc_date__gte=day, first_date__gt=day)
        .order_by("utc_date")
        .values_list("first_date"),
        Visit.objects.filter(owner=person, end_date__gt=day, start_date__gt=day)
        .order_by("end_date")
        .values_list("start_date"),
    ]
    return min((row[0] for rows in starts for row in rows[:1] if row[0]), default=None)


def month_view(person: Person, day: date) -> dict[str, Any]:
    month, calendar = DateRange.month_of(day), Calendar(person.week_start)
    first, last = month.bounds
    steps = {
        "year_before": first.replace(year=first.year - 1),
        "month_before": first - ONE_DAY,
        "month_after": last + ONE_DAY,
        "year_after": first.replace(year=first.year + 1),
    }
    return {
        "first": first,
        "weekdays": [WEEKDAYS_ABBR[weekday] for weekday in calendar.iterweekdays()],
        "dates": list(calendar.itermonthdates(first.year, first.month)),
        "with_data": set(dates_with_data(person, month)),
        **{name: min(max(step, EARLIEST), LATEST) for name, step in steps.items()},
    }
