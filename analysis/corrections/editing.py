"""Storing or deleting a correction, and seeing to it that the results show the change."""

from django.db import transaction
from django.db.models import Q

from analysis.core.corrections import PLACE_EDITS, Edit
from analysis.lookup import anchor
from analysis.models import Correction
from analysis.schedule import corrections_changed


@transaction.atomic
def make(correction: Correction) -> None:
    if correction.edit in PLACE_EDITS:
        anchor(correction)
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
            found_there = later.filter(**{f"{field}__equals": correction.to})
            found_there.update(**{field: correction.at, f"{field}_within_m": correction.at_within_m})
    correction.delete()
    corrections_changed(correction.owner_id, [correction])
