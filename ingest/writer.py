"""The one way in for points, from files and phones alike: admit them, store them, and note what changed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.db import transaction

from accounts.models import Device
from base.text import storable
from ingest.admission import Phone, begin_write
from ingest.batch import Batch, DeviceLabel
from ingest.changes import record_changes, spans_of
from ingest.columns import Points
from ingest.models import PHONE
from ingest.report_rows import insert_reports
from ingest.rows import add_lone_point, insert_points


class Written(NamedTuple):
    added: int = 0
    duplicates: int = 0
    dropped: int = 0  # Without consent, within a pause, or dated at the very ends of the calendar.


@transaction.atomic
def write_batch(owner_id: int, batch: Batch, import_id: int = PHONE) -> Written:
    """Store a batch and note what it changed, all or nothing. Its devices are found, or made, by their labels."""
    admission = begin_write(owner_id)
    if not admission.has_consent:
        return Written(dropped=len(batch.points))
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


@transaction.atomic
def write_from_phone(phone: Phone, points: Points) -> Written:
    """The same for what a phone sent. Raises UnknownPhone, or a database error if the history stays locked."""
    admitted = points[begin_write(phone.owner_id, phone).admits(points.time_ms, points.time_ms)]
    admitted.device[:] = phone.device_id
    if len(admitted) == 1 and add_lone_point(phone.owner_id, admitted):
        return Written(added=1, dropped=len(points) - 1)
    new = insert_points(phone.owner_id, admitted.distinct(), PHONE)
    record_changes(phone.owner_id, spans_of(new), is_from_phone=True)
    return Written(len(new), len(admitted) - len(new), len(points) - len(admitted))


def _device_labelled(owner_id: int, label: DeviceLabel) -> int:
    software, tag = storable(label.software, 30), storable(label.tag, 200)
    name = " ".join(filter(None, [software.capitalize(), tag]))[:100] or "Imported files"
    return Device.objects.get_or_create(owner_id=owner_id, software=software, tag=tag, defaults={"name": name})[0].pk
