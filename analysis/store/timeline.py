"""Brings visits, trips and rejections up to date with the spans of points that changed, the newest first."""

from datetime import datetime
from typing import NamedTuple

import numpy as np
from django.contrib.gis.db.models.functions import Distance
from django.contrib.gis.geos import Point as GeosPoint
from django.db.models import Q
from django.db.models.functions import Coalesce, Greatest, Least
from numpy.typing import NDArray

from accounts.models import Device
from analysis import models
from analysis.core.corrections import TIMELINE_EDITS
from analysis.core.items import Timeline, Trip, Visit
from analysis.core.places.items import ONE_PLACE_WITHIN_M
from analysis.core.timeline.build import build_timeline
from analysis.events import timeline_changed
from analysis.expressions import EpochMs
from analysis.geodata.world import offline_world
from analysis.store.days import store_days
from analysis.store.rows import copy_rows, digest_of, load_corrections, trip_row, visit_row
from analysis.store.window import Side, side_after, side_before, side_cut_at
from base.times import DAY_MS, EARLIEST_MS, LATEST_MS, from_ms, to_ms
from ingest.columns import Points
from ingest.models import ChangedSpan, Point
from ingest.reading import read_cuts, read_points, read_reports

FIRST_DEPTH = 3  # How many items on each side are tried as anchors, before the window grows.
MOST_VISITS_TO_PLACE = 50  # More new visits than this wait for the step that finds places.
UNPLACED: dict[str, object] = {"place_id": None, "role": ""}


class Change(NamedTuple):
    """The newest part of what has changed, in whole UTC days."""

    start_ms: int
    end_ms: int
    span_ids: list[int]
    rest_start_ms: int | None  # Where the part left for later starts, if this is only a slice.


class Splice(NamedTuple):
    """What a window gave. It holds from `start_ms` to `end_ms`, where it joins the stored timeline."""

    start_ms: int
    end_ms: int
    points: Points
    reasons: NDArray[np.uint8]
    visits: dict[int, Visit]  # By digest.
    trips: dict[int, Trip]


def next_change(owner_id: int, most_points: int) -> Change | None:
    spans = list(ChangedSpan.objects.filter(owner_id=owner_id).values_list("pk", EpochMs("start"), EpochMs("end")))
    if not spans:
        return None
    oldest_ms, newest_ms = min(span[1] for span in spans), max(span[2] for span in spans)
    end_ms = min(_day_start_ms(newest_ms) + DAY_MS, LATEST_MS)
    # The newest day is not counted, so that each slice gets further than the last, however dense the days.
    earlier = Point.objects.filter(
        owner_id=owner_id, time__gte=from_ms(oldest_ms), time__lt=from_ms(_day_start_ms(newest_ms))
    )
    cut = next(iter(earlier.order_by("-time").values_list("time", flat=True)[most_points : most_points + 1]), None)
    if cut is None:
        return Change(_day_start_ms(oldest_ms), end_ms, [span[0] for span in spans], None)

    cut_ms = _day_start_ms(to_ms(cut))
    spans = [span for span in spans if span[2] >= cut_ms]
    span_ids, start_ms = [span[0] for span in spans], _day_start_ms(min(span[1] for span in spans))
    if start_ms >= cut_ms and side_before(owner_id, start_ms, FIRST_DEPTH).read_to_ms >= cut_ms:
        return Change(start_ms, end_ms, span_ids, None)
    return Change(cut_ms, end_ms, span_ids, min(start_ms, cut_ms))


