"""The map page: home, work and places, sized by the time spent there."""

from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.access import owned, person_of
from accounts.models import Person
from analysis.core.places.items import Role
from analysis.models import Place
from analysis.models.places import UNNAMED_PLACES
from dashboard import totals
from dashboard.frame import units
from dashboard.frame.ranges import DateRange
from dashboard.home.periods import HomeAndWork, PeriodView, home_and_work
from ingest.models import Import
from ingest.quota import count_points

PLACES_PER_PAGE = 50


def _lacks_names(person: Person) -> bool:
    """Most places have not even a street to go by."""
    places = Place.objects.filter(totals.LISTED, owner=person)
    return 2 * places.filter(UNNAMED_PLACES, near="").count() > places.count()


@require_safe
def map_page(request: HttpRequest) -> HttpResponse:
    person, dates = person_of(request), DateRange.of(request)
    places = totals.time_by_place(person, dates)
    if not places and not count_points(person.pk):
        is_importing = owned(Import, request).filter(state__in=Import.ACTIVE).exists()
        return render(request, "home/welcome.html", {"is_importing": is_importing})

    roles = _roles(home_and_work(person), dates)
    pins = [period for role in roles for period in role["periods"]]
    context = {
        "dates": dates,
        "shares": _shares(totals.time_by_role(person, dates)),
        "roles": roles,
        "ranking": Paginator(places, PLACES_PER_PAGE).get_page(request.GET.get("page")),
        "lacks_names": _lacks_names(person),
        "drawn": {"places": places, "periods": pins, "places_url": reverse("places")},
    }
    return render(request, "home/map.html", context)


def _shares(time: totals.TimeByRole) -> list[tuple[str, str, float, str]]:
    parts = [(_("Home"), "home", time.home), (_("Work"), "work", time.work), (_("Elsewhere"), "out", time.elsewhere)]
    return [(name, tone, seconds, units.duration(seconds)) for name, tone, seconds in parts]


def _roles(found: HomeAndWork, dates: DateRange) -> list[dict[str, Any]]:
    """Home and work, each with its periods in the range, the latest first."""
    both = [(Role.HOME, found["homes"], found["home_finding"]), (Role.WORK, found["works"], found["work_finding"])]
    return [
        {
            "role": role,
            "finding": finding,
            "periods": [
                {**period, "role": role, "id": f"{role}-{index}", "dates": _dates_text(period)}
                for index, period in enumerate(reversed(periods))
                if _touches(period, dates)
            ],
        }
        for role, periods, finding in both
    ]


def _touches(period: PeriodView, dates: DateRange) -> bool:
    (first, last), start, end = dates.bounds, period["from"], period["until"]
    return (start is None or start.date() <= last) and (
        end is None or (end - timedelta(milliseconds=1)).date() >= first
    )


def _dates_text(period: PeriodView) -> str:
    start, end = period["from"], period["until"]
    return str(DateRange(start.date() if start else None, end.date() if end else None)) if start or end else ""
