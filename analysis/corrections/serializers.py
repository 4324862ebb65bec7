import math
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from django.contrib.gis.geos import Point
from django.utils import timezone
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers

from analysis.core.corrections import ITEM_EDITS, PERIOD_EDITS, PLACE_EDITS, TIMELINE_EDITS, Edit
from analysis.core.items import Mode
from analysis.core.places.edits import ANCHOR_WITHIN_M
from analysis.core.places.items import Category
from analysis.models import Correction

MAX_NAME_CHARS = 200
MAX_NOTE_CHARS = 2000
LONGEST_SPAN = timedelta(days=366)
EARLIEST, LATEST = datetime(1900, 1, 1, tzinfo=UTC), datetime(2200, 1, 1, tzinfo=UTC)


class Shape(NamedTuple):
    description: str | Promise
    needs: tuple[str, ...]


SPAN = ("start", "end")
SHAPES = {
    Edit.ADD_VISIT: Shape(_("Added a visit"), (*SPAN, "at")),
    Edit.DELETE_VISIT: Shape(_("Deleted a visit"), SPAN),
    Edit.SPLIT_VISIT: Shape(_("Split a visit"), ("start",)),
    Edit.MERGE_VISITS: Shape(_("Merged visits"), (*SPAN, "at")),
    Edit.RETIME_VISIT: Shape(_("Changed a visit's times"), (*SPAN, "at", "new_start", "new_end")),
    Edit.MOVE_VISIT: Shape(_("Gave a visit another place"), (*SPAN, "to")),
    Edit.NOTE_VISIT: Shape(_("Noted “%(text)s”"), (*SPAN, "text")),
    Edit.SET_MODE: Shape(_("Changed a trip's mode to %(text)s"), (*SPAN, "text")),
    Edit.SET_WAY_MODE: Shape(_("Changed every trip along a way to %(text)s"), ("at", "seen", "to", "text")),
    Edit.REJECT_POINT: Shape(_("Rejected a point"), ("start", "at")),
    Edit.RESTORE_POINT: Shape(_("Restored a point"), ("start", "at")),
    Edit.RENAME_PLACE: Shape(_("Named a place “%(text)s”"), ("at", "text")),
    Edit.CATEGORISE_PLACE: Shape(_("Changed a place's category"), ("at", "text")),
    Edit.MOVE_PLACE: Shape(_("Moved a place"), ("at", "to")),
    Edit.MERGE_PLACES: Shape(_("Merged two places"), ("at", "to")),
    Edit.HIDE_PLACE: Shape(_("Hid a place"), ("at",)),
    Edit.SET_HOME: Shape(_("Set home"), ("at",)),
    Edit.SET_WORK: Shape(_("Set the workplace"), ("at",)),
    Edit.NO_WORK: Shape(_("Said that there is no workplace"), ()),
}
TEXT_CHOICES = {
    Edit.SET_MODE: [mode.value for mode in Mode],
    Edit.SET_WAY_MODE: [mode.value for mode in Mode],
    Edit.CATEGORISE_PLACE: [category.value for category in Category],
}


class NumberField(serializers.FloatField):
    def to_internal_value(self, data: Any) -> float:
        number = super().to_internal_value(data)
        if isinstance(data, bool) or math.isnan(number):
            self.fail("invalid")
        return number


class DegreesField(NumberField):
    def __init__(self, limit_deg: float, **options: Any) -> None:
        super().__init__(min_value=-limit_deg, max_value=limit_deg, **options)


class ReachField(NumberField):
    def __init__(self) -> None:
        help_text = "How far off the place may lie. The server then sets it to stop short of the next place."
        super().__init__(min_value=1, max_value=ANCHOR_WITHIN_M, required=False, allow_null=True, help_text=help_text)


