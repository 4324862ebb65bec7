"""Storing or deleting a correction, and seeing to it that the results show the change."""

from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import Q
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from analysis.core.corrections import PLACE_EDITS, Edit
from analysis.lookup import place_at
from analysis.models import Correction, Place
from analysis.schedule import corrections_changed


@transaction.atomic
def make(correction: Correction) -> None:
    if correction.edit in PLACE_EDITS:
        _check_places(correction)
    correction.save()
    corrections_changed(correction.owner_id, [correction])


@transaction.atomic
def undo(correction: Correction) -> None:
    if correction.edit == Edit.MOVE_PLACE:
        # Later corrections found the place where this one had put it.
        made_at = correction.created_at
        is_later = Q(created_at__gt=made_at) | Q(created_at=made_at, pk__gt=correction.pk)
        later = Correction.objects.filter(is_later, owner_id=correction.owner_id, edit__in=PLACE_EDITS)
        for field in ("at", "to"):
            later.filter(**{f"{field}__equals": correction.to}).update(**{field: correction.at})
    correction.delete()
    corrections_changed(correction.owner_id, [correction])


def _check_places(correction: Correction) -> None:
    place = _required_place(correction.owner_id, correction.at, "at")
    if correction.edit == Edit.MERGE_PLACES and _required_place(correction.owner_id, correction.to, "to") == place:
        raise ValidationError({"to": _("A place cannot be merged with itself.")})


def _required_place(owner_id: int, spot: Point | None, field: str) -> Place:
    place = None if spot is None else place_at(owner_id, spot)
    if place is None:
        raise ValidationError({field: _("You have no place there.")})
    return place
