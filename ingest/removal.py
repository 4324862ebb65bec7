"""Taking points and reports out again: a range, a device's, or what one import supplied."""

from collections import Counter
from typing import Any

from django.db import connection, transaction
from django.db.models import Exists, OuterRef, Q, Sum

from accounts.models import Device
from base.times import EARLIEST_MS, LATEST_MS, to_ms
from ingest.changes import Span, record_changes
from ingest.database import bound
from ingest.locking import lock_history
from ingest.models import PlaceReport, Point, SpareCopy, TripReport, VisitReport
from ingest.report_rows import span_for_places
from ingest.rows import add_to_point_counts

IN_RANGE = "point.owner_id = %(owner)s AND point.time >= %(start)s AND point.time < %(end)s"
SAME_POINT = "(spare.owner_id, spare.time, spare.position_hash) = (point.owner_id, point.time, point.position_hash)"
OF_DEVICE = "(%(device)s IS NULL OR point.device_id = %(device)s)"
TALLY = "SELECT device_id, sum(change), min(time), max(time) FROM changes GROUP BY device_id, time::date"

DELETE_SPARES = f"""
    DELETE FROM ingest_sparecopy spare
    WHERE owner_id = %(owner)s AND time >= %(start)s AND time < %(end)s AND (
        %(device)s IS NULL OR device_id = %(device)s
        OR (SELECT device_id FROM ingest_point point WHERE {SAME_POINT}) = %(device)s
    )
"""
DELETE_POINTS = f"""
    WITH changes AS (
        DELETE FROM ingest_point point WHERE {IN_RANGE} AND {{which}} RETURNING device_id, time, -1 AS change
    )
    {TALLY}
"""
# A point with a spare copy is put back as that supplier gave it: a phone's first, then the oldest import's.
MEASURED = "device_id, import_id, accuracy_m, altitude_m, speed_mps, battery_percent, source, kind"
HAND_OVER = f"""
    WITH heirs AS (
        SELECT heir.*, point.device_id AS former_device_id, point.ctid AS point_row
        FROM ingest_point point, LATERAL (
            SELECT ctid AS heir_row, * FROM ingest_sparecopy spare WHERE {SAME_POINT} ORDER BY import_id LIMIT 1
        ) heir
        WHERE {IN_RANGE} AND point.import_id = %(import)s
    ), promoted AS (
        UPDATE ingest_point point SET ({MEASURED}) = ({", ".join(f"heirs.{name}" for name in MEASURED.split(", "))})
        FROM heirs WHERE point.ctid = point_row AND {IN_RANGE}
    ), spent AS (
        DELETE FROM ingest_sparecopy WHERE ctid = ANY (ARRAY(SELECT heir_row FROM heirs))
    ), changes AS (
        SELECT device_id, time, 1 AS change FROM heirs UNION ALL SELECT former_device_id, time, -1 FROM heirs
    )
    {TALLY}
"""


def count_points(
    owner_id: int, start_ms: int | None = None, end_ms: int | None = None, device_id: int | None = None
) -> int:
    """How many points `delete_points` would remove."""
    if start_ms is None and end_ms is None:
        devices = Device.objects.filter(Q() if device_id is None else Q(pk=device_id), owner_id=owner_id)
        return devices.aggregate(total=Sum("point_count", default=0))["total"]
    limits = _limits(owner_id, start_ms, end_ms)
    points = Point.objects.filter(owner_id=owner_id, time__gte=limits["start"], time__lt=limits["end"])
    return points.filter(_of_device(device_id)).count()


