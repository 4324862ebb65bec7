"""Homes and workplaces, with their names and local dates."""

from datetime import datetime
from typing import TypedDict

from django.contrib.gis.geos import Point
from django.db.models import F

from accounts.models import Person
from analysis.core.places.edits import ANCHOR_WITHIN_M
from analysis.core.places.items import Finding, Role
from analysis.lookup import place_at
from analysis.models import Period, Progress
from dashboard.frame.zones import local

PeriodView = TypedDict(
    "PeriodView",
    {
        "lat": float,
        "lon": float,
        "from": datetime | None,
        "until": datetime | None,
        "provisional": bool,
        "corrected": bool,
        "name": str,
        "town": str,
        "place": str | None,
    },
)


class HomeAndWork(TypedDict):
    homes: list[PeriodView]
    works: list[PeriodView]
    home_finding: Finding
    work_finding: Finding


def home_and_work(person: Person) -> HomeAndWork:
    periods = list(Period.objects.filter(owner=person).order_by("pk"))
    progress = Progress.objects.filter(owner=person).first() or Progress()
    return {
        "homes": [_view(person, period) for period in periods if period.role == Role.HOME],
        "works": [_view(person, period) for period in periods if period.role == Role.WORK],
        "home_finding": Finding(progress.home_finding),
        "work_finding": Finding(progress.work_finding),
    }


def left_on(person: Person, role: str, position: Point) -> datetime | None:
    """When a home or a workplace stopped being one, unless it still is."""
    periods = Period.objects.filter(owner=person, role=role, position__dwithin=(position, ANCHOR_WITHIN_M))
    last = periods.order_by(F("end").desc(nulls_first=True)).first()
    return local(person, last.end) if last and last.end else None


def _view(person: Person, period: Period) -> PeriodView:
    place = place_at(person.pk, period.position)
    return {
        "lat": period.lat,
        "lon": period.lon,
        "from": local(person, period.start) if period.start else None,
        "until": local(person, period.end) if period.end else None,
        "provisional": period.provisional,
        "corrected": period.corrected,
        "name": place.title if place else "",
        "town": place.town if place else "",
        "place": place.key if place else None,
    }
