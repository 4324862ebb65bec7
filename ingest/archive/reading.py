"""An uploaded archive, which anyone may have written, and which may have been unpacked and packed again."""

import io
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import batched
from time import monotonic
from typing import Any, BinaryIO, cast

import msgspec
from django.db import transaction

from accounts.holdings import HOLDINGS
from accounts.models import Device
from base.pieces import Pieces
from base.text import Sentence
from base.times import to_ms
from ingest.admission import lock_history
from ingest.archive import records
from ingest.batch import Batch, DeviceLabel
from ingest.exports.points import CSV_HEADER
from ingest.formats import limits
from ingest.formats.archives import Unpacked, is_gzip, unpacker_for
from ingest.formats.content import Content, Upload
from ingest.formats.errors import Cause, UnreadableFile
from ingest.formats.files import read_file
from ingest.formats.readings import batch_of
from ingest.models import Import
from ingest.reports import ReportedPlace, ReportedTrip, ReportedVisit

MAX_RECORDS = 100_000  # Of a member that is held whole.
MAX_RECORD_BYTES = 2**14
REPORTS_AT_ONCE = 5_000
PIECE_S = 0.5  # A tar can be listed only by unpacking all of it.
PACKED = (".zip", ".tar", ".tgz", ".tar.gz")

type Path = tuple[str, ...]  # Through each enclosing archive, the last folder and the name of a member.


def archive_in(stream: BinaryIO, row: Import) -> Pieces["Archive | None"]:
    """Finds one by its manifest, wherever in the upload that lies."""
    paths: list[Path] = []
    fault, since_s = None, monotonic()
    try:
        for path, _open in _files_in(_content_of(stream)):
            paths.append(path)
            if monotonic() - since_s > PIECE_S:
                yield
                since_s = monotonic()
    except UnreadableFile as error:
        fault = error  # In any other file, it is for its reader to say what is wrong.
    manifests = {path for path in paths if _name_of(path) == records.MANIFEST}
    if manifests and fault:
        raise fault
    if len(manifests) > 1:
        raise UnreadableFile(Cause.UNSUPPORTED, Sentence("This holds several account archives. Import each by itself."))
    return Archive(stream, row, manifests.pop(), paths) if manifests else None


class Archive:
    """The `Restore` that holdings read from."""

    def __init__(self, stream: BinaryIO, row: Import, manifest: Path, paths: list[Path]) -> None:
        self.owner_id, self.import_id = row.owner_id, row.pk
        self.notes: list[Sentence] = []
        self._stream, self._manifest = stream, manifest
        self._unread = {path for path in paths if not _name_of(path).startswith(".")}
        self._stores: list[Callable[[], object]] = []

    def batches(self) -> Iterator[Batch]:
        """What no batch can carry is checked first, so that a fault in it shows before millions of points are read."""
        if (version := self.document(records.MANIFEST, records.Stamp).version) > records.VERSION:
            message = Sentence(
                "This archive has format version %(version)s, from a newer Sojourn. This server reads up to version "
                "%(known)s. Upgrade it, and import the archive again.",
                version=version,
                known=records.VERSION,
            )
            raise UnreadableFile(Cause.UNSUPPORTED, message)
        manifest = self.document(records.MANIFEST, records.Manifest)
        self._stores = [holding.archived.read(self) for holding in HOLDINGS if holding.archived]
        self._add_devices(manifest)
        yield from self._report_batches(manifest)
        with self.open(records.POINTS) as member:
            header = CSV_HEADER if version > 1 else CSV_HEADER.replace(",activity", "")
            if member.read(len(header)) != header.encode():
                raise _invalid(
                    records.POINTS, Sentence("Its header has been changed. Unpack it, and import it by itself.")
                )
            if member.read(1):
                yield from read_file(member, records.POINTS, mends_clocks=False)
        if others := sorted(map(_name_of, self._unread)):
            self.notes.append(
                Sentence("Other files beside it, such as %(name)s, were not read. Import them apart.", name=others[0])
            )
        yield replace(Batch.empty(), notes=self.notes)

    def store_the_rest(self) -> None:
        for store in self._stores:
            store()

    @contextmanager
    def open(self, name: str) -> Iterator[BinaryIO]:
        with closing(_files_in(_content_of(self._stream))) as files:
            opener = next((opener for path, opener in files if path == self._path_of(name)), None)
            if opener is None:
                raise _invalid(name, Sentence("It is missing."))
            self._unread.discard(self._path_of(name))
            member = opener()
            try:
                yield cast(BinaryIO, member)
            except UnreadableFile:
                if not member.is_damaged:
                    raise
            if member.is_damaged:
                raise _damaged()

    def document[T](self, name: str, shape: type[T]) -> T:
        with self.open(name) as member:
            encoded = member.read(limits.MAX_LINE_BYTES + 1)
        limits.check_size(len(encoded), limits.MAX_LINE_BYTES, name)
        return _decoded(encoded, shape, name)

    def lines(
        self, name: str, shape: Any, convert: Callable[[Any], Any] | None = None, *, is_optional: bool = False
    ) -> Iterator[Any]:
        if is_optional and self._path_of(name) not in self._unread:
            return
        with self.open(name) as member:
            for number, line in enumerate(_lines(member), start=1):
                if number > MAX_RECORDS and name != records.REPORTS:
                    raise _invalid(name, Sentence("It has more than %(most)s lines.", most=MAX_RECORDS))
                if len(line) >= MAX_RECORD_BYTES:
                    raise _invalid(
                        f"{name}, line {number}", Sentence("It is longer than %(most)s bytes.", most=MAX_RECORD_BYTES)
                    )
                yield _decoded(line, shape, f"{name}, line {number}", convert)

    def _path_of(self, name: str) -> Path:
        return *self._manifest[:-1], self._manifest[-1].removesuffix(records.MANIFEST) + name

    @transaction.atomic
    def _add_devices(self, manifest: records.Manifest) -> None:
        """The writer finds these by their labels, and so the points arrive under the names that the person gave."""
        running = Import.objects.filter(pk=self.import_id, state=Import.State.RUNNING, ends_as="")
        if lock_history(self.owner_id) and running.exists():
            devices = manifest.devices
            rows = (Device(owner_id=self.owner_id, software=d.software, tag=d.device, name=d.name) for d in devices)
            Device.objects.bulk_create(rows, ignore_conflicts=True)

    def _report_batches(self, manifest: records.Manifest) -> Iterator[Batch]:
        """A batch for each device, as one without points gives all its reports to a single device."""
        found = self.lines(records.REPORTS, records.ReportRecord, manifest.check_listed)
        for some in batched(found, REPORTS_AT_ONCE, strict=False):
            by_device = defaultdict(list)
            for record in some:
                by_device[DeviceLabel(record.software, record.device)].append(_report(record))
            for label, reports in by_device.items():
                yield replace(batch_of(reports), devices=[label])


