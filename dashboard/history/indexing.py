"""Keeps the index of months true, within the transaction that changed the timeline.

The month of the latest visit or trip is still open, and tiles read it directly. So a phone's latest point costs a
look at the dates, and any other change costs the months that it touches.
"""

from datetime import date, datetime
from hashlib import blake2b

import numpy as np

from accounts.models import Person
from analysis.models import Trip, Visit
from analysis.store.rows import copy_rows
from dashboard import totals
from dashboard.frame.ranges import EARLIEST, LATEST, ONE_DAY, DateRange
from dashboard.history.crossings import SLOTS, crossings_by_tile, long_trips
from dashboard.history.shapes import heat_of, segments_of
from dashboard.models import IndexedMonth, IndexedTile
from roads.mercator import outermost


def follow_change(owner_id: int, start: datetime, end: datetime) -> None:
    person = Person(pk=owner_id)
    indexed = IndexedMonth.objects.filter(owner=person)
    open_month = max(_start_dates(person, "-start"), default=EARLIEST).replace(day=1)
    # The change reaches from the item before it, whose month may have been the open one, to the item after it.
    # A day more on each side, as local dates can run backwards.
    first = (max(_start_dates(person, "-start", start__lt=start), default=EARLIEST) - ONE_DAY).replace(day=1)
    stale = dict(indexed.filter(first_day__gte=min(first, open_month)).values_list("first_day", "digest"))
    if first < open_month:
        last = min(_start_dates(person, "start", start__gt=end), default=LATEST) + ONE_DAY
        stale = {month: digest for month, digest in stale.items() if month <= last or month >= open_month}
        for month in _months_with_items(person, DateRange(first, min(last, open_month - ONE_DAY))):
            _index(person, DateRange.month_of(month), stale.pop(month, None))
    if stale:
        indexed.filter(first_day__in=stale).delete()


def _start_dates(person: Person, order: str, **bounds: datetime) -> list[date]:
    """Of the first visit and the first trip in this order."""
    kinds = Visit.objects.filter(owner=person, **bounds), Trip.objects.filter(owner=person, **bounds)
    return [day for items in kinds for day in items.order_by(order).values_list("start_date", flat=True)[:1]]


def _months_with_items(person: Person, dates: DateRange) -> list[date]:
    first, last = dates.bounds
    whole = DateRange(first, DateRange.month_of(last).last)
    months = set(totals.trips_in(person, whole).dates("start_date", "month"))
    for start, end in totals.visits_in(person, whole).values_list("start_date", "end_date").distinct():
        month = max(start, first).replace(day=1)
        while month <= min(end, last):
            months.add(month)
            month = DateRange.month_of(month).bounds[1] + ONE_DAY
    return sorted(months)


def _index(person: Person, month: DateRange, stored_digest: int | None) -> None:
    heat = heat_of(totals.visits_in(person, month))
    segments = segments_of(totals.trips_in(person, month).order_by("start"))
    digest = _digest(heat, *segments, np.array(SLOTS))  # A new mode moves every slot.
    if digest == stored_digest:
        return
    if stored_digest is not None:
        IndexedMonth.objects.filter(owner=person, first_day=month.bounds[0]).delete()
    row = IndexedMonth.objects.create(
        owner=person,
        first_day=month.bounds[0],
        digest=digest,
        heat=heat.tobytes(),
        outline=outermost(np.concatenate([heat["xy"], segments.starts, segments.ends])).tobytes(),
        long_trips=segments.ids[long_trips(segments)].tobytes(),
    )
    tiles = crossings_by_tile(segments)
    copy_rows(IndexedTile, ({"month_id": row.pk, "key": tile.key, "crossings": c.tobytes()} for tile, c in tiles))


def _digest(*arrays: np.ndarray) -> int:
    return int.from_bytes(blake2b(b"".join(array.tobytes() for array in arrays), digest_size=8).digest(), signed=True)
