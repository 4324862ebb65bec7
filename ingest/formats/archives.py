"""Zip, tar and gzip. Members are read as streams and never written under their own names."""

import gzip
import io
import struct
import sys
import tarfile
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import IO, Any, cast

from base.text import Sentence
from ingest.formats.content import Content
from ingest.formats.errors import Cause, UnreadableFile, nothing_readable
from ingest.formats.values import text

_BROKEN_STREAM = (EOFError, zlib.error, gzip.BadGzipFile, zipfile.BadZipFile, tarfile.TarError)
_BROKEN_ARCHIVE = (*_BROKEN_STREAM, ValueError, NotImplementedError, OverflowError, RecursionError)
_STEP_BYTES = 2**13  # A read that meets damage gives nothing, so small steps lose little.
_ENCRYPTED = 0x1
_ZIP_SIGNATURE = b"PK\x03\x04"
_ZIP_HEADER = struct.Struct("<6xHH8xI4xHH")  # Flags, method, packed size, and the lengths of name and extras.
_SIZE_ELSEWHERE = 0xFFFFFFFF

type Members = Iterator[tuple[str, Callable[[], Any]]]  # Each member's name after its folder's, and a way to open it.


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

    @cached_property
    def _size_bytes(self) -> int:
        try:
            self._source_position = self._source.seek(0, io.SEEK_END)
        except _BROKEN_STREAM:
            raise nothing_readable() from None
        return self._source_position

    def _move_source(self) -> None:
        """Seeking unpacks all that it passes, from the very start if it goes back."""
        if self._position < self._source_position:
            self._source_position, self.is_damaged = 0, False
        self.upload.count_unpacked(self._position - self._source_position)
        self._source_position = self._position
        self._source.seek(self._position)


def is_gzip(content: Content) -> bool:
    return content.head.startswith(b"\x1f\x8b")


def unpacker_for(content: Content) -> Callable[[Content], Members] | None:
    if is_gzip(content):
        return _gzip_member
    if content.head.startswith((_ZIP_SIGNATURE, b"PK\x05\x06")):
        return _zip_members
    return _tar_members if content.head[257:262] == b"ustar" else None


def _gzip_member(content: Content) -> Members:
    yield content.name, partial(gzip.GzipFile, fileobj=content, mode="rb")


def _tar_members(content: Content) -> Members:
    try:
        with tarfile.open(fileobj=content, mode="r:") as archive:
            for member in archive:
                content.upload.count_members(1)
                member.pax_headers = {}  # tarfile keeps every member's record until the end.
                member.name = _file_name(member.name)
                if member.isfile():
                    yield member.name, partial(archive.extractfile, member)
    except _BROKEN_ARCHIVE:
        content.is_damaged = True


def _zip_members(content: Content) -> Members:
    if content.depth == 0:
        yield from _listed_members(content, content)
        return
    with tempfile.TemporaryFile() as copy:  # A zip is read from its end, which is slow inside another archive.
        copy.writelines(content.blocks())
        yield from _listed_members(Content(copy, content.name, content.upload), content)


def _listed_members(stream: Content, content: Content) -> Members:
    try:
        archive = zipfile.ZipFile(cast(IO[bytes], stream))
    except _BROKEN_ARCHIVE:
        content.is_damaged = True
        yield from _salvaged_members(stream, content)
        return
    with archive:
        content.upload.count_members(len(archive.infolist()))
        content.upload.check_room_for(sum(member.file_size for member in archive.infolist()))
        for member in _worth_reading(archive):
            yield _file_name(member.filename), partial(_open_zip_member, archive, member)


def _salvaged_members(stream: Content, content: Content) -> Members:
    """A download that broke off lacks the list at its end, but each member has a header of its own."""
    offset = 0
    while len(block := stream.read_at(offset, _STEP_BYTES)) >= _ZIP_HEADER.size:
        found = block.find(_ZIP_SIGNATURE)
        if found != 0:
            offset += found if found > 0 else len(block) - len(_ZIP_SIGNATURE)
            continue
        content.upload.count_members(1)
        flags, method, size_bytes, name_length, extra_length = _ZIP_HEADER.unpack_from(block)
        member = zipfile.ZipInfo(block[_ZIP_HEADER.size :][:name_length].decode(errors="replace"))
        member.compress_type = method
        member.compress_size = member.file_size = size_bytes if method == zipfile.ZIP_STORED else sys.maxsize
        offset = stream.seek(offset + _ZIP_HEADER.size + name_length + extra_length)
        if _can_unpack(flags, method):
            yield _file_name(member.filename), partial(zipfile.ZipExtFile, stream, "r", member)
        offset += size_bytes if size_bytes != _SIZE_ELSEWHERE else 0


def _can_unpack(flags: int, method: int) -> bool:
    """zipfile unpacks the rarer methods without a bound on memory."""
    return not flags & _ENCRYPTED and method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def _worth_reading(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    names = set(archive.namelist())
    if names & {"xl/workbook.xml", "content.xml"}:
        raise UnreadableFile(
            Cause.UNKNOWN_FORMAT, Sentence("This is an office document. Save the sheet as CSV and import that.")
        )
    members = [member for member in archive.infolist() if not member.is_dir()]
    if "data.json" in names or {"manifest.json", "places.jsonl"} <= names:
        # Dawarich attaches the files once imported into it, which still hold any points deleted since.
        return [member for member in members if not member.filename.startswith("files/")]
    return members


def _open_zip_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    if not _can_unpack(member.flag_bits, member.compress_type):
        message = Sentence("The file has a password or an unusual compression. Unpack it, and import the file itself.")
        raise UnreadableFile(Cause.UNSUPPORTED, message)
    try:
        return archive.open(member)
    except _BROKEN_ARCHIVE:
        raise nothing_readable() from None


def _file_name(path: str) -> str:
    """A folder's own entry has an empty name."""
    return "/".join(map(text, path.replace("\\", "/").split("/")[-2:]))
