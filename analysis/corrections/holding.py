"""The corrections and reported places that would still tell where the person was, once the points have gone.

What the remaining history shows anyway is kept: deleting a week does not take the name of one's home.
"""

from collections.abc import Iterator
from copy import copy
from datetime import datetime, timedelta

from django.contrib.gis.geos import Point
from django.db.models import Max, Min, Q, QuerySet

from accounts.holdings import Holding, Selection
from analysis.core.corrections import PLACE_EDITS, TIMELINE_EDITS, Edit
from analysis.core.geo import distance_m
from analysis.core.places.edits import ANCHOR_WITHIN_M
from analysis.core.timeline.meant import goes_far
from analysis.core.ways import Way
from analysis.corrections.archive import CORRECTIONS_ARCHIVED
from analysis.corrections.ways import positions_of, trips_along
from analysis.lookup import has_visits, place_at, places_of, visit_at
from analysis.models import Correction, PlaceKey, Trip, Visit
from analysis.schedule import corrections_changed
from analysis.store.rows import correction_of
from base.times import EARLIEST_MS, LATEST_MS, from_ms, to_ms
from ingest.models import ChangedSpan, PlaceReport
from ingest.removal import witnesses
from ingest.reports import WITNESS_WITHIN_M
from roads.shapes import METRES_PER_DEGREE

# A split has a moment but no span. A phone at rest reports seldom, and a file may give only a visit's two ends.
SPLIT_WITHIN = [timedelta(hours=1), timedelta(days=1), timedelta(days=30)]
SAME_POINT_WITHIN = timedelta(seconds=1)


def _count(selection: Selection) -> dict[str, int]:
    changes = [parts for _, parts in _changes(selection)]
    gone = changes.count([])
    return {"corrections": gone, "corrections_cut": len(changes) - gone, "reports": len(_forgotten_places(selection))}


def _forget(selection: Selection) -> None:
    changes = list(_changes(selection))
    selection.own(PlaceReport).filter(pk__in=_forgotten_places(selection)).delete()
    selection.own(Correction).filter(pk__in=[row.pk for row, parts in changes if not parts]).delete()
    for _, parts in changes:
        for number, part in enumerate(parts):
            part.pk = None if number else part.pk
            part.save()
    if changes and not selection.is_everything:
        corrections_changed(selection.owner_id, [one for row, parts in changes for one in (row, *parts)])


def _changes(selection: Selection) -> Iterator[tuple[Correction, list[Correction]]]:
    """Each correction that the deletion touches, with what is left of it."""
    subjects = {} if selection.is_everything else places_of(selection.owner_id)
    for row in selection.own(Correction):
        if selection.is_everything:
            parts: list[Correction] | None = []
        elif row.edit in TIMELINE_EDITS:
            parts = _cut(selection, row) if selection.is_span else [] if _only_device_saw(selection, row) else None
        elif row.edit == Edit.SET_WAY_MODE:
            parts = [] if _loses_its_way(selection, row) else None
        elif row.edit in PLACE_EDITS:
            parts = [] if _loses_its_place(selection, row, subjects.get(row.pk, [])) else None
        elif row.at and _is_forgotten(selection, row.at):
            parts = []
        else:
            parts = _cut_period(selection, row) if selection.is_span else None
        if parts is not None:
            yield row, parts


def _cut(selection: Selection, row: Correction) -> list[Correction] | None:
    """None if the correction lies outside the span."""
    if row.edit in (Edit.NOTE_VISIT, Edit.MOVE_VISIT):
        row = _as_it_shows(row)
    first, last = row.span
    if row.end is None:
        return [] if selection.span[0] <= first < selection.span[1] else None
    if last <= selection.span[0] or selection.span[1] <= first:
        return None
    sides = (from_ms(EARLIEST_MS), selection.span[0]), (selection.span[1], from_ms(LATEST_MS))
    parts = [part for side in sides if (part := _part_within(row, *side))]
    # A part without `seen` takes effect whatever is there, and so would bring back a visit that has gone.
    return [part for part in parts if part.seen] if _has_lost_its_visit(selection, row) else parts


