"""How much a deletion would take."""

from datetime import date
from typing import TypedDict

from django.conf import settings

from accounts.models import Person
from analysis.models import Trip, Visit
from dashboard.deletion.results import places_left_without_visits
from dashboard.deletion.selection import Selection
from dashboard.deletion.traces import telling_corrections, telling_places
from dashboard.frame.zones import local
from ingest.models import TripReport, VisitReport
from ingest.removal import count_points


class Preview(TypedDict):
    points: int
    points_left: int
    first: date | None
    last: date | None
    visits: int | None  # Not known for a device, since the other devices may show the same ones.
    trips: int | None
    places: int | None
    reports: int
    corrections: int
    backup_days: int


def preview_of(person: Person, selection: Selection) -> Preview:
    points = count_points(person.pk, selection.start_ms, selection.end_ms, selection.device_id)
    first, last = (local(person, moment).date() for moment in selection.extent) if selection.extent else (None, None)
    timed_reports = selection.reports(VisitReport).count() + selection.reports(TripReport).count()
    is_device = selection.device_id is not None
    return {
        "points": points,
        "points_left": count_points(person.pk) - points,
        "first": first,
        "last": last,
        "visits": None if is_device else selection.overlapping(Visit).count(),
        "trips": None if is_device else selection.overlapping(Trip).count(),
        "places": None if is_device else places_left_without_visits(selection).count(),
        "reports": timed_reports + len(telling_places(selection)),
        "corrections": len(telling_corrections(selection)),
        "backup_days": settings.BACKUP_KEEP_DAYS,
    }
