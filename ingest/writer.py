"""The one way in for points, from files and phones alike. Consent and pauses are enforced here."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db import transaction

from accounts.models import Device
from base.text import storable
from base.times import from_ms
from ingest.admission import Admission, is_storable
from ingest.batch import Batch, DeviceLabel
from ingest.changes import (
    IS_ANNOUNCED,
    history_changed,
    record_changes,
    record_phone_changes,
    spans_of,
)
from ingest.columns import Points
from ingest.database import fetch_row
from ingest.locking import lock_history
from ingest.models import PHONE
from ingest.report_rows import insert_reports
from ingest.rows import WGS84, insert_points, stored_battery


class Written(NamedTuple):
    added: int = 0
    duplicates: int = 0
    dropped: int = 0  # Without consent, within a pause, or dated at the very ends of the calendar.


class Phone(NamedTuple):
    owner_id: int
    device_id: int
    software: str
    token_digest: str | None = None  # If given, the write checks that it is still the device's.


class UnknownPhone(Exception):
    """The device is gone, its token has been replaced or revoked, or its account is disabled."""


@transaction.atomic
def write_batch(owner_id: int, batch: Batch, import_id: int = PHONE) -> Written:
    """Store a batch and note what it changed, all or nothing. Its devices are found, or made, by their labels."""
    if not lock_history(owner_id):
        return Written(dropped=len(batch.points))
    admission = Admission.of(owner_id)
    admitted = batch.points[admission.admits(batch.points.time_ms, batch.points.time_ms)]
    has_reports = bool(batch.visits or batch.trips or batch.places)
    device_ids = np.zeros(len(batch.devices), np.int32)
    for index in np.unique(admitted.device) if admitted or not has_reports else [0]:
        device_ids[index] = _device_labelled(owner_id, batch.devices[index])
    points = replace(admitted, device=device_ids[admitted.device]).distinct()

    new = insert_points(owner_id, points, import_id)
    spans = spans_of(new)
    if has_reports:
        spans += insert_reports(owner_id, batch, import_id, admission, points, int(device_ids.max()))
    record_changes(owner_id, spans)
    return Written(len(new), len(admitted) - len(new), len(batch.points) - len(admitted))


def write_from_phone(phone: Phone, points: Points) -> Written:
    """Store what a phone sent, and note that it has reported."""
    if len(points) == 1 and is_storable(points.time_ms[0]) and _add_one_new_point(phone, points):
        return Written(added=1)
    with transaction.atomic():
        has_consent = lock_history(phone.owner_id)
        if not fetch_row(NOTE_REPORT, phone._asdict() | {"has_consent": has_consent}, prepare=True):
            raise UnknownPhone
        if not has_consent:
            return Written(dropped=len(points))
        admitted = points[Admission.of(phone.owner_id).admits(points.time_ms, points.time_ms)]
        own = replace(admitted, device=np.full(len(admitted), phone.device_id, np.int32))
        new = insert_points(phone.owner_id, own.distinct(), PHONE)
        record_phone_changes(phone.owner_id, spans_of(new))
    return Written(len(new), len(admitted) - len(new), len(points) - len(admitted))


def _device_labelled(owner_id: int, label: DeviceLabel) -> int:
    software, tag = storable(label.software, 30), storable(label.tag, 200)
    name = " ".join(filter(None, [software.capitalize(), tag]))[:100] or "Imported files"
    return Device.objects.get_or_create(owner_id=owner_id, software=software, tag=tag, defaults={"name": name})[0].pk


IS_THE_PHONE = "id = %(device_id)s AND (%(token_digest)s::text IS NULL OR token_digest = %(token_digest)s)"
NOTE_REPORT = f"""
    UPDATE accounts_device
    SET last_report_at = CASE WHEN %(has_consent)s THEN now() ELSE last_report_at END, software = %(software)s
    WHERE {IS_THE_PHONE} AND owner_id = (SELECT id FROM accounts_person WHERE id = %(owner_id)s AND is_active)
    RETURNING id
"""

# The usual post, one point that is new and wanted, in one round trip. It takes the lock of `lock_history`.
# In any other case it changes nothing and returns no row, and the general way above takes over.
ADD_ONE_NEW_POINT = f"""
    WITH person AS (
        SELECT id FROM accounts_person WHERE id = %(owner)s AND is_active AND opted_in_at IS NOT NULL FOR NO KEY UPDATE
    ), device AS (
        SELECT id FROM accounts_device WHERE {IS_THE_PHONE} AND owner_id = (SELECT id FROM person) FOR NO KEY UPDATE
    ), point AS (
        INSERT INTO ingest_point (
            time, owner_id, position_hash, device_id, import_id,
            accuracy_m, altitude_m, speed_mps, battery_percent, source, kind, position
        )
        SELECT %(time)s, %(owner)s, %(hash)s::integer, id, {PHONE},
            %(accuracy)s, %(altitude)s, %(speed)s, %(battery)s, %(source)s, %(kind)s,
            ST_Point(%(lon)s, %(lat)s, {WGS84})
        FROM device
        WHERE NOT EXISTS (
            SELECT FROM accounts_pause
            WHERE owner_id = %(owner)s AND start <= %(time)s AND ("end" IS NULL OR "end" > %(time)s)
        )
        ON CONFLICT DO NOTHING
        RETURNING owner_id, device_id, time
    ), span AS (
        INSERT INTO ingest_changedspan (owner_id, start, "end") SELECT owner_id, time, time FROM point
    )
    UPDATE accounts_device SET point_count = point_count + 1, last_report_at = now(), software = %(software)s
    WHERE id = (SELECT device_id FROM point)
    RETURNING {IS_ANNOUNCED}
"""


def _add_one_new_point(phone: Phone, point: Points) -> bool:
    values = {
        "owner": phone.owner_id,
        "device_id": phone.device_id,
        "token_digest": phone.token_digest,
        "software": phone.software,
        "time": from_ms(point.time_ms.item()),
        "hash": point.position_hash().item(),
        "lat": point.lat_deg.item(),
        "lon": point.lon_deg.item(),
        "accuracy": point.accuracy_m.item(),
        "altitude": point.altitude_m.item(),
        "speed": point.speed_mps.item(),
        "battery": stored_battery(point.battery_percent).item(),
        "source": point.source.item(),
        "kind": point.kind.item(),
    }
    row = fetch_row(ADD_ONE_NEW_POINT, values, prepare=True)
    if row == (False,):
        history_changed.announce(phone.owner_id, True)
    return row is not None