def _has_lost_its_visit(selection: Selection, row: Correction) -> bool:
    """Nothing puts the person where they saw it. The stored visits alone may be behind, or hidden by a later edit."""
    if row.seen is None or row.edit not in (Edit.MERGE_VISITS, Edit.RETIME_VISIT):
        return False
    if row.edit == Edit.RETIME_VISIT and goes_far(correction_of(row)):
        return False
    first, last = row.span
    during = Q(start__lt=last, end__gt=first)
    others = selection.own(Correction).filter(during | Q(new_start__lt=last, new_end__gt=first)).exclude(pk=row.pk)
    known = [visit.position for visit in selection.own(Visit).filter(during)] + [one.to or one.at for one in others]
    return not any(witnesses(selection, first, last, (row.seen, WITNESS_WITHIN_M))) and not any(
        distance_m(one.y, one.x, own.y, own.x) <= WITNESS_WITHIN_M
        for one in filter(None, known)
        for own in filter(None, (row.seen, row.at))
    )


def _as_it_shows(row: Correction) -> Correction:
    """The visit may have grown since, and what was said of it holds for all of it."""
    start, end = row.span
    if not Correction.objects.filter(pk=row.pk).in_force().exists():
        return row
    visit, grown = visit_at(row.owner_id, start + (end - start) / 2), copy(row)
    if visit and (visit.note == row.text != "" if row.edit == Edit.NOTE_VISIT else row.under_way and visit.corrected):
        grown.start, grown.end = min(start, visit.start), max(end, visit.end)
    return grown


def _part_within(row: Correction, first: datetime, last: datetime) -> Correction | None:
    def clipped(start: datetime | None, end: datetime | None) -> tuple[datetime, datetime] | None:
        return (max(start, first), min(end, last)) if start and end and max(start, first) < min(end, last) else None

    old, new, part = clipped(row.start, row.end), clipped(row.new_start, row.new_end), copy(row)
    if not (span := old or new):
        return None
    part.start, part.end = span
    part.new_start, part.new_end = new if old and new else (None, None)
    if row.edit == Edit.RETIME_VISIT and not (old and new):  # On this side the visit only went, or only came.
        part.edit, part.text, part.at = (Edit.DELETE_VISIT, "", None) if old else (Edit.ADD_VISIT, "", row.at)
    if part.edit in (Edit.ADD_VISIT, Edit.MERGE_VISITS, Edit.SET_MODE):
        part.seen = None  # It may be a position from the deleted time.
    part.under_way = row.under_way and part.end == row.end
    return part


def _cut_period(selection: Selection, row: Correction) -> list[Correction] | None:
    """A home for the years around the span says nothing of it. One that begins or ends within it does."""
    start_ms, end_ms = to_ms(row.start) if row.start else EARLIEST_MS, to_ms(row.end) if row.end else LATEST_MS
    parts = selection.parts_outside(start_ms, end_ms)
    if len(parts) != 1:
        return None if parts else []
    part = copy(row)
    part.start, part.end = row.start and from_ms(parts[0][0]), row.end and from_ms(parts[0][1])
    return None if (part.start, part.end) == (row.start, row.end) else [part]


def _only_device_saw(selection: Selection, row: Correction) -> bool:
    start, end = row.span
    slacks = SPLIT_WITHIN if row.edit == Edit.SPLIT_VISIT else [SAME_POINT_WITHIN]
    visit = visit_at(selection.owner_id, start + (end - start) / 2)
    given: list[Point | None] = [position for position in (row.seen, row.at or row.to) if position]
    held = given or [visit.position if visit else None]
    for position in held:
        near = (position, WITNESS_WITHIN_M) if position else None
        seen = (witnesses(selection, start - slack, end + slack, near) for slack in slacks)
        if next(filter(any, seen), None) == (True, False):
            return True
    return False


def _forgotten_places(selection: Selection) -> list[int]:
    """A file's own list of places has no times, so each goes with the last visit there."""
    rows = selection.own(PlaceReport).values_list("pk", "lon_deg", "lat_deg") if selection.is_span else []
    return [pk for pk, lon, lat in rows if _is_forgotten(selection, Point(lon, lat, srid=4326))]


