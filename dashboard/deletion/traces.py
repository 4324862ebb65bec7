"""The corrections and reported places that would still tell where the person was, once the points have gone.

What the remaining history shows anyway is kept: deleting a week does not take the name of one's home.
"""

from datetime import datetime, timedelta

from django.contrib.gis.geos import Point as Position
from django.contrib.gis.measure import Distance
from django.db.models import Max, Min, Q

from analysis.core.corrections import PERIOD_EDITS, TIMELINE_EDITS, Edit
from analysis.core.places.grouping import ANCHOR_WITHIN_M
from analysis.lookup import visit_at
from analysis.models import Correction, Place, Visit
from analysis.schedule import corrections_changed
from base.times import EARLIEST_MS, LATEST_MS, from_ms
from dashboard.deletion.selection import Selection
from ingest.models import ChangedSpan, PlaceReport, Point

WITNESS_WITHIN = Distance(m=500)  # Wide enough for a point from a cell tower.
SPLIT_WITHIN = timedelta(hours=1)  # A split has a moment but no span, and a phone at rest reports seldom.
SAME_POINT_WITHIN = timedelta(seconds=1)


def forget_traces(selection: Selection) -> None:
    """A correction may reach beyond the selection, where the timeline then has to be made again without it."""
    corrections = telling_corrections(selection)
    selection.own(PlaceReport).filter(pk__in=[row.pk for row in telling_places(selection)]).delete()
    selection.own(Correction).filter(pk__in=[row.pk for row in corrections]).delete()
    corrections_changed(selection.owner_id, corrections)


def telling_corrections(selection: Selection) -> list[Correction]:
    return [row for row in selection.own(Correction) if selection.is_everything or _tells(selection, row)]


def telling_places(selection: Selection) -> list[PlaceReport]:
    """A file's own list of places has no times, so each goes with its device or with the last visit there."""
    return [
        row
        for row in selection.own(PlaceReport)
        if selection.is_everything
        or row.device_id == selection.device_id
        or (selection.device_id is None and _is_forgotten(selection, Position(row.lon_deg, row.lat_deg, srid=4326)))
    ]


def _tells(selection: Selection, correction: Correction) -> bool:
    if correction.edit in TIMELINE_EDITS:
        return _is_about_what_goes(selection, correction)
    if correction.edit in PERIOD_EDITS and selection.device_id is None:
        start, end = correction.start or from_ms(EARLIEST_MS), correction.end or from_ms(LATEST_MS)
        if _goes_whole(selection, start, end, None):
            return True
    return any(_is_forgotten(selection, spot) for spot in (correction.at, correction.to) if spot)


def _is_about_what_goes(selection: Selection, correction: Correction) -> bool:
    start, end = correction.span
    if selection.device_id is None:
        return start < selection.span[1] and (end > selection.span[0] or start == selection.span[0])
    slack = SPLIT_WITHIN if correction.edit == Edit.SPLIT_VISIT else SAME_POINT_WITHIN
    spot = correction.at or correction.to or _spot_at(selection, start + (end - start) / 2)
    return _goes_whole(selection, start - slack, end + slack, spot)


def _spot_at(selection: Selection, moment: datetime) -> Position | None:
    visit = visit_at(selection.owner_id, moment)
    return visit.position if visit else None


def _is_forgotten(selection: Selection, spot: Position) -> bool:
    """There were visits to this spot, and every one of them goes."""
    near = Q(position__dwithin=(spot, ANCHOR_WITHIN_M))
    places = list(selection.own(Place).filter(near).values_list("pk", flat=True))  # One may have been moved here.
    visits = selection.own(Visit).filter(near | Q(place__in=places))
    start, end = selection.span
    if selection.device_id is None and visits.filter(Q(start__lt=start) | Q(end__gt=end)).exists():
        return False
    stays = visits.order_by("-start").values_list("start", "end", "lon", "lat")
    going = (_goes_whole(selection, start, end, Position(lon, lat, srid=4326)) for start, end, lon, lat in stays)
    return bool(stays) and all(going) and not _awaits_analysis(selection, spot)


def _awaits_analysis(selection: Selection, spot: Position) -> bool:
    """Points that stay lie there, and may yet make a visit: during a rebuild, the stored visits are not all."""
    pending = selection.own(ChangedSpan).aggregate(first=Min("start"), last=Max("end"))
    if pending["first"] is None:
        return False
    points = selection.spared_points().filter(time__range=(pending["first"], pending["last"]))
    return points.filter(position__distance_lte=(spot, Distance(m=ANCHOR_WITHIN_M))).exists()


def _goes_whole(selection: Selection, start: datetime, end: datetime, spot: Position | None) -> bool:
    """The time lies within the span; or the device saw the person there and then, and no other did."""
    if selection.device_id is None:
        return selection.span[0] <= start and end <= selection.span[1]
    witnesses = selection.own(Point).filter(time__range=(start, end))
    if spot:
        witnesses = witnesses.filter(position__distance_lte=(spot, WITNESS_WITHIN))
    return selection.of_device(witnesses).exists() and not witnesses.exclude(device_id=selection.device_id).exists()
