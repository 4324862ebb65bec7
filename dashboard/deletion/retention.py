"""Keeping only the last so many months."""

from dateutil.relativedelta import relativedelta
from django.utils.translation import gettext_lazy as _

from accounts.models import Person
from analysis.core.corrections import TIMELINE_EDITS
from analysis.models import Correction
from dashboard.deletion.erasing import erase
from dashboard.deletion.selection import Selection
from dashboard.frame.ranges import ONE_DAY, DateRange
from dashboard.frame.zones import local_now
from ingest.models import TripReport, VisitReport
from jobs.kinds import Kind, Run

MAX_MONTHS = 600


def expired_dates(person: Person, months: int) -> DateRange:
    """On 15 June, keeping three months keeps 15 March and after."""
    return DateRange(last=local_now(person).date() - relativedelta(months=months) - ONE_DAY)


def set_retention(person: Person, months: int | None) -> int:
    """Returns how many points went at once."""
    Person.objects.filter(pk=person.pk).update(keep_months=months)
    person.keep_months = months
    return enforce_retention(person)


def enforce_retention(person: Person) -> int:
    if not person.keep_months:
        return 0
    selection = Selection.of(person, expired_dates(person, person.keep_months))
    return erase(selection) if _holds_anything(selection) else 0


def _holds_anything(selection: Selection) -> bool:
    """Most runs find nothing, and must not set the analysis going."""
    edits = selection.own(Correction).filter(edit__in=TIMELINE_EDITS, start__lt=selection.span[1])
    dated = (selection.reports(VisitReport), selection.reports(TripReport), edits)
    return selection.extent is not None or any(rows.exists() for rows in dated)


def _work(run: Run) -> None:
    for person in Person.objects.filter(pk=run.owner_id, deleted_at=None):
        enforce_retention(person)


RETENTION = Kind("retention", _("Deleting what is older than you keep"), _work)
