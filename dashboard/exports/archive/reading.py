"""An uploaded archive, which anyone may have written, as batches for the writer."""

import io
import json
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import timedelta
from functools import partial
from itertools import batched
from typing import IO, Any, BinaryIO, cast

import msgspec
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from rest_framework.exceptions import ValidationError

from analysis.corrections.serializers import CorrectionSerializer
from analysis.models import Correction
from base.times import to_ms
from dashboard.exports.archive import records, restoring
from dashboard.exports.points import CSV_HEADER
from ingest.batch import Batch, DeviceLabel
from ingest.formats import limits
from ingest.formats.content import Content, Upload
from ingest.formats.errors import Cause, UnreadableFile
from ingest.formats.files import read_file
from ingest.formats.readings import batch_of
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

MAX_CORRECTIONS = 100_000
MAX_RECORD_BYTES = 2**14
REPORTS_AT_ONCE = 5_000
BROKEN_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError, OverflowError)
ENCRYPTED = 0x1
CLOCK_SLACK = timedelta(days=1)


def read_archive(stream: BinaryIO, owner_id: int) -> Iterator[Batch]:
    """What no batch can carry is checked first and stored last, so that an import which fails leaves none of it."""
    with _opened(stream) as archive:
        manifest = _manifest(archive)
        corrections = _corrections(archive)
        restoring.restore_devices(owner_id, manifest.devices)
        yield from _report_batches(archive, manifest)
        yield from _point_batches(archive)
    last = Batch.empty()
    last.notes = _notes(manifest, len(corrections))
    yield last
    restoring.restore_choices(owner_id, manifest, corrections)


@contextmanager
def _opened(stream: BinaryIO) -> Iterator[zipfile.ZipFile]:
    upload = Upload(stream.seek(0, io.SEEK_END), zone=None)
    try:
        with zipfile.ZipFile(cast(IO[bytes], Content(stream, "", upload))) as archive:
            upload.count_members(len(archive.infolist()))
            upload.check_room_for(sum(member.file_size for member in archive.infolist()))
            yield archive
    except BROKEN_ZIP:
        raise UnreadableFile(Cause.DAMAGED, _("The archive is cut short or damaged. Download it again.")) from None


def _member(archive: zipfile.ZipFile, name: str) -> IO[bytes]:
    if name not in archive.namelist():
        raise _invalid(name, _("It is missing."))
    member = archive.getinfo(name)
    if member.flag_bits & ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _invalid(name, _("It has a password or an unusual compression."))
    return archive.open(member)


def _invalid(where: str, reason: object) -> UnreadableFile:
    message = _("The archive cannot be restored because of %(where)s: %(reason)s")
    return UnreadableFile(Cause.DAMAGED, message % {"where": where, "reason": str(reason)[:200]})


def _decoded(encoded: bytes, shape: Any, where: str) -> Any:
    try:
        return msgspec.json.decode(encoded, type=shape)
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise _invalid(where, error) from None


def _manifest(archive: zipfile.ZipFile) -> records.Manifest:
    with _member(archive, records.MANIFEST) as member:
        encoded = member.read(limits.MAX_LINE_BYTES + 1)
    limits.check_size(len(encoded), limits.MAX_LINE_BYTES, records.MANIFEST)
    version = _decoded(encoded, records.Stamp, records.MANIFEST).version
    if version > records.VERSION:
        message = _(
            "This archive has format version %(version)d, from a newer Sojourn. This server reads up to version "
            "%(known)d. Upgrade it, and import the archive again."
        )
        raise UnreadableFile(Cause.UNSUPPORTED, message % {"version": version, "known": records.VERSION})
    return _decoded(encoded, records.Manifest, records.MANIFEST)


def _lines(archive: zipfile.ZipFile, name: str, shape: Any) -> Iterator[tuple[str, Any]]:
    """Each record, with where it stands."""
    with _member(archive, name) as member:
        for number, line in enumerate(iter(partial(member.readline, MAX_RECORD_BYTES), b""), start=1):
            where = f"{name}, line {number}"
            if len(line) >= MAX_RECORD_BYTES:
                raise _invalid(where, _("It is longer than %d bytes.") % MAX_RECORD_BYTES)
            yield where, _decoded(line, shape, where)


def _corrections(archive: zipfile.ZipFile) -> list[Correction]:
    """They pass the same checks as one made through the API."""
    corrections: list[Correction] = []
    rules = CorrectionSerializer()
    for where, record in _lines(archive, records.CORRECTIONS, records.CorrectionRecord):
        if len(corrections) == MAX_CORRECTIONS:
            raise UnreadableFile(Cause.TOO_LARGE, _("The archive holds more than %d corrections.") % MAX_CORRECTIONS)
        if record.created_at > timezone.now() + CLOCK_SLACK:  # It would outrank every correction made until then.
            raise _invalid(where, _("This lies in the future."))
        given = msgspec.to_builtins(record) | {"text": record.text}  # An empty one, which clears a note, is left out.
        try:
            corrections.append(Correction(created_at=record.created_at, **rules.run_validation(given)))
        except ValidationError as error:
            raise _invalid(where, json.dumps(error.detail, ensure_ascii=False)) from None
    return corrections


def _report_batches(archive: zipfile.ZipFile, manifest: records.Manifest) -> Iterator[Batch]:
    """A batch for each device, as one without points gives all its reports to a single device."""
    listed = {DeviceLabel(device.software, device.device) for device in manifest.devices}
    for lines in batched(_lines(archive, records.REPORTS, records.ReportRecord), REPORTS_AT_ONCE, strict=False):
        by_device = defaultdict(list)
        for where, record in lines:
            if (label := DeviceLabel(record.software, record.device)) not in listed:
                raise _invalid(where, _("Its device is not in the list of devices."))
            by_device[label].append(_report(record))
        for label, reports in by_device.items():
            yield replace(batch_of(reports), devices=[label])


def _report(record: records.ReportRecord) -> ReportedVisit | ReportedTrip | ReportedPlace:
    if isinstance(record, records.PlaceRecord):
        return ReportedPlace(record.lat, record.lon, record.name, record.label)
    start_ms, end_ms = to_ms(record.start), to_ms(record.end)
    if isinstance(record, records.TripRecord):
        return ReportedTrip(start_ms, end_ms, record.mode.value, record.distance_m)
    return ReportedVisit(start_ms, end_ms, record.lat, record.lon, record.name, record.label)


def _point_batches(archive: zipfile.ZipFile) -> Iterator[Batch]:
    with _member(archive, records.POINTS) as member:
        if member.read(len(CSV_HEADER)) != CSV_HEADER.encode():
            raise _invalid(records.POINTS, _("Its header has been changed. Unpack it, and import it by itself."))
        if member.read(1):
            yield from read_file(cast(BinaryIO, member), records.POINTS)


def _notes(manifest: records.Manifest, corrections: int) -> list[str]:
    restored = ngettext(
        "This account archive also brought preferences, pauses and %d correction.",
        "This account archive also brought preferences, pauses and %d corrections.",
        corrections,
    )
    notes = [restored % corrections, _("Phones need adding again, since an archive holds no tokens.")]
    if months := manifest.preferences.keep_months:
        notes.append(_("Its rule to keep only the last %d months was not turned on, as that deletes data.") % months)
    return notes
