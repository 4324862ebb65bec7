"""Taking points and reports out again: a span, a device's, or what one import supplied."""

from collections import Counter
from collections.abc import Iterator
from copy import copy
from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.contrib.gis.geos import GEOSGeometry
from django.contrib.gis.measure import Distance
from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from accounts.holdings import Selection, limited_waits
from accounts.models import Device
from base.times import EARLIEST_MS, from_ms, to_ms
from ingest.admission import lock_history
from ingest.changes import Span, record_changes
from ingest.columns import Points
from ingest.database import bound
from ingest.models import DeletedSpan, PlaceReport, Point, RemnantReport, SpareCopy, TripReport, VisitReport
from ingest.quota import count_points
from ingest.report_rows import span_for_places
from ingest.reports import Remnant
from ingest.rows import add_to_point_counts

POINTS_REMOVED_A_TURN = 50_000

TIMED_REPORTS = (VisitReport, TripReport, RemnantReport)
REPORTS = (*TIMED_REPORTS, PlaceReport)

# Each statement names its own rows `point`, so that one condition picks a supplier's points and its spare copies.
IN_SPAN = "point.owner_id = %(owner)s AND point.time >= %(start)s AND point.time < %(end)s"
OF_SUPPLIER = (
    f"{IN_SPAN} AND (%(device)s IS NULL OR point.device_id = %(device)s)"
    " AND (%(import)s IS NULL OR point.import_id = %(import)s)"
)
SAME_POINT = "(spare.owner_id, spare.time, spare.position_hash) = (point.owner_id, point.time, point.position_hash)"
TALLY = "SELECT device_id, sum(change), min(time), max(time) FROM changes GROUP BY device_id, time::date"

DELETE_SPARES = f"DELETE FROM ingest_sparecopy point WHERE {OF_SUPPLIER}"
DELETE_POINTS = f"""
    WITH changes AS (DELETE FROM ingest_point point WHERE {OF_SUPPLIER} RETURNING device_id, time, -1 AS change)
    {TALLY}
"""
# A point with a spare copy is put back as that supplier gave it: a phone's first, then the oldest import's.
MEASURED = "device_id, import_id, accuracy_m, altitude_m, speed_mps, battery_percent, source, kind, activity"
HAND_OVER = f"""
    WITH heirs AS (
        SELECT heir.*, point.device_id AS former_device_id, point.ctid AS point_row
        FROM ingest_point point, LATERAL (
            SELECT ctid AS heir_row, * FROM ingest_sparecopy spare
            WHERE {SAME_POINT} ORDER BY import_id, device_id LIMIT 1
        ) heir
        WHERE {OF_SUPPLIER}
    ), promoted AS (
        UPDATE ingest_point point SET ({MEASURED}) = ({", ".join(f"heirs.{name}" for name in MEASURED.split(", "))})
        FROM heirs WHERE point.ctid = point_row AND {IN_SPAN}
    ), spent AS (
        DELETE FROM ingest_sparecopy WHERE ctid = ANY (ARRAY(SELECT heir_row FROM heirs))
    ), changes AS (
        SELECT device_id, time, 1 AS change FROM heirs UNION ALL SELECT former_device_id, time, -1 FROM heirs
    )
    {TALLY}
"""
# A copy stays in its import's name, or in a phone's, under the device that has the point itself.
ADOPT_SPARES = f"""
    WITH adopted AS (
        INSERT INTO ingest_sparecopy (owner_id, time, position_hash, {MEASURED})
        SELECT spare.owner_id, spare.time, spare.position_hash, point.{MEASURED.replace(", ", ", spare.")}
        FROM ingest_sparecopy spare JOIN ingest_point point ON {SAME_POINT}
        WHERE spare.owner_id = %(owner)s AND spare.device_id = %(device)s
        ON CONFLICT DO NOTHING RETURNING device_id
    )
    SELECT min(device_id) FROM adopted
"""


def count_selected(selection: Selection) -> int:
    return count_points(selection.owner_id) if selection.is_everything else _within(Point, selection).count()


def count_handed_over(selection: Selection) -> int:
    """How many of a device's points another device also supplied."""
    return 0 if selection.device_id is None else _within(Point, selection).filter(_has_heir(selection)).count()


