"""Storing or deleting a correction, and seeing to it that the results show the change."""

from collections.abc import Callable
from datetime import datetime, timedelta
from time import monotonic, sleep

from django.contrib.gis.geos import Point
from django.db import transaction
from django.db.models import F, Q
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from analysis.core.corrections import PLACE_EDITS, TIMELINE_EDITS, Edit
from analysis.locking import lock
from analysis.lookup import place_at
from analysis.models import Correction, Place, Progress, Visit
from base.times import to_ms
from config.celery import wake
from ingest.changes import record_change, record_changes
from ingest.models import ChangedSpan

LONGEST_WAIT_S = 5.0  # After this the reply goes out, and the change shows when a worker gets to it.
POLL_S = 0.01
QUICK_HISTORY_S = 0.2
EDITING_S = 10.0


def make(correction: Correction) -> None:
    if correction.edit in PLACE_EDITS:
        with transaction.atomic():
            lock(correction.owner_id)
            _edit_stored_place(correction)
            correction.save()
            _request_history_soon(correction.owner_id, awaited=False)
    else:
        _recompute(correction, correction.save)


def undo(correction: Correction) -> None:
    def delete() -> None:
        if correction.edit == Edit.MOVE_PLACE:
            # Later corrections found the place where this one had put it.
            made_at = correction.created_at
            is_later = Q(created_at__gt=made_at) | Q(created_at=made_at, pk__gt=correction.pk)
            later = Correction.objects.filter(is_later, owner_id=correction.owner_id, edit__in=PLACE_EDITS)
            for field in ("at", "to"):
                later.filter(**{f"{field}__equals": correction.to}).update(**{field: correction.at})
        correction.delete()

    _recompute(correction, delete)


def note_corrections(owner_id: int, corrections: list[Correction]) -> None:
    """Have the results follow corrections that came or went in this transaction, without waiting for them."""
    spans = (span_of(correction) for correction in corrections if correction.edit in TIMELINE_EDITS)
    record_changes(owner_id, [(to_ms(start), to_ms(end)) for start, end in spans])
    request_history(owner_id, awaited=False)


def request_history(owner_id: int, *, awaited: bool) -> None:
    """Have the steps over the whole history run now; on the live queue if someone waits for them."""
    Progress.objects.get_or_create(owner_id=owner_id)
    waiting = {"awaited": True} if awaited else {}
    Progress.objects.filter(owner_id=owner_id).update(
        history_due_at=timezone.now(), revision=F("revision") + 1, **waiting
    )
    wake("analysis.tasks.refresh", owner_id)


def _request_history_soon(owner_id: int, *, awaited: bool) -> None:
    """For an edit that shows without those steps. Over a long history they wait, or would hold up the next edit."""
    slow = Progress.objects.filter(owner_id=owner_id, history_took_s__gt=QUICK_HISTORY_S)
    due_at = timezone.now() + timedelta(seconds=EDITING_S)
    if not slow.update(revision=F("revision") + 1):
        request_history(owner_id, awaited=awaited)
    elif slow.exclude(history_due_at__lte=due_at).update(history_due_at=due_at):
        wake("analysis.tasks.settle", owner_id, countdown=EDITING_S)


def span_of(correction: Correction) -> tuple[datetime, datetime]:
    moments = [
        moment for moment in (correction.start, correction.end, correction.new_start, correction.new_end) if moment
    ]
    return min(moments), max(moments)


def _recompute(correction: Correction, store: Callable[[], object]) -> None:
    owner_id = correction.owner_id
    with transaction.atomic():
        store()
        if correction.edit in TIMELINE_EDITS:
            start, end = span_of(correction)
            record_change(owner_id, to_ms(start), to_ms(end))
            is_pending = ChangedSpan.objects.filter(owner_id=owner_id, start__lte=end, end__gte=start).exists
            _request_history_soon(owner_id, awaited=True)
        else:
            is_pending = Progress.objects.filter(owner_id=owner_id, awaited=True).exists
            request_history(owner_id, awaited=True)
    deadline_s = monotonic() + LONGEST_WAIT_S
    while is_pending() and monotonic() < deadline_s:
        sleep(POLL_S)


def _edit_stored_place(correction: Correction) -> None:
    """Show the edit at once, at a cost that does not grow with the history. Finding places again gives the same."""
    place = _required_place(correction.owner_id, correction.at, "at")
    row = Place.objects.filter(pk=place.pk)
    match correction.edit:
        case Edit.RENAME_PLACE:
            row.update(name=correction.text)
        case Edit.CATEGORISE_PLACE:
            row.update(category=correction.text)
        case Edit.HIDE_PLACE:
            row.update(hidden=True)
        case Edit.MOVE_PLACE if correction.to:
            row.update(lat=correction.to.y, lon=correction.to.x)
        case Edit.MERGE_PLACES:
            target = _required_place(correction.owner_id, correction.to, "to")
            if target == place:
                raise ValidationError({"to": _("A place cannot be merged with itself.")})
            Visit.objects.filter(place=place).update(place=target)
            row.delete()


def _required_place(owner_id: int, spot: Point | None, field: str) -> Place:
    place = None if spot is None else place_at(owner_id, spot)
    if place is None:
        raise ValidationError({field: _("You have no place there.")})
    return place