def _day_start_ms(time_ms: int) -> int:
    return max(time_ms // DAY_MS * DAY_MS, EARLIEST_MS)


def apply_change(owner_id: int, change: Change) -> None:
    splice = _splice_for(owner_id, change)
    has_changed = _store_items(owner_id, splice)
    _store_rejections(owner_id, splice)
    store_days(owner_id, splice.points, splice.reasons, change.start_ms, change.end_ms)

    ChangedSpan.objects.filter(pk__in=change.span_ids).delete()
    if change.rest_start_ms is not None:
        ChangedSpan.objects.create(owner_id=owner_id, start=from_ms(change.rest_start_ms), end=from_ms(change.start_ms))
    if has_changed:
        timeline_changed.announce(owner_id, from_ms(splice.start_ms), from_ms(splice.end_ms))


def _splice_for(owner_id: int, change: Change) -> Splice:
    """Widen the window until its timeline joins the stored one on both sides."""
    is_slice, depth = change.rest_start_ms is not None, FIRST_DEPTH
    while True:
        before = side_cut_at(change.start_ms) if is_slice else side_before(owner_id, change.start_ms, depth)
        after = side_after(owner_id, change.end_ms, depth)
        points, timeline = _compute(owner_id, before, after)
        visits = {digest_of(visit): visit for visit in timeline.visits}
        trips = {digest_of(trip): trip for trip in timeline.trips}
        digests = visits.keys() | trips.keys()
        start_ms, end_ms = before.join_ms(digests), after.join_ms(digests)
        if start_ms is not None and end_ms is not None:
            return Splice(start_ms, end_ms, points, timeline.reasons, visits, trips)
        depth *= 4


def _store_items(owner_id: int, splice: Splice) -> bool:
    """Replace only the rows that differ, and tell whether any did."""
    start_ms, end_ms = splice.start_ms, splice.end_ms
    between = Q(owner_id=owner_id, start__gte=_start_of_overlap(owner_id, start_ms), start__lt=from_ms(end_ms))
    stored_visits, stored_trips = models.Visit.objects.filter(between), models.Trip.objects.filter(between)
    stored = set(stored_visits.values_list("digest", flat=True).union(stored_trips.values_list("digest", flat=True)))
    wanted = {digest for digest, item in (splice.visits | splice.trips).items() if start_ms <= item.start_ms < end_ms}
    added, removed = wanted - stored, stored - wanted

    new_visits = {digest: visit for digest, visit in splice.visits.items() if digest in added}
    to_place = new_visits if len(new_visits) <= MOST_VISITS_TO_PLACE else {}
    placings = {digest: _placing(owner_id, visit) for digest, visit in to_place.items()}
    if removed:
        stored_visits.filter(digest__in=removed).delete()
        stored_trips.filter(digest__in=removed).delete()
    keys = {digest: {"owner_id": owner_id, "digest": digest} for digest in added}
    visits = (visit_row(visit) | keys[digest] | placings.get(digest, UNPLACED) for digest, visit in new_visits.items())
    copy_rows(models.Visit, visits)
    copy_rows(models.Trip, (trip_row(trip) | keys[digest] for digest, trip in splice.trips.items() if digest in added))
    return bool(added or removed)


def _compute(owner_id: int, before: Side, after: Side) -> tuple[Points, Timeline]:
    points = read_points(owner_id, before.read_to_ms, after.read_to_ms)
    reported_visits, reported_trips = read_reports(owner_id, before.read_to_ms, after.read_to_ms)
    cuts, remnants = read_cuts(owner_id, before.read_to_ms, after.read_to_ms)
    corrections = (
        models.Correction.objects.filter(owner_id=owner_id, edit__in=TIMELINE_EDITS)
        .alias(first=Least("start", "new_start"), last=Greatest(Coalesce("end", "start"), "new_end"))
        .filter(first__lte=from_ms(after.read_to_ms), last__gte=from_ms(before.read_to_ms))
    )
    return points, build_timeline(
        points,
        offline_world(),
        software=dict(Device.objects.filter(owner_id=owner_id).values_list("pk", "software")),
        reported_visits=reported_visits,
        reported_trips=reported_trips,
        cuts=cuts,
        remnants=remnants,
        corrections=load_corrections(corrections),
    )


def _start_of_overlap(owner_id: int, time_ms: int) -> datetime:
    """A slice's cut can fall inside a stored item, which then goes too. Returns where that item starts."""
    moment = from_ms(time_ms)
    for model in (models.Visit, models.Trip):
        last = (
            model.objects.filter(owner_id=owner_id, start__lt=moment).order_by("-start").values("start", "end").first()
        )
        if last and last["end"] > moment:
            return last["start"]
    return moment


def _placing(owner_id: int, visit: Visit) -> dict[str, object]:
    """Until places are found again, a new visit takes the place of the nearest earlier one, merges and all."""
    spot = GeosPoint(visit.lon_deg, visit.lat_deg, srid=4326)
    near = models.Visit.objects.filter(
        owner_id=owner_id, place__isnull=False, position__dwithin=(spot, ONE_PLACE_WITHIN_M)
    )
    # Not the index's own ordering, `<->`, which fails between two names for one position, such as 180 E and 180 W.
    return dict(near.order_by(Distance("position", spot)).values("place_id", "role").first() or UNPLACED)


def _store_rejections(owner_id: int, splice: Splice) -> None:
    start_ms, end_ms, points, reasons, *_ = splice
    rows = np.flatnonzero((reasons != 0) & (start_ms <= points.time_ms) & (points.time_ms < end_ms))
    rejected = points[rows]
    models.Rejection.objects.filter(owner_id=owner_id, time__gte=from_ms(start_ms), time__lt=from_ms(end_ms)).delete()
    columns = zip(rejected.time_ms.tolist(), rejected.position_hash().tolist(), reasons[rows].tolist(), strict=True)
    copy_rows(
        models.Rejection,
        (
            {"owner_id": owner_id, "time": from_ms(time_ms), "position_hash": hashed, "reason": reason}
            for time_ms, hashed, reason in columns
        ),
    )