def extent_of(selection: Selection) -> tuple[datetime, datetime] | None:
    """The times of the first and the last point that go."""
    times = _within(Point, selection).order_by("time").values_list("time", flat=True)
    return (first, times.last() or first) if (first := times.first()) else None


def slices_of(owner_id: int, start_ms: int, end_ms: int) -> Iterator[Span]:
    """A half-open span in parts, oldest first, each with as many points as one turn can remove."""
    while start_ms < end_ms:
        later = Point.objects.filter(owner_id=owner_id, time__gt=bound(start_ms), time__lt=bound(end_ms))
        stop = later.order_by("time").values_list("time", flat=True)[POINTS_REMOVED_A_TURN:].first()
        stop_ms = to_ms(stop) if stop else end_ms
        yield start_ms, stop_ms
        start_ms = stop_ms


def time_of(selection: Selection) -> Selection:
    """The span in which results rest on what goes. Ask before the points have gone."""
    if selection.device_id is None:
        return selection
    first, last = map(to_ms, extent) if (extent := extent_of(selection)) else (EARLIEST_MS, EARLIEST_MS - 1)
    return Selection(selection.owner_id, first, last + 1)


def witnesses(
    selection: Selection, start: datetime, end: datetime, near: tuple[GEOSGeometry, float] | None
) -> tuple[bool, bool]:
    """Whether any point that goes, and whether any that stays, lies in a time and within some metres of a position."""
    points = selection.own(Point).filter(time__range=(start, end))
    if near:
        points = points.filter(position__distance_lte=(near[0], Distance(m=near[1])))
    goes = _of_device(selection) & Q(time__gte=selection.span[0], time__lt=selection.span[1])
    stays = ~goes if selection.device_id is None else ~goes | Q(_has_heir(selection))
    return points.filter(goes).exists(), points.filter(stays).exists()


def reports_in(selection: Selection, model: type[Any]) -> QuerySet[Any]:
    rows = selection.own(model).filter(_of_device(selection))
    return rows.filter(start_ms__lt=selection.end_ms, end_ms__gt=selection.start_ms)


@transaction.atomic
def delete_points(selection: Selection) -> None:
    """A span goes whoever supplied it, and reports are cut at its edges. A device hands over what another has too."""
    lock_history(selection.owner_id)
    spans = _take_points(selection)
    for model in TIMED_REPORTS:
        rows = reports_in(selection, model)
        spans += rows.values_list("start_ms", "end_ms")
        crossing = rows.exclude(start_ms__gte=selection.start_ms, end_ms__lte=selection.end_ms)
        parts = [_part_of(row, *part) for row in crossing for part in selection.parts_outside(row.start_ms, row.end_ms)]
        rows.delete()
        model.objects.bulk_create(parts)
    if not selection.is_span and selection.own(PlaceReport).filter(_of_device(selection)).delete()[0]:
        spans.append(span_for_places())
    record_changes(selection.owner_id, spans)


def record_cut(span: Selection) -> None:
    """Call before the points go. Time that the phones have yet to report was not deleted."""
    end_ms = span.end_ms
    if end_ms > (now_ms := to_ms(timezone.now())):
        end_ms = to_ms(extent[1]) + 1 if (extent := extent_of(span)) else now_ms
    cuts = span.own(DeletedSpan)
    if span.start_ms < end_ms:
        cuts.filter(start_ms__gte=span.start_ms, end_ms__lte=end_ms).delete()
        cuts.create(owner_id=span.owner_id, start_ms=span.start_ms, end_ms=end_ms)


def keep_remnant(owner_id: int, remnant: Remnant, witness: Points) -> None:
    which = {"owner_id": owner_id, "time": from_ms(witness.time_ms.item()), "position_hash": witness.position_hash()[0]}
    for model in (Point, SpareCopy):
        for supplier in model.objects.filter(**which).values("owner_id", "device_id", "import_id"):
            RemnantReport.objects.filter(**supplier, **asdict(remnant)).delete()
            RemnantReport.objects.create(**supplier, **asdict(remnant))
    record_changes(owner_id, [(remnant.start_ms, remnant.end_ms)])


