"""A place's key names a moment spent there. It holds no position, and still leads there after any rebuild."""

import re

from accounts.models import Person
from analysis.models import Place, Visit
from ingest.times import EARLIEST_MS, LATEST_MS, MINUTE_MS, from_ms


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
    moment = from_ms(int(parts[1], 16))
    visit = Visit.objects.filter(owner=owner, start__lte=moment).order_by("-start").select_related("place").first()
    return visit.place if visit and visit.end >= moment else None
