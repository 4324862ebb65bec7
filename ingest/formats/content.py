"""One file's bytes as a reader sees them, and what all the files in one upload share."""

import codecs
import io
import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any
from zoneinfo import ZoneInfo

from base.text import Sentence
from ingest.formats import limits
from ingest.formats.clock import FileClock
from ingest.formats.errors import OversizedArchive


@dataclass(slots=True)
class Upload:
    size_bytes: int
    zone: ZoneInfo | None
    unpacked_bytes: int = 0
    members: int = 0
    notes: dict[Sentence, None] = field(default_factory=dict)  # An ordered set.
    why_empty: Sentence | None = None  # Told only if the whole upload gives nothing.

    def note(self, sentence: Sentence) -> None:
        self.notes[sentence] = None

    def check_room_for(self, size_bytes: int) -> None:
        by_ratio = max(limits.ALWAYS_UNPACKED_BYTES, limits.MAX_UNPACKED_RATIO * self.size_bytes)
        allowed_bytes = min(limits.MAX_UNPACKED_BYTES, by_ratio)
        if self.unpacked_bytes + size_bytes > allowed_bytes:
            raise OversizedArchive(
                Sentence(
                    "The archive unpacks to more than %(most)s MB, the limit for one of its size. "
                    "Unpack it, and import the location files themselves.",
                    most=f"{allowed_bytes // limits.MB:,}",
                )
            )

    def count_unpacked(self, size_bytes: int) -> None:
        self.check_room_for(size_bytes)
        self.unpacked_bytes += size_bytes

    def count_members(self, count: int) -> None:
        self.members += count
        if self.members > limits.MAX_MEMBERS:
            raise OversizedArchive(
                Sentence(
                    "The archive holds more than %(most)s files, which is the limit.", most=f"{limits.MAX_MEMBERS:,}"
                )
            )


class Content(io.BufferedIOBase):
    """A seekable stream that keeps its head for recognition, and leaves its source open."""

    def __init__(self, source: Any, name: str, upload: Upload, depth: int = 0) -> None:
        self.name, self.upload, self.depth = name, upload, depth
        self.clock = FileClock(upload.zone, stops_at_ambiguity=True)
        self.is_damaged = False  # Set by whoever finds the file cut short or broken.
        self._source = source
        self._position = 0
        self.head = b""
        self.head = self.read(limits.BLOCK_BYTES)
        self.seek(0)

    def seekable(self) -> bool:
        return True

    def tell(self) -> int:
        return self._position

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_END:
            offset += self._size_bytes
        elif whence == io.SEEK_CUR:
            offset += self._position
        self._position = max(offset, 0)
        return self._position

    def read(self, size: int | None = -1) -> bytes:
        if size is None or size < 0:
            size = limits.MAX_VALUE_BYTES
        # zipfile and tarfile ask for as much as an archive's headers tell them to.
        limits.check_size(size, limits.MAX_VALUE_BYTES, Sentence("a header or a list of members"))
        parts = []
        while size and (part := self.head[self._position : self._position + size] or self._read_source(size)):
            parts.append(part)
            self._position += len(part)
            size -= len(part)
        return b"".join(parts)

    def read_at(self, offset: int, size: int) -> bytes:
        self.seek(offset)
        return self.read(size)

    def _read_source(self, size: int) -> bytes:
        if self._position >= self._size_bytes:
            return b""
        self._source.seek(self._position)
        return bytes(self._source.read(size))

    @cached_property
    def _size_bytes(self) -> int:
        self._source.seek(0, io.SEEK_END)
        return int(self._source.tell())

    def blocks(self) -> Iterator[bytes]:
        """The whole file, from its start."""
        self.seek(0)
        return iter(partial(self.read, limits.BLOCK_BYTES), b"")

    def text_blocks(self) -> Iterator[str]:
        return codecs.iterdecode(self.blocks(), json.detect_encoding(self.head), errors="replace")

    @cached_property
    def head_text(self) -> str:
        return next(self.text_blocks(), "").lstrip()

    def line_blocks(self) -> Iterator[list[str]]:
        """Whole lines with their ends, some thousands at a time."""
        rest = ""
        for block in self.text_blocks():
            lines = io.StringIO(rest + block, newline=None).readlines()
            rest = "" if lines[-1].endswith("\n") else lines.pop()
            limits.check_size(len(rest), limits.MAX_LINE_BYTES, Sentence("a line"))
            yield lines
        if rest and not self.is_damaged:  # Half a line may hold half a number.
            yield [rest]