@transaction.atomic
def withdraw_points(owner_id: int, import_id: int, start_ms: int, end_ms: int) -> None:
    """Take back what an import supplied in a half-open span. What another supplier also gave stays."""
    lock_history(owner_id)
    record_changes(owner_id, _take_points(Selection(owner_id, start_ms, end_ms), import_id))


@transaction.atomic
def withdraw_reports(owner_id: int, import_id: int) -> None:
    lock_history(owner_id)
    spans: list[Span] = []
    for model in TIMED_REPORTS:
        rows = model.objects.filter(owner_id=owner_id, import_id=import_id)
        spans += rows.values_list("start_ms", "end_ms")
        rows.delete()
    if PlaceReport.objects.filter(owner_id=owner_id, import_id=import_id).delete()[0]:
        spans.append(span_for_places())
    record_changes(owner_id, spans)


def has_reports(models: tuple[type[Any], ...] = REPORTS) -> Q:
    """For a query of devices."""
    found = (Exists(model.objects.filter(owner=OuterRef("owner"), device_id=OuterRef("pk"))) for model in models)
    return Q(*found, _connector=Q.OR)


def delete_unused_file_devices(owner_id: int) -> None:
    """Forget the devices that only files named, once nothing of theirs is left. Needs `lock_history`."""
    devices = Device.objects.filter(owner_id=owner_id, tag__isnull=False, point_count=0)
    devices.exclude(has_reports((*REPORTS, SpareCopy))).delete()


def remove_device(device: Device) -> bool:
    """Tell whether it went. Nothing of the history goes with it: that is a separate, deliberate step."""
    selection = Selection(device.owner_id, device_id=device.pk)
    with limited_waits(), connection.cursor() as cursor:
        lock_history(device.owner_id)
        if Device.objects.filter(pk=device.pk, point_count__gt=0).exists():
            return False
        cursor.execute(ADOPT_SPARES, _parameters(selection))
        (heir_id,) = cursor.fetchone()
        if heir_id is None and Device.objects.filter(has_reports(), pk=device.pk).exists():
            return False
        for model in REPORTS if heir_id else ():
            model.objects.filter(device=device).update(device_id=heir_id)
        cursor.execute(DELETE_SPARES, _parameters(selection))
        device.delete()
    return True


def _within(model: type[Any], selection: Selection) -> QuerySet[Any]:
    return selection.own(model).filter(_of_device(selection), time__gte=selection.span[0], time__lt=selection.span[1])


def _of_device(selection: Selection) -> Q:
    return Q() if selection.device_id is None else Q(device_id=selection.device_id)


def _has_heir(selection: Selection) -> Exists:
    copies = selection.own(SpareCopy).filter(time=OuterRef("time"), position_hash=OuterRef("position_hash"))
    return Exists(copies.exclude(device_id=selection.device_id))


def _parameters(selection: Selection, import_id: int | None = None) -> dict[str, Any]:
    limits = {"start": from_ms(selection.start_ms), "end": from_ms(selection.end_ms)}
    return limits | {"owner": selection.owner_id, "device": selection.device_id, "import": import_id}


def _take_points(selection: Selection, import_id: int | None = None) -> list[Span]:
    """Keeps the devices' counts true, and returns the spans that changed."""
    parameters = _parameters(selection, import_id)
    tally = []
    with connection.cursor() as cursor:
        cursor.execute(DELETE_SPARES, parameters)
        has_spares = _within(SpareCopy, Selection(selection.owner_id, selection.start_ms, selection.end_ms)).exists()
        for statement in (HAND_OVER, DELETE_POINTS) if has_spares else (DELETE_POINTS,):
            cursor.execute(statement, parameters)
            tally += cursor.fetchall()
    change_by_device: Counter[int] = Counter()
    for device_id, change, _, _ in tally:
        change_by_device[device_id] += change
    add_to_point_counts(change_by_device)
    return [(to_ms(first), to_ms(last)) for _, _, first, last in tally]


def _part_of(report: Any, start_ms: int, end_ms: int) -> Any:
    part = copy(report)
    part.pk, part.start_ms, part.end_ms = None, start_ms, end_ms
    if isinstance(part, TripReport):
        part.distance_m *= (end_ms - start_ms) / (report.end_ms - report.start_ms)
    return part
