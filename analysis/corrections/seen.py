"""What the person is looking at, as they correct a visit or a trip."""

import numpy as np
from django.contrib.gis.geos import Point
from django.utils.translation import gettext as _
from rest_framework.exceptions import ValidationError

from analysis.core.corrections import Edit
from analysis.core.items import TRACK_POINT, Position
from analysis.core.timeline.meant import away_m, goes_far, has_times, meant_visits, shares_most, span_of
from analysis.core.timeline.visits import Span, Timed, extent, overlapping
from analysis.models import Correction, Trip, Visit
from analysis.store.rows import correction_of, load_visits
from base.times import to_ms
from ingest.models import ChangedSpan


def record_what_is_seen(row: Correction) -> None:
    """Fill in `seen` and `under_way`. A request that names no one item by its times is left to match by time alone.

    One that says what it sees comes from a page, and is refused if that page is out of date.
    """
    during: dict[str, object] = {"owner_id": row.owner_id, "start__lte": row.end or row.start, "end__gte": row.start}
    row.under_way = row.end is not None and not any(
        model.objects.filter(owner_id=row.owner_id, start__gte=row.end).exists() for model in (Visit, Trip)
    )
    # Asked first, since the stored items are behind for as long as a change waits.
    is_behind = ChangedSpan.objects.filter(**during).exists()
    seen = _trip_seen(row, during) if row.edit == Edit.SET_MODE else _visit_seen(row, during)
    if is_behind:
        return
    if row.seen is not None and seen is None:
        raise ValidationError(_("This has changed since the page showed it. Look again, and try once more."))
    if row.seen is None and seen is not None:
        row.seen = Point(seen.lon_deg, seen.lat_deg, srid=4326)


def _visit_seen(row: Correction, during: dict[str, object]) -> Position | None:
    correction = correction_of(row)
    visits = load_visits(Visit.objects.filter(**during))
    meant, span = meant_visits(visits, correction), span_of(correction)
    if row.edit == Edit.RETIME_VISIT:  # A visit that goes far is made anew, so the correction carries its note.
        row.text = "\n".join(visit.note for visit in meant if visit.note) if goes_far(correction) else ""
    parts = [visit for visit in visits[overlapping(visits, *span)] if shares_most(visit, span)]
    if not meant or (len(parts) > 1 and row.edit != Edit.MERGE_VISITS):
        return None
    if row.edit != Edit.SPLIT_VISIT and not _is_named(extent(parts), row):
        return None
    visit = min(meant, key=lambda visit: away_m(visit, correction.at) if correction.at else 0)
    return Position(visit.lat_deg, visit.lon_deg)


def _trip_seen(row: Correction, during: dict[str, object]) -> Position | None:
    span = span_of(correction_of(row))
    trips = [
        (times, track)
        for start, end, track in Trip.objects.filter(**during).values_list("start", "end", "track")
        if shares_most(times := Span(to_ms(start), to_ms(end)), span)
    ]
    if len(trips) != 1 or not _is_named(trips[0][0], row):
        return None
    track = np.frombuffer(trips[0][1], TRACK_POINT)
    return Position(*track[len(track) // 2].item()[1:3])


def _is_named(item: Timed, row: Correction) -> bool:
    span = span_of(correction_of(row))
    return has_times(Span(item.start_ms, min(item.end_ms, span.end_ms)) if row.under_way else item, span)
