"""Finding stored results by what outlasts a rebuild: a time or a position.

A place's key names a moment spent there. It holds no position, and still leads there after any rebuild.
"""

import re
from datetime import datetime

from django.contrib.gis.db.models.functions import Distance
from django.contrib.gis.geos import Point

from accounts.models import Person
from analysis.core.places.grouping import ANCHOR_WITHIN_M
from analysis.models import Place, Visit
from base.times import EARLIEST_MS, LATEST_MS, MINUTE_MS, from_ms


def place_key(owner_id: int, first_visit_start_ms: int, first_visit_end_ms: int) -> str:
    """The moment lies well inside the visit, whose ends may shift as more points arrive."""
    moment_ms = first_visit_start_ms + min((first_visit_end_ms - first_visit_start_ms) // 2, 30 * MINUTE_MS)
    return f"{owner_id:x}-{moment_ms:x}"


def place_by_key(owner: Person, key: str) -> Place | None:
    parts = re.fullmatch(rf"{owner.pk:x}-(-?[0-9a-f]{{1,12}})", key)
    if parts is None or not EARLIEST_MS <= int(parts[1], 16) <= LATEST_MS:
        return None
    if place := Place.objects.filter(owner=owner, key=key).first():
        return place
    visit = visit_at(owner.pk, from_ms(int(parts[1], 16)))
    return visit.place if visit else None


def place_at(owner_id: int, spot: Point) -> Place | None:
    """The place that a correction made at this spot is about."""
    near = Place.objects.filter(owner_id=owner_id, position__dwithin=(spot, ANCHOR_WITHIN_M))
    return near.order_by(Distance("position", spot)).first()


def visit_at(owner_id: int, moment: datetime) -> Visit | None:
    visit = Visit.objects.filter(owner_id=owner_id, start__lte=moment).order_by("-start").first()
    return visit if visit and visit.end >= moment else None