class MomentField(serializers.DateTimeField):
    def to_internal_value(self, value: Any) -> datetime:
        moment = super().to_internal_value(value)
        if not EARLIEST <= moment <= LATEST:
            raise serializers.ValidationError(_("Give a time between the years 1900 and 2200."))
        return moment


class PositionSerializer(serializers.Serializer):
    lat = DegreesField(90, source="y")
    lon = DegreesField(180, source="x")


class CorrectionSerializer(serializers.ModelSerializer):
    start = MomentField(required=False, allow_null=True)
    end = MomentField(required=False, allow_null=True)
    at = PositionSerializer(required=False, allow_null=True)
    to = PositionSerializer(required=False, allow_null=True)
    new_start = MomentField(required=False, allow_null=True)
    new_end = MomentField(required=False, allow_null=True)
    text = serializers.CharField(required=False, allow_blank=True, max_length=MAX_NOTE_CHARS)
    seen = PositionSerializer(
        required=False, allow_null=True, help_text="Where the visit or trip is. If left out, the server looks it up."
    )
    under_way = serializers.BooleanField(required=False, help_text="Nothing had come after it. The server sets this.")
    at_within_m = ReachField()
    to_within_m = ReachField()
    description = serializers.SerializerMethodField()

    class Meta:
        model = Correction
        fields = [
            "id",
            "edit",
            "start",
            "end",
            "at",
            "to",
            "new_start",
            "new_end",
            "text",
            "seen",
            "under_way",
            "at_within_m",
            "to_within_m",
            "description",
            "created_at",
        ]
        read_only_fields = ["created_at"]

    def get_description(self, correction: Correction) -> str:
        return str(SHAPES[Edit(correction.edit)].description) % {"text": correction.text}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """Returns the model's fields, with only those that this kind of edit uses."""
        edit = Edit(attrs["edit"])
        needs = SHAPES[edit].needs
        if missing := [name for name in needs if attrs.get(name) is None]:
            raise serializers.ValidationError(dict.fromkeys(missing, _("This kind of edit needs this field.")))
        used = {name: attrs[name] for name in (*needs, *_optional_fields(edit)) if attrs.get(name) is not None}
        _check_text(edit, attrs.get("text", ""))
        for start_name, end_name in (SPAN, ("new_start", "new_end")):
            if used.get(start_name) and used.get(end_name):
                _check_span(edit, attrs[start_name], attrs[end_name], end_name)
        positions: dict[str, Point] = {
            name: Point(**attrs[name], srid=4326) for name in ("at", "to", "seen") if name in used
        }
        return {"edit": edit.value, **used, **positions}


def _optional_fields(edit: Edit) -> tuple[str, ...]:
    if edit in ITEM_EDITS:
        return ("seen", "under_way", "text") if edit == Edit.RETIME_VISIT else ("seen", "under_way")
    return SPAN if edit in PERIOD_EDITS else ("at_within_m", "to_within_m") if edit in PLACE_EDITS else ()


def _check_text(edit: Edit, text: str) -> None:
    if edit in TEXT_CHOICES and text not in TEXT_CHOICES[edit]:
        choices = ", ".join(filter(None, TEXT_CHOICES[edit]))
        raise serializers.ValidationError({"text": _("Choose one of: %s.") % choices})
    if edit == Edit.RENAME_PLACE and not 0 < len(text) <= MAX_NAME_CHARS:
        raise serializers.ValidationError({"text": _("A name needs 1 to %d characters.") % MAX_NAME_CHARS})


def _check_span(edit: Edit, start: datetime, end: datetime, end_name: str) -> None:
    if end <= start:
        raise serializers.ValidationError({end_name: _("The end must come after the start.")})
    if edit in TIMELINE_EDITS and end - start > LONGEST_SPAN:
        raise serializers.ValidationError({end_name: _("One edit can cover a year at most.")})
    if edit in TIMELINE_EDITS and end > timezone.now() + timedelta(days=1):
        raise serializers.ValidationError({end_name: _("This lies in the future.")})