def _content_of(stream: BinaryIO) -> Content:
    return Content(stream, "", Upload(stream.seek(0, io.SEEK_END), zone=None))


def _files_in(content: Content, outer: Path = ()) -> Generator[tuple[Path, Callable[[], Unpacked]]]:
    """Each file's path, and a way to open it. Only members that are named like archives are looked into."""
    unpack = unpacker_for(content)
    if unpack is None or content.depth >= limits.MAX_ARCHIVE_DEPTH:
        return
    for name, open_member in unpack(content):

        def opened(name: str = name, open_member: Callable[[], Any] = open_member) -> Unpacked:
            return Unpacked(open_member(), name, content)

        path = *outer, name
        if is_gzip(content) or (name.lower().endswith(PACKED) and not _name_of(path).startswith(".")):
            yield from _files_in(opened(), path)
        elif _name_of(path):
            yield path, opened
    if content.is_damaged:
        raise _damaged()


def _name_of(path: Path) -> str:
    return path[-1].rpartition("/")[2]


def _lines(member: BinaryIO) -> Iterator[bytes]:
    rest = b""
    while len(rest) < MAX_RECORD_BYTES and (block := member.read(limits.BLOCK_BYTES)):
        *lines, rest = (rest + block).split(b"\n")
        yield from lines
    if rest:
        yield rest


def _damaged() -> UnreadableFile:
    return UnreadableFile(Cause.DAMAGED, Sentence("The archive is cut short or damaged. Download it again."))


def _invalid(where: str, reason: object) -> UnreadableFile:
    reason = reason if isinstance(reason, Sentence) else str(reason)[:200]
    message = Sentence("The archive cannot be restored because of %(where)s: %(reason)s", where=where, reason=reason)
    return UnreadableFile(Cause.DAMAGED, message)


def _decoded(encoded: bytes, shape: Any, where: str, convert: Callable[[Any], Any] | None = None) -> Any:
    try:
        record = msgspec.json.decode(encoded, type=shape)
        return convert(record) if convert else record
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise _invalid(where, error) from None


def _report(record: records.ReportRecord) -> ReportedVisit | ReportedTrip | ReportedPlace:
    if isinstance(record, records.PlaceRecord):
        return ReportedPlace(record.lat, record.lon, record.name, record.label)
    start_ms, end_ms = to_ms(record.start), to_ms(record.end)
    if isinstance(record, records.TripRecord):
        return ReportedTrip(start_ms, end_ms, record.mode, record.distance_m)
    told = record.name, record.label, record.address, record.category
    return ReportedVisit(start_ms, end_ms, record.lat, record.lon, *told)
