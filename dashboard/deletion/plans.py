"""A request to delete, as the page and the API both take it. It is carried out in the process that was asked."""

from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from enum import StrEnum
from typing import Any, TypedDict

from dateutil.relativedelta import relativedelta
from django.conf import settings
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from rest_framework import serializers
from rest_framework.exceptions import APIException

from accounts import holdings
from accounts.deletion import delete_account
from accounts.holdings import Selection
from accounts.models import Deletion, Device, Person
from dashboard.exports.dates import selection_of
from dashboard.frame.ranges import EARLIEST, LATEST, ONE_DAY, DateRange
from dashboard.frame.zones import local, local_now
from ingest.models import Import
from ingest.quota import count_points
from ingest.removal import count_selected, extent_of, slices_of
from jobs.kinds import Kind, Run, Turns

MAX_MONTHS = 600
REPEAT_WITHIN = timedelta(minutes=1)


class StillImporting(APIException):
    status_code = 409
    default_detail = gettext_lazy(
        "An import is under way, and could bring these points back. Let it finish or cancel it first."
    )


class ClosedButNotErased(APIException):
    status_code = 202
    default_detail = gettext_lazy("Your account is closed. Its history is being deleted, which may take ten minutes.")


class Preview(TypedDict):
    points: int
    points_handed_over: int  # Those of a device that another device also supplied. They stay, as that one's.
    points_left: int
    first: date | None
    last: date | None
    visits: int | None  # Not known for a device, since the other devices may show the same ones.
    trips: int | None
    places: int | None
    reports: int
    corrections: int
    corrections_cut: int
    backup_days: int


class What(StrEnum):
    RANGE = "range"
    DEVICE = "device"
    OLDER = "older"
    HISTORY = "history"
    ACCOUNT = "account"


# A field that belongs to another kind is refused: "history" with dates must not quietly take everything.
NEEDS = {What.RANGE: {"from", "to"}, What.DEVICE: {"device"}, What.OLDER: {"keep_months"}}


@dataclass(frozen=True)
class Plan:
    person: Person
    what: What
    dates: DateRange = field(default_factory=DateRange)
    device: Device | None = None
    keep_months: int | None = None

    @property
    def selection(self) -> Selection:
        if self.device:
            return Selection(self.person.pk, device_id=self.device.pk)
        return selection_of(self.person, self.dates)

    def preview(self) -> Preview:
        selection = self.selection
        counts, extent = holdings.count(selection), extent_of(selection)
        first, last = (local(self.person, moment).date() for moment in extent) if extent else (None, None)
        return {
            "points": counts["points"],
            "points_handed_over": counts["points_handed_over"],
            "points_left": count_points(self.person.pk) - counts["points"] + counts["points_handed_over"],
            "first": first,
            "last": last,
            "visits": None if self.device else counts["visits"],
            "trips": None if self.device else counts["trips"],
            "places": None if self.device else counts["places"],
            "reports": counts["reports"],
            "corrections": counts["corrections"],
            "corrections_cut": counts["corrections_cut"],
            "backup_days": settings.BACKUP_KEEP_DAYS,
        }

    def carry_out(self, confirmation: str, ticket: str = "") -> int:
        """Returns how many points went. With the ticket of a deletion just made, it only gives that one's answer."""
        if confirmation.strip().casefold() != self.person.username.casefold():
            raise serializers.ValidationError({"confirm": [_("That is not your username, so nothing was deleted.")]})
        if self.what == What.ACCOUNT:
            points = count_points(self.person.pk)
            if not delete_account(self.person):
                raise ClosedButNotErased
            return points
        with holdings.locked(self.person.pk):
            if earlier := deletion_just_made(ticket):
                return earlier.points
            selection = self.selection
            if self.what == What.OLDER:
                keep_months(self.person, self.keep_months)
            elif self.what != What.HISTORY and selection.own(Import).filter(state__in=Import.ACTIVE, ends_as=""):
                raise StillImporting
            points = count_selected(selection)
            holdings.forget(selection, ticket=ticket, points=points)
            return points


def deletion_just_made(ticket: str) -> Deletion | None:
    return Deletion.objects.filter(ticket=ticket, time__gt=timezone.now() - REPEAT_WITHIN).first() if ticket else None


def keep_months(person: Person, months: int | None) -> None:
    with holdings.limited_waits():
        Person.objects.filter(pk=person.pk).update(keep_months=months)


def expired_dates(person: Person, months: int) -> DateRange:
    """On 15 June, keeping three months keeps 15 March and after."""
    return DateRange(last=local_now(person).date() - relativedelta(months=months) - ONE_DAY)


def _keeper(run: Run) -> QuerySet[Person]:
    return Person.objects.filter(pk=run.owner_id, deleted_at=None, keep_months__isnull=False)


def _enforce_retention(run: Run) -> Turns:
    """Most runs find nothing, and must not set the analysis going. After an import, one may find years."""
    person = _keeper(run).first()
    if person is None or not person.keep_months:
        return
    expired = selection_of(person, expired_dates(person, person.keep_months))
    for _start_ms, end_ms in slices_of(person.pk, expired.start_ms, expired.end_ms):
        if holdings.count(oldest := replace(expired, end_ms=end_ms)):
            with holdings.locked(person.pk):
                if not _keeper(run).filter(keep_months=person.keep_months).exists():
                    return
                holdings.forget(oldest)
            yield None


RETENTION = Kind(
    "retention",
    gettext_lazy("Deleting expired history"),
    _enforce_retention,
    is_wanted=lambda run: _keeper(run).exists(),
)


class PlanSerializer(serializers.Serializer):
    what = serializers.ChoiceField(
        [what.value for what in What], help_text="`older` also goes on deleting what grows older than `keep_months`."
    )
    device = serializers.IntegerField(required=False)
    keep_months = serializers.IntegerField(required=False, min_value=1, max_value=MAX_MONTHS)

    def get_fields(self) -> dict[str, serializers.Field]:
        ends = {"from": "The first local date.", "to": "The last local date, included."}
        dates = {name: serializers.DateField(required=False, help_text=text) for name, text in ends.items()}
        return super().get_fields() | dates

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        needs = NEEDS.get(attrs["what"], set())
        if surplus := attrs.keys() & (set().union(*NEEDS.values()) - needs):
            raise serializers.ValidationError(dict.fromkeys(surplus, _("This kind of deletion does not take this.")))
        if missing := needs - attrs.keys():
            raise serializers.ValidationError(dict.fromkeys(missing, _("This kind of deletion needs this.")))
        if attrs["what"] == What.RANGE and not EARLIEST <= attrs["from"] <= attrs["to"] <= LATEST:
            raise serializers.ValidationError({"to": _("Give two dates in order, between the years 1900 and 2999.")})
        return attrs

    def plan_for(self, person: Person) -> Plan:
        self.is_valid(raise_exception=True)
        asked = self.validated_data
        what = What(asked["what"])
        if what == What.DEVICE:
            return Plan(person, what, device=get_object_or_404(Device, owner=person, pk=asked["device"]))
        if what == What.OLDER:
            return Plan(person, what, expired_dates(person, asked["keep_months"]), keep_months=asked["keep_months"])
        return Plan(person, what, DateRange(asked.get("from"), asked.get("to")))
