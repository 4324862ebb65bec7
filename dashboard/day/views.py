from datetime import date

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from accounts.access import person_of
from dashboard.day import calendar
from dashboard.day.entries import entries_of
from dashboard.day.timeline import day_view, utc
from dashboard.frame import labels
from dashboard.frame.ranges import EARLIEST, LATEST, ONE_DAY, DateRange
from dashboard.frame.zones import local_now


@require_safe
def latest_day(request: HttpRequest) -> HttpResponse:
    """Today, unless it is empty and an earlier day is not."""
    person = person_of(request)
    today = local_now(person).date()
    has_data = calendar.dates_with_data(person, DateRange(today, today))
    return redirect("day", today if has_data else calendar.latest_before(person, today) or today)


@require_safe
def day_page(request: HttpRequest, day: date) -> HttpResponse:
    person = person_of(request)
    view = day_view(person, day)
    entries = entries_of(view)
    moments = [view["start"], view["end"], *(entry[end] for entry in entries for end in ("start", "end"))]
    month = calendar.month_view(person, day)
    context = {
        "day": view,
        "entries": entries,
        "hours": (utc(view["end"]) - utc(view["start"])).total_seconds() / 3600,
        "shows_zones": len({moment.utcoffset() for moment in moments}) > 1,
        "today": local_now(person).date(),
        "day_before": max(day - ONE_DAY, EARLIEST),
        "day_after": min(day + ONE_DAY, LATEST),
        "month": month,
        "has_points": day in month["with_data"],
        "modes": labels.MODES,
        "drawn": {
            "date": day,
            "start": view["start"],
            "end": view["end"],
            "zone": str(view["start"].tzinfo),
            "entries": entries,
        },
    }
    if not entries:
        context |= {"earlier": calendar.latest_before(person, day), "later": calendar.earliest_after(person, day)}
    return render(request, "day/day.html", context)


@require_safe
def month(request: HttpRequest, day: date) -> HttpResponse:
    person = person_of(request)
    context = {"month": calendar.month_view(person, day), "today": local_now(person).date()}
    return render(request, "day/calendar.html", context)