@transaction.atomic
def delete_points(
    owner_id: int, start_ms: int | None = None, end_ms: int | None = None, device_id: int | None = None
) -> int:
    """Remove the points in a half-open range, whoever else supplied them, and every report that overlaps it."""
    lock_history(owner_id)
    limits: dict[str, Any] = _limits(owner_id, start_ms, end_ms) | {"device": device_id}
    with connection.cursor() as cursor:
        cursor.execute(DELETE_SPARES, limits)
    change, spans = _change_points(DELETE_POINTS.format(which=OF_DEVICE), limits)
    reports = Q(owner_id=owner_id) & _of_device(device_id)
    overlap = Q(end_ms__gte=to_ms(limits["start"]), start_ms__lt=to_ms(limits["end"]))
    spans += _delete_timed_reports(reports & overlap)
    if start_ms is None and end_ms is None:
        spans += _delete_places(reports)
    record_changes(owner_id, spans)
    return -change


@transaction.atomic
def withdraw_points(owner_id: int, import_id: int, start_ms: int, end_ms: int) -> None:
    """Take back what an import supplied in a half-open range. What another supplier also gave stays."""
    lock_history(owner_id)
    limits = _limits(owner_id, start_ms, end_ms) | {"import": import_id}
    spares = SpareCopy.objects.filter(owner_id=owner_id, time__gte=limits["start"], time__lt=limits["end"])
    spares.filter(import_id=import_id).delete()
    handed_over = _change_points(HAND_OVER, limits)[1] if spares.exists() else []
    _, deleted = _change_points(DELETE_POINTS.format(which="import_id = %(import)s"), limits)
    record_changes(owner_id, handed_over + deleted)


@transaction.atomic
def withdraw_reports(owner_id: int, import_id: int) -> None:
    lock_history(owner_id)
    reports = Q(owner_id=owner_id, import_id=import_id)
    record_changes(owner_id, _delete_timed_reports(reports) + _delete_places(reports))


def delete_unused_file_devices(owner_id: int) -> None:
    """Forget the devices that only files named, once nothing of theirs is left. Needs `lock_history`."""
    devices = Device.objects.filter(owner_id=owner_id, tag__isnull=False, point_count=0)
    for model in (SpareCopy, VisitReport, TripReport, PlaceReport):
        devices = devices.exclude(Exists(model.objects.filter(owner_id=owner_id, device_id=OuterRef("pk"))))
    devices.delete()


@transaction.atomic
def delete_device_without_points(device: Device) -> bool:
    """Tell whether it went. A device with points stays: deleting those is a separate, deliberate step."""
    lock_history(device.owner_id)
    if count_points(device.owner_id, device_id=device.pk):
        return False
    delete_points(device.owner_id, device_id=device.pk)  # Its spare copies and reports.
    device.delete()
    return True


def _limits(owner_id: int, start_ms: int | None, end_ms: int | None) -> dict[str, Any]:
    start, end = bound(EARLIEST_MS if start_ms is None else start_ms), bound(LATEST_MS if end_ms is None else end_ms)
    return {"owner": owner_id, "start": start, "end": end}


def _of_device(device_id: int | None) -> Q:
    return Q() if device_id is None else Q(device_id=device_id)


def _change_points(sql: str, parameters: dict[str, Any]) -> tuple[int, list[Span]]:
    """Run a statement that ends in TALLY, keep the devices' counts true, and return the net change and its spans."""
    with connection.cursor() as cursor:
        cursor.execute(sql, parameters)
        tally = cursor.fetchall()
    change_by_device: Counter[int] = Counter()
    for device_id, change, _, _ in tally:
        change_by_device[device_id] += change
    add_to_point_counts(change_by_device)
    return change_by_device.total(), [(to_ms(first), to_ms(last)) for _, _, first, last in tally]


def _delete_timed_reports(which: Q) -> list[Span]:
    spans: list[Span] = []
    for reports in (VisitReport.objects.filter(which), TripReport.objects.filter(which)):
        spans += reports.values_list("start_ms", "end_ms")
        reports.delete()
    return spans


def _delete_places(which: Q) -> list[Span]:
    deleted, _ = PlaceReport.objects.filter(which).delete()
    return [span_for_places()] if deleted else []
