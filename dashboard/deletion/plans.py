"""A request to delete, as the page and the API both take it."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from rest_framework import serializers

from accounts.deletion import delete_account
from accounts.models import Device, Person
from dashboard.deletion.erasing import delete_history
from dashboard.deletion.preview import Preview, preview_of
from dashboard.deletion.retention import MAX_MONTHS, expired_dates, set_retention
from dashboard.deletion.selection import Selection
from dashboard.frame.ranges import EARLIEST, LATEST, DateRange
from ingest.removal import count_points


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

    def preview(self) -> Preview:
        return preview_of(self.person, Selection.of(self.person, self.dates, self.device))

    def carry_out(self, confirmation: str) -> int:
        """Returns how many points went."""
        if confirmation.strip().casefold() != self.person.username.casefold():
            raise serializers.ValidationError({"confirm": [_("That is not your username, so nothing was deleted.")]})
        if self.what == What.OLDER:
            return set_retention(self.person, self.keep_months)
        if self.what == What.ACCOUNT:
            points = count_points(self.person.pk)
            delete_account(self.person)
            return points
        return delete_history(Selection.of(self.person, self.dates, self.device))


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
