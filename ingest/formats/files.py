"""From an uploaded file, through any archives in it, to batches of a good size for the writer."""

import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import BinaryIO
from zoneinfo import ZoneInfo

import numpy as np

from base.text import Sentence
from ingest.batch import Batch, DeviceLabel
from ingest.columns import Points
from ingest.formats import limits
from ingest.formats.archives import Members, Unpacked, is_gzip, unpacker_for
from ingest.formats.clock import AmbiguousDate
from ingest.formats.content import Content, Upload
from ingest.formats.errors import Cause, OversizedArchive, UnreadableFile, nothing_readable
from ingest.formats.recognition import EXPORT_FROM_THE_PHONE, reader_for
from ingest.formats.values import text
from ingest.rollover import mend_rollover

_MAX_NOTES = 20
_TAKEOUT_INDEX = "archive_browser.html"
_NOT_A_LOCATION_FILE = (Cause.UNKNOWN_FORMAT, Cause.MISSING_COLUMNS, Cause.EMPTY)


def read_file(
    stream: BinaryIO, name: str, zone: ZoneInfo | None = None, *, mends_clocks: bool = True
) -> Iterator[Batch]:
    """Read a seekable file of any supported format, in bounded memory and always in the same batches.

    `zone` applies to times that name none. The last batch carries the notes, and may be empty.
    """
    stream.seek(0, io.SEEK_END)
    upload = Upload(stream.tell(), zone)
    waiting: list[Batch] = []
    devices: set[DeviceLabel] = set()
    waiting_size = total_size = 0
    for batch in _read(Content(stream, text(name), upload)):
        devices.update(batch.devices)
        _check_devices(devices)
        if mends_clocks:
            upload.notes |= dict.fromkeys(mend_rollover(batch))
        if waiting_size >= limits.BATCH_POINTS:
            yield _merged(waiting)
            waiting, waiting_size = [], 0
        waiting.append(batch)
        waiting_size += batch.size + batch.skipped.total() + 1
        total_size += batch.size
    last = _merged(waiting)
    last.notes = list(islice(upload.notes, _MAX_NOTES))
    if not total_size:
        last.notes.insert(0, upload.why_empty or Sentence("The file holds no record with both a position and a time."))
    yield last


def _read(content: Content) -> Iterator[Batch]:
    unpack = unpacker_for(content)
    has_findings = False
    try:
        for batch in _read_members(unpack(content), content) if unpack else reader_for(content)(content):
            has_findings |= batch.size > 0
            yield batch
    except AmbiguousDate as error:
        raise _ambiguous_date(content, str(error)) from None
    except UnreadableFile as error:
        if not (content.is_damaged and error.cause in _NOT_A_LOCATION_FILE):
            raise
    if content.is_damaged and not has_findings:
        raise nothing_readable()
    if content.is_damaged:
        content.upload.note(
            Sentence("%(name)s is cut short or damaged. What could be read was kept.", name=content.name)
        )
    if content.clock.assumed_zone:
        content.upload.note(Sentence("Times without a time zone were read as %(zone)s.", zone=content.clock.zone))


def _read_members(members: Members, archive: Content) -> Iterator[Batch]:
    """A member that fails is noted. The archive fails only if that leaves nothing."""
    if archive.depth >= limits.MAX_ARCHIVE_DEPTH:
        raise UnreadableFile(
            Cause.TOO_DEEP, Sentence("Archives are nested more than %(most)s deep.", most=limits.MAX_ARCHIVE_DEPTH)
        )
    failure = None
    has_findings = is_recognised = False
    for path, open_member in members:
        name = path.rpartition("/")[2]
        if name == _TAKEOUT_INDEX:
            archive.upload.why_empty, is_recognised = EXPORT_FROM_THE_PHONE, True
        try:
            for batch in _read(Unpacked(open_member(), name, archive)):
                has_findings |= batch.size > 0
                yield batch
            is_recognised = True
        except UnreadableFile as error:
            if isinstance(error, OversizedArchive) or is_gzip(archive):  # Gzip only wraps one file.
                raise
            if error.cause not in _NOT_A_LOCATION_FILE:
                message = Sentence("%(name)s: %(fault)s", name=name, fault=error.message)
                archive.upload.note(message)
                failure = failure or UnreadableFile(error.cause, message)
    if failure and not has_findings:
        raise failure
    if not (is_recognised or has_findings):
        raise UnreadableFile(Cause.UNKNOWN_FORMAT, Sentence("The archive holds no location file that Sojourn knows."))


def _ambiguous_date(content: Content, spelling: str) -> UnreadableFile:
    lines = enumerate(chain.from_iterable(content.line_blocks()), start=1)
    line_number = next((number for number, line in lines if spelling in line), 1)
    return UnreadableFile(
        Cause.AMBIGUOUS_DATE,
        Sentence(
            "The date %(date)s on line %(line)s could have the day or the month first, and no other date in the "
            "file settles it. Write the dates with the year first, as YYYY-MM-DD, and import the file again.",
            date=spelling,
            line=line_number,
        ),
    )


def _check_devices(devices: set[DeviceLabel]) -> None:
    if len(devices) > limits.MAX_DEVICES:
        raise UnreadableFile(
            Cause.TOO_LARGE,
            Sentence(
                "The file names more than %(most)s devices. Split it, or remove its id or device column.",
                most=f"{limits.MAX_DEVICES:,}",
            ),
        )


def _merged(batches: list[Batch]) -> Batch:
    numbers: dict[DeviceLabel, int] = {}
    parts = []
    for batch in batches:
        if len(batch.points):
            renumbered = np.array([numbers.setdefault(label, len(numbers)) for label in batch.devices], np.int32)
            parts.append(replace(batch.points, device=renumbered[batch.points.device]))
    return Batch(
        Points.concatenate(parts),
        devices=tuple(numbers) or (DeviceLabel(""),),
        visits=[visit for batch in batches for visit in batch.visits],
        trips=[trip for batch in batches for trip in batch.trips],
        places=[place for batch in batches for place in batch.places],
        skipped=sum((batch.skipped for batch in batches), Counter()),
    )
