"""Brings stays, visits, trips and rejections up to date with the spans of points that changed, the newest first."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from django.db.models import Model
from numpy.typing import NDArray

from accounts.models import Device
from analysis import models
from analysis.core.geo import distance_m
from analysis.core.items import Stay, Timeline, Trip, Visit
from analysis.core.places.items import ONE_PLACE_WITHIN_M
from analysis.core.timeline.build import Observed, interpret, observe
from analysis.core.timeline.fixes import VAGUE_M
from analysis.core.timeline.visits import Span, Timed, extent, overlapping, shared_ms
from analysis.events import timeline_changed
from analysis.geodata.world import offline_world
from analysis.models.columns import EpochMs
from analysis.store.days import Days, store_days, stored_days
from analysis.store.fits import first_fit_version
from analysis.store.last_seen import store_last_seen
from analysis.store.rows import copy_rows, digest_of, stay_row, trip_row, visit_row
from analysis.store.window import (
    Side,
    Surroundings,
    across,
    agree_at,
    joined,
    midnight_ms,
    rows_during,
    side_after,
    side_at,
    side_before,
    surroundings_of,
)
from base.times import DAY_MS, from_ms
from ingest.changes import note_spans
from ingest.columns import Points
from ingest.database import bound
from ingest.models import ChangedSpan
from ingest.reading import point_before_ms, read_points

LONGEST_SLICE_MS = 90 * DAY_MS  # Few points can still make many visits.
WIDEST_MARGINS = 3
PLACED_BY_LATEST = 300  # How many earlier visits a new one is compared with.


class Change(NamedTuple):
    """The newest part of what has changed, both ends included."""

    start_ms: int
    end_ms: int
    span_ids: list[int]
    rest_start_ms: int | None  # Where the part left for later starts, if this is only a slice.


class StoredItem(NamedTuple):
    start_ms: int
    end_ms: int
    digest: int


class StoredVisit(NamedTuple):
    start_ms: int
    end_ms: int
    digest: int
    lat_deg: float
    lon_deg: float
    accuracy_m: float
    corrected: bool
    place_id: int | None
    role: str


class Window(NamedTuple):
    """What some points gave. It holds between the seams, and for the visits that reach across them."""

    seams: Span
    points: Points
    observed: Observed
    stored_days: Days
    stored: Surroundings
    stored_trips: list[StoredItem]
    stays: list[Stay]  # Already joined to the stored ones.
    timeline: Timeline
    agrees_before: bool  # With what is stored, at that seam.
    agrees_after: bool


def next_change(owner_id: int, most_points: int) -> Change | None:
    spans = list(ChangedSpan.objects.filter(owner_id=owner_id).values_list("pk", EpochMs("start"), EpochMs("end")))
    if not spans:
        return None
    oldest_ms, newest_ms = min(span[1] for span in spans), max(span[2] for span in spans)
    # The newest day is not counted, so that each slice gets further than the last, however dense the days.
    cut_ms = _cut_ms(owner_id, oldest_ms, midnight_ms(newest_ms), most_points)
    spans = [span for span in spans if span[2] >= cut_ms]
    span_ids, start_ms = [span[0] for span in spans], min(span[1] for span in spans)
    return Change(max(start_ms, cut_ms), newest_ms, span_ids, start_ms if start_ms < cut_ms else None)


def _cut_ms(owner_id: int, start_ms: int, end_ms: int, most_points: int) -> int:
    """The midnight back to which one turn can go, or `start_ms` if it can go all the way."""
    if start_ms >= end_ms:
        return start_ms
    farthest_ms = midnight_ms(point_before_ms(owner_id, end_ms) - LONGEST_SLICE_MS)
    too_many_ms = point_before_ms(owner_id, end_ms, skip=most_points, since_ms=max(start_ms, farthest_ms))
    if too_many_ms < end_ms:
        return max(midnight_ms(too_many_ms), start_ms)
    return farthest_ms if point_before_ms(owner_id, farthest_ms, since_ms=start_ms) < farthest_ms else start_ms


def apply_change(owner_id: int, change: Change) -> None:
    """Whatever the change turns out to reach beyond its window is noted as a further change, for a later turn."""
    after, is_slice = side_after(owner_id, change.end_ms), change.rest_start_ms is not None
    for margins in (1, WIDEST_MARGINS):
        window = _compute(owner_id, (side_at if is_slice else side_before)(owner_id, change.start_ms, margins), after)
        # The next slice mends a slice's seam.
        if (is_slice or window.agrees_before) and not _has_latecomer(window.points, window.seams.start_ms):
            break
    further = [] if change.rest_start_ms is None else [(change.rest_start_ms, change.start_ms)]
    if not window.agrees_after:
        further.append((after.seam_ms, after.seam_ms))

    further += _store_stays(owner_id, window)
    further += _store_items(owner_id, window)
    points, reasons = window.points, window.timeline.reasons
    _store_rejections(owner_id, points, reasons, window.seams)
    store_days(owner_id, window.stored_days, points, window.observed, window.seams)
    store_last_seen(owner_id, points, window.observed.fixes, *window.seams)
    ChangedSpan.objects.filter(pk__in=change.span_ids).delete()
    if further:
        note_spans(owner_id, further)


def _compute(owner_id: int, before: Side, after: Side) -> Window:
    read, seams = Span(before.read_to_ms, after.read_to_ms), Span(before.seam_ms, after.seam_ms)
    points, stored, world = read_points(owner_id, *read), surroundings_of(owner_id, read), offline_world()
    software = dict(Device.objects.filter(owner_id=owner_id).values_list("pk", "software"))
    days = stored_days(owner_id, read)
    carried = {day_ms: row["carried_device_id"] for day_ms, row in days.items() if row["carried_device_id"]}
    opening = next((device_id for day_ms, device_id in carried.items() if day_ms < seams.start_ms), None)
    observed = observe(points, stored.facts, world, software, opening)

    agrees_before, agrees_after = (
        agree_at(stored.stays, observed.stays, seam_ms) and _carry_the_same(carried, observed.carried_by_day, seam_ms)
        for seam_ms in seams
    )
    # The window was told which device was carried before it. After it, the stored stay may be another device's.
    stays = joined(stored.stays, observed.stays, seams.start_ms, only_if_near=False)
    stays = joined(stays, stored.stays, seams.end_ms, only_if_near=True)
    timeline = interpret(observed._replace(stays=stays), world)
    trips = list(map(StoredItem._make, rows_during(models.Trip, owner_id, seams, "digest")))
    same_before, same_after = (_is_same(across(trips, seam_ms), across(timeline.trips, seam_ms)) for seam_ms in seams)
    return Window(
        seams,
        points,
        observed,
        days,
        stored,
        trips,
        stays,
        timeline,
        agrees_before and same_before,
        agrees_after and same_after,
    )


def _carry_the_same(stored: dict[int, int], new: dict[int, int], seam_ms: int) -> bool:
    """Whether the same device is carried across a seam. Of several that lie still, that decides which is followed."""
    last_ms = max((day_ms for day_ms in new if day_ms < seam_ms), default=None)
    return last_ms is None or max(new) < seam_ms or stored.get(last_ms) == new[last_ms]


def _has_latecomer(points: Points, seam_ms: int) -> bool:
    """Whether one of several devices is first seen clearly after a seam. Only older points tell if it has moved."""
    if not len(points) or points.device.min() == points.device.max() or points.time_ms[0] >= seam_ms:
        return False
    is_clear, is_early = ~(points.accuracy_m > VAGUE_M), points.time_ms < seam_ms
    return not np.isin(points.device[is_clear & ~is_early], points.device[is_clear & is_early]).all()


def _is_same(stored: StoredItem | None, trip: Trip | None) -> bool:
    return (stored and stored.digest) == (trip and digest_of(trip))


def _store_stays(owner_id: int, window: Window) -> list[tuple[int, int]]:
    """Returns the far end of a long stay whose centre has moved, as the next trip sets off from there."""
    old, new = window.stored.stays, window.stays
    _delete(models.Stay, owner_id, list(set(old) - set(new)))
    copy_rows(models.Stay, (stay_row(stay) | {"owner_id": owner_id} for stay in set(new) - set(old)))
    was, last = across(old, window.seams.end_ms), across(new, window.seams.end_ms)
    return [(last.end_ms, last.end_ms)] if was and last and was != last._replace(start_ms=was.start_ms) else []


def _store_items(owner_id: int, window: Window) -> list[tuple[int, int]]:
    """Replace only the rows that differ. Returns the spans beyond the seams that are now out of date."""
    seams, timeline = window.seams, window.timeline
    # Through a correction, one visit can alter others far away.
    compared = window.stored.span if window.stored.facts.corrections else seams
    rows = rows_during(models.Visit, owner_id, compared, "digest, lat, lon, accuracy_m, corrected, place_id, role")
    stored, visits = list(map(StoredVisit._make, rows)), _by_digest(timeline.visits, compared)
    gone = [visit for visit in stored if visits.pop(visit.digest, None) is None]
    trips = _by_digest(timeline.trips, seams)
    gone_trips = [trip for trip in window.stored_trips if trips.pop(trip.digest, None) is None]

    new_visits = {digest: visit for digest, visit in visits.items() if shared_ms(visit, *seams)}
    gone_visits = [visit for visit in gone if shared_ms(visit, *seams)]
    new: list[Timed] = [*new_visits.values(), *trips.values()]
    changed = [*new, *gone_visits, *gone_trips]
    if not changed and window.stays == window.stored.stays:
        return []
    placings = _placings(owner_id, list(new_visits.values()), stored, seams.end_ms)
    _delete(models.Visit, owner_id, gone_visits)
    _delete(models.Trip, owner_id, gone_trips)
    further = [span for item in new for span in _make_room(owner_id, item, seams, gone_visits)]
    copy_rows(
        models.Visit,
        (
            visit_row(visit) | {"owner_id": owner_id, "digest": digest} | placing
            for (digest, visit), placing in zip(new_visits.items(), placings, strict=True)
        ),
    )
    if trips:
        keys = {"owner_id": owner_id, "fit_version": first_fit_version(owner_id)}
        copy_rows(models.Trip, (trip_row(trip) | keys | {"digest": digest} for digest, trip in trips.items()))
    if changed:
        timeline_changed.announce(owner_id, *map(from_ms, extent(changed)))
    return [*further, *_loose_ends(gone, list(visits.values()), seams)]


def _by_digest[I: (Visit, Trip)](items: list[I], span: Span) -> dict[int, I]:
    return {digest_of(item): item for item in items[overlapping(items, *span)]}


def _make_room(owner_id: int, item: Timed, seams: Span, gone: Sequence[Timed]) -> Iterator[tuple[int, int]]:
    """Remove what lies under a new item beyond the seams, unless an old visit took that time. Yields what is bared."""
    for part in (Span(item.start_ms, seams.start_ms), Span(seams.end_ms, item.end_ms)):
        if part.start_ms < part.end_ms and not any(extent([old, part]) == extent([old]) for old in gone):
            for model in (models.Visit, models.Trip):
                under = list(map(StoredItem._make, rows_during(model, owner_id, part, "digest")))
                _delete(model, owner_id, under)
                yield from ((old.start_ms, item.start_ms) for old in under if old.start_ms < item.start_ms)
                yield from ((item.end_ms, old.end_ms) for old in under if old.end_ms > item.end_ms)


def _delete(model: type[Model], owner_id: int, spans: Sequence[Timed]) -> None:
    if spans:
        model._default_manager.filter(owner_id=owner_id, start__in=[from_ms(span.start_ms) for span in spans]).delete()


def _loose_ends(gone: Sequence[StoredVisit], come: Sequence[Visit], seams: Span) -> Iterator[tuple[int, int]]:
    """Trips run from door to door. So where a visit has changed beyond the seams, its surroundings must follow."""
    old, new = _doors(gone), _doors(come)
    for time_ms, *_ in old ^ new:
        if not seams.start_ms < time_ms < seams.end_ms:
            yield time_ms, time_ms
    new_times_ms = {door[0] for door in new}
    for visit in gone:
        if not shared_ms(visit, *seams):
            yield visit.start_ms, visit.start_ms
            continue
        if visit.start_ms < seams.start_ms and visit.start_ms not in new_times_ms:
            yield visit.start_ms, seams.start_ms
        if visit.end_ms > seams.end_ms and visit.end_ms not in new_times_ms:
            yield seams.end_ms, visit.end_ms


def _doors(visits: Sequence[Visit | StoredVisit]) -> set[tuple[int, float, float, float, bool]]:
    return {
        (time_ms, visit.lat_deg, visit.lon_deg, visit.accuracy_m, visit.corrected)
        for visit in visits
        for time_ms in (visit.start_ms, visit.end_ms)
    }


def _placings(owner_id: int, visits: list[Visit], stored: list[StoredVisit], end_ms: int) -> list[dict[str, Any]]:
    """Until places are found again, a new visit takes the place of the nearest recent one, merges and all."""
    known = [(visit.lat_deg, visit.lon_deg, visit.place_id, visit.role) for visit in stored]
    placings = _nearest_placings(visits, known[-PLACED_BY_LATEST:])
    if any(placing["place_id"] is None for placing in placings):
        earlier = models.Visit.objects.filter(owner_id=owner_id, start__lt=bound(end_ms)).order_by("-start")
        placings = _nearest_placings(visits, earlier.values_list("lat", "lon", "place_id", "role")[:PLACED_BY_LATEST])
    return placings


def _nearest_placings(visits: list[Visit], known: Any) -> list[dict[str, Any]]:
    placed = [row for row in known if row[2] is not None]
    lat_deg, lon_deg = np.array([row[:2] for row in placed]).reshape(-1, 2).T
    placings = []
    for visit in visits:
        away_m = distance_m(visit.lat_deg, visit.lon_deg, lat_deg, lon_deg)
        place_id, role = placed[away_m.argmin()][2:] if (away_m <= ONE_PLACE_WITHIN_M).any() else (None, "")
        placings.append({"place_id": place_id, "role": role})
    return placings


def _store_rejections(owner_id: int, points: Points, reasons: NDArray[np.uint8], seams: Span) -> None:
    rows = np.flatnonzero((reasons != 0) & (seams.start_ms <= points.time_ms) & (points.time_ms < seams.end_ms))
    rejected = points[rows]
    new = set(zip(rejected.time_ms.tolist(), rejected.position_hash().tolist(), reasons[rows].tolist(), strict=True))
    stored = models.Rejection.objects.filter(
        owner_id=owner_id, time__gte=bound(seams.start_ms), time__lt=bound(seams.end_ms)
    )
    old = set(stored.values_list(EpochMs("time"), "position_hash", "reason"))
    if removed := old - new:
        since_ms = min(removed)[0]
        stored.filter(time__gte=from_ms(since_ms)).delete()
        old = {row for row in old if row[0] < since_ms}
    copy_rows(
        models.Rejection,
        (
            {"owner_id": owner_id, "time": from_ms(time_ms), "position_hash": hashed, "reason": reason}
            for time_ms, hashed, reason in new - old
        ),
    )
