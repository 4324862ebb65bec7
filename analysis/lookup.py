"""Finding stored results by what outlasts a rebuild: a key, a time or a position."""

import re
from datetime import datetime
from math import floor
from typing import NamedTuple

import numpy as np
from django.contrib.gis.db.models.functions import Distance
from django.contrib.gis.geos import Point
from django.db.models import F, QuerySet
from django.db.models.functions import Floor
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from accounts.models import Person
from analysis.core.corrections import PLACE_EDITS, Edit
from analysis.core.geo import to_xyz_m
from analysis.core.places.edits import ANCHOR_WITHIN_M, EditedPlaces, Subject, reach_m
from analysis.models import Correction, Place, PlaceKey, Visit
from analysis.store.rows import correction_of
from base.times import EARLIEST_MS, LATEST_MS, from_ms

BAND_DEG = 0.003  # Of latitude, 330 m. Only the keys in or beside a correction's band can bear on it.


def key_from(seed: str) -> str:
    """A key that tells nothing of what it was made from."""
    return salted_hmac("place key", seed, algorithm="sha256").hexdigest()[:16]


def place_by_key(owner: Person, key: str) -> Place | None:
    """The keys of 0.1.0 named the owner and a moment spent there. Each became the seed of its place's present key."""
    if not re.fullmatch(r"[0-9a-f-]{1,30}", key):
        return None
    if place := Place.objects.filter(place_keys__owner=owner, place_keys__key__in=[key, key_from(key)]).first():
        return place
    parts = re.fullmatch(rf"{owner.pk:x}-(-?[0-9a-f]{{1,12}})", key)
    if parts is None or not EARLIEST_MS <= int(parts[1], 16) <= LATEST_MS:
        return None
    visit = visit_at(owner.pk, from_ms(int(parts[1], 16)))
    return visit.place if visit else None


def visit_at(owner_id: int, moment: datetime) -> Visit | None:
    visit = Visit.objects.filter(owner_id=owner_id, start__lte=moment).order_by("-start").first()
    return visit if visit and visit.end >= moment else None


def place_at(owner_id: int, position: Point) -> Place | None:
    return _places_around(owner_id, position, ANCHOR_WITHIN_M).first()


def _places_around(owner_id: int, position: Point, within_m: float) -> QuerySet:
    near = Place.objects.filter(owner_id=owner_id, position__dwithin=(position, within_m))
    return near.annotate(away=Distance("position", position)).order_by("away")


def anchor(correction: Correction) -> None:
    """Tie a new correction of a place to the place that is there now, so that it cannot pass to a neighbour."""
    places = []
    for field in ("at", "to") if correction.edit == Edit.MERGE_PLACES else ("at",):
        near = list(_places_around(correction.owner_id, getattr(correction, field), 2 * ANCHOR_WITHIN_M)[:2])
        if not near or near[0].away.m > (getattr(correction, f"{field}_within_m") or ANCHOR_WITHIN_M):
            raise ValidationError({field: _("You have no place there.")})
        setattr(correction, f"{field}_within_m", reach_m([place.away.m for place in near], near[0].radius_m))
        places.append(near[0])
    if places[1:] == places[:1]:
        raise ValidationError({"to": _("A place cannot be merged with itself.")})


class Replay(NamedTuple):
    """The corrections of places, applied to the stored keys. A label is an index into `keys`."""

    keys: list[str]
    edited: EditedPlaces
    subjects: dict[int, list[Subject | None]]  # By the correction's id.


def replay(owner_id: int) -> Replay:
    corrections = Correction.objects.filter(owner_id=owner_id, edit__in=PLACE_EDITS).order_by("created_at", "pk")
    place_keys = PlaceKey.objects.filter(owner_id=owner_id, place__isnull=False, is_alias=False).order_by("pk")
    lats_deg = [position.y for row in corrections for position in (row.at, row.to) if position]
    bands = {floor(lat_deg / BAND_DEG) + step for lat_deg in lats_deg for step in (-1, 0, 1)}
    near = place_keys.alias(band=Floor(F("lat") / BAND_DEG)).filter(band__in=bands)
    rows = list(near.values_list("key", "lat", "lon"))
    edited = EditedPlaces(to_xyz_m([row[1] for row in rows], [row[2] for row in rows]))
    return Replay([row[0] for row in rows], edited, {row.pk: edited.apply(correction_of(row)) for row in corrections})


def places_of(owner_id: int) -> dict[int, list[PlaceKey | None]]:
    """By id, what each correction of a place is about: one key, or two for a merge, and None for one gone."""
    keys, _edited, subjects = replay(owner_id)
    wanted = {keys[subject.label] for some in subjects.values() for subject in some if subject}
    found = {row.key: row for row in PlaceKey.objects.filter(owner_id=owner_id, key__in=wanted).select_related("place")}
    return {pk: [subject and found.get(keys[subject.label]) for subject in some] for pk, some in subjects.items()}


def has_visits(place_key: PlaceKey, visits: QuerySet[Visit]) -> bool:
    """Whether any of these visits is to a key. Of a merged place's visits, each is to the nearest."""
    visits = visits.filter(place=place_key.place)
    others = PlaceKey.objects.filter(place=place_key.place, is_alias=False).exclude(pk=place_key.pk)
    if not others:
        return visits.exists()
    visits_m = to_xyz_m(*np.reshape(list(visits.values_list("lat", "lon")), (-1, 2)).T)
    apart_m = [np.linalg.norm(visits_m - to_xyz_m(one.lat, one.lon), axis=1) for one in (place_key, *others)]
    return bool((np.argmin(apart_m, axis=0) == 0).any())
