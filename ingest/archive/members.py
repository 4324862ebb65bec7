"""This app's members of the archive: the manifest, the points, what files reported and what deletions left."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from typing import Any

import msgspec
from django.db.models import Exists, OuterRef
from django.utils import timezone

from accounts.holdings import Archived, Restore, in_pages, restore_rows, withdraw_rows
from accounts.models import Device, Pause, Person, RestoredPreference
from base.text import Sentence
from base.times import from_ms, to_ms
from ingest.archive import records
from ingest.archive.records import encode_lines
from ingest.batch import DeviceLabel
from ingest.changes import record_changes
from ingest.exports.labels import device_labels
from ingest.exports.points import export_points
from ingest.models import DeletedSpan, PlaceReport, RemnantReport, TripReport, VisitReport
from ingest.reports import Remnant, ReportedPlace, ReportedTrip, ReportedVisit

VALUES = {VisitReport: ReportedVisit, TripReport: ReportedTrip, PlaceReport: ReportedPlace, RemnantReport: Remnant}
# No file turns on online tiles, which reveal positions, or the rule that deletes old months.
RESTORED_PREFERENCES = ("distance_unit", "clock", "week_start", "email_when_silent")


def _export(owner_id: int) -> dict[str, Iterable[bytes]]:
    labels = device_labels(owner_id)
    spans = DeletedSpan.objects.filter(owner_id=owner_id).order_by("start_ms").values_list("start_ms", "end_ms")
    return {
        records.MANIFEST: [msgspec.json.format(msgspec.json.encode(_manifest(owner_id, labels)))],
        records.REPORTS: _report_lines(owner_id, labels, VisitReport, TripReport, PlaceReport),
        records.CUTS: [encode_lines(records.CutRecord(*map(from_ms, span)) for span in spans)],
        records.REMNANTS: _report_lines(owner_id, labels, RemnantReport),
        records.POINTS: map(str.encode, export_points(owner_id, "csv")),
    }


def _manifest(owner_id: int, labels: dict[int, DeviceLabel]) -> records.Manifest:
    """A pause that is still open ends here. Left open, it would swallow all that follows a restore."""
    now = timezone.now()
    devices = Device.objects.filter(pk__in=labels).order_by("pk")
    pauses = Pause.objects.filter(owner_id=owner_id).order_by("start")
    return records.Manifest(
        format="sojourn-archive",
        version=records.VERSION,
        made_at=now,
        preferences=msgspec.convert(Person.objects.get(pk=owner_id), records.Preferences, from_attributes=True),
        devices=[records.DeviceRecord(*labels[device.pk], device.name) for device in devices],
        pauses=[records.PauseRecord(pause.start, pause.end or max(now, pause.start)) for pause in pauses],
    )


def _report_lines(owner_id: int, labels: dict[int, DeviceLabel], *models: Any) -> Iterator[bytes]:
    """A report is stored once for each import that supplied it, and written once."""
    for model in models:
        rows = model.objects.filter(owner_id=owner_id, device_id__in=labels)
        same = {field.name: OuterRef(field.name) for field in fields(VALUES[model])}
        for page in in_pages(rows.exclude(Exists(rows.filter(pk__lt=OuterRef("pk"), **same)))):
            yield encode_lines(_report_record(row, labels[row.device_id]) for row in page)


def _report_record(row: Any, label: DeviceLabel) -> records.OfDevice:
    if isinstance(row, PlaceReport):
        return records.PlaceRecord(*label, row.lat_deg, row.lon_deg, row.name, row.label)  # type: ignore[arg-type]
    start, end = from_ms(row.start_ms), from_ms(row.end_ms)
    if isinstance(row, TripReport):
        return records.TripRecord(*label, start, end, row.mode, row.distance_m)  # type: ignore[arg-type]
    if isinstance(row, VisitReport):
        told = row.name, row.label, row.address, row.category
        return records.VisitRecord(*label, start, end, row.lat_deg, row.lon_deg, *told)  # type: ignore[arg-type]
    return records.RemnantRecord(*label, start, end, row.lat_deg, row.lon_deg, row.accuracy_m, row.mode or None)


def _read(restore: Restore) -> Callable[[], None]:
    """Points and reports are not read here: they go through the writer, a batch at a time."""
    manifest = restore.document(records.MANIFEST, records.Manifest)
    spans = [
        DeletedSpan(start_ms=to_ms(record.start), end_ms=to_ms(record.end))
        for record in restore.lines(records.CUTS, records.CutRecord, is_optional=True)
    ]
    remnants = list(restore.lines(records.REMNANTS, records.RemnantRecord, manifest.check_listed, is_optional=True))
    restore.notes.append(Sentence("Phones need adding again, since an archive holds no tokens."))
    if months := manifest.preferences.keep_months:
        restore.notes.append(
            Sentence(
                "Its rule to keep only the last %(count)s months was not turned on, as that deletes data.", count=months
            )
        )

    def store() -> None:
        _restore_preferences(restore, manifest.preferences)
        pauses = [Pause(start=pause.start, end=pause.end) for pause in manifest.pauses]
        restore_rows(restore, Pause, pauses, lambda pause: pause.start)
        _note_edges(restore.owner_id, restore_rows(restore, DeletedSpan, spans, lambda row: (row.start_ms, row.end_ms)))
        _restore_remnants(restore, remnants)

    return store


def _restore_preferences(restore: Restore, preferences: records.Preferences) -> None:
    """A choice that was made on this server stands."""
    earlier = set(RestoredPreference.objects.filter(owner_id=restore.owner_id).values_list("name", "value"))
    brought = []
    for name in RESTORED_PREFERENCES:
        value, default = getattr(preferences, name), getattr(Person(), name)
        untouched = Person.objects.filter(pk=restore.owner_id, **{name: default})
        if value != default and (untouched.update(**{name: value}) or (name, value) in earlier):
            brought.append(RestoredPreference(name=name, value=value))
    restore_rows(restore, RestoredPreference, brought, lambda row: (row.name, row.value))


def _restore_remnants(restore: Restore, remnants: list[records.RemnantRecord]) -> None:
    devices = {(row.software, row.tag): row for row in Device.objects.filter(owner_id=restore.owner_id)}
    rows = RemnantReport.objects.bulk_create(
        RemnantReport(
            **{"owner_id": restore.owner_id, "import_id": restore.import_id, "mode": one.mode or ""},
            **{"start_ms": to_ms(one.start), "end_ms": to_ms(one.end), "lat_deg": one.lat, "lon_deg": one.lon},
            device=devices[one.software, one.device],
            accuracy_m=one.accuracy_m,
        )
        for one in remnants
    )
    record_changes(restore.owner_id, [(row.start_ms, row.end_ms) for row in rows])


def _withdraw(owner_id: int, import_id: int) -> None:
    withdraw_rows(owner_id, import_id, Pause)
    _note_edges(owner_id, withdraw_rows(owner_id, import_id, DeletedSpan))
    for row in withdraw_rows(owner_id, import_id, RestoredPreference):
        Person.objects.filter(pk=owner_id, **{row.name: row.value}).update(**{row.name: getattr(Person(), row.name)})


def _note_edges(owner_id: int, spans: list[DeletedSpan]) -> None:
    record_changes(owner_id, [(row.end_ms, row.end_ms) for row in spans])  # Whatever bridges a span passes its end.


POINTS_ARCHIVED = Archived(_export, _read, _withdraw)
