"""Zip, tar and gzip. Members are read as streams and never written under their own names."""

import gzip
import shutil
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any, cast

from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile
from ingest.formats.values import text

_BROKEN_STREAM = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)
_BROKEN_ARCHIVE = (*_BROKEN_STREAM, ValueError, NotImplementedError, OverflowError, RecursionError)
_STEP_BYTES = 2**16  # A read that meets damage gives nothing, so small steps lose little.
_ENCRYPTED = 0x1

type Members = Iterator[Content | UnreadableFile]


class Unpacked(Content):
    """A member's bytes, counted against the upload's limit. They end where they are damaged."""

    def __init__(self, source: Any, name: str, archive: Content) -> None:
        self._source_position = 0
        super().__init__(source, name, archive.upload, archive.depth + 1)

    def _read_source(self, size: int) -> bytes:
        try:
            if self._position != self._source_position:
                self._move_source()
            part: bytes = b"" if self.is_damaged else self._source.read1(min(size, _STEP_BYTES))
        except _BROKEN_STREAM:
            self.is_damaged, part = True, b""
        self._source_position += len(part)
        self.upload.count_unpacked(len(part))
        return part

    def _move_source(self) -> None:
        """Seeking unpacks all that it passes, from the very start if it goes back."""
        if self._position < self._source_position:
            self._source_position, self.is_damaged = 0, False
        self.upload.count_unpacked(self._position - self._source_position)
        self._source_position = self._position
        self._source.seek(self._position)


def unpacker_for(content: Content) -> Callable[[Content], Members] | None:
    if content.head.startswith(b"\x1f\x8b"):
        return _gzip_member
    if content.head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_members
    return _tar_members if content.head[257:262] == b"ustar" else None


def _gzip_member(content: Content) -> Members:
    with gzip.GzipFile(fileobj=content, mode="rb") as stream:
        yield Unpacked(stream, content.name, content)


def _tar_members(content: Content) -> Members:
    try:
        with tarfile.open(fileobj=content, mode="r:") as archive:
            for member in archive:
                content.upload.count_members(1)
                member.pax_headers = {}  # tarfile keeps every member's record until the end.
                member.name = _file_name(member.name)
                if member.isfile():
                    yield Unpacked(archive.extractfile(member), member.name, content)
    except _BROKEN_ARCHIVE:
        content.is_damaged = True


def _zip_members(content: Content) -> Members:
    if content.depth == 0:
        yield from _seekable_zip_members(cast(IO[bytes], content), content)
        return
    with tempfile.TemporaryFile() as copy:  # A zip is read from its end, which is slow inside another archive.
        shutil.copyfileobj(content, copy)
        yield from _seekable_zip_members(cast(IO[bytes], Content(copy, content.name, content.upload)), content)


def _seekable_zip_members(stream: IO[bytes], content: Content) -> Members:
    try:
        archive = zipfile.ZipFile(stream)
    except _BROKEN_ARCHIVE:
        raise UnreadableFile(Cause.DAMAGED, "The zip file is cut short or damaged. Download it again.") from None
    with archive:
        content.upload.count_members(len(archive.infolist()))
        content.upload.check_room_for(sum(member.file_size for member in archive.infolist()))
        for member in _worth_reading(archive):
            yield _zip_member(archive, member, content)


def _worth_reading(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    names = set(archive.namelist())
    if names & {"xl/workbook.xml", "content.xml"}:
        raise UnreadableFile(Cause.UNKNOWN_FORMAT, "This is an office document. Save the sheet as CSV and import that.")
    members = [member for member in archive.infolist() if member.file_size]
    if "data.json" in names or {"manifest.json", "places.jsonl"} <= names:
        # Dawarich attaches the files once imported into it, which still hold any points deleted since.
        return [member for member in members if not member.filename.startswith("files/")]
    return members


def _zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, content: Content) -> Content | UnreadableFile:
    name = _file_name(member.filename)
    # zipfile unpacks the rarer methods without a bound on memory.
    if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        advice = "It has a password or an unusual compression. Unpack it, and import the file itself."
        return UnreadableFile(Cause.UNSUPPORTED, f"{name}: {advice}")
    try:
        return Unpacked(archive.open(member), name, content)
    except _BROKEN_ARCHIVE:
        return UnreadableFile(Cause.DAMAGED, f"{name}: The file is damaged, and nothing could be read from it.")


def _file_name(path: str) -> str:
    return text(PurePosixPath(path).name)