def _loses_its_place(selection: Selection, row: Correction, place_keys: list[PlaceKey | None]) -> bool:
    """One whose place is not there just now, as after its visit was deleted, goes with the points that lie there."""
    given = (row.at, row.at_within_m), (row.to, row.to_within_m)
    anchors = [(position, within_m or ANCHOR_WITHIN_M) for position, within_m in given if position]
    for place_key, near in zip(place_keys, anchors, strict=False):
        if place_key:
            is_lost = _loses_every_visit(selection, selection.own(Visit).filter(place=place_key.place_id), place_key)
        else:
            visits = selection.own(Visit).filter(position__dwithin=near)
            goes, stays = witnesses(selection, *selection.span, near)
            is_lost = goes and not stays and (not visits.exists() or _loses_every_visit(selection, visits))
        if is_lost and not _awaits_analysis(selection, near):
            return True
    return False


def _loses_its_way(selection: Selection, row: Correction) -> bool:
    """It goes with the last trip along it, or with no such trip, with the last points at one of its positions."""
    way = Way.named_by(correction_of(row))
    anchors = list(zip(positions_of(way).values(), (way.end_stray_m, way.stray_m, way.end_stray_m), strict=True))
    trips = list(trips_along(way, selection.own(Trip)))
    if not trips:
        seen = (witnesses(selection, from_ms(EARLIEST_MS), from_ms(LATEST_MS), near) for near in anchors)
        return (True, False) in seen
    if selection.is_span:
        is_spared = any(trip.end <= selection.span[0] or selection.span[1] <= trip.start for trip in trips)
    else:
        is_spared = not all(
            _only_device_saw_there(selection, trip.start, trip.end, anchors[1][0])
            or not witnesses(selection, trip.start, trip.end, None)[1]
            for trip in trips
        )
    return not is_spared and not all(_awaits_analysis(selection, near) for near in anchors)


def _is_forgotten(selection: Selection, position: Point) -> bool:
    """There were visits to the nearest place, or else to this position, and every one of them goes."""
    place_keys = selection.own(PlaceKey).filter(place__isnull=False, is_alias=False)
    reach_deg = ANCHOR_WITHIN_M / METRES_PER_DEGREE
    away_m = {
        place_key: float(distance_m(place_key.lat, place_key.lon, position.y, position.x))
        for place_key in place_keys.filter(lat__range=(position.y - reach_deg, position.y + reach_deg))
    }
    place_key = min((one for one in away_m if away_m[one] <= ANCHOR_WITHIN_M), key=away_m.__getitem__, default=None)
    place = place_key.place if place_key else place_at(selection.owner_id, position)  # One may have been moved here.
    visits = selection.own(Visit).filter(
        **{"place": place} if place else {"position__dwithin": (position, ANCHOR_WITHIN_M)}
    )
    near = position, max(place_key.radius_m, away_m[place_key]) if place_key else ANCHOR_WITHIN_M
    return _loses_every_visit(selection, visits, place_key) and not _awaits_analysis(selection, near)


def _loses_every_visit(selection: Selection, visits: QuerySet[Visit], place_key: PlaceKey | None = None) -> bool:
    """Of a merged place's visits, only those to the key count."""

    def any_of(some: QuerySet[Visit]) -> bool:
        return has_visits(place_key, some) if place_key else some.exists()

    if selection.is_span:
        within = {"start__gte": selection.span[0], "end__lte": selection.span[1]}
        return any_of(visits.filter(**within)) and not any_of(visits.exclude(**within))
    spared = (
        pk
        for pk, start, end, lon, lat in visits.order_by("-start").values_list("pk", "start", "end", "lon", "lat")
        if not _only_device_saw_there(selection, start, end, Point(lon, lat, srid=4326))
    )
    return any_of(visits) and not any(any_of(visits.filter(pk=pk)) for pk in spared)


def _awaits_analysis(selection: Selection, near: tuple[Point, float]) -> bool:
    """Points that stay lie there, and may yet make a visit: during a rebuild, the stored visits are not all."""
    first, last = selection.own(ChangedSpan).aggregate(Min("start"), Max("end")).values()
    return first is not None and witnesses(selection, first, last, near)[1]


def _only_device_saw_there(selection: Selection, start: datetime, end: datetime, position: Point | None) -> bool:
    return witnesses(selection, start, end, (position, WITNESS_WITHIN_M) if position else None) == (True, False)


CORRECTIONS = Holding(history=[Correction], count=_count, forget=_forget, archived=CORRECTIONS_ARCHIVED)
