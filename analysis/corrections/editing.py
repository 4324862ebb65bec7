"""Making and undoing corrections. Both are safe to ask for twice, even at the same moment."""

from collections import defaultdict
from contextlib import suppress
from datetime import timedelta

import numpy as np
from django.core.cache import cache
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from redis import RedisError
from rest_framework.exceptions import ValidationError

from analysis.core.corrections import ITEM_EDITS, PLACE_EDITS, Edit
from analysis.core.dependence import is_repeat, rests_on, taken_along
from analysis.core.geo import distance_m
from analysis.corrections.seen import record_what_is_seen
from analysis.lookup import anchor, has_visits, places_of
from analysis.models import Correction, PlaceKey, Visit
from analysis.schedule import CORRECTION_SHOWS_WITHIN, corrections_changed, wait_for_corrections
from analysis.store.rows import correction_of, load_corrections
from base.locks import CORRECTION_LOCK, lock

UNDO_REMEMBERED = timedelta(days=30)
SAME_PIN_M = 1.0
PLACING_EDITS = (Edit.ADD_VISIT, Edit.MOVE_VISIT, Edit.MOVE_PLACE, Edit.MERGE_PLACES)


def make(correction: Correction) -> Correction:
    """Returns the stored correction, which is an earlier one if this only repeats it.

    A program may edit a place that its last request made or moved. Only then does this wait for the results.
    """
    if correction.edit not in PLACE_EDITS:
        return _store(correction)
    own = Q(owner_id=correction.owner_id)
    just_made = Correction.objects.filter(own, created_at__gt=Now() - CORRECTION_SHOWS_WITHIN)
    if not just_made.filter(edit__in=PLACING_EDITS).exists():
        with suppress(ValidationError):  # An undo may be about to bring the place back.
            return _store(correction)
    wait_for_corrections(own)
    return _store(correction)


@transaction.atomic
def _store(correction: Correction) -> Correction:
    lock(CORRECTION_LOCK, correction.owner_id)
    if repeated := _repeated(correction):
        return repeated
    if correction.edit in PLACE_EDITS:
        anchor(correction)
    elif correction.edit in ITEM_EDITS:
        record_what_is_seen(correction)
    correction.save()
    corrections_changed(correction.owner_id, [correction])
    return correction


def _repeated(correction: Correction) -> Correction | None:
    alike = Correction.objects.filter(
        owner_id=correction.owner_id, edit=correction.edit, start=correction.start, end=correction.end
    )
    if correction.at is not None:
        alike = alike.filter(at__equals=correction.at)
    last = alike.order_by("created_at", "pk").last()
    if last and is_repeat(correction_of(correction), correction_of(last), load_corrections(_made_after(last))):
        return last
    return None


def _made_after(correction: Correction) -> QuerySet[Correction]:
    made_at = correction.created_at
    is_later = Q(created_at__gt=made_at) | Q(created_at=made_at, pk__gt=correction.pk)
    return Correction.objects.filter(is_later, owner_id=correction.owner_id)


@transaction.atomic
def undo(owner_id: int, pk: int) -> list[Correction] | None:
    """Returns what went: the correction and then those that rested on it, or nothing if it was undone before.

    None means that the person has no such correction.
    """
    lock(CORRECTION_LOCK, owner_id)
    correction = Correction.objects.filter(owner_id=owner_id, pk=pk).first()
    if correction is None:
        with suppress(RedisError):
            return cache.get(f"undone:{owner_id}:{pk}")
        return None
    gone = [correction, *Dependence(owner_id).taken_along(correction)]
    if correction.edit == Edit.MOVE_PLACE:
        # Later corrections found the place where this one had put it.
        later = _made_after(correction).filter(edit__in=PLACE_EDITS)
        for field in ("at", "to"):
            found_there = later.filter(**{f"{field}__equals": correction.to})
            found_there.update(**{field: correction.at, f"{field}_within_m": correction.at_within_m})
    own, pks = Correction.objects.filter(owner_id=owner_id), [row.pk for row in gone]
    own.parts_of(pks).delete()
    own.filter(pk__in=pks).delete()
    corrections_changed(owner_id, gone)
    with suppress(RedisError):  # Only the ids are kept, to tell a second Undo from a stranger's.
        cache.set_many({f"undone:{owner_id}:{row.pk}": [] for row in gone}, UNDO_REMEMBERED.total_seconds())
    return gone


class Dependence:
    """Which of a person's corrections rest on which."""

    def __init__(self, owner_id: int) -> None:
        self.rows = list(Correction.objects.filter(owner_id=owner_id).in_force().order_by("created_at", "pk"))
        self.indexes = {row.pk: index for index, row in enumerate(self.rows)}
        corrections = list(map(correction_of, self.rows))
        self.parents = rests_on(corrections)
        pins = [{Edit.ADD_VISIT: one.at, Edit.MOVE_VISIT: one.to}.get(one.edit) for one in corrections]
        self.pins_deg = np.reshape([pin or (np.nan, np.nan) for pin in pins], (-1, 2))
        self.subjects = places_of(owner_id)
        edits: dict[PlaceKey, list[int]] = defaultdict(list)
        for pk in self.subjects.keys() & self.indexes.keys():
            for place_key in filter(None, self.subjects[pk]):
                edits[place_key].append(self.indexes[pk])
        for place_key, indexes in edits.items():
            self._add_parents(place_key, indexes)

    def taken_along(self, correction: Correction) -> list[Correction]:
        index = self.indexes.get(correction.pk)
        return [] if index is None else [self.rows[other] for other in taken_along(self.parents, index)]

    def _add_parents(self, place_key: PlaceKey, edits: list[int]) -> None:
        """A place that was hidden twice is shown by one undo. One that a single correction made goes with it."""
        hides = {index for index in edits if self.rows[index].edit == Edit.HIDE_PLACE}
        maker = self._maker_of(place_key)
        for index in edits:
            self.parents[index] |= hides if index in hides else set()
            if maker is not None and maker < index:
                self.parents[index].add(maker)

    def _maker_of(self, place_key: PlaceKey) -> int | None:
        lat_deg, lon_deg = self.pins_deg.T
        near = np.flatnonzero(distance_m(lat_deg, lon_deg, place_key.lat, place_key.lon) <= SAME_PIN_M).tolist()
        measured = Visit.objects.filter(owner_id=place_key.owner_id, pinned=False)
        return near[0] if len(near) == 1 and not has_visits(place_key, measured) else None
