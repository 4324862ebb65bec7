"""An account as a stream of zipped bytes. It holds the facts only: results are made again from them."""

import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import fields
from typing import Any

import msgspec
from django.contrib.gis.geos import Point
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from accounts.models import Device, Pause, Person
from analysis.core.corrections import Edit
from analysis.models import Correction
from base.times import from_ms
from dashboard.exports.archive import records
from dashboard.exports.downloads import in_pages
from dashboard.exports.labels import device_labels
from dashboard.exports.points import export_points
from ingest.batch import DeviceLabel
from ingest.models import PlaceReport, TripReport, VisitReport
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

REPORTS = {VisitReport: ReportedVisit, TripReport: ReportedTrip, PlaceReport: ReportedPlace}
encode_lines = msgspec.json.Encoder().encode_lines


def write_archive(person: Person) -> Iterator[bytes]:
    labels = device_labels(person.pk)
    members = {
        records.MANIFEST: [msgspec.json.format(msgspec.json.encode(_manifest(person, labels)))],
        records.CORRECTIONS: (
            encode_lines(map(correction_record, page))
            for page in in_pages(Correction.objects.filter(owner=person), "created_at")
        ),
        records.REPORTS: _report_lines(person, labels),
        records.POINTS: map(str.encode, export_points(person.pk, "csv")),
    }
    yield from _zipped(members)


class _Pipe:
    """It cannot seek, so zipfile writes each member's size after its content."""

    def __init__(self) -> None:
        self.waiting: list[bytes] = []

    def write(self, chunk: bytes) -> int:
        self.waiting.append(chunk)
        return len(chunk)

    def flush(self) -> None:
        pass

    close = flush

    def drain(self) -> bytes:
        chunks, self.waiting = self.waiting, []
        return b"".join(chunks)


def _zipped(members: dict[str, Iterable[bytes]]) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, chunks in members.items():
            entry = zipfile.ZipInfo(name, timezone.now().timetuple()[:6])
            entry.compress_type, entry.compress_level = zipfile.ZIP_DEFLATED, 1
            with archive.open(entry, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    yield pipe.drain()
    yield pipe.drain()


def _manifest(person: Person, labels: dict[int, DeviceLabel]) -> records.Manifest:
    """A pause that is still open ends here. Left open, it would swallow all that follows a restore."""
    now = timezone.now()
    devices = Device.objects.filter(pk__in=labels).order_by("pk")
    pauses = Pause.objects.filter(owner=person).order_by("start")
    return records.Manifest(
        format="sojourn-archive",
        version=records.VERSION,
        made_at=now,
        preferences=msgspec.convert(person, records.Preferences, from_attributes=True),
        devices=[records.DeviceRecord(*labels[device.pk], device.name) for device in devices],
        pauses=[records.PauseRecord(pause.start, pause.end or max(now, pause.start)) for pause in pauses],
    )


def correction_record(row: Correction) -> records.CorrectionRecord:
    def position(point: Point | None) -> records.PositionRecord | None:
        return None if point is None else records.PositionRecord(point.y, point.x)

    at, to, seen = position(row.at), position(row.to), position(row.seen)
    return records.CorrectionRecord(
        Edit(row.edit),
        row.created_at,
        row.start,
        row.end,
        at,
        to,
        row.new_start,
        row.new_end,
        row.text,
        seen,
        row.under_way,
        row.at_within_m,
        row.to_within_m,
    )


def _report_lines(person: Person, labels: dict[int, DeviceLabel]) -> Iterator[bytes]:
    for model, value in REPORTS.items():
        rows = model.objects.filter(owner=person, device_id__in=labels)  # type: ignore[attr-defined]
        for page in in_pages(_each_once(rows, [field.name for field in fields(value)])):
            yield encode_lines(_report_record(row, labels[row.device_id]) for row in page)


def _each_once(rows: QuerySet[Any], names: list[str]) -> QuerySet[Any]:
    """A report is stored once for each import that supplied it."""
    return rows.exclude(Exists(rows.filter(pk__lt=OuterRef("pk"), **{name: OuterRef(name) for name in names})))


def _report_record(row: Any, label: DeviceLabel) -> records.ReportRecord:
    if isinstance(row, PlaceReport):
        return records.PlaceRecord(*label, row.lat_deg, row.lon_deg, row.name, row.label)  # type: ignore[arg-type]
    start, end = from_ms(row.start_ms), from_ms(row.end_ms)
    if isinstance(row, TripReport):
        return records.TripRecord(*label, start, end, row.mode, row.distance_m)  # type: ignore[arg-type]
    return records.VisitRecord(*label, start, end, row.lat_deg, row.lon_deg, row.name, row.label)
